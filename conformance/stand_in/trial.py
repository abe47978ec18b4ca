"""One command line on one tree, run by each command, and all that came of it."""

from __future__ import annotations

import os
import re
import resource
import signal
import stat
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..case import Tree
from ..scratch import INPUT_FROM_ROOT, scratch_with

PATCH_FILE = INPUT_FROM_ROOT
STARTING_TIME = 1714972089  # of every file: 2024-05-06 07:08:09 +0200

_TIMEOUT = 10
_CRASHED = 70
_GNU_MEMORY = 1 << 30

# Takes the arguments, in a child process that is ready for it, and gives the exit status.
Command = Callable[[list[str]], int]


@dataclass(frozen=True)
class Trial:
    id: str
    tree: Tree
    patch: bytes  # on standard input, and in `PATCH_FILE`
    argv: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    status: int  # negative: killed by that signal
    stdout: bytes
    # For each path, its type and mode, its time unless that is now, and its content.
    tree: Mapping[str, tuple[str, int | None, bytes]]
    stderr: bytes

    @property
    def said(self) -> bytes:
        """With `-o -`, the messages go to standard error."""
        return self.stdout + self.stderr

    @property
    def has_crashed(self) -> bool:
        return self.status not in (0, 1, 2)


def ours(argv: list[str]) -> int:
    from purepatch.gnu import main

    sys.argv = ["patch", *argv]
    return main()


def program(path: str, argv: list[str]) -> int:
    resource.setrlimit(resource.RLIMIT_DATA, (_GNU_MEMORY,) * 2)  # `--merge` can take all there is
    os.execv(path, ["patch", *argv])


def run(command: Command, trial: Trial) -> Result:
    """Forks, since starting Python for each trial would take ten times as long."""
    with scratch_with(trial.tree, trial.patch) as scratch:
        for name in trial.tree:
            os.utime(f"{scratch.root}/{name}", (STARTING_TIME,) * 2, follow_symlinks=False)
        out, err, started = Path(scratch.home, "out"), Path(scratch.home, "err"), time.time()
        if not (child := os.fork()):
            status = _CRASHED
            try:
                _prepare(scratch.root, trial.env, (Path(scratch.input), out, err))
                _limit(trial)
                status = command(list(trial.argv))
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        tree = snapshot(scratch.yard, scratch.root, started - 60)
        # A GNU patch that was unpacked into the cache calls itself by its path.
        stderr = re.sub(rb"/[^\n']*/usr/bin/patch", b"patch", err.read_bytes())
        return Result(status, out.read_bytes(), tree, stderr)


def _limit(trial: Trial) -> None:
    """GNU patch can print one message, and patch one file, for ever."""
    size = 2**15 + 8 * (len(trial.patch) + sum(len(file.data) for file in trial.tree.values()))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (signal.SIGALRM, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    signal.alarm(_TIMEOUT)
    sys.dont_write_bytecode = True  # which might pass that size


def _prepare(root: str, env: Mapping[str, str], streams: tuple[Path, Path, Path]) -> None:
    os.setsid()  # with no terminal, GNU patch answers its own questions
    os.chdir(root)
    os.environ.clear()
    # No PATH to `ed`, which GNU patch runs on whatever looks like a script for it.
    os.environ.update(LC_ALL="C", TZ="EST5", PATH="/nonexistent", TMPDIR=str(streams[0].parent))
    os.environ.update(env)
    time.tzset()
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    sys.stdin, sys.stdout, sys.stderr = (
        open(number, "w" if number else "r", buffering=1, closefd=False)  # noqa: SIM115
        for number in range(3)
    )


def snapshot(top: str, root: str, recent: float) -> dict[str, tuple[str, int | None, bytes]]:
    """Everything under `top`, by its path from `root`."""
    found = {}
    for folder, folders, files in os.walk(top):
        for path in (f"{folder}/{name}" for name in folders + files):
            status, content, age = os.lstat(path), b"", None
            if stat.S_ISLNK(status.st_mode):
                content = os.fsencode(os.readlink(path))
            elif stat.S_ISREG(status.st_mode):
                os.chmod(path, stat.S_IRUSR)  # a patch can leave a file that only root may read
                content = Path(path).read_bytes()
                age = int(status.st_mtime) if status.st_mtime < recent else None
            found[os.path.relpath(path, root)] = (stat.filemode(status.st_mode), age, content)
    return found
