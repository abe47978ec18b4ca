"""What a hunk's address and the other hunks say of its place, worked out for one text."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import islice

from .._explain.refusals import lost_anchor
from .._hunk import Hunk
from .._outline import block_end, defined_name, has_block
from .._source import Source
from .._text import count_lines, key_of, line_end, with_ending, without_ending
from .candidate import MADE, Candidate

NEAR = 5  # lines by which a number is commonly off
_CUT_HEADING = 40  # `diff -p` cuts a heading here, and git at 80
_MOST_HEADINGS = 200


class Others:
    """What is known from the file's other hunks. These defaults are for a hunk on its own."""

    is_from_git = False  # so its context is true history, and no model's picture of the result
    offset = 0  # in lines, of the last hunk from where it said it was
    is_drift_known = False  # two hunks in a row have had that offset
    floor = 0  # where in the text the last hunk's change starts
    cursor = 0  # and where its last line ends
    anchors: tuple[str, ...] = ()  # of the last hunk
    later: Sequence[Hunk] = ()  # the next hunks, as far as their numbers are in order
    repeats = 1  # how often this very block comes, from here on
    written: Container[str] = ()  # the keys of the lines that earlier blocks added
    is_resent = False  # an earlier hunk was already applied


ALONE = Others()


class Clues:
    is_misquoted = False  # its heading is not in the file, or only the name in it is

    def __init__(self, source: Source, hunk: Hunk, max_fuzz: int, others: Others = ALONE) -> None:
        self.source = source
        self.hunk = hunk
        self.max_fuzz = max_fuzz
        self.others = others
        self.address = address = hunk.address
        # Its line: first with the last hunk's offset, if that had one, and last as it was sent.
        self.stated: tuple[int, ...] = ()
        if (line := address.line) is not None:
            self.stated = (line + others.offset, line) if others.offset else (line,)
        self.is_silent = line is None and not (address.anchors or address.onward)  # on its place
        # What follows the hunk's last `@@`.
        heading = address.anchors[-1] if address.anchors else address.header and address.heading
        self.heading = heading and key_of(heading)
        self._ends: dict[int, int] = {}

    def line_of(self, place: Candidate) -> int:
        return self.source.line_at(place.start) - place.lines_above

    def distance(self, place: Candidate, line: int) -> int:
        """In lines. A whole match may be counted with or without leading blanks that it lacks."""
        off = self.line_of(place) - line
        return abs(off) if place.faults else min(abs(off), abs(off + place.lines_above))

    def is_at_stated_line(self, place: Candidate) -> bool:
        lines = self.stated
        if place.shows == MADE and self.address.header:  # the hunks before it are made too
            lines += (self.hunk.ranges()[2] - 1,)
        return bool(lines) and 0 in [self.distance(place, line) for line in lines]

    def is_under_heading(self, place: Candidate) -> bool:
        """git names the last heading above the first line; a model, the one above the change."""
        if not self.heading:
            return False
        above = bisect_right(self.headings, place.start + len(self.hunk.lead))
        return any(place.start <= self.end_of(at) for at in self.headings[:above][-2:])

    def is_addressed(self, place: Candidate) -> bool:
        return self.is_at_stated_line(place) or self.is_under_heading(place)

    def is_in_order(self, place: Candidate) -> bool:
        """Whether it is below the last hunk, and leaves room for the next ones."""
        if place.faults and self.address.onward:
            return place.start >= self.others.floor
        change = place.start + (0 if place.forgiven or place.faults else len(self.hunk.lead))
        return place.end > self.others.floor and change <= self._ceiling

    def is_confirmed(self, place: Candidate) -> bool:
        """Whether it has the next hunk's offset, or ends the file as its short context says."""
        hunk = self.hunk
        if place.end == len(self.source.text) and hunk.is_counted():
            if count_lines(hunk.trail) < count_lines(hunk.lead):
                return True
        return self.line_of(place) == self._line_by_next_hunk

    def is_allowed(self, place: Candidate) -> bool:
        """Anchors and an end-of-file marker rule places out, where other clues only weigh."""
        if self.address.at_end and self.source.text[place.end : place.end + 999].strip():
            return False
        return self.anchor is None or place.end > self.anchor

    @cached_property
    def _ceiling(self) -> int:
        """The latest that the next hunks can begin to change the text, and still fit as written."""
        source, ceiling = self.source, len(self.source.text)
        for hunk in reversed(self.others.later):
            at, old = source.offset_of(hunk.address.line or 0), self._as_saved(hunk.old)
            if not source.holds(old, at):
                at = next(source.matches(old, 0, ceiling, backwards=True), ceiling)
            ceiling = min(at + len(self._as_saved(hunk.lead)), ceiling) if old else ceiling
        return ceiling

    @cached_property
    def _line_by_next_hunk(self) -> int | None:
        """This hunk's line, if it has the offset of the next one and that matches once."""
        for hunk in self.others.later[:1]:
            old = self._as_saved(hunk.old)
            if old and len(found := list(islice(self.source.matches(old), 2))) == 1:
                return self.stated[-1] + self.source.line_at(found[0]) - (hunk.address.line or 0)
        return None

    def _as_saved(self, lines: str) -> str:
        """Another hunk's lines, with the file's endings."""
        return lines if "\r" in lines else with_ending(lines, self.source.ending_at(0))

    @cached_property
    def headings(self) -> list[int]:
        """The offsets of the lines that the heading may mean."""
        places = self._lines_like(self.heading) if self.heading else []
        self.is_misquoted |= bool(self.heading) and not places
        if self.anchor is None:
            return places
        if len(self.address.anchors) > 1:
            return [self.anchor]
        first = bisect_left(places, self.anchor)  # the last hunk's anchor may be meant again
        return places[max(first - 1, 0) if self.repeats_anchors else first :]

    @property
    def repeats_anchors(self) -> bool:
        return self.address.anchors == self.others.anchors

    def names_block(self) -> bool:
        """Whether the heading has lines under it. git's is any line that starts with a letter."""
        return any(has_block(self.source.text, at) for at in self.headings[:1])

    def end_of(self, heading: int) -> int:
        if heading not in self._ends:
            self._ends[heading] = block_end(self.source.text, heading, len(self.source.text))
        return self._ends[heading]

    @cached_property
    def anchor(self) -> int | None:
        """The offset of the last anchor's line, if it has anchors. Raises if one is gone."""
        source, text, anchors = self.source, self.source.text, self.address.anchors
        found = None
        for number, anchor in enumerate(anchors if self.address.onward else ()):
            places = self._lines_like(key_of(anchor))
            after = bisect_left(places, self.others.cursor if found is None else found + 1)
            ahead = places[after : after + _MOST_HEADINGS]
            if found is not None and has_block(text, found):  # it is in that block, or a sibling
                end, depth = self.end_of(found), len(source.indent_at(found))
                ahead = [at for at in ahead if at < end or len(source.indent_at(at)) <= depth]
            if ahead:
                exact = (
                    at for at in ahead if without_ending(text[at : line_end(text, at)]) == anchor
                )
                found = next(exact, ahead[0])
            elif places and found is None:  # repeated from the last hunk, or out of order
                found = places[-1]
            else:
                raise lost_anchor(source, anchors, number)
        return found

    def _lines_like(self, key: str) -> list[int]:
        """The lines that are `key`, or else start with it. Beside a number, its name will do."""
        found = self.source.lines_with(key) or _lines_starting(self.source, key)
        if not found and self.stated and (name := defined_name(key)):
            found = _lines_starting(self.source, name)
            self.is_misquoted = bool(found)
        return found


def _lines_starting(source: Source, key: str) -> list[int]:
    """`def run` does not start `def runner`, unless a tool may have cut the heading there."""
    ends_word = r"(?!(?<=\w)\w)" if len(key) < _CUT_HEADING else ""
    start = re.compile(r"\s*" + re.escape(key) + ends_word)
    lines = islice(source.lines_holding(key), _MOST_HEADINGS)
    return [at for at in lines if start.match(source.text, at)]
