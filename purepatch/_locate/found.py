"""The places of exact matches. What only a report needs of them is worked out when it asks."""

from __future__ import annotations

from functools import cached_property

from .._hunk import Hunk, Place
from .._outline import block_end
from .._text import Ruler, ending_at, with_ending


class Found(Place):
    """The place of a match at the offset `at`. Counting lines costs more than finding it did."""

    offset = 0

    def __init__(self, start: int, end: int, text: str, at: int, ruler: Ruler) -> None:
        self.start = start
        self.end = end
        self.text = text
        self._at = at
        self._ruler = ruler

    @cached_property
    def line(self) -> int:  # type: ignore[override]
        return self._ruler.line_at(self._at)


class NextPlace(Found):
    """V4A's choice. Whether it had others takes a search, which waits to be asked for."""

    hunk: Hunk
    anchor: int | None = None  # its offset

    @cached_property
    def warning(self) -> str:  # type: ignore[override]
        text, hunk, at, anchor = self._ruler.text, self.hunk, self._at, self.anchor
        old, new = (with_ending(side, ending_at(text, at)) for side in (hunk.old, hunk.new))
        limit = len(text) if anchor is None else block_end(text, anchor, len(text))
        other = text.find("\n" + old, at, max(limit, at) + len(old) - 1)
        if other >= 0:
            ours, theirs = self.line + 1, self.line + text.count("\n", at, other) + 2
            return f"it took the first of several matches, at line {ours}; line {theirs} is next"
        if new not in old and (made := text.rfind("\n" + new, anchor or 0, at)) >= 0:
            line = self.line - text.count("\n", made + 1, at) + 1
            return f"its new text is at line {line} too; was it sent twice?"
        return ""


def as_next(place: Place, hunk: Hunk, text: str, at: int, anchor: int | None) -> NextPlace:
    """For a V4A chunk that the rules have placed, whose match starts at the offset `at`."""
    chosen = NextPlace(place.start, place.end, place.text, at, Ruler(text, at, place.line))
    chosen.hunk, chosen.anchor, chosen.repairs = hunk, anchor, place.repairs
    return chosen
