"""Reads unified hunks as models write them: the counts may be wrong, and prose may follow."""

from __future__ import annotations

import re
from itertools import islice

from ..._errors import unreadable
from ..._hunk import NOWHERE, Address, Hunk
from ..._text import compiled, line_end, line_start, split_lines
from .. import marks
from . import damage
from .unified import Counts, counts_of, hunk_of, regular_hunks

_RANGES = r"@@ *-(\d+)(?:,(\d+))? +\+(\d+)(?:,(\d+))?"
_HEADING = r"@@(?:[ .]*@@)? +([^-+.@\s].*?)(?: *@@)?\s*"
# Where lines that all have a prefix end, with a group if a tool's diff could go on so.
_END_OF_LINES = (
    r"\n(?:(?=(@@|diff |```\n|\Z|--- a/.*\n\+\+\+ b/.*\n@@ ))|(?![-+ \\])|(?=--- .*\n\+\+\+ ))"
)
# A run is lines that have a prefix or are empty.
_END_OF_RUN = r"\n(?![-+ \\]|\r?\n)"
# Lines with signs that may open something else: a file's two names, its one name, Cline's block.
_HEADER_IN_RUN = (
    r"\n(?:(?P<two_names>--- (?:\"?a/|/dev/null).*\n\+\+\+ (?:\"?b/|/dev/null)"
    rf"|--- .*\n\+\+\+ .*\n\s*@@)|(?=(?P<one_name>{marks.ONE_NAME}))|{marks.BLOCK})"
)
_NAMES_A_PATH = r"\S+ \S+[./]\w+(?:\t.*)?\s*"
# What ends a hunk for certain, as opposed to a line that may only have lost its prefix.
_BOUNDARY = (
    r"(?m)^(?:@@|```|~~~|diff |Index: |Only in |Binary file|Property changes on: "
    rf"|{marks.MAIL}|{marks.COMMIT}|{marks.FOR_REVIEWERS}|{marks.SUBMODULE}|{marks.PERFORCE}"
    rf"|\*\*\* .*\n--- .*\n\*{{8}}|--- .*\n\+\+\+ |{marks.ONE_NAME})"
)
_LIST_ITEM = r"[-+] [^ \t]|--"
_BLANK = ("\n", "\r\n")
_SIGNATURE = "-- \n"  # under a mail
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
    end, stop = _ends(text, start, counts)
    damage.refuse_damage(text, start, end, stop, counts)
    body, longer = _readings(text, start, end, stop, counts)
    hunk = _hunk(body, line, counts, header)
    if counts and any(counts) and not (hunk.old or hunk.new):
        why = "this hunk is cut off, or has no lines that start with a space, '-' or '+'"
        raise unreadable(why, text, start, None if text[end:].strip() else "cut-off")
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
    """The old line and the counts that an `@@` line states, if it does."""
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
    is_closed = text.startswith("@@", end) or _is_a_closing_fence(text, end)
    body, doubtful = _without_prose(whole, counts, is_closed)
    if "\n+" in "\n" + doubtful:
        why = "cannot tell whether the '+' lines after this hunk are part of it"
        raise unreadable(why, text, end)
    if end == len(text) and re.fullmatch(r"\s*--- a/\S*\n", doubtful):
        raise unreadable("the patch is cut off in a file's header", text, end, "cut-off")
    body = damage.unglued(text, start, body, counts)
    if doubtful == _SIGNATURE and counts_of(body) == counts and text[end : end + 1].strip():
        return body, []  # a signature, whatever the file has
    longer = [body + doubtful] if doubtful.strip() else []
    # A sentence may be a line of the file that lost its space, with more to remove after it.
    for run in islice(compiled(r"(?m)(?:^-.*\n?)+").finditer(text, end, stop), _MOST_READINGS):
        longer.append(whole + _prefixed(text[end : run.end()]))
    return body, longer


def _prefixed(lines: str) -> str:
    """With a space before each line that has text and no prefix, and a newline after the last."""
    lines = re.sub(r"(?m)^(?![-+ \\]|\r?\n|\Z)", " ", lines)
    return lines and lines.removesuffix("\n") + "\n"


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


def _ends(text: str, start: int, counts: Counts) -> tuple[int, int]:
    """Where the hunk whose body begins at `start` ends, and where something else then begins."""
    end = _end_of_run(text, start, start, counts)
    old, new = counts_of(part := text[start:end])
    while True:  # until the counts are met, or the next line without a prefix is not the hunk's
        blanks = max(len(part) - len(part.rstrip("\n")) - 1, 0)
        is_signed = text.endswith("\n" + _SIGNATURE, start, end) and counts == (old - 1, new)
        if is_signed or counts in ((old, new), (old - blanks, new - blanks)):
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
    if _is_a_closing_fence(text, stop) and compiled(r"(?m)^[-+]").search(text, end, stop):
        if compiled(r"```\w*\n(?:diff |--- |@@)").match(text, text.rfind("\n```", 0, start) + 1):
            end = stop
    return end, stop


def _is_a_closing_fence(text: str, position: int) -> bool:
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
            is_last = header["two_names"] and text.count("\n", at, end) == 2
            opens_a_file = is_last and text.startswith("@@", end)
            return at if opens_a_file and "\n " in text[start - 1 : at] else end
        if header["one_name"] and "--- " in text[line_start(text, at - 1) : at]:
            continue  # it is the second of two, and the first is glued to a line
        if not header["one_name"] or re.fullmatch(_NAMES_A_PATH, header["one_name"]):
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


def _without_prose(body: str, counts: Counts, is_closed: bool) -> tuple[str, str]:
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
        return counted if counted and lines[counted] == _SIGNATURE else None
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
    return len(lines) - 1 if lines[-1:] == [_SIGNATURE] else None


def _counted_lines(lines: list[str], counts: Counts) -> int | None:
    """How many of the lines the counts take in, if they fit exactly and leave some over."""
    old = new = 0
    for index, line in enumerate(lines):
        if line[0] != "\\":
            if (old, new) == counts:
                return index
            old, new = old + int(line[0] != "+"), new + int(line[0] != "-")
    return None
