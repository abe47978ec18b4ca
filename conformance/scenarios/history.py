"""A repository's commits as cases, forwards and backwards."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal

from ..case import Case, File
from .family import Family, backwards
from .tools import run

_KINDS: dict[bytes, Literal["file", "executable", "symlink"]] = {
    b"100644": "file",
    b"100755": "executable",
    b"120000": "symlink",
}
_ENTRY = re.compile(rb":(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0")
_ABSENT, _SUBMODULE = b"000000", b"160000"
_MOST_BYTES = 8 << 20


def from_git(repo: Path | str, limit: int | None = None) -> list[Case]:
    """The newest `limit` commits, each both ways. Trees hold only the files that it touched."""
    commits = run(["git", "rev-list", "--no-merges", "HEAD", "--"], repo).decode().split()
    forward = list(islice(_replayed(Path(repo), commits), limit))
    return forward + [
        replace(backwards(case), id=f"{case.id}-back", family="history-backwards")
        for case in forward
    ]


def _replayed(repo: Path, commits: list[str]) -> Iterator[Case]:
    """Leaves out commits that are empty or huge, or that touch a submodule."""
    show = ["git", "diff-tree", "-r", "--root", "--no-commit-id", "--no-ext-diff", "--no-textconv"]
    for commit in commits:
        entries = _ENTRY.findall(run([*show, "-z", "--no-renames", commit], repo))
        if not entries or any(_SUBMODULE in entry[:2] for entry in entries):
            continue
        wanted = [
            (side, os.fsdecode(entry[4]), entry[side], entry[2 + side])
            for entry in entries
            for side in (0, 1)
            if entry[side] != _ABSENT
        ]
        ids = b"".join(blob + b"\n" for *_, blob in wanted)
        sizes = [
            *map(int, run(["git", "cat-file", "--batch-check=%(objectsize)"], repo, ids).split())
        ]
        if sum(sizes) > _MOST_BYTES:
            continue
        blobs, at = run(["git", "cat-file", "--batch=%(objectsize)"], repo, ids), 0
        trees: tuple[dict[str, File], dict[str, File]] = ({}, {})
        for (side, path, mode, _), size in zip(wanted, sizes, strict=True):
            at = blobs.index(b"\n", at) + 1
            trees[side][path] = File(blobs[at : at + size], _KINDS.get(mode, "file"))
            at += size + 1
        patch = run([*show, "-p", "-M", "--binary", commit], repo)
        name, about = f"history-{commit[:12]}", f"Commit {commit}."
        yield Case(name, "history", "unified", "reference", *trees, patch, about=about)


# Listed for their gate. Their cases come from a repository, so a seed draws none.
FAMILIES = tuple(
    Family(name, f"A repository's commits, replayed {way}.", "git", lambda rngs, sources: (), 0)
    for name, way in (("history", "forwards"), ("history-backwards", "backwards"))
)
