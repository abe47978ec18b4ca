"""Checks a fuzzy place against the rest of the file, where the real target may have changed."""

from __future__ import annotations

import re
from bisect import bisect_left
from operator import eq

from .._source import Source
from .._text import key_of, keys_of, split_lines

_SLACK = 3  # lines that the real target may have gained or lost
_PLACES_A_LINE = 25


def share_matched(source: Source, wanted: str, line: int) -> float:
    """How much of `wanted`, counting only lines with a word in them, stands about `line`."""
    keys = [key for key in keys_of(wanted) if re.search(r"\w", key)]
    rows = _window(source, line, wanted.count("\n"))
    return _in_order(keys, rows) / len(keys) if keys else 1.0


def better_place(source: Source, wanted: str, line: int, expected: int) -> int | None:
    """A zero-based line where more of `wanted` matches than at `line`.

    As much is enough at the `expected` line, which has the hunk's own word for it.
    """
    keys = list(map(key_of, split_lines(wanted)))
    around = _window(source, line, len(keys))
    aligned, in_order = _aligned(keys, around, 0), _in_order(keys, around)
    for shift in range(-_SLACK, _SLACK + 1):
        if _aligned(keys, around, shift) > aligned:
            return max(line + shift, 0)
    if abs(line - expected) > _SLACK:
        if _aligned(keys, _window(source, expected, len(keys)), 0) >= aligned:
            return max(expected, 0)
    # A better place misses fewer lines than this one, so it has one of any so many of them.
    probes = [(source.lines_with(key), index) for index, key in enumerate(keys[:50]) if key]
    here, seen = source.offset_of(line), set(range(line - _SLACK, line + _SLACK + 1))
    for places, index in sorted(probes, key=lambda probe: len(probe[0]))[: len(keys) - aligned]:
        middle = bisect_left(places, here)
        for place in places[max(middle - _PLACES_A_LINE, 0) : middle + _PLACES_A_LINE]:
            rival = source.line_at(place) - index
            if rival in seen:
                continue
            seen.add(rival)
            rows = _window(source, rival, len(keys))
            is_apart = abs(rival - line) >= len(keys) + _SLACK  # or it borrows this place's lines
            if _aligned(keys, rows, 0) > aligned or (is_apart and _in_order(keys, rows) > in_order):
                return max(rival, 0)
    return None


def _window(source: Source, line: int, size: int) -> list[str | None]:
    """The keys of `size` lines from `line`, with the slack on both sides."""
    start, end = source.offset_of(line - _SLACK), source.offset_of(line + size + _SLACK)
    overhang = [None] * min(_SLACK - line, size + 2 * _SLACK)
    return [*overhang, *map(key_of, split_lines(source.text[start:end]))]


def _aligned(keys: list[str], rows: list[str | None], shift: int) -> int:
    return sum(map(eq, keys, rows[_SLACK + shift :]))


def _in_order(keys: list[str], rows: list[str | None]) -> int:
    """How many of the keys that are not blank occur in order: a bit-parallel LCS."""
    masks: dict[str | None, int] = {}
    for index, key in enumerate(keys):
        if key:
            masks[key] = masks.get(key, 0) | 1 << index
    everything = unmatched = (1 << len(keys)) - 1
    for row in rows:
        hits = unmatched & masks.get(row, 0)
        unmatched = ((unmatched + hits) | (unmatched - hits)) & everything
    return len(keys) - unmatched.bit_count()
