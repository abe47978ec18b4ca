"""A patch that does one of everything, and ways to break the calls that commit it."""

import errno
import os
import signal
from itertools import count

import pytest

from tests.engine.trees import (
    EmptyDirectory,
    Executable,
    Link,
    chmod,
    create,
    delete,
    edit,
    plain,
    rename,
)

BEFORE = plain(
    {
        "edited": Executable("old\n"),
        "tool": "tool\n",
        "gone/deep/file": "old\n",
        "from/moved": "moved\n",
        "one": "1\n",
        "two": "2\n",
        "was-file": "old\n",
        "was-directory/file": "old\n",
        "link": Link("one"),
        "empty": EmptyDirectory(),
    }
)
PATCH = "".join(
    [
        edit("edited"),
        chmod("tool"),
        create("made/deep/file"),
        delete("gone/deep/file"),
        rename("from/moved", "to/moved"),
        rename("one", "two"),
        rename("two", "one"),
        delete("was-file"),
        create("was-file/file"),
        create("was-directory"),
        delete("was-directory/file"),
        delete("link", "one", "120000"),
        create("link", "two", "120000"),
    ]
)
AFTER = plain(
    {
        "edited": Executable("new\n"),
        "tool": Executable("tool\n"),
        "made/deep/file": "new\n",
        "to/moved": "moved\n",
        "one": "2\n",
        "two": "1\n",
        "was-file/file": "new\n",
        "was-directory": "new\n",
        "link": Link("two"),
        "empty": EmptyDirectory(),
    }
)
CALLS = [
    *("open", "read", "write", "close", "stat", "lstat", "fstat", "listdir", "scandir"),
    *("readlink", "symlink", "link", "replace", "unlink", "mkdir", "rmdir", "chmod", "chown"),
]
WRITES = {"open", "write", "symlink", "link", "replace", "unlink", "mkdir", "rmdir", "chmod"}


def run_with(action, around, without=()):
    """Runs the action with `around(number, name, call)` in place of each file-system call."""
    numbers = count()

    def wrap(name, real):
        def wrapper(*args, **named):
            reads = name == "open" and not args[1] & (os.O_WRONLY | os.O_RDWR)
            kind = "open to read" if reads else name
            return around(next(numbers), kind, lambda: real(*args, **named))

        return wrapper

    with pytest.MonkeyPatch.context() as patcher:
        for name in CALLS:
            patcher.setattr(os, name, wrap(name, getattr(os, name)))
        for name in without:
            patcher.delattr(os, name)
        return action()


def is_killed(action, nth, calls=WRITES, by=signal.SIGKILL, **how):
    return status_when_signalled(action, nth, calls, by, **how) == -by


def status_when_signalled(action, nth, calls=WRITES, by=signal.SIGKILL, without=(), after=False):
    """Runs the action in a child, and signals that before the nth of those calls.

    With `after`, the signal follows the nth that succeeds. A number that the action returns is
    the child's exit status.
    """
    numbers = count()

    def around(_, name, call):
        result = call() if after else None
        if name in calls and next(numbers) == nth:
            os.kill(os.getpid(), by)
        return result if after else call()

    if not (child := os.fork()):
        status = 99
        try:
            # The tests may have been started by nohup, or as a background job.
            signal.signal(signal.SIGHUP, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            result = run_with(action, around, without)
            status = result if isinstance(result, int) else 0
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status != 99, "the action raised"
    return status


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


forks = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
