"""Real drift: a commit's diff on an earlier version of its file. `git merge-file` is the oracle."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..case import Case, File
from ..groups import grouped
from ..text import decoded, lines_of
from . import fairness, hunks
from .family import Family
from .history import DIFF, Modification, git_in, modifications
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


class Backport(NamedTuple):
    name: str
    change: Modification
    onto: str  # `present` is the file as this commit found it
    patch: bytes
    base: bytes  # the version that the patch was written against
    changed: bytes
    present: bytes
    merged: bytes | None  # None if the merge conflicts


def backports(repo: Path, how_far_back: Sequence[int]) -> Iterator[Backport]:
    """Each change to a file, on the latest version tried in which some hunk's lines are nowhere."""
    git = git_in(repo)
    changes, files = modifications(git), Counter[str]()
    versions = grouped(changes, lambda change: change.path)
    for change in changes:
        (earlier := versions[change.path]).pop(0)
        files[change.commit] += 1
        if not earlier:
            continue
        if len(base := git("cat-file", "blob", change.base)) > _MOST_BYTES or b"\0" in base:
            continue
        patch = git(*DIFF, change.commit, "--", change.path)
        quoted = [hunk.old for hunk in hunks.read(decoded(patch))]
        for onto in (earlier[back - 1] for back in how_far_back if back <= len(earlier)):
            lines = lines_of(decoded(present := git("cat-file", "blob", onto.base)))
            if not all(fairness.exact_starts(old, lines) for old in quoted):
                changed = git("cat-file", "blob", f"{change.commit}:{change.path}")
                name = f"{FAMILY.name}-{change.commit[:12]}-{files[change.commit]}"
                texts = base, changed, present, _merged(present, base, changed)
                yield Backport(name, change, onto.commit, patch, *texts)
                break


def drift_from_git(repo: Path | str, limit: int | None = None) -> list[Case]:
    """The newest `limit` cases: at most one for each file that a commit modified."""
    return list(islice(filter(None, map(_case, backports(Path(repo), _HOW_FAR_BACK))), limit))


def _case(made: Backport) -> Case | None:
    before, after, change = made.present, made.merged, made.change
    # A merge passes over what both sides did alike, and a patch is to be made whole.
    if after is None or _difference(before, after) != _difference(made.base, made.changed):
        return None
    about = f"Commit {change.commit}, on the file as it was before {made.onto}."
    old, new = ({change.path: File(data)} for data in (before, after))
    return Case(made.name, FAMILY.name, "unified", "reference", old, new, made.patch, about=about)


def _merged(before: bytes, base: bytes, changed: bytes) -> bytes | None:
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
