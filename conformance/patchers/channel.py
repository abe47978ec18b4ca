"""A worker's process and its pipes: lines of JSON each way, and no wait without a deadline."""

from __future__ import annotations

import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from ..scratch import remove
from ..signals import unbroken
from . import process

Message = dict[str, Any]

_START_SECONDS = 120
_LOG_LIMIT = 2000


class Broken(Exception):
    """The worker died, or said something outside the protocol."""


class Channel:
    """With `env`, the worker has those variables, PATH, and a home that is removed with it.

    Without, it is a user's: it keeps their environment and, but for `cwd`, their directory.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str] | None, cwd: str = "") -> None:
        self._heard, self._log, self._has_ended = bytearray(), b"", False
        self.allow(_START_SECONDS)
        with ExitStack() as stack:
            home = None
            if env is not None:
                home = tempfile.mkdtemp(prefix="conformance-worker-")
                stack.callback(remove, home)
                path = os.environ.get("PATH", os.defpath)
                env = {"PATH": path, "HOME": home, "TMPDIR": home, **env}
            with unbroken():
                child = subprocess.Popen(
                    argv,
                    bufsize=0,
                    cwd=cwd or home,
                    env=env,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
                stack.callback(process.end, child)
            assert child.stdin and child.stdout and child.stderr
            self._requests, self._replies = child.stdin.fileno(), child.stdout.fileno()
            os.set_blocking(self._requests, False)
            self._open = [child.stderr.fileno(), self._replies]
            self.close = stack.pop_all().close

    def allow(self, timeout: float) -> None:
        """Set the deadline for all that follows."""
        self._timeout, self._deadline = timeout, time.perf_counter() + timeout

    def send(self, request: Message) -> None:
        data = memoryview(json.dumps(request).encode() + b"\n")
        with suppress(BrokenPipeError):  # it has exited, and `receive` will give its last words
            while data:
                if select.select(self._open, [self._requests], [], self._time_left())[1]:
                    data = data[os.write(self._requests, data) :]
                else:
                    self._listen(0)

    def receive(self) -> Message:
        while b"\n" not in self._heard and len(self._heard) < process.OUTPUT_LIMIT:
            if self._has_ended:
                raise Broken(f"it exited. {self._log.decode(errors='replace')}".strip())
            self._listen(self._time_left())
        line, _, self._heard = self._heard.partition(b"\n")
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise Broken(f"expected one line with a JSON object, got {bytes(line[:200])!r}")
        return message

    def _time_left(self) -> float:
        if (left := self._deadline - time.perf_counter()) <= 0:
            raise TimeoutError(f"no answer in {self._timeout:g} s")
        return left

    def _listen(self, seconds: float) -> None:
        for pipe in select.select(self._open, [], [], seconds)[0]:
            if not (chunk := os.read(pipe, 1 << 16)):
                self._open.remove(pipe)
                self._has_ended |= pipe == self._replies
            elif pipe == self._replies:
                self._heard += chunk
            else:
                self._log = (self._log + chunk)[-_LOG_LIMIT:]
