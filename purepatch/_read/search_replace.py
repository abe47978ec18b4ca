"""Reads a SEARCH/REPLACE block: Aider's, Cline's or Roo's."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._hunk import NOWHERE, ONWARD, Address, Hunk
from .._model import FilePatch
from .._text import compiled, indent_of, line_end, line_start
from .doubts import Doubt, Entry, creation
from .marks import BLOCK, END_OF_BLOCK

_OPENING, _DIVIDER, _CLOSING = "<<<<<<< SEARCH\n", "\n=======", "\n>>>>>>> REPLACE\n"
_NAME_AND_FENCE = rf"\n*(?:(\w[\w./-]*\.[a-z]\w*)\n|)(```\w*\n|){_OPENING}(?!\s*=======)"
# Any of the three markers. The lookahead takes the indentation without backtracking into it.
_MARKER = (
    r"(?m)\n(?=(?P<indent>[ \t]*))(?P=indent)(?=[-<=>+])"
    rf"(?:{BLOCK}|(?P<closing>{END_OF_BLOCK})|(?P<divider>={{3,}})[ \t]*$).*"
)
# Roo starts the old text with ":start_line:12" and a line of dashes, and escapes literal markers.
_HINTS = r"(?::start_line: *(\d{1,18}) *\n|(?=:end_line))(?::end_line: *\d+ *\n)?(?:-{5,} *\n)?"
_DASHES = "-------\n"
_ESCAPED = r"(?m)^\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)"
_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?$.*?^>{7}(?: [^\n]*)?$"


def read_run(text: str, position: int) -> tuple[list[FilePatch], int]:
    """The blocks that follow one another from a name at `position`, and where they end."""
    files: list[FilePatch] = []
    match, path = compiled(_NAME_AND_FENCE).match, None
    while above := match(text, position):
        name, fence = above.groups()
        hunk, end = _plain(text, body := above.end()) or _by_markers(text, body - len(_OPENING))
        if not (hunk.removed and (name or path)) or (fence and not text.startswith("```\n", end)):
            break
        if name and name != path:
            files.append(FilePatch.step(path := name, name, [], "search-replace"))
        files[-1].hunks.append(hunk)
        position = end + len("```\n") if fence else end
    return files, position


def read(text: str, start: int) -> tuple[list[Entry], int]:
    """The block whose first marker's line begins at `start`, and where it ends."""
    plain = text.startswith(_OPENING, start) and _plain(text, start + len(_OPENING))
    hunk, end = plain or _by_markers(text, start)
    if repeated := compiled(rf"\s*{END_OF_BLOCK}").match(text, end):
        hunk.repairs, end = ("markers",), line_end(text, repeated.end())
    file = FilePatch.step(None, None, [hunk], "search-replace")
    if hunk.removed.strip() or hunk.removed.count("\n") > 1:  # a new file has one blank line
        return [file], end
    file = file if hunk.removed else creation(None, hunk.added, file.format)
    return [Doubt(file, never_replaces=True)], end


def _plain(text: str, start: int) -> tuple[Hunk, int] | None:
    """The block whose lines begin at `start`, if no line could be a marker or be one of Roo's."""
    end = text.find("REPLACE", start) - 8  # where the closing line would begin
    body = text[start:end]
    search, divider, replace = body.partition("\n=======\n")
    if end < 0 or not divider or not text.startswith(_CLOSING, end - 1) or "SEARCH" in body:
        return None
    has_odd_start = body[0] in ":-=\\" or replace.startswith((":", "="))
    has_escape = "\\" in search and "\n\\" in search  # the first test is far quicker
    if has_odd_start or has_escape or _DIVIDER in search or _DIVIDER in replace:
        return None
    return Hunk.block(search + "\n", replace), end + len(_CLOSING) - 1


def _by_markers(text: str, start: int) -> tuple[Hunk, int]:
    body, dividers = line_end(text, start), []
    markers = compiled(_MARKER).finditer(text, body - 1)
    while (closing := next(markers, None)) and closing["divider"]:
        dividers.append(closing)
    if not (closing and closing["closing"]):
        why = "this block is cut off: no '>>>>>>> REPLACE' line closes it; send all edits whole"
        raise unreadable(why, text, start, "cut-off")
    opening, indent = text[start:body].lstrip(), indent_of(text[start:body])
    if re.search(r"SEARCH\W+\S*\w[./][A-Za-z]", opening):
        why = "a file's name belongs alone on the line above the block, not on its SEARCH line"
        raise unreadable(why, text, start)
    width = len(opening) - len(opening.lstrip("<-"))
    if len(dividers) != 1 or dividers[0]["divider"] != "=======":
        dividers = [_true_divider(text, start, width, dividers, closing.start())]
    divider, new = dividers[0], dividers[0].end() + 1
    search, replace = text[body : divider.start() + 1], text[new : closing.start() + 1]
    if indent and indent == divider["indent"] == closing["indent"]:
        if not re.search(rf"(?m)^(?!{indent}|[ \t]*$)", search + replace):
            search, replace = (re.sub(rf"(?m)^{indent}", "", side) for side in (search, replace))
    if search[:1] == ":" and replace.startswith(_DASHES) and _DASHES in search:
        raise unreadable("Roo's dashes belong only above the old text", text, new)
    if re.match(_HINTS, replace):
        why = "':start_line:' belongs after the SEARCH line, not in the new text"
        raise unreadable(why, text, new)
    # Cline's blocks, which open with dashes, come in the order of the file.
    hunk = _without_roos_lines(search, replace, ONWARD if opening[0] == "-" else NOWHERE)
    if len(divider["divider"]) != 7 or width < 7:
        hunk.repairs = ("markers",)
    return hunk, line_end(text, closing.end())


def _without_roos_lines(search: str, replace: str, address: Address) -> Hunk:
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


def _true_divider(
    text: str, start: int, width: int, dividers: list[re.Match[str]], end: int
) -> re.Match[str]:
    """The one `=======` line that is neither in a merge conflict nor a title's underline."""
    conflicts = compiled(_CONFLICT).finditer(text, line_end(text, start), end)
    spans = [conflict.span() for conflict in conflicts if conflict[0].count(_DIVIDER) == 1]
    left = [each for each in dividers if not any(a < each.start() < b for a, b in spans)]
    left = [each for each in left if each["indent"] == indent_of(text[start : start + 200])] or left
    left = [each for each in left if len(each["divider"]) == width] or left
    if len(left) > 1 and not (len(left) == 2 and left[-1].end() == end):  # the last may be stray
        left = [each for each in left if not 0 < len(_title_over(each)) <= len(each["divider"])]
    elif left and width != len(left[0]["divider"]) == len(_title_over(left[0])):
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
