"""Lists of messages as OpenAI's and Anthropic's APIs take them, whatever the tools are called.

A call is known by its arguments. The files come from the repository, or from calls that write them.
"""

from __future__ import annotations

import re

from . import patches
from .calls import Cause, LeftOut
from .files import absolute
from .harvest import Kind
from .plain import ALL, NEW, OLD, PATH, Plain, named_by
from .reader import MOST_UNANSWERED, key_of, string
from .records import Record, mapping, mappings, text, unquoted
from .retries import Gist

_ROLES = ("system", "developer", "user", "assistant", "tool")
# OpenAI's messages have no field that says that a call failed.
_FAILED = re.compile(r"(?i)\W*(\w*error|failed|no replacement)|[^\n]{0,80}(not found|failed)")


class Messages(Plain):
    agent = "messages"
    _calls: dict[str, Record]

    def start(self) -> None:
        self._calls = {}

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("role") in _ROLES or isinstance(record.get("messages"), list)

    def read(self, record: Record) -> None:
        if "role" in record:
            self._message(record)
            return
        self.close()
        self.session.model = text(record.get("model"))
        for message in mappings(record["messages"]):
            self._message(message)
        self.close()

    def close(self) -> None:
        for name in list(self._calls):
            self._answer(name, None)
        super().close()

    def _message(self, message: Record) -> None:
        content = message.get("content")
        if message.get("role") == "assistant" and named_by(reply := text(content)):
            self._patch(key_of(reply), reply, None)
        for call in mappings(message.get("tool_calls")):
            given = mapping(call.get("function")).get("arguments")
            custom = {"input": mapping(call.get("custom")).get("input")}
            self._calls[text(call.get("id"))] = unquoted(given) or custom
        if message.get("role") == "tool":
            self._answer(text(message.get("tool_call_id")), not _FAILED.match(text(content)))
        for block in mappings(content):
            if block.get("type") == "tool_use":
                self._calls[text(block.get("id"))] = mapping(block.get("input"))
            elif block.get("type") == "tool_result":
                failed = block.get("is_error", _FAILED.match(text(block.get("content"))))
                self._answer(text(block.get("tool_use_id")), not failed)
        while len(self._calls) > MOST_UNANSWERED:
            self._answer(next(iter(self._calls)), None)

    def _answer(self, name: str, succeeded: bool | None) -> None:
        """`succeeded` is None if the log has no answer."""
        given, session = self._calls.pop(name, {}), self.session
        key, named = key_of(name, given), string(given, *PATH, default="")
        path, command = absolute(named, session.files.root), given.get("command")
        if named and given.keys() & OLD and command in (None, "str_replace"):
            session.files.find_root(path)
            with session.attempt(key, [path] * (succeeded is not False)):
                self._replacement(key, path, given, succeeded)
        elif named_by(patch := string(given, "patch", "diff", "input", default="")):
            self._patch(key, patch, succeeded)
        elif not named:
            session.run(string(given, "command", "cmd", default=""))
        elif succeeded and given.keys() & {"file_text", "content"} and command in (None, "create"):
            session.create(path, string(given, "file_text", "content", default=""))
            session.leave_out(key, Cause.NO_SEARCH)
        elif succeeded is not False and _may_write(given):
            session.lose(path)
            session.leave_out(key, Cause.NO_SEARCH if "command" in given else Cause.MALFORMED)

    def _replacement(self, key: str, path: str, given: Record, succeeded: bool | None) -> None:
        gist = Gist(string(given, *OLD), string(given, *NEW, default=""))
        every, before = any(given.get(name) is True for name in ALL), self.session.files.text(path)
        if not gist.old:
            raise LeftOut(Cause.NO_SEARCH)
        call = self.session.replacement(key, path, gist.old, gist.new, every)
        matches = before.count(gist.old)
        if matches == 1 or (matches and every):
            if succeeded is False:
                raise LeftOut(Cause.OTHER_REJECTION)
            after = {path: before.replace(gist.old, gist.new)}
            self.session.accepted(call, {path: gist}, {path: before}, after, after)
        elif succeeded is False:
            self.reject_replacement(key, path, gist, every, ambiguous=matches > 1)
        else:  # the tool forgave something, and what it wrote is not known
            self.harvest.add(self.agent, call, Kind.UNKNOWN, {path: before}, None)
            self.session.lose(path)

    def _patch(self, key: str, patch: str, succeeded: bool | None) -> None:
        session, root = self.session, self.session.files.root
        paths = [absolute(name, root) for name in named_by(patch)]
        if succeeded is None or "*** Begin Patch" not in patch:
            with session.attempt(key):
                self.add(key, {"edit": patch, "rejected": succeeded is False})
            for path in paths * (succeeded is not False):
                session.lose(path)
            return
        envelope = patches.read(session, key, patch, root)
        with session.attempt(key, paths * succeeded):
            if succeeded:
                patches.accept(session, envelope, {})
            else:
                patches.reject(session, envelope, found_no_place=False)


def _may_write(given: Record) -> bool:
    """A call that reads a file gives it no text but its path and, perhaps, what to look for."""
    if "command" in given:
        return text(given["command"]) != "view"
    reading = (*PATH, "pattern", "query", "glob", "view_range")
    return any(isinstance(given[name], str | list) for name in given if name not in reading)
