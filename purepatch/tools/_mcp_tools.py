"""The MCP server's two tools: what a model is told of them, and what they do. Knows no SDK."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from .. import PatchError
from .._read.arguments import Call
from .._read.calls import entries_of
from . import _commands
from ._arguments import PATCH_FORMATS, call_of, record, required, typed
from ._display import fenced
from ._handler import MAX_CHARACTERS, Handler, Job
from ._result import ToolResult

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


class Tools(Handler):
    def run(
        self, name: str, arguments: Mapping[str, Any], is_cancelled: Callable[[], bool]
    ) -> ToolResult:
        """`name` is that of one of the `DEFINITIONS`."""

        def serve(job: Job) -> str:
            call = call_of(arguments)
            dry_run = call.flag("dry_run")
            with job.open(dry_run=dry_run, is_cancelled=is_cancelled):
                summary = (_edit_file if name == "edit_file" else _apply_patch)(job, call)
            assert job.report
            heading = "Dry run: nothing was written.\n" * dry_run
            return f"{heading}{summary}\n{fenced(job.report.diff, MAX_CHARACTERS // 2)}"

        return self._answer(serve)


def _apply_patch(job: Job, call: Call) -> str:
    call.refuse_others("patch", "path", "dry_run")
    return _commands.patch(job, call)


def _edit_file(job: Job, call: Call) -> str:
    job.name = required(call, "path", "path")
    call.refuse_others("path", "edits", "replace_all", "dry_run")
    if not (entries := entries_of(call, ("dry_run",))):
        raise PatchError("edits must be a list of at least one edit", code="no-edit")
    job.name = None
    job.tree.add(entries)
    job.commit("str-replace")
    return job.summary()


def structured(result: ToolResult) -> Any:
    report = result.report and result.report.to_dict()
    facts = {"ok": not result.is_error, "code": result.code, "message": result.text}
    text = json.dumps(facts | {"report": report}, ensure_ascii=False)
    return json.loads(text.encode(errors="replace"))  # bytes that are not text cannot be sent
