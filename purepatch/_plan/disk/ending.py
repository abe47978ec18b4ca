"""Ends a journal: takes its steps back, and clears its files away.

A commit that fails and a recovery after a kill both come here. Each action looks at the disk to
see what is left to do, so it can be cut short anywhere and taken again.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Callable

from ..tree import ancestors, same
from .directory import Directory, is_directory, status_of
from .journal import ADD, FINISHED, MKDIR, REMOVE, REPLACE, Journal, Step, digest
from .writing import discard, replace, sync_directories

_STAYS = (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT, errno.EBUSY, errno.EACCES, errno.EPERM)


class Ending:
    """`name` is the journal's file, or empty. `lock` is given each directory that is entered."""

    def __init__(
        self,
        directory: Directory,
        journal: Journal,
        name: str,
        durable: bool,
        lock: Callable[[str, os.stat_result], object],
    ) -> None:
        self._directory = directory
        self._full = directory.full
        self._journal = journal
        self.name = name
        self._durable = durable
        self._lock = lock
        self._real = {""}  # directories that are reached through no symlink
        self.restored: dict[str, None] = {}  # paths, in the order of their undoing
        # The paths that someone has changed since, each with where its old version is, if any.
        self.left: dict[str, str | None] = {}

    def undo(self) -> None:
        for step in reversed(self._journal.steps):
            if not self._is_real(step.home[:-1]):
                continue
            if step.action == MKDIR:
                self._remove_if_empty(step.path)
            elif step.action == ADD:
                self._take_out(step)
            else:
                self._put_back(step)
        self.sync()

    def tidy(self) -> None:
        steps, is_finished = self._journal.steps, self._journal.phase == FINISHED
        for step in steps:
            if self._is_real(step.home[:-1]):
                if step.action in (REPLACE, REMOVE):
                    discard(self._full(step.old))
                if step.action in (REPLACE, ADD) and not is_finished:
                    discard(self._full(step.new))
        if is_finished:  # as GNU patch and git do, remove the directories left empty
            emptied = {up for step in steps if step.action == REMOVE for up in ancestors(step.path)}
            for folder in sorted(emptied, reverse=True):
                self._remove_if_empty(folder)
        self.sync()
        if self.name:
            discard(self.name)
            if self._durable:
                sync_directories([self._directory.root])

    def notes(self, shown: str = "") -> list[str]:
        """What to tell the user of the paths that were `left`, given with that prefix."""
        return [
            f"{shown}{path} was changed since, and is left as it is; "
            + (f"its old version is {shown}{kept}" if kept else "it did not exist before")
            for path, kept in self.left.items()
        ]

    def mark(self, phase: str) -> None:
        if self.name:
            self._journal.mark(self.name, phase, self._durable)
        self._journal.phase = phase

    def sync(self) -> None:
        """Every directory in which a step makes or removes a name, the deepest first."""
        if self._durable:
            folders = set()
            for step in self._journal.steps:
                folders.update([step.home[:-1], step.path.rpartition("/")[0]])
                if step.action == REMOVE:
                    folders.update(["", *ancestors(step.path)])
            self._real = {""}
            sync_directories(map(self._full, filter(self._is_real, sorted(folders, reverse=True))))

    def _take_out(self, step: Step) -> None:
        """The file goes back to its temporary name, by which a second attempt knows to pass."""
        if status_of(self._full(step.new)) or not self._is_there(step.path):
            return
        if self._is_as_put(step):
            os.replace(self._full(step.path), self._full(step.new))
            self.restored[step.path] = None
        else:
            self.left[step.path] = None

    def _put_back(self, step: Step) -> None:
        kept, old = self._journal.kept_name(step), self._full(step.old)
        if not status_of(old):
            if status_of(self._full(kept)):
                self.left[step.path] = kept
            return
        is_put = step.action == REPLACE and not status_of(self._full(step.new))
        if not self._is_there(step.path):
            fits = not is_put and self._is_real(step.path.rpartition("/")[0])
        elif step.action == REPLACE and not is_put:
            return  # the path was never touched
        elif same(self._directory.read(step.path), self._directory.read(step.old)):
            if not is_directory(status_of(old)):
                return  # someone has restored it
            fits = False
        else:
            fits = is_put and self._is_as_put(step)
        self._real = {""}  # what is put back may be a symlink
        if fits:
            replace(old, self._full(step.path))
            self.restored[step.path] = None
        else:
            if status_of(self._full(kept)):
                raise FileExistsError(errno.EEXIST, f"{kept} is in the way")
            os.replace(old, self._full(kept))
            self.left[step.path] = kept

    def _is_as_put(self, step: Step) -> bool:
        entry = self._directory.read(step.path)
        return entry is not None and not entry.is_directory and digest(entry) == step.digest

    def _is_there(self, path: str) -> bool:
        return self._is_real(path.rpartition("/")[0]) and bool(status_of(self._full(path)))

    def _is_real(self, folder: str) -> bool:
        if folder not in self._real:
            for each in (*ancestors(folder), folder):
                if each not in self._real:
                    status = status_of(full := self._full(each))
                    if status is None or not is_directory(status):
                        return False
                    self._lock(full, status)
                    self._real.add(each)
        return True

    def _remove_if_empty(self, folder: str) -> None:
        if self._is_real(folder):
            try:
                os.rmdir(self._full(folder))
            except OSError as error:
                if error.errno not in _STAYS:
                    raise
            else:
                self._real.discard(folder)
