"""Serves OpenAI's apply_patch tool, for the Agents SDK and for the Responses API."""

from __future__ import annotations

from typing import Any

from .. import PatchError
from .._conversation import Request, ToolCall
from ._handler import Handler, fields_of, one_of

_OPERATIONS = ("create_file", "update_file", "delete_file")
_CALLER = ("type", "caller_id")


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

        def serve(request: Request) -> str:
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
            return _serve(request, None, given.get("operation"))

        result = self._answer(serve)
        item["status"] = "failed" if result.is_error else "completed"
        return item | {"output": result.text}

    def _done(self, kind: str, operation: object) -> str:
        result = self._answer(_serve, kind, operation)
        if result.is_error:
            raise PatchError(result.text, code=result.code)
        return result.text


def _serve(request: Request, kind: str | None, operation: object) -> str:
    call = ToolCall(fields_of(operation, "operation", "type", "path", "diff", "move_to"))
    kind = kind or one_of(_OPERATIONS, "type", call.command)
    request.name = call.required("path", "path")
    takes_diff = () if kind == "delete_file" else ("patch",)
    call.refuse_others("command", "path", "move_to", *takes_diff)
    call.command = kind  # the Agents SDK says it by the method that it calls
    request.edit("operation", call)
    return request.summary()
