"""Reads the commonest hunks, in which each line has its prefix, with one match for each change.

Whatever the callers decline here, their general parsers read.
"""

from __future__ import annotations

import re

from .._model import Hunk


def _run(name: str, prefix: str) -> str:
    # A repeat costs the regex engine memory for each line, so it stops at a hundred.
    return rf"(?:{prefix}(?P<{name}>.*\n(?:{prefix}.*\n){{0,99}})|)"


_CHANGE = _run("removed", "-") + _run("added", r"\+") + _run("trail", " ")
BODY = _run("lead", " ") + _CHANGE
_NEXT_CHANGE = re.compile("(?=[-+])" + _CHANGE)


def hunk_from(
    lead: str, removed: str, added: str, trail: str, start: int | None, header: str
) -> Hunk:
    """From the groups of `BODY`, each of which lacks its first prefix."""
    return Hunk(
        lead.replace("\n ", "\n"),
        removed.replace("\n-", "\n"),
        added.replace("\n+", "\n"),
        trail.replace("\n ", "\n"),
        start,
        header,
    )


def extend(hunk: Hunk, first: re.Match[str]) -> int:
    """Takes in the changes that follow the hunk's `first`, and returns where they end."""
    text, last = first.string, first
    start = first.start("removed" if hunk.removed else "added") - 1
    olds, news = [hunk.removed], [hunk.added]
    while hunk.trail and (found := _NEXT_CHANGE.match(text, last.end())) and found[0]:
        removed, added, trail = found.groups("")
        olds += (hunk.trail, removed.replace("\n-", "\n"))
        news += (hunk.trail, added.replace("\n+", "\n"))
        hunk.trail, last = trail.replace("\n ", "\n"), found
    if last is not first:
        hunk.removed, hunk.added = "".join(olds), "".join(news)
        hunk.marked = text[start : max(last.end("removed"), last.end("added"))]
    return last.end()
