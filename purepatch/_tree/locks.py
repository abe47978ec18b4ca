"""Keeps writers apart, among threads and among processes.

A writer locks its root, then each directory on the way down to a file. Two writers who reach one
file therefore meet at the inner of their two roots. A wait is always for a writer whose root is
deeper, so waits cannot form a circle.
"""

from __future__ import annotations

import os
import sys
import time
from contextvars import ContextVar

from .._errors import PatchError

try:
    import fcntl
except ImportError:
    fcntl = None  # type: ignore[assignment]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

WAIT_SECONDS = 30.0
_LONGEST_NAP = 0.002
_LONG_HOLD = 0.05
_FEW_DESCRIPTORS = 16
_DIRECTORY = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)

# For each directory or mapping: who in this process has it, and the descriptor that locks it.
_claims: dict[Hashable, Locks] = {}
_descriptors: dict[Hashable, int] = {}
# The locks of the call that the running code is inside, as a `check` is.
_enclosing: ContextVar[Locks | None] = ContextVar("purepatch locks", default=None)


class Locks:
    """What one call holds. What an enclosing call holds is lent to it."""

    _outer: Locks | None = None
    _deadline = 0.0
    _began = 0.0
    _allowance: int | None = None  # of descriptors, for all the locks of the process
    _courtesy_until = 0.0  # for the whole process

    def __init__(self, is_cancelled: Callable[[], bool] | None) -> None:
        self._is_cancelled = is_cancelled
        self._claimed: list[Hashable] = []
        self._opened: list[Hashable] = []

    def begin(self) -> None:
        self._outer = _enclosing.get()
        _enclosing.set(self)
        self._began = time.monotonic()
        if self._began < Locks._courtesy_until:
            time.sleep(2 * _LONGEST_NAP)

    def end(self) -> None:
        try:
            self.release()
        except BaseException:  # an interrupt
            self.release()
            raise
        finally:
            _enclosing.set(self._outer)
        # Locks have no queue. After holding them long, let a waiter wake before taking them again.
        if (now := time.monotonic()) > self._began + _LONG_HOLD:
            Locks._courtesy_until = now + _LONGEST_NAP

    def release(self) -> None:
        while self._opened:
            self._close_last()
        for key in self._claimed:
            if _claims.get(key) is self:
                del _claims[key]
        self._claimed.clear()

    def claim(self, key: Hashable) -> bool:
        """Keeps other threads out. Returns False if an enclosing call does so already."""
        self._claimed.append(key)
        if (holder := _claims.setdefault(key, self)) is self:
            return True
        outer = self._outer
        while outer is not None:
            if holder is outer:
                return False
            outer = outer._outer
        self._wait(lambda: _claims.setdefault(key, self) is self)
        return True

    def lock(self, directory: str, status: os.stat_result) -> bool:
        """Keeps other threads out of a directory. Returns whether it keeps processes out too."""
        key = (status.st_dev, status.st_ino)
        if not self.claim(key) or key in _descriptors:
            return key in _descriptors
        # Rather than starve the process, let a directory go. A commit locks it again to write.
        if len(self._opened) > 1 and self._is_short_of_descriptors():
            self._close_last()
        self._opened.append(key)
        try:
            descriptor = _descriptors[key] = _open(directory, key)
        except (ImportError, PermissionError):
            return False
        try:
            if _try_lock(descriptor):
                return True
            self._wait(lambda: _try_lock(descriptor))
        except BaseException as error:
            self._close_last()
            if isinstance(error, OSError):  # the file system has no locks
                return False
            raise
        # The last writer may have emptied and removed the directory, and another made it again.
        return self.lock(directory, os.stat(directory))

    def refuse_if_cancelled(self) -> None:
        if self._is_cancelled is not None and self._is_cancelled():
            raise PatchError("the edit was cancelled", code="cancelled")

    def _wait(self, succeeds: Callable[[], bool]) -> None:
        """The system's own wait cannot be given a limit without a signal handler."""
        self._deadline = self._deadline or time.monotonic() + WAIT_SECONDS
        nap = _LONGEST_NAP / 16
        while not succeeds():
            self.refuse_if_cancelled()
            if time.monotonic() > self._deadline:
                raise PatchError(
                    f"timed out after {WAIT_SECONDS:g} seconds waiting for the lock: "
                    "another writer is still at work on this tree; try again",
                    code="busy",
                )
            time.sleep(nap)
            nap = min(2 * nap, _LONGEST_NAP)

    def _close_last(self) -> None:
        key = self._opened[-1]
        try:
            if key in _descriptors:  # closing is not enough, if a child process has a copy
                _unlock(_descriptors[key])
        except OSError:
            pass  # it was never locked
        descriptor = _descriptors.pop(key, None)
        self._opened.pop()
        try:
            if descriptor is not None:
                os.close(descriptor)
        except OSError:
            pass

    def _is_short_of_descriptors(self) -> bool:
        """All the locks of a process may take half of the descriptors that would be free."""
        if len(self._opened) < _FEW_DESCRIPTORS:  # counting them would cost more than the edit
            return not _can_copy(_descriptors.get(self._opened[0]))
        if self._allowance is None:
            try:
                others = len(os.listdir("/dev/fd")) - len(_descriptors)
                self._allowance = (os.sysconf("SC_OPEN_MAX") - others) // 2
            except (AttributeError, ValueError, OSError):
                self._allowance = 4 * _FEW_DESCRIPTORS
        return len(_descriptors) >= self._allowance


def _can_copy(descriptor: int | None) -> bool:
    """Whether there is room for two more descriptors: a lock's, and a file's."""
    copies: list[int] = []
    try:
        while descriptor is not None and len(copies) < 2:
            copies.append(os.dup(descriptor))
    except OSError:
        return False
    finally:
        for copy in copies:
            os.close(copy)
    return True


def reach() -> str:
    """The same for all the writers whom a lock is sure to keep apart."""
    if fcntl is None:
        return os.environ.get("COMPUTERNAME", "") + _lock_file()
    try:  # unlike the host's name, this is shared by the containers of one machine
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return file.read().decode()
    except OSError:
        return os.uname().nodename


def _lock_file() -> str:
    from tempfile import gettempdir

    return os.path.join(gettempdir(), "purepatch.lock")


def _open(directory: str, key: tuple[int, int]) -> int:
    if fcntl is not None:
        return os.open(directory, _DIRECTORY)
    # Windows locks only ranges of a file. A byte of one empty file stands for each directory.
    import msvcrt  # noqa: F401

    descriptor = os.open(_lock_file(), os.O_RDWR | os.O_CREAT)
    os.lseek(descriptor, (key[0] * 1_000_003 + key[1]) % (2**31 - 1), os.SEEK_SET)
    return descriptor


def _try_lock(descriptor: int) -> bool:
    try:
        if fcntl is None:
            _lock_byte(descriptor, "LK_NBLCK")
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if isinstance(error, PermissionError if fcntl is None else BlockingIOError):
            return False
        raise
    return True


def _unlock(descriptor: int) -> None:
    if fcntl is None:
        _lock_byte(descriptor, "LK_UNLCK")
    else:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


def _lock_byte(descriptor: int, action: str) -> None:
    msvcrt = sys.modules["msvcrt"]
    msvcrt.locking(descriptor, getattr(msvcrt, action), 1)


def _forget_after_fork() -> None:
    """A child takes its own locks, and must not keep a dead parent's alive."""
    for locks in _claims.values():
        locks._opened.clear()
    _claims.clear()
    while _descriptors:
        os.close(_descriptors.popitem()[1])


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
