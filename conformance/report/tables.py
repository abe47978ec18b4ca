"""The scores of a report, worked out from the rows of a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ..display import one_line
from ..judge import OUTCOMES
from ..patchers.base import FORMATS
from ..results import FAILURES, Row

NOT_RUN = "not run"
MADE, REFUSED_AS_REQUIRED = "solvable made", "must-refuse refused"
# Every basis that is not here is scored.
_APART = {"policy": "policy", "retry": "rejected", "unjudged": "rejected"}
_NAMES = ["case", "family", "format", "patcher"]
_TAKEN = [outcome for outcome in OUTCOMES if outcome != "unsupported"]
_COUNTS = [*_TAKEN, "solvable", "made", "must_refuse", "held_back"]


@dataclass(frozen=True)
class Count:
    """A cell that counts failures. On the page it links to them, by these filters."""

    text: str
    filters: dict[str, str]

    def __str__(self) -> str:
        return self.text


def group_of(row: Row) -> str:
    """Which table a row counts in: scored, policy, rejected or unknown."""
    if row["basis"] == "unjudged" and row["family"] == "plain-unknown":
        return "unknown"  # the log does not say that its tool rejected the call
    return _APART.get(row["basis"], "scored")


def frame(rows: Sequence[Row]) -> pd.DataFrame:
    """The attempts that were made, with a true-or-false column for each thing that is counted."""
    facts = ["expects", "outcome", "spawned", "applied", "seconds", "actual", "fuzz"]
    runs = pd.DataFrame(rows, columns=[*_NAMES, *facts]).assign(group=[*map(group_of, rows)])
    runs = runs[runs["outcome"] != "unsupported"]
    finished, right = ~runs["outcome"].isin(["crashed", "timeout"]), runs["outcome"] == "right"
    solvable, must_refuse = runs["expects"] == "apply", runs["expects"] == "refuse"
    return runs.assign(
        actual=runs["actual"].astype(str),
        ms=runs["seconds"].astype(float).where(finished) * 1000,
        solvable=solvable,
        made=solvable & right,
        must_refuse=must_refuse,
        held_back=must_refuse & right,
        **{outcome: runs["outcome"] == outcome for outcome in _TAKEN},
    )


def scores(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = runs.groupby(by, sort=False)
    table = groups[_COUNTS].sum().astype(int)
    table["cases"] = groups.size()
    table["ms"] = groups["ms"].median()
    table["spawned"] = groups["spawned"].first()
    table["made_share"] = table["made"] / table["solvable"]
    table["held_back_share"] = table["held_back"] / table["must_refuse"]
    table["wrong_share"] = table["wrong"] / table["cases"]
    # Rounded against the patcher, so that 100 means all and 0 means none.
    table["right_percent"] = 100 * table["right"] // table["cases"]
    table["wrong_percent"] = -(-100 * table["wrong"] // table["cases"])
    return table.reset_index()


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """By the share made less the share wrong: neither refusing all nor writing anything wins."""
    merit = table["made_share"].fillna(0) - table["wrong_share"]
    return table.loc[merit.sort_values(ascending=False, kind="stable").index]


def leaderboards(runs: pd.DataFrame, offered: Mapping[str, int]) -> dict[str, pd.DataFrame]:
    """`offered` has each format's number of cases, so that passing cases over is seen too."""
    table = ranked(scores(runs, ["format", "patcher"]))
    table["not taken"] = [offered[line["format"]] - line["cases"] for line in records(table)]
    boards = {name: table[table["format"] == name] for name in (*FORMATS, *set(table["format"]))}
    return {name: board for name, board in boards.items() if not board.empty}


def board(table: pd.DataFrame, group: str = "scored") -> pd.DataFrame:
    """Scores as they are shown. No figure adds refusals to edits made."""
    lines = [
        {
            "patcher": line["patcher"],
            **three_shares(line, group),
            **{name: failed(line, name, group) for name in FAILURES if name != "wrong"},
            "not taken": line.get("not taken"),
            "median ms": milliseconds(line["ms"]),
            "runs": manner(line["spawned"]),
        }
        for line in records(table)
    ]
    return pd.DataFrame(lines)


def three_shares(line: Row, group: str = "scored") -> Row:
    return {
        MADE: share(line["made"], line["solvable"]),
        REFUSED_AS_REQUIRED: share(line["held_back"], line["must_refuse"]),
        "wrong": failed(line, "wrong", group, share(line["wrong"], line["cases"])),
    }


def failed(line: Row, outcome: str, group: str = "scored", text: str = "") -> Count | str:
    text = text or str(line[outcome])
    filters = {name: line[name] for name in ("patcher", "format", "family") if name in line}
    return Count(text, filters | {"outcome": outcome, "group": group}) if line[outcome] else text


def rejected_calls(runs: pd.DataFrame, calls: int) -> pd.DataFrame:
    """What each patcher would have done with the `calls` that the logs' own tool rejected."""
    clean = runs["outcome"].isin(["right", "refused", "unjudged"])
    kinds = {
        "saved": runs["right"] & runs["applied"],
        "wrong": runs["wrong"],
        "partial": runs["partial"],
        "refused again": clean & ~runs["applied"],
        "applied, no retry": runs["unjudged"] & runs["applied"],
        "crashed or timeout": runs["crashed"] | runs["timeout"],
    }
    table = pd.DataFrame(kinds).groupby(runs["patcher"], sort=False).sum().reset_index()
    table = table.sort_values(["saved", "wrong"], ascending=[False, True])
    lines = [
        line
        | {name: failed(line, name, "rejected") for name in ("wrong", "partial")}
        | {"not taken": calls - sum(line[name] for name in kinds)}
        for line in records(table)
    ]
    return pd.DataFrame(lines)


def unknown_calls(runs: pd.DataFrame) -> pd.DataFrame:
    kinds = {
        "applied": runs["unjudged"] & runs["applied"],
        "refused": runs["unjudged"] & ~runs["applied"],
        "partial, crashed or timeout": ~runs["unjudged"],
    }
    return pd.DataFrame(kinds).groupby(runs["patcher"], sort=False).sum().reset_index()


def records(table: pd.DataFrame) -> list[Row]:
    return [{str(name): cell for name, cell in line.items()} for line in table.to_dict("records")]


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda cell: one_line(str(cell)))


def share(count: int, total: int) -> str:
    """Rounding never makes a few look like none, or most look like all."""
    if not total:
        return "no case"
    if count in (0, total):
        return f"{100 * count // total}% ({count}/{total})"
    return f"{min(max(100 * count / total, 0.1), 99.9):.1f}% ({count}/{total})"


def milliseconds(ms: float) -> str:
    return "" if pd.isna(ms) else f"{ms:.2f}"


def manner(spawned: bool) -> str:
    return "spawned" if spawned else "in process"
