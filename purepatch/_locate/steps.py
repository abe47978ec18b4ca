"""The searches. Each proposes candidates, and none decides."""

from __future__ import annotations

import re
from collections.abc import Callable

from .._hunk import DIFF
from .._text import (
    count_lines,
    key_of,
    line_end,
)
from . import context, inside, loose
from .candidate import CHANGED, FITS, MADE, TRAILING, Candidate
from .closest import REWORDED, similarity
from .clues import NEAR
from .exact import has_nothing_like
from .quote import Quote
from .search import Search

_LONG_BLOCK = 20_000  # characters


# A step is given the search and what was found so far, and returns more candidates.
Step = Callable[[Search, list[Candidate]], list[Candidate]]


def _loose(search: Search, found: list[Candidate]) -> list[Candidate]:
    if not search.max_fuzz:
        return []
    listed = {each.start for each in found}
    return [each for each in _whole(search, search.old) if each.start not in listed]


def _whole(search: Search, side: Quote, wants_all: bool = True) -> list[Candidate]:
    """The loose matches of one side. A list that is cut short still has the stated line's."""
    matches = loose.matches(search.source, side, wants_all)
    if len(matches) >= loose.CROWDED:
        stated = (loose.match_at(search.source, side, line) for line in search.clues.stated)
        matches += filter(None, stated)
    return list({each.start: each for each in matches}.values())


def _inside_line(search: Search, found: list[Candidate]) -> list[Candidate]:
    return [] if found else inside.matches(search)


def _made(search: Search, found: list[Candidate]) -> list[Candidate]:
    # Where the old text stands nowhere, a few places of the new one say as much as all would.
    matches = _whole(search, search.new, wants_all=bool(found) or not search.new.is_telling)
    for each in matches:
        each.shows = MADE
    return matches


def _context(search: Search, found: list[Candidate]) -> list[Candidate]:
    if not search.max_fuzz or _is_settled(search, found):
        return []
    return context.matches(search.source, search.old, search.new, search.clues.stated)


def _reworded(search: Search, found: list[Candidate]) -> list[Candidate]:
    """A hunk with no context shows that its target has changed only by lines that are like it."""
    clues, source, keys = search.clues, search.source, search.old.keys
    fits = [each for each in found if each.shows == FITS]
    if any(search.old.is_context) or not (fits and keys and search.max_fuzz):
        return []
    starts = [source.offset_of(line) for line in clues.stated]
    if not any(map(clues.is_under_heading, fits)):
        for heading in clues.headings[:1]:
            block = source.text[heading : min(clues.end_of(heading), heading + _LONG_BLOCK)]
            starts += [heading + each.end() for each in re.finditer("\n", block[:-1])]
    changed = []
    for start in starts:
        end = line_end(source.text, start)
        key = key_of(source.text[start:end])
        is_far = all(clues.distance(each, source.line_at(start)) > len(keys) for each in fits)
        if is_far and key != keys[0] and similarity([key], keys[:1]) > REWORDED:
            changed.append(each := Candidate(start, end))
            each.shows, each.faults, each.matched = CHANGED, 1, len(keys)
    return changed


STEPS: tuple[Step, ...] = (_loose, _inside_line, _made, _context, _reworded)


def candidates(search: Search) -> list[Candidate]:
    found = list(search.exact)
    if found and (search.clues.is_silent or _stands_alone(search)):
        return found
    for step in STEPS:
        found += step(search, found)
    return sorted(found, key=lambda each: each.start)


def _is_settled(search: Search, found: list[Candidate]) -> bool:
    """Whether no partial match could weigh against these whole ones. That spares a costly step."""
    clues, old = search.clues, search.old
    fits = [each for each in found if each.shows == FITS]
    if not fits:
        return any(map(clues.is_at_stated_line, found)) and search.new.is_telling
    if not clues.is_silent:
        stated = filter(clues.is_at_stated_line, fits)
        return any(not clues.headings or clues.is_under_heading(each) for each in stated)
    if any(each.forgiven <= TRAILING for each in fits):
        return True
    # Against a shifted match, only a changed place with the context as it was sent would weigh.
    quoted = (old.line(number) for number, kept in enumerate(old.is_context) if kept)
    return all(each.is_shifted for each in fits) and not all(map(search.source.has_line, quoted))


def _stands_alone(search: Search) -> bool:
    """Whether the one exact match follows the clues, with nothing like it as near to its line."""
    clues, source, hunk = search.clues, search.source, search.hunk
    match, *others = search.exact
    if others or not clues.stated or hunk.kind != DIFF or not clues.is_in_order(match):
        return False
    if clues.headings and not clues.is_under_heading(match):
        return False
    distance, size = clues.distance(match, clues.stated[0]), 2 * count_lines(hunk.old)
    # A whole match is a rival as far out as this one, and a partial one only near the line.
    for reach, faults in ((distance, 0), (max(distance // 3, NEAR), 2)):
        start = source.offset_of(min(clues.stated) - reach - size)
        end = source.offset_of(max(clues.stated) + reach + size)
        around = (
            source.text[start : min(match.start, end)] + source.text[max(match.end, start) : end]
        )
        if not has_nothing_like(around, hunk, faults):
            return False
    return True
