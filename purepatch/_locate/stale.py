"""Says what a partial match shows. Context may be stale, and removed lines may not."""

from __future__ import annotations

import re
from functools import partial

from .._hunk import Piece
from .._source import Source
from .._text import indent_of, keys_of, line_end
from . import loose
from .alignment import Alignment
from .candidate import ALIKE, BLANKS, CHANGED, FITS, INDENT, MADE, NAME, OPENER, Candidate
from .outline import defined_name, is_control
from .quote import has_word


def candidate_of(match: Alignment, source: Source) -> Candidate:
    quote, rows, text = match.quote, match.rows, source.text
    lines_at = dict(match.lines_at())
    first, last = min(lines_at), max(lines_at)
    start, end = source.offset_of(lines_at[first]), source.offset_of(lines_at[last])
    is_shifted = any(
        rows.depth(row) != len(indent_of(quote.line(n))) for n, row in match.rows_at.items()
    )
    forgiven = INDENT * is_shifted | BLANKS * bool(match.respaced)
    candidate = Candidate(start, line_end(text, end), forgiven)
    candidate.shows, candidate.faults = shows(match), match.faults
    candidate.pieces = partial(_pieces, match, source)
    candidate.lines_above = quote.positions[first]
    worded = [quote.is_context[n] for n in lines_at if has_word(quote.keys[n])]
    candidate.matched, candidate.held = len(worded), sum(worded)
    candidate.missing = frozenset(quote.indexes[n] for n in match.stale)
    candidate.skipped = tuple(
        (lines_at[a] + 1, lines_at[b])
        for a, b in match.breaks
        if match.rows_at[b] - match.rows_at[a] > b - a
    )
    candidate.lost = max((_lost(match, n) for n in match.stale if n in quote.names), default=0)
    tops = [quote.positions[n] + 1 for n in match.stale]
    ends = [quote.size - quote.positions[n] for n in match.stale]
    tops += [quote.positions[n + 1] for n in match.skips]
    ends += [quote.size - quote.positions[n] - 1 for n in match.skips]
    candidate.depth = max(map(min, tops, ends), default=0)
    return candidate


def shows(match: Alignment) -> str:
    quote = match.quote
    is_torn = any(not (quote.is_context[n] or quote.is_context[n + 1]) for n in match.respaced)
    is_intact = not (match.has_changed or (is_torn and match.faults) or _skips_to_a_twin(match))
    is_held = is_intact and all(_holds_insertion(match, gap) for gap in quote.insertions)
    if is_held and _is_untouched(match):
        return FITS if quote.sign == "-" else MADE
    is_at_change = all(number + 1 in quote.insertions for number in match.skips)
    context = (key for key, kept in zip(quote.keys, quote.is_context, strict=True) if kept)
    return CHANGED if not match.stale and is_at_change and any(map(has_word, context)) else ALIKE


def _holds_insertion(match: Alignment, gap: int) -> bool:
    """An insertion needs both neighbours, or one whole side of its context."""
    rows_at, rows, quote = match.rows_at, match.rows, match.quote
    step = 1 if gap - 1 in rows_at else -1  # from a side that matches to the other
    near, far = (gap - 1, gap)[::step]
    if near not in rows_at:
        return False
    here, beyond = rows_at[near], rows_at[near] + step
    is_quoted, is_there = 0 <= far < len(quote.keys), 0 <= beyond < len(rows.keys)
    blanks = abs(quote.positions[far] - quote.positions[near]) - 1 if is_quoted else 0
    has_blanks = is_there and abs(rows.numbers[beyond] - rows.numbers[here]) - 1 == blanks
    if quote.other_keys == {""} and not has_blanks:  # only they show which side stands
        return False
    if far in rows_at:
        return rows_at[far] == beyond
    if is_quoted and quote.sign == "+":  # only both neighbours show that lines are gone
        return False
    if not (is_quoted or is_there):
        return rows.ends_file if step > 0 else rows.starts_file
    if is_quoted and is_there and _could_be_elsewhere(match, near, far):
        return False
    side = range(near, -1 if step > 0 else len(quote.keys), -step)
    side = range(near, next((n for n in side if not quote.is_context[n]), side.stop), -step)
    if blanks and has_blanks:
        side = side[:2]  # its other neighbour is a blank line, and that is there
    is_whole = all(rows_at.get(n) == here + n - near for n in side)
    return is_whole and any(has_word(quote.keys[n]) for n in side)


def _could_be_elsewhere(match: Alignment, near: int, far: int) -> bool:
    """Whether an insertion that only `near` holds might belong a few lines further on."""
    quote, rows, here = match.quote, match.rows, match.rows_at[near]
    first, last = sorted((quote.indexes[near], quote.indexes[far]))
    added = keys_of("".join(line for _, line in quote.lines[first + 1 : last]))
    if quote.keys[far] in (added[:1] if far > near else added[-1:]):
        return True  # the lines that it shares with the missing side may be that side's
    sent = len(indent_of(quote.line(far))) - len(indent_of(quote.line(near)))
    beyond = here + far - near
    is_apart = abs(quote.positions[far] - quote.positions[near]) > 1
    if is_apart and abs(rows.numbers[beyond] - rows.numbers[here]) == 1:
        return True  # it would part two lines that belong together, such as a decorator's
    real = rows.depth(beyond) - rows.depth(here)
    return real > sent if far > near else real < 0 <= sent  # it would split, or enter, a block


def _skips_to_a_twin(match: Alignment) -> bool:
    """Removed lines that no context touches may be a twin of the lines that were skipped."""
    quote, rows, rows_at = match.quote, match.rows, match.rows_at
    for above in match.skips:
        if quote.is_context[above] == quote.is_context[above + 1]:
            continue
        step = 1 if quote.is_context[above] else -1
        first = last = above + (step > 0)
        while last + step in rows_at and not quote.is_context[last + step]:
            last += step
        if rows_at.get(last + step) == rows_at[last] + step:
            continue
        skipped = rows.keys[rows_at[above] + 1 : rows_at[above + 1]]
        is_remark = skipped[0].startswith(('"""', "'''", "#", "//", "/*"))
        is_alike = any(_words(key)[:1] == _words(quote.keys[first])[:1] for key in skipped)
        if is_alike or (len(skipped) > 2 and not is_remark):
            return True
    return False


def _is_untouched(match: Alignment) -> bool:
    """Whether no part of the edit has been made, to be made again."""
    quote, rows, rows_at = match.quote, match.rows, match.rows_at
    gaps = {*quote.edited_gaps}
    gaps.update(n + side for n in rows_at if not quote.is_context[n] for side in (0, 1))
    passed = {rows_at[gap - 1] + 1 for gap in gaps if gap - 1 in rows_at}
    passed.update(rows_at[gap] - 1 for gap in gaps if gap in rows_at)
    if quote.sign == "+":  # a line that the edit removes may be among any that it skips
        passed.update(range(min(rows_at.values()), max(rows_at.values())))
    passed.difference_update(rows_at.values(), (-1,))
    fresh = {key for key in quote.other_keys.difference(quote.keys) if has_word(key)}
    return not any(rows.keys[row] in fresh for row in passed if row < len(rows.keys))


def _lost(match: Alignment, number: int) -> int:
    """What is lost with a missing line that names the place, given the one that is there."""
    near = min(match.rows_at, key=lambda each: (each < number, abs(each - number)))
    row, key = match.rows_at[near] + number - near, match.quote.keys[number]
    theirs = match.rows.keys[row] if 0 <= row < len(match.rows.keys) else ""
    if _words(theirs) == _words(key):
        return 0
    is_same_name = defined_name(key) == defined_name(theirs) != ""
    return OPENER if is_same_name or is_control(key) else NAME


def _pieces(match: Alignment, source: Source) -> list[Piece]:
    """The runs of lines that match without a break."""
    quote, text, lines_at = match.quote, source.text, dict(match.lines_at())
    firsts = [min(lines_at), *(below for _, below in match.breaks)]
    lasts = [*(above for above, _ in match.breaks), max(lines_at)]
    pieces, end = [], 0
    for first, last in zip(firsts, lasts, strict=True):
        lines = quote.lines[_cut(match, first, first - 1) : _cut(match, last, last + 1)]
        wanted = "".join([line for tag, line in lines if tag != "+"])
        top, bottom = source.offset_of(lines_at[first]), source.offset_of(lines_at[last])
        found = loose.graded(text, wanted, top, line_end(text, bottom), {})
        pieces.append((lines, max(found.start, end), found.end))
        end = found.end
    return pieces


def _cut(match: Alignment, inner: int, outer: int) -> int:
    """Where in the hunk's lines a piece ends, between its key `inner` and the next one out."""
    quote = match.quote
    if not 0 <= outer < len(quote.keys):
        return 0 if outer < 0 else len(quote.lines)
    if outer not in match.rows_at:
        return quote.indexes[outer] + (outer < inner)
    # Lines were skipped here. What is added goes with the removed line beside it.
    above = min(inner, outer)
    return quote.indexes[above] + 1 if quote.is_context[above] else quote.indexes[above + 1]


def _words(key: str) -> list[str]:
    """Less its quotes, brackets and comment."""
    return re.findall(r"\w+|[-+*/%&|!<>=]+", re.sub(r" (?:#|//) .*", "", key))
