"""A tree that is a mapping. It may be remote, so editing a file asks for that file alone."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from contextlib import suppress

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .._options import Options
from .names import folders_above
from .node import DIRECTORY, FILE, Entry, Node, changed_meanwhile, failure, unreadable
from .tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ABSENT = object()
_SUBMODULE = 0o160000
_NOT_UNDONE = "undoing the other changes failed too, so some files may be new"


class MappingTree(Tree):
    """A flat mapping has no modes, and a symlink in it is a file that holds its target.

    One with a `git_mode(path)`, as a `Revision` has, shows directories, links and run bits too.
    """

    _index: dict[str, list[str]] | None = None  # each directory, with every file under it
    _holds_text: bool | None = None

    def __init__(self, files: Any, options: Options) -> None:
        if not (options.dry_run or isinstance(files, MutableMapping)):
            raise PatchError(
                f"the root is a read-only {type(files).__name__}, so nothing can be written to it; "
                "pass dry_run=True, and take the change from report.diff"
            )
        super().__init__(options)
        self.files = files
        self.is_flat = not hasattr(files, "git_mode")
        self.may_be_searched = type(files) is dict  # any other may be remote

    def lock_root(self) -> None:
        if not self.options.dry_run:
            self.locks.claim(id(self.files))

    def holds_text(self) -> bool:
        if self._holds_text is None and self.is_flat:  # as the first file does, if there is one
            first = next(self.paths(), None)
            self._holds_text = first is None or not isinstance(self._get(first)[0], bytes)
        return bool(self._holds_text)

    def read(self, node: Node) -> Entry | None:
        content, mode = self._get(node.path)
        if content is _ABSENT:
            return None
        if not isinstance(content, (str, bytes)):
            raise PatchError(f"its content is {type(content).__name__}, not str or bytes")
        if len(content) > MAX_FILE_SIZE:
            raise PatchError(FILE_TOO_LARGE, code="too-large")
        return Entry(content, mode)

    def _get(self, path: str) -> tuple[object, int]:
        try:
            mode = FILE if self.is_flat else self.files.git_mode(path)
            if mode == _SUBMODULE:
                raise PatchError(f"{path} is a submodule", code="unsupported")
            return b"" if mode == DIRECTORY else self.files.get(path, _ABSENT), mode
        except OSError as error:
            raise unreadable(error) from error

    def paths(self, directory: str = "") -> Iterator[str]:
        if not (self.is_flat or directory):
            with suppress(OSError):  # a search of the whole tree goes on with what it can list
                yield from self.files
            return
        if self._index is None:
            try:
                self._index = {"": list(iter(self.files))}  # its length may cost a listing too
            except OSError as error:
                reason = f"the tree could not be listed: {error}"
                raise PatchError(reason, code="io-error") from error
            for path in self._index[""]:
                for folder in folders_above(path):
                    self._index.setdefault(folder, []).append(path)
        yield from self._index.get(directory, ())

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
            are_restored = list(map(self._restores, begun))
            if not isinstance(error, Exception):
                raise
            aftermath = "" if all(are_restored) else _NOT_UNDONE
            raise failure(path, OSError(str(error)), aftermath) from error

    def _restores(self, node: Node) -> bool:
        try:
            if self.files.get(node.path) != (node.old and node.old.content):
                self._write(node.path, node.old)
        except Exception:
            return False
        return True

    def _write(self, path: str, entry: Entry | None) -> None:
        if entry is None:
            del self.files[path]
        else:
            self.files[path] = entry.content
