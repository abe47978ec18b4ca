"""The one decision: where a hunk goes, or why it has no place. Nothing else weighs evidence."""

from __future__ import annotations

from collections.abc import Iterator

from .._hunk import DIFF
from .._text import count_lines, line_end
from . import explain
from .candidate import ALIKE, BLANKS, CHANGED, ENDINGS, FITS, MADE, NAME, Candidate
from .clues import NEAR, Clues
from .exact import has_twin_near, may_leave_block
from .made import result_around
from .outline import defined_name
from .quote import has_word, is_section
from .search import Search
from .sibling import likelier_sibling
from .steps import candidates


def choose(search: Search) -> Candidate:
    """Raises a `HunkApplyError` unless one place is plainly the one that was meant."""
    clues = search.clues

    # An exact match where the hunk says that it is, is taken at its word.
    if best := _as_stated(search):
        return _unless_made(search, best)

    # Otherwise every candidate is in view: where the hunk fits, is made, or has changed.
    found = _admitted(search, candidates(search))
    pointed = found
    for holds in (clues.is_at_stated_line, clues.is_under_heading, clues.is_in_order):
        narrowed = list(filter(holds, pointed)) if len(pointed) > 1 else []
        if any(each.shows != ALIKE for each in narrowed):
            pointed = narrowed

    # Of those that the clues point to, the least forgiven is best. Distance breaks a tie.
    tied = _nearest(search, _least_forgiven(search, pointed))
    if not any(each.shows == FITS for each in tied):
        raise explain.no_fit(search, tied, found)
    if len(tied) > 1:
        raise explain.tie(search, tied)
    (best,) = tied

    # What other evidence speaks against is refused, with both places named.
    for rival in found:
        if rival is not best and _speaks_against(search, rival, best, rival in pointed):
            raise explain.conflict(search, best, rival)
    if best.missing and not _is_addressed(clues, best):
        if sibling := likelier_sibling(search, best):
            raise explain.conflict(search, best, sibling)
    if _is_astray(clues, best):
        raise explain.astray(search, best)
    return _unless_made(search, best)


def _as_stated(search: Search) -> Candidate | None:
    """The exact match at the stated line, the next one in order, or else the only one."""
    clues = search.clues
    if clues.address.at_end or clues.lost_anchor:
        return None
    if clues.stated:
        there = [each for each in map(search.exact_at, clues.stated) if each]
        if len(clues.stated) == 1 or not search.max_fuzz:
            return there[0] if there else None
        # An offset carried from the last hunk is the hunk's word only where it has no twin.
        if len(there) != 1 or clues.line_of(there[0]) != clues.stated[0]:
            return None
        text, at, offset = search.source.text, there[0].start, clues.stated[0] - clues.stated[1]
        return None if has_twin_near(text, text[at : there[0].end], at, offset) else there[0]
    if clues.address.onward and search.hunk.kind == DIFF:
        return _next(search)
    return search.exact[0] if not clues.headings and len(search.exact) == 1 else None


def _next(search: Search) -> Candidate | None:
    """V4A's choice, unless the anchor has two readings or something like the hunk under it."""
    clues = search.clues
    anchor, cursor = clues.anchor, clues.cursor
    if anchor is None:
        return search.exact_after(cursor)
    found = search.exact_after(max(line_end(search.source.text, anchor), cursor))
    if anchor >= cursor:
        # It may be the hunk's own first line, or the line that anchored the last hunk.
        is_repeated = clues.address.anchors == clues.last_anchors
        earlier = search.exact_after(cursor if is_repeated else anchor)
        if earlier and earlier.start <= anchor:
            if found:
                raise explain.tie(search, [earlier, found], lists_all=False)
            return earlier
    if found is None or clues.is_under_heading(found):
        return found
    return found if may_leave_block(search.source.text, search.hunk, anchor, found.start) else None


def _admitted(search: Search, found: list[Candidate]) -> list[Candidate]:
    """Drops the candidates that say nothing, and demotes those that may only be rivals."""
    found = list(filter(search.clues.is_allowed, found))
    if all(each.is_exact for each in found):
        return found
    whole = [each for each in found if not each.faults]
    # Where one side of the hunk is part of the other, the longer one is what stands there.
    growth = len(search.new.keys) - len(search.old.keys)
    longer, shorter = (MADE, FITS) if growth > 0 else (FITS, MADE)
    dropped = set(_within(whole, shorter, longer)) if growth else set()
    fits = [each for each in whole if each.shows == FITS and each not in dropped]
    made = [each for each in whole if each.shows == MADE and each not in dropped]
    if fits and not _is_a_sign(search, made, fits):
        dropped.update(made)
    for each in found:
        if each.faults and (not _may_be_meant(search, each) or _is_outclassed(search, each, fits)):
            each.shows = ALIKE
    return [each for each in found if each not in dropped]


def _is_a_sign(search: Search, made: list[Candidate], fits: list[Candidate]) -> bool:
    """Whether the new text says that the edit is made, though the old text stands too."""
    if search.clues.is_written(search.new):
        return False
    is_single = len(made) == 1 and made[0].forgiven <= ENDINGS and has_word(search.new.text)
    return search.new.is_telling or bool(is_single and all(each.is_shifted for each in fits))


def _may_be_meant(search: Search, stale: Candidate) -> bool:
    required = {line.strip() for line in search.hunk.unprefixed}
    if any(search.lines[index][1].strip() in required for index in stale.missing):
        return False
    # Only the stated line speaks for a lost name. A heading speaks for a lost opener too.
    is_stated = search.clues.is_at_stated_line(stale) and not stale.skipped
    if stale.lost and not is_stated:
        if stale.lost == NAME or not search.clues.is_under_heading(stale):
            return False
    return stale.shows == CHANGED or _is_held(search, stale)


def _is_outclassed(search: Search, stale: Candidate, fits: list[Candidate]) -> bool:
    """Whether it is too poor to weigh against places that have all of the hunk's lines."""
    if not fits:
        return False
    needed = min(2 - _is_addressed(search.clues, stale), 2 * any(search.old.is_context))
    is_deeper = stale.is_shifted and not all(each.is_shifted for each in fits)
    lacked = (search.lines[index][1].strip() for index in stale.missing)
    is_elsewhere = stale.lost or any(is_section(key) or defined_name(key) for key in lacked)
    return bool(is_elsewhere) or stale.faults > 2 or stale.held < needed or is_deeper


def _within(found: list[Candidate], inner: str, outer: str) -> Iterator[Candidate]:
    spans = iter([each for each in found if each.shows == outer])
    span = next(spans, None)
    for each in found:
        while span and span.end <= each.start and each.shows == inner:
            span = next(spans, None)
        if span and each.shows == inner and span.start < each.end:
            yield each


def _is_held(search: Search, stale: Candidate) -> bool:
    """Whether enough of the context matches. A line number and a heading each count as some."""
    clues, limit = search.clues, search.max_fuzz
    if limit < 2 and stale.depth > limit:
        return False
    if not clues.stated:
        needed = len(stale.missing) ** (1 if clues.is_under_heading(stale) else 2)
        return not clues.lost_anchor and stale.faults <= limit and needed <= stale.held
    if _is_addressed(clues, stale):
        is_slight = stale.matched == stale.held < len(stale.missing) and not search.old.insertions
        return stale.faults <= 2 * limit and not is_slight and bool(stale.held or not stale.lost)
    if search.old.insertions:  # which one side may hold
        return stale.faults <= 2 * limit and len(stale.missing) <= stale.held + 1
    # With its number wrong too, the lines that touch the change must be there.
    beside = [tag for at in stale.missing for tag, _ in search.lines[max(at - 1, 0) : at + 2]]
    return stale.faults <= 2 * limit and len(stale.missing) <= stale.held and set(beside) <= {" "}


def _is_addressed(clues: Clues, candidate: Candidate) -> bool:
    return clues.is_at_stated_line(candidate) or clues.is_under_heading(candidate)


def _least_forgiven(search: Search, found: list[Candidate]) -> list[Candidate]:
    if len(found) < 2:
        return found
    kinds = {_kind(each): each for each in found}
    beaten = {
        kind
        for kind, each in kinds.items()
        if any(_beats(search, other, each) for other in kinds.values())
    }
    return [each for each in found if _kind(each) not in beaten]


def _kind(each: Candidate) -> object:
    return each.shows, each.faults, each.forgiven, each.missing


def _beats(search: Search, one: Candidate, other: Candidate) -> bool:
    if one.faults != other.faults:
        # A twin that is laid out differently does not beat a target that has changed.
        is_target = other.faults == 1 and other.shows == CHANGED and one.shows == FITS
        return one.faults < other.faults and not (is_target and one.is_laid_out_worse(other))
    if one.faults:
        return other.is_shifted > one.is_shifted and one.missing != other.missing
    if one.forgiven != other.forgiven:
        return one.forgiven | other.forgiven == other.forgiven
    is_layout_only = search.old.keys == search.new.keys
    return (one.shows, other.shows) == (FITS, MADE) and (one.is_exact or is_layout_only)


def _nearest(search: Search, tied: list[Candidate]) -> list[Candidate]:
    """The one that is plainly nearest to the stated line, or next in order; otherwise all."""
    clues = search.clues
    if len(tied) < 2:
        return tied
    if not clues.stated:
        is_next = clues.address.onward and not clues.lost_anchor and tied[0].start >= clues.cursor
        takes_first = search.hunk.kind == DIFF or clues.repeats == len(tied)
        return tied[:1] if is_next and takes_first and tied[0].is_exact else tied
    expected, stated = clues.stated[0], clues.stated[-1]
    first, *others = sorted(tied, key=lambda each: clues.distance(each, expected))
    distance = clues.distance(first, expected)
    reach = 2 if first.faults else count_lines(search.old.text)  # for a match that is not exact
    is_plain = (first.is_exact or first.shows != FITS or distance <= reach) and all(
        clues.distance(each, expected) >= max(2 * distance, 1)
        and clues.distance(each, stated) > distance
        for each in others
    )
    if seconded := list(filter(clues.is_seconded, tied)) if distance else []:
        return [first, *seconded] if is_plain and first not in seconded else seconded
    return [first] if is_plain else tied


def _speaks_against(search: Search, rival: Candidate, best: Candidate, is_pointed: bool) -> bool:
    clues = search.clues
    is_stated = clues.is_at_stated_line(best)
    if best.faults and (best.lost or not rival.lost):
        # It must fit plainly best: no other place does better, or has a line that it lacks.
        is_close = rival.matched >= best.matched or (rival.shows == FITS and not is_stated)
        is_close &= clues.is_under_heading(rival) >= clues.is_under_heading(best)
        is_close &= rival.is_shifted <= best.is_shifted
        has_lacked = any(has_word(search.lines[i][1]) for i in best.missing - rival.missing)
        if rival.faults < best.faults or (is_close and has_lacked):
            return rival.shows != MADE or search.new.is_telling
    if rival.is_exact and best.forgiven & BLANKS == BLANKS:
        return True  # the lines that it takes for missing blanks may be another place's
    if rival.is_exact and best.is_shifted and not _is_addressed(clues, best):
        return True  # order alone does not move a hunk to another depth
    if rival.shows == ALIKE or not clues.stated:
        return False
    if is_stated:
        theirs, ours = (clues.distance(each, clues.stated[-1]) for each in (rival, best))
        if rival.is_exact and theirs == 1 < ours <= NEAR and clues.is_in_order(rival):
            return not clues.is_seconded(
                best
            )  # a small offset was carried, but one off is likely too
        is_headed = clues.is_under_heading(rival) and not clues.is_under_heading(best)
        return is_headed and rival.shows == FITS and bool(rival.faults) <= bool(best.faults)
    # A heading with nothing under it is only a line that git found above, and rules nothing out.
    is_open = is_pointed or (clues.is_in_order(rival) and not clues.opens_block())
    if not is_open or clues.is_seconded(best):
        return False
    theirs, ours = (clues.distance(each, clues.stated[0]) for each in (rival, best))
    if rival.faults:
        is_changed = rival.shows == CHANGED and rival.faults == 1
        return is_changed and theirs <= max(min(ours, NEAR), ours // 3)
    return theirs <= ours and not (rival.start < best.end and best.start < rival.end)


def _is_astray(clues: Clues, best: Candidate) -> bool:
    """Whether the clues lead elsewhere, to a place that has nothing like the hunk."""
    if clues.is_at_stated_line(best):
        return False
    if clues.lost_anchor:
        return clues.anchor is not None and best.end <= clues.anchor
    if best.faults and not clues.is_in_order(best):
        return True
    if not clues.headings or clues.is_under_heading(best):
        return False
    if not (clues.stated and clues.opens_block()):
        return bool(best.faults) and clues.opens_block()
    at = clues.source.offset_of(clues.stated[0])
    return clues.is_under_heading(Candidate(at, at)) and best.end <= clues.headings[0]


def _unless_made(search: Search, best: Candidate) -> Candidate:
    if span := result_around(search, best):
        raise explain.already_applied(search.source, *span)
    return best
