"""One hunk in one text: its two sides, its clues, and the candidates that the searches propose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from .._explain.closest import REWORDED, similarity
from .._hunk import LITERAL, Hunk, Line
from .._rewrite.compare import lines_of
from .._text import BOM, key_of, line_end, with_ending
from . import inside, loose, partial
from .candidate import CHANGED, ENDINGS, FITS, MADE, TRAILING, Candidate
from .clues import Clues
from .quote import Quote

_LISTED = 50  # exact matches; past that, only those near what the clues point to
_AROUND = 3
_LONG_BLOCK = 20_000  # characters


class Search:
    def __init__(self, clues: Clues, max_fuzz: int) -> None:
        self.source = clues.source
        self.hunk = clues.hunk
        self.clues = clues
        self.max_fuzz = max_fuzz
        self.spelling = clues.hunk.old  # as `exact` last looked for it

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.hunk)

    @cached_property
    def old(self) -> Quote:
        return Quote(self.lines, "-")

    @cached_property
    def new(self) -> Quote:
        return Quote(self.lines, "+")

    def spellings(self) -> Iterator[tuple[str, int]]:
        """The old text as sent, then with the file's line endings; and what each forgives."""
        old = self.hunk.old
        yield old, 0
        if self.max_fuzz and "\r\n" in old:
            yield with_ending(old, "\n"), ENDINGS
        elif self.max_fuzz and "\n" in old and self.source.has_cr:
            yield with_ending(old, "\r\n"), ENDINGS

    def offsets(self, old: str, first: int = 0) -> Iterator[int]:
        """Where `old` stands as it is, overlapping matches too."""
        source, text = self.source, self.source.text
        if self.hunk.kind != LITERAL:
            return source.matches(old, first)
        if means_lines(self.hunk):
            return (at for at in source.occurrences(old) if text[at - 1 : at] in ("", "\n", BOM))
        return (at for at in source.occurrences(old) if text[at - 1 : at + 1] != "\r\n")

    def exact_at(self, line: int) -> Candidate | None:
        at = self.source.offset_of(line)
        for old, forgiven in self.spellings() if line >= 0 else ():
            if self.source.holds(old, at):
                return Candidate(at, at + len(old), forgiven)
        return None

    def exact_after(self, first: int) -> Candidate | None:
        for old, forgiven in self.spellings():
            if (at := next(self.offsets(old, first), None)) is not None:
                return Candidate(at, at + len(old), forgiven)
        return None

    @cached_property
    def exact(self) -> list[Candidate]:
        for old, forgiven in self.spellings():
            self.spelling = old
            found = set(islice(self.offsets(old), _LISTED))
            for at in self.clues.focuses() if len(found) == _LISTED else ():
                found.update(islice(self.source.matches(old, at), _AROUND))
                found.update(islice(self.source.matches(old, 0, at, backwards=True), _AROUND))
            if found:
                return [Candidate(at, at + len(old), forgiven) for at in sorted(found)]
        return []

    @cached_property
    def whole(self) -> list[Candidate]:
        """The places that have all of the old text: exactly, loosely, or else inside lines."""
        if self.exact and self.clues.is_silent:
            return self.exact
        found = {each.start: each for each in self._loose(self.old)} if self.max_fuzz else {}
        found.update((each.start, each) for each in self.exact)
        return list(found.values()) or inside.matches(self.source, self.hunk, self.max_fuzz)

    def candidates(self) -> list[Candidate]:
        """Where the hunk fits, is made, or has changed, in the order of the text."""
        found = list(self.whole)
        if not (self.exact and self.clues.is_silent):
            # Where the old text stands nowhere, a few places of the new one say as much as all.
            made = self._loose(self.new, wants_all=bool(found) or not self.new.is_distinctive)
            for each in made:
                each.shows = MADE
            found += made
            if self.max_fuzz and not self._is_settled(made):
                found += partial.matches(self.source, self.old, self.new, self.clues.stated)
            if self.max_fuzz and self.whole and self.old.keys and not any(self.old.is_context):
                found += self._reworded()
        return sorted(filter(self.clues.is_allowed, found), key=lambda each: each.start)

    def _loose(self, side: Quote, wants_all: bool = True) -> list[Candidate]:
        """A list that is cut short still has the match at the stated line."""
        matches = loose.matches(self.source, side, wants_all)
        if len(matches) >= loose.CROWDED:
            stated = (loose.match_at(self.source, side, line) for line in self.clues.stated)
            matches += filter(None, stated)
        return list({each.start: each for each in matches}.values())

    def _is_settled(self, made: list[Candidate]) -> bool:
        """Whether no partial match could weigh against the whole ones. They cost most to find."""
        clues, old, fits = self.clues, self.old, self.whole
        if not fits:
            return any(map(clues.is_at_stated_line, made)) and self.new.is_distinctive
        if not clues.is_silent:
            stated = filter(clues.is_at_stated_line, fits)
            return any(not clues.headings or clues.is_under_heading(each) for each in stated)
        if any(each.forgiven <= ENDINGS | TRAILING for each in fits):
            return True
        # Against a shifted match, only a changed place with the context as it was sent would weigh.
        quoted = (old.line(number) for number, kept in enumerate(old.is_context) if kept)
        return all(each.is_shifted for each in fits) and not all(map(self.source.has_line, quoted))

    def _reworded(self) -> Iterator[Candidate]:
        """A hunk with no context shows that its target has changed only by lines like its own."""
        clues, source, keys = self.clues, self.source, self.old.keys
        fits = [each for each in self.whole if each.shows == FITS]
        starts = [source.offset_of(line) for line in clues.stated]
        if not any(map(clues.is_under_heading, fits)):
            for heading in clues.headings[:1]:
                block = source.text[heading : min(clues.end_of(heading), heading + _LONG_BLOCK)]
                starts += [heading + each.end() for each in re.finditer("\n", block[:-1])]
        for start in starts:
            end = line_end(source.text, start)
            key = key_of(source.text[start:end])
            is_far = all(clues.distance(each, source.line_at(start)) > len(keys) for each in fits)
            if is_far and key != keys[0] and similarity([key], keys[:1]) > REWORDED:
                changed = Candidate(start, end)
                changed.shows, changed.faults, changed.matched = CHANGED, 1, len(keys)
                yield changed


def means_lines(hunk: Hunk) -> bool:
    """A literal search that ends in a newline means whole lines, unless it only joins two."""
    old = hunk.removed
    return old[-1:] == "\n" and not old.isspace() and old != hunk.added + "\n"
