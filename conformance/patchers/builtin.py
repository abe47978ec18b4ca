"""The patchers that `--patcher` knows by name."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import purepatch

from .. import environments, programs
from ..errors import HarnessError
from . import commands
from .base import Patcher
from .worker import Worker

OURS, OURS_GNU_MODE, GNU, GIT = "purepatch", "purepatch-gnu-mode", "gnu-patch", "git-apply"

_ADAPTERS = str(Path(__file__).with_name("adapters.py"))
_JSDIFF = str(Path(__file__).with_name("jsdiff.cjs"))
_PACKAGES = {"pypi-purepatch": "purepatch", "aider": "aider-chat", "openhands": "openhands-tools"}
# A peer gets no key, proxy or setting of the user's. aider's litellm would fetch a price list.
PEER_ENVIRONMENT = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class Builtin:
    call: str  # how it is called, for `list` and the reports
    load: Callable[[str], Patcher]
    note: str = ""  # what a reader of its figures should know


def package_of(name: str) -> str:
    """A peer's name on PyPI."""
    return _PACKAGES.get(name, name)


def _engine(name: str) -> Patcher:
    parent = str(Path(purepatch.__file__).parent.parent)
    return Worker.meet(name, [sys.executable, "-I", _ADAPTERS, name, purepatch.__version__, parent])


def _optional(load: Callable[[str], Patcher]) -> Callable[[str], Patcher]:
    def load_or_excuse(name: str) -> Patcher:
        try:
            return load(name)
        except HarnessError as error:
            return Patcher(name, absent=str(error))

    return load_or_excuse


@_optional
def _peer(name: str) -> Patcher:
    package = package_of(name)
    python, version = environments.peer_python(package), environments.PINS[package]
    return Worker.meet(name, [str(python), "-I", _ADAPTERS, name, version], PEER_ENVIRONMENT)


@_optional
def _jsdiff(name: str) -> Patcher:
    package, version = environments.node_modules("diff") / "diff", environments.NPM_PINS["diff"]
    return Worker.meet(name, ["node", _JSDIFF, str(package), version], PEER_ENVIRONMENT)


@_optional
def _codex(name: str) -> Patcher:
    program, version = environments.codex(), environments.NPM_PINS["@openai/codex"]
    return commands.Codex(name, version, frozenset({"v4a"}), argv=(str(program),))


@_optional
def _busybox(name: str) -> Patcher:
    return commands.busybox_patch(name, str(programs.provide("busybox")))


def _git_apply_with(flags: str, note: str = "") -> Builtin:
    load = partial(commands.git_apply, flags=tuple(flags.split()))
    return Builtin(f"git apply {flags}", load, note)


BUILTIN = {
    OURS: Builtin("apply_files, or apply_edit, with the case's fuzz", _engine),
    OURS_GNU_MODE: Builtin('apply_files(strip=1, mode="gnu") with the case\'s fuzz', _engine),
    GNU: Builtin("patch -p1 --force with the case's fuzz", commands.gnu_patch),
    GIT: Builtin("git apply", commands.git_apply),
    "git-apply-recount": _git_apply_with(
        "--recount",
        "It mends wrong counts, but refuses sound patches that plain git apply takes: with the "
        "counts ignored, a hunk runs on into whatever could be a line of it. That is the next "
        "file's --- and +++ lines, where no diff line comes between, or a blank line or a list "
        "after the patch.",
    ),
    "git-apply-loose": _git_apply_with("--ignore-whitespace -C1 --unidiff-zero"),
    "swe-bench": Builtin(
        "git apply, then with --3way, then --reject, then patch --batch --forward --fuzz=5 -p1, "
        "with a reset before each; last, git apply --check --reverse",
        commands.swe_bench,
    ),
    "busybox": Builtin("busybox patch -p1", _busybox),
    "pypi-purepatch": Builtin(
        "another author's package: apply_files with the case's fuzz, or apply_edit", _peer
    ),
    "mpatch": Builtin("parse_auto, then apply_patches_to_dir(atomic=True)", _peer),
    "jsdiff": Builtin(
        "parsePatch, then applyPatch on each file",
        _jsdiff,
        "It takes no git extensions, so is not given the cases that use them.",
    ),
    "patch-ng": Builtin("fromstring(...).apply", _peer),
    "whatthepatch": Builtin("parse_patch and apply_diff, on one file", _peer),
    "unipatch": Builtin("apply_patch, on one file", _peer),
    "apply-edit-block": Builtin("parse_blocks and apply_edits, on one file", _peer),
    "aider": Builtin(
        "find_original_update_blocks, then do_replace",
        _peer,
        "Here it writes only if every block fits; aider's own command keeps those that do.",
    ),
    "openhands": Builtin("the editor's str_replace", _peer),
    "codex": Builtin("Codex's own program, as apply_patch", _codex),
    "codex-apply-patch": Builtin(
        "apply_patch",
        _peer,
        "This package on PyPI is a fork of Codex's code. Codex itself is codex.",
    ),
    "openai-agents": Builtin("the sandbox tool's envelope parser, then apply_diff", _peer),
}


def load(name: str) -> Patcher:
    """A peer that cannot be had is absent. A missing reference tool is an error."""
    if name not in BUILTIN:
        raise HarnessError(f"no patcher is named {name!r}; there are {', '.join(BUILTIN)}")
    return BUILTIN[name].load(name)
