"""Times a git revision beside the checkout, and decides whether the checkout has lost time."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from statistics import median

from .contenders import BASE, at_revision
from .suite import MOST_OVER_BASE
from .timing import Entrant, Figure, race

_TRIES = 3  # a row fails only if it is too slow in every one


@dataclass
class Comparison:
    ratios: list[float] = field(default_factory=list)  # our time over the base's, in each try
    why_not: str = ""  # why the base has no time for this row

    @property
    def is_slower(self) -> bool:
        return bool(self.ratios) and min(self.ratios) > MOST_OVER_BASE

    @property
    def verdict(self) -> str:
        if not self.ratios:
            return f"the base cannot run it: {self.why_not}"
        times = ", then ".join(f"{ratio:.2f}" for ratio in self.ratios)
        return f"{times} times the base's time"


def race_beside(
    revision: str, entrants: dict[str, Entrant], ours: str
) -> tuple[dict[str, Figure], Comparison]:
    """The entrants' figures, and how the one named `ours` compares with itself at `revision`."""
    own = entrants[ours]
    base = replace(own, who=at_revision(revision, own.who.call), ours=False)
    figures = race(entrants | {BASE: base})
    if (then := figures.pop(BASE)).note:
        return figures, Comparison(why_not=then.note)
    comparison = Comparison([_ratio(figures[ours], then)])
    # New processes each time: where one happens to lie in memory can cost it a tenth.
    while comparison.is_slower and len(comparison.ratios) < _TRIES:
        again = race({ours: own, BASE: base})
        comparison.ratios.append(_ratio(again[ours], again[BASE]))
    return figures, comparison


def _ratio(ours: Figure, base: Figure) -> float:
    """Round by round, so that a busy moment weighs on both alike."""
    if not (ours.rounds and base.rounds):  # one of them ran out of time
        return 0 if ours.rounds else float("inf")
    return median(a / b for a, b in zip(ours.rounds, base.rounds, strict=False))
