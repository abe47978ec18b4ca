"""How purepatch and each peer on PyPI are called.

This package runs in the peer's own environment, so it imports nothing from the harness. Each
adapter makes the calls that its peer's documentation shows, with the defaults.
"""

from __future__ import annotations

import os
import socket
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from . import agents, libraries
from .job import Adapter, Answer, answer
from .job import Job as Job

ADAPTERS: dict[str, Callable[[], Adapter]] = {
    "purepatch": partial(libraries.purepatch, "careful"),
    "purepatch-gnu-mode": partial(libraries.purepatch, "gnu"),
    "pypi-purepatch": libraries.pypi_purepatch,
    "mpatch": libraries.mpatch,
    "patch-ng": libraries.patch_ng,
    "whatthepatch": libraries.whatthepatch,
    "unipatch": libraries.unipatch,
    "apply-edit-block": libraries.apply_edit_block,
    "codex-apply-patch": libraries.codex_apply_patch,
    "patch-fixer": libraries.patch_fixer,
    "openai-agents": agents.openai_agents,
    "aider": agents.aider,
    "openhands": agents.openhands,
    "hermes": agents.hermes,
    "deepagents": agents.deepagents,
    "gptme": agents.gptme,
}


def attempt(adapter: Adapter, request: dict[str, Any]) -> Answer:
    data = Path(request["input"]).read_bytes()
    job = Job(request["root"], data, *(request[k] for k in ("format", "reverse", "fuzz", "path")))
    os.chdir(job.root)
    try:
        reply = adapter.apply(job)
    except adapter.refusals as error:
        reply = answer(False, str(error))
    return {"seconds": time.perf_counter() - job.started} | reply


def _offline(*_: object, **__: object) -> NoReturn:
    """Some peers fetch a list of models as they start, and have no setting to stop it."""
    raise OSError("a peer runs offline")


def start(name: str, version: str, *import_from: str) -> tuple[Answer, Callable[[Answer], Answer]]:
    sys.path[:0] = import_from
    socket.getaddrinfo = _offline
    adapter = ADAPTERS[name]()
    return {"version": version, "takes": adapter.takes.split()}, partial(attempt, adapter)
