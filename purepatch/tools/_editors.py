"""The tools that take a `command`: Anthropic's text editor, and one of our own for any model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from .. import PatchError
from .._read.arguments import Call
from . import _commands
from ._arguments import PATCH_FORMATS, call_of, fields_of, one_of, record, required, typed
from ._handler import Handler, Job
from ._result import ToolResult

_REPLACING = ("old", "new", "replace_all", "count")
# The text editor passes over the other commands' arguments, which GPT models fill with dummies.
_TEXT_EDITOR = (*_REPLACING, "view_range", "content", "insert_line", "insert_text")


class _Editor(Handler):
    # What serves each command, and the roles of the arguments that it takes beside the path.
    _commands: ClassVar[Mapping[str, tuple[Callable[[Job, Call], str], tuple[str, ...]]]]
    _can_undo = True

    def _serve(self, job: Job, given: object) -> str:
        call = call_of(fields_of(given, "the input"))
        serve, roles = self._commands[one_of(self._commands, "command", call.command)]
        if call.command != "patch":
            job.name = required(call, "path", "path")
        job.spell_like(call.path)
        call.refuse_others("command", "path", *roles)
        with job.open(dry_run=call.command == "view"):  # a view keeps no writer waiting
            return serve(job, call)


class TextEditor(_Editor):
    """Answers every version of Anthropic's tool, on a directory or a mapping of files."""

    _commands: ClassVar = {
        name: (getattr(_commands, name), _TEXT_EDITOR)
        for name in ("view", "create", "str_replace", "insert", "undo_edit")
    }

    def run(self, tool_input: object) -> ToolResult:
        """Serves the `input` of a `tool_use` block. A bad call gives a result with `is_error`."""
        result = self._answer(self._serve, tool_input)
        if result.code != "envelope":
            return result
        # The engine's way to write such text on purpose is a diff, which this tool cannot take.
        advice = "send a diff with true line numbers", "write it with another tool, such as a shell"
        return ToolResult(
            result.text.replace(*advice), True, code=result.code, report=result.report
        )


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
        return self._answer(lambda job: self._serve(job, _parsed(arguments)))


def _or_null(kind: str, description: str, **more: object) -> dict[str, Any]:
    return {"anyOf": [{"type": kind, **more}, {"type": "null"}], "description": description}


def _parsed(arguments: object) -> object:
    import json

    try:
        return json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        why = f"the arguments are not valid JSON, or are cut off: {error}"
        raise PatchError(why, code="malformed") from None
