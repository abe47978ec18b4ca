"""The harness's end of the worker protocol: a line of JSON each way for a request."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .. import schemas
from ..errors import HarnessError
from .base import ABILITIES, Patcher, Reply, Task
from .channel import Broken, Channel, Message

PROTOCOL = 2


@dataclass
class Worker(Patcher):
    """A long-lived process, started when first needed and again after it fails."""

    argv: tuple[str, ...] = ()
    env: Mapping[str, str] | None = None  # see Channel
    _asked: int = field(default=0, init=False)
    _channel: Channel | None = field(default=None, init=False, repr=False)

    @classmethod
    def meet(cls, name: str, argv: Sequence[str], env: Mapping[str, str] | None = None) -> Worker:
        """Start it once, to hear its version and what it takes."""
        worker = cls(name, argv=tuple(argv), env=env)
        try:
            worker._hear(worker._start())
        except (Broken, OSError) as error:
            raise HarnessError(f"worker {name} did not start: {error}") from error
        finally:
            worker.close()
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
            return _reply(self.ask(request, task.timeout), task)
        except TimeoutError:
            return Reply("timeout", task.timeout)
        except (Broken, OSError) as error:
            self.close()
            return Reply("crashed", message=str(error))

    def ask(self, request: Message, timeout: float) -> Message:
        """The reply to this request, and never a line that is left over from an earlier one."""
        try:
            if self._channel is None:
                self._start()
            assert self._channel
            self._asked += 1
            self._channel.allow(timeout)
            self._channel.send({"id": self._asked, **request})
            while (number := (reply := self._channel.receive()).get("id")) != self._asked:
                if number not in range(self._asked):
                    raise Broken(f"the reply to request {self._asked} has the id {number!r}")
            return reply
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.close()

    def _start(self) -> Message:
        self._channel = Channel(self.argv, self.env)
        return self._channel.receive()

    def _hear(self, hello: Message) -> None:
        takes: Any = hello.get("takes")
        if (protocol := hello.get("protocol")) != PROTOCOL:
            raise HarnessError(
                f"worker {self.name} speaks protocol {protocol!r}; this release speaks "
                f"{PROTOCOL}, in which each reply repeats the id of its request"
            )
        try:
            schemas.check(hello, "worker", "greeting")
        except ValueError:  # the protocol's number is good, which leaves only this
            raise HarnessError(
                f'worker {self.name}: "takes" must be a list from {", ".join(ABILITIES)}, '
                f"not {takes!r}"
            ) from None
        self.version, self.takes = str(hello.get("version", "")), frozenset(takes)


def _reply(reply: Message, task: Task) -> Reply:
    try:
        schemas.check(reply, "worker", "reply")
        if not math.isfinite(reply["seconds"]):
            raise ValueError("'seconds' must be finite")
    except (ValueError, OverflowError) as error:
        raise Broken(f"malformed reply ({error}): {reply!r:.200}") from error
    hunks = tuple(h and (int(h["offset"]), int(h["fuzz"])) for h in reply.get("hunks", ()))
    said = task.scratch.hide(str(reply.get("message", "")))
    repairs, code = tuple(reply.get("repairs", ())), reply.get("code", "")
    return Reply(reply["status"], float(reply["seconds"]), said, hunks, repairs, code)
