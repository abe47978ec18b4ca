"""Turns lines with diff prefixes into hunks, with no step for each line.

`regular_hunks` reads those whose counts and lines agree. `hunk_of` takes any lines, once their
reader has found where they end.
"""

from __future__ import annotations

import re
import sys

from ..._hunk import Address, Hunk
from ..._text import compiled

Counts = tuple[int, int] | None  # of the old and the new lines, as a header states them


def _run_of(sign: str) -> str:
    """The pattern for up to a hundred lines with a sign. Its group lacks the first sign.

    A repeat costs the regex engine time and memory for each line, so the first few are spelled out.
    """
    others = rf"(?:{sign}.*\n){{0,95}}"
    for _ in range(4):
        others = rf"(?:{sign}.*\n{others}|)"
    return rf"(?:{sign}(.*\n{others})|)"


# The usual three lines of context have a group each, since taking spaces off indented code is slow.
# Any other number of them has the fourth.
_CONTEXT = r"(?: (.*\n) (.*\n) (.*\n)(?! )| (.*\n(?: .*\n){0,99})|)"
_CHANGE = _run_of("-") + _run_of(r"\+")
_MORE = r"(?=@@|diff |```\n|\Z|((?s:.)))"  # the next character, unless the hunk plainly ends
_RANGES = r"(@@ -([1-9][0-9]{0,17}),([1-9][0-9]{0,17}) \+[0-9]{1,18},([0-9]{1,18}) @@.*)\n"
# The count in the header of a hunk with the usual context, by the number of its changed lines.
_USUAL_COUNT = [str(6 + changed) for changed in range(101)]


def hunk_pattern(header: str) -> str:
    """For a hunk up to the context after its first change, or else for a later change."""
    pattern = f"(?:{header}{_CONTEXT}|(?=[-+])){_CHANGE}{_CONTEXT}{_MORE}"
    # It is quicker to tell the engine, where that can be said, never to give a line's end back.
    return pattern.replace(r".*\n", r".*+\n") if sys.version_info >= (3, 11) else pattern


_HUNK = hunk_pattern(_RANGES)


def regular_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks from `position` whose extent is in no doubt, and where they end."""
    hunks = []
    match = compiled(_HUNK).match
    while found := match(text, position):
        header, line, old, new, a, b, c, lead, removed, added, x, y, z, trail, more = found.groups()
        if not header:
            break
        lead = f"{a}{b}{c}" if a else lead.replace("\n ", "\n") if lead else ""
        trail = f"{x}{y}{z}" if x else trail.replace("\n ", "\n") if trail else ""
        olds = removed.split("\n-") if removed else ()
        news = added.split("\n+") if added else ()
        hunk = Hunk(lead, "\n".join(olds), "\n".join(news), trail, Address(int(line) - 1, header))
        if a and x and not more:
            if old != _USUAL_COUNT[len(olds)] or new != _USUAL_COUNT[len(news)] or olds == news:
                break
        else:
            if more:
                found, more = take_later_changes(hunk, found, more)
            # With no context after them, the last two lines may be the next file's header.
            if more or (not hunk.trail and "\n+++ " in found[0]) or hunk.removed == hunk.added:
                break
            kept = (3 if a else lead.count("\n")) + hunk.trail.count("\n")
            if int(old) != kept + hunk.removed.count("\n"):
                break
            if int(new) != kept + hunk.added.count("\n"):
                break
        hunks.append(hunk)
        position = found.end()
    return hunks, position


def take_later_changes(hunk: Hunk, found: re.Match[str], more: str) -> tuple[re.Match[str], str]:
    """Adds the changes after the hunk's first, with which `found` ends, and which `more` follows.

    Returns the same two for the last change.
    """
    text, first = found.string, found.re.groups - 6  # the group of the removed lines
    start = found.start(first if hunk.removed else first + 1) - 1
    olds, news, end = [hunk.removed], [hunk.added], 0
    while hunk.trail and more in ("-", "+"):
        later = found.re.match(text, found.end())
        assert later, "any line with a sign matches"
        removed, added, x, y, z, trail, more = later.groups("")[first - 1 :]
        if not (removed or added):  # the line has no newline
            break
        olds += (hunk.trail, removed.replace("\n-", "\n"))
        news += (hunk.trail, added.replace("\n+", "\n"))
        hunk.trail = f"{x}{y}{z}" or trail.replace("\n ", "\n")
        found, end = later, later.end(first + 1 if added else first)
    if end:
        hunk.removed, hunk.added, hunk.marked = "".join(olds), "".join(news), text[start:end]
    return found, more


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


def is_made_up(hashes: str) -> bool:
    """A model that imitates git's `index` line counts up, as in "1a2b3c4..5d6e7f8"."""
    digits = hashes.encode().translate(None, b"abcdef")
    return len(digits) > 5 and b"01234567890123456789".find(digits) >= 0
