"""The fast path: hunks that stand exactly where they say. No line is split off to find them."""

from __future__ import annotations

from collections.abc import Iterable

from .._model import Hunk, Place

_LONG_LINE = 200  # bounds each search, so that a missing hunk does not cost a whole scan


def as_stated(text: str, hunks: Iterable[Hunk], end: int, line: int, offset: int) -> list[Place]:
    """Places hunks up to the first that is not `offset` lines from where it says.

    They come after the text offset `end`, which is the start of the zero-based `line`.
    """
    places = []
    counted = end
    for hunk in hunks:
        if not hunk.is_plain or hunk.start is None:
            break
        lead, removed, expected = hunk.lead, hunk.removed, hunk.start + offset
        old = f"{lead}{removed}{hunk.trail}"
        at = text.find(old, end, end + (expected - line) * _LONG_LINE + len(old))
        if at < 0 or (at and text[at - 1] != "\n"):
            break
        line += text.count("\n", counted, at)
        if line != expected:
            break
        counted = at
        start = at + len(lead)
        end = start + len(removed)
        places.append(Place(start, end, hunk.added, line, offset))
    return places
