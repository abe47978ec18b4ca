"""What each command of a tool means. Each adds the call's changes to the tree, and commits."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from .._display import ESCAPES, line_count
from .._errors import PatchError
from .._model import FilePatch
from .._read import for_tree, read, v4a
from .._read.arguments import Call
from .._read.calls import ONE_FILE, entries_of, operation
from .._read.doubts import creation, guess_of, name_as
from .._report import ApplyReport
from .._text import BOM, clipped, printable

if TYPE_CHECKING:
    from . import Request

_PLAIN_FILE = 0o100644
# What models send for a bare diff at times. Line numbers count here, which V4A would pass over.
_WHOLE_PATCH = (
    r"\n*(?:```|\*\*\* (?:Begin Patch|\w+ File:)|diff --git |--- .*\n\+\+\+ .*\n@@|@@ -\d)"
)


class ToolCall(Call):
    """The arguments that a model gave a handler."""

    def __init__(self, arguments: Mapping[str, object]) -> None:
        for name, value in arguments.items():
            if isinstance(value, str) and not value.isascii():
                try:
                    value.encode()
                except UnicodeEncodeError:  # JSON allows these; they would be written as raw bytes
                    raise PatchError(f"{name} has half of a surrogate pair in it") from None
        super().__init__(arguments)

    def required(self, role: str, name: str) -> str:
        """`name` is what this tool calls the argument."""
        if (value := self.text(role)) is None:
            raise PatchError(f"{name} is missing; it must be a string")
        return value

    def has_range(self) -> bool:
        """Whether its view_range is for less than the whole file."""
        return self.get("view_range") not in (None, "", [], [0, 0], [1, -1])

    def refuse_unused(self, *roles: str) -> None:
        """Another command's argument is no dummy if the call reads as though it relied on it."""
        for role in filter(self.get, roles):
            why = f"{self.command} does not use {self.key(role)}"
            advice = "leave it out, or use another command"
            raise PatchError(f"{why}; {advice}", code="unknown-argument")


def as_viewed(path: str, text: str) -> str:
    """A notebook is shown as its cells, each under a heading. Any other text is itself."""
    if not path.endswith(".ipynb"):
        return text
    from .._notebook import as_text, cells

    return as_text(cells(text) or []) or text


def _create(request: Request, call: ToolCall) -> ApplyReport:
    text, tree = call.required("content", "file_text"), request.tree
    path = tree.resolve(_file_name(call.path))
    if not text:
        call.refuse_unused("old", "new", "insert_text")
    if path.endswith(".ipynb") and text.lstrip().startswith("# %% cell"):
        why = "a notebook is only shown as its cells; to create one, send its JSON"
        raise PatchError(why, code="unsupported")
    tree.add([creation(path, text, "str-replace")])
    if (error := tree.results[0].error) and error.code == "file-exists":
        error.reason = "it exists and has content; change it with str_replace"
    if (report := request.commit()).ok:  # the model knows the file, even if it had this text
        request.seen.keep(path, request.text_of(tree.entry(path)))
    return report


def _str_replace(request: Request, call: ToolCall) -> ApplyReport:
    old, tree = call.required("old", "old_str"), request.tree
    if not old and tree.text(tree.resolve(call.path or "")):
        raise PatchError("old_str is empty; quote the text to replace")
    if call.get("new") == "":
        call.refuse_unused("content", "insert_text")
    if call.has_range() and call.flag("replace_all"):
        call.refuse_unused("view_range")
    if not (entries := entries_of(call)) or old == call.get("new"):
        raise PatchError("old_str and new_str are the same: there is no edit", code="no-edit")
    tree.add(entries)
    if (error := tree.results[0].error) and error.code == "no-match" and "\\" in old:
        text = tree.text(tree.results[0].path)
        if old not in text and old in printable(text):  # it quotes the escapes of a view
            error.reason += f"\n{ESCAPES}"
    return request.commit("str-replace")


def _insert(request: Request, call: ToolCall) -> ApplyReport:
    entries, path = entries_of(call), request.tree.resolve(call.path or "")
    text, line = request.tree.text(path), call.number("insert_line") or 0
    call.refuse_unused("old")
    if as_viewed(path, text) is not text:
        why = "insert cannot tell which cell of a notebook is meant; use str_replace on the cell"
        raise PatchError(why, code="unsupported")
    if stale := request.seen.staleness(path, text):  # that may be why the line is past the end
        stale.refuse_blind_insert(text, line, guess_of(entries[0]).hunks[0].added)
    if line > (total := line_count(text)):
        raise PatchError(f"insert_line must be from 0, for the top, to {total}, the last line")
    request.tree.add(entries)
    return request.commit("str-replace")


def _delete(request: Request, call: ToolCall) -> ApplyReport:
    if call.get("old") or call.has_range():
        why = "delete takes no 'old_str' or 'view_range'; to remove some lines, use str_replace"
        raise PatchError(why, code="unknown-argument")
    request.tree.add([operation("delete_file", _file_name(call.path))])
    return request.commit()


def _patch(request: Request, call: ToolCall) -> ApplyReport:
    """`path` names the file of a patch that names none. Beside other names, it must be one."""
    entries, format = read(call.required("patch", "patch"), is_closed=True)
    for file in map(guess_of, entries):
        if call.path and not file.path:
            name_as(file, call.path)
        request.spell_like(file.old_path, file.new_path)
    request.tree.add(entries)
    results = request.tree.results
    named = [path for file in results for path in (file.path, file.old_path) if path]
    if call.path and all(file.ok for file in results):
        if request.tree.resolve(call.path, may_be_root=True) not in ("", *named):
            raise PatchError(
                f"path is {clipped(call.path)}, but the patch is for {clipped(named[0])}; "
                "correct one of them, or leave path out"
            )
    return request.commit(format)


def _edits(request: Request, call: ToolCall) -> ApplyReport:
    if not (entries := entries_of(call, ("dry_run",))):
        raise PatchError("edits must be a list of at least one edit", code="no-edit")
    request.tree.add(entries)
    return request.commit("str-replace")


def _undo_edit(request: Request, call: ToolCall) -> ApplyReport:
    """Takes back the last call that changed the file, with what it did to any other files."""
    path, history = request.tree.resolve(call.path or ""), request.history
    if not (history and (step := history.last(path))):
        raise PatchError("there is no edit of this file to undo", code="no-edit")
    for each, change in step.items():
        if not change.take_back(request.tree, each):
            raise PatchError(
                f"{'it' if each == path else request.spelled(each)} has changed since that edit, "
                "and undoing would lose the change; view it, and use str_replace",
                code="stale",
            )
    if (report := request.commit(is_undo=True)).ok:
        history.forget(step)
    return report


def _operation(request: Request, call: ToolCall) -> ApplyReport:
    """One of OpenAI's apply_patch tool."""
    kind, path, move_to = call.command, _file_name(call.text("path")), call.text("move_to")
    if move_to:
        _file_name(move_to)
    needs_diff = kind != "delete_file" and not move_to
    diff = call.required("patch", "diff") if needs_diff else call.text("patch") or ""
    diff = v4a.with_lf(diff.removeprefix(BOM))
    if re.match(_WHOLE_PATCH, diff):
        file = operation(kind, path, move_to)
        _take_hunks_of_whole_patch(file, diff, request)
    else:  # the Agents SDK wants some diff even for a plain move, and "@@" will do
        diff = re.sub(r"(?m)^\*\*\* End Patch\s*\Z", "", diff) if diff.strip("@ \r\n") else ""
        file = operation(kind, path, move_to, diff)
    if file.old_path == file.new_path and all(hunk.removed == hunk.added for hunk in file.hunks):
        why = "the diff changes nothing; mark lines to remove with '-', and to add with '+'"
        raise PatchError(why, code="no-edit")
    request.spell_like(file.old_path, file.new_path)
    request.tree.add([file])
    return request.commit("v4a")


def _take_hunks_of_whole_patch(file: FilePatch, patch: str, request: Request) -> None:
    """Its headers may repeat the operation but not add to it: a person may have approved that."""
    entry, *others = for_tree(read(patch, is_closed=True)[0], request.tree)
    own_names = _spellings(file.old_path or file.new_path or "", request.options.seen_as)
    other_names = {entry.old_path, entry.new_path} - {None, *own_names}
    does_more = entry.deletes or entry.move or entry.git.binary or entry.refusal or entry.folder
    usual_mode = _PLAIN_FILE if file.creates else None
    sets_mode = entry.git.new_mode not in (entry.git.old_mode, usual_mode)
    if others or other_names or does_more or sets_mode:
        raise PatchError(ONE_FILE, code="malformed")
    if entry.creates and not file.creates:
        raise PatchError("the diff creates the file; send it with create_file", code="malformed")
    file.hunks, file.repairs = entry.hunks, entry.repairs


def _spellings(name: str, seen_as: str | None) -> set[str]:
    """The names that a header in the diff may have for the operation's file."""
    prefix = seen_as.rstrip("/") + "/" if seen_as else ""
    relative = name.removeprefix(prefix)
    return {relative, prefix + relative, f"a/{relative}", f"b/{relative}", f"a/{name}", f"b/{name}"}


def _file_name(name: str | None) -> str:
    if not name:
        raise PatchError("the path is empty")
    if name.endswith("/"):
        raise PatchError("the path ends in '/'; name a file, and its directories are made for it")
    return name


EDITS: dict[str, Callable[[Request, ToolCall], ApplyReport]] = {
    "create": _create,
    "str_replace": _str_replace,
    "insert": _insert,
    "delete": _delete,
    "patch": _patch,
    "edits": _edits,
    "undo_edit": _undo_edit,
    "operation": _operation,
}
