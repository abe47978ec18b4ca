"""Real drift: a commit's diff on an earlier version of its file. `git merge-file` is the oracle."""

from __future__ import annotations

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ..case import Case, File
from . import fairness, hunks
from .family import Family
from .tools import run

# A commit, or a plain file that it modified.
_LOG = re.compile(rb"\0?([0-9a-f]{40,})\0|\n?:100(644|755) 100\2 (\w+) \w+ M\0([^\0]+)\0")
_HOW_FAR_BACK = (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)  # in versions of the file
_MOST_BYTES = 256 << 10

# Listed for its gate. Its cases come from a repository, so a seed draws none.
FAMILY = Family(
    "history-drift",
    "A commit's diff, on an earlier version of its file that merges cleanly but does not match.",
    "history-drift",
    lambda rngs, sources: (),
    0,
)


@dataclass(frozen=True)
class _Change:
    commit: str
    path: str
    base: str  # the blob that the commit started from


def drift_from_git(repo: Path | str, limit: int | None = None) -> list[Case]:
    """The newest `limit` cases: at most one for each file that a commit modified."""
    return list(islice(_backports(Path(repo)), limit))


def _backports(repo: Path) -> Iterator[Case]:
    top = Path(os.fsdecode(run(["git", "rev-parse", "--show-cdup"], repo).strip()))

    @lru_cache(maxsize=256)
    def git(*argv: str) -> bytes:
        return run(["git", "--literal-pathspecs", *argv], repo / top)

    changes = _changes(git)
    earlier: dict[str, list[_Change]] = defaultdict(list)
    for change in changes:
        earlier[change.path].append(change)
    files: Counter[str] = Counter()
    for change in changes:
        earlier[change.path].pop(0)
        files[change.commit] += 1
        name = f"{FAMILY.name}-{change.commit[:12]}-{files[change.commit]}"
        if made := _backport(git, name, change, earlier[change.path]):
            yield made


def _changes(git: Callable[..., bytes]) -> list[_Change]:
    """Newest first."""
    options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-merges", "--topo-order")
    changes, commit = [], ""
    for name, _, base, path in _LOG.findall(git("log", "--format=%x00%H", *options, "HEAD", "--")):
        if name:
            commit = name.decode()
        else:
            changes.append(_Change(commit, os.fsdecode(path), base.decode()))
    return changes


def _backport(
    git: Callable[..., bytes], name: str, change: _Change, earlier: Sequence[_Change]
) -> Case | None:
    """On the latest of the versions tried in which the lines of some hunk are nowhere."""
    if not earlier:
        return None
    base = git("cat-file", "blob", change.base)
    if len(base) > _MOST_BYTES or b"\0" in base:
        return None
    show = ("diff-tree", "-p", "--no-commit-id", "--no-ext-diff", "--no-textconv")
    patch = git(*show, change.commit, "--", change.path)
    quoted = [hunk.old for hunk in hunks.read(_text(patch))]
    for back in (steps for steps in _HOW_FAR_BACK if steps <= len(earlier)):
        before = git("cat-file", "blob", earlier[back - 1].base)
        lines = hunks.split(_text(before))
        if all(fairness.exact_starts(old, lines) for old in quoted):
            continue
        changed = git("cat-file", "blob", f"{change.commit}:{change.path}")
        after = _merged(before, base, changed)
        # A merge passes over what both sides did alike, and a patch is to be made whole.
        if after is None or _difference(before, after) != _difference(base, changed):
            return None
        about = f"Commit {change.commit}, on the file as it was before {earlier[back - 1].commit}."
        old, new = ({change.path: File(data)} for data in (before, after))
        return Case(name, FAMILY.name, "unified", "reference", old, new, patch, about=about)
    return None


def _merged(before: bytes, base: bytes, changed: bytes) -> bytes | None:
    """None if there is a conflict, or a side is binary."""
    if b"\0" in before + changed:
        return None
    with tempfile.TemporaryDirectory() as home:
        for name, data in (("before", before), ("base", base), ("changed", changed)):
            Path(home, name).write_bytes(data)
        command = ["git", "merge-file", "--stdout", "--quiet", "before", "base", "changed"]
        merged = run(command, home, worst=127)  # the status counts the conflicts
    return None if b"<<<<<<< before" in merged else merged


def _difference(old: bytes, new: bytes) -> Counter[bytes]:
    counts = Counter(new.split(b"\n"))
    counts.subtract(old.split(b"\n"))
    return counts


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
