"""What a hunk's address and its neighbours say of its place, worked out for one text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container
from copy import copy
from functools import cached_property
from itertools import islice

from .._explain.refusals import lost_anchor
from .._hunk import Hunk
from .._outline import block_end, defined_name, has_block
from .._source import Source
from .._text import count_lines, key_of, line_end, without_ending
from .candidate import CHANGED, MADE, Candidate

NEAR = 5  # lines by which a number is commonly off
_CUT_HEADING = 40  # `diff -p` cuts a heading here, and git at 80
_MOST_HEADINGS = 200


class Clues:
    # Set by the caller, from the hunks before and after this one.
    floor = 0  # the offset of the last hunk's change
    cursor = 0  # and the offset past its last line
    find_ceiling: Callable[[], int] | None = None
    find_later_line: Callable[[], int | None] | None = None
    last_anchors: tuple[str, ...] = ()
    repeats = 1  # how often this very block comes, from here on
    written: Container[str] = ()  # the keys of the lines that earlier blocks added
    is_from_git = False  # so its context is true history, and no model's picture of the result
    is_drift_known = False  # two hunks in a row have had the offset that is carried

    is_misquoted = False  # its heading is not in the file, or only the name in it is

    def __init__(self, source: Source, hunk: Hunk, offset: int = 0) -> None:
        self.source = source
        self.hunk = hunk
        self.address = address = hunk.address
        # The line where it is expected, given the last hunk's `offset`, then the one it states.
        lines = () if address.line is None else (address.line + offset, address.line)
        self.stated = tuple(dict.fromkeys(lines))
        self._ends: dict[int, int] = {}

    def of(self, hunk: Hunk) -> Clues:
        """The same clues, for another reading of the hunk."""
        clues = copy(self)
        clues.hunk = hunk
        return clues

    @property
    def is_silent(self) -> bool:
        return not (self.stated or self.address.anchors or self.address.onward)

    def line_of(self, place: Candidate) -> int:
        return self.source.line_at(place.start) - place.lines_above

    def distance(self, place: Candidate, line: int) -> int:
        first = self.line_of(place)
        if place.faults:
            return abs(first - line)
        return min(abs(first - line), abs(first + place.lines_above - line))

    def is_at_stated_line(self, place: Candidate) -> bool:
        lines = self.stated
        if place.shows == MADE and self.address.header:  # the hunks before it are made too
            lines += (self.hunk.ranges()[2] - 1,)
        return any(not self.distance(place, line) for line in lines)

    def is_under_heading(self, place: Candidate) -> bool:
        """git names the last heading above the first line; a model, the one above the change."""
        above = bisect_right(self.headings, place.start + len(self.hunk.lead))
        return any(place.start <= self.end_of(at) for at in self.headings[:above][-2:])

    def is_addressed(self, place: Candidate) -> bool:
        return self.is_at_stated_line(place) or self.is_under_heading(place)

    def is_in_order(self, place: Candidate) -> bool:
        if place.faults and self.address.onward:
            return place.start >= (self.cursor if place.shows == CHANGED else self.floor)
        if place.end <= self.floor:
            return False
        change = place.start + (0 if place.forgiven or place.faults else len(self.hunk.lead))
        return change <= self._ceiling

    def has_second_witness(self, place: Candidate) -> bool:
        """Whether it has the next hunk's offset, or ends the file as its short context says."""
        hunk = self.hunk
        if place.end == len(self.source.text) and hunk.is_counted():
            if count_lines(hunk.trail) < count_lines(hunk.lead):
                return True
        return self.line_of(place) == self._later_line

    @cached_property
    def _ceiling(self) -> int:
        """Where the next hunk's change is, at the latest."""
        return self.find_ceiling() if self.find_ceiling else len(self.source.text)

    @cached_property
    def _later_line(self) -> int | None:
        """This hunk's line, if it has the next hunk's offset."""
        return self.find_later_line() if self.find_later_line else None

    def is_allowed(self, place: Candidate) -> bool:
        """Anchors and an end-of-file marker rule places out, where other clues only weigh."""
        if self.address.at_end and self.source.text[place.end : place.end + 999].strip():
            return False
        return self.anchor is None or place.end > self.anchor

    def focuses(self) -> list[int]:
        """The offsets that the clues point to."""
        stated = list(map(self.source.offset_of, self.stated))
        middle = bisect_left(self.headings, stated[0] if stated else 0)
        near = self.headings[max(middle - 2, 0) : middle + 2]
        points = [*stated, *near, *map(self.end_of, near), self.floor, self.cursor]
        return [] if self.is_silent else [*points, len(self.source.text)]

    @cached_property
    def heading(self) -> str:
        """What follows the hunk's last `@@`."""
        return key_of("".join(self.address.anchors[-1:]) or self.address.heading)

    @cached_property
    def headings(self) -> list[int]:
        """The offsets of the lines that the heading may mean."""
        places = self._lines_like(self.heading) if self.heading else []
        self.is_misquoted |= bool(self.heading) and not places
        if self.anchor is None:
            return places
        if len(self.address.anchors) > 1:
            return [self.anchor]
        return places[max(bisect_left(places, self.anchor) - self.repeats_anchors, 0) :]

    @property
    def repeats_anchors(self) -> bool:
        return self.address.anchors == self.last_anchors

    def names_block(self) -> bool:
        """Whether the heading has lines under it. git takes any line that starts with a letter."""
        return any(has_block(self.source.text, at) for at in self.headings[:1])

    def end_of(self, heading: int) -> int:
        if heading not in self._ends:
            self._ends[heading] = block_end(self.source.text, heading, len(self.source.text))
        return self._ends[heading]

    @cached_property
    def anchor(self) -> int | None:
        """The offset of the last anchor's line, if it has anchors. Raises if one is gone."""
        found, text, anchors = None, self.source.text, self.address.anchors
        for number, anchor in enumerate(anchors if self.address.onward else ()):
            places = self._lines_like(key_of(anchor))
            after = bisect_left(places, self.cursor if found is None else found + 1)
            ahead = places[after : after + 100]
            if found is not None and has_block(text, found):
                end, depth = self.end_of(found), self.source.depth_at(found)
                ahead = [at for at in ahead if at < end or self.source.depth_at(at) <= depth]
            if ahead:
                found = next((at for at in ahead if _line(text, at) == anchor), ahead[0])
            elif places and found is None:  # repeated from the last hunk, or out of order
                found = places[-1]
            else:
                raise lost_anchor(self.source, anchors, number)
        return found

    def _lines_like(self, key: str) -> list[int]:
        """The lines that are `key`, or else start with it. Beside a number, its name will do."""
        found = self.source.lines_with(key) or _lines_starting(self.source, key)
        if not found and self.stated and (name := defined_name(key)):
            found = _lines_starting(self.source, name)
            self.is_misquoted = bool(found)
        return found


def _lines_starting(source: Source, key: str) -> list[int]:
    start = re.compile(r"\s*" + re.escape(key) + r"(?!(?<=\w)\w)" * (len(key) < _CUT_HEADING))
    lines = islice(source.lines_holding(key), _MOST_HEADINGS)
    return [at for at in lines if start.match(source.text, at)]


def _line(text: str, start: int) -> str:
    return without_ending(text[start : line_end(text, start)])
