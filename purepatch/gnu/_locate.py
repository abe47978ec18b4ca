"""GNU patch's search for a hunk, as observed in 2.7.6."""

from __future__ import annotations

from functools import partial

from .._errors import HunkApplyError
from .._explain.closest import no_match
from .._hunk import Hunk, Place
from .._source import Source
from .._text import count_lines, split_lines


def context_sizes(hunk: Hunk) -> tuple[int, int]:
    return count_lines(hunk.lead), count_lines(hunk.trail)


def _changes_nothing(hunk: Hunk) -> bool:
    """A context hunk may change nothing. Then its lead is all of it, and its trail repeats some."""
    return not (hunk.removed or hunk.added)


def ignored(hunk: Hunk, fuzz: int) -> tuple[int, int]:
    """How many leading and trailing lines a fuzz level ignores. Negative ties that side down."""
    lead, trail = context_sizes(hunk)
    slack = fuzz - max(lead, trail)
    return lead + slack, trail + slack


def fuzz_levels(hunk: Hunk, max_fuzz: int) -> range:
    return range(min(max_fuzz, max(context_sizes(hunk))) + 1)


def search(
    source: Source, hunk: Hunk, fuzz: int, expected: int, consumed: int, overhangs: bool = False
) -> int | None:
    """The zero-based line where the hunk starts at this fuzz level.

    `consumed` is how many lines earlier hunks have used up. With `overhangs`, a hunk that is
    expected among those may start before the file does, by the lines that fuzz ignores.
    """
    lines = split_lines(hunk.lead)
    if not _changes_nothing(hunk):
        lines += split_lines(hunk.removed + hunk.trail)
    if not lines:
        return expected
    skip, drop = ignored(hunk, fuzz)
    at_top = skip < 0 and hunk.address.line == 0
    at_end = drop < 0
    skip, drop = max(skip, 0), max(drop, 0)
    core = "".join(lines[skip : len(lines) - drop])
    if count_lines(core) < len(lines) - drop - skip:  # only a last line can lack its newline
        return None
    lowest = -skip if overhangs else 0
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
    at = source.nearest(core, expected + skip, consumed + skip)
    return None if at is None else source.line_at(at) - skip


def place_at(source: Source, hunk: Hunk, line: int, fuzz: int = 0) -> Place:
    """The change made by the hunk when it starts at `line`. Context comes from the file."""
    text, added = source.text, hunk.added
    start = source.offset_of(line + count_lines(hunk.lead))
    end = start + len(hunk.removed)
    if added and added[-1] != "\n" and end < len(text):
        added += "\n"
    if added and start and text[start - 1] != "\n":
        added = "\n" + added
    place = Place(
        start, end, added, line, line - (line if hunk.address.line is None else hunk.address.line)
    )
    if fuzz:
        place.fuzz, place.strategy = fuzz, "fuzz"
    return place


def stated_line(hunk: Hunk) -> int:
    """The zero-based line in the header, which is -1 if that says line 0."""
    return hunk.ranges()[0] - bool(hunk.old)


class Locator:
    """Places one text's hunks in turn, as `patch -f` does."""

    def __init__(self, source: Source, max_fuzz: int) -> None:
        self.source = source
        self.max_fuzz = max_fuzz
        self.offset = 0
        self.consumed = 0  # lines through the last change; trailing context can be used again
        self._last: Place | None = None

    def place(self, hunk: Hunk) -> Place:
        if hunk.address.line is None or not hunk.address.header:
            raise HunkApplyError(
                "it has no line numbers, which mode 'gnu' needs", code="unsupported"
            )
        for fuzz in fuzz_levels(hunk, self.max_fuzz):
            if (line := self.find(hunk, fuzz)) is not None:
                return self.take(hunk, line, fuzz)
        sought = hunk.lead if _changes_nothing(hunk) else hunk.old
        raise no_match(self.source, sought, hunk.address.line + self.offset)

    def find(self, hunk: Hunk, fuzz: int) -> int | None:
        """The line where the hunk matches at this fuzz level. Later hunks inherit its offset."""
        stated = stated_line(hunk)
        line = search(self.source, hunk, fuzz, stated + self.offset, self.consumed, overhangs=True)
        if line is not None:
            self.offset = line - stated
        return None if line == -1 else line  # GNU patch's line 0 also means "nowhere"

    def take(self, hunk: Hunk, line: int, fuzz: int, source: Source | None = None) -> Place:
        """Uses up the lines that were found. `source` has them if a stand-in was searched."""
        source = source or self.source
        if _changes_nothing(hunk):  # it stands aside, where no change can cover it
            return Place(0, 0, "", line, self.offset)
        first_changed = line + count_lines(hunk.lead)
        if first_changed < self.consumed:
            reason = f"it is misordered: an earlier hunk has passed line {line + 1}"
            raise HunkApplyError(reason, code="malformed")
        self.consumed = first_changed + count_lines(hunk.removed)
        place = place_at(source, hunk, line, fuzz)
        last = self._last
        if hunk.trail and place.start == len(source.text):
            place.text = hunk.added  # GNU patch leaves the last line open if context overhangs it
        elif last and last.end == place.start == len(source.text):
            # What comes before is the last hunk's text, not the end of the file.
            place.text = hunk.added
            if last.text[-1:] not in "\n":
                last.text += "\n"
        self._last = place
        place.offset = self.offset
        if place.offset:
            place.rivals = partial(source.lines_matching, hunk.old)
        return place
