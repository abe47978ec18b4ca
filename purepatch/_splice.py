"""Makes the hunks of one file on its text."""

from __future__ import annotations

from collections.abc import Collection
from operator import attrgetter

from ._errors import HunkApplyError
from ._hunk import DIFF, LITERAL, Hunk, Outcome, Place, Spliced
from ._locate import exact
from ._locate.blocks import FEW_BLOCKS, one_by_one
from ._text import BOM, ending_at, ends_mid_line


def splice(
    text: str,
    hunks: list[Hunk],
    max_fuzz: int,
    left_out: Collection[int] = (),
    is_from_git: bool = False,
) -> Spliced:
    """The hunks whose indexes are `left_out` are not made, but still help to place the others."""
    # Unless a hunk speaks of them, the text is matched as if it had no byte-order mark, and had a
    # final newline. Otherwise a twin would be the only exact match of its first or last line.
    has_mark = text[:1] == BOM and max_fuzz > 0 and not any(map(_may_mean_mark, hunks))
    padding = ""
    if ends_mid_line(text) and all(map(_has_whole_lines, hunks)):
        padding = ending_at(text, len(text))
    result = Spliced(text[has_mark:] + padding)
    if hunks and hunks[0].kind != DIFF:
        _make_in_turn(result, hunks, max_fuzz, left_out)
    else:
        _make_together(result, hunks, max_fuzz, left_out, is_from_git)
    if padding:
        _take_off(padding, result)
    if has_mark:
        _put_mark_back(result, hunks)
    result.original = text
    return result


def _take_off(padding: str, result: Spliced) -> None:
    """The file again lacks its final newline, unless the edit ends it with a new blank line."""
    text, end = result.text, len(result.original) - len(padding)
    result.rounds.insert(0, [Place(end, end, padding, 0, 0)])
    adds_blank_line = text.endswith(padding * 2) and text.startswith(result.original)
    if text.endswith("\n") and not adds_blank_line:
        size = len(padding) if text.endswith(padding) else 1
        result.make([Place(len(text) - size, len(text), "", 0, 0)])


def _put_mark_back(result: Spliced, hunks: list[Hunk]) -> None:
    result.rounds.insert(0, [Place(0, 1, "", 0, 0)])
    result.make([Place(0, 0, BOM, 0, 0)])
    for hunk, place in zip(hunks, result.outcomes, strict=True):
        if isinstance(place, Place) and hunk.kind != LITERAL:
            if (place.line, place.strategy) == (0, "exact"):
                place.strategy = "line-endings"


def _make_together(
    result: Spliced, hunks: list[Hunk], max_fuzz: int, left_out: Collection[int], is_from_git: bool
) -> None:
    """The hunks of a diff all describe the text as it is."""
    text, is_flawless = result.text, True
    for hunk in hunks:
        if hunk.repairs or hunk.removed == hunk.added:
            is_flawless = is_from_git = False  # though a model may have imitated git's header
    is_onward = bool(hunks) and hunks[0].address.onward
    if is_onward:
        places = exact.in_order(text, hunks, 0, 0, ())
    else:
        places = exact.as_stated(text, hunks, 0, 0, 0, is_from_git)
    if len(places) == len(hunks) and not left_out:
        result.outcomes, result.is_a_tools_own = places, is_flawless and not is_onward
        result.make(places)
        return
    from ._locate.together import place_together

    done: list[Outcome] = []
    while hunks:  # a further round starts at each hunk that quotes the result of the last
        left = {index - len(done) for index in left_out}
        text = result.text
        outcomes = place_together(text, hunks, places, max_fuzz, left, is_from_git)
        if done and isinstance(outcomes[0], Place):
            outcomes[0].repairs += ("other-hunk",)
        conclude(result, outcomes, left)
        growth = result.text.count("\n") - text.count("\n") if len(outcomes) < len(hunks) else 0
        done += outcomes
        hunks, places = [_moved(hunk, growth) for hunk in hunks[len(outcomes) :]], []
    _record(result, done, left_out)


def _moved(hunk: Hunk, lines: int) -> Hunk:
    line = hunk.address.line
    return hunk if line is None else hunk.but(address=hunk.address.but(line=line + lines))


def _make_in_turn(
    result: Spliced, blocks: list[Hunk], max_fuzz: int, left_out: Collection[int]
) -> None:
    """Each block describes the text as the one before it leaves it."""
    done: list[Place] = []
    if len(blocks) > FEW_BLOCKS and not left_out:
        from ._locate.batch import at_once

        result.make(done := at_once(result.text, blocks, max_fuzz))
    elif not left_out:
        done = one_by_one(result, blocks, max_fuzz)
    result.outcomes = done
    if len(done) < len(blocks):
        from ._locate.in_turn import place_in_turn

        _record(result, place_in_turn(result, blocks, done, max_fuzz, left_out), left_out)


def conclude(result: Spliced, outcomes: list[Outcome], left_out: Collection[int]) -> None:
    """Makes the hunks that were all placed on the text as it is."""
    _record(result, outcomes, left_out)
    places = [each for each in result.outcomes if isinstance(each, Place)]
    result.make(sorted(places, key=attrgetter("start", "end")))


def _record(result: Spliced, outcomes: list[Outcome], left_out: Collection[int]) -> None:
    if left_out:
        outcomes = [None if index in left_out else each for index, each in enumerate(outcomes)]
    result.outcomes = outcomes
    result.failed = any(issubclass(kind, HunkApplyError) for kind in set(map(type, outcomes)))


def _may_mean_mark(hunk: Hunk) -> bool:
    return not hunk.old or BOM in hunk.old + hunk.new


def _has_whole_lines(hunk: Hunk) -> bool:
    if hunk.kind == LITERAL and hunk.old.isspace():
        return False
    return not (ends_mid_line(hunk.old) or ends_mid_line(hunk.new))
