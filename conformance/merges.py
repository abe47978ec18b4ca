"""Compares ways to carry a real commit to an earlier version of its file, as a backport does.

`git merge-file` is the judge. Run it as `python -m conformance.merges REPO ...`.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

import purepatch

from .errors import HarnessError
from .scenarios import hunks
from .scenarios.backports import merged
from .scenarios.history import DIFF, Modification, git_in, modifications
from .scenarios.tools import gnu_patch, run

_HOW_FAR_BACK = (1, 3, 8, 21, 55)  # in versions of the file
_MOST_BYTES = 256 << 10
_SAME, _OTHER, _REFUSED, _MADE = "git's bytes", "other bytes", "refused", "made"


class Backport(NamedTuple):
    name: str
    path: str
    patch: bytes
    base: bytes  # the version that the patch was written against
    present: bytes
    expected: bytes | None  # None if the merge conflicts


def backports(repo: Path) -> Iterator[Backport]:
    """Each change to a file, on the latest earlier version that its diff does not match."""
    git = git_in(repo)
    changes = modifications(git)
    earlier: dict[str, list[Modification]] = defaultdict(list)
    for change in changes:
        earlier[change.path].append(change)
    for change in changes:
        (versions := earlier[change.path]).pop(0)
        base = git("cat-file", "blob", change.base)
        if not versions or len(base) > _MOST_BYTES or b"\0" in base:
            continue
        patch = git(*DIFF, "--full-index", change.commit, "--", change.path)
        read = hunks.read(patch.decode(errors="surrogateescape"))
        quoted = ["".join(hunk.old).encode(errors="surrogateescape") for hunk in read]
        for back in (steps for steps in _HOW_FAR_BACK if steps <= len(versions)):
            present = git("cat-file", "blob", versions[back - 1].base)
            if not all(old in present for old in quoted):
                changed = git("cat-file", "blob", f"{change.commit}:{change.path}")
                expected = merged(present, base, changed)
                if expected != present:  # else it has the change, and there is nothing to carry
                    name = f"{change.commit[:12]} {change.path}, {back} back"
                    yield Backport(name, change.path, patch, base, present, expected)
                break


def _by_purepatch(case: Backport, has_base: bool) -> bytes | None:
    tree = {case.path: case.present}
    base = {case.path: case.base} if has_base else None
    return tree[case.path] if purepatch.apply_files(case.patch, tree, base=base).ok else None


def _by_command(case: Backport, *command: str) -> bytes | None:
    with tempfile.TemporaryDirectory() as home:
        (file := Path(home, case.path)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(case.present)
        if "--3way" in command:  # it finds the base among the repository's objects
            run(["git", "init", "--quiet", "--template="], home)
            run(["git", "hash-object", "-w", "--stdin"], home, case.base)
            run(["git", "add", "--force", "."], home)
        try:
            run(command, home, case.patch)
        except HarnessError:
            return None
        return file.read_bytes()


WAYS: dict[str, Callable[[Backport], bytes | None]] = {
    "purepatch, with `base`": lambda case: _by_purepatch(case, True),
    "`git apply --3way`": lambda case: _by_command(case, "git", "apply", "--3way"),
    "purepatch, without": lambda case: _by_purepatch(case, False),
    "GNU patch": lambda case: _by_command(case, gnu_patch(), "-p1", "--batch", "--forward"),
}


def _outcome(case: Backport, written: bytes | None) -> tuple[bool, str]:
    """Whether git's merge is clean, and what was done."""
    if case.expected is None:
        return False, _REFUSED if written is None else _MADE
    return True, _REFUSED if written is None else _SAME if written == case.expected else _OTHER


def main(argv: list[str] | None = None) -> int:
    """Exits 1 unless purepatch, given the base, makes 99% of the clean merges and spoils none."""
    parser = argparse.ArgumentParser(prog="python -m conformance.merges", description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--limit", type=int, default=200, help="backports from each repository")
    options = parser.parse_args(argv)
    counts: dict[str, Counter[tuple[bool, str]]] = {way: Counter() for way in WAYS}
    ours = next(iter(WAYS))
    try:
        for repo in options.repos:
            for case in islice(backports(repo), options.limit):
                for way, carry in WAYS.items():
                    counts[way][outcome := _outcome(case, carry(case))] += 1
                    if way == ours and outcome in ((True, _OTHER), (True, _REFUSED)):
                        print(f"{outcome[1]}: {repo}, {case.name!r}", file=sys.stderr)
    except HarnessError as error:
        parser.exit(2, f"{error}\n")
    columns = [(True, _SAME), (True, _OTHER), (True, _REFUSED), (False, _MADE), (False, _REFUSED)]
    titles = [f"{'Clean' if is_clean else 'Conflict'}: {what}" for is_clean, what in columns]
    rows = [[way, *(counts[way][column] for column in columns)] for way in WAYS]
    print(tabulate(rows, ["", *titles], tablefmt="github"))
    same, other, refused = (counts[ours][column] for column in columns[:3])
    return int(bool(other) or same < 0.99 * (same + refused) or not same)


if __name__ == "__main__":
    sys.exit(main())
