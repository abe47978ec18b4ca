"""Where a hunk that does not fit comes closest, and which of its lines the file has there.

Both use Myers's algorithm. Ties are broken as trials show GNU patch 2.7.6 to break them.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, islice

from .._compare import fronts, shared_start
from ._read import Listing


def closest(hunk: Listing, old: list[str], file: list[str], guess: int, floor: int) -> range:
    """The lines of `file`, from `floor` on, that are most like `old`. With none, an empty range.

    A run of lines beats one nearer to `guess` only if it is both longer and fewer edits away.
    """
    context = sum(mark == " " for mark, _ in hunk.old)
    most_edits, shortest = 2 * context, len(old) - context
    last = len(file) - shortest
    if hunk.trail > hunk.lead and hunk.old_first <= 1:  # it was made at the top of the file
        last = guess
    best = range(guess, guess)
    wanted = set(old)
    shared = [0, *accumulate(line in wanted for line in file)]
    for start in _outward(guess, floor, last, len(file)) if context else ():
        first = max(start, 0)
        end = max(min(start + len(old) + most_edits, len(file)), 0)
        length = len(file) - start if hunk.trail < hunk.lead else shortest
        common = min(shared[end] - shared[first], len(old))
        if len(old) - common + max(length - common, 0) > most_edits:
            continue
        lines = [""] * (first - start) + file[first:end]  # a header may say line 0
        # Near the top of the file, GNU patch also asks for that many lines in common.
        found = _cheapest(old, lines, length, length - start - 1, most_edits)
        if found and found[1] > len(best):
            best = range(start, start + found[1])
            most_edits, shortest = found[0] - 1, len(best)
    start = max(best.start, floor)
    return range(start, start + len(best))


def _outward(guess: int, floor: int, last: int, size: int) -> Iterator[int]:
    later = range(max(guess, -1), min(last, size) + 1)
    earlier = range(max(floor, 0), min(guess, size + 1))
    return iter(sorted([*later, *earlier], key=lambda line: abs(line - guess)))


def _cheapest(
    old: list[str], lines: list[str], shortest: int, fewest_common: int, most_edits: int
) -> tuple[int, int] | None:
    """The fewest edits that turn `old` into a start of `lines`, and the longest such start."""
    for edits, front in enumerate(islice(fronts(old, lines), most_edits + 1)):
        lengths = [x - diagonal for diagonal, x in front.items() if x == len(old)]
        length = max((each for each in lengths if each <= len(lines)), default=-1)
        if length >= shortest and len(old) + length - edits >= 2 * fewest_common:
            return edits, length
    return None


def paired(old: list[str], lines: list[str], i: int = 0, j: int = 0) -> list[tuple[int, int]]:
    """The indexes, from `i` and `j`, of a longest sequence of lines that the two have in common."""
    head = shared_start(old, lines)
    tail = shared_start(old[head:][::-1], lines[head:][::-1])
    pairs = [(i + n, j + n) for n in range(head)]
    a, b = old[head : len(old) - tail], lines[head : len(lines) - tail]
    if not set(a).isdisjoint(b):
        x, y = _middle(a, b)
        pairs += paired(a[:x], b[:y], i + head, j + head)
        pairs += paired(a[x:], b[y:], i + head + x, j + head + y)
    return pairs + [(i + len(old) - n, j + len(lines) - n) for n in range(tail, 0, -1)]


def _middle(a: list[str], b: list[str]) -> tuple[int, int]:
    """A point halfway along a shortest way from `a` to `b`, where searches from both ends meet."""
    shift, behind = len(a) - len(b), dict[int, int]()
    for ahead, mirrored in zip(fronts(a, b), fronts(a[::-1], b[::-1]), strict=True):
        earlier, behind = behind, {shift - d: len(a) - x for d, x in mirrored.items()}
        for other, point in ((earlier, ahead), (behind, behind)):
            if met := [d for d, x in ahead.items() if d in other and other[d] <= x]:
                return point[max(met)], point[max(met)] - max(met)
    raise AssertionError("the searches always meet")
