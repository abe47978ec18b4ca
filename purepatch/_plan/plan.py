"""Works out which file each `FilePatch` is for, and what becomes of it. Writes nothing."""

from __future__ import annotations

import stat
from collections.abc import Collection
from contextlib import suppress

from .._edit import Editor
from .._errors import NOT_EMPTIED, PatchError, is_already_applied
from .._limits import MAX_EXPANSION, TOO_MUCH_EXPANSION
from .._model import SYMLINK, FilePatch, starts_from_nothing
from .._report import ALREADY_APPLIED, NOT_SELECTED, FileResult
from .._text import BOM
from .._tree.node import FILE, Entry, Node, same
from .._tree.tree import Tree
from .prefixes import Namer

_EXISTS = "it exists and has content; edit it instead, or delete it first"
_MOVES = {"rename": "renamed", "copy": "copied", "": "patched"}


class Plan:
    """Within one batch of a patch, files may change places. In a swap:

    `rename x to y` finds `y` there, but leaving, and so sets it aside. `rename y to x` takes it
    from there. Whatever is still aside at the end of the batch was in the way.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.options = tree.options
        self.warnings = tree.warnings  # as of a recovery; the report of `commit` has them too
        self._editor = Editor(tree.options)
        self._expansion = 0  # what copies and binary payloads have produced
        self.results: list[FileResult] = []
        self._result_at: dict[str, FileResult] = {}
        self._touching: dict[str, list[FileResult]] = {}  # a move touches two paths
        self._deleted: dict[str, Entry] = {}

    def _add_batch(self, batch: list[FilePatch], namer: Namer) -> None:
        """A batch is one step: a rename or a copy reads the tree from before it."""
        self._leaving: set[str] = set()  # the paths that it has yet to move or delete
        self._aside: dict[str, Entry] = {}
        self._copied: dict[str, Entry] = {}  # what the sources of its copies hold now
        for file in batch:
            if file.move or file.deletes:
                with suppress(PatchError):
                    source = self._tree.resolve(namer.names(file)[0], False)
                    if file.move == "copy":
                        self._copied[source.path] = self._tree.file(source)
                    else:
                        self._leaving.add(source.path)
        if self._leaving:  # a copy is undone last, when its source is again what was copied
            batch = sorted(batch, key=lambda file: file.move == "uncopy")
        for file in batch:
            self._add_file(file, namer)
        for path in self._aside:
            if all(result.ok for result in self._touching[path]):  # else that is the cause
                self.refuse(path, PatchError(_EXISTS, code="file-exists"))

    def refuse(self, path: str, error: PatchError) -> None:
        result = self._result_at.get(path) or next(iter(self._touching.get(path, ())), None)
        if result is None:  # a directory on the way to a file, or a name that was only tried
            inside = (each for each in self.results if each.path.startswith(path + "/"))
            result = next(inside, self.results[0])
            error.reason = f"{path}: {error.reason}" if path else error.reason
        result.fail(error)

    def _result_for(self, path: str, file: FilePatch | None = None, *touched: str) -> FileResult:
        """Several changes to one file are reported as one."""
        result = self._result_at.get(path)
        is_another_file = file and (file.move or (file.deletes and path in self._aside))
        if result is None or is_another_file:
            result = self._result_at[path] = FileResult(path, {path, *touched})
            self.results.append(result)
            for each in result.touched:
                self._touching.setdefault(each, []).append(result)
        return result

    def _add_file(self, file: FilePatch, namer: Namer) -> None:
        source = target = file.new_path or file.old_path or ""
        try:
            source, target, is_guessed = namer.names(file)
            is_link = SYMLINK in (file.git.old_mode, file.git.new_mode)
            follow = not (is_link or file.deletes or file.move or file.creates)
            old = self._tree.resolve(source, follow, self._leaving)
            new = old if target == source else self._tree.resolve(target, follow, self._leaving)
        except PatchError as error:
            path = source if file.move == "uncopy" else target
            if path and (why := self._choice(file, path, path)[0]):
                self._leave_out(file, source, path, why)
            else:
                self._result_for(path, file, source, target).fail(file.refusal or error)
            return
        name, path = (source, old.path) if file.move == "uncopy" else (target, new.path)
        why, left_out = self._choice(file, name, path)
        if self.options.skip_applied and not why and self._is_gone_already(file, old, new):
            if file.move == "rename":  # its hunks and its mode may still be wanted
                self._leave_out(file.but(hunks=[]), old.path, path, ALREADY_APPLIED)
                file, old = file.but(move=""), new
            else:
                why = ALREADY_APPLIED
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

    def _is_gone_already(self, file: FilePatch, old: Node, new: Node) -> bool:
        """Whether the file is already deleted, or already at its new name."""
        is_gone = _vacates(file) and old.path not in self._aside and old.new is None
        return is_gone and (file.deletes or new.new is not None)

    def _choice(self, file: FilePatch, name: str, path: str) -> tuple[str, Collection[int]]:
        """Why the caller leaves the whole change out, if so, and the indexes of such hunks.

        `name` is the file's in the patch, less its prefix, and `path` is where that leads.
        """
        exclusions, select = self.options.exclusions, self.options.select
        if exclusions:
            with suppress(PatchError):
                name = self._tree.confined(name)
            if why := exclusions(name):
                return why, ()
        if select is None:
            return "", ()
        unwanted = {at for at, hunk in enumerate(file.hunks or [None]) if not select(path, hunk)}
        # A file cannot be deleted in part.
        is_whole = unwanted and (len(unwanted) >= len(file.hunks) or file.deletes)
        return NOT_SELECTED if is_whole else "", unwanted

    def _leave_out(self, file: FilePatch, source: str, path: str, why: str) -> None:
        if _vacates(file):
            self._leaving.discard(source)
        self._result_for(path).leave_out(file, why)

    def _change(
        self, file: FilePatch, old: Node, new: Node, result: FileResult, left_out: Collection[int]
    ) -> None:
        if file.refusal:
            raise file.refusal
        earlier = len(result.outcomes)  # the hunks of the patch's earlier changes to this file
        replaces = None  # the text that a new file is written over
        if is_new := file.creates or (old.new is None and starts_from_nothing(file)):
            before, start = self._blank(file, new)
            replaces = before.text(self.options.encoding) if before else ""
        else:
            before = start = self._source(file, old)
        made = self._without_hunks(file, start)
        if file.hunks and not file.git.binary:
            if not (edited := self._with_hunks(file, made, result, left_out, replaces)):
                return
            made = edited
        if made.is_link and not file.deletes and (not made.content or "\0" in made.text()):
            reason = "a symlink's target cannot be empty, or have a NUL character in it"
            raise PatchError(reason, code="malformed")
        if not is_new and (file.deletes or file.move == "uncopy"):
            self._refuse_to_lose_lines(file, made, new)
            self._vacate(old)
            self._deleted[old.path] = start
            result.record("deleted", start, None)
            return
        if is_new or file.move == "copy":
            may_skip = self.options.skip_applied and not result.first_miss
            if may_skip and self._is_there_already(made, new):
                del result.outcomes[earlier:]
                result.leave_out(file, ALREADY_APPLIED)
                return
        elif not file.move and same(start, made) and self._is_left_out(file, result, earlier):
            return
        if is_new or old is not new:
            self._make_room(file, new)
        if file.move == "rename":
            self._vacate(old)
        self._tree.put(new, made)
        action = "created" if is_new else _MOVES[file.move]
        result.record(action, before if before and before.origin else None, made)
        if file.move:
            result.old_path = old.path

    def _without_hunks(self, file: FilePatch, entry: Entry) -> Entry:
        """The file after what a patch does to it beside its hunks."""
        options, git = self.options, file.git
        if file.repairs and not file.hunks:  # with hunks, the editor does this
            self._editor.refuse_repairs(file.repairs)
        if git.new_mode and git.new_mode != git.old_mode and not entry.is_link:
            # Git records only whether a file can be run. Whoever can read it can then run it.
            runnable = entry.mode | (entry.mode & 0o444) >> 2
            entry = entry.but(mode=runnable if git.new_mode & 0o100 else entry.mode & ~0o111)
        if file.move == "copy":
            self._expand(len(entry.content))
        if file.deletes_unseen:
            self._refuse_to_lose_changes(file, entry)
        if git.binary:
            from .._binary import as_bytes, is_result, patched

            data = as_bytes(entry.content)
            if not (options.skip_applied and not file.deletes and is_result(data, file)):
                entry = entry.but(content=patched(data, file, self._expand))
        return entry

    def _expand(self, size: int) -> None:
        self._expansion += size
        if self._expansion > MAX_EXPANSION:
            raise PatchError(TOO_MUCH_EXPANSION, code="too-large")

    def _with_hunks(
        self,
        file: FilePatch,
        entry: Entry,
        result: FileResult,
        left_out: Collection[int],
        replaces: str | None,
    ) -> Entry | None:
        """Each hunk's fate goes in `result`. None if those that failed stop the whole change."""
        options, errors = self.options, []
        text = entry.exact_text(options.encoding, file.hunks[0])
        made = self._editor.edit(text, file, entry.origin or result.path, left_out, replaces or "")
        for index, outcome in enumerate(made.outcomes):
            if index in left_out:
                result.add(file.hunks[index], NOT_SELECTED)
            elif options.skip_applied and is_already_applied(outcome):
                result.add(file.hunks[index], ALREADY_APPLIED)
            elif error := result.add(file.hunks[index], outcome):
                errors.append(error)
        if errors:
            # Some hunk has to fit for a file to be moved, and all for it to be made or deleted.
            needs_all = replaces is not None or file.deletes or file.move == "uncopy"
            none_fit = len(errors) + len(left_out) >= len(file.hunks)
            if options.partial != "hunks" or needs_all or (file.move and none_fit):
                result.fail(errors[0])
                return None
        text, rounds = made.text, made.rounds
        del made  # it has the old text, which may be four times the file's size
        return entry.with_text(text, options.encoding, rounds)

    def _source(self, file: FilePatch, node: Node) -> Entry:
        if node.path in self._aside and _vacates(file):
            entry = self._aside[node.path]
        else:
            entry = (file.move == "copy" and self._copied.get(node.path)) or self._tree.file(node)
        stated = file.git.old_mode
        if stated and (stated == SYMLINK) != entry.is_link and not self._tree.is_flat:
            kind = "a symlink" if entry.is_link else "not a symlink"
            raise PatchError(f"it is {kind}, unlike in the patch", code="no-match")
        return entry

    def _blank(self, file: FilePatch, node: Node) -> tuple[Entry | None, Entry]:
        """The file that a new one is written over, if any, and the empty file to start from."""
        if (file.new_path or "").endswith("/"):
            reason = "the path ends in a slash, so it names a directory, not a file"
            raise PatchError(reason, code="not-a-file")
        # A file that is written over keeps its type, so a mapping need not be listed for it.
        is_text = isinstance(node.old.content, str) if node.old else self._tree.holds_text()
        mode = SYMLINK | 0o777 if file.git.new_mode == SYMLINK else FILE
        nothing = "" if is_text and not file.git.binary else b""
        # One that is written over or made again is still the same file, unless it is moving away.
        previous = node.new or self._deleted.get(node.path)
        is_moving = node.new is not None and node.path in self._leaving
        if not (previous and stat.S_ISREG(previous.mode)) or mode != FILE or is_moving:
            return None, Entry(nothing, mode)
        return previous, Entry(nothing, previous.mode, previous.owner, previous.source)

    def _is_there_already(self, made: Entry, node: Node) -> bool:
        """Whether a file that the patch would make is there already."""
        now = node.new
        if now is None or now.is_directory or node.path in self._leaving:
            return False
        is_alike = now.git_mode() == made.git_mode()
        with suppress(UnicodeError):
            return (is_alike or self._tree.is_flat) and now.data() == made.data()
        return False

    def _is_left_out(self, file: FilePatch, result: FileResult, earlier: int) -> bool:
        """Whether a file stayed as it was because its changes were not to be made."""
        if self.options.skip_applied and not file.hunks:
            if not result.omissions:
                result.leave_out(file, ALREADY_APPLIED)
            return True
        return any(isinstance(each, (str, PatchError)) for _, each in result.outcomes[earlier:])

    def _refuse_to_lose_lines(self, file: FilePatch, rest: Entry, original: Node) -> None:
        """`rest` is what the hunks leave of a file that is to be removed."""
        if file.move == "uncopy":
            if rest.content != self._tree.file(original).content:
                reason = f"it is no longer a copy of {original.path}, so removing it would"
                raise PatchError(f"{reason} lose lines", code="no-match")
        elif rest.content and not file.deletes_unseen:
            # Removing every line of a file leaves its byte-order mark.
            if not (file.hunks and rest.text(self.options.encoding) in ("", BOM)):
                raise PatchError(NOT_EMPTIED, code="no-match")

    def _refuse_to_lose_changes(self, file: FilePatch, lost: Entry) -> None:
        """`lost` goes whole, and no hunk quotes it."""
        if self.options.base and lost.origin and not lost.is_link:
            text = lost.text(self.options.encoding)
            self._editor.refuse_to_lose_changes(text, file.but(hunks=[]), lost.origin)

    def _vacate(self, node: Node) -> None:
        self._leaving.discard(node.path)
        if self._aside.pop(node.path, None) is None:
            self._tree.put(node, None)

    def _make_room(self, file: FilePatch, node: Node) -> None:
        if node.new is None or node.new.is_directory:  # a directory is judged in the whole plan
            return
        entry = self._tree.file(node)
        if node.path in self._leaving and node.path not in self._aside:
            self._aside[node.path] = entry
        elif entry.content and not self.options.overwrite:
            raise PatchError(_EXISTS, code="file-exists")
        elif file.move or not file.hunks:  # for a new file's hunks, the editor has done this
            self._refuse_to_lose_changes(file, entry)


def _vacates(file: FilePatch) -> bool:
    return file.deletes or file.move in ("rename", "uncopy")
