"""The rules that weigh one place against another, and against the hunk's address."""

from __future__ import annotations

from .._explain.ambiguity import ambiguous
from .._hunk import DIFF
from .._outline import defined_name, is_diffs_heading, is_section, opens_block
from .._rewrite.differences import BLANKS
from .._text import count_lines, indent_of, key_of, keys_of, line_end, split_lines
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
    if not search.stated or search.address.at_end:
        return None
    if not search.max_fuzz:
        return search.exact_at(search.stated[0]) or search.exact_at(search.stated[-1])
    text, others = search.source.text, search.others
    if not (best := search.exact_at(search.stated[0])):
        return None
    if not others.is_from_git and text.rfind(search.heading, 0, best.end) < 0 and search.headings:
        return None
    if not others.offset or others.is_drift_known:
        return best
    # An offset that only one hunk has had so far is trusted if the match has no twin nearby.
    old, at, stated = (
        text[best.start : best.end],
        best.start,
        best.start - others.offset * _LONG_LINE,
    )
    first, last = max(min(at, stated) - _DRIFT, 0), max(at, stated) + _DRIFT
    return best if text.find(old, first) == at and text.find(old, at + 1, last) < 0 else None


def next_exact(search: Search) -> Candidate | None:
    """V4A's choice, unless it is past its anchor's block or the anchor has two readings."""
    address = search.address
    if not address.onward or search.hunk.kind != DIFF or search.stated or address.at_end:
        return None
    text, anchor, cursor = search.source.text, search.anchor, search.others.cursor
    if anchor is None:
        return search.exact_after(cursor)
    if not search.exact:
        return None
    found = search.exact_after(max(line_end(text, anchor), cursor))
    if anchor >= cursor:
        # It may be the hunk's own first line, or the line that anchored the last hunk.
        earlier = search.exact_after(cursor if search.repeats_anchors else anchor)
        if earlier and earlier.start <= anchor:
            if found:
                raise ambiguous(search.source, [(x.start, x.end) for x in (earlier, found)])
            return earlier
    if found is None or search.is_under_heading(found):
        return found
    return found if may_leave_block(text, search.hunk, anchor, found.start) else None


def only_exact(search: Search) -> Candidate | None:
    """The one exact match, if it follows the clues and nothing like it is as near to its line."""
    source, hunk, stated = search.source, search.hunk, search.stated
    if search.address.at_end or (search.address.onward and hunk.kind == DIFF):
        return None
    if len(search.exact) != 1:
        return None
    match = search.exact[0]
    if search.heading and search.headings and not (stated and search.is_under_heading(match)):
        return None
    if not stated:
        return match
    if hunk.kind != DIFF or match.end <= search.others.floor:
        return None
    distance, size = search.distance(match, stated[0]), 2 * count_lines(hunk.old)
    # A whole match is a rival as far out as this one, and a partial one only near the line.
    for reach, faults in ((distance, 0), (max(distance // 3, NEAR), 2)):
        start = source.offset_of(min(stated) - reach - size)
        end = source.offset_of(max(stated) + reach + size)
        around = (
            source.text[start : min(match.start, end)] + source.text[max(match.end, start) : end]
        )
        if not has_nothing_like(around, hunk, faults):
            return None
    return match


def at_stated_line(search: Search, places: Places) -> Places:
    return list(filter(search.is_at_stated_line, places))


def under_heading(search: Search, places: Places) -> Places:
    """git's heading stands above a hunk, so it is not the first line that a place lacks."""
    return [
        each
        for each in filter(search.is_under_heading, places)
        if not (search.others.is_from_git and each.lines_above)
        or search.source.offset_of(search.line_of(each)) not in search.headings
    ]


def in_order(search: Search, places: Places) -> Places:
    return list(filter(search.is_in_order, places))


def least_forgiven(search: Search, places: Places) -> Places:
    """Those that no other beats. There may be thousands, so one of each kind is compared."""

    def kind(each: Candidate) -> object:
        return each.shows, each.faults, each.cost, each.missing, each.lacks_only_comments

    kinds = {kind(each): each for each in places}.values()
    beaten = {kind(each) for each in kinds if any(_beats(search, one, each) for one in kinds)}
    return [each for each in places if kind(each) not in beaten]


def _beats(search: Search, one: Candidate, other: Candidate) -> bool:
    if one.faults != other.faults:
        # Where a target has changed, a twin at another depth is no better.
        is_target = other.faults == 1 and other.shows == CHANGED and one.shows == FITS
        return one.faults < other.faults and not (
            is_target and _is_at_other_depth(search, one, other)
        )
    if one.lacks_only_comments > other.lacks_only_comments:
        return one.shows == FITS and one.is_shifted <= other.is_shifted
    if one.faults:  # as many, but other ones: only depth tells them apart
        return other.is_shifted > one.is_shifted and one.missing != other.missing
    if one.cost != other.cost:  # it needs only some of what the other needs
        return one.cost | other.cost == other.cost
    is_layout_only = search.old.keys == search.new.keys
    return (one.shows, other.shows) == (FITS, MADE) and (one.is_exact or is_layout_only)


def _is_at_other_depth(search: Search, one: Candidate, other: Candidate) -> bool:
    """Whether its context needs its indentation forgiven, and the other's does not."""
    old = search.old
    if one.is_shifted <= other.is_shifted or one.faults:
        return one.is_shifted > other.is_shifted
    rows = filter(key_of, split_lines(search.source.text[one.start : one.end]))
    return any(
        old.is_context[number] and indent_of(row) != old.indent(number)
        for number, row in enumerate(rows)
    )


def next_in_turn(search: Search, places: Places) -> Places:
    first = places[0]
    is_next = search.address.onward and not search.stated and first.start >= search.others.cursor
    takes_first = search.hunk.kind == DIFF or search.others.repeats == len(places)
    return [first] if is_next and takes_first and first.is_exact else []


def nearest(search: Search, places: Places) -> Places:
    """Plainly the nearest: at most half as far from the stated line as any other."""
    if not search.stated:
        return []
    expected, stated = search.stated[0], search.stated[-1]
    first, *others = sorted(places, key=lambda each: search.distance(each, expected))
    distance = search.distance(first, expected)
    reach = 2 if first.faults else count_lines(search.old.text)  # for a match that is not exact
    is_plain = (first.is_exact or first.shows != FITS or distance <= reach) and all(
        search.distance(each, expected) >= max(2 * distance, 1)
        and search.distance(each, stated) > distance
        for each in others
    )
    witnessed = list(filter(search.has_second_witness, places)) if distance else []
    return [first, *witnessed] if is_plain and first not in witnessed else witnessed


def fits_better(search: Search, best: Candidate, rival: Candidate) -> bool:
    """The rival has fewer faults, or is as close and has a line that the best place lacks."""
    if not best.faults or (rival.lost_name and not best.lost_name):
        return False
    if rival.shows == MADE and not search.new.is_distinctive:
        return False
    if rival.shows == CHANGED and best.lacks_only_comments and not search.is_addressed(best):
        size = len(keys_of(search.source.text[rival.start : rival.end]))
        if size == rival.matched + 1 == best.matched and not rival.is_shifted:
            return True  # but for one changed line, the rival is just what was sent
    has_lacked = any(has_word(search.old.lines[i][1]) for i in best.missing - rival.missing)
    has_lacked |= rival.shows == FITS and _keeps_first_words(rival) > _keeps_first_words(best)
    return rival.faults < best.faults or (has_lacked and _is_as_close(search, best, rival))


def _keeps_first_words(place: Candidate) -> bool:
    """Whether each missing line has one in its place that starts with the same word."""
    return isinstance(place, Alignment) and all(
        gist(place.quote.keys[n])[:1] == gist(place.in_place_of(n))[:1] for n in place.stale
    )


def _is_as_close(search: Search, best: Candidate, rival: Candidate) -> bool:
    if rival.matched < best.matched and (rival.shows != FITS or search.is_at_stated_line(best)):
        return False
    if search.is_under_heading(rival) < search.is_under_heading(best):
        return False
    # A model may misremember a depth, so its number speaks for a rival at another one.
    is_nearer = any(search.distance(rival, x) < search.distance(best, x) for x in search.stated)
    return rival.is_shifted <= best.is_shifted or is_nearer


def is_exact(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Missing blank lines may be another place's. Only its number moves a hunk to another depth."""
    is_moved = best.is_shifted and not search.is_at_stated_line(best)
    if best.is_shifted and not best.faults and rival.is_exact:
        is_moved |= len(set(search.old.shifts_in(search.source.text[best.start : best.end]))) > 1
    return rival.is_exact and bool(best.forgiven & BLANKS or is_moved)


def is_one_off(search: Search, best: Candidate, rival: Candidate) -> bool:
    """A small offset was carried to the best place, but a number that is one off is likely too."""
    if not (rival.is_exact and search.is_at_stated_line(best)):
        return False
    theirs, ours = (search.distance(each, search.stated[-1]) for each in (rival, best))
    return theirs == 1 < ours <= NEAR


def has_heading(search: Search, best: Candidate, rival: Candidate) -> bool:
    return rival.shows == FITS and search.is_under_heading(rival) > search.is_under_heading(best)


def is_nearer(search: Search, best: Candidate, rival: Candidate) -> bool:
    """The rival is whole or has changed, and is as near to the stated line as the best place."""
    if not search.stated or search.is_at_stated_line(best):
        return False
    if _is_ruled_out(search, best, rival) or search.has_second_witness(best):
        return False
    theirs, ours = (search.distance(each, search.stated[0]) for each in (rival, best))
    if rival.faults:
        return rival.shows == CHANGED and theirs <= max(min(ours, NEAR), ours // 3)
    return theirs <= ours and not rival.overlaps(best)


def _is_ruled_out(search: Search, best: Candidate, rival: Candidate) -> bool:
    """A heading with nothing under it is only a line that git found, and rules nothing out."""
    if search.is_under_heading(best) > search.is_under_heading(rival) and search.names_block():
        return True
    return search.is_in_order(best) > search.is_in_order(rival)


def outside_heading(search: Search, best: Candidate) -> str:
    """A heading that names a block is a claim, unless a tool would have written it so."""
    if not (search.heading and search.max_fuzz):
        return ""
    text, is_from_git = search.source.text, search.others.is_from_git
    # git names the last heading above a hunk, even if that block has ended.
    if search.is_at_stated_line(best) and (
        is_from_git or text.rfind(search.heading, 0, best.end) >= 0
    ):
        return ""
    if search.is_under_heading(best) or not search.names_block():
        return ""
    above = [at for at in search.headings if at < best.end]
    if best.is_exact and search.stated and above and is_diffs_heading(text, above[-1], best.start):
        return ""
    if is_from_git and not best.faults:  # a whole match is doubted if the block is where it said
        at = search.source.offset_of(search.stated[0])
        is_outside = not above and search.is_under_heading(Candidate(at, at))
    elif is_from_git:
        is_outside = bool(defined_name(search.heading))
    else:
        is_outside = bool(best.faults) or not (
            above and may_leave_block(text, search.hunk, above[-1], best.start)
        )
    depth = len(search.source.indent_at(search.headings[0]))
    return search.heading if is_outside and not names_itself(search, best, depth) else ""


def heading_is_gone(search: Search, best: Candidate) -> str:
    """Words after `@@` that could open no block are a remark."""
    heading = search.heading
    if not (heading and search.max_fuzz) or search.headings or search.is_at_stated_line(best):
        return ""
    is_opener = defined_name(heading) or is_section(heading) or opens_block(heading)
    is_opener = is_opener or heading.split()[0].endswith(":")
    return heading if is_opener and not names_itself(search, best, 0) else ""


def blanks_at_insertion(search: Search, best: Candidate) -> bool:
    """A diff's blank lines may be all that tells its place, if its other lines are short."""
    if search.hunk.kind != DIFF or not best.forgiven & BLANKS or not search.old.insertions:
        return False
    keys = search.old.keys
    return len("".join(keys)) < _SHORT and all(len(search.source.lines_with(x)) != 1 for x in keys)


def out_of_order(search: Search, best: Candidate) -> bool:
    return bool(best.faults) and not (search.is_at_stated_line(best) or search.is_in_order(best))
