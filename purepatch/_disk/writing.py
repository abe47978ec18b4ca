"""The single writes that a commit and a recovery are made of."""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from .._errors import PatchError
from .._tree.locks import OPEN_DIRECTORY
from .._tree.node import Entry
from .reading import BINARY, NO_LINK_OR_PIPE, is_directory, status_of

CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY
_BLOCKED_SECONDS = 2.0
_BLOCKED = (5, 32, 33)  # Windows's errors for a file that another program has open
# These vouch for the old content, and the kernel drops or renews them on any write.
_TIED_TO_CONTENT = ("security.capability", "security.ima", "security.evm")
_ACL = "system.posix_acl_access"
_NOT_ALLOWED = (errno.EPERM, errno.EACCES, errno.ENOTSUP, errno.EINVAL, errno.ENOSYS)


def short_name(path: str) -> str:
    """Short enough for a temporary name that holds it to stay under 255 bytes."""
    return path.rpartition("/")[2][:40]


def stage(name: str, entry: Entry, durable: bool) -> bool:
    """Makes a file that is to be renamed into place. Says if it could be given its owner."""
    mode, owner = stat.S_IMODE(entry.mode), entry.owner
    if entry.is_link:
        os.symlink(os.fsdecode(entry.data()), name)
        return owner is None or _set_owner(name, os.lstat(name), owner)
    attributes = _attributes(entry.source) if owner else {}
    first_mode = mode | stat.S_IWUSR if attributes else mode  # setting them takes write permission
    descriptor = os.open(name, CREATE, first_mode & 0o777)
    try:
        # A default ACL of the directory would let in users whom the old file kept out.
        if owner and _ACL not in attributes and _ACL in _attributes(descriptor):
            _if_allowed(os.removexattr, descriptor, _ACL)
        _write_all(descriptor, entry.data())
        has_owner = True
        if owner:  # otherwise the file is new, and the umask has the last word
            status = os.fstat(descriptor)
            if not (has_owner := _set_owner(name, status, owner)):
                mode &= ~(stat.S_ISUID | stat.S_ISGID)  # or it would run as whoever patched it
            for key, value in attributes.items():
                _if_allowed(os.setxattr, name, key, value)
            if attributes or stat.S_IMODE(status.st_mode) != mode:
                os.chmod(name, mode)
        if durable:
            _sync(descriptor)
    finally:
        os.close(descriptor)
    return has_owner


def write(name: str, flags: int, data: bytes, durable: bool, cut: bool = False) -> None:
    """With `cut`, the file ends after the data."""
    descriptor = os.open(name, os.O_WRONLY | NO_LINK_OR_PIPE | flags, 0o666)
    try:
        _write_all(descriptor, data)
        if cut:
            os.ftruncate(descriptor, len(data))
        if durable:
            _sync(descriptor)
    finally:
        os.close(descriptor)


def _write_all(descriptor: int, data: bytes) -> None:
    done = os.write(descriptor, data)
    while done < len(data):
        done += os.write(descriptor, memoryview(data)[done:])


def _set_owner(name: str, now: os.stat_result, owner: tuple[int, int]) -> bool:
    if owner != (now.st_uid, now.st_gid):
        try:  # any member of the group may set that, and only root may set the user
            chown = os.lchown if stat.S_ISLNK(now.st_mode) else os.chown
            chown(name, -1, owner[1])
            chown(name, owner[0], -1)
        except (AttributeError, OSError):
            return False
    return True


def _attributes(file: str | int) -> dict[str, bytes]:
    """Extended attributes, with Linux's ACLs among them."""
    found, follows = {}, isinstance(file, int)
    try:
        keys = os.listxattr(file, follow_symlinks=follows)
    except (AttributeError, OSError):  # the platform or the file system has none
        return {}
    for key in keys:
        if key not in _TIED_TO_CONTENT:
            with suppress(OSError):
                found[key] = os.getxattr(file, key, follow_symlinks=follows)
    return found


def _if_allowed(call: Callable[..., None], *arguments: object) -> None:
    try:
        call(*arguments)
    except OSError as error:
        if error.errno not in _NOT_ALLOWED:
            raise


def link(name: str, second: str, entry: Entry) -> bool:
    """Gives a file a second name, if it can have one. Raises EXDEV if it is a mount point."""
    # Windows removes no name of a read-only file without making the others writable.
    if entry.is_link or not entry.mode & stat.S_IWUSR:
        return False
    try:
        os.link(name, second)
    except (AttributeError, OSError) as error:  # no hard links here, or none to another's file
        if getattr(error, "errno", 0) == errno.EXDEV:
            raise
        return False
    return True


def replace(source: str, target: str, before_retry: Callable[[], None] | None = None) -> None:
    """On Windows, a virus scanner or an indexer that has a file open blocks this for a moment."""
    deadline = 0.0
    while True:
        try:
            return _even_if_read_only(os.replace, source, target)
        except PermissionError as error:
            deadline = deadline or time.monotonic() + _BLOCKED_SECONDS
            if getattr(error, "winerror", 0) not in _BLOCKED or time.monotonic() > deadline:
                raise
        time.sleep(_BLOCKED_SECONDS / 100)
        if before_retry:
            before_retry()


def discard(name: str) -> None:
    """Removes whatever is there, with all that is in it."""
    try:
        return _even_if_read_only(os.unlink, name)
    except OSError:  # a read-only file system gives its own error even for a name that is absent
        if (status := status_of(name)) is None:
            return
        if not is_directory(status):
            raise
    folders = [name]  # a loop, since a tree can be deeper than Python's stack
    for folder in folders:
        for inner in (os.path.join(folder, each) for each in os.listdir(folder)):
            if is_directory(status_of(inner)):
                folders.append(inner)
            else:
                discard(inner)
    for folder in reversed(folders):
        os.rmdir(folder)


def _even_if_read_only(call: Callable[..., None], *names: str) -> None:
    """Windows neither removes nor replaces a read-only file, so the last name is made writable."""
    try:
        return call(*names)
    except PermissionError:
        status = status_of(names[-1])
        if status is None or not stat.S_ISREG(status.st_mode) or status.st_mode & stat.S_IWUSR:
            raise
    try:
        os.chmod(names[-1], stat.S_IMODE(status.st_mode) | stat.S_IWUSR)
        call(*names)
    except BaseException:
        with suppress(OSError):
            os.chmod(names[-1], stat.S_IMODE(status.st_mode))
        raise


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_directory(name: str) -> None:
    try:
        descriptor = os.open(name, OPEN_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError, PermissionError):  # Windows opens none
        return
    try:
        _if_allowed(_sync, descriptor)
    finally:
        os.close(descriptor)


def run_uninterrupted(*actions: Callable[[], object]) -> int:
    """Runs the actions until one fails twice, and says how many are done.

    Ctrl-C does not cut this short. It is raised afterwards.
    """
    done, failures, interrupt = 0, 0, None
    while done < len(actions) and failures < 2:
        try:
            actions[done]()
            done, failures = done + 1, 0
        except BaseException as error:
            failures += 1
            if not isinstance(error, (OSError, ValueError, PatchError)):
                interrupt = interrupt or error
    if interrupt:
        raise interrupt
    return done
