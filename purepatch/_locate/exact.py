"""The first step for a diff: hunks that stand exactly where they say, by number or by order.

No line is split off to find them. Each walk stops at the first hunk that needs the rules, such as
one with a no-break space, which a paste may have left. A property test holds it to what they give.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from .._hunk import Hunk, Place
from .._look.neighbours import objection
from .._outline import block_end, has_block, is_last_definition
from .._text import (
    NO_BREAK_SPACE,
    Ruler,
    ends_mid_line,
    fold,
    keys_of,
    line_below,
    line_end,
    next_match,
)
from .found import NextPlace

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
        if not old or old[-1] != "\n" or (not trail and ends_mid_line(added)):
            break  # it quotes nothing, or speaks of the file's final newline
        at, line = line_below(text, at, stated + offset - line), stated + offset
        start = at + len(lead)
        if at < end or not text.startswith(old, at) or (start == end and (end or places)):
            break  # it is not there, or it meets the last change
        if not is_from_git and header[-1] != "@":  # git's heading is true, or else is history
            heading = header[header.find("@@ ", 3) + 3 :]
            if text.rfind(heading, 0, at) < 0:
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
    """Places V4A's chunks up to the first that is not the next match, in its exact anchor's block.

    They come after the text offset `cursor`, which is the start of the zero-based `line`, and
    after a chunk with these `anchors`.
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
        last_end, heading, anchors = cursor, None, address.anchors
        if anchors:
            heading = text.find(f"\n{anchors[0]}\n", cursor - (cursor > 0), cursor + _LONG_GAP) + 1
            if not heading or len(anchors) > 1 or text.startswith(old, heading):
                break
            if not cursor and text.startswith(anchors[0]):  # the search skips the file's first line
                break
            cursor = heading + len(anchors[0]) + 1
        at = next_match(text, old, cursor, cursor + _LONG_GAP)
        if at < 0 or (at and (text[at - 1] != "\n" or (at == last_end and not lead))):
            break  # it is not there as whole lines, or it meets the last change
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


def may_be_made(text: str, at: int, old: str, new: str) -> bool:
    """Whether `new` holds `old`, and may already stand around the match of `old` at `at`."""
    if old not in new or not text:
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
    lacked = islice((key for key in keys if key not in stretch), needed)
    return needed > 0 and len(list(lacked)) == needed


def trimmed_lines(text: str) -> str:
    """With LF endings, and no whitespace before them."""
    if " \n" in text or "\t\n" in text or "\r" in text:
        *lines, rest = text.split("\n")
        return "\n".join([*map(str.rstrip, lines), rest])
    return text
