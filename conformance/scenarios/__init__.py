"""Seeded families of cases, each with a known result. Nothing here imports the engine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random

from ..case import Case
from ..errors import HarnessError
from . import (
    common_faults,
    dialects,
    field,
    git_format,
    history,
    ladder,
    placement,
    refusals,
    sources,
)
from .family import Family
from .history import from_git

__all__ = ["FAMILIES", "Family", "from_git", "generate"]

FAMILIES: Mapping[str, Family] = {
    family.name: family
    for family in (
        *placement.FAMILIES,
        *common_faults.FAMILIES,
        *dialects.FAMILIES,
        *ladder.FAMILIES,
        *refusals.FAMILIES,
        *git_format.FAMILIES,
        *history.FAMILIES,
        field.FAMILY,
    )
}


def generate(
    *,
    seed: int = 0,
    tree: Path | str | None = None,
    families: Iterable[str] | None = None,
    limit: int | None = None,
) -> list[Case]:
    """At most `limit` cases a family, made from the files under `tree` or else from our own."""
    names = list(FAMILIES if families is None else families)
    if unknown := [name for name in names if name not in FAMILIES]:
        raise HarnessError(f"no family is named {unknown[0]!r}")
    files = sources.built_in() if tree is None else sources.from_tree(Path(tree), Random(seed))
    return [case for name in names for case in FAMILIES[name].cases(seed, files, limit)]
