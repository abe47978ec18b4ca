"""The fast paths: hunks that stand exactly where they say, be it by number, order or uniqueness.

No line is split off to find them. Each path stops at the first hunk that needs more thought.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._model import NEXT, Hunk, Place
from .margin import with_margin
from .placeholders import stand_in

# These bound each search, so that a missing hunk does not cost a whole scan.
_LONG_LINE = 200
_LONG_GAP = 50_000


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


def in_order(
    text: str, hunks: Iterable[Hunk], cursor: int, line: int, anchors: tuple[str, ...]
) -> list[Place]:
    """Places hunks up to the first that is not the next match, after its exact anchors.

    They come after the text offset `cursor`, which is the start of the zero-based `line`, and
    after a hunk with these `anchors`.
    """
    places: list[Place] = []
    counted = cursor
    for hunk in hunks:
        lead, removed, added = hunk.lead, hunk.removed, hunk.added
        old = f"{lead}{removed}{hunk.trail}"
        if hunk.pick != NEXT or hunk.at_end or removed == added or not old:
            break
        if hunk.start is not None or hunk.longer or (anchors and hunk.anchors == anchors):
            break
        for anchor in (anchors := hunk.anchors):
            at = text.find(f"{anchor}\n", cursor, cursor + _LONG_GAP)
            if at < 0 or (at and text[at - 1] != "\n") or text.startswith(old, at):
                return places
            cursor = at + len(anchor) + 1
        at = text.find(old, cursor, cursor + _LONG_GAP + len(old))
        if at < 0 or (at and text[at - 1] != "\n"):
            break
        if removed and added and stand_in(old, added):
            break
        line += text.count("\n", counted, at)
        counted, cursor = at, at + len(old)
        start = at + len(lead)
        places.append(Place(start, start + len(removed), added, line, 0))
    return places


def one_by_one(text: str, blocks: Iterable[Hunk], max_fuzz: int) -> Iterator[tuple[Place, str]]:
    """Makes blocks up to the first that does not plainly match once. Gives the text after each."""
    counted = line = 0
    for block in blocks:
        old, new = block.removed, block.added
        if old[-1:] != "\n" or old == new or stand_in(old, new):
            return
        at = text.find(old)
        if at >= 0:
            if text.find(old, at + 1) >= 0:
                return
        elif max_fuzz and (indented := with_margin(text, old, new)):
            at, old, new = indented
        if at < 0 or (at and text[at - 1] != "\n"):
            return
        if at < counted:
            counted = line = 0
        line, counted = line + text.count("\n", counted, at), at
        place = Place(at, at + len(old), new, line, 0)
        if old != block.removed:
            place.strategy = "indentation"
        text = f"{text[:at]}{new}{text[place.end :]}"
        yield place, text
