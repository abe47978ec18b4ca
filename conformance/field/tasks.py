"""The repositories and base commits of SWE-bench's tasks (Jimenez et al.).

tasks.txt lists those of SWE-bench Lite and Verified, less matplotlib's.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

from ..logs.clones import Clones
from ..logs.repository import Repository

# The repositories that are read from SWE-bench's own copies.
_MIRRORS = {
    "django/django": "swe-bench/django__django",
    "scikit-learn/scikit-learn": "swe-bench/scikit-learn__scikit-learn",
}


def repository_of(task: str, clones: Clones) -> Repository | None:
    """With the task's commit as its base. None if the task is not listed."""
    if task not in _base_commits():
        return None
    name = task.rpartition("-")[0].replace("__", "/")
    return clones.at(_MIRRORS.get(name, name), _base_commits()[task])


@cache
def _base_commits() -> dict[str, str]:
    words = Path(__file__).with_name("tasks.txt").read_text().split()
    return dict(zip(words[::2], words[1::2], strict=True))
