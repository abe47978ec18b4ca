"""Counts rows of results. No figure adds refusals to edits made."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence

from ..groups import by
from ..results import Row

# Every basis that is not here is scored.
_APART = {"policy": "policy", "retry": "rejected", "unjudged": "rejected"}


class Tally:
    """What one patcher did with some cases that it took."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows, self.cases, self.patcher = rows, len(rows), rows[0]["patcher"]
        self.outcomes = Counter(row["outcome"] for row in rows)
        self.right, self.wrong = self.outcomes["right"], self.outcomes["wrong"]
        expected = Counter(row["expects"] for row in rows)
        met = Counter(row["expects"] for row in rows if row["outcome"] == "right")
        self.made, self.solvable = met["apply"], expected["apply"]
        self.held_back, self.must_refuse = met["refuse"], expected["refuse"]

    @property
    def merit(self) -> float:
        """Neither refusing everything nor writing anything wins."""
        return self.made / (self.solvable or 1) - self.wrong / self.cases


def group_of(row: Row) -> str:
    """Which table a row counts in: scored, policy, rejected or unknown."""
    if row["basis"] == "unjudged" and row["family"] == "plain-unknown":
        return "unknown"  # the log does not say that its tool rejected the call
    return _APART.get(row["basis"], "scored")


def tallies(rows: Iterable[Row], field: str) -> dict[str, Tally]:
    return {name: Tally(part) for name, part in by(rows, field).items()}


def ranked(rows: Iterable[Row]) -> list[Tally]:
    return sorted(tallies(rows, "patcher").values(), key=lambda tally: -tally.merit)


def in_common(rows: Sequence[Row]) -> list[Row]:
    """The rows of those cases that every one of these patchers took."""
    patchers, takers = len(by(rows, "patcher")), Counter(row["case"] for row in rows)
    return [row for row in rows if takers[row["case"]] == patchers]


def times(rows: Iterable[Row]) -> list[float]:
    """In milliseconds, for the attempts that came to an end."""
    ended = (row for row in rows if row["outcome"] not in ("crashed", "timeout"))
    return [1000 * row["seconds"] for row in ended if row["seconds"] is not None]


def median_ms(rows: Iterable[Row]) -> str:
    return f"{statistics.median(found):.2f}" if (found := times(rows)) else ""


def share(count: int, total: int) -> str:
    """Rounding never makes a few look like none, or most look like all."""
    if not total:
        return "no case"
    if count in (0, total):
        return f"{100 * count // total}% ({count}/{total})"
    return f"{min(max(100 * count / total, 0.1), 99.9):.1f}% ({count}/{total})"
