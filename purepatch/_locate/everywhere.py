"""replace_all: a literal search, made at each of its matches."""

from __future__ import annotations

import re
from bisect import bisect_left
from itertools import islice

from .._errors import HunkApplyError
from .._hunk import Hunk, Place, Spliced
from .._look.placeholders import refuse_placeholder
from .._rewrite.unclear import Unclear
from .._source import MOST_LISTED, Source
from .._text import line_end, with_ending
from . import explain, loose
from .candidate import INSIDE, Candidate
from .closest import no_match
from .clues import Clues
from .exact import trimmed_lines
from .inside import keeps_words
from .made import result_around
from .place import change_at, place_hunk
from .search import Search, means_lines

_MOST_PLACES = 10_000  # that are kept apart, for an exact diff and a warning
_LONGEST_PATTERN = 2000  # characters of a search, to look for it with other whitespace


def replace_everywhere(result: Spliced, hunk: Hunk, max_fuzz: int) -> Place:
    """Makes the changes in `result`, and returns the first of them with their count."""
    text = result.text
    source = Source(text)
    search = Search(source, hunk, Clues(source, hunk), max_fuzz)
    refuse_placeholder(hunk.old, hunk.new)
    if hunk.old and (count := text.count(hunk.old)) > _MOST_PLACES and _is_plain(search, count):
        start = text.find(hunk.old)
        places = [Place(start, len(text), text[start:].replace(hunk.old, hunk.new), 0, 0)]
    elif found := _matches(search) if hunk.old else []:
        try:
            places, count = [Place(*change_at(search, each), 0, 0) for each in found], len(found)
        except Unclear as unclear:
            raise no_match(source, search.old.text, None, unclear.reason) from None
        places[0].strategy = found[0].strategy
        if all(made := [result_around(search, each) for each in found]) and made[0]:
            raise explain.already_applied(source, *made[0])
    else:
        places, count = [place_hunk(source, hunk, search.clues, max_fuzz)[0]], 1
    first = places[0]
    first.line, first.count = source.line_at(first.start), count
    if count <= _MOST_PLACES and (at := _left_behind(text, hunk.old, places)) is not None:
        line = source.line_at(at) + 1
        first.warning = f"line {line} was left as it is: it differs from the old text in whitespace"
    result.make(places)
    return first


def _is_plain(search: Search, count: int) -> bool:
    """Whether `str.replace` gives what one change at a time would, and in far less memory."""
    text, old, new = search.source.text, search.hunk.old, search.hunk.new
    if "\r" in text and "\n" in old + new:
        return False
    if old in new and trimmed_lines(text).count(trimmed_lines(new)) * new.count(old) >= count:
        return False  # it may be made already
    if means_lines(search.hunk):
        return text.startswith(old) + text.count("\n" + old[:-1]) == count == text.count(old[:-1])
    may_shift = "\n" in new or new[:1] in " \t"
    return not (may_shift and re.search(rf"(?m)^[ \t]+{re.escape(old.rstrip())}\s*$", text))


def _matches(search: Search) -> list[Candidate]:
    """None of them overlap."""
    source, hunk = search.source, search.hunk
    text, old = source.text, hunk.old
    found = _apart(
        [
            Candidate(at, at + len(spelling), forgiven)
            for spelling, forgiven in search.spellings()
            for at in search.offsets(spelling)
        ]
    )
    if search.max_fuzz and (not found or (means_lines(hunk) and text.count(old[:-1]) > len(found))):
        others = loose.matches(source, search.old)
        if len(others) >= MOST_LISTED:
            raise HunkApplyError(
                f"it matches {MOST_LISTED:,} places or more loosely; quote it exactly"
            )
        found = _apart(others) or found
    if not found and means_lines(hunk):  # it may stand as the end of lines
        end = re.escape(with_ending(old[:-1], "\n")).replace("\\\n", r"\r?\n") + r"(?=\r?\n|\Z)"
        spans = (each.span() for each in re.finditer(end, text))
        found = [Candidate(*span, INSIDE) for span in spans if keeps_words(text, *span)]
    return found


def _apart(found: list[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for each in sorted(found, key=lambda each: each.start):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _left_behind(text: str, old: str, places: list[Place]) -> int | None:
    """Where the search stands with other whitespace, and was not replaced."""
    if not old.strip() or len(old) > _LONGEST_PATTERN:
        return None
    gaps = re.sub(r"(?<=\w) (?=\w)", "\0", " ".join(re.findall(r"\w+|\S", old)))
    pattern = "".join({" ": r"\s*", "\0": r"\s+"}.get(each) or re.escape(each) for each in gaps)
    starts = [place.start for place in places]
    for found in islice(re.finditer(pattern, text), 2 * _MOST_PLACES):
        above = bisect_left(
            starts, line_end(text, found.end() - 1) + 1 if "\n" in old else found.end()
        )
        is_changed = above and places[above - 1].end >= found.start() + ("\n" not in old)
        if not is_changed and keeps_words(text, *found.span()):
            return found.start()
    return None
