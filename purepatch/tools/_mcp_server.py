"""The `purepatch-mcp` command: the tools on the official MCP SDK, over standard streams.

The main thread makes the edits, one at a time, since only it can be interrupted by a signal. The
protocol runs in another, so that it answers pings and takes cancellations while an edit waits.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar

from .. import PatchError, __version__, _process
from .._conversation import Request, ToolCall
from .._display import fenced
from .._text import clipped, printable
from . import check_syntax
from ._handler import MAX_CHARACTERS, PATCH_FORMATS, Handler, record, typed
from ._result import ToolResult

STOPPED, USAGE = 0, 2

T = TypeVar("T")

# Each call with the place for its answer, and None when the client has gone.
Calls = SimpleQueue[tuple[Callable[[], ToolResult], Future[ToolResult]] | None]

_DRY_RUN = typed("boolean", "Show the diff, but write nothing", default=False)
_OLD_TEXT = "The text to replace, with enough around it to single it out"
_OUTPUT = record(
    ["ok", "code", "message", "report"],
    ok=typed("boolean", "Whether the edit was made or, in a dry run, would be"),
    code={"type": ["string", "null"], "description": "Why it was refused"},
    message=typed("string", "The answer in words"),
    report={"type": ["object", "null"], "description": "What became of each file and hunk"},
)

_OFFERED: list[dict[str, Any]] = [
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


class _Tools(Handler):
    def run(
        self, name: str, arguments: Mapping[str, Any], is_cancelled: Callable[[], bool]
    ) -> ToolResult:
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


def _structured(result: ToolResult) -> Any:
    report = result.report and result.report.to_dict()
    facts = {"ok": not result.is_error, "code": result.code, "message": result.text}
    text = json.dumps(facts | {"report": report}, ensure_ascii=False)
    return json.loads(text.encode(errors="replace"))  # bytes that are not text cannot be sent


def main(argv: list[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        tools = _Tools(
            options.root,
            check=check_syntax if options.check_syntax else None,
            overwrite=options.overwrite,
            encoding=options.encoding,
            refuse=options.refuse,
        )
        _run(tools, os.path.realpath(options.root))
    except PatchError as error:
        print(f"purepatch-mcp: {error}", file=sys.stderr)
        return USAGE
    except KeyboardInterrupt as stop:
        os._exit(_process.status(stop))  # a clean exit would wait for a line of input
    return STOPPED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="purepatch-mcp",
        description="Offer the tools apply_patch and edit_file to an MCP client, over stdio.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("root", metavar="ROOT", help="the directory to edit; nothing outside it is touched")
    add("--check-syntax", action="store_true", help="refuse edits that break Python, JSON or TOML")
    add("--refuse", action="append", default=[], metavar="WORD", help="do without this repair")
    add("--overwrite", action="store_true", help="let a new file replace one with content")
    add("--encoding", default="utf-8", help="of the files to edit")
    add("--version", action="version", version=f"purepatch-mcp {__version__}")
    return parser


def _run(tools: _Tools, root: str) -> None:
    calls, served = Calls(), Future[None]()
    served.add_done_callback(lambda _: calls.put(None))
    protocol = partial(asyncio.run, _serve(tools, root, calls))
    Thread(target=_settle, args=(protocol, served), daemon=True).start()
    while call := calls.get():
        with _process.as_interrupts():  # between calls there is nothing to clean up
            _settle(*call)
    served.result()


def _settle(work: Callable[[], T], outcome: Future[T]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)


async def _serve(tools: _Tools, root: str, calls: Calls) -> None:
    try:
        from mcp import MCPError, stdio_server, types
        from mcp.server import Server
    except ImportError as error:
        raise PatchError(
            f"version 2 of the MCP SDK is needed ({error}); install purepatch with its 'mcp' extra"
        ) from None

    hints = types.ToolAnnotations(destructive_hint=True, open_world_hint=False)
    offered = [types.Tool(**each, output_schema=_OUTPUT, annotations=hints) for each in _OFFERED]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=offered)

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in _COMMANDS:
            why = f"unknown tool {clipped(params.name)!r}; the tools are {', '.join(_COMMANDS)}"
            raise MCPError(types.INVALID_PARAMS, why)
        given_up, answer = Event(), Future[ToolResult]()
        work = partial(tools.run, params.name, params.arguments or {}, given_up.is_set)
        calls.put((work, answer))
        try:
            result = await asyncio.wrap_future(answer)
        finally:
            given_up.set()
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=result.text)],
            structured_content=_structured(result),
            is_error=result.is_error,
        )

    server = Server(
        "purepatch",
        version=__version__,
        instructions=printable(f"These tools edit files under {root}. Paths start there."),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
