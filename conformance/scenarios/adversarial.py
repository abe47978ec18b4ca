"""Diffs of texts with few distinct lines, where ties and false matches abound."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from ..case import Case, File
from ..text import lines_of
from . import fairness, hunks, tools
from .family import Family, Sources, case, tree
from .hunks import Hunk
from .placement import TOOLS, drift, made_by, rot

_FEW_LINES = ("a\n", "b\n", "c\n", "}\n", "\n", "  a\n", "-- x\n", "++ x\n")


@dataclass(frozen=True)
class _Draw:
    unanswered: Case
    lines: list[str]
    written: list[Hunk]
    placed: list[Hunk]  # where they now lie

    @property
    def is_settled(self) -> bool:
        """Nothing has moved, or each hunk has one exact match, which is its own."""
        return self.placed == self.written or all(
            fairness.exact_starts(hunk.old, self.lines) == [there.start]
            for hunk, there in zip(self.written, self.placed, strict=True)
        )

    @property
    def misleads(self) -> bool:
        pairs = zip(self.written, self.placed, strict=True)
        return not _can_stand(self.placed, self.lines) or any(
            fairness.misleads(hunk, there.start, self.lines) for hunk, there in pairs
        )

    @property
    def fits_as_stated(self) -> bool:
        return _can_stand(self.written, self.lines) and all(
            hunk.start in fairness.exact_starts(hunk.old, self.lines) for hunk in self.written
        )

    def expecting(self, placed: Sequence[Hunk]) -> Case:
        after = tree({"f": "".join(hunks.applied(self.lines, placed))})
        return replace(self.unanswered, after=after, may_refuse=not self.is_settled)


def _answerable(rngs: Sequence[Random], _: Sources) -> Iterator[Case]:
    draws = [draw for draw in _draws(rngs) if draw.fits_as_stated or not draw.misleads]
    by_gnu = iter(tools.gnu_results([draw.unanswered for draw in draws if draw.misleads]))
    for draw in draws:
        if not draw.misleads:
            yield draw.expecting(draw.placed)
            continue
        # An exact match at the stated line is taken at its word, whatever was meant.
        made, data = draw.expecting(draw.written), next(by_gnu)
        agreed = data is not None and made.after == {"f": File(data)}
        yield replace(made, basis="reference" if agreed else "policy")


def _misleading(rngs: Sequence[Random], _: Sources) -> Iterator[Case]:
    cases = [draw.unanswered for draw in _draws(rngs) if draw.misleads and not draw.fits_as_stated]
    for made, data in zip(cases, tools.gnu_results(cases), strict=True):
        if data is None:
            yield replace(made, basis="policy", about="The text misleads, and GNU patch refuses.")
        else:
            yield replace(made, basis="policy", after={"f": File(data)}, may_refuse=True)


def _draws(rngs: Sequence[Random]) -> list[_Draw]:
    requests = [_request(rng) for rng in rngs]
    drawn = zip(rngs, requests, tools.diffs(requests), strict=True)
    return [_draw(rng, request, diff) for rng, request, diff in drawn if diff]


def _request(rng: Random) -> tools.Request:
    alphabet = rng.sample(_FEW_LINES, rng.randint(2, 5))
    old = rng.choices(alphabet, k=rng.randint(3, 36))
    if rng.random() < 0.3:  # a short period gives ties on either side
        old = (old[: rng.randint(1, 4)] * 36)[: len(old)]
    new = list(old)
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(new))
        new[at : at + rng.randint(0, 2)] = rng.choices(
            [*alphabet, "X\n", "Y\n"], k=rng.randint(0, 2)
        )
    sides = ["".join(lines) or "Z\n" for lines in (old, new)]
    if rng.random() < 0.2:
        sides = [text[:-1] or "Z" if rng.random() < 0.6 else text for text in sides]
    before, after = (tree({"f": text}) for text in sides)
    return tools.Request(rng.choice(TOOLS), before, after, (f"-U{rng.randint(0, 4)}",))


def _draw(rng: Random, request: tools.Request, diff: str) -> _Draw:
    written, reverse = hunks.read(diff), rng.random() < 0.25
    if rng.random() < 0.3:
        written = [h.trimmed(*(rng.randint(0, most) for most in h.margins)) for h in written]
        diff = hunks.unified("f", written)
    if reverse:
        written = hunks.inverted(written)
    lines = lines_of((request.after if reverse else request.before)["f"].data.decode())
    alphabet = sorted({line for line in lines if line.endswith("\n")} | {"R\n"})
    placed = list(written)
    if rng.random() < 0.5:
        for number, hunk in enumerate(written):
            for row, (sign, line) in enumerate(hunk.rows):
                if sign == " " and line.endswith("\n") and rng.random() < 0.15:
                    placed[number] = rot(lines, placed[number], row, rng.choice(alphabet))
    if rng.random() < 0.7:
        placed = drift(rng, lines, placed, lambda _: rng.choice(alphabet))
    fields = {"reverse": reverse, "fuzz": rng.randint(0, 3), "about": made_by(request)}
    unanswered = case("unified", {"f": "".join(lines)}, diff, None, "intent", **fields)
    return _Draw(unanswered, lines, written, placed)


def _can_stand(placed: Sequence[Hunk], lines: Sequence[str]) -> bool:
    """The hunks are apart, and leave no line without its newline before the last."""
    apart = all(first.end <= second.start for first, second in pairwise(placed))
    return apart and all(line.endswith("\n") for line in hunks.applied(lines, placed)[:-1])


FAMILIES = (
    Family(
        "adversarial",
        "The file has few distinct lines and has changed, so many places fit a hunk.",
        "adversarial",
        _answerable,
        2500,
    ),
    Family(
        "adversarial-misleading",
        "The evidence favours a place that was not meant, so GNU patch's answer is only noted.",
        "misleading",
        _misleading,
        500,
    ),
)
