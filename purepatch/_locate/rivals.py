"""Checks a fuzzy place against the rest of the file, where the real target may have changed."""

from __future__ import annotations

from bisect import bisect_left

from .._source import Source
from .._text import key_of, split_lines

_SLACK = 3  # lines that the real target may have gained or lost
_PLACES_A_LINE = 25


def better_place(source: Source, wanted: str, line: int) -> int | None:
    """A zero-based line where more of `wanted` matches than at `line`."""
    keys = list(map(key_of, split_lines(wanted)))
    around = _window(source, line, len(keys))
    inset = min(line, _SLACK)
    own = _aligned(keys, around, inset)
    for shift in range(-inset, _SLACK + 1):
        if _aligned(keys, around, inset + shift) > own:
            return line + shift
    own = _in_order(keys, around)
    missed = sum(map(bool, keys)) - own
    # A better place misses fewer lines than this one, so it has one of any `missed` of them.
    probes = [(source.lines_with(key), index) for index, key in enumerate(keys[:50]) if key]
    here, seen = source.offset_of(line), set(range(line - _SLACK, line + _SLACK + 1))
    for places, index in sorted(probes, key=lambda probe: len(probe[0]))[:missed]:
        middle = bisect_left(places, here)
        for place in places[max(middle - _PLACES_A_LINE, 0) : middle + _PLACES_A_LINE]:
            rival = source.line_at(place) - index
            if rival not in seen and _in_order(keys, _window(source, rival, len(keys))) > own:
                return max(rival, 0)
            seen.add(rival)
    return None


def _window(source: Source, line: int, size: int) -> list[str]:
    start, end = source.offset_of(line - _SLACK), source.offset_of(line + size + _SLACK)
    return list(map(key_of, split_lines(source.text[start:end])))


def _aligned(keys: list[str], rows: list[str], inset: int) -> int:
    return sum(key == row for key, row in zip(keys, rows[inset:], strict=False))


def _in_order(keys: list[str], rows: list[str]) -> int:
    """How many of the keys that are not blank occur in order: a bit-parallel LCS."""
    masks: dict[str, int] = {}
    for index, key in enumerate(keys):
        if key:
            masks[key] = masks.get(key, 0) | 1 << index
    everything = unmatched = (1 << len(keys)) - 1
    for row in rows:
        hits = unmatched & masks.get(row, 0)
        unmatched = ((unmatched + hits) | (unmatched - hits)) & everything
    return len(keys) - unmatched.bit_count()
