"""Compares ways to carry a real commit to an earlier version of its file, as a backport does.

`git merge-file` is the judge. Run it as `python -m conformance.merges REPO ...`.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from tabulate import tabulate

import purepatch

from .errors import HarnessError
from .scenarios.backports import Backport, backports
from .scenarios.tools import gnu_patch, run

_HOW_FAR_BACK = (1, 3, 8, 21, 55)  # in versions of the file
_SAME, _OTHER, _REFUSED, _MADE = "git's bytes", "other bytes", "refused", "made"


def _by_purepatch(case: Backport, has_base: bool) -> bytes | None:
    tree = {(path := case.change.path): case.present}
    base = {path: case.base} if has_base else None
    return tree[path] if purepatch.apply_files(case.patch, tree, base=base).ok else None


def _by_command(case: Backport, *command: str) -> bytes | None:
    with tempfile.TemporaryDirectory() as home:
        (file := Path(home, case.change.path)).parent.mkdir(parents=True, exist_ok=True)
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
    if case.merged is None:
        return False, _REFUSED if written is None else _MADE
    return True, _REFUSED if written is None else _SAME if written == case.merged else _OTHER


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
            # A version that has the change already leaves nothing to carry.
            cases = (each for each in backports(repo, _HOW_FAR_BACK) if each.merged != each.present)
            for case in islice(cases, options.limit):
                for way, carry in WAYS.items():
                    counts[way][outcome := _outcome(case, carry(case))] += 1
                    if way == ours and outcome in ((True, _OTHER), (True, _REFUSED)):
                        print(
                            f"{outcome[1]}: {repo}, {case.name} {case.change.path!r}",
                            file=sys.stderr,
                        )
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
