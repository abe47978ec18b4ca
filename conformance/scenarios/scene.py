"""An edit whose target has a twin in the file, and the case that it makes once damaged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random
from typing import Any, Literal, get_args

from ..case import Case, Edit, Format
from . import fairness, hunks, oracle, writing
from .draft import BLOCKS, CHANGES, Change, Draft, hunk_at
from .family import Sources, Unfair, case, require
from .hunks import Hunk
from .oracle import Address, Fit, Verdict
from .sources import Source

Likeness = Literal["exact", "other-depth", "near"]
_TRIES = 30
_BACKWARDS = 0.25  # the share of patches that are written to be undone


@dataclass
class Scene(Draft):
    numbered: bool = False
    slip: int = 0  # how far off its line numbers are
    heading: int | None = None  # the line that its heading or anchor quotes
    doubtful: bool = False  # the damage itself leaves a reader unsure, wherever the hunk goes
    notes: list[str] = field(default_factory=list)

    @property
    def address(self) -> Address:
        return self.address_of(self.meant[0])

    def address_of(self, hunk: Hunk) -> Address:
        return Address(hunk.start + self.slip if self.numbered else None, self.heading)

    @property
    def twins(self) -> list[Fit]:
        return oracle.twins(self.meant[0], self.meant[0].start, self.lines)

    def verdict(self, number: int = 0) -> Verdict:
        sent, meant = self.sent[number], self.meant[number]
        self.require_no_stray_match(sent, meant)
        found = oracle.verdict(sent, meant, self.lines, self.address_of(meant))
        unsure = oracle.could_be_meant(sent, meant, at_its_line=self.numbered and not self.slip)
        return "either" if self.doubtful or unsure else found

    def require_no_stray_match(self, sent: Hunk, meant: Hunk) -> None:
        """A search that is found letter for letter elsewhere, if only inside lines, goes there."""
        if self.format not in BLOCKS or self.numbered:
            return
        search, text = "".join(sent.old).removesuffix("\n"), "".join(self.lines)
        at = text.find(search)
        while at >= 0:
            require(text.count("\n", 0, at) == meant.start)
            at = text.find(search, at + 1)

    def judged(self, verdict: Verdict | None = None) -> Case:
        """The case in which the edit is to be made, or may be refused if a reader cannot tell."""
        either = (verdict or self.verdict()) == "either"
        return self._case(self.after, may_refuse=either, about=" ".join(self.notes))

    def forbidden(self, why: str, *says: str) -> Case:
        return self._case(None, about=why, says=says)

    def _case(self, after: dict[str, str] | None, **fields: Any) -> Case:
        given: str | Edit
        reverse = self.format != "str-replace" and self.rng.random() < _BACKWARDS
        if self.format == "str-replace":
            (hunk,) = self.sent
            end = self.rng.choice(("\n", "\n", ""))
            old, new = ("".join(side).removesuffix(end) for side in (hunk.old, hunk.new))
            given = Edit(self.path, old, new)
        else:
            sent = [replace(hunk, start=hunk.start + self.slip) for hunk in self.sent]
            require(all(hunk.start >= 0 for hunk in sent))
            given = self._patch(hunks.inverted(sent) if reverse else sent)
            # Roo's number counts in the text that is searched, which an undoing does not define.
            if self.numbered and self.format == "search-replace":
                given, reverse = self._patch(sent), False
        return case(self.format, self.before, given, after, reverse=reverse, **fields)

    def _patch(self, sent: Sequence[Hunk]) -> str:
        heading = "" if self.heading is None else f" {self.lines[self.heading].strip()}"
        if self.format == "v4a":
            chunks = "".join(f"@@{heading}\n{hunk.body()}" for hunk in sent)
            return writing.envelope(f"*** Update File: {self.path}\n{chunks}")
        if self.format == "unified":
            heads = hunks.headers(sent) if self.numbered else ["@@ ... @@\n"] * len(sent)
            return hunks.unified(self.path, sent, [f"{head[:-1]}{heading}\n" for head in heads])
        if self.numbered:
            return f"{self.path}\n" + "\n".join(writing.roo_block(h, h.start + 1) for h in sent)
        return writing.patch(self.format, [(self.path, sent)])


def scene(
    rng: Random,
    sources: Sources,
    format: Format,
    *,
    numbered: bool | None = None,
    change: Change | None = None,
    context: tuple[int, int] = (1, 4),
    twin: Likeness | None = None,
) -> Scene:
    """One hunk, on lines that the file itself repeats. `twin` is how alike the closest must be."""
    if numbered is None:
        numbered = rng.random() < {"unified": 0.7, "search-replace": 0.2}.get(format, 0)
    # Without a number, an exact twin mostly leaves a reader guessing.
    twin = twin or rng.choices(get_args(Likeness), (6, 1, 3) if numbered else (2, 3, 5))[0]
    for _ in range(_TRIES):
        source, kind = rng.choice(sources), change or rng.choice(CHANGES)
        try:
            hunk = _on_repeated_lines(rng, source, kind, context, whole=twin != "near")
        except Unfair:
            continue
        twins = oracle.twins(hunk, hunk.start, source.lines)
        if twins and twin == _likeness(min(twins, key=lambda fit: fit.rank)):
            lines = [*source.lines]
            return Scene(rng, format, source.path, source.unit, lines, [hunk], [hunk], numbered)
    raise Unfair


def _likeness(twin: Fit) -> Likeness:
    return "exact" if twin.exact else "near" if twin.slips else "other-depth"


def lone_hunk(edit: Scene) -> Hunk:
    """Another hunk for the same file, clear of the scene's, that has no twin."""
    source, (first,) = Source(edit.path, "".join(edit.lines)), edit.meant
    for _ in range(_TRIES):
        try:
            hunk = hunk_at(
                edit.rng, source, edit.rng.randrange(len(edit.lines)), (2, 1, 2), "replace"
            )
        except Unfair:
            continue
        apart = hunk.end < first.start or first.end < hunk.start
        if apart and fairness.has_one_place(hunk, edit.lines):
            return hunk
    raise Unfair


def _on_repeated_lines(
    rng: Random, source: Source, change: Change, context: tuple[int, int], *, whole: bool
) -> Hunk:
    size = 0 if change == "insert" else rng.choice((1, 1, 1, 2))
    leading, trailing = rng.randint(*context), rng.randint(*context)
    if rng.random() < 0.5:
        trailing = leading
    total = leading + size + trailing
    require(total >= 2)
    # The stretch that is repeated: all of the hunk, or a part that holds its change.
    first, last = 0, total
    if not whole:
        first, last = rng.randint(0, leading), rng.randint(leading + size, total)
    starts = _repeats(source, last - first) if last - first >= 2 else ()
    require(starts)
    hunk = hunk_at(rng, source, rng.choice(starts) - first, (leading, size, trailing), change)
    removed = hunk.signed("-")
    require(not removed or (removed[0].strip() and removed[-1].strip()))
    require(sum(map(oracle.is_wordy, hunk.old)) >= 2)
    return hunk


@lru_cache(maxsize=4096)
def _repeats(source: Source, size: int) -> tuple[int, ...]:
    """Where a stretch of that many lines starts that stands elsewhere too, at any depth."""
    texts = tuple(line.strip() for line in source.lines)
    stretches = [texts[at : at + size] for at in range(len(texts) - size + 1)]
    counts = Counter(stretches)
    return tuple(at for at, stretch in enumerate(stretches) if counts[stretch] > 1)
