"""Who was run, and how one patcher, the report's subject, stands against the others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

from ..patchers.builtin import BUILTIN, GNU, OURS, OURS_GNU_MODE
from ..results import FAILURES, Row
from . import tables
from .tables import NOT_RUN


def is_built_in(row: Row) -> bool:
    # Before rows had `entered`, a command that took a built-in's name was told by its version.
    stated = row["patcher_version"] or "absent" in row
    return row["patcher"] in BUILTIN and bool(stated) and not row.get("entered")


def subjects(rows: Sequence[Row]) -> list[str]:
    """Whom the report is about: the patchers that the reader entered, or else the first named."""
    entered = dict.fromkeys(row["patcher"] for row in rows if not is_built_in(row))
    return [*entered] or [row["patcher"] for row in rows if "absent" not in row][:1]


def patchers(rows: Sequence[Row]) -> pd.DataFrame:
    seen = {(row["patcher"], row["patcher_version"]): row for row in rows}
    table = []
    for (name, version), row in seen.items():
        manner, call = tables.manner(row["spawned"]), BUILTIN[name].call if is_built_in(row) else ""
        if "absent" in row:
            manner, call = NOT_RUN, f"absent: {row['absent']}"
        table.append((name, version or "not stated", manner, call))
    return pd.DataFrame(table, columns=["patcher", "version", "runs", "called as"])


def absent(rows: Sequence[Row]) -> pd.DataFrame:
    why = {row["patcher"]: row["absent"] for row in rows if "absent" in row}
    return pd.DataFrame(list(why.items()), columns=["patcher", "why"])


def notes(rows: Sequence[Row]) -> list[str]:
    """What a reader must know of a built-in patcher to read its figures fairly."""
    names = dict.fromkeys(row["patcher"] for row in rows if is_built_in(row))
    return [f"{name}: {note}" for name in names if (note := BUILTIN[name].note)]


def never_ran(rows: Sequence[Row]) -> pd.DataFrame:
    """Each patcher that only ever crashed, with its last words: most often a mistyped command."""
    alive = {row["patcher"] for row in rows if row["outcome"] not in ("crashed", "unsupported")}
    said = {
        row["patcher"]: row.get("message", "").strip().rpartition("\n")[2][:200]
        for row in rows
        if row["outcome"] == "crashed" and row["patcher"] not in alive
    }
    return pd.DataFrame(list(said.items()), columns=["patcher", "said"])


def headline(boards: Mapping[str, pd.DataFrame], subject: str) -> pd.DataFrame:
    """For each format, the subject and the best of its peers."""
    lines = []
    for name, board in boards.items():
        own = tables.records(board[board["patcher"] == subject])
        best = tables.records(_peers_of(subject, board).head(1))
        lines += [
            {"format": name, "patcher": line["patcher"], **tables.three_shares(line)}
            for line in own + best
        ]
        if not best:
            lines.append({"format": name, "patcher": "no peer was run"})
    return pd.DataFrame(lines).fillna("")


def failing_families(runs: pd.DataFrame, subject: str, group: str = "scored") -> pd.DataFrame:
    """Each family in which the subject is not always right, and what GNU patch did there."""
    own, gnu = (runs[runs["patcher"] == name] for name in (subject, GNU))
    pairs = own.merge(gnu, on=["case", "family"], suffixes=("", "_gnu"))
    beside_gnu = {
        "wrong as GNU patch is": pairs["wrong"]
        & pairs["wrong_gnu"]
        & (pairs["actual"] == pairs["actual_gnu"]),
        "refused where GNU's fuzz is right": pairs["refused"]
        & pairs["right_gnu"]
        & (pairs["fuzz_gnu"] > 0),
    }
    counts = {name: found.groupby(pairs["family"]).sum() for name, found in beside_gnu.items()}
    table = tables.scores(own, ["family", "patcher"])
    table = table[table["right"] < table["cases"]]
    lines = [
        {"family": line["family"], "cases": line["cases"]}
        | {name: tables.failed(line, name, group) for name in _outcomes(table)}
        | {
            name: str(count.get(line["family"], NOT_RUN))
            for name, count in counts.items()
            if subject != GNU
        }
        for line in tables.records(table.sort_values("wrong", ascending=False, kind="stable"))
    ]
    return pd.DataFrame(lines)


def has_peers(runs: pd.DataFrame, subject: str) -> bool:
    return not _against(subject, runs).empty


def more_accurate(runs: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Each family with a case on which a peer alone was right, or the subject alone wrong."""
    pairs = _against(subject, runs)
    counts = {
        "peer alone right": pairs["right"] & ~pairs["right_own"],
        "only it right": pairs["right_own"] & ~pairs["right"],
        "only it wrong": pairs["wrong_own"] & ~pairs["wrong"],
        "peer alone wrong": pairs["wrong"] & ~pairs["wrong_own"],
    }
    groups = pairs.assign(cases=1, **counts).groupby(["format", "family", "patcher"])
    table = groups[["cases", *counts]].sum().reset_index()
    table = table[(table["peer alone right"] > 0) | (table["only it wrong"] > 0)]
    return table.rename(columns=lambda name: name.replace("only it", f"only {subject}"))


def faster(runs: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Each peer with a lower median on the cases that both got right in the same way."""
    pairs = _against(subject, runs)
    pairs = pairs[pairs["right"] & pairs["right_own"] & (pairs["applied"] == pairs["applied_own"])]
    pairs = pairs.assign(both=pairs["applied"].map({True: "applied", False: "refused"}))
    groups = pairs.groupby(["format", "both", "patcher"])
    table = groups[["ms", "ms_own"]].median()
    table.insert(0, "cases", groups.size())
    table = table[table["ms"] < table["ms_own"]]
    table["the peer's ms"] = table.pop("ms").map(tables.milliseconds)
    table[f"{subject} ms"] = table.pop("ms_own").map(tables.milliseconds)
    return table.reset_index()


def _outcomes(table: pd.DataFrame) -> list[str]:
    return [name for name in FAILURES if name in ("refused", "wrong") or table[name].any()]


def _peers_of(subject: str, table: pd.DataFrame) -> pd.DataFrame:
    """purepatch is no peer of itself in another mode."""
    own = [OURS, OURS_GNU_MODE] if subject in (OURS, OURS_GNU_MODE) else [subject]
    return table[~table["patcher"].isin(own)]


def _against(subject: str, runs: pd.DataFrame) -> pd.DataFrame:
    own = runs.loc[runs["patcher"] == subject, ["case", "right", "wrong", "applied", "ms"]]
    return _peers_of(subject, runs).merge(own, on="case", suffixes=("", "_own"))
