"""The tools that take a `command`: Anthropic's text editor, and one of our own for any model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from .. import PatchError
from .._read.arguments import Call
from . import _commands
from ._arguments import call_of, fields_of, one_of, record, required, typed
from ._handler import Handler
from ._job import Job
from ._result import ToolResult

_BY_A_DIFF = "send a diff with true line numbers"
_REPLACING = ("old", "new", "replace_all", "count")
# The text editor passes over the other commands' arguments, which GPT models fill with dummies.
_TEXT_EDITOR = (*_REPLACING, "view_range", "content", "insert_line", "insert_text")


class _Editor(Handler):
    # What serves each command, and the roles of the arguments that it takes beside the path.
    _commands: ClassVar[Mapping[str, tuple[Callable[[Job, Call], str], tuple[str, ...]]]]
    _can_undo = True

    def _run(self, given: object) -> ToolResult:
        try:
            call = call_of(fields_of(given, "the input"))
            serve, roles = self._commands[one_of(self._commands, "command", call.command)]
        except PatchError as error:
            return self._refusal(error)

        def serve_call(job: Job) -> str:
            if call.command != "patch":
                job.name = required(call, "path", "path")
            job.spell_like(call.path)
            call.refuse_others("command", "path", *roles)
            return serve(job, call)

        if call.command == "view":  # it keeps no writer waiting
            return self._answer(serve_call, dry_run=True)
        return self._answer(serve_call)


class TextEditor(_Editor):
    """Answers every version of Anthropic's tool, on a directory or a mapping of files."""

    _commands: ClassVar = {
        "view": (_commands.view, _TEXT_EDITOR),
        "create": (_commands.create, _TEXT_EDITOR),
        "str_replace": (_commands.str_replace, _TEXT_EDITOR),
        "insert": (_commands.insert, _TEXT_EDITOR),
        "undo_edit": (_commands.undo_edit, _TEXT_EDITOR),
    }

    def run(self, tool_input: object) -> ToolResult:
        """Serves the `input` of a `tool_use` block. A bad call gives a result with `is_error`."""
        result = self._run(tool_input)
        if result.code != "envelope":
            return result
        # The engine's way to write such text on purpose is a diff, which this tool cannot take.
        text = result.text.replace(_BY_A_DIFF, "write it with another tool, such as a shell")
        return replace(result, text=text)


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
        "view": (_commands.view, ("view_range",)),
        "str_replace": (_commands.replace_with_given, (*_REPLACING, "view_range")),
        "patch": (_commands.patch, ("patch",)),
        "create": (_commands.create, ("content", "view_range")),
        "delete": (_commands.delete, ("old", "view_range")),
        "undo_edit": (_commands.undo_edit, ()),
    }

    @property
    def schema(self) -> dict[str, Any]:
        """Strict function calling wants every argument sent, so those not in use are null."""
        optional = {
            "path": typed("string", "From the project's root"),
            "view_range": typed(
                "array", "First and last line, from 1; -1 is the end", items={"type": "integer"}
            ),
            "old_str": typed("string", "The text to replace"),
            "new_str": typed("string", "The text to put there; empty to remove old_str"),
            "replace_all": typed("boolean", "Replace every occurrence of old_str"),
            "patch": typed(
                "string",
                "A unified diff, SEARCH/REPLACE blocks each under its file's path, or a "
                "'*** Begin Patch' envelope",
            ),
            "file_text": typed("string", "All of the new file"),
        }
        for name, kind in optional.items():
            about = kind.pop("description")
            optional[name] = {"anyOf": [kind, {"type": "null"}], "description": about}
        command = typed("string", "What to do", enum=list(self._commands))
        strict = record(["command", *optional], command=command, **optional)
        return strict | {"additionalProperties": False}

    def run(self, arguments: object) -> ToolResult:
        """Serves a call, whose arguments are a mapping or its JSON. Never raises for a bad one."""
        if isinstance(arguments, str):
            import json

            try:
                arguments = json.loads(arguments, strict=False)
            except (ValueError, RecursionError) as error:
                why = f"the arguments are not valid JSON, or are cut off: {error}"
                return self._refusal(PatchError(why, code="malformed"))
        return self._run(arguments)
