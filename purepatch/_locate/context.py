"""The rules for a place whose context differs from the hunk's.

A model's hunk is also its picture of the finished code, so a line that differs may be part of the
change. Each function returns the line that it objects to, or else something false.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._explain.closest import REWORDED, similarity
from .._outline import are_comments, defined_name, is_control, is_section
from .._text import keys_of
from .alignment import Alignment, gist
from .candidate import CHANGED, Candidate
from .quote import has_word, words_of
from .search import Search

_ALIKE = 0.35  # similarity
_FURTHER = 6  # lines
_BEYOND_DOUBT = 80  # characters


def unprefixed_line(search: Search, place: Alignment) -> str:
    required = {line.strip() for line in search.hunk.unprefixed}
    return next(filter(required.__contains__, place.stale_keys), "")


def lost_name(search: Search, place: Alignment) -> str:
    """Only the stated line makes up for a lost name. For an `if` or a loop, a heading does too."""
    key = place.lost_name
    if not key or (search.is_at_stated_line(place) and not place.skipped):
        return ""
    return "" if is_control(key) and search.is_under_heading(place) else key


def too_little_context(search: Search, place: Alignment) -> bool:
    """The lines that match must outweigh the missing ones. A true number or heading helps them."""
    limit, missing = search.max_fuzz, len(place.missing)
    if place.shows == CHANGED:  # it has all of its context
        return False
    faults = min(place.faults, 2) if place.lacks_only_comments else place.faults  # however many
    if faults > limit * (2 if search.stated else 1) or (limit < 2 and place.depth > limit):
        return True
    if not search.stated:
        return place.held < (missing if search.is_under_heading(place) else missing * missing)
    if search.is_addressed(place):
        is_slight = place.matched == place.held < missing and not search.old.insertions
        return is_slight or bool(place.lost_name and not place.held)
    if search.old.insertions:  # the context on one side is enough to place those
        return missing > place.held + 1
    # With its number wrong too, the lines that touch the change must be there.
    beside = {tag for at in place.missing for tag, _ in search.old.lines[max(at - 1, 0) : at + 2]}
    return missing > place.held or not beside <= {" "}


def shifted_in_git(search: Search, place: Alignment) -> bool:
    """git quotes each line as it was, so stale lines at another depth are another block's."""
    return search.others.is_from_git and place.is_shifted


def outclassed(search: Search, place: Alignment) -> bool:
    """Beside a whole match, only a partial one that is nearly whole is a rival."""
    if not (fits := list(filter(search.is_allowed, search.fits))):
        return False
    needed = min(2 - search.is_addressed(place), 2 * any(search.old.is_context))
    if place.held < needed or place.faults > 2 or place.lost_name:
        return True
    is_deeper = place.is_shifted and not all(each.is_shifted for each in fits)
    return is_deeper or any(is_section(key) or defined_name(key) for key in place.stale_keys)


def between_changes(search: Search, place: Alignment) -> str:
    changed = [index for index, (tag, _) in enumerate(search.old.lines) if tag != " "] or [0]
    inner = [n for n in place.stale if changed[0] < search.old.indexes[n] < changed[-1]]
    return search.old.keys[inner[0]] if inner else ""


def touches_insertion(search: Search, place: Alignment) -> str:
    """A missing line beside added ones may be an added line that has lost its plus.

    It is forgiven if the file has a line in its place, and either a blank line parts it from the
    added ones, or those replace something and the file's line is like it.
    """
    old = search.old
    for number in place.stale:
        at = old.indexes[number]
        for gap in old.edited_gaps & {number, number + 1}:
            touches = old.lines[at + 1 if gap > number else at - 1][0] == "+"
            may_be_new = touches and (gap in old.insertions or not _is_misquoted(place, number))
            if may_be_new or not place.in_place_of(number):
                return old.keys[number]
    return ""


def _is_misquoted(place: Alignment, number: int) -> bool:
    """Whether the file has a line in place of a missing one that is at all like it."""
    ours, theirs = place.quote.keys[number], place.in_place_of(number)
    return bool(has_word(ours)) == bool(has_word(theirs)) and similarity([ours], [theirs]) > _ALIKE


def mends_neighbour(search: Search, place: Alignment) -> str:
    """A comma, semicolon or backslash comes or goes on the line above, as the change requires."""
    old = search.old
    for number, key in zip(place.stale, place.stale_keys, strict=True):
        is_above_change = any(tag != " " for tag, _ in old.lines[old.indexes[number] :][:2])
        if is_above_change and key.rstrip(",;\\ ") == place.in_place_of(number).rstrip(",;\\ "):
            return key
    return ""


def equals_removed(search: Search, place: Alignment) -> str:
    """Or rewords the one just above it, and so is its replacement and has lost its plus."""
    old = search.old
    for number, key in zip(place.stale, place.stale_keys, strict=True):
        if key in search.new.other_keys:
            return key
        follows = number and not old.is_context[number - 1] and number not in old.edited_gaps
        if follows and old.indent(number) == old.indent(number - 1):
            likeness = similarity([key], [old.keys[number - 1]])
            if likeness > max(REWORDED, similarity([key], [place.in_place_of(number)])):
                return key
    return ""


def uses_new_word(search: Search, place: Alignment) -> str:
    old = search.old
    known = _names([*old.changed, *map(old.keys.__getitem__, place.rows_at)])
    fresh = _names(old.other_keys) - known
    for number in place.stale:
        if (fresh - _names([place.in_place_of(number)])) & _names([old.keys[number]]):
            return old.keys[number]
    return ""


def _names(keys: Iterable[str]) -> set[str]:
    """The words, and also each pair such as `self.size`, which may be new when neither word is."""
    text = " ".join(keys)
    return {*words_of(text), *re.findall(r"\b(?=(\w+\.\w+))", text)}


def skips_beside_change(search: Search, place: Alignment) -> str:
    """The author may not know of a line that is skipped, or may mean the change to remove it."""
    old = search.old
    for above, below in place.skipped:
        is_beside = not (old.is_context[above] and old.is_context[below])
        keys = place.keys_between(above, below)
        # Of two equal lines either may be the skipped one, so the skip may lie one line further.
        first = above - (keys[-1:] == [old.keys[above]])
        last = below + (keys[:1] == [old.keys[below]])
        if is_beside or old.edited_gaps.intersection(range(first + 1, last + 1)):
            if not are_comments(keys):
                return next((key for key in keys if not are_comments([key])), keys[0])
            marks = map(_comment_mark, old.other_keys) if any(map(has_word, keys)) else ()
            if keys[0] in old.other_keys or _comment_mark(keys[0]) in marks:
                return keys[0]  # the comment that the hunk adds may be meant in its place
    # A missing line at either end may only be further out, past lines that were skipped.
    for step, edge in place.edges:
        is_beside = not old.is_context[edge] or edge + (step > 0) in old.edited_gaps
        further = place.rows.keys[place.rows_at[edge] :: step][2:_FURTHER]
        if is_beside and edge + step in place.stale and old.keys[edge + step] in further:
            return place.in_place_of(edge + step)
    return ""


def _comment_mark(key: str) -> str:
    """The character that a comment or a docstring starts with. Empty for other lines."""
    if re.match("r?(\"\"\"|''')", key):
        return '"'
    return key[:1] if are_comments([key]) else ""


def lost_side(search: Search, place: Alignment) -> str:
    """All the context on one side of a change is missing, and it is not one misquoted line."""
    old = search.old
    for step, edge in place.edges:
        if not old.is_context[edge] and edge + step in place.stale:
            is_slip = search.is_at_stated_line(place) or _is_misquoted(place, edge + step)
            if edge + 2 * step in place.stale or not is_slip:
                return old.keys[edge + step]
    return ""


def lost_first_line(search: Search, place: Alignment) -> str:
    """In any language, the first line that a hunk quotes may be what tells twins apart.

    It is forgiven if the file's line there has another shape, which a twin's would not, and the
    hunk quotes enough lines that the file has only once.
    """
    keys = search.old.keys
    if 0 in place.rows_at or search.is_addressed(place) or names_itself(search, place):
        return ""
    ours, theirs = gist(keys[0]), gist(place.in_place_of(0))
    if not has_word(keys[0]) or ours == theirs:
        return ""
    is_same_shape = len(ours) == len(theirs) or ours[:1] == theirs[:1]
    found_once = (keys[n] for n in place.rows_at if len(search.source.lines_with(keys[n])) == 1)
    is_cut = len(ours) > 2 and ours == theirs[-len(ours) :]  # it quotes the end of that line
    is_sure = is_cut or (not is_same_shape and sum(map(len, found_once)) >= _BEYOND_DOUBT)
    return "" if is_sure else keys[0]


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


def skips_to_twin(search: Search, place: Alignment) -> str:
    """Removed lines that no context touches may be a twin of the lines that were skipped."""
    old, rows_at = place.quote, place.rows_at
    for above in place.skips:
        if old.is_context[above] == old.is_context[above + 1]:
            continue
        step = 1 if old.is_context[above] else -1
        first = last = above + (step > 0)
        while last + step in rows_at and not old.is_context[last + step]:
            last += step
        if rows_at.get(last + step) != rows_at[last] + step:
            skipped = place.keys_between(above, above + 1)
            is_alike = any(gist(key)[:1] == gist(old.keys[first])[:1] for key in skipped)
            if is_alike or len(skipped) > 2:
                return skipped[0]
    return ""


def insertion_adrift(search: Search, place: Alignment) -> str:
    """An insertion whose `near` neighbour matches, and whose `far` one does not, may be adrift."""
    old, rows = place.quote, place.rows
    for gap in old.insertions:
        near, far = (gap - 1, gap) if gap - 1 in place.rows_at else (gap, gap - 1)
        here = place.rows_at[near]
        if far not in place.stale or not 0 <= (beyond := here + far - near) < len(rows.keys):
            continue
        added = keys_of("".join(line for _, line in old.in_gap(gap)))
        repeats_it = old.keys[far] in (added[:1] if far > near else added[-1:])
        # The hunk shows a blank line between its neighbours, and the file's two belong together.
        is_apart = abs(old.positions[far] - old.positions[near]) > 1
        parts_two = is_apart and not rows.blanks_above(max(here, beyond))
        # Or the file has a block there that the hunk does not show.
        sent = len(old.indent(far)) - len(old.indent(near))
        real = rows.depth(beyond) - rows.depth(here)
        if repeats_it or parts_two or (real > sent if far > near else real < 0 <= sent):
            return old.keys[far]
    return ""
