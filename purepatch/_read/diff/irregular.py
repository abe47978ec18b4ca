"""Reads unified hunks as models write them: the body outranks the counts."""

from __future__ import annotations

import re
from itertools import islice

from ..._errors import unreadable
from ..._hunk import NOWHERE, Address, Hunk
from ..._text import compiled, line_end
from . import damage, extent
from .body import Counts, counts_of, hunk_of
from .unified import regular_hunks

_RANGES = r"@@ *-(\d+)(?:,(\d+))? +\+(\d+)(?:,(\d+))?"
_HEADING = r"@@(?:[ .]*@@)? +([^-+.@\s].*?)(?: *@@)?\s*"
# Where lines that all have a prefix end, with a group if a tool's diff could go on so.
_END_OF_LINES = (
    r"\n(?:(?=(@@|diff |```\n|\Z|--- a/.*\n\+\+\+ b/.*\n@@ ))|(?![-+ \\])|(?=--- .*\n\+\+\+ ))"
)
_MOST_DIGITS, _MOST_READINGS = 18, 8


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
    found = counts and compiled(_END_OF_LINES).search(text, start - 1)
    if found and found[1] is not None and counts_of(body := text[start : found.end()]) == counts:
        if re.search(r"(?m)^[-+]", body):
            return _hunk(body, line, counts, header), found.end()
    end, stop = extent.ends(text, start, counts)
    damage.refuse_damage(text, start, end, stop, counts)
    body, longer = _readings(text, start, end, stop, counts)
    hunk = _hunk(body, line, counts, header)
    if counts and any(counts) and not (hunk.old or hunk.new):
        if not text[end:].strip():
            why = "the patch is cut off: its last hunk has no lines; send it whole"
            raise unreadable(why, text, start, "cut-off")
        raise unreadable("this hunk has no lines; start each with a space, '-' or '+'", text, start)
    hunk.readings = tuple(_hunk(each, line, counts, header) for each in reversed(longer))
    hunk.unprefixed = tuple(re.findall(r"(?m)^[^-+ \\\r\n].*", text[start:end]))
    if hunk.unprefixed and "prefix" not in hunk.repairs:
        hunk.repairs += ("prefix",)
    if "\n\\" in body and "\n\\" not in text[start:end]:
        hunk.repairs += ("glued-lines",)
    if hunk.trail and end == len(text) and text[-1] != "\n":  # that line may have been cut short
        hunk.unprefixed += (hunk.trail.rstrip("\n").rpartition("\n")[2],)
    return hunk, end


def _numbers(text: str, header: str, start: int) -> tuple[int | None, Counts]:
    if re.match(r"@@@+ -", header):
        why = "combined diffs (of a merge) are not supported"
        raise unreadable(why, text, start - 1, "unsupported")
    if not (found := re.match(_RANGES, header)):
        return None, None
    if max(map(len, found.groups(""))) > _MOST_DIGITS:
        raise unreadable(f"a line number has more than {_MOST_DIGITS} digits", text, start - 1)
    line, old_count, _, new_count = map(int, found.groups("1"))
    return line, (old_count, new_count)


def _readings(text: str, start: int, end: int, stop: int, counts: Counts) -> tuple[str, list[str]]:
    """The hunk's lines, and longer runs of lines that only the file can bear out."""
    whole = _prefixed(text[start:end])
    is_closed = text.startswith("@@", end) or extent.is_a_closing_fence(text, end)
    body, doubtful = extent.without_prose(whole, counts, is_closed)
    if "\n+" in "\n" + doubtful:
        why = "cannot tell whether the '+' lines after this hunk are part of it"
        raise unreadable(why, text, end)
    if end == len(text) and re.fullmatch(r"\s*--- a/\S*\n", doubtful):
        raise unreadable("the patch is cut off in a file's header", text, end, "cut-off")
    body = damage.unglued(text, start, body, counts)
    if doubtful == extent.SIGNATURE and counts_of(body) == counts and text[end : end + 1].strip():
        return body, []  # a signature, whatever the file has
    longer = [body + doubtful] if doubtful.strip() else []
    # A sentence may be a line of the file that lost its space, with more to remove after it.
    for run in islice(compiled(r"(?m)(?:^-.*\n?)+").finditer(text, end, stop), _MOST_READINGS):
        longer.append(whole + _prefixed(text[end : run.end()]))
    return body, longer


def _prefixed(lines: str) -> str:
    """With a space before each line that has text and no prefix, and a newline after the last."""
    return re.sub(r"(?m)^(?![-+ \\]|\r?\n|\Z)", " ", lines) + "\n" * (lines[-1:] not in "\n")


def _hunk(given: str, line: int | None, counts: Counts, header: str) -> Hunk:
    # An empty line has lost its space or, where there are no old lines, its plus.
    is_new = counts and not counts[0] and (line == 0 or given.count("\n") == counts[1])
    lost = "+" if is_new and not re.search(r"(?m)^[- ]", given) else " "
    body = re.sub(r"\n(?=\r?\n)", "\n" + lost, "\n" + given)[1:]
    found = counts_of(body)
    if line is not None and counts and (found[0] or not counts[0]):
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
