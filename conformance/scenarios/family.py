"""A family of scenarios, and how its cases are drawn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Literal

from ..case import Basis, Case, Edit, File, Format, Tree
from ..text import encoded
from .sources import Source

Gate = Literal[
    "clean",
    "drift",
    "history-drift",
    "adversarial",
    "misleading",
    "solvable",
    "refuse",
    "look-alike",
    "git",
    "field",
]
Sources = Sequence[Source]
# A case for each generator, or None where the draw was unfair. Batches share their subprocesses.
Draw = Callable[[Sequence[Random], Sources], Iterable[Case | None]]
Texts = Mapping[str, str | File]

_DRAWS_PER_CASE = 60  # a tree may have little or nothing that a family can use


class Unfair(Exception):
    """This draw would not make a fair case."""


def require(condition: object) -> None:
    if not condition:
        raise Unfair


@dataclass(frozen=True)
class Family:
    name: str
    about: str
    gate: Gate
    draw: Draw
    size: int = 40

    def cases(self, seed: int, sources: Sources, limit: int | None) -> list[Case]:
        """Each draw has a generator of its own, so a limit gives a prefix of the whole family."""
        wanted = self.size if limit is None else min(limit, self.size)
        found: list[Case] = []
        drawn = 0
        while len(found) < wanted and drawn < self.size * _DRAWS_PER_CASE:
            batch = range(drawn, drawn + wanted - len(found))
            rngs = [Random(f"{seed}/{self.name}/{number}") for number in batch]
            found += filter(None, self.draw(rngs, sources))
            drawn = batch.stop
        return [
            replace(case, id=case.id or f"{self.name}-{number:04}", family=self.name)
            for number, case in enumerate(found[:wanted], 1)
        ]


def fairly(make: Callable[..., Case], *args: object) -> Case | None:
    try:
        return make(*args)
    except Unfair:
        return None


def one_by_one(make: Callable[..., Case], *args: object) -> Draw:
    """For a `make(rng, sources, *args)` that runs no tool."""
    return lambda rngs, sources: [fairly(make, rng, sources, *args) for rng in rngs]


def tree(texts: Texts) -> Tree:
    return {p: text if isinstance(text, File) else File(encoded(text)) for p, text in texts.items()}


def case(
    format: Format,
    before: Texts,
    given: str | Edit,
    after: Texts | None,
    basis: Basis = "intent",
    **fields: Any,
) -> Case:
    """A case that its family has yet to name."""
    fields |= {"edit": given} if isinstance(given, Edit) else {"patch": encoded(given)}
    return Case(
        "", "", format, basis, tree(before), after if after is None else tree(after), **fields
    )


def backwards(forward: Case) -> Case:
    assert forward.after is not None
    return replace(forward, before=forward.after, after=forward.before, reverse=True)
