"""The two texts that a file's hunks end in: the new file, and the file of rejects."""

from __future__ import annotations

from .._source import Source
from ._read import UNIFIED, Section
from ._read.listing import Listing


class Misordered(Exception):
    """A change lies among the lines that have been passed."""


class Output:
    """The new file, written from top to bottom as hunks are made."""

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


def rejects_text(
    section: Section, hunks: list[tuple[Listing, int]], reverse: bool, format: str
) -> str:
    """Each hunk comes with the number of lines by which earlier ones have moved it.

    A line that lacks its newline is left so, with no marker.
    """
    is_unified, header = (format or section.kind) == UNIFIED, section.header
    sides = (header.new, header.old) if reverse else (header.old, header.new)
    parts = [f"Index: {header.index}\n"] if header.index else []
    for mark, side in zip(("---", "+++") if is_unified else ("***", "---"), sides, strict=True):
        parts.append(f"{mark} {side.name or '/dev/null'}{side.stamp}\n")
    for hunk, shift in hunks:
        parts += _unified(hunk, shift) if is_unified else _context(hunk, shift, section)
    return "".join(parts)


def _unified(hunk: Listing, shift: int) -> list[str]:
    old, new = (
        f"{first + shift - (not side)}{'' if len(side) == 1 else f',{len(side)}'}"
        for first, side in zip((hunk.old_first, hunk.new_first), hunk.sides, strict=True)
    )
    lines = [f"@@ -{old} +{new} @@{hunk.heading}\n"]
    for is_change, olds, news in hunk.stretches():
        lines += [("-" if is_change else " ") + line for line in olds]
        lines += ["+" + line for line in news if is_change]
    return lines


def _context(hunk: Listing, shift: int, section: Section) -> list[str]:
    stars, dashes = ("", " -----") if hunk.is_old_style else (" ****", " ----")
    old, new = ([f"{mark} {text}" for mark, text in side] for side in hunk.sides)
    if section.kind == UNIFIED:  # which has no `!`
        old, new = [], []
        for is_change, olds, news in hunk.stretches():
            marks = "!!" if olds and news else "-+"
            for side, mark, lines in zip((old, new), marks, (olds, news), strict=True):
                side += [f"{mark if is_change else ' '} {line}" for line in lines]
    return [
        f"{'*' * 15}{hunk.heading}\n",
        f"*** {_span(hunk.old_first + shift, len(old))}{stars}\n",
        *old,
        hunk.gap,
        f"--- {_span(hunk.new_first + shift, len(new))}{dashes}\n",
        *new,
    ]


def _span(start: int, count: int) -> str:
    return f"{start},{start + count - 1}" if count > 1 else str(start if count else 0)
