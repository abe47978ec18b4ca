"""One call's work on a tree: the way by which every caller reaches the files and the engine."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import chain

from .._disk.tree import DiskTree
from .._errors import PatchError
from .._model import FilePatch, batches
from .._read import for_tree
from .._report import ApplyReport, FileResult
from .._text import printable
from .._tree.mapping import GitTree, MappingTree
from .._tree.node import CommitError, Entry, Node
from .contents import readable
from .plan import Plan
from .prefixes import Namer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, TypeAlias

    from .._options import Check, Options
    from .._read.doubts import Doubt
    from .._tree.tree import Tree

    Root: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
else:
    Root = str | os.PathLike | Mapping


class Transaction:
    """Inside its `with` block no other writer changes what it has read. A dry run stops no one.

    Look at files, add changes, and `commit` once. A `name` is as a patch or a model gave it;
    a `path` is what `resolve` made of one. Every refusal is a `PatchError`.
    """

    _namer: Namer | None = None

    def __init__(self, root: Root, options: Options) -> None:
        self.options = options
        if isinstance(root, str) or not isinstance(root, Mapping):
            self._tree: Tree = DiskTree(root, options)
        else:
            self._tree = (GitTree if hasattr(root, "git_mode") else MappingTree)(root, options)
        self._plan = Plan(self._tree, options)
        self.results: list[FileResult] = self._plan.results
        # Of an interrupted change that was met. The report of `commit` has them too.
        self.warnings = self._tree.warnings

    def __enter__(self) -> Transaction:
        self._tree.begin()
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.locks.end()

    def resolve(self, name: str, may_be_root: bool = False) -> str:
        """The path from the root that a name leads to, through symlinks. The root's is empty."""
        if may_be_root and not self._tree.components(name):
            return ""
        return self._tree.resolve(name, True).path

    def path_of(self, file: FilePatch, among: Sequence[FilePatch] = ()) -> str | None:
        """The path that an entry would write, if any. The entries it is `among` show its prefix."""
        if self._namer is None or self._namer.files is not among:
            self._namer = Namer(self._tree, among, self.options.strip)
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
        return readable(self.file(path), self.options.encoding)

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        return self._tree.children(directory)

    def paths(self) -> Iterator[str] | None:
        """Every file, or None where a listing may be too costly."""
        return self._tree.paths() if self._tree.may_be_searched else None

    def add(self, entries: Sequence[FilePatch | Doubt]) -> None:
        """Works out the entries of a patch. What fails is in the report of `commit`."""
        options = self.options
        files = for_tree(list(entries), self)
        for file in files:
            self.warnings += file.warnings
        steps = batches(files, options.reverse)
        turned = list(chain(*steps)) if options.reverse else files
        self._plan.add(steps, Namer(self._tree, turned, options.strip))

    def put(self, path: str, entry: Entry | None, keep: str = "") -> None:
        """Adds a file or, for None, its removal. The directory to `keep` stays if it is emptied."""
        self._tree.kept_directory = keep
        self._plan.put(self._tree.node(path), entry)

    def changes(self) -> dict[str, tuple[Entry | None, Entry | None]]:
        """The old and the new entry of each path that is changed so far."""
        return {path: (node.old, node.new) for path, node in self._tree.changes().items()}

    def refuse(self, path: str, error: PatchError) -> None:
        self._plan.refuse(path, error)

    def commit(self, format: str = "") -> ApplyReport:
        options = self.options
        changes = self._plan.feasible_changes()
        goes_ahead = bool(options.partial) or not self._plan.has_failed
        if goes_ahead and options.check is not None:
            goes_ahead = self._passes(options.check, changes)
        if goes_ahead and changes and not options.dry_run:
            try:
                self._tree.commit(changes)
            except PatchError as error:
                self.refuse(error.path if isinstance(error, CommitError) else "", error)
                goes_ahead = False
        for result in self.results:
            if not goes_ahead:
                result.skip()
            result.conclude()
        written = changes if goes_ahead else {}
        report = ApplyReport(format, self.results, lambda: _diff(written, options.encoding))
        if self.warnings:
            report.warnings[:0] = map(printable, self.warnings)
            report.has_recovered = self._tree.has_recovered
        return report

    def _passes(self, check: Check, changes: dict[str, Node]) -> bool:
        encoding = self.options.encoding

        def text(entry: Entry | None) -> str | None:
            if entry is None or entry.is_directory:
                return None
            if isinstance(entry.content, str) or encoding == "utf-8":
                return entry.text()
            return entry.content.decode(encoding, "replace")  # it may be a binary file

        passed = True
        for path, node in changes.items():
            source = self._tree.nodes[(node.new and node.new.origin) or path]  # if it has moved
            if objection := check(path, text(source.old), text(node.new)):
                self.refuse(path, PatchError(f"the check refused it: {objection}", code="vetoed"))
                passed = False
        return passed


def _diff(changes: dict[str, Node], encoding: str) -> str:
    from .diff import tree_diff

    return tree_diff(changes, encoding)
