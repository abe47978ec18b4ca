"""Codex's rollouts. They hold each patch and the change that it made, but not the file."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from dataclasses import dataclass

from . import hunks, v4a
from .calls import Call, Cause, LeftOut, Texts, is_crlf
from .files import absolute
from .reader import MOST_UNANSWERED, Reader, key_of
from .records import Record, mapping, text, unquoted
from .retries import Gist

_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_CALLS = ("custom_tool_call", "function_call", "local_shell_call")
_IN_SHELL = re.compile(
    r"(?s)\s*(?:cd\s+(\S+|'[^']*'|\"[^\"]*\")\s*&&\s*)?apply_?patch\s*<<\s*(['\"]?)(\w+)\2\s*\n"
    r"(.*?\n)\3\s*"
)
_NO_MATCH = re.compile(r"Failed to find (expected lines|context)")
_MALFORMED = re.compile(r"(?i)invalid (patch )?hunk|invalid patch")


@dataclass
class _Patch:
    call: Call
    sections: list[v4a.Section]
    directory: str
    succeeded: bool = False


class Codex(Reader):
    agent = "codex"
    _directory = ""
    _patches: dict[str, _Patch]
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
        elif kind in _CALLS:
            files.enter(self._directory)
            self._call(name, item)
        elif kind in ("patch_apply_end", "FileChange") and name in self._patches:
            patch = self._patches.pop(name)
            self._settle(MOST_UNANSWERED)
            with self.session.attempt(patch.call.key, list(patch.call.names)):
                if not item.get("success", item.get("status") == "completed"):
                    raise LeftOut(Cause.OTHER_REJECTION)
                self._accepted(patch, mapping(item.get("changes")))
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
                    self._accepted(patch, {})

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
            self._patches[name] = self._patch(key, patch, directory)
        elif words[-1]:
            self._seen.add(hash(key))
            self._commands[name] = shlex.join(words)
            self.session.run(self._commands[name])
            if len(self._commands) > MOST_UNANSWERED:
                del self._commands[next(iter(self._commands))]

    def _patch(self, key: str, patch: str, directory: str) -> _Patch:
        sections = v4a.parse(patch, lambda path: absolute(path, directory))
        paths = [path for s in sections for path in (s.path, s.move_to) if path]
        names = {path: self.session.files.relative(path, directory) for path in paths}
        relative = v4a.HEADER.sub(
            lambda h: h[1] + names.get(absolute(h[3], directory), h[3]), patch
        )
        return _Patch(Call(key, "v4a", relative, names), sections, directory)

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
            self._rejected(patch, bool(_NO_MATCH.search(cause)))
        for path in written:
            self.session.lose(path)

    def _rejected(self, patch: _Patch, found_no_place: bool) -> None:
        def fits(files: Texts) -> bool:
            updates = [section for section in patch.sections if section.kind == "Update"]
            return not found_no_place or any(
                v4a.updated(files[section.path], section.chunks) is None for section in updates
            )

        if not patch.sections:
            raise LeftOut(Cause.MALFORMED)
        needs = [section.path for section in patch.sections if section.kind != "Add"]
        self.session.rejected(patch.call, _gists(patch), needs, fits)

    def _accepted(self, patch: _Patch, changes: Record) -> None:
        repeated: dict[str, list[v4a.Section]] = {}
        for path in patch.call.names:
            sections = [section for section in patch.sections if section.path == path]
            if len(sections) > 1 and [section.kind for section in sections] != ["Delete", "Add"]:
                if any(section.kind != "Update" or section.move_to for section in sections):
                    raise LeftOut(Cause.TWO_SECTIONS)
                repeated[path] = sections
        logged = {absolute(path, patch.directory): mapping(c) for path, c in changes.items()}
        before: Texts = {}
        after: Texts = {}
        on_disk: Texts = {}
        failures: dict[str, Cause] = {}
        for section in patch.sections:
            path, target = section.path, section.move_to or section.path
            change = logged.get(path, {})
            kind = section.kind.lower()
            change = mapping(change.get(kind, change if change.get("type", kind) == kind else {}))
            content = change.get("content")
            if section.kind == "Add" or target != path:
                if (overwritten := self.session.files.overwritten(target)) is not None:
                    before[target] = overwritten
            try:
                if section.kind == "Add":
                    added = content if isinstance(content, str) else section.text("+")
                    after[path] = on_disk[path] = added
                elif section.kind == "Delete" and isinstance(content, str):
                    before[path] = content
                else:
                    before[path] = self.session.files.text(path)
                diff = change.get("unified_diff")
                if path in repeated:
                    after[path] = _updated_in_turn(before[path], repeated[path], text(diff))
                elif section.kind == "Update":
                    after[target], on_disk[target] = _updated(before[path], section, diff)
            except LeftOut as left:
                failures |= dict.fromkeys((path, target), left.cause)
        if not failures:
            self.session.accepted(patch.call, _gists(patch), before, after, on_disk)
        for path in patch.call.names if failures else ():
            if path not in failures:  # the other files can still be followed
                self.session.write(path, on_disk.get(path))
        if failures:
            self.session.leave_out(patch.call.key, next(iter(failures.values())))
        for path in repeated:  # the log does not say which of the sections reached the disk
            failures.setdefault(path, Cause.UNFOLLOWED)
        for path, cause in failures.items():
            self.session.fail_to_follow(path, cause)
        for section in patch.sections:
            if section.kind == "Add":
                self.session.create(section.path, on_disk[section.path])


def _gists(patch: _Patch) -> dict[str, Gist]:
    gists: dict[str, Gist] = {}
    for section in patch.sections:
        for path in filter(None, (section.path, section.move_to)):
            so_far, gist = gists.get(path, Gist("", "")), section.gist
            gists[path] = Gist(so_far.old + gist.old, so_far.new + gist.new)
    return gists


def _updated_in_turn(before: str, sections: list[v4a.Section], diff: str) -> str:
    """Codex logs only the last section for a file, but all were asked for."""
    states = [before]
    for section in sections:
        if not (both := v4a.updated(states[-1], section.chunks)):
            raise LeftOut(Cause.TWO_SECTIONS)
        states.append(both[0])
    if all(hunks.applied(state, hunks.parse(diff)) is None for state in states[:-1]):
        raise LeftOut(Cause.DIFFERS)
    return states[-1]


def _updated(before: str, section: v4a.Section, diff: object) -> tuple[str, str]:
    """The result less Codex's side effects, and with them."""
    if not isinstance(diff, str):
        # No change was logged, so nothing checks the file: only exact matches are trusted.
        both = v4a.updated(before, section.chunks, passes=1)
        if both is None or is_crlf(before):
            raise LeftOut(Cause.DIFFERS)
        return both
    logged = hunks.parse(diff)
    written = hunks.applied(before, logged)
    if written is None:
        raise LeftOut(Cause.DIFFERS)
    both = v4a.updated(before, section.chunks)
    if both and v4a.differ_by_side_effects(both[0], written):
        return both[0], written
    # This release places chunks by other rules. Its result stands if it has no side effect.
    made = Counter(line for _, lines in logged for line in lines if line[:1] in ("+", "-"))
    if not made or made - Counter(line for chunk in section.chunks for line in chunk.lines):
        raise LeftOut(Cause.DIFFERS)
    return written, written
