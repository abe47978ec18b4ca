"""Finds lines that are in the file but for their whitespace or typography.

All of that is forgiven at once, by comparing keys. Each match is then graded by what it needed.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from .._source import Source
from .._text import BOM, fold, indent_of, key_of, line_end, line_start, split_lines
from .._text import without_ending as bare
from .candidate import BLANKS, ENDINGS, INDENT, TRAILING, TYPOGRAPHY, Candidate
from .quote import Quote

CROWDED = 64
_COMPARED_LINES = 100_000  # in the matches of one hunk: so many mean that it is ambiguous


def matches(source: Source, quote: Quote, wants_all: bool = True) -> list[Candidate]:
    """If there are `CROWDED` or more, they may be only the first of many."""
    keys = quote.keys
    if not keys:
        return []
    pivot, places = source.rarest_key(keys)
    if len(places) > CROWDED and not source.has_keys(keys):
        return []
    text, above, below = source.text, keys[:pivot][::-1], keys[pivot:]
    ends: dict[int, int] = {}

    def starts() -> Iterator[int]:
        for place in places:
            start = _walk_up(text, above, place)
            if start is not None and (end := _walk_down(text, below, place)):
                ends[start] = end
                yield start

    grades: dict[str, int] = {}
    listed = source.some(islice(starts(), max(wants_all * _COMPARED_LINES // len(keys), CROWDED)))
    return [graded(text, quote.text, start, ends[start], grades) for start in listed]


def match_at(source: Source, quote: Quote, line: int) -> Candidate | None:
    """The match that starts at a zero-based line, if there is one."""
    text = source.text
    if not quote.keys or line < 0:
        return None
    start = source.offset_of(line)
    for _ in range(_blank_edges(quote.text)[0]):
        if not key_of(text[start : line_end(text, start)]):
            start = line_end(text, start)
    if key_of(text[start : line_end(text, start)]) != quote.keys[0]:
        return None
    end = _walk_down(text, quote.keys, start)
    return None if end is None else graded(text, quote.text, start, end, {})


def graded(text: str, wanted: str, start: int, end: int, grades: dict[str, int]) -> Candidate:
    """The match, grown over the blank lines that `wanted` has at its edges."""
    before, after = _blank_edges(wanted)
    while before and start and not key_of(text[line_start(text, start - 1) : start]):
        start, before = line_start(text, start - 1), before - 1
    for _ in range(after):
        if not key_of(text[end : line_end(text, end)]):
            end = line_end(text, end)
    found = text[start:end]
    if found not in grades:
        grades[found] = _forgiven(split_lines(wanted), split_lines(found))
    candidate = Candidate(start, end, grades[found])
    candidate.lines_above = before
    return candidate


def _walk_up(text: str, keys: list[str], start: int) -> int | None:
    for key in keys:
        found = ""
        while start and not found:
            end, start = start, line_start(text, start - 1)
            found = key_of(text[start:end])
        if found != key:
            return None
    return start


def _walk_down(text: str, keys: list[str], end: int) -> int | None:
    for key in keys:
        found = ""
        while end < len(text) and not found:
            start, end = end, line_end(text, end)
            found = key_of(text[start:end])
        if found != key:
            return None
    return end


def _blank_edges(text: str) -> tuple[int, int]:
    """How many blank lines `text` starts and ends with."""
    text = fold(text).removesuffix("\n")
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return text.count("\n", 0, start), text.count("\n", end)


def _forgiven(sent: list[str], found: list[str]) -> int:
    forgiven = 0
    if [not key_of(line) for line in sent] != [not key_of(line) for line in found]:
        forgiven = BLANKS
        sent, found = list(filter(key_of, sent)), list(filter(key_of, found))
    for ours, theirs in zip(sent, found, strict=True):
        if ours == theirs:
            continue
        if ours.endswith("\r\n") != theirs.endswith("\r\n") or BOM in (ours[0], theirs[0]):
            forgiven |= ENDINGS
        ours, theirs = bare(ours).removeprefix(BOM), bare(theirs).removeprefix(BOM)
        if ours[len(ours.rstrip()) :] != theirs[len(theirs.rstrip()) :]:
            forgiven |= TRAILING
        if indent_of(ours.rstrip()) != indent_of(theirs.rstrip()):
            forgiven |= INDENT
        if ours.strip() != theirs.strip():
            forgiven |= TYPOGRAPHY
    return forgiven or ENDINGS * (sent != found)  # only the final newline differs
