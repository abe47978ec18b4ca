"""The MCP server's two tools: what a model is told of them, and what they do. Knows no SDK."""

from __future__ import annotations

from posixpath import basename
from typing import Any

from .._errors import PatchError
from .._hunk import Place
from .._read import for_text, read
from .._replace import replaced
from .._report import occurrences
from .._splice import Spliced
from .._text import clipped
from ._arguments import REPLACE_ALL, Arguments, field_of
from ._display import fenced
from ._result import ToolResult
from ._workspace import CHANGED_SINCE, MAX_CHARACTERS, Call, Workspace, naming

_EXPLAINED_EDITS = 4


def _object(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


def _string(description: str) -> dict[str, Any]:
    return {"type": "string", "description": description}


def _flag(description: str) -> dict[str, Any]:
    return {"type": "boolean", "default": False, "description": description}


_DRY_RUN = _flag("Show the diff, but write nothing")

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
                    oldText=_string("The text to replace, with enough around it to single it out"),
                    newText=_string("The text to put there"),
                    replace_all=_flag("Replace every occurrence of oldText"),
                ),
            },
            dryRun=_DRY_RUN,
        ),
    },
]


def answer(workspace: Workspace, name: str, arguments: object) -> ToolResult:
    """`name` is that of one of the `DEFINITIONS`."""
    tool = {"apply_patch": _apply_patch, "edit_file": _edit_file}[name]

    def serve(call: Call) -> str:
        given = Arguments(arguments)
        heading = "Dry run: nothing was written.\n" * bool(given.optional("dryRun", bool))
        summary = heading + tool(call, given)
        assert call.report, "a tool that does not raise has finished its call"
        return f"{summary}\n{fenced(call.report.diff, MAX_CHARACTERS // 2)}"

    return workspace.answer(serve, dry_run=field_of(arguments, "dryRun") is True)


def _apply_patch(call: Call, given: Arguments) -> str:
    given.refuse_others("patch", "path", "dryRun")  # or "dry_run" would write
    files = for_text(read(given.required("patch", str), None)[0], None)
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
    call.add(named)
    return str(call.finish())


def _edit_file(call: Call, given: Arguments) -> str:
    given.refuse_others("path", "edits", "dryRun")
    name, edits = given.required("path", str), given.required("edits", list)
    with naming(name):
        path = call.resolve(name)
        edited = _Edited(call.text(path))
        if failures := edited.failures_of(edits):
            failures += [f"warning: {CHANGED_SINCE}"] * call.is_stale(path)
            raise PatchError("\n".join(["none of the edits was made", *failures]))
        call.save(path, edited)
    return "\n".join([*edited.counts, str(call.finish(edited.warnings))])


class _Edited(Spliced):
    """A text after edits, each made on the result of the last, and what to say of them."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.counts: list[str] = []
        self.warnings: list[str] = []

    def failures_of(self, edits: list[object]) -> list[str]:
        failures = []
        for number, edit in enumerate(edits, 1):
            try:
                self._edit(f"edit {number}", Arguments(edit, "it"))
            except PatchError as error:
                failures.append(f"edit {number}: {error.reason}")
                if len(failures) == _EXPLAINED_EDITS and number < len(edits):
                    return [*failures, "The edits after that were not tried."]
        return failures

    def _edit(self, name: str, given: Arguments) -> None:
        old, new = given.required("oldText", str), given.required("newText", str)
        given.refuse_others("oldText", "newText", *REPLACE_ALL)
        if old == new:
            return
        step = replaced(self.text, old, new, given.replace_all(), False)
        self.text = step.text
        self.rounds += step.rounds
        for place in step.outcomes:
            assert isinstance(place, Place), "an edit that fails is raised"
            if given.replace_all():
                self.counts.append(f"{name}: replaced {occurrences(place.count)}")
            if place.warning:
                self.warnings.append(f"{name}: {place.warning}")
