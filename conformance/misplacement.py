"""Recognises the one wrong result that the gate excuses: a misplacement that looks like rot.

Agreeing with GNU patch is not enough, or an engine could inherit all that fuzz gets wrong. This
reads the patch and the files for itself, and looks for the signs that should have meant a refusal.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .case import Case
from .patchers.base import Placement

_FILE = re.compile(rb"^--- ([^\t\n]*).*\n\+\+\+ ([^\t\n]*).*\n(?=@@)", re.MULTILINE)
_HUNK = re.compile(
    rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n((?:[-+ \\].*\n)*)", re.MULTILINE
)


@dataclass(frozen=True)
class _Hunk:
    start: int
    quoted: list[bytes]  # the lines that it expects to find
    file: list[bytes]


def looks_like_rot(case: Case, placements: Sequence[Placement]) -> bool:
    """Whether the patch is well formed, needed fuzz, and nothing speaks against its places."""
    hunks = _well_formed_hunks(case)
    if hunks is None or len(hunks) != len(placements):
        return False
    fuzzed = [(h, h.start + p[0]) for h, p in zip(hunks, placements, strict=True) if p and p[1]]
    return bool(fuzzed) and all(_is_the_best_place(hunk, start) for hunk, start in fuzzed)


def _is_the_best_place(hunk: _Hunk, start: int) -> bool:
    def agreeing(place: int) -> list[bytes]:
        return [
            line
            for index, line in enumerate(hunk.quoted, place)
            if 0 <= index < len(hunk.file) and hunk.file[index] == line
        ]

    here = agreeing(start)
    best = max(len(agreeing(place)) for place in range(len(hunk.file) + 1))
    return any(line.strip() for line in here) and len(here) >= best


def _well_formed_hunks(case: Case) -> list[_Hunk] | None:
    """None unless each hunk has line numbers, the body that they promise, and a file."""
    hunks = []
    _, *parts = _FILE.split(case.patch)
    for old_name, new_name, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        name = os.fsdecode(new_name if case.reverse else old_name)
        file = case.before.get(name.partition("/")[2])
        if file is None and name != "/dev/null":
            return None
        lines = file.data.removesuffix(b"\n").split(b"\n") if file else []
        for old_line, old_count, new_line, new_count, body in _HUNK.findall(text):
            old, new = _side(body, b"-"), _side(body, b"+")
            if (len(old), len(new)) != (int(old_count or 1), int(new_count or 1)):
                return None
            line, quoted = (new_line, new) if case.reverse else (old_line, old)
            hunks.append(_Hunk(int(line) - 1, quoted, lines))
    return hunks if len(hunks) == case.patch.count(b"\n@@") else None


def _side(body: bytes, sign: bytes) -> list[bytes]:
    return [line[1:] for line in body.split(b"\n") if line.startswith((b" ", sign))]
