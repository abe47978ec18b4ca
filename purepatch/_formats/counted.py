"""Reads a unified hunk as GNU patch does: the counts end it."""

from __future__ import annotations

import re

from .._model import Hunk
from .body import hunk_of
from .cursor import Cursor

_RANGES = r"@@ -(\d{1,18})(?:,(\d{1,18}))? ?\+(\d{1,18})(?:,(\d{1,18}))? ?@(?:@( .*))?"


def read_hunk(cursor: Cursor) -> Hunk | None:
    """The hunk at the cursor, if one starts there."""
    header = cursor.take_if(r"@@ -.*")
    if not header:
        return None
    found = re.match(_RANGES, header[0], re.ASCII)
    if not found:
        raise cursor.error("malformed hunk header")
    old_start, old_left, new_start, new_left = (int(n or 1) for n in found.groups()[:4])
    lines = []
    while old_left or new_left:
        line = cursor.take_in_hunk(new_left)
        if line[0] in "\t\n":
            line = " " + line
        elif line[0] == "=":
            line = " " + line[1:]
        old_left -= line[0] != "+"
        new_left -= line[0] != "-"
        if line[0] not in " -+" or old_left < 0 or new_left < 0:
            raise cursor.error("this line does not fit the hunk's counts")
        if not (new_left if line[0] == "+" else old_left):
            line += cursor.take_marker()
        lines.append(line)
    return numbered_hunk(cursor, lines, old_start, new_start, found[5] or "")


def numbered_hunk(
    cursor: Cursor, lines: list[str], old_start: int, new_start: int, heading: str = ""
) -> Hunk:
    """The hunk of unified `lines`, each followed by its no-newline marker if it has one.

    The starts are as a unified header has them: for an empty side, the line before.
    """
    signs = [line[0] for line in lines]
    old_count, new_count = len(signs) - signs.count("+"), len(signs) - signs.count("-")
    if cursor.as_gnu and signs.count(" ") == len(signs):
        raise cursor.error("the hunk changes nothing")
    header = f"@@ -{old_start},{old_count} +{new_start},{new_count} @@{heading}"
    hunk = hunk_of("".join(lines), max(old_start - bool(old_count), 0), header)
    if cursor.as_gnu and hunk.lead and lines[hunk.lead.count("\n") - 1].endswith("\n\\\n"):
        hunk.lead = hunk.lead[:-1]  # the file's last line, with lines added after it
    return hunk
