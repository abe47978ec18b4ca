"""Turns lines with diff prefixes into a hunk, by passes over the whole text."""

from __future__ import annotations

import re

from ..._hunk import Address, Hunk

Counts = tuple[int, int] | None  # of the old and the new lines, as a header states them

_ADDED = re.compile(r"\n\+.*")
_REMOVED = re.compile(r"\n-.*")
_CONTEXT = re.compile(r"\n[^-+]")


def hunk_of(body: str, address: Address) -> Hunk:
    """Each line of `body` ends in a newline and starts with a space, a sign or a backslash."""
    body = "\n" + body
    old_open = new_open = False
    if "\n\\" in body:
        old_open, new_open = _lacks_newline(body, " -"), _lacks_newline(body, " +")
        body = re.sub(r"\n\\.*", "", body)
    signs = [at for at in (body.find("\n-"), body.find("\n+")) if at >= 0]
    first = min(signs, default=len(body) - 1)
    last = body.find("\n", max(body.rfind("\n-"), body.rfind("\n+")) + 1) if signs else first
    core = body[first:last]
    hunk = Hunk(
        _bare(body[:first]),
        _bare(_ADDED.sub("", core).replace("\n-", "\n ")),
        _bare(_REMOVED.sub("", core).replace("\n+", "\n ")),
        _bare(body[last:-1]),
        address,
    )
    if _CONTEXT.search(core) or core.rfind("\n-") > core.find("\n+") >= 0:
        hunk.marked = core[1:] + "\n"
    if hunk.trail:
        hunk.trail = hunk.trail[:-1] if old_open and new_open else hunk.trail
    else:
        hunk.removed = hunk.removed[:-1] if old_open else hunk.removed
        hunk.added = hunk.added[:-1] if new_open else hunk.added
    return hunk


def counts_of(body: str) -> tuple[int, int]:
    body = "\n" + body
    lines = body.count("\n") - (body[-1] == "\n") - body.count("\n\\")
    return lines - body.count("\n+"), lines - body.count("\n-")


def with_blank_context(body: str) -> str:
    """An empty line is a context line that lost its space."""
    return (
        re.sub(r"(?m)^(?=\r?\n)", " ", body)
        if "\n\n" in "\n" + body or "\n\r" in "\n" + body
        else body
    )


def _bare(lines: str) -> str:
    """Lines that each open with a newline and a space, as lines that each close with a newline."""
    return lines.replace("\n ", "\n")[1:] + "\n" if lines else ""


def _lacks_newline(body: str, prefixes: str) -> bool:
    last = max(body.rfind("\n" + prefix) for prefix in prefixes)
    return last >= 0 and body.startswith("\n\\", body.find("\n", last + 1))
