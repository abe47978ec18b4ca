"""Lets writers take turns, among threads and among processes.

A writer locks its root, then each directory on the way down to a file. Two writers who reach one
file therefore meet at the inner of their two roots. A wait is always for a writer whose root is
deeper, so waits cannot form a circle.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Hashable
from contextvars import ContextVar

from .._errors import PatchError

try:
    import fcntl
except ImportError:
    fcntl = None  # type: ignore[assignment]

WAIT_SECONDS = 30.0
_LONGEST_NAP = 0.002
_LONG_TURN = 0.05
_FEW_DESCRIPTORS = 64
_DIRECTORY = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)

_claims: dict[Hashable, Locks] = {}  # who in this process has each directory or mapping
# The turn that the running code is inside, as a `check` is.
_enclosing: ContextVar[Locks | None] = ContextVar("purepatch turn", default=None)


class Locks:
    """What one turn holds. What an enclosing turn holds is lent to it."""

    _outer: Locks | None = None
    _deadline = 0.0
    _began = 0.0
    _courtesy_until = 0.0  # for the whole process

    def __init__(self) -> None:
        # For each claim, whether the operating system keeps other processes out too.
        self._held: dict[Hashable, bool] = {}
        self._descriptors: list[int] = []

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
        # Locks have no queue. After a long turn, let a waiter wake before taking the next.
        if (now := time.monotonic()) > self._began + _LONG_TURN:
            Locks._courtesy_until = now + _LONGEST_NAP

    def release(self) -> None:
        while self._descriptors:
            _unlock(self._descriptors[-1])
            _close(self._descriptors.pop())
        for key in self._held:
            if _claims.get(key) is self:
                del _claims[key]
        self._held.clear()

    def claim(self, key: Hashable) -> Locks | None:
        """Keeps other threads out. Returns the turn that had the claim, if it is this or above."""
        if key in self._held:
            return self
        outer = self._outer
        while outer is not None:
            if _claims.get(key) is outer:
                return outer
            outer = outer._outer
        self._held[key] = False
        if _claims.setdefault(key, self) is not self:
            self._wait(lambda: _claims.setdefault(key, self) is self)
        return None

    def lock(self, directory: str, status: os.stat_result) -> bool:
        """Keeps other threads out of a directory. Returns whether it keeps processes out too."""
        key = (status.st_dev, status.st_ino)
        if holder := self.claim(key):
            return holder._held.get(key, False)
        if len(self._descriptors) >= _FEW_DESCRIPTORS and not _can_spare(len(self._descriptors)):
            return False
        try:
            self._descriptors.append(descriptor := _open(directory, key))
        except (ImportError, PermissionError):
            return False
        has_waited = False
        try:
            if not _try_lock(descriptor):
                self._wait(lambda: _try_lock(descriptor))
                has_waited = True
        except OSError:  # the file system has no locks
            return False
        self._held[key] = True
        # The last writer may have emptied and removed the directory, and another made it again.
        return self.lock(directory, os.stat(directory)) if has_waited else True

    def _wait(self, succeeds: Callable[[], bool]) -> None:
        """The system's own wait cannot be given a limit without a signal handler."""
        self._deadline = self._deadline or time.monotonic() + WAIT_SECONDS
        nap = _LONGEST_NAP / 16
        while not succeeds():
            if time.monotonic() > self._deadline:
                raise PatchError(
                    f"timed out after {WAIT_SECONDS:g} seconds waiting for the lock: "
                    "another writer is still at work on this tree; try again"
                )
            time.sleep(nap)
            nap = min(2 * nap, _LONGEST_NAP)


def _open(directory: str, key: tuple[int, int]) -> int:
    if fcntl is not None:
        return os.open(directory, _DIRECTORY)
    # Windows locks only ranges of a file. A byte of one empty file stands for each directory.
    import msvcrt  # noqa: F401
    from tempfile import gettempdir

    descriptor = os.open(os.path.join(gettempdir(), "purepatch.lock"), os.O_RDWR | os.O_CREAT)
    os.lseek(descriptor, (key[0] * 1_000_003 + key[1]) % (2**31 - 1), os.SEEK_SET)
    return descriptor


def _try_lock(descriptor: int) -> bool:
    if fcntl is None:
        try:
            _lock_byte(descriptor, "LK_NBLCK")
        except PermissionError:
            return False
        return True
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _unlock(descriptor: int) -> None:
    """Closing is not enough, if a child has a copy."""
    try:
        if fcntl is None:
            _lock_byte(descriptor, "LK_UNLCK")
        else:
            fcntl.flock(descriptor, fcntl.LOCK_UN)
    except OSError:
        pass  # it was never locked


def _close(descriptor: int) -> None:
    try:  # noqa: SIM105  (`suppress` costs more than the call)
        os.close(descriptor)
    except OSError:
        pass


def _lock_byte(descriptor: int, action: str) -> None:
    msvcrt = sys.modules["msvcrt"]
    msvcrt.locking(descriptor, getattr(msvcrt, action), 1)


def _can_spare(descriptors: int) -> bool:
    """Locks may take half of the descriptors that the process is allowed."""
    try:
        return not 0 < os.sysconf("SC_OPEN_MAX") <= 2 * descriptors
    except (AttributeError, ValueError, OSError):
        return False


def _forget_after_fork() -> None:
    """A child takes its own turns, and must not keep a dead parent's locks alive."""
    for locks in set(_claims.values()):
        while locks._descriptors:
            _close(locks._descriptors.pop())
    _claims.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
