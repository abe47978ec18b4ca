"""Child processes that may hang, flood their output or leave children of their own."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from ..signals import unbroken

OUTPUT_LIMIT = 4 << 20


@dataclass(frozen=True)
class Finished:
    status: int | None  # None: killed at the deadline
    output: str
    seconds: float


def run(
    argv: Sequence[str], *, cwd: str, stdin: str, env: Mapping[str, str], timeout: float
) -> Finished:
    """Run a command with the file `stdin` as its input, keeping the start of its output."""
    with ExitStack() as stack:
        with open(stdin, "rb", buffering=0) as source, unbroken():
            started = time.perf_counter()
            child = subprocess.Popen(
                argv,
                bufsize=0,
                cwd=cwd,
                env=env,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            stack.callback(end, child)
        output = _drain(child, started + timeout)
        status, seconds = child.poll(), time.perf_counter() - started
    return Finished(status, output.decode(errors="replace"), seconds)


def end(child: subprocess.Popen[bytes]) -> None:
    """Kill the process group that `child` leads."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    for pipe in (child.stdin, child.stdout, child.stderr):
        if pipe:
            pipe.close()


def _drain(child: subprocess.Popen[bytes], deadline: float) -> bytearray:
    """Read until the child exits. End of file is no sign of that: a grandchild can delay it."""
    assert child.stdout
    output = bytearray()
    while time.perf_counter() < deadline:
        if select.select([child.stdout], [], [], 0.05)[0]:
            if not (chunk := child.stdout.read(1 << 16)):
                break
            if len(output) < OUTPUT_LIMIT:
                output += chunk
        elif child.poll() is not None:
            break
    # Popen.wait(timeout) first sleeps for a millisecond, which is as long as GNU patch runs.
    pause = 1e-5
    while child.poll() is None and time.perf_counter() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.5, 0.01)
    return output
