"""Bare clones of public repositories, kept in the cache. Nothing is ever checked out."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path

from .. import environments
from ..errors import HarnessError
from .repository import Repository


def default_base() -> str:
    """The address, or the folder, that holds each OWNER/NAME."""
    return os.environ.get("PUREPATCH_FIELD_BASE", "https://github.com")


def default_cache() -> Path:
    return Path(os.environ.get("PUREPATCH_FIELD_CACHE") or environments.cache_directory() / "field")


class Unavailable(HarnessError):
    """A repository or one of its commits cannot be had."""


class Clones:
    def __init__(self, base: str, cache: Path) -> None:
        self._base = os.path.abspath(base) if os.path.isdir(base) else base.rstrip("/")
        self._directory = cache / "clones"
        self.at = lru_cache(16)(self._at)

    def has(self, name: str) -> bool:
        return self._clone(name).exists()

    def _clone(self, name: str) -> Path:
        return self._directory / name.replace("/", "+")

    def _at(self, name: str, commit: str) -> Repository:
        """The repository OWNER/NAME, with `commit` as its base."""
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]* [0-9a-f]{7,64}", f"{name} {commit}"):
            raise Unavailable(f"expected OWNER/NAME and a commit's id, not {name!r} and {commit!r}")
        address, clone = f"{self._base}/{name}", self._clone(name)
        if not self.has(name):
            print(f"cloning {address}", file=sys.stderr)
            self._directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._directory) as stage:
                _git(address, "clone", "--bare", "--", address, f"{stage}/clone")
                os.rename(f"{stage}/clone", clone)
        if not Repository(clone, None).commit(commit):  # no branch leads to it
            _git(f"{commit} of {address}", "-C", str(clone), "fetch", "--", address, commit)
        return Repository(clone, commit)


def _git(wanted: str, *words: str) -> None:
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", *words], capture_output=True, text=True, env=env)
    if done.returncode:
        cause = done.stderr.rpartition("fatal: ")[2].partition("\n")[0]
        raise Unavailable(f"{wanted} cannot be had: {cause}")
