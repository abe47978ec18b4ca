"""The text of a reject file."""

from __future__ import annotations

from itertools import groupby

from .._formats.sections import NORMAL, UNIFIED, Section
from .._model import Hunk

# A run of context or of changes: whether it is changes, its old lines and its new lines.
_Run = tuple[bool, list[str], list[str]]


def rejects_text(
    section: Section, hunks: list[tuple[Hunk, int]], reverse: bool, format: str
) -> str:
    """Each hunk comes with the number of lines by which earlier ones have moved it."""
    is_unified = (format or section.kind) == UNIFIED
    sides = (section.new, section.old) if reverse else (section.old, section.new)
    parts = [f"Index: {section.index}\n"] if section.index else []
    for mark, side in zip(("---", "+++") if is_unified else ("***", "---"), sides, strict=True):
        parts.append(f"{mark} {side.name + side.stamp if side.name else '/dev/null'}\n")
    for hunk, shift in hunks:
        parts += _unified(hunk, shift) if is_unified else _context(hunk, shift, section)
    return "".join(parts)


def _unified(hunk: Hunk, shift: int) -> list[str]:
    old_start, old_count, new_start, new_count = hunk.ranges()
    old, new = (
        f"{start + shift}{f',{count}' * (count != 1)}"
        for start, count in ((old_start, old_count), (new_start, new_count))
    )
    lines = [f"@@ -{old} +{new} @@{_heading(hunk)}\n"]
    for is_change, olds, news in _runs(hunk):
        lines += [("-" if is_change else " ") + line for line in olds]
        lines += ["+" + line for line in news if is_change]
    return lines


def _context(hunk: Hunk, shift: int, section: Section) -> list[str]:
    old_start, old_count, new_start, new_count = hunk.ranges()
    stars, dashes = ("", " -----") if section.is_old_style else (" ****", " ----")
    old = [f"*** {_span(old_start + shift, old_count)}{stars}\n"]
    new = [f"--- {_span(new_start + shift, new_count)}{dashes}\n"]
    for is_change, olds, news in _runs(hunk):
        marks = "!!" if olds and news and section.kind != NORMAL else "-+"
        for side, mark, lines in zip((old, new), marks, (olds, news), strict=True):
            side += [f"{mark if is_change else ' '} {line}" for line in lines]
    return [f"{'*' * 15}{_heading(hunk)}\n", *old, *new]


def _span(start: int, count: int) -> str:
    return f"{start},{start + count - 1}" if count > 1 else str(start if count else 0)


def _heading(hunk: Hunk) -> str:
    return hunk.header[2:].partition("@@")[2]


def _runs(hunk: Hunk) -> list[_Run]:
    """A line that lacks its newline is left so, with no marker, as GNU patch leaves it."""
    runs: list[_Run] = []
    for is_change, group in groupby(hunk.lines(), lambda line: line[0] != " "):
        lines = list(group)
        olds, news = ([text for sign, text in lines if sign != other] for other in "+-")
        runs.append((is_change, olds, news))
    for index, text in ((0, hunk.old), (1, hunk.new)):
        if text[-1:] not in "\n":
            last = next(sides[index] for _, *sides in runs[::-1] if sides[index])
            last[-1] = last[-1].removesuffix("\n")
    return runs
