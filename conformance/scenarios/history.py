"""A repository's commits: as cases, forwards and backwards, and as edits for families to damage."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from ..case import Case, File
from ..errors import HarnessError
from ..text import lines_of
from . import hunks
from .family import Family, backwards
from .sources import MOST_FILES, PLAIN_NAME, Source, is_suitable
from .tools import run

Git = Callable[..., bytes]
DIFF = ("diff-tree", "-p", "--no-commit-id", "--no-ext-diff", "--no-textconv")
# A commit, or a plain file that it modified.
_LOG = re.compile(rb"\0?([0-9a-f]{40,})\0|\n?:100(644|755) 100\2 (\w+) \w+ M\0([^\0]+)\0")
_KINDS: dict[bytes, Literal["file", "executable", "symlink"]] = {
    b"100644": "file",
    b"100755": "executable",
    b"120000": "symlink",
}
_ENTRY = re.compile(rb":(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0")
_ABSENT, _SUBMODULE = b"000000", b"160000"
_MOST_BYTES = 8 << 20


class Modification(NamedTuple):
    commit: str
    path: str
    base: str  # the blob that the commit started from


def git_in(repo: Path) -> Git:
    top = Path(os.fsdecode(run(["git", "rev-parse", "--show-cdup"], repo).strip()))

    @lru_cache(maxsize=256)
    def git(*argv: str) -> bytes:
        return run(["git", "--literal-pathspecs", *argv], repo / top)

    return git


def modifications(git: Git) -> list[Modification]:
    """Newest first."""
    options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-merges", "--topo-order")
    found, commit = [], ""
    for name, _, base, path in _LOG.findall(git("log", "--format=%x00%H", *options, "HEAD", "--")):
        if name:
            commit = name.decode()
        else:
            found.append(Modification(commit, os.fsdecode(path), base.decode()))
    return found


def edited_sources(repo: Path, rng: Random) -> list[Source]:
    """A seeded sample of text files as commits found them, each with what its commit did."""
    git = git_in(repo)
    modified = modifications(git)
    rng.shuffle(modified)
    found = list(islice(filter(None, (_edited(git, one) for one in modified)), MOST_FILES))
    if not found:
        raise HarnessError(f"no commit of {repo} changes a text file that cases can be made from")
    return found


def _edited(git: Git, change: Modification) -> Source | None:
    text = git("cat-file", "blob", change.base).decode(errors="replace")
    if not (is_suitable(text) and all(map(PLAIN_NAME.fullmatch, change.path.split("/")))):
        return None
    made = hunks.read(git(*DIFF, "-U0", change.commit, "--", change.path).decode(errors="replace"))
    if not (made and is_suitable("".join(hunks.applied(lines_of(text), made)))):
        return None
    return Source(change.path, text, tuple(made))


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
