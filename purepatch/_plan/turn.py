"""One writer's turn on a tree: the way by which every caller reaches the files and the engine."""

from __future__ import annotations

import os
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import suppress

from .._errors import PatchError
from .._model import FilePatch, batches
from .._options import Options
from .._report import ApplyReport, FileResult
from .._splice import Spliced
from .._text import printable
from .disk import Directory, DiskTree, as_in_a_patch, make_directories, put
from .draft import Draft
from .mapping import MappingTree
from .plan import Plan
from .prefixes import Namer
from .rules import readable, rewritten
from .run import carried_out
from .tree import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Root: TypeAlias = str | os.PathLike[str] | MutableMapping[str, Any]
else:
    Root = str | os.PathLike | MutableMapping


class Turn:
    """Inside its `with` block no other writer changes what it has read. A dry run stops no one.

    Look at files, add changes, and `commit` once. A `name` is as a patch or a model gave it;
    a `path` is what `resolve` made of one. Every refusal is a `PatchError`.
    """

    def __init__(self, root: Root, options: Options) -> None:
        self.options = options
        is_mapping = not isinstance(root, str) and isinstance(root, MutableMapping)
        self._tree = MappingTree(root) if is_mapping else DiskTree(root)  # type: ignore[arg-type]
        self._draft = Draft(self._tree, options.seen_as)
        self._plan = Plan(self._draft, options)
        # Of an interrupted change that was met. The report of `commit` has them too.
        self.warnings = self._tree.warnings

    def __enter__(self) -> Turn:
        self._tree.begin(writes=not self.options.dry_run)
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.end()

    def resolve(self, name: str, may_be_root: bool = False) -> str:
        """The path from the root that a name leads to, through symlinks. The root's is empty."""
        if may_be_root and not self._draft.components(name):
            return ""
        return self._draft.resolve(name, True)

    def entry(self, path: str) -> Entry | None:
        """Whatever stands at a path, with the changes added so far."""
        return self._draft.find(path)

    def file(self, path: str) -> Entry:
        return self._draft.file(path)

    def text(self, path: str) -> str:
        return readable(self._draft.file(path), self.options.encoding)

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        return self._tree.children(directory)

    def is_file(self, path: str) -> bool:
        try:
            entry = self._draft.get(path)
        except PatchError:
            return True
        return entry is not None and not entry.is_directory

    def paths(self) -> Iterator[str] | None:
        return self._tree.paths() if self._tree.may_be_searched() else None

    def path_of(self, file: FilePatch, among: Sequence[FilePatch] = ()) -> str | None:
        with suppress(PatchError):
            namer = Namer(self._draft, list(among), self.options.strip)
            return self._draft.resolve(namer.names(file)[1], True)
        return None

    @property
    def results(self) -> list[FileResult]:
        return self._plan.results

    def changes(self) -> dict[str, tuple[Entry | None, Entry | None]]:
        return {path: (self._draft.seen[path], new) for path, new in self._draft.changes().items()}

    def refuse(self, path: str, error: PatchError) -> None:
        self._plan.refuse(path, error)

    def add(self, files: Sequence[FilePatch]) -> None:
        """Works out the entries of a patch. What fails is in the report of `commit`."""
        options = self.options
        for file in files:
            if file.is_unsettled:
                from .settle import settled

                files = settled(files, self._draft, options)
                break
        self._plan.add(batches(files, options.reverse, options.mode), options.strip)

    def save(self, path: str, spliced: Spliced) -> None:
        """Adds a change that the caller made to the file's `text`."""
        self._plan.lay(path, rewritten(self.file(path), spliced, self.options.encoding))

    def put(self, path: str, entry: Entry | None, keep: str = "") -> None:
        """Adds the replacement of a file or, for None, its removal."""
        self._plan.lay(path, entry)

    def commit(self, format: str = "") -> ApplyReport:
        report = carried_out(self._plan, format)
        if self.warnings:
            report.warnings[:0] = map(printable, self.warnings)
        return report


class DirectTurn:
    """A turn for a caller that, as GNU patch does, writes each file at once and alone.

    A `real` path is absolute, with no symlink but the last, and may be outside the root.
    From `hold` or `read` until the `with` block ends, no other writer changes that file.
    """

    def __init__(self, root: str, options: Options) -> None:
        self._options = options
        self._tree = DiskTree(os.path.realpath(root))
        self._draft = Draft(self._tree)
        self.warnings = self._tree.warnings  # of an interrupted change, for the caller to print

    def __enter__(self) -> DirectTurn:
        self._tree.begin(writes=not self._options.dry_run)
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.end()

    def is_inside(self, real: str) -> bool:
        return self._draft.inside(real) is not None

    def may_be_patched(self, real: str) -> bool:
        """Whether a patch may name it: inside the root, out of `.git`, and no file of ours."""
        try:
            self._draft.components(real)
        except (PatchError, ValueError):
            return False
        return True

    def hold(self, real: str) -> None:
        """Call this before looking at a file by other means."""
        folder = os.path.dirname(real)
        if (path := self._tree.inside(as_in_a_patch(folder))) is not None:
            self._tree.hold(path)
        elif self._tree.writes:
            with suppress(OSError):  # it is missing, and reading says so
                self._tree.locks.lock(folder, os.stat(folder))

    def read(self, real: str) -> Entry | None:
        self.hold(real)
        folder, name = os.path.split(real)
        return Directory(folder).read(name)

    def write(self, real: str, entry: Entry) -> None:
        """Replaces the file whole. A symlink at the path is replaced, never followed."""
        folder, name = os.path.split(real)
        if ((old := self.read(real)) and old.is_directory) or not name:
            raise PatchError("Is a directory")
        make_directories(folder)
        self.hold(real)
        put(Directory(folder), name, entry, {name: old}, self._options.durable)
