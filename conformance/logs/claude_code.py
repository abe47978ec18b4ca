"""Claude Code's transcripts. An accepted Edit carries its whole file, or from 2.1 a small one."""

from __future__ import annotations

import re
from contextlib import suppress

from ..text import is_crlf
from . import hunks
from .calls import Cause, LeftOut
from .files import absolute
from .reader import MOST_UNANSWERED, Reader, key_of, string
from .records import Record, mapping, mappings, text
from .retries import Gist
from .shell import Reach

_TYPES = ("user", "assistant", "summary", "system", "file-history-snapshot", "queue-operation")
_EDITS = ("Edit", "MultiEdit")
_FOLLOWED = (*_EDITS, "Write", "Read", "NotebookEdit", "Bash", "Task", "Agent")


class ClaudeCode(Reader):
    agent = "claude-code"
    _id = ""
    _directory = ""
    _uses: dict[str, Record]

    def start(self) -> None:
        self._uses = {}

    @staticmethod
    def claims(record: Record) -> bool:
        marks = ("message", "sessionId", "session_id", "leafUuid", "snapshot")
        return record.get("type") in _TYPES and any(mark in record for mark in marks)

    def read(self, record: Record) -> None:
        blocks = list(mappings(mapping(record.get("message")).get("content")))
        session = text(record.get("sessionId") or record.get("session_id")) or self._id
        if self._id not in ("", session) and not any("tool_use_id" in block for block in blocks):
            super().close()
        self._id = session
        self._directory = text(record.get("cwd")) or self._directory
        self.session.files.root = self.session.files.root or self._directory
        answers = sum(block.get("type") == "tool_result" for block in blocks)
        # The details stand beside the message, so they can be of one result only.
        details = record.get("toolUseResult") or record.get("tool_use_result")
        for block in blocks:
            if block.get("type") == "tool_use" and block.get("name") in _FOLLOWED:
                self.session.model = text(mapping(record.get("message")).get("model"))
                self._uses[text(block.get("id"))] = block
                self._run(block)
                if len(self._uses) > MOST_UNANSWERED:
                    self._give_up(next(iter(self._uses)))
            elif use := self._uses.pop(text(block.get("tool_use_id")), None):
                self._run(use)  # again, for it may have run after calls that were sent with it
                self._answer(use, block, details if answers == 1 else None)

    def close(self) -> None:
        for name in list(self._uses):
            self._give_up(name)
        super().close()

    def _give_up(self, name: str) -> None:
        use = self._uses.pop(name)
        if use["name"] in _EDITS:
            self.session.leave_out(key_of(name, use.get("input")), Cause.NO_RESULT)

    def _run(self, use: Record) -> None:
        given = mapping(use.get("input"))
        if use["name"] == "Bash":
            self.session.run(text(given.get("command")))
        elif use["name"] in ("Task", "Agent"):  # whose own calls are in another log
            only_reads = given.get("subagent_type") in ("Explore", "Plan")
            self.session.touch(Reach(everything=not only_reads))

    def _answer(self, use: Record, answer: Record, details: object) -> None:
        tool, given, session = use["name"], mapping(use.get("input")), self.session
        named = text(given.get("file_path") or given.get("notebook_path"))
        path, key = absolute(named, self._directory), key_of(use.get("id"), given)
        said = re.sub(r"^(<tool_use_error>|Error: |\s)+", "", text(answer.get("content")))
        failed = answer.get("is_error") or text(details).startswith("Error")
        if tool in _EDITS and failed:
            with session.attempt(key):
                self._rejected(key, path, given, said or text(details))
        elif mapping(details).get("staged"):  # proposed, and not written
            session.leave_out(key, Cause.OTHER_REJECTION)
        elif tool in _EDITS:
            with session.attempt(key, [path]):
                self._accepted(key, path, given, mapping(details))
        elif tool == "Write" and not failed:
            with session.attempt(key, [path]):
                if mapping(details).get("userModified"):
                    raise LeftOut(Cause.USER_MODIFIED)
                session.create(path, string(given, "content"))
                session.leave_out(key, Cause.NO_SEARCH)
        elif tool == "NotebookEdit":
            session.lose(path)
        elif tool == "Read":
            self._saw(path, mapping(mapping(details).get("file")))

    def _saw(self, path: str, file: Record) -> None:
        content = file.get("content")
        if not isinstance(content, str):
            return
        is_from_top = file.get("startLine", 1) in (0, 1)
        if is_from_top and file.get("numLines", -1) == file.get("totalLines"):
            known = self.session.files.known(path)
            self.session.see(path, known if known == f"{content}\n" else content)
        else:
            self.session.check(path, lambda known: content in known.replace("\r\n", "\n"))

    def _rejected(self, key: str, path: str, given: Record, said: str) -> None:
        # The message goes on to quote the call, so only its first line tells the cause.
        said = said.partition("\n")[0]
        ambiguous = bool(re.search(r"Found \d+ matches", said))
        if "exactly the same" in said:
            raise LeftOut(Cause.NO_CHANGE)
        if not ambiguous and "String to replace not found" not in said:
            if "modified since" in said or "unexpectedly modified" in said:
                self.session.lose(path, Cause.TOUCHED)
            raise LeftOut(Cause.OTHER_REJECTION)
        (gist, every), *others = _edits(given)
        if others:
            raise LeftOut(Cause.SEVERAL_EDITS)
        self.reject_replacement(key, path, gist, every, ambiguous=ambiguous)

    def _accepted(self, key: str, path: str, given: Record, details: Record) -> None:
        edits, session = _edits(given), self.session
        before = details.get("originalFile", details.get("originalFileContents"))
        if isinstance(before, str):
            session.see(path, before)
        if details.get("userModified"):
            raise LeftOut(Cause.USER_MODIFIED)
        if not edits[0][0].old:
            raise LeftOut(Cause.NO_SEARCH)
        states = _states(session.files.text(path), edits, details)
        for number, (gist, every) in enumerate(edits):
            call = session.replacement(key + "+" * number, path, gist.old, gist.new, every)
            after = {path: states[number + 1]}
            session.accepted(call, {path: gist}, {path: states[number]}, after, after)


def _edits(given: Record) -> list[tuple[Gist, bool]]:
    return [
        (
            Gist(string(edit, "old_string"), string(edit, "new_string")),
            edit.get("replace_all") in (True, "true") or edit.get("expected_replacements", 1) != 1,
        )
        for edit in list(mappings(given.get("edits"))) or [given]
    ]


def _states(before: str, edits: list[tuple[Gist, bool]], details: Record) -> list[str]:
    """The file before the first edit and after each."""
    logged = [
        (hunk["oldStart"], hunk["lines"])
        for hunk in mappings(details.get("structuredPatch"))
        if isinstance(hunk.get("oldStart"), int) and isinstance(hunk.get("lines"), list)
    ]
    # The logged patch shows leading tabs as spaces, and may not show a missing final newline.
    texts = [before, *(gist.new for gist, _ in edits)]
    is_faithful = before.endswith("\n") and not any("\t" in each for each in texts)
    exact = hunks.applied(before, logged) if logged and is_faithful else None
    if exact is not None and len(edits) == 1:
        return [before, exact]
    rough = hunks.applied(before, logged, str.strip) if logged else None
    if logged and rough is None and is_faithful:
        raise LeftOut(Cause.DIFFERS)
    # Text that is replaced by nothing takes the line break after it along.
    for takes_break in (False, True):
        with suppress(LeftOut):
            states = [before]
            for gist, every in edits:
                states.append(_replaced(states[-1], gist, every, takes_break))
            if rough is None or _outline(rough) == _outline(states[-1]):
                return states
    raise LeftOut(Cause.DIFFERS)


def _replaced(before: str, gist: Gist, every: bool, takes_break: bool) -> str:
    old, new = gist.old, gist.new
    if takes_break and not new and f"{old}\n" in before:
        old += "\n"
    if is_crlf(before) and "\r" not in old + new:
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if old not in before or (before.count(old) > 1 and not every):
        raise LeftOut(Cause.DIFFERS)
    return before.replace(old, new)


def _outline(content: str) -> list[str]:
    return [line.strip() for line in content.rstrip().split("\n")]
