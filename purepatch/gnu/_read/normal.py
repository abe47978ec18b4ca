"""Reads a hunk of a normal diff, which is what `diff` prints when given no options."""

from __future__ import annotations

from ..._hunk import Line
from .cursor import Cursor
from .listing import Listing


def read(cursor: Cursor) -> Listing | None:
    """The hunk at the cursor, if one starts there."""
    if not "0" <= (command := cursor.take())[:1] <= "9":
        cursor.put_back()
        return None
    old_first, rest = cursor.number(command)
    old_count = int(rest[0] != "a")
    if rest[0] == ",":
        old_last, rest = cursor.number(rest[1:])
        old_count = old_last + 1 - old_first
    cursor.check_range(old_first, old_count)
    verb = rest[0]
    new_first, rest = cursor.number(rest[1:])
    new_count = (cursor.number(rest[1:])[0] if rest[0] == "," else new_first) + 1 - new_first
    cursor.check_range(new_first, new_count if new_count else -1)
    old = _side(cursor, "<", "-", old_count)
    if verb == "c" and _take(cursor)[0] != "-":
        raise cursor.error(f"'---' expected at line {cursor.line} of patch")
    new = _side(cursor, ">", "+", new_count - (verb == "d"))
    return Listing(old, new, old_first + (verb == "a"), new_first + (verb == "d"))


def _side(cursor: Cursor, sign: str, mark: str, count: int) -> list[Line]:
    lines = []
    for left in range(count, 0, -1):
        line = _take(cursor)
        if line[:2] not in (sign + " ", sign + "\t"):
            raise cursor.error(
                f"'{sign}' followed by space or tab expected at line {cursor.line} of patch"
            )
        lines.append((mark, cursor.ended(line[2:]) if left == 1 else line[2:]))
    return lines


def _take(cursor: Cursor) -> str:
    if not (line := cursor.take()):
        raise cursor.error(f"unexpected end of file in patch at line {cursor.line}")
    return line
