"""Places hunks that all describe one text as it is, each with what the others say of its place."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Container
from functools import partial
from itertools import islice

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._hunk import Hunk, Outcome, Place
from .._source import Source
from .._text import count_lines, with_ending
from .clues import Clues
from .exact import as_stated, in_order
from .place import is_single, place_hunk, repeated
from .search import Search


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
    walk = _Walk(Source(text), hunks, max_fuzz, left_out, is_from_git)
    outcomes = walk.outcomes(run)
    if walk.out_of_order:
        # Order was the evidence for taking the next match, and these hunks have none.
        unordered = [_unordered(hunk) for hunk in hunks]
        outcomes = _Walk(walk.source, unordered, max_fuzz, left_out, is_from_git).outcomes([])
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
    def __init__(
        self,
        source: Source,
        hunks: list[Hunk],
        max_fuzz: int,
        left_out: Container[int],
        is_from_git: bool,
    ) -> None:
        self.source = source
        self.hunks = hunks
        self.max_fuzz = max_fuzz
        self.left_out = left_out
        self.is_from_git = is_from_git
        self.offset = 0  # of the last numbered hunk, carried to the next
        self.is_drift_known = False  # as in `Clues`, like the next two
        self.floor = self.cursor = 0
        self.has_lost_track = False
        self.is_resent = False  # some hunk has been found to be made already
        self.out_of_order: set[int] = set()
        self.taken: list[tuple[int, int, int]] = []  # each change's start and end, and its hunk
        self.lines: dict[object, int] = {}  # of the changes, by their `_identity`

    def outcomes(self, run: list[Place]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        hunks = self.hunks
        while True:
            outcomes += run
            if len(outcomes) == len(hunks):
                return outcomes
            for index, place in enumerate(run, len(outcomes) - len(run)):
                self._take(index, place, place.end + len(hunks[index].trail))
            index = len(outcomes)
            if index and self._quotes_result(hunks[index], outcomes[-1], index - 1):
                return outcomes
            outcomes.append(outcome := self._outcome(index))
            run = self._run_after(index, outcome) if isinstance(outcome, Place) else []

    def _quotes_result(self, hunk: Hunk, last: Outcome, index: int) -> bool:
        """Whether the hunk's text stands only once the hunk before it is made."""
        if not isinstance(last, Place) or index in self.left_out or not self.max_fuzz:
            return False
        text, old = self.source.text, with_ending(hunk.old, self.source.ending_at(last.start))
        above, below = (
            text[max(last.start - len(old), 0) : last.start],
            text[last.end : last.end + len(old)],
        )
        if (
            not old.strip()
            or "\n" + old not in "\n" * (last.start < len(old)) + above + last.text + below
        ):
            return False
        return old not in text and not Search(Clues(self.source, hunk), self.max_fuzz).whole

    def _run_after(self, index: int, place: Place) -> list[Place]:
        """The places of the next hunks, as far as an exact walk finds them."""
        source, hunks = self.source, self.hunks
        rest = map(hunks.__getitem__, range(index + 1, len(hunks)))
        if (self.taken and self.taken[-1][1] > place.end) or "repeated" in place.repairs:
            return []
        if not hunks[index].address.header:
            line, anchors = source.line_at(self.cursor), hunks[index].address.anchors
            return in_order(source.text, rest, self.cursor, line, anchors)
        if not place.offset:
            return as_stated(source.text, rest, place.end, source.line_at(place.end), 0)
        if not self.is_drift_known:
            return []
        run = as_stated(source.text, rest, place.end, source.line_at(place.end), place.offset)
        for hunk, each in zip(hunks[index + 1 : index + 1 + len(run)], run, strict=True):
            each.rivals = partial(_lines_matching, source, hunk)
        return run

    def _outcome(self, index: int) -> Outcome:
        hunk = self.hunks[index]
        changes_nothing = hunk.removed == hunk.added and not hunk.readings
        if changes_nothing and not hunk.address.onward:  # else it says where the next one is
            return None
        line = self.lines.get(_identity(hunk))
        if line is not None and self.max_fuzz and is_single(Search(Clues(self.source, hunk), 2)):
            return repeated(line)
        if self.has_lost_track:
            hunk = _unordered(hunk)
        try:
            place, start, end = place_hunk(self._clues(index, hunk), self.max_fuzz)
            if self.is_resent and hunk.address.line is None:
                self._refuse_twin(hunk, place)
            if not changes_nothing:
                self._refuse_overlap(index, place, start)
        except HunkApplyError as error:
            self.has_lost_track = hunk.address.onward or self.has_lost_track
            if isinstance(error, NoMatchError) and error.already_applied:
                self.is_resent = True
                if hunk.address.header:
                    growth = count_lines(hunk.added) - count_lines(hunk.removed)
                    self.offset = (error.closest_line or 1) - 1 - (hunk.address.line or 0) + growth
            return error.with_traceback(None)
        if hunk.address.onward and hunk.old and self.taken and place.end < self.taken[-1][1]:
            self.out_of_order.add(index)
        self._take(index, place, end, changes_nothing)
        return None if changes_nothing else place

    def _clues(self, index: int, hunk: Hunk) -> Clues:
        address, last = hunk.address, self.hunks[max(index - 1, 0)].address
        follows = address.line is not None and (last.line or 0) <= address.line
        is_numbered_alike = index and last.line == address.line and self.hunks[index - 1].old
        clues = Clues(self.source, hunk, self.offset if follows and not is_numbered_alike else 0)
        clues.is_from_git, clues.is_drift_known = self.is_from_git, self.is_drift_known
        if follows or address.onward:
            clues.floor, clues.cursor = self.floor, self.cursor
            clues.last_anchors = last.anchors if index else ()
        if address.header:
            clues.find_ceiling = partial(self._ceiling, index)
            clues.find_later_line = partial(self._later_line, index)
        return clues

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

    def _refuse_twin(self, hunk: Hunk, place: Place) -> None:
        """In a patch that is sent again, a result that stands may well be this hunk's."""
        if hunk.new not in hunk.old and (lines := self.source.lines_matching(hunk.new)):
            raise HunkApplyError(
                f"it may be already applied at line {lines[0] + 1}, like an earlier hunk; "
                f"if line {place.line + 1} is meant, send it alone"
            )

    def _refuse_overlap(self, index: int, place: Place, quote_start: int) -> None:
        """A hunk whose place is taken never moves on to a twin."""
        hunk, at = self.hunks[index], bisect_left(self.taken, (place.end + 1,))
        for start, end, other in self.taken[max(at - 3, 0) : at]:
            is_copy = (self.hunks[other].old, self.hunks[other].new) == (hunk.old, hunk.new)
            # Two insertions may meet, if they come in order and share no line.
            meets = start == end == place.start == place.end
            is_apart = not is_copy and quote_start >= end + len(self.hunks[other].trail)
            if (start < place.end and place.start < end) or (meets and not is_apart):
                raise refusals.overlap(place.line + 1, is_copy)

    def _ceiling(self, index: int, lookahead: int = 2) -> int:
        """The latest that the next hunks can begin to change the text, and still fit as written."""
        source = self.source
        if not lookahead or (hunk := self._next(index)) is None:
            return len(source.text)
        ceiling, old = self._ceiling(index + 1, lookahead - 1), hunk.old
        if not old:
            return ceiling
        at = source.offset_of(hunk.address.line or 0)
        if not source.holds(old, at):
            at = next(source.matches(old, 0, ceiling, backwards=True), ceiling)
        return min(at + len(hunk.lead), ceiling)

    def _later_line(self, index: int) -> int | None:
        hunk = self._next(index)
        found = list(islice(self.source.matches(hunk.old), 2)) if hunk and hunk.old else []
        if hunk is None or len(found) != 1:
            return None
        offset = self.source.line_at(found[0]) - (hunk.address.line or 0)
        return (self.hunks[index].address.line or 0) + offset

    def _next(self, index: int) -> Hunk | None:
        """The next hunk, if its number says that it comes later."""
        for hunk in self.hunks[index + 1 : index + 2]:
            if (hunk.address.line or 0) > (self.hunks[index].address.line or 0):
                return hunk
        return None


def _lines_matching(source: Source, hunk: Hunk) -> list[int]:
    return source.lines_matching(hunk.old)
