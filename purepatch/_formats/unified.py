"""Reads unified hunks as models write them: the body outranks the counts."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._model import UNIQUE, Hunk
from .._text import line_end
from . import extent
from .body import hunk_of, with_blank_context
from .regular import BODY, extend, hunk_from

_REGULAR = re.compile(rf"(@@ -([1-9][0-9]{{0,17}}),[0-9]+ \+[0-9]+,[0-9]+ @@.*)\n{BODY}")
_CLOSED = ("@@", "diff ")
_HEADER = r"@@+ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))?"
_MAX_DIGITS = 18


def read_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks that follow one another from `position`, and where they end."""
    hunks = []
    while position < len(text):
        if found := _REGULAR.match(text, position):
            header, line, lead, removed, added, trail = found.groups("")
            hunk, end = hunk_from(lead, removed, added, trail, int(line) - 1, header), found.end()
            if removed != added and trail:
                if text.startswith(_CLOSED, end) or (end := _end_of_changes(hunk, found)):
                    hunks.append(hunk)
                    position = end
                    continue
        elif not text.startswith("@@", position):
            break
        body = line_end(text, position)
        hunk, position = read_hunk(text, text[position:body].rstrip("\r\n"), body)
        hunks.append(hunk)
    return hunks, position


def _end_of_changes(hunk: Hunk, first: re.Match[str]) -> int:
    """Where a regular hunk ends, its later changes taken in, or 0 if that is in doubt."""
    text, end = first.string, extend(hunk, first)
    if hunk.marked:  # only its counts tell later changes from a list or a file's header
        old, new = hunk.old.count("\n"), hunk.new.count("\n")
        counts = f",{old} +" in hunk.header and f",{new} @@" in hunk.header
        if not (counts and hunk.trail) or hunk.removed == hunk.added:
            return 0
    return end if end == len(text) or text.startswith(_CLOSED, end) else 0


def read_hunk(text: str, header: str, start: int) -> tuple[Hunk, int]:
    """The hunk whose body begins at `start`, and where it ends."""
    line, counts = _numbers(text, header, start)
    body, doubtful, end, has_strays = extent.body_at(text, start, counts)
    hunk = shorter = _hunk(body, line, counts, header)
    if not hunk.old and not hunk.new and end == len(text):
        raise unreadable("the patch is cut off: its last hunk has no lines", text, start)
    if has_strays:  # fuzz would drop a line that may have been meant as added
        hunk.may_fuzz = False
    for more in doubtful:
        shorter.is_plain = False
        shorter.longer = longer = _hunk(more, line, counts, header)
        longer.may_fuzz, shorter = False, longer
    return hunk, end


def _numbers(text: str, header: str, start: int) -> tuple[int | None, extent.Counts]:
    if re.match(r"@@@+ -", header):
        raise unreadable("combined diffs (of a merge) are not supported", text, start - 1)
    found = re.match(_HEADER, header)
    if not found:
        return None, None
    if re.search(rf"\d{{{_MAX_DIGITS + 1}}}", found[0]):
        raise unreadable(f"a line number has more than {_MAX_DIGITS} digits", text, start - 1)
    line, old_count, new_count = map(int, found.groups("1"))
    return line, (old_count, new_count)


def _hunk(body: str, line: int | None, counts: extent.Counts, header: str) -> Hunk:
    if counts and not counts[0] and not re.search(r"(?m)^[- ]", body):
        if line == 0 or body.count("\n") == counts[1]:  # blank lines that lost their plus
            body = re.sub(r"(?m)^(?=\r?\n)", "+", body)
    body = with_blank_context(body)
    if line is not None and counts is not None:
        if extent.counts_of(body)[0]:
            return hunk_of(body, max(line - 1, 0), header)
        if not counts[0]:  # with no old lines, the number is that of the line before
            return hunk_of(body, line, header)
    hunk = hunk_of(body, None, "")
    hunk.pick = UNIQUE
    return hunk
