"""A text to search, by offset or by line, without splitting it.

Searches scan the text itself until they have cost about as much as an index of its lines would,
and use that index from then on. So one hunk is quick, and many hunks are not quadratic.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice, pairwise

from ._text import ending_at, fold, indent_of, key_of, keys_of, line_end, line_start

_SCANS_BEFORE_INDEX, _SCANS_BEFORE_WORDS = 24, 400
# Checking one candidate in Python costs about as much as scanning this many characters in C.
_STEP_COST = 400
_PART = 30_000
_FEW, _RARE = 3, 16  # places of a line
MOST_LISTED, _LISTED_AT_LEAST = 30_000, 21


def squeezed(text: str, keeps_lines: bool = False) -> bytes:
    """Without white space and commas, which a formatter may add or take away."""
    dropped = b" \t\r," if keeps_lines else b" \t\r,\n"
    return fold(text).encode("utf-8", "surrogatepass").translate(None, dropped)


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._known = (0, 0)  # an offset and its line, to count from
        self._spent = 0
        self._index: _Index | None = None
        self._skeleton: str | None = None
        self._listed = 0
        self._indents: dict[str, set[str]] = {}
        self._scanned: dict[str, list[int]] = {}
        self._words: dict[str, list[int]] | None = None
        self._fragment_scans = 0
        self._ending = (0, -1, "")  # the stretch of a line that was last asked about, and its own
        # Scans for a text that is not there are rationed, so that many failures are not quadratic.
        self.word_scans = self.layout_scans = 0

    @cached_property
    def has_cr(self) -> bool:
        return "\r" in self.text

    @cached_property
    def squeezed(self) -> bytes:
        return squeezed(self.text)

    @cached_property
    def squeezed_starts(self) -> list[int]:
        """Where each line starts in that."""
        return list(accumulate(map(len, squeezed(self.text, True).split(b"\n")), initial=0))

    def ending_at(self, position: int) -> str:
        """As `_text.ending_at`, but a long line is not searched again for each place in it."""
        if not self._ending[0] <= position < self._ending[1]:
            self._ending = (position, line_end(self.text, position), ending_at(self.text, position))
        return self._ending[2]

    def line_at(self, position: int) -> int:
        if self._index:
            return bisect_right(self._index.starts, position) - 1
        known, line = self._known
        if position >= known:
            line += self.text.count("\n", known, position)
        else:
            line -= self.text.count("\n", position, known)
        self._known = (position, line)
        self._spent += abs(position - known)
        return line

    def offset_of(self, line: int) -> int:
        """Where a zero-based line starts; the end of the text if there are fewer lines."""
        text = self.text
        if line <= 0:
            return 0
        if index := self._earned_index():
            return index.starts[line] if line < len(index.starts) else len(text)
        position, at = self._known
        width = 16  # a guess at the length of a line, corrected by each leap
        while abs(line - at) > 8:
            target = min(max(position + (line - at) * width * 3 // 4, 0), len(text))
            if target == position and line > at and target == len(text):
                return target
            reached = self.line_at(target)
            if reached == at:
                width *= 2
            elif (line - reached) * (line - at) < 0:  # overshot: smaller leaps must converge
                return self._step(target, reached, line)
            else:
                width = max(abs(target - position) // abs(reached - at), 2)
            position, at = target, reached
        return self._step(position, at, line)

    def _step(self, position: int, at: int, line: int) -> int:
        text = self.text
        self._spent += abs(line - at) * _STEP_COST
        position = line_start(text, position)
        for _ in range(at - line):
            position = line_start(text, position - 1)
        for _ in range(line - at):
            position = text.find("\n", position) + 1
            if not position:
                return len(text)
        self._known = (position, line)
        return position

    def depth_at(self, start: int) -> int:
        """How many characters indent the line that starts there."""
        return len(indent_of(self.text[start : line_end(self.text, start)]))

    def line_count(self) -> int:
        return self.line_at(len(self.text)) + (self.text[-1:] not in ("", "\n"))

    def holds(self, lines: str, at: int) -> bool:
        """Whether `lines` stand whole at the offset `at`."""
        text = self.text
        return (
            text.startswith(lines, at)
            and (at == 0 or text[at - 1] == "\n")
            and (lines[-1:] == "\n" or at + len(lines) == len(text))
        )

    def matches(
        self, lines: str, first: int = 0, last: int | None = None, backwards: bool = False
    ) -> Iterator[int]:
        """The offsets from `first` to `last` where `lines` stand whole, overlapping ones too."""
        text = self.text
        room = len(text) - len(lines)
        last = room if last is None else min(last, room)
        if first > last:
            return
        if lines[-1:] != "\n":
            if last == room and self.holds(lines, room):
                yield room
            return
        if last - first > 8 * _STEP_COST and (index := self._earned_index()):
            places, inset = index.rarest_line(lines)
            low, high = bisect_left(places, first + inset), bisect_right(places, last + inset)
            if (high - low) * _STEP_COST < last - first:
                for place in places[low:high][:: -1 if backwards else 1]:
                    if self.holds(lines, place - inset):
                        yield place - inset
                return
        at_top = first == 0 and text.startswith(lines)
        if at_top and not backwards:
            yield 0
        needle, low, high = "\n" + lines, max(first - 1, 0), last + len(lines)
        while (at := (text.rfind if backwards else text.find)(needle, low, high)) >= 0:
            self._spent += high - at if backwards else at - low
            yield at + 1
            low, high = (low, at + len(lines)) if backwards else (at + 1, high)
        self._spent += high - low
        if at_top and backwards:
            yield 0

    def occurrences(self, fragment: str) -> Iterator[int]:
        """Where `fragment` stands, in whole lines or not, overlapping matches too."""
        text = self.text
        self._fragment_scans += 1
        is_earned = self._words is not None or self._fragment_scans > _SCANS_BEFORE_WORDS
        if is_earned and (word := self.rarest_word(fragment)):
            if len(places := self.places_of(word[0])) * _STEP_COST < len(text):
                starts = (at - word.start() for at in places)
                yield from (at for at in starts if at >= 0 and text.startswith(fragment, at))
                return
        at = text.find(fragment)
        while at >= 0:
            yield at
            at = text.find(fragment, at + 1)

    def rarest_word(self, fragment: str) -> re.Match[str] | None:
        """Of the words that are whole in `fragment`, wherever it stands."""
        words = re.finditer(r"(?<=\W)\w+(?=\W)", fragment)
        return min(words, key=lambda word: len(self.places_of(word[0])), default=None)

    def places_of(self, word: str) -> list[int]:
        if self._words is None:
            self._words = {}
            for found in re.finditer(r"\w+", self.text):
                self._words.setdefault(found[0], []).append(found.start())
        return self._words.get(word, [])

    def is_rare(self, lines: str) -> bool:
        """Whether there is an index, and it has few places to try for these lines."""
        return self._index is not None and len(self._index.rarest_line(lines)[0]) <= _RARE

    def rarest_key(self, keys: list[str]) -> tuple[int, list[int]]:
        """Which of `keys` is likely to be rarest, and the offsets of the lines that have it.

        The keys are a run, so lines that the next key does not follow may be left out.
        """
        if index := self._earned_index():
            return index.rarest(keys)
        best = keys.index(max(keys, key=len))
        return best, self.lines_with(keys[best])

    def has_line(self, line: str) -> bool:
        """Whether a line has the key and the indentation of this one."""
        key = key_of(line)
        if key not in self._indents:
            lines = (self.text[at : line_end(self.text, at)] for at in self.lines_with(key))
            self._indents[key] = set(map(indent_of, lines))
        return indent_of(line) in self._indents[key]

    def lines_with(self, key: str) -> list[int]:
        """The offsets of the lines whose key is `key`, which is not blank."""
        text = self.text
        if index := self._earned_index():
            return index[key]
        if key in self._scanned:
            return self._scanned[key]
        probe = key if text.isascii() else max(re.split("[ '\"-]", key), key=len)
        found = []
        for start in self.lines_holding(probe):
            if key_of(text[start : line_end(text, start)]) == key:
                found.append(start)
            if index := self._earned_index():
                return index[key]
        self._scanned[key] = found
        return found

    def lines_holding(self, fragment: str) -> Iterator[int]:
        text, position = self.text, 0
        self._spent += len(text)
        while position < len(text) and (at := text.find(fragment, position)) >= 0:
            self._spent += _STEP_COST
            yield line_start(text, at)
            position = line_end(text, at)

    def has_keys(self, keys: list[str]) -> bool:
        """Whether `keys` occur in a row. Quicker than trying each line of a repetitive text."""
        if self._skeleton is None:
            self._skeleton = "\n".join(["", *keys_of(self.text), ""])
        return "\n".join(["", *keys, ""]) in self._skeleton

    def some(self, found: Iterator[int]) -> list[int]:
        """All of `found`, until the lists made for this text grow too long to be of use."""
        listed = list(islice(found, max(MOST_LISTED - self._listed, _LISTED_AT_LEAST)))
        self._listed += len(listed)
        return listed

    def lines_matching(self, lines: str) -> list[int]:
        return [self.line_at(at) for at in self.some(self.matches(lines))] if lines else []

    @property
    def has_index(self) -> bool:
        return self._index is not None

    def build_index(self) -> None:
        self._index = _Index(self.text)

    def _earned_index(self) -> _Index | None:
        if self._index is None and self._spent > _SCANS_BEFORE_INDEX * (len(self.text) + 1000):
            self._index = _Index(self.text)
        return self._index


class _Index:
    """The offsets of the lines that have each key. A key's list is made when it is asked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._followed: dict[str, dict[str, list[int]]] = {}
        self.starts = array("q", [0])  # of every line
        self._last: dict[str, int] = {}  # the last line with each key
        self._earlier = array("q")  # for each line, the one before it with its key, or -1
        self._lists: dict[str, list[int]] = {}
        last, link, start = self._last, self._earlier.append, 0
        while start <= len(text):  # a part at a time, which keeps memory low and the cache warm
            end = text.find("\n", start + _PART)
            lines = fold(text[start : end if end >= 0 else None]).split("\n")
            for number, key in enumerate(map(str.strip, lines), len(self._earlier)):
                link(last.get(key, -1))
                last[key] = number
            self.starts.extend(accumulate([len(x) + 1 for x in lines], initial=self.starts.pop()))
            start = self.starts[-1]
        self.starts.pop()

    def __getitem__(self, key: str) -> list[int]:
        if (places := self._lists.get(key)) is None:
            places, line = [], self._last.get(key, -1)
            while line >= 0:
                places.append(self.starts[line])
                line = self._earlier[line]
            places.reverse()
            self._lists[key] = places
        return places

    def rarest(self, keys: list[str]) -> tuple[int, list[int]]:
        """The rarest of a run of keys, and its places. In repetitive text, pairs are rarer."""
        best: tuple[int, list[int]] | None = None
        for number, key in enumerate(keys):
            places = self[key]
            if len(places) <= 1:
                return number, places
            if best is None or len(places) < len(best[1]):
                best = (number, places)
        assert best
        for number, (key, following) in enumerate(pairwise(keys)):
            if len(best[1]) > _FEW and len(places := self._before(key, following)) < len(best[1]):
                best = (number, places)
        return best

    def rarest_line(self, lines: str) -> tuple[list[int], int]:
        """The places of the rarest line of `lines`, and how far into `lines` it starts."""
        rows = fold(lines)[:-1].split("\n")
        numbers = [number for number, row in enumerate(rows) if row.strip()]
        if not numbers:
            return self[""], 0
        best, places = self.rarest([rows[number].strip() for number in numbers])
        return places, sum(map(len, rows[: numbers[best]])) + numbers[best]

    def _before(self, key: str, following: str) -> list[int]:
        """The places of `key` where the next line that is not blank has the key `following`."""
        if key not in self._followed:
            groups = self._followed[key] = {}
            for at in self[key]:
                start, found = line_end(self._text, at), ""
                while start < len(self._text) and not found:
                    found, start = (
                        key_of(self._text[start : (end := line_end(self._text, start))]),
                        end,
                    )
                groups.setdefault(found, []).append(at)
        return self._followed[key].get(following, [])
