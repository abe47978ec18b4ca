"""Decides whether an edit is already applied, so that none is made twice.

That is so if its new text stands around the match of its old text, or stands where the evidence
points and the old text does not.
"""

from __future__ import annotations

from collections.abc import Iterator
from operator import sub

from .._explain.closest import no_match
from .._text import count_lines, indent_of, key_of, line_end, line_start, split_lines
from .candidate import ENDINGS, FITS, MADE, Candidate
from .exact import trimmed_lines
from .inside import keeps_words
from .quote import has_word
from .search import Search

_LIKELY_MEANT = 0.7  # similarity


def result_of(search: Search, best: Candidate, found: list[Candidate]) -> tuple[int, int] | None:
    """The offsets of the new text, if the edit is already applied at `best`, one of `found`."""
    if best.shows == MADE:
        return (best.start, best.end) if _is_proof(search, best, found) else None
    if best.shows != FITS or best.faults or not search.max_fuzz:
        return None
    span = _around(search, best)
    return None if span is None or _is_a_tools_own(search, best) else span


def without_echoes(search: Search, found: list[Candidate]) -> list[Candidate]:
    """Drops the matches of one side that are only a part of the other side's, or only chance."""
    whole = [each for each in found if not each.faults]
    growth = len(search.new.keys) - len(search.old.keys)
    longer, shorter = (MADE, FITS) if growth > 0 else (FITS, MADE)
    dropped = set(_within(whole, shorter, longer)) if growth else set()
    fits = [each for each in whole if each.shows == FITS and each not in dropped]
    made = [each for each in whole if each.shows == MADE and each not in dropped]
    if fits and made and _is_chance(search, made, fits):
        dropped.update(made)
    return [each for each in found if each not in dropped]


def _within(found: list[Candidate], inner: str, outer: str) -> Iterator[Candidate]:
    spans = iter([each for each in found if each.shows == outer])
    span = next(spans, None)
    for each in found:
        while span and span.end <= each.start and each.shows == inner:
            span = next(spans, None)
        if span and each.shows == inner and span.start < each.end:
            yield each


def _is_chance(search: Search, made: list[Candidate], fits: list[Candidate]) -> bool:
    """Whether the new text says nothing against the old text, which stands too."""
    new = search.new
    added = [key for key, kept in zip(new.keys, new.is_context, strict=True) if not kept]
    if all(key in search.clues.written for key in added or new.keys):
        return True  # an earlier block wrote the same lines
    is_single = len(made) == 1 and made[0].forgiven <= ENDINGS and has_word(new.text)
    return not (new.is_distinctive or (is_single and all(each.is_shifted for each in fits)))


def _is_proof(search: Search, made: Candidate, found: list[Candidate]) -> bool:
    """A slight new text, such as `pass`, must stand where it should, or once and with no rival."""
    new, clues = search.new, search.clues
    if made.is_shifted and not _is_one_shift(search, made):
        return False  # the nesting may be part of the edit
    if all(new.is_context) or (new.is_distinctive and len(new.keys) > 1):
        return new.is_distinctive
    if clues.stated:
        return clues.is_at_stated_line(made)
    closest = no_match(search.source, search.old.text, None)
    is_elsewhere = closest.closest_line != search.source.line_at(made.start) + 1
    return len(found) == 1 and not (is_elsewhere and closest.closest_similarity > _LIKELY_MEANT)


def _is_one_shift(search: Search, made: Candidate) -> bool:
    found = split_lines(search.source.text[made.start : made.end])
    theirs = [len(indent_of(line)) for line in found if key_of(line)]
    ours = [len(indent_of(search.new.line(n))) for n in range(len(search.new.keys))]
    return not made.faults and len(set(map(sub, theirs, ours))) == 1


def _around(search: Search, match: Candidate) -> tuple[int, int] | None:
    """The offsets of the hunk's new text, if that stands around the match, trailing space aside."""
    hunk, text = search.hunk, search.source.text
    if len(hunk.added) <= len(hunk.removed):
        return None
    old, new = trimmed_lines(text[match.start : match.end]), trimmed_lines(hunk.new)
    inset, reach = new.find(old), 2 * len(new)
    if inset < 0:
        return None
    before = trimmed_lines(text[max(match.start - reach, 0) : match.start])
    after = trimmed_lines(text[match.end : match.end + reach])
    while inset >= 0:
        above, below = new[:inset], new[inset + len(old) :]
        if (above + below).strip() and before.endswith(above) and after.startswith(below):
            start = len(before) - inset
            if _is_whole(before + old + after, start, start + len(new), above, below):
                return match.start - inset, match.start - inset + len(new)
        inset = new.find(old, inset + 1)
    return None


def _is_whole(text: str, start: int, end: int, above: str, below: str) -> bool:
    """Whether the words and lines that the new text adds are whole ones in the file."""
    if (
        "\n" in above.lstrip()
        and above[0] != "\n"
        and text[line_start(text, start) : start].strip()
    ):
        return False
    if "\n" in below and below[-1] != "\n" and text[end : line_end(text, end)].strip():
        return False
    return keeps_words(text, start, end)


def _is_a_tools_own(search: Search, match: Candidate) -> bool:
    """Whether `diff` could have written this hunk for this very text."""
    hunk = search.hunk
    if not hunk.is_counted() or search.clues.line_of(match) != hunk.address.line:
        return False
    olds, news = split_lines(hunk.removed), split_lines(hunk.added)
    if olds and (olds[0] == news[0] or olds[-1] == news[-1]):
        return False  # it would have left that line as context
    lead, trail = count_lines(hunk.lead), count_lines(hunk.trail)
    is_last = match.end == len(search.source.text)
    return (lead >= trail or not match.start) and (trail >= lead or is_last)
