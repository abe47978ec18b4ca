"""Decides from the rows alone what fails the gate, so that saved results give the same verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .gate import BROKEN, HELD, LOOK_ALIKES_PERCENT, MISSED, SOLVES_PERCENT
from .patchers.builtin import GNU
from .results import Row


@dataclass(frozen=True)
class Breach:
    rule: str
    case: str
    family: str
    patcher: str
    why: str
    known: bool = False


@dataclass(frozen=True)
class Quota:
    """A rule that is about a count of cases, and how the run stands against it."""

    rule: str
    family: str | None  # None: every family together
    right: int
    needed: int
    cases: int

    def __str__(self) -> str:
        bar = "GNU patch has" if self.rule == "real-drift" else "the rule needs"
        return f"{self.right} of {self.cases} are right, and {bar} {self.needed}"


def breaches(rows: Sequence[Row]) -> list[Breach]:
    """What fails the run."""
    return [breach for breach in findings(rows) if not breach.known]


def findings(rows: Sequence[Row]) -> list[Breach]:
    """Each broken rule and each miss of a quota that is not met, known failures included."""
    short = {(q.rule, q.family): q for q in quotas(rows) if q.right < q.needed}
    found = []
    for row in rows:
        for rule, result in row.get("checks", {}).items():
            why = row.get("why", {}).get(rule, f"{row['patcher']} is {row['outcome']}")
            if result == MISSED and (quota := short.get(_group(rule, row))):
                why += f"; {quota}"
            elif result != BROKEN:
                continue
            known = rule in row.get("known", ())
            found.append(Breach(rule, row["case"], row["family"], row["patcher"], why, known))
    return found


def quotas(rows: Sequence[Row]) -> list[Quota]:
    groups: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
    for row in rows:
        for rule in row.get("checks", {}):
            if rule in ("solves", "look-alikes", "real-drift"):
                groups[_group(rule, row)].append(row)
    gnu_right = {row["case"] for row in rows if row["patcher"] == GNU and row["outcome"] == "right"}
    found = []
    for (rule, family), group in groups.items():
        if rule == "real-drift":
            needed = sum(row["case"] in gnu_right for row in group)
        else:
            percent = SOLVES_PERCENT if rule == "solves" else LOOK_ALIKES_PERCENT
            needed = -(-percent * len(group) // 100)
        right = sum(row["checks"][rule] == HELD for row in group)
        found.append(Quota(rule, family, right, needed, len(group)))
    return found


def _group(rule: str, row: Row) -> tuple[str, str | None]:
    return rule, row["family"] if rule == "solves" else None
