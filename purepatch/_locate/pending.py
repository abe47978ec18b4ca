"""Changes that are placed but not yet made.

Making each of many blocks at once would copy the text, and lose its index, for every one. So a
block is placed on the text as it was, and stays there if the changes cannot bear on it.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import groupby
from operator import attrgetter

from .._hunk import EXACT, Hunk, Place, spliced
from .._rewrite.compare import narrowed
from .._rewrite.differences import REPAIRS_FOR
from .._rewrite.lines import NEARBY
from .._source import Source
from .._text import (
    ends_mid_line,
    indent_of,
    keys_of,
    line_end,
    line_start,
    only_match,
    split_lines,
    starts_line,
)
from .place import Placed
from .quote import words_of

_CROWDED = 1000  # places of one line: checking more costs as much as making the changes
_WHOLE = ("exact", *REPAIRS_FOR[-1])  # a match of these kinds has each of the block's lines
_START = attrgetter("start")


def trimmed(text: str, place: Place) -> Place:
    """The change less the lines that it leaves as they are."""
    olds, news = split_lines(text[place.start : place.end]), split_lines(place.text)
    return Place(*narrowed(place.start, olds, news), place.line, 0)


class Pending:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.places: list[Place] = []  # in the order of the text
        self._growths: list[int] = []  # of each, in lines
        self._growth = 0
        self._written: set[str] = set()  # the keys of the lines that they leave, and their words

    def add(self, place: Place, growth: int) -> None:
        """Also corrects the place's line for the changes above it."""
        text, change = self.source.text, trimmed(self.source.text, place)
        start, end = change.start, change.end
        index = bisect_right(self.places, start, key=_START)
        place.line += self._growth - sum(self._growths[index:])  # blocks tend to come in order
        self._growth += growth
        self.places.insert(index, change)
        self._growths.insert(index, growth)
        lines = text[line_start(text, start) : start] + change.text
        if ends_mid_line(lines) or not starts_line(text, end):
            lines += text[end : line_end(text, end)]
        self._written.update(keys_of(lines), words_of(lines))
        if not change.text.strip():  # the lines on its two sides become neighbours
            self._written.update(keys_of(text[max(start - NEARBY, 0) : start])[-1:])

    def leaves_alone(self, block: Hunk, placed: Placed) -> bool:
        """Whether the block would find the same one place if the changes were made."""
        place, start, end = placed
        if block.address.line is not None or place.strategy not in _WHOLE:
            return False
        # A block that only adds may be made already, which the lines around its match would show.
        reach = len(block.added) if block.removed in block.added else -1
        if self._touches(start - reach, end + reach) or self._touches(place.start, place.end):
            return False
        has_no_new_match = self._has_no_new_match(block, start, end)
        if place.strategy in EXACT:
            return has_no_new_match or self._stays_single(block, start, end)
        if self._touches(start - NEARBY, end + NEARBY):
            if not _indents(block.added) <= _indents(block.removed):
                return False  # a new depth goes by the lines nearby, as they will be
        if len(kept := keys_of(block.added)) == 1 and kept[0] in keys_of(block.removed):
            return False  # whether it is made goes by how often that one line stands
        return has_no_new_match

    def _has_no_new_match(self, block: Hunk, start: int, end: int) -> bool:
        """A new match would have each part of the block, and would be near some change."""
        places, reach = self._places_of_a_part(block, start, end), 2 * (end - start)
        if not 0 < len(places) <= _CROWDED:
            return False
        return not any(self._touches(x - reach, x + reach) for x in places if not start <= x < end)

    def _places_of_a_part(self, block: Hunk, start: int, end: int) -> list[int]:
        """Of the block's rarest line or word that it has once, and that no change writes."""
        source, text = self.source, self.source.text
        if not (starts_line(text, start) and starts_line(text, end)):
            word, places = source.rarest_word(block.removed.strip())
            is_fit = word and word[0] not in self._written and block.removed.count(word[0]) == 1
            return places if is_fit else []
        keys, found = keys_of(block.removed), []
        for is_written, group in groupby(keys, self._written.__contains__):
            if not is_written:
                index, places = source.rarest_key(run := list(group))
                if keys.count(run[index]) == 1:
                    found.append(places)
        return min(found, key=len, default=[])

    def _stays_single(self, block: Hunk, start: int, end: int) -> bool:
        """Whether a copy of the text with the changes has one match. That spares the index."""
        made, quoted = spliced(self.source.text, self.places), self.source.text[start:end]
        is_as_sent = quoted == block.removed or block.removed not in made
        return is_as_sent and only_match(made, quoted) >= 0

    def _touches(self, start: int, end: int) -> bool:
        index = bisect_right(self.places, end, key=_START)
        return index > 0 and self.places[index - 1].end >= start


def _indents(text: str) -> set[str]:
    return {indent_of(line) for line in text.split("\n") if line.strip()}
