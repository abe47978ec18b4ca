"""results.jsonl: a row for each case and patcher. Each row stands alone, so files concatenate."""

from __future__ import annotations

import hashlib
import json
import os
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import purepatch

from .case import Case
from .display import changes, visible
from .errors import HarnessError
from .judge import OUTCOMES, Attempt, input_of
from .patchers.base import Patcher

SCHEMA = 1
FAILURES = ("refused", "wrong", "partial", "crashed", "timeout")
Row = dict[str, Any]

_TEXT_FIELDS = ("case", "case_hash", "family", "format", "basis", "patcher", "patcher_version")
_RUN_FIELDS = ("corpus", "corpus_name", "harness", "machine")
_FIELDS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys((*_TEXT_FIELDS, *_RUN_FIELDS), str),
    "spawned": bool,
    "applied": bool,
    "seconds": (int, float, type(None)),
}
_OPTIONAL_FIELDS: dict[str, type] = {
    **dict.fromkeys(("message", "actual", "mismatch", "absent"), str),
    **dict.fromkeys(("shown", "checks", "why"), dict),
}
_MESSAGE_LIMIT, _TEXT_LIMIT = 1_500, 12_000


def rows_for(case: Case, attempts: Iterable[tuple[Patcher, Attempt]]) -> list[Row]:
    """The rows of one case. The first that failed also carries the case, for the report."""
    about = {"case": case.id, "family": case.family, "format": case.format, "basis": case.basis}
    about["case_hash"] = digest(case)
    rows, shown = [], False
    for patcher, done in attempts:
        seconds = done.reply.seconds
        row: Row = {
            "schema": SCHEMA,
            **about,
            "patcher": patcher.name,
            "patcher_version": patcher.version,
            "spawned": patcher.spawned,
            "outcome": done.outcome,
            "applied": done.applied,
            "seconds": None if seconds is None else round(seconds, 7),
        }
        if patcher.absent:
            row["absent"] = patcher.absent
        if done.outcome in FAILURES:
            row["message"] = visible(done.reply.message, _MESSAGE_LIMIT)
            row["actual"] = changes(case.before, done.tree, _TEXT_LIMIT)
            if case.after is not None and done.tree not in (case.before, case.after):
                row["mismatch"] = changes(case.after, done.tree, _TEXT_LIMIT)
            if not shown:
                row["shown"], shown = describe(case, _TEXT_LIMIT), True
        rows.append(row)
    return rows


def describe(case: Case, limit: int | None = None) -> dict[str, Any]:
    if case.after is None:
        expected = "(a refusal, with nothing changed)"
    else:
        expected = changes(case.before, case.after, limit) + "\n(or a refusal)" * case.may_refuse
    how = f"Applied {'backwards' if case.reverse else 'forwards'}, with fuzz {case.fuzz}."
    return {
        "about": visible(f"{case.about} {how}".strip()),
        "input": visible(input_of(case), limit),
        "before": {visible(name): visible(file.data, limit) for name, file in case.before.items()},
        "expected": expected,
    }


def digest(case: Case) -> str:
    """Changes when the question or its answer does. Baselines hold it: never change the recipe."""
    parts = [case.format.encode(), b"%d %d %d" % (case.reverse, case.fuzz, case.may_refuse)]
    parts.append(input_of(case))
    for tree in (case.before, case.after):
        parts.append(b"refusal" if tree is None else b"%d" % len(tree))
        for name, file in sorted((tree or {}).items()):
            parts += [os.fsencode(name), file.kind.encode(), file.data]
    return hashlib.sha256(b"".join(b"%d:%b" % (len(p), p) for p in parts)).hexdigest()[:16]


def machine() -> str:
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.python_implementation()} {platform.python_version()}"
    )


def stamp(rows: Iterable[Row], corpus_hash: str, corpus_name: str) -> None:
    """Record on each row what was run, and where."""
    values = (corpus_hash, corpus_name, purepatch.__version__, machine())
    for row in rows:
        row.update(zip(_RUN_FIELDS, values, strict=True))


def write(rows: Iterable[Row], path: Path) -> None:
    # The old file may be someone's baseline, so it is replaced whole or not at all.
    staged = path.with_name(f".{path.name}.{os.getpid()}")
    with staged.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    staged.replace(path)


def read(paths: Iterable[Path]) -> list[Row]:
    """The rows of one run or several. Where two give the same case and patcher, the later wins."""
    rows: dict[tuple[str, str], Row] = {}
    for given in paths:
        path = given / "results.jsonl" if given.is_dir() else given
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    row = _parse(line, f"{path}, line {number}")
                    key = row["case"], row["patcher"]
                    if "shown" in (old := rows.get(key, {})):
                        row.setdefault("shown", old["shown"])
                    rows[key] = row
    if not rows:
        raise HarnessError("the results file holds no rows")
    return list(rows.values())


def _parse(line: str, where: str) -> Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise HarnessError(f"{where}: not JSON ({error})") from error
    if not isinstance(row, Mapping) or "schema" not in row:
        raise HarnessError(f"{where}: not a row of results")
    if row["schema"] != SCHEMA:
        raise HarnessError(
            f"{where}: results of schema {row['schema']!r}; this release reads schema {SCHEMA}"
        )
    present = {name: kind for name, kind in _OPTIONAL_FIELDS.items() if name in row}
    for name, kind in (_FIELDS | present).items():
        if not isinstance(row.get(name, ...), kind):
            raise HarnessError(f"{where}: {name!r} is missing or of the wrong type")
    if row.get("outcome") not in OUTCOMES:
        raise HarnessError(f"{where}: unknown outcome {row.get('outcome')!r}")
    match row.get("shown"):
        case None | {"about": str(), "input": str(), "expected": str(), "before": dict()}:
            return dict(row)
    raise HarnessError(f"{where}: 'shown' needs 'about', 'input', 'expected' and 'before'")
