"""What a search proposes: a stretch of the file, what it shows, and what had to be forgiven."""

from __future__ import annotations

from .._rewrite.differences import ENDINGS, INDENT, TRAILING

# What a stretch shows.
FITS = "fits"  # the hunk's old lines, so the change can be made there
MADE = "made"  # its new lines
CHANGED = "changed"  # all of its context, around other lines than it expects
ALIKE = "alike"  # some of its lines


class Candidate:
    lines_above = 0  # that the hunk quotes before the one at `start`
    # These are for a stretch that has only some of the hunk's lines.
    faults = 0  # one for each stale line and each skipped run, and one if removed lines differ
    missing: frozenset[int] = frozenset()  # of the context, as indexes into the hunk's lines
    matched = matched_context = 0  # how many lines match, not counting those without a word
    lacks_only_comments = False  # the hunk skips them, and has no other fault
    lost_name = ""  # a missing line that names the place
    objection = ""  # why a rule set it aside

    def __init__(self, start: int, end: int, forgiven: int = 0, shows: str = FITS) -> None:
        self.start = start
        self.end = end
        self.forgiven = forgiven
        self.shows = shows

    @property
    def is_shifted(self) -> bool:
        return bool(self.forgiven & INDENT)

    @property
    def is_exact(self) -> bool:
        """Line endings aside, which a model neither sees nor sends."""
        return self.forgiven <= ENDINGS and self.shows == FITS and not self.faults

    @property
    def cost(self) -> int:
        """What is forgiven. Beside anything graver, endings and trailing spaces are no matter."""
        return self.forgiven | ENDINGS | TRAILING if self.forgiven > ENDINGS else self.forgiven

    def overlaps(self, other: Candidate) -> bool:
        return self.start < other.end and other.start < self.end
