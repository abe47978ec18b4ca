"""Trees that are mappings. One may be remote, so editing a file asks for that file alone."""

from __future__ import annotations

from collections.abc import MutableMapping

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .node import (
    DIRECTORY,
    FILE,
    CommitError,
    Entry,
    Node,
    ancestors,
    changed_meanwhile,
    unreadable,
)
from .tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .._options import Options

_ABSENT = object()
_SUBMODULE = 0o160000


class MappingTree(Tree):
    """A mapping has no modes, and a symlink in it is a file that holds its target."""

    is_flat = True
    has_modes = False
    _index: dict[str, list[str]] | None = None
    _holds_text: bool | None = None

    def __init__(self, files: Any, options: Options) -> None:
        if not (options.dry_run or isinstance(files, MutableMapping)):
            raise PatchError(
                f"the root is a read-only {type(files).__name__}, so nothing can be written to it; "
                "pass dry_run=True, and take the change from report.diff"
            )
        super().__init__(options)
        self.files = files
        self.may_be_searched = type(files) is dict  # any other may be remote

    def lock_root(self) -> None:
        if not self.options.dry_run:
            self.locks.claim(id(self.files))

    def holds_text(self) -> bool:
        if self._holds_text is None:
            first = next(self.paths(), None)
            self._holds_text = first is None or not isinstance(self._get(first), bytes)
        return self._holds_text

    def read(self, node: Node, mode: int = FILE) -> Entry | None:
        if (content := self._get(node.path)) is _ABSENT:
            return None
        if not isinstance(content, (str, bytes)):
            raise PatchError(f"its content is {type(content).__name__}, not str or bytes")
        if len(content) > MAX_FILE_SIZE:
            raise PatchError(FILE_TOO_LARGE, code="too-large")
        return Entry(content, mode)

    def _get(self, path: str) -> object:
        try:
            return self.files.get(path, _ABSENT)
        except OSError as error:
            raise unreadable(error) from error

    def is_unread_directory(self, node: Node) -> bool:
        return self.is_flat and node.path in self._directories()

    def _directories(self) -> dict[str, list[str]]:
        """Each directory, the root too, with every file under it."""
        if self._index is None:
            try:
                index = {"": list(iter(self.files))}  # its length may cost a listing too
            except OSError as error:
                reason = f"the tree could not be listed: {error}"
                raise PatchError(reason, code="io-error") from error
            for path in index[""]:
                for folder in filter(None, ancestors(path)):
                    index.setdefault(folder, []).append(path)
            self._index = index
        return self._index

    def paths(self, directory: str = "") -> Iterator[str]:
        return iter(self._directories().get(directory, ()))

    def commit(self, changes: dict[str, Node]) -> None:
        self._index = None
        for path, node in changes.items():
            if node.old is None and not all(each in changes for each in self.paths(path)):
                raise changed_meanwhile(path)
        self.refuse_if_changed()
        begun: list[Node] = []
        try:
            for path, node in changes.items():
                begun.append(node)
                self._write(path, node.new)
        except BaseException as error:
            is_restored = self._restore(begun)
            if not isinstance(error, Exception):
                raise
            failure = CommitError(path, f"it could not be written: {error}")
            if not is_restored:
                failure.reason += "; undoing the other changes failed too, so some files may be new"
                failure.is_restored = False
            raise failure from error

    def _restore(self, nodes: list[Node]) -> bool:
        is_restored = True
        for node in nodes:
            try:
                if self.files.get(node.path) != (node.old and node.old.content):
                    self._write(node.path, node.old)
            except Exception:
                is_restored = False
        return is_restored

    def _write(self, path: str, entry: Entry | None) -> None:
        if entry is None:
            del self.files[path]
        else:
            self.files[path] = entry.content


class GitTree(MappingTree):
    """A mapping to bytes whose `git_mode(path)` shows directories, links and run bits too."""

    is_flat = False
    has_modes = True

    def holds_text(self) -> bool:
        return False

    def read(self, node: Node, mode: int = FILE) -> Entry | None:
        try:
            found = self.files.git_mode(node.path)
        except OSError as error:
            raise unreadable(error) from error
        if found is None:
            return None
        if found == _SUBMODULE:
            raise PatchError(f"{node.path} is a submodule", code="unsupported")
        return Entry(b"", found) if found == DIRECTORY else super().read(node, found)

    def paths(self, directory: str = "") -> Iterator[str]:
        try:
            yield from super().paths(directory) if directory else self.files
        except OSError:
            return  # a search of the whole tree goes on with what it can list
