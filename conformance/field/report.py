"""Writes the field report and the README's table from the rows of a run."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import jinja2
from tabulate import tabulate

from ..errors import HarnessError
from ..patchers import builtin
from ..patchers.base import Patcher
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
_MARKERS = re.compile(r"(?s)(<!-- field -->).*?(<!-- /field -->)")


def write(
    path: Path,
    rows: Sequence[Row],
    sources: Sequence[Loaded],
    missing: Mapping[str, str],
    patchers: Sequence[Patcher],
) -> None:
    ours = [row for row in rows if row["patcher"] == builtin.OURS]
    kinds = _grouped(rows, _kind)
    by_model = _grouped(rows, lambda row: f"{row['source']}, {_model(row)}: {_kind(row)}")
    results = _grouped((row for row in rows if "key" in row), lambda row: row["case"])
    template = Path(__file__).with_name("report.md").read_text("utf-8")
    text = jinja2.Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        cases=f"{len({row['case'] for row in rows}):,}",
        sampled=SAMPLED,
        kinds={kind: _scores(kinds[kind]) for kind in _KINDS if kind in kinds},
        by_model={title: _scores(by_model[title]) for title in sorted(by_model)},
        repairs=_damage(ours, "repair", lambda row: row["repairs"]),
        codes=_damage(ours, "code", lambda row: [row["code"]] if row["code"] else []),
        disagreements=sum(len({row["key"] for row in same}) > 1 for same in results.values()),
        labelled=len({row["key"] for row in rows if row["verdict"].startswith("labelled")}),
        unlabelled=len({row["key"] for row in rows if row.get("unlabelled")}),
        sources=_sources(sources),
        imports=_imports(sources),
        missing=missing,
        patchers=_patchers(patchers),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def refresh_readme(readme: Path, rows: Sequence[Row]) -> None:
    table, kinds = [], _grouped(rows, _kind)
    for kind in (kind for kind in _WELL_KNOWN if kind in kinds):
        ranked = _ranked(kinds[kind])
        best_peer = [name for name in ranked if name != builtin.OURS][:1]
        shown = [name for name in ranked if name in (builtin.OURS, *best_peer, *_WELL_KNOWN[kind])]
        for name in shown:
            count = ranked[name]
            shares = (_share(count, word) for word in ("good", "bad", "refused"))
            table.append([kind * (name == shown[0]), name, f"{count['edits']:,}", *shares])
    headers = ["Real edits", "Patcher", "Edits", "Applied, no fault found", "Wrong", "Refused"]
    new = _table(headers, table)
    text, found = _MARKERS.subn(lambda m: f"{m[1]}\n\n{new}\n\n{m[2]}", readme.read_text("utf-8"))
    if not found:
        raise HarnessError(f"{readme} has no <!-- field --> and <!-- /field -->")
    readme.write_text(text, "utf-8")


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


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _ranked(rows: Sequence[Row]) -> dict[str, Counter[str]]:
    """Each patcher's counts, by the share with no fault found less the share that is wrong."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        count = counts[row["patcher"]]
        count.update(["edits", row["verdict"]])
        count["applied"] += row["verdict"] != "refused"
        count["good"] += row["verdict"] not in ("refused", "wrong", "labelled-wrong")
        count["bad"] += row["verdict"] in ("wrong", "labelled-wrong")
        count["broke"] += row.get("broke_syntax", False)
        count["left"] += row.get("left_changes", False)
        count["crashed"] += row["status"] in ("crashed", "timeout")

    def rank(name: str) -> tuple[float, str]:
        return (counts[name]["bad"] - counts[name]["good"]) / counts[name]["edits"], name

    return {name: counts[name] for name in sorted(counts, key=rank)}


def _scores(rows: Sequence[Row]) -> str:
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
        for name, count in _ranked(rows).items()
    ]
    return _table(headers, table)


def _damage(ours: Sequence[Row], title: str, words: Callable[[Row], Iterable[str]]) -> str:
    kinds = _grouped(ours, _kind)
    counts = {
        kind: Counter(word for row in kinds[kind] for word in {"edits", *words(row)})
        for kind in _KINDS
        if kind in kinds
    }
    total = sum(counts.values(), Counter[str]())
    order = sorted(total.keys() - {"edits"}, key=lambda word: (-total[word], word))
    table = [
        [f"`{word}`", *(_share(count, word) if count[word] else "" for count in counts.values())]
        for word in order
    ]
    return _table([title, *counts], table)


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
    return f"{count[word]:,} ({count[word] / count['edits']:.1%})" if count[word] else "0"


def _table(headers: Sequence[str], table: Sequence[Sequence[object]]) -> str:
    return tabulate(table, headers, "github", disable_numparse=True)
