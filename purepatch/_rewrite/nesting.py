"""Judges whether added lines, at some indents, would nest as code does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .._outline import closes_block, needs_body, opens_block, starts_definition
from .scales import levels_in

# What a function's body tends to end with. A definition after it is not in that body.
_LAST_STATEMENT = r"(?:return|raise|assert|pass)\b|self\.|[\w.]+\("
_BRANCH = r"(?:elif|elsif|else|except|finally)\b|(?:case .*|default):$"


class Row(NamedTuple):
    """A line of the hunk that is not blank: its indent as it was `sent`, and its `real` one."""

    at: int  # its index in the hunk
    tag: str
    key: str
    sent: str
    real: str  # for an added line, the same as `sent`

    @property
    def is_misquoted(self) -> bool:
        return self.sent != self.real


Reading = dict[Row, str]  # an indent for each added line


class Change:
    """Some `rows` of a hunk, and the `nearby` text of the file."""

    def __init__(self, rows: list[Row], nearby: str) -> None:
        self.rows = rows
        self.nearby = nearby
        self.old = [row for row in rows if row.tag != "+"]
        self.new = [row for row in rows if row.tag != "-"]
        self.removed = [row for row in self.old if row.tag == "-"]
        self.added = [row for row in self.new if row.tag == "+"]

    def doubts(self, reading: Reading) -> int:
        """How much speaks against a reading. Real code has some doubts too, so they are compared.

        Each odd indent counts, and each line that does not nest under the one above. So do new
        lines that are not level with what they replace or stand beside, unless they end the hunk.
        """
        if self.removed:
            first, outermost = self.removed[0].real, min([row.real for row in self.removed])
            is_level = reading[self.added[0]] == first or outermost in self._starts(reading)
        else:
            beside = [row.real for row in self.old]
            is_level = self.rows[-1].tag == "+" or not self._starts(reading).isdisjoint(beside)
        return len([*self._misfits(reading)]) + len(self._odd_indents(reading)) + (not is_level)

    def invents_nesting(self, reading: Reading) -> bool:
        """Whether the new lines start between levels, or nest as neither hunk nor file shows."""
        if self._starts(reading) & self._odd_indents(reading):
            return True
        in_file = {(a.real, needs_body(a.key), b.real) for a, b in pairwise(self.old)}
        for above, below in self._misfits(reading):
            upper, lower = reading.get(above, above.real), reading.get(below, below.real)
            is_as_sent = len(lower) - len(upper) == len(below.sent) - len(above.sent)
            is_flattened = lower and not (above.sent or below.sent)  # so the hunk shows nothing
            if is_flattened or not is_as_sent:
                if (upper, needs_body(above.key), lower) not in in_file:
                    return True
        return False

    def _starts(self, reading: Reading) -> set[str]:
        """The indents of the first added line and of the outermost one."""
        return {reading[self.added[0]], min([reading[row] for row in self.added])}

    def _odd_indents(self, reading: Reading) -> set[str]:
        """Those that are no whole number of levels, and that no quoted line has."""
        indents = {reading[row] for row in self.added if row.key[0] != "*"}
        indents.difference_update([row.real for row in self.old])
        return {indent for indent in indents if indent.replace(self._level(), "")}

    def _misfits(self, reading: Reading) -> Iterator[tuple[Row, Row]]:
        for above, below in pairwise(self.new):
            step = len(reading.get(below, below.real)) - len(reading.get(above, above.real))
            if not self._nests(above.key, below.key, step):
                yield above, below

    def _level(self) -> str:
        return levels_in(self.nearby)[0]

    def _nests(self, above: str, below: str, step: int) -> bool:
        """Whether code has a line `step` columns deeper than the one above it."""
        if above[:2] == "*/":
            return step < 0
        if closes_block(below):
            return step == 0 if needs_body(above) else step < 0
        if re.match(_BRANCH, below) and not (opens_block(above) or closes_block(above)):
            return step < 0
        if step <= 0 and needs_body(above):  # only another `if` or signature may stand beside one
            return step == 0 and opens_block(below)
        if step > 0:  # a line that starts with an operator continues the one above, at any depth
            is_continuation = below[0] in "-.|&?:+*" and not needs_body(above)
            return is_continuation or (opens_block(above, below) and step == len(self._level()))
        return step < 0 or not (starts_definition(below) and re.match(_LAST_STATEMENT, above))
