"""A file's new text, written from top to bottom as hunks are made."""

from __future__ import annotations

from .._source import Source


class Misordered(Exception):
    """A change lies among the lines that have been passed."""


class Output:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._parts: list[str] = []
        self.passed = 0  # how many of the file's lines have been copied or dropped
        self.growth = 0  # in lines, as GNU patch reckons it for messages and rejects

    def copy_until(self, line: int) -> None:
        """Copies the file's lines, up to that zero-based one."""
        if line < self.passed:
            raise Misordered
        source = self._source
        if text := source.text[source.offset_of(self.passed) : source.offset_of(line)]:
            self.write([text])
        self.passed = line

    def write(self, lines: list[str], ends_last_line: bool = True) -> None:
        if lines and ends_last_line and self.is_mid_line():
            self._parts.append("\n")
        self._parts += filter(None, lines)

    def is_mid_line(self) -> bool:
        return bool(self._parts) and self._parts[-1][-1] != "\n"

    def finished(self) -> str:
        self.copy_until(max(self.passed, self._source.line_count()))
        return "".join(self._parts)
