"""What the handlers share: a root, its settings, a memory, and the way from a call to an answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import partial
from threading import RLock
from typing import Any

from .. import ApplyReport, FilePatch, PatchError
from .._plan import Check, Entry, Options, Root, Transaction, absolute_root
from .._text import clipped
from ._display import NO_LIMIT, cut
from ._memory import Change, History, Seen
from ._result import ToolResult
from ._stale import CHANGED_SINCE, Stale

_MIN_CHARACTERS, MAX_CHARACTERS = 500, 16_000


class Refused(Exception):
    """The engine has refused the edit, and the job's report says why."""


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
        if not isinstance(root, Mapping) and not os.path.isdir(root := absolute_root(root)):
            raise PatchError(f"{root} is not a directory")
        self._root = root
        self._options = Options(
            check=check, overwrite=overwrite, encoding=encoding, seen_as=seen_as, refuse=refuse
        )
        self._limit = max_characters or NO_LIMIT
        self._seen, self._history = Seen(), History()
        self._lock = RLock()  # a `check` may call its own handler

    def _answer(self, serve: Callable[..., str], *arguments: object) -> ToolResult:
        """`serve` gets a job and the `arguments`. This never raises for a bad call."""
        job, code = Job(self), None
        try:
            with self._lock:
                text = serve(job, *arguments)
        except Refused:
            text, code = job.refusal()
        except PatchError as error:
            text, code = job.about(str(error)), error.code
        if job.report is None:  # a report has them itself
            text = "".join([f"warning: {each}\n" for each in job.tree_warnings]) + text
        return ToolResult(cut(text, self._limit), code is not None, code=code, report=job.report)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            memory = deepcopy({"_seen": self._seen, "_history": self._history})
        return vars(self) | memory | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())


class Job:
    """One call while it is served, and its one way to the engine: the `tree` that it opens.

    A `name` is a file as the model spelled it, and a `path` is where that is in the tree.
    """

    tree: Transaction
    tree_warnings: Iterable[str] = ()
    report: ApplyReport | None = None
    name: str | None = None  # of the file that the call is about, for its errors
    _prefix = ""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self.seen, self.history = handler._seen, handler._history
        self.limit = handler._limit  # of the characters in the answer
        self.options = handler._options
        # Each file is judged once, since a patch's later entries find it changed by the earlier.
        self._stale: dict[str, Stale | None] = {}

    def open(self, **settings: object) -> Transaction:
        """`settings` are options for this call alone."""
        self.options = self.options.but(base=partial(_base, self.seen, self._stale), **settings)
        self.tree = Transaction(self._handler._root, self.options)
        self.tree_warnings = self.tree.warnings
        return self.tree

    def spell_like(self, *names: str | None) -> None:
        """If one of the model's `names` starts with `seen_as`, so will the paths in the answer."""
        if self.options.seen_as is not None:
            prefix = self.options.seen_as.rstrip("/") + "/"
            if any(f"{name}/".startswith(prefix) for name in names):
                self._prefix = prefix

    def spelled(self, path: str) -> str:
        return path if path[:1] in "/" else self._prefix + path

    def text_of(self, entry: Entry | None) -> str:
        return entry.text(self.options.encoding) if entry else ""

    def commit(self, format: str = "", is_undo: bool = False) -> ApplyReport:
        """Makes all that was added, or raises `Refused`."""
        changes, step = self.tree.changes(), {}
        if not changes and all(each.action == "patched" for each in self.tree.results):
            raise PatchError("the edit changes nothing: the file would be as it is", code="no-edit")
        kept = {new.origin for _, new in changes.values() if new}
        for path, (old, new) in changes.items():
            if old and path not in self._stale:
                self._stale[path] = self.seen.staleness(path, self.text_of(old))
            if (stale := self._stale.get(path)) and path not in kept and not is_undo:
                if error := stale.blind_removal(self.text_of(old)):
                    self.tree.refuse(path, error)
            if self._handler._can_undo and not is_undo:
                step[path] = Change(self.tree, path, old, new)
        self.report = report = self.tree.commit(format)
        self._warn(report)
        if not report.ok:
            raise Refused
        for path, (_, new) in () if self.options.dry_run else changes.items():
            source, text = (new and new.origin) or "", self.text_of(new)
            if stale := self._stale.get(source) if source in changes else None:
                stale.follow_edit(self.text_of(changes[source][0]), text)
            self.seen.keep(path, text if new and not new.is_directory else None, stale)
        if step:
            self.history.add(step)
        return report

    def _warn(self, report: ApplyReport) -> None:
        warnings = []
        for file in report.files:
            if stale := self._stale.get(file.old_path or file.path):
                code = file.error and file.error.code
                stale.has_conflicted |= code == "conflict"
                is_told = stale.is_warned or code == "stale"
                if not (is_told or file.action in ("deleted", "created")):
                    warnings.append(f"{self.spelled(file.path)}: {CHANGED_SINCE}")
                stale.is_warned |= report.ok and not self.options.dry_run
        if self._prefix:  # the report words its own warnings once, so that is done the model's way
            self.summary()
        report.warnings[:0] = warnings

    def summary(self) -> str:
        """The report in words, with paths as the model spells them."""
        paths = {file: (file.path, file.old_path) for file in self.tree.results}
        for file, (path, old_path) in paths.items():
            file.path, file.old_path = self.spelled(path), old_path and self.spelled(old_path)
        text = str(self.report)
        for file, both in paths.items():
            file.path, file.old_path = both
        return text

    def refusal(self) -> tuple[str, str]:
        """The words and the code. One change to one file needs no table of files and hunks."""
        files = self.tree.results
        error = next(file.error for file in files if file.error)
        if self.name is None or len(files) > 1 or len(files[0].hunks) > 1:
            return self.summary(), error.code
        return self.with_warnings(self.about(error.reason)), error.code

    def about(self, reason: str) -> str:
        if self.name is None:
            return reason
        return f"{clipped(self.name) or '(no file name)'}: {reason}"

    def with_warnings(self, text: str) -> str:
        assert self.report
        return text + "".join([f"\nwarning: {each}" for each in self.report.warnings])


def _base(
    seen: Seen, judged: dict[str, Stale | None], path: str, file: FilePatch, text: str
) -> str | None:
    if path not in judged:
        judged[path] = seen.staleness(path, text)
    return stale.base_for(path, file, text) if (stale := judged[path]) else None
