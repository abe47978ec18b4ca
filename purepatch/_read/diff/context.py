"""Reads a hunk of a context diff (`diff -c`), which lists the old lines and then the new."""

from __future__ import annotations

from ..._hunk import Hunk
from .cursor import Cursor, numbered_hunk

_RANGE = r" ([0-9]{1,18})(?:,([0-9]{1,18}))?(?![0-9,])"
_OLD, _NEW = r"\*\*\*" + _RANGE, "---" + _RANGE
_MISCOUNTED = "the hunk's lines do not fit its line numbers"


def read_hunk(cursor: Cursor) -> Hunk | None:
    """The hunk at the cursor, if one starts there."""
    stars = cursor.take_if(r"\*{8,}( .*)?")
    if not stars:
        return None
    old_start, old_count = _range(cursor, _OLD)
    old = [] if _comes_next(cursor, _NEW) else _side(cursor, old_count, "-")
    new_start, new_count = _range(cursor, _NEW)
    # A side with no changes of its own is left out: it is the other's context.
    kept = [line for line in old if line[0] == " "]
    is_given = not old or any(line[0] == "!" for line in old) or new_count > max(len(kept), 1)
    is_given = is_given or (new_count > len(kept) and _comes_next(cursor, r"\+[ \t\n]"))
    new = _side(cursor, new_count, "+") if is_given or _repeats(cursor, kept) else kept
    old = old or [line for line in new if line[0] == " "]
    for side, count in ((old, old_count), (new, new_count)):
        if len(side) != count and (side or count != 1):  # one number may be the line before
            raise cursor.error(_MISCOUNTED)
    return numbered_hunk(_merged(cursor, old, new), old_start, new_start, stars[1] or "")


def _range(cursor: Cursor, pattern: str) -> tuple[int, int]:
    found = cursor.take_if(pattern)
    if not found:
        cursor.take()
        raise cursor.error("a range such as '*** 1,5 ****' or '--- 1,5 ----' was expected here")
    first, last = int(found[1]), int(found[2] or found[1])
    if last < first:
        return last, 0
    return first, last - first + 1 if last else 0


def _comes_next(cursor: Cursor, pattern: str) -> bool:
    start = cursor.position
    found = cursor.take_if(pattern)
    cursor.position = start
    return found is not None


def _repeats(cursor: Cursor, kept: list[str]) -> bool:
    """Whether the new side is written out though it adds nothing, as it is in a reject file."""
    return bool(kept) and _comes_next(cursor, r" [ \t]")


def _side(cursor: Cursor, count: int, sign: str) -> list[str]:
    """The lines, each with a prefix of one character."""
    lines = []
    for _ in range(count):
        line = cursor.take_in_hunk()
        if line[0] in "\t\n":  # context that lost its spaces
            line = "  " + line
        if line[0] not in (" ", "!", sign) or line[1] not in " \t\n":
            raise cursor.error(_MISCOUNTED)
        lines.append(line[0] + (line[2:] or "\n"))
    if lines:
        lines[-1] += cursor.take_marker()
    return lines


def _merged(cursor: Cursor, old: list[str], new: list[str]) -> list[str]:
    """The two sides as the lines of a unified hunk."""
    lines = []
    olds, news = old[::-1], new[::-1]
    while olds or news:
        if olds and olds[-1][0] != " ":
            lines.append("-" + olds.pop()[1:])
        elif news and news[-1][0] != " ":
            lines.append("+" + news.pop()[1:])
        elif olds and news and olds[-1] == news[-1]:
            lines.append(olds.pop())
            news.pop()
        else:
            raise cursor.error("the old and new sides of this hunk do not have the same context")
    return lines
