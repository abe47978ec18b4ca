"""A worker's process and its pipes: lines of JSON each way, and no wait without a deadline."""

from __future__ import annotations

import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from ..scratch import remove
from ..signals import unbroken
from . import process

Message = dict[str, Any]

_LOG_LIMIT = 2000
_PROBE_SECONDS = 0.25


class Broken(Exception):
    """The worker died, or said something outside the protocol."""


class Channel:
    """With `env`, the worker has those variables, PATH, and a home that is removed with it.

    Without, it is a user's, and keeps their environment and working directory.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str] | None, timeout: float) -> None:
        self._heard, self._log, self._has_ended = bytearray(), b"", False
        self._allow(timeout)
        with ExitStack() as stack:
            home = None
            if env is not None:
                home = tempfile.mkdtemp(prefix="conformance-worker-")
                stack.callback(remove, home)
                path = os.environ.get("PATH", os.defpath)
                env = {"PATH": path, "HOME": home, "TMPDIR": home, **env}
            # Its end of the pipe stays open here too, to show whether it has read all of it.
            self._unread, self._requests = os.pipe()
            stack.callback(os.close, self._unread)
            stack.callback(os.close, self._requests)
            os.set_blocking(self._requests, False)
            with unbroken():
                child = subprocess.Popen(
                    argv,
                    bufsize=0,
                    cwd=home,
                    env=env,
                    stdin=self._unread,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
                stack.callback(process.end, child)
            assert child.stdout and child.stderr
            self._replies = child.stdout.fileno()
            self._open = [child.stderr.fileno(), self._replies]
            self.close = stack.pop_all().close

    def send(self, request: Message, timeout: float) -> None:
        """`timeout` covers all that follows, up to the next request."""
        self._allow(timeout)
        self._write(json.dumps(request).encode() + b"\n")

    def receive(self) -> Message:
        while b"\n" not in self._heard and len(self._heard) < process.OUTPUT_LIMIT:
            if self._has_ended:
                raise Broken(f"it exited. {self._log.decode(errors='replace')}".strip())
            if (left := self._deadline - time.perf_counter()) <= 0:
                raise TimeoutError(f"no answer in {self._timeout:g} s")
            self._listen(left)
        line, _, self._heard = self._heard.partition(b"\n")
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise Broken(f"expected one line with a JSON object, got {bytes(line[:200])!r}")
        return message

    def is_quiet(self) -> bool:
        """It is running, and has said nothing since its last reply."""
        self._listen(0)
        return not (self._has_ended or self._heard.strip())

    def settle(self, *, fence: bool) -> bool:
        """Make sure that a reply with no id was the only one. False if it takes no more requests.

        The fence is a space, sent ahead of the next request, where JSON allows one. A worker that
        has read it is back at the top of its loop, so has written all that it had to say.
        """
        if fence:
            self._write(b" ")
            self._wait_until_read()
        is_ready = self.is_quiet() and not self._is_unread()
        if extra := bytes(self._heard.strip()):
            raise Broken(f"it sent a second line for one request: {extra[:200]!r}")
        self._heard.clear()
        return is_ready

    def bears_a_fence(self) -> bool:
        """False for a worker that takes whatever one read returns for a whole request."""
        self._allow(5)
        self._write(b" ")
        self._wait_until_read()
        until = time.perf_counter() + _PROBE_SECONDS
        while self.is_quiet() and (left := until - time.perf_counter()) > 0:
            self._listen(left)
        return self.is_quiet()

    def _allow(self, timeout: float) -> None:
        self._timeout, self._deadline = timeout, time.perf_counter() + timeout

    def _write(self, data: bytes) -> None:
        try:
            if os.write(self._requests, data) == len(data):
                return
        except BlockingIOError:
            pass
        raise Broken("it does not read its requests")

    def _is_unread(self) -> bool:
        return bool(select.select([self._unread], [], [], 0)[0])

    def _wait_until_read(self) -> None:
        pause = 2e-5
        while self._is_unread() and self.is_quiet() and time.perf_counter() < self._deadline:
            self._listen(pause)
            pause = min(pause * 1.5, 0.01)

    def _listen(self, seconds: float) -> None:
        for pipe in select.select(self._open, [], [], seconds)[0]:
            if not (chunk := os.read(pipe, 1 << 16)):
                self._open.remove(pipe)
                self._has_ended |= pipe == self._replies
            elif pipe == self._replies:
                self._heard += chunk
            else:
                self._log = (self._log + chunk)[-_LOG_LIMIT:]
