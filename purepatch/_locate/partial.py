"""Finds the places that have some of a hunk's lines in their order, and says what each shows.

Those that lack only context may take the edit. The rest are their rivals.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import compress, takewhile

from .._source import Source
from .._text import line_end
from .alignment import Alignment, Rows
from .candidate import ALIKE, CHANGED, FITS, MADE
from .quote import Quote, has_word

_MOST_SKIPPED = 20  # lines in one run
_SEED_LINES = 6
_RARE = 12  # places of a line
_MOST_SEEDS = 200  # for one line


def matches(source: Source, old: Quote, new: Quote, stated: tuple[int, ...]) -> list[Alignment]:
    """`stated` are the zero-based lines where the hunk is said to start, if any."""
    may_fit, may_be_made = _may_stand(source, old), _may_stand(source, new)
    if not (may_fit or may_be_made) or not any(old.is_context):
        return []
    found: list[Alignment] = []
    is_complete = not may_fit or _align(source, old, stated, found)
    if may_be_made and new.is_distinctive:
        made: list[Alignment] = []
        _align(source, new, stated, made)
        found += [each for each in made if _shows(each) == MADE]
    kept: list[Alignment] = []
    for each in sorted(found, key=lambda each: (each.faults, -len(each.rows_at))):
        if not any(_is_part_of(each, other) for other in kept):
            kept.append(each)
    kept = [each for each in kept if each.faults]
    for each in kept:
        each.measure(source)
        each.shows = _shows(each)
    if old.keys == new.keys:  # a change of layout is made only where the layout is the new one
        kept = [each for each in kept if not (each.shows == MADE and each.is_shifted)]
    # Without all of its rivals in view, no place is known to be the best.
    return [each for each in kept if is_complete or stated or each.shows != FITS]


def _shows(match: Alignment) -> str:
    """A side stands if only context differs, and it has changed if only its own lines do."""
    quote = match.quote
    # Other blank lines among the changed ones are forgiven only in a whole match.
    is_respaced = any(not (quote.is_context[n] or quote.is_context[n + 1]) for n in match.respaced)
    if not (match.has_changed or (is_respaced and match.faults) or _is_half_made(match)):
        if all(_places_insertion(match, gap) for gap in quote.insertions):
            return FITS if quote.sign == "-" else MADE
    has_context = not match.stale and all(n + 1 in quote.insertions for n in match.skips_after)
    is_worded = any(map(has_word, compress(quote.keys, quote.is_context)))
    return CHANGED if has_context and is_worded else ALIKE


def _places_insertion(match: Alignment, gap: int) -> bool:
    """Whether the match shows where a gap's lines go: by both neighbours, or by one whole side."""
    rows_at, rows, quote = match.rows_at, match.rows, match.quote
    near, far = match.neighbours(gap)
    if near not in rows_at:
        return False
    beyond = rows_at[near] + far - near  # the row where `far` should stand
    is_quoted, is_there = 0 <= far < len(quote.keys), 0 <= beyond < len(rows.keys)
    blanks = quote.blanks_in(gap) if is_quoted else 0
    has_its_blanks = is_there and rows.blanks_above(max(rows_at[near], beyond)) == blanks
    if quote.other_keys == {""} and not has_its_blanks:  # it changes only blank lines
        return False
    if far in rows_at:  # only comments may lie between the two
        is_old_side = quote.sign == "-"
        return rows_at[far] == beyond or (is_old_side and match.goes_above_comment(gap) is not None)
    if is_quoted and quote.sign == "+":  # only both neighbours show that lines are gone
        return False
    if not (is_quoted or is_there):
        return rows.ends_file if far > near else rows.starts_file
    outward = range(near, -1, -1) if far > near else range(near, len(quote.keys))
    side = list(takewhile(quote.is_context.__getitem__, outward))
    if blanks and has_its_blanks:
        side = side[:2]  # its other neighbour is a blank line, and that is there
    is_whole = all(rows_at.get(n) == rows_at[near] + n - near for n in side)
    return is_whole and any(has_word(quote.keys[n]) for n in side)


def _is_half_made(match: Alignment) -> bool:
    """Whether a line that only the hunk's other side has stands beside a change."""
    quote, rows, rows_at = match.quote, match.rows, match.rows_at
    gaps = {*quote.edited_gaps}
    gaps.update(n + side for n in rows_at if not quote.is_context[n] for side in (0, 1))
    beside = {rows_at[gap - 1] + 1 for gap in gaps if gap - 1 in rows_at}
    beside.update(rows_at[gap] - 1 for gap in gaps if gap in rows_at)
    if quote.sign == "+":  # a line that the edit removes may be among any that it skips
        beside.update(range(min(rows_at.values()), max(rows_at.values())))
    beside.difference_update(rows_at.values(), (-1,))
    fresh = {key for key in quote.other_keys.difference(quote.keys) if has_word(key)}
    return any(rows.keys[row] in fresh for row in beside if row < len(rows.keys))


def _is_worth_listing(match: Alignment) -> bool:
    """Whether it has all the changed lines, or else a third of the context."""
    quote = match.quote
    has_removed = not match.has_changed and not all(quote.is_context)
    enough = has_removed or 3 * len(match.stale) <= 2 * sum(quote.is_context)
    return enough and any(has_word(quote.keys[number]) for number in match.rows_at)


def _is_part_of(match: Alignment, better: Alignment) -> bool:
    """Whether this is only a poorer reading of the place that `better` has."""
    ours, theirs = set(match.lines_at.values()), set(better.lines_at.values())
    if match.quote is not better.quote:
        return ours < theirs
    shares = not match.lines_at.items().isdisjoint(better.lines_at.items())
    return shares and (better.faults < match.faults or ours <= theirs)


def _may_stand(source: Source, quote: Quote) -> bool:
    """A side stands nowhere if the file lacks one of its changed lines."""
    return all(map(source.lines_with, _longest(quote.changed)))


def _longest(keys: list[str]) -> list[str]:
    return sorted(keys, key=len, reverse=True)[:_SEED_LINES]


def _align(source: Source, quote: Quote, stated: tuple[int, ...], found: list[Alignment]) -> bool:
    """Grows an alignment from the places of the rarest lines. False if there were too many."""
    numbers = {key: number for number, key in enumerate(quote.keys)}
    context = [key for key in numbers if quote.is_context[numbers[key]]]
    longest = _longest(context) + _longest(quote.changed)[:1]
    places = {key: source.lines_with(key) for key in longest}
    seen: set[tuple[int, int]] = set()
    searched = 0  # context lines so far, all of which an alignment not yet found must lack
    is_complete = True
    for key in sorted(places, key=lambda key: len(places[key])):
        seeds = places[key]
        numbers_of_key = [n for n, each in enumerate(quote.keys) if each == key][:_SEED_LINES]
        best = min(found, key=lambda each: each.faults, default=None)
        # A rival matters if it has at most one fault more, or a line that the best one lacks.
        is_settled = best is not None and searched > max(best.faults + 1, 2)
        is_wanted = not is_settled or (best and numbers[key] in best.stale and len(seeds) <= _RARE)
        if not is_wanted or len(seeds) > _MOST_SEEDS:
            is_complete &= best is not None and best.faults < searched
            seeds = [at for line in stated for at in source.near(seeds, line, quote.size)[:_RARE]]
        for line in map(source.line_at, seeds):
            for number in numbers_of_key:
                if (number, line) not in seen:
                    alignments = _grown(source, quote, number, line)
                    seen.update(alignments[0].lines_at.items())
                    found += filter(_is_worth_listing, alignments)
        searched += key in context
    return is_complete


def _grown(source: Source, quote: Quote, number: int, line: int) -> list[Alignment]:
    """The alignments in which the quote's key `number` is the file's zero-based `line`."""
    reach = quote.size + _MOST_SKIPPED + _MOST_SKIPPED // 2
    first = max(line - reach, 0)
    start, end = source.offset_of(first), line_end(source.text, source.offset_of(line + reach))
    rows = Rows(source.plain[start:end].split("\n"), first, end == len(source.text))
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
    readings = [dict(sorted(rows_at.items()))]
    if any(theirs - ours != row - number for ours, theirs in rows_at.items()):
        # Among repeated lines, a changed one looks like one that is gone and one that is skipped.
        pairs = zip(range(len(keys)), range(row - number, len(rows.keys)), strict=False)
        readings.append({n: at for n, at in pairs if at >= 0 and keys[n] == rows.keys[at]})
    return [Alignment(quote, rows, each) for each in readings]


def _may_skip(quote: Quote, rows: Rows, near: tuple[int, int], far: tuple[int, int]) -> bool:
    """Past skipped lines, a match at another depth, in another block or far below is chance."""
    if far[1] - near[1] > _MOST_SKIPPED // 2:
        if all(quote.is_context[far[0] :]) and far[0] > max(quote.edited_gaps, default=0):
            return False
    shifts = {rows.depth(row) - len(quote.indent(number)) for number, row in (near, far)}
    return len(shifts) == 1 and not rows.leave_block(*sorted((near[1], far[1])))


def _follow(ours: list[str], theirs: list[str]) -> list[tuple[int, int]]:
    """Pairs equal keys in order, always taking up the thread again at the nearest point."""
    pairs = []
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if ours[i] != theirs[j]:
            if not (leap := _leap(ours[i:], theirs[j:])):
                break
            i, j = i + leap[1], j + leap[2]
        pairs.append((i, j))
        i, j = i + 1, j + 1
    return pairs


def _leap(ours: list[str], theirs: list[str]) -> tuple[int, int, int] | None:
    """To the nearest pair of equal keys: how far it is, and how many keys each side passes."""
    best = None
    for missed, key in enumerate(ours):
        if best and missed >= best[0]:
            break
        if key in (ahead := theirs[: missed + _MOST_SKIPPED + 1]):
            leap = max(missed, ahead.index(key)), missed, ahead.index(key)
            best = min(best or leap, leap)
    return best
