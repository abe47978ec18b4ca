"""The figures of a report, worked out from the rows of a run."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from ..gate import BROKEN, EXCEPTIONS, HELD, MISSED, RULES
from ..judge import OUTCOMES
from ..patchers.base import FORMATS
from ..patchers.builtin import BUILTIN, GNU, OURS, OURS_GNU_MODE
from ..results import Row

_COLUMNS = ["case", "family", "format", "basis", "patcher", "outcome", "spawned", "applied"]
_TAKEN = [outcome for outcome in OUTCOMES if outcome != "unsupported"]


def frame(rows: Sequence[Row]) -> pd.DataFrame:
    """The attempts that were made, with a true-or-false column for each outcome."""
    runs = pd.DataFrame(rows, columns=[*_COLUMNS, "seconds", "actual"])
    runs = runs[runs["outcome"] != "unsupported"]
    finished = ~runs["outcome"].isin(["crashed", "timeout"])
    return runs.assign(
        actual=runs["actual"].astype(str),
        ms=runs["seconds"].astype(float).where(finished) * 1000,
        **{outcome: runs["outcome"] == outcome for outcome in _TAKEN},
    )


def scores(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = runs.groupby(by, sort=False)
    table = groups[_TAKEN].sum().astype(int)
    table["cases"] = groups.size()
    table["ms"] = groups["ms"].median()
    table["spawned"] = groups["spawned"].first()
    for outcome in ("right", "wrong"):
        table[f"{outcome}_share"] = table[outcome] / table["cases"]
    # Rounded against the patcher, so that 100 means all and 0 means none.
    table["right_percent"] = 100 * table["right"] // table["cases"]
    table["wrong_percent"] = -(-100 * table["wrong"] // table["cases"])
    return table.reset_index()


def leaderboards(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    table = scores(runs, ["format", "patcher"])
    table = table.sort_values(["right_share", "wrong_share"], ascending=[False, True])
    return {
        name: table[table["format"] == name] for name in FORMATS if name in set(table["format"])
    }


def board(table: pd.DataFrame, first: Sequence[str] = ("patcher",)) -> pd.DataFrame:
    """Scores as they are shown: right and wrong side by side."""
    shown = table[[*first, "cases"]].copy()
    for outcome in ("right", "wrong"):
        shown[outcome] = [
            percent(n, of) for n, of in zip(table[outcome], table["cases"], strict=True)
        ]
    for outcome in ("refused", "partial", "crashed", "timeout"):
        shown[outcome] = table[outcome]
    shown["median ms"] = [_milliseconds(ms) for ms in table["ms"]]
    shown["runs"] = [_manner(spawned) for spawned in table["spawned"]]
    return shown


def headline(runs: pd.DataFrame) -> pd.DataFrame:
    table = pd.concat(leaderboards(runs).values())
    table = table[table["patcher"] != OURS_GNU_MODE]
    columns = ["format", "patcher", "cases", "right", "wrong", "median ms", "runs"]
    return board(table, ["format", "patcher"])[columns]


def percent(count: int, total: int) -> str:
    """Rounding never makes a few look like none, or most look like all."""
    if count in (0, total):
        return "100%" if count else "0"
    return f"{min(max(100 * count / total, 0.1), 99.9):.1f}% ({count})"


def patchers(rows: Sequence[Row]) -> pd.DataFrame:
    seen = {(row["patcher"], row["patcher_version"]): row for row in rows}
    table = []
    for (name, version), row in seen.items():
        # A user's command may have taken a built-in's name, but it has no version.
        call = BUILTIN[name].call if name in BUILTIN and version else ""
        manner = _manner(row["spawned"])
        if "absent" in row:
            manner, call = "absent", str(row["absent"])
        table.append((name, version or "not stated", manner, call))
    return pd.DataFrame(table, columns=["patcher", "version", "runs", "called as"])


def never_ran(rows: Sequence[Row]) -> pd.DataFrame:
    """Each patcher that only ever crashed, with its last words: most often a mistyped command."""
    alive = {row["patcher"] for row in rows if row["outcome"] not in ("crashed", "unsupported")}
    said = {
        row["patcher"]: row.get("message", "").strip().rpartition("\n")[2][:200]
        for row in rows
        if row["outcome"] == "crashed" and row["patcher"] not in alive
    }
    return pd.DataFrame(list(said.items()), columns=["patcher", "said"])


def our_failures(runs: pd.DataFrame) -> pd.DataFrame:
    """Each family in which purepatch is not always right."""
    ours, gnu = (runs[(runs["patcher"] == name) & runs["wrong"]] for name in (OURS, GNU))
    shared = ours.merge(gnu[["case", "actual"]])["family"].value_counts()
    table = scores(runs[runs["patcher"] == OURS], ["family"])
    table = table.loc[table["right"] < table["cases"], ["family", "cases", *_TAKEN]]
    return table.assign(**{"wrong as GNU patch is": [shared.get(f, 0) for f in table["family"]]})


def more_accurate_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """Each family with a case on which a peer was right and purepatch not, or it alone wrong."""
    pairs = _against_ours(runs)
    pairs["peer alone right"] = pairs["right"] & ~pairs["right_ours"]
    pairs["purepatch alone right"] = pairs["right_ours"] & ~pairs["right"]
    pairs["purepatch alone wrong"] = pairs["wrong_ours"] & ~pairs["wrong"]
    pairs["peer alone wrong"] = pairs["wrong"] & ~pairs["wrong_ours"]
    pairs["cases"] = 1
    columns = ["cases", *(name for name in pairs.columns if "alone" in name)]
    table = pairs.groupby(["format", "family", "patcher"])[columns].sum().reset_index()
    return table[(table["peer alone right"] > 0) | (table["purepatch alone wrong"] > 0)]


def faster_peers(runs: pd.DataFrame) -> pd.DataFrame:
    """Each peer whose median beats purepatch's on the cases that both got right in the same way."""
    pairs = _against_ours(runs)
    pairs = pairs[
        pairs["right"] & pairs["right_ours"] & (pairs["applied"] == pairs["applied_ours"])
    ]
    pairs = pairs.assign(both=pairs["applied"].map({True: "applied", False: "refused"}))
    groups = pairs.groupby(["format", "both", "patcher"])
    table = groups[["ms", "ms_ours"]].median()
    table.insert(0, "cases", groups.size())
    table = table[table["ms"] < table["ms_ours"]]
    table["peer ms"] = table.pop("ms").map(_milliseconds)
    table["purepatch ms"] = table.pop("ms_ours").map(_milliseconds)
    return table.reset_index()


def checks(rows: Sequence[Row]) -> pd.DataFrame:
    """The gate's findings, one to a line. Empty for a plain run."""
    found = [(r["family"], *check) for r in rows for check in r.get("checks", {}).items()]
    table = pd.DataFrame(found, columns=["family", "rule", "result"])
    table = table.assign(**{name: table["result"] == name for name in (HELD, BROKEN, MISSED)})
    return table.assign(excepted=~table["result"].isin([HELD, BROKEN, MISSED]), checked=1)


def rules(found: pd.DataFrame) -> pd.DataFrame:
    table = found.groupby("rule")[["checked", HELD, MISSED, "excepted", BROKEN]].sum()
    table = table.loc[[rule for rule in RULES if rule in table.index]].reset_index()
    return table.assign(meaning=table["rule"].map(RULES))


def exceptions(found: pd.DataFrame) -> pd.DataFrame:
    table = [(name, int((found["result"] == name).sum()), why) for name, why in EXCEPTIONS.items()]
    return pd.DataFrame(table, columns=["exception", "times", "meaning"])


def agreement(found: pd.DataFrame) -> pd.DataFrame:
    """For each family and rule, how often the rule held."""
    sums = found.groupby(["family", "rule"])[[HELD, "checked"]].sum()
    table = (sums[HELD].astype(str) + "/" + sums["checked"].astype(str)).unstack(fill_value="")
    table = table.reindex(found["family"].unique())[[rule for rule in RULES if rule in table]]
    return pd.DataFrame(table).reset_index()


def _against_ours(runs: pd.DataFrame) -> pd.DataFrame:
    ours = runs.loc[runs["patcher"] == OURS, ["case", "right", "wrong", "applied", "ms"]]
    peers = runs[~runs["patcher"].isin([OURS, OURS_GNU_MODE])]
    return peers.merge(ours, on="case", suffixes=("", "_ours"))


def _milliseconds(ms: float) -> str:
    return "" if pd.isna(ms) else f"{ms:.2f}"


def _manner(spawned: bool) -> str:
    return "spawned" if spawned else "in process"
