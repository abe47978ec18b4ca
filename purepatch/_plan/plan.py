"""Works a patch out on a draft of the tree. Nothing is written here."""

from __future__ import annotations

import stat
from collections.abc import Collection
from contextlib import suppress

from .._errors import NOT_EMPTIED, HunkApplyError, PatchError
from .._model import SYMLINK, FilePatch
from .._options import Options
from .._report import FileResult, HunkResult
from .._text import BOM
from . import part
from .contents import Contents
from .draft import MISSING, Draft
from .prefixes import Namer, starts_from_nothing
from .rules import (
    EXISTS,
    refuse_as_new_name,
    refuse_to_replace,
    refuse_unless_file,
    with_run_bit,
)
from .tree import FILE, Entry, same


class Plan:
    def __init__(self, draft: Draft, options: Options) -> None:
        self.draft = draft
        self.options = options
        self.encoding = options.encoding
        self.results: list[FileResult] = []
        self.touched: dict[FileResult, set[str]] = {}
        self._touching: dict[str, list[FileResult]] = {}
        self._result_at: dict[str, FileResult] = {}
        self._contents = Contents(options)
        self._deleted: dict[str, Entry] = {}
        # For one batch: the paths that entries will move or delete, what has been pushed aside
        # from those meanwhile, and what each path that has changed held at the start.
        self._leaving: set[str] = set()
        self._aside: dict[str, Entry] = {}
        self._at_start: dict[str, Entry | None] = {}

    def add(self, steps: list[list[FilePatch]], strip: int | None) -> None:
        namer = Namer(
            self.draft, [file for step in steps for file in step], strip, self.options.mode == "gnu"
        )
        for step in steps:
            self._leaving, self._aside, self._at_start = set(), {}, {}
            for file in step:
                if _vacates(file):
                    with suppress(PatchError):
                        self._leaving.add(self.draft.resolve(namer.names(file)[0], False))
            # A copy is undone last, when its source is again what was copied.
            for file in sorted(step, key=lambda file: file.move == "uncopy"):
                self._add_file(file, namer)
            for path in self._aside:
                if all(result.ok for result in self._touching[path]):  # else that is the cause
                    self.refuse(path, PatchError(EXISTS))
        self._contents.point_to_other_files(self._result_at, self.draft.seen)

    def lay(self, path: str, entry: Entry | None) -> None:
        """Adds a change that the caller worked out itself, to a file that is in the draft."""
        result = self._result_for(FilePatch(path, path, []), path, path)
        result.record("patched" if entry else "deleted", self.draft.get(path), entry)
        self._put(path, entry)

    def refuse(self, path: str, error: PatchError) -> None:
        result = self._result_at.get(path) or next(iter(self._touching.get(path, ())), None)
        if result is None:  # a directory on the way to a file, or a name that was only tried
            inside = (each for each in self.results if each.path.startswith(path + "/"))
            result = next(inside, self.results[0])
            error.reason = f"{path}: {error.reason}" if path else error.reason
        result.fail(error)

    def drop_failures(self) -> None:
        """Takes back each file that failed, and each that a move ties to one."""
        doomed = [path for each, paths in self.touched.items() if each.error for path in paths]
        while doomed:
            self.draft.laid.pop(path := doomed.pop(), None)
            for result in self._touching.pop(path, ()):
                if result.ok:
                    result.skip()
                    doomed += self.touched[result]

    def _add_file(self, file: FilePatch, namer: Namer) -> None:
        old = new = name = file.path or ""
        bad_name = None
        try:
            old, new = namer.names(file)
            name = old if file.move == "uncopy" else new
            if self.options.exclusions:
                name = "/".join(self.draft.components(name))
            is_link = SYMLINK in (file.old_mode, file.new_mode)
            follow = not (is_link or file.deletes or file.move or file.creates)
            source = self.draft.resolve(old, follow, self._leaving)
            new = source if new == old else self.draft.resolve(new, follow, self._leaving)
            old = source
        except PatchError as error:
            bad_name = error
        path = old if file.move == "uncopy" else new
        why, left_out = part.chosen(self.options, file, name, path) if path else ("", ())
        if not (why or bad_name) and self.options.skip_applied and self._is_vacated(file, old, new):
            if file.move == "rename":  # its hunks and its mode may still be wanted
                self._leave_out(file.but(hunks=[]), old, new, part.ALREADY_APPLIED)
                file, old = file.but(move=""), new
            else:
                why = part.ALREADY_APPLIED
        if why:
            self._leave_out(file, old, path, why)
            return
        result = self._result_for(file, old, new)
        result.repairs += file.repairs
        if bad_name:
            result.fail(bad_name)
            return
        try:
            self._change(file, old, new, result, left_out)
        except PatchError as error:
            result.fail(error)
            if self.options.mode == "gnu" and file.hunks:
                _fail_as_gnu_does(file, result, error.reason)

    def _is_vacated(self, file: FilePatch, old: str, new: str) -> bool:
        """Whether the file is already deleted, or already at its new name."""
        is_gone = _vacates(file) and old not in self._aside and self.draft.get(old) is None
        return is_gone and (file.deletes or self.draft.get(new) is not None)

    def _leave_out(self, file: FilePatch, old: str, path: str, why: str) -> None:
        if _vacates(file):
            self._leaving.discard(old)
        result = self._result_for(FilePatch(path, path, []), path, path)
        result.leave_out(why, len(file.hunks), part.beyond_hunks(file))

    def _result_for(self, file: FilePatch, old: str, new: str) -> FileResult:
        """Several entries for one file are reported as one."""
        path = old if file.move == "uncopy" else new
        result = None if file.move else self._result_at.get(path)
        if result is None or (file.deletes and path in self._aside):
            result = self._result_at[path] = FileResult(path)
            self.results.append(result)
            self.touched[result] = set()
        for each in {old, new} - self.touched[result]:
            self.touched[result].add(each)
            self._touching.setdefault(each, []).append(result)
        return result

    def _change(
        self, file: FilePatch, old: str, new: str, result: FileResult, left_out: Collection[int]
    ) -> None:
        if file.unsupported:
            raise PatchError(file.unsupported)
        is_new = file.creates or (self.draft.get(old) is None and starts_from_nothing(file))
        if is_new:
            refuse_as_new_name(file.new_path or "")
        entry = self._blank(file, new) if is_new else self._source(file, old)
        if file.old_mode and (file.old_mode == SYMLINK) != entry.is_link and entry.owner:
            raise PatchError(
                f"it is {'' if entry.is_link else 'not '}a symlink, unlike in the patch"
            )
        count = len(result.hunks)
        replaced = self.draft.get(new) or self._deleted.get(new) if is_new else None
        edited = self._contents.edited(
            file,
            entry,
            result,
            left_out,
            is_new or _vacates(file) or old != new,
            None if new in self._leaving else replaced,
        )
        if edited is None:
            return
        if self.options.skip_applied and (is_new or file.move == "copy"):
            is_whole = new not in self._leaving and not result.has_misses
            if is_whole and part.is_same_file(self.draft.get(new), edited):
                del result.hunks[count:]
                result.leave_out(part.ALREADY_APPLIED, len(file.hunks), part.beyond_hunks(file))
                return
        if not (is_new or file.deletes or file.move) and same(entry, edited):
            if any(hunk.left_out or hunk.error for hunk in result.hunks[count:]):
                return
            if self.options.skip_applied and not file.hunks:
                if not result.has_omissions:
                    result.leave_out(part.ALREADY_APPLIED, 0, part.beyond_hunks(file))
                return
        if file.move == "uncopy":
            if edited.content != self.draft.file(new).content:
                raise PatchError(
                    f"it is no longer a copy of {new}, so removing it would lose lines"
                )
        elif file.deletes and not (file.deletes_unseen or self._is_emptied(edited, file)):
            raise PatchError(NOT_EMPTIED)
        if file.deletes or file.move == "uncopy":
            self._vacate(old)
            self._deleted[old] = entry
            result.record("deleted", entry, None)
            return
        if edited.is_link and (not edited.content or "\0" in edited.text()):
            raise PatchError("a symlink's target cannot be empty, or have a NUL character in it")
        if is_new or old != new:
            self._make_room(new)
        if file.move == "rename":
            self._vacate(old)
        previous = self.draft.get(new) or self._deleted.get(new)
        if is_new and previous is not None and stat.S_ISREG(previous.mode) and not edited.is_link:
            if new not in self._aside:  # written over or made again, but still the same file
                entry = previous
                mode = with_run_bit(previous.mode, file.new_mode)
                edited = edited.but(mode=mode, owner=previous.owner)
        self._put(new, edited)
        action = {"rename": "renamed", "copy": "copied"}.get(file.move, "patched")
        result.record("created" if is_new else action, entry if entry.origin else None, edited)
        if file.move:
            result.old_path = old

    def _is_emptied(self, entry: Entry, file: FilePatch) -> bool:
        """Removing every line of a file leaves its byte-order mark."""
        return not entry.content or bool(file.hunks and entry.text(self.encoding) in ("", BOM))

    def _blank(self, file: FilePatch, path: str) -> Entry:
        """A file that is written over keeps its type, so a mapping need not be listed for it."""
        old = self.draft.original(path)
        is_text = not file.binary and (
            isinstance(old.content, str) if old else self.draft.tree.holds_text()
        )
        return Entry("" if is_text else b"", SYMLINK | 0o777 if file.new_mode == SYMLINK else FILE)

    def _source(self, file: FilePatch, path: str) -> Entry:
        if path in self._aside and _vacates(file):
            return self._aside[path]
        earlier = self._at_start.get(path) if file.move == "copy" else None
        return earlier or self.draft.file(path)

    def _vacate(self, path: str) -> None:
        self._leaving.discard(path)
        if self._aside.pop(path, None) is None:
            self._put(path, None)

    def _make_room(self, path: str) -> None:
        entry = self.draft.get(path)
        if entry is None or entry.is_directory:  # a directory is judged when the plan is whole
            return
        refuse_unless_file(entry)
        if path in self._leaving and path not in self._aside:
            self._aside[path] = entry
        else:
            refuse_to_replace(entry, self.options.overwrite)

    def _put(self, path: str, entry: Entry | None) -> None:
        self._at_start.setdefault(path, self.draft.get(path))
        self.draft.put(path, entry)


def _fail_as_gnu_does(file: FilePatch, result: FileResult, reason: str) -> None:
    """GNU patch fails the hunk of a file to create that exists, or to empty that does not."""
    if file.creates and reason == EXISTS:
        result.hunks[-1] = HunkResult(HunkApplyError(reason))
    elif reason.startswith(MISSING) and (file.deletes or starts_from_nothing(file.reversed())):
        result.hunks += (HunkResult(HunkApplyError(reason)) for _ in file.hunks)


def _vacates(file: FilePatch) -> bool:
    return file.deletes or file.move in ("rename", "uncopy")
