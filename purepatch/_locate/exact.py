"""Shortcuts for hunks that stand exactly where they say, be it by number, order or uniqueness.

No line is split off to find them. Each stops at the first hunk that needs more thought, and a
property test holds it to what the general path gives.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from .._hunk import Hunk, Place
from .._look.placeholders import stand_in
from .._text import NO_BREAK_SPACE, ending_at, fold, keys_of, line_end, with_ending
from .outline import block_end

# These bound each search, so that a missing hunk does not cost a whole scan.
_LONG_LINE = 200
_LONG_GAP = 50_000
_DRIFT = 8_000  # characters that a file may have gained or lost between two hunks


class NextPlace(Place):
    """V4A's choice. Whether it had others takes a search, which waits to be asked for."""

    offset = 0

    def __init__(
        self, start: int, end: int, text: str, line: int, match: tuple[str, Hunk, int, int | None]
    ) -> None:
        self.start = start
        self.end = end
        self.text = text
        self.line = line
        self._match = match  # the whole text, the hunk, its offset, and the anchor's

    @cached_property
    def warning(self) -> str:  # type: ignore[override]
        text, hunk, at, anchor = self._match
        old, new = (with_ending(side, ending_at(text, at)) for side in (hunk.old, hunk.new))
        limit = len(text) if anchor is None else block_end(text, anchor, len(text))
        other = text.find("\n" + old, at, max(limit, at) + len(old) - 1)
        if other < 0:
            made = text.rfind("\n" + new, anchor or 0, at) if new not in old else -1
            line = self.line - text.count("\n", made + 1, at) + 1
            return f"its new text is at line {line} too; was it sent twice?" * (made >= 0)
        line = self.line + text.count("\n", at, other) + 2
        return f"it took the first of several matches, at line {self.line + 1}; line {line} is next"


def as_stated(text: str, hunks: Iterable[Hunk], end: int, line: int, offset: int) -> list[Place]:
    """Places hunks up to the first that is not `offset` lines from where it says.

    They come after the text offset `end`, which is the start of the zero-based `line`.
    """
    places: list[Place] = []
    counted = end
    for hunk in hunks:
        lead, removed, added, trail = hunk.lead, hunk.removed, hunk.added, hunk.trail
        address, old = hunk.address, f"{lead}{removed}{trail}"
        expected = address.line
        if expected is None or not address.header or hunk.readings or removed == added:
            break
        if old[-1:] != "\n" or not (trail or added[-1:] in "\n"):
            break
        expected += offset
        at = text.find(old, end, end + (expected - line) * _LONG_LINE + len(old))
        if at < 0 or (at and text[at - 1] != "\n"):
            break
        line += text.count("\n", counted, at)
        counted, start = at, at + len(lead)
        if line != expected or start == end > 0 or (not start and places):
            break
        if offset and (NO_BREAK_SPACE in added or has_twin_near(text, old, at, offset)):
            break
        if removed in added and old in (new := f"{lead}{added}{trail}"):
            if may_be_made(text, new, at):
                break
        end = start + len(removed)
        places.append(Place(start, end, added, line, offset))
    return places


def in_order(
    text: str, hunks: Iterable[Hunk], cursor: int, line: int, anchors: tuple[str, ...]
) -> list[Place]:
    """Places hunks up to the first that is not the next match, in its exact anchor's block.

    They come after the text offset `cursor`, which is the start of the zero-based `line`, and
    after a hunk with these `anchors`.
    """
    places: list[Place] = []
    counted = cursor
    for hunk in hunks:
        lead, removed, added, trail = hunk.lead, hunk.removed, hunk.added, hunk.trail
        address, old = hunk.address, f"{lead}{removed}{trail}"
        if not address.onward or address.at_end or removed == added or not old:
            break
        if address.line is not None or hunk.readings or (anchors and address.anchors == anchors):
            break
        last, heading = cursor, None
        for anchor in (anchors := address.anchors):
            heading = text.find(f"\n{anchor}\n", cursor - (cursor > 0), cursor + _LONG_GAP) + 1
            if (
                not heading
                or text.startswith(old, heading)
                or (not cursor and text.startswith(anchor))
            ):
                return places
            cursor = heading + len(anchor) + 1
        at = text.find(old, cursor, cursor + _LONG_GAP + len(old))
        if at < 0 or (at and text[at - 1] != "\n") or (not lead and at == last and at):
            break
        if heading is not None and at > cursor and block_end(text, heading, at) < at:
            if not may_leave_block(text, hunk, heading, at):
                break
        if NO_BREAK_SPACE in added or (removed and added and stand_in(old, added)):
            break
        if removed in added and old in (new := f"{lead}{added}{trail}"):
            if may_be_made(text, new, at):
                break
        line += text.count("\n", counted, at)
        counted, cursor, start = at, at + len(old), at + len(lead)
        places.append(
            NextPlace(start, start + len(removed), added, line, (text, hunk, at, heading))
        )
    return places


def one_by_one(text: str, blocks: Iterable[Hunk], max_fuzz: int) -> Iterator[tuple[Place, str]]:
    """Makes blocks up to the first that does not plainly match once. Gives the text after each."""
    counted = line = 0
    for block in blocks:
        old, new = block.removed, block.added
        if block.address.line is not None or block.replace_all or old[-1:] != "\n":
            return
        if block.readings:
            return
        at = only_match(text, old, new)
        if at < 0 and max_fuzz and not block.address.onward and not counted + line:
            from .margin import with_margin

            at, old, new = with_margin(text, old, new) or (at, old, new)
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


def only_match(text: str, old: str, new: str) -> int:
    """The offset of `old`, if it stands once and nothing speaks against `new` there; or -1."""
    at = text.find(old)
    if at < 0 or text.find(old, at + 1) >= 0 or not is_ordinary(old, new):
        return -1
    return -1 if old in new and may_be_made(text, new, at) else at


def is_ordinary(old: str, new: str) -> bool:
    """Whether `new` can be written as it is: it is no placeholder, and no paste has spoilt it."""
    return old != new and NO_BREAK_SPACE not in new and not stand_in(old, new)


def may_be_made(text: str, new: str, at: int) -> bool:
    return trimmed_lines(new) in trimmed_lines(text[max(at - 2 * len(new), 0) : at + 2 * len(new)])


def trimmed_lines(text: str) -> str:
    """With LF endings, and no whitespace before them."""
    if " \n" in text or "\t\n" in text or "\r" in text:
        *lines, rest = text.split("\n")
        return "\n".join([*map(str.rstrip, lines), rest])
    return text


def has_twin_near(text: str, old: str, at: int, offset: int) -> bool:
    """Whether `old` also stands within a drift of `at`, or on the way to its stated line."""
    stated = at - offset * _LONG_LINE  # at the furthest
    first, last = max(min(at, stated) - _DRIFT, 0), max(at, stated) + _DRIFT
    return text.find(old, first) != at or text.find(old, at + 1, last) >= 0


def may_leave_block(text: str, hunk: Hunk, anchor: int, at: int) -> bool:
    """Whether a match past its anchor's block is under the same line again, or has no rival."""
    after = line_end(text, anchor)
    again = text.rfind("\n" + text[anchor:after], anchor, at) + 1
    if again and len(hunk.address.anchors) == 1 and block_end(text, again, at) == at:
        return True
    return has_nothing_like(
        text[after : min(block_end(text, anchor, at) + len(hunk.old), at)], hunk
    )


def has_nothing_like(stretch: str, hunk: Hunk, faults: int = 2) -> bool:
    """Whether a stretch lacks more than `faults` lines of the hunk's context, or all of them."""
    keys = sorted(set(keys_of(hunk.lead + hunk.trail)), key=len, reverse=True)
    needed, stretch = min(len(keys), faults + 1), fold(stretch)
    return len(list(islice((key for key in keys if key not in stretch), needed))) == needed > 0
