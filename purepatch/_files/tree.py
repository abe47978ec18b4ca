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

    def but(self, **changes: object) -> Entry:
        entry = object.__new__(Entry)
        entry.__dict__.update(self.__dict__, **changes)
        return entry

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_directory(self) -> bool:
        return stat.S_ISDIR(self.mode)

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

    def inside(self, absolute: str) -> str | None:
        """An absolute path as a relative one, or None if it is outside."""
        raise NotImplementedError

    def can_write(self, directory: str) -> bool:
        return True

    def commit(self, seen: State, changes: State) -> None:
        """Makes all the changes or none. Refuses if what the plan has `seen` is no longer so."""
        raise NotImplementedError

    def refuse_if_changed(self, seen: State, changes: State) -> None:
        for path, entry in seen.items():
            now = self.read(path)
            is_new_folder = entry is None and now and now.is_directory and path not in changes
            if not same(entry, now) and not is_new_folder:
                raise CommitError(path, CHANGED)


class CommitError(PatchError):
    def __init__(self, path: str, reason: str = "") -> None:
        super().__init__(reason)
        self.path = path


class MemoryTree(Tree):
    """A mapping has no modes, and a symlink in it is a file that holds its target."""

    def __init__(self, files: MutableMapping[str, Any]) -> None:
        self.files = files
        self.holds_text = not isinstance(next(iter(files.values()), ""), bytes)
        self._directories: set[str] | None = None

    def read(self, path: str) -> Entry | None:
        if path in self.files:
            if len(self.files[path]) > MAX_FILE_SIZE:
                raise PatchError(FILE_TOO_LARGE)
            return Entry(self.files[path], FILE)
        if self._directories is None:
            self._directories = {folder for name in self.files for folder in ancestors(name)}
        return Entry(b"", stat.S_IFDIR) if path in self._directories else None

    def paths(self, directory: str = "") -> Iterator[str]:
        prefix = directory and directory + "/"
        return (path for path in self.files if path.startswith(prefix))

    def inside(self, absolute: str) -> str | None:
        return None

    def commit(self, seen: State, changes: State) -> None:
        self._directories = None
        self.refuse_if_changed(seen, changes)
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
