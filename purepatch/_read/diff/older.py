"""Reads the hunks of a context diff (`diff -c`) or a normal one (`diff` with no options).

Only tools write these, so their numbers must be true.
"""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._hunk import Address, Hunk
from ..._text import compiled
from .unified import hunk_of

_RANGE = r"([0-9]{1,18})(?:,([0-9]{1,18}))?(?![0-9,])"
_COMMAND = rf"{_RANGE}([acd]){_RANGE}[ \t]*\r?\n"
_STARS = rf"\*{{8,}}( .*)?.*\n\*\*\* {_RANGE}.*\n"
_DASHES = rf"--- {_RANGE}.*\n?"
# A mark and its space, which a context line may have lost; the text; a no-newline marker.
_LINE = r"(?:([-+! <>])(?:[ \t]|(?=\n))|(?=[\t\n]))(.*)\n?(\\.*\n?)?"
# What may not follow the last hunk: more of its lines, or the start of one that was cut off.
_SURPLUS_CONTEXT = (
    r"(?m)(?:- |  )[ \t]*\S|\s*^(?:[!+][ \t]|-[ \t].*\n[-!+ ] |\*{8}|\*\*\* .*\n(?:--- .*\n?)?\Z)"
)
_SURPLUS_NORMAL = r"(?m)---\n[<>]|\s*^(?:[<>](?![A-Za-z/!<]|>>)|\d+(?:,\d+)?[acd][\d,]*$)"
_MISCOUNTED = "the hunk's lines do not fit its line numbers"


def read_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks that follow one another from `position`, and where they end."""
    is_context = text.startswith("*", position)
    opening, read = (_STARS, _context_hunk) if is_context else (_COMMAND, _normal_hunk)
    hunks = []
    while found := compiled(opening).match(text, position):
        hunk, position = read(text, found)
        hunks.append(hunk)
    surplus = compiled(_SURPLUS_CONTEXT if is_context else _SURPLUS_NORMAL).match(text, position)
    if surplus or not hunks:
        why = "this line is in no well-formed hunk, by the line numbers before it"
        raise unreadable(why, text, surplus.end() - 1 if surplus else position)
    return hunks, position


def _normal_hunk(text: str, command: re.Match[str]) -> tuple[Hunk, int]:
    old_first, old_last, verb, new_first, new_last = command.groups()
    old, end = _side(text, command.end(), 0 if verb == "a" else _count(old_first, old_last), "<")
    if verb == "c":
        if not text.startswith("---\n", end):
            raise unreadable(_MISCOUNTED, text, end)
        end += len("---\n")
    new, end = _side(text, end, 0 if verb == "d" else _count(new_first, new_last), ">")
    return _hunk(text, old, new, int(old_first), int(new_first), "", end), end


def _context_hunk(text: str, stars: re.Match[str]) -> tuple[Hunk, int]:
    """It lists the old lines and then the new, but leaves out a side that is only context."""
    old_count, dashes = _count(stars[2], stars[3]), compiled(_DASHES)
    old, end = _side(text, stars.end(), 0 if dashes.match(text, stars.end()) else old_count, " -!")
    if not (second := dashes.match(text, end)):
        raise unreadable(_MISCOUNTED, text, end)
    new_count, kept = _count(second[1], second[2]), [line for line in old if line[0] == " "]
    is_listed = not old or new_count > max(len(kept), 1) or any(line[0] == "!" for line in old)
    new, end = kept, second.end()
    if is_listed or text.startswith(("  ", " \t", "+ ", "+\t", "+\n"), end):
        new, end = _side(text, end, new_count, " +!")
    old = old or [line for line in new if line[0] == " "]
    for side, count in ((old, old_count), (new, new_count)):
        if len(side) != count and (side or count != 1):  # one number may be the line before
            raise unreadable(_MISCOUNTED, text, end - 1)
    old_start = min(int(stars[2]), int(stars[3] or stars[2]))
    return _hunk(text, old, new, old_start, int(second[1]), stars[1] or "", end), end


def _count(first: str, last: str | None) -> int:
    return max(int(last or first) - int(first) + 1, 0) if int(last or first) else 0


def _side(text: str, position: int, count: int, marks: str) -> tuple[list[str], int]:
    """So many lines, each with one of `marks` before it and any no-newline marker after it."""
    lines = []
    for _ in range(count):
        if position == len(text):
            why = "the patch is cut off in the middle of a hunk"
            raise unreadable(why, text, position, "cut-off")
        found = compiled(_LINE).match(text, position)
        if not found or (found[1] or " ") not in marks:
            raise unreadable(_MISCOUNTED, text, position)
        lines.append(f"{found[1] or ' '}{found[2]}\n" + ("\\\n" if found[3] else ""))
        position = found.end()
    return lines, position


def _hunk(
    text: str, old: list[str], new: list[str], old_start: int, new_start: int, heading: str, at: int
) -> Hunk:
    """Merges the two sides. The starts are, for an empty side, the line before."""
    lines: list[str] = []
    olds, news = old[::-1], new[::-1]
    while olds or news:
        if olds and olds[-1][0] != " ":
            lines.append("-" + olds.pop()[1:])
        elif news and news[-1][0] != " ":
            lines.append("+" + news.pop()[1:])
        elif olds[-1:] == news[-1:]:
            lines.append(olds.pop())
            news.pop()
        else:
            raise unreadable("the two sides of this hunk differ in their context", text, at - 1)
    header = f"@@ -{old_start},{len(old)} +{new_start},{len(new)} @@{heading}"
    return hunk_of("".join(lines), Address(max(old_start - 1, 0) if old else old_start, header))
