"""The harness's end of the worker protocol: a line of JSON each way for a case."""

from __future__ import annotations

import json
import math
import select
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import HarnessError
from . import process
from .base import ABILITIES, Patcher, Reply, Task

PROTOCOL = 1
_START_SECONDS = 60
_STATUSES = ("applied", "refused", "crashed", "unsupported")


class _Broken(Exception):
    """The worker died, or said something outside the protocol."""


@dataclass
class Worker(Patcher):
    """A long-lived process, started when first needed and again after it fails."""

    argv: tuple[str, ...] = ()
    _child: subprocess.Popen[bytes] | None = field(default=None, init=False, repr=False)

    @classmethod
    def meet(cls, name: str, argv: Sequence[str]) -> Worker:
        """Start it once, to hear its version and what it takes."""
        worker = cls(name, argv=tuple(argv))
        try:
            hello = worker._start()
        except (_Broken, OSError) as error:
            raise HarnessError(f"worker {name} did not start: {error}") from error
        finally:
            worker.close()
        if hello.get("protocol") != PROTOCOL:
            raise HarnessError(
                f"worker {name} speaks protocol {hello.get('protocol')!r}; "
                f"this release speaks protocol {PROTOCOL}"
            )
        takes = hello.get("takes")
        if not (isinstance(takes, list) and takes and all(word in ABILITIES for word in takes)):
            raise HarnessError(
                f'worker {name}: "takes" must be a list from {", ".join(ABILITIES)}, not {takes!r}'
            )
        worker.version, worker.takes = str(hello.get("version", "")), frozenset(takes)
        return worker

    def apply(self, task: Task) -> Reply:
        request = {
            "root": task.scratch.root,
            "input": task.scratch.input,
            "format": task.format,
            "reverse": task.reverse,
            "fuzz": task.fuzz,
            "path": task.path,
        }
        try:
            if self._child is None:
                self._start()
            assert self._child and self._child.stdin
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            return _reply(self._receive(task.timeout), task)
        except TimeoutError:
            self.close()
            return Reply("timeout", task.timeout)
        except (_Broken, OSError) as error:
            self.close()
            return Reply("crashed", message=str(error))

    def close(self) -> None:
        if self._child:
            process.end(self._child)
            self._child = None

    def _start(self) -> dict[str, Any]:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            self.argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        return self._receive(_START_SECONDS)

    def _receive(self, timeout: float) -> dict[str, Any]:
        assert self._child and self._child.stdout and self._child.stderr
        stdout, stderr = self._child.stdout, self._child.stderr
        pipes, line, log = [stderr, stdout], bytearray(), b""
        deadline = time.perf_counter() + timeout
        while b"\n" not in line and len(line) < process.OUTPUT_LIMIT:
            if (left := deadline - time.perf_counter()) <= 0:
                raise TimeoutError(f"no answer in {timeout:g} s")
            for pipe in select.select(pipes, [], [], left)[0]:
                chunk = pipe.read(1 << 16)
                if pipe is stderr:
                    log = (log + chunk)[-2000:]
                    if not chunk:
                        pipes.remove(stderr)
                elif chunk:
                    line += chunk
                else:
                    raise _Broken(f"it exited. {log.decode(errors='replace')}".strip())
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            raise _Broken(f"expected one line with a JSON object, got {bytes(line[:200])!r}")
        return message


def _reply(message: dict[str, Any], task: Task) -> Reply:
    try:
        status, seconds = message["status"], float(message["seconds"])
        hunks = tuple(
            None if hunk is None else (int(hunk["offset"]), int(hunk["fuzz"]))
            for hunk in message.get("hunks", ())
        )
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise _Broken(f"malformed reply ({error!r}): {message!r:.200}") from error
    if status not in _STATUSES or not 0 <= seconds < math.inf:
        raise _Broken(f"malformed reply (status or seconds): {message!r:.200}")
    text = str(message.get("message", "")).replace(task.scratch.home, "...")
    return Reply(status, seconds, text, hunks)
