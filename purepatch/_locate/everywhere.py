"""replace_all: a literal search, made at each of its matches."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise

from .._errors import HunkApplyError
from .._explain import refusals
from .._hunk import Hunk, Place, Spliced
from .._look.neighbours import objection
from .._source import MOST_LISTED, Source
from . import applied, loose
from .candidate import Candidate
from .clues import Clues
from .exact import trimmed_lines
from .inside import keeps_words
from .place import change_at, place_hunk
from .search import Search, means_lines

_MOST_PLACES = 10_000  # that are kept apart, for an exact diff and a look at each
_LONGEST_PATTERN = 2000  # characters of a search, to look for it with other whitespace


def replace_everywhere(result: Spliced, hunk: Hunk, max_fuzz: int) -> Place:
    """Makes the changes in `result`, and returns the first of them with their count."""
    text = result.text
    search = Search(Clues(Source(text), hunk), max_fuzz)
    if hunk.old and (count := text.count(hunk.old)) > _MOST_PLACES and _is_plain(search, count):
        start = text.find(hunk.old)
        places = [Place(start, len(text), text[start:].replace(hunk.old, hunk.new), 0, 0)]
    else:
        places = _places(search)
        count = len(places)
        if max_fuzz and (left := _left_behind(text, hunk, places)):
            line = search.source.line_at(left.start()) + 1
            why = f"line {line} has the old text with other white space"
            # A model cannot see white space at the end of a line. Any other, it may have.
            if left[0] != hunk.old.strip() == trimmed_lines(left[0]):
                raise HunkApplyError(
                    f"{why}; change it in an edit of its own first", code="ambiguous"
                )
            places[0].warning = f"{why}, and was left as it is"
    if hunk.expected not in (None, count):
        raise HunkApplyError(
            f"the call expects {hunk.expected:,} matches, and the file has {count:,}",
            code="ambiguous" if count > (hunk.expected or 0) else "no-match",
        )
    first = places[0]
    first.line, first.count = search.source.line_at(first.start), count
    result.make(places)
    return first


def _places(search: Search) -> list[Place]:
    if not (found := _matches(search) if search.hunk.old else []):
        return [place_hunk(search.clues, search.max_fuzz)[0]]
    made = applied.result_of(search, found[0], found)
    if made and all(applied.result_of(search, each, found) for each in found):
        raise refusals.already_applied(search.source, *made)
    places = [change_at(search, each) for each in found]
    for place in places:
        if error := objection(search.hunk, search.source.text, place):
            raise error
    first = places[0]
    first.strategy = first.repairs[-1] if first.repairs else "exact"
    first.repairs = tuple(dict.fromkeys(word for place in places for word in place.repairs))
    return places


def _is_plain(search: Search, count: int) -> bool:
    """Whether `str.replace` gives what one change at a time would, and in far less memory."""
    text, old, new = search.source.text, search.hunk.old, search.hunk.new
    if "\r" in text and "\n" in old + new:
        return False
    if (old[0] == "\n" != new[:1]) or (old[-1] == "\n" != new[-1:]):
        return False  # it may join two lines
    if "\n" in old and old[0] in " \t" and new[:1] not in " \t":
        return False  # its first line may have lost its indentation
    if old in new and trimmed_lines(text).count(trimmed_lines(new)) * new.count(old) >= count:
        return False  # it may be made already
    if not old.isalnum() and sum(1 for _ in _respaced(text, old)) > count:
        return False
    if means_lines(search.hunk):
        return text.startswith(old) + text.count("\n" + old[:-1]) == count == text.count(old[:-1])
    word = re.escape(old)  # a pattern that starts with its text is the quickest to scan for
    if re.search(rf"{word}(?:(?<=\w)\w|(?<=\w(?=\w){word}))", text):
        return False  # it may split a word
    may_shift = "\n" in new or new[:1] in " \t"
    return not (may_shift and re.search(rf"(?m)^[ \t]+{re.escape(old.rstrip())}\s*$", text))


def _matches(search: Search) -> list[Candidate]:
    """None of them overlap. A search for whole lines also means those lines at another depth."""
    source, hunk, text = search.source, search.hunk, search.source.text
    found = [
        Candidate(at, at + len(spelling), forgiven)
        for spelling, forgiven in search.spellings()
        for at in source.occurrences(spelling)
        if text[at - 1 : at + 1] != "\r\n"
    ]
    if search.max_fuzz and (not found or means_lines(hunk)):
        others = loose.matches(source, search.old)
        if len(others) >= MOST_LISTED > len(found):
            reason = f"it matches {MOST_LISTED:,} places or more loosely; quote it exactly"
            raise HunkApplyError(reason, code="too-large")
        found += others
    kept: list[Candidate] = []
    for each in sorted(found, key=lambda each: each.start):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _left_behind(text: str, hunk: Hunk, places: list[Place]) -> re.Match[str] | None:
    """Where the search stands with other white space, and is neither replaced nor the new text."""
    starts, results = [place.start for place in places], (hunk.new.strip(), "")
    for found in islice(_respaced(text, hunk.old), 2 * _MOST_PLACES):
        # A change of whole lines is cut down to those that differ, so it may only touch the match.
        above = bisect_right(starts, found.end() + 2 * ("\n" in hunk.old))
        is_changed = above and places[above - 1].end >= found.start()
        if not is_changed and found[0].strip() not in results and keeps_words(text, *found.span()):
            return found
    return None


def _respaced(text: str, old: str) -> Iterator[re.Match[str]]:
    """The matches of `old` if any white space may stand for its own, or between its tokens."""
    tokens = re.findall(r"\w+|\S", old)
    if not tokens or len(old) > _LONGEST_PATTERN:
        return iter(())
    pattern = re.escape(tokens[0])
    for last, token in pairwise(tokens):
        pattern += (r"\s+" if (last[-1] + token[0]).isalnum() else r"\s*") + re.escape(token)
    edge = r"(?=[ \t]*$|\r)" if old[-1] == "\n" else r"(?!\S)" * old[-1].isspace()
    return re.finditer(r"(?m)" + r"(?<!\S)" * old[0].isspace() + pattern + edge, text)
