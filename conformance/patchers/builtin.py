"""The patchers that `--patcher` knows by name."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import purepatch

from .. import environments
from ..errors import HarnessError
from . import commands
from .base import Patcher
from .worker import Worker

OURS, OURS_GNU_MODE, GNU, GIT = "purepatch", "purepatch-gnu-mode", "gnu-patch", "git-apply"

_ADAPTERS = str(Path(__file__).with_name("adapters.py"))


@dataclass(frozen=True)
class Builtin:
    call: str  # how it is called, for `list` and the reports
    load: Callable[[str], Patcher]


def _engine(name: str) -> Patcher:
    parent = str(Path(purepatch.__file__).parent.parent)
    return Worker.meet(name, [sys.executable, "-I", _ADAPTERS, name, purepatch.__version__, parent])


def _peer(name: str) -> Patcher:
    package = name.removeprefix("pypi-")
    version = environments.PINS[package]
    try:
        python = environments.peer_python(package)
        return Worker.meet(name, [str(python), "-I", _ADAPTERS, name, version])
    except HarnessError as error:
        return Patcher(name, version, absent=str(error))


def _busybox(name: str) -> Patcher:
    try:
        return commands.busybox_patch(name, str(environments.busybox()))
    except environments.PeerAbsent as error:
        return Patcher(name, absent=str(error))


BUILTIN = {
    OURS: Builtin("apply_files, or apply_edit, with the case's fuzz", _engine),
    OURS_GNU_MODE: Builtin('apply_files(strip=1, mode="gnu") with the case\'s fuzz', _engine),
    GNU: Builtin("patch -p1 --force with the case's fuzz", commands.gnu_patch),
    GIT: Builtin("git apply", commands.git_apply),
    "git-apply-recount": Builtin(
        "git apply --recount", partial(commands.git_apply, flags=("--recount",))
    ),
    "swe-bench": Builtin(
        "git apply, then with --3way, then --reject, then patch --batch --forward --fuzz=5 -p1",
        commands.swe_bench,
    ),
    "busybox": Builtin("busybox patch -p1", _busybox),
    "pypi-purepatch": Builtin(
        "another author's package: apply_files with the case's fuzz, or apply_edit", _peer
    ),
    "mpatch": Builtin("apply_directory(atomic=True)", _peer),
    "patch-ng": Builtin("fromstring(...).apply", _peer),
    "whatthepatch": Builtin("parse_patch and apply_diff, on one file", _peer),
    "unipatch": Builtin("apply_patch, on one file", _peer),
    "apply-edit-block": Builtin("parse_blocks and apply_edits, on one file", _peer),
    "codex-apply-patch": Builtin("apply_patch", _peer),
    "openai-agents": Builtin("the sandbox tool's envelope parser, then apply_diff", _peer),
}


def load(name: str) -> Patcher:
    """A peer that cannot be had is absent. A missing reference tool is an error."""
    if name not in BUILTIN:
        raise HarnessError(f"no patcher is named {name!r}; there are {', '.join(BUILTIN)}")
    return BUILTIN[name].load(name)
