"""Serves OpenAI's apply_patch tool, for the Agents SDK and for the Responses API."""

from __future__ import annotations

import re
from typing import Any

from .._errors import PatchError, unreadable
from .._hunk import Hunk
from .._limits import MAX_PATCH_SIZE, PATCH_TOO_LARGE
from .._model import FilePatch
from .._plan import Check, Options, Root
from .._read import parse, v4a
from .._text import BOM
from ._arguments import Arguments
from ._workspace import Call, Workspace, file_patch, naming

_OPERATIONS = ("create_file", "update_file", "delete_file")
_PLAIN_FILE = 0o100644
_ONE_FILE = "a diff holds only the changed lines of its own file; send one operation for each file"
# What models send for a bare diff at times. Line numbers count here, which V4A would pass over.
_WHOLE_PATCH = re.compile(
    r"\n*(?:```|\*\*\* (?:Begin Patch|\w+ File:)|diff --git |--- .*\n\+\+\+ .*\n@@|@@ -\d)"
)
_END = re.compile(r"(?m)^\*\*\* End Patch\s*\Z")
_HEADER = re.compile(r"(?m)^(?:\*\*\* (?:\w+ Patch|\w+ File:|Move to:)|--- .*\n\+\+\+ .*\n@@)")


class PatchEditor:
    """An `ApplyPatchEditor` on a directory or a mapping of files.

    The Agents SDK takes any string that is returned as a success, so the three methods that it
    calls raise `PatchError` for a refusal. It sends the error's text to the model.
    """

    def __init__(
        self,
        root: Root,
        *,
        check: Check | None = None,
        overwrite: bool = False,
        encoding: str = "utf-8",
        seen_as: str | None = None,
    ) -> None:
        options = Options(check=check, overwrite=overwrite, encoding=encoding, seen_as=seen_as)
        self._workspace = Workspace(root, options)

    def create_file(self, operation: object) -> str:
        return self._done("create_file", operation)

    def update_file(self, operation: object) -> str:
        return self._done("update_file", operation)

    def delete_file(self, operation: object) -> str:
        return self._done("delete_file", operation)

    def run(self, call: object) -> dict[str, Any]:
        """The `apply_patch_call_output` for an `apply_patch_call`. Never raises for a bad call."""
        item: dict[str, Any] = {"type": "apply_patch_call_output", "call_id": ""}

        def serve(turn: Call) -> str:
            given = Arguments(call, "the call")
            item["call_id"] = given.required("call_id", str)
            if caller := given.get("caller"):  # a program that made the call waits for the answer
                fields = Arguments(caller, "caller")
                item["caller"] = {
                    name: value
                    for name in ("type", "caller_id")
                    if (value := fields.optional(name, str))
                }
            if given.get("status") in ("in_progress", "incomplete"):
                raise PatchError("the call is not complete, so its diff may be cut off")
            operation = Arguments(given.get("operation"), "operation")
            return _serve(turn, operation.choice("type", _OPERATIONS), operation)

        result = self._workspace.answer(serve)
        item["status"] = "failed" if result.is_error else "completed"
        return item | {"output": result.text}

    def _done(self, kind: str, operation: object) -> str:
        result = self._workspace.answer(
            lambda call: _serve(call, kind, Arguments(operation, "operation"))
        )
        if result.is_error:
            raise PatchError(result.text)
        return result.text


def _serve(call: Call, kind: str, operation: Arguments) -> str:
    path = operation.required("path", str)
    with naming(path):
        file = _read(kind, path, operation, call.options.seen_as or "")
    call.spell_like(file.old_path, file.new_path)
    call.add([file])
    return str(call.finish())


def _read(kind: str, path: str, operation: Arguments, seen_as: str) -> FilePatch:
    move_to = operation.optional("move_to", str)
    if move_to and kind != "update_file":
        raise PatchError("move_to goes with update_file only")
    if kind == "delete_file":
        return file_patch(path, None)
    file = file_patch(None if kind == "create_file" else path, move_to or path)
    diff = operation.optional("diff", str) if file.move else operation.required("diff", str)
    if diff and diff.strip("@ \r\n"):  # the Agents SDK wants some diff even for a plain move
        file.hunks = _hunks(diff, _spellings(path, seen_as), file.creates)
    if not (file.creates or file.move or any(hunk.removed != hunk.added for hunk in file.hunks)):
        raise PatchError("the diff changes nothing; mark lines to remove with '-', to add with '+'")
    return file


def _spellings(path: str, seen_as: str) -> set[str]:
    """The names that a header in the diff may have for the operation's file."""
    prefix = seen_as and seen_as.rstrip("/") + "/"
    relative = path.removeprefix(prefix)
    return {relative, prefix + relative, f"a/{relative}", f"b/{relative}", f"a/{path}", f"b/{path}"}


def _hunks(diff: str, names: set[str], creates: bool) -> list[Hunk]:
    if len(diff) > MAX_PATCH_SIZE:
        raise PatchError(PATCH_TOO_LARGE)
    diff = v4a.with_lf(diff.removeprefix(BOM))
    if _WHOLE_PATCH.match(diff):
        return _hunks_of_patch(diff, names, creates)
    closing = _END.search(diff)
    end = closing.start() if closing else len(diff)
    if header := _HEADER.search(diff, 0, end):
        raise unreadable(_ONE_FILE, diff, header.start())
    return v4a.bare_diff(diff, 0, end, creates)


def _hunks_of_patch(patch: str, names: set[str], creates: bool) -> list[Hunk]:
    """Headers may repeat the operation but not add to it: a person may have approved just that."""
    file, *others = parse(patch if patch[-1] == "\n" else patch + "\n")
    does_more = file.deletes or file.move or file.binary or file.unsupported
    sets_mode = file.new_mode not in (file.old_mode, _PLAIN_FILE if creates else None)
    if others or does_more or sets_mode or {file.old_path, file.new_path} - {None, *names}:
        raise PatchError(_ONE_FILE)
    if file.creates and not creates:
        raise PatchError("the diff creates the file; send it with create_file")
    return file.hunks
