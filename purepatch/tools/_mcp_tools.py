"""The MCP server's two tools: what a model is told of them, and what they do. Knows no SDK."""

from __future__ import annotations

from posixpath import basename
from typing import Any

from .._errors import PatchError
from .._formats import parse
from .._replace import replaced
from .._report import ApplyReport
from .._splice import Spliced
from .._text import clipped
from ._arguments import Arguments
from ._display import fenced
from ._workspace import MAX_CHARACTERS, OpenFile, ToolResult, Workspace, naming

_EXPLAINED_EDITS = 4


def _object(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


def _string(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


_DRY_RUN = {"type": "boolean", "default": False, "description": "Show the diff, but write nothing"}

DEFINITIONS: list[dict[str, Any]] = [
    {
        "name": "apply_patch",
        "description": (
            "Create, edit, move or delete files with a patch: a unified diff, SEARCH/REPLACE "
            "blocks each under its file's path, or a '*** Begin Patch' envelope. Either every "
            "file is changed or none is. Returns the diff, or what to send instead."
        ),
        "inputSchema": _object(
            ["patch"],
            patch=_string("The patch. Its format is detected."),
            path=_string("The file to edit, if the patch names none"),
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
        "inputSchema": _object(
            ["path", "edits"],
            path=_string("The file to edit"),
            edits={
                "type": "array",
                "items": _object(
                    ["oldText", "newText"],
                    oldText=_string("Text that the file has in exactly one place"),
                    newText=_string("The text to put there"),
                ),
            },
            dryRun=_DRY_RUN,
        ),
    },
]


def call(workspace: Workspace, name: str, arguments: object) -> ToolResult:
    def serve() -> str:
        tools = {"apply_patch": _apply_patch, "edit_file": _edit_file}
        tool = tools[Arguments({"the tool": name}).choice("the tool", tools)]
        given = Arguments(arguments)
        dry_run = bool(given.optional("dryRun", bool))
        report = tool(workspace, given, dry_run)
        summary = "Dry run: nothing was written.\n" * dry_run + str(report)
        return f"{summary}\n{fenced(report.diff, MAX_CHARACTERS // 2)}"

    return workspace.answer(serve)


def _apply_patch(workspace: Workspace, given: Arguments, dry_run: bool) -> ApplyReport:
    given.refuse_others("patch", "path", "dryRun")  # or "dry_run" would write
    files = parse(given.required("patch", str))
    path = given.optional("path", str)
    # A patch's paths may have a prefix, so only the last part can be compared.
    names = {basename(name) for file in files for name in (file.old_path, file.new_path) if name}
    if path and all(file.path for file in files) and basename(path) not in names:
        raise PatchError(
            f"path is {clipped(path)}, but the patch is for {clipped(files[0].path or '')}; "
            "correct one of them, or leave path out"
        )
    named = [
        file if file.path else file.but(old_path=path, new_path=path, prefix_depth=0)
        for file in files
    ]
    return workspace.commit(workspace.plan(*named), dry_run)


def _edit_file(workspace: Workspace, given: Arguments, dry_run: bool) -> ApplyReport:
    given.refuse_others("path", "edits", "dryRun")
    name, edits = given.required("path", str), given.required("edits", list)
    plan = workspace.plan()
    with naming(name):
        file = OpenFile(workspace, plan, plan.draft.resolve(name, True))
        return file.save(_edited(file.text, edits), dry_run)


def _edited(text: str, edits: list[object]) -> Spliced:
    result = Spliced(text)
    failures = []
    for number, edit in enumerate(edits, 1):
        try:
            given = Arguments(edit, "it")
            old, new = given.required("oldText", str), given.required("newText", str)
            if old != new:
                step = replaced(result.text, old, new, False, False)
                result.text = step.text
                result.rounds += step.rounds
        except PatchError as error:
            failures.append(f"edit {number}: {error.reason}")
            if len(failures) == _EXPLAINED_EDITS and number < len(edits):
                failures.append("The edits after that were not tried.")
                break
    if failures:
        raise PatchError("\n".join(["none of the edits was made", *failures]))
    return result
