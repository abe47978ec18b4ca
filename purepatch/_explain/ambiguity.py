"""Refuses a hunk that has several places, with the lines that would single out each one."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice
from weakref import WeakKeyDictionary

from .._errors import AmbiguousMatchError
from .._outline import scopes
from .._source import MOST_LISTED, Source
from .._text import BOM, clipped, line_end, line_start, split_lines, without_ending

Span = tuple[int, int]

# A message has to fit in a prompt.
_LISTED_LINES = 20
_EXPLAINED_MATCHES = 8
_ROOM = 1500  # characters, for the lines that are quoted
_ADDED_LINES = 10  # around one match
_EXPLAINED_REFUSALS = 6  # for one text, so that many failures are not quadratic


class _Windows:
    """Finds runs of whole lines that a text has once.

    They are counted as a model would send them: with LF, and with no line break after the last.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.refusals = self.locations = 0

    @cached_property
    def _with_lf(self) -> str:
        return self.text.replace("\r\n", "\n")

    def fewest(self, start: int, end: int, most: int) -> Span | None:
        """The shortest run that holds a span, if it takes at most `most` lines more."""
        text = self.text
        tops = _Edges(line_start(text, start), lambda at: at and line_start(text, at - 1))
        bottoms = _Edges(line_end(text, max(end - 1, start)), partial(line_end, text))

        def window(above: int, below: int) -> Span:
            return tops[above] or int(text[:1] == BOM), bottoms[below]

        def is_single(above: int, below: int) -> bool:
            first, last = window(above, below)
            lines = without_ending(text[first:last]).replace("\r\n", "\n")
            is_whole = tops[above] == 0 and last == len(text)
            return is_whole or self._with_lf.find(lines, self._with_lf.find(lines) + 1) < 0

        # More lines above never call for more below, so only the corners of a staircase are tried.
        # A tie goes to the lines above, which tend to name the place.
        best, above, below = None, 0, most
        while below >= 0:
            found = _least(partial(is_single, below=below), above, most)
            if found is None:
                break
            above = found
            below = _least(partial(is_single, above), 0, below) or 0
            if above + below <= most:
                best, most = window(above, below), above + below
            above += 1
            below = min(below - 1, most - above)
        return best


class _Edges:
    """The offsets of successive line boundaries, found as they are asked for."""

    def __init__(self, first: int, step: Callable[[int], int]) -> None:
        self._known = (0, first)
        self._first = first
        self._step = step

    def __getitem__(self, wanted: int) -> int:
        count, at = self._known if self._known[0] <= wanted else (0, self._first)
        while count < wanted and (following := self._step(at)) != at:
            count, at = count + 1, following
        self._known = (count, at)
        return at


def _least(holds: Callable[[int], bool], low: int, high: int) -> int | None:
    """The first number from `low` to `high` of which `holds` is true, as it is of all later."""
    reach = 1
    while low <= high:
        probe = min(low + reach - 1, high)
        if holds(probe):
            return low + bisect_left(range(low, probe), True, key=holds)
        low, reach = probe + 1, reach * 2
    return None


class Alternative:
    """One match of an ambiguous hunk. `scope` and `text` take a search, when first asked for."""

    def __init__(self, windows: _Windows, line: int, start: int, end: int) -> None:
        self.line = line
        self._windows = windows
        self._span = (start, end)

    @cached_property
    def _scopes(self) -> list[str]:
        return scopes(self._windows.text, self._span[0])

    @property
    def scope(self) -> str:
        """The line that opens the definition or section around the match; empty if none does."""
        return "".join(self._scopes[:1])

    def _where(self, others: list[Alternative]) -> str:
        """Its scope and, if another match has the same, as many around that as tell them apart."""
        rivals = [each._scopes for each in others if each._scopes != self._scopes]
        size = 1
        while size < len(self._scopes) and any(x[:size] == self._scopes[:size] for x in rivals):
            size += 1
        return " of ".join(f"`{clipped(line, 80)}`" for line in self._scopes[:size])

    @cached_property
    def text(self) -> str:
        """The fewest whole lines around the match that the file has once."""
        text = self._windows.text
        found = self._windows.fewest(*self._span, most=len(text))
        assert found, "a text has all of its lines once"
        return text[found[0] : found[1]]

    def __repr__(self) -> str:
        return f"Alternative(line={self.line}, scope={self.scope!r})"

    def _describe(self, where: str, room: int) -> str:
        text, (start, end) = self._windows.text, self._span
        heading = f"line {self.line}" + (f", in {where}" if where else "")
        is_short = line_end(text, end - 1) - line_start(text, start) <= room
        found = self._windows.fewest(start, end, _ADDED_LINES) if is_short else None
        if found is None or found[1] - found[0] > room:
            return f"{heading}: what singles it out is too long to show"
        self.text = text[found[0] : found[1]]
        first = self.line - text.count("\n", found[0], start)
        rows = enumerate(map(without_ending, split_lines(self.text)), first)
        return "\n".join([f"{heading}:", *(f"{number:>6} | {row}" for number, row in rows)])


_windows_of: WeakKeyDictionary[Source, _Windows] = WeakKeyDictionary()


def ambiguous(
    source: Source,
    spans: Iterable[Span],
    how: str = "",
    all_argument: str = "",
    may_be_cut: bool = False,
) -> AmbiguousMatchError:
    """The refusal for matches at `spans`, which are in the text's order and may be endless.

    `all_argument` is the argument of the call that would change them all, if it has one.
    If they `may_be_cut`, they come from a search that stops once it has found many.
    """
    windows = _windows_of.setdefault(source, _Windows(source.text))
    rest, lines, starts, ends = iter(spans), [], array("q"), array("q")
    for start, end in islice(rest, max(MOST_LISTED - windows.locations, _LISTED_LINES + 1)):
        lines.append(source.line_at(start) + 1)
        starts.append(start)
        ends.append(end)
    windows.refusals += 1
    windows.locations += len(lines)
    count = f"{len(lines):,}"
    if next(rest, None):
        count = f"more than {count}"
    elif may_be_cut and len(lines) > _LISTED_LINES:
        count = f"more than {len(lines) - 1:,}"
    distinct = list(dict.fromkeys(lines[: 50 * _LISTED_LINES]))
    listed = distinct[:_LISTED_LINES]
    message = [
        f"matches {count} places{how}, at line{'s' * (len(listed) > 1)} "
        f"{', '.join(map(str, listed))}{' and more' * (listed[-1] != lines[-1])}; "
        "include neighbouring lines that only the one you mean has"
        + f", or set {all_argument} to change them all"
        * bool(all_argument)
    ]
    shown: list[Alternative] = []
    if windows.refusals <= _EXPLAINED_REFUSALS:
        indexes = map(lines.index, distinct[:_EXPLAINED_MATCHES])
        shown = [Alternative(windows, lines[i], starts[i], ends[i]) for i in indexes]
        message += _explained(shown)
    error = AmbiguousMatchError("\n".join(message), lines)
    error.list_candidates = partial(_candidates, windows, lines, starts, ends)
    error.quoted = [
        {"line": each.line, "scope": clipped(each.scope), "text": each.text}
        for each in shown
        if "text" in vars(each)
    ]
    return error


def _explained(candidates: list[Alternative]) -> list[str]:
    parts, room = [], _ROOM
    for candidate in candidates:
        parts.append(candidate._describe(candidate._where(candidates), min(room, _ROOM // 2)))
        room -= len(parts[-1])
    if any("\n" in part for part in parts):
        return ["To pick one, quote the lines shown for it, which the file has once.", *parts]
    return [f"line {x.line} is in {x._where(candidates)}" for x in candidates if x.scope]


def _candidates(
    windows: _Windows, lines: list[int], starts: Iterable[int], ends: Iterable[int]
) -> list[Alternative]:
    return list(map(partial(Alternative, windows), lines, starts, ends))
