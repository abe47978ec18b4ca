"""Finds the lines that differ between two texts, as git does, so that merges agree with git's."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise

# The lines from `start` to `end` of the old text became those from `first` to `last` of the new.
Change = tuple[int, int, int, int]

_MOST_EDITS = 1000  # the search costs their square


def changes(old: list[str], new: list[str]) -> list[Change]:
    # A line that one text lacks has surely changed, and leaving it out shortens the search.
    shared = set(old).intersection(new)
    olds = [at for at, line in enumerate(old) if line in shared]
    news = [at for at, line in enumerate(new) if line in shared]
    kept = _kept([old[at] for at in olds], [new[at] for at in news])
    pairs = [(-1, -1), *((olds[i], news[j]) for i, j in kept), (len(old), len(new))]
    gaps = ((i + 1, end, j + 1, last) for (i, j), (end, last) in pairwise(pairs))
    return _slid([gap for gap in gaps if gap[0] < gap[1] or gap[2] < gap[3]], old, new)


def shared_start(old: list[str], new: list[str]) -> int:
    """How many items the two have in common at their start."""
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def fronts(old: list[str], new: list[str]) -> Iterator[dict[int, int]]:
    """Myers's search. For 0, 1, 2... edits: how far into `old` one gets on each diagonal.

    An edit removes or inserts a line. The diagonal of old[i] and new[j] is i - j.
    """
    front, diagonals = {1: 0}, {0}
    while True:
        reached = {}
        for diagonal in diagonals:
            i = max(front.get(diagonal - 1, -1) + 1, front.get(diagonal + 1, -1))
            while i < len(old) and i - diagonal < len(new) and old[i] == new[i - diagonal]:
                i += 1
            reached[diagonal] = i
        yield (front := reached)
        beside = {diagonal + step for diagonal in front for step in (-1, 1)}
        diagonals = {diagonal for diagonal in beside if -len(new) <= diagonal <= len(old)}


def _kept(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The indexes of the lines that stay, if the fewest are removed and inserted."""
    diagonal, earlier = len(old) - len(new), [{1: 0}]
    for front in islice(fronts(old, new), _MOST_EDITS):
        if front.get(diagonal, -1) >= len(old):
            break
        earlier.append(front)
    else:
        from difflib import SequenceMatcher

        blocks = SequenceMatcher(None, old, new).get_matching_blocks()
        return [(i + step, j + step) for i, j, size in blocks for step in range(size)]
    pairs, end = list[tuple[int, int]](), len(old)
    for front in reversed(earlier):  # back from the end, one edit at a time
        by_removal, by_insertion = front.get(diagonal - 1, -2) + 1, front.get(diagonal + 1, -2)
        pairs += [(i, i - diagonal) for i in reversed(range(max(by_removal, by_insertion), end))]
        diagonal += 1 if by_insertion >= by_removal else -1
        end = front[diagonal]
    return pairs[::-1]


def _slid(found: list[Change], old: list[str], new: list[str]) -> list[Change]:
    """Among equal lines, an insertion or a removal could stand in several places.

    It joins the change above or below if it can slide that far, and else takes the lowest place.
    """
    done: list[Change] = []
    waiting = found[::-1]
    while waiting:
        start, end, first, last = waiting.pop()
        if start == end or first == last:
            lines, top, bottom = (new, first, last) if start == end else (old, start, end)
            room = start - (done[-1][1] if done else 0)
            up = next((n for n in range(room) if lines[top - n - 1] != lines[bottom - n - 1]), room)
            if done and up == room:
                start, _, first, _ = done.pop()
                waiting.append((start, end - up, first, last - up))
                continue
            room = (waiting[-1][0] if waiting else len(old)) - end
            down = next((n for n in range(room) if lines[top + n] != lines[bottom + n]), room)
            start, end, first, last = start + down, end + down, first + down, last + down
            if waiting and down == room:
                _, end, _, last = waiting.pop()
                waiting.append((start, end, first, last))
                continue
        done.append((start, end, first, last))
    return done
