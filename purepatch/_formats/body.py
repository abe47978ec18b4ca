"""Turns lines with diff prefixes into a hunk, by passes over the whole text."""

from __future__ import annotations

import re

from .._model import Hunk

_ADDED = re.compile(r"\n\+.*")
_REMOVED = re.compile(r"\n-.*")
_CONTEXT = re.compile(r"\n[^-+]")


def hunk_of(body: str, start: int | None, header: str) -> Hunk:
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
        start,
        header,
    )
    if _CONTEXT.search(core) or core.rfind("\n-") > core.find("\n+") >= 0:
        hunk.marked = core[1:] + "\n"
    if hunk.trail:
        hunk.trail = hunk.trail[:-1] if old_open and new_open else hunk.trail
    else:
        hunk.removed = hunk.removed[:-1] if old_open else hunk.removed
        hunk.added = hunk.added[:-1] if new_open else hunk.added
    hunk.is_plain = (
        bool(hunk.lead or hunk.removed or hunk.trail)
        and start is not None
        and hunk.removed != hunk.added
        and not (old_open or new_open)
    )
    return hunk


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
