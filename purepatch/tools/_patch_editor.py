"""Serves OpenAI's apply_patch tool, for the Agents SDK and for the Responses API."""

from __future__ import annotations

import re
from typing import Any

from .. import FilePatch, ParseError, PatchError
from .._read import for_tree, read, v4a
from .._text import BOM
from ._arguments import call_of, fields_of, one_of, required
from ._commands import file_patch
from ._handler import Handler, Job

_OPERATIONS = ("create_file", "update_file", "delete_file")
_CALLER = ("type", "caller_id")
_PLAIN_FILE = 0o100644
_ONE_FILE = "a diff holds only the changed lines of its own file; send one operation for each file"
# What models send for a bare diff at times. Line numbers count here, which V4A would pass over.
_WHOLE_PATCH = re.compile(
    r"\n*(?:```|\*\*\* (?:Begin Patch|\w+ File:)|diff --git |--- .*\n\+\+\+ .*\n@@|@@ -\d)"
)
_END = re.compile(r"(?m)^\*\*\* End Patch\s*\Z")
_HEADER = re.compile(r"(?m)^(?:\*\*\* (?:\w+ Patch|\w+ File:|Move to:)|--- .*\n\+\+\+ .*\n@@)")


class PatchEditor(Handler):
    """An `ApplyPatchEditor` on a directory or a mapping of files.

    The Agents SDK takes any string that is returned as a success, so the three methods that it
    calls raise `PatchError` for a refusal. It sends the error's text to the model.
    """

    def create_file(self, operation: object) -> str:
        return self._done("create_file", operation)

    def update_file(self, operation: object) -> str:
        return self._done("update_file", operation)

    def delete_file(self, operation: object) -> str:
        return self._done("delete_file", operation)

    def run(self, call: object) -> dict[str, Any]:
        """The `apply_patch_call_output` for an `apply_patch_call`. Never raises for a bad call."""
        item: dict[str, Any] = {"type": "apply_patch_call_output", "call_id": ""}

        def serve(job: Job) -> str:
            given = fields_of(call, "the call", "call_id", "caller", "status", "operation")
            if not isinstance(given.get("call_id"), str):
                raise PatchError("call_id is missing; it must be a string")
            item["call_id"] = given["call_id"]
            if given.get("caller"):  # a program that made the call waits for the answer
                caller = fields_of(given["caller"], "caller", *_CALLER)
                item["caller"] = {name: caller[name] for name in _CALLER if caller.get(name)}
            if given.get("status") in ("in_progress", "incomplete"):
                why = "the call is not complete, so its diff may be cut off"
                raise PatchError(why, code="cut-off")
            return _serve(job, None, given.get("operation"))

        result = self._answer(serve)
        item["status"] = "failed" if result.is_error else "completed"
        return item | {"output": result.text}

    def _done(self, kind: str, operation: object) -> str:
        result = self._answer(_serve, kind, operation)
        if result.is_error:
            raise PatchError(result.text, code=result.code)
        return result.text


def _serve(job: Job, kind: str | None, operation: object) -> str:
    call = call_of(fields_of(operation, "operation", "type", "path", "diff", "move_to"))
    kind = kind or one_of(_OPERATIONS, "type", call.command)
    job.name = path = required(call, "path", "path")
    call.refuse_others("command", "path", "move_to", *["patch"] * (kind != "delete_file"))
    if (move_to := call.text("move_to")) and kind != "update_file":
        raise PatchError("move_to goes with update_file only")
    old_path = None if kind == "create_file" else path
    file = file_patch(old_path, None if kind == "delete_file" else move_to or path)
    diff = call.text("patch") if file.move or file.deletes else required(call, "patch", "diff")
    with job.open():
        if diff and diff.strip("@ \r\n"):  # the Agents SDK wants some diff even for a plain move
            _read_into(file, path, v4a.with_lf(diff.removeprefix(BOM)), job)
        if file.old_path == file.new_path and all(h.removed == h.added for h in file.hunks):
            why = "the diff changes nothing; mark lines to remove with '-', and to add with '+'"
            raise PatchError(why, code="no-edit")
        job.name = None
        job.spell_like(file.old_path, file.new_path)
        job.tree.add([file])
        job.commit("v4a")
    return job.summary()


def _read_into(file: FilePatch, path: str, diff: str, job: Job) -> None:
    """Headers may repeat the operation but not add to it: a person may have approved just that."""
    if not _WHOLE_PATCH.match(diff):
        closing = _END.search(diff)
        end = closing.start() if closing else len(diff)
        if header := _HEADER.search(diff, 0, end):
            raise ParseError(_ONE_FILE, diff.count("\n", 0, header.start()) + 1)
        file.hunks = v4a.bare_diff(diff, 0, end, file.creates)
        return
    entry, *others = for_tree(read(diff, is_closed=True)[0], job.tree)
    names = {entry.old_path, entry.new_path} - {None, *_spellings(path, job.options.seen_as or "")}
    does_more = entry.deletes or entry.move or entry.git.binary or entry.refusal or entry.folder
    usual_mode = _PLAIN_FILE if file.creates else None
    sets_mode = entry.git.new_mode not in (entry.git.old_mode, usual_mode)
    if others or names or does_more or sets_mode:
        raise PatchError(_ONE_FILE, code="malformed")
    if entry.creates and not file.creates:
        raise PatchError("the diff creates the file; send it with create_file", code="malformed")
    file.hunks, file.repairs = entry.hunks, entry.repairs


def _spellings(path: str, seen_as: str) -> set[str]:
    """The names that a header in the diff may have for the operation's file."""
    prefix = seen_as and seen_as.rstrip("/") + "/"
    relative = path.removeprefix(prefix)
    return {relative, prefix + relative, f"a/{relative}", f"b/{relative}", f"a/{path}", f"b/{path}"}
