"""One hunk in one text: its two sides, its clues, and its exact matches."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from .._hunk import LITERAL, Hunk, Line
from .._rewrite.compare import lines_of
from .._source import Source
from .._text import BOM, with_ending
from .candidate import ENDINGS, Candidate
from .clues import Clues
from .quote import Quote

_LISTED = 50  # exact matches; past that, only those near what the clues point to
_AROUND = 3


class Search:
    """One hunk, in one text."""

    def __init__(self, source: Source, hunk: Hunk, clues: Clues, max_fuzz: int) -> None:
        self.source = source
        self.hunk = hunk
        self.clues = clues
        self.max_fuzz = max_fuzz
        self.spelling = hunk.old  # as `exact` last looked for it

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
        text = self.source.text
        if self.hunk.kind != LITERAL:
            return self.source.matches(old, first)
        if means_lines(self.hunk):
            return (at for at in occurrences(text, old) if text[at - 1 : at] in ("", "\n", BOM))
        return (at for at in occurrences(text, old) if text[at - 1 : at + 1] != "\r\n")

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


def means_lines(hunk: Hunk) -> bool:
    """A literal search that ends in a newline means whole lines, unless it only joins two."""
    old = hunk.removed
    return old[-1:] == "\n" and not old.isspace() and old != hunk.added + "\n"


def occurrences(text: str, fragment: str) -> Iterator[int]:
    at = text.find(fragment)
    while at >= 0:
        yield at
        at = text.find(fragment, at + 1)
