"""TRAE and OpenHands, which both use a copy of Anthropic's text editor."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable

from ..text import is_crlf, lines_of
from .calls import Cause, LeftOut
from .files import absolute
from .reader import MOST_UNANSWERED, Reader, key_of, string
from .records import Record, mapping, mappings, records, text, unquoted
from .retries import Gist
from .shell import Reach, named_in

_NUMBERED = re.compile(r"(?m)^ *(\d+)\t(.*)")
_CUT = re.compile(r"<response clipped>|\[\.\.\. Observation truncated")


def _as_read(content: str) -> str:
    """What the editor matches against: Python's text mode, with tabs expanded."""
    return content.replace("\r\n", "\n").expandtabs()


class _TextEditor(Reader):
    # How far off the numbers of a `cat -n` excerpt may be.
    slips: tuple[int, ...] = (0,)
    _undoable = ("", "")  # the latest call's path, and the text before it

    def call(self, key: str, given: Record, succeeded: bool | None, said: str) -> None:
        session, command = self.session, given.get("command")
        path = absolute(text(given.get("path")), session.files.root)
        if command == "view":
            if succeeded and _NUMBERED.search(said):
                self.viewed(path, given, said)
            return
        undoable = self._undoable
        if succeeded is not False:
            self._undoable = ("", "")
        with session.attempt(key, [path] * (succeeded is not False)):
            if succeeded is None:
                raise LeftOut(Cause.NO_RESULT)
            if command == "str_replace":
                gist = Gist(string(given, "old_str"), string(given, "new_str", default=""))
                (self._accepted if succeeded else self._rejected)(key, path, gist, said)
            elif not succeeded:
                raise LeftOut(Cause.NO_SEARCH)
            elif command == "create":
                session.create(path, string(given, "file_text"))
                session.leave_out(key, Cause.NO_SEARCH)
            elif command == "insert":
                session.leave_out(key, Cause.NO_SEARCH)
                try:
                    self._inserted(path, given, said)
                except LeftOut as left:
                    session.fail_to_follow(path, left.cause)
            elif command == "undo_edit" and undoable[0] == path:
                self._undone(path, undoable[1], said)
                session.leave_out(key, Cause.NO_SEARCH)
            else:  # an older edit undone, or an edit that another model wrote out
                raise LeftOut(Cause.NO_SEARCH)

    def viewed(self, path: str, given: Record, said: str) -> None:
        self.session.check(path, lambda known: self._shows(said, known))

    def _accepted(self, key: str, path: str, gist: Gist, said: str) -> None:
        before = self.session.files.text(path)
        after, on_disk = self.replaced(before, gist)
        if not self._shows(said, on_disk):
            raise LeftOut(Cause.DIFFERS)
        self._undoable = (path, before)
        if after is None:
            self.session.leave_out(key, Cause.TABS)
            self.session.write(path, on_disk)
            return
        call = self.session.replacement(key, path, gist.old, gist.new)
        self.session.accepted(call, {path: gist}, {path: before}, {path: after}, {path: on_disk})

    def replaced(self, before: str, gist: Gist) -> tuple[str | None, str]:
        """The literal result, if there is one, and what the vendor's tool left."""
        read, old = _as_read(before), gist.old.expandtabs()
        if read.count(old) != 1:
            raise LeftOut(Cause.DIFFERS)
        return _literal(before, gist), read.replace(old, gist.new.expandtabs())

    def rejects(self, content: str, old: str, ambiguous: bool) -> bool:
        matches = _as_read(content).count(old.expandtabs())
        return matches > 1 if ambiguous else matches == 0

    def _rejected(self, key: str, path: str, gist: Gist, said: str) -> None:
        # Between the two ends of the message stands the call's own text.
        head, tail = said.partition("`")[0], said.rpartition("`")[2]
        ambiguous = "Multiple occurrences" in head + tail
        if gist.old == gist.new:
            raise LeftOut(Cause.NO_CHANGE)
        if not ambiguous and "did not appear verbatim" not in tail:
            if not re.search(r"performed, old_str $", head):  # a long message loses its end
                raise LeftOut(Cause.OTHER_REJECTION)
        self.reject_replacement(key, path, gist, False, ambiguous=ambiguous)

    def _inserted(self, path: str, given: Record, said: str) -> None:
        before, at = self.session.files.text(path), given.get("insert_line")
        if not isinstance(at, int):
            raise LeftOut(Cause.MALFORMED)
        after = self.with_insertion(before, at, string(given, "new_str", "insert_text"))
        if after is None or not self._shows(said, after):
            raise LeftOut(Cause.UNFOLLOWED)
        self.session.write(path, after)
        self._undoable = (path, before)

    def _undone(self, path: str, before: str, said: str) -> None:
        # Releases differ on whether tabs and carriage returns come back.
        if _as_read(before) == before and self._shows(said, before):
            self.session.write(path, before)
        else:
            self.session.lose(path)

    def with_insertion(self, before: str, at: int, new: str) -> str | None:
        lines = _as_read(before).split("\n")
        return "\n".join([*lines[:at], new.expandtabs(), *lines[at:]])

    def _shows(self, said: str, content: str) -> bool:
        """Whether the numbered lines of an answer are this file's."""
        whole, *cut = _CUT.split(said, maxsplit=1)
        shown = _NUMBERED.findall(whole)[: -1 if cut else None]
        while shown and not shown[-1][1].strip():
            shown.pop()  # the break that ends an excerpt gets a number of its own
        lines = dict(enumerate(_as_read(content).split("\n"), 1))
        return any(
            all(
                lines.get(int(n) + slip, "").rstrip() == _as_read(line).rstrip()
                for n, line in shown
            )
            for slip in self.slips
        )


def _literal(before: str, gist: Gist) -> str | None:
    old, new = gist.old, gist.new
    if is_crlf(before):
        old, new = (re.sub(r"\r?\n", "\r\n", side) for side in (old, new))
    return before.replace(old, new) if before.count(old) == 1 else None


class Trae(_TextEditor):
    agent = "trae"

    @staticmethod
    def claims(record: Record) -> bool:
        return "agent_steps" in record or {"task", "provider"} <= record.keys()

    def read(self, record: Record) -> None:
        task, files = text(record.get("task")), self.session.files
        root = re.search(r"(?:in the directory|root path\]?:?)\s+`?(/[^\s`]*)", task)
        files.root = root[1].rstrip(".,;:") if root else ""
        self.session.model = text(record.get("model"))
        for journal in self.log.parent.glob("journal.json*"):
            for _, entry in records(journal, lambda size: None):
                files.name_base(mapping(mapping(entry).get("commits")).get("pre"), overrides=True)
        for step in mappings(record.get("agent_steps")):
            results = {text(r.get("call_id")): r for r in mappings(step.get("tool_results"))}
            for call in mappings(step.get("tool_calls")):
                given, name = unquoted(call.get("arguments")), text(call.get("name"))
                result = results.get(text(call.get("call_id")), {})
                if name == "bash":
                    self.session.run(text(given.get("command")))
                elif name.startswith("str_replace"):
                    said = text(result.get("result")) or text(result.get("error"))
                    self.call(
                        key_of(call.get("call_id"), given), given, result.get("success"), said
                    )
                elif name == "json_edit_tool" and given.get("operation") != "view":
                    self.session.lose(absolute(text(given.get("file_path")), files.root))
        self.close()

    def viewed(self, path: str, given: Record, said: str) -> None:
        """A listing of a whole file is the very text that this editor matches against."""
        super().viewed(path, given, said)
        is_whole = given.get("view_range") in (None, [], [1, -1]) and not _CUT.search(said)
        if is_whole and self.session.files.known(path) is None:
            self.session.see(path, "\n".join(line for _, line in _NUMBERED.findall(said)))


class OpenHands(_TextEditor):
    agent = "openhands"
    slips = (0, -1)  # some releases number an excerpt from one line too far
    _task = ""
    _actions: dict[str, Record]

    def start(self) -> None:
        self._actions = {}
        # The SDK saves a conversation as a folder of events, with its settings beside that.
        for settings in self.log.parent.glob("base_state.json"):
            for _, state in records(settings, lambda size: None):
                workspace, agent = (mapping(mapping(state).get(k)) for k in ("workspace", "agent"))
                self.session.files.root = text(workspace.get("working_dir"))
                self.session.model = text(mapping(agent.get("llm")).get("model"))

    @staticmethod
    def claims(record: Record) -> bool:
        marks = ["id action args", "id observation", "kind source", "kind tool_call_id"]
        marks += ["history instance_id", "history instance"]
        return any(record.keys() >= set(names.split()) for names in marks)

    def read(self, record: Record) -> None:
        if "history" not in record:  # a saved trajectory is the bare list of events
            self._event(record)
            return
        self.close()
        self._task = key_of(record.get("instance_id"))
        base = mapping(record.get("instance")).get("base_commit")
        self.session.files.name_base(base, overrides=True)
        history = record["history"]
        for entry in history if isinstance(history, Iterable) else ():
            for event in mappings(entry if isinstance(entry, list) else [entry]):
                self._event(event)
        self.close()

    def close(self) -> None:
        self._give_up()
        super().close()

    def _give_up(self) -> None:
        for name, action in self._actions.items():
            self.call(key_of(self._task, name, action), action, None, "")
        self._actions = {}

    def _event(self, event: Record) -> None:
        action, given, session = event.get("action"), mapping(event.get("args")), self.session
        if "kind" in event:
            self._sdk_event(event)
        elif action in ("edit", "read", "write"):
            self._await(event.get("id"), given | ({"command": "view"} if action == "read" else {}))
        elif action == "run":
            session.run(text(given.get("command")))
        elif action == "run_ipython":
            code = text(given.get("code"))
            if "file_editor(" in code or "edit_file" in code:  # how old releases edit
                session.touch(Reach(everything="'view'" not in code))
            session.run(f"python -c {shlex.quote(code)}")
        elif "observation" in event and (name := key_of(event.get("cause"))) in self._actions:
            given, said = self._actions.pop(name), text(event.get("content"))
            succeeded = event["observation"] != "error" and not said.startswith("ERROR:")
            if succeeded:
                self._see_whole(given, mapping(event.get("extras")))
            self.call(key_of(self._task, name, given), given, succeeded, said)

    def _sdk_event(self, event: Record) -> None:
        given, name = mapping(event.get("action")), key_of(event.get("tool_call_id"))
        if "path" in given and "command" in given:
            self._await(event.get("tool_call_id"), given)
        elif "command" in given:
            self.session.run(text(given["command"]))
        elif "patch" in given:
            self.session.touch(named_in(text(given["patch"])), Cause.UNFOLLOWED)
        elif name in self._actions:  # an observation, an error or the user's rejection
            given, seen = self._actions.pop(name), mapping(event.get("observation"))
            said = text(seen.get("content") or seen.get("error"))
            succeeded = bool(seen) and not (seen.get("is_error") or seen.get("error"))
            path = absolute(text(given["path"]), self.session.files.root)
            if succeeded and isinstance(seen.get("old_content"), str):
                self.session.see(path, seen["old_content"])
            self.call(key_of(self._task, name, given), given, succeeded, said)
            if succeeded and isinstance(seen.get("new_content"), str):
                self.session.files.set(path, seen["new_content"])

    def _await(self, name: object, given: Record) -> None:
        if len(self._actions) > MOST_UNANSWERED:
            self._give_up()
        root = re.match(r"/workspace/[^/]+(?=/)|/testbed(?=/)", text(given.get("path")))
        self.session.files.root = self.session.files.root or (root[0] if root else "")
        self._actions[key_of(name)] = given

    def _see_whole(self, given: Record, extras: Record) -> None:
        """`old_content` is the whole file in some releases, and the call's own text in others."""
        old, whole = text(given.get("old_str")), text(extras.get("old_content"))
        is_file = extras.get("prev_exist") is True and whole.strip() != old.strip()
        if given.get("command") == "str_replace" and is_file and whole.count(old) == 1:
            self.session.see(absolute(text(given.get("path")), self.session.files.root), whole)

    def replaced(self, before: str, gist: Gist) -> tuple[str | None, str]:
        """Old releases expand tabs. New ones do not, and try again without the outer space."""
        for tried in (gist, Gist(gist.old.strip(), gist.new.strip())):
            if (after := _literal(before, tried)) is not None:
                return after, after.replace("\r\n", "\n")
        return super().replaced(before, gist)

    def rejects(self, content: str, old: str, ambiguous: bool) -> bool:
        read = content.replace("\r\n", "\n")
        matches = read.count(old) or read.count(old.strip())
        as_it_stands = matches > 1 if ambiguous else old not in read
        return as_it_stands or super().rejects(read, old, ambiguous)

    def with_insertion(self, before: str, at: int, new: str) -> str | None:
        lines = lines_of(before.replace("\r\n", "\n"))
        if at >= len(lines) and not before.endswith("\n"):
            return None  # releases differ on what becomes of the last line
        return "".join([*lines[:at], f"{new}\n", *lines[at:]])
