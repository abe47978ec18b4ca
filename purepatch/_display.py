"""Shows files and diffs to a model, within a number of characters."""

from __future__ import annotations

import re

from ._text import BOM, changed_span, count_lines, line_start, printable, without_ending

NO_LIMIT = 2**62
_LINE_WIDTH, _NARROWEST = 2000, 80
_LINES_AROUND_AN_EDIT = 4
ROOM_FOR_NOTICES = 300
ESCAPES = (
    "[Escapes such as \\xe9 stand for control characters or bytes that are not text. "
    "Leave them out of old_str.]"
)


def cut(text: str, limit: int) -> str:
    """`text` as it can be sent: printable, and no longer than `limit`."""
    shown = printable(text[: limit + 1])
    notice = "\n[Cut here: the rest is too long to show.]"
    return shown if len(shown) <= limit else shown[: limit - len(notice)] + notice


def line_count(text: str) -> int:
    """A BOM belongs to no line."""
    return 0 if text == BOM else count_lines(text)


def numbered(text: str, first: int, last: int, limit: int) -> tuple[str, int]:
    """The lines from `first` to `last`, counted from 1, and the last that there was room for."""
    start = len(text) - len(text.split("\n", first - 1)[-1])
    return _rows(text, start, first, last, limit, 0)


def _rows(text: str, start: int, first: int, last: int, limit: int, focus: int) -> tuple[str, int]:
    """The line `first` is at the offset `start`. A long line is shown around `focus`."""
    room = max(limit - ROOM_FOR_NOTICES, _NARROWEST)
    shows_whole_lines = first == last or limit > NO_LIMIT // 2
    width = room if shows_whole_lines else min(_LINE_WIDTH, room)
    if start == 0 and text.startswith(BOM):
        start = len(BOM)
    rows: list[str] = []
    notices = []
    for number in range(first, last + 1):
        if start == len(text):
            break
        end = text.find("\n", start) + 1 or len(text)
        line = without_ending(text[start:end])
        has_escapes = False
        if len(line) > width or not line.isprintable():
            line, has_escapes = _fitted(line, width, focus - start if focus < end else 0)
        row = f"{str(number).rjust(6)}\t{line}"
        room -= len(row) + 1
        if room < 0 and rows:
            rest = f"[{number}, {min(last, line_count(text))}]"
            notices.append(f"[Cut here. For the rest, view with view_range {rest}.]")
            break
        if has_escapes:
            notices = [ESCAPES]
        rows.append(row)
        start = end
    return "\n".join(rows + notices), first + len(rows) - 1


def _fitted(line: str, width: int, focus: int) -> tuple[str, bool]:
    """What to show of a line, and whether that has escapes in it."""
    skip = max(focus - width // 4, 0) if len(line) > width else 0
    part = line[skip : skip + width]
    shown = printable(part)
    fitted = f"[...] {shown[:width]}" if skip else shown[:width]
    if len(line) > skip + width or len(shown) > width:
        fitted += f" [... cut: the line has {len(line):,} characters]"
    return fitted, shown != part


def excerpt(before: str, text: str, new_lines: int, limit: int) -> str:
    """The first change from `before` to `text`, which has about `new_lines`, and its neighbours."""
    if text in ("", BOM):
        return "The file is empty."
    start, end = changed_span(before, text)
    start = min(start, len(text) - 1)
    first = text.count("\n", 0, start) + 1
    last = (
        first + min(text.count("\n", start, max(end - 1, start)), new_lines) + _LINES_AROUND_AN_EDIT
    )
    at = own = line_start(text, start)
    above = min(first - 1, _LINES_AROUND_AN_EDIT)
    for _ in range(above):
        at = line_start(text, at - 1)
    if own - at > limit // 2:  # the neighbours would crowd the edit out
        at, above = own, 0
    return _rows(text, at, first - above, last, limit, start)[0]


def fenced(diff: str, limit: int) -> str:
    """A diff in a code fence that nothing in the diff can close."""
    shown = cut(diff.replace("\r\n", "\n"), limit).removesuffix("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", shown))])
    return f"{fence}diff\n{shown}\n{fence}"
