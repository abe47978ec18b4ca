"""What a search proposes: a stretch of the file, what it shows, and what had to be forgiven."""

from __future__ import annotations

from collections.abc import Callable

from .._hunk import Piece

# What a stretch shows.
FITS = "fits"  # the hunk's old lines, so the change can be made there
MADE = "made"  # its new lines
CHANGED = "changed"  # all of its context, around other lines than it expects
ALIKE = "alike"  # some of its lines

# What a missing line of context may have been.
OPENER = 1  # of a block that holds the change: an `if`, a loop, a definition's parameters
NAME = 2  # of the place

# What is forgiven, as bit sets. The two mildest are part of all later ones.
ENDINGS, TRAILING, INDENT, BLANKS, TYPOGRAPHY, INSIDE = 1, 0b11, 0b111, 0b1011, 0b10011, 0b111111
_STRATEGIES = (
    *("exact", "line-endings", "trailing-whitespace", "indentation", "blank-lines"),
    *("typography", "inside-line"),
)


class Candidate:
    shows = FITS
    lines_above = 0  # that the hunk quotes before the one at `start`
    # Only the context step sets these.
    faults = 0  # quoted lines that are missing, runs of lines that were skipped, changed removals
    missing: frozenset[int] = frozenset()  # indexes into the hunk's lines
    matched = held = 0  # the lines with a word in them that match, and those that are context
    lost = 0  # OPENER or NAME, if such a line is missing
    depth = 0  # of the innermost fault, in lines from the nearer end of the hunk
    skipped: tuple[tuple[int, int], ...] = ()  # ranges of the file's lines
    pieces: Callable[[], list[Piece]] | None = None

    def __init__(self, start: int, end: int, forgiven: int = 0) -> None:
        self.start = start
        self.end = end
        self.forgiven = forgiven

    @property
    def strategy(self) -> str:
        return "context" if self.faults else _STRATEGIES[self.forgiven.bit_length()]

    @property
    def is_shifted(self) -> bool:
        return self.forgiven & INDENT == INDENT

    def is_laid_out_worse(self, other: Candidate) -> bool:
        """Whether it needs indentation or blank lines forgiven, and `other` does not."""
        return self.forgiven != INSIDE and bool(
            self.forgiven & ~other.forgiven & (INDENT | BLANKS) & ~TRAILING
        )

    @property
    def is_exact(self) -> bool:
        """Line endings aside, which a model neither sees nor sends."""
        return self.shows == FITS and not self.faults and self.forgiven <= ENDINGS
