"""`--include` and `--exclude`, with the patterns of `git apply`."""

from __future__ import annotations

import re
import string
from collections.abc import Sequence
from functools import cache

from ._text import encode

_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_CHARACTER = r"\\.|[^\\]"
# One member of a set: a class such as `[:digit:]`, a character, or a range such as `a-z`.
_MEMBER = rf"(?s)\[:([^\]]*):\]|({_CHARACTER})(?:-(?!\])({_CHARACTER}))?"
_NOTHING = "(?!)"  # what a malformed pattern matches


def why_left_out(rules: Sequence[tuple[str, str]], path: str) -> str:
    """Empty for a path that is to be patched. A rule is a flag and its pattern.

    The first rule that matches decides. If none does, any `--include` leaves the path out.
    """
    for flag, glob in rules:
        if _compiled(glob).fullmatch(_as_bytes(path)):
            return f"it matches {flag} {glob}" if flag == "--exclude" else ""
    return "it matches no --include" if "--include" in dict(rules) else ""


def _as_bytes(text: str) -> str:
    """Git's `?` matches one byte."""
    return encode(text).decode("latin-1")


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    """Unlike a shell's, `*` and `?` match a slash too."""
    glob, at = _as_bytes(glob), 0
    pieces = [""]  # between the stars
    while at < len(glob):
        character, at = glob[at], at + 1
        if character == "*":
            pieces.append("")
        elif character == "[":
            members, at = _bracket(glob, at)
            pieces[-1] += members
        elif character == "\\":
            pieces[-1] += re.escape(glob[at : at + 1]) or _NOTHING
            at += 1
        else:
            pieces[-1] += "." if character == "?" else re.escape(character)
    # Backtracking could take for ever. `(?=(?P<p>.*?x))(?P=p)` takes the first `x`, and no other.
    middle = [rf"(?=(?P<p{n}>.*?{piece}))(?P=p{n})" for n, piece in enumerate(pieces[1:-1])]
    last = ".*" + pieces[-1] if len(pieces) > 1 else ""
    return re.compile(pieces[0] + "".join(middle) + last, re.DOTALL)


def _bracket(glob: str, at: int) -> tuple[str, int]:
    """The set whose members start at `at`, and where the pattern goes on."""
    negation = "^" if glob.startswith(("!", "^"), at) else ""
    at, members = at + len(negation), ""
    while not (members and glob[at : at + 1] == "]"):
        found = re.compile(_MEMBER).match(glob, at)
        if found is None or (found[1] is not None and found[1] not in _CLASSES):
            return _NOTHING, len(glob)
        name, low, high = found.groups()
        if name:
            members += _CLASSES[name]
        else:  # a range that runs backwards still holds its first character
            members += f"{re.escape(low[-1])}-{re.escape(max(low[-1], (high or low)[-1]))}"
        at = found.end()
    return f"[{negation}{members}]", at + 1
