"""Finds text that is in the file but for its whitespace or typography, and names the rungs used.

All rungs are searched at once, by the keys of the lines that are not blank. Each match is then
graded by what had to be forgiven.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from .._source import Source
from .._text import (
    BOM,
    fold,
    indent_of,
    key_of,
    keys_of,
    line_end,
    line_start,
    split_lines,
)
from .._text import without_ending as bare

RUNGS = ("line-endings", "trailing-whitespace", "indentation", "blank-lines", "typography")
# Bit sets. The two mildest rungs are part of every later one; the others are not comparable.
ENDINGS, TRAILING, INDENT, BLANKS, TYPOGRAPHY = 0b1, 0b11, 0b111, 0b1011, 0b10011

_CROWDED = 64
_COMPARED_LINES = 100_000  # in the matches of one hunk: so many mean that it is ambiguous


class Match:
    """The lines from offset `start` to `end`, which hold the text if `rungs` are forgiven."""

    def __init__(self, start: int, end: int, rungs: int) -> None:
        self.start = start
        self.end = end
        self.rungs = rungs

    @property
    def strategy(self) -> str:
        return RUNGS[self.rungs.bit_length() - 1] if self.rungs else "exact"

    def is_closer_than(self, other: Match) -> bool:
        return self.rungs != other.rungs and self.rungs | other.rungs == other.rungs


def matches(source: Source, wanted: str, floor: int, most: int | None = None) -> list[Match]:
    """The matches that end after the offset `floor`."""
    keys = keys_of(wanted)
    if not keys:
        return []
    pivot, places = source.rarest_key(keys)
    if len(places) > _CROWDED and not source.has_keys(keys):
        return []
    text, above, below = source.text, keys[:pivot][::-1], keys[pivot:]
    ends: dict[int, int] = {}

    def starts() -> Iterator[int]:
        for place in places:
            start = _walk_up(text, above, place)
            if start is not None and (end := _walk_down(text, below, place) or 0) > floor:
                ends[start] = end
                yield start

    graded: dict[str, int] = {}
    listed = source.some(islice(starts(), most or max(_COMPARED_LINES // len(keys), _CROWDED)))
    return [_graded(text, wanted, start, ends[start], graded) for start in listed]


def match_at(source: Source, wanted: str, line: int) -> Match | None:
    """The match that starts at a zero-based line, if there is one."""
    text, keys = source.text, keys_of(wanted)
    if not keys or line < 0:
        return None
    start = source.offset_of(line)
    for _ in range(_blank_edges(wanted)[0]):
        if not key_of(text[start : line_end(text, start)]):
            start = line_end(text, start)
    if key_of(text[start : line_end(text, start)]) != keys[0]:
        return None
    end = _walk_down(text, keys, start)
    return None if end is None else _graded(text, wanted, start, end, {})


def closest(found: list[Match]) -> list[Match]:
    """The matches that no other is closer than."""
    kinds = {match.rungs: match for match in found}.values()
    return [match for match in found if not any(kind.is_closer_than(match) for kind in kinds)]


def _walk_up(text: str, keys: list[str], start: int) -> int | None:
    for key in keys:
        found = ""
        while start and not found:
            end, start = start, line_start(text, start - 1)
            found = key_of(text[start:end])
        if found != key:
            return None
    return start


def _walk_down(text: str, keys: list[str], end: int) -> int | None:
    for key in keys:
        found = ""
        while end < len(text) and not found:
            start, end = end, line_end(text, end)
            found = key_of(text[start:end])
        if found != key:
            return None
    return end


def _blank_edges(text: str) -> tuple[int, int]:
    """How many blank lines `text` starts and ends with."""
    text = fold(text).removesuffix("\n")
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return text.count("\n", 0, start), text.count("\n", end)


def _graded(text: str, wanted: str, start: int, end: int, graded: dict[str, int]) -> Match:
    """The match, grown over the blank lines that `wanted` has at its edges."""
    before, after = _blank_edges(wanted)
    for _ in range(before):
        if start and not key_of(text[line_start(text, start - 1) : start]):
            start = line_start(text, start - 1)
    for _ in range(after):
        if not key_of(text[end : line_end(text, end)]):
            end = line_end(text, end)
    found = text[start:end]
    if found not in graded:
        graded[found] = _rungs(split_lines(wanted), split_lines(found))
    return Match(start, end, graded[found])


def _rungs(sent: list[str], found: list[str]) -> int:
    rungs = 0
    if [not key_of(line) for line in sent] != [not key_of(line) for line in found]:
        rungs = BLANKS
        sent, found = list(filter(key_of, sent)), list(filter(key_of, found))
    for ours, theirs in zip(sent, found, strict=True):
        if ours == theirs:
            continue
        ours, theirs = bare(ours).removeprefix(BOM), bare(theirs).removeprefix(BOM)
        if ours == theirs:
            rungs |= ENDINGS
        elif ours.rstrip() == theirs.rstrip():
            rungs |= TRAILING
        else:
            if indent_of(ours) != indent_of(theirs):
                rungs |= INDENT
            if ours.strip() != theirs.strip():
                rungs |= TYPOGRAPHY
    return rungs
