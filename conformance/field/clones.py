"""Bare clones of public repositories, kept in the cache. Nothing is ever checked out."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from ..errors import HarnessError
from ..logs.repository import Repository

# Where the repositories of SWE-bench's tasks are read, if not under their own names.
_MIRRORS = {
    "django/django": "swe-bench/django__django",
    "scikit-learn/scikit-learn": "swe-bench/scikit-learn__scikit-learn",
}


class Unavailable(HarnessError):
    """A repository or one of its commits cannot be had."""


class Clones:
    def __init__(self, base: str, directory: Path) -> None:
        self._base, self._directory = base.rstrip("/"), directory
        self.at = cache(self._at)

    def _at(self, name: str, commit: str) -> Repository:
        """The repository OWNER/NAME, with `commit` as its base."""
        address, clone = f"{self._base}/{name}", self._directory / name.replace("/", "+")
        if not clone.exists():
            print(f"cloning {address}", file=sys.stderr)
            self._directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._directory) as stage:
                _git(address, "clone", "--bare", "--", address, f"{stage}/clone")
                os.rename(f"{stage}/clone", clone)
        if not Repository(clone, None).commit(commit):  # no branch leads to it
            _git(f"{commit} of {address}", "-C", str(clone), "fetch", "--", address, commit)
        return Repository(clone, commit)

    def of_task(self, task: str) -> Repository | None:
        """The repository at the base commit of a SWE-bench task, if the recipe covers it."""
        name = task.rpartition("-")[0].replace("__", "/")
        if task not in _base_commits():
            return None
        return self.at(_MIRRORS.get(name, name), _base_commits()[task])


@cache
def _base_commits() -> dict[str, str]:
    """Of the tasks in SWE-bench Lite and Verified (Jimenez et al.)."""
    words = Path(__file__).with_name("tasks.txt").read_text().split()
    return dict(zip(words[::2], words[1::2], strict=True))


def _git(wanted: str, *words: str) -> None:
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", *words], capture_output=True, text=True, env=env)
    if done.returncode:
        raise Unavailable(f"{wanted} cannot be had: {done.stderr.strip().splitlines()[-1]}")
