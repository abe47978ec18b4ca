"""The formats. A new one is a module, and a line in `READERS`.

A reader knows nothing of prose, fences, wrappers or the names above an edit. It defines the
parts of this list that its format has:

OPENING                 a pattern for the line that opens an edit, from after its indentation
read(text, start)       the entries of the edit whose line begins at `start`, and where it ends
read_bare(text)         those of a text with no opening, when the caller names the format
IS_FLUSH                true if `read` is to be given an indented edit without its indentation
STRAYS                  for lines that are left of a broken edit: a pattern, and the cause
STRAYS_AFTER            the same, for lines that are prose unless they follow one of its edits
read_call(call)         the entries of a tool call, or none if it is not this format's
ARGUMENTS               the names of the arguments that hold its text

An entry without a path gets the one that the reply gives it.
"""

from __future__ import annotations

import re
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Where two openings match one line, the earlier wins.
READERS = {
    "search-replace": "search_replace",
    "v4a": "v4a",
    "unified": "diff.entries",
    "str-replace": "str_replace",
    "whole-file": "whole_file",
}


@cache
def parts(name: str) -> dict[str, Any]:
    """What each format's reader defines under `name`. Readers load here, on first use."""
    from importlib import import_module

    modules = {format: import_module(f".{path}", __package__) for format, path in READERS.items()}
    return {format: getattr(each, name) for format, each in modules.items() if hasattr(each, name)}


@cache
def openings() -> re.Pattern[str]:
    """Matches a line that opens an edit. `format_of` tells which."""
    each = (f"(?P<_{n}>{pattern})" for n, pattern in enumerate(parts("OPENING").values()))
    return re.compile(rf"(?m)^(?P<indent>[ \t]*)(?![ \t])(?:{'|'.join(each)})")


def format_of(opening: re.Match[str]) -> str:
    return list(parts("OPENING"))[int((opening.lastgroup or "")[1:])]


def opens_another(text: str, position: int, format: str) -> bool:
    """Whether the line at `position` opens, unindented, an edit that is not in `format`."""
    found = openings().match(text, position)
    if found is None or found["indent"] or text.startswith("@@", position):  # two formats have that
        return False
    return format_of(found) != format
