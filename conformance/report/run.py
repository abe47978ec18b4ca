"""The rows of a run, sorted into the parts that are scored apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from .. import logs, scenarios
from ..errors import HarnessError
from ..results import Row
from . import older, peers, rules, tables


class Run:
    def __init__(self, rows: Sequence[Row]) -> None:
        if len(hashes := {row["corpus"] for row in rows}) > 1:
            listed = ", ".join(sorted(found[:19] for found in hashes))
            raise HarnessError(f"results from different corpora cannot share a report: {listed}")
        self.is_older = any("expects" not in row for row in rows)
        self.rows = older.with_expects(rows)
        self.subjects = peers.subjects(rows)
        about = logs.FAMILIES | {name: family.about for name, family in scenarios.FAMILIES.items()}
        self.families = {r["family"]: about[r["family"]] for r in rows if r["family"] in about}
        self.checks = rules.checks(rows)
        self.is_gate = not self.checks.empty

        runs = tables.frame(self.rows)
        self.scored, self.policy, self.rejected, self.unknown = (
            runs[runs["group"] == name] for name in ("scored", "policy", "rejected", "unknown")
        )
        self.rejected_calls = len({r["case"] for r in rows if tables.group_of(r) == "rejected"})
        self.timed = runs.dropna(subset="ms")
        offered = {row["case"]: row["format"] for row in rows if tables.group_of(row) == "scored"}
        self.boards = tables.leaderboards(self.scored, Counter(offered.values()))

    def by_family(self, format: str) -> pd.DataFrame:
        """A cell for each family, thing expected and patcher, with a family's lines together."""
        runs = self.scored[self.scored["format"] == format]
        cells = tables.scores(runs, ["family", "expects", "patcher"])
        order = [*cells["family"].unique(), "apply", "refuse", "either"]
        return cells.sort_values(["family", "expects"], key=lambda names: names.map(order.index))
