"""What each command of a tool does. Each takes a job and its call, and returns the answer."""

from __future__ import annotations

import re

from .. import FilePatch, Hunk, PatchError
from .._model import NO_PREFIX
from .._read import read
from .._read.arguments import Call
from .._read.calls import entries_of
from .._read.doubts import guess_of, name_as
from .._text import clipped, printable
from ._arguments import required
from ._display import ESCAPES, as_viewed, excerpt, line_count, listing, numbered
from ._handler import Job, Refused
from ._stale import CHANGED_SINCE

_SEARCHED_FOR_NUL = 8000  # as git does, to tell a binary file
_WHOLE_FILE: tuple[object, ...] = (None, "", [], [0, 0], [1, -1])  # as a view_range


def view(job: Job, call: Call) -> str:
    if (wanted := call.get("view_range")) in _WHOLE_FILE:
        wanted = [1, -1]
    path = job.tree.resolve(call.path or "", may_be_root=True)
    if not path or ((entry := job.tree.entry(path)) and entry.is_directory):
        if wanted != [1, -1]:
            raise PatchError("it is a directory, and view_range is for files")
        return listing(job.tree, path, job.limit, job.spelled)
    text = job.tree.text(path)
    if "\0" in text[:_SEARCHED_FOR_NUL]:
        raise PatchError("it is a binary file, which cannot be shown as text", code="unsupported")
    viewed = as_viewed(path, text)
    shown, first, last = "The file is empty.", 1, 0
    if total := line_count(viewed):
        first, last = _lines_in(wanted, total)
        shown, last = numbered(viewed, first, last, job.limit)
    if stale := job.seen.staleness(path, text):
        stale.show(first, min(last, len(stale.shown)))
        if 0 in stale.shown[:total]:
            job.seen.keep(path, text, stale)
            return shown if stale.is_warned else f"{shown}\n[Note that {CHANGED_SINCE}.]"
    job.seen.keep(path, text)
    return shown


def _lines_in(view_range: object, total: int) -> tuple[int, int]:
    if re.fullmatch(r"\[['\"]?\d{1,18}['\"]?, ?['\"]?-?\d{1,18}['\"]?\]", str(view_range)):
        view_range = [*map(int, re.findall(r"-?\d+", str(view_range)))]  # sent as strings
    match view_range:
        case [int(first), int(last)] if first >= 1 and (last >= first or last == -1):
            if first > total:
                raise PatchError(f"view_range starts past the end: the last line is {total}")
            return first, total if last == -1 else min(last, total)
    raise PatchError(
        "view_range must be two whole numbers: the first line, counted from 1, and the last or -1"
    )


def create(job: Job, call: Call) -> str:
    text, file = required(call, "content", "file_text"), file_patch(None, call.path or "")
    path = job.tree.resolve(call.path or "")
    if not text:
        _refuse_unused(call, "old", "new", "insert_text")
    if path.endswith(".ipynb") and text.lstrip().startswith("# %% cell"):
        why = "a notebook is only shown as its cells; to create one, send its JSON"
        raise PatchError(why, code="unsupported")
    job.tree.add([file.but(new_path=path, hunks=[Hunk.block("", text)])])
    try:
        job.commit()
    except Refused:
        if (error := job.tree.results[0].error) and error.code == "file-exists":
            error.reason = "it exists and has content; change it with str_replace"
        raise
    job.seen.keep(path, job.text_of(job.tree.entry(path)))  # even if it had this text
    return _outcome(job, f"Created {job.spelled(path)}.", text, is_new=True)


def str_replace(job: Job, call: Call) -> str:
    old = required(call, "old", "old_str")
    if not old and job.tree.text(job.tree.resolve(call.path or "")):
        raise PatchError("old_str is empty; quote the text to replace")
    if call.get("new") == "":
        _refuse_unused(call, "content", "insert_text")
    if call.get("view_range") not in _WHOLE_FILE and call.flag("replace_all"):
        _refuse_unused(call, "view_range")
    if not (entries := entries_of(call)) or old == call.get("new"):
        raise PatchError("old_str and new_str are the same: there is no edit", code="no-edit")
    job.tree.add(entries)
    try:
        file = job.commit("str-replace").files[0]
    except Refused:
        failed = job.tree.results[0]
        if failed.error and failed.error.code == "no-match" and "\\" in old:
            text = job.tree.text(failed.path)
            failed.error.reason += f"\n{ESCAPES}" * (old not in text and old in printable(text))
        raise
    hunk, heading = file.hunks[0], f"Edited {job.spelled(file.path)}"
    if hunk.strategy != "exact":
        heading += f" (matched by {hunk.strategy})"
    if hunk.count > 1 or call.flag("replace_all"):
        heading += f": replaced {hunk.count:,} occurrence{'s' * (hunk.count != 1)}"
    return _outcome(job, heading + ".", call.text("new") or "")


def replace_with_given(job: Job, call: Call) -> str:
    """Where null means that an argument is unused, a null new_str must not delete."""
    required(call, "new", "new_str")
    return str_replace(job, call)


def insert(job: Job, call: Call) -> str:
    entries, path = entries_of(call), job.tree.resolve(call.path or "")
    text, line = job.tree.text(path), call.number("insert_line") or 0
    _refuse_unused(call, "old")
    if as_viewed(path, text) is not text:
        why = "insert cannot tell which cell of a notebook is meant; use str_replace on the cell"
        raise PatchError(why, code="unsupported")
    added = guess_of(entries[0]).hunks[0].added
    if stale := job.seen.staleness(path, text):  # that may be why the line is past the end
        stale.refuse_blind_insert(text, line, added)
    if line > (total := line_count(text)):
        raise PatchError(f"insert_line must be from 0, for the top, to {total}, the last line")
    job.tree.add(entries)
    job.commit("str-replace")
    return _outcome(job, f"Edited {job.spelled(path)}.", added)


def delete(job: Job, call: Call) -> str:
    if call.get("old") or call.get("view_range") not in _WHOLE_FILE:
        why = "delete takes no 'old_str' or 'view_range'; to remove some lines, use str_replace"
        raise PatchError(why, code="unknown-argument")
    job.tree.add([file_patch(call.path or "", None)])
    return job.with_warnings(f"Deleted {job.spelled(job.commit().files[0].path)}.")


def patch(job: Job, call: Call) -> str:
    """`path` names the file of a patch that names none. Beside other names, it must be one."""
    job.name = None
    entries, format = read(required(call, "patch", "patch"), is_closed=True)
    for file in map(guess_of, entries):
        if call.path and not file.path:
            name_as(file, call.path)
        job.spell_like(file.old_path, file.new_path)
    job.tree.add(entries)
    results = job.tree.results
    named = [path for file in results for path in (file.path, file.old_path) if path]
    if call.path and all(file.ok for file in results):
        if job.tree.resolve(call.path, may_be_root=True) not in ("", *named):
            raise PatchError(
                f"path is {clipped(call.path)}, but the patch is for {clipped(named[0])}; "
                "correct one of them, or leave path out"
            )
    job.commit(format)
    return job.summary()


def undo_edit(job: Job, call: Call) -> str:
    """Takes back the last call that changed the file, with what it did to any other files."""
    path = job.tree.resolve(call.path or "")
    if not (step := job.history.last(path)):
        raise PatchError("there is no edit of this file to undo", code="no-edit")
    for each, change in step.items():
        if not change.take_back(job.tree, each):
            raise PatchError(
                f"{'it' if each == path else job.spelled(each)} has changed since that edit, and "
                "undoing would lose the change; view it, and use str_replace",
                code="stale",
            )
    job.commit(is_undo=True)
    job.history.forget(step)
    names = ", ".join(map(job.spelled, step))
    if len(step) > 1:
        return job.with_warnings(f"Undid the last edit, of {names}.")
    if step[path].before is None:
        return job.with_warnings(f"Removed {names}, which the last edit had created.")
    return _outcome(job, f"Undid the last edit of {names}.", "")


def _refuse_unused(call: Call, *roles: str) -> None:
    """Another command's argument is no dummy if the call reads as though it relied on it."""
    for role in filter(call.get, roles):
        why = f"{call.command} does not use {call.key(role)}; leave it out, or use another command"
        raise PatchError(why, code="unknown-argument")


def _outcome(job: Job, heading: str, new: str, is_new: bool = False) -> str:
    """The heading, and the lines of the file where it has the `new` text."""
    file, heading = job.tree.results[0], job.with_warnings(heading)
    before, after = (as_viewed(file.path, job.text_of(entry)) for entry in file.entries)
    rows = excerpt("" if is_new else before, after, new.count("\n"), job.limit - len(heading))
    return f"{heading}\n{rows}"


def file_patch(old_path: str | None, new_path: str | None) -> FilePatch:
    """An entry whose paths are meant as they stand: `a/` is a directory, not a prefix."""
    if "" in (old_path, new_path):
        raise PatchError("the path is empty")
    if new_path and new_path[-1] == "/":
        raise PatchError("the path ends in '/'; name a file, and its directories are made for it")
    file = FilePatch(old_path, new_path, [])
    file.naming = NO_PREFIX
    file.creates = old_path is None
    file.deletes = file.deletes_unseen = new_path is None
    file.move = "rename" if old_path and new_path and old_path != new_path else ""
    return file
