"""What a line opens, and how far its block reaches. No language is known: this goes by layout."""

from __future__ import annotations

import re
from functools import lru_cache

_OPENING = re.compile(r"\[|#{1,6}(?= )|[ \t]*")
_CONTROL = r"[}\s]*(?:if|elif|else|for|while|try|except|catch|finally|with|switch)\b"
_DEFINITION = (
    r"(?!(?:return|await|raise|yield|new|assert|case)\b)"
    r"(?:func \(.*?\) |(?:[\w<>\[\]*&]+ )+)[*&]*\w+(?:::\w+)*(?=[(<]|:$| ?\{$)"
)


def block_end(text: str, start: int, limit: int) -> int:
    """Where the block that the line at `start` opens ends, or `limit` if that comes first."""
    opening = _OPENING.match(text, start)
    assert opening
    found = _sibling(opening[0]).search(text, start, limit)
    return found.start() + 1 if found else limit


@lru_cache
def _sibling(opening: str) -> re.Pattern[str]:
    if opening == "[":
        return re.compile(r"\n\[")
    if opening[:1] == "#":
        return re.compile(rf"\n#{{1,{len(opening)}}} ")
    return re.compile(rf"\n[ \t]{{0,{len(opening)}}}[-\w$@\"'<]")


def is_control(key: str) -> bool:
    """Whether a line opens a branch or a loop, which has no name of its own."""
    return re.match(_CONTROL, key) is not None


def defined_name(key: str) -> str:
    """A definition's line up to the end of its name, such as `def run`; empty for other lines."""
    found = None if is_control(key) else re.match(_DEFINITION, key[:200])
    return found[0] if found else ""
