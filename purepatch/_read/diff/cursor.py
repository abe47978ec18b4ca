"""Hands out a patch's lines one at a time, for the readers of context and normal diffs."""

from __future__ import annotations

import re

from ..._errors import ParseError, unreadable
from ..._hunk import Address, Hunk
from .body import hunk_of

CUT_OFF = "the patch is cut off in the middle of a hunk"


class Cursor:
    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.position = position

    def take(self) -> str:
        """The next line with its newline, or "" at the end."""
        start = self.position
        self.position = self.text.find("\n", start) + 1 or len(self.text)
        line = self.text[start : self.position]
        return line and line.removesuffix("\n") + "\n"

    def take_if(self, pattern: str) -> re.Match[str] | None:
        start = self.position
        found = re.match(pattern, self.take())
        if not found:
            self.position = start
        return found

    def take_in_hunk(self) -> str:
        if not (line := self.take()):
            raise unreadable(CUT_OFF, self.text, len(self.text), "cut-off")
        return line

    def take_marker(self) -> str:
        """A line that stands for "No newline at end of file", if that comes next."""
        return "\\\n" if self.take_if(r"\\") else ""

    def error(self, reason: str) -> ParseError:
        """Blames the line last taken."""
        return unreadable(reason, self.text, max(self.position - 1, 0))


def numbered_hunk(lines: list[str], old_start: int, new_start: int, heading: str = "") -> Hunk:
    """The hunk of unified `lines`, each followed by its no-newline marker if it has one.

    The starts are as a unified header has them: for an empty side, the line before.
    """
    signs = [line[0] for line in lines]
    old_count, new_count = len(signs) - signs.count("+"), len(signs) - signs.count("-")
    header = f"@@ -{old_start},{old_count} +{new_start},{new_count} @@{heading}"
    return hunk_of("".join(lines), Address(max(old_start - bool(old_count), 0), header))
