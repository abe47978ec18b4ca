"""Reads the disk as it is: no lock is taken, and nothing is written."""

from __future__ import annotations

import errno
import os
import stat

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE, MIB
from .._text import decode, encode
from .._tree.names import WINDOWS
from .._tree.node import Entry, Node, same, unreadable

BINARY = getattr(os, "O_BINARY", 0)
# A path may turn into a link or a pipe between being looked at and being opened.
NO_LINK_OR_PIPE = BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_JUNCTION = 0xA0000003  # Windows calls one a directory, but it leads elsewhere as a symlink does
_TRUE_BITS = ~0o111 if WINDOWS else ~0  # Windows makes the run bits up from a file's name

# Tells one file from any other, and from itself after a write. A rename or a link leaves it alone.
Stamp = tuple[int, ...]
ABSENT: Stamp = ()


def read(full: str) -> tuple[Entry | None, os.stat_result | None]:
    try:
        status = os.lstat(full)
        mode, content = _mode_of(status) if WINDOWS else status.st_mode, b""
        if stat.S_ISREG(mode):
            content = _content(full, status.st_size)
        elif stat.S_ISLNK(mode):
            content = os.readlink(os.fsencode(full))
    except (FileNotFoundError, NotADirectoryError):
        return None, None
    except (OSError, ValueError) as error:
        raise unreadable(error) from error
    return Entry(content, mode, (status.st_uid, status.st_gid), full), status


def _content(full: str, size: int) -> bytes:
    descriptor = os.open(full, os.O_RDONLY | NO_LINK_OR_PIPE)
    try:
        data = os.read(descriptor, size + 1) if size <= MAX_FILE_SIZE else b""
        # One byte more was asked for, so getting just `size` shows the end without another call.
        while len(data) != size:
            if max(size, len(data)) > MAX_FILE_SIZE:
                raise PatchError(FILE_TOO_LARGE, code="too-large")
            if not (more := os.read(descriptor, max(len(data), MIB))):
                break
            data += more
        return data
    finally:
        os.close(descriptor)


def status_of(full: str) -> os.stat_result | None:
    """None if nothing is there. Unlike `os.path.lexists`, this raises if it cannot tell."""
    try:
        return os.lstat(full)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
            return None
        raise


def stamp(status: os.stat_result | None) -> Stamp:
    if status is None:
        return ABSENT
    if stat.S_ISDIR(status.st_mode):
        return (status.st_ino,)
    return status.st_ino, status.st_mtime_ns, status.st_size, status.st_mode & _TRUE_BITS


def is_as_read(full: str, node: Node) -> bool:
    """Whether what the node held when it was last read is now at `full`."""
    return stamp(status_of(full)) == stamp(node.status) or same(read(full)[0], node.old)


def _mode_of(status: os.stat_result) -> int:
    is_junction = getattr(status, "st_reparse_tag", 0) == _JUNCTION
    return stat.S_IFLNK | 0o777 if is_junction else status.st_mode


def is_directory(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(_mode_of(status))


def user() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0


def as_on_disk(path: str) -> str:
    """A name in a patch is UTF-8, as git has it, whatever the locale says."""
    return path if path.isascii() else os.fsdecode(encode(path))


def as_in_a_patch(name: str) -> str:
    return name if name.isascii() else decode(os.fsencode(name))
