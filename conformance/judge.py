"""Gives one case to one patcher, and judges what it claimed against the bytes it left."""

from __future__ import annotations

import json
import os
import re
from dataclasses import asdict, dataclass
from typing import Literal, get_args

from .case import Case, Tree
from .patchers.base import Patcher, Reply, Task
from .scratch import scratch_with

Outcome = Literal[
    "right", "refused", "wrong", "partial", "crashed", "timeout", "unsupported", "unjudged"
]
OUTCOMES: tuple[str, ...] = get_args(Outcome)
_FILE_HEADERS = (re.compile(rb"(?m)^diff .*"), re.compile(rb"(?m)^--- .*\n\+\+\+ .*"))


@dataclass(frozen=True)
class Attempt:
    reply: Reply
    tree: Tree
    outcome: Outcome

    @property
    def applied(self) -> bool:
        return self.reply.status == "applied"


def attempt(case: Case, patcher: Patcher, timeout: float) -> Attempt:
    single_file = "single-file" in patcher.takes
    path = _only_target(case) if single_file else None
    if not patcher.accepts(case) or (single_file and path is None):
        return Attempt(Reply("unsupported"), case.before, "unsupported")

    with scratch_with(case.before, input_of(case)) as scratch:
        reply = patcher.apply(Task(scratch, case.format, case.reverse, case.fuzz, path, timeout))
        files = (*case.before.values(), *(case.after or {}).values())
        tree = scratch.read(len(case.patch) + sum(len(file.data) for file in files))
    if patcher.spawned:
        tree = {name: file for name, file in tree.items() if not _is_leftover(name, case)}
    return Attempt(reply, tree, _outcome(case, reply, tree))


def input_of(case: Case) -> bytes:
    """What a patcher reads: the patch, or a str_replace call as JSON."""
    return json.dumps(asdict(case.edit)).encode() if case.edit else case.patch


def _outcome(case: Case, reply: Reply, tree: Tree) -> Outcome:
    if reply.status == "crashed" or reply.status == "timeout":
        return reply.status
    if reply.status == "applied":
        if case.basis == "unjudged":
            return "unjudged"
        return "right" if tree == case.after else "wrong"
    if tree != case.before:
        return "partial"
    if reply.status == "unsupported":
        return "unsupported"
    if case.basis == "unjudged":
        return "unjudged"
    return "right" if case.after is None or case.may_refuse else "refused"


def _is_leftover(name: str, case: Case) -> bool:
    """Backups and rejects are how patch commands report; they are not part of the edit."""
    return (
        name.endswith((".orig", ".rej"))
        and not name.startswith("../")
        and name not in case.before
        and name not in (case.after or {})
    )


def _only_target(case: Case) -> str | None:
    """The file, if the case is about the content of one existing file and nothing else."""
    before, after = case.before, case.after
    if case.edit:
        names = [case.edit.path]
    elif after is not None and after != before:
        names = [name for name in {*before, *after} if before.get(name) != after.get(name)]
    elif any(len(set(header.findall(case.patch))) > 1 for header in _FILE_HEADERS):
        return None
    elif len(before) > 1:
        names = [name for name in before if os.fsencode(name) in case.patch]
    else:
        names = list(before)
    if len(names) != 1:
        return None
    old, new = before.get(names[0]), (before if after is None else after).get(names[0])
    return names[0] if old and new and old.kind == new.kind != "symlink" else None
