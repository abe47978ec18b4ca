"""Reads diffs: unified, git, context and normal, as tools and as models write them.

This file reads the usual entry, which changes lines and has true counts. `entries` reads any other.
"""

from __future__ import annotations

import re

from ..._hunk import Address, Hunk
from ..._limits import MAX_FILES
from ..._model import FilePatch
from ..._text import compiled
from ..marks import loaded

# The groups hold lines without their first prefix. The usual three lines of context have a group
# each, since taking spaces off indented code is slow. Any other number of them has the fourth.
# A repeat costs the regex engine memory for each line, so it stops at a hundred.
CONTEXT = r"(?: (.*\n) (.*\n) (.*\n)(?! )| (.*\n(?: .*\n){0,99})|)"
_REMOVED = r"(?:-(.*\n(?:-.*\n(?:-.*\n){0,98}|))|)"
_ADDED = r"(?:\+(.*\n(?:\+.*\n(?:\+.*\n){0,98}|))|)"
_MORE = r"(?=@@|diff |```\n|\Z|((?s:.)))"  # the next character, unless the hunk plainly ends
CHANGE = _REMOVED + _ADDED + CONTEXT + _MORE
_RANGES = r"(@@ -([1-9][0-9]{0,17}),([1-9][0-9]{0,17}) \+[0-9]{1,18},([0-9]{1,18}) @@.*)\n"
_HUNK = _RANGES + CONTEXT + CHANGE
# The last branch has no group. It is any other header that a tool writes.
_HEADER = (
    r"diff --git a/([^\0- \\\"]+) b/\1\nindex ([0-9a-f]+)\.\.([0-9a-f]+) 100(644|755)\n"
    r"--- (a/\1)\n\+\+\+ (b/\1)\n"
    r"|--- ([^\0- \"]+)(?<!/dev/null)(?<!SEARCH)\n\+\+\+ ([^\0- \"]+)(?<!/dev/null)\n"
    r"|diff --git a/.*[^\r\n]\n|--- (?!SEARCH).*[^\r\n]\n\+\+\+ "
)


def read_run(text: str, position: int, is_closed: bool = False) -> tuple[list[FilePatch], int]:
    """The entries from `position`, for as long as a header follows the last hunk; and their end.

    With `is_closed`, a wrapper shows that the text has not been cut off.
    """
    files: list[FilePatch] = []
    match, size = compiled(_HEADER).match, len(text)
    while position < size and (header := match(text, position)) and len(files) <= MAX_FILES:
        _, old_hash, new_hash, mode, old, new, bare_old, bare_new = header.groups()
        hunks, end = regular_hunks(text, header.end()) if old or bare_old else ([], 0)
        if not hunks or (end < size and text[end] == "@"):
            more, end = loaded("diff.entries").read(text, position, is_closed)
            files += more
        elif old:
            files.append(file := FilePatch(old, new, hunks))
            file.prefix_depth, file.has_exact_names = 1, True
            file.is_from_git = not is_made_up(old_hash + new_hash)
            file.old_mode = file.new_mode = 0o100644 if mode == "644" else 0o100755
        else:
            files.append(FilePatch(bare_old, bare_new, hunks))
        position = end
    return files, position


def read(text: str, start: int, is_closed: bool) -> tuple[list[FilePatch], int]:
    """As `read_run`, where a line is known to open an entry of some kind."""
    files, end = read_run(text, start, is_closed)
    return (files, end) if end > start else loaded("diff.entries").read(text, start, is_closed)


def regular_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks from `position` whose extent is in no doubt, and where they end."""
    hunks = []
    match = compiled(_HUNK).match
    while found := match(text, position):
        header, line, old, new, a, b, c, lead, removed, added, x, y, z, trail, more = found.groups()
        lead = f"{a}{b}{c}" if a else lead.replace("\n ", "\n") if lead else ""
        trail = f"{x}{y}{z}" if x else trail.replace("\n ", "\n") if trail else ""
        olds = removed.split("\n-") if removed else ()
        news = added.split("\n+") if added else ()
        hunk = Hunk(lead, "\n".join(olds), "\n".join(news), trail, Address(int(line) - 1, header))
        if a and x and not more:
            old_count, new_count = 6 + len(olds), 6 + len(news)
        else:
            if more:
                found, more = take_later_changes(hunk, found, more)
            # With no context after them, the last two lines may be the next file's header.
            if more or (not hunk.trail and "\n+++ " in found[0]):
                break
            kept = (3 if a else lead.count("\n")) + hunk.trail.count("\n")
            old_count, new_count = kept + hunk.removed.count("\n"), kept + hunk.added.count("\n")
        if old_count != int(old) or new_count != int(new) or hunk.removed == hunk.added:
            break
        hunks.append(hunk)
        position = found.end()
    return hunks, position


def take_later_changes(hunk: Hunk, found: re.Match[str], more: str) -> tuple[re.Match[str], str]:
    """Adds the changes after the hunk's first, with which `found` ends, and which `more` follows.

    Returns the same two for the last change.
    """
    text = found.string
    start = found.start(found.re.groups - (6 if hunk.removed else 5)) - 1
    olds, news, end = [hunk.removed], [hunk.added], 0
    while hunk.trail and more in ("-", "+"):
        later = compiled(CHANGE).match(text, found.end())
        assert later, "every part of the pattern is optional"
        removed, added, x, y, z, trail, more = later.groups("")
        if not (removed or added):  # the line has no newline
            break
        olds += (hunk.trail, removed.replace("\n-", "\n"))
        news += (hunk.trail, added.replace("\n+", "\n"))
        hunk.trail = f"{x}{y}{z}" or trail.replace("\n ", "\n")
        found, end = later, later.end(2 if added else 1)
    if end:
        hunk.removed, hunk.added, hunk.marked = "".join(olds), "".join(news), text[start:end]
    return found, more


def is_made_up(hashes: str) -> bool:
    """A model that imitates git's `index` line counts up, as in "1a2b3c4..5d6e7f8"."""
    digits = hashes.encode("ascii", "replace").translate(None, b"abcdef")
    return len(digits) > 5 and digits in b"01234567890123456789"
