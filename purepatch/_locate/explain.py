"""Puts a refusal in words, with the true cause and what to send instead."""

from __future__ import annotations

from operator import sub

from .._errors import AmbiguousMatchError, HunkApplyError, NoMatchError
from .._hunk import LITERAL
from .._source import Source
from .._text import clipped, count_lines, indent_of, key_of, split_lines
from .ambiguity import ambiguous
from .candidate import CHANGED, FITS, INSIDE, MADE, Candidate
from .closest import no_match
from .clues import Clues
from .search import Search

_LIKELY_MEANT = 0.7  # similarity


def already_applied(source: Source, start: int, end: int) -> NoMatchError:
    line = source.line_at(start) + 1
    error = NoMatchError(f"already applied: the new text is at line {line}; leave this edit out")
    error.code = "already-applied"
    error.closest_line, error.closest_similarity = line, 1.0
    error.closest_text = source.text[start:end]
    return error


def lost_anchor(clues: Clues) -> str:
    anchors, number = clues.address.anchors, clues.lost_anchor
    which = f" {number} of {len(anchors)}" if len(anchors) > 1 else ""
    where = "a line of the file" + " after the anchor before it" * (number > 1)
    return f"its @@ anchor{which}, `{clipped(anchors[number - 1].strip(), 80)}`, is not {where}"


def no_fit(search: Search, best: list[Candidate], found: list[Candidate]) -> NoMatchError:
    """`best` are the candidates that the evidence points to, and none of them fits."""
    source, clues = search.source, search.clues
    made = [each for each in best if each.shows == MADE]
    if made and _is_made(search, made, found):
        return already_applied(source, made[0].start, made[0].end)
    place = next((each for each in best if each.shows != MADE), None)
    why = _fault(search, place) if place else ""
    if twin := next((each for each in found if each.shows == FITS), None):
        why = why or "it may be already applied"
        why += f"; line {_line(search, twin)} has the old lines, but looks like another place"
    elif made and not why and search.new.is_telling:
        line = _line(search, made[0])
        why = f"the text to replace is not in the file, though line {line} is like the new text"
    if clues.lost_anchor:
        why = f"{lost_anchor(clues)}, and {why or 'the text to replace is not in the file'}"
    elif not why and (clues.address.at_end or clues.anchor is not None):
        where = "at the end of the file" if clues.address.at_end else "after its @@ anchor"
        why = f"the text to replace is not {where}"
    if place is None or place.faults > 2 or 2 * place.matched < len(search.old.keys):
        expected = clues.stated[0] if clues.stated else None
        return no_match(source, search.old.text, expected, why)
    return _shown(search, place, why)


def _is_made(search: Search, made: list[Candidate], found: list[Candidate]) -> bool:
    """A slight new text, such as `pass`, must stand where it should, or once and with no rival."""
    new = search.new
    if made[0].is_shifted and not _is_one_shift(search, made[0]):
        return False  # the nesting may be part of the edit
    if all(new.is_context) or (new.is_telling and len(new.keys) > 1):
        return new.is_telling
    if search.clues.stated:
        return search.clues.is_at_stated_line(made[0])
    closest = no_match(search.source, search.old.text, None)
    is_elsewhere = closest.closest_line != _line(search, made[0])
    return len(found) == 1 and not (is_elsewhere and closest.closest_similarity > _LIKELY_MEANT)


def _is_one_shift(search: Search, made: Candidate) -> bool:
    found = split_lines(search.source.text[made.start : made.end])
    theirs = [len(indent_of(line)) for line in found if key_of(line)]
    ours = [len(indent_of(search.new.line(n))) for n in range(len(search.new.keys))]
    return not made.faults and len(set(map(sub, theirs, ours))) == 1


def _fault(search: Search, place: Candidate) -> str:
    if place.skipped and not place.missing:
        first, last = place.skipped[0][0] + 1, place.skipped[0][1]
        lines = f"line {first}" if first == last else f"lines {first} to {last}"
        return f"the text to replace is not in the file as sent: it skips {lines} of the file"
    if place.shows == CHANGED:
        return "the text to replace is not in the file there: the lines to change have changed"
    if place.lost:
        return "the text to replace is not in the file: the line that names its place differs"
    return ""


def tie(search: Search, tied: list[Candidate], lists_all: bool = True) -> HunkApplyError:
    source, clues = search.source, search.clues
    fits = [each for each in tied if each.shows == FITS]
    if len(fits) == 1:
        return conflict(search, fits[0], next(each for each in tied if each.shows != FITS))
    spans = ((each.start, each.end) for each in fits)
    # `search.exact` may hold only the first of many.
    is_relisted = lists_all and bool(search.exact) and set(fits) >= set(search.exact)
    if is_relisted:
        old = search.spelling
        spans = ((at, at + len(old)) for at in search.offsets(old))
    how = "" if fits[0].is_exact else " inside lines" if fits[0].forgiven == INSIDE else " loosely"
    is_literal = search.hunk.kind == LITERAL
    error = ambiguous(source, spans, how, offers_replace_all=is_literal, may_be_cut=not is_relisted)
    if clues.lost_anchor:
        error.reason = f"{lost_anchor(clues)}; without it, the hunk {error.reason}"
    return error


def conflict(search: Search, best: Candidate, rival: Candidate) -> HunkApplyError:
    """The hunk fits at `best`, but the evidence for `rival` is not outweighed."""
    if rival.shows == FITS:
        spans = sorted((each.start, each.end) for each in (best, rival))
        error: AmbiguousMatchError = ambiguous(search.source, spans, ", with evidence for each")
        return error
    if rival.shows == MADE:
        why = f"it may be already applied at line {_line(search, rival)}"
    else:
        why = _fault(search, rival) or "the text to replace is not in the file as sent"
    why += f"; line {_line(search, best)} has its old lines, but may be another place"
    return _shown(search, rival, why)


def astray(search: Search, best: Candidate) -> NoMatchError:
    clues = search.clues
    if clues.lost_anchor:
        why = f"{lost_anchor(clues)}, and the text to replace is not after the anchors before it"
    elif clues.is_in_order(best):
        line = search.source.line_at(clues.headings[0]) + 1
        why = f"the text to replace is not under its @@ heading, which is line {line}"
    else:
        why = "the text to replace is not in the file, in the order of the hunks"
    return _shown(search, best, why)


def _shown(search: Search, place: Candidate, why: str) -> NoMatchError:
    size = count_lines(search.source.text[place.start : place.end]) + place.lines_above
    at = search.clues.line_of(place)
    return no_match(search.source, search.old.text, None, why, at, size)


def _line(search: Search, candidate: Candidate) -> int:
    return search.source.line_at(candidate.start) + 1
