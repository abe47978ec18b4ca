"""Takes one hunk from its searches, through the decision, to its new text."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial

from .._errors import HunkApplyError, NoMatchError
from .._hunk import DIFF, LITERAL, Address, Hunk, Place
from .._look.placeholders import refuse_placeholder
from .._rewrite import verbatim
from .._rewrite.compare import whole_lines
from .._rewrite.lines import rewritten
from .._rewrite.typography import unpasted
from .._rewrite.unclear import Unclear
from .._source import Source
from .._text import ending_at, line_end, line_start, split_lines, with_ending
from . import explain, loose
from .candidate import INSIDE, Candidate
from .choose import choose
from .closest import no_match
from .clues import Clues
from .exact import NextPlace
from .gutter import without_gutter
from .search import Search
from .unquoted import place_unquoted

_ELISION = r"(?m)^[ \t]*\.\.\.[ \t]*\r?\n"

# A place, and the offsets of all that its hunk quotes.
Placed = tuple[Place, int, int]


def place_hunk(source: Source, hunk: Hunk, clues: Clues, max_fuzz: int) -> Placed:
    """Raises `HunkApplyError` unless the hunk has one place."""
    for reading in hunk.readings:  # whose further lines are the hunk's only if the file has them
        with suppress(HunkApplyError):
            strict = reading.but(unprefixed=tuple(split_lines(reading.old)))
            return place_hunk(source, strict, clues.of(strict), max_fuzz)
    if not hunk.address.header:
        refuse_placeholder(hunk.old, hunk.new)
    if max_fuzz and not (hunk.address.header and _stands_as_stated(source, hunk)):
        hunk = unpasted(hunk, source.text)
    if not hunk.old:
        place = place_unquoted(source, hunk, clues)
        return place, place.start, place.end
    search = Search(source, hunk, clues, max_fuzz)
    if placed := _elided(search):
        return placed
    try:
        return _made_at(search, choose(search))
    except NoMatchError:
        stripped = without_gutter(source, hunk) if max_fuzz else None
        if stripped is None:
            raise
    hunk = stripped[0].but(address=Address(stripped[1]))
    placed = place_hunk(source, hunk, Clues(source, hunk), max_fuzz)
    place = placed[0]
    place.strategy = "line-numbers"
    place.offset = place.line - clues.stated[-1] if clues.stated else 0
    return placed


def _stands_as_stated(source: Source, hunk: Hunk) -> bool:
    return not hunk.old or source.holds(hunk.old, source.offset_of(hunk.address.line or 0))


def _made_at(search: Search, best: Candidate) -> Placed:
    source, hunk, clues = search.source, search.hunk, search.clues
    line = max(clues.line_of(best), 0)
    try:
        start, end, text = change_at(search, best)
    except Unclear as unclear:
        raise no_match(source, search.old.text, line, unclear.reason, line) from None
    if text == source.text[start:end] and hunk.removed != hunk.added:
        raise explain.already_applied(source, best.start, best.end)
    if hunk.kind == DIFF and hunk.address.onward and best.is_exact and not clues.stated:
        place: Place = NextPlace(
            start, end, text, line, (source.text, hunk, best.start, clues.anchor)
        )
    else:
        offset = clues.line_of(best) - clues.stated[-1] if clues.stated else 0
        place = Place(start, end, text, line, offset)
    if place.offset:
        place.rivals = partial(source.lines_matching, hunk.old)
    place.strategy = best.strategy
    if best.faults:
        is_fuzz = hunk.address.header and best.depth <= search.max_fuzz
        place.strategy, place.fuzz = (
            ("fuzz", best.depth) if is_fuzz else ("context", len(best.missing))
        )
        place.warning = f"its context differs from the file's at line {line + 1}; check the result"
    elif clues.lost_anchor:
        place.warning = f"{explain.lost_anchor(clues)}; it was placed by its lines alone"
    elif clues.repeats > 1:
        place.warning = "it is sent more than once, and each copy takes the next match"
    return place, best.start, best.end


def change_at(search: Search, best: Candidate) -> tuple[int, int, str]:
    """The offsets of what changes, and what it becomes. Raises `Unclear`."""
    text, hunk, start, end = search.source.text, search.hunk, best.start, best.end
    if best.forgiven == INSIDE:
        return verbatim.inside_line(text, hunk, start, end)
    if hunk.kind == LITERAL and verbatim.adds_definition(hunk):
        if text.endswith(hunk.old, start, end):
            return end - len(hunk.old), end, with_ending(hunk.new, ending_at(text, start))
    if best.is_exact:
        if hunk.kind == LITERAL and search.max_fuzz and verbatim.is_shifted(text, hunk, start, end):
            start, end = line_start(text, start), line_end(text, end - 1)
        elif change := verbatim.replaced(text, hunk, start, end):
            return change
    return rewritten(text, hunk, best.pieces() if best.pieces else [(search.lines, start, end)])


def _elided(search: Search) -> Placed | None:
    """A block may have `...` on both sides for unchanged lines, unless the file has that line."""
    source, hunk = search.source, search.hunk
    if hunk.kind == DIFF or "..." not in hunk.removed:
        return None
    olds, news = re.split(_ELISION, hunk.old), re.split(_ELISION, hunk.new)
    pieces = [Hunk.block(old, new) for old, new in zip(olds, news, strict=False) if old or new]
    if not 1 < len(olds) == len(news) or not pieces:
        return None
    if search.exact or loose.matches(source, search.old):
        return None
    if hunk.kind == LITERAL:
        pieces[-1] = Hunk.block(*whole_lines(pieces[-1]))
    placed = [place_hunk(source, each, Clues(source, each), search.max_fuzz) for each in pieces]
    parts, first = [], placed[0][0]
    end = first.start
    for place, _, _ in placed:
        if place.start < end:
            raise HunkApplyError("the pieces between its `...` lines are not in the file's order")
        parts += [source.text[end : place.start], place.text]
        end = place.end
    whole = Place(first.start, end, "".join(parts), first.line, 0)
    whole.strategy = "elision"
    return whole, placed[0][1], placed[-1][2]
