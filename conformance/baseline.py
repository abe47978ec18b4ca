"""Compares a run with an earlier one, so that another project can use the corpus in its CI."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from . import results
from .errors import HarnessError
from .results import Row

# A regression is a step down this scale. Writing the wrong bytes is the worst there is.
RANK = {
    "right": 3,
    "refused": 2,
    "unsupported": 2,
    "unjudged": 2,
    "crashed": 1,
    "timeout": 1,
    "partial": 1,
    "wrong": 0,
}
_KEPT = (
    "schema",
    "patcher",
    "case",
    "outcome",
    "applied",
    "case_hash",
    "family",
    "format",
    "basis",
    "expects",
    "spawned",
    "entered",
    "corpus",
    "corpus_name",
)
# A results file must have these, but they would change every line of a baseline on every run.
_BLANK = {"patcher_version": "", "harness": "", "machine": "", "seconds": None}


def save(rows: Sequence[Row], path: Path) -> None:
    """A results file fit to commit: only the cases that were taken, and only their verdicts."""
    taken = [row for row in rows if row["outcome"] != "unsupported"]
    if not taken:
        raise HarnessError("no patcher took any of these cases, so there is no baseline to save")
    path.parent.mkdir(parents=True, exist_ok=True)
    results.write(
        ({name: row[name] for name in _KEPT if name in row} | _BLANK for row in taken), path
    )


def regressions(baseline: Sequence[Row], rows: Sequence[Row]) -> tuple[list[Row], str]:
    """The rows that got worse, each with what it `was`, and a line that sums the comparison up."""
    earlier = {_key(row): row["outcome"] for row in baseline}
    compared = [row | {"was": earlier[_key(row)]} for row in rows if _key(row) in earlier]
    if not compared:
        names = ", ".join(sorted({row["patcher"] for row in baseline}))
        raise HarnessError(f"the baseline (of {names}) shares no patcher and case with this run")
    worse = [row for row in compared if RANK[row["outcome"]] < RANK[row["was"]]]
    new = sum(_key(row) not in earlier and row["outcome"] != "unsupported" for row in rows)
    share = f"{len(compared)} of {len(compared) + new}"
    return worse, f"{len(worse)} regressions in the {share} results that the baseline has"


def _key(row: Row) -> tuple[str, str, str]:
    return row["patcher"], row["case"], row["case_hash"]
