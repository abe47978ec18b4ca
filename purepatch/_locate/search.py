"""One hunk in one text: its two sides, its clues, and the candidates that the searches propose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from operator import attrgetter

from .._explain.closest import REWORDED, similarity
from .._hunk import DIFF, LITERAL, Hunk
from .._rewrite.compare import lines_of
from .._rewrite.differences import ENDINGS, TRAILING
from .._text import BOM, key_of, line_end, with_ending
from . import partial, whole
from .candidate import CHANGED, Candidate
from .clues import Clues
from .quote import Quote

_LISTED = 50  # exact matches; past that, only those near the stated line
_AROUND = 3  # on each side of that line
_LONG_BLOCK = 20_000  # characters


class Search(Clues):
    """Each search is made when its result is first asked for."""

    def of(self, hunk: Hunk) -> Search:
        """With the same clues, for another reading of the hunk."""
        return Search(self.source, hunk, self.max_fuzz, self.others)

    @cached_property
    def old(self) -> Quote:
        return Quote(lines_of(self.hunk), "-")

    @cached_property
    def new(self) -> Quote:
        return Quote(self.old.lines, "+")

    def spellings(self) -> list[tuple[str, int]]:
        """The old text as sent, then with the file's line endings; and what each forgives."""
        old = self.hunk.old
        if self.max_fuzz and "\r\n" in old:
            return [(old, 0), (with_ending(old, "\n"), ENDINGS)]
        if self.max_fuzz and self.source.has_cr and "\n" in old:
            return [(old, 0), (with_ending(old, "\r\n"), ENDINGS)]
        return [(old, 0)]

    def offsets(self, old: str, first: int = 0) -> Iterator[int]:
        """Where `old` stands as it is, overlapping matches too."""
        source, text = self.source, self.source.text
        if self.hunk.kind != LITERAL:
            return source.matches(old, first)
        # A line break that starts both sides is a blank line, or else the end of the line above.
        opens_with_break = self.hunk.removed[0] == "\n" and self.hunk.added.startswith("\n")
        if means_lines(self.hunk) and (not opens_with_break or "\n" + old in text):
            return (at for at in source.occurrences(old) if text[at - 1 : at] in ("", "\n", BOM))
        return (at for at in source.occurrences(old) if text[at - 1 : at + 1] != "\r\n")

    def exact_at(self, line: int) -> Candidate | None:
        at = self.source.offset_of(line)
        for old, forgiven in self.spellings():
            if line >= 0 and self.source.holds(old, at):
                return Candidate(at, at + len(old), forgiven)
        return None

    def exact_after(self, first: int) -> Candidate | None:
        for old, forgiven in self.spellings():
            for at in self.offsets(old, first):
                return Candidate(at, at + len(old), forgiven)
        return None

    @cached_property
    def exact(self) -> list[Candidate]:
        """The matches of the first spelling that has any."""
        for old, forgiven in self.spellings():
            if found := set(islice(self.offsets(old), _LISTED)):
                for line in self.stated if len(found) == _LISTED else ():
                    at = self.source.offset_of(line)
                    found.update(islice(self.source.matches(old, at), _AROUND))
                    found.update(islice(self.source.matches(old, 0, at, backwards=True), _AROUND))
                return [Candidate(at, at + len(old), forgiven) for at in sorted(found)]
        return []

    @cached_property
    def fits(self) -> list[Candidate]:
        """The places that have all of the old text: exactly, loosely, or else inside lines."""
        found = self.exact
        if self.max_fuzz and not (found and self.is_silent):
            loose = whole.as_lines(self.source, self.old, self.stated)
            # Of two at one place, the exact one stays.
            found = [*{each.start: each for each in loose + found}.values()] if found else loose
        if found or self.hunk.kind == DIFF:
            return found
        return whole.inside_lines(self.source, self.hunk, self.max_fuzz)

    def is_single(self) -> bool:
        """Whether the old text has one place, even with its white space forgiven."""
        return len(self.fits) == 1 and len(whole.as_lines(self.source, self.old)) <= 1

    def candidates(self) -> list[Candidate]:
        """Where the hunk fits, is made, or has changed, in the order of the text."""
        source, fits = self.source, self.fits
        if self.exact and self.is_silent and not self.address.at_end:
            return fits
        # Where the old text stands nowhere, a few places of the new one say as much as all.
        wants_all = bool(fits) or not self.new.is_distinctive
        found = fits + (made := whole.as_lines(source, self.new, self.stated, wants_all))
        if self.max_fuzz and not self._needs_no_partial(made):
            found += partial.matches(source, self.old, self.new, self.stated)
        if self.max_fuzz and fits and (self.stated or self.heading):
            found += self._changed_targets()
        if self.address.anchors or self.address.at_end:
            found = list(filter(self.is_allowed, found))
        return sorted(found, key=attrgetter("start")) if len(found) > 1 else found

    def _needs_no_partial(self, made: list[Candidate]) -> bool:
        """Whether no partial match could weigh against the whole ones. They cost most to find."""
        fits = self.fits
        if not fits:
            return any(map(self.is_at_stated_line, made)) and self.new.is_distinctive
        if not self.is_silent:
            stated = filter(self.is_at_stated_line, fits)
            return any(not self.headings or self.is_under_heading(each) for each in stated)
        if not all(each.is_shifted for each in fits):
            return any(each.forgiven <= ENDINGS | TRAILING for each in fits)
        # Against shifted matches, only a changed place with the context as it was sent would weigh.
        context = (line for tag, line in self.old.lines if tag == " " and key_of(line))
        return not all(map(self.source.has_line, context))

    def _changed_targets(self) -> Iterator[Candidate]:
        """For a hunk with no context: lines like its first, at its number or under its heading.

        If it removes `limit = 10` at line 7, which now has `limit = 15`, then its target has
        changed, and a `limit = 10` elsewhere is only a twin.
        """
        source, keys = self.source, self.old.keys
        if not keys or any(tag == " " and key_of(line) for tag, line in self.old.lines):
            return
        starts = [source.offset_of(line) for line in self.stated]
        if not any(map(self.is_under_heading, self.fits)):
            for heading in self.headings[:1]:
                block = source.text[heading : min(self.end_of(heading), heading + _LONG_BLOCK)]
                starts += [heading + each.end() for each in re.finditer("\n", block[:-1])]
        for start in starts:
            end, line = line_end(source.text, start), source.line_at(start)
            key = key_of(source.text[start:end])
            is_far = all(self.distance(each, line) > len(keys) for each in self.fits)
            if is_far and key != keys[0] and similarity([key], keys[:1]) > REWORDED:
                changed = Candidate(start, end, 0, CHANGED)
                changed.faults, changed.matched = 1, len(keys)
                yield changed


def means_lines(hunk: Hunk) -> bool:
    """A literal search that ends in a newline means whole lines, unless it only joins two."""
    old = hunk.removed
    return old[-1:] == "\n" and not old.isspace() and old != hunk.added + "\n"
