"""Enters an MCP server, on standard streams, that has an `edit_file` or `apply_patch` tool."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any

from ..errors import HarnessError
from ..scratch import Scratch, scratch_with
from .base import Patcher, Reply, Task
from .calls import Call, call_of, spelled
from .channel import Broken, Channel, Message

_CALLS = frozenset({"str-replace", "json-edit"})
_GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "purepatch-conformance", "version": "1"},
}


@dataclass
class McpServer(Patcher):
    """A server is given its folder once, as it starts. Each case's tree is moved there and back."""

    line: str = ""  # for the shell, with {root} for that folder
    env: Mapping[str, str] | None = None  # see Channel
    is_stateless: bool = False  # or else each case gets a new one, which has seen no other
    _schemas: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    _session: _Session | None = field(default=None, init=False, repr=False)

    def meet(self) -> McpServer:
        """Start it once, to hear its tools. They decide what it takes, unless that is given."""
        try:
            with closing(_Session(self.line, self.env)) as session:
                self._schemas = session.schemas()
                self.version = self.version or session.version
            offered = self._formats()
        except (Broken, OSError) as error:
            raise HarnessError(f"MCP server {self.name} did not start: {error}") from error
        except (KeyError, TypeError, AttributeError) as error:
            raise HarnessError(
                f"MCP server {self.name} lists its tools wrongly: {error}"
            ) from error
        needed = {"str-replace" if format in _CALLS else "v4a" for format in self.takes}
        if not offered or not needed <= offered:
            raise HarnessError(
                f"MCP server {self.name} needs a tool edit_file that takes a path with old and new "
                "text, or a tool apply_patch that takes one text. Its tools are: "
                f"{', '.join(self._schemas) or 'none'}"
            )
        self.takes = self.takes or offered
        return self

    def apply(self, task: Task) -> Reply:
        call = call_of(task) if task.format in _CALLS else None
        if isinstance(call, Reply):
            return call
        try:
            session = self._session = self._session or _Session(self.line, self.env)
            if call:
                tool, arguments = "edit_file", self._edit_arguments(call, session.home.root)
            else:
                with open(task.scratch.input, encoding="utf-8", errors="replace", newline="") as f:
                    tool, arguments = "apply_patch", {self._patch_argument(): f.read()}
            reply = session.call(tool, arguments, task) if arguments else Reply("unsupported")
        except TimeoutError:
            reply = Reply("timeout", task.timeout)
        except (Broken, OSError) as error:
            reply = Reply("crashed", message=str(error))
        if reply.status in ("timeout", "crashed") or not self.is_stateless:
            self.close()
        return reply

    def close(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def _formats(self) -> frozenset[str]:
        outer, inner = self._edit_names()
        formats = {"v4a"} if self._patch_argument() else set()
        if "path" in outer and {"old", "new"} <= inner.keys():
            formats |= _CALLS if "edits" in outer else {"str-replace"}
        return frozenset(formats)

    def _patch_argument(self) -> str:
        required = self._schemas.get("apply_patch", {}).get("required", [])
        return str(required[0]) if len(required) == 1 else ""

    def _edit_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """What edit_file calls its arguments, and those of one edit."""
        schema = self._schemas.get("edit_file", {})
        outer = spelled(schema.get("properties", {}))
        if "edits" not in outer:
            return outer, outer
        item = schema["properties"]["edits"].get("items", {})
        if "$ref" in item:  # as pydantic writes a list of models
            item = schema["$defs"][item["$ref"].rpartition("/")[2]]
        return outer, spelled(item.get("properties", {}))

    def _edit_arguments(self, call: Call, root: str) -> Message:
        """Empty if the tool has no way to say it."""
        outer, inner = self._edit_names()
        if "all" not in inner and any(edit.all for edit in call.edits):
            return {}
        edits = [
            {inner[part]: value for part, value in vars(edit).items() if value is not False}
            for edit in call.edits
        ]
        path = {outer["path"]: os.path.join(root, call.path)}
        if "edits" in outer:
            return {**path, "edits": edits}
        return path | edits[0] if len(edits) == 1 else {}


class _Session:
    """A running server, and the scratch directory whose root it may edit."""

    def __init__(self, line: str, env: Mapping[str, str] | None) -> None:
        self._asked = 0
        with ExitStack() as stack:
            self.home = stack.enter_context(scratch_with({}, b""))
            argv = ["/bin/sh", "-c", line.replace("{root}", shlex.quote(self.home.root))]
            self._channel = Channel(argv, env, self.home.root)
            stack.callback(self._channel.close)
            about = self._result("initialize", _GREETING).get("serverInfo", {})
            self.version = str(about.get("version", ""))
            self._channel.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            self.close = stack.pop_all().close

    def schemas(self) -> dict[str, Any]:
        """The schema of each tool's arguments, by the tool's name."""
        pages = [self._result("tools/list", {})]
        while cursor := pages[-1].get("nextCursor"):
            pages.append(self._result("tools/list", {"cursor": cursor}))
        return {tool["name"]: tool["inputSchema"] for page in pages for tool in page["tools"]}

    def call(self, tool: str, arguments: Message, task: Task) -> Reply:
        _move_files(task.scratch, self.home)
        try:
            self._channel.allow(task.timeout)
            started = time.perf_counter()
            answer = self._ask("tools/call", {"name": tool, "arguments": arguments})
            seconds = time.perf_counter() - started
        finally:
            _move_files(self.home, task.scratch)
        match answer:
            case {"error": {"message": said}}:
                return Reply("refused", seconds, self.home.hide(str(said)))
            case {"result": {"isError": True, "content": [{"text": said}, *_]}}:
                return Reply("refused", seconds, self.home.hide(str(said)))
            case {"result": dict(result)}:
                return Reply("refused" if result.get("isError") else "applied", seconds)
        raise Broken(f"malformed answer: {answer!r:.200}")

    def _result(self, method: str, params: Mapping[str, object]) -> Message:
        match answer := self._ask(method, params):
            case {"result": dict(result)}:
                return result
        raise Broken(f"its answer to {method} is {answer!r:.200}")

    def _ask(self, method: str, params: Mapping[str, object]) -> Message:
        self._asked += 1
        self._channel.send(
            {"jsonrpc": "2.0", "id": self._asked, "method": method, "params": params}
        )
        while "method" in (message := self._channel.receive()) or message.get("id") != self._asked:
            if message.get("method") == "ping":
                self._channel.send({"jsonrpc": "2.0", "id": message.get("id"), "result": {}})
        return message


def _move_files(source: Scratch, target: Scratch) -> None:
    """What is in the root, and what a server has written in the directories above it."""
    here, there, below = source.root, target.root, ""
    while here != source.home:
        for name in set(os.listdir(here)) - {below}:
            os.rename(f"{here}/{name}", f"{there}/{name}")
        (here, below), there = os.path.split(here), os.path.dirname(there)
