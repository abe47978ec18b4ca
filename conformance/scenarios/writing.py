"""Hunks in the words of each format."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..case import Format
from . import hunks
from .hunks import Hunk

AIDER = ("<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE")


def patch(format: Format, files: Sequence[tuple[str, Sequence[Hunk]]]) -> str:
    if format == "unified":
        return "".join(hunks.unified(path, sent) for path, sent in files)
    if format == "v4a":
        return envelope("".join(update(path, sent) for path, sent in files))
    return "\n".join(f"{path}\n{block(hunk)}" for path, sent in files for hunk in sent)


def block(hunk: Hunk, markers: Sequence[str] = AIDER) -> str:
    opening, divider, closing = markers
    return f"{opening}\n{''.join(hunk.old)}{divider}\n{''.join(hunk.new)}{closing}\n"


def roo_block(hunk: Hunk, line: int) -> str:
    return block(hunk, (f"{AIDER[0]}\n:start_line:{line}\n-------", *AIDER[1:]))


def envelope(sections: str) -> str:
    return f"*** Begin Patch\n{sections}*** End Patch\n"


def chunks(sent: Sequence[Hunk]) -> str:
    return "".join(f"@@\n{hunk.body()}" for hunk in sent)


def update(path: str, sent: Sequence[Hunk]) -> str:
    return f"*** Update File: {path}\n{chunks(sent)}"


def creation(format: Format, path: str, lines: Sequence[str]) -> str:
    """The part of a patch that makes a new file. V4A's still needs its envelope."""
    hunk = Hunk(0, tuple(("+", line) for line in lines))
    if format == "unified":
        return hunks.unified(path, [hunk]).replace(f"a/{path}", "/dev/null", 1)
    if format == "v4a":
        return f"*** Add File: {path}\n{hunk.body()}"
    return f"{path}\n{block(hunk)}"


def fenced(text: str, language: str = "") -> str:
    """In a fence that is longer than any inside."""
    fence = "`" + max(["``", *re.findall("```+", text)], key=len)
    return f"{fence}{language}\n{text}{fence}\n"


def whole_in_fence(path: str, text: str) -> str:
    return f"{path}\n{fenced(text)}"


def whole_in_tags(path: str, text: str) -> str:
    return f"<write_to_file>\n<path>{path}</path>\n<content>\n{text}</content>\n</write_to_file>\n"
