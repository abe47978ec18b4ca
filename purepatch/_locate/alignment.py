"""A partial match: which of a quote's lines stand on which of the file's, and what lies between.

The quote's lines go by the numbers of their keys, and the file's by row. Neither counts blanks.
A context line that the file lacks is *stale*. A line of the file that the hunk lacks is *skipped*.
"""

from __future__ import annotations

import re
from functools import cached_property
from itertools import compress, count, pairwise
from typing import NamedTuple

from .._hunk import Piece
from .._outline import are_comments, is_control, is_section
from .._rewrite.differences import BLANKS, INDENT
from .._source import Source
from .._text import indent_of, key_of, line_end
from .candidate import FITS, Candidate
from .quote import Quote, has_word
from .whole import graded


class Rows:
    """The lines of a part of the file that are not blank."""

    def __init__(self, lines: list[str], first: int, ends_file: bool) -> None:
        keys = list(map(str.strip, lines))
        self.keys = list(filter(None, keys))
        self.numbers = list(compress(count(first), keys))
        self.starts_file, self.ends_file = first == 0, ends_file
        self._lines, self._first = lines, first

    def depth(self, row: int) -> int:
        return len(indent_of(self._lines[self.numbers[row] - self._first]))

    def blanks_above(self, row: int) -> int:
        return self.numbers[row] - self.numbers[row - 1] - 1

    def leave_block(self, first: int, last: int) -> bool:
        """Whether a line between two rows ends the block or the section that they are in."""
        opens = self.depth(first + 1) > self.depth(first)
        floor = min(self.depth(first) + opens, self.depth(last))
        return not are_comments(self.keys[first + 1 : last]) and any(
            is_section(self.keys[row]) or (self.depth(row) < floor and has_word(self.keys[row]))
            for row in range(first + 1, last)
        )


class StaleLine(NamedTuple):
    number: int
    key: str
    instead: str  # the file's line in its place, if there is one


class Alignment(Candidate):
    """Its offsets and counts are worked out by `measure`, as most are dropped before that."""

    forgiven = 0

    def __init__(self, quote: Quote, rows: Rows, rows_at: dict[int, int]) -> None:
        self.quote = quote
        self.rows = rows
        self.rows_at = rows_at  # for the numbers of the keys that match, in order
        self.lines_at = {number: rows.numbers[row] for number, row in rows_at.items()}
        absent = [n for n in range(len(quote.keys)) if n not in rows_at]
        self.stale = [n for n in absent if quote.is_context[n]]
        # Neighbouring matches that have something between them, in the quote or in the file.
        self.breaks = [
            (a, b) for a, b in pairwise(rows_at) if b - a > 1 or rows_at[b] - rows_at[a] > 1
        ]
        skips = [a for a, b in self.breaks if b - a == 1]
        # The keys after which lines are skipped. A skip among the changed lines is a change.
        self.skips_after = [a for a in skips if quote.is_context[a] or quote.is_context[a + 1]]
        self.has_changed = len(skips) > len(self.skips_after) or len(absent) > len(self.stale)
        self.faults = len(self.stale) + len(self.skips_after) + self.has_changed

    def measure(self, source: Source) -> None:
        quote, lines_at = self.quote, self.lines_at
        self.start = source.offset_of(lines_at[min(lines_at)])
        self.end = line_end(source.text, source.offset_of(lines_at[max(lines_at)]))
        if any(self.rows.depth(row) != len(quote.indent(n)) for n, row in self.rows_at.items()):
            self.forgiven |= INDENT
        if self.respaced:
            self.forgiven |= BLANKS
        self.lines_above = quote.positions[min(lines_at)]
        worded = [quote.is_context[n] for n in lines_at if has_word(quote.keys[n])]
        self.matched, self.matched_context = len(worded), sum(worded)
        self.missing = frozenset(quote.indexes[n] for n in self.stale)
        self.lacks_only_comments = self.faults == len(self.skips_after) and all(
            are_comments(self.keys_between(*each)) for each in self.breaks
        )
        names = (line for line in self.stale_lines if line.number in quote.names)
        lost = [line.key for line in names if gist(line.key) != gist(line.instead)]
        self.lost_name = max(lost, key=lambda key: (not is_control(key), key), default="")

    @cached_property
    def stale_lines(self) -> list[StaleLine]:
        return [StaleLine(n, self.quote.keys[n], self.in_place_of(n)) for n in self.stale]

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The first and the last key that match, each after the step that leads outward."""
        return [(-1, min(self.rows_at)), (1, max(self.rows_at))]

    @cached_property
    def respaced(self) -> list[int]:
        """The keys after which the file has other blank lines than the quote."""
        lines, positions = self.lines_at, self.quote.positions
        pairs = (pair for pair in pairwise(lines) if pair not in self.breaks)
        return [a for a, b in pairs if lines[b] - lines[a] != positions[b] - positions[a]]

    @cached_property
    def skipped(self) -> list[tuple[int, int]]:
        """The breaks in which the file has more lines than the quote."""
        return [(a, b) for a, b in self.breaks if self.rows_at[b] - self.rows_at[a] > b - a]

    @property
    def depth(self) -> int:
        """How many lines the innermost fault is from the hunk's edge, which is GNU patch's fuzz."""
        positions, size = self.quote.positions, self.quote.size
        stale = [min(positions[n] + 1, size - positions[n]) for n in self.stale]
        skips = [min(positions[n + 1], size - positions[n] - 1) for n in self.skips_after]
        return max(stale + skips, default=0)

    def neighbours(self, gap: int) -> tuple[int, int]:
        """The keys on the two sides of a gap. If only one of them matches, it comes first."""
        return (gap - 1, gap) if gap - 1 in self.rows_at else (gap, gap - 1)

    def keys_between(self, above: int, below: int) -> list[str]:
        """The file's lines between two keys that match."""
        return self.rows.keys[self.rows_at[above] + 1 : self.rows_at[below]]

    def in_place_of(self, number: int) -> str:
        """The file's line where a missing key would stand, if no other key has that line."""
        row = self._row_for(number)
        is_free = 0 <= row < len(self.rows.keys) and row not in self.rows_at.values()
        return self.rows.keys[row] if is_free else ""

    def first_difference(self) -> int:
        """The zero-based line of the first that is skipped, or where a missing one would stand."""
        rows = [self._row_for(number) for number in self.stale]
        rows += [self.rows_at[above] + 1 for above, _ in self.skipped]
        return self.rows.numbers[min(max(min(rows), 0), len(self.rows.keys) - 1)]

    def _row_for(self, number: int) -> int:
        """Counted from the next key that matches, or else from the last."""
        near = min(self.rows_at, key=lambda each: (each < number, abs(each - number)))
        return self.rows_at[near] + number - near

    def goes_above_comment(self, gap: int) -> bool | None:
        """Whether the lines that are added in a gap go above the comments that are skipped there.

        Blank lines may tell. Otherwise a comment belongs to the line below it, if that is at its
        depth. None if nothing tells, or if code is skipped.
        """
        if not are_comments(keys := self.keys_between(gap - 1, gap)):
            return None
        first, following = self.rows_at[gap - 1] + 1, self.rows_at[gap]
        if keys[0].lstrip("r")[0] in "\"'":
            return False  # a docstring must stay first
        above, below = map(self.rows.blanks_above, (first, following))
        if above and below and len(keys) == 1 and keys[0][:2] == "# ":
            return None  # it may be a title
        lines = self.quote.in_gap(gap)
        tags = "".join(tag for tag, _ in lines)
        if tags.find("+") < above:  # it stands before the blank lines that the comment follows
            return True
        if tags[::-1].find("+") < below:
            return False
        if not (last := key_of(lines[-1][1])):
            return True
        is_level = self.rows.depth(first) == self.rows.depth(following)
        return not last.startswith(("@", "#[")) if is_level else None  # a decorator stays with it

    def pieces(self, source: Source) -> tuple[list[Piece], int]:
        """The runs of lines that match without a break, and what is forgiven in them."""
        quote, text, lines_at = self.quote, source.text, self.lines_at
        firsts = [min(lines_at), *(below for _, below in self.breaks)]
        lasts = [*(above for above, _ in self.breaks), max(lines_at)]
        pieces, end, forgiven = [], 0, 0
        for first, last in zip(firsts, lasts, strict=True):
            lines = quote.lines[self._cut(first, first - 1) : self._cut(last, last + 1)]
            wanted = "".join([line for tag, line in lines if tag != "+"])
            top, bottom = source.offset_of(lines_at[first]), source.offset_of(lines_at[last])
            (found,) = graded(source, wanted, [(top, line_end(text, bottom))], FITS)
            pieces.append((lines, max(found.start, end), found.end))
            end, forgiven = found.end, forgiven | found.forgiven
        return pieces, forgiven

    def _cut(self, inner: int, outer: int) -> int:
        """Where in the hunk's lines a piece ends, between its key `inner` and the next one out."""
        quote = self.quote
        if not 0 <= outer < len(quote.keys):
            return 0 if outer < 0 else len(quote.lines)
        if outer not in self.rows_at:
            return quote.indexes[outer] + (outer < inner)
        # Lines were skipped here. What is added goes with the removed line beside it.
        below = max(inner, outer)
        goes_above = not quote.is_context[below - 1]
        if below in quote.insertions:
            goes_above = bool(self.goes_above_comment(below))
        return quote.indexes[below] if goes_above else quote.indexes[below - 1] + 1


def gist(key: str) -> list[str]:
    """A line's words and operators, without its quotes, brackets and comment."""
    return re.findall(r"\w+|[-+*/%&|!<>=]+", re.sub(r" (?:#|//) .*", "", key))
