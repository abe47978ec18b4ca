"""Works out which file each entry of a patch is for, and what becomes of it. Writes nothing."""

from __future__ import annotations

import stat
from contextlib import suppress

from .._errors import NOT_EMPTIED, PatchError
from .._model import SYMLINK, FilePatch, starts_from_nothing
from .._report import FileResult
from .._text import BOM
from .._tree.node import FILE, Entry, Node, same
from .._tree.tree import Tree, refuse_unless_file
from . import part
from .contents import Contents, with_run_bit
from .prefixes import Namer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from .._options import Options

_EXISTS = "it exists and has content; edit it instead, or delete it first"
_MOVES = {"rename": "renamed", "copy": "copied"}


class Plan:
    has_failed = False  # known once the `feasible_changes` are

    def __init__(self, tree: Tree, options: Options) -> None:
        self._tree = tree
        self._options = options
        self._contents = Contents(options)
        self.results: list[FileResult] = []
        self._result_at: dict[str, FileResult] = {}
        self._touching: dict[str, list[FileResult]] = {}  # a move touches two paths
        self._deleted: dict[str, Entry] = {}
        # For one batch: the paths that entries will move or delete, what has been pushed aside
        # from those meanwhile, and what each path that has changed held at the start.
        self._leaving: set[str] = set()
        self._aside: dict[str, Entry] = {}
        self._at_start: dict[str, Entry | None] = {}

    def add(self, batches: list[list[FilePatch]], namer: Namer) -> None:
        for batch in batches:
            self._leaving, self._aside, self._at_start = set(), {}, {}
            if vacating := list(filter(_vacates, batch)):
                for file in vacating:
                    with suppress(PatchError):
                        self._leaving.add(self._tree.resolve(namer.names(file)[0], False).path)
                # A copy is undone last, when its source is again what was copied.
                batch = sorted(batch, key=lambda file: file.move == "uncopy")
            for file in batch:
                self._add_file(file, namer)
            for path in self._aside:
                if all(result.ok for result in self._touching[path]):  # else that is the cause
                    self.refuse(path, PatchError(_EXISTS, code="file-exists"))
        if self._contents.misses:
            self._contents.point_to_other_files(list(map(self._tree.nodes.get, self._result_at)))

    def put(self, node: Node, entry: Entry | None) -> None:
        """Adds a change that the caller worked out itself."""
        action = "deleted" if entry is None else "patched" if node.new else "created"
        self._result_for(node.path).record(action, node.new, entry)
        self._put(node, entry)

    def refuse(self, path: str, error: PatchError) -> None:
        result = self._result_at.get(path) or next(iter(self._touching.get(path, ())), None)
        if result is None:  # a directory on the way to a file, or a name that was only tried
            inside = (each for each in self.results if each.path.startswith(path + "/"))
            result = next(inside, self.results[0])
            error.reason = f"{path}: {error.reason}" if path else error.reason
        result.fail(error)

    def feasible_changes(self) -> dict[str, Node]:
        """Takes back what has failed, and what cannot stand without that, and returns the rest."""
        while True:
            for result in self.results:
                if result.error:
                    self._drop_failures()
                    break
            changes, blocked = self._tree.changes(), {}
            for path, node in changes.items():
                try:
                    self._tree.refuse_if_blocked(node)
                except PatchError as error:
                    blocked[path] = error
            if not blocked:
                return changes
            for path, reason in blocked.items():
                self.refuse(path, reason)
                self._tree.reset(path)

    def _drop_failures(self) -> None:
        """Takes back each file that failed, and each that a move ties to one."""
        self.has_failed = True
        touched: dict[FileResult, list[str]] = {}
        for path, results in self._touching.items():
            for result in results:
                touched.setdefault(result, []).append(path)
        doomed = [path for result, paths in touched.items() if result.error for path in paths]
        while doomed:
            self._tree.reset(path := doomed.pop())
            for result in self._touching.pop(path, ()):
                if result.ok:
                    result.skip()
                    doomed += touched[result]

    def _add_file(self, file: FilePatch, namer: Namer) -> None:
        options, tree = self._options, self._tree
        source = target = name = file.path or ""
        left_out: Collection[int] = ()
        try:
            source, target, is_guessed = namer.names(file)
            name = source if file.move == "uncopy" else target
            if options.exclusions:
                name = "/".join(tree.components(name))
            is_link = SYMLINK in (file.old_mode, file.new_mode)
            follow = not (is_link or file.deletes or file.move or file.creates)
            old = tree.resolve(source, follow, self._leaving)
            new = old if target == source else tree.resolve(target, follow, self._leaving)
        except PatchError as error:
            path = source if file.move == "uncopy" else target
            if path and (why := part.chosen(options, file, name, path)[0]):
                self._leave_out(file, source, path, why)
            else:
                cause = _unsupported(file) if file.unsupported else error
                self._result_for(path, file, source, target).fail(cause)
            return
        path, why = (old if file.move == "uncopy" else new).path, ""
        if options.exclusions or options.select:
            why, left_out = part.chosen(options, file, name, path)
        if options.skip_applied and not why and self._is_vacated(file, old, new):
            if file.move == "rename":  # its hunks and its mode may still be wanted
                self._leave_out(file.but(hunks=[]), old.path, path, part.ALREADY_APPLIED)
                file, old = file.but(move=""), new
            else:
                why = part.ALREADY_APPLIED
        if why:
            self._leave_out(file, old.path, path, why)
            return
        if is_guessed:
            file = file.but(repairs=(*file.repairs, "path"))
        result = self._result_for(path, file, old.path, new.path)
        result.repairs += file.repairs
        try:
            self._change(file, old, new, result, left_out)
        except PatchError as error:
            result.fail(error)
            if file.gnu:
                file.gnu.fail_hunks(file, result, error)

    def _is_vacated(self, file: FilePatch, old: Node, new: Node) -> bool:
        """Whether the file is already deleted, or already at its new name."""
        is_gone = _vacates(file) and old.path not in self._aside and old.new is None
        return is_gone and (file.deletes or new.new is not None)

    def _leave_out(self, file: FilePatch, source: str, path: str, why: str) -> None:
        if _vacates(file):
            self._leaving.discard(source)
        self._result_for(path).leave_out(why, len(file.hunks), part.beyond_hunks(file))

    def _result_for(self, path: str, file: FilePatch | None = None, *touched: str) -> FileResult:
        """Several entries for one file are reported as one."""
        result = None if file and file.move else self._result_at.get(path)
        if result is None or (file and file.deletes and path in self._aside):
            result = self._result_at[path] = FileResult(path)
            self.results.append(result)
            for each in {path, *touched}:
                self._touching.setdefault(each, []).append(result)
        return result

    def _change(
        self, file: FilePatch, old: Node, new: Node, result: FileResult, left_out: Collection[int]
    ) -> None:
        if file.unsupported:
            raise _unsupported(file)
        if file.creates or (old.new is None and starts_from_nothing(file)):
            self._create(file, new, result, left_out)
            return
        if _vacates(file) and old.path in self._aside:
            entry = self._aside[old.path]
        else:
            entry = (file.move == "copy" and self._at_start.get(old.path)) or self._tree.file(old)
        if file.old_mode and (file.old_mode == SYMLINK) != entry.is_link and self._tree.has_modes:
            reason = f"it is {'' if entry.is_link else 'not '}a symlink, unlike in the patch"
            raise PatchError(reason, code="no-match")
        count = len(result.hunks)
        edited = self._contents.edited(file, entry, result, left_out)
        if edited is None:
            return
        if file.deletes or file.move == "uncopy":
            self._refuse_to_lose_lines(file, edited, new)
            self._vacate(old)
            self._deleted[old.path] = entry
            result.record("deleted", entry, None)
            return
        if file.move == "copy" and self._is_there_already(file, new, edited, result, count):
            return
        if not file.move and same(entry, edited) and self._is_left_out(file, result, count):
            return
        if old is not new:
            self._make_room(new)
        if file.move == "rename":
            self._vacate(old)
        self._put(new, edited)
        result.record(_MOVES.get(file.move, "patched"), entry if entry.origin else None, edited)
        if file.move:
            result.old_path = old.path

    def _create(
        self, file: FilePatch, node: Node, result: FileResult, left_out: Collection[int]
    ) -> None:
        if (file.new_path or "").endswith("/"):
            reason = "the path ends in a slash, so it names a directory, not a file"
            raise PatchError(reason, code="not-a-file")
        # A file that is written over keeps its type, so a mapping need not be listed for it.
        is_text = isinstance(node.old.content, str) if node.old else self._tree.holds_text()
        mode = SYMLINK | 0o777 if file.new_mode == SYMLINK else FILE
        blank = Entry("" if is_text and not file.binary else b"", mode)
        # One that is written over or made again is still the same file, unless it is moving away.
        previous = node.new or self._deleted.get(node.path)
        is_moving = node.new is not None and node.path in self._leaving
        if not (previous and stat.S_ISREG(previous.mode)) or blank.is_link or is_moving:
            previous = None
        count = len(result.hunks)
        made = self._contents.edited(file, blank, result, left_out, True, previous)
        if made is None or self._is_there_already(file, node, made, result, count):
            return
        self._make_room(node)
        if previous:
            made = made.but(mode=with_run_bit(previous.mode, file.new_mode), owner=previous.owner)
        self._put(node, made)
        result.record("created", previous if previous and previous.origin else None, made)

    def _is_there_already(
        self, file: FilePatch, node: Node, made: Entry, result: FileResult, count: int
    ) -> bool:
        """If so, the hunks after the first `count` of the result are shown as left out."""
        if not self._options.skip_applied or node.path in self._leaving or result.has_misses:
            return False
        if is_there := part.is_same_file(node.new, made, self._tree.has_modes):
            del result.hunks[count:]
            result.leave_out(part.ALREADY_APPLIED, len(file.hunks), part.beyond_hunks(file))
        return is_there

    def _is_left_out(self, file: FilePatch, result: FileResult, count: int) -> bool:
        """Whether an entry changed nothing because its changes were not to be made."""
        if self._options.skip_applied and not file.hunks:
            if not result.has_omissions:
                result.leave_out(part.ALREADY_APPLIED, 0, part.beyond_hunks(file))
            return True
        return any(hunk.left_out or hunk.error for hunk in result.hunks[count:])

    def _refuse_to_lose_lines(self, file: FilePatch, rest: Entry, original: Node) -> None:
        """`rest` is what the entry's hunks leave of a file that it removes."""
        if file.move == "uncopy":
            if rest.content != self._tree.file(original).content:
                reason = f"it is no longer a copy of {original.path}, so removing it would"
                raise PatchError(f"{reason} lose lines", code="no-match")
        elif rest.content and not file.deletes_unseen:
            # Removing every line of a file leaves its byte-order mark.
            if not (file.hunks and rest.text(self._options.encoding) in ("", BOM)):
                raise PatchError(NOT_EMPTIED, code="no-match")

    def _vacate(self, node: Node) -> None:
        self._leaving.discard(node.path)
        if self._aside.pop(node.path, None) is None:
            self._put(node, None)

    def _make_room(self, node: Node) -> None:
        if node.new is None or node.new.is_directory:  # a directory is judged in the whole plan
            return
        refuse_unless_file(node.new)
        if node.path in self._leaving and node.path not in self._aside:
            self._aside[node.path] = node.new
        elif node.new.content and not self._options.overwrite:
            raise PatchError(_EXISTS, code="file-exists")

    def _put(self, node: Node, entry: Entry | None) -> None:
        self._at_start.setdefault(node.path, node.new)
        self._tree.put(node, entry)


def _unsupported(file: FilePatch) -> PatchError:
    return PatchError(file.unsupported, code=file.code)


def _vacates(file: FilePatch) -> bool:
    return file.deletes or file.move in ("rename", "uncopy")
