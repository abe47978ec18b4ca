"""The tables of scores, as they are shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..groups import by
from ..results import FAILURES, Row
from .tally import Tally, median_ms, share, tallies

NOT_RUN = "not run"
Table = list[dict[str, object]]


@dataclass(frozen=True)
class Count:
    """Text that counts failures. On the page it links to them, by these filters."""

    text: str
    filters: Mapping[str, str]

    def __str__(self) -> str:
        return self.text


def failed(tally: Tally, outcome: str, text: str = "", **filters: str) -> Count | str:
    text = text or str(tally.outcomes[outcome])
    filters |= {"patcher": tally.patcher, "outcome": outcome}
    return Count(text, filters) if tally.outcomes[outcome] else text


def board(ranking: Sequence[Tally], offered: int, format: str) -> Table:
    """`offered` is the format's number of cases, so that passing cases over is seen too."""
    others = [name for name in _outcomes(ranking) if name != "wrong"]
    return [
        {
            "patcher": tally.patcher,
            "solvable made": share(tally.made, tally.solvable),
            "must-refuse refused": share(tally.held_back, tally.must_refuse),
            "wrong": failed(tally, "wrong", share(tally.wrong, tally.cases), format=format),
            **{name: failed(tally, name, format=format) for name in others},
            "not taken": offered - tally.cases,
            "median ms": median_ms(tally.rows),
        }
        for tally in ranking
    ]


def policy(rows: Sequence[Row]) -> Table:
    """The rows are of one format, and every patcher has the same cases."""
    ranking = sorted(tallies(rows, "patcher").values(), key=lambda tally: -tally.right)
    return [
        {
            "patcher": tally.patcher,
            "follows the policy": share(tally.right, tally.cases),
            **{name: tally.outcomes[name] for name in _outcomes(ranking)},
        }
        for tally in ranking
    ]


def failing_families(rows: Sequence[Row], group: str) -> Table:
    """Each family in which one patcher is not always right, most wrong writes first."""
    failing = {name: t for name, t in tallies(rows, "family").items() if t.right < t.cases}
    outcomes = _outcomes([*failing.values()])
    return [
        {"family": family, "cases": tally.cases}
        | {name: failed(tally, name, family=family, group=group) for name in outcomes}
        for family, tally in sorted(failing.items(), key=lambda item: -item[1].wrong)
    ]


def matrix(rows: Sequence[Row], field: str, patchers: Sequence[str], **filters: str) -> Table:
    """A line for each value of `field`, and a column for each patcher."""
    lines: Table = []
    for value, part in by(rows, field).items():
        found = tallies(part, "patcher")
        cells = {name: _cell(found.get(name), filters | {field: value}) for name in patchers}
        # The space keeps a patcher that is named "family" from taking the first column.
        lines.append({field: value} | {f"{name} ": cell for name, cell in cells.items()})
    return lines


def _cell(tally: Tally | None, filters: dict[str, str]) -> Count | str:
    if tally is None:
        return NOT_RUN
    text = f"{tally.right}/{tally.cases}" + (f", {tally.wrong} wrong" if tally.wrong else "")
    return text if tally.right == tally.cases else Count(text, filters | {"patcher": tally.patcher})


def rejected_calls(rows: Sequence[Row], calls: int) -> Table:
    """What each patcher would have done with the `calls` that the logs' own tool rejected."""

    def kind(row: Row) -> str:
        if row["outcome"] in ("crashed", "timeout"):
            return "crashed or timeout"
        if row["outcome"] in ("wrong", "partial"):
            return str(row["outcome"])
        if not row["applied"]:
            return "refused again"
        return "saved" if row["outcome"] == "right" else "applied, no retry"

    found = tallies(rows, "patcher")
    counts = _kinds(rows, kind)
    return [
        {"patcher": name, "saved": counts[name]["saved"]}
        | {bad: failed(found[name], bad, group="rejected") for bad in ("wrong", "partial")}
        | {k: counts[name][k] for k in ("refused again", "applied, no retry", "crashed or timeout")}
        | {"not taken": calls - found[name].cases}
        for name in sorted(found, key=lambda name: (-counts[name]["saved"], found[name].wrong))
    ]


def unknown_calls(rows: Sequence[Row]) -> Table:
    kinds = applied, refused, broke = "applied", "refused", "partial, crashed or timeout"

    def kind(row: Row) -> str:
        return broke if row["outcome"] != "unjudged" else applied if row["applied"] else refused

    return [
        {"patcher": name} | {each: counts[each] for each in kinds}
        for name, counts in _kinds(rows, kind).items()
    ]


def _kinds(rows: Sequence[Row], kind: Callable[[Row], str]) -> dict[str, Counter[str]]:
    return {name: Counter(map(kind, part)) for name, part in by(rows, "patcher").items()}


def _outcomes(found: Sequence[Tally]) -> list[str]:
    """The failures that deserve a column: the two usual ones, and any other that happened."""
    usual = ("refused", "wrong")
    return [name for name in FAILURES if name in usual or any(t.outcomes[name] for t in found)]
