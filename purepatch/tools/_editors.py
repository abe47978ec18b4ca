"""The tools that take a `command`: Anthropic's text editor, and one of our own for any model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from .. import ApplyReport, PatchError
from .._conversation import Request, ToolCall, as_viewed
from .._display import excerpt
from ._handler import PATCH_FORMATS, Handler, about, fields_of, one_of, record, typed
from ._result import ToolResult
from ._view import view

_TEXT_EDITOR_COMMANDS = ("view", "create", "str_replace", "insert", "undo_edit")
_REPLACING = ("old", "new", "replace_all", "count")
# The text editor passes over the other commands' arguments, which GPT models fill with dummies.
_ANY_COMMANDS_ARGUMENTS = (*_REPLACING, "view_range", "content", "insert_line", "insert_text")


class _Editor(Handler):
    _commands: ClassVar[Mapping[str, tuple[str, ...]]]  # with the roles of each one's arguments
    _can_undo = True
    _needs_new_str = False

    def _serve(self, request: Request, given: object) -> str:
        call = ToolCall(fields_of(given, "the input"))
        command = one_of(self._commands, "command", call.command)
        if command != "patch":
            request.name = call.required("path", "path")
        request.spell_like(call.path)
        call.refuse_others("command", "path", *self._commands[command])
        if command == "view":
            return view(request, call, self._limit)
        if command == "str_replace" and self._needs_new_str:
            call.required("new", "new_str")
        report = request.edit(command, call)
        file = report.files[0]
        if command == "patch" or (len(report.files) > 1 and not report.ok):
            return request.summary()
        warnings = "".join([f"\nwarning: {each}" for each in report.warnings])
        if file.error:  # one change to one file needs no table of files and hunks
            return about(request.name, file.error.reason) + warnings
        answer = _heading(request, call, report) + warnings
        if len(report.files) > 1 or file.action == "deleted":
            return answer
        before, after = (as_viewed(file.path, request.text_of(entry)) for entry in file.entries)
        new_lines = sum(hunk.added.count("\n") for hunk, _ in file.outcomes)
        before = "" if command == "create" else before
        return f"{answer}\n{excerpt(before, after, new_lines, self._limit - len(answer))}"


def _heading(request: Request, call: ToolCall, report: ApplyReport) -> str:
    file, names = report.files[0], ", ".join([request.spelled(each.path) for each in report.files])
    match call.command:
        case "create":
            return f"Created {names}."
        case "delete":
            return f"Deleted {names}."
        case "undo_edit" if len(report.files) > 1:
            return f"Undid the last edit, of {names}."
        case "undo_edit" if file.action == "deleted":
            return f"Removed {names}, which the last edit had created."
        case "undo_edit":
            return f"Undid the last edit of {names}."
    hunk, heading = file.hunks[0], f"Edited {names}"
    if call.command == "insert":
        return heading + "."
    if hunk.strategy != "exact":
        heading += f" (matched by {hunk.strategy})"
    if hunk.count > 1 or call.flag("replace_all"):
        heading += f": replaced {hunk.count:,} occurrence{'' if hunk.count == 1 else 's'}"
    return heading + "."


class TextEditor(_Editor):
    """Answers every version of Anthropic's tool, on a directory or a mapping of files."""

    _commands = dict.fromkeys(_TEXT_EDITOR_COMMANDS, _ANY_COMMANDS_ARGUMENTS)

    def run(self, tool_input: object) -> ToolResult:
        """Serves the `input` of a `tool_use` block. A bad call gives a result with `is_error`."""
        result = self._answer(self._serve, tool_input)
        if result.code != "envelope":
            return result
        # The engine's way to write such text on purpose is a diff, which this tool cannot take.
        advice = "send a diff with true line numbers", "write it with another tool, such as a shell"
        return replace(result, text=result.text.replace(*advice), report=result.report)


class EditTool(_Editor):
    """A plain function tool: offer a model its `name`, `description` and `schema`, and `run` it."""

    name = "edit"
    description = (
        "View and change the project's files. Set `command` and its arguments, and the rest to "
        "null.\n"
        "- view: path, optional view_range. Shows numbered lines, or lists a directory. View a "
        "file before you change it.\n"
        "- str_replace: path, old_str, new_str. Copy old_str from the file, without the line "
        "numbers, with enough lines to match once, or set replace_all.\n"
        "- patch: patch. For several changes, in one file or many, and for moves.\n"
        "- create: path, file_text. Makes a new file and its directories.\n"
        "- delete: path.\n"
        "- undo_edit: path. Takes back the last call that changed that file.\n"
        "A call makes all of its changes or none, and a refusal says what to send instead. Write "
        "new code out in full, never as '... rest unchanged'."
    )
    _commands: ClassVar = {
        "view": ("view_range",),
        "str_replace": (*_REPLACING, "view_range"),
        "patch": ("patch",),
        "create": ("content", "view_range"),
        "delete": ("old", "view_range"),
        "undo_edit": (),
    }
    _needs_new_str = True  # null means that an argument is unused, so it must not delete

    @property
    def schema(self) -> dict[str, Any]:
        """Strict function calling wants every argument sent, so those not in use are null."""
        optional = {
            "path": _or_null("string", "From the project's root"),
            "view_range": _or_null(
                "array", "First and last line, from 1; -1 is the end", items={"type": "integer"}
            ),
            "old_str": _or_null("string", "The text to replace"),
            "new_str": _or_null("string", "The text to put there; empty to remove old_str"),
            "replace_all": _or_null("boolean", "Replace every occurrence of old_str"),
            "patch": _or_null("string", f"A {PATCH_FORMATS}"),
            "file_text": _or_null("string", "All of the new file"),
        }
        command = typed("string", "What to do", enum=list(self._commands))
        strict = record(["command", *optional], command=command, **optional)
        return strict | {"additionalProperties": False}

    def run(self, arguments: object) -> ToolResult:
        """Serves a call, whose arguments are a mapping or its JSON. Never raises for a bad one."""
        return self._answer(lambda request: self._serve(request, _parsed(arguments)))


def _or_null(kind: str, description: str, **more: object) -> dict[str, Any]:
    return {"anyOf": [{"type": kind, **more}, {"type": "null"}], "description": description}


def _parsed(arguments: object) -> object:
    import json

    try:
        return json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        why = f"the arguments are not valid JSON, or are cut off: {error}"
        raise PatchError(why, code="malformed") from None
