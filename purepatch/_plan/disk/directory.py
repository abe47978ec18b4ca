"""Reads a directory as it is: no lock is taken, and nothing is written."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator

from ..._errors import PatchError
from ..._limits import FILE_TOO_LARGE, MAX_FILE_SIZE, MIB
from ..._text import decode, encode
from ..names import as_typed
from ..tree import Entry, Tree

BINARY = getattr(os, "O_BINARY", 0)
# A path may turn into a link or a pipe between being looked at and being opened.
WARY = BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_READ = os.O_RDONLY | WARY
ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)  # nothing was made under that name
_JUNCTION = 0xA0000003  # Windows calls one a directory, but it leads elsewhere as a symlink does


class Directory(Tree):
    def __init__(self, root: str) -> None:
        """`root` is absolute."""
        super().__init__()
        self.root = root
        self._prefix = root if root[-1] == os.sep else root + os.sep
        self._user = user()
        self._is_writable: dict[str, bool] = {}

    def full(self, path: str) -> str:
        # A name in a patch is UTF-8, as git has it, whatever the locale says.
        return self._prefix + (path if path.isascii() else os.fsdecode(encode(path)))

    def read(self, path: str) -> Entry | None:
        if (found := self.peek(path)) is None:
            return None
        content, mode, status = found
        entry = Entry(content, mode)
        entry.owner, entry.status = (status.st_uid, status.st_gid), status
        entry.source = self.full(path)
        return entry

    def peek(self, path: str) -> tuple[bytes, int, os.stat_result] | None:
        try:
            status = os.lstat(full := self.full(path))
            if stat.S_ISREG(mode := status.st_mode):
                return _content(full, status.st_size), mode, status
            if stat.S_ISLNK(mode := mode_of(status)):
                return os.readlink(os.fsencode(full)), mode, status
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError) as error:
            raise PatchError(f"it could not be read: {cause(error)}") from error
        return b"", mode, status

    def paths(self, directory: str = "") -> Iterator[str]:
        folders = [directory]
        while folders:
            folder = folders.pop()
            try:
                # Hidden names come last: there is seldom anything to patch in them.
                listed = map(as_in_a_patch, os.listdir(self.full(folder)))
                names = sorted(listed, key=lambda name: name[0] != ".")
                for path in (f"{folder}/{name}" if folder else name for name in names):
                    is_folder = stat.S_ISDIR(mode_of(os.lstat(self.full(path))))
                    if is_folder and not f"/{path}".endswith("/.git"):
                        folders.append(path)
                    else:
                        yield path
            except OSError as error:
                if directory:  # a search of the whole tree goes on with what it can list
                    raise PatchError(f"{folder} could not be read: {cause(error)}") from error

    def children(self, directory: str) -> set[str]:
        try:
            with os.scandir(self.full(directory)) as found:
                return {
                    as_in_a_patch(each.name) + "/" * each.is_dir(follow_symlinks=False)
                    for each in found
                }
        except OSError as error:
            raise PatchError(f"it could not be read: {cause(error)}") from error

    def inside(self, absolute: str) -> str | None:
        absolute = absolute.replace(os.sep, "/")
        for root in (self.root, os.path.realpath(self.root)):
            prefix = as_typed(as_in_a_patch(root)).replace(os.sep, "/").rstrip("/") + "/"
            if os.path.normcase(absolute + "/").startswith(os.path.normcase(prefix)):
                return absolute[len(prefix) :]
        return None

    def can_replace(self, directory: str, old: Entry | None) -> bool:
        if directory not in self._is_writable:
            self._is_writable[directory] = os.access(self.full(directory), os.W_OK | os.X_OK)
        if old and old.owner and self._user not in (0, old.owner[0]):
            try:
                status = os.stat(self.full(directory))
            except OSError:
                return False
            if status.st_mode & stat.S_ISVTX and status.st_uid != self._user:
                return False
        return self._is_writable[directory]


def status_of(name: str) -> os.stat_result | None:
    """Unlike `os.path.lexists`, this does not take a failure to look for an absence."""
    try:
        return os.lstat(name)
    except OSError as error:
        if error.errno in ABSENT:
            return None
        raise


def mode_of(status: os.stat_result) -> int:
    is_junction = getattr(status, "st_reparse_tag", 0) == _JUNCTION
    return stat.S_IFLNK | 0o777 if is_junction else status.st_mode


def is_directory(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(mode_of(status))


def user() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0


def as_in_a_patch(name: str) -> str:
    return name if name.isascii() else decode(os.fsencode(name))


def cause(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def _content(name: str, size: int) -> bytes:
    if size > MAX_FILE_SIZE:
        raise PatchError(FILE_TOO_LARGE)
    descriptor = os.open(name, _READ)
    try:
        data = os.read(descriptor, size + 1)
        if len(data) == size:  # it stopped short of what was asked, at the known end
            return data
        parts, total = [data], len(data)
        while parts[-1]:
            if total > MAX_FILE_SIZE:
                raise PatchError(FILE_TOO_LARGE)
            parts.append(os.read(descriptor, MIB))
            total += len(parts[-1])
        return b"".join(parts)
    finally:
        os.close(descriptor)
