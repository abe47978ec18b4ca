"""Keeps writers apart, among threads and among processes.

A writer locks its root, then each directory on the way down to a file. Two writers who reach one
file therefore meet at the inner of their two roots. A wait is always for a writer whose root is
deeper, so waits cannot form a circle.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import partial

from .._errors import PatchError

try:
    import fcntl
except ImportError:
    fcntl = None  # type: ignore[assignment]

WAIT_SECONDS = 30.0
OPEN_DIRECTORY = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)
_LONGEST_NAP, _LONG_HOLD = 0.002, 0.05  # seconds
_FEW_LOCKS = 4  # are taken without counting the descriptors that are free

# For each directory or mapping: who in this process has it, and the descriptor that locks it.
_claims: dict[Hashable, Locks] = {}
_descriptors: dict[Hashable, int] = {}
# A `check` may call purepatch. These are the locks of the calls that the running code is inside.
_enclosing: ContextVar[tuple[Locks, ...]] = ContextVar("purepatch locks", default=())


class Locks:
    """What one call holds, from `begin` to `end`. What an enclosing call holds is lent to it."""

    _allowance: int | None = None  # of descriptors, for all the locks of the process
    _deadline = 0.0  # for all of this call's waits together
    _courtesy_until = 0.0  # until then, every call of this process lets others go first

    def __init__(self, is_cancelled: Callable[[], bool] | None) -> None:
        self._is_cancelled = is_cancelled
        self._claimed: set[Hashable] = set()
        self._latest: Hashable = None  # the directory that was locked last
        self._outer = _enclosing.get()
        self._began = 0.0

    def begin(self) -> None:
        _enclosing.set((*self._outer, self))
        self._began = time.monotonic()
        if self._began < Locks._courtesy_until:
            time.sleep(2 * _LONGEST_NAP)

    def end(self) -> None:
        try:
            self.release()
        except BaseException:  # Ctrl-C must not leave a lock behind
            self.release()
            raise
        finally:
            _enclosing.set(self._outer)
        # Locks have no queue. After holding them long, let a waiter wake before taking them again.
        if (now := time.monotonic()) > self._began + _LONG_HOLD:
            Locks._courtesy_until = now + _LONGEST_NAP

    def release(self) -> None:
        for key in self._claimed:
            if _claims.get(key) is self:
                _unlock(key)
                del _claims[key]

    def claim(self, key: Hashable) -> bool:
        """Keeps other threads out. Returns False if an enclosing call does so already."""
        self._claimed.add(key)
        if (holder := _claims.setdefault(key, self)) is not self:
            if holder in self._outer:
                return False
            self._wait(lambda: _claims.setdefault(key, self) is self)
        return True

    def lock(self, directory: str, status: os.stat_result) -> bool:
        """Keeps other threads out of a directory. Returns whether it keeps processes out too."""
        key = (status.st_dev, status.st_ino)
        if not self.claim(key) or key in _descriptors:
            return key in _descriptors
        # Rather than starve the process, let a directory go. A commit locks it again to write.
        if len(self._claimed) > _FEW_LOCKS and self._is_short_of_descriptors():
            _unlock(self._latest)
        self._latest = key
        try:
            _descriptors[key] = os.open(directory, OPEN_DIRECTORY) if fcntl else _open_byte(key)
        except (ImportError, PermissionError):
            return False
        try:
            if _set_lock(_descriptors[key]):
                return True
            self._wait(partial(_set_lock, _descriptors[key]))
        except BaseException as error:
            _unlock(key)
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

    def _is_short_of_descriptors(self) -> bool:
        """All the locks of a process may take half of the descriptors that would be free."""
        if self._allowance is None:
            try:
                others = len(os.listdir("/dev/fd")) - len(_descriptors)
                self._allowance = (os.sysconf("SC_OPEN_MAX") - others) // 2
            except (AttributeError, ValueError, OSError):
                self._allowance = 64
        return len(_descriptors) >= self._allowance


def lock_file() -> str:
    from tempfile import gettempdir

    return os.path.join(gettempdir(), "purepatch.lock")


def _open_byte(key: tuple[int, int]) -> int:
    """Windows locks only ranges of a file. A byte of one empty file stands for each directory."""
    import msvcrt  # noqa: F401  (without it there are no locks, as in Pyodide)

    descriptor = os.open(lock_file(), os.O_RDWR | os.O_CREAT)
    os.lseek(descriptor, (key[0] * 1_000_003 + key[1]) % (2**31 - 1), os.SEEK_SET)
    return descriptor


def _set_lock(descriptor: int, is_on: bool = True) -> bool:
    """False if someone else has it."""
    try:
        if fcntl:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if is_on else fcntl.LOCK_UN)
        else:
            msvcrt = __import__("msvcrt")
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK if is_on else msvcrt.LK_UNLCK, 1)
    except BlockingIOError if fcntl else PermissionError:  # noqa: B030
        return False
    return True


def _unlock(key: Hashable) -> None:
    if key in _descriptors:
        try:
            try:  # closing is not enough, if a child process has a copy of the descriptor
                _set_lock(_descriptors[key], False)
            finally:
                os.close(_descriptors.pop(key))
        except OSError:
            pass  # it was never locked


def _forget_after_fork() -> None:
    """A child takes its own locks, and must not keep a dead parent's alive."""
    _claims.clear()
    while _descriptors:
        os.close(_descriptors.popitem()[1])


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
