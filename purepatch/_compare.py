"""Finds the lines that differ between two texts, as git does, so that merges agree with git's."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

# The lines from `start` to `end` of the old text became those from `first` to `last` of the new.
Change = tuple[int, int, int, int]

_MOST_STEPS = 1000  # the search costs their square


def changes(old: list[str], new: list[str]) -> list[Change]:
    # A line that one text lacks has surely changed, and leaving it out shortens the search.
    shared = set(old).intersection(new)
    olds = [at for at, line in enumerate(old) if line in shared]
    news = [at for at, line in enumerate(new) if line in shared]
    kept = _kept([old[at] for at in olds], [new[at] for at in news])
    pairs = [(-1, -1), *((olds[i], news[j]) for i, j in kept), (len(old), len(new))]
    gaps = ((i + 1, end, j + 1, last) for (i, j), (end, last) in pairwise(pairs))
    return _slid([gap for gap in gaps if gap[0] < gap[1] or gap[2] < gap[3]], old, new)


def _kept(old: list[str], new: list[str]) -> Iterable[tuple[int, int]]:
    """The pairs of lines that stay, by Myers's search for the fewest removals and insertions."""
    # For each diagonal i - j, how far it has been followed, and the runs of equal lines on the way.
    reached: dict[int, tuple[int, tuple[object, ...]]] = {1: (0, ())}
    for steps in range(_MOST_STEPS):
        for diagonal in range(-steps, steps + 1, 2):
            removing, inserting = (reached.get(diagonal + side, (-2, ())) for side in (-1, 1))
            start, runs = (
                inserting if inserting[0] > removing[0] else (removing[0] + 1, removing[1])
            )
            i = start
            while i < len(old) and i - diagonal < len(new) and old[i] == new[i - diagonal]:
                i += 1
            if i > start:
                runs = (runs, start, i, diagonal)
            if i >= len(old) and i - diagonal >= len(new):
                return _pairs(runs)
            reached[diagonal] = i, runs
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, old, new).get_matching_blocks()
    return [(i + step, j + step) for i, j, size in blocks for step in range(size)]


def _pairs(runs: Any) -> Iterable[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    while runs:
        runs, start, end, diagonal = runs
        pairs += ((i, i - diagonal) for i in reversed(range(start, end)))
    return reversed(pairs)


def _slid(found: list[Change], old: list[str], new: list[str]) -> list[Change]:
    """Among equal lines, an insertion or a removal joins a change that it can reach, or sinks."""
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
