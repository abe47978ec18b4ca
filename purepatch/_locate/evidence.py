"""The rules that weigh one place against another, and against the hunk's address."""

from __future__ import annotations

from .._explain.ambiguity import ambiguous
from .._hunk import DIFF
from .._outline import defined_name, is_diffs_heading, is_section, opens_block
from .._text import count_lines, indent_of, key_of, line_end, split_lines
from .alignment import Alignment, gist
from .candidate import ALIKE, BLANKS, CHANGED, FITS, INSIDE, MADE, Candidate
from .clues import NEAR, Clues
from .context import names_itself
from .exact import LONG_LINE, has_nothing_like, may_leave_block
from .quote import has_word
from .search import Search

Places = list[Candidate]

_SHORT = 20  # characters
_DRIFT = 8_000  # characters that a file may have gained or lost between two hunks


def exact_as_stated(search: Search) -> Candidate | None:
    clues, text = search.clues, search.source.text
    there = [each for each in map(search.exact_at, clues.stated) if each]
    if not there or clues.address.at_end:
        return None
    best, offset = there[0], clues.stated[0] - clues.stated[-1]
    if not search.max_fuzz:
        return best
    if not clues.is_from_git and text.rfind(clues.heading, 0, best.end) < 0 and clues.headings:
        return None
    if not offset:
        return best
    # An offset that one hunk alone has had is the next hunk's word only where that has no twin.
    if clues.line_of(best) != clues.stated[0]:
        return None
    if clues.is_drift_known:
        return best
    old, at, stated = text[best.start : best.end], best.start, best.start - offset * LONG_LINE
    first, last = max(min(at, stated) - _DRIFT, 0), max(at, stated) + _DRIFT
    return best if text.find(old, first) == at and text.find(old, at + 1, last) < 0 else None


def next_exact(search: Search) -> Candidate | None:
    """V4A's choice, unless it is past its anchor's block or the anchor has two readings."""
    clues = search.clues
    if not clues.address.onward or search.hunk.kind != DIFF or clues.stated or clues.address.at_end:
        return None
    anchor, cursor = clues.anchor, clues.cursor
    if anchor is None:
        return search.exact_after(cursor)
    found = search.exact_after(max(line_end(search.source.text, anchor), cursor))
    if anchor >= cursor:
        # It may be the hunk's own first line, or the line that anchored the last hunk.
        earlier = search.exact_after(cursor if clues.repeats_anchors else anchor)
        if earlier and earlier.start <= anchor:
            if found:
                raise ambiguous(search.source, [(x.start, x.end) for x in (earlier, found)])
            return earlier
    if found is None or clues.is_under_heading(found):
        return found
    return found if may_leave_block(search.source.text, search.hunk, anchor, found.start) else None


def only_exact(search: Search) -> Candidate | None:
    """The one exact match, if it follows the clues and nothing like it is as near to its line."""
    clues, source, hunk = search.clues, search.source, search.hunk
    if (
        len(search.exact) != 1
        or clues.address.at_end
        or (clues.address.onward and hunk.kind == DIFF)
    ):
        return None
    match = search.exact[0]
    if clues.headings and not (clues.stated and clues.is_under_heading(match)):
        return None
    if not clues.stated:
        return match
    if hunk.kind != DIFF or match.end <= clues.floor:
        return None
    distance, size = clues.distance(match, clues.stated[0]), 2 * count_lines(hunk.old)
    # A whole match is a rival as far out as this one, and a partial one only near the line.
    for reach, faults in ((distance, 0), (max(distance // 3, NEAR), 2)):
        start = source.offset_of(min(clues.stated) - reach - size)
        end = source.offset_of(max(clues.stated) + reach + size)
        above, below = (start, min(match.start, end)), (max(match.end, start), end)
        if not has_nothing_like(
            source.text[slice(*above)] + source.text[slice(*below)], hunk, faults
        ):
            return None
    return match


def at_stated_line(search: Search, places: Places) -> Places:
    return list(filter(search.clues.is_at_stated_line, places))


def under_heading(search: Search, places: Places) -> Places:
    """git's heading stands above a hunk, so it is not the first line that a place lacks."""
    clues, offset_of = search.clues, search.source.offset_of
    return [
        each
        for each in filter(clues.is_under_heading, places)
        if not (clues.is_from_git and each.lines_above)
        or offset_of(max(clues.line_of(each), 0)) not in clues.headings
    ]


def in_order(search: Search, places: Places) -> Places:
    return list(filter(search.clues.is_in_order, places))


def least_forgiven(search: Search, places: Places) -> Places:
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
    if one.faults:
        return other.is_shifted > one.is_shifted and one.missing != other.missing
    if one.cost != other.cost:
        return other.forgiven == INSIDE or one.cost | other.cost == other.cost
    is_layout_only = search.old.keys == search.new.keys
    return (one.shows, other.shows) == (FITS, MADE) and (one.is_exact or is_layout_only)


def _is_at_other_depth(search: Search, one: Candidate, other: Candidate) -> bool:
    """Whether its context needs its indentation forgiven, and the other's does not."""
    old = search.old
    if one.is_shifted <= other.is_shifted or one.faults:
        return one.is_shifted > other.is_shifted
    rows = filter(key_of, split_lines(search.source.text[one.start : one.end]))
    return any(
        old.is_context[number] and indent_of(row) != indent_of(old.line(number))
        for number, row in enumerate(rows)
    )


def next_in_turn(search: Search, places: Places) -> Places:
    clues, first = search.clues, places[0]
    is_next = clues.address.onward and not clues.stated and first.start >= clues.cursor
    takes_first = search.hunk.kind == DIFF or clues.repeats == len(places)
    return [first] if is_next and takes_first and first.is_exact else []


def nearest(search: Search, places: Places) -> Places:
    """Plainly the nearest: at most half as far from the stated line as any other."""
    clues = search.clues
    if not clues.stated:
        return []
    expected, stated = clues.stated[0], clues.stated[-1]
    first, *others = sorted(places, key=lambda each: clues.distance(each, expected))
    distance = clues.distance(first, expected)
    reach = 2 if first.faults else count_lines(search.old.text)  # for a match that is not exact
    is_plain = (first.is_exact or first.shows != FITS or distance <= reach) and all(
        clues.distance(each, expected) >= max(2 * distance, 1)
        and clues.distance(each, stated) > distance
        for each in others
    )
    witnessed = list(filter(clues.has_second_witness, places)) if distance else []
    return [first, *witnessed] if is_plain and first not in witnessed else witnessed


def fits_better(search: Search, best: Candidate, rival: Candidate) -> bool:
    """The rival has fewer faults, or is as close and has a line that the best place lacks."""
    clues = search.clues
    if not best.faults or (_has_lost_name(rival) and not _has_lost_name(best)):
        return False
    is_close = rival.matched >= best.matched or (
        rival.shows == FITS and not clues.is_at_stated_line(best)
    )
    is_close &= clues.is_under_heading(rival) >= clues.is_under_heading(best)
    # A model may misremember a depth, so its number speaks for a rival at another one.
    is_close &= rival.is_shifted <= best.is_shifted or (
        not clues.is_from_git
        and any(clues.distance(rival, line) < clues.distance(best, line) for line in clues.stated)
    )
    has_lacked = any(has_word(search.lines[i][1]) for i in best.missing - rival.missing)
    has_lacked |= rival.shows == FITS and _keeps_first_words(rival) > _keeps_first_words(best)
    is_better = rival.faults < best.faults or (is_close and has_lacked)
    return is_better and (rival.shows != MADE or search.new.is_distinctive)


def _keeps_first_words(place: Candidate) -> bool:
    """Whether each missing line has one in its place that starts with the same word."""
    return isinstance(place, Alignment) and all(
        gist(place.quote.keys[n])[:1] == gist(place.in_place_of(n))[:1] for n in place.stale
    )


def _has_lost_name(place: Candidate) -> bool:
    return isinstance(place, Alignment) and bool(place.lost[0])


def is_exact(search: Search, best: Candidate, rival: Candidate) -> bool:
    """Missing blank lines may be another place's. Only its number moves a hunk to another depth."""
    is_moved = best.is_shifted and not search.clues.is_at_stated_line(best)
    return rival.is_exact and bool(best.forgiven & BLANKS or is_moved)


def is_one_off(search: Search, best: Candidate, rival: Candidate) -> bool:
    """A small offset was carried to the best place, but a number that is one off is likely too."""
    clues = search.clues
    if not (rival.is_exact and clues.is_at_stated_line(best) and clues.is_in_order(rival)):
        return False
    theirs, ours = (clues.distance(each, clues.stated[-1]) for each in (rival, best))
    return theirs == 1 < ours <= NEAR and not clues.has_second_witness(best)


def has_heading(search: Search, best: Candidate, rival: Candidate) -> bool:
    clues = search.clues
    is_headed = clues.is_under_heading(rival) and not clues.is_under_heading(best)
    return is_headed and rival.shows == FITS and bool(rival.faults) <= bool(best.faults)


def is_nearer(search: Search, best: Candidate, rival: Candidate) -> bool:
    """The rival is whole or has changed, and is as near to the stated line as the best place."""
    clues = search.clues
    if rival.shows == ALIKE or not clues.stated or clues.is_at_stated_line(best):
        return False
    if _is_ruled_out(clues, best, rival) or clues.has_second_witness(best):
        return False
    theirs, ours = (clues.distance(each, clues.stated[0]) for each in (rival, best))
    if rival.faults:
        is_changed = rival.shows == CHANGED and rival.faults == 1
        return is_changed and theirs <= max(min(ours, NEAR), ours // 3)
    return theirs <= ours and not (rival.start < best.end and best.start < rival.end)


def _is_ruled_out(clues: Clues, best: Candidate, rival: Candidate) -> bool:
    """A heading with nothing under it is only a line that git found, and rules nothing out."""
    if clues.is_under_heading(best) > clues.is_under_heading(rival) and clues.names_block():
        return True
    return clues.is_in_order(best) > clues.is_in_order(rival)


def outside_heading(search: Search, best: Candidate) -> str:
    clues = search.clues
    text, is_stated = search.source.text, clues.is_at_stated_line(best)
    # git names the last heading above a hunk, even if that block has ended.
    if is_stated and (clues.is_from_git or text.rfind(clues.heading, 0, best.end) >= 0):
        return ""
    if not search.max_fuzz or clues.is_under_heading(best) or not clues.names_block():
        return ""
    above = [at for at in clues.headings if at < best.end]
    if best.is_exact and clues.stated and above and is_diffs_heading(text, above[-1], best.start):
        return ""
    if clues.is_from_git and not best.faults:
        at = search.source.offset_of(clues.stated[0])
        is_outside = not above and clues.is_under_heading(Candidate(at, at))
    elif clues.is_from_git:
        is_outside = bool(defined_name(clues.heading))
    else:
        is_outside = bool(best.faults) or not (
            above and may_leave_block(text, search.hunk, above[-1], best.start)
        )
    depth = search.source.depth_at(clues.headings[0])
    return clues.heading if is_outside and not names_itself(search, best, depth) else ""


def heading_is_gone(search: Search, best: Candidate) -> str:
    """Words after `@@` that could open no block are a remark."""
    clues, heading = search.clues, search.clues.heading
    if not (heading and search.max_fuzz) or clues.headings or clues.is_at_stated_line(best):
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
    clues = search.clues
    return bool(best.faults) and not (clues.is_at_stated_line(best) or clues.is_in_order(best))
