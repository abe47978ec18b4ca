"""What an adapter is given and answers, and its reading and writing of files, byte for byte."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Answer = dict[str, Any]
UNSUPPORTED: Answer = {"status": "unsupported"}


@dataclass
class Job:
    root: str
    data: bytes
    format: str
    reverse: bool
    fuzz: int
    path: str
    started: float = field(default_factory=time.perf_counter)  # reset to leave set-up untimed

    @property
    def text(self) -> str:
        return self.data.decode("utf-8", "surrogateescape")

    @property
    def edit(self) -> Any:
        """A str_replace call: `path`, `old`, `new` and `all`."""
        return json.loads(self.data)


@dataclass
class Adapter:
    takes: str
    apply: Callable[[Job], Answer]
    refusals: tuple[type[Exception], ...] = ()  # any other exception is a crash


def read(path: str) -> str:
    return Path(path).read_bytes().decode("utf-8", "surrogateescape")


def write(path: str, text: str) -> None:
    Path(path).write_bytes(text.encode("utf-8", "surrogateescape"))


def answer(applied: object, message: str = "") -> Answer:
    return {"status": "applied" if applied else "refused", "message": message}
