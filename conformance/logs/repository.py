"""The files of a git repository at a commit, for logs that lack them."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..errors import HarnessError


@dataclass(frozen=True)
class Origin:
    """Where the files that a log lacks come from."""

    repository: Repository | None = None
    # The repository of a SWE-bench task, with the task's commit as its base.
    of_task: Callable[[str], Repository | None] | None = None


class Repository:
    def __init__(self, directory: Path, base: str | None) -> None:
        self._directory = directory
        if not directory.is_dir() or self._git("rev-parse", "--git-dir") is None:
            raise HarnessError(f"{directory} is not a git repository")
        self.base = None if base is None else self._resolve(base)
        if base is not None and self.base is None:
            raise HarnessError(f"{directory} has no commit {base!r}")
        self._blobs = lru_cache(4)(self._list)

    def commit(self, logged: object) -> str | None:
        """A commit that a log names by its id, if it is here."""
        is_id = isinstance(logged, str) and re.fullmatch(r"[0-9a-f]{7,64}", logged)
        return self._resolve(str(logged)) if is_id else None

    def has(self, commit: str, path: str) -> bool:
        return path in self._blobs(commit)

    def read(self, commit: str, path: str) -> bytes | None:
        blob = self._blobs(commit).get(path)
        return self._git("cat-file", "blob", blob) if blob else None

    def at(self, commit: str) -> Repository:
        return Repository(self._directory, commit)

    def file(self, path: str) -> bytes | None:
        """At the base."""
        return self._git("cat-file", "blob", f"{self.base}:{path}")

    def contents(self, path: str) -> bytes:
        if (data := self.file(path)) is None:
            raise HarnessError(f"{self._directory} lacks {path}")
        return data

    def matching(self, pattern: str) -> list[str]:
        """The paths at the base that match a regular expression."""
        return [path for path in self._blobs(str(self.base)) if re.fullmatch(pattern, path)]

    def _list(self, commit: str) -> dict[str, str]:
        listing = self._git("ls-tree", "-r", "-z", "--full-tree", commit) or b""
        entries = re.findall(rb"(?:^|\0)100\d+ blob (\w+)\t([^\0]+)", listing)
        return {os.fsdecode(path): blob.decode() for blob, path in entries}

    def _resolve(self, name: str) -> str | None:
        found = self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return found.decode().strip() if found else None

    def _git(self, *words: str) -> bytes | None:
        env = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
        done = subprocess.run(
            ["git", "-C", self._directory, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=env,
        )
        return None if done.returncode else done.stdout
