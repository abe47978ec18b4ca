"""Records on each failure the arguments that run it again."""

from __future__ import annotations

import shlex
from argparse import Namespace
from collections.abc import Iterable

from .patchers.builtin import GNU, GNU_FORCED
from .results import FAILURES, Row

TIMEOUT = 10.0  # seconds for a case, unless the arguments say otherwise


def note(rows: Iterable[Row], args: Namespace) -> None:
    is_gate = "known" in args
    entered = {} if is_gate else _entered(args)
    source = _source(args, is_gate)
    timeout = [] if args.timeout == TIMEOUT else ["--timeout", f"{args.timeout:g}"]
    for row in rows:
        if row["patcher"] in entered:
            row["entered"] = True
        if row["outcome"] in FAILURES:
            # Generating one family is much quicker than generating them all.
            family = ["--family", row["family"]] if "--seed" in source else []
            name = GNU_FORCED if is_gate and row["patcher"] == GNU else row["patcher"]
            patcher = entered.get(name, ["--patcher", name])
            row["rerun"] = ["run", "--case", row["case"], *family, *source, *patcher, *timeout]


def command(row: Row) -> str:
    """The shell command that runs a failure again, or nothing if the row does not record it."""
    if "rerun" not in row:
        return ""
    # Not into the default folder, which may hold the very report that is being read.
    return shlex.join(["purepatch-conformance", *row["rerun"], "--out", "out/rerun"])


def _entered(args: Namespace) -> dict[str, list[str]]:
    options = {name: ["--worker", f"{name}={line}"] for name, line in args.worker or []}
    for name, takes, line in args.command or []:
        declared = "" if takes == {"unified"} else ":" + ",".join(sorted(takes))
        options[name] = ["--command", f"{name}{declared}={line}"]
    for name, takes, line in args.mcp or []:
        declared = ":" + ",".join(sorted(takes)) if takes else ""
        options[name] = ["--mcp", f"{name}{declared}={line}"]
    return options


def _source(args: Namespace, is_gate: bool) -> list[str]:
    options = []
    for name in ("corpus", "from_tree", "from_git"):
        if directory := getattr(args, name):
            options += [f"--{name.replace('_', '-')}", str(directory.resolve())]
    if args.damage:
        options += ["--damage", "--seed", str(args.seed or 0)]
    elif args.from_git:
        options += ["--drift"] if args.drift else []
        options += ["--limit", str(args.limit)] if args.limit else []
    elif not args.corpus and (is_gate or args.from_tree or args.seed is not None):
        options += ["--seed", str(args.seed or 0)]
    return options
