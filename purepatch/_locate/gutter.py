"""Takes off the line numbers that were pasted from a viewer along with the text."""

from __future__ import annotations

import re

from .._hunk import Hunk
from .._source import Source
from .._text import split_lines
from .loose import match_at
from .quote import Quote

_GUTTER = r"[ \t]*(\d{1,9})(?: ?[|\u2502]%s|\t|\u2192|: |:?(?=\r?\n))"
_UNSPACED_BAR = r"(?m)^[ \t]*\d+ ?[|\u2502]\S"
_BARS = ("|", "\u2502")


def without_gutter(source: Source, hunk: Hunk) -> tuple[Hunk, int] | None:
    """The hunk less its line numbers, and the zero-based line that those start at."""
    if not hunk.old.lstrip(" \t")[:1].isdigit():
        return None
    gutter = re.compile(_GUTTER % ("" if re.search(_UNSPACED_BAR, hunk.old + hunk.new) else " ?"))
    found = [gutter.match(line) for line in split_lines(hunk.old) if line.strip()]
    numbers = [int(each[1]) for each in found if each]
    if len(numbers) < len(found) or numbers != sorted(set(numbers)):
        return None
    # Only the separator that the old lines use is a gutter in the new ones.
    marks = {each[0].strip(" 0123456789") for each in found if each}

    def cut(line: str) -> str:
        each = gutter.match(line)
        mark = each[0].strip(" 0123456789") if each else None
        return (
            line[each.end() :] if each and (mark in marks or (not mark and "\t" in marks)) else line
        )

    parts = {
        name: "".join(map(cut, split_lines(getattr(hunk, name))))
        for name in ("lead", "removed", "added", "trail")
    }
    marked = "".join(line[0] + cut(line[1:]) for line in split_lines(hunk.marked))
    stripped, line = hunk.but(marked=marked, **parts), numbers[0] - 1
    if not marks.isdisjoint(_BARS) and _starts_with_bar(stripped.added):
        if not _starts_with_bar(stripped.old):
            return None  # a gutter with no number, or the line's own bar
    if (
        marks == {":"}
        and len(numbers) == 1
        and not match_at(source, Quote(stripped.lines(), "-"), line)
    ):
        return None  # likelier a key of a table
    return (stripped, line) if stripped.old.strip() else None


def _starts_with_bar(lines: str) -> bool:
    return any(line.lstrip(" +").startswith(_BARS) for line in split_lines(lines))
