"""Differences in what is printed. Each rule rewrites a run's output so as to hide one."""

from __future__ import annotations

import re
from collections.abc import Callable

from . import files
from .files import has_blank_date
from .pair import Pair


def _usage_cause(pair: Pair, said: bytes) -> bytes:
    """For some bad arguments GNU patch only points to `--help`. We name the cause first."""
    return re.sub(rb"\Apatch: invalid argument .* for --[a-z-]+: use .*\n", b"", said)


def _late_newline(pair: Pair, said: bytes) -> bytes:
    """With `-o -`, GNU patch ends a question's line after the fatal error that follows it."""
    return re.sub(rb"(?s)(\[[ny]\] )(patch: .*\n)\n", rb"\1\n\2", said)


def _blank_date(pair: Pair, said: bytes) -> bytes:
    return re.sub(rb"Not setting time.*\n", b"", said) if has_blank_date(pair.trial) else said


def without_removals(said: bytes) -> bytes:
    return re.sub(rb"(?m)^Remov(ing|ed) .*\n", b"", said)


def _removed_late(pair: Pair, said: bytes) -> bytes:
    rest = without_removals(said)
    return rest if rest != said and pair.may_remove_late else said


RULES: dict[str, Callable[[Pair, bytes], bytes]] = {
    "usage-cause": _usage_cause,
    "late-newline": _late_newline,
    "blank-date": _blank_date,
    "removed-late": _removed_late,
}


def explain(pair: Pair) -> set[str] | None:
    """The rules, here and in `files`, that between them explain all that differs, if any do."""
    if pair.gnu.status != pair.ours.status or (names := files.explain(pair)) is None:
        return None
    for gnu, ours in ((pair.gnu.stdout, pair.ours.stdout), (pair.gnu.stderr, pair.ours.stderr)):
        for name, hide in RULES.items():
            if gnu != ours and (hidden := (hide(pair, gnu), hide(pair, ours))) != (gnu, ours):
                names.add(name)
                gnu, ours = hidden
        if gnu != ours:
            return None
    return names
