"""Reads a case's JSON call, so that a tool can be given it under its own argument names.

A model is shown a tool's schema and uses its names. The corpus spells calls in many tools' ways.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .base import Reply, Task
from .worker import Worker

_SPELLINGS = {
    "path": re.compile(r"(file_?)?path|file(_?name)?", re.IGNORECASE),
    "old": re.compile(r"old_?(text|string|str)?|search", re.IGNORECASE),
    "new": re.compile(r"new_?(text|string|str)?|replace", re.IGNORECASE),
    "all": re.compile(r"(replace_?)?all", re.IGNORECASE),
    "edits": re.compile("edits"),
}


@dataclass(frozen=True)
class Replacement:
    old: str
    new: str
    all: bool


@dataclass(frozen=True)
class Call:
    path: str
    edits: list[Replacement]


class EditListWorker(Worker):
    """A worker whose input is a `Call` as JSON."""

    def apply(self, task: Task) -> Reply:
        if isinstance(call := call_of(task), Reply):
            return call
        Path(task.scratch.input).write_text(json.dumps(asdict(call)))
        return super().apply(task)


def spelled(names: Iterable[str]) -> dict[str, str]:
    """Which of `names` stands for the path, the old text and so on."""
    return {
        meaning: name
        for name in names
        for meaning, spelling in _SPELLINGS.items()
        if spelling.fullmatch(name)
    }


def call_of(task: Task) -> Call | Reply:
    """The one call that makes the task's edits, or the reply if there is none."""
    try:
        given = json.loads(Path(task.scratch.input).read_bytes())
        calls = [_call(each) for each in (given if isinstance(given, list) else [given])]
    except ValueError as error:
        return Reply("refused", message=f"the arguments are not JSON: {error}")
    except (KeyError, TypeError, AttributeError):
        return Reply("unsupported")
    if len({call.path for call in calls}) != 1:
        return Reply("unsupported")
    return Call(calls[0].path, [edit for call in calls for edit in call.edits])


def _call(given: dict[str, Any]) -> Call:
    arguments = _by_meaning(given)
    edits = arguments.get("edits", [given])
    listed = map(_by_meaning, json.loads(edits) if isinstance(edits, str) else edits)
    call = Call(
        arguments["path"], [Replacement(e["old"], e["new"], e.get("all", False)) for e in listed]
    )
    texts = [call.path, *(text for edit in call.edits for text in (edit.old, edit.new))]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("no tool's schema allows this")
    return call


def _by_meaning(given: dict[str, Any]) -> dict[str, Any]:
    return {meaning: given[name] for meaning, name in spelled(given).items()}
