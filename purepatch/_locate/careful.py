"""Places the hunks of one text by the best evidence first: exact, the ladder, fuzz, or refusal."""

from __future__ import annotations

from bisect import bisect_left, insort
from contextlib import suppress
from functools import partial
from itertools import islice

from .._errors import AmbiguousMatchError, HunkApplyError, NoMatchError
from .._model import NEAREST, NEXT, UNIQUE, Hunk, Place
from .._source import Source
from .._text import ending_at, keys_of, line_end, split_lines, with_ending
from . import anchors, explain, gnu, ladder, rivals
from .gutter import without_gutter
from .ladder import Match
from .placeholders import refuse_placeholder
from .rewrite import Unclear, rewrite

_ENOUGH_TO_TELL = 8  # matches of the new side, when they only explain a refusal


class Scope:
    """Where a hunk may start, and what it says of its own place."""

    def __init__(self, pick: str, expected: int | None = None) -> None:
        self.pick = pick
        self.expected = expected  # a zero-based line
        self.cursor = 0  # matches from this offset on are in order
        self.floor = 0  # and none may end at or before this one
        self.anchor: int | None = None


class Locator:
    """Remembers the hunks placed so far. All of them match the same, unchanged text."""

    def __init__(self, source: Source, max_fuzz: int, is_padded: bool = False) -> None:
        self.source = source
        self.max_fuzz = max_fuzz
        self.offset = 0  # of the last numbered hunk, carried to the next
        self.stated = 0  # where that hunk said it starts
        self.cursor = 0  # the offset past the last hunk
        self.anchors: tuple[str, ...] = ()  # of the last hunk
        self.taken: list[tuple[int, int]] = []
        self.out_of_order = False
        self.is_padded = is_padded  # with a final newline, whose lack a diff would mention

    def place(self, hunk: Hunk) -> Place:
        """Raises HunkApplyError if the hunk has no one place."""
        if hunk.longer:
            with suppress(HunkApplyError):
                return self.place(hunk.longer)
        scope = self._scope(hunk)
        if not hunk.header:
            refuse_placeholder(hunk.old, hunk.new)
        place = self._find(hunk, scope) if hunk.old else self._insertion(hunk, scope)
        if hunk.removed != hunk.added and self._overlaps(place.start, place.end):
            raise HunkApplyError(
                f"it overlaps an earlier hunk, at line {place.line + 1}; merge the two into one"
            )
        self.out_of_order |= hunk.pick == NEXT and bool(hunk.old) and not self.is_last(place)
        self.take(hunk, place)
        return place

    def take(self, hunk: Hunk, place: Place) -> None:
        self.cursor, self.anchors = place.end, hunk.anchors
        if hunk.start is not None:
            self.offset, self.stated = place.offset, hunk.start
            if place.offset:
                place.rivals = partial(_lines_matching, self.source, hunk)
        elif hunk.trail:
            self.cursor = min(place.end + len(hunk.trail), len(self.source.text))
            self.cursor = line_end(self.source.text, self.cursor - 1)
        if hunk.removed != hunk.added:
            insort(self.taken, (place.start, place.end))

    def take_run(self, hunks: list[Hunk], places: list[Place]) -> None:
        """Takes hunks that a fast path placed, in order, after all those taken so far."""
        if places:
            self.taken += [(place.start, place.end) for place in places[:-1]]
            self.take(hunks[-1], places[-1])
            for hunk, place in zip(hunks, places, strict=True) if self.offset else ():
                place.rivals = partial(_lines_matching, self.source, hunk)

    def is_last(self, place: Place) -> bool:
        return not self.taken or self.taken[-1][1] <= place.end

    def _overlaps(self, start: int, end: int) -> bool:
        index = bisect_left(self.taken, (end, -1))
        return index > 0 and self.taken[index - 1][1] > start

    def _scope(self, hunk: Hunk) -> Scope:
        if hunk.start is not None and hunk.start < self.stated:
            return Scope(UNIQUE, hunk.start)
        scope = Scope(hunk.pick, None if hunk.start is None else hunk.start + self.offset)
        if hunk.pick != UNIQUE:
            scope.cursor = self.cursor
        if hunk.anchors:
            scope.anchor = anchors.follow(self.source, hunk.anchors, self.cursor)
            if scope.anchor is None:
                return Scope(UNIQUE)
            scope.pick, scope.floor = NEXT, scope.anchor
            after = line_end(self.source.text, scope.anchor)
            scope.cursor = max(after, self.cursor)
        return scope

    def _insertion(self, hunk: Hunk, scope: Scope) -> Place:
        """A hunk with nothing to match: only a line number, an anchor or the end can hold it."""
        source, text = self.source, self.source.text
        if not text:
            return Place(0, 0, hunk.added, 0, 0)
        if scope.expected is not None and not hunk.is_block:
            at = source.offset_of(scope.expected)
            if scope.expected < 0 or (at == len(text) and scope.expected > source.line_count()):
                raise HunkApplyError(
                    f"it adds lines after line {scope.expected}, and the file has "
                    f"{source.line_count()}; send it again with context lines"
                )
            if not at and text == hunk.added and text.count("\n") > 1:  # a new file, sent again
                raise explain.already_applied(source, 0, len(text))
            if hunk.header:
                return gnu.place_at(source, hunk, scope.expected)
            added = with_ending(hunk.added, ending_at(text, at))
            return Place(at, at, added, scope.expected, self.offset)
        if scope.anchor is not None:
            at = line_end(text, scope.anchor)
        elif hunk.anchors:
            why = "its @@ anchor is not a line of the file"
            raise explain.no_match(source, hunk.anchors[-1] + "\n", None, why)
        elif hunk.pick == NEXT:
            at = len(text)
        else:
            raise HunkApplyError(
                "it quotes no existing text, and the file has content; "
                "quote the lines next to where the new text goes"
            )
        added = with_ending(hunk.added, ending_at(text, at - 1))
        made = at if scope.anchor is not None else max(at - len(added), 0)
        if any(map(str.isalnum, added)) and source.holds(added, made):
            raise explain.already_applied(source, made, made + len(added))
        return Place(at, at, added, source.line_at(at), 0)

    def _find(self, hunk: Hunk, scope: Scope) -> Place:
        source = self.source
        if (place := self._exact(hunk, scope)) is not None:
            return place
        native = hunk
        if self.max_fuzz:
            native = _with_file_endings(hunk, source.text)
            if native is not hunk and (place := self._exact(native, scope)) is not None:
                place.strategy = ladder.RUNGS[0]
                return place
        if self.max_fuzz:
            place = self._loose(hunk, native, scope)
            if place is None and (stripped := without_gutter(source, hunk)):
                hinted = Scope(UNIQUE, stripped[1])
                place = self._find(stripped[0].but(may_fuzz=False), hinted)
                place.strategy = "line-numbers"
            if place is not None:
                return place
        raise self._refusal(hunk, scope)

    def _refusal(self, hunk: Hunk, scope: Scope) -> NoMatchError:
        source = self.source
        if applied := self._applied(hunk, scope, most=_ENOUGH_TO_TELL):
            return explain.applied_or_stale(source, hunk, applied, scope.expected)
        why = ""
        if hunk.at_end or scope.floor:
            where = "at the end of the file" if hunk.at_end else "after its @@ anchor"
            why = f"the text to replace is not {where}"
        return explain.no_match(source, hunk.old, scope.expected, why)

    def _exact(self, hunk: Hunk, scope: Scope) -> Place | None:
        at = self._exact_offset(hunk, scope)
        if at is None:
            return None
        line = self.source.line_at(at)
        if hunk.header or hunk.new[-1:] not in ("", "\n"):
            return gnu.place_at(self.source, hunk, line)
        start = at + len(hunk.lead)
        offset = 0 if hunk.start is None else line - hunk.start
        return Place(start, start + len(hunk.removed), hunk.added, line, offset)

    def _exact_offset(self, hunk: Hunk, scope: Scope) -> int | None:
        source, old = self.source, hunk.old
        last = len(source.text) - len(old)
        if hunk.at_end:
            return last if last >= 0 and source.holds(old, last) else None
        if scope.expected is not None and scope.expected >= 0:
            at = source.offset_of(scope.expected)
            if source.holds(old, at) and self._is_free(hunk, at) and at < len(source.text):
                return at
        if scope.pick == NEAREST and scope.expected is not None:
            ends_file = last >= scope.cursor and not self.is_padded and source.holds(old, last)
            if ends_file and _says_it_is_last(hunk):
                return last
            if hunk.start == 0 and not scope.cursor and source.holds(old, 0):
                return 0
            found = source.nearest(old, scope.expected, source.line_at(scope.cursor))
            if found is not None or not scope.cursor:
                return found
        elif scope.pick == NEXT:
            found = self._next(hunk, scope)
            if found is not None or not scope.cursor:
                return found
        matches = source.matches(old, max(scope.floor - len(old) + 1, 0))
        first = list(islice(matches, 2))
        if len(first) > 1:
            raise explain.ambiguous(source, first + source.some(matches))
        return first[0] if first else None

    def _next(self, hunk: Hunk, scope: Scope) -> int | None:
        """The first match after the anchor, unless the anchor can be read in a second way."""
        source, old, anchor = self.source, hunk.old, scope.anchor
        found = next(source.matches(old, scope.cursor), None)
        if anchor is None or anchor < self.cursor:
            return found
        # It may be the hunk's own first line, or the line that anchored the last hunk.
        first = self.cursor if hunk.anchors == self.anchors else anchor
        earlier = next(source.matches(old, first, anchor), None)
        if earlier is not None and found is not None:
            raise explain.ambiguous(source, [earlier, found])
        return found if earlier is None else earlier

    def _is_free(self, hunk: Hunk, at: int) -> bool:
        start = at + len(hunk.lead)
        return not self._overlaps(start, start + len(hunk.removed))

    def _applied(self, hunk: Hunk, scope: Scope, most: int | None = None) -> list[Match]:
        """Where the hunk's result already stands."""
        return ladder.closest(ladder.matches(self.source, hunk.new, scope.floor, most))

    def _loose(self, hunk: Hunk, native: Hunk, scope: Scope) -> Place | None:
        try:
            match = self._on_ladder(hunk, scope)
        except AmbiguousMatchError:
            if (place := self._fuzzy(native, scope)) is None:
                raise
            return place
        if match is None:
            return self._fuzzy(native, scope)
        source = self.source
        line = source.line_at(match.start)
        if done := _made_already(hunk, match, self._applied(hunk, scope), line == scope.expected):
            raise explain.already_applied(source, done.start, done.end)
        if scope.expected is not None and line != scope.expected and match.rungs > ladder.TRAILING:
            # A stale target at its stated line outranks a copy of it that is laid out differently.
            stale = self._by_gnu_fuzz(native, scope)
            is_apart = stale is not None and abs(stale.line - line) > hunk.old.count("\n")
            if stale and is_apart and rivals.share_matched(source, hunk.old, stale.line) > 0.6:
                if stale.line == scope.expected:
                    return stale
                if abs(stale.line - scope.expected) < abs(line - scope.expected):
                    both = sorted([match.start, source.offset_of(stale.line)])
                    raise explain.ambiguous(source, both, " loosely")
        try:
            start, end, text = rewrite(source.text, hunk, match)
        except Unclear as unclear:
            if (place := self._fuzzy(native, scope)) is not None:
                return place
            raise explain.no_match(source, hunk.old, line, unclear.reason) from unclear
        if text == source.text[start:end] and hunk.removed != hunk.added:
            raise explain.already_applied(source, match.start, match.end)
        place = Place(start, end, text, line, 0 if hunk.start is None else line - hunk.start)
        place.strategy = match.strategy
        return place

    def _on_ladder(self, hunk: Hunk, scope: Scope) -> Match | None:
        source = self.source
        for line in (scope.expected, hunk.start):
            if line is not None and (match := ladder.match_at(source, hunk.old, line)):
                return match
        found = ladder.matches(source, hunk.old, scope.floor)
        if hunk.at_end:
            end = len(source.text.rstrip())
            found = [match for match in found if match.end >= end]
        if scope.anchor is not None and len(found) > 1:
            end = anchors.scope_end(source.text, scope.anchor)
            found = [match for match in found if match.start < end] or found
        found = ladder.closest(found)
        if len(found) > 1:
            raise explain.ambiguous(source, [match.start for match in found], " loosely")
        return found[0] if found else None

    def _by_gnu_fuzz(self, hunk: Hunk, scope: Scope) -> Place | None:
        if not (hunk.header and hunk.may_fuzz) or scope.expected is None:
            return None
        source, lines = self.source, split_lines(hunk.old)
        consumed = source.line_at(scope.cursor)
        for fuzz in gnu.fuzz_levels(hunk, self.max_fuzz)[1:]:
            skip, drop = (max(count, 0) for count in gnu.ignored(hunk, fuzz))
            if not "".join(lines[skip : len(lines) - drop]).strip():
                return None
            line = gnu.search(source, hunk, fuzz, scope.expected, consumed)
            if line is not None:
                return gnu.place_at(source, hunk, line, fuzz)
        return None

    def _fuzzy(self, hunk: Hunk, scope: Scope) -> Place | None:
        source = self.source
        place = self._by_gnu_fuzz(hunk, scope)
        if place is None or self._is_made_at(hunk, place):
            return None
        applied = self._applied(hunk, scope)
        touched = any(match.start <= place.start <= match.end for match in applied)
        if applied and (touched or place.line != scope.expected) and _tells(hunk):
            return None
        assert scope.expected is not None
        rival = rivals.better_place(source, hunk.old, place.line, scope.expected)
        if rival is not None:
            raise explain.no_match(source, hunk.old, rival, "the lines to change have changed")
        return place

    def _is_made_at(self, hunk: Hunk, place: Place) -> bool:
        """Whether fuzz has matched one side of lines that this very hunk once added."""
        text, added = self.source.text, hunk.added
        if len(added) <= len(hunk.removed) or not added.strip():
            return False
        return text.startswith(added, place.start) or text.endswith(added, 0, place.end)


def _lines_matching(source: Source, hunk: Hunk) -> list[int]:
    return source.lines_matching(hunk.old)


def _says_it_is_last(hunk: Hunk) -> bool:
    """A diff tool cuts the trailing context short only at the end of the file."""
    if not hunk.header:
        return False
    lead, trail = gnu.context_sizes(hunk)
    return trail < lead and hunk.ranges()[1] == len(split_lines(hunk.old))


def _with_file_endings(hunk: Hunk, text: str) -> Hunk:
    ending = ending_at(text, 0)
    if ending_at(hunk.old, 0) == ending:
        return hunk
    parts = ("lead", "removed", "added", "trail", "marked")
    return hunk.but(**{part: with_ending(getattr(hunk, part), ending) for part in parts})


def _tells(hunk: Hunk) -> bool:
    """Whether finding the new side says anything: a removal's may just be part of the old."""
    return bool(hunk.added.strip() or (hunk.lead and hunk.trail))


def _made_already(hunk: Hunk, old: Match, applied: list[Match], as_stated: bool) -> Match | None:
    """The match of the new side that is better evidence than this match of the old side."""
    grows = len(keys_of(hunk.new)) > len(keys_of(hunk.old))
    for new in applied:
        if new.start < old.end and old.start < new.end:
            same_lines = keys_of(hunk.new) == keys_of(hunk.old)
            if grows or (same_lines and new.is_closer_than(old)):
                return new
        elif not as_stated and old.rungs > ladder.TRAILING and new.is_closer_than(old):
            if hunk.added.strip() and not set(keys_of(hunk.new)) <= set(keys_of(hunk.old)):
                return new
    return None
