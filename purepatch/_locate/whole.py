"""Finds the places that have all of a hunk's text, though not as whole lines byte for byte.

Lines are compared by their keys, which forgives all white space and typography at once. Each match
is then graded by what it needed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from .._hunk import LITERAL, Hunk
from .._rewrite.differences import INSIDE, differences
from .._source import LISTED_AT_LEAST, Source
from .._text import fold, imbalance, line_end, line_start, with_ending, without_ending
from .candidate import FITS, MADE, Candidate
from .quote import Quote

Span = tuple[int, int]

_ENOUGH = 64  # matches, if not all are wanted
_COMPARED_LINES = 100_000  # in the matches of one hunk: so many mean that it is ambiguous
# A position inside a name such as "max_size" or "max-size", or inside a number such as "1.5".
_IN_WORD = re.compile(r"(?<=\w)\w|(?<=[a-z]-)[a-z]|(?<=[a-z])-[a-z]|(?<=\d)\.\d|(?<=\d\.)\d")


def as_lines(
    source: Source, quote: Quote, stated: tuple[int, ...] = (), wants_all: bool = True
) -> list[Candidate]:
    """Of very many matches, these are the first ones and those near the `stated` lines."""
    keys = quote.keys
    if not keys:
        return []
    pivot, places = source.rarest_key(keys)
    if not places:
        return []
    most = max(_COMPARED_LINES // len(keys) if wants_all else 0, _ENOUGH)
    spans = source.some(_spans(source.plain, keys, pivot, places), most)
    for line in stated if len(spans) >= LISTED_AT_LEAST else ():
        near = source.near(places, line, quote.size)
        spans = sorted({*spans, *_spans(source.plain, keys, pivot, near)})
    return graded(source, quote.text, spans, FITS if quote.sign == "-" else MADE) if spans else []


def _spans(plain: str, keys: list[str], pivot: int, places: list[int]) -> Iterator[Span]:
    """The runs of lines that have `keys`, and the key `pivot` at one of `places`."""
    above, below, size = keys[:pivot][::-1], keys[pivot:], len(plain)
    for place in places:
        start = end = place
        for key in above:  # each loop steps over blank lines to the next one, which must be `key`
            found = ""
            while start and not found:
                at, start = start, plain.rfind("\n", 0, start - 1) + 1
                found = plain[start:at].strip()
            if found != key:
                break
        else:
            for key in below:
                found = ""
                while end < size and not found:
                    at, end = end, plain.find("\n", end) + 1 or size
                    found = plain[at:end].strip()
                if found != key:
                    break
            else:
                yield start, end


def graded(source: Source, wanted: str, spans: Iterable[Span], shows: str) -> list[Candidate]:
    """Each span is first grown over the blank lines that `wanted` has at its edges."""
    plain, sent = source.plain, fold(wanted).removesuffix("\n")
    blanks_above = sent.count("\n", 0, len(sent) - len(sent.lstrip()))
    blanks_below = sent.count("\n", len(sent.rstrip()))
    grades: dict[str, int] = {}  # many matches are alike
    matches = []
    for start, end in spans:
        lacked = blanks_above
        while lacked and start and plain[line_start(plain, start - 1) : start].isspace():
            start, lacked = line_start(plain, start - 1), lacked - 1
        for _ in range(blanks_below):
            if plain[end : line_end(plain, end)].isspace():
                end = line_end(plain, end)
        if (found := source.text[start:end]) not in grades:
            grades[found] = differences(wanted, found)
        matches.append(match := Candidate(start, end, grades[found], shows))
        match.lines_above = lacked
    return matches


def inside_lines(source: Source, block: Hunk, max_fuzz: int) -> list[Candidate]:
    """Where a block is only a part of the file's lines."""
    old, new = without_ending(block.old), without_ending(block.new)
    if not old.strip():
        return []
    text, ending = source.text, source.ending_at(0)
    if max_fuzz:
        old = with_ending(old, ending)
    if (first := next(places := source.occurrences(old), None)) is None:
        return []
    found = source.some(at for at in chain([first], places) if keeps_words(text, at, at + len(old)))
    if block.kind == LITERAL and block.old[-1] == "\n":  # the vendors' tools match its ending too
        found = source.some(source.occurrences(old + ending)) or found
    if found and _has_grown(text, found[0], old, new):
        return []
    return [Candidate(at, at + len(old), INSIDE) for at in found]


def _has_grown(text: str, at: int, old: str, new: str) -> bool:
    """Whether the block plainly means whole lines, and the file's last one has since grown."""
    end = at + len(old)
    rest = text[end : line_end(text, end)].strip()
    if not rest or text[line_start(text, at) : at].strip():
        return False
    if old[-1] == " " or sum(imbalance(old)) + old.count("<") > old.count(">"):
        return False  # it plainly stops inside its line
    if not new.strip() or new.count("\n") != old.count("\n"):
        return True
    if old[0] in " \t":
        return not re.match(r"#|//|/\*|--|<!--|;|\W+$", rest)  # more than a comment or punctuation
    return " " in old and re.match(r"\.\w|[-+*/%&|]+ ", rest) is not None  # the expression goes on


def keeps_words(text: str, start: int, end: int) -> bool:
    """Whether neither edge is inside a word or a decimal number."""
    return not (_IN_WORD.match(text, start) or _IN_WORD.match(text, end))
