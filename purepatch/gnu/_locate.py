"""GNU patch's search for a hunk, as observed in 2.7.6."""

from __future__ import annotations

from .._hunk import Hunk
from .._source import Source
from .._text import count_lines, split_lines


def _context_sizes(hunk: Hunk) -> tuple[int, int]:
    return count_lines(hunk.lead), count_lines(hunk.trail)


def changes_nothing(hunk: Hunk) -> bool:
    """Only a context diff has such hunks. All the lines are in `lead`, and `trail` repeats some."""
    return not (hunk.removed or hunk.added)


def _ignored(hunk: Hunk, fuzz: int) -> tuple[int, int]:
    """How many leading and trailing lines a fuzz level ignores.

    A negative number ties the hunk to that end of the file. A side with less context than the
    other is taken to have been cut short by it.
    """
    lead, trail = _context_sizes(hunk)
    slack = fuzz - max(lead, trail)
    return lead + slack, trail + slack


def fuzz_levels(hunk: Hunk, max_fuzz: int) -> range:
    return range(min(max_fuzz, max(_context_sizes(hunk))) + 1)


def _search(source: Source, hunk: Hunk, fuzz: int, expected: int, consumed: int) -> int | None:
    """The zero-based line where the hunk starts at this fuzz level.

    `consumed` is how many lines earlier hunks have used up. A hunk that is expected among those
    may start before the file does, by the lines that fuzz ignores.
    """
    lines = split_lines(hunk.lead)
    if not changes_nothing(hunk):
        lines += split_lines(hunk.removed + hunk.trail)
    if not lines:
        return expected
    skip, drop = _ignored(hunk, fuzz)
    at_top = skip < 0 and hunk.address.line == 0
    at_end = drop < 0
    skip, drop = max(skip, 0), max(drop, 0)
    core = "".join(lines[skip : len(lines) - drop])
    if count_lines(core) < len(lines) - drop - skip:  # only a last line can lack its newline
        return None
    lowest = -skip
    # Ignored trailing context may always overhang the file.
    highest = source.line_count() - len(lines) + drop

    def fits(line: int) -> bool:
        if not core:
            return line <= highest
        return lowest <= line <= highest and source.holds(core, source.offset_of(line + skip))

    if at_top:
        return 0 if consumed <= count_lines(hunk.lead) and fits(0) else None
    if at_end:
        return highest if highest >= consumed and fits(highest) else None
    if expected < consumed:
        # GNU patch tries `mirrored`, then the first unused line, then each line after `mirrored`.
        mirrored = 2 * expected - consumed
        if expected > highest:
            return None
        for line in (mirrored, consumed):
            if fits(line):
                return line
        expected = consumed = max(mirrored + 1, lowest)
    if highest < consumed:
        return None
    if not core:
        return min(expected, highest)
    at = nearest(source, core, expected + skip, consumed + skip)
    return None if at is None else source.line_at(at) - skip


def nearest(source: Source, lines: str, line: int, floor: int) -> int | None:
    """The offset of the match nearest to `line`, among those at or after the line `floor`.

    GNU patch takes the later of two equally distant matches.
    """
    middle = source.offset_of(max(line, floor))
    if source.holds(lines, middle):
        return middle
    line, low, whole = source.line_at(middle), source.offset_of(floor), len(source.text)
    # The search widens in steps. Once one side has a match, the other is searched as far out.
    for reach in (whole,) if source.is_rare(lines) else (2_000, 50_000, whole):
        if (after := next(source.matches(lines, middle, middle + reach), None)) is not None:
            low = max(low, source.offset_of(2 * line - source.line_at(after) + 1))
            return next(source.matches(lines, low, middle - 1, backwards=True), after)
        earlier = source.matches(lines, max(low, middle - reach), middle - 1, backwards=True)
        if (before := next(earlier, None)) is not None:
            high = source.offset_of(2 * line - source.line_at(before))
            return next(source.matches(lines, middle, high), before)
    return None


class Locator:
    """Finds one text's hunks, from first to last. Whoever makes one sets `consumed`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.offset = 0
        self.consumed = 0  # lines through the last change; trailing context can be used again

    def find(self, hunk: Hunk, fuzz: int) -> int | None:
        """The line where the hunk matches at this fuzz level. Later hunks inherit its offset."""
        stated = hunk.ranges()[0] - bool(hunk.old)  # zero-based, so -1 if the header says line 0
        line = _search(self.source, hunk, fuzz, stated + self.offset, self.consumed)
        if line is not None:
            self.offset = line - stated
        return None if line == -1 else line  # GNU patch's line 0 also means "nowhere"
