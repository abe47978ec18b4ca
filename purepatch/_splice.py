"""Makes the hunks of one file on its text."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter

from ._errors import HunkApplyError
from ._locate.stated import as_stated, in_order, one_by_one
from ._model import Hunk, Outcome, Place, spliced
from ._text import BOM, ending_at

# Up to here, a scan and a copy of the text for each block cost less than an index of its lines.
_FEW_BLOCKS, _SHORT_TEXT = 32, 50_000


class Spliced:
    """A text after its hunks, which is of no use if one of them `failed`."""

    failed = False

    def __init__(self, text: str) -> None:
        self.text = text
        self.outcomes: Sequence[Outcome] = ()  # one for each hunk
        # The changes that led to `text`: each round's are sorted, and made on the last's result.
        self.rounds: list[list[Place]] = []

    def make(self, places: list[Place]) -> str:
        self.text = spliced(self.text, places)
        self.rounds.append(places)
        return self.text

    def conclude(self, outcomes: list[Outcome]) -> None:
        """Takes the outcomes of hunks that were all placed on the text as it is."""
        self.outcomes = outcomes
        places = [each for each in outcomes if isinstance(each, Place)]
        self.failed = len(places) + outcomes.count(None) < len(outcomes)
        if not self.failed:
            self.make(sorted(places, key=attrgetter("start", "end")))


def splice(text: str, hunks: list[Hunk], mode: str, max_fuzz: int) -> Spliced:
    result = Spliced(text)
    if mode == "gnu":
        from ._locate.together import place_as_gnu

        result.conclude(place_as_gnu(text, hunks, max_fuzz))
        return result
    # Or a later twin would be the only exact match of a hunk that is meant for the first line.
    hides_first = text[:1] == BOM and max_fuzz and _is_hidden_by_bom(text, hunks)
    if hides_first:
        text = result.make([Place(0, 1, "", 0, 0)])
    # Unless a hunk speaks of the final newline, the last line is matched as if it had one.
    padding = ""
    if text[-1:] not in "\n" and all(map(_is_terminated, hunks)):
        padding = ending_at(text, len(text))
        text = result.make([Place(len(text), len(text), padding, 0, 0)])
    if hunks and hunks[0].is_block:
        _make_blocks(result, hunks, max_fuzz)
    else:
        places = as_stated(text, hunks, 0, 0, 0) or in_order(text, hunks, 0, 0, ())
        if len(places) == len(hunks):
            result.outcomes = places
            result.make(places)
        else:
            from ._locate.together import place_together

            result.conclude(place_together(text, hunks, places, max_fuzz, bool(padding)))
    if padding and result.text[-1:] == "\n":
        end = len(result.text)
        size = len(padding) if result.text.endswith(padding) else 1
        result.make([Place(end - size, end, "", 0, 0)])
    if hides_first:
        result.make([Place(0, 0, BOM, 0, 0)])
        for place in result.outcomes:
            if isinstance(place, Place) and (place.line, place.strategy) == (0, "exact"):
                place.strategy = "line-endings"
    return result


def _make_blocks(result: Spliced, blocks: list[Hunk], max_fuzz: int) -> None:
    outcomes: list[Outcome] = []
    is_cheap = len(blocks) <= _FEW_BLOCKS or len(result.text) <= _SHORT_TEXT
    if is_cheap and not [block for block in blocks if block.start is not None]:
        for place, text in one_by_one(result.text, blocks, max_fuzz):
            result.text = text
            result.rounds.append([place])
            outcomes.append(place)
    if len(outcomes) < len(blocks):
        from ._locate.in_turn import place_in_turn

        outcomes += place_in_turn(result.text, blocks[len(outcomes) :], max_fuzz, result.make)
        result.failed = any(isinstance(each, HunkApplyError) for each in outcomes)
    result.outcomes = outcomes


def _is_hidden_by_bom(text: str, hunks: list[Hunk]) -> bool:
    if any(not hunk.old or BOM in hunk.old + hunk.new for hunk in hunks):
        return False
    return any(text.startswith(hunk.old, 1) for hunk in hunks)


def _is_terminated(hunk: Hunk) -> bool:
    return hunk.old[-1:] in "\n" and hunk.new[-1:] in "\n"
