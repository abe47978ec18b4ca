"""Reads a hunk of a unified diff. Its counts end it."""

from __future__ import annotations

from ..._hunk import Line
from .cursor import Cursor
from .listing import Listing

_MISSING_BLANKS = 3  # a mailer may have trimmed this many from the end
_BAD_HEADER = "malformed hunk header"


def read(cursor: Cursor) -> Listing | None:
    """The hunk at the cursor, if one starts there."""
    if not (header := cursor.take()).startswith("@@ -"):
        cursor.put_back()
        return None
    old_first, old_count, rest = _range(cursor, header[4:], "+")
    new_first, new_count, rest = _range(cursor, rest, "@")
    old: list[Line] = []
    new: list[Line] = []
    start = cursor.line + 1
    while len(old) < old_count or len(new) < new_count:
        if not (line := cursor.take()):
            if new_count - len(new) > _MISSING_BLANKS:
                raise cursor.cut_off()
            line = cursor.last = " \n"
        mark, text = (" ", line) if line[0] in "\t\n" else (line[0].replace("=", " "), line[1:])
        if mark not in " -+":
            raise cursor.malformed("this line does not fit the hunk's counts")
        for side, count, other in ((old, old_count, "+"), (new, new_count, "-")):
            if mark != other:
                if len(side) == count:
                    raise cursor.malformed("this line does not fit the hunk's counts")
                line = cursor.ended(text) if len(side) + 1 == count else text
                side.append((mark, line))
                text = line
    heading = rest[1:-1] if rest.startswith("@ ") else ""
    listing = Listing(old, new, old_first, new_first, heading)
    if all(mark == " " for mark, _ in old + new):
        if not old:  # GNU patch then quotes a line of its own making
            cursor.last = f"--- {new_first},{new_first - 1} ----\n"
        raise cursor.malformed("the hunk changes nothing")
    listing.line = start
    return listing


def _range(cursor: Cursor, text: str, sign_after: str) -> tuple[int, int, str]:
    first, text = cursor.number(text)
    count, text = cursor.number(text[1:]) if text[0] == "," else (1, text)
    cursor.check_range(first, count)
    if text[0] != sign_after:
        raise cursor.malformed(_BAD_HEADER)
    return first + (not count), count, text[1:]
