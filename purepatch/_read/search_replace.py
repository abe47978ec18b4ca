"""Reads a SEARCH/REPLACE block: Aider's, Cline's or Roo's."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._hunk import NOWHERE, ONWARD, Address, Hunk
from .._model import FilePatch
from .._text import line_end, line_start

OPENING = r"(?:<{3,}|-{3,}) ?SEARCH\b(?![-./])(?!.*\n\+\+\+ .*\n@@)"
_CLOSING = r"(?:>{3,}|\+{3,}) ?REPLACE\b(?![-./])"
_MARKERS = "'<<<<<<< SEARCH', '=======' and '>>>>>>> REPLACE'"
STRAYS = {
    rf"^[ \t]*{_CLOSING}": (
        f"this end marker closes no block; send all edits whole, with {_MARKERS} "
        "once each, at the start of a line"
    ),
    r"^[ \t]*(?i:(?:> *)?<{5,} *(?:search\b|original\b|old\b|before\b|\r?$|\w*\Z)"
    r"|>{5,} *(?:replace|updated)\r?$)|(?:&lt;){5} ?SEARCH": (
        f"this marker is misspelled, escaped or cut off; send all edits whole, with {_MARKERS}"
    ),
    r"<{5} SEARCH\\n(?:(?!SEARCH).)*>{5} REPLACE": (
        "this block is on one line, with \\n for its line breaks"
    ),
}

# The lookahead and \1 take the indentation without backtracking into it.
_MARKER = rf"(?m)\n(?=([ \t]*))\1(?=[-<=>+])(?:({OPENING})|({_CLOSING})|(={{3,}})[ \t]*$).*"
_HINTS = r"(?::start_line: *(\d{1,18}) *\n|(?=:end_line))(?::end_line: *\d+ *\n)?(?:-{5,} *\n)?"
_SEPARATOR = "-------\n"
_ESCAPED = r"(?m)^\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)"
_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?$.*?^>{7}(?: [^\n]*)?$"


def read(text: str, start: int) -> tuple[list[FilePatch], int]:
    dividers = []
    for found in re.compile(_MARKER).finditer(text, line_end(text, start) - 1):
        if found[2]:
            break
        if found[4]:
            dividers.append(found)
            continue
        hunk = _block(text, start, dividers, found)
        file = FilePatch(None, None, [hunk])
        file.creates = not hunk.removed
        file.may_create = file.is_unsettled = hunk.removed.isspace() and hunk.old.count("\n") == 1
        repeated = re.compile(rf"\s*{_CLOSING}").match(text, found.end())
        return [file], line_end(text, (repeated or found).end())
    raise unreadable("this block is cut off: no '>>>>>>> REPLACE' line closes it", text, start)


def as_creation(file: FilePatch) -> FilePatch:
    """An entry that `may_create`, for a file that is missing or empty."""
    return file.but(old_path=None, creates=True, hunks=[Hunk.block("", file.hunks[0].new)])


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
