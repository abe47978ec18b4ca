"""Commits several changes as one: writes a journal, stages every file, then swaps them in."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from functools import partial

from ..names import JOURNAL
from ..tree import CHANGED, CommitError, Entry, State, ancestors
from .directory import Directory, is_directory, status_of
from .ending import Ending
from .journal import ADD, FINISHED, MKDIR, REMOVE, REPLACE, STAGING, SWAPPING, Journal, Step, digest
from .writing import discard, failure, new_token, replace, settles, stage, sync_directories

_NOT_UNDONE = (
    "undoing the other changes failed too, so some files are new, and their old content is in "
    "files named .purepatch-{}-*.old; run purepatch --recover"
)


class Commit:
    def __init__(
        self, tree: Directory, seen: State, changes: State, durable: bool, is_locked: bool
    ) -> None:
        self._tree = tree
        self._seen = seen
        self._changes = changes
        self._durable = durable
        self._path = next(iter(changes))  # the one being worked on, to blame
        self._furthest = STAGING  # the last phase that may have reached the journal's file
        self._without_backup: set[Step] = set()
        self._journal = Journal(new_token(), _Steps(tree, seen, changes).steps)
        name = tree.full(JOURNAL)
        if not tree.can_replace("", None):
            name = ""
            tree.warnings.append("the root is not writable, so this change had no journal")
        elif not is_locked or os.path.lexists(name):
            name += f"-{self._journal.token}"
        self._ending = Ending(tree, self._journal, name, durable, lambda *_: None)

    def run(self) -> None:
        ending = self._ending
        try:
            self._stage()
            self._tree.refuse_if_changed(self._seen, self._changes)
            self._go_on_to(SWAPPING)
            self._swap()
            self._go_on_to(FINISHED)
            ending.tidy()
        except BaseException as error:
            if self._journal.phase != FINISHED:
                raise failure(self._path, error, self._roll_back())  # noqa: B904
            if not settles(ending.tidy):
                self._tree.warnings.append(
                    "temporary files could not be removed; run purepatch --recover"
                )
            if not isinstance(error, OSError):
                raise

    def _go_on_to(self, phase: str) -> None:
        self._ending.sync()
        self._furthest = phase
        self._ending.mark(phase)

    def _roll_back(self) -> str:
        """Returns why the tree is not as it was, if it is not."""
        ending, is_undone = self._ending, self._journal.phase == STAGING

        def go_back_to(phase: str) -> None:
            with suppress(FileNotFoundError):  # someone has removed the journal
                ending.mark(phase)

        def undo() -> None:
            nonlocal is_undone
            if self._furthest == FINISHED:
                go_back_to(SWAPPING)
            if not is_undone:
                ending.undo()
                is_undone = True

        marks = [] if self._furthest == STAGING else [partial(go_back_to, STAGING)]
        settles(undo, *marks, ending.tidy)
        return "; ".join(ending.notes()) if is_undone else _NOT_UNDONE.format(self._journal.token)

    def _stage(self) -> None:
        full, ending = self._tree.full, self._ending
        if ending.name:
            try:
                self._journal.create(ending.name, self._durable)
            except FileExistsError:  # of a writer whom the lock did not keep out
                ending.name = ""
                raise
            if self._durable:
                sync_directories([self._tree.root])
        for step in self._journal.steps:
            self._path = step.path
            if step.action in (ADD, REPLACE):
                entry = _present(self._changes[step.path])
                stage(full(step.new), entry, full(step.path), self._durable)
            if step.action == REPLACE and not self._backs_up(step):
                self._without_backup.add(step)

    def _backs_up(self, step: Step) -> bool:
        """Keeps the old file at hand, while it stays at its path, if its owner can be kept."""
        old, backup = _present(self._seen[step.path]), self._tree.full(step.old)
        # Windows removes no name of a read-only file without making the others writable.
        if old.mode & stat.S_IWUSR and not old.is_link:
            try:
                os.link(self._tree.full(step.path), backup)
                return True
            except (AttributeError, OSError):  # no hard links here, or none to another's file
                pass
        if stage(backup, old, self._tree.full(step.path), self._durable):
            return True
        discard(backup)
        return False

    def _swap(self) -> None:
        for step in self._journal.steps:
            self._path, target = step.path, self._tree.full(step.path)
            if step.action == MKDIR:
                if not (status := status_of(target)):
                    os.mkdir(target)
                elif not is_directory(status):  # a symlink, perhaps in another case
                    raise CommitError(step.path, CHANGED)
                continue
            # Where letter case is ignored, this may be a file that the patch has just made.
            if step.action == ADD and status_of(target):
                raise CommitError(step.path, CHANGED)
            if step.action == REMOVE and _present(self._seen[step.path]).is_directory:
                if not all(path in self._changes for path in self._tree.paths(step.path)):
                    raise CommitError(step.path, CHANGED)
            if step.action == REMOVE or step in self._without_backup:
                os.replace(target, self._tree.full(step.old))
            if step.action != REMOVE:
                replace(self._tree.full(step.new), target)


class _Steps:
    """The order of a commit. Removals come as late as they can: a file that moves is somewhere."""

    def __init__(self, tree: Directory, seen: State, changes: State) -> None:
        self._seen = seen
        self._changes = changes
        self._removed: set[str] = set()
        self._made: set[str] = set()
        self._homes: dict[str, str] = {}
        self.steps: list[Step] = []
        for path, entry in changes.items():
            if entry is None:
                continue
            old = seen.get(path)
            if old is None:
                if path in tree.spellings:
                    self._remove(tree.spellings[path])
                self._make_directories(path)
            elif old.is_directory:
                self._remove(path)
            self._add(ADD if old is None or old.is_directory else REPLACE, path, digest(entry))
        for path, entry in changes.items():
            if entry is None:
                self._remove(path)

    def _add(self, action: str, path: str, digest: str = "") -> None:
        parent = path.rpartition("/")[0]
        if parent not in self._homes:
            self._homes[parent] = self._home(path)
        self.steps.append(Step(action, path, self._homes[parent], digest))

    def _home(self, path: str) -> str:
        """The nearest directory above the path that is there and will stay."""
        home = ""
        for folder in ancestors(path):
            entry = self._seen.get(folder)
            if entry is None or not entry.is_directory or folder in self._changes:
                break
            home = folder + "/"
        return home

    def _remove(self, path: str) -> None:
        if self._removed.isdisjoint([path, *ancestors(path)]):
            self._removed.add(path)
            self._add(REMOVE, path)

    def _make_directories(self, path: str) -> None:
        for folder in ancestors(path):
            entry = self._seen.get(folder)
            if folder not in self._made and not (entry and entry.is_directory):
                if entry is not None:  # a file that the patch removes
                    self._remove(folder)
                self._made.add(folder)
                self._add(MKDIR, folder)


def _present(entry: Entry | None) -> Entry:
    assert entry is not None
    return entry
