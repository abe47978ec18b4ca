"""replace_all: a literal search, made at each of its matches."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise

from .._errors import HunkApplyError
from .._hunk import Hunk, Place
from .._look.neighbours import objection
from .._source import MOST_LISTED
from . import applied, whole
from .candidate import Candidate
from .exact import trimmed_lines
from .place import change_at, place_hunk
from .search import Search, means_lines

_MOST_PLACES = 10_000  # that are kept apart, for an exact diff and a look at each
_LONGEST_PATTERN = 2000  # characters of a search, to look for it with other whitespace


def replacements(search: Search) -> list[Place]:
    """The first of them has their count, and the repairs that any needed."""
    text, hunk = search.source.text, search.hunk
    if hunk.old and (count := text.count(hunk.old)) > _MOST_PLACES and _is_plain(text, hunk, count):
        start = text.find(hunk.old)
        places = [Place(start, len(text), text[start:].replace(hunk.old, hunk.new), 0, 0)]
    else:
        count = len(places := _places(search))
        if search.max_fuzz and (left := _left_behind(text, hunk, places)):
            line = search.source.line_at(left.start()) + 1
            why = f"line {line} has the old text with other white space"
            # A model cannot see white space at the end of a line. Any other, it may have.
            if left[0] != hunk.old.strip() and trimmed_lines(left[0]) == hunk.old.strip():
                advice = "change it in an edit of its own first"
                raise HunkApplyError(f"{why}; {advice}", code="ambiguous")
            places[0].warning = f"{why}, and was left as it is"
    if hunk.expected is not None and hunk.expected != count:
        raise HunkApplyError(
            f"the call expects {hunk.expected:,} matches, and the file has {count:,}",
            code="ambiguous" if count > hunk.expected else "no-match",
        )
    places[0].line, places[0].count = search.source.line_at(places[0].start), count
    return places


def _places(search: Search) -> list[Place]:
    if not (search.hunk.old and (found := _matches(search))):
        return [place_hunk(search)[0]]
    places = [change_at(search, each) for each in found]
    applied.check_changes(search, found, places)
    for place in places:
        if error := objection(search.hunk, search.source.text, place):
            raise error
    first = places[0]
    first.strategy = first.repairs[-1] if first.repairs else "exact"
    first.repairs = tuple(dict.fromkeys(word for place in places for word in place.repairs))
    return places


def _is_plain(text: str, hunk: Hunk, count: int) -> bool:
    """Whether `str.replace` gives what one change at a time would, and in far less memory."""
    old, new = hunk.old, hunk.new
    if "\n" in old + new or new[:1].isspace():
        return False  # line endings and indentation may play a part
    if old in new and text.count(new) * new.count(old) >= count:
        return False  # it may be made already
    if not old.isalnum() and sum(1 for _ in _respaced(text, old)) > count:
        return False
    word = re.escape(old)  # a pattern that starts with its text is the quickest to scan for
    edges = (old[-1], r"\w"), (old[0], rf"(?<=\w{word})")
    in_a_word = "|".join(goes_on for edge, goes_on in edges if re.match(r"\w", edge))
    return not (in_a_word and re.search(f"{word}(?:{in_a_word})", text))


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
        others = whole.as_lines(source, search.old)
        if len(others) >= MOST_LISTED and len(found) < MOST_LISTED:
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
        if not is_changed and found[0].strip() not in results:
            if whole.keeps_words(text, *found.span()):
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
    if old[0].isspace():
        pattern = r"(?<!\S)" + pattern
    if old[-1].isspace():
        pattern += r"(?=[ \t]*$|\r)" if old[-1] == "\n" else r"(?!\S)"
    return re.finditer(pattern, text, re.MULTILINE)
