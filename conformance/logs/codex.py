"""Codex's rollouts. They hold each patch and the change that it made, but not the file."""

from __future__ import annotations

import re
import shlex

from . import patches
from .calls import Cause, LeftOut
from .files import absolute
from .patches import Patch
from .reader import MOST_UNANSWERED, Reader, key_of
from .records import Record, mapping, text, unquoted

_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_CALLS = ("custom_tool_call", "function_call", "local_shell_call")
_IN_SHELL = re.compile(
    r"(?s)\s*(?:cd\s+(\S+|'[^']*'|\"[^\"]*\")\s*&&\s*)?apply_?patch\s*<<\s*(['\"]?)(\w+)\2\s*\n"
    r"(.*?\n)\3\s*"
)
_NO_MATCH = re.compile(r"Failed to find (expected lines|context)")
_MALFORMED = re.compile(r"(?i)invalid (patch )?hunk|invalid patch")


class Codex(Reader):
    agent = "codex"
    _directory = ""
    _patches: dict[str, Patch]
    _commands: dict[str, str]
    _seen: set[int]

    def start(self) -> None:
        self._patches, self._commands, self._seen = {}, {}, set()

    @staticmethod
    def claims(record: Record) -> bool:
        kind = text(record.get("type"))
        return (kind in _TYPES and "payload" in record) or kind.removesuffix("_output") in _CALLS

    def read(self, record: Record) -> None:
        item = mapping(record.get("payload", record))  # the first releases had no wrapper
        if item.get("type") == "item_completed":
            item = mapping(item.get("item"))
        kind, name = text(item.get("type")), text(item.get("call_id") or item.get("id"))
        files = self.session.files
        if record["type"] == "session_meta":
            # A fork's own comes first. What follows is its parent's, which may have run elsewhere.
            self._directory = self._directory or text(item.get("cwd"))
            files.name_base(mapping(item.get("git")).get("commit_hash"), overrides=False)
        elif record["type"] == "turn_context":
            self._directory = text(item.get("cwd")) or self._directory
            self.session.model = text(item.get("model"))
        elif kind in _CALLS:
            files.enter(self._directory)
            self._call(name, item)
        elif kind in ("patch_apply_end", "FileChange") and name in self._patches:
            patch = self._patches.pop(name)
            self._settle(MOST_UNANSWERED)
            with self.session.attempt(patch.call.key, list(patch.call.names)):
                if not item.get("success", item.get("status") == "completed"):
                    raise LeftOut(Cause.OTHER_REJECTION)
                patches.accept(self.session, patch, mapping(item.get("changes")))
        elif kind in ("patch_apply_end", "FileChange") and hash(name) not in self._seen:
            for path in mapping(item.get("changes")):  # by a call that the log does not show
                self.session.lose(absolute(path, self._directory))
        elif kind.endswith("_output") and name in self._patches:
            self._answered(name, item.get("output"))
        elif kind.endswith("_output") and name in self._commands:
            self.session.run(self._commands.pop(name))  # it may have run after later calls

    def close(self) -> None:
        self._settle(0)
        super().close()

    def _settle(self, most_unanswered: int) -> None:
        """Deal with the patches for which no event will now come."""
        for name, patch in list(self._patches.items()):
            if patch.succeeded or len(self._patches) > most_unanswered:
                del self._patches[name]
                with self.session.attempt(patch.call.key, list(patch.call.names)):
                    if not patch.succeeded:
                        raise LeftOut(Cause.NO_RESULT)
                    patches.accept(self.session, patch, {})

    def _call(self, name: str, item: Record) -> None:
        self._settle(MOST_UNANSWERED)
        given = unquoted(item.get("arguments")) or mapping(item.get("action"))
        directory = self._directory
        if workdir := text(given.get("workdir")):
            directory = absolute(workdir, directory)
        words = given.get("command") or given.get("cmd") or given.get("chars") or ""
        words = [*map(text, words)] if isinstance(words, list) else ["sh", "-c", text(words)]
        patch = None
        if item.get("name") == "apply_patch":
            patch = text(item.get("input") or given.get("input") or given.get("patch"))
        elif words[0] in ("apply_patch", "applypatch"):
            patch = words[-1]
        elif found := _IN_SHELL.fullmatch(words[-1]):
            patch, directory = found[4], absolute((found[1] or ".").strip("'\""), directory)
        elif script := text(item.get("input")):  # code that calls the other tools
            words = ["apply_patch"] if "apply_patch" in script else ["node", "-e", script]

        key = key_of(name, patch or words)
        if name and hash(key) in self._seen:
            self.harvest.repeats += patch is not None
        elif patch is not None:
            self._seen |= {hash(key), hash(name)}
            self._patches[name] = patches.read(self.session, key, patch, directory)
        elif words[-1]:
            self._seen.add(hash(key))
            self._commands[name] = shlex.join(words)
            self.session.run(self._commands[name])
            if len(self._commands) > MOST_UNANSWERED:
                del self._commands[next(iter(self._commands))]

    def _answered(self, name: str, output: object) -> None:
        said = text(unquoted(output).get("output")) or text(mapping(output).get("content"))
        said = said or text(output)
        # The message goes on to quote the patch, so only its first line tells the cause.
        cause = re.sub(r"(?s)\A(Exit code|Wall time|Chunk ID).*?Output:\n", "", said)
        cause = cause.partition("\n")[0]
        if cause.startswith("Success"):
            self._patches[name].succeeded = True
            return
        patch = self._patches.pop(name)
        was_checked_first = "verification failed" in cause or "rejected" in cause
        written = [] if was_checked_first or len(patch.sections) < 2 else list(patch.call.names)
        with self.session.attempt(patch.call.key, written):
            if not _NO_MATCH.search(cause) and not _MALFORMED.search(cause):
                raise LeftOut(Cause.OTHER_REJECTION)
            patches.reject(self.session, patch, bool(_NO_MATCH.search(cause)))
        for path in written:
            self.session.lose(path)
