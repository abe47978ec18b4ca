"""The rules for a partial match: a place that lacks some of the hunk's context, or has more lines.

A model's hunk is also its picture of the finished code, so a line that differs may be part of the
change. A rule that returns a line objects to it, and the refusal quotes it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._explain.closest import REWORDED, similarity
from .._outline import are_comments, defined_name, is_control, is_section
from .._text import keys_of
from .alignment import Alignment, StaleLine, gist
from .candidate import CHANGED, Candidate
from .quote import Quote, has_word, words_of
from .search import Search

_ALIKE = 0.35  # similarity
_FURTHER = 6  # lines
_BEYOND_DOUBT = 80  # characters


def unprefixed_line(search: Search, place: Alignment) -> str:
    """Sets aside a match that lacks a line which came with no prefix, and so may be a new one."""
    unprefixed = {line.strip() for line in search.hunk.unprefixed}
    return next((line.key for line in place.stale_lines if line.key in unprefixed), "")


def lost_name(search: Search, place: Alignment) -> str:
    """Sets aside a match that lacks the line which names its place, such as the `def` above it.

    Only the stated line makes up for that. For an `if` or a loop, a heading does too.
    """
    key = place.lost_name
    if not key or (search.is_at_stated_line(place) and not place.skipped):
        return ""
    return "" if is_control(key) and search.is_under_heading(place) else key


def skips_to_twin(search: Search, place: Alignment) -> str:
    """Sets aside a match whose removed lines touch no context, if a skipped line may be meant.

    The hunk ` start()`, `-retry(3)` would reach past the file's `retry(5)` to a later `retry(3)`.
    """
    old, rows_at = place.quote, place.rows_at
    for above in place.skips_after:
        if old.is_context[above] == old.is_context[above + 1]:
            continue
        # The removed lines, from the skip to their far end.
        first, step = (above + 1, 1) if old.is_context[above] else (above, -1)
        last = first
        while last + step in rows_at and not old.is_context[last + step]:
            last += step
        if rows_at.get(last + step) != rows_at[last] + step:
            skipped = place.keys_between(above, above + 1)
            is_alike = any(gist(key)[:1] == gist(old.keys[first])[:1] for key in skipped)
            if is_alike or len(skipped) > 2:
                return skipped[0]
    return ""


def insertion_adrift(search: Search, place: Alignment) -> str:
    """Sets aside an insertion that lacks a neighbour, if it would split what the file has there."""
    old, rows = place.quote, place.rows
    for gap in old.insertions:
        near, far = place.neighbours(gap)
        here = place.rows_at[near]
        if far not in place.stale or not 0 <= (beyond := here + far - near) < len(rows.keys):
            continue
        added = keys_of("".join(line for _, line in old.in_gap(gap)))
        adds_it = old.keys[far] in (added[:1] if far > near else added[-1:])
        # The hunk shows a blank line between the neighbours, and the file's two belong together.
        splits_lines = old.blanks_in(gap) and not rows.blanks_above(max(here, beyond))
        sent_step = len(old.indent(far)) - len(old.indent(near))
        real_step = rows.depth(beyond) - rows.depth(here)
        splits_block = real_step > sent_step if far > near else real_step < 0 <= sent_step
        if adds_it or splits_lines or splits_block:
            return old.keys[far]
    return ""


def too_little_context(search: Search, place: Alignment) -> bool:
    """Sets aside a match with more faults than `max_fuzz` allows, or too few lines that match."""
    if place.shows == CHANGED:  # it has all of its context
        return False
    limit = search.max_fuzz
    faults = min(place.faults, 2) if place.lacks_only_comments else place.faults
    if faults > limit * (2 if search.stated else 1) or (limit < 2 and place.depth > limit):
        return True
    return not _outweighs_stale(search, place)


def _outweighs_stale(search: Search, place: Alignment) -> bool:
    """Whether enough context matches. The better the hunk's address fits, the less it takes."""
    old, found, stale = search.old, place.matched_context, len(place.stale)
    if not search.stated:
        return found >= (stale if search.is_under_heading(place) else stale * stale)
    if search.is_addressed(place):
        if place.lost_name and not found:
            return False
        return found >= stale or place.matched > found or bool(old.insertions)
    if old.insertions:  # the context on one side is enough to place those
        return found + 1 >= stale
    # With its number wrong too, the lines that touch the change must be there.
    beside = {place.quote.tag_beside(number, step) for number in place.stale for step in (-1, 1)}
    return found >= stale and beside <= {" "}


def shifted_in_git(search: Search, place: Alignment) -> bool:
    """Sets aside a partial match at another depth, if git quoted the lines just as they were."""
    return search.others.is_from_git and place.is_shifted


def outclassed(search: Search, place: Alignment) -> bool:
    """Sets aside a partial match if there is a whole one, unless it is nearly whole itself."""
    if not (fits := list(filter(search.is_allowed, search.fits))):
        return False
    needed = 1 if search.is_addressed(place) else 2
    if place.matched_context < needed or place.faults > 2 or place.lost_name:
        return True
    if place.is_shifted and not all(each.is_shifted for each in fits):
        return True
    return any(is_section(line.key) or defined_name(line.key) for line in place.stale_lines)


def skips_beside_change(search: Search, place: Candidate) -> str:
    """Refuses a match that skips code beside a change: the author may mean that line to go."""
    if not isinstance(place, Alignment):
        return ""
    old = search.old
    for above, below in place.skipped:
        keys = place.keys_between(above, below)
        # Of two equal lines either may be the skipped one, so the skip may lie one line further.
        first = above - 1 if keys[-1] == old.keys[above] else above
        last = below + 1 if keys[0] == old.keys[below] else below
        is_at_removal = not (old.is_context[above] and old.is_context[below])
        if is_at_removal or old.edited_gaps.intersection(range(first + 1, last + 1)):
            if not are_comments(keys):
                return next((key for key in keys if not are_comments([key])), keys[0])
            if _may_replace_comment(old, keys):
                return keys[0]
    # A stale line at either end may only stand further out, past lines that were skipped.
    for step, edge in place.edges:
        is_at_change = not old.is_context[edge] or max(edge, edge + step) in old.edited_gaps
        further = place.rows.keys[place.rows_at[edge] :: step][2:_FURTHER]
        if is_at_change and edge + step in place.stale and old.keys[edge + step] in further:
            return place.in_place_of(edge + step)
    return ""


def _may_replace_comment(old: Quote, comment: list[str]) -> bool:
    """Whether the hunk adds a comment of the same kind, which may be meant in this one's place."""
    if comment[0] in old.other_keys:
        return True
    marks = map(_comment_mark, old.other_keys)
    return any(map(has_word, comment)) and _comment_mark(comment[0]) in marks


def _comment_mark(key: str) -> str:
    """The character that a comment or a docstring starts with. Empty for other lines."""
    if re.match("r?(\"\"\"|''')", key):
        return '"'
    return key[:1] if are_comments([key]) else ""


def between_changes(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses a stale line between two changed ones. It is likely to be a change itself."""
    tags, at = "".join([tag for tag, _ in search.old.lines]), search.old.indexes[line.number]
    return bool(tags[:at].strip() and tags[at:].strip())


def equals_removed(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses a stale line that is also removed, or that rewords the removed line above it.

    In `-size = 1`, ` size = 2` the second line is the replacement, and has lost its plus.
    """
    old, above = search.old, line.number - 1
    if line.key in search.new.other_keys:
        return True
    if above < 0 or old.is_context[above] or line.number in old.edited_gaps:
        return False
    to_removed, to_file = (similarity([line.key], [x]) for x in (old.keys[above], line.instead))
    return old.indent(line.number) == old.indent(above) and to_removed > max(REWORDED, to_file)


def touches_insertion(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses a stale line beside added ones, as it may be an added line that has lost its plus.

    It is forgiven if the file has a line in its place, and either a blank line parts it from the
    added ones, or those replace something and the file's line is like it.
    """
    old = search.old
    for gap, step in ((line.number, -1), (line.number + 1, 1)):
        if gap in old.edited_gaps:
            touches = old.tag_beside(line.number, step) == "+"
            if not line.instead or (touches and (gap in old.insertions or not _is_misquote(line))):
                return True
    return False


def _is_misquote(line: StaleLine) -> bool:
    """Whether the file's line in its place is at all like it."""
    are_of_a_kind = bool(has_word(line.key)) == bool(has_word(line.instead))
    return are_of_a_kind and similarity([line.key], [line.instead]) > _ALIKE


def mends_neighbour(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses a stale line above a change if only its last comma, semicolon or backslash differs.

    To add an item after the file's `"a": 1`, a model quotes `"a": 1,`.
    """
    is_above_change = search.old.tag_beside(line.number, 1) != " "
    return is_above_change and line.key.rstrip(",;\\ ") == line.instead.rstrip(",;\\ ")


def uses_new_word(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses a stale line that has a name which the hunk brings in, as in half a rename."""
    old = search.old
    known = _names([*old.changed, *(old.keys[number] for number in place.rows_at)])
    return bool((_names(old.other_keys) - known - _names([line.instead])) & _names([line.key]))


def _names(keys: Iterable[str]) -> set[str]:
    """The words, and also each pair such as `self.size`, which may be new when neither word is."""
    text = " ".join(keys)
    return {*words_of(text), *re.findall(r"\b(?=(\w+\.\w+))", text)}


def lost_side(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses if all the context on one side of a change is stale, unless it is one slip."""
    for step, edge in place.edges:
        if line.number == edge + step and not search.old.is_context[edge]:
            is_alone = line.number + step not in place.stale
            return not (is_alone and (search.is_at_stated_line(place) or _is_misquote(line)))
    return False


def lost_first_line(search: Search, place: Alignment, line: StaleLine) -> bool:
    """Refuses a stale first line. In any language, that may be what tells twins apart.

    It is forgiven if the file's line there has another shape, which a twin's would not, and the
    hunk quotes enough lines that the file has only once.
    """
    if line.number or not has_word(line.key) or search.is_addressed(place):
        return False
    ours, theirs = gist(line.key), gist(line.instead)
    is_end_of_line = len(ours) > 2 and ours == theirs[-len(ours) :]
    if ours == theirs or is_end_of_line or names_itself(search, place):
        return False
    keys = (search.old.keys[number] for number in place.rows_at)
    unique = sum(len(key) for key in keys if len(search.source.lines_with(key)) == 1)
    return len(ours) == len(theirs) or ours[:1] == theirs[:1] or unique < _BEYOND_DOUBT


def names_itself(search: Search, place: Candidate, depth: int | None = None) -> bool:
    """Whether the place has a definition or section that the hunk quotes, and the file has once.

    One that is deeper than `depth` does not count.
    """
    old, source = search.old, search.source
    for key, index in zip(old.keys, old.indexes, strict=True):
        if index not in place.missing and (defined_name(key) or is_section(key)):
            found = source.lines_with(key)
            if len(found) == 1 and (depth is None or len(source.indent_at(found[0])) <= depth):
                return True
    return False
