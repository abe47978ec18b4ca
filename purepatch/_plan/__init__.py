"""One call's work on a tree: the way by which every caller reaches the files and the engine."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from .._disk.tree import DiskTree, absolute_root
from .._errors import NoMatchError, PatchError
from .._model import FilePatch, batches
from .._options import Check, Options
from .._read import for_tree
from .._report import ApplyReport, FileResult
from .._text import printable
from .._tree.node import CommitError, Entry, Node
from .plan import Plan
from .prefixes import Namer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._read.doubts import Doubt

__all__ = ["Check", "Entry", "Options", "Root", "Transaction", "absolute_root"]

Root = str | os.PathLike[str] | Mapping[str, object]
_HINTED_HUNKS = 20


class Transaction(Plan):
    """Inside its `with` block no other writer changes what it has read. A dry run stops no one.

    Look at files, add changes, and `commit` once. A `name` is as a patch or a model gave it;
    a `path` is what `resolve` made of one. Every refusal is a `PatchError`.
    """

    _namer: Namer | None = None

    def __init__(self, root: Root, options: Options) -> None:
        if isinstance(root, str) or not isinstance(root, Mapping):  # the first test is far quicker
            super().__init__(DiskTree(root, options))
        else:
            from .._tree.mapping import MappingTree

            super().__init__(MappingTree(root, options))

    def __enter__(self) -> Transaction:
        self._tree.begin()
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.locks.end()

    def resolve(self, name: str, may_be_root: bool = False) -> str:
        """The path from the root that a name leads to, through symlinks. The root's is empty."""
        if may_be_root and not self._tree.confined(name):
            return ""
        return self._tree.resolve(name, True).path

    def path_of(self, file: FilePatch, among: Sequence[FilePatch] = ()) -> str | None:
        """The path that `file` would write, if any. The others it is `among` show its prefix."""
        if self._namer is None or self._namer.files is not among:
            self._namer = Namer(self._tree, among)
        try:
            return self.resolve(self._namer.names(file)[1])
        except PatchError:
            return None

    def entry(self, path: str) -> Entry | None:
        """Whatever stands at a path, with the changes added so far."""
        return self._tree.entry(self._tree.node(path))

    def is_file(self, path: str) -> bool:
        """True if it cannot be read, too: no other file may stand in for such a one."""
        try:
            entry = self._tree.node(path).new
        except PatchError:
            return True
        return entry is not None and not entry.is_directory

    def file(self, path: str) -> Entry:
        return self._tree.file(self._tree.node(path))

    def text(self, path: str) -> str:
        return self.file(path).exact_text(self.options.encoding)

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        return self._tree.children(directory)

    def paths(self) -> Iterator[str] | None:
        """Every file, or None where a listing may be too costly."""
        return self._tree.paths() if self._tree.may_be_searched else None

    def add(self, entries: Sequence[FilePatch | Doubt]) -> None:
        """Works out a patch. What fails is in the report of `commit`."""
        files = for_tree(list(entries), self)
        for file in files:
            self.warnings += file.warnings
        steps = batches(files, self.options.reverse)
        namer = Namer(self._tree, list(chain(*steps)) if self.options.reverse else files)
        for batch in steps:
            self._add_batch(batch, namer)
        if len(self.results) > 1:
            self._point_to_other_files()

    def _point_to_other_files(self) -> None:
        """Adds a hint to each miss whose text is in another file of the patch."""
        outcomes = (each for file in self.results if file.first_miss for each in file.outcomes)
        misses = [(hunk, error) for hunk, error in outcomes if isinstance(error, NoMatchError)]
        for hunk, error in misses[:_HINTED_HUNKS]:
            wanted = hunk.old.rstrip("\n")
            for file in self.results if wanted.strip() else ():
                node = self._tree.nodes.get(file.path) if file.path != error.path else None
                if node and node.old and wanted in node.old.text(self.options.encoding):
                    error.reason += f"\nThis text is in {file.path}: is the edit meant for it?"
                    break

    def put(self, path: str, entry: Entry | None, keep: str = "") -> None:
        """Adds a file or, for None, its removal. The directory to `keep` stays if it is emptied."""
        node, self._tree.kept_directory = self._tree.node(path), keep
        action = "deleted" if entry is None else "patched" if node.new else "created"
        self._result_for(path).record(action, node.new, entry)
        self._tree.put(node, entry)

    def changes(self) -> dict[str, tuple[Entry | None, Entry | None]]:
        """The old and the new entry of each path that is changed so far."""
        return {path: (node.old, node.new) for path, node in self._tree.changes().items()}

    def commit(self, format: str = "") -> ApplyReport:
        options, tree = self.options, self._tree
        changes, is_whole = self._feasible_changes()
        goes_ahead = is_whole or bool(options.partial)
        if goes_ahead and options.check is not None:
            goes_ahead = self._passes(options.check, changes)
        if goes_ahead and changes and not options.dry_run:
            try:
                tree.commit(changes)
            except PatchError as error:
                self.refuse(error.path if isinstance(error, CommitError) else "", error)
                goes_ahead = False
        for result in self.results:
            result.conclude(goes_ahead)
        report = ApplyReport(format, self.results, changes if goes_ahead else {}, options.encoding)
        if self.warnings:
            report.warnings[:0] = map(printable, self.warnings)
            report.has_recovered = tree.has_recovered
        return report

    def _feasible_changes(self) -> tuple[dict[str, Node], bool]:
        """The changes that can be made, and whether those are all that were asked for."""
        tree, is_whole = self._tree, True
        while True:
            for result in self.results:
                if result.error:
                    is_whole = False
                    self._take_back(result)
            changes, blocked = tree.changes(), []
            for path, node in changes.items():
                try:
                    tree.refuse_if_blocked(node)
                except PatchError as error:
                    self.refuse(path, error)
                    blocked.append(path)
            if not blocked:
                return changes, is_whole
            for path in blocked:
                tree.reset(path)

    def _take_back(self, failed: FileResult) -> None:
        """Drops a file's changes. A move ties two paths together, so others may go with them."""
        paths = list(failed.touched)
        while paths:
            self._tree.reset(path := paths.pop())
            for result in self._touching.pop(path, ()):
                result.skip()
                paths += result.touched

    def _passes(self, check: Check, changes: dict[str, Node]) -> bool:
        def text(entry: Entry | None) -> str | None:
            return entry.text(self.options.encoding) if entry and not entry.is_directory else None

        passed = True
        for path, node in changes.items():
            origin = node.new and node.new.origin  # another path, if the file has moved
            source = self._tree.nodes[origin or path]
            if objection := check(path, text(source.old), text(node.new)):
                self.refuse(path, PatchError(f"the check refused it: {objection}", code="vetoed"))
                passed = False
        return passed
