"""Finds the lines that differ between two texts, as git does, so that merges agree with git's."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress, count, islice
from operator import ne

# The lines from `start` to `end` of the old text became those from `first` to `last` of the new.
Change = tuple[int, int, int, int]

_MOST_EDITS = 500  # from each end; the search costs their square


def changes(old: list[str], new: list[str]) -> list[Change]:
    # A line that one text lacks has surely changed, and leaving it out shortens the search.
    shared = set(old).intersection(new)
    olds = [at for at, line in enumerate(old) if line in shared]
    news = [at for at, line in enumerate(new) if line in shared]
    pairs = paired([old[at] for at in olds], [new[at] for at in news], most_edits=_MOST_EDITS)
    olds = [-1, *[olds[i] for i, _ in pairs], len(old)]
    news = [-1, *[news[j] for _, j in pairs], len(new)]
    _slide(old, olds, news)
    _slide(new, news, olds)
    steps = zip(olds, olds[1:], news, news[1:], strict=False)
    return [(i + 1, end, j + 1, last) for i, end, j, last in steps if end > i + 1 or last > j + 1]


def shared_start(old: list[str], new: list[str]) -> int:
    """How many items the two have in common at their start."""
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def common_edges(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines the two share at their start, and how many more at their end."""
    head = shared_start(old, new)
    return head, shared_start(old[head:][::-1], new[head:][::-1])


def fronts(old: list[str], new: list[str]) -> Iterator[dict[int, int]]:
    """Myers's search. For 0, 1, 2... edits: how far into `old` one gets on each diagonal.

    An edit removes or inserts a line. The diagonal of old[i] and new[j] is i - j.
    """
    front, low, high, rows, columns = {1: 0}, 0, 0, len(old), len(new)
    while True:
        before, front = front.get, {}
        for diagonal in range(low, high + 1, 2):
            by_removal, by_insertion = before(diagonal - 1, -1) + 1, before(diagonal + 1, -1)
            i = by_removal if by_removal > by_insertion else by_insertion
            while i < rows and i - diagonal < columns and old[i] == new[i - diagonal]:
                i += 1
            front[diagonal] = i
        yield front
        low += -1 if low > -columns else 1
        high += 1 if high < rows else -1


def paired(
    old: list[str], new: list[str], i: int = 0, j: int = 0, most_edits: int | None = None
) -> list[tuple[int, int]]:
    """The indexes, from `i` and `j`, of a longest sequence of lines that the two have in common."""
    head, tail = common_edges(old, new)
    pairs = [(i + n, j + n) for n in range(head)]
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    ends = [(i + len(old) - n, j + len(new) - n) for n in range(tail, 0, -1)]
    if set(a).isdisjoint(b):
        return pairs + ends
    i, j = i + head, j + head
    if middle := _middle(a, b, most_edits):
        x, y = middle
        return pairs + paired(a[:x], b[:y], i, j) + paired(a[x:], b[y:], i + x, j + y) + ends
    from difflib import SequenceMatcher  # the texts are so unlike that a shorter sequence must do

    blocks = SequenceMatcher(None, a, b).get_matching_blocks()
    return pairs + [(i + x + n, j + y + n) for x, y, size in blocks for n in range(size)] + ends


def _middle(a: list[str], b: list[str], most_edits: int | None) -> tuple[int, int] | None:
    """A point halfway along a shortest way from `a` to `b`, where searches from both ends meet."""
    shift, behind = len(a) - len(b), dict[int, int]()
    searches = zip(fronts(a, b), fronts(a[::-1], b[::-1]), strict=True)
    for ahead, mirrored in islice(searches, most_edits):
        earlier, behind = behind, {shift - d: len(a) - x for d, x in mirrored.items()}
        for other, point in ((earlier, ahead), (behind, behind)):
            if met := [d for d, x in ahead.items() if d in other and other[d] <= x]:
                return point[max(met)], point[max(met)] - max(met)
    return None


def _slide(lines: list[str], kept: list[int], others: list[int]) -> None:
    """Among equal lines, a gap between those that are `kept` could stand in several places.

    It joins any gap that it can slide to. Then it takes the lowest place where it faces a gap in
    the other text, or else the lowest of all. Gap n is the one above the line kept[n].
    """
    for n in [n for n in range(1, len(kept)) if kept[n] > kept[n - 1] + 1]:
        size, place = 0, n
        while kept[n] - kept[n - 1] - 1 > size:  # again, if it has grown
            size = kept[n] - kept[n - 1] - 1
            while n > 1 and lines[kept[n - 1]] == lines[kept[n] - 1]:
                kept[n - 1], n = kept[n] - 1, n - 1
            top = n
            while n + 1 < len(kept) and lines[kept[n - 1] + 1] == lines[kept[n]]:
                kept[n], n = kept[n - 1] + 1, n + 1
            facing = [at for at in range(top, n + 1) if others[at] > others[at - 1] + 1]
            place = max(facing, default=n)
        while n > place:
            kept[n - 1], n = kept[n] - 1, n - 1
