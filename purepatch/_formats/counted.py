"""Reads unified hunks as GNU patch does: the counts end a hunk."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._model import Hunk
from .._text import line_end
from .body import hunk_of

_HEADER = re.compile(r"@@ -(\d{1,18})(?:,(\d{1,18}))? ?\+\d{1,18}(?:,(\d{1,18}))? ?@.*")
_MISSING_BLANKS = 3  # a mailer may have trimmed this many from the end


def read_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks that follow one another from `position`, and where they end."""
    hunks = []
    while text.startswith("@@ -", position) and text.find("\n", position) >= 0:
        found = _HEADER.match(text, position)
        if not found:
            raise unreadable("malformed hunk header", text, position)
        line, old_count, new_count = map(int, found.groups("1"))
        body, position = _body(text, found.end() + 1, old_count, new_count)
        if not re.search(r"(?m)^[-+]", body):
            raise unreadable("malformed patch: the hunk changes nothing", text, position - 1)
        hunks.append(hunk_of(body, line - bool(old_count), found[0]))
    return hunks, position


def _body(text: str, position: int, old_left: int, new_left: int) -> tuple[str, int]:
    lines = []
    while old_left or new_left:
        end = text.find("\n", position) + 1
        if end:
            line = text[position:end]
        elif new_left <= _MISSING_BLANKS:
            line, end = " \n", position
        else:
            raise unreadable("the patch ends in the middle of a hunk", text, position)
        if line[0] == "#":
            position = end
            continue
        if line[0] in "\t\n":
            line = " " + line
        elif line[0] == "=":
            line = " " + line[1:]
        old_left -= line[0] != "+"
        new_left -= line[0] != "-"
        if line[0] not in " -+" or old_left < 0 or new_left < 0:
            raise unreadable(
                "malformed patch: this line does not fit the hunk's counts", text, position
            )
        lines.append(line)
        position = end
        side_is_done = (line[0] != "+" and not old_left) or (line[0] != "-" and not new_left)
        if side_is_done and text.startswith("\\", position):
            lines.append("\\\n")
            position = line_end(text, position)
    return "".join(lines), position
