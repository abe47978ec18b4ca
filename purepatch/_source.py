"""A text to search, by offset or by line, without splitting it.

Searches scan the text itself until they have cost about as much as an index of its lines would,
and use that index from then on. So one hunk is quick, and many hunks are not quadratic.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, islice, pairwise
from typing import TypeVar

from ._text import (
    Ruler,
    ending_at,
    ends_mid_line,
    fold,
    indent_of,
    key_of,
    line_below,
    line_end,
    line_start,
    starts_line,
)

_SCANS_BEFORE_INDEX = 24
_STEP_COST = 400  # characters that C scans while Python checks one line
_OVERHEAD = 1000  # characters, so that a short text earns no index from a few steps
_PART = 30_000  # characters that are indexed at a time, which keeps memory low and the cache warm
_FEW = 3  # places of a line
MOST_LISTED, LISTED_AT_LEAST = 30_000, 21  # matches, for all of a text's hunks and for each
_INNER_WORD = r"(?<=\W)\w+(?=\W)"  # it is a whole word wherever the text around it stands

T = TypeVar("T")


def squeezed(text: str, keeps_lines: bool = False) -> bytes:
    """Without white space and commas, which a formatter may add or take away."""
    dropped = b" \t\r," if keeps_lines else b" \t\r,\n"
    return fold(text).encode("utf-8", "surrogatepass").translate(None, dropped)


class Source(Ruler):
    # Costly work for refusals is counted and rationed, so that many failures are not quadratic.
    word_scans = layout_scans = misses = ambiguities = locations = 0
    _listed = 0
    _spent = 0  # characters scanned
    _ending = (0, -1, "")  # the stretch of a line that was last asked about, and its ending
    _index: _Index | None = None

    def __init__(self, text: str, fragments: Sequence[str] = ()) -> None:
        """`fragments` will be sought inside lines. Their words are indexed along with the lines."""
        super().__init__(text)
        self.has_cr = "\r" in text
        self._fragments = fragments
        self._places: dict[str, list[int]] = {}  # of the keys that have been looked up
        self._indents: dict[str, set[str]] = {}

    @cached_property
    def plain(self) -> str:
        """With plain quotes and dashes, at the same offsets. Its stripped lines are keys."""
        return fold(self.text)

    @cached_property
    def with_lf(self) -> str:
        return self.text.replace("\r\n", "\n")

    @cached_property
    def squeezed(self) -> bytes:
        return squeezed(self.text)

    @cached_property
    def squeezed_starts(self) -> list[int]:
        """Where each line starts in `squeezed`."""
        return list(accumulate(map(len, squeezed(self.text, True).split(b"\n")), initial=0))

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        """The offsets of each word that is whole in one of the fragments."""
        places: dict[str, list[int]] = {
            word: [] for each in self._fragments for word in re.findall(_INNER_WORD, each)
        }
        for found in re.finditer(r"\w+", self.text if places else ""):
            if found[0] in places:
                places[found[0]].append(found.start())
        return places

    def ending_at(self, position: int) -> str:
        """As `_text.ending_at`, but a long line is not searched again for each place in it."""
        if not self._ending[0] <= position < self._ending[1]:
            self._ending = (position, line_end(self.text, position), ending_at(self.text, position))
        return self._ending[2]

    def line_at(self, position: int) -> int:
        if self._index:
            return bisect_right(self._index.starts, position) - 1
        self._spent += abs(position - self.known)
        return Ruler.line_at(self, position)

    def offset_of(self, line: int) -> int:
        """Where a zero-based line starts; the end of the text if there are fewer lines."""
        text = self.text
        if line <= 0:
            return 0
        if self._index:
            return self._index.starts[line] if line < len(self._index.starts) else len(text)
        position, above = self.known, self.known_line
        while above >= line:  # leap back past it, by a guess at the length of the lines
            position = line_start(text, max(position - 48 * (above - line + 1), 0))
            above = self.line_at(position)
        if (start := line_below(text, position, min(line - above, len(text) + 1))) < 0:
            self._spend(len(text) - position)
            return len(text)
        self.known, self.known_line = start, line
        self._spend(start - position)
        return start

    def rows(self, first: int, last: int) -> str:
        """The zero-based lines from `first` up to `last`."""
        return self.text[self.offset_of(first) : self.offset_of(last)]

    def indent_at(self, start: int) -> str:
        return indent_of(self.text[start : line_end(self.text, start)])

    def line_count(self) -> int:
        return self.line_at(len(self.text)) + ends_mid_line(self.text)

    def holds(self, lines: str, at: int) -> bool:
        """Whether `lines` stand whole at the offset `at`."""
        text = self.text
        if not (text.startswith(lines, at) and starts_line(text, at)):
            return False
        return lines.endswith("\n") or at + len(lines) == len(text)

    def matches(
        self, lines: str, first: int = 0, last: int | None = None, backwards: bool = False
    ) -> Iterator[int]:
        """The offsets from `first` to `last` where `lines` stand whole, overlapping ones too."""
        text = self.text
        room = len(text) - len(lines)
        last = room if last is None else min(last, room)
        if lines[-1:] != "\n":  # only the file's last line may lack its ending
            first = max(first, room)
        if not 0 <= first <= last:
            return
        if self._index and last - first > 8 * _STEP_COST:
            places, inset = self._rarest_line(lines)
            low, high = bisect_left(places, first + inset), bisect_right(places, last + inset)
            if (high - low) * _STEP_COST < last - first:
                starts = [place - inset for place in places[low:high]][:: -1 if backwards else 1]
                yield from (start for start in starts if self.holds(lines, start))
                return
        self._spend(last - first)
        at_top = first == 0 and text.startswith(lines)
        if at_top and not backwards:
            yield 0
        needle, low, high = "\n" + lines, max(first - 1, 0), last + len(lines)
        while (at := (text.rfind if backwards else text.find)(needle, low, high)) >= 0:
            yield at + 1
            low, high = (low, at + len(lines)) if backwards else (at + 1, high)
        if at_top and backwards:
            yield 0

    def occurrences(self, fragment: str) -> Iterator[int]:
        """Where `fragment` stands, in whole lines or not, overlapping matches too."""
        text = self.text
        if self._index and (found := self._rarest_part(fragment)):
            places, inset = found
            if len(places) * _STEP_COST < len(text):
                starts = (place - inset for place in places if place >= inset)
                yield from (start for start in starts if text.startswith(fragment, start))
                return
        self._spend(len(text))
        at = text.find(fragment)
        while at >= 0:
            yield at
            at = text.find(fragment, at + 1)

    def _rarest_part(self, fragment: str) -> tuple[list[int], int] | None:
        """The places of a line or a word that is whole in `fragment`, and its offset in that."""
        first, last = fragment.find("\n") + 1, fragment.rfind("\n") + 1
        if fragment[first:last].strip():
            places, inset = self._rarest_line(fragment[first:last])
            return places, first + inset
        word, places = self.rarest_word(fragment)
        return word and (places, word.start())

    def rarest_word(self, fragment: str) -> tuple[re.Match[str] | None, list[int]]:
        """Of the words that are whole in `fragment`, and its offsets. None without an index."""
        known = self._words if self._index else {}
        words = [word for word in re.finditer(_INNER_WORD, fragment) if word[0] in known]
        rarest = min(words, key=lambda word: len(known[word[0]]), default=None)
        return rarest, known[rarest[0]] if rarest else []

    def _rarest_line(self, lines: str) -> tuple[list[int], int]:
        """The places of the rarest line of `lines`, and how far into `lines` it starts."""
        rows = fold(lines).split("\n")
        keys = list(map(str.strip, rows))
        best, places = self.rarest_key(list(filter(None, keys)) or [""])
        number = next(islice(compress(count(), keys), best, None), 0)
        return places, len("".join(rows[:number])) + number

    def rarest_key(self, keys: list[str]) -> tuple[int, list[int]]:
        """Which of a run of keys is likely to be rarest, and the offsets of the lines that have it.

        Lines that the next key does not follow may be left out.
        """
        best = keys.index(max(keys, key=len))
        places = self.lines_with(keys[best])
        if len(places) <= 1 or not self._index:
            return best, places
        for number, key in enumerate(keys):
            if len(places) > 1 and len(others := self.lines_with(key)) < len(places):
                best, places = number, others
        if len(places) > _FEW:  # in repetitive text, pairs of lines are rarer
            for number, (key, following) in enumerate(pairwise(keys)):
                if len(others := self._index.followers(key).get(following, [])) < len(places):
                    best, places = number, others
        return best, places

    def lines_with(self, key: str) -> list[int]:
        """The offsets of the lines whose key is `key`."""
        if key not in self._places:
            self._places[key] = self._index.lines_with(key) if self._index else self._scan(key)
        return self._places[key]

    def _scan(self, key: str) -> list[int]:
        plain, places, end = self.plain, [], 0
        while end < len(plain) and (at := plain.find(key, end)) >= 0:
            start, end = plain.rfind("\n", 0, at) + 1, plain.find("\n", at) + 1 or len(plain)
            self._spent += _STEP_COST
            if plain[start:end].strip() == key:
                places.append(start)
                if len(places) * _STEP_COST > len(plain) + _PART:  # an index is quicker
                    self._index = _Index(plain)
                    return self._index.lines_with(key)
        self._spend(len(plain))
        return places

    def has_line(self, line: str) -> bool:
        """Whether a line has the key and the indentation of this one."""
        if (key := key_of(line)) not in self._indents:
            self._indents[key] = set(map(self.indent_at, self.lines_with(key)))
        return indent_of(line) in self._indents[key]

    def lines_holding(self, fragment: str) -> Iterator[int]:
        text, position = self.text, 0
        self._spend(len(text))
        while position < len(text) and (at := text.find(fragment, position)) >= 0:
            yield line_start(text, at)
            position = line_end(text, at)

    def near(self, places: list[int], line: int, size: int) -> list[int]:
        """Those of `places` that a run of `size` lines may hold, if it starts near `line`."""
        first, last = self.offset_of(line - size), self.offset_of(line + 2 * size)
        return places[bisect_left(places, first) : bisect_left(places, last)]

    def some(self, found: Iterator[T], most: int = MOST_LISTED) -> list[T]:
        """Up to `most` of `found`; fewer once the lists for this text are too long to be of use."""
        listed = list(islice(found, max(min(MOST_LISTED - self._listed, most), LISTED_AT_LEAST)))
        self._listed += len(listed)
        return listed

    def lines_matching(self, lines: str) -> list[int]:
        return [self.line_at(at) for at in self.some(self.matches(lines))] if lines else []

    def expect(self, searches: int) -> None:
        """So many searches are to come, which earn an index before they have been made."""
        self._spend(searches * (len(self.text) + _OVERHEAD))

    def _spend(self, characters: int) -> None:
        self._spent += characters
        if self._spent > _SCANS_BEFORE_INDEX * (len(self.text) + _OVERHEAD) and not self._index:
            self._index = _Index(self.plain)


class _Index:
    """The lines that have each key, as a chain: a list for every key would cost far more."""

    def __init__(self, plain: str) -> None:
        self.starts = array("q", [0])  # of every line
        self._plain = plain
        self._last: dict[str, int] = {}  # the last line with each key
        self._earlier = array("q")  # for each line, the one before it with its key, or -1
        self._followers: dict[str, dict[str, list[int]]] = {}
        last, link, start = self._last, self._earlier.append, 0
        while start <= len(plain):
            end = plain.find("\n", start + _PART)
            lines = plain[start : end if end >= 0 else None].split("\n")
            for number, key in enumerate(map(str.strip, lines), len(self._earlier)):
                link(last.get(key, -1))
                last[key] = number
            self.starts.extend(accumulate([len(x) + 1 for x in lines], initial=self.starts.pop()))
            start = self.starts[-1]
        self.starts.pop()

    def lines_with(self, key: str) -> list[int]:
        places, line = [], self._last.get(key, -1)
        while line >= 0:
            places.append(self.starts[line])
            line = self._earlier[line]
        return places[::-1]

    def followers(self, key: str) -> dict[str, list[int]]:
        """The places of `key`, by the key of the next line that is not blank."""
        if key not in self._followers:
            groups = self._followers[key] = {}
            following = re.compile(r".*\n\s*(.*)").match
            for at in self.lines_with(key):
                if found := following(self._plain, at):
                    groups.setdefault(found[1].rstrip(), []).append(at)
        return self._followers[key]
