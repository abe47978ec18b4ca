"""A block as a diff: the lines that its two sides have in common are context."""

from __future__ import annotations

from .._hunk import DIFF, Hunk, Line
from .._text import BOM, split_lines, with_ending


def lines_of(hunk: Hunk) -> list[Line]:
    if hunk.kind == DIFF:
        lines = hunk.lines()
    else:
        lines = compared(*(split_lines(with_ending(side, "\n")) for side in whole_lines(hunk)))
    if BOM in (hunk.old[:1], hunk.new[:1]):
        return [(tag, line.removeprefix(BOM)) for tag, line in lines]
    return lines


def whole_lines(block: Hunk) -> tuple[str, str]:
    """The two sides of a block whose last lines may lack their endings."""
    old, new = block.removed, block.added
    if old[-1:] not in "\n":
        return old + "\n", new + "\n"
    return old, new + "\n" if old and new[-1:] not in "\n" else new


def compared(old: list[str], new: list[str]) -> list[Line]:
    head, tail = common_edges(old, new)
    olds, news = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [(0, 0, head)]
    if not set(olds).isdisjoint(news):
        from difflib import SequenceMatcher

        shared = SequenceMatcher(None, olds, news).get_matching_blocks()
        runs += [(head + a, head + b, size) for a, b, size in shared]
    runs.append((len(old) - tail, len(new) - tail, tail))
    lines: list[Line] = []
    i = j = 0
    for a, b, size in runs:
        lines += [("-", line) for line in old[i:a]] + [("+", line) for line in new[j:b]]
        lines += [(" ", line) for line in old[a : a + size]]
        i, j = a + size, b + size
    return lines


def common_edges(old: list[str], new: list[str]) -> tuple[int, int]:
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return head, tail
