"""Places blocks, each on the result of the last."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from contextlib import suppress

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._hunk import LITERAL, Address, Hunk, Outcome, Place, Spliced, spliced
from .._source import Source
from .._text import ending_at, keys_of, with_ending
from .clues import Clues
from .pending import Pending, trimmed
from .place import Placed, is_single, place_hunk, repeated
from .search import Search

_MANY = 32  # blocks, for which an index of the lines pays


def place_in_turn(
    result: Spliced, blocks: list[Hunk], done: list[Place], max_fuzz: int, left_out: Container[int]
) -> list[Outcome]:
    """An outcome for each block. A shortcut has made the first ones, at `done`."""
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
    def __init__(
        self, result: Spliced, blocks: list[Hunk], done: list[Place], max_fuzz: int
    ) -> None:
        self.result = result
        self.max_fuzz = max_fuzz
        self.original = Source(result.original)
        self.pending = Pending(result.text)
        if len(blocks) - len(done) > _MANY:
            self.pending.source.build_index()
        self.cursor = moved(done[-1].end, result.rounds[-1]) if done else 0
        self.to_come = Counter((each.removed, each.added) for each in blocks[len(done) :])
        # The line of each block that has been made.
        self.made = {(b.removed, b.added): p.line for b, p in zip(blocks, done, strict=False)}
        self.written = {key for each in blocks[: len(done)] for key in keys_of(each.added)}
        # A block's line number refers to the text before any block.
        self.grown = [
            (p.line, b.added.count("\n") - b.removed.count("\n"))
            for b, p in zip(blocks, done, strict=False)
        ]

    def take(self, block: Hunk, is_left_out: bool) -> Place | None:
        if block.removed == block.added:
            return None
        if block.replace_all:
            from .everywhere import replace_everywhere

            self.flush()
            place = replace_everywhere(
                Spliced(self.result.text) if is_left_out else self.result, block, self.max_fuzz
            )
            self.pending = Pending(self.result.text)
            return place
        sides = block.removed, block.added
        if sides in self.made and (copy := self._repeated(block)):
            return copy
        try:
            place, _, self.cursor = self._placed(block)
        except HunkApplyError:
            self.cursor = 0  # the next block cannot be known to follow this one
            raise
        finally:
            self.to_come[sides] -= 1
        if not is_left_out:
            self.written.update(keys_of(place.text))
            self.grown.append((place.line, self.pending.add(place)))
            self.made[sides] = place.line
        return place

    def _repeated(self, block: Hunk) -> Place | None:
        """A block that is shown twice is made once, if its text has only one place."""
        line, search = self.made[block.removed, block.added], Search(Clues(self.original, block), 2)
        is_copy = self.max_fuzz and block.address.line in (None, line) and is_single(search)
        return repeated(line) if is_copy else None

    def flush(self) -> None:
        if self.pending.places:
            self.cursor = moved(self.cursor, self.pending.places)
            self.pending = Pending(self.result.make(self.pending.places))

    def _placed(self, block: Hunk) -> Placed:
        if self.pending.places:
            with suppress(HunkApplyError):
                placed = self._on_source(block)
                if self.pending.leaves_alone(block, placed):
                    return placed
            self.flush()
        failure = None
        try:
            placed = self._on_source(block)
            if placed[0].strategy in ("exact", "line-endings") and not placed[0].offset:
                return placed
        except HunkApplyError as error:
            failure = error
        if (block.removed, block.added) in self.made and block.address.line is None:
            raise refusals.overlap(None, is_copy=True)
        is_made = isinstance(failure, NoMatchError) and failure.already_applied
        if self.made and not is_made and (original := self._on_original(block)):
            return original
        if failure:
            raise failure
        return placed

    def _on_source(self, block: Hunk) -> Placed:
        if (line := block.address.line) is not None:
            for at, growth in self.grown:
                line += growth if at < line else 0
            block = block.but(address=Address(line))
        clues = Clues(self.pending.source, block)
        clues.written = self.written
        if block.address.onward:
            clues.floor = clues.cursor = self.cursor
            clues.repeats = self.to_come[block.removed, block.added]
        return place_hunk(clues, self.max_fuzz)

    def _on_original(self, block: Hunk) -> Placed | None:
        """A block may quote the file as it was. It then goes there, rather than to a loose twin."""
        text, now = self.original.text, self.pending.source
        old, new = (with_ending(side, ending_at(text, 0)) for side in (block.removed, block.added))
        if block.address.line is not None:
            at = self.original.offset_of(block.address.line)
        elif (at := text.find(old)) < 0 or text.find(old, at + 1) >= 0 or old in now.text:
            return None
        if not old.strip() or not text.startswith(old, at):
            return None
        if text[at - 1 : at] not in "\n" and block.kind != LITERAL:
            return None
        place = trimmed(text, Place(at, at + len(old), new, 0, 0))
        inset = place.start - at
        for places in self.result.rounds:
            earlier = [trimmed(text, each) for each in places]
            for each in earlier:
                is_at_one_point = each.start == each.end == place.start == place.end
                if is_at_one_point or (each.start < place.end and place.start < each.end):
                    raise refusals.overlap(None, is_copy=False)
            shift = moved(place.start, earlier) - place.start
            place.start, place.end = place.start + shift, place.end + shift
            text = spliced(text, places)
        place.line, place.strategy = now.line_at(max(place.start - inset, 0)), "context"
        place.repairs = ("other-hunk",)
        place.warning = "it quotes lines as they were before an earlier block changed them"
        return place, place.start, place.end


def moved(offset: int, places: list[Place]) -> int:
    """Where an offset is once `places` are made."""
    return offset + sum(
        len(each.text) - (each.end - each.start) for each in places if each.end <= offset
    )
