"""A known edit, as hunks of signed lines. Every line keeps its ending."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..text import lines_of

Row = tuple[str, str]  # " ", "-" or "+", and the line

_SWAPPED = {" ": " ", "-": "+", "+": "-"}
_HUNK = re.compile(r"^@@ -(\d+)(,0)?[^\n]*\n((?:[-+ \\][^\n]*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Hunk:
    start: int  # index of the first old line
    rows: tuple[Row, ...]

    def signed(self, signs: str) -> list[str]:
        return [line for sign, line in self.rows if sign in signs]

    @property
    def old(self) -> list[str]:
        return self.signed(" -")

    @property
    def new(self) -> list[str]:
        return self.signed(" +")

    @property
    def end(self) -> int:
        return self.start + len(self.old)

    @property
    def margins(self) -> tuple[int, int]:
        """How many context lines lead, and how many trail."""
        signs = "".join(sign for sign, _ in self.rows)
        return len(signs) - len(signs.lstrip()), len(signs) - len(signs.rstrip())

    def trimmed(self, leading: int, trailing: int) -> Hunk:
        return Hunk(self.start + leading, self.rows[leading : len(self.rows) - trailing])

    def widened(self, lines: Sequence[str], leading: int, trailing: int) -> Hunk:
        """With that much more context, as far as the file has it."""
        above = lines[max(0, self.start - leading) : self.start]
        below = lines[self.end : self.end + trailing]
        return Hunk(self.start - len(above), (*signed(" ", above), *self.rows, *signed(" ", below)))

    def spliced(self, at: int, size: int, *rows: Row) -> Hunk:
        return Hunk(self.start, spliced(self.rows, at, size, *rows))

    def body(self) -> str:
        return "".join(sign + terminated(line) for sign, line in self.rows)


def signed(sign: str, lines: Iterable[str]) -> list[Row]:
    return [(sign, line) for line in lines]


def spliced(rows: Sequence[Row], at: int, size: int, *others: Row) -> tuple[Row, ...]:
    return (*rows[:at], *others, *rows[at + size :])


def terminated(line: str) -> str:
    return line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def applied(lines: Sequence[str], hunks: Iterable[Hunk]) -> list[str]:
    """The intended result. Each hunk goes where it was made; nothing is searched for."""
    result = list(lines)
    for hunk in sorted(hunks, key=lambda hunk: hunk.start)[::-1]:
        result[hunk.start : hunk.end] = hunk.new
    return result


def inverted(hunks: Sequence[Hunk]) -> list[Hunk]:
    """The hunks that undo these."""
    result = []
    for hunk in hunks:
        swapped = [(_SWAPPED[sign], line) for sign, line in hunk.rows]
        runs = [list(run) for _, run in groupby(swapped, lambda row: row[0] == " ")]
        # Removed lines come first, as in any diff.
        rows = [row for run in runs for row in sorted(run, key=lambda row: row[0] == "+")]
        result.append(Hunk(_new_start(hunk, hunks), tuple(rows)))
    return result


def _new_start(hunk: Hunk, among: Sequence[Hunk]) -> int:
    return hunk.start + sum(len(h.new) - len(h.old) for h in among if h.start < hunk.start)


def _span(start: int, lines: Sequence[str]) -> str:
    """One side of a hunk header, as diff writes it."""
    return str(start + 1) if len(lines) == 1 else f"{start + bool(lines)},{len(lines)}"


def headers(hunks: Sequence[Hunk]) -> list[str]:
    """The true `@@` line of each hunk, in whatever order they come."""
    return [
        f"@@ -{_span(hunk.start, hunk.old)} +{_span(_new_start(hunk, hunks), hunk.new)} @@\n"
        for hunk in hunks
    ]


def unified(path: str, hunks: Sequence[Hunk], heads: Sequence[str] | None = None) -> str:
    pairs = zip(heads or headers(hunks), hunks, strict=True)
    return f"--- a/{path}\n+++ b/{path}\n" + "".join(head + hunk.body() for head, hunk in pairs)


def read(diff: str) -> list[Hunk]:
    """The hunks of a diff that a tool wrote for one file."""
    hunks = []
    for line, empty, body in _HUNK.findall(diff):
        rows: list[Row] = []
        for text in lines_of(body):
            if text[0] == "\\":
                rows[-1] = (rows[-1][0], rows[-1][1][:-1])
            else:
                rows.append((text[0], text[1:]))
        hunks.append(Hunk(int(line) - (not empty), tuple(rows)))
    return hunks
