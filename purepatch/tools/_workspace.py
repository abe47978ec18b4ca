"""What the handlers share: a root, its settings, one call at a time, and the way to the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock, RLock
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from .._errors import PatchError
from .._files.plan import Plan, readable, rewritten
from .._files.run import Check, carried_out, planned
from .._model import FilePatch, batches
from .._report import ApplyReport
from .._splice import Spliced
from .._text import clipped
from ._display import cut

if TYPE_CHECKING:
    from .._files.draft import Root

MAX_CHARACTERS = 16_000

# By root rather than by handler, so that two handlers on one tree take turns as well.
_locks: WeakValueDictionary[str | int, RLock] = WeakValueDictionary()
_locks_guard = Lock()


@dataclass(frozen=True)
class ToolResult:
    """The answer to a tool call. `text` is for the model, and can always be encoded as JSON."""

    text: str
    is_error: bool = False


class Refusal(PatchError):
    """The report of a plan that failed. It names its own files."""


class Workspace:
    def __init__(self, root: Root, check: Check | None, overwrite: bool, encoding: str) -> None:
        key: str | int = id(root)
        if not isinstance(root, MutableMapping):
            root, key = os.path.abspath(root), os.path.realpath(root)
            if not os.path.isdir(root):
                raise PatchError(f"{root} is not a directory")
        self.root = root
        self.check = check
        self.overwrite = overwrite
        self.encoding = encoding
        self.plan()  # a bad encoding is for the caller to hear of now, not for the model later
        with _locks_guard:
            self._lock = _locks.setdefault(key, RLock())

    def answer(self, serve: Callable[[], str], limit: int = MAX_CHARACTERS) -> ToolResult:
        """Serves one call while no other is being served on this root."""
        try:
            with self._lock:
                return ToolResult(cut(serve(), limit))
        except PatchError as error:
            return ToolResult(cut(str(error), limit), is_error=True)

    def plan(self, *files: FilePatch) -> Plan:
        steps = batches(files, False, "careful")
        return planned(steps, self.root, None, "careful", 2, self.overwrite, self.encoding)

    def commit(self, plan: Plan, dry_run: bool = False) -> ApplyReport:
        """Raises the report as an error if the plan fails. No handler shows its format."""
        report = carried_out(plan, "", dry_run, False, self.check)
        if not report.ok:
            raise Refusal(str(report))
        return report


class OpenFile:
    """A text file as it is now. Saving is refused if it has changed since."""

    def __init__(self, workspace: Workspace, plan: Plan, path: str) -> None:
        self._workspace = workspace
        self._plan = plan
        self.path = path
        self.entry = plan.draft.file(path)
        self.text = readable(self.entry, plan.encoding)

    def save(self, spliced: Spliced, dry_run: bool = False) -> ApplyReport:
        if spliced.text == self.text:
            raise PatchError("the edit changes nothing: the file would be as it is now")
        self._plan.lay(self.path, rewritten(self.entry, spliced, self._plan.encoding))
        return self._workspace.commit(self._plan, dry_run)


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Says which file an error is about."""
    try:
        yield
    except Refusal:
        raise
    except PatchError as error:
        raise PatchError(f"{clipped(path) or '(no file name)'}: {error}") from error


def file_patch(old_path: str | None, new_path: str | None) -> FilePatch:
    """An entry whose paths are meant as they stand: `a/` is a directory, not a prefix."""
    if "" in (old_path, new_path):
        raise PatchError("the path is empty")
    if new_path and new_path[-1] == "/":
        raise PatchError("the path ends in '/'; name a file, and its directories are made for it")
    file = FilePatch(old_path, new_path, [])
    file.prefix_depth = 0
    file.creates = old_path is None
    file.deletes = file.deletes_unseen = new_path is None
    file.move = "rename" if old_path and new_path and old_path != new_path else ""
    return file
