"""The single writes that a commit and a recovery are made of."""

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from contextlib import suppress

from .._errors import PatchError
from .._tree.node import CommitError, Entry, cause
from .reading import ABSENT, BINARY, WARY, is_directory, status_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

BLOCKED_SECONDS = 2.0
_BLOCKED = (5, 32, 33)  # Windows's errors for a file that another program has open
CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY
# These vouch for the old content, and the kernel drops or renews them on any write.
_VOUCHERS = ("security.capability", "security.ima", "security.evm")
_ACL = "system.posix_acl_access"
_NOT_ALLOWED = (errno.EPERM, errno.EACCES, errno.ENOTSUP, errno.EINVAL, errno.ENOSYS)
_NAME_SHOWN = 40  # characters, so that a temporary name stays under 255 bytes


def new_token() -> str:
    return os.urandom(6).hex()


def short_name(path: str) -> str:
    return path.rpartition("/")[2][:_NAME_SHOWN]


def stage(name: str, entry: Entry, target: str, durable: bool) -> bool:
    """Makes the file that is to stand at `target`. Says if it could be given its owner."""
    mode = stat.S_IMODE(entry.mode)
    if entry.is_link:
        os.symlink(os.fsdecode(entry.data()), name)
        return entry.owner is None or _give(name, os.lstat(name), entry.owner)
    source = entry.source or target
    attributes = _attributes(source, keys) if entry.owner and (keys := _keys(source)) else {}
    descriptor = os.open(name, CREATE, mode & 0o777 | stat.S_IWUSR * bool(attributes))
    try:
        # A default ACL of the directory would let in users whom the old file kept out.
        if entry.owner and _ACL not in attributes and _ACL in _keys(descriptor):
            _if_allowed(os.removexattr, descriptor, _ACL)
        write_all(descriptor, entry.data())
        is_kept = True
        if entry.owner:  # otherwise the file is new, and the umask has the last word
            status = os.fstat(descriptor)
            is_kept = _give(name, status, entry.owner)
            if not is_kept:  # or it would run with the rights of whoever patched it
                mode &= ~(stat.S_ISUID | stat.S_ISGID)
            for key, value in attributes.items():
                _if_allowed(os.setxattr, name, key, value)
            if attributes or stat.S_IMODE(status.st_mode) != mode:
                os.chmod(name, mode)
        if durable:
            sync(descriptor)
    finally:
        os.close(descriptor)
    return is_kept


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


def overwrite(name: str, entry: Entry, durable: bool) -> None:
    """For a file that is a mount point, which nothing can be renamed over."""
    descriptor = os.open(name, os.O_WRONLY | WARY)
    try:
        write_all(descriptor, entry.data())
        os.ftruncate(descriptor, len(entry.data()))
        if os.fstat(descriptor).st_mode != entry.mode:
            os.chmod(name, stat.S_IMODE(entry.mode))
        if durable:
            sync(descriptor)
    finally:
        os.close(descriptor)


def write_all(descriptor: int, data: bytes) -> None:
    done = os.write(descriptor, data)
    while done < len(data):
        done += os.write(descriptor, memoryview(data)[done:])


def _give(name: str, now: os.stat_result, owner: tuple[int, int]) -> bool:
    if owner == (now.st_uid, now.st_gid):
        return True
    chown = getattr(os, "lchown" if stat.S_ISLNK(now.st_mode) else "chown", None)
    if chown is None:
        return False
    try:  # a member can keep the group; only root, the owner
        chown(name, -1, owner[1])
        chown(name, owner[0], -1)
    except OSError:
        return False
    return True


def _attributes(name: str, keys: list[str]) -> dict[str, bytes]:
    """Extended attributes, with Linux's ACLs among them."""
    found = {}
    for key in keys:
        if key not in _VOUCHERS:
            with suppress(OSError):
                found[key] = os.getxattr(name, key, follow_symlinks=False)
    return found


def _keys(file: str | int) -> list[str]:
    try:
        return os.listxattr(file, follow_symlinks=isinstance(file, int))
    except (AttributeError, OSError):  # the platform or the file system has none
        return []


def _if_allowed(call: Callable[..., None], *arguments: object) -> None:
    try:
        call(*arguments)
    except OSError as error:
        if error.errno not in _NOT_ALLOWED:
            raise


def replace(source: str, target: str, before_retry: Callable[[], object] = bool) -> None:
    """On Windows, a virus scanner or an indexer that has a file open blocks this for a moment."""
    deadline = 0.0
    while True:
        try:
            try:
                return os.replace(source, target)
            except PermissionError as error:
                return _unprotected(target, error, lambda: os.replace(source, target))
        except PermissionError as error:
            deadline = deadline or time.monotonic() + BLOCKED_SECONDS
            if getattr(error, "winerror", 0) not in _BLOCKED or time.monotonic() > deadline:
                raise
        time.sleep(BLOCKED_SECONDS / 100)
        before_retry()


def discard(name: str) -> None:
    """Removes whatever is there, with all that is in it."""
    try:
        os.unlink(name)
    except (PermissionError, IsADirectoryError) as error:
        if is_directory(status_of(name)):
            _discard_directory(name)
        else:
            _unprotected(name, error, lambda: os.unlink(name))
    except OSError as error:
        # A read-only file system gives its own error even for a name that is not there.
        if error.errno not in ABSENT and status_of(name):
            raise


def _discard_directory(top: str) -> None:
    folders = [top]  # a loop, since a tree can be deeper than Python's stack
    for folder in folders:
        for name in (os.path.join(folder, each) for each in os.listdir(folder)):
            if is_directory(status_of(name)):
                folders.append(name)
            else:
                discard(name)
    for folder in reversed(folders):
        os.rmdir(folder)


def _unprotected(name: str, error: OSError, action: Callable[[], None]) -> None:
    """Windows neither removes nor replaces a file that is read-only."""
    status = status_of(name)
    if status is None or not stat.S_ISREG(status.st_mode) or status.st_mode & stat.S_IWUSR:
        raise error
    mode = stat.S_IMODE(status.st_mode)
    try:
        os.chmod(name, mode | stat.S_IWUSR)
        action()
    except BaseException:
        with suppress(OSError):
            os.chmod(name, mode)
        raise


def sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's cache
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_directories(names: Iterable[str]) -> None:
    for name in names:
        try:
            descriptor = os.open(name, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
        except (FileNotFoundError, NotADirectoryError, PermissionError):  # Windows opens none
            continue
        try:
            _if_allowed(sync, descriptor)
        finally:
            os.close(descriptor)


def settles(*actions: Callable[[], object]) -> bool:
    """Takes the actions until one fails twice, and says if none did. An interrupt waits."""
    interrupts: list[BaseException] = []

    def works(action: Callable[[], object]) -> bool:
        for _ in range(2):
            try:
                action()
                return True
            except (OSError, ValueError, PatchError):
                pass
            except BaseException as error:
                interrupts.append(error)
        return False

    is_settled = all(map(works, actions))
    if interrupts:
        raise interrupts[0]
    return is_settled


def failure(path: str, error: BaseException, aftermath: str = "") -> BaseException:
    """What to raise for an error in a commit. `aftermath` says why the tree is not as it was."""
    if not isinstance(error, (OSError, ValueError, PatchError)) and not aftermath:
        return error
    if not isinstance(error, CommitError):
        refusal = CommitError(path, f"it could not be written: {cause(error)}")
        if getattr(error, "errno", 0) == errno.EBUSY:
            refusal.reason += "; a mount point cannot be moved or removed"
        if isinstance(error, PatchError):
            refusal = CommitError(path, error.reason, code=error.code)
        refusal.__cause__, error = error, refusal
    if aftermath:
        error.reason += f"; {aftermath}"
        error.is_restored = False
    return error
