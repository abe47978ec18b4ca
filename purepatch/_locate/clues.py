"""What a hunk's address and its neighbours say of its place, worked out for one text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container
from copy import copy
from functools import cached_property
from itertools import islice

from .._hunk import Hunk
from .._source import Source
from .._text import count_lines, key_of, line_end, without_ending
from .candidate import CHANGED, MADE, Candidate
from .outline import block_end, defined_name
from .quote import Quote

NEAR = 5  # lines by which a number is commonly off
_CUT_HEADING = 40  # `diff -p` cuts a heading here, and git at 80
_MOST_HEADINGS = 200


class Clues:
    # Set by the caller, from the hunks before and after this one.
    floor = 0  # the offset of the last hunk's change
    cursor = 0  # and the offset past its last line
    ceiling: Callable[[], int] | None = None  # where the next hunk's change is, at the latest
    later_line: Callable[[], int | None] | None = None  # its line, by the next hunk's offset
    last_anchors: tuple[str, ...] = ()
    repeats = 1  # how often this very block comes, from here on
    written: Container[str] = ()  # the keys of the lines that earlier blocks added

    def __init__(self, source: Source, hunk: Hunk, offset: int = 0) -> None:
        self.source = source
        self.hunk = hunk
        self.address = address = hunk.address
        # The line where it is expected, given the last hunk's `offset`, then the one it states.
        lines = () if address.line is None else (address.line + offset, address.line)
        self.stated = tuple(dict.fromkeys(lines))

    def of(self, hunk: Hunk) -> Clues:
        """The same clues, for another reading of the hunk."""
        clues = copy(self)
        clues.hunk = hunk
        return clues

    @property
    def is_silent(self) -> bool:
        return not (self.stated or self.address.anchors or self.address.onward)

    def line_of(self, candidate: Candidate) -> int:
        return self.source.line_at(candidate.start) - candidate.lines_above

    def distance(self, candidate: Candidate, line: int) -> int:
        first = self.line_of(candidate)
        if candidate.faults:
            return abs(first - line)
        return min(abs(first - line), abs(first + candidate.lines_above - line))

    def is_at_stated_line(self, candidate: Candidate) -> bool:
        lines = self.stated
        if candidate.shows == MADE and self.address.header:  # the hunks before it are made too
            lines += (self.hunk.ranges()[2] - 1,)
        return any(not self.distance(candidate, line) for line in lines)

    def is_in_order(self, candidate: Candidate) -> bool:
        if candidate.faults and self.address.onward and not self.lost_anchor:
            return candidate.start >= (self.cursor if candidate.shows == CHANGED else self.floor)
        if candidate.end <= self.floor and not self.lost_anchor:
            return False
        change = candidate.start + (
            0 if candidate.forgiven or candidate.faults else len(self.hunk.lead)
        )
        return self.ceiling is None or change <= self.ceiling()

    def is_seconded(self, candidate: Candidate) -> bool:
        """Whether it has the next hunk's offset, or ends the file as its short context says."""
        hunk = self.hunk
        if candidate.end == len(self.source.text) and hunk.is_counted():
            if count_lines(hunk.trail) < count_lines(hunk.lead):
                return True
        return self.later_line is not None and self.line_of(candidate) == self.later_line()

    def is_under_heading(self, candidate: Candidate) -> bool:
        """git names the last heading above the first line; a model, the one above the change."""
        above = bisect_right(self.headings, candidate.start + len(self.hunk.lead))
        return any(candidate.start <= self.end_of(at) for at in self.headings[:above][-2:])

    def is_allowed(self, candidate: Candidate) -> bool:
        """Anchors and an end-of-file marker rule places out, where other clues only weigh."""
        if self.address.at_end and self.source.text[candidate.end : candidate.end + 999].strip():
            return False
        return self.anchor is None or bool(self.lost_anchor) or candidate.end > self.anchor

    def is_written(self, new: Quote) -> bool:
        """Whether an earlier block added these same lines, so that finding them says nothing."""
        added = [key for key, kept in zip(new.keys, new.is_context, strict=True) if not kept]
        return bool(added) and all(key in self.written for key in added)

    def opens_block(self) -> bool:
        """Whether the heading has lines under it. git takes any line that starts with a letter."""
        text = self.source.text
        return any(
            text[line_end(text, at) : self.end_of(at)][:1].isspace() or text[at] in "[#"
            for at in self.headings[:1]
        )

    def focuses(self) -> list[int]:
        """The offsets that the clues point to."""
        stated = list(map(self.source.offset_of, self.stated))
        middle = bisect_left(self.headings, stated[0] if stated else 0)
        near = self.headings[max(middle - 2, 0) : middle + 2]
        points = [*stated, *near, *map(self.end_of, near), self.floor, self.cursor]
        return [] if self.is_silent else [*points, len(self.source.text)]

    @cached_property
    def headings(self) -> list[int]:
        """The offsets of the lines that the hunk's heading, or its last anchor, may mean."""
        if self.address.onward:
            return [] if self.anchor is None or self.lost_anchor else [self.anchor]
        heading = key_of("".join(self.address.anchors[-1:]) or self.address.heading)
        found = _lines_like(self.source, heading) if heading else []
        if not found and (name := defined_name(heading)):  # its parameters may have changed
            return _lines_like(self.source, name)
        return found

    @property
    def anchor(self) -> int | None:
        """The offset of the last anchor that was found."""
        return self._followed[0]

    @property
    def lost_anchor(self) -> int:
        """The number, from 1, of the first anchor that was not found, or 0."""
        return self._followed[1]

    @cached_property
    def _followed(self) -> tuple[int | None, int]:
        found, text = None, self.source.text
        for number, anchor in enumerate(self.address.anchors if self.address.onward else (), 1):
            places = _lines_like(self.source, key_of(anchor))
            after = bisect_left(places, self.cursor if found is None else found + 1)
            ahead = places[after : after + 100]
            if ahead:
                found = next((at for at in ahead if _line(text, at) == anchor), ahead[0])
            elif places and found is None:  # repeated from the last hunk, or out of order
                found = places[-1]
            else:
                return found, number
        return found, 0

    @cached_property
    def _ends(self) -> dict[int, int]:
        return {}

    def end_of(self, heading: int) -> int:
        if heading not in self._ends:
            self._ends[heading] = block_end(self.source.text, heading, len(self.source.text))
        return self._ends[heading]


def _lines_like(source: Source, key: str) -> list[int]:
    """The lines that are `key` or, failing that, start with it."""
    if whole := source.lines_with(key):
        return whole
    text = source.text
    start = re.compile(r"\s*" + re.escape(key) + r"(?!(?<=\w)\w)" * (len(key) < _CUT_HEADING))
    lines = islice(source.lines_holding(key), _MOST_HEADINGS)
    return [at for at in lines if start.match(text, at)]


def _line(text: str, start: int) -> str:
    return without_ending(text[start : line_end(text, start)])
