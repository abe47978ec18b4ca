"""The tables of a run of the gate."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .. import verdict
from ..gate import BROKEN, EXCEPTIONS, GIT_AS_GNU, HELD, MISSED, RULES
from ..results import Row

_RESULTS = [HELD, MISSED, "excepted", "known", BROKEN]


def checks(rows: Sequence[Row]) -> pd.DataFrame:
    """The gate's findings, one to a line. Empty for a plain run."""
    found = [
        (row["family"], rule, "known" if rule in row.get("known", ()) else result)
        for row in rows
        for rule, result in row.get("checks", {}).items()
    ]
    table = pd.DataFrame(found, columns=["family", "rule", "result"])
    table = table.assign(**{name: table["result"] == name for name in _RESULTS})
    return table.assign(excepted=~table["result"].isin(_RESULTS), checked=1)


def by_rule(found: pd.DataFrame) -> pd.DataFrame:
    table = found.groupby("rule")[["checked", *_RESULTS]].sum()
    table = table.loc[[rule for rule in RULES if rule in table.index]].reset_index()
    return table.assign(meaning=table["rule"].map(RULES))


def counted(found: pd.DataFrame) -> pd.DataFrame:
    """What fails no run: the exceptions, and git apply's differences from GNU patch."""
    used = found.loc[found["excepted"], "result"].value_counts()
    table = [
        (name, int(used.get(name, 0)), EXCEPTIONS.get(name, "an exception of an earlier release"))
        for name in dict.fromkeys([*EXCEPTIONS, *used.index])
    ]
    if not (compared := found[found["rule"] == GIT_AS_GNU]).empty:
        differing = int(compared[MISSED].sum())
        table.append(("git-unlike-gnu", differing, "git apply does not do as GNU patch does"))
    return pd.DataFrame(table, columns=["name", "times", "meaning"])


def standings(rows: Sequence[Row]) -> list[str]:
    """The quotas that are about the whole run, met or not."""
    return [f"{quota.rule}: {quota}." for quota in verdict.quotas(rows) if quota.family is None]


def breaches(rows: Sequence[Row]) -> pd.DataFrame:
    """One line for each rule and family."""
    found = [(b.rule, b.family, b.case, b.why.partition("\n")[0]) for b in verdict.breaches(rows)]
    table = pd.DataFrame(found, columns=["rule", "family", "first case", "why"])
    groups = table.groupby(["rule", "family"], sort=False)
    return groups.size().to_frame("breaches").join(groups.first()).reset_index()


def agreement(found: pd.DataFrame) -> pd.DataFrame:
    """For each family and rule, how often the rule held."""
    sums = found.groupby(["family", "rule"])[[HELD, "checked"]].sum()
    table = (sums[HELD].astype(str) + "/" + sums["checked"].astype(str)).unstack(fill_value="")
    columns = [rule for rule in (*RULES, GIT_AS_GNU) if rule in table]
    return pd.DataFrame(table.reindex(found["family"].unique())[columns]).reset_index()
