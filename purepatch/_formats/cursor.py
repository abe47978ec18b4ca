"""Hands out a patch's lines one at a time, for the readers that let counts end a hunk."""

from __future__ import annotations

import re

from .._errors import ParseError, unreadable

CUT_OFF = "the patch is cut off in the middle of a hunk"
_MISSING_BLANKS = 3  # a mailer may have trimmed this many from the end


class Cursor:
    def __init__(self, text: str, position: int = 0, as_gnu: bool = False) -> None:
        self.text = text
        self.position = position
        self.as_gnu = as_gnu
        self.indent = 0  # columns to take off each line
        self.escapes = 0  # how often forwarding by RFC 934 has put "- " before each leading dash
        self.strips_cr = False
        self.markers = 0  # how many `take_marker` has taken
        self.half_lines = 0  # how often `take` has dropped an unterminated last line

    def take(self) -> str:
        """The next line with its newline, or "" at the end."""
        text = self.text
        while self.position < len(text):
            start = self.position
            self.position = text.find("\n", start) + 1 or len(text)
            line = text[start : self.position]
            if line[-1] != "\n":
                if not self.as_gnu:
                    return line + "\n"
                self.half_lines += unindented(line + "\n", self.indent)[1] != "\n"
                break
            if self.indent:
                line = unindented(line, self.indent)[1]
            if self.escapes:
                line = re.sub(f"^(?:- ){{,{self.escapes}}}", "", line)
            if not (self.as_gnu and line[0] == "#"):  # a comment, even inside a hunk
                return line[:-2] + "\n" if self.strips_cr and line[-2:] == "\r\n" else line
        return ""

    def take_if(self, pattern: str) -> re.Match[str] | None:
        start = self.position
        found = re.match(pattern, self.take())
        if not found:
            self.position = start
        return found

    def take_in_hunk(self, lines_left: int) -> str:
        line = self.take()
        if not line and not (self.as_gnu and lines_left <= _MISSING_BLANKS):
            raise self.error(CUT_OFF)
        return line or "\n"

    def take_marker(self) -> str:
        """A line that stands for "No newline at end of file", if that comes next."""
        if not self.text.startswith("\\", self.position):  # GNU patch misses an indented one
            return ""
        self.position = self.text.find("\n", self.position) + 1 or len(self.text)
        self.markers += 1
        return "\\\n"

    def error(self, reason: str) -> ParseError:
        """Blames the line last taken."""
        return unreadable(reason, self.text, max(self.position - 1, 0))


def unindented(line: str, limit: int) -> tuple[int, str]:
    """The width of the indentation, up to `limit`, and the rest. Shell archives indent with X."""
    width = at = 0
    while width < limit and line[at] in " \tX":
        width += 8 - width % 8 if line[at] == "\t" else 1
        at += 1
    return width, line[at:]
