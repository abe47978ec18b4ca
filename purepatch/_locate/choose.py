"""Walks the table of rules: where a hunk goes, or why it has no place."""

from __future__ import annotations

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._explain.ambiguity import ambiguous
from .._explain.closest import ABSENT, no_match
from .._hunk import LITERAL
from .._rewrite.differences import INSIDE
from .._text import count_lines
from . import applied
from .alignment import Alignment
from .candidate import ALIKE, CHANGED, FITS, MADE, Candidate
from .rules import ACCOUNTS, HEEDS, PREFERS, REFUSES, SETS_ASIDE, TAKES, those_that
from .search import Search

# A clue that points only to look-alikes says nothing. These rules go by the text, and still count.
_ON_TEXT = ("least-forgiven", "nearest")


def taken(search: Search) -> Candidate | None:
    """The exact match that needs no weighing, if there is one."""
    for rule in those_that(TAKES, False):
        if isinstance(found := rule.test(search), Candidate):
            return found
    return None


def choose(search: Search, taken: Candidate | None) -> Candidate:
    """Raises a `HunkApplyError` unless one place is plainly the one that was meant."""
    best = taken or _weighed(search, search.candidates())
    if why := _objection(search, REFUSES, best) or _unaccounted(search, best):
        raise _shown(search, best, why)
    return best


def _unaccounted(search: Search, place: Candidate) -> str:
    """In the words of the first rule that objects to a stale line."""
    if isinstance(place, Alignment):
        for rule in those_that(ACCOUNTS, search.others.is_from_git):
            for line in place.stale_lines:
                if rule.test(search, place, line):
                    return refusals.objection(rule.name, line.key)
    return ""


def _objection(search: Search, does: str, place: Candidate) -> str:
    """In the words of the first rule that objects to a place."""
    for rule in those_that(does, search.others.is_from_git):
        if line := rule.test(search, place):
            return refusals.objection(rule.name, str(line))
    return ""


def _weighed(search: Search, found: list[Candidate]) -> Candidate:
    if len(found) > 1:
        found = applied.without_echoes(search, found)
    for each in found:
        if isinstance(each, Alignment) and each.shows != ALIKE:
            each.objection = _objection(search, SETS_ASIDE, each)
            each.shows = ALIKE if each.objection else each.shows
    if len(found) == 1 and found[0].shows == FITS:
        return found[0]

    left = found
    for rule in those_that(PREFERS, False):
        kept = rule.test(search, left) if len(left) > 1 else []
        if kept and (rule.name in _ON_TEXT or any(each.shows != ALIKE for each in kept)):
            left = kept
    fits = [each for each in left if each.shows == FITS]
    if len(fits) != 1:
        raise _tie(search, fits) if fits else _no_fit(search, left, found)
    best = fits[0]
    if len(left) > 1:
        raise _conflict(search, best, next(each for each in left if each is not best))
    for rival in found:
        for rule in those_that(HEEDS, False):
            if rival is not best and rule.test(search, best, rival):
                raise _conflict(search, best, rival, rule.name)
    return best


def _no_fit(search: Search, left: list[Candidate], found: list[Candidate]) -> NoMatchError:
    """`left` are the candidates that the evidence points to, and none of them fits."""
    if made := next((each for each in left if each.shows == MADE), None):
        applied.check_new_text(search, made, len(found) == 1)
    place = next((each for each in left if each.shows != MADE), None)
    why = _fault(place) if place else ""
    if twin := next((each for each in found if each.shows == FITS), None):
        why = refusals.beside_twin(why or "it may be already applied", _line(search, twin))
    elif made and not why and search.new.is_distinctive:
        why = f"{ABSENT}, though line {_line(search, made)} is like the new text"
    elif not why and (search.address.at_end or search.anchor is not None):
        where = "at the end of the file" if search.address.at_end else "after its @@ anchor"
        why = f"the text to replace is not {where}"
    if place and place.faults <= 2 and 2 * place.matched >= len(search.old.keys):
        return _shown(search, place, why)
    return no_match(
        search.source, search.old.text, search.stated[0] if search.stated else None, why
    )


def _fault(place: Candidate) -> str:
    """Why a candidate does not fit, if that can be said."""
    if isinstance(place, Alignment) and place.skipped and not place.missing:
        above, below = place.skipped[0]
        return refusals.skips(place.lines_at[above] + 2, place.lines_at[below])
    if place.shows == CHANGED:
        return f"{ABSENT} there: the lines to change have changed"
    return place.objection


def _tie(search: Search, fits: list[Candidate]) -> HunkApplyError:
    if fits[0].faults and fits[0].start == fits[-1].start:  # one place, read in several ways
        return _shown(search, fits[0], f"{ABSENT} as sent")
    spans = ((each.start, each.end) for each in fits)
    # `search.exact` may hold only the first of many.
    if is_relisted := bool(search.exact) and set(fits) >= set(search.exact):
        old = search.source.text[search.exact[0].start : search.exact[0].end]
        spans = ((at, at + len(old)) for at in search.offsets(old))
    how = "" if fits[0].is_exact else " inside lines" if fits[0].forgiven == INSIDE else " loosely"
    argument = search.hunk.all_argument if search.hunk.kind == LITERAL else ""
    return ambiguous(search.source, spans, how, argument, may_be_cut=not is_relisted)


def _conflict(search: Search, best: Candidate, rival: Candidate, rule: str = "") -> HunkApplyError:
    """The hunk fits at `best`, but the evidence for `rival` is not outweighed."""
    if rival.shows == FITS:
        spans = sorted((each.start, each.end) for each in (best, rival))
        return ambiguous(search.source, spans, ", with evidence for each" + refusals.named(rule))
    if rival.shows == MADE:
        why = f"it may be already applied at line {_line(search, rival)}"
    else:
        why = _fault(rival) or f"{ABSENT} as sent"
    why = refusals.beside_twin(why, _line(search, best))
    return _shown(search, rival, why + refusals.named(rule))


def _shown(search: Search, place: Candidate, why: str) -> NoMatchError:
    """A refusal that shows the file's lines at `place`."""
    size = count_lines(search.source.text[place.start : place.end]) + place.lines_above
    return no_match(search.source, search.old.text, None, why, search.line_of(place), size)


def _line(search: Search, place: Candidate) -> int:
    return search.source.line_at(place.start) + 1
