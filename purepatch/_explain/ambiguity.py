"""Refuses a hunk that has several places, with the lines that would single out each one."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain, islice

from .._errors import AmbiguousMatchError
from .._outline import scopes
from .._source import MOST_LISTED, Source
from .._text import BOM, clipped, only_match, split_lines, without_ending

# A message has to fit in a prompt.
_LISTED_LINES = 20
_EXPLAINED_MATCHES = 8
_ROOM = 1500  # characters, for the lines that are quoted
_ADDED_LINES = 10  # around one match
_EXPLAINED_REFUSALS = 6  # for one text


class Alternative:
    """One match of an ambiguous hunk. `scope` and `text` take a search, when first asked for."""

    def __init__(self, source: Source, line: int, start: int, end: int) -> None:
        self.line = line
        self._source = source
        self._start = start
        self._end = end

    def __repr__(self) -> str:
        return f"Alternative(line={self.line}, scope={self.scope!r})"

    @property
    def scope(self) -> str:
        """The line that opens the definition or section around the match; empty if none does."""
        return "".join(self._scopes[:1])

    @cached_property
    def text(self) -> str:
        """The fewest whole lines around the match that the file has once."""
        return self._fewest(len(self._source.text))[1]

    @cached_property
    def _scopes(self) -> list[str]:
        return scopes(self._source.text, self._start)

    def _where(self, others: list[Alternative]) -> str:
        """Its scope and, if another match has the same, as many around that as tell them apart."""
        rivals = [each._scopes for each in others if each._scopes != self._scopes]
        size = 1
        while size < len(self._scopes) and any(x[:size] == self._scopes[:size] for x in rivals):
            size += 1
        return " of ".join(f"`{clipped(line, 80)}`" for line in self._scopes[:size])

    def _window(self, above: int, below: int) -> str:
        """The match's lines, and so many more on each side."""
        last = self._source.line_at(max(self._end - 1, self._start))
        rows = self._source.rows(self.line - 1 - above, last + 1 + below)
        return rows.removeprefix(BOM) if above >= self.line - 1 else rows

    def _is_unique(self, above: int, below: int) -> bool:
        """Whether the file has that window once, sent with LF and with no final line break."""
        source, window = self._source, self._window(above, below)
        is_all = len(window) == len(source.text) - source.text.startswith(BOM)
        return (
            is_all or only_match(source.with_lf, without_ending(window).replace("\r\n", "\n")) >= 0
        )

    def _fewest(self, most: int) -> tuple[int, str]:
        """The first line and the text of the shortest unique window, up to `most` more."""
        # More lines above never call for more below, so each round adds above and cuts below.
        # A tie goes to the lines above, which tend to name the place.
        best, above, below = (0, ""), 0, most
        while below >= 0:
            if (above := _least(partial(self._is_unique, below=below), above, most)) > most:
                break
            below = _least(partial(self._is_unique, above), 0, below)
            if above + below <= most:
                best, most = (max(self.line - above, 1), self._window(above, below)), above + below
            above, below = above + 1, min(below - 1, most - above - 1)
        return best


def _least(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The number from which on `holds` is true. It is past `high` if there is none."""
    return low + bisect_left(range(low, high + 1), True, key=holds)


def ambiguous(
    source: Source,
    spans: Iterable[tuple[int, int]],
    how: str = "",
    all_argument: str = "",
    may_be_cut: bool = False,
) -> AmbiguousMatchError:
    """The refusal for matches at `spans`, which are in the text's order and may be endless.

    `all_argument` is the argument of the call that would change them all, if it has one.
    If they `may_be_cut`, they come from a search that stops once it has found many.
    """
    rest, most = iter(spans), max(MOST_LISTED - source.locations, _LISTED_LINES + 1)
    edges = array("q", chain.from_iterable(islice(rest, most)))
    starts, ends = edges[::2], edges[1::2]
    lines = [source.line_at(start) + 1 for start in starts]
    source.ambiguities += 1
    source.locations += len(lines)
    count = f"{len(lines):,}"
    if next(rest, None):
        count = f"more than {count}"
    elif may_be_cut and len(lines) > _LISTED_LINES:
        count = f"more than {len(lines) - 1:,}"
    listed = list(dict.fromkeys(lines))[:_LISTED_LINES]
    where = f"lines {', '.join(map(str, listed))}" if listed[1:] else f"line {listed[0]}"
    more = "" if listed[-1] == lines[-1] else " and more"
    error = AmbiguousMatchError(
        f"matches {count} places{how}, at {where}{more}; "
        "include neighbouring lines that only the one you mean has",
        lines,
    )
    if all_argument:
        error.reason += f", or set {all_argument} to change them all"
    error.list_candidates = lambda: list(map(partial(Alternative, source), lines, starts, ends))
    if source.ambiguities <= _EXPLAINED_REFUSALS:
        indexes = map(lines.index, listed[:_EXPLAINED_MATCHES])
        _explain(error, [Alternative(source, lines[i], starts[i], ends[i]) for i in indexes])
    return error


def _explain(error: AmbiguousMatchError, matches: list[Alternative]) -> None:
    """Adds to the error what singles out each match, as far as there is room."""
    parts: list[str] = []
    error.quoted = quoted = []
    for each in matches:
        room, where = min(_ROOM - sum(map(len, parts)), _ROOM // 2), each._where(matches)
        heading = f"line {each.line}" + (f", in {where}" if where else "")
        first, text = each._fewest(_ADDED_LINES) if len(each._window(0, 0)) <= room else (0, "")
        if not 0 < len(text) <= room:
            parts.append(f"{heading}: what singles it out is too long to show")
            continue
        rows = enumerate(map(without_ending, split_lines(text)), first)
        parts.append("\n".join([f"{heading}:", *(f"{number:>6} | {row}" for number, row in rows)]))
        quoted.append({"line": each.line, "scope": clipped(each.scope), "text": text})
    if quoted:
        parts.insert(0, "To pick one, quote the lines shown for it, which the file has once.")
    else:
        parts = [f"line {each.line} is in {each._where(matches)}" for each in matches if each.scope]
    error.reason = "\n".join([error.reason, *parts])
