"""Places hunks that all describe one text as it is, each with what the others say of its place."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Container

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._hunk import Hunk, Outcome, Place
from .._source import Source
from .._text import count_lines, with_ending
from .clues import Others
from .exact import as_stated, in_order
from .place import place_hunk, repeated
from .search import Search

_LOOKAHEAD = 2  # hunks


def place_together(
    text: str,
    hunks: list[Hunk],
    run: list[Place],
    max_fuzz: int,
    left_out: Container[int],
    is_from_git: bool,
) -> list[Outcome]:
    """`run` has the places of the first hunks, which an exact walk found.

    The outcomes stop before a hunk that quotes the result of the one before it.
    """
    walk = _Walk(text, hunks, max_fuzz, left_out, is_from_git)
    outcomes = walk.outcomes(run)
    if walk.out_of_order:
        # Order was the evidence for taking the next match, and these hunks have none.
        unordered = [_unordered(hunk) for hunk in hunks]
        outcomes = _Walk(text, unordered, max_fuzz, left_out, is_from_git).outcomes([])
        for index, place in enumerate(outcomes):
            if index in walk.out_of_order and isinstance(place, Place):
                place.repairs += ("order",)
    return outcomes


def _unordered(hunk: Hunk) -> Hunk:
    if hunk.address.anchors or not hunk.old:
        return hunk
    return hunk.but(address=hunk.address.but(onward=False))


def _identity(hunk: Hunk) -> object:
    """What a hunk and its copy have in common."""
    return hunk.old, hunk.new, hunk.address.line, hunk.address.anchors


class _Walk:
    """Goes through the hunks once. After each that needed the rules, an exact walk takes over."""

    # What the hunks so far say of the next one. `Others` explains these five.
    offset = floor = cursor = 0
    is_drift_known = is_resent = False
    has_lost_track = False  # a hunk that goes by its order was refused

    def __init__(
        self,
        text: str,
        hunks: list[Hunk],
        max_fuzz: int,
        left_out: Container[int],
        is_from_git: bool,
    ) -> None:
        self.source = Source(text)
        self.hunks = hunks
        self.max_fuzz = max_fuzz
        self.left_out = left_out
        self.is_from_git = is_from_git
        self.out_of_order: set[int] = set()
        self.taken: list[tuple[int, int, int]] = []  # each change's start and end, and its hunk
        self.lines: dict[object, int] = {}  # of the changes, by their `_identity`

    def outcomes(self, run: list[Place]) -> list[Outcome]:
        outcomes: list[Outcome] = [*run]
        misses = 0
        while (index := len(outcomes)) < len(self.hunks):
            for number, place in enumerate(run, index - len(run)):
                self._take(number, place, place.end + len(self.hunks[number].trail))
            if index and self._quotes_result(index, outcomes[-1]):
                break
            outcome = self._outcome(index)
            run = self._run_after(index, outcome) if isinstance(outcome, Place) else []
            outcomes += [outcome, *run]
            misses = 0 if run else misses + 1
            if misses == 3:  # the rest are likely to need searches too
                self.source.expect(len(self.hunks) - len(outcomes))
        return outcomes

    def _quotes_result(self, index: int, last: Outcome) -> bool:
        """Whether a hunk's text stands only once the `last` one is made."""
        if not isinstance(last, Place) or index - 1 in self.left_out or not self.max_fuzz:
            return False
        source, hunk = self.source, self.hunks[index]
        old = with_ending(hunk.old, source.ending_at(last.start))
        above = source.text[max(last.start - len(old), 0) : last.start]
        around = above + last.text + source.text[last.end : last.end + len(old)]
        if "\n" + old not in "\n" * (last.start < len(old)) + around:
            return False
        return bool(old.strip()) and not Search(source, hunk, self.max_fuzz).fits

    def _run_after(self, index: int, place: Place) -> list[Place]:
        """The places of the next hunks, as far as an exact walk finds them."""
        source, hunks = self.source, self.hunks
        rest = map(hunks.__getitem__, range(index + 1, len(hunks)))
        if (self.taken and self.taken[-1][1] > place.end) or "repeated" in place.repairs:
            return []
        if not hunks[index].address.header:
            line, anchors = source.line_at(self.cursor), hunks[index].address.anchors
            return in_order(source.text, rest, self.cursor, line, anchors)
        if place.offset and not self.is_drift_known:
            return []
        line = source.line_at(place.end)
        run = as_stated(source.text, rest, place.end, line, place.offset, self.is_from_git)
        if place.offset:
            rivals = source.lines_matching
            for each in run:
                each.rivals = rivals
        return run

    def _outcome(self, index: int) -> Outcome:
        hunk, address = self.hunks[index], self.hunks[index].address
        changes_nothing = hunk.removed == hunk.added and not hunk.readings
        # It is still placed if it says where the next one is, or an unprefixed line may be new.
        if changes_nothing and not (address.onward or (hunk.added and hunk.unprefixed)):
            return None
        line = self.lines.get(_identity(hunk))
        if line is not None and self.max_fuzz and Search(self.source, hunk, 2).is_single():
            return repeated(line)
        if self.has_lost_track:
            hunk = _unordered(hunk)
        try:
            search = Search(self.source, hunk, self.max_fuzz, self._others(index, hunk))
            place, start, end = place_hunk(search)
            if not changes_nothing:
                self._refuse_overlap(hunk, place, start)
        except HunkApplyError as error:
            self.has_lost_track |= address.onward
            if isinstance(error, NoMatchError) and error.already_applied:
                self.is_resent = True
                if address.line is not None and error.closest_line:  # later hunks have moved so
                    growth = count_lines(hunk.added) - count_lines(hunk.removed)
                    self.offset = error.closest_line - 1 - address.line + growth
            return error.with_traceback(None)
        if hunk.address.onward and hunk.old and self.taken and place.end < self.taken[-1][1]:
            self.out_of_order.add(index)
        self._take(index, place, end, changes_nothing)
        return None if changes_nothing else place

    def _others(self, index: int, hunk: Hunk) -> Others:
        others, line, last = Others(), hunk.address.line, self.hunks[max(index - 1, 0)]
        others.is_from_git, others.is_resent = self.is_from_git, self.is_resent
        follows = line is not None and (last.address.line or 0) <= line
        if follows and (last.address.line != line or not last.old):  # or the numbers are made up
            others.offset, others.is_drift_known = self.offset, self.is_drift_known
        if index and (follows or hunk.address.onward):
            others.floor, others.cursor = self.floor, self.cursor
            others.anchors = last.address.anchors
        if hunk.address.header:
            others.later = later = []
            for each in self.hunks[index + 1 : index + 1 + _LOOKAHEAD]:
                if (each.address.line or 0) <= (line or 0):
                    break
                later.append(each)
                line = each.address.line
        return others

    def _take(self, index: int, place: Place, end: int, changes_nothing: bool = False) -> None:
        hunk = self.hunks[index]
        self.floor, self.cursor, self.has_lost_track = place.start, end, False
        if not hunk.trail and place.start == place.end:
            self.floor = max(place.start - 1, 0)  # a copy of the hunk would end just there
        if hunk.address.line is not None:
            self.is_drift_known, self.offset = place.offset == self.offset, place.offset
        if not changes_nothing and index not in self.left_out:
            insort(self.taken, (place.start, place.end, index))
            self.lines[_identity(hunk)] = place.line

    def _refuse_overlap(self, hunk: Hunk, place: Place, quote_start: int) -> None:
        """A hunk whose place is taken never moves on to a twin."""
        at = bisect_left(self.taken, (place.end + 1,))
        for start, end, index in self.taken[max(at - 3, 0) : at]:
            meets = start == end == place.start == place.end
            if meets or (start < place.end and place.start < end):
                other = self.hunks[index]
                is_copy = (other.old, other.new) == (hunk.old, hunk.new)
                # Two insertions may meet, if they come in order and share no line.
                if is_copy or not meets or quote_start < end + len(other.trail):
                    raise refusals.overlap(place.line + 1, is_copy)
