"""Writes the field report and the README's table from the rows of a run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import pandas as pd
from tabulate import tabulate

from ..patchers import builtin
from ..patchers.base import Patcher
from ..text import fill
from .recipe import Loaded
from .trial import SAMPLED, Row

_KINDS = (
    "Diffs, whole",
    "Diffs, cut off",
    "SEARCH/REPLACE blocks",
    "Rejected `str_replace` calls",
    "Rejected `apply_patch` calls",
    "Accepted `str_replace` calls",
    "Accepted `apply_patch` calls",
)
# The README shows these, and the best other peer, for each kind of edit.
_WELL_KNOWN = {
    _KINDS[0]: (builtin.GIT, builtin.GNU, "swe-bench"),
    _KINDS[1]: (builtin.GIT, builtin.GNU),
    _KINDS[2]: ("aider",),
    _KINDS[3]: ("gemini", "pi"),
}


def write(
    path: Path,
    rows: Sequence[Row],
    sources: Sequence[Loaded],
    missing: Mapping[str, str],
    patchers: Sequence[Patcher],
) -> None:
    frame = _frame(rows)
    ours = frame[frame["patcher"] == builtin.OURS]
    kinds, models = _by(frame, "kind"), _by(frame, "title")
    template = Path(__file__).with_name("report.md").read_text("utf-8")
    text = jinja2.Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        cases=f"{frame['case'].nunique():,}",
        sampled=SAMPLED,
        kinds={kind: _scores(group) for kind, group in kinds.items()},
        by_model={title: _scores(group) for title, group in models.items()},
        repairs=_damage(ours, "repairs"),
        codes=_damage(ours, "code"),
        disagreements=(frame.groupby("case")["key"].nunique() > 1).sum(),
        labelled=frame["key"][frame["verdict"].str.startswith("labelled")].nunique(),
        unlabelled=frame["key"][frame["unlabelled"]].nunique(),
        sources=_sources(sources),
        imports=_imports(sources),
        missing=missing,
        patchers=_patchers(patchers),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def refresh_readme(readme: Path, rows: Sequence[Row]) -> None:
    table, kinds = [], _by(_frame(rows), "kind")
    for kind in (kind for kind in _WELL_KNOWN if kind in kinds):
        ranked = _ranked(kinds[kind])
        best_peer = [name for name in ranked if name != builtin.OURS][:1]
        shown = [name for name in ranked if name in (builtin.OURS, *best_peer, *_WELL_KNOWN[kind])]
        for name in shown:
            count = ranked[name]
            shares = (_share(count, word) for word in ("good", "bad", "refused"))
            table.append([kind * (name == shown[0]), name, f"{count['edits']:,}", *shares])
    headers = ["Real edits", "Patcher", "Edits", "Applied, no fault found", "Wrong", "Refused"]
    fill(readme, "field", _table(headers, table))


def _kind(row: Row) -> str:
    if row["format"] == "unified":
        return _KINDS[row["basis"] == "intent"]
    if row["format"] == "search-replace":
        return _KINDS[2]
    tool = "apply_patch" if row["format"] == "v4a" else "str_replace"
    return f"{'Accepted' if row['basis'] == 'reference' else 'Rejected'} `{tool}` calls"


def _model(row: Row) -> str:
    """One name for a model, whichever service ran it."""
    return re.sub(r"^.*(/|anthropic\.)|-20\d\d-?\d\d-?\d\d.*", "", row["model"])


def _frame(rows: Sequence[Row]) -> pd.DataFrame:
    usual = {"key": None, "broke_syntax": False, "left_changes": False, "unlabelled": False}
    frame = pd.DataFrame([usual | row for row in rows])
    frame["kind"] = pd.Categorical([_kind(row) for row in rows], _KINDS)
    frame["title"] = [f"{row['source']}, {_model(row)}: {_kind(row)}" for row in rows]
    return frame


def _by(frame: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    return {str(value): group for value, group in frame.groupby(column, observed=True)}


def _ranked(frame: pd.DataFrame) -> dict[str, Counter[str]]:
    """Each patcher's counts, by the share with no fault found less the share that is wrong."""
    applied, bad = frame["status"] == "applied", frame["verdict"].str.endswith("wrong")
    flags = pd.get_dummies(frame["verdict"]).assign(
        edits=1,
        applied=applied,
        good=applied & ~bad,
        bad=bad,
        broke=frame["broke_syntax"],
        left=frame["left_changes"],
        crashed=frame["status"].isin(["crashed", "timeout"]),
    )
    counts = flags.groupby(frame["patcher"]).sum()
    order = ((counts["bad"] - counts["good"]) / counts["edits"]).sort_values(kind="stable").index
    return {
        name: Counter({word: int(counts[word][name]) for word in counts.columns}) for name in order
    }


def _scores(frame: pd.DataFrame) -> str:
    headers = ["patcher", "edits", "applied", "provably wrong", "labelled wrong", "unclear"]
    headers += ["broke the syntax", "refused", "left changes", "crashed"]
    table = [
        [
            name,
            f"{count['edits']:,}",
            _share(count, "applied"),
            _share(count, "wrong"),
            *(count[word] for word in ("labelled-wrong", "labelled-unclear", "broke")),
            _share(count, "refused"),
            count["left"],
            count["crashed"],
        ]
        for name, count in _ranked(frame).items()
    ]
    return _table(headers, table)


def _damage(ours: pd.DataFrame, column: str) -> str:
    """In how many edits of each kind each word of the column occurs."""
    counts = {
        kind: Counter(word for word in group[column].explode().dropna() if word)
        + Counter(edits=len(group))
        for kind, group in _by(ours, "kind").items()
    }
    total = sum(counts.values(), Counter[str]())
    order = sorted(total.keys() - {"edits"}, key=lambda word: (-total[word], word))
    table = [
        [f"`{word}`", *(_share(count, word) if count[word] else "" for count in counts.values())]
        for word in order
    ]
    return _table([column, *counts], table)


def _sources(sources: Sequence[Loaded]) -> str:
    table = []
    for loaded in sources:
        source, built = loaded.source, loaded.corpus.hash[:12]
        address = f"https://github.com/{source.repository}/tree/{source.commit}"
        credit = f"[{source.repository}]({address}) ({source.licence})"
        digest = built if built == source.hash else f"{built}, **not the pinned {source.hash}**"
        table.append([source.name, credit, source.holds, f"{len(loaded.corpus.cases):,}", digest])
    return _table(["source", "from", "holds", "edits", "corpus hash"], table)


def _imports(sources: Sequence[Loaded]) -> str:
    table = [
        [loaded.source.name, cause, f"{count:,}"]
        for loaded in sources
        for cause, count in Counter(loaded.calls).most_common()
    ]
    return _table(["source", "what became of the call", "calls"], table) if table else ""


def _patchers(patchers: Sequence[Patcher]) -> str:
    table = [
        [patcher.name, patcher.version or f"absent: {patcher.absent}", builtin.BUILTIN[name].call]
        for patcher in patchers
        if (name := patcher.name) in builtin.BUILTIN
    ]
    return _table(["patcher", "version", "called as"], table)


def _share(count: Counter[str], word: str) -> str:
    share = count[word] / count["edits"]
    digits = 2 if 0 < min(share, 1 - share) < 0.001 else 1  # so that only all reads as 100%
    return f"{count[word]:,} ({share:.{digits}%})" if share else "0"


def _table(headers: Sequence[str], table: Sequence[Sequence[object]]) -> str:
    return tabulate(table, headers, "github", disable_numparse=True)
