"""Reads unified hunks as models write them: the body outranks the counts."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._hunk import NOWHERE, Address, Hunk
from ..._text import line_end
from . import extent
from .body import Counts, counts_of, hunk_of, with_blank_context
from .unified import regular_hunks

_HEADER = r"@@+ *-(\d+)(?:,(\d+))? +\+(\d+)(?:,(\d+))?"
_HEADING = r"@@(?:[ .]*@@)? +([^-+.@\s].*?)(?: *@@)?\s*"
_MAX_DIGITS = 18


def read_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks that follow one another from `position`, and where they end."""
    hunks = []
    while True:
        regular, position = regular_hunks(text, position)
        hunks += regular
        if not text.startswith("@@", position):
            return hunks, position
        body = line_end(text, position)
        hunk, position = read_hunk(text, text[position:body].rstrip("\r\n"), body)
        hunks.append(hunk)


def read_hunk(text: str, header: str, start: int) -> tuple[Hunk, int]:
    """The hunk whose body begins at `start`, and where it ends."""
    line, counts = _numbers(text, header, start)
    if counts and (end := extent.end_by_counts(text, start, counts)):
        return _hunk(text[start:end], line, counts, header), end
    body, doubtful, end, unprefixed = extent.body_at(text, start, counts)
    hunk = _hunk(body, line, counts, header)
    if not hunk.old and not hunk.new and counts and any(counts):
        if not text[end:].strip():
            why = "the patch is cut off: its last hunk has no lines; send it whole"
            raise unreadable(why, text, start, "cut-off")
        raise unreadable("this hunk has no lines; start each with a space, '-' or '+'", text, start)
    hunk.unprefixed = unprefixed
    if hunk.trail and end == len(text) and text[-1] != "\n":  # that line may have been cut short
        hunk.unprefixed += (hunk.trail.rstrip("\n").rpartition("\n")[2],)
    hunk.repairs += ("prefix",) * bool(unprefixed and "prefix" not in hunk.repairs)
    hunk.repairs += ("glued-lines",) * ("\n\\" in body and "\n\\" not in text[start:end])
    hunk.readings = tuple(_hunk(more, line, counts, header) for more in reversed(doubtful))
    return hunk, end


def _numbers(text: str, header: str, start: int) -> tuple[int | None, Counts]:
    if re.match(r"@@@+ -", header):
        raise unreadable(
            "combined diffs (of a merge) are not supported", text, start - 1, "unsupported"
        )
    found = re.match(_HEADER, header)
    if not found:
        return None, None
    if re.search(rf"\d{{{_MAX_DIGITS + 1}}}", found[0]):
        raise unreadable(f"a line number has more than {_MAX_DIGITS} digits", text, start - 1)
    line, old_count, _, new_count = map(int, found.groups("1"))
    return line, (old_count, new_count)


def _hunk(body: str, line: int | None, counts: Counts, header: str) -> Hunk:
    given = body
    if counts and not counts[0] and not re.search(r"(?m)^[- ]", body):
        if line == 0 or body.count("\n") == counts[1]:  # blank lines that lost their plus
            body = re.sub(r"(?m)^(?=\r?\n)", "+", body)
    body = with_blank_context(body)
    found = counts_of(body)
    if line is not None and counts is not None and (found[0] or not counts[0]):
        # With no old lines, the number is that of the line before.
        address = Address(max(line - 1, 0) if found[0] else line, header)
    else:
        heading = re.fullmatch(_HEADING, header) if len(header) < 1000 else None
        address = NOWHERE.but(anchors=(heading[1],)) if heading else NOWHERE
    hunk = hunk_of(body, address)
    if found != counts:
        hunk.repairs = ("counts" if counts else "no-numbers",)
    if body != given:
        hunk.repairs += ("prefix",)
    return hunk
