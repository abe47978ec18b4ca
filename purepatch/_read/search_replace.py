"""Reads a SEARCH/REPLACE block: Aider's, Cline's or Roo's."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._hunk import NOWHERE, ONWARD, Address, Hunk
from .._model import FilePatch
from .._text import compiled, indent_of, line_end, line_start
from .doubts import Doubt, Entry, creation
from .marks import BLOCK, END_OF_BLOCK

_OPENING, _CLOSING = "<<<<<<< SEARCH\n", "\n>>>>>>> REPLACE\n"
_ABOVE = rf"\n*(?:(\w[\w./-]*\.[a-z]\w*)\n|)(```\w*\n|)(?={_OPENING})"  # a name and a fence
# The lookahead and \1 take the indentation without backtracking into it.
_MARKER = rf"(?m)\n(?=([ \t]*))\1(?=[-<=>+])(?:({BLOCK})|({END_OF_BLOCK})|(={{3,}})[ \t]*$).*"
_HINTS = r"(?::start_line: *(\d{1,18}) *\n|(?=:end_line))(?::end_line: *\d+ *\n)?(?:-{5,} *\n)?"
_DASHES = "-------\n"  # Roo's, under its hints
_ESCAPED = r"(?m)^\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)"
_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?$.*?^>{7}(?: [^\n]*)?$"


def read_run(text: str, position: int) -> tuple[list[FilePatch], int]:
    """The blocks that follow one another from a name at `position`, and where they end."""
    files: list[FilePatch] = []
    hunks: list[Hunk] = []
    match, path = compiled(_ABOVE).match, None
    while above := match(text, position):
        name, fence = above.groups()
        hunk, end = _block(text, above.end())
        if not (name or path) or not hunk.removed or hunk.removed.isspace():
            break
        if fence and not text.startswith("```\n", end):
            break
        if name and name != path:
            files.append(FilePatch.step(path := name, name, hunks := [], "search-replace"))
        hunks.append(hunk)
        position = end + 4 if fence else end
    return files, position


def read(text: str, start: int) -> tuple[list[Entry], int]:
    """The block whose first marker's line begins at `start`, and where it ends."""
    hunk, end = _block(text, start)
    if repeated := compiled(rf"\s*{END_OF_BLOCK}").match(text, end):
        hunk.repairs, end = ("markers",), line_end(text, repeated.end())
    file = FilePatch.step(None, None, [hunk], "search-replace")
    if hunk.removed.strip() or hunk.removed.count("\n") > 1:  # a new file has one blank line
        return [file], end
    file = file if hunk.removed else creation(None, hunk.added, file.format)
    return [Doubt(file, never_replaces=True)], end


def _block(text: str, start: int) -> tuple[Hunk, int]:
    """Most have Aider's markers, and nothing between them that could be another."""
    end = max(text.find("REPLACE", start) - len("\n>>>>>>> "), start)
    sides = text[start + len(_OPENING) : end].split("\n=======")
    if len(sides) == 2 and text.startswith(_OPENING, start) and text.startswith(_CLOSING, end):
        search, replace = sides
        is_roos = (
            search[:1] in ":-=\\" or replace[1:2] == ":" or ("\\" in search and "\n\\" in search)
        )
        if replace[:1] in "\n" and not (is_roos or "SEARCH" in search or "SEARCH" in replace):
            return Hunk.block(search + "\n", replace and replace[1:] + "\n"), end + len(_CLOSING)
    return _by_markers(text, start)


def _by_markers(text: str, start: int) -> tuple[Hunk, int]:
    body, dividers = line_end(text, start), []
    markers = compiled(_MARKER).finditer(text, body - 1)
    while (closing := next(markers, None)) and closing[4]:
        dividers.append(closing)
    if not (closing and closing[3]):
        why = "this block is cut off: no '>>>>>>> REPLACE' line closes it; send all edits whole"
        raise unreadable(why, text, start, "cut-off")
    opening, indent = text[start:body].lstrip(), indent_of(text[start:body])
    if re.search(r"SEARCH\W+\S*\w[./][A-Za-z]", opening):
        why = "a file's name belongs alone on the line above the block, not on its SEARCH line"
        raise unreadable(why, text, start)
    width = len(opening) - len(opening.lstrip("<-"))
    if len(dividers) != 1 or dividers[0][4] != "=======":
        dividers = [_divider(text, start, width, dividers, closing.start())]
    divider, new = dividers[0], dividers[0].end() + 1
    search, replace = text[body : divider.start() + 1], text[new : closing.start() + 1]
    if indent and indent == divider[1] == closing[1]:
        if not re.search(rf"(?m)^(?!{indent}|[ \t]*$)", search + replace):
            search, replace = (re.sub(rf"(?m)^{indent}", "", side) for side in (search, replace))
    if search[:1] == ":" and replace.startswith(_DASHES) and _DASHES in search:
        raise unreadable("Roo's dashes belong only above the old text", text, new)
    if re.match(_HINTS, replace):
        why = "':start_line:' belongs after the SEARCH line, not in the new text"
        raise unreadable(why, text, new)
    # Cline's blocks, which open with dashes, come in the order of the file.
    hunk = _with_roos_lines(search, replace, ONWARD if opening[0] == "-" else NOWHERE)
    if len(divider[4]) != 7 or width < 7:
        hunk.repairs = ("markers",)
    return hunk, line_end(text, closing.end())


def _with_roos_lines(search: str, replace: str, address: Address) -> Hunk:
    readings: tuple[Hunk, ...] = ()
    if (hints := re.match(_HINTS, search)) and hints[0]:
        search = search[hints.end() :]
        address = Address(max(int(hints[1]) - 1, 0)) if hints[1] else address
    elif search.startswith(_DASHES) and search != _DASHES and replace[:3] != "---":
        readings = (Hunk.block(search, replace, address),)  # the file may have those dashes
        search = search.removeprefix(_DASHES)
    elif not re.search(_ESCAPED, search):
        return Hunk.block(search, replace, address)
    search, replace = (re.sub(_ESCAPED, "", side) for side in (search, replace))
    return Hunk.block(search, replace, address).but(readings=readings)


def _divider(
    text: str, start: int, width: int, dividers: list[re.Match[str]], end: int
) -> re.Match[str]:
    """The one `=======` line that cannot be content."""
    conflicts = compiled(_CONFLICT).finditer(text, line_end(text, start), end)
    spans = [conflict.span() for conflict in conflicts if conflict[0].count("\n=======") == 1]
    left = [each for each in dividers if not any(a < each.start() < b for a, b in spans)]
    left = [each for each in left if each[1] == indent_of(text[start : start + 200])] or left
    left = [each for each in left if len(each[4]) == width] or left
    if len(left) > 1 and not (len(left) == 2 and left[-1].end() == end):  # the last may be stray
        left = [each for each in left if not 0 < len(_title_over(each)) <= len(each[4])]
    elif left and width != len(left[0][4]) == len(_title_over(left[0])):
        left = []
    if len(left) != 1:
        how_many = "more than one '=======' line" if len(dividers) > 1 else "no '=======' line"
        why = f"this block has {how_many}; it needs one, between the old and the new text"
        raise unreadable(why, text, start)
    return left[0]


def _title_over(divider: re.Match[str]) -> str:
    """The line above, if the divider may be its underline."""
    title = divider.string[line_start(divider.string, divider.start()) : divider.start()]
    return title if re.fullmatch(r"[A-Z0-9][\w .'?-]*", title) else ""
