"""The one way from a tool call to the files, for a model that makes many calls on one tree.

It reads the call, makes the edit on the text that the model last saw, and remembers the result.
The handlers in `tools/` know the vendors' protocols, and put the report into words.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import partial
from os.path import isdir
from threading import RLock
from typing import Any

from .._errors import PatchError
from .._model import FilePatch
from .._plan import Check, Entry, Options, Root, Transaction, absolute_root
from .._report import ApplyReport
from .edits import EDITS, ToolCall, as_viewed
from .memory import Change, History, Seen
from .stale import CHANGED_SINCE, Stale

__all__ = ["CHANGED_SINCE", "Check", "Conversation", "Request", "Root", "ToolCall", "as_viewed"]


class Conversation:
    """A tree, its settings, and what one model has seen of it and done to it.

    A copy shares the tree, and has a memory of its own.
    """

    def __init__(self, root: Root, can_undo: bool, **settings: object) -> None:
        if not isinstance(root, Mapping) and not isdir(root := absolute_root(root)):
            raise PatchError(f"{root} is not a directory")
        self.root = root
        self.options = Options().but(**settings)
        self.seen = Seen()
        self.history = History() if can_undo else None
        self.lock = RLock()  # held for each request; a `check` may make one of its own

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            memory = deepcopy({"seen": self.seen, "history": self.history})
        return vars(self) | memory | {"lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=RLock())


class Request:
    """One call of a conversation, while it is served.

    A `name` is a file as the model spelled it, and a `path` is where that is in the tree.
    """

    tree: Transaction  # once it is open
    recovery_warnings: Iterable[str] = ()  # of an interrupted change that was met on the way
    report: ApplyReport | None = None
    name: str | None = None  # of the one file that the call is about
    _prefix = ""  # `seen_as`, if the model's names start with it

    def __init__(self, conversation: Conversation) -> None:
        self._root, self.options = conversation.root, conversation.options
        self.seen, self.history = conversation.seen, conversation.history
        # Each file is judged once, since a patch's later entries find it changed by the earlier.
        self._stale: dict[str, Stale | None] = {}

    def open(self, **settings: object) -> Transaction:
        """`settings` are options for this call alone."""
        self.options = self.options.but(base=partial(_base, self.seen, self._stale), **settings)
        self.tree = Transaction(self._root, self.options)
        self.recovery_warnings = self.tree.warnings
        return self.tree

    def edit(self, command: str, call: ToolCall, **settings: object) -> ApplyReport:
        """Makes all of the call's changes or none. Raises `PatchError` if the call is no edit."""
        with self.open(**settings):
            return EDITS[command](self, call)

    def commit(self, format: str = "", is_undo: bool = False) -> ApplyReport:
        changes, step = self.tree.changes(), {}
        if not changes and all(each.action == "patched" for each in self.tree.results):
            raise PatchError("the edit changes nothing: the file would be as it is", code="no-edit")
        carried_on = {new.origin for _, new in changes.values() if new}  # edited, moved or copied
        for path, (old, new) in changes.items():
            if old and path not in self._stale:
                self._stale[path] = self.seen.staleness(path, self.text_of(old))
            if is_undo:
                continue
            if (stale := self._stale.get(path)) and path not in carried_on:
                if error := stale.blind_removal(self.text_of(old)):
                    self.tree.refuse(path, error)
            if self.history:
                step[path] = Change(self.tree, path, old, new)
        self.report = report = self.tree.commit(format)
        self._warn_of_stale_files(report)
        if report.ok and not self.options.dry_run:
            self._remember(changes)
            if self.history and step:
                self.history.add(step)
        return report

    def _remember(self, changes: dict[str, tuple[Entry | None, Entry | None]]) -> None:
        for path, (_, new) in changes.items():
            if new is None or new.is_directory:
                self.seen.keep(path, None)
                continue
            source, text = new.origin or "", self.text_of(new)
            stale = self._stale.get(source) if source in changes else None
            if stale:
                stale.follow_edit(self.text_of(changes[source][0]), text)
            self.seen.keep(path, text, stale)

    def _warn_of_stale_files(self, report: ApplyReport) -> None:
        warnings = []
        for file in report.files:
            if stale := self._stale.get(file.old_path or file.path):
                code = file.error and file.error.code
                stale.has_conflicted |= code == "conflict"
                is_told = stale.is_warned or code == "stale"
                if not (is_told or file.action in ("deleted", "created")):
                    warnings.append(f"{self.spelled(file.path)}: {CHANGED_SINCE}")
                stale.is_warned |= report.ok and not self.options.dry_run
        if self._prefix:  # the report words its own warnings once, when they are first read
            self.summary()
        report.warnings[:0] = warnings

    def text_of(self, entry: Entry | None) -> str:
        return entry.text(self.options.encoding) if entry else ""

    def spell_like(self, *names: str | None) -> None:
        """If one of the model's `names` starts with `seen_as`, so will the paths in the answer."""
        if self.options.seen_as is not None:
            prefix = self.options.seen_as.rstrip("/") + "/"
            if any(f"{name}/".startswith(prefix) for name in names):
                self._prefix = prefix

    def spelled(self, path: str) -> str:
        is_relative = path and not path.startswith("/")
        return self._prefix + path if is_relative else path

    def summary(self) -> str:
        """The report in words, with paths as the model spells them."""
        paths = {file: (file.path, file.old_path) for file in self.tree.results}
        for file, (path, old_path) in paths.items():
            file.path, file.old_path = self.spelled(path), old_path and self.spelled(old_path)
        text = str(self.report)
        for file, both in paths.items():
            file.path, file.old_path = both
        return text


def _base(
    seen: Seen, judged: dict[str, Stale | None], path: str, file: FilePatch, text: str
) -> str | None:
    """This is no method of `Request`, whose transaction would then hold it in a cycle."""
    if path not in judged:
        judged[path] = seen.staleness(path, text)
    return stale.base_for(path, file, text) if (stale := judged[path]) else None
