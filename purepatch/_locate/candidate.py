"""What a search proposes: a stretch of the file, what it shows, and what had to be forgiven."""

from __future__ import annotations

# What a stretch shows.
FITS = "fits"  # the hunk's old lines, so the change can be made there
MADE = "made"  # its new lines
CHANGED = "changed"  # all of its context, around other lines than it expects
ALIKE = "alike"  # some of its lines

# What is forgiven: one bit for each of `_WORDS`, the mildest first.
ENDINGS, TRAILING, INDENT, BLANKS, TYPOGRAPHY, INSIDE = 1, 2, 4, 8, 16, 32
_WORDS = (
    *("line-endings", "trailing-whitespace", "indentation", "blank-lines", "typography"),
    "inside-line",
)


def words_for(forgiven: int) -> tuple[str, ...]:
    return tuple(word for bit, word in enumerate(_WORDS) if forgiven >> bit & 1)


class Candidate:
    shows = FITS
    lines_above = 0  # that the hunk quotes before the one at `start`
    # These are for a stretch that has only some of the hunk's lines.
    faults = 0  # quoted lines that are missing, runs of lines that were skipped, changed removals
    missing: frozenset[int] = frozenset()  # of the context, as indexes into the hunk's lines
    matched = held = 0  # the lines with a word in them that match, and those that are context
    lacks_only_comments = False  # the hunk skips them, and has no other fault
    objection = ("", "")  # the rule that set it aside, and the line that the rule points to

    def __init__(self, start: int, end: int, forgiven: int = 0) -> None:
        self.start = start
        self.end = end
        self.forgiven = forgiven

    @property
    def is_shifted(self) -> bool:
        return bool(self.forgiven & INDENT)

    @property
    def is_exact(self) -> bool:
        """Line endings aside, which a model neither sees nor sends."""
        return self.shows == FITS and not self.faults and self.forgiven <= ENDINGS

    @property
    def cost(self) -> int:
        """What is forgiven, with each grave difference taken to include the two mildest."""
        return self.forgiven | min((1 << self.forgiven.bit_length()) - 1, ENDINGS | TRAILING)
