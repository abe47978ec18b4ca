"""The tables of a run of the gate."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from .. import verdict
from ..gate import BROKEN, EXCEPTIONS, HELD, MISSED, RULES
from ..groups import by, grouped
from ..results import Row
from .tables import Table

_RESULTS = (HELD, MISSED, "known", BROKEN)


def results_of(rows: Iterable[Row]) -> dict[str, Counter[str]]:
    """For each rule, how often it had each result or exception."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for rule, result in row.get("checks", {}).items():
            found[rule]["known" if rule in row.get("known", ()) else result] += 1
    return found


def by_rule(rows: Sequence[Row]) -> Table:
    found = results_of(rows)
    return [
        {"rule": rule, "checked": counts.total(), HELD: counts[HELD], MISSED: counts[MISSED]}
        | {"excepted": sum(count for name, count in counts.items() if name not in _RESULTS)}
        | {"known": counts["known"], BROKEN: counts[BROKEN], "meaning": meaning}
        for rule, meaning in RULES.items()
        if (counts := found.get(rule))
    ]


def counted(rows: Sequence[Row]) -> Table:
    """What fails no run: the exceptions to the rules."""
    used = sum(results_of(rows).values(), Counter[str]())
    return [
        {"name": name, "times": used[name]}
        | {"meaning": EXCEPTIONS.get(name, "an exception of an earlier release")}
        for name in dict.fromkeys([*EXCEPTIONS, *used])
        if name not in _RESULTS
    ]


def standings(rows: Sequence[Row]) -> list[str]:
    """The quotas that are about the whole run, met or not."""
    return [f"{quota.rule}: {quota}." for quota in verdict.quotas(rows) if quota.family is None]


def breaches(rows: Sequence[Row]) -> Table:
    """One line for each rule and family."""
    found = grouped(verdict.breaches(rows), lambda breach: (breach.rule, breach.family))
    return [
        {"rule": rule, "family": family, "breaches": len(part), "first case": part[0].case}
        | {"why": part[0].why.partition("\n")[0]}
        for (rule, family), part in found.items()
    ]


def agreement(rows: Sequence[Row]) -> Table:
    """For each heading and rule, how often the rule held."""
    checked = results_of(rows)
    columns = [rule for rule in dict.fromkeys([*RULES, *checked]) if rule in checked]
    table: Table = []
    for heading, part in by(rows, "heading").items():
        held = {rule: f"{c[HELD]}/{c.total()}" for rule, c in results_of(part).items()}
        table.append({"heading": heading} | {rule: held.get(rule, "") for rule in columns})
    return table
