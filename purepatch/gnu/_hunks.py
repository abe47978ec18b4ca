"""Makes the hunks that fit on one text, keeps the rest, and tells of each."""

from __future__ import annotations

import re

from .._errors import HunkApplyError
from .._formats.sections import ABSENT
from .._locate import gnu
from .._model import Hunk, Place
from .._source import Source
from .._splice import Spliced
from .._text import line_end, split_lines
from ._console import Console, plural
from ._options import Options
from ._target import Target


class Attempt:
    count = 0
    is_exact = True

    def __init__(self, text: str, target: Target, options: Options, console: Console) -> None:
        self._target = target
        self._options = options
        self._console = console
        self._source = Source(text)
        searched = Source(_loose(text)) if options.ignore_whitespace else self._source
        self._locator = gnu.Locator(searched, options.fuzz)
        self._places: list[Place] = []
        self._growth = 0  # in lines, from the hunks made so far
        self.rejects: list[tuple[Hunk, int]] = []

    def result(self) -> str:
        return Spliced(self._source.text).make(self._places)

    def add(self, written: Hunk) -> None:
        self.count += 1
        line, fuzz = (None, 0) if self._target.is_skipped else self._search(written)
        hunk = self._facing(written)
        at = (gnu.stated_line(hunk) if line is None else line) + 1 + self._growth
        if self._target.is_skipped:
            self._console.detail(f"Hunk #{self.count} ignored at {at}.")
        elif line is not None and self._make(hunk, line, fuzz):
            offset = self._locator.offset
            how = f" with fuzz {fuzz}" * bool(fuzz)
            how += f" (offset {plural(offset, 'line')})" * bool(offset)
            tell = self._console.note if how else self._console.detail
            tell(f"Hunk #{self.count} succeeded at {at}{how}.")
            self.is_exact = self.is_exact and not how
            return
        else:
            why = " (different line endings)" * self._endings_differ(hunk, at)
            self._console.note(f"Hunk #{self.count} FAILED at {at}{why}.")
        self.is_exact = False
        self.rejects.append((hunk, self._growth))

    def _facing(self, hunk: Hunk) -> Hunk:
        return hunk.reversed() if self._target.reverse else hunk

    def _search(self, written: Hunk) -> tuple[int | None, int]:
        options, target = self._options, self._target
        hunk = self._facing(written)
        if options.ignore_whitespace:
            parts = ("lead", "removed", "added", "trail")
            hunk = hunk.but(**{part: _loose(getattr(hunk, part)) for part in parts})
        may_turn = self.count == 1 and not options.force and target.reverse == options.reverse
        for fuzz in gnu.fuzz_levels(hunk, options.fuzz):
            if (line := self._locator.find(hunk, fuzz)) is not None:
                return line, fuzz
            if may_turn and (line := self._locator.find(hunk.reversed(), fuzz)) is not None:
                what = "Unreversed" if target.reverse else "Reversed (or previously applied)"
                target.doubt_direction(f"{what} patch detected!")
                self.is_exact = False
                return None if target.is_skipped else line, fuzz
        return None, 0

    def _make(self, hunk: Hunk, line: int, fuzz: int) -> bool:
        if line == 0 and self._target.before.state == ABSENT and self._source.text:
            return False  # it would create a file that is there
        if self._options.ignore_whitespace:
            hunk = self._as_in_file(hunk, line)
        try:
            self._places.append(self._locator.take(hunk, line, fuzz, self._source))
        except HunkApplyError:
            self._console.say("misordered hunks! output would be garbled")
            return False
        _, old_count, _, new_count = hunk.ranges()
        self._growth += new_count - old_count
        return True

    def _as_in_file(self, hunk: Hunk, line: int) -> Hunk:
        """The hunk with the file's own blanks in the lines between its first and last change."""
        lead, trail = gnu.context_sizes(hunk)
        first, offset_of = line + lead, self._source.offset_of
        end = offset_of(first + gnu.count_lines(hunk.removed))
        removed = self._source.text[offset_of(first) : end]
        found, added = iter(split_lines(removed)), split_lines(hunk.added)
        lines, at = hunk.lines(), 0
        for sign, _ in lines[lead : len(lines) - trail]:
            own = "" if sign == "+" else next(found, "")
            if sign == " ":
                added[at] = own if own[-1:] == "\n" else own + "\n"
            at += sign != "-"
        return hunk.but(removed=removed, added="".join(added))

    def _endings_differ(self, hunk: Hunk, at: int) -> bool:
        source, old = self._source, hunk.old
        if not source.text or at < 1:
            return False
        start = source.offset_of(min(at, source.line_count()) - 1)
        in_file = source.text.endswith("\r\n", start, line_end(source.text, start))
        return in_file != old.endswith("\r\n", 0, line_end(old, 0))


def _loose(text: str) -> str:
    """The text as `-l` compares it, line for line."""
    text = re.sub(r"[ \t]+", " ", text if text[-1:] in "\n" else text + "\n")
    return text.replace(" \n", "\n")
