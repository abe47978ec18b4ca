"""The differences that are meant. Each is counted, and described in docs/gnu.md."""

from __future__ import annotations

from dataclasses import replace

from .trial import Result, Trial


def known_difference(trial: Trial, gnu: Result, ours: Result) -> str | None:
    if b"Can't reopen file" in gnu.stderr and ours.status == 1:
        # GNU patch gives up on a missing file or a symlink that no hunk fits. We go on.
        return "cannot-reopen" if ours.stdout.startswith(gnu.stdout) else None
    if b"Invalid file name .git/" in ours.stdout and ours.status == 1:
        return "inside-git" if _without(gnu, ".git").tree == ours.tree else None
    if gnu.status == ours.status == 2:
        # GNU patch has written some of the file in which it found the patch malformed.
        if "-o" in trial.argv and _without(gnu, "result") == _without(ours, "result"):
            is_start = gnu.tree["result"][2].startswith(ours.tree["result"][2])
            return "half-output" if is_start else None
        if "--output=-" in trial.argv and gnu.stdout.startswith(ours.stdout):
            return "half-output" if gnu.tree == ours.tree else None
    return None


def _without(result: Result, top: str) -> Result:
    tree = {name: each for name, each in result.tree.items() if name.partition("/")[0] != top}
    return replace(result, tree=tree)
