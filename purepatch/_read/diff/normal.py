"""Reads a hunk of a normal diff, which is what `diff` prints when given no options."""

from __future__ import annotations

from ..._hunk import Hunk
from .cursor import Cursor, numbered_hunk

_RANGE = r"([0-9]{1,18})(?:,([0-9]{1,18}))?"
_COMMAND = rf"{_RANGE}([acd]){_RANGE}[ \t]*\r?$"


def read_hunk(cursor: Cursor) -> Hunk | None:
    """The hunk at the cursor, if one starts there."""
    found = cursor.take_if(_COMMAND)
    if not found:
        return None
    old_first, old_last, verb, new_first, new_last = found.groups()
    lines = [] if verb == "a" else _side(cursor, "<", old_first, old_last)
    if verb == "c" and not cursor.take().startswith("-"):
        raise cursor.error("'---' was expected here, by the hunk's line numbers")
    lines += [] if verb == "d" else _side(cursor, ">", new_first, new_last)
    return numbered_hunk(lines, int(old_first), int(new_first))


def _side(cursor: Cursor, mark: str, first: str, last: str | None) -> list[str]:
    lines = []
    for _ in range(int(first), int(last or first) + 1):
        line = cursor.take()
        if line[:2] not in (mark + " ", mark + "\t", mark + "\n"):
            raise cursor.error(f"a '{mark}' line was expected here, by the hunk's line numbers")
        lines.append(("-" if mark == "<" else "+") + (line[2:] or "\n"))
    if not lines:
        raise cursor.error("the hunk's range of lines runs backwards")
    lines[-1] += cursor.take_marker()
    return lines
