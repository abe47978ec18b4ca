"""Turns lines with diff prefixes into a hunk, by passes over the whole text."""

from __future__ import annotations

import re

from ..._hunk import Address, Hunk

Counts = tuple[int, int] | None  # of the old and the new lines, as a header states them


def hunk_of(body: str, address: Address) -> Hunk:
    """Each line of `body` ends in a newline and starts with a space, a sign or a backslash."""
    body = "\n" + body
    old_open = new_open = False  # that side's last line has no newline
    if "\n\\" in body:
        old_open, new_open = _lacks_newline(body, " -"), _lacks_newline(body, " +")
        body = re.sub(r"\n\\.*", "", body)
    signs = [at for at in (body.find("\n-"), body.find("\n+")) if at >= 0]
    first = min(signs, default=len(body) - 1)
    last = body.find("\n", max(body.rfind("\n-"), body.rfind("\n+")) + 1) if signs else first
    lead, core, trail = _bare(body[:first]), body[first:last], _bare(body[last:-1])
    removed = _bare(re.sub(r"\n\+.*", "", core).replace("\n-", "\n "))
    added = _bare(re.sub(r"\n-.*", "", core).replace("\n+", "\n "))
    if not trail:
        removed, added = removed[:-1] if old_open else removed, added[:-1] if new_open else added
    hunk = Hunk(lead, removed, added, trail[:-1] if old_open and new_open else trail, address)
    if "\n " in core or core.rfind("\n-") > core.find("\n+") >= 0:
        hunk.marked = core[1:] + "\n"
    return hunk


def counts_of(body: str) -> tuple[int, int]:
    body = "\n" + body
    lines = body.removesuffix("\n").count("\n") - body.count("\n\\")
    return lines - body.count("\n+"), lines - body.count("\n-")


def _bare(lines: str) -> str:
    """Lines that each open with a newline and a space, as lines that each close with a newline."""
    return lines.replace("\n ", "\n")[1:] + "\n" if lines else ""


def _lacks_newline(body: str, prefixes: str) -> bool:
    last = max(body.rfind("\n" + prefix) for prefix in prefixes)
    return last >= 0 and body.startswith("\n\\", body.find("\n", last + 1))
