"""What a plan needs from a tree of files, and the tree that is a mapping in memory."""

from __future__ import annotations

import stat
from collections.abc import Iterator, Mapping, MutableMapping

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .._model import Place
from .._text import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE = stat.S_IFREG | 0o666
CHANGED = "it changed while the patch was being applied; read it again"


class Entry:
    """What stands at a path. A symlink's content is its target. Entries are never changed."""

    owner: tuple[int, int] | None = None  # None for a new file, whose mode the umask limits
    # The path that this content was read from, and the rounds of changes made on it since.
    origin: str | None = None
    rounds: tuple[list[Place], ...] | None = ()

    def __init__(self, content: str | bytes, mode: int) -> None:
        self.content = content
        self.mode = mode
        self.is_link = stat.S_ISLNK(mode)
        self.is_directory = stat.S_ISDIR(mode)

    def but(self, **changes: object) -> Entry:
        """A copy with changes, which leave it the same kind of thing."""
        entry = object.__new__(Entry)
        entry.__dict__.update(self.__dict__, **changes)
        return entry

    def text(self, encoding: str = "utf-8") -> str:
        if isinstance(self.content, str):
            return self.content
        return decode(self.content, "utf-8" if self.is_link else encoding)

    def data(self) -> bytes:
        return encode(self.content) if isinstance(self.content, str) else self.content


State = Mapping[str, "Entry | None"]  # by path from the root; None is nothing there


def same(one: Entry | None, other: Entry | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and one.content == other.content


def ancestors(path: str) -> Iterator[str]:
    """From the outermost in."""
    at = path.find("/")
    while at >= 0:
        yield path[:at]
        at = path.find("/", at + 1)


class Tree:
    """Paths are relative and plain: forward slashes, no `.` or `..`, no symlink but the last."""

    holds_text = False  # whether a new file's content is `str`

    def read(self, path: str) -> Entry | None:
        raise NotImplementedError

    def paths(self, directory: str = "") -> Iterator[str]:
        """Everything under a directory that is not a directory."""
        raise NotImplementedError

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        start = len(directory) + bool(directory)
        return {"".join(path[start:].partition("/")[:2]) for path in self.paths(directory)}

    def inside(self, absolute: str) -> str | None:
        """An absolute path as a relative one, or None if it is outside."""
        raise NotImplementedError

    def can_replace(self, directory: str, old: Entry | None) -> bool:
        """Whether something can be put in a directory, in the place of `old`."""
        return True

    def commit(self, seen: State, changes: State) -> None:
        """Makes all the changes or none. Refuses if what the plan has `seen` is no longer so."""
        raise NotImplementedError

    def refuse_if_changed(self, seen: State, changes: State) -> None:
        folders = {""}  # `seen` has a directory before what is in it. No link is looked through.
        for path, entry in seen.items():
            try:
                now = self.read(path) if path.rpartition("/")[0] in folders else None
            except PatchError as error:
                raise CommitError(path, error.reason) from error
            if now is not None and now.is_directory:
                folders.add(path)
                if entry is None and path not in changes:
                    continue
            if not same(entry, now):
                raise CommitError(path, CHANGED)


class CommitError(PatchError):
    is_restored = True  # whether the tree is as it was

    def __init__(self, path: str, reason: str = "") -> None:
        super().__init__(reason)
        self.path = path


class MemoryTree(Tree):
    """A mapping has no modes, and a symlink in it is a file that holds its target."""

    def __init__(self, files: MutableMapping[str, Any]) -> None:
        self.files = files
        self.holds_text = not isinstance(next(iter(files.values()), ""), bytes)
        self._index: dict[str, list[str]] | None = None

    def read(self, path: str) -> Entry | None:
        if path not in self.files:
            return Entry(b"", stat.S_IFDIR) if path in self._directories() else None
        content = self.files[path]
        if not isinstance(content, (str, bytes)):
            raise PatchError(f"its content is {type(content).__name__}, not str or bytes")
        if len(content) > MAX_FILE_SIZE:
            raise PatchError(FILE_TOO_LARGE)
        return Entry(content, FILE)

    def _directories(self) -> dict[str, list[str]]:
        """Each directory, with every file under it."""
        if self._index is None:
            self._index = {}
            for path in self.files:
                for folder in ancestors(path):
                    self._index.setdefault(folder, []).append(path)
        return self._index

    def paths(self, directory: str = "") -> Iterator[str]:
        return iter(self._directories().get(directory, ()) if directory else self.files)

    def inside(self, absolute: str) -> str | None:
        return None

    def commit(self, seen: State, changes: State) -> None:
        self._index = None
        self.refuse_if_changed(seen, changes)
        for path in changes:
            if path not in self.files and not all(each in changes for each in self.paths(path)):
                raise CommitError(path, CHANGED)
        before = {path: self.files.get(path) for path in changes}
        path = ""
        try:
            for path, entry in changes.items():
                self._set(path, entry.content if entry else None)
        except BaseException as error:
            for each, content in before.items():
                if self.files.get(each) != content:
                    self._set(each, content)
            if isinstance(error, Exception):
                raise CommitError(path, f"it could not be written: {error}") from error
            raise

    def _set(self, path: str, content: str | bytes | None) -> None:
        if content is None:
            del self.files[path]
        else:
            self.files[path] = content
