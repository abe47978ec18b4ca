"""`--merge`: makes those changes of a hunk that fit, and sets the others between markers.

This is the one place where a guess places a hunk, since a person resolves what is left. Ties
are broken as trials show GNU patch 2.7.6 to break them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, islice

from .._compare import fronts, paired
from ._output import Output
from ._read.listing import Listing, texts

MERGED, APPLIED, CONFLICT = "merged", "already applied", "NOT MERGED"

Verdict = tuple[str, int, int]  # one of those, its first line in the output, and how many lines


class Merger:
    """`key` gives a line as it is compared."""

    def __init__(
        self, lines: list[str], output: Output, key: Callable[[str], str], shows_base: bool
    ) -> None:
        self._lines = lines
        self._keys = list(map(key, lines))
        self._output = output
        self._key = key
        self._shows_base = shows_base

    def merge(self, hunk: Listing, found: int | None, guess: int) -> Iterator[Verdict]:
        """`found` is the zero-based line where the hunk fits exactly, if it does."""
        old, output = list(map(self._key, texts(hunk.old))), self._output
        if found is None:
            span = _closest(hunk, old, self._keys, guess, output.passed)
        else:
            span = range(found, found + len(old))
        partners = dict(paired(old, self._keys_of(span.start, span.stop), j=span.start))
        # Context that the file has too divides the hunk into parts, which merge one by one.
        kept = ([n for n, line in enumerate(side) if line[0] == " "] for side in hunk.sides)
        anchors = [(i, j, partners[i]) for i, j in zip(*kept, strict=False) if i in partners]
        i, j, start = 0, 0, span.start
        for end_i, end_j, end in (*anchors, (len(old), len(hunk.new), span.stop)):
            base, new = hunk.old[i:end_i], hunk.new[j:end_j]
            if any(mark != " " for mark, _ in base + new):
                output.copy_until(start)
                if end - start == len(base) and all(n in partners for n in range(i, end_i)):
                    yield self._replace(end, texts(new))
                else:
                    yield self._set_against(end, texts(base), texts(new))
            i, j, start = end_i + 1, end_j + 1, end + 1
        # What follows the last line of context that was found is left to the next hunk.
        output.copy_until(max(output.passed, anchors[-1][2] + 1 if anchors else 0))

    def _keys_of(self, start: int, end: int) -> list[str]:
        """A guess can reach past the end of the file, where GNU patch counts empty lines."""
        keys = self._keys[start:end]
        return keys + [""] * (end - start - len(keys))

    def _replace(self, end: int, new: list[str]) -> Verdict:
        output = self._output
        verdict = MERGED, output.passed + 1 + output.growth, len(new)
        output.write(new)
        output.passed = end
        output.growth += len(new)
        return verdict

    def _set_against(self, end: int, base: list[str], new: list[str]) -> Verdict:
        output, start, stop = self._output, self._output.passed, end
        own, theirs = self._keys_of(start, end), list(map(self._key, new))
        if own == theirs:
            output.copy_until(end)
            return APPLIED, start + 1 + output.growth, len(own)
        while own and theirs and own[0] == theirs[0] and not self._shows_base:
            start, own, theirs, new = start + 1, own[1:], theirs[1:], new[1:]
        while own and theirs and own[-1] == theirs[-1] and not self._shows_base:
            end, own, theirs, new = end - 1, own[:-1], theirs[:-1], new[:-1]
        sides = [("<", self._lines[start:end]), ("|", base), ("=", new), (">", [])]
        sides = [side for side in sides if side[0] != "|" or self._shows_base]
        output.copy_until(start)
        for marker, lines in sides:
            output.write([marker * 7 + "\n", *lines])
        size = len(sides) + len(own) + sum(len(lines) for _, lines in sides[1:])
        verdict = CONFLICT, start + 1 + output.growth, size
        output.passed = end
        output.growth += size - len(own)
        output.copy_until(stop)
        return verdict


def account(verdicts: list[Verdict]) -> str:
    """As in " merged at 3,7-8, NOT MERGED at 12-16".

    GNU patch 2.7.6 leaves out any verdict that is the same as the first, even after another.
    """
    parts: list[str] = []
    for what, first, count in verdicts:
        lines = f"{first}-{first + count - 1}" if count > 1 else str(first)
        parts.append(lines if parts and what == verdicts[0][0] else f" {what} at {lines}")
    return ",".join(parts)


def _closest(hunk: Listing, old: list[str], file: list[str], guess: int, floor: int) -> range:
    """The lines of `file`, from `floor` on, that are most like `old`. With none, an empty range.

    A run of lines beats one nearer to `guess` only if it is both longer and fewer edits away.
    """
    context = sum(mark == " " for mark, _ in hunk.old)
    most_edits, shortest = 2 * context, len(old) - context
    last = len(file) - shortest
    if hunk.trail > hunk.lead and hunk.old_first <= 1:  # it was made at the top of the file
        last = guess
    best = range(guess, guess)
    wanted = set(old)
    shared = [0, *accumulate(line in wanted for line in file)]
    later = range(max(guess, -1), min(last, len(file)) + 1)
    earlier = range(max(floor, 0), min(guess, len(file) + 1))
    for start in sorted([*later, *earlier], key=lambda line: abs(line - guess)) if context else ():
        first = max(start, 0)
        end = max(min(start + len(old) + most_edits, len(file)), 0)
        length = len(file) - start if hunk.trail < hunk.lead else shortest
        common = min(shared[end] - shared[first], len(old))
        if len(old) - common + max(length - common, 0) > most_edits:
            continue
        lines = [""] * (first - start) + file[first:end]  # a header may say line 0
        # Near the top of the file, GNU patch also asks for that many lines in common.
        found = _cheapest(old, lines, length, length - start - 1, most_edits)
        if found and found[1] > len(best):
            best = range(start, start + found[1])
            most_edits, shortest = found[0] - 1, len(best)
    start = max(best.start, floor)
    return range(start, start + len(best))


def _cheapest(
    old: list[str], lines: list[str], shortest: int, fewest_common: int, most_edits: int
) -> tuple[int, int] | None:
    """The fewest edits that turn `old` into a start of `lines`, and the longest such start."""
    for edits, front in enumerate(islice(fronts(old, lines), most_edits + 1)):
        lengths = [x - diagonal for diagonal, x in front.items() if x == len(old)]
        length = max((each for each in lengths if each <= len(lines)), default=-1)
        if length >= shortest and len(old) + length - edits >= 2 * fewest_common:
            return edits, length
    return None
