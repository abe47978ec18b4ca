"""What the handlers share: a root, its settings, a memory, and the way from a call to an answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from threading import RLock
from typing import Any

from .. import PatchError
from .._plan import Check, Options, Root, absolute_root
from .._text import clipped
from ._display import NO_LIMIT, cut
from ._history import History
from ._job import Job, Refused
from ._result import ToolResult
from ._seen import Seen

_MIN_CHARACTERS, MAX_CHARACTERS = 500, 16_000


class Handler:
    """Serves one conversation, a call at a time. It can be pickled and copied."""

    _can_undo = False

    def __init__(
        self,
        root: Root,
        *,
        check: Check | None = None,
        overwrite: bool = False,
        encoding: str = "utf-8",
        seen_as: str | None = None,
        refuse: Iterable[str] = (),
        max_characters: int | None = MAX_CHARACTERS,
    ) -> None:
        is_enough = isinstance(max_characters, int) and max_characters >= _MIN_CHARACTERS
        if not (is_enough or max_characters is None):
            raise PatchError(f"max_characters must be {_MIN_CHARACTERS} or more, or None")
        if not isinstance(root, Mapping):
            root = absolute_root(root)
            if not os.path.isdir(root):
                raise PatchError(f"{root} is not a directory")
        self._root = root
        self._options = Options(
            check=check, overwrite=overwrite, encoding=encoding, seen_as=seen_as, refuse=refuse
        )
        self._limit = max_characters or NO_LIMIT
        self._seen = Seen()
        self._history = History() if self._can_undo else None
        self._lock = RLock()  # a `check` may call its own handler

    def _answer(self, serve: Callable[[Job], str], **settings: object) -> ToolResult:
        """Never raises for a bad call. `settings` are options for this call alone."""
        options = self._options.but(**settings) if settings else self._options
        job, code = Job(self._root, options, self._seen, self._history, self._limit), None
        try:
            with self._lock, job.tree:
                text = serve(job)
        except Refused:
            text, code = _explained(job)
        except PatchError as error:
            text, code = _about(job.name, str(error)), error.code
        if job.report is None:  # a report has them itself
            text = "\n".join([*warning_lines(job.tree.warnings), text])
        return ToolResult(cut(text, self._limit), code is not None, code=code, report=job.report)

    def _refusal(self, error: PatchError) -> ToolResult:
        return ToolResult(cut(str(error), self._limit), True, code=error.code)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            memory = deepcopy({"_seen": self._seen, "_history": self._history})
        return vars(self) | memory | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())


def _explained(job: Job) -> tuple[str, str]:
    """A call that makes one change to one file needs no table of files and hunks."""
    assert job.report
    files = job.report.files
    error = next(file.error for file in files if file.error)
    if job.name is None or len(files) > 1 or len(files[0].hunks) > 1:
        return job.summary(), error.code
    lines = [_about(job.name, error.reason), *warning_lines(job.report.warnings)]
    return "\n".join(lines), error.code


def _about(name: str | None, reason: str) -> str:
    return reason if name is None else f"{clipped(name) or '(no file name)'}: {reason}"


def warning_lines(warnings: list[str]) -> list[str]:
    return [f"warning: {warning}" for warning in warnings]
