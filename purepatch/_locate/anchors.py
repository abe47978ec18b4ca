"""Follows a hunk's anchors: whole lines that stand somewhere before it."""

from __future__ import annotations

import re
from bisect import bisect_left

from .._source import Source
from .._text import indent_of, key_of, line_end, without_ending


def follow(source: Source, anchors: tuple[str, ...], cursor: int) -> int | None:
    """The offset of the last anchor's line, or None if one of them is missing."""
    found = None
    for anchor in anchors:
        places = source.lines_with(key_of(anchor))
        after = bisect_left(places, cursor if found is None else found + 1)
        ahead = places[after : after + 100]
        exact = (at for at in ahead if _line(source.text, at) == anchor)
        if ahead:
            found = next(exact, ahead[0])
        elif places and found is None:  # repeated from the last hunk, or out of order
            found = places[-1]
        else:
            return None
    return found


def scope_end(text: str, anchor: int) -> int:
    """Where the block that the line at `anchor` opens ends, going by indentation."""
    depth = len(indent_of(_line(text, anchor)))
    sibling = re.compile(rf"(?m)^[ \t]{{0,{depth}}}[^\s{{}})\]]")
    found = sibling.search(text, line_end(text, anchor))
    return found.start() if found else len(text)


def _line(text: str, start: int) -> str:
    return without_ending(text[start : line_end(text, start)])
