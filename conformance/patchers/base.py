"""What a patcher is given and what it answers. It never sees a case, so never its result."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, get_args

from ..case import Case, Format
from ..scratch import Scratch

FORMATS: tuple[str, ...] = get_args(Format)
# What a patcher can declare: the formats, applying backwards, and two limits.
ABILITIES = (*FORMATS, "reverse", "single-file", "no-git-extensions")

# What git's format says and a plain diff cannot. An `index` line or a plain new file is not that.
_GIT_EXTENSIONS = (
    rb"(rename|copy) from ",
    rb"old mode \d|new file mode 100755",
    rb"GIT binary patch|Binary files ",
    rb"diff --(cc|combined) ",
    rb'diff --git .*"',  # a quoted name
    rb"(\w+ file mode|index \S+) 1[26]0000",  # a symlink or a submodule
    rb"\w+ file mode \d+\r?\n(?!(index .*\n)?--- )",  # an empty file
)
_GIT_EXTENSION = re.compile(rb"(?m)^(%b)" % b"|".join(_GIT_EXTENSIONS))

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
    repairs: tuple[str, ...] = ()  # what it forgave in the edit, in its own words
    code: str = ""  # its own word for the kind of refusal


@dataclass
class Patcher:
    """On its own, a patcher that is absent: it takes nothing."""

    name: str
    version: str = ""
    takes: frozenset[str] = frozenset()
    spawned: bool = False
    absent: str = ""  # why it is

    def accepts(self, case: Case) -> bool:
        """Whether it has declared all that the case needs, `single-file` aside."""
        needs = {case.format, "reverse"} if case.reverse else {case.format}
        if case.format == "unified" and "no-git-extensions" in self.takes:
            return needs <= self.takes and not _GIT_EXTENSION.search(case.patch)
        return needs <= self.takes

    def apply(self, task: Task) -> Reply:
        return Reply("unsupported")

    def close(self) -> None:
        """End whatever process it keeps."""
