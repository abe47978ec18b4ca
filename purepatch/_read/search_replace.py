"""Reads a SEARCH/REPLACE block: Aider's, Cline's or Roo's."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._hunk import NOWHERE, ONWARD, Address, Hunk
from .._model import FilePatch
from .._text import compiled, line_end, line_start
from .doubts import Doubt, Entry, creation
from .marks import BLOCK

_CLOSING = r"(?:>{3,}|\+{3,}) ?REPLACE\b(?![-./])"
# A block with Aider's markers and no line like a marker between, and any name and fence over it.
_PLAIN_LINE = r"[ \t]*(?:(?!===|<<<|>>>|---|\+\+\+|[:\\])\S.*)?\n"
_PLAIN_BLOCK = (
    r"\n*(?:(\w[\w./-]*\.[a-z]\w*)\n)?(```\w*\n)?<<<<<<< SEARCH\n"
    rf"((?:{_PLAIN_LINE}){{1,200}})=======\n((?:{_PLAIN_LINE}){{0,200}})>>>>>>> REPLACE\n"
    r"(?(2)```\n)"
)
# The lookahead and \1 take the indentation without backtracking into it.
_MARKER = rf"(?m)\n(?=([ \t]*))\1(?=[-<=>+])(?:({BLOCK})|({_CLOSING})|(={{3,}})[ \t]*$).*"
_HINTS = r"(?::start_line: *(\d{1,18}) *\n|(?=:end_line))(?::end_line: *\d+ *\n)?(?:-{5,} *\n)?"
_SEPARATOR = "-------\n"
_ESCAPED = r"(?m)^\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)"
_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?$.*?^>{7}(?: [^\n]*)?$"


def read_run(text: str, position: int) -> tuple[list[FilePatch], int]:
    """The plain blocks that follow one another from `position`, in one match for each."""
    files: list[FilePatch] = []
    hunks: list[Hunk] = []
    match, path = compiled(_PLAIN_BLOCK).match, None
    while (found := match(text, position)) and not found[3].isspace():
        name, _, search, replace = found.groups()
        if not (name or files):
            break
        if name and name != path:
            path, hunks = name, []
            files.append(FilePatch.step(path, path, hunks, "search-replace"))
        hunks.append(Hunk.block(search, replace))
        position = found.end()
    return files, position


def read(text: str, start: int) -> tuple[list[Entry], int]:
    """The block whose first marker's line begins at `start`, and where it ends."""
    dividers = []
    for found in compiled(_MARKER).finditer(text, line_end(text, start) - 1):
        if found[2]:
            break
        if found[4]:
            dividers.append(found)
            continue
        hunk = _block(text, start, dividers, found)
        repeated = compiled(rf"\s*{_CLOSING}").match(text, found.end())
        if repeated or len(dividers[0][4]) != 7 or text[start : start + 8].count(text[start]) < 7:
            hunk.repairs = ("markers",)
        file = FilePatch.step(None, None, [hunk], "search-replace")
        file = file if hunk.removed else creation(None, hunk.added, file.format)
        # A new file is taken to have one blank line.
        may_create = not hunk.removed.strip() and hunk.old.count("\n") < 2
        entry = Doubt(file, keeps_content=True) if may_create else file
        return [entry], line_end(text, (repeated or found).end())
    why = "this block is cut off: no '>>>>>>> REPLACE' line closes it; send all edits whole"
    raise unreadable(why, text, start, "cut-off")


def _block(text: str, start: int, dividers: list[re.Match[str]], closing: re.Match[str]) -> Hunk:
    body = line_end(text, start)
    marker = text[start:body].lstrip(" \t")
    indent = text[start : body - len(marker)]
    if re.search(r"SEARCH\W+\S*\w[./][A-Za-z]", marker):
        why = "a file's name belongs alone on the line above the block, not on its SEARCH line"
        raise unreadable(why, text, start)
    if len(dividers) == 1 and dividers[0][4] == "=======":
        divider = dividers[0]
    else:
        width = len(marker) - len(marker.lstrip("<-"))
        divider = _divider(text, start, indent, width, dividers, closing)
    search = text[body : divider.start() + 1]
    replace = text[divider.end() + 1 : closing.start() + 1]
    if indent and indent == divider[1] == closing[1]:
        if not re.search(rf"(?m)^(?!{indent}|[ \t]*$)", search + replace):
            search, replace = (re.sub(rf"(?m)^{indent}", "", side) for side in (search, replace))
    if search[:1] == ":" and replace.startswith(_SEPARATOR) and _SEPARATOR in search:
        raise unreadable("Roo's dashes belong only above the old text", text, divider.end() + 1)
    if replace[:1] == ":" and re.match(_HINTS, replace):
        why = "':start_line:' belongs after the SEARCH line, not in the new text"
        raise unreadable(why, text, divider.end() + 1)
    # Cline's blocks, which open with dashes, come in the order of the file.
    return _with_roos_lines(search, replace, ONWARD if marker[0] == "-" else NOWHERE)


def _with_roos_lines(search: str, replace: str, address: Address) -> Hunk:
    readings: tuple[Hunk, ...] = ()
    is_roos = "\\" in search and re.search(_ESCAPED, search) is not None
    if search[:1] == ":" and (hints := re.match(_HINTS, search)) and hints[0]:
        search, is_roos = search[hints.end() :], True
        address = Address(max(int(hints[1]) - 1, 0)) if hints[1] else address
    elif search.startswith(_SEPARATOR) and search != _SEPARATOR and replace[:3] != "---":
        readings = (Hunk.block(search, replace, address),)  # the file may have those dashes
        search, is_roos = search[len(_SEPARATOR) :], True
    if is_roos:
        search, replace = (re.sub(_ESCAPED, "", side) for side in (search, replace))
    hunk = Hunk.block(search, replace, address if search else NOWHERE)
    if readings:
        hunk.readings = readings
    return hunk


def _divider(
    text: str,
    start: int,
    indent: str,
    width: int,
    dividers: list[re.Match[str]],
    closing: re.Match[str],
) -> re.Match[str]:
    """The one `=======` line that cannot be content."""
    conflicts = re.compile(_CONFLICT).finditer(text, line_end(text, start), closing.start())
    spans = [conflict.span() for conflict in conflicts if conflict[0].count("\n=======") == 1]
    left = [each for each in dividers if not any(a < each.start() < b for a, b in spans)]
    left = [each for each in left if each[1] == indent] or left
    left = [each for each in left if len(each[4]) == width] or left
    is_stray = len(left) == 2 and left[-1].end() == closing.start()
    if len(left) > 1 and not is_stray:
        left = [each for each in left if not _is_underline(text, each)]
    elif left and len(left[0][4]) != width and _is_underline(text, left[0], exactly=True):
        left = []
    if len(left) != 1:
        how_many = "more than one '=======' line" if len(dividers) > 1 else "no '=======' line"
        why = f"this block has {how_many}; it needs one, between the old and the new text"
        raise unreadable(why, text, start)
    return left[0]


def _is_underline(text: str, divider: re.Match[str], exactly: bool = False) -> bool:
    title = text[line_start(text, divider.start()) : divider.start()]
    fits = len(title) == len(divider[4]) if exactly else len(title) <= len(divider[4])
    return fits and re.fullmatch(r"[A-Z0-9][\w .'?-]*", title) is not None
