"""Knows an `ed` script (`diff -e`) when it sees one. None is ever applied."""

from __future__ import annotations

import re

from .cursor import Cursor

_COMMAND = r"(?:[0-9]*[ai]|(?:[0-9]+(?:,[0-9]+)?)?(?:[cd]|s/\.//))[ \t]*\n"


def is_command(line: str) -> bool:
    return re.fullmatch(_COMMAND, line) is not None


def pass_over(cursor: Cursor) -> None:
    while is_command(line := cursor.take()):
        if re.search("[aic]", line):  # its text follows
            while cursor.take() not in (".\n", ""):
                pass
    cursor.put_back()
