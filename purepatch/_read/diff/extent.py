"""Tells where a unified hunk ends when its counts may be wrong and prose may follow it."""

from __future__ import annotations

import re

from ..._text import compiled, line_end, line_start, split_lines
from .. import marks
from .body import Counts, counts_of

_END_OF_RUN = r"\n(?![-+ \\]|\r?\n)"
# Lines with signs that may open something else: a file's two names, its one name, Cline's block.
_HEADER_IN_RUN = (
    r"\n(?:(--- (?:\"?a/|/dev/null).*\n\+\+\+ (?:\"?b/|/dev/null)|--- .*\n\+\+\+ .*\n\s*@@)"
    rf"|(?=({marks.ONE_NAME}))|{marks.BLOCK})"
)
# What ends a hunk for certain, as opposed to a line that may only have lost its prefix.
_BOUNDARY = (
    r"(?m)^(?:@@|```|~~~|diff |Index: |Only in |Binary file|Property changes on: "
    rf"|{marks.MAIL}|{marks.COMMIT}|{marks.FOR_REVIEWERS}|{marks.SUBMODULE}|{marks.PERFORCE}"
    rf"|\*\*\* .*\n--- .*\n\*{{8}}|--- .*\n\+\+\+ |{marks.ONE_NAME})"
)
_LIST_ITEM = r"[-+] [^ \t]|--"
_BLANK = ("\n", "\r\n")
SIGNATURE = "-- \n"


def ends(text: str, start: int, counts: Counts) -> tuple[int, int]:
    """Where the hunk whose body begins at `start` ends, and where something else then begins."""
    end = _end_of_run(text, start, start, counts)
    old, new = counts_of(part := text[start:end])
    while counts != (old - text.endswith("\n" + SIGNATURE, start, end), new):
        blanks = max(len(part) - len(part.rstrip("\n")) - 1, 0)
        if counts in ((old, new), (old - blanks, new - blanks)):
            break
        if not (part := text[end : _past_unprefixed(text, start, end)]):
            break
        more = counts_of(part)
        old, new, end = old + more[0], new + more[1], end + len(part)
    boundary = compiled(_BOUNDARY).search(text, end)
    stop = boundary.start() if boundary else len(text)
    if stop > end:
        stop = marks.end_of_edit(text, end - 1, "unified", stop)
    # A fence that opens with the diff holds no prose between its changes.
    if is_a_closing_fence(text, stop) and compiled(r"(?m)^[-+]").search(text, end, stop):
        if compiled(r"```\w*\n(?:diff |--- |@@)").match(text, text.rfind("\n```", 0, start) + 1):
            end = stop
    return end, stop


def is_a_closing_fence(text: str, position: int) -> bool:
    return text[position : position + 4] in ("```", "```\n")


def _end_of_run(text: str, start: int, position: int, counts: Counts) -> int:
    """Where the lines from `position` stop looking like those of the hunk begun at `start`."""
    found = compiled(_END_OF_RUN).search(text, position - 1)
    end = found.end() if found else len(text)
    for header in compiled(_HEADER_IN_RUN).finditer(text, position - 1, end + 2):
        at = header.start() + 1
        if at >= end:
            break
        if counts and counts_of(text[start:end]) == counts:
            # A diff of a patch may end so too, but would then have context after its change.
            is_last = header[1] and text.count("\n", at, end) == 2 and text.startswith("@@", end)
            return at if is_last and "\n " in text[start - 1 : at] else end
        if header[2] and "--- " in text[line_start(text, at - 1) : at]:
            continue  # it is the second of two, and the first is glued to a line
        if not header[2] or re.fullmatch(r"\S+ \S+[./]\w+(?:\t.*)?\s*", header[2]):
            return at
        if counts_of(text[start:at].rstrip("\n")) == counts:  # or it may be an SQL comment
            return at
    return end


def _past_unprefixed(text: str, start: int, end: int) -> int:
    """Where the hunk ends if the line at `end`, which has no prefix, is its own; or else `end`."""
    if end == len(text) or compiled(_BOUNDARY).match(text, end):
        return end
    if marks.starts_something_else(text, end, "unified"):
        return end
    after = line_end(text, end)
    further = _end_of_run(text, start, after, None) if after < len(text) else after
    follows = text[after:further].lstrip("\n")
    resumes = follows[:1] in ("-", "+", " ") and not re.match(_LIST_ITEM, follows)
    is_prose = marks.is_a_sentence(text[end:after])
    if text.endswith("\n\n", 0, end):
        is_own = not is_prose and (resumes or text.startswith("```\n", further))
        # A hunk that has no change yet cannot be over.
        is_own = is_own or not compiled(r"\n[-+]").search(text, start - 1, end)
    else:
        is_own = resumes or not is_prose
    return further if is_own else end


def without_prose(body: str, counts: Counts, is_closed: bool) -> tuple[str, str]:
    """The body, and the lines after it that may be a list, a rule or a signature."""
    if counts_of(body) == counts:
        return body, ""
    lines = split_lines(body)
    while lines and lines[-1] in _BLANK:
        lines.pop()
    cut = _start_of_prose(lines, _counted_lines(lines, counts), is_closed)
    if cut is None or not any(line[0] in "-+" for line in lines[:cut]):
        cut = len(lines)
    return "".join(lines[:cut]), "".join(lines[cut:])


def _start_of_prose(lines: list[str], counted: int | None, is_closed: bool) -> int | None:
    if is_closed:
        return counted if counted and lines[counted] == SIGNATURE else None
    first = len(lines)  # of those at the end that prose could have
    while first and (lines[first - 1][0] in " \r\n" or re.match(_LIST_ITEM, lines[first - 1])):
        first -= 1
    if counted is not None:
        adds = any(re.match(r"\+(?!\d+ )", line) for line in lines[counted:])  # "+1" is a vote
        if counted >= first or (lines[counted] in _BLANK and not adds):
            return counted
    # With no counts to go by, a list comes after a blank line, and a change comes before it.
    first = max(first, next((i for i, line in enumerate(lines) if line[0] in "-+"), 0))
    for cut in range(first, len(lines) - 1):
        if lines[cut] in _BLANK and lines[cut + 1][0] != " ":
            signed = [line for line in lines[cut:] if line[0] in "-+"]
            is_list = signed and not any(re.match(r"\+(?! [A-Z][a-z])", line) for line in signed)
            return cut if is_list else None
    return len(lines) - 1 if lines[-1:] == [SIGNATURE] else None


def _counted_lines(lines: list[str], counts: Counts) -> int | None:
    """How many of the lines the counts take in, if they fit exactly and leave some over."""
    old = new = 0
    for index, line in enumerate(lines):
        if line[0] != "\\":
            if (old, new) == counts:
                return index
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return None
