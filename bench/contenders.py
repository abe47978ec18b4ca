"""Who is timed, and the process in which each one runs."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from conformance.environments import peer_python
from conformance.patchers.commands import git_apply, gnu_patch

from .workloads import Sample

CHECKOUT = Path(__file__).resolve().parent.parent
OURS, BASELINE, FLOOR = "purepatch", "baseline", "floor"
_START_SECONDS = 120
_PLAIN_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class CallFailed(Exception):
    """The contender raised, or its process died."""


@dataclass(frozen=True)
class Contender:
    call: str  # a name that worker.prepare knows
    python: Path = Path(sys.executable)
    argv: tuple[str, ...] = ()
    import_from: tuple[Path, ...] = ()


def contender(name: str, call: str) -> Contender:
    """How `name` does the job for which purepatch makes `call`."""
    starts_up = call in ("import", "command")
    if name == FLOOR:
        return Contender("empty interpreter", _installed()[0]) if starts_up else Contender("count")
    if name == OURS and not starts_up:
        return Contender(call, import_from=(CHECKOUT,))
    if name in (OURS, BASELINE):
        python = _installed()[0] if name == OURS else peer_python("purepatch")
        return Contender(call, python, (str(python.with_name("purepatch")),))
    if name == "git apply":
        return Contender("command", argv=(*git_apply(name).argv, "--whitespace=nowarn"))
    if name == "GNU patch":
        argv = (gnu_patch(name).argv[0], "-p1", "--force", "--silent", "--no-backup-if-mismatch")
        if call == "apply_files":
            return Contender("command", argv=argv)
        return Contender("filter", argv=(*argv, "--output=-"))
    return Contender(name, peer_python(name))


class Worker:
    """A contender's process, loaded with samples. It works only while it is asked."""

    def __init__(self, who: Contender, samples: Sequence[Sample]) -> None:
        self._home = tempfile.TemporaryDirectory()
        self._pipe, theirs = Pipe()
        script = Path(__file__).with_name("worker.py")
        with theirs:
            self._process = subprocess.Popen(
                [who.python, "-I", script, str(theirs.fileno()), *who.import_from],
                cwd=self._home.name,
                env=_PLAIN_ENVIRONMENT | {"PATH": os.environ.get("PATH", os.defpath)},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        inputs = [vars(sample) | {"after": None} for sample in samples]
        self._load = who.call, list(who.argv), inputs

    def load(self) -> None:
        self.ask(self._load, _START_SECONDS)

    def ask(self, request: object, timeout: float) -> Any:
        try:
            self._pipe.send(request)
            answered = self._pipe.poll(timeout)
            answer = self._pipe.recv() if answered else None
        except (EOFError, OSError) as error:
            raise CallFailed("its process died") from error
        if not answered:
            self.close()
            raise TimeoutError(f"over {timeout:g} s")
        if isinstance(answer, RuntimeError):
            raise CallFailed(str(answer))
        return answer

    def close(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)  # with any tool that it spawned
            self._process.wait()
        self._pipe.close()
        self._home.cleanup()


@cache
def _installed() -> tuple[Path, object]:
    """The interpreter of a fresh environment with our package, installed just as the baseline is.

    The cache keeps the directory, the second item, alive until exit.
    """
    home = tempfile.TemporaryDirectory()
    source, python = Path(home.name, "source"), Path(home.name, "env", "bin", "python")
    # A copy, because a build in the checkout would pick up what earlier builds left there.
    skipped = shutil.ignore_patterns(".*", "build", "out", "*.egg-info", "__pycache__")
    shutil.copytree(CHECKOUT, source, ignore=skipped)
    subprocess.run([sys.executable, "-I", "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", source], check=True)
    return python, home
