"""Takes one hunk from its searches, through the decision, to its new text."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._explain.ambiguity import ambiguous
from .._explain.closest import no_match
from .._hunk import DIFF, LITERAL, Hunk, Place
from .._look.neighbours import objection
from .._outline import are_comments
from .._rewrite import Unclear, verbatim
from .._rewrite.compare import whole_lines
from .._rewrite.lines import rewritten
from .._rewrite.typography import unpasted
from .._text import line_end, line_start, split_lines, with_ending
from . import loose, respell
from .alignment import Alignment
from .candidate import ALIKE, INDENT, INSIDE, Candidate, words_for
from .choose import choose, taken
from .clues import Clues
from .exact import as_next
from .search import Search
from .unquoted import place_unquoted

_ELISION = r"(?m)^[ \t]*\.\.\.[ \t]*\r?\n"

# A place, and the offsets of all that its hunk quotes.
Placed = tuple[Place, int, int]


def place_hunk(clues: Clues, max_fuzz: int) -> Placed:
    """Raises `HunkApplyError` unless the hunk has one place."""
    source, hunk = clues.source, clues.hunk
    for reading in hunk.readings:  # whose further lines are the hunk's only if the file has them
        with suppress(HunkApplyError):
            strict = reading.but(unprefixed=tuple(split_lines(reading.old)))
            return _repaired(place_hunk(clues.of(strict), max_fuzz), *reading.repairs)
    is_as_stated = bool(hunk.address.header) and (
        not hunk.old or source.holds(hunk.old, source.offset_of(hunk.address.line or 0))
    )
    if max_fuzz and not is_as_stated and (plain := unpasted(hunk, source.text)) is not hunk:
        return _repaired(place_hunk(clues.of(plain), max_fuzz), "typography")
    if hunk.old:
        placed = _searched(Search(clues, max_fuzz))
    else:
        place = place_unquoted(clues)
        placed = place, place.start, place.end
    is_a_tools_own = clues.is_from_git or (is_as_stated and "counts" not in hunk.repairs)
    if not is_a_tools_own and (error := objection(hunk, source.text, placed[0])):
        raise error
    if clues.is_misquoted and not clues.is_from_git:
        return _repaired(placed, "heading")
    return placed


def is_single(search: Search) -> bool:
    """Whether the old text has one place, even with its white space forgiven."""
    if not search.old.keys:
        return False
    return len(search.whole) == 1 and len(loose.matches(search.source, search.old)) <= 1


def repeated(line: int) -> Place:
    """For the copy of a hunk that was made at a line. It changes nothing."""
    place = Place(0, 0, "", line, 0)
    place.repairs = ("repeated",)
    return place


def _repaired(placed: Placed, *words: str) -> Placed:
    placed[0].repairs += words
    return placed


def _searched(search: Search) -> Placed:
    best = taken(search)
    if not (best or search.whole) and (placed := _elided(search) or _respelled(search)):
        return placed
    return _made_at(search, choose(search, best))


def _respelled(search: Search) -> Placed | None:
    clues = search.clues
    if not search.max_fuzz or clues.is_from_git:
        return None
    miss = None
    for word, respelled in respell.RESPELLINGS.items():
        for hunk in respelled(search):
            if hunk.old in (search.hunk.old, hunk.new):
                continue
            if hunk.address is not clues.address:  # its gutter says where it is
                try:
                    placed = place_hunk(Clues(search.source, hunk), search.max_fuzz)
                except NoMatchError as error:  # the numbers may be keys, and the slip another
                    miss = error
                    continue
                placed[0].offset = placed[0].line - clues.stated[-1] if clues.stated else 0
            elif not (again := Search(clues.of(hunk), search.max_fuzz)).whole:
                continue
            elif len(places := again.whole + _rivals(search, again.whole[0])) > 1:
                spans = sorted((each.start, each.end) for each in places)
                raise ambiguous(search.source, spans, " loosely", may_be_cut=True)
            else:
                placed = _made_at(again, choose(again, taken(again)))
            placed[0].strategy = word
            return _repaired(placed, word)
    if miss:
        raise miss
    return None


def _rivals(search: Search, match: Candidate) -> list[Candidate]:
    """Other places that have the hunk as sent but for comments, or nearly and at its address."""
    is_addressed = search.clues.is_addressed
    return [
        each
        for each in search.candidates()
        if (each.end <= match.start or match.end <= each.start) and each.shows != ALIKE
        if each.lacks_only_comments or is_addressed(each) > is_addressed(match)
    ]


def _made_at(search: Search, best: Candidate) -> Placed:
    source, hunk, clues = search.source, search.hunk, search.clues
    place = change_at(search, best)
    place.line = max(clues.line_of(best), 0)
    if place.text == source.text[place.start : place.end] and hunk.removed != hunk.added:
        raise refusals.already_applied(source, best.start, best.end)
    if clues.stated and (offset := clues.line_of(best) - clues.stated[-1]):
        place.offset, place.rivals = offset, partial(source.lines_matching, hunk.old)
    if isinstance(best, Alignment):
        _note_context(search, best, place)
    elif clues.repeats > 1 and len(search.exact) > 1:
        place.warning = "it is sent more than once, and each copy takes the next match"
    elif hunk.kind == DIFF and hunk.address.onward and best.is_exact and not clues.stated:
        place = as_next(place, hunk, source.text, best.start, clues.anchor)
    if not best.faults and place.repairs:
        place.strategy = place.repairs[-1]
    return place, best.start, best.end


def _note_context(search: Search, best: Alignment, place: Place) -> None:
    is_fuzz = search.hunk.address.header and best.depth <= search.max_fuzz
    place.strategy, place.fuzz = ("fuzz", best.depth) if is_fuzz else ("context", len(best.missing))
    place.repairs += ("context",)
    if any(are_comments(best.keys_between(*each)) for each in best.skipped):
        place.repairs += ("comments",)
    lines = [best.line_for(number) for number in best.stale]
    lines += [best.rows.numbers[best.rows_at[above] + 1] for above, _ in best.skipped]
    place.warning = (
        f"its context differs from the file's at line {min(lines) + 1}; check the result"
    )


def change_at(search: Search, best: Candidate) -> Place:
    """What changes and what it becomes, with its repairs and without its line."""
    try:
        start, end, text, forgiven = _change(search, best)
    except Unclear as unclear:
        line = max(search.clues.line_of(best), 0)
        raise no_match(search.source, search.old.text, line, unclear.reason, line) from None
    place = Place(start, end, text, 0, 0)
    place.repairs = words_for(forgiven)
    return place


def _change(search: Search, best: Candidate) -> tuple[int, int, str, int]:
    source, hunk, start, end, forgiven = (
        search.source,
        search.hunk,
        best.start,
        best.end,
        best.forgiven,
    )
    text, is_from_git = source.text, search.clues.is_from_git
    if isinstance(best, Alignment):
        pieces, forgiven = best.pieces(source)
        return *rewritten(text, hunk, pieces, is_from_git), forgiven
    if forgiven == INSIDE:
        return *verbatim.inside_line(source, hunk, start, end), forgiven
    if (
        hunk.kind == LITERAL
        and verbatim.adds_definition(hunk)
        and text.endswith(hunk.old, start, end)
    ):
        return end - len(hunk.old), end, with_ending(hunk.new, source.ending_at(start)), forgiven
    if best.is_exact:
        if hunk.kind == LITERAL and search.max_fuzz and verbatim.is_shifted(text, hunk, start, end):
            start, end, forgiven = (
                line_start(text, start),
                line_end(text, end - 1),
                forgiven | INDENT,
            )
        elif change := verbatim.replaced(source, hunk, start, end):
            return *change, forgiven
    return *rewritten(text, hunk, [(search.lines, start, end)], is_from_git), forgiven


def _elided(search: Search) -> Placed | None:
    """A block may have `...` on both sides for unchanged lines, unless the file has that line."""
    source, hunk = search.source, search.hunk
    if hunk.kind == DIFF or "..." not in hunk.removed:
        return None
    olds, news = re.split(_ELISION, hunk.old), re.split(_ELISION, hunk.new)
    pieces = [Hunk.block(old, new) for old, new in zip(olds, news, strict=False) if old or new]
    if not 1 < len(olds) == len(news) or not pieces:
        return None
    if hunk.kind == LITERAL:
        pieces[-1] = Hunk.block(*whole_lines(pieces[-1]))
    placed = [place_hunk(Clues(source, each), search.max_fuzz) for each in pieces]
    first = placed[0][0]
    whole = Place(first.start, first.start, "", first.line, 0)
    for place, _, _ in placed:
        if place.start < whole.end:
            raise HunkApplyError("the pieces between its `...` lines are not in the file's order")
        whole.text += source.text[whole.end : place.start] + place.text
        whole.end, whole.repairs = place.end, whole.repairs + place.repairs
    whole.strategy = "elision"
    return whole, placed[0][1], placed[-1][2]
