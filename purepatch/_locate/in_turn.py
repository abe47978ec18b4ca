"""Places blocks, each on the result of the last."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable

from .._errors import HunkApplyError
from .._model import Hunk, Outcome, Place, spliced
from .._source import Source
from .._text import keys_of
from .blocks import place_block

_CROWDED = 1000  # places of one line: checking more costs as much as making the changes


class Draft:
    """A text with changes that are placed but not yet made.

    Making each at once would copy the text, and lose its index, for every block.
    """

    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self.pending: list[Place] = []  # in the order of the text
        self.starts: list[int] = []
        self.growths: list[int] = []  # in lines
        self.growth = 0
        self.written: set[str] = set()  # the keys of the pending lines

    def add(self, place: Place) -> int:
        """Returns by how many lines the change makes the text longer."""
        index = bisect_right(self.starts, place.start)
        growth = place.text.count("\n") - self.source.text.count("\n", place.start, place.end)
        place.line += self.growth - sum(self.growths[index:])  # blocks tend to come in order
        self.growth += growth
        self.pending.insert(index, place)
        self.starts.insert(index, place.start)
        self.growths.insert(index, growth)
        self.written.update(keys_of(place.text))
        return growth

    def is_unaffected(self, hunk: Hunk, place: Place) -> bool:
        """Whether the block would find the same one place if the pending changes were made."""
        if hunk.start is not None or place.strategy in ("elision", "inside-line"):
            return False
        if place.strategy != "exact":
            return not self._touches(place.start, place.end) and self._has_no_rival(hunk, place)
        if self._touches(place.start + 1, place.end - 1):
            return False
        if self._has_no_rival(hunk, place):
            return True
        text = spliced(self.source.text, self.pending)
        return text.find(hunk.old, text.find(hunk.old) + 1) < 0

    def _has_no_rival(self, hunk: Hunk, place: Place) -> bool:
        """A new match would need each of the block's lines, in a change or next to one."""
        keys = [key for key in keys_of(hunk.old) if key not in self.written]
        if not keys:
            return False
        index, places = self.source.rarest_key(keys)
        if place.strategy != "exact":
            reach = 4 * len(hunk.old)
            return len(places) == 1 and not self._touches(places[0] - reach, places[0] + reach)
        if len(places) > _CROWDED or keys.count(keys[index]) > 1:
            return False
        reach = len(hunk.old)
        others = [at for at in places if not place.start <= at < place.end]
        return not any(self._touches(at - reach, at + reach) for at in others)

    def _touches(self, start: int, end: int) -> bool:
        index = bisect_right(self.starts, end)
        return index > 0 and self.pending[index - 1].end >= start


def place_in_turn(
    text: str, hunks: list[Hunk], max_fuzz: int, make: Callable[[list[Place]], str]
) -> list[Outcome]:
    """An outcome for each block. `make` makes changes, and returns the new text."""
    outcomes: list[Outcome] = []
    draft = Draft(text)
    grown: list[tuple[int, int]] = []  # a block's line number refers to the text before any block
    for hunk in hunks:
        if hunk.removed == hunk.added:
            outcomes.append(None)
            continue
        if hunk.start is not None:
            start = hunk.start
            for line, growth in grown:
                start += growth if line < start else 0
            hunk = hunk.but(start=start)
        outcome = _outcome(draft, hunk, max_fuzz)
        if draft.pending and not (
            isinstance(outcome, Place) and draft.is_unaffected(hunk, outcome)
        ):
            draft = Draft(make(draft.pending))
            outcome = _outcome(draft, hunk, max_fuzz)
        outcomes.append(outcome)
        if isinstance(outcome, Place):
            growth = draft.add(outcome)
            grown.append((outcome.line, growth))
            if outcome.strategy == "inside-line":  # it writes lines that its text does not show
                draft = Draft(make(draft.pending))
    make(draft.pending)
    return outcomes


def _outcome(draft: Draft, hunk: Hunk, max_fuzz: int) -> Place | HunkApplyError:
    try:
        return place_block(draft.source, hunk, max_fuzz)
    except HunkApplyError as error:
        return error
