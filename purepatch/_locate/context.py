"""Finds the places that have some of a hunk's lines, in their order.

Those that lack only context may take the edit. The rest are their rivals.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from .._source import Source
from .._text import fold, indent_of, line_end
from .alignment import Alignment, Rows
from .candidate import FITS, MADE, Candidate
from .quote import Quote
from .stale import candidate_of, shows

_MOST_SKIPPED = 20  # lines in one run
_SEED_LINES = 6
_RARE = 12  # places of a line
_MOST_SEEDS = 200  # for one line


def matches(source: Source, old: Quote, new: Quote, stated: tuple[int, ...]) -> list[Candidate]:
    """`stated` are the zero-based lines where the hunk is said to start, if any."""
    if not any(old.is_context):
        return []
    found: list[Alignment] = []
    is_complete = not _may_stand(source, old) or _align(source, old, stated, found)
    if new.is_telling and _may_stand(source, new):
        made: list[Alignment] = []
        _align(source, new, stated, made)
        found += [each for each in made if shows(each) == MADE]
    kept: list[Alignment] = []
    for each in sorted(found, key=lambda each: (each.faults, -len(each.rows_at))):
        if not any(each.is_part_of(other) for other in kept):
            kept.append(each)
    candidates = [candidate_of(each, source) for each in kept if each.faults]
    if old.keys == new.keys:  # a change of layout is made only where the layout is the new one
        candidates = [each for each in candidates if not (each.shows == MADE and each.is_shifted)]
    # Without all of its rivals in view, no place is known to be the best.
    return [each for each in candidates if is_complete or stated or each.shows != FITS]


def _may_stand(source: Source, quote: Quote) -> bool:
    """A side stands nowhere if the file lacks one of its changed lines."""
    return all(map(source.lines_with, _changed_keys(quote)[:_SEED_LINES]))


def _changed_keys(quote: Quote) -> list[str]:
    keys = [key for key, kept in zip(quote.keys, quote.is_context, strict=True) if not kept]
    return sorted(keys, key=len, reverse=True)


def _align(source: Source, quote: Quote, stated: tuple[int, ...], found: list[Alignment]) -> bool:
    """Grows an alignment from the places of the rarest lines. False if there were too many."""
    numbers = {key: number for number, key in enumerate(quote.keys)}
    context = [key for key in numbers if quote.is_context[numbers[key]]]
    longest = sorted(context, key=len, reverse=True)[:_SEED_LINES] + _changed_keys(quote)[:1]
    places = {key: source.lines_with(key) for key in longest}
    seen: set[tuple[int, int]] = set()
    lacked = 0  # context lines that any alignment not yet found must lack
    is_complete = True
    for key in sorted(places, key=lambda key: len(places[key])):
        seeds, number = places[key], numbers[key]
        twins = [n for n, each in enumerate(quote.keys) if each == key][:_SEED_LINES]
        best = min(found, key=lambda each: each.faults, default=None)
        # A rival matters if it has at most one fault more, or a line that the best one lacks.
        is_settled = best is not None and lacked > max(best.faults + 1, 2)
        is_wanted = not is_settled or (best and number in best.stale and len(seeds) <= _RARE)
        if not is_wanted or len(seeds) > _MOST_SEEDS:
            is_complete &= best is not None and best.faults < lacked
            seeds = list(_near(source, seeds, stated, quote.size))
        for line in map(source.line_at, seeds):
            for twin in twins:
                if (twin, line) not in seen:
                    alignments = _grown(source, quote, twin, line)
                    seen.update(alignments[0].lines_at())
                    found += filter(Alignment.is_worth_listing, alignments)
        lacked += key in context
    return is_complete


def _near(source: Source, places: list[int], stated: tuple[int, ...], size: int) -> Iterator[int]:
    for line in stated:
        first, last = (source.offset_of(line + reach) for reach in (-size, 2 * size))
        yield from places[bisect_left(places, first) : bisect_left(places, last)][:_RARE]


def _grown(source: Source, quote: Quote, number: int, line: int) -> list[Alignment]:
    """The alignments in which the quote's key `number` is the file's zero-based `line`."""
    reach = quote.size + _MOST_SKIPPED + _MOST_SKIPPED // 2
    first = max(line - reach, 0)
    start, end = source.offset_of(first), line_end(source.text, source.offset_of(line + reach))
    rows = Rows(fold(source.text[start:end]).split("\n"), first, end == len(source.text))
    row, keys = bisect_left(rows.numbers, line), quote.keys
    rows_at = {number: row}
    for step in (1, -1):
        ours, theirs = number, row
        for i, j in _follow(keys[number::step][1:], rows.keys[row::step][1:]):
            further, found = number + step * (i + 1), row + step * (j + 1)
            quoted = abs(quote.positions[further] - quote.positions[ours])
            is_skip = abs(rows.numbers[found] - rows.numbers[theirs]) > quoted
            if is_skip and not _may_skip(quote, rows, (ours, theirs), (further, found)):
                break
            ours, theirs = further, found
            rows_at[ours] = theirs
    maps = [dict(sorted(rows_at.items()))]
    if any(theirs - ours != row - number for ours, theirs in rows_at.items()):
        # Among repeated lines, a changed one looks like one that is gone and one that is skipped.
        pairs = zip(range(len(keys)), range(row - number, len(rows.keys)), strict=False)
        maps.append({n: at for n, at in pairs if at >= 0 and keys[n] == rows.keys[at]})
    return [Alignment(quote, rows, each) for each in maps]


def _may_skip(quote: Quote, rows: Rows, near: tuple[int, int], far: tuple[int, int]) -> bool:
    """Past skipped lines, a match at another depth, in another block or far below is chance."""
    is_trailing = (
        far > near
        and all(quote.is_context[far[0] :])
        and far[0] > max(quote.edited_gaps, default=0)
    )
    if is_trailing and far[1] - near[1] > _MOST_SKIPPED // 2:
        return False
    shifts = {rows.depth(row) - len(indent_of(quote.line(number))) for number, row in (near, far)}
    return len(shifts) == 1 and not rows.leave_block(*sorted((near[1], far[1])))


def _follow(ours: list[str], theirs: list[str]) -> list[tuple[int, int]]:
    """Pairs equal keys in order, always taking up the thread again at the nearest point."""
    pairs = []
    i = j = 0
    while i < len(ours):
        best: tuple[int, int, int] | None = None
        for missed, key in enumerate(ours[i:] if ours[i : i + 1] != theirs[j : j + 1] else ()):
            if best and missed >= best[0]:
                break
            if key in (ahead := theirs[j : j + missed + _MOST_SKIPPED + 1]):
                skipped = ahead.index(key)
                best = min(filter(None, (best, (max(missed, skipped), missed, skipped))))
        if best:
            i, j = i + best[1], j + best[2]
        elif ours[i : i + 1] != theirs[j : j + 1]:
            break
        pairs.append((i, j))
        i, j = i + 1, j + 1
    return pairs
