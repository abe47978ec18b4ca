"""Trials of `--merge`, and the promise that it keeps whatever GNU patch does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .. import scenarios
from ..case import Case
from .trial import Result, Trial

STYLES = ("--merge", "--merge=diff3", "--merge=merge")
_CONFLICT = rb"(?ms)^<{7}\n(.*?)^(?:\|{7}\n.*?^)?={7}\n.*?^>{7}\n"


def of_scenarios(family: str, seed: int, size: int) -> Iterator[Trial]:
    return of_cases(scenarios.generate(seed=seed, families=[family], limit=-(-size // 2)))


def of_cases(cases: Iterable[Case]) -> Iterator[Trial]:
    """Each case in both styles of conflict."""
    for case in cases:
        for style in STYLES[:2]:
            argv = ("-p1", "-f", "--verbose", style, *["-R"] * case.reverse)
            yield Trial(f"{case.id}{style}", case.before, case.patch, argv)


def is_merge(trial: Trial) -> bool:
    return not {*STYLES}.isdisjoint(trial.argv)


def spoiled_files(trial: Trial, result: Result) -> list[str]:
    """The files where taking the file's side of each conflict does not give back its own lines.

    That is, in their order, but for the lines that the patch removes or adds. When no change
    can have been merged, there is no such exception.
    """
    if not is_merge(trial):
        return []
    removed, added = (_changed_lines(trial.patch, signs) for signs in (rb"\-<!", b"+>!"))
    if "-R" in trial.argv:
        removed, added = added, removed
    if "--verbose" in trial.argv and "-s" not in trial.argv and b" merged at" not in result.stdout:
        removed = added = Counter()
    spoiled = []
    for name, file in trial.tree.items():
        merged = result.tree[name][2] if name in result.tree else b""
        if re.search(_CONFLICT, merged) and not re.search(_CONFLICT, file.data):
            kept = _lines(re.sub(_CONFLICT, rb"\1", merged))
            is_replaced = re.search(rb"(?m)^(copy|rename) to ", trial.patch)  # perhaps, by another
            owns = (
                [b"", *(each.data for each in trial.tree.values())] if is_replaced else [file.data]
            )
            if not any(_is_edit(_lines(own), kept, removed, added) for own in owns):
                spoiled.append(name)
    return spoiled


def _is_edit(
    own: list[bytes], kept: list[bytes], removed: Counter[bytes], added: Counter[bytes]
) -> bool:
    gone, come = (Counter(map(_key, lines)) for lines in (own, kept))
    untouched = [
        [line for line in lines if _key(line) not in removed and _key(line) not in added]
        for lines in (own, kept)
    ]
    return untouched[0] == untouched[1] and gone - come <= removed and come - gone <= added


def _changed_lines(patch: bytes, signs: bytes) -> Counter[bytes]:
    return Counter(map(_key, re.findall(rb"(?m)^[%b](.*)" % signs, patch)))


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"(?!\Z)(.*)\n?", data)


def _key(line: bytes) -> bytes:
    return b" ".join(line.split())
