"""Where GNU patch 2.7.6 and 2.8 disagree, so that either can be the reference.

We follow 2.7.6 in all that the trials draw, but for blanks in a hunk's ranges. So the rules for
2.8 only ask that the trial has the cause: a run against 2.7.6 compares the same trial in full.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from posixpath import basename

from ..trial import STARTING_TIME, Result
from .pair import Pair

# The lines that only one release prints, and the number that 2.7.6 gives in bytes and 2.8 in lines.
_UNSHARED = rb"Using Plan A\.\.\.\n|Cannot stat file .*, skipping backup\n|(?<=words at line )\d+"
_NAMES = (rb"(?:---|\*\*\*) (\S+).*\n(?:\+\+\+|---) (\S+)", rb"diff --git (\S+) (\S+)")


def levelled(pair: Pair) -> Pair:
    """Without what 2.8 does its own way in trial after trial: some remarks, and a backup's time."""
    if pair.gnu == pair.ours or not pair.is_2_8:
        return pair
    tree = dict(pair.ours.tree)
    for path, (mode, time, content) in pair.ours.tree.items():
        is_dated = pair.gnu.tree.get(path) == (mode, STARTING_TIME, content)
        if time is None and is_dated and pair.backed_up(path):
            tree[path] = pair.gnu.tree[path]
    return replace(pair, gnu=_quieter(pair.gnu), ours=_quieter(replace(pair.ours, tree=tree)))


def _quieter(result: Result) -> Result:
    stdout, stderr = (re.sub(_UNSHARED, b"", said) for said in (result.stdout, result.stderr))
    return replace(result, stdout=stdout, stderr=stderr)


def _nul(pair: Pair) -> bool:
    """2.8 stops at a NUL outside a hunk's text."""
    return b"contains NUL byte" in pair.gnu.stderr and b"\0" in pair.trial.patch


def _range_end(pair: Pair) -> bool:
    """2.8 stops where no number follows the comma of a context range. 2.7.6 looks further on."""
    return bool(re.search(rb"missing line number .*: [-*].*, *[^ 0-9]", pair.gnu.stderr))


def _short_indent(pair: Pair) -> bool:
    """In an indented patch, 2.8 drops text until it has met as many blanks as the indent has."""
    hunk = re.search(rb"(?m)^([ \tX]+)(@@ -|\*{8}|\d[\d,]*[acd]\d)", pair.trial.patch)
    lines = pair.trial.patch[hunk.start() :].splitlines() if hunk else []
    return hunk is not None and not all(line.startswith(hunk[1]) for line in lines)


def _name(pair: Pair) -> bool:
    """Of a header's two names, 2.7.6 prefers the shorter, and 2.8 the shorter base name."""
    headers = [names for pattern in _NAMES for names in re.findall(pattern, pair.trial.patch)]
    return any(
        len(basename(old)) < len(basename(new)) and old.count(b"/") > new.count(b"/")
        for names in headers
        if b"/dev/null" not in names
        for old, new in (names, names[::-1])
    )


def _short_merge_flag(pair: Pair) -> bool:
    """2.8 knows `--merge` only by its long name."""
    return b"invalid option -- 'm'" in pair.gnu.stderr and "-m" in pair.trial.argv


def _conflict(pair: Pair) -> bool:
    """Where several pairings of a hunk's lines are equally good, 2.8 may take another."""
    gnu, ours = pair.gnu, pair.ours
    is_in_both = b"NOT MERGED" in gnu.said and b"NOT MERGED" in ours.said
    return is_in_both and gnu.status == ours.status and gnu.tree.keys() == ours.tree.keys()


# After each of these the two runs go their own ways.
RULES: dict[str, Callable[[Pair], bool]] = {
    "2.8-nul": _nul,
    "2.8-range-end": _range_end,
    "2.8-short-indent": _short_indent,
    "2.8-name": _name,
    "2.8-no-m": _short_merge_flag,
    "2.8-conflict": _conflict,
}


def explain(pair: Pair) -> str | None:
    return next((name for name, fits in RULES.items() if pair.is_2_8 and fits(pair)), None)
