"""Reads a SEARCH/REPLACE block: Aider's, Cline's or Roo's."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._hunk import NOWHERE, ONWARD, Address, Hunk
from .._model import FilePatch
from .._text import compiled, indent_of, line_end, line_start
from .doubts import Doubt, Entry, creation
from .marks import BLOCK, END_OF_BLOCK

# A block with Aider's markers and no line like a marker between, and any name and fence over it.
_PLAIN_LINE = r"[ \t]*(?:(?!===|<<<|>>>|---|\+\+\+|[:\\])\S.*)?\n"
_PLAIN_BLOCK = (
    r"\n*(?:(\w[\w./-]*\.[a-z]\w*)\n)?(```\w*\n)?<<<<<<< SEARCH\n"
    rf"((?:{_PLAIN_LINE}){{1,200}})=======\n((?:{_PLAIN_LINE}){{0,200}})>>>>>>> REPLACE\n"
    r"(?(2)```\n)"
)
# The lookahead and \1 take the indentation without backtracking into it.
_MARKER = rf"(?m)\n(?=([ \t]*))\1(?=[-<=>+])(?:({BLOCK})|({END_OF_BLOCK})|(={{3,}})[ \t]*$).*"
_HINTS = r"(?::start_line: *(\d{1,18}) *\n|(?=:end_line))(?::end_line: *\d+ *\n)?(?:-{5,} *\n)?"
_DASHES = "-------\n"  # Roo's, under its hints
_ESCAPED = r"(?m)^\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)"
_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?$.*?^>{7}(?: [^\n]*)?$"


def read_run(text: str, position: int) -> tuple[list[FilePatch], int]:
    """The plain blocks that follow one another from a name at `position`, in one match for each."""
    files: list[FilePatch] = []
    match, path = compiled(_PLAIN_BLOCK).match, None
    while found := match(text, position):
        name, _, search, replace = found.groups()
        if search.isspace() or not (name or path):
            break
        if name and name != path:
            files.append(FilePatch.step(path := name, name, [], "search-replace"))
        files[-1].hunks.append(Hunk.block(search, replace))
        position = found.end()
    return files, position


def read(text: str, start: int) -> tuple[list[Entry], int]:
    """The block whose first marker's line begins at `start`, and where it ends."""
    body, dividers = line_end(text, start), []
    markers = compiled(_MARKER).finditer(text, body - 1)
    while (closing := next(markers, None)) and closing[4]:
        dividers.append(closing)
    if not (closing and closing[3]):
        why = "this block is cut off: no '>>>>>>> REPLACE' line closes it; send all edits whole"
        raise unreadable(why, text, start, "cut-off")
    opening, indent = text[start:body].lstrip(), indent_of(text[start:body])
    if len(opening) > 15 and re.search(r"SEARCH\W+\S*\w[./][A-Za-z]", opening):
        why = "a file's name belongs alone on the line above the block, not on its SEARCH line"
        raise unreadable(why, text, start)
    width = len(opening) - len(opening.lstrip("<-"))
    if len(dividers) != 1 or dividers[0][4] != "=======":
        dividers = [_divider(text, start, width, dividers, closing.start())]
    divider = dividers[0]
    search, replace = (
        text[body : divider.start() + 1],
        text[divider.end() + 1 : closing.start() + 1],
    )
    if indent and indent == divider[1] == closing[1]:
        if not re.search(rf"(?m)^(?!{indent}|[ \t]*$)", search + replace):
            search, replace = (re.sub(rf"(?m)^{indent}", "", side) for side in (search, replace))
    if replace[:1] in ":-" and (re.match(_HINTS, replace) or _repeats_dashes(search, replace)):
        why = "Roo's ':start_line:' belongs after the SEARCH line, and so do its dashes"
        raise unreadable(why, text, divider.end() + 1)
    # Cline's blocks, which open with dashes, come in the order of the file.
    hunk = _with_roos_lines(search, replace, ONWARD if opening[0] == "-" else NOWHERE)
    repeated = compiled(rf"\s*{END_OF_BLOCK}").match(text, closing.end())
    if repeated or len(divider[4]) != 7 or width < 7:
        hunk.repairs = ("markers",)
    file = FilePatch.step(None, None, [hunk], "search-replace")
    end = line_end(text, (repeated or closing).end())
    if hunk.removed.strip() or hunk.removed.count("\n") > 1:  # a new file has one blank line
        return [file], end
    file = file if hunk.removed else creation(None, hunk.added, file.format)
    return [Doubt(file, keeps_content=True)], end


def _repeats_dashes(search: str, replace: str) -> bool:
    return search[:1] == ":" and replace.startswith(_DASHES) and _DASHES in search


def _with_roos_lines(search: str, replace: str, address: Address) -> Hunk:
    readings: tuple[Hunk, ...] = ()
    if search[:1] == ":" and (hints := re.match(_HINTS, search)) and hints[0]:
        search = search[hints.end() :]
        address = Address(max(int(hints[1]) - 1, 0)) if hints[1] else address
    elif search.startswith(_DASHES) and search != _DASHES and replace[:3] != "---":
        readings = (Hunk.block(search, replace, address),)  # the file may have those dashes
        search = search.removeprefix(_DASHES)
    elif "\\" not in search or not re.search(_ESCAPED, search):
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
