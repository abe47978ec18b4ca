"""The one reader. Each line of a reply is an edit, a wrapper, a file's name, or prose.

It walks from one opening to the next, hands edits to their format's reader and wrappers to theirs,
and keeps what lies between as prose, in which no part of an edit may lie.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from .._errors import ParseError, PatchError, unreadable
from .._model import FilePatch
from .._text import line_end
from . import table
from .call import Call
from .edits import Edits
from .prose import stray_in
from .wrappers import WRAPPERS, drafts, fences, tags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEEPEST = 20
_NEXT_WITH_LF = r"\n(?=(?:diff |--- |<<<<<<< SEARCH|\*\*\* Begin Patch).*(?<!\r)\n\S)"
_ONLY_A_FENCE = (
    "no edit found: a fence under a file's name is read as the whole file only beside other "
    'edits, or with format="whole-file"'
)


def read_reply(text: str, format: str | None) -> tuple[list[FilePatch], str]:
    """The entries, and the format of the first. `format` is the only one to accept."""
    reply = Reply(format)
    reply.read(text)
    if reply.stray:
        raise reply.stray
    files = reply.edits.files
    if reply.edits.last is None and format != "whole-file":
        if reply.draft_line:
            raise ParseError(drafts.ONLY_A_DRAFT, reply.draft_line)
        if any(not file.is_named_by_tree for file in files):
            raise ParseError(_ONLY_A_FENCE)
        files = []
    return files, format or reply.first_format or ""


def first_format(text: str) -> str:
    reply = Reply(None)
    with suppress(ParseError):
        reply.read(text)
    return reply.first_format or "unknown"


@cache
def _events() -> re.Pattern[str]:
    wrappers = "|".join(f"(?P<{name}>{each.OPENING})" for name, each in WRAPPERS.items())
    return re.compile(f"{table.openings().pattern}|{wrappers}")


class Page:
    """One text that is being read: the reply itself, or what a wrapper holds."""

    def __init__(self, text: str, outer: Page | None, at: int, keeps_lines: bool) -> None:
        self.text = text
        self.outer, self.at, self.keeps_lines = outer, at, keeps_lines
        self.depth: int = outer.depth + 1 if outer else 0
        self.accounted = 0  # the text before this has been taken as prose or as an edit
        self.quotes: list[tuple[int, int, bool]] = []  # fences since then, and if they hold code
        self.elements: list[tags.Element] = [tags.Element("")]
        self.notes: dict[str, Any] = {}  # what wrappers have worked out about the whole text

    def line_in_reply(self, line: int) -> int:
        if self.outer is None:
            return line
        first = self.outer.text.count("\n", 0, self.at) + 1
        return self.outer.line_in_reply(first + (line - 1 if self.keeps_lines else 0))


class Reply:
    def __init__(self, format: str | None) -> None:
        self.format = format
        self.edits = Edits()
        self.page = Page("", None, 0, True)
        self.first_format: str | None = None
        self.count = 0  # of the edits met so far
        # The first part of an edit that lies in prose. It waits, since a draft's end may follow.
        self.stray: ParseError | None = None
        # What the wrappers around the present position say.
        self.path: str | None = None
        self.folder = ""
        self.fence: fences.Fence | None = None
        self.draft = ""  # the tag of the draft that this reader is only finding the end of
        self.draft_line = 0  # of the first draft with an edit in it
        self.count_at_draft: int | None = None  # when the last draft ended

    def read(self, text: str) -> None:
        if "\r\n" in text and text.count("\n") == text.count("\r\n"):
            text = text.replace("\r\n", "\n")
        self.page = Page(text, None, 0, True)
        self.walk(self._bare_edit())
        fences.finish(self)

    def read_inside(self, text: str, at: int, keeps_lines: bool = True, tool: str = "") -> None:
        """Reads what a wrapper holds. `at` is where that begins on the present page."""
        outer = self.page
        if outer.depth >= _DEEPEST:
            raise self.error(f"the edit is inside more than {_DEEPEST} wrappers", at)
        self.page = Page(text, outer, at, keeps_lines)
        self.page.elements[0].tool = tool
        try:
            self.walk(0)
        finally:
            self.page = outer

    def walk(self, position: int) -> None:
        page, text = self.page, self.page.text
        while found := _events().search(text, position):
            wrapper = WRAPPERS.get(found.lastgroup or "")
            position = wrapper.read(self, found) if wrapper else self._edit(found, found.start())
            if wrapper and position == page.accounted and text[position - 1] == ">":
                if glued := table.openings().match(text[position : position + 1000]):
                    position = self._edit(glued, position)
        tags.finish(self)
        self.take(len(text), len(text))

    def take(self, start: int, end: int) -> None:
        """Accounts for the text up to `start` as prose, and from there to `end` as not."""
        page = self.page
        for opened, closed, is_code in page.quotes:
            self._prose(opened, False)
            self._prose(min(closed, start), True, is_code)
        self._prose(start, False)
        page.quotes, page.accounted = [], end

    def add(self, files: list[FilePatch], format: str, at: int, path: str | None = None) -> None:
        for file in files:
            file.format = format
            if not file.may_quote:
                self._meet(format, at)
            with self.blaming(at):
                self.edits.add(file, path, self.folder)

    def add_call(self, call: Call, at: int) -> bool:
        """Whether the call is an edit, which is then added."""
        for format, read_call in table.parts("read_call").items():
            try:
                files: list[FilePatch] = read_call(call)
                if files and call.flag("dry_run"):
                    raise PatchError("the call asks for a dry run; pass dry_run=True instead")
            except PatchError as error:
                self._meet(format, at)
                raise self.error(error.reason, at) from None
            if files:
                self.add(files, format, at)
                return True
        return False

    @contextmanager
    def within(self, path: str | None = None, folder: str | None = None) -> Iterator[None]:
        """For what a wrapper holds."""
        before = self.path, self.folder
        self.edits.enter_call()
        self.path, self.folder = path or self.path, self.folder if folder is None else folder
        try:
            yield
        finally:
            self.path, self.folder = before

    def error(self, reason: str, at: int) -> ParseError:
        return self._placed(unreadable(reason, self.page.text, at))

    @contextmanager
    def blaming(self, at: int) -> Iterator[None]:
        try:
            yield
        except PatchError as error:
            raise self.error(error.reason, at) from None

    def _placed(self, error: ParseError) -> ParseError:
        error.line = self.page.line_in_reply(error.line)
        return error

    def _meet(self, format: str, at: int) -> None:
        self.first_format = self.first_format or format
        self.count += 1
        if self.format not in (None, format):
            why = f"this edit is in another format, {format}, than the {self.format} asked for"
            raise self.error(why, at)

    def _edit(self, opening: re.Match[str], start: int) -> int:
        text, format = self.page.text, table.format_of(opening)
        indent = opening["indent"] if table.parts("IS_FLUSH").get(format) else ""
        is_crlf = text.endswith("\r\n", start, line_end(text, start))
        self.take(start, start)
        if indent or is_crlf:
            return self._unwrap(start, indent, is_crlf)
        try:
            files, end = table.parts("read")[format](text, start)
        except ParseError as error:
            self.first_format = self.first_format or format
            raise self._placed(error) from None
        self.page.accounted = end
        self.add(files, format, start, tags.path_around(self) or self.path)
        return int(end)

    def _bare_edit(self) -> int:
        """Reads the edit that only its format's name shows to be one, if the reply is such."""
        text = self.page.text
        read_bare = table.parts("read_bare").get(self.format or "")
        if not (bare := read_bare and read_bare(text)):
            return 0
        files, start, end = bare
        self.page.text = text[:start]
        self.walk(0)
        self.page.text, self.page.accounted = text, end
        self.add(files, self.format or "", start)
        return int(end)

    def _unwrap(self, start: int, indent: str, is_crlf: bool) -> int:
        """Reads a part that was indented, or saved with CRLF, as if it were not."""
        text = self.page.text
        over = rf"\n(?!{indent}|[ \t]*\r?\n)" if indent else _NEXT_WITH_LF
        found = re.compile(over).search(text, start)
        end = found.end() if found else len(text)
        part = text[start:end].replace("\r\n", "\n") if is_crlf else text[start:end]
        if indent:
            part = re.sub(rf"(?m)^(?:{indent}|[ \t]+$)", "", part)
            if not table.openings().match(part):
                raise self.error("this diff's lines are not all indented alike", start)
        before, self.path = self.path, tags.path_around(self) or self.path
        self.read_inside(part, start)
        self.path, self.page.accounted = before, end
        return end

    def _prose(self, end: int, is_quoted: bool, is_code: bool = False) -> None:
        page = self.page
        if end <= page.accounted:
            return
        prose = page.text[page.accounted : end]
        follows = self.edits.last and not self.edits.opens_batch and self.edits.last.format
        if not self.stray and (stray := stray_in(prose, is_code, follows or "")):
            stray.line += page.text.count("\n", 0, page.accounted)
            self.stray = self._placed(stray)
        self.edits.prose += ((line, is_quoted) for line in prose.removesuffix("\n").split("\n"))
        page.accounted = end
