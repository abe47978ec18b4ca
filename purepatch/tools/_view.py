"""The editors' `view` command: a file's numbered lines, or two levels of a directory."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .. import PatchError
from .._conversation import CHANGED_SINCE, Request, ToolCall, as_viewed
from .._display import ROOM_FOR_NOTICES, line_count, numbered
from .._text import printable

_SEARCHED_FOR_NUL = 8000  # as git does, to tell a binary file
# What models send for [3, -1] at times: "[3, -1]", or ["3", "-1"].
_RANGE_AS_TEXT = r"""\[['"]?(\d{1,18})['"]?, ?['"]?(-?\d{1,18})['"]?\]"""


def view(request: Request, call: ToolCall, limit: int) -> str:
    with request.open(dry_run=True) as tree:  # so that a view keeps no writer waiting
        path = tree.resolve(call.path or "", may_be_root=True)
        if not path or ((entry := tree.entry(path)) and entry.is_directory):
            if call.has_range():
                raise PatchError("it is a directory, and view_range is for files")
            return _listing(request, path, limit)
        text = tree.text(path)
    if "\0" in text[:_SEARCHED_FOR_NUL]:
        raise PatchError("it is a binary file, which cannot be shown as text", code="unsupported")
    viewed = as_viewed(path, text)
    shown, first, last = "The file is empty.", 1, 0
    if total := line_count(viewed):
        first, last = _lines_in(call.get("view_range"), total) if call.has_range() else (1, total)
        shown, last = numbered(viewed, first, last, limit)
    stale = request.seen.viewed(path, text, first, last, total)
    return f"{shown}\n[Note that {CHANGED_SINCE}.]" if stale and not stale.is_warned else shown


def _lines_in(view_range: object, total: int) -> tuple[int, int]:
    if found := re.fullmatch(_RANGE_AS_TEXT, str(view_range)):
        view_range = [int(found[1]), int(found[2])]
    match view_range:
        case [int(first), int(last)] if first >= 1 and (last >= first or last == -1):
            if first > total:
                raise PatchError(f"view_range starts past the end: the last line is {total}")
            return first, total if last == -1 else min(last, total)
    raise PatchError(
        "view_range must be two whole numbers: the first line, counted from 1, and the last or -1"
    )


def _listing(request: Request, directory: str, limit: int) -> str:
    """Hidden names are left out. If there is not room for all, the first level has it."""
    paths, notices, room = [], [], limit - ROOM_FOR_NOTICES
    for path in map(request.spelled, _two_levels(request, directory)):
        room -= len(path) + 1
        if room < 0:
            notices = ["[Cut here. View a directory to see more of what is in it.]"]
            break
        paths.append(path)
    return "\n".join(sorted(paths) + notices) or "The directory is empty, but for hidden files."


def _two_levels(request: Request, directory: str) -> Iterator[str]:
    top = _children(request, directory)
    yield from top
    for path in top:
        if path.endswith("/"):
            try:
                yield from _children(request, path[:-1])
            except PatchError as error:
                yield f"{path} [{error}]"


def _children(request: Request, directory: str) -> list[str]:
    names = [name for name in request.tree.children(directory) if not name.startswith(".")]
    paths = [f"{directory}/{name}" for name in names] if directory else names
    return sorted(printable(path).replace("\n", "\\n") for path in paths)
