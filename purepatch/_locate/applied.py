"""Decides whether an edit is already applied, so that none is made twice.

That is so if its new text stands where the evidence points and the old text does not, or if the
place that it would change already reads as it would afterwards. Each `check` raises if it is.
"""

from __future__ import annotations

from bisect import bisect_right
from functools import partial

from .._errors import HunkApplyError
from .._explain.closest import REWORDED, closest
from .._explain.refusals import already_applied
from .._hunk import Place
from .._rewrite.differences import ENDINGS
from .._text import count_lines, line_end, line_start, split_lines
from .candidate import FITS, MADE, Candidate
from .exact import trimmed_lines
from .quote import has_word
from .search import Search
from .whole import keeps_words


def without_echoes(search: Search, found: list[Candidate]) -> list[Candidate]:
    """Drops the matches of one side that are only a part of the other side's, or only chance.

    Once `a` has become `a` and `b`, the old text still stands inside the new.
    """
    fits, made = ([x for x in found if x.shows == side and not x.faults] for side in (FITS, MADE))
    growth = len(search.new.keys) - len(search.old.keys)
    shorter, longer = (fits, made) if growth > 0 else (made, fits)
    dropped = set(_within(shorter, longer) if growth else ())
    fits, made = ([each for each in side if each not in dropped] for side in (fits, made))
    if fits and made and _is_chance(search, made, fits):
        dropped.update(made)
    return [each for each in found if each not in dropped]


def _within(inner: list[Candidate], outer: list[Candidate]) -> list[Candidate]:
    """Those of `inner` that overlap one of `outer`, which is in the order of the text."""
    ends = [each.end for each in outer[:-1]]
    return [x for x in inner if outer and outer[bisect_right(ends, x.start)].overlaps(x)]


def _is_chance(search: Search, made: list[Candidate], fits: list[Candidate]) -> bool:
    """Whether the new text says nothing against the old text, which stands too."""
    new = search.new
    if all(key in search.others.written for key in new.changed or new.keys):
        return True  # an earlier block wrote the same lines
    is_single = len(made) == 1 and made[0].forgiven <= ENDINGS and has_word(new.text)
    return not (new.is_distinctive or (is_single and all(each.is_shifted for each in fits)))


def check_new_text(search: Search, made: Candidate, is_alone: bool) -> None:
    """The evidence points to `made`. It `is_alone` if the searches found no other candidate."""
    source, new = search.source, search.new
    if made.is_shifted:
        if made.faults or len(set(new.shifts_in(source.text[made.start : made.end]))) > 1:
            return  # the nesting may be part of the edit
    if not new.changed or (new.is_distinctive and len(new.keys) > 1):
        is_proof = new.is_distinctive
    elif search.stated:  # a slight new text, such as `pass`, must stand where it should
        is_proof = search.is_at_stated_line(made)
    else:  # or once, with nothing like the old text elsewhere
        is_proof = is_alone and not _has_lookalike(search, source.line_at(made.start))
    if is_proof:
        raise already_applied(source, made.start, made.end)


def _has_lookalike(search: Search, but_for_line: int) -> bool:
    likeness, line, _ = closest(search.source, split_lines(search.old.text))
    return line != but_for_line and likeness > REWORDED


def check_change(search: Search, match: Candidate, place: Place) -> None:
    """The old text is at `match`, and `place` is what the hunk would write there."""
    source, hunk = search.source, search.hunk
    if span := _result_around(search, match, place):
        raise already_applied(source, *span)
    if place.text == source.text[place.start : place.end] and hunk.removed != hunk.added:
        raise already_applied(source, match.start, match.end)
    # In a patch that is sent again, a result that stands elsewhere may well be this hunk's.
    if search.others.is_resent and not search.stated and hunk.new not in hunk.old:
        for line in source.lines_matching(hunk.new):
            raise HunkApplyError(
                f"it may be already applied at line {line + 1}, like an earlier hunk; "
                f"if line {place.line + 1} is meant, send it alone"
            )


def check_changes(search: Search, matches: list[Candidate], places: list[Place]) -> None:
    """An edit of every match is already applied only if it is so at each."""
    spans = map(partial(_result_around, search), matches, places)
    if (first := next(spans)) and all(spans):
        raise already_applied(search.source, *first)


def check_insertion(search: Search, at: int, added: str) -> None:
    """For a hunk that quotes nothing, and would add lines at the offset `at`."""
    source = search.source
    if search.stated:  # a number is taken at its word, but for a new file that is sent again
        is_made = not at and source.text == added and added.count("\n") > 1
    else:
        at = max(at - len(added), 0) if search.anchor is None else at
        is_made = bool(has_word(added)) and source.holds(added, at)
    if is_made:
        raise already_applied(source, at, at + len(added))


def _result_around(search: Search, match: Candidate, place: Place) -> tuple[int, int] | None:
    """The offsets of the new text, as sent or as it would be written, if it holds the match."""
    text, hunk, span = search.source.text, search.hunk, None
    if len(hunk.added) <= len(hunk.removed) or match.faults or not search.max_fuzz:
        return None
    if place.repairs and len(place.text) > place.end - place.start:
        start, end = min(match.start, place.start), max(match.end, place.end)
        written = text[start : place.start] + place.text + text[place.end : end]
        span = _around(text, start, end, written)
    span = span or _around(text, match.start, match.end, hunk.new)
    return None if span is None or _is_a_tools_own(search, match) else span


def _around(text: str, start: int, end: int, new: str) -> tuple[int, int] | None:
    """The offsets of `new`, if it stands around a stretch of `text`, trailing space aside."""
    old, new = trimmed_lines(text[start:end]), trimmed_lines(new)
    if (inset := new.find(old)) < 0:
        return None
    before = trimmed_lines(text[max(start - 2 * len(new), 0) : start])
    after = trimmed_lines(text[end : end + 2 * len(new)])
    while inset >= 0:
        above, below = new[:inset], new[inset + len(old) :]
        if (above + below).strip() and before.endswith(above) and after.startswith(below):
            if _is_whole(before + old + after, len(before) - inset, len(new), above, below):
                return start - inset, start - inset + len(new)
        inset = new.find(old, inset + 1)
    return None


def _is_whole(text: str, start: int, size: int, above: str, below: str) -> bool:
    """Whether the words and lines that are added `above` and `below` are whole ones in `text`."""
    end = start + size
    cuts_first = "\n" in above.lstrip() and above[0] != "\n"
    cuts_last = "\n" in below and below[-1] != "\n"
    if cuts_first and text[line_start(text, start) : start].strip():
        return False
    if cuts_last and text[end : line_end(text, end)].strip():
        return False
    return keeps_words(text, start, end)


def _is_a_tools_own(search: Search, match: Candidate) -> bool:
    """Whether `diff` could have written this hunk for this very text."""
    hunk = search.hunk
    if not hunk.is_counted() or search.line_of(match) != hunk.address.line:
        return False
    olds, news = split_lines(hunk.removed), split_lines(hunk.added)
    if olds and (olds[0] == news[0] or olds[-1] == news[-1]):
        return False  # it would have left that line as context
    lead, trail = count_lines(hunk.lead), count_lines(hunk.trail)
    is_last = match.end == len(search.source.text)
    return (lead >= trail or not match.start) and (trail >= lead or is_last)
