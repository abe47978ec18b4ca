"""Makes the hunks that fit on one text, keeps the rest, and tells of each."""

from __future__ import annotations

import re
from functools import cached_property

from .._source import Source
from .._text import line_end, split_lines
from ._console import plural
from ._flags import Flags
from ._locate import Locator
from ._merge import CONFLICT, MERGED, Merger, account
from ._output import Misordered, Output
from ._read.header import ABSENT
from ._read.listing import Listing
from ._target import Target


class Attempt:
    """One file's hunks, as the command makes them."""

    count = 0
    is_exact = True
    has_conflicts = False

    def __init__(self, text: str, target: Target, flags: Flags) -> None:
        self._target = target
        self._flags, self._console = flags, flags.console
        self._source = Source(text)
        self._key = _loose if flags.ignore_whitespace else str
        self._locator = Locator(Source(text and self._key(text)))
        self._output = Output(self._source)
        self.rejects: list[tuple[Listing, int]] = []

    def result(self) -> str:
        return self._output.finished()

    def add(self, written: Listing) -> None:
        self.count += 1
        hunk, output = written.reversed() if self._target.reverse else written, self._output
        hunk, line, fuzz = (hunk, None, 0) if self._target.is_skipped else self._search(hunk)
        at = (hunk.old_first if line is None else line + 1) + output.growth
        self.is_exact = self.is_exact and line is not None and not (fuzz or self._locator.offset)
        if self._target.is_skipped:
            self._console.detail(f"Hunk #{self.count} ignored at {at}.")
        else:
            try:
                if self._flags.merge:
                    return self._merge(hunk, line)
                if line is not None and not self._would_create_again(line):
                    return self._make(hunk, line, fuzz)
            except Misordered:
                self._console.say("misordered hunks! output would be garbled")
            why = " (different line endings)" if self._endings_differ(hunk, at) else ""
            self._console.note(f"Hunk #{self.count} FAILED at {at}{why}.")
        self.is_exact = False
        self.rejects.append((hunk, output.growth))

    def _search(self, hunk: Listing) -> tuple[Listing, int | None, int]:
        """The hunk, which may have been reversed, its line and the fuzz that it needs."""
        flags, target, passed = self._flags, self._target, self._output.passed
        may_reverse = self.count == 1 and not (flags.force or flags.merge)
        may_reverse = may_reverse and target.reverse == flags.reverse
        quote, find = hunk.quote(self._key), self._locator.find
        for fuzz in quote.fuzz_levels(0 if flags.merge else flags.fuzz):
            if (line := find(quote, fuzz, passed)) is not None:
                return hunk, line, fuzz
            if may_reverse:
                backwards = hunk.reversed()
                hunk = backwards.reversed()  # see `Listing.reversed`
                if (line := find(backwards.quote(self._key), fuzz, passed)) is not None:
                    what = "Unreversed" if target.reverse else "Reversed (or previously applied)"
                    target.ask_direction(f"{what} patch detected!")
                    self.is_exact = False
                    return (hunk, None, fuzz) if target.is_skipped else (backwards, line, fuzz)
        return hunk, None, 0

    def _would_create_again(self, line: int) -> bool:
        return line == 0 and self._target.state_before == ABSENT and bool(self._source.text)

    def _make(self, hunk: Listing, line: int, fuzz: int) -> None:
        output, offset = self._output, self._locator.offset
        at, end = line + 1 + output.growth, line + len(hunk.old)
        for is_change, old, new in hunk.stretches(is_strict=True):
            if is_change:
                output.copy_until(line)
                is_last = line + len(old) == end
                if self._flags.ifdef is not None:
                    is_paired = bool(old) and hunk.old[-1][0] == "!"
                    self._write_both(old, new, is_appended=is_last and not is_paired)
                else:  # where context overhangs an unterminated file, GNU patch joins the lines
                    output.write(new, ends_last_line=is_last)
                output.passed += len(old)
            line += len(old)
        output.growth += len(hunk.new) - len(hunk.old)
        how = f" with fuzz {fuzz}" if fuzz else ""
        how += f" (offset {plural(offset, 'line')})" if offset else ""
        tell = self._console.note if how else self._console.detail
        tell(f"Hunk #{self.count} succeeded at {at}{how}.")

    def _write_both(self, old: list[str], new: list[str], is_appended: bool) -> None:
        name, write = self._flags.ifdef, self._output.write
        if old:
            write([f"#ifndef {name}\n", *old])
        if new:  # GNU patch ends an unterminated line twice, before lines that end a hunk
            gap = "\n" if self._output.is_mid_line() and is_appended else ""
            write(["#else\n" if old else f"#ifdef {name}\n", gap, *new])
        write(["#endif\n"])

    @cached_property
    def _merger(self) -> Merger:
        lines = split_lines(self._source.text)
        return Merger(lines, self._output, self._key, shows_base=self._flags.merge == "diff3")

    def _merge(self, hunk: Listing, line: int | None) -> None:
        console, guess = self._console, hunk.old_first - 1 + self._locator.offset
        verdicts = list(self._merger.merge(hunk, line, guess))
        self.has_conflicts |= any(verdict[0] == CONFLICT for verdict in verdicts)
        if not console.is_verbose and (console.is_silent or line is not None):
            verdicts = [verdict for verdict in verdicts if verdict[0] != MERGED]
        if verdicts:
            console.say(f"Hunk #{self.count}{account(verdicts)}.")

    def _endings_differ(self, hunk: Listing, at: int) -> bool:
        source = self._source
        if not source.text or at < 1:
            return False
        start = source.offset_of(min(at, source.line_count()) - 1)
        in_file = source.text.endswith("\r\n", start, line_end(source.text, start))
        return in_file != any(text.endswith("\r\n") for _, text in hunk.old[:1])


def _loose(text: str) -> str:
    """The text as `-l` compares it, line for line."""
    text = re.sub(r"[ \t]+", " ", text.removesuffix("\n") + "\n")
    return text.replace(" \n", "\n")
