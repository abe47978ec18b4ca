"""What a patcher is given and what it answers. It never sees a case, so never its result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

from ..case import Format
from ..scratch import Scratch

FORMATS: tuple[str, ...] = get_args(Format)
# What a patcher can declare: the formats, applying backwards, and being limited to one text.
ABILITIES = (*FORMATS, "reverse", "single-file")

Status = Literal["applied", "refused", "crashed", "timeout", "unsupported"]
# Where a hunk went, as (offset, fuzz), or None if it failed.
Placement = tuple[int, int] | None


@dataclass(frozen=True)
class Task:
    scratch: Scratch
    format: Format
    reverse: bool
    fuzz: int
    path: str | None  # the file to edit, for a single-file patcher
    timeout: float


@dataclass(frozen=True)
class Reply:
    status: Status
    seconds: float | None = None
    message: str = ""
    hunks: tuple[Placement, ...] = ()


@dataclass
class Patcher:
    """On its own, a patcher that is absent: it takes nothing."""

    name: str
    version: str = ""
    takes: frozenset[str] = frozenset()
    spawned: bool = False
    absent: str = ""  # why it is

    def apply(self, task: Task) -> Reply:
        return Reply("unsupported")

    def close(self) -> None:
        """End whatever process it keeps."""
