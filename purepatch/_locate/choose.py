"""Walks the table of rules: where a hunk goes, or why it has no place."""

from __future__ import annotations

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._explain.ambiguity import ambiguous
from .._explain.closest import no_match
from .._hunk import LITERAL
from .._text import count_lines
from . import applied, rules
from .alignment import Alignment
from .candidate import ALIKE, CHANGED, FITS, INSIDE, MADE, Candidate
from .rules import Rule
from .search import Search


def taken(search: Search) -> Candidate | None:
    """The exact match that needs no weighing, if there is one."""
    return next(filter(None, (rule.test(search) for rule in _rules(search, rules.TAKES))), None)


def choose(search: Search, taken: Candidate | None) -> Candidate:
    """Raises a `HunkApplyError` unless one place is plainly the one that was meant."""
    best = taken or _weighed(search)
    if span := applied.result_of(search, best, [best]):
        raise refusals.already_applied(search.source, *span)
    objection = _objection(search, rules.REFUSES, best)
    if not objection and isinstance(best, Alignment):
        objection = _objection(search, rules.ACCOUNTS, best)
    if objection:
        raise _shown(search, best, refusals.objection(*objection))
    return best


def _rules(search: Search, does: str) -> list[Rule]:
    return rules.those_that(does, search.clues.is_from_git)


def _weighed(search: Search) -> Candidate:
    found = applied.without_echoes(search, search.candidates())
    for each in found:
        if isinstance(each, Alignment) and each.shows != ALIKE:
            if objection := _objection(search, rules.SETS_ASIDE, each):
                each.shows, each.objection = ALIKE, objection

    left = found
    for rule in _rules(search, rules.PREFERS):
        kept = rule.test(search, left) if len(left) > 1 else []
        # A clue that points only to look-alikes says nothing. Better text always counts.
        if any(each.shows != ALIKE for each in kept) or (kept and rule.name in _ON_TEXT):
            left = kept
    fits = [each for each in left if each.shows == FITS]
    if not fits:
        raise _no_fit(search, left, found)
    if len(fits) > 1:
        raise _tie(search, fits)
    best = fits[0]
    if len(left) > 1:
        raise _conflict(search, best, next(each for each in left if each is not best))

    heeded = _rules(search, rules.HEEDS)
    for rival in found:
        for rule in heeded if rival is not best else ():
            if rule.test(search, best, rival):
                raise _conflict(search, best, rival, rule.name)
    return best


_ON_TEXT = ("least-forgiven", "nearest")


def _objection(search: Search, does: str, place: Candidate) -> tuple[str, str] | None:
    """The first rule that objects to a place, and the line that it points to."""
    for rule in _rules(search, does):
        if line := rule.test(search, place):
            return rule.name, str(line)
    return None


def _no_fit(search: Search, left: list[Candidate], found: list[Candidate]) -> NoMatchError:
    """`left` are the candidates that the evidence points to, and none of them fits."""
    source, clues = search.source, search.clues
    made = next((each for each in left if each.shows == MADE), None)
    if made and (span := applied.result_of(search, made, found)):
        return refusals.already_applied(source, *span)
    place = next((each for each in left if each.shows != MADE), None)
    why = _fault(place) if place else ""
    if twin := next((each for each in found if each.shows == FITS), None):
        why = refusals.beside_twin(why or "it may be already applied", _line(search, twin))
    elif made and not why and search.new.is_distinctive:
        why = f"{refusals.ABSENT}, though line {_line(search, made)} is like the new text"
    elif not why and (clues.address.at_end or clues.anchor is not None):
        where = "at the end of the file" if clues.address.at_end else "after its @@ anchor"
        why = f"the text to replace is not {where}"
    if place is None or place.faults > 2 or 2 * place.matched < len(search.old.keys):
        return no_match(source, search.old.text, clues.stated[0] if clues.stated else None, why)
    return _shown(search, place, why)


def _fault(place: Candidate) -> str:
    if isinstance(place, Alignment) and place.skipped and not place.missing:
        above, below = place.skipped[0]
        return refusals.skips(place.lines_at[above] + 2, place.lines_at[below])
    if place.shows == CHANGED:
        return f"{refusals.ABSENT} there: the lines to change have changed"
    return refusals.objection(*place.objection) if place.objection[0] else ""


def _tie(search: Search, fits: list[Candidate]) -> HunkApplyError:
    spans = ((each.start, each.end) for each in fits)
    # `search.exact` may hold only the first of many.
    if is_relisted := bool(search.exact) and set(fits) >= set(search.exact):
        spans = ((at, at + len(search.spelling)) for at in search.offsets(search.spelling))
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
        why = _fault(rival) or f"{refusals.ABSENT} as sent"
    why = refusals.beside_twin(why, _line(search, best))
    return _shown(search, rival, why + refusals.named(rule))


def _shown(search: Search, place: Candidate, why: str) -> NoMatchError:
    size = count_lines(search.source.text[place.start : place.end]) + place.lines_above
    return no_match(search.source, search.old.text, None, why, search.clues.line_of(place), size)


def _line(search: Search, place: Candidate) -> int:
    return search.source.line_at(place.start) + 1
