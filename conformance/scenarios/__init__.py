"""Seeded families of cases, each with a known result. Nothing here imports the engine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random

from ..case import Case
from ..errors import HarnessError
from . import (
    adversarial,
    backports,
    common_faults,
    dialects,
    field,
    git_format,
    history,
    json_edits,
    ladder,
    look_alikes,
    placement,
    refusals,
    replies,
    sources,
    whole_files,
    wrappers,
)
from .backports import drift_from_git
from .family import Family
from .history import from_git

__all__ = ["FAMILIES", "Family", "drift_from_git", "from_git", "generate"]

FAMILIES: Mapping[str, Family] = {
    family.name: family
    for family in (
        *placement.FAMILIES,
        *adversarial.FAMILIES,
        *common_faults.FAMILIES,
        *dialects.FAMILIES,
        *ladder.FAMILIES,
        *refusals.FAMILIES,
        *look_alikes.FAMILIES,
        *(
            family
            for module in (wrappers, replies, json_edits, whole_files)
            for family in module.FAMILIES + module.REFUSALS
        ),
        *git_format.FAMILIES,
        *history.FAMILIES,
        backports.FAMILY,
        *field.FAMILIES,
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
    if tree is None:
        plain, repetitive = sources.built_in(), sources.repetitive()
    else:
        plain = repetitive = sources.from_tree(Path(tree), Random(seed))
    return [
        case
        for family in map(FAMILIES.__getitem__, names)
        for case in family.cases(seed, repetitive if family.gate == "look-alike" else plain, limit)
    ]
