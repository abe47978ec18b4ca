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
    half_edits,
    history,
    json_edits,
    ladder,
    layout,
    look_alikes,
    placement,
    refusals,
    replies,
    sources,
    spoiled,
    unaccounted,
    whole_files,
    wrappers,
)
from .backports import drift_from_git
from .family import Family
from .history import from_git

__all__ = ["FAMILIES", "Family", "drift_from_git", "from_git", "generate"]

_WITH_REFUSALS = (wrappers, replies, json_edits, whole_files, half_edits, spoiled, unaccounted)
_IN_ORDER = (
    *(part.FAMILIES for part in (placement, adversarial, common_faults, dialects, ladder, layout)),
    *(refusals.FAMILIES, look_alikes.FAMILIES),
    *(part.FAMILIES + part.REFUSALS for part in _WITH_REFUSALS),
    *(git_format.FAMILIES, history.FAMILIES, [backports.FAMILY], field.FAMILIES),
)
FAMILIES: Mapping[str, Family] = {family.name: family for part in _IN_ORDER for family in part}


def generate(
    *,
    seed: int = 0,
    tree: Path | str | None = None,
    commits: Path | str | None = None,
    families: Iterable[str] | None = None,
    limit: int | None = None,
) -> list[Case]:
    """At most `limit` cases a family.

    They are made from the files under `tree`, from the edits in the history of the repository
    `commits`, or else from our own texts.
    """
    names = list(FAMILIES if families is None else families)
    if unknown := [name for name in names if name not in FAMILIES]:
        raise HarnessError(f"no family is named {unknown[0]!r}")
    if commits is not None:
        plain = repetitive = history.edited_sources(Path(commits), Random(seed))
    elif tree is not None:
        plain = repetitive = sources.from_tree(Path(tree), Random(seed))
    else:
        plain, repetitive = sources.built_in(), sources.repetitive()
    return [
        case
        for family in map(FAMILIES.__getitem__, names)
        for case in family.cases(seed, repetitive if family.gate == "look-alike" else plain, limit)
    ]
