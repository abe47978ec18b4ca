"""A block as a diff: the lines that its two sides have in common are context."""

from __future__ import annotations

from collections.abc import Iterable

from .._hunk import DIFF, Hunk, Line
from .._text import BOM, split_lines


def lines_of(hunk: Hunk) -> list[Line]:
    if hunk.kind == DIFF:
        lines = hunk.lines()
    else:
        old, new = whole_lines(hunk)
        lines = compared(
            split_lines(old.replace("\r\n", "\n")), split_lines(new.replace("\r\n", "\n"))
        )
    if BOM in hunk.lead or BOM in hunk.removed or BOM in hunk.added:
        return [(tag, line.removeprefix(BOM)) for tag, line in lines]
    return lines


def whole_lines(block: Hunk) -> tuple[str, str]:
    """The two sides of a block whose last lines may lack their endings."""
    old, new = block.removed, block.added
    if old[-1:] not in "\n":
        return old + "\n", new + "\n"
    return old, new if new[-1:] in "\n" else new + "\n"


def compared(old: list[str], new: list[str]) -> list[Line]:
    head, tail = common_edges(old, new)
    olds, news = old[head : len(old) - tail], new[head : len(new) - tail]
    lines = [(" ", line) for line in old[:head]]
    i = j = 0
    for a, b in _shared(olds, news):
        if a > i or b > j:
            lines += [("-", line) for line in olds[i:a]] + [("+", line) for line in news[j:b]]
        lines.append((" ", olds[a]))
        i, j = a + 1, b + 1
    lines += [("-", line) for line in olds[i:]] + [("+", line) for line in news[j:]]
    return lines + [(" ", line) for line in old[len(old) - tail :]]


def _shared(old: list[str], new: list[str]) -> Iterable[tuple[int, int]]:
    """The indexes of the lines that stay. It takes a search only if some move or repeat."""
    if not (common := set(old).intersection(new)):
        return ()
    ours = {index: line for index, line in enumerate(old) if line in common}
    theirs = {index: line for index, line in enumerate(new) if line in common}
    if [*ours.values()] == [*theirs.values()]:
        return zip(ours, theirs, strict=True)
    from difflib import SequenceMatcher

    runs = SequenceMatcher(None, old, new).get_matching_blocks()
    return ((a + step, b + step) for a, b, size in runs for step in range(size))


def common_edges(old: list[str], new: list[str]) -> tuple[int, int]:
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return head, tail
