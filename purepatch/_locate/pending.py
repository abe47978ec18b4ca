"""A text with changes that are placed but not yet made.

Making each at once would copy the text, and lose its index, for every block.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import groupby

from .._hunk import Hunk, Place, spliced
from .._rewrite.compare import common_edges
from .._rewrite.lines import NEARBY
from .._source import Source
from .._text import indent_of, keys_of, line_end, line_start
from .place import Placed
from .quote import words_of

_CROWDED = 1000  # places of one line: checking more costs as much as making the changes
# A match of these kinds has each of the block's lines.
_EXACT = ("exact", "line-endings")
_WHOLE = (*_EXACT, "trailing-whitespace", "indentation", "blank-lines", "typography", "inside-line")


def trimmed(text: str, place: Place) -> Place:
    """The change less the lines that it leaves as they are."""
    olds, news = text[place.start : place.end].split("\n"), place.text.split("\n")
    if olds[-1] or news[-1]:
        olds, news = (
            [line + "\n" for line in olds[:-1]] + olds[-1:],
            [line + "\n" for line in news[:-1]] + news[-1:],
        )
        width = 0
    else:
        del olds[-1], news[-1]
        width = 1
    head, tail = common_edges(olds, news)
    above = sum(map(len, olds[:head])) + head * width
    below = sum(map(len, olds[len(olds) - tail :])) + tail * width
    kept = place.text[above : len(place.text) - below]
    return Place(place.start + above, place.end - below, kept, place.line, 0)


def _indents(text: str) -> set[str]:
    return {indent_of(line) for line in text.split("\n") if line.strip()}


class Pending:
    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self.places: list[Place] = []  # in the order of the text
        self._starts: list[int] = []
        self._growths: list[int] = []  # in lines
        self._growth = 0
        self._written: set[str] = set()  # the keys of the lines that the changes leave
        self._words: set[str] = set()  # and their words

    def add(self, place: Place) -> int:
        """Returns by how many lines the change makes the text longer."""
        text = self.source.text
        change = trimmed(text, place)
        index = bisect_right(self._starts, change.start)
        growth = change.text.count("\n") - text.count("\n", change.start, change.end)
        place.line += self._growth - sum(self._growths[index:])  # blocks tend to come in order
        self._growth += growth
        self.places.insert(index, change)
        self._starts.insert(index, change.start)
        self._growths.insert(index, growth)
        before, after = line_start(text, change.start), change.end
        if (
            change.text[-1:] not in "\n"
            or before < change.start
            or text[after - 1 : after] not in "\n"
        ):
            after = line_end(text, after)
        left = text[before : change.start] + change.text + text[change.end : after]
        self._written.update(keys_of(left))
        self._words.update(words_of(left))
        if not change.text.strip():  # the lines on its two sides become neighbours
            self._written.update(keys_of(text[max(change.start - NEARBY, 0) : change.start])[-1:])
        return growth

    def leaves_alone(self, block: Hunk, placed: Placed) -> bool:
        """Whether the block would find the same one place if the changes were made."""
        place, start, end = placed
        text = self.source.text
        if block.address.line is not None or place.strategy not in _WHOLE:
            return False
        if self._touches(start + 1, end - 1) or self._touches(place.start, place.end):
            return False
        if block.removed in block.added and self._touches(
            start - len(block.added), end + len(block.added)
        ):
            return False  # its result may be standing by then
        if place.strategy not in _EXACT and self._touches(start - NEARBY, end + NEARBY):
            if not _indents(block.added) <= _indents(block.removed):
                return False  # a new depth goes by the lines nearby, as they will be
        if place.strategy not in _EXACT and len(kept := keys_of(block.added)) == 1:
            if kept[0] in keys_of(block.removed):
                return False  # whether it is made goes by how often that one line stands
        is_lines = text[start - 1 : start] in "\n" and text[end - 1] == "\n"
        others = self._other_lines(block) if is_lines else self._other_words(block)
        if others is not None and len(others) <= _CROWDED:
            reach = 2 * (end - start)
            if not any(self._touches(x - reach, x + reach) for x in others if not start <= x < end):
                return True
        if place.strategy not in _EXACT:
            return False
        made, quoted = spliced(text, self.places), text[start:end]
        is_once = made.find(quoted, made.find(quoted) + 1) < 0
        return is_once and (quoted == block.removed or block.removed not in made)

    def _other_lines(self, block: Hunk) -> list[int] | None:
        """The places of a line that a new match would need, and that no change has written."""
        quoted = keys_of(block.removed)
        runs = (
            list(run) for is_new, run in groupby(quoted, self._written.__contains__) if not is_new
        )
        choices = [(*self.source.rarest_key(run), run) for run in runs]
        if not choices:
            return None
        index, places, run = min(choices, key=lambda choice: len(choice[1]))
        return places if quoted.count(run[index]) == 1 else None

    def _other_words(self, block: Hunk) -> list[int] | None:
        """The same of a word, for a block that is only a part of its lines."""
        word = self.source.rarest_word(block.removed.strip()) if self.source.has_index else None
        if not word or word[0] in self._words or block.removed.count(word[0]) > 1:
            return None
        return self.source.places_of(word[0])

    def _touches(self, start: int, end: int) -> bool:
        index = bisect_right(self._starts, end)
        return index > 0 and self.places[index - 1].end >= start
