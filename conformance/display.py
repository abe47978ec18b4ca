"""Turns trees and untrusted text into something safe to put before a person."""

from __future__ import annotations

import difflib
import re

from .case import File, Tree
from .text import shared_ends

# Controls, odd spaces, marks of byte order and direction, and the surrogates of undecodable bytes.
_INVISIBLE = re.compile(
    r"[\0-\x08\x0b-\x1f\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u205f-\u2069\ufeff\ufffe\uffff"
    r"\ud800-\udfff]"
)
_CONTEXT = 3


def visible(text: str | bytes, limit: int | None = None) -> str:
    """The text with what cannot be seen spelled out, cut at `limit` with a notice."""
    cut = f"\n[... {len(text) - limit:,} more]" if limit and len(text) > limit else ""
    text = text[:limit]
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    return _INVISIBLE.sub(_spelled, text) + cut


def one_line(text: str) -> str:
    """For a name or a table's cell, where a line break or a tab would pass for layout."""
    return visible(text).replace("\n", r"\n").replace("\t", r"\t")


def _spelled(found: re.Match[str]) -> str:
    # Above ASCII, `\xa0` is left to mean a byte that is not UTF-8.
    return ascii(found[0])[1:-1] if found[0].isascii() else f"\\u{ord(found[0]):04x}"


def changes(before: Tree, after: Tree, limit: int | None = None) -> str:
    """How `after` differs from `before`, for reading only."""
    parts = []
    for name in sorted({*before, *after}):
        old, new = before.get(name), after.get(name)
        if old != new:
            kinds = [file.kind if file else "absent" for file in (old, new)]
            note = "" if kinds[0] == kinds[1] else f" ({kinds[0]} -> {kinds[1]})"
            parts.append(f"=== {name}{note}\n{_diff(_lines(old), _lines(new))}")
    return visible("".join(parts), limit) or "(no change)"


def _lines(file: File | None) -> list[str]:
    *lines, last = (file.data if file else b"").decode(errors="backslashreplace").split("\n")
    return [*lines, f"{last} [no newline]"] if last else lines


def _diff(old: list[str], new: list[str]) -> str:
    # difflib is slow on whole files, so it sees only the stretch that differs.
    skip, tail = (max(shared - _CONTEXT, 0) for shared in shared_ends(old, new))
    old, new = old[skip : len(old) - tail], new[skip : len(new) - tail]
    out = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        out.append(f"@@ line {skip + group[0][1] + 1}\n")
        for tag, old_start, old_end, new_start, new_end in group:
            sign = " " if tag == "equal" else "-"
            out += [f"{sign}{line}\n" for line in old[old_start:old_end]]
            if tag != "equal":
                out += [f"+{line}\n" for line in new[new_start:new_end]]
    return "".join(out)
