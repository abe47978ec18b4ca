"""Reads SEARCH/REPLACE blocks: Aider's, Cline's and Roo's."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._model import FilePatch, Hunk
from .._text import line_start
from . import markers
from .mentions import names_above

# The lookahead and \1 take the indentation without backtracking into it.
_MARKER = re.compile(
    r"\n(?=([ \t]*))\1(?=[-<=>+])"
    rf"(?:({markers.SEARCH})|({markers.REPLACE})|(={{3,}})[ \t]*$).*",
    re.M,
)
# What usually stands before a block: a bare file name, among fences.
_USUAL_NAME = re.compile(r"\s*(?:```\n\s*)?(\w[\w./-]*\.\w+)\n(?:```\w*\n)?")
_HINTS = re.compile(r"(?::start_line: *(\d{1,18}) *\n)(?::end_line: *\d+ *\n)?(?:-{5,} *\n)?")
_ESCAPED = r"(?m)^\\(?=<{7}|={7}|>{7}|-{7}|:(?:start|end)_line:)"
_CONFLICT = r"(?ms)^<{7}(?: [^\n]*)?$.*?^>{7}(?: [^\n]*)?$"


def read(text: str) -> list[FilePatch]:
    original = markers.unwrapped(text, markers.SEARCH)
    text = "\n" + original  # so that a newline precedes each line
    files: list[FilePatch] = []
    path, end = None, 1
    opening: re.Match[str] | None = None
    dividers: list[re.Match[str]] = []
    for found in _MARKER.finditer(text):
        if opening is None:
            if found[2]:
                opening, dividers = found, []
        elif found[4]:
            dividers.append(found)
        elif found[2]:
            break
        else:
            hunk = _block(text, opening, dividers, found)
            others: tuple[str, ...] = ()
            if usual := _USUAL_NAME.fullmatch(text, end, opening.start() + 1):
                path = usual[1]
            else:
                markers.refuse_leftovers(original, end - 1, opening.start())
                name, others = names_above(original, end - 1, opening.start(), path, not hunk.old)
                path = name or path
                others = tuple(other for other in others if other != path)
            last = files[-1] if files else None
            if last and last.path == path and hunk.removed and not (last.creates or others):
                last.hunks.append(hunk)
            else:
                files.append(FilePatch(path if hunk.removed else None, path, [hunk]))
                files[-1].creates, files[-1].other_paths = not hunk.removed, others
                files[-1].opens_batch, files[-1].prefix_depth = True, 0
            opening, end = None, found.end() + 1
    if opening is not None:
        why = "this block is cut off: no '>>>>>>> REPLACE' line closes it"
        raise unreadable(why, original, opening.start())
    markers.refuse_leftovers(original, end - 1, len(original))
    return files


def _block(
    text: str, opening: re.Match[str], dividers: list[re.Match[str]], closing: re.Match[str]
) -> Hunk:
    is_plain = len(dividers) == 1 and dividers[0][4] == "======="
    divider = dividers[0] if is_plain else _divider(text, opening, dividers, closing)
    search = text[opening.end() + 1 : divider.start() + 1]
    replace = text[divider.end() + 1 : closing.start() + 1]
    indent = opening[1]
    if indent and indent == divider[1] == closing[1]:
        if not re.search(rf"(?m)^(?!{indent}|[ \t]*$)", search + replace):
            search, replace = (re.sub(rf"(?m)^{indent}", "", side) for side in (search, replace))
    start = None
    if hints := search[:1] == ":" and _HINTS.match(search):
        search, start = search[hints.end() :], max(int(hints[1]) - 1, 0)
    if replace[:1] == ":" and _HINTS.match(replace):
        why = "':start_line:' belongs after the SEARCH line, not in the new text"
        raise unreadable(why, text[1:], divider.end())
    if ("\\" in search and re.search(_ESCAPED, search)) or hints:
        search, replace = (re.sub(_ESCAPED, "", side) for side in (search, replace))
    return Hunk.block(search, replace, start if search else None)


def _divider(
    text: str, opening: re.Match[str], dividers: list[re.Match[str]], closing: re.Match[str]
) -> re.Match[str]:
    """The one `=======` line that cannot be content."""
    conflicts = re.compile(_CONFLICT).finditer(text, opening.end(), closing.start())
    spans = [conflict.span() for conflict in conflicts if conflict[0].count("\n=======") == 1]
    left = [each for each in dividers if not any(a < each.start() < b for a, b in spans)]
    width = len(opening[2]) - len(opening[2].lstrip("<-"))
    left = [each for each in left if each[1] == opening[1]] or left
    left = [each for each in left if len(each[4]) == width] or left
    is_stray = len(left) == 2 and left[-1].end() == closing.start()
    if len(left) > 1 and not is_stray:
        left = [each for each in left if not _is_underline(text, each)]
    elif left and len(left[0][4]) != width and _is_underline(text, left[0], exactly=True):
        left = []
    if len(left) != 1:
        how_many = "more than one '=======' line" if len(dividers) > 1 else "no '=======' line"
        why = f"this block has {how_many}; it needs one, between the old and the new text"
        raise unreadable(why, text[1:], opening.start())
    return left[0]


def _is_underline(text: str, divider: re.Match[str], exactly: bool = False) -> bool:
    title = text[line_start(text, divider.start()) : divider.start()]
    fits = len(title) == len(divider[4]) if exactly else len(title) <= len(divider[4])
    return fits and re.fullmatch(r"[A-Z0-9][\w .'?-]*", title) is not None
