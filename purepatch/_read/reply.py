"""What has been read of a reply so far: its entries, its prose, and what stands around them."""

from __future__ import annotations

import re
from collections.abc import Callable

from .._errors import ParseError, PatchError, unreadable
from .._limits import MAX_FILES, TOO_MANY_FILES
from .._model import FilePatch
from .doubts import Doubt, Entry, Prose, guess_of, is_repeat, joins, may_quote, name_as, name_like
from .marks import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEEPEST = 20
_PLAIN_NAME = r"(?a)(?:\A|\n)(\w[\w./-]*\.[a-z]\w*)\n(?:```\w*\n)?\Z"
# The languages in which a tool call may be written. In the others it is a part of some code.
SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell", "cmd")
_OF_DATA = ("", "json", "jsonl", "jsonc", "xml", "text", "tool", "tool_call", "tool_code", *SHELLS)


class Fence:
    """A line of backticks or tildes."""

    count = 0  # of the reply's edits when it opened
    is_stray = False  # it may open nothing, so it need not close

    def __init__(self, line: str, start: int, end: int) -> None:
        self.start, self.end = start, end
        body = line.lstrip()
        self.indent = line[: len(line) - len(body)]
        info = body.lstrip(body[0])
        self.marks = body[: len(body) - len(info)]
        info = info.strip()
        self.info = "" if info[:1] in "<'\"" else info  # an end token or a quote may be glued on

    @property
    def language(self) -> str:
        return self.info.partition(" ")[0].partition(":")[0].partition("{")[0].lower()

    @property
    def is_code(self) -> bool:
        return self.language not in _OF_DATA

    def closes(self, opening: Fence) -> bool:
        return not self.info and self.marks.startswith(opening.marks)


class Page:
    """One text that is being read: the reply itself, or what a wrapper holds."""

    outer: Page | None = None
    at = depth = 0  # where the outer page has it, and how many there are
    keeps_lines = True  # its lines are the outer page's own
    is_closed = False  # something shows that its end is its end
    tool = ""  # whose argument it is
    accounted = 0  # the text before this has been taken as prose or as an edit
    fence: Fence | None = None  # that is open

    def __init__(self, text: str) -> None:
        self.text = text
        self.quotes: list[tuple[int, int, bool]] = []  # fences since then, and if they hold code
        self.notes: dict[str, Any] = {}  # what wrappers have worked out about the whole text

    def line_in_reply(self, line: int) -> int:
        if self.outer is None:
            return line
        first = self.outer.text.count("\n", 0, self.at) + 1
        return self.outer.line_in_reply(first + (line - 1 if self.keeps_lines else 0))


class Reply:
    """`walk` reads the present page from a position on, and `look_at` judges a run of prose."""

    first_format: str | None = None
    count = 0  # of the edits met so far
    last: FilePatch | None = None  # that is sure to be an edit
    is_new_step = False  # a commit or a call has begun since then
    warnings: tuple[str, ...] = ()
    # These wait, since the end of a draft may follow: the first part of an edit that lies in prose,
    # and what will refuse the next edit, such as a `cd`.
    stray: ParseError | None = None
    obstacle: ParseError | None = None
    # What the wrappers around the present position say.
    path: str | None = None
    folder = ""
    quoted_folder = ""  # that a `cd` went to, in backticks or in a fence that has closed
    draft = ""  # the tag of the draft that this reader is only finding the end of
    draft_line = 0  # of the first draft with an edit in it
    count_at_draft: int | None = None  # when the last draft ended

    def __init__(
        self,
        text: str,
        format: str | None,
        walk: Callable[[Reply, int], None],
        look_at: Callable[[Reply, str, int, bool, bool], None],
    ) -> None:
        self.page = Page(text)
        self.format = format
        self.walk, self.look_at = walk, look_at
        self.entries: list[Entry] = []
        self.prose: Prose = []  # since the last edit
        self._since_step: dict[str, FilePatch] = {}  # the last entry for each base name

    def start_again(self) -> None:
        """Forgets all so far, which has turned out to be a draft."""
        page, self.__dict__ = self.page, Reply("", self.format, self.walk, self.look_at).__dict__
        self.page, page.fence = page, None
        page.notes.pop("elements", None)

    def read_inside(self, text: str, at: int, **facts: object) -> None:
        """Reads what a wrapper holds, which begins at `at`. The `facts` are those of a `Page`."""
        outer, self.page = self.page, Page(text)
        self.page.__dict__.update(facts, outer=outer, at=at, depth=outer.depth + 1)
        if outer.depth >= _DEEPEST:
            raise self.error(f"the edit is inside more than {_DEEPEST} wrappers", 0, "too-large")
        try:
            self.walk(self, 0)
        finally:
            self.page = outer

    def read_call(self, text: str, at: int, path: str | None, folder: str, **facts: object) -> None:
        """As `read_inside`, for a call's text, which is a step with its own path and folder."""
        before = self.path, self.folder
        self.path, self.folder, self.is_new_step = path or self.path, folder, True
        if path:
            self.prose = []
        self.read_inside(text, at, **facts)
        self.path, self.folder = before

    def take(self, start: int, end: int) -> None:
        """Accounts for the text up to `start` as prose, and from there to `end` as not."""
        page = self.page
        if page.quotes:
            quotes, page.quotes = page.quotes, []
            for opened, closed, is_code in quotes:
                self._prose(opened)
                self._prose(min(closed, start), True, is_code)
        if start > page.accounted:
            self._prose(start)
        page.accounted = end

    def error(self, reason: str, at: int, code: str | None = None) -> ParseError:
        return self.placed(unreadable(reason, self.page.text, at, code))

    def blamed(self, error: PatchError, at: int) -> ParseError:
        return self.error(error.reason, at, None if error.code == "bad-argument" else error.code)

    def placed(self, error: ParseError) -> ParseError:
        error.line = self.page.line_in_reply(error.line)
        return error

    def add(self, entry: Entry, at: int) -> None:
        file = guess_of(entry)
        if self.folder:
            _move(file, self.folder)
        if entry is not file and may_quote(entry):
            self.entries.append(entry)
            return
        self.first_format = self.first_format or file.format
        self.count += 1
        self.stray = self.stray or self.obstacle
        if self.format is not None and self.format != file.format:
            why = f"this edit is in another format, {file.format}, than the {self.format} asked for"
            raise self.error(why, at)
        if len(self.entries) > MAX_FILES:
            raise self.error(TOO_MANY_FILES, at, "too-large")
        last, is_nameless = self.last, not (file.new_path or file.old_path)
        continues = last is not None and last.format == file.format and not self.is_new_step
        if last is not None and not continues:
            file.opens_batch = True
        continues = continues and (is_nameless or file.format != "unified")
        if self.path:
            self._name_from_wrapper(file, self.path, at)
        elif is_nameless and not self._name_plainly(file):
            entry = entry if isinstance(entry, Doubt) else Doubt(file)
            entry.prose, entry.continues = self.prose, continues
        if self.quoted_folder:
            entry = entry if isinstance(entry, Doubt) else Doubt(file)
            entry.folder = self.quoted_folder
        if self.is_new_step or file.move:
            self._since_step.clear()
        if last is None or entry is not file or not self._is_joined(file, last, continues):
            self.entries.append(entry)
            self.last = self._since_step[_base_name(file)] = file
        self.prose, self.is_new_step = [], False

    def _is_joined(self, file: FilePatch, last: FilePatch, continues: bool) -> bool:
        """Adds the hunks to an earlier entry, if they go on with it or only show it again."""
        if last is self.entries[-1] and joins(last, file, continues):
            return True
        earlier = self._since_step.get(_base_name(file))
        if earlier is None or not is_repeat(earlier, file):
            return False
        earlier.hunks += file.hunks * (not file.creates)
        return True

    def _name_plainly(self, file: FilePatch) -> bool:
        """Whether a bare path stands directly over the edit, or nothing since the last one."""
        above = self.prose[-1][0] if self.prose else ""
        if name := above and re.search(_PLAIN_NAME, above[-400:]):
            if not self.prose[-1][1] and (name.start() or len(above) <= 400):
                name_as(file, name[1])
                return True
        last = self.last
        if last is None:
            return not self.prose
        if last is not self.entries[-1] or last.format != file.format or file.creates:
            return False
        if any(text.strip() for text, _ in self.prose):
            return False
        name_like(file, last)
        return True

    def _name_from_wrapper(self, file: FilePatch, path: str, at: int) -> None:
        own = [name for name in (file.old_path, file.new_path) if name]
        if not own and self.prose:
            line = next(loaded("names").lines_above(self.prose), None)
            name, looks_like_file = line.name() if line and not line.is_doubtful else ("", False)
            own = [name] * (looks_like_file and " " not in name)
        if own and not any(_is_same_file(name, path) for name in own):
            why = f"the call is for {path}, but this edit is for {own[-1]}; correct one"
            raise self.error(why, at, "unclear-file")
        if not file.move:
            name_as(file, path)

    def _prose(self, end: int, is_quoted: bool = False, is_code: bool = False) -> None:
        page, start = self.page, self.page.accounted
        if end > start:
            prose = page.text[start:end]
            self.look_at(self, prose, start, is_quoted, is_code)
            self.prose.append((prose, is_quoted))
            page.accounted = end


def _base_name(file: FilePatch) -> str:
    return (file.path or "").rpartition("/")[2]


def _move(file: FilePatch, folder: str) -> None:
    from posixpath import join

    if file.format == "v4a" and not file.folder:
        old, new = (name and join(folder, name) for name in (file.old_path, file.new_path))
        file.old_path, file.new_path = old, new
    else:  # it goes before what is left of the name without its prefix
        file.folder = join(folder, file.folder).rstrip("/")


def _is_same_file(name: str, path: str) -> bool:
    name, path = (each.removeprefix("./") for each in (name, path))
    plain = name[2:] if name.startswith(("a/", "b/")) else name
    return f"/{path}".endswith((f"/{name}", f"/{plain}")) or name.endswith(f"/{path}")
