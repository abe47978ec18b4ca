"""Tells where a unified hunk ends when its counts may be wrong and prose may follow it."""

from __future__ import annotations

import re
from itertools import islice

from ..._errors import unreadable
from ..._text import line_end, line_start, split_lines
from ..marks import (
    COMMIT,
    FOR_REVIEWERS,
    MAIL,
    ONE_NAME,
    PERFORCE,
    SENTENCE,
    SUBMODULE,
    end_of_edit,
    opens_another,
    starts_something_else,
)
from . import damage
from .body import Counts, counts_of

_END_OF_RUN = r"\n(?![-+ \\]|\r?\n)"
_END_OF_PLAIN_RUN = r"\n(?:(?![-+ \\])|(?=(--- a/.*\n\+\+\+ b/.*\n@@ )|--- .*\n\+\+\+ ))"
_DASHES = r"\n(?=---|\+\+\+ )"
_FILE_HEADER = r"\n--- (.*)\n\+\+\+ (.*)\n"
# What ends a hunk for certain, as opposed to a line that may only have lost its prefix.
_BOUNDARY = (
    r"@@|```|~~~|diff |Index: |Only in |Binary file|Property changes on: "
    rf"|{MAIL}|{COMMIT}|{FOR_REVIEWERS}|{SUBMODULE}|{PERFORCE}|\*\*\* .*\n--- .*\n\*{{8}}"
)
_LIST_ITEM = r"[-+] [^ \t]|--"
_STOP = rf"(?m)^(?:{_BOUNDARY}|--- .*\n\+\+\+ |{ONE_NAME})"
_MOST_READINGS = 8


def end_by_counts(text: str, start: int, counts: tuple[int, int]) -> int:
    """Where a hunk ends if its counts and what follows it agree on that, as a tool's do; or 0."""
    found = re.compile(_END_OF_PLAIN_RUN).search(text, start - 1)
    end = found.end() if found else start
    if end == len(text) or text.startswith(("@@", "diff ", "```\n"), end) or (found and found[1]):
        body = text[start - 1 : end]
        if ("\n+" in body or "\n-" in body) and counts_of(body[1:]) == counts:
            return end
    return 0


def body_at(text: str, start: int, counts: Counts) -> tuple[str, list[str], int, tuple[str, ...]]:
    """The hunk's lines, longer readings that the file may bear out, and the hunk's end.

    Last come those of its lines that had lost their prefix.
    """
    end = first_end = _end_of_run(text, start, counts)
    old, new = counts_of(part := text[start:end])
    while True:
        blanks = max(len(part) - len(part.rstrip("\n")) - 1, 0)
        if counts in ((old, new), (old - blanks, new - blanks)):
            break
        if text.endswith("\n-- \n", start, end) and counts == (old - 1, new):  # a signature
            break
        if not (part := text[end : _past_strays(text, start, end)]):
            break
        more = counts_of(part)
        old, new, end = old + more[0], new + more[1], end + len(part)
    stop = found.start() if (found := re.compile(_STOP).search(text, end)) else len(text)
    if stop > end:
        stop = end_of_edit(text, end - 1, "unified", stop)
    if stop > end and _closes_fence(text, start, stop):
        if re.compile(r"(?m)^[-+]").search(text, end, stop):
            end = stop
    body = text[start:end]
    _refuse_lost_signs(text, body, end, stop, counts)
    damage.refuse_damage(text, start, end, stop, counts)
    whole = _prefixed(body if body[-1:] in "\n" else body + "\n")
    is_closed = text.startswith(("@@", "```\n"), end) or text[end : end + 4] == "```"
    body, doubtful = _without_prose(whole, counts, is_closed)
    if doubtful.lstrip("\r\n").startswith("+") or "\n+" in doubtful:
        raise unreadable(
            "cannot tell whether the '+' lines after this hunk are part of it", text, end
        )
    if end == len(text) and re.fullmatch(r"\s*--- a/\S*\n", doubtful):
        raise unreadable("the patch is cut off in a file's header", text, end, "cut-off")
    body = damage.unglued(text, start, body, counts)
    if doubtful == "-- \n" and counts_of(body) == counts and text[end : end + 1].strip():
        return body, [], end, _unprefixed(text[first_end:end])  # a signature, whatever the file has
    longer = [body + doubtful.rstrip("\r\n") + "\n"] if doubtful.strip() else []
    # A sentence may be a line of the file that lost its space, with more to remove after it.
    for run in islice(re.compile(r"(?m)(?:^-.*\n?)+").finditer(text, end, stop), _MOST_READINGS):
        longer.append(whole + _prefixed(text[end : run.end()].removesuffix("\n") + "\n"))
    return body, longer, end, _unprefixed(text[first_end:end])


def _unprefixed(lines: str) -> tuple[str, ...]:
    return tuple(re.findall(r"(?m)^[^-+ \\\r\n].*", lines))


def _prefixed(lines: str) -> str:
    return re.sub(r"\n(?![-+ \\]|\r?\n|\Z)", "\n ", "\n" + lines)[1:]


def _closes_fence(text: str, start: int, at: int) -> bool:
    """Whether the line at `at` closes a fence that holds the diff and nothing else."""
    if text[at : at + 4] not in ("```", "```\n"):
        return False
    opening = text.rfind("\n```", 0, start) + 1
    return bool(re.compile(r"```\w*\n(?:diff |--- |@@)").match(text, opening))


def _refuse_lost_signs(text: str, body: str, end: int, stop: int, counts: Counts) -> None:
    """The lines that follow are no prose if they are just the new lines that the counts lack."""
    is_wrapper = re.compile(r"(?:EOF|PATCH|</(?:patch|diff|code|pre|edit)>)\r?$", re.M).match
    if counts and stop > end and not body.endswith("\n\n") and not is_wrapper(text, end):
        (old, new), rest = counts_of(body), text[end:stop]
        sizes = [part.rstrip("\n").count("\n") + 1 for part in (rest, rest.partition("\n\n")[0])]
        if old == counts[0] and counts[1] - new in sizes:
            why = "the hunk's counts take in this line; start it with '+', or correct them"
            raise unreadable(why, text, end)


def _end_of_run(text: str, start: int, counts: Counts, at: int = 0) -> int:
    """Where the lines that look like a hunk's end. The next file's header is none of them."""
    at = at or start
    end = found.end() if (found := re.compile(_END_OF_RUN).search(text, at - 1)) else len(text)
    for found in re.compile(_DASHES).finditer(text, at - 1, line_end(text, end)):
        if found.start() < end and _is_not_content(text, start, found.start() + 1, end, counts):
            return found.start() + 1
    for found in re.compile(_FILE_HEADER).finditer(text, at - 1, end):
        before_hunk = text.startswith("@@", end) and not text[found.end() : end].strip()
        is_counted = counts is not None and counts_of(text[start:end]) == counts
        if _names_one_file(found[1], found[2]):
            has_context = "\n " in text[start - 1 : end]
            if not is_counted or (before_hunk and has_context):
                return found.start() + 1
        elif before_hunk and not is_counted:
            return found.start() + 1
        if is_counted:
            break
    return end


def _is_not_content(text: str, start: int, at: int, end: int, counts: Counts) -> bool:
    """Whether a line with a sign opens a block of Cline's, or is a file's only header line."""
    if opens_another(text, at, "unified"):
        divider = re.compile(r"\n(?:(={3,}\n)|@@|diff |-{3,} ?SEARCH)").search(text, at)
        return bool(divider and divider[1]) and counts_of(text[start:end]) != counts
    header = re.compile(ONE_NAME).match(text, at)
    if not header or header.end() != end or counts_of(text[start:end]) == counts:
        return False
    if "--- " in text[line_start(text, at - 1) : at]:  # it is the second of two
        return False
    name = header[0][4:-1]
    return counts_of(text[start:at].rstrip("\n")) == counts or _names_one_file(name, name)


def _names_one_file(old: str, new: str) -> bool:
    old, new = (name.partition("\t")[0].strip('\r"') for name in (old, new))
    if "/dev/null" in (old, new) or (old.startswith("a/") and new.startswith("b/")):
        return True
    return old == new and re.fullmatch(r"\S+[./]\w+", old) is not None


def _past_strays(text: str, start: int, end: int) -> int:
    """Where the hunk ends if the unprefixed line at `end` is its own, and otherwise `end`."""
    if end == len(text) or re.compile(rf"{_BOUNDARY}|--- .*\n\+\+\+ |{ONE_NAME}").match(text, end):
        return end
    if starts_something_else(text, end, "unified"):
        return end
    after = line_end(text, end)
    further = _end_of_run(text, start, None, after) if after < len(text) else after
    follows = text[after:further].lstrip("\n")
    resumes = follows[:1] in ("-", "+", " ") and not re.match(_LIST_ITEM, follows)
    is_prose = re.match(SENTENCE, text[end:after].rstrip("\n") + "\n")
    if text.endswith("\n\n", 0, end):
        # A hunk that has no change yet cannot be over.
        is_part = not is_prose and (resumes or text.startswith("```\n", further))
        is_part = is_part or not re.compile(r"\n[-+]").search(text, start - 1, end)
    else:
        is_part = resumes or not is_prose
    return further if is_part else end


def _without_prose(body: str, counts: Counts, is_closed: bool) -> tuple[str, str]:
    """The body, and the lines after it that may be a list, a rule or a signature."""
    if counts_of(body) == counts:
        return body, ""
    lines = split_lines(body)
    while lines and lines[-1] in ("\n", "\r\n"):
        lines.pop()
        if lines and lines[-1] not in ("\n", "\r\n") and counts_of("".join(lines)) == counts:
            return "".join(lines), ""
    counted = _counted_lines(lines, counts)
    if is_closed and not (counted and lines[counted : counted + 1] == ["-- \n"]):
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
            if cut != counted and any(re.match(r"\+(?! [A-Z][a-z])", line) for line in tail):
                break
            while cut != counted and lines[cut - 1] in ("\n", "\r\n"):
                cut -= 1
            return "".join(lines[:cut]), "".join(lines[cut:])
    return "".join(lines), ""


def _adds(lines: list[str]) -> bool:
    return any(re.match(r"\+(?!\d+ )", line) for line in lines)  # "+1 from me" is a vote


def _counted_lines(lines: list[str], counts: Counts) -> int | None:
    """How many of the lines the counts take in, if they fit some of them exactly."""
    old = new = 0
    for index, line in enumerate(lines):
        if line[0] != "\\":
            if (old, new) == counts:
                return index
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return None
