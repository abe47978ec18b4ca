"""A partial match: which of a quote's lines stand on which of the file's, and what lies between."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

from .._text import indent_of
from .quote import Quote, has_word, is_section


class Rows:
    """The lines of a part of the file that are not blank."""

    def __init__(self, lines: list[str], first: int, ends_file: bool) -> None:
        keys = list(map(str.strip, lines))
        self.keys = list(filter(None, keys))
        self.numbers = [number for number, key in enumerate(keys, first) if key]
        self.starts_file, self.ends_file = first == 0, ends_file
        self._lines, self._first = lines, first

    def depth(self, row: int) -> int:
        return len(indent_of(self._lines[self.numbers[row] - self._first]))

    def leave_block(self, first: int, last: int) -> bool:
        """Whether a line between two rows ends the block or the section that they are in."""
        opens = self.depth(first + 1) > self.depth(first)
        floor = min(self.depth(first) + opens, self.depth(last))
        return any(
            is_section(self.keys[row]) or (self.depth(row) < floor and has_word(self.keys[row]))
            for row in range(first + 1, last)
        )


class Alignment:
    def __init__(self, quote: Quote, rows: Rows, rows_at: dict[int, int]) -> None:
        self.quote = quote
        self.rows = rows
        self.rows_at = rows_at  # for the numbers of the keys that match, in order
        self.missing = [n for n in range(len(quote.keys)) if n not in rows_at]
        self.stale = [n for n in self.missing if quote.is_context[n]]
        # Neighbouring matches that have something between them, in the quote or in the file.
        self.breaks = [
            (a, b) for a, b in pairwise(rows_at) if b - a > 1 or rows_at[b] - rows_at[a] > 1
        ]
        skips = [a for a, b in self.breaks if b - a == 1]
        self.skips = [a for a in skips if quote.is_context[a] or quote.is_context[a + 1]]
        self.has_changed = len(skips) > len(self.skips) or len(self.missing) > len(self.stale)
        self.faults = len(self.stale) + len(self.skips) + self.has_changed

    @cached_property
    def respaced(self) -> list[int]:
        """The keys after which the file has other blank lines than the quote."""
        lines, positions = dict(self.lines_at()), self.quote.positions
        pairs = (pair for pair in pairwise(lines) if pair not in self.breaks)
        return [a for a, b in pairs if lines[b] - lines[a] != positions[b] - positions[a]]

    def lines_at(self) -> list[tuple[int, int]]:
        return [(number, self.rows.numbers[row]) for number, row in self.rows_at.items()]

    def is_worth_listing(self) -> bool:
        keys = self.quote.keys
        is_whole = not self.has_changed and not all(self.quote.is_context)
        enough = is_whole or len(self.stale) <= 2 * self._held
        return enough and any(has_word(keys[number]) for number in self.rows_at)

    def is_part_of(self, better: Alignment) -> bool:
        """Whether this is only a poorer reading of the place that `better` has."""
        if self._pairs.isdisjoint(better._pairs):
            return False
        ours, theirs = ({line for _, line in each._pairs} for each in (self, better))
        if self.quote is not better.quote:
            return ours < theirs
        return better.faults < self.faults or ours <= theirs

    @cached_property
    def _pairs(self) -> set[tuple[int, int]]:
        return {(self.quote.indexes[number], line) for number, line in self.lines_at()}

    @cached_property
    def _held(self) -> int:
        """How many lines of context match."""
        return sum(self.quote.is_context) - len(self.stale)
