"""No edit is made twice: a match of the old text may be only a part of the new."""

from __future__ import annotations

from .._text import count_lines, line_end, line_start
from .candidate import Candidate
from .exact import trimmed_lines
from .inside import keeps_words
from .quote import has_word
from .search import Search


def result_around(search: Search, match: Candidate) -> tuple[int, int] | None:
    """The offsets of the hunk's new text, if that stands around the match, trailing space aside."""
    hunk, text = search.hunk, search.source.text
    if match.faults or not search.max_fuzz or len(hunk.added) <= len(hunk.removed):
        return None
    old, new = trimmed_lines(text[match.start : match.end]), trimmed_lines(hunk.new)
    inset, reach = new.find(old), 2 * len(new)
    if inset < 0:
        return None
    before = trimmed_lines(text[max(match.start - reach, 0) : match.start])
    after = trimmed_lines(text[match.end : match.end + reach])
    while inset >= 0:
        above, below = new[:inset], new[inset + len(old) :]
        if has_word(above + below) and before.endswith(above) and after.startswith(below):
            start = len(before) - inset
            if _is_whole(before + old + after, start, start + len(new), above, below):
                start = match.start - inset
                return None if _is_a_tools_own(search, match) else (start, start + len(new))
        inset = new.find(old, inset + 1)
    return None


def _is_whole(text: str, start: int, end: int, above: str, below: str) -> bool:
    """Whether the words and lines that the new text adds are whole ones in the file."""
    if "\n" in above and text[line_start(text, start) : start].strip():
        return False
    if "\n" in below and below[-1] != "\n" and text[end : line_end(text, end)].strip():
        return False
    return keeps_words(text, start, end)


def _is_a_tools_own(search: Search, match: Candidate) -> bool:
    """Whether `diff` could have written this hunk for this very text."""
    hunk = search.hunk
    if not hunk.is_counted() or search.clues.line_of(match) != hunk.address.line:
        return False
    lead, trail = count_lines(hunk.lead), count_lines(hunk.trail)
    is_last = match.end == len(search.source.text)
    return (lead >= trail or not match.start) and (trail >= lead or is_last)
