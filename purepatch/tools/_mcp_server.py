"""The `purepatch-mcp` command: the tools on the official MCP SDK, over standard streams."""

from __future__ import annotations

import argparse
import asyncio
import os
import sys

from .. import __version__, _signals
from .._errors import PatchError
from .._plan import Options
from .._text import clipped, printable
from . import _mcp_tools
from ._syntax import check_syntax
from ._workspace import Workspace

STOPPED, USAGE, INTERRUPTED = 0, 2, 130


def main(argv: list[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    check = check_syntax if options.check_syntax else None
    try:
        settings = Options(check=check, overwrite=options.overwrite, encoding=options.encoding)
        asyncio.run(_serve(Workspace(options.root, settings)))
    except PatchError as error:
        print(f"purepatch-mcp: {error}", file=sys.stderr)
        return USAGE
    except KeyboardInterrupt:
        return INTERRUPTED
    return STOPPED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="purepatch-mcp",
        description="Offer the tools apply_patch and edit_file to an MCP client, over stdio.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("root", metavar="ROOT", help="the directory to edit; nothing outside it is touched")
    add("--check-syntax", action="store_true", help="refuse edits that break Python or JSON files")
    add("--overwrite", action="store_true", help="let a new file replace one with content")
    add("--encoding", default="utf-8", help="of the files to edit")
    add("--version", action="version", version=f"purepatch-mcp {__version__}")
    return parser


async def _serve(workspace: Workspace) -> None:
    try:
        from mcp import MCPError, stdio_server, types
        from mcp.server import Server
    except ImportError as error:
        raise PatchError(
            f"version 2 of the MCP SDK is needed ({error}); install purepatch with its 'mcp' extra"
        ) from None

    hints = types.ToolAnnotations(destructive_hint=True, open_world_hint=False)
    tools = [types.Tool(**definition, annotations=hints) for definition in _mcp_tools.DEFINITIONS]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in (names := [tool.name for tool in tools]):
            why = f"unknown tool {clipped(params.name)!r}; the tools are {', '.join(names)}"
            raise MCPError(types.INVALID_PARAMS, why)
        # Nothing is awaited here, so a call is never overtaken, nor cancelled half way.
        try:
            with _signals.as_interrupts():  # between calls there is nothing to clean up
                result = _mcp_tools.answer(workspace, params.name, params.arguments or {})
        except _signals.Stopped as stop:
            os._exit(_signals.status(stop))  # a clean exit would wait for a line of input
        content = types.TextContent(type="text", text=result.text)
        return types.CallToolResult(content=[content], is_error=result.is_error)

    server = Server(
        "purepatch",
        version=__version__,
        instructions=printable(
            f"These tools edit files under {workspace.root}. Paths start there."
        ),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
