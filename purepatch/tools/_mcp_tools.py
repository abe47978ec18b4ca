"""The MCP server's two tools: what a model is told of them, and what they do. Knows no SDK."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from .._conversation import Request, ToolCall
from .._display import fenced
from ._handler import MAX_CHARACTERS, Handler
from ._result import ToolResult
from ._schema import PATCH_FORMATS, record, typed

_DRY_RUN = typed("boolean", "Show the diff, but write nothing", default=False)
_OLD_TEXT = "The text to replace, with enough around it to single it out"
OUTPUT = record(
    ["ok", "code", "message", "report"],
    ok=typed("boolean", "Whether the edit was made or, in a dry run, would be"),
    code={"type": ["string", "null"], "description": "Why it was refused"},
    message=typed("string", "The answer in words"),
    report={"type": ["object", "null"], "description": "What became of each file and hunk"},
)

DEFINITIONS: list[dict[str, Any]] = [
    {
        "name": "apply_patch",
        "description": (
            f"Create, edit, move or delete files with a patch: a {PATCH_FORMATS}. Either every "
            "file is changed or none is. Returns the diff, or what to send instead."
        ),
        "inputSchema": record(
            ["patch"],
            patch=typed("string", "The patch. Its format is detected."),
            path=typed("string", "The file to edit, if the patch names none"),
            dryRun=_DRY_RUN,
        ),
    },
    {
        "name": "edit_file",
        "description": (
            "Replace pieces of text in one file. The edits are made in order, each on the result "
            "of the last, and either all are made or none is. Returns the diff, or what to send "
            "instead."
        ),
        "inputSchema": record(
            ["path", "edits"],
            path=typed("string", "The file to edit"),
            edits={
                "type": "array",
                "items": record(
                    ["oldText", "newText"],
                    oldText=typed("string", _OLD_TEXT),
                    newText=typed("string", "The text to put there"),
                    replace_all=typed("boolean", "Replace every occurrence", default=False),
                ),
            },
            dryRun=_DRY_RUN,
        ),
    },
]
# For each tool, its command and the roles of its own arguments.
_COMMANDS = {"apply_patch": ("patch", ("patch",)), "edit_file": ("edits", ("edits", "replace_all"))}


class Tools(Handler):
    def run(
        self, name: str, arguments: Mapping[str, Any], is_cancelled: Callable[[], bool]
    ) -> ToolResult:
        """`name` is that of one of the `DEFINITIONS`."""

        def serve(request: Request) -> str:
            call = ToolCall(arguments)
            dry_run = call.flag("dry_run")
            if name == "edit_file":
                request.name = call.required("path", "path")
            command, roles = _COMMANDS[name]
            call.refuse_others("path", "dry_run", *roles)
            report = request.edit(command, call, dry_run=dry_run, is_cancelled=is_cancelled)
            if not report.ok:
                return request.summary()
            heading = "Dry run: nothing was written.\n" if dry_run else ""
            return f"{heading}{request.summary()}\n{fenced(report.diff, MAX_CHARACTERS // 2)}"

        return self._answer(serve)


def structured(result: ToolResult) -> Any:
    report = result.report and result.report.to_dict()
    facts = {"ok": not result.is_error, "code": result.code, "message": result.text}
    text = json.dumps(facts | {"report": report}, ensure_ascii=False)
    return json.loads(text.encode(errors="replace"))  # bytes that are not text cannot be sent
