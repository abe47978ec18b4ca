"""GNU patch's search for a hunk, as observed in 2.7.6."""

from __future__ import annotations

from typing import NamedTuple

from .._source import Source
from .._text import count_lines


class Quote(NamedTuple):
    """A hunk's old lines, and how many of them are leading and trailing context."""

    lines: list[str]
    lead: int
    trail: int
    stated: int  # the zero-based line where it is said to start: -1 if the header says line 0

    def fuzz_levels(self, max_fuzz: int) -> range:
        return range(min(max_fuzz, max(self.lead, self.trail)) + 1)


class Locator:
    """Finds one text's hunks, from first to last."""

    offset = 0

    def __init__(self, source: Source) -> None:
        self._source = source

    def find(self, quote: Quote, fuzz: int, passed: int) -> int | None:
        """The zero-based line where it matches at this fuzz. Later hunks inherit its offset.

        `passed` counts the lines through the last change; trailing context can be used again.
        """
        expected = quote.stated + self.offset
        line = _search(self._source, quote, fuzz, expected, passed) if quote.lines else expected
        if line is not None:
            self.offset = line - quote.stated
        return None if line == -1 else line  # GNU patch's line 0 also means "nowhere"


def _search(source: Source, quote: Quote, fuzz: int, expected: int, passed: int) -> int | None:
    """A hunk that is expected among the passed lines may start above the file's top, by fuzz."""
    lines, lead, trail, stated = quote
    # How many lines the fuzz ignores at each end. A side with less context than the other is
    # taken to have been cut short by the file's edge, and a negative number ties the hunk there.
    skip, drop = (size + fuzz - max(lead, trail) for size in (lead, trail))
    at_top, at_end = skip < 0 and stated <= 0, drop < 0
    skip, drop = max(skip, 0), max(drop, 0)
    core = "".join(lines[skip : len(lines) - drop])
    if count_lines(core) < len(lines) - drop - skip:  # only a last line can lack its newline
        return None
    highest = source.line_count() - len(lines) + drop  # ignored context may overhang the file

    def fits(line: int) -> bool:
        if not core:
            return line <= highest
        return -skip <= line <= highest and source.holds(core, source.offset_of(line + skip))

    if at_top:
        return 0 if passed <= lead and fits(0) else None
    if at_end:
        return highest if highest >= passed and fits(highest) else None
    if expected < passed:
        # GNU patch tries `mirrored`, then the first unused line, then each line after `mirrored`.
        mirrored = 2 * expected - passed
        if expected > highest:
            return None
        for line in filter(fits, (mirrored, passed)):
            return line
        expected = passed = max(mirrored + 1, -skip)
    if highest < passed:
        return None
    if not core:
        return min(expected, highest)
    found = nearest(source, core, expected + skip, passed + skip)
    return None if found is None else found - skip


def nearest(source: Source, lines: str, line: int, floor: int) -> int | None:
    """The match nearest to `line`, from `floor` on. Of two as near, GNU patch takes the later."""
    middle = source.offset_of(line := max(line, floor))
    later = next(map(source.line_at, source.matches(lines, middle)), None)
    if later is not None:
        floor = max(floor, 2 * line - later + 1)
    earlier = source.matches(lines, source.offset_of(floor), middle - 1, backwards=True)
    return next(map(source.line_at, earlier), later)
