"""Takes one hunk from its searches, through the decision, to its new text."""

from __future__ import annotations

import re
from contextlib import suppress

from .._errors import HunkApplyError, NoMatchError
from .._explain.ambiguity import ambiguous
from .._explain.closest import no_match
from .._hunk import DIFF, LITERAL, Hunk, Place
from .._look.neighbours import objection
from .._outline import are_comments
from .._rewrite import Unclear, verbatim
from .._rewrite.compare import whole_lines
from .._rewrite.differences import BLANKS, INDENT, INSIDE, REPAIRS_FOR
from .._rewrite.lines import rewritten
from .._rewrite.typography import unpasted
from .._text import BOM, line_end, line_start, split_lines, with_ending
from . import applied, respell
from .alignment import Alignment
from .candidate import ALIKE, Candidate
from .choose import choose, taken
from .found import as_next
from .search import Search
from .whole import as_lines

_ELISION = r"(?m)^[ \t]*\.\.\.[ \t]*\r?\n"

# A place, and the offsets of all that its hunk quotes.
Placed = tuple[Place, int, int]


def place_hunk(search: Search) -> Placed:
    """Raises `HunkApplyError` unless the hunk has one place."""
    source, hunk, is_from_git = search.source, search.hunk, search.others.is_from_git
    for reading in hunk.readings:  # whose further lines are the hunk's only if the file has them
        with suppress(HunkApplyError):
            strict = reading.but(unprefixed=tuple(split_lines(reading.old)))
            return _repaired(place_hunk(search.of(strict)), *reading.repairs)
    if search.max_fuzz and (plain := unpasted(hunk, source.text)) and not _is_as_stated(search):
        return _repaired(place_hunk(search.of(plain)), "typography")
    if not hunk.old:
        placed = _unquoted(search)
    elif (best := taken(search)) or search.fits:
        placed = _made_at(search, choose(search, best))
    else:
        placed = _elided(search) or _respelled(search) or _made_at(search, choose(search, None))
    if not is_from_git and (error := objection(hunk, source.text, placed[0])):
        if "counts" in hunk.repairs or not _is_as_stated(search):
            raise error
    return _repaired(placed, "heading") if search.is_misquoted and not is_from_git else placed


def _is_as_stated(search: Search) -> bool:
    """Whether a diff's hunk is just where it says. It is then taken at its word."""
    source, old = search.source, search.hunk.old
    return bool(search.address.header) and (
        not old or source.holds(old, source.offset_of(search.stated[-1]))
    )


def repeated(line: int) -> Place:
    """For the copy of a hunk that was made at a line. It changes nothing."""
    place = Place(0, 0, "", line, 0)
    place.repairs = ("repeated",)
    return place


def _repaired(placed: Placed, *words: str) -> Placed:
    placed[0].repairs += words
    return placed


def _made_at(search: Search, best: Candidate) -> Placed:
    source, hunk = search.source, search.hunk
    place, line = change_at(search, best), search.line_of(best)
    place.line = max(line, 0)
    applied.check_change(search, best, place)
    if search.stated and line != search.stated[-1]:
        place.offset = line - search.stated[-1]
        place.rivals = source.lines_matching
    if isinstance(best, Alignment):
        _note_context(search, best, place)
    elif search.others.repeats > 1 and len(search.exact) > 1:
        place.warning = "it is sent more than once, and each copy takes the next match"
    elif hunk.kind == DIFF and hunk.address.onward and best.is_exact and not search.stated:
        place = as_next(place, hunk, source.text, best.start, search.anchor)
    if place.repairs and not best.faults:
        place.strategy = place.repairs[-1]
    return place, best.start, best.end


def _note_context(search: Search, best: Alignment, place: Place) -> None:
    is_fuzz = search.address.header and best.depth <= search.max_fuzz
    place.strategy, place.fuzz = ("fuzz", best.depth) if is_fuzz else ("context", len(best.missing))
    place.repairs += ("context",)
    if any(are_comments(best.keys_between(*each)) for each in best.skipped):
        place.repairs += ("comments",)
    line = best.first_difference() + 1
    place.warning = f"its context differs from the file's at line {line}; check the result"


def change_at(search: Search, best: Candidate) -> Place:
    """What changes and what it becomes, with its repairs and without its line."""
    try:
        (start, end, text), forgiven = _change(search, best)
    except Unclear as unclear:
        line = max(search.line_of(best), 0)
        raise no_match(search.source, search.old.text, line, unclear.reason, line) from None
    place = Place(start, end, text, 0, 0)
    place.repairs = REPAIRS_FOR[forgiven]
    return place


def _change(search: Search, best: Candidate) -> tuple[tuple[int, int, str], int]:
    source, hunk, is_from_git = search.source, search.hunk, search.others.is_from_git
    text, start, end, forgiven = source.text, best.start, best.end, best.forgiven
    if isinstance(best, Alignment):  # two of its pieces may claim one blank line
        pieces, forgiven = best.pieces(source)
        return rewritten(text, hunk, pieces, forgiven | BLANKS, is_from_git), forgiven
    if forgiven == INSIDE:
        return verbatim.inside_line(source, hunk, start, end), forgiven
    if hunk.kind == LITERAL and text.endswith(hunk.removed, start, end):
        if verbatim.adds_definition(hunk):
            new = with_ending(hunk.added, source.ending_at(start))
            return (end - len(hunk.removed), end, new), forgiven
    if best.is_exact:
        if hunk.kind == LITERAL and search.max_fuzz and verbatim.is_shifted(text, hunk, start, end):
            start, end = line_start(text, start), line_end(text, end - 1)
            forgiven |= INDENT
        elif change := verbatim.replaced(source, hunk, start, end):
            return change, forgiven
    return rewritten(text, hunk, [(search.old.lines, start, end)], forgiven, is_from_git), forgiven


def _respelled(search: Search) -> Placed | None:
    """A hunk that matches nowhere is tried in each of the ways in which it may have been meant."""
    if not search.max_fuzz or search.others.is_from_git:
        return None
    miss = None
    for word, respelled in respell.RESPELLINGS.items():
        for hunk in respelled(search):
            if hunk.old in (search.hunk.old, hunk.new):
                continue
            if hunk.address is not search.address:  # its gutter says where it is
                try:
                    placed = place_hunk(Search(search.source, hunk, search.max_fuzz))
                except NoMatchError as error:  # the numbers may be keys, and the slip another
                    miss = error
                    continue
                placed[0].offset = placed[0].line - search.stated[-1] if search.stated else 0
            elif not (again := search.of(hunk)).fits:
                continue
            elif _may_be_made(search, again):
                return None
            elif len(places := again.fits + _rivals(search, again.fits[0])) > 1:
                spans = sorted((each.start, each.end) for each in places)
                raise ambiguous(search.source, spans, " loosely", may_be_cut=True)
            else:
                placed = _made_at(again, choose(again, taken(again)))
            placed[0].strategy = word
            return _repaired(placed, word)
    if miss:
        raise miss
    return None


def _may_be_made(search: Search, again: Search) -> bool:
    """Whether the new text stands as it was sent, or stands respelled in another place."""
    source, match = search.source, again.fits[0]
    if any(x.start < match.start or x.end > match.end for x in as_lines(source, search.new)):
        return True
    return not all(map(match.overlaps, as_lines(source, again.new)))


def _rivals(search: Search, match: Candidate) -> list[Candidate]:
    """Other places that have the hunk as sent but for comments, or nearly and at its address."""
    return [
        each
        for each in search.candidates()
        if each.shows != ALIKE and not each.overlaps(match)
        if each.lacks_only_comments or search.is_addressed(each) > search.is_addressed(match)
    ]


def _elided(search: Search) -> Placed | None:
    """A block may have `...` on both sides for unchanged lines, unless the file has that line."""
    source, hunk = search.source, search.hunk
    if hunk.kind == DIFF or "..." not in hunk.removed:
        return None
    olds, news = (re.split(_ELISION, side) for side in whole_lines(hunk))
    pieces = [Hunk.block(old, new) for old, new in zip(olds, news, strict=False) if old or new]
    if not 1 < len(olds) == len(news) or not pieces:
        return None
    placed = [place_hunk(Search(source, each, search.max_fuzz)) for each in pieces]
    first = placed[0][0]
    whole = Place(first.start, first.start, "", first.line, 0)
    for place, _, _ in placed:
        if place.start < whole.end:
            raise HunkApplyError("the pieces between its `...` lines are not in the file's order")
        whole.text += source.text[whole.end : place.start] + place.text
        whole.end, whole.repairs = place.end, whole.repairs + place.repairs
    whole.strategy = "elision"
    return whole, placed[0][1], placed[-1][2]


def _unquoted(search: Search) -> Placed:
    """A hunk that quotes nothing goes by its line number, its anchor or the file's end."""
    source, text, added = search.source, search.source.text, search.hunk.added
    if not text:
        return Place(0, 0, added, 0, 0), 0, 0
    if search.hunk.kind != DIFF or not (search.stated or search.address.onward):
        raise HunkApplyError(
            "it quotes no existing text, and the file has content; "
            "quote the lines next to where the new text goes"
        )
    if not search.stated:
        at = len(text) if search.anchor is None else line_end(text, search.anchor)
        added = with_ending(added, source.ending_at(at - 1))
        applied.check_insertion(search, at, added)
        return Place(at, at, added, source.line_at(at), 0), at, at
    line = search.stated[0]
    at, advice = source.offset_of(line), "send it again with context lines"
    if line < 0 or (at == len(text) and line > source.line_count()):
        count = source.line_count()
        raise HunkApplyError(f"it adds lines after line {line}, and the file has {count}; {advice}")
    applied.check_insertion(search, at, added)
    if not search.address.header:  # a call that inserts lines
        at, added = at or int(text[0] == BOM), with_ending(added, source.ending_at(at))
    elif not search.others.is_from_git and search.headings and search.headings[0] > at:
        raise NoMatchError(
            f"it adds lines after line {line}, above its @@ heading, which is line "
            f"{source.line_at(search.headings[0]) + 1}; {advice}"
        )
    else:
        added = verbatim.on_own_lines(text, at, at, added)
    return Place(at, at, added, line, line - search.stated[-1]), at, at
