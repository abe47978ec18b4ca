"""Compares a run with an earlier one, so that another project can use the corpus in its CI."""

from __future__ import annotations

from collections.abc import Sequence

from .errors import HarnessError
from .results import Row

# A regression is a step down this scale. Writing the wrong bytes is the worst there is.
_RANK = {
    "right": 3,
    "refused": 2,
    "unsupported": 2,
    "unjudged": 2,
    "crashed": 1,
    "timeout": 1,
    "partial": 1,
    "wrong": 0,
}


def regressions(baseline: Sequence[Row], rows: Sequence[Row]) -> tuple[list[str], int]:
    """What got worse, and how many rows could be compared: same patcher, same unchanged case."""
    earlier = {_key(row): row["outcome"] for row in baseline}
    compared = [(earlier[_key(row)], row) for row in rows if _key(row) in earlier]
    if not compared:
        names = ", ".join(sorted({row["patcher"] for row in baseline}))
        raise HarnessError(f"the baseline (of {names}) shares no patcher and case with this run")
    worse = [
        f"{row['patcher']}: {row['case']} was {was}, is {row['outcome']}"
        for was, row in compared
        if _RANK[row["outcome"]] < _RANK[was]
    ]
    return worse, len(compared)


def _key(row: Row) -> tuple[str, str, str]:
    return row["patcher"], row["case"], row["case_hash"]
