"""Reads the unified hunks whose counts and lines agree, in one match for each run of changes."""

from __future__ import annotations

import re

from ..._hunk import Address, Hunk
from ..._text import compiled

# Each group is a run of lines without its first prefix. A repeat costs the regex engine time, so
# the usual three lines of context are spelled out, and memory, so it stops at a hundred.
LEAD = r"(?: (.*\n .*\n .*\n(?! )|.*\n(?: .*\n){0,99})|)"
CHANGE = r"(?:-(.*\n(?:-.*\n){0,99})|)(?:\+(.*\n(?:\+.*\n){0,99})|)" + LEAD
_HUNK = r"(@@ -([1-9][0-9]{0,17}),([0-9]{1,18}) \+[0-9]{1,18},([0-9]{1,18}) @@.*)\n" + LEAD + CHANGE
_CLOSED = ("@@", "diff ", "```\n")


def regular_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks from `position` whose extent is in no doubt, and where they end."""
    hunks = []
    match, size = compiled(_HUNK).match, len(text)
    while found := match(text, position):
        header, line, old, new, lead, removed, added, trail = found.groups("")
        if removed == added or old == "0":  # or its number is that of the line before
            break
        lead, trail = lead.replace("\n ", "\n"), trail.replace("\n ", "\n")
        removed, added = removed.replace("\n-", "\n"), added.replace("\n+", "\n")
        hunk = Hunk(lead, removed, added, trail, Address(int(line) - 1, header))
        end = found.end()
        if end == size or text.startswith(_CLOSED, end):
            # Each line has lost one character, which counts them without a pass over the text.
            lines = end - position - len(header) - 1 - len(lead) - len(trail)
            lines -= len(removed) + len(added)
            is_counted = int(old) + added.count("\n") == lines == int(new) + removed.count("\n")
        else:
            end = take_later_changes(hunk, found)
            if hunk.removed == hunk.added or not (end == size or text.startswith(_CLOSED, end)):
                break
            lines = lead.count("\n") + hunk.trail.count("\n")
            is_counted = (
                int(old) - hunk.removed.count("\n") == lines == int(new) - hunk.added.count("\n")
            )
        # With no context after them, the last two lines may be the next file's header.
        if not is_counted or (not hunk.trail and text.find("\n+++ ", position, end) >= 0):
            break
        hunks.append(hunk)
        position = end
    return hunks, position


def is_made_up(hashes: str) -> bool:
    """A model that imitates git's `index` line counts up, as in "1a2b3c4..5d6e7f8"."""
    digits = hashes.encode(errors="replace").translate(None, b"abcdef")
    return len(digits) > 5 and digits in b"01234567890123456789"


def take_later_changes(hunk: Hunk, first: re.Match[str]) -> int:
    """Adds the changes that follow the hunk's `first`, and returns where they end.

    The last three groups of `first` are those of `CHANGE`.
    """
    text, end, groups = first.string, first.end(), first.re.groups
    start = first.start(groups - 2 if hunk.removed else groups - 1) - 1
    olds, news, last = [hunk.removed], [hunk.added], 0
    match = compiled(CHANGE).match
    while hunk.trail and text.startswith(("-", "+"), end):
        found = match(text, end)
        assert found, "every part of the pattern is optional"
        if found.end() == end:
            break
        removed, added, trail = found.groups("")
        olds += (hunk.trail, removed.replace("\n-", "\n"))
        news += (hunk.trail, added.replace("\n+", "\n"))
        hunk.trail, end = trail.replace("\n ", "\n"), found.end()
        last = found.end(2 if added else 1)
    if last:
        hunk.removed, hunk.added, hunk.marked = "".join(olds), "".join(news), text[start:last]
    return end
