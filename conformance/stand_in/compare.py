"""Says how the two commands' results differ."""

from __future__ import annotations

import difflib
import shlex

from ..display import visible
from .known import Pair, known_difference, levelled
from .merges import spoiled_files
from .trial import Command, Result, Trial, run

SAME, DIFFERS = "same", "differ"


def examine(trial: Trial, gnu: Command, ours: Command) -> tuple[str, str]:
    """`SAME`, the name of a known difference, or `DIFFERS` and an account for a person."""
    pair = levelled(Pair(trial, run(gnu, trial), run(ours, trial), gnu))
    expected, got = pair.gnu, pair.ours
    if spoiled := spoiled_files(trial, got):
        why = f"the file's side of the conflicts in {spoiled[0]} is not the file's own"
        return DIFFERS, f"{_account(trial, expected, got)}\n{why}: {got.tree[spoiled[0]][2]!r:.999}"
    if expected == got:
        return SAME, ""
    if name := known_difference(pair):
        return name, ""
    return DIFFERS, _account(trial, expected, got)


def _account(trial: Trial, expected: Result, got: Result) -> str:
    diff = difflib.unified_diff(
        _lines(expected), _lines(got), "GNU patch", "ours", n=1, lineterm=""
    )
    words = [*(f"{name}={value}" for name, value in trial.env.items()), "patch", *trial.argv]
    parts = [f"=== {trial.id}: {shlex.join(words)}", visible(trial.patch, 1500).rstrip("\n")]
    parts += [f"before: {name} {file.kind} {file.data!r:.300}" for name, file in trial.tree.items()]
    return visible("\n".join([*parts, *diff]), 6000)


def _lines(result: Result) -> list[str]:
    lines = [f"exit {result.status}", *visible(result.stdout).split("\n")]
    lines += [f"stderr: {line}" for line in visible(result.stderr).splitlines()]
    for name, (mode, time, content) in sorted(result.tree.items()):
        lines.append(f"{name} {mode} {'now' if time is None else time} {content!r}")
    return lines
