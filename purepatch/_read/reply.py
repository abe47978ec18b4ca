"""What has been read of a reply so far: its entries, its prose, and what stands around them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from .._errors import ParseError, PatchError, unreadable
from .._model import FilePatch
from .._text import compiled
from .doubts import Doubt, Entry, Prose, guess_of, is_repeat, joins, may_quote, name_as, name_like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST = 20  # of the wrappers around an edit
MOST_FAILURES = 100  # of attempts to read a call, since each may cost a pass over the text
SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell", "cmd")
# The languages in which a tool call may be written. In the others it is a part of some code.
_OF_DATA = ("", "json", "jsonl", "jsonc", "xml", "text", "tool", "tool_call", "tool_code", *SHELLS)
_PLAIN_NAME = r"(?a)\n(\w[\w./-]*\.[a-z]\w*)\n(?:```\w*\n)?\Z"
# Prose with none of these holds no part of an edit, which spares it the patterns of `strays`.
_SUSPECT = (
    r"\n[ \t]*(?:[<>{+]|\*\*\*|-(?:\S|    |\t)|\.\.\.|\[|[\w.]+\()|>\w|</s|<\w+=|=['\"]"
    r"|\{\s*['\"\w]|\[\w+\(|\\n|&lt|'\s*[:|]|\"\s*[:|]|: \S+\n|`diff|\ndiff --g|-(?:C |Loc)"
)


class Fence:
    """A line of backticks or tildes."""

    edits_before = 0  # in the reply, when it opened
    is_stray = False  # it may open nothing, so it need not close

    def __init__(self, text: str, start: int, end: int) -> None:
        self.start, self.end = start, end
        line = text[start:end].lstrip()
        info = line.lstrip(line[0])
        self.indent, self.marks = text[start : end - len(line)], line[: len(line) - len(info)]
        self.info = "" if (info := info.strip())[:1] in "<'\"" else info  # those end a wrapper
        self.language = self.info.partition(" ")[0].partition(":")[0].partition("{")[0].lower()
        self.is_code = self.language not in _OF_DATA

    def closes(self, opening: Fence) -> bool:
        return not self.info and self.marks.startswith(opening.marks)


class Page:
    """One text that is being read: the reply itself, or what a wrapper holds."""

    outer: Page | None = None
    at = depth = 0  # where the outer page has it, and how many pages are around it
    keeps_lines = True  # its lines are the outer page's own, and were not decoded
    is_closed = False  # a wrapper closes around it, so it was not cut off
    tool = ""  # whose argument it is
    accounted = 0  # the text before this has been taken as prose or as an edit
    failures = 0  # of attempts to read a call
    fence: Fence | None = None  # that is open

    def __init__(self, text: str) -> None:
        self.text = text
        self.notes: dict[str, Any] = {}  # what wrappers have worked out about the whole text

    def sets_apart(self, start: int, end: int) -> bool:
        """Whether this part begins or ends its line, and so is no part of a sentence."""
        before = self.text[max(start - 40, 0) : start].rstrip(" \t")[-1:]
        ends_line = self.text[end : end + 1] in ("", "\r", "\n")
        return before in ("", "\n", ">") or (ends_line and not before.isalnum())

    def line_in_reply(self, line: int) -> int:
        if self.outer is None:
            return line
        at = self.at if self.keeps_lines else self.outer.text.find(self.text, self.at)
        first = self.outer.text.count("\n", 0, max(at, self.at)) + 1
        return self.outer.line_in_reply(first + line - 1 if at >= 0 else first)


class Reply:
    """`walk` reads the present page from a position on. `format` is the only one to accept."""

    first_format: str | None = None
    edit_count = 0  # without the fences that may only quote a file
    last: FilePatch | None = None  # of those edits
    is_new_step = False  # a commit or a call has begun since then
    warnings: tuple[str, ...] = ()
    # A reason to refuse the reply is not raised at once, since all so far may turn out a draft.
    fault: ParseError | None = None
    fault_ahead: ParseError | None = None  # a `cd`, say, is a fault only if an edit follows it
    # What the wrappers around the present position say.
    path: str | None = None
    folder = ""
    quoted_folder = ""  # that a `cd` went to, in backticks or in a fence that has closed
    draft_line = 0  # of the first draft with an edit in it
    edits_before_draft: int | None = None  # before the last one, if there has been one

    def __init__(self, text: str, format: str | None, walk: Callable[[Reply, int], None]) -> None:
        self.page, self.format, self.walk = Page(text), format, walk
        self.entries: list[Entry] = []
        self.prose: Prose = []  # since the last edit
        self._by_name: dict[str, FilePatch] = {}  # this step's last entry for each base name

    def progress(self) -> int:
        """A number that grows with each edit, and with each fence that may be one."""
        return self.edit_count + len(self.entries)

    def read_inside(self, text: str, at: int, **facts: object) -> None:
        """Reads what a wrapper holds, which begins at `at`. The `facts` are those of a `Page`."""
        outer, self.page = self.page, Page(text)
        vars(self.page).update(facts, outer=outer, at=at, depth=outer.depth + 1)
        if outer.depth >= DEEPEST:
            raise self.error(f"the edit is inside more than {DEEPEST} wrappers", 0, "too-large")
        self.walk(self, 0)
        self.page = outer

    def read_call(self, text: str, at: int, path: str | None, folder: str, **facts: object) -> None:
        """As `read_inside`, for a call's text, which is a step with its own path and folder."""
        before = self.path, self.folder
        self.path, self.folder, self.is_new_step = path or self.path, folder, True
        self.prose = [] if path else self.prose
        self.read_inside(text, at, **facts)
        self.path, self.folder = before

    def account_for(self, start: int, end: int) -> None:
        """The text up to `start` is prose, and a reader has understood it from there to `end`."""
        if start > self.page.accounted:
            self.add_prose(start)
        self.page.accounted = end

    def add_prose(self, end: int, is_quoted: bool = False, is_code: bool = False) -> None:
        page, start = self.page, self.page.accounted
        if end <= start:
            return
        prose, page.accounted = page.text[start:end], end
        self.prose.append((prose, is_quoted))
        own = "\n" + prose.removesuffix("```diff\n")  # that fence is the next edit's
        if compiled(_SUSPECT).search(own) or "cd " in own or "pushd " in own or "tfinal" in own:
            from .strays import faults_in

            follows = None if self.last is None else "" if self.is_new_step else self.last.format
            may_be_cut = follows is not None and end == len(page.text) and not page.is_closed
            faults = () if self.fault else faults_in(prose, is_quoted, is_code, follows, may_be_cut)
            if first := min(faults, key=lambda fault: fault[0], default=None):
                self.refuse(first[1], start + first[0], first[2])
            if not is_code:
                self.note_changes_of_directory(prose, start, is_quoted)

    def note_changes_of_directory(self, prose: str, at: int, is_quoted: bool) -> None:
        from .strays import CD, LOST_DIRECTORY

        for found in re.finditer(CD, prose):
            if is_quoted or found[0][0] == "`":  # it may be only for the commands beside it
                self.quoted_folder = (found[1] or found[2]).lstrip("\"'")
            elif not self.fault_ahead:
                self.fault_ahead = self.error(LOST_DIRECTORY, at + found.start(), "unclear-file")

    def error(self, reason: str, at: int, code: str | None = None) -> ParseError:
        error = unreadable(reason, self.page.text, at, code)
        error.line = self.page.line_in_reply(error.line)
        return error

    def as_parse_error(self, error: PatchError, at: int) -> ParseError:
        if isinstance(error, ParseError):
            return error
        return self.error(error.reason, at, None if error.code == "bad-argument" else error.code)

    def refuse(self, reason: str, at: int, code: str | None = None) -> None:
        """Refuses the reply at its end, unless this turns out to be a draft."""
        self.fault = self.fault or self.error(reason, at, code)

    def add(self, entry: Entry, at: int) -> None:
        """Gives the entry what the wrappers and the prose above it say of its file."""
        file, last = guess_of(entry), self.last
        if self.folder:
            file.folder = posixpath.join(self.folder, file.folder).rstrip("/")
        if entry is not file and may_quote(entry):
            self.entries.append(entry)
            return
        self.first_format = self.first_format or file.format
        self.edit_count += 1
        self.fault = self.fault or self.fault_ahead
        if self.format not in (None, file.format):
            why = f"this edit is in another format, {file.format}, than the {self.format} asked for"
            raise self.error(why, at)
        has_name = file.new_path or file.old_path
        continues = last is not None and last.format == file.format and not self.is_new_step
        if last is not None and not continues:
            file.opens_batch = True
        if has_name and file.format == "unified":  # a header starts its file's lines again
            continues = False
        if self.path:
            self._name_from_wrapper(file, self.path, at)
        elif not (has_name or self._name_plainly(file)):
            entry = entry if isinstance(entry, Doubt) else Doubt(file)
            entry.prose, entry.continues = self.prose, continues
        if self.quoted_folder:
            entry = entry if isinstance(entry, Doubt) else Doubt(file)
            entry.folder = self.quoted_folder
        if self.is_new_step or file.move:
            self._by_name.clear()
        name = (file.new_path or file.old_path or "").rpartition("/")[2]
        if entry is not file or last is None or not self._join(file, name, continues):
            self.entries.append(entry)
            self.last = self._by_name[name] = file
        self.prose, self.is_new_step = [], False

    def _join(self, file: FilePatch, name: str, continues: bool) -> bool:
        """Adds the hunks to an earlier entry, if they go on with it or only show it again."""
        if self.last is self.entries[-1] and joins(self.last, file, continues):
            return True
        earlier = self._by_name.get(name)
        if earlier is None or not is_repeat(earlier, file):
            return False
        if not file.creates:  # placing them finds that they repeat, and says so
            earlier.hunks += file.hunks
        return True

    def _name_plainly(self, file: FilePatch) -> bool:
        """Names it if a bare path stands directly over it, or nothing since the last edit."""
        above, is_quoted = self.prose[-1] if self.prose else ("", False)
        if not is_quoted and (name := compiled(_PLAIN_NAME).search(("\n" + above)[-400:])):
            name_as(file, name[1])
            return True
        if (last := self.last) is None:
            return not self.prose
        is_more = last is self.entries[-1] and last.format == file.format and not file.creates
        if not is_more or any(text.strip() for text, _ in self.prose):
            return False
        name_like(file, last)
        return True

    def _name_from_wrapper(self, file: FilePatch, path: str, at: int) -> None:
        own = [name for name in (file.old_path, file.new_path) if name]
        if not own and self.prose:
            from .names import lines_above

            line = next(lines_above(self.prose), None)
            own = [line.name] if line and line.is_a_name and not line.is_doubtful else []
        if own and not any(_may_be_the_same(name, path) for name in own):
            why = f"the call is for {path}, but this edit is for {own[-1]}; correct one"
            raise self.error(why, at, "unclear-file")
        if not file.move:
            name_as(file, path)


def _may_be_the_same(name: str, path: str) -> bool:
    """Whether one is the end of the other, once any prefix of a diff is off the `name`."""
    name, path = (each.removeprefix("./") for each in (name, path))
    plain = name[2:] if name.startswith(("a/", "b/")) else name
    return f"/{path}".endswith((f"/{name}", f"/{plain}")) or name.endswith(f"/{path}")
