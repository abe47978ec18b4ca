"""Reads unified hunks as models write them: the body outranks the counts."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._model import UNIQUE, Hunk
from .._text import line_end, split_lines
from . import markers
from .body import hunk_of, with_blank_context
from .regular import BODY, extend, hunk_from

_REGULAR = re.compile(rf"(@@ -([1-9][0-9]{{0,17}}),[0-9]+ \+[0-9]+,[0-9]+ @@.*)\n{BODY}")
_CLOSED = ("@@", "diff ")
_HEADER = r"@@+ *-(\d+)(?:,(\d+))? +\+\d+(?:,(\d+))?"
_END_OF_RUN = r"\n(?![-+ \\]|\r?\n)"
_FILE_HEADER = r"\n--- (.*)\n\+\+\+ (.*)\n"
# What ends a hunk for certain, as opposed to a line that may only have lost its prefix.
_BOUNDARY = (
    r"@@|```|~~~|diff |Index: |Only in |Binary file|Property changes on: "
    rf"|{markers.COMMIT}|{markers.SUBMODULE}"
)
_PROSE = (
    r"[A-Z]\S* \S.*[.:!?)]\**\r?\n|\*\*\w|</?[\w-]+>\r?\n|(?:EOF|PATCH)\r?\n|[A-Z][a-z]+[.!]\r?\n"
)
_LIST_ITEM = r"[-+] [^ \t]|--"
_MAX_DIGITS = 18


def read_hunks(text: str, position: int) -> tuple[list[Hunk], int]:
    """The hunks that follow one another from `position`, and where they end."""
    hunks = []
    while position < len(text):
        if found := _REGULAR.match(text, position):
            header, line, lead, removed, added, trail = found.groups("")
            hunk, end = hunk_from(lead, removed, added, trail, int(line) - 1, header), found.end()
            if removed != added and trail:
                if text.startswith(_CLOSED, end) or (end := _end_of_changes(hunk, found)):
                    hunks.append(hunk)
                    position = end
                    continue
        elif not text.startswith("@@", position):
            break
        body = line_end(text, position)
        hunk, position = read_hunk(text, text[position:body].rstrip("\r\n"), body)
        hunks.append(hunk)
    return hunks, position


def _end_of_changes(hunk: Hunk, first: re.Match[str]) -> int:
    """Where a regular hunk ends, its later changes taken in, or 0 if that is in doubt."""
    text, end = first.string, extend(hunk, first)
    if hunk.marked:  # only its counts tell later changes from a list or a file's header
        old, new = hunk.old.count("\n"), hunk.new.count("\n")
        counts = f",{old} +" in hunk.header and f",{new} @@" in hunk.header
        if not (counts and hunk.trail) or hunk.removed == hunk.added:
            return 0
    return end if end == len(text) or text.startswith(_CLOSED, end) else 0


def read_hunk(text: str, header: str, start: int) -> tuple[Hunk, int]:
    """The hunk whose body begins at `start`, and where it ends."""
    line, counts = _numbers(text, header, start)
    end = _end_of_run(text, start, counts)
    has_strays = False
    while _counts(text[start:end].rstrip("\n")) != counts != _counts(text[start:end]):
        if (further := _past_strays(text, start, end)) == end:
            break
        end, has_strays = further, True
    body = text[start:end]
    if end == len(text):
        _refuse_if_cut_off(text, body, counts)
    if body[-1:] not in "\n":
        body += "\n"
    if has_strays:
        body = re.sub(r"(?m)^(?![-+ \\]|\Z)", " ", body)
    is_closed = text.startswith(("@@", "```\n"), end) or text[end:] == "```"
    body, doubtful = _without_prose(body, counts, is_closed)
    if doubtful.lstrip("\r\n").startswith("+") or "\n+" in doubtful:
        raise unreadable(
            "cannot tell whether the '+' lines after this hunk are part of it", text, end
        )
    hunk = _hunk(body, line, counts, header)
    if not hunk.old and not hunk.new and end == len(text):
        raise unreadable("the patch is cut off: its last hunk has no lines", text, start)
    if doubtful.strip():
        hunk.is_plain = False
        hunk.longer = _hunk(body + doubtful.rstrip("\r\n") + "\n", line, counts, header)
        hunk.longer.may_fuzz = False
    if has_strays:  # fuzz would drop a line that may have been meant as added
        hunk.may_fuzz = False
    return hunk, end


def _numbers(text: str, header: str, start: int) -> tuple[int | None, tuple[int, int] | None]:
    if re.match(r"@@@+ -", header):
        raise unreadable("combined diffs (of a merge) are not supported", text, start - 1)
    found = re.match(_HEADER, header)
    if not found:
        return None, None
    if re.search(rf"\d{{{_MAX_DIGITS + 1}}}", found[0]):
        raise unreadable(f"a line number has more than {_MAX_DIGITS} digits", text, start - 1)
    line, old_count, new_count = map(int, found.groups("1"))
    return line, (old_count, new_count)


def _hunk(body: str, line: int | None, counts: tuple[int, int] | None, header: str) -> Hunk:
    body = with_blank_context(body)
    if line is not None and counts is not None:
        if _counts(body)[0]:
            return hunk_of(body, max(line - 1, 0), header)
        if not counts[0]:  # with no old lines, the number is that of the line before
            return hunk_of(body, line, header)
    hunk = hunk_of(body, None, "")
    hunk.pick = UNIQUE
    return hunk


def _counts(body: str) -> tuple[int, int]:
    body = "\n" + body
    lines = body.count("\n") - (body[-1] == "\n") - body.count("\n\\")
    return lines - body.count("\n+"), lines - body.count("\n-")


def _end_of_run(text: str, start: int, counts: tuple[int, int] | None, at: int = 0) -> int:
    """Where the lines that look like a hunk's end. The next file's header is none of them."""
    at = at or start
    end = found.end() if (found := re.compile(_END_OF_RUN).search(text, at - 1)) else len(text)
    for found in re.compile(_FILE_HEADER).finditer(text, at - 1, end):
        before_hunk = text.startswith("@@", end) and not text[found.end() : end].strip()
        is_counted = counts is not None and _counts(text[start:end]) == counts
        if _names_one_file(found[1], found[2]):
            has_context = "\n " in text[start - 1 : end]
            if not is_counted or (before_hunk and has_context):
                return found.start() + 1
        elif before_hunk and not is_counted:
            return found.start() + 1
        if is_counted:
            break
    return end


def _names_one_file(old: str, new: str) -> bool:
    old, new = (name.partition("\t")[0].strip('\r"') for name in (old, new))
    if "/dev/null" in (old, new) or (old.startswith("a/") and new.startswith("b/")):
        return True
    return old == new and re.fullmatch(r"\S+[./]\w+", old) is not None


def _past_strays(text: str, start: int, end: int) -> int:
    """Where the hunk ends if the unprefixed line at `end` is its own, and otherwise `end`."""
    if end == len(text) or re.compile(rf"{_BOUNDARY}|--- .*\n\+\+\+ ").match(text, end):
        return end
    after = line_end(text, end)
    further = _end_of_run(text, start, None, after) if after < len(text) else after
    follows = text[after:further].lstrip("\n")
    resumes = follows[:1] in ("-", "+", " ") and not re.match(_LIST_ITEM, follows)
    is_prose = re.match(_PROSE, text[end:after].rstrip("\n") + "\n")
    if text.endswith("\n\n", 0, end):
        is_part = not is_prose and (resumes or text.startswith("```\n", further))
    else:
        is_part = resumes or not is_prose
    return further if is_part else end


def _refuse_if_cut_off(text: str, body: str, counts: tuple[int, int] | None) -> None:
    old, new = _counts(body)
    is_short = counts is not None and (old < counts[0] or new < counts[1])
    if is_short and text[-1] != "\n" and not body.endswith("newline at end of file"):
        raise unreadable(
            "the patch is cut off: its last hunk is short of its counts and ends mid-line",
            text,
            len(text),
        )


def _without_prose(body: str, counts: tuple[int, int] | None, is_closed: bool) -> tuple[str, str]:
    """The body, and the lines after it that may be a list, a rule or a signature."""
    if _counts(body) == counts:
        return body, ""
    lines = split_lines(body)
    while lines and lines[-1] in ("\n", "\r\n"):
        lines.pop()
        if lines and lines[-1] not in ("\n", "\r\n") and _counts("".join(lines)) == counts:
            return "".join(lines), ""
    counted = _counted_lines(lines, counts)
    if is_closed:
        return "".join(lines), ""
    first = len(lines)
    while first and (lines[first - 1][0] in " \r\n" or re.match(_LIST_ITEM, lines[first - 1])):
        first -= 1
    cuts = [i for i in range(first, len(lines)) if i and lines[i - 1] in ("\n", "\r\n")]
    if counted is not None and counted < len(lines):
        set_apart = lines[counted] in ("\n", "\r\n") and not _adds(lines[counted:])
        if set_apart or counted >= first:
            cuts = [counted]
    elif lines[-1:] == ["-- \n"]:
        cuts.append(len(lines) - 1)
    for cut in cuts:
        tail = lines[cut:]
        is_list = any(line[0] in "-+" for line in tail) or cut == counted
        is_text = lines[cut][0] != " " or cut == counted
        if is_list and is_text and any(line[0] in "-+" for line in lines[:cut]):
            if _adds(tail) and cut != counted:
                break
            while cut != counted and lines[cut - 1] in ("\n", "\r\n"):
                cut -= 1
            return "".join(lines[:cut]), "".join(lines[cut:])
    return "".join(lines), ""


def _adds(lines: list[str]) -> bool:
    return any(line[0] == "+" for line in lines)


def _counted_lines(lines: list[str], counts: tuple[int, int] | None) -> int | None:
    """How many of the lines the counts take in, if they fit some of them exactly."""
    old = new = 0
    for index, line in enumerate(lines):
        if line[0] != "\\":
            if (old, new) == counts:
                return index
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return None
