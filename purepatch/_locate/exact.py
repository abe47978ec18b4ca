"""Walks through hunks that stand exactly where they say, be it by number, order or uniqueness.

No line is split off to find them. Each walk stops at the first hunk that needs the rules, such as
one with a no-break space, which a paste may have left. A property test holds it to what they give.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from .._hunk import LITERAL, Hunk, Place, Spliced
from .._look.neighbours import objection
from .._outline import block_end, has_block, is_last_definition
from .._text import NO_BREAK_SPACE, fold, keys_of, line_below, line_end, next_match, only_match
from .found import Found, NextPlace, Ruler

_LONG_GAP = 50_000  # bounds each search, so that a missing chunk does not cost a whole scan


def as_stated(
    text: str, hunks: Iterable[Hunk], end: int, line: int, offset: int, is_from_git: bool
) -> list[Place]:
    """Places hunks up to the first that is not `offset` lines from where it says.

    They come after the text offset `end`, which is the start of the zero-based `line`.
    """
    places: list[Place] = []
    at = end
    for hunk in hunks:
        lead, removed, added, trail = hunk.lead, hunk.removed, hunk.added, hunk.trail
        address, old = hunk.address, f"{lead}{removed}{trail}"
        stated, header = address.line, address.header
        if stated is None or not header or hunk.readings or removed == added:
            break
        if not (trail or added[-1:] in "\n") or old[-1:] != "\n":
            break
        at, line = line_below(text, at, stated + offset - line), stated + offset
        start = at + len(lead)
        if at < end or not text.startswith(old, at) or (start == end and (end or places)):
            break
        if not is_from_git and header[-1] != "@":  # git's heading is true, or else is history
            if text.rfind(header[header.find("@@ ", 3) + 3 :], 0, at) < 0:
                break
        if removed in added and may_be_made(text, at, old, f"{lead}{added}{trail}"):
            break
        end = start + len(removed)
        place = Place(start, end, added, line, offset)
        if offset or hunk.repairs:  # so it is not taken at its word
            if NO_BREAK_SPACE in added or (not is_from_git and objection(hunk, text, place)):
                break
        places.append(place)
    return places


def in_order(
    text: str, hunks: Iterable[Hunk], cursor: int, line: int, anchors: tuple[str, ...]
) -> list[Place]:
    """Places hunks up to the first that is not the next match, in its exact anchor's block.

    They come after the text offset `cursor`, which is the start of the zero-based `line`, and
    after a hunk with these `anchors`.
    """
    places: list[Place] = []
    ruler = Ruler(text, cursor, line)
    for hunk in hunks:
        lead, removed, added, trail = hunk.lead, hunk.removed, hunk.added, hunk.trail
        address, old = hunk.address, f"{lead}{removed}{trail}"
        if not address.onward or address.at_end or removed == added or not old:
            break
        if address.line is not None or hunk.readings or (anchors and address.anchors == anchors):
            break
        last, heading, anchors = cursor, None, address.anchors
        if anchors:
            heading = text.find(f"\n{anchors[0]}\n", cursor - (cursor > 0), cursor + _LONG_GAP) + 1
            if not heading or len(anchors) > 1 or text.startswith(old, heading):
                break
            if not cursor and text.startswith(anchors[0]):
                break
            cursor = heading + len(anchors[0]) + 1
        at = next_match(text, old, cursor, cursor + _LONG_GAP)
        if at < 0 or (at and text[at - 1] != "\n") or (not lead and at == last and at):
            break
        if heading is not None and at > cursor and block_end(text, heading, at) < at:
            if not may_leave_block(text, hunk, heading, at):
                break
        if removed in added and may_be_made(text, at, old, f"{lead}{added}{trail}"):
            break
        cursor, start = at + len(old), at + len(lead)
        place = NextPlace(start, start + len(removed), added, at, ruler)
        place.hunk, place.anchor = hunk, heading
        if NO_BREAK_SPACE in added or objection(hunk, text, place):
            break
        places.append(place)
    return places


def one_by_one(result: Spliced, blocks: Iterable[Hunk]) -> list[Place]:
    """Makes blocks in `result`, up to the first that does not plainly match once."""
    places: list[Place] = []
    text, ruler, last = result.text, Ruler(result.text), 0
    sought: list[str] = []
    for block in blocks:
        old, new = block.removed, block.added
        if block.address.line is not None or block.replace_all or block.readings or old == new:
            break
        if old in sought:  # it may be the same block, shown twice
            break
        sought.append(old)
        at = only_match(text, old)
        if at < 0 or not is_as_written(text, at, old, new, block.kind):
            break
        if at < last:  # the lines above the earlier places are about to change, so count them now
            for place in places:
                place.line = place.line
            ruler = Ruler(text)
        place = Found(at, at + len(old), new, at, ruler)
        if not is_plain(text, block, place):
            break
        ruler.text = result.text = text = f"{text[:at]}{new}{text[place.end :]}"
        result.rounds.append([place])
        places.append(place)
        last = at
    return places


def is_as_written(text: str, at: int, old: str, new: str, kind: str) -> bool:
    """Whether line endings and indentation play no part in a block's match."""
    before = text[at - 1 : at]
    if old[-1:] in "\n":
        return before in "\n"
    if kind != LITERAL or "\r" in text:
        return False
    return before not in (" ", "\t") or not (new[:1] in " \t" or "\n" in new)


def is_plain(text: str, block: Hunk, place: Place) -> bool:
    """Whether nothing speaks against the place of a block that matches exactly."""
    old, new = block.removed, block.added
    if NO_BREAK_SPACE in new or (old in new and may_be_made(text, place.start, old, new)):
        return False
    return objection(block, text, place) is None


def may_be_made(text: str, at: int, old: str, new: str) -> bool:
    """Whether `new` may stand around the match of `old`, which is a part of it."""
    if old not in new:
        return False
    around = text[max(at - 2 * len(new), 0) : at + 2 * len(new)]
    return trimmed_lines(new).rstrip() in trimmed_lines(around)


def may_leave_block(text: str, hunk: Hunk, anchor: int, at: int) -> bool:
    """Whether a match past its anchor's block is under the same line again, or has no rival."""
    if len(hunk.address.anchors) == 1:
        anchor = text.rfind("\n" + text[anchor : line_end(text, anchor)], anchor, at) + 1 or anchor
        if block_end(text, anchor, at) == at:
            return True
    if has_block(text, anchor) and not is_last_definition(text, anchor, at):
        return False
    end = min(block_end(text, anchor, at) + len(hunk.old), at)
    return has_nothing_like(text[line_end(text, anchor) : end], hunk, 2)


def has_nothing_like(stretch: str, hunk: Hunk, faults: int) -> bool:
    """Whether a stretch lacks more than `faults` lines of the hunk's context, or all of them."""
    keys = sorted(set(keys_of(hunk.lead + hunk.trail)), key=len, reverse=True)
    needed, stretch = min(len(keys), faults + 1), fold(stretch)
    return len(list(islice((key for key in keys if key not in stretch), needed))) == needed > 0


def trimmed_lines(text: str) -> str:
    """With LF endings, and no whitespace before them."""
    if " \n" in text or "\t\n" in text or "\r" in text:
        *lines, rest = text.split("\n")
        return "\n".join([*map(str.rstrip, lines), rest])
    return text
