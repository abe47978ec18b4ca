"""One call while it is served: the way to the engine, and what the handler learns on it."""

from __future__ import annotations

from contextlib import suppress

from .. import ApplyReport, FilePatch, PatchError
from .._plan import Entry, Options, Root, Transaction
from ._history import Change, History
from ._seen import Seen
from ._stale import CHANGED_SINCE, Stale

Changes = dict[str, tuple[Entry | None, Entry | None]]  # by path: what was there, and what will be


class Refused(Exception):
    """The engine has refused the edit, and the job's report says why."""


class Job:
    """A `name` is a file as the model spelled it, and a `path` is where that is in the tree."""

    report: ApplyReport | None = None
    name: str | None = None  # of the file that the call is about, for its errors

    def __init__(
        self, root: Root, options: Options, seen: Seen, history: History | None, limit: int
    ) -> None:
        self.seen = seen
        self.history = history
        self.limit = limit  # of the characters in the answer
        self.options = options
        self._views = _Views(seen)
        self._prefix = ""
        self.tree = Transaction(root, options.but(base=self._views.base_for))

    def spell_like(self, *names: str | None) -> None:
        """If one of the model's `names` starts with `seen_as`, so will the paths in the answer."""
        if self.options.seen_as is not None:
            prefix = self.options.seen_as.rstrip("/") + "/"
            if any(f"{name}/".startswith(prefix) for name in names):
                self._prefix = prefix

    def spelled(self, path: str) -> str:
        return path if path[:1] in "/" else self._prefix + path

    def text_of(self, entry: Entry | None) -> str:
        """It may be a binary file, which is only compared."""
        try:
            return entry.text(self.options.encoding) if entry else ""
        except UnicodeError:
            return entry.text() if entry else ""

    def commit(self, format: str = "", is_undo: bool = False) -> ApplyReport:
        """Makes all that was added, or raises `Refused`."""
        changes, stale = self.tree.changes(), self._views.stale
        if not changes and all(each.action == "patched" for each in self.tree.results):
            raise PatchError("the edit changes nothing: the file would be as it is", code="no-edit")
        kept = {new.origin for _, new in changes.values() if new}
        for path, (old, _) in changes.items():
            if old and path in self.seen and path not in stale:
                self._views.staleness(path, self.text_of(old))
            if (view := stale.get(path)) and path not in kept and not is_undo:
                try:
                    view.refuse_blind_removal(self.text_of(old))
                except PatchError as error:
                    self.tree.refuse(path, error)
        step = {} if is_undo or self.history is None else self._step(changes)
        self.report = report = self.tree.commit(format)
        self._warn(report)
        if not report.ok:
            raise Refused
        if not self.options.dry_run:
            self._remember(changes)
            if step and self.history:
                self.history.add(step)
        return report

    def _warn(self, report: ApplyReport) -> None:
        """Also words the report's own warnings, while its paths are spelled the model's way."""
        warnings = []
        for file in report.files:
            if stale := self._views.stale.get(file.old_path or file.path):
                code = file.error and file.error.code
                stale.has_conflicted |= code == "conflict"
                if not (
                    stale.is_warned or code == "stale" or file.action in ("deleted", "created")
                ):
                    warnings.append(f"{self.spelled(file.path)}: {CHANGED_SINCE}")
                stale.is_warned |= report.ok and not self.options.dry_run
        if self._prefix:
            self.summary()
        report.warnings[:0] = warnings

    def summary(self) -> str:
        """The report in words, with paths as the model spells them."""
        assert self.report
        paths = {file: (file.path, file.old_path) for file in self.report.files}
        for file, (path, old_path) in paths.items():
            file.path, file.old_path = self.spelled(path), old_path and self.spelled(old_path)
        text = str(self.report)
        for file, both in paths.items():
            file.path, file.old_path = both
        return text

    def _step(self, changes: Changes) -> dict[str, Change]:
        step = {}
        for path, (old, new) in changes.items():
            after = new.content if new else None
            if old is None or old.is_directory:
                step[path] = Change(None, None, after, self._home(path))
            else:
                mode = None if new and new.mode == old.mode else old.mode
                step[path] = Change(old.content, mode, after, "")
        return step

    def _home(self, path: str) -> str:
        """The innermost directory above a new file that is there already."""
        with suppress(PatchError):
            while (path := path.rpartition("/")[0]) and not self.tree.entry(path):
                pass
        return path

    def _remember(self, changes: Changes) -> None:
        for path, (_, new) in changes.items():
            if new is None or new.is_directory:
                self.seen.forget(path)
                continue
            source, text = new.origin or "", self.text_of(new)
            if stale := self._views.stale.get(source) if source in changes else None:
                stale.follow_edit(self.text_of(changes[source][0]), text)
            self.seen.keep(path, text, stale)


class _Views:
    """Judges each file once, since a patch's later entries find it changed by the earlier ones."""

    def __init__(self, seen: Seen) -> None:
        self._seen = seen
        self.stale: dict[str, Stale | None] = {}

    def staleness(self, path: str, text: str) -> Stale | None:
        if path not in self.stale:
            self.stale[path] = self._seen.staleness(path, text)
        return self.stale[path]

    def base_for(self, path: str, file: FilePatch, text: str) -> str | None:
        stale = self.staleness(path, text)
        return stale.base_for(path, file, text) if stale else None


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
