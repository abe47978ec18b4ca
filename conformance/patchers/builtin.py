"""The patchers that `--patcher` knows by name."""

from __future__ import annotations

import shlex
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
from .calls import EditListWorker
from .mcp_server import McpServer
from .worker import Worker

OURS, OURS_GNU_MODE, GNU, GIT = "purepatch", "purepatch-gnu-mode", "gnu-patch", "git-apply"
GNU_FORCED = "gnu-patch-force"

_HERE = Path(__file__).parent
_SERVING = str(_HERE / "serving.py")
_PACKAGES = {
    "pypi-purepatch": "purepatch",
    "aider": "aider-chat",
    "openhands": "openhands-tools",
    "hermes": "hermes-agent",
    "jsdiff": "diff",
    "gemini": "@google/gemini-cli-core",
    "pi": "@earendil-works/pi-coding-agent",
    "cline": "@cline/core",
    "mcp-filesystem": "@modelcontextprotocol/server-filesystem",
}
# A peer gets no key, proxy or setting of the user's, and is told to send and fetch nothing.
PEER_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "AIDER_ANALYTICS": "false",
    "GEMINI_TELEMETRY_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "PI_OFFLINE": "1",
    "PI_TELEMETRY": "0",
}


@dataclass(frozen=True)
class Builtin:
    call: str  # how it is called, for `list` and the reports
    load: Callable[[str], Patcher]
    note: str = ""  # what a reader of its figures should know


def package_of(name: str) -> str:
    """A peer's name on PyPI or npm."""
    return _PACKAGES.get(name, name)


def _engine(name: str) -> Patcher:
    parent = str(Path(purepatch.__file__).parent.parent)
    return Worker.meet(name, [sys.executable, "-I", _SERVING, name, purepatch.__version__, parent])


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
    return Worker.meet(name, [str(python), "-I", _SERVING, name, version], PEER_ENVIRONMENT)


def _on_node(script: str, kind: type[Worker] = Worker) -> Callable[[str], Patcher]:
    def load(name: str) -> Patcher:
        package = package_of(name)
        folder, version = (
            environments.node_modules(package) / package,
            environments.NPM_PINS[package],
        )
        node: list[object] = [environments.node(package)]
        if package != "diff":  # or they reserve gigabytes of addresses, and fail under `ulimit -v`
            node.append("--disable-wasm-trap-handler")
        argv = *node, _HERE / script, folder, version, name
        return kind.meet(name, [*map(str, argv)], PEER_ENVIRONMENT)

    return _optional(load)


@_optional
def _mcp_filesystem(name: str) -> Patcher:
    package = package_of(name)
    server = environments.node_modules(package) / ".bin" / "mcp-server-filesystem"
    line = f"exec {shlex.join([str(environments.node(package)), str(server)])} {{root}}"
    version = environments.NPM_PINS[package]
    return McpServer(name, version, line=line, env=PEER_ENVIRONMENT, is_stateless=True).meet()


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


_RESPELLED = "A JSON call is given to it under its own argument names."

BUILTIN = {
    OURS: Builtin("apply_files or apply_edit", _engine),
    OURS_GNU_MODE: Builtin('apply_files(strip=1, mode="gnu")', _engine),
    GNU: Builtin(
        "patch -p1 --batch --forward",
        commands.gnu_patch,
        f"That is how a careful script runs it. In the gate, it is run as {GNU_FORCED}.",
    ),
    GNU_FORCED: Builtin(
        "patch -p1 --force",
        partial(commands.gnu_patch, asking=("--force",)),
        "--force switches off its check for a patch that is already applied. This is the "
        'reference for mode="gnu".',
    ),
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
        "SWE-bench's chain of git apply and patch",
        commands.swe_bench,
        "It tries git apply, then with --3way, then with --reject, then patch --batch --forward "
        "--fuzz=5 -p1, with a reset before each. If all fail, the patch counts as applied when "
        "git apply --check --reverse passes.",
    ),
    "busybox": Builtin("busybox patch -p1", _busybox),
    "pypi-purepatch": Builtin("another author's apply_files or apply_edit", _peer),
    "mpatch": Builtin("parse_auto, then apply_patches_to_dir(atomic=True)", _peer),
    "jsdiff": Builtin(
        "parsePatch, then applyPatch",
        _on_node("jsdiff.cjs"),
        "It leaves files to its caller. Ours carries out git's renames, copies and modes as its "
        "README shows, keeps inside the tree, and writes only if every hunk fits.",
    ),
    "patch-fixer": Builtin(
        "fix_patch, then git apply",
        _peer,
        "Its output is given the final newline that git needs.",
    ),
    "patch-ng": Builtin("fromstring(...).apply", _peer),
    "whatthepatch": Builtin(
        "parse_patch and apply_diff, on one file",
        _peer,
        "It returns bare lines, which are given the file's own endings.",
    ),
    "unipatch": Builtin("apply_patch, on one file", _peer),
    "apply-edit-block": Builtin("parse_blocks and apply_edits, on one file", _peer),
    "aider": Builtin(
        "its coder's get_edits, then apply_edits",
        _peer,
        "The tree's files are in the chat, and it reads and writes them itself, in text mode. It "
        "keeps the blocks that fit when another fails. It is given whole files in fences, "
        "as it asks for them, and none in tags.",
    ),
    "openhands": Builtin("its file_editor and apply_patch tools", _peer),
    "gemini": Builtin(
        "Gemini CLI's replace tool",
        _on_node("editors.cjs"),
        "The product can also ask a model to mend an edit that misses. That is left out.",
    ),
    "pi": Builtin(
        "its edit tool",
        _on_node("editors.cjs", EditListWorker),
        f"{_RESPELLED} It matches each edit of a call against the file as it was before the call.",
    ),
    "cline": Builtin("its editor and apply_patch tools", _on_node("editors.cjs")),
    "hermes": Builtin("its patch tool, without linters", _peer),
    "deepagents": Builtin("FilesystemBackend.edit", _peer),
    "gptme": Builtin(
        "its patch tool, on one file",
        _peer,
        "Each edit is given to it between its own markers, ORIGINAL and UPDATED.",
    ),
    "mcp-filesystem": Builtin("the reference MCP server's edit_file", _mcp_filesystem, _RESPELLED),
    "codex": Builtin("Codex's own program, as apply_patch", _codex),
    "codex-apply-patch": Builtin(
        "apply_patch",
        _peer,
        "This package on PyPI is a fork of Codex's code. Codex itself is codex.",
    ),
    "openai-agents": Builtin(
        "its patch parser, then apply_diff",
        _peer,
        "It leaves files to its caller. Ours keeps inside the tree, and writes only if all fits.",
    ),
}


def load(name: str) -> Patcher:
    """A peer that cannot be had is absent. A missing reference tool is an error."""
    if name not in BUILTIN:
        raise HarnessError(f"no patcher is named {name!r}; there are {', '.join(BUILTIN)}")
    return BUILTIN[name].load(name)


def load_for_gate(name: str) -> Patcher:
    """The gate holds mode="gnu" to a GNU patch that tries every hunk, as mode="gnu" does."""
    return BUILTIN[GNU_FORCED].load(name) if name == GNU else load(name)
