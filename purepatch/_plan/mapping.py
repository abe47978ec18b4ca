"""The tree that is a mapping. It may be remote, so editing a file asks for that file alone."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .tree import CHANGED, FILE, CommitError, Entry, State, Tree, ancestors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ABSENT = object()


class MappingTree(Tree):
    """A mapping has no modes, and a symlink in it is a file that holds its target."""

    is_flat = True

    def __init__(self, files: MutableMapping[str, Any]) -> None:
        super().__init__()
        self.files = files
        self._index: dict[str, list[str]] | None = None
        self._holds_text: bool | None = None

    def take_turn(self) -> None:
        if self.writes:
            self.locks.claim(id(self.files))

    def holds_text(self) -> bool:
        if self._holds_text is None:
            first = next(self.paths(), None)
            self._holds_text = first is None or not isinstance(self._get(first), bytes)
        return self._holds_text

    def may_be_searched(self) -> bool:
        return type(self.files) is dict  # any other may be remote

    def read(self, path: str) -> Entry | None:
        if self.trouble:
            raise PatchError(self.trouble)
        if (content := self._get(path)) is _ABSENT:
            return None
        if not isinstance(content, (str, bytes)):
            raise PatchError(f"its content is {type(content).__name__}, not str or bytes")
        if len(content) > MAX_FILE_SIZE:
            raise PatchError(FILE_TOO_LARGE)
        return Entry(content, FILE)

    def _get(self, path: str) -> object:
        try:
            return self.files.get(path, _ABSENT)
        except OSError as error:
            raise PatchError(f"it could not be read: {error}") from error

    def has_unread_directory(self, path: str) -> bool:
        return path in self._directories()

    def _directories(self) -> dict[str, list[str]]:
        """Each directory, the root too, with every file under it."""
        if self._index is None:
            try:
                index = {"": list(iter(self.files))}  # its length may cost a listing too
            except OSError as error:
                raise PatchError(f"the tree could not be listed: {error}") from error
            for path in index[""]:
                for folder in filter(None, ancestors(path)):
                    index.setdefault(folder, []).append(path)
            self._index = index
        return self._index

    def paths(self, directory: str = "") -> Iterator[str]:
        return iter(self._directories().get(directory, ()))

    def inside(self, absolute: str) -> str | None:
        return None

    def commit(self, seen: State, changes: State, durable: bool) -> None:
        self._index = None
        self.refuse_if_changed(seen, changes)
        for path in changes:
            if seen[path] is None and not all(each in changes for each in self.paths(path)):
                raise CommitError(path, CHANGED)
        begun: list[str] = []
        try:
            for path, entry in changes.items():
                begun.append(path)
                self._set(path, entry)
        except BaseException as error:
            is_restored = self._restore(begun, seen)
            if not isinstance(error, Exception):
                raise
            failure = CommitError(path, f"it could not be written: {error}")
            if not is_restored:
                failure.reason += "; undoing the other changes failed too, so some files may be new"
                failure.is_restored = False
            raise failure from error

    def _restore(self, paths: list[str], seen: State) -> bool:
        is_restored = True
        for path in paths:
            old = seen[path]
            try:
                if self.files.get(path) != (old and old.content):
                    self._set(path, old)
            except Exception:
                is_restored = False
        return is_restored

    def _set(self, path: str, entry: Entry | None) -> None:
        if entry is None:
            del self.files[path]
        else:
            self.files[path] = entry.content
