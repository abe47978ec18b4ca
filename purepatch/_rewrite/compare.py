"""A block as a diff: the lines that its two sides have in common are context."""

from __future__ import annotations

from .._compare import changes, common_edges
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
    if old and not old.endswith("\n"):
        return old + "\n", new + "\n"
    return old, new + "\n" if new and not new.endswith("\n") else new


def compared(old: list[str], new: list[str]) -> list[Line]:
    head, tail = common_edges(old, new)
    olds, news = old[head : len(old) - tail], new[head : len(new) - tail]
    lines, done = [], 0
    is_all_new = set(olds).isdisjoint(news)  # which is usual, and needs no search
    found = [(0, len(olds), 0, len(news))] if is_all_new else changes(olds, news)
    for start, end, first, last in found:
        lines += [(" ", line) for line in old[done : head + start]]
        lines += [("-", line) for line in olds[start:end]]
        lines += [("+", line) for line in news[first:last]]
        done = head + end
    return lines + [(" ", line) for line in old[done:]]


def narrowed(start: int, old: list[str], new: list[str]) -> tuple[int, int, str]:
    """For lines at the offset `start`: the offsets of those that change, and what they become."""
    head, tail = common_edges(old, new)
    start += len("".join(old[:head]))
    end = start + len("".join(old[head : len(old) - tail]))
    return start, end, "".join(new[head : len(new) - tail])
