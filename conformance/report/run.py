"""The rows of a run, sorted into the parts that are scored apart."""

from __future__ import annotations

from collections.abc import Sequence

from .. import logs, scenarios, topics
from ..errors import HarnessError
from ..groups import by
from ..patchers.base import FORMATS
from ..results import Row
from . import older, peers
from .tally import group_of, ranked


class Run:
    def __init__(self, rows: Sequence[Row]) -> None:
        if len(hashes := {row["corpus"] for row in rows}) > 1:
            listed = ", ".join(sorted(found[:19] for found in hashes))
            raise HarnessError(f"results from different corpora cannot share a report: {listed}")
        self.is_older = any("expects" not in row for row in rows)
        self.rows = [
            row | {"group": group_of(row), "heading": topics.heading_of(row["family"])}
            for row in older.with_expects(rows)
        ]
        self.subjects = peers.subjects(rows)
        about = logs.FAMILIES | {name: family.about for name, family in scenarios.FAMILIES.items()}
        self.families = {r["family"]: about[r["family"]] for r in rows if r["family"] in about}
        self.is_gate = any(row.get("checks") for row in rows)

        headings = [*topics.HEADINGS, topics.OTHER]
        taken = [row for row in self.rows if row["outcome"] != "unsupported"]
        self.taken = sorted(taken, key=lambda row: headings.index(row["heading"]))
        groups = by(self.taken, "group")
        self.scored, self.policy, self.rejected, self.unknown = (
            groups.get(name, []) for name in ("scored", "policy", "rejected", "unknown")
        )
        self.boards = {name: ranked(part) for name, part in by_format(self.scored).items()}

    def offered(self, group: str, format: str = "") -> int:
        """How many cases there were, taken or not."""
        rows = (row for row in self.rows if row["group"] == group and format in ("", row["format"]))
        return len({row["case"] for row in rows})


def by_format(rows: Sequence[Row]) -> dict[str, list[Row]]:
    parts = by(rows, "format")
    return {name: parts[name] for name in (*FORMATS, *parts) if name in parts}
