"""Places hunks that all describe one text as it is."""

from __future__ import annotations

from .._errors import HunkApplyError
from .._model import NEXT, UNIQUE, Hunk, Outcome, Place
from .._source import Source
from . import careful, gnu
from .stated import as_stated, in_order


def place_as_gnu(text: str, hunks: list[Hunk], max_fuzz: int) -> list[Outcome]:
    locator = gnu.Locator(Source(text), max_fuzz)
    return [_outcome(locator, hunk) for hunk in hunks]


def place_together(
    text: str, hunks: list[Hunk], run: list[Place], max_fuzz: int, is_padded: bool
) -> list[Outcome]:
    """`run` has the places of the first hunks, which stood as stated."""
    locator = careful.Locator(Source(text), max_fuzz, is_padded)
    outcomes: list[Outcome] = []
    while True:
        locator.take_run(hunks[len(outcomes) : len(outcomes) + len(run)], run)
        outcomes += run
        if len(outcomes) == len(hunks):
            break
        hunk, run = hunks[len(outcomes)], []
        if hunk.removed == hunk.added and not hunk.longer:
            # It changes nothing, but among hunks in order it says where the next one is.
            outcome = _outcome(locator, hunk) if hunk.pick == NEXT else None
            outcomes.append(outcome if isinstance(outcome, HunkApplyError) else None)
            continue
        outcomes.append(outcome := _outcome(locator, hunk))
        if isinstance(outcome, Place) and locator.is_last(outcome):
            rest = map(hunks.__getitem__, range(len(outcomes), len(hunks)))
            line_at = locator.source.line_at
            if hunk.header:
                run = as_stated(text, rest, outcome.end, line_at(outcome.end), outcome.offset)
            else:
                run = in_order(text, rest, locator.cursor, line_at(locator.cursor), hunk.anchors)
    if locator.out_of_order:
        # Order was the evidence for taking the next match, and these hunks have none.
        strict = [hunk.but(pick=UNIQUE) if hunk.old else hunk for hunk in hunks]
        return place_together(text, strict, [], max_fuzz, is_padded)
    return outcomes


def _outcome(locator: careful.Locator | gnu.Locator, hunk: Hunk) -> Place | HunkApplyError:
    try:
        return locator.place(hunk)
    except HunkApplyError as error:
        return error.with_traceback(None)
