"""The rules that weigh one place against another, and against the hunk's address."""

from __future__ import annotations

from .._explain.ambiguity import ambiguous
from .._hunk import DIFF
from .._outline import defined_name, is_diffs_heading, is_section, opens_block
from .._rewrite.differences import BLANKS
from .._text import count_lines, keys_of, line_end
from .alignment import Alignment, gist
from .candidate import CHANGED, FITS, MADE, Candidate
from .clues import NEAR
from .context import names_itself
from .exact import has_nothing_like, may_leave_block
from .quote import has_word
from .search import Search

Places = list[Candidate]

_SHORT = 20  # characters
_LONG_LINE = 200  # characters
_DRIFT = 8_000  # characters that a file may have gained or lost between two hunks


def exact_as_stated(search: Search) -> Candidate | None:
    """Takes an exact match at the stated line, allowing for the last hunk's offset."""
    if not search.stated or search.address.at_end:
        return None
    best, others, text = search.exact_at(search.stated[0]), search.others, search.source.text
    if not search.max_fuzz:
        return best or search.exact_at(search.stated[-1])
    if not best or (not _follows_heading(search, best) and search.headings):
        return None
    if not others.offset or others.is_drift_known:
        return best
    # An offset that only one hunk has had so far is trusted if the match has no twin nearby.
    old, at = text[best.start : best.end], best.start
    first, last = sorted((at, at - others.offset * _LONG_LINE))
    has_twin_above = text.find(old, max(first - _DRIFT, 0)) < at
    return None if has_twin_above or text.find(old, at + 1, last + _DRIFT) >= 0 else best


def _follows_heading(search: Search, place: Candidate) -> bool:
    """Whether the heading stands anywhere above. git's is history, and may have changed since."""
    return search.others.is_from_git or search.source.text.rfind(search.heading, 0, place.end) >= 0


def next_exact(search: Search) -> Candidate | None:
    """Takes the next exact match, as V4A does, if that is in its anchor's block."""
    address = search.address
    if not address.onward or search.hunk.kind != DIFF or search.stated or address.at_end:
        return None
    text, anchor, cursor = search.source.text, search.anchor, search.others.cursor
    if anchor is None:
        return search.exact_after(cursor)
    found = search.exact_after(max(line_end(text, anchor), cursor))
    if anchor >= cursor:
        # The anchor may also be the hunk's own first line, or the one that the last hunk had.
        earlier = search.exact_after(cursor if search.repeats_anchors else anchor)
        if earlier and earlier.start <= anchor:
            if found:
                raise ambiguous(search.source, [(x.start, x.end) for x in (earlier, found)])
            return earlier
    return found if found and may_leave_block(text, search.hunk, anchor, found.start) else None


def only_exact(search: Search) -> Candidate | None:
    """Takes the only exact match, if it follows the clues and nothing like it is nearer."""
    source, hunk, stated = search.source, search.hunk, search.stated
    is_v4a = search.address.onward and hunk.kind == DIFF
    if is_v4a or search.address.at_end or len(search.exact) != 1:
        return None
    match = search.exact[0]
    if search.heading and search.headings and not (stated and search.is_under_heading(match)):
        return None
    if not stated:
        return match
    if hunk.kind != DIFF or match.end <= search.others.floor:
        return None
    distance, size = search.distance(match, stated[0]), 2 * count_lines(hunk.old)
    # A loose match is a rival as far out as this one, and one with two faults only near the line.
    for reach, faults in ((distance, 0), (max(distance // 3, NEAR), 2)):
        start = source.offset_of(min(stated) - reach - size)
        end = source.offset_of(max(stated) + reach + size)
        above = source.text[start : min(match.start, end)]
        if not has_nothing_like(above + source.text[max(match.end, start) : end], hunk, faults):
            return None
    return match


def at_stated_line(search: Search, places: Places) -> Places:
    """Prefers a place at the stated line, with or without the last hunk's offset."""
    return list(filter(search.is_at_stated_line, places))


def under_heading(search: Search, places: Places) -> Places:
    """Prefers the places in the block that the heading names."""
    # git's heading stands above a hunk, so it cannot be a first line that the place lacks.
    return [
        each
        for each in filter(search.is_under_heading, places)
        if not (search.others.is_from_git and each.lines_above)
        or search.source.offset_of(search.line_of(each)) not in search.headings
    ]


def in_order(search: Search, places: Places) -> Places:
    """Prefers the places below the last hunk that leave room for the next ones."""
    return list(filter(search.is_in_order, places))


def least_forgiven(search: Search, places: Places) -> Places:
    """Prefers the places that no other is plainly closer than."""

    def kind(each: Candidate) -> object:  # there may be thousands, so one of a kind is compared
        return each.shows, each.faults, each.cost, each.missing, each.lacks_only_comments

    kinds = {kind(each): each for each in places}.values()
    beaten = {kind(each) for each in kinds if any(_is_closer(search, x, each) for x in kinds)}
    return [each for each in places if kind(each) not in beaten]


def _is_closer(search: Search, one: Candidate, other: Candidate) -> bool:
    """Whether `one` is more like what was sent. The first respect in which they differ decides."""
    if one.faults != other.faults:
        return one.faults < other.faults and not _is_twin_of_changed(search, one, other)
    if one.lacks_only_comments and not other.lacks_only_comments:
        return one.shows == FITS and not _is_alone_shifted(one, other)
    if one.faults:  # which lines are missing says nothing, but the depth does
        return one.missing != other.missing and _is_alone_shifted(other, one)
    if one.cost != other.cost:  # `one` needs only some of the repairs that the other needs
        return one.cost | other.cost == other.cost
    # The old text beats the new if it is exact, or if the two differ only in layout.
    is_layout_only = search.old.keys == search.new.keys
    return one.shows == FITS and other.shows == MADE and (one.is_exact or is_layout_only)


def _is_alone_shifted(one: Candidate, other: Candidate) -> bool:
    return one.is_shifted and not other.is_shifted


def _is_twin_of_changed(search: Search, whole: Candidate, other: Candidate) -> bool:
    """Whether `other` looks like the target, since changed, and `whole` is at another depth."""
    if whole.shows != FITS or other.shows != CHANGED or other.faults != 1:
        return False
    shifts = zip(search.old.is_context, _shifts(search, whole), strict=True)
    return not other.is_shifted and any(is_context and shift for is_context, shift in shifts)


def _shifts(search: Search, whole: Candidate) -> list[int]:
    return search.old.shifts_in(search.source.text[whole.start : whole.end])


def next_in_turn(search: Search, places: Places) -> Places:
    """Prefers the next exact match for V4A, and for a block that is sent once for each match."""
    first = places[0]
    is_next = search.address.onward and not search.stated and first.start >= search.others.cursor
    goes_by_order = search.hunk.kind == DIFF or search.others.repeats == len(places)
    return [first] if is_next and goes_by_order and first.is_exact else []


def nearest(search: Search, places: Places) -> Places:
    """Prefers a place at most half as far from the stated line as any other.

    A place that something else confirms, such as the next hunk's offset, stays as well.
    """
    if not search.stated:
        return []
    expected, stated = search.stated[0], search.stated[-1]
    first, *others = sorted(places, key=lambda each: search.distance(each, expected))
    distance = search.distance(first, expected)
    reach = 2 if first.faults else count_lines(search.old.text)  # for a match that is not exact
    is_in_reach = first.is_exact or first.shows != FITS or distance <= reach
    is_far_ahead = all(
        search.distance(each, expected) >= max(2 * distance, 1)
        and search.distance(each, stated) > distance
        for each in others
    )
    confirmed = list(filter(search.is_confirmed, places)) if distance else []
    is_added = is_in_reach and is_far_ahead and first not in confirmed
    return [first, *confirmed] if is_added else confirmed


def rival_fits_better(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Refuses a partial match if a rival has fewer faults, or has a line that it lacks."""
    is_chance = rival.shows == MADE and not search.new.is_distinctive
    if not best.faults or is_chance or (rival.lost_name and not best.lost_name):
        return False
    if rival.shows == CHANGED and best.lacks_only_comments and not search.is_addressed(best):
        size = len(keys_of(search.source.text[rival.start : rival.end]))
        if size == rival.matched + 1 == best.matched and not rival.is_shifted:
            return True  # but for one changed line, the rival is just what was sent
    has_line = any(has_word(search.old.lines[i][1]) for i in best.missing - rival.missing)
    has_like = rival.shows == FITS and _has_like_lines(rival) and not _has_like_lines(best)
    return rival.faults < best.faults or ((has_line or has_like) and _is_peer(search, best, rival))


def _has_like_lines(place: Candidate) -> bool:
    """Whether each stale line has one in its place that starts with the same word."""
    return isinstance(place, Alignment) and all(
        gist(line.key)[:1] == gist(line.instead)[:1] for line in place.stale_lines
    )


def _is_peer(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Whether the rival is no worse in its number of lines, its heading and its depth."""
    if rival.matched < best.matched and (rival.shows != FITS or search.is_at_stated_line(best)):
        return False
    if _is_alone_under_heading(search, best, rival):
        return False
    # A model may misremember a depth, so a rival at another one counts if the number speaks for
    # it, or if it has every quoted line.
    is_nearer = any(search.distance(rival, x) < search.distance(best, x) for x in search.stated)
    return is_nearer or not rival.missing or not _is_alone_shifted(rival, best)


def _is_alone_under_heading(search: Search, one: Candidate, other: Candidate) -> bool:
    return search.is_under_heading(one) and not search.is_under_heading(other)


def rival_is_exact(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Refuses a match with other blank lines or at another depth, if a rival is exact.

    Only the stated line outweighs that, and only for a shift that is the same on every line.
    """
    if not rival.is_exact or not (best.is_shifted or best.forgiven & BLANKS):
        return False
    is_uneven = not best.faults and len(set(_shifts(search, best))) > 1
    return bool(best.forgiven & BLANKS) or is_uneven or not search.is_at_stated_line(best)


def rival_is_one_off(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Refuses a match at the last hunk's small offset, if an exact rival is only one line off."""
    if not (rival.is_exact and search.is_at_stated_line(best)):
        return False
    stated = search.stated[-1]
    return search.distance(rival, stated) == 1 and 1 < search.distance(best, stated) <= NEAR


def rival_has_heading(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Refuses a match that its number chose, if the heading chooses another."""
    return rival.shows == FITS and _is_alone_under_heading(search, rival, best)


def rival_is_nearer(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Refuses a match if a rival that is whole, or has changed, is as near to the stated line."""
    if not search.stated or search.is_at_stated_line(best):
        return False
    # A heading with nothing under it is only a line that git found, and rules nothing out.
    if _is_alone_under_heading(search, best, rival) and search.names_block():
        return False
    if (search.is_in_order(best) and not search.is_in_order(rival)) or search.is_confirmed(best):
        return False
    theirs, ours = (search.distance(each, search.stated[0]) for each in (rival, best))
    if rival.faults:  # that is weaker evidence, so it must be very near, or three times nearer
        return rival.shows == CHANGED and theirs <= max(min(ours, NEAR), ours // 3)
    return theirs <= ours and not rival.overlaps(best)


def outside_heading(search: Search, best: Candidate) -> str:
    """Refuses a match outside the block that its heading names: `@@ def load():`, but in `save`."""
    if not (search.heading and search.max_fuzz):
        return ""
    if search.is_at_stated_line(best) and _follows_heading(search, best):
        return ""  # git names the last heading above a hunk, even if that block has ended
    if search.is_under_heading(best) or not search.names_block() or _may_be_outside(search, best):
        return ""
    # A definition that could not be inside the heading's block says more than the heading does.
    depth = len(search.source.indent_at(search.headings[0]))
    return "" if names_itself(search, best, depth) else search.heading


def _may_be_outside(search: Search, best: Candidate) -> bool:
    """Whether its writer would give this heading to a match that is not in the heading's block."""
    text, above = search.source.text, [at for at in search.headings if at < best.end]
    if best.is_exact and search.stated and above and is_diffs_heading(text, above[-1], best.start):
        return True
    if not search.others.is_from_git:
        is_whole_below = bool(above) and not best.faults
        return is_whole_below and may_leave_block(text, search.hunk, above[-1], best.start)
    return not defined_name(search.heading) if best.faults else bool(above)


def heading_is_gone(search: Search, best: Candidate) -> str:
    """Refuses a match whose heading is not in the file. Words that open no block are a remark."""
    heading = search.heading
    if not (heading and search.max_fuzz) or search.headings or search.is_at_stated_line(best):
        return ""
    is_key = heading.split()[0].endswith(":")
    is_opener = is_key or defined_name(heading) or is_section(heading) or opens_block(heading)
    return heading if is_opener and not names_itself(search, best, 0) else ""


def blanks_at_insertion(search: Search, best: Candidate) -> bool:
    """Refuses an insertion among other blank lines, if the rest is short and common, like `}`."""
    if search.hunk.kind != DIFF or not best.forgiven & BLANKS or not search.old.insertions:
        return False
    keys = search.old.keys
    return len("".join(keys)) < _SHORT and all(len(search.source.lines_with(x)) != 1 for x in keys)


def out_of_order(search: Search, best: Candidate) -> bool:
    """Refuses a partial match that is neither at its stated line nor in the order of the hunks."""
    return bool(best.faults) and not (search.is_at_stated_line(best) or search.is_in_order(best))
