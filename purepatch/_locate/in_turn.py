"""Places blocks, each on the result of the last."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from contextlib import suppress
from functools import cached_property

from .._errors import HunkApplyError, is_already_applied
from .._explain import refusals
from .._hunk import EXACT, LITERAL, Address, Hunk, Outcome, Place, Spliced, spliced
from .._source import Source
from .._text import ending_at, keys_of, only_match, starts_line, with_ending
from .blocks import FEW_BLOCKS
from .clues import Others
from .pending import Pending, trimmed
from .place import Placed, place_hunk, repeated
from .search import Search


def place_in_turn(
    result: Spliced, blocks: list[Hunk], done: list[Place], max_fuzz: int, left_out: Container[int]
) -> list[Outcome]:
    """An outcome for each block. The first step has made some already, at `done`."""
    turns = _Turns(result, blocks, done, max_fuzz)
    outcomes: list[Outcome] = [*done]
    for index in range(len(done), len(blocks)):
        try:
            outcomes.append(turns.take(blocks[index], index in left_out))
        except HunkApplyError as error:
            outcomes.append(error.with_traceback(None))
    turns.flush()
    return outcomes


class _Turns:
    """The text between one block and the next, and what the earlier blocks did."""

    cursor = 0  # where the last block's lines end in `source`
    pending: Pending | None = None  # if there are many blocks

    def __init__(
        self, result: Spliced, blocks: list[Hunk], done: list[Place], max_fuzz: int
    ) -> None:
        self.result = result
        self.max_fuzz = max_fuzz
        self.blocks = blocks[len(done) :]
        self.sought = [block.removed for block in self.blocks]
        self.source = Source(result.text, self.sought)
        self.made: dict[tuple[str, str], int] = {}  # the line of each block, by its two sides
        self.written: set[str] = set()  # as in `Others`
        self.grown: list[tuple[int, int]] = []  # at which lines, and by how many
        for block, place in zip(blocks, done, strict=False):
            self._note(block, place, block.added.count("\n") - block.removed.count("\n"))
        if done:
            self.cursor = _moved(done[-1].end, result.rounds[-1])
        if len(self.blocks) > FEW_BLOCKS:
            self.source.expect(len(self.blocks))
            self.pending = Pending(self.source)

    @cached_property
    def original(self) -> Source:
        return Source(self.result.original, self.sought)

    @cached_property
    def to_come(self) -> Counter[tuple[str, str]]:
        return Counter((each.removed, each.added) for each in self.blocks)

    def take(self, block: Hunk, is_left_out: bool) -> Place | None:
        """Places the next block, and makes it unless it is left out."""
        sides = block.removed, block.added
        if block.removed == block.added:
            return None
        if block.replace_all:
            from .everywhere import replacements

            self.flush()
            places = replacements(Search(self._current(), block, self.max_fuzz))
            if not is_left_out:
                self.result.make(places)
            return places[0]
        # A block that is shown twice is made once, if its text has only one place.
        if sides in self.made and self.max_fuzz and block.address.line in (None, self.made[sides]):
            if Search(self.original, block, self.max_fuzz).is_single():
                return repeated(self.made[sides])
        try:
            place, _, self.cursor = self._placed(block)
        except HunkApplyError:
            self.cursor = 0  # the next block cannot be known to follow this one
            raise
        finally:
            if block.address.onward:
                self.to_come[sides] -= 1
        if not is_left_out:
            self._keep(block, place)
        return place

    def _keep(self, block: Hunk, place: Place) -> None:
        growth = place.text.count("\n") - self.source.text.count("\n", place.start, place.end)
        if self.pending:
            self.pending.add(place, growth)
        else:
            self._make([place])
        self._note(block, place, growth)

    def _note(self, block: Hunk, place: Place, growth: int) -> None:
        self.made[block.removed, block.added] = place.line
        self.written.update(keys_of(place.text))
        self.grown.append((place.line, growth))

    def flush(self) -> None:
        if self.pending and self.pending.places:
            self._make(self.pending.places)
            self._current()

    def _make(self, places: list[Place]) -> None:
        self.cursor = _moved(self.cursor, places)
        self.result.make(places)

    def _current(self) -> Source:
        """The text with all that has been made."""
        if self.source.text is not self.result.text:
            self.source = Source(self.result.text, self.sought)
            self.pending = self.pending and Pending(self.source)
        return self.source

    def _placed(self, block: Hunk) -> Placed:
        """On the text as the earlier blocks leave it or, failing an exact match, as it was."""
        if self.pending and self.pending.places:
            with suppress(HunkApplyError):
                placed = self._on_source(block)
                is_sure = placed[0].strategy in EXACT or not self._may_be_outdated(block)
                if is_sure and self.pending.leaves_alone(block, placed):
                    return placed
            self.flush()
        if not self.made:
            return self._on_source(block)
        try:
            placed = self._on_source(block)
        except HunkApplyError as error:
            self._refuse_copy(block)
            if is_already_applied(error) or not (original := self._on_original(block)):
                raise
            return original
        if placed[0].strategy in EXACT and not placed[0].offset:
            return placed
        self._refuse_copy(block)
        return self._on_original(block) or placed

    def _may_be_outdated(self, block: Hunk) -> bool:
        """Whether it repeats an earlier block, or may quote lines that one has changed."""
        if (block.removed, block.added) in self.made:
            return True
        if self.source.text is self.result.original:
            return False
        old = with_ending(block.removed, self.original.ending_at(0))
        return next(self.original.occurrences(old), None) is not None

    def _refuse_copy(self, block: Hunk) -> None:
        if (block.removed, block.added) in self.made and block.address.line is None:
            raise refusals.overlap(None, is_copy=True)

    def _on_source(self, block: Hunk) -> Placed:
        """On the text with the changes that have been made, but not the pending ones."""
        if (line := block.address.line) is not None:  # it refers to the text before any block
            for at, growth in self.grown:
                line += growth if at < line else 0
            block = block.but(address=Address(line))
        others = Others()
        others.written = self.written
        if block.address.onward:
            others.floor = others.cursor = self.cursor
            others.repeats = self.to_come[block.removed, block.added]
        return place_hunk(Search(self._current(), block, self.max_fuzz, others))

    def _on_original(self, block: Hunk) -> Placed | None:
        """A block may quote the file as it was. It then goes there, rather than to a loose twin."""
        text, now = self.result.original, self.source
        old, new = (with_ending(side, ending_at(text, 0)) for side in (block.removed, block.added))
        if block.address.line is not None:
            at = self.original.offset_of(block.address.line)
        elif (at := only_match(text, old)) < 0 or old in now.text:
            return None
        is_whole = starts_line(text, at) or block.kind == LITERAL
        if not (old.strip() and text.startswith(old, at) and is_whole):
            return None
        place = trimmed(text, Place(at, at + len(old), new, 0, 0))
        inset = place.start - at
        for places in self.result.rounds:  # it moves with the text, unless a change has its lines
            earlier = [trimmed(text, each) for each in places]
            for each in earlier:
                is_at_one_point = each.start == each.end == place.start == place.end
                if is_at_one_point or (each.start < place.end and place.start < each.end):
                    raise refusals.overlap(None, is_copy=False)
            shift = _moved(place.start, earlier) - place.start
            place.start, place.end = place.start + shift, place.end + shift
            text = spliced(text, places)
        place.line, place.strategy = now.line_at(max(place.start - inset, 0)), "context"
        place.repairs = ("other-hunk",)
        place.warning = "it quotes lines as they were before an earlier block changed them"
        return place, place.start, place.end


def _moved(offset: int, places: list[Place]) -> int:
    """Where an offset is once `places` are made."""
    return offset + sum([len(x.text) - (x.end - x.start) for x in places if x.end <= offset])
