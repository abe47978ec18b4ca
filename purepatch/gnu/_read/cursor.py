"""Hands out a patch's lines one at a time, as GNU patch sees and numbers them."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..._errors import ParseError

_LARGEST_NUMBER = 10**18 - 1  # the most that a `Hunk` takes for a line number


class Garbled(ParseError):
    """A patch at which GNU patch stops. `complaint` is what it says."""

    complaint = ""


class Cursor:
    def __init__(self, text: str, position: int, line: int, remark: Callable[[str], None]) -> None:
        self.text = text
        self.position = position
        self.line = line  # the number of the last one taken. No-newline markers are not counted.
        self.indent = 0  # columns to take off each line
        self.escapes = 0  # how often forwarding by RFC 934 has put "- " before each leading dash
        self.strips_cr = False
        self.last = ""
        self._remark = remark
        self._before = position
        self._has_run_out = False  # the last `take` found no line

    def take(self) -> str:
        """The next line with its newline, or "" at the end. An unterminated one is dropped."""
        text = self.text
        self._before, self._has_run_out = self.position, False
        while self.position < len(text):
            start = self.position
            self.position = text.find("\n", start) + 1 or len(text)
            line = text[start : self.position]
            if self.indent:
                line = unindented(line, self.indent)[1]
            if self.escapes:
                line = re.sub(f"^(?:- ){{,{self.escapes}}}", "", line)
            if line[-1:] != "\n":
                if line:
                    self._remark("patch unexpectedly ends in middle of line")
                break
            self.line += 1
            if line[0] != "#":  # a comment, even inside a hunk
                self.last = line[:-2] + "\n" if self.strips_cr and line[-2:] == "\r\n" else line
                return self.last
        self._has_run_out = True
        return ""

    def put_back(self) -> None:
        """Undoes `take`, but for the comments that it counted."""
        if self.position > self._before:
            self.line -= 1
        self.position = self._before

    def ended(self, line: str) -> str:
        """A side's last line, which loses its newline if a marker comes next."""
        if not self.text.startswith("\\", self.position):  # an indented one is missed
            return line
        self.position = self.text.find("\n", self.position) + 1 or len(self.text)
        return line[:-1]

    def number(self, text: str) -> tuple[int, str]:
        """The line number with which `text` starts, and the rest.

        GNU patch 2.8 allows blanks on both sides of it, where 2.7.6 stops.
        """
        text = text.lstrip(" \t")
        rest = text.lstrip("0123456789")
        digits = text[: len(text) - len(rest)]
        if not digits:
            raise self.error(f"missing line number at line {self.line}: {self.last}")
        value = int(digits.lstrip("0")[:20] or 0)
        if value > _LARGEST_NUMBER:
            raise self.error(f"line number {digits} is too large at line {self.line}: {self.last}")
        return value, rest.lstrip(" \t")

    def check_range(self, first: int, count: int) -> None:
        if count < 0 or first + count >= _LARGEST_NUMBER:
            raise self.malformed("the hunk's range of lines is impossible")

    def malformed(self, reason: str) -> Garbled:
        return self.error(f"malformed patch at line {self.line}: {self.last}", reason)

    def cut_off(self) -> Garbled:
        return self.error("unexpected end of file in patch")

    def error(self, complaint: str, reason: str = "") -> Garbled:
        """Blames the line last taken. `complaint` is for the command, `reason` for the library."""
        line = self.text.count("\n", 0, max(self.position - 1, 0)) + 1
        error = Garbled(reason or complaint.rstrip("\n")[:200], line)
        if self._has_run_out:
            error = Garbled("the patch is cut off in the middle of a hunk", line, code="cut-off")
        error.complaint = complaint.partition("\0")[0]
        return error


def unindented(line: str, limit: int) -> tuple[int, str]:
    """The width of the indentation, up to `limit`, and the rest. Shell archives indent with X."""
    width = at = 0
    while width < limit and at < len(line) and line[at] in " \tX":
        width += 8 - width % 8 if line[at] == "\t" else 1
        at += 1
    return width, line[at:]
