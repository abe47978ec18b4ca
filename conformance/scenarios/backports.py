"""Real drift: a commit's diff on an earlier version of its file. `git merge-file` is the oracle."""

from __future__ import annotations

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..case import Case, File
from . import fairness, hunks
from .family import Family
from .history import DIFF, Git, Modification, git_in, modifications
from .tools import run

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


def drift_from_git(repo: Path | str, limit: int | None = None) -> list[Case]:
    """The newest `limit` cases: at most one for each file that a commit modified."""
    return list(islice(_backports(Path(repo)), limit))


def _backports(repo: Path) -> Iterator[Case]:
    git = git_in(repo)
    changes = modifications(git)
    earlier: dict[str, list[Modification]] = defaultdict(list)
    for change in changes:
        earlier[change.path].append(change)
    files: Counter[str] = Counter()
    for change in changes:
        earlier[change.path].pop(0)
        files[change.commit] += 1
        name = f"{FAMILY.name}-{change.commit[:12]}-{files[change.commit]}"
        if made := _backport(git, name, change, earlier[change.path]):
            yield made


def _backport(
    git: Git, name: str, change: Modification, earlier: Sequence[Modification]
) -> Case | None:
    """On the latest of the versions tried in which the lines of some hunk are nowhere."""
    if not earlier:
        return None
    base = git("cat-file", "blob", change.base)
    if len(base) > _MOST_BYTES or b"\0" in base:
        return None
    patch = git(*DIFF, change.commit, "--", change.path)
    quoted = [hunk.old for hunk in hunks.read(_text(patch))]
    for back in (steps for steps in _HOW_FAR_BACK if steps <= len(earlier)):
        before = git("cat-file", "blob", earlier[back - 1].base)
        lines = hunks.split(_text(before))
        if all(fairness.exact_starts(old, lines) for old in quoted):
            continue
        changed = git("cat-file", "blob", f"{change.commit}:{change.path}")
        after = merged(before, base, changed)
        # A merge passes over what both sides did alike, and a patch is to be made whole.
        if after is None or _difference(before, after) != _difference(base, changed):
            return None
        about = f"Commit {change.commit}, on the file as it was before {earlier[back - 1].commit}."
        old, new = ({change.path: File(data)} for data in (before, after))
        return Case(name, FAMILY.name, "unified", "reference", old, new, patch, about=about)
    return None


def merged(before: bytes, base: bytes, changed: bytes) -> bytes | None:
    """None if there is a conflict, or a side is binary."""
    if b"\0" in before + changed:
        return None
    with tempfile.TemporaryDirectory() as home:
        for name, data in (("before", before), ("base", base), ("changed", changed)):
            Path(home, name).write_bytes(data)
        command = ["git", "merge-file", "--stdout", "--quiet", "before", "base", "changed"]
        text = run(command, home, worst=127)  # the status counts the conflicts
    return None if b"<<<<<<< before" in text else text


def _difference(old: bytes, new: bytes) -> Counter[bytes]:
    counts = Counter(new.split(b"\n"))
    counts.subtract(old.split(b"\n"))
    return counts


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
