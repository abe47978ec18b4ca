"""str_replace whose search is a regular expression. The replacement is literal."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, islice

from .._errors import PatchError
from .._explain.ambiguity import ambiguous
from .._explain.closest import no_match
from .._hunk import Place, Spliced
from .._source import Source
from .._text import BOM


def replace_pattern(content: str, pattern: str, new: str, replace_all: bool) -> Spliced:
    source, spans = Source(content), _spans(content, pattern)
    first = list(islice(spans, 2))
    if not first:
        raise no_match(source, pattern, None, "the pattern matches nothing")
    if len(first) > 1 and not replace_all:
        raise ambiguous(source, chain(first, spans), all_argument="replace_all")
    # An edit that spells out carriage returns means the line endings that it shows.
    is_as_sent = "\n" not in new or "\r" in new + pattern or "\r" not in content
    places = [
        Place(start, end, new if is_as_sent else new.replace("\n", source.ending_at(start)), 0, 0)
        for start, end in chain(first, spans)
    ]
    places[0].line, places[0].count = source.line_at(places[0].start), len(places)
    result = Spliced(content)
    result.make(places)
    result.outcomes = places[:1]
    return result


def _spans(content: str, pattern: str) -> Iterator[tuple[int, int]]:
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except (re.error, ValueError, OverflowError, RecursionError) as error:
        raise PatchError(f"the search is not a regular expression: {error}") from None
    # The pattern sees neither a BOM nor the CR of a line ending, unless it speaks of them.
    text = content if BOM in pattern or "feff" in pattern.lower() else content.removeprefix(BOM)
    crlfs = () if "\r" in pattern or "\\r" in pattern else re.finditer("\r\n", text)
    gone = array("q", (x.start() - count for count, x in enumerate(crlfs)))  # where each CR was
    for found in compiled.finditer(text.replace("\r\n", "\n") if gone else text):
        start, end = (len(content) - len(text) + at + bisect_left(gone, at) for at in found.span())
        yield start, end
