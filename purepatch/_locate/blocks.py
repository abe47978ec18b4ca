"""The readings that only a block has: `...` for unchanged lines, and part of a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from .._errors import HunkApplyError, NoMatchError
from .._model import Hunk, Place
from .._source import MOST_LISTED, Source
from .._text import ending_at, line_end, line_start, with_ending, without_ending
from . import explain, ladder
from .careful import Locator
from .placeholders import refuse_placeholder
from .rewrite import Unclear, rewrite

_ELISION = r"(?m)^[ \t]*\.\.\.[ \t]*\r?\n"


def place_block(source: Source, hunk: Hunk, max_fuzz: int) -> Place:
    try:
        return Locator(source, max_fuzz).place(hunk)
    except NoMatchError as error:
        place = _elided(source, hunk, max_fuzz) or _inside_line(source, hunk, max_fuzz, error)
        if place is None:
            raise
        return place


def place_everywhere(text: str, hunk: Hunk) -> list[Place]:
    """A place for each match on the ladder. None of them overlap."""
    source = Source(text)
    found = ladder.matches(source, hunk.old, 0, MOST_LISTED)
    if len(found) >= MOST_LISTED:
        raise HunkApplyError(f"it matches {MOST_LISTED:,} places or more loosely; quote it exactly")
    refuse_placeholder(hunk.old, hunk.new)
    places, end = [], 0
    for match in found:
        if match.start >= end:
            line, end = source.line_at(match.start), match.end
            try:
                places.append(Place(*rewrite(text, hunk, match), line, 0))
            except Unclear as unclear:
                raise explain.no_match(source, hunk.old, line, unclear.reason) from None
    return places


def occurrences(text: str, fragment: str) -> Iterator[int]:
    """Every offset of `fragment`, overlapping ones too."""
    at = text.find(fragment)
    while at >= 0:
        yield at
        at = text.find(fragment, at + 1)


def _elided(source: Source, hunk: Hunk, max_fuzz: int) -> Place | None:
    olds, news = re.split(_ELISION, hunk.old), re.split(_ELISION, hunk.new)
    if len(olds) == 1 or len(olds) != len(news):
        return None
    places: list[Place] = []
    for old, new in zip(olds, news, strict=True):
        if old or new:
            places.append(Locator(source, max_fuzz).place(Hunk.block(old, new)))
    if not places:
        return None
    parts, end = [], places[0].start
    for place in places:
        if place.start < end:
            raise HunkApplyError("the pieces between its `...` lines are not in the file's order")
        parts += [source.text[end : place.start], place.text]
        end = place.end
    whole = Place(places[0].start, end, "".join(parts), places[0].line, 0)
    whole.strategy = "elision"
    return whole


def _inside_line(source: Source, hunk: Hunk, max_fuzz: int, error: NoMatchError) -> Place | None:
    text, old, new = source.text, without_ending(hunk.old), without_ending(hunk.new)
    if not old.strip() or isinstance(error.__cause__, Unclear):
        return None
    if "\n" in old and max_fuzz:
        old = with_ending(old, ending_at(text, 0))
    whole = (at for at in occurrences(text, old) if keeps_words(text, at, at + len(old)))
    first = list(islice(whole, 2))
    if not first:
        return None
    at = first[0]
    if _is_a_changed_line(text, at, old, new):
        return None
    new = with_ending(new, ending_at(text, at))
    if old in new and text.startswith(new, max(at - new.index(old), 0)):
        start = at - new.index(old)
        raise explain.already_applied(source, start, start + len(new))
    if (error.already_applied or error.__cause__) and new.strip():  # its new side is in the file
        return None
    if len(first) > 1:
        raise explain.ambiguous(source, first + source.some(whole), " inside lines")
    place = Place(at, at + len(old), new, source.line_at(at), 0)
    place.strategy = "inside-line"
    return place


def keeps_words(text: str, start: int, end: int) -> bool:
    """Whether neither edge is inside a word or a decimal number."""
    inside = re.compile(r"(?<=\w)\w|(?<=\d)\.\d|(?<=\d\.)\d")
    return not (inside.match(text, start) or inside.match(text, end))


def _is_a_changed_line(text: str, at: int, old: str, new: str) -> bool:
    """Whether the block plainly means whole lines, and the file's last one has since grown."""
    end = at + len(old)
    rest = text[end : line_end(text, end)].strip()
    if not rest or text[line_start(text, at) : at].strip():
        return False
    is_open = old[-1] == " " or sum(map(old.count, "([{<")) > sum(map(old.count, ")]}>"))
    if is_open:
        return False
    if not new.strip() or new.count("\n") != old.count("\n"):
        return True
    if old[0] in " \t":
        return not re.match(r"#|//|/\*|--|<!--|;|\W+$", rest)
    return " " in old and re.match(r"\.\w", rest) is not None
