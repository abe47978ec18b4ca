"""Invents edits that look like a programmer's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random

from .hunks import indentation

_WORDS = (
    *("budget", "cursor", "deadline", "fallback", "gauge", "journal", "margin", "origin"),
    *("payload", "quota", "region", "sample", "ticket", "upstream", "verdict", "window"),
)
_WITH_BRACES = (".c", ".h", ".cpp", ".go", ".java", ".js", ".jsx", ".rs", ".ts", ".tsx")
_TOKEN = re.compile(r"[^\W\d_]{2,}|\d+")


def word(rng: Random) -> str:
    return rng.choice(_WORDS)


def has_braces(path: str) -> bool:
    return path.endswith(_WITH_BRACES)


def comment(path: str, words: str) -> str:
    return f"{'//' if has_braces(path) else '#'} {words}\n"


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//", "/*", "*", "{/*", "<!--", ";"))


def reworded(rng: Random, line: str) -> str:
    """The line with another name or number in it. Its indentation and ending stay."""
    tokens = list(_TOKEN.finditer(line))
    if not tokens:
        code = line.rstrip("\r\n")
        return f"{code}{' ' * bool(code.strip())}// {word(rng)}{line[len(code) :]}"
    token = rng.choice(tokens)
    if token[0].isdecimal():
        other = str(int(token[0]) + rng.randint(1, 90))
    else:
        other = rng.choice([name for name in _WORDS if name != token[0].lower()])
        other = other.upper() if token[0].isupper() else other
    return line[: token.start()] + other + line[token.end() :]


def invented(rng: Random, lines: Sequence[str], near: int) -> str:
    """A new line in the manner, and at the depth, of those around `near`."""
    around = [line for line in lines[max(0, near - 4) : near + 4] if _TOKEN.search(line)]
    model = rng.choice(around or ["value = 1\n"])
    return indentation(model) + reworded(rng, model.strip()) + "\n"


def revised(rng: Random, lines: Sequence[str], edits: int) -> list[str]:
    """The lines after some replacements, insertions and deletions, anywhere."""
    result = list(lines)
    spots = rng.sample(range(len(lines) + 1), min(edits, len(lines)))
    for at in sorted(spots, reverse=True):
        size, kind = rng.randint(1, 3), rng.random()
        if kind < 0.5 and at < len(result):
            result[at : at + size] = [reworded(rng, line) for line in result[at : at + size]]
        elif kind < 0.8 or at >= len(result):
            result[at:at] = [invented(rng, lines, at) for _ in range(size)]
        else:
            del result[at : at + size]
    return result
