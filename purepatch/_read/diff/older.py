"""Reads one file's entry of a context or normal diff, leaving none of its lines unread."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._hunk import Hunk
from . import context, normal
from .cursor import Cursor
from .names import QUOTED

_CONTEXT_NAMES = r"\*\*\* (.*)\n--- (.*)\n"
_NAME = rf"({QUOTED}|[^-\s]\S*)"
# A normal diff has no header of its own. `diff -r` echoes its command, and CVS writes an index.
_NORMAL_NAMES = (rf"diff (?:-\S+ |'-.*?' )*{_NAME} {_NAME}\n\Z", r"Index: ((.*))\n")
_PREAMBLE = (
    r"(?m)^(?:Index: .*\n(?:=+\n(?:(?:RCS file:|retrieving) .*\n)*)?(?:diff .*\n)?|diff .*\n)\Z"
)
_LONGEST_PREAMBLE = 20_000
# What may not follow the last hunk: more of its lines, or the start of one that was cut off.
_SURPLUS = {
    "context": r"(?:- |  )[ \t]*\S|\s*(?:^[!+][ \t]|^-[ \t].*\n[-!+ ] "
    r"|^\*\*\* .*\n(?:--- .*\n?)?\Z)",
    "normal": r"---\n[<>]|\s*^(?:[<>](?![A-Za-z/!<]|>>)|\d+(?:,\d+)?[acd][\d,]*$)",
}


def read_entry(text: str, start: int, kind: str) -> tuple[re.Match[str] | None, list[Hunk], int]:
    """The old and new names, as groups 1 and 2, if there are any; the hunks; and their end."""
    if kind == "context":
        names = re.compile(_CONTEXT_NAMES).match(text, start)
        cursor, read_hunk = Cursor(text, names.end() if names else start), context.read_hunk
    else:
        names = _normal_names(text, start)
        cursor, read_hunk = Cursor(text, start), normal.read_hunk
    hunks = []
    while hunk := read_hunk(cursor):
        hunks.append(hunk)
    if not hunks:
        raise unreadable(f"this is not a well-formed hunk of a {kind} diff", text, cursor.position)
    if surplus := re.compile(_SURPLUS[kind], re.M).match(text, cursor.position):
        why = "this line is in no hunk, by the line numbers of the one before it"
        raise unreadable(why, text, surplus.end() - 1)
    return names, hunks, cursor.position


def _normal_names(text: str, start: int) -> re.Match[str] | None:
    preamble = re.compile(_PREAMBLE).search(text, max(start - _LONGEST_PREAMBLE, 0), start)
    if not preamble:
        return None
    for pattern in _NORMAL_NAMES:
        if names := re.match(pattern, preamble[0]):
            return names
    raise unreadable("cannot tell which file this names; use `diff -u`", text, preamble.start())
