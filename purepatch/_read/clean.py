"""Shortcuts for a patch with nothing around it and no fault in it, as most are.

Each gives what the general reader would, or else nothing. They spare a clean patch the time to
load that reader and to compile its patterns.
"""

from __future__ import annotations

import re

from .._hunk import NOWHERE, ONWARD, Address, Hunk, Onward
from .._limits import MAX_FILES
from .._model import FilePatch
from .._text import compiled

# Each group is a run of lines without its first prefix. A repeat costs the regex engine memory
# for each line, so it stops at a hundred.
_LEAD, _REMOVED, _ADDED, _TRAIL = (
    rf"(?:{prefix}(?P<{name}>.*\n(?:{prefix}.*\n){{0,99}})|)"
    for name, prefix in (("lead", " "), ("removed", "-"), ("added", r"\+"), ("trail", " "))
)
_CHANGE = _REMOVED + _ADDED + _TRAIL
_NAMES = (
    r"diff --git a/([^\s\\\"]+) b/\1\nindex (\w+)\.\.(\w+) (100644|100755)\n"
    r"--- (a/\1)\n\+\+\+ (b/\1)\n"
    r"|--- ([^\s\"]+)(?<!/dev/null)(?<!SEARCH)\n\+\+\+ ([^\s\"]+)(?<!/dev/null)\n"
)
_HUNK = r"(@@ -([1-9][0-9]{0,17}),[0-9]{1,18} \+[0-9]{1,18},[0-9]{1,18} @@.*)\n" + _LEAD + _CHANGE
_OTHER_NAMES = r"diff --git a/.*[^\r]\n|--- (?!SEARCH).*[^\r]\n\+\+\+ "
_CHUNK = r"(?:\*\*\* Update File: ([^\s`]+)\n|)@@(?: ( *[^-.@\s].*)(?<![@\r])|)\n" + _LEAD + _CHANGE
_V4A_MARKER = r"\*\*\* (?:\w+ (?:File|Patch)|Move to|End of|Environment)"
_BLOCK_HEAD = r"(?:```\n)?\n*(?:(\w[\w./-]*\.\w+)\n)?(?:```\w*\n)?"
_MARKER = (
    r"\n[ \t]*(?=[-<=>+:\\])(?:===|[-<]{3,} ?SEARCH|[>+]{3,} ?REPLACE|-{7}\n|:\w+_line:|\\[-<=>:])"
)
_CLOSED = ("@@", "diff ")
_BEGIN = "*** Begin Patch\n"


def read(text: str) -> list[FilePatch]:
    if text.startswith(("--- ", "diff --git ")):
        return _diff(text)
    if text.startswith("*** Begin Patch\n*** Update File: "):
        return _envelope(text)
    if text.endswith((">>>>>>> REPLACE\n", ">>>>>>> REPLACE\n```\n")):
        return _blocks(text)
    return []


def _diff(text: str) -> list[FilePatch]:
    files: list[FilePatch] = []
    position = 0
    while position < len(text) and len(files) <= MAX_FILES:
        header = compiled(_NAMES).match(text, position)
        hunks, end = regular_hunks(text, header.end()) if header else ([], 0)
        if header and hunks and not text.startswith("@@", end):
            file = FilePatch(header[5] or header[7], header[6] or header[8], hunks)
            if header[1]:
                file.prefix_depth, file.hashes = 1, (header[2], header[3])
                file.is_from_git = file.has_exact_names = True
                file.old_mode = file.new_mode = int(header[4], 8)
            files.append(file)
        elif compiled(_OTHER_NAMES).match(text, position):
            from .diff import entries

            more, end = entries.read(text, position)
            files += more
        else:
            return []
        position = end
    return files


def regular_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The unified hunks from `position` whose extent is in no doubt, and where they end."""
    hunks = []
    match = compiled(_HUNK).match
    while found := match(text, position):
        header, line, lead, removed, added, trail = found.groups("")
        if removed == added or not (lead or removed or trail):  # or its number is the line before
            break
        hunk = Hunk(
            lead.replace("\n ", "\n"),
            removed.replace("\n-", "\n"),
            added.replace("\n+", "\n"),
            trail.replace("\n ", "\n"),
            Address(int(line) - 1, header),
        )
        end = found.end()
        if not trail or not (text.startswith(_CLOSED, end) or end == len(text)):
            # Only its counts tell later changes from a list, or from the next file's header.
            end = _extend(hunk, found)
            old, new = hunk.old.count("\n"), hunk.new.count("\n")
            if f",{old} +" not in header or f",{new} @@" not in header:
                break
            if not hunk.trail and text.find("\n+++ ", position, end) >= 0:
                break
            if hunk.removed == hunk.added or not (
                text.startswith(_CLOSED, end) or end == len(text)
            ):
                break
        hunks.append(hunk)
        position = end
    return hunks, position


def _extend(hunk: Hunk, first: re.Match[str]) -> int:
    """Takes in the changes that follow the hunk's `first`, and returns where they end."""
    text, last = first.string, first
    start = first.start("removed" if hunk.removed else "added") - 1
    olds, news = [hunk.removed], [hunk.added]
    match = compiled("(?=[-+])" + _CHANGE).match
    while hunk.trail and (found := match(text, last.end())) and found[0]:
        removed, added, trail = found.groups("")
        olds += (hunk.trail, removed.replace("\n-", "\n"))
        news += (hunk.trail, added.replace("\n+", "\n"))
        hunk.trail, last = trail.replace("\n ", "\n"), found
    if last is not first:
        hunk.removed, hunk.added = "".join(olds), "".join(news)
        hunk.marked = text[start : max(last.end("removed"), last.end("added"))]
    return last.end()


def _envelope(text: str) -> list[FilePatch]:
    files: list[FilePatch] = []
    position, match = len(_BEGIN), compiled(_CHUNK).match
    while found := match(text, position):
        path, anchor, lead, removed, added, trail = found.groups("")
        if path:
            file = FilePatch(path, path, [])
            file.format, file.opens_batch, file.prefix_depth = "v4a", True, 0
            files.append(file)
        hunk = Hunk(
            lead.replace("\n ", "\n"),
            removed.replace("\n-", "\n"),
            added.replace("\n+", "\n"),
            trail.replace("\n ", "\n"),
            Onward((anchor,)) if anchor else ONWARD,
        )
        position = found.end()
        if removed != added and text.startswith(("-", "+"), position):
            position = _extend(hunk, found)
        if hunk.removed == hunk.added:
            return []
        file.hunks.append(hunk)
    is_whole = text[position : position + 20] in ("*** End Patch\n", "*** End Patch")
    # Any other marker is an indented header, or an end marker with a prefix.
    return files if is_whole and len(compiled(_V4A_MARKER).findall(text)) == len(files) + 2 else []


def _blocks(text: str) -> list[FilePatch]:
    *blocks, tail = text.split("\n>>>>>>> REPLACE\n")
    if len(compiled(_MARKER).findall(text)) != 3 * len(blocks):  # or some are content, or Roo's
        return []
    files: list[FilePatch] = []
    hunks: list[Hunk] = []
    path = last_head = None
    for block in blocks:
        head, _, sides = block.partition("<<<<<<< SEARCH\n")
        search, divider, replace = sides.partition("\n=======")
        if not divider or replace[:1] not in "\n" or not search or search.isspace():
            return []
        if head != last_head:
            if not (found := compiled(_BLOCK_HEAD).fullmatch(head)):
                return []
            if not files or found[1] not in (None, path):
                path, hunks = found[1], []
                file = FilePatch(path, path, hunks)
                file.format, file.opens_batch, file.prefix_depth = "search-replace", True, 0
                files.append(file)
            last_head = head
        hunks.append(Hunk.block(search + "\n", replace[1:] + "\n" if replace else "", NOWHERE))
    return files if tail in ("", "```\n") and files[0].path else []
