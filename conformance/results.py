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

from . import schemas
from .case import Case
from .display import changes, visible
from .errors import HarnessError
from .judge import Attempt, input_of
from .patchers.base import Patcher, Reply

SCHEMA = 1
FAILURES = ("refused", "wrong", "partial", "crashed", "timeout")
Row = dict[str, Any]
# How `shown` words the expected result. Never change them: rows without `expects` rely on them.
REFUSAL, OR_REFUSAL = "(a refusal, with nothing changed)", "\n(or a refusal)"
BACKWARDS = "The patch is to be applied backwards."

_MESSAGE_LIMIT, _TEXT_LIMIT = 1_500, 12_000


def rows_for(case: Case, attempts: Iterable[tuple[Patcher, Attempt]]) -> list[Row]:
    """The rows of one case. The first that failed also carries the case, for the report."""
    about = {"case": case.id, "family": case.family, "format": case.format, "basis": case.basis}
    about |= {"expects": case.expects, "case_hash": digest(case)}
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
        if fuzz := fuzz_used(done.reply):
            row["fuzz"] = fuzz
        if done.outcome in FAILURES:
            row["message"] = visible(done.reply.message, _MESSAGE_LIMIT)
            row["actual"] = changes(case.before, done.tree, _TEXT_LIMIT)
            if case.after is not None and done.tree not in (case.before, case.after):
                row["mismatch"] = changes(case.after, done.tree, _TEXT_LIMIT)
            if not shown:
                row["shown"], shown = describe(case, _TEXT_LIMIT), True
        rows.append(row)
    return rows


def fuzz_used(reply: Reply) -> int:
    return max((hunk[1] for hunk in reply.hunks if hunk), default=0)


def describe(case: Case, limit: int | None = None) -> dict[str, Any]:
    if case.basis == "unjudged":
        expected = "(not known: the log has neither a result nor a retry)"
    elif case.after is None:
        expected = REFUSAL
    else:
        expected = changes(case.before, case.after, limit) + OR_REFUSAL * case.may_refuse
    how = BACKWARDS if case.reverse else ""
    if case.format == "unified" and case.fuzz != Case.fuzz:
        how += f" A patcher that has a fuzz setting is asked to set it to {case.fuzz}."
    return {
        "about": visible(f"{case.about} {how.strip()}".strip()),
        "input": visible(input_of(case), limit),
        "before": {visible(name): visible(file.data, limit) for name, file in case.before.items()},
        "expected": expected,
    }


def titled(shown: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The texts that `describe` gives, each with its title."""
    files = [(f"before: {name}", text) for name, text in shown["before"].items()]
    return [*files, ("input", shown["input"]), ("expected", shown["expected"])]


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


def stamp(rows: Iterable[Row], corpus_hash: str, corpus_name: str, **extent: object) -> None:
    """Record on each row what was run, and where."""
    run = {"corpus": corpus_hash, "corpus_name": corpus_name, **extent}
    run |= {"harness": purepatch.__version__, "machine": machine()}
    for row in rows:
        row.update(run)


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
    row = {**row, "schema": SCHEMA}
    if isinstance(row.get("seconds"), bool):  # which release 1.0.0 took for a number
        row["seconds"] = float(row["seconds"])
    try:
        schemas.check(row, "result")
    except ValueError as error:
        raise HarnessError(f"{where}: {error}") from None
    return row
