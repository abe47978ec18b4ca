"""Takes a journal's steps back, and clears its temporary files away.

A commit that fails and a recovery after a kill both come here. Each action looks at the disk to
see what is left to do, so it can be cut short anywhere and taken again.
"""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable
from itertools import chain, count

from .._tree.names import folders_above
from .._tree.node import Entry, same
from .journal import FINISHED, Journal, Step, digest
from .reading import as_on_disk, is_directory, read, stamp, status_of
from .writing import discard, replace, short_name, stage, sync_directory, write

# The states of a step. One that is HALF made has its file moved aside, or partly written into.
UNMADE, HALF, MADE = "unmade", "half", "made"
CHANGED = "changed"  # made, and then someone changed its path
LOST = "lost"  # made, and then someone removed its backup
_CANNOT_GO = (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT, errno.EBUSY, errno.EACCES, errno.EPERM)


class Undoer:
    """`root` is the directory that the journal's paths start at."""

    keeps_copies = False  # of all the content that it takes away
    kept_directory = ""  # stays even if it is left empty
    lock: Callable[[str, os.stat_result], object] | None = None  # is given each directory entered

    def __init__(self, root: str, journal: Journal) -> None:
        self._prefix = os.path.join(root, "")
        self.journal = journal
        self._true_folders = {""}  # those found so far: see `_is_true_folder`
        self.restored: set[str] = set()
        # The paths that someone has changed since, each with where its old version is, if any.
        self.left: dict[str, str | None] = {}
        self.lost: list[str] = []
        self.copies: list[str] = []

    def full(self, path: str) -> str:
        return self._prefix + as_on_disk(path)

    def status(self, path: str) -> os.stat_result | None:
        """None for a path behind a symlink too."""
        return status_of(self.full(path)) if self._is_true_folder(path.rpartition("/")[0]) else None

    def entry(self, path: str) -> Entry | None:
        return read(self.full(path))[0] if self._is_true_folder(path.rpartition("/")[0]) else None

    def are_alike(self, path: str, other: str) -> bool:
        entry = self.entry(path)
        return entry is not None and not entry.is_directory and same(entry, self.entry(other))

    def state(self, step: Step) -> str:
        """How far a step has come. Judged by content, so this serves for a copied tree too."""
        here, old, new = map(self.status, (step.path, step.old, step.new))
        if step.action == "add":
            if new or not here:
                return UNMADE
        elif not old:
            if step.action == "remove":
                return UNMADE if here else LOST
            # The digest shows no mode, so a file that was put back may have it too.
            is_old = stamp(here) in (step.old_stamp, step.backup_stamp)
            is_back = is_old or self.status(_copy_name(step, "undone"))
            return LOST if self._has_new_content(step) and not is_back else UNMADE
        elif self.are_alike(step.old, step.path):
            return UNMADE
        elif step.action == "remove":
            return CHANGED if here else MADE
        elif step.way == "in place":
            return HALF if self.is_from_overwriting(step) else CHANGED
        elif new:
            return UNMADE if here else HALF
        return MADE if self._has_new_content(step) else CHANGED

    def _has_new_content(self, step: Step) -> bool:
        entry = self.entry(step.path)
        return entry is not None and not entry.is_directory and digest(entry) == step.digest

    def is_from_overwriting(self, step: Step) -> bool:
        """Whether a file that is written in place is old, new, or what a kill leaves between."""
        now, old, new = map(self.entry, (step.path, step.old, step.new))
        if not (now and old and new):
            return False
        data, at = now.data(), 0
        for side in (old, new, old):  # undoing, too, writes from the start
            at += len(os.path.commonprefix([data[at:], side.data()[at:]]))  # noqa: RUF071
        return at == len(data) and len(data) >= min(len(old.content), len(new.content))

    def undo(self) -> None:
        for step in reversed(self.journal.steps):
            if step.action == "mkdir":
                self._remove_if_empty(step.path)
            elif not self._is_true_folder(step.home[:-1]):
                continue
            elif not self.status(step.old) and self.status(kept := _copy_name(step, "before")):
                self.left[step.path] = kept  # by an earlier attempt
            elif (state := self.state(step)) == LOST:
                self.lost.append(step.path)
            elif state in (HALF, MADE) and self._is_true_folder(step.path.rpartition("/")[0]):
                self._take_back(step)
            elif state != UNMADE:
                self.left[step.path] = None if step.action == "add" else self._keep_old(step)
        self.sync()

    def _take_back(self, step: Step) -> None:
        if self.keeps_copies and (entry := self.entry(step.path)):
            if not self.are_alike(step.path, copy := _copy_name(step, "undone")):
                copy, staged = self._free_name(step, "undone"), self.full(step.old + ".tmp")
                discard(staged)
                stage(staged, entry, self.journal.durable)
                replace(staged, self.full(copy))
            self.copies.append(copy)
        if step.action == "add":  # with its temporary name back, the step reads as unmade
            replace(self.full(step.path), self.full(step.new))
        elif step.way == "in place" and (old := self.entry(step.old)):
            self.overwrite(step, old)
        else:
            self._true_folders = {""}  # what is put back may be a symlink
            replace(self.full(step.old), self.full(step.path))
        self.restored.add(step.path)

    def overwrite(self, step: Step, entry: Entry) -> None:
        """For a file that is a mount point, which nothing can be renamed over."""
        if os.lstat(name := self.full(step.path)).st_mode != entry.mode:
            os.chmod(name, stat.S_IMODE(entry.mode))
        write(name, 0, entry.data(), self.journal.durable, cut=True)

    def tidy(self) -> None:
        journal, is_finished = self.journal, self.journal.phase == FINISHED
        for step in journal.steps:
            if not self._is_true_folder(step.home[:-1]):
                continue
            if step.action in ("replace", "remove"):
                if self.keeps_copies and self.status(step.old):
                    if not self.are_alike(step.old, step.path):
                        self.copies.append(self._keep_old(step))
                discard(self.full(step.old))
            if step.action in ("replace", "add"):
                if self.keeps_copies or step.way == "in place" or not is_finished:
                    discard(self.full(step.new))
        if is_finished:  # as GNU patch and git do, remove the directories left empty
            for folder in sorted(self._above_removals() - {self.kept_directory}, reverse=True):
                self._remove_if_empty(folder)
        self.sync()
        if journal.name:
            discard(journal.name)
            if journal.durable:
                sync_directory(self.full(journal.folder))

    def sync(self) -> None:
        """Every directory in which a step makes or removes a name, the deepest first."""
        if self.journal.durable:
            folders = {self.journal.folder[:-1], *self._above_removals()}
            for step in self.journal.steps:
                folders |= {step.home[:-1], step.path.rpartition("/")[0]}
            self._true_folders = {""}
            for folder in filter(self._is_true_folder, sorted(folders, reverse=True)):
                sync_directory(self.full(folder))

    def notes(self, shown: str = "") -> list[str]:
        """What to tell the user of the paths that are not as they were, given with that prefix."""
        lost = [f"{shown}{path} cannot be restored: its backup is gone" for path in self.lost]
        return lost + [
            f"{shown}{path} was changed since, and is left as it is; "
            + (f"its old version is {shown}{kept}" if kept else "it did not exist before")
            for path, kept in self.left.items()
        ]

    def _above_removals(self) -> set[str]:
        removed = [step.path for step in self.journal.steps if step.action == "remove"]
        return {folder for path in removed for folder in folders_above(path)}

    def _keep_old(self, step: Step) -> str:
        kept = self._free_name(step, "before")
        replace(self.full(step.old), self.full(kept))
        return kept

    def _free_name(self, step: Step, word: str) -> str:
        first = _copy_name(step, word)
        names = chain([first], (f"{first}.{number}" for number in count(2)))
        return next(name for name in names if not self.status(name))

    def _is_true_folder(self, folder: str) -> bool:
        """Whether it is a directory, and is reached through no symlink."""
        if folder in self._true_folders:
            return True
        for each in folders_above(folder + "/"):
            if each not in self._true_folders:
                status = status_of(full := self.full(each))
                if status is None or not is_directory(status):
                    return False
                if self.lock:
                    self.lock(full, status)
                self._true_folders.add(each)
        return True

    def _remove_if_empty(self, folder: str) -> None:
        try:
            if self._is_true_folder(folder):
                os.rmdir(self.full(folder))
                self._true_folders.discard(folder)
        except OSError as error:
            if error.errno not in _CANNOT_GO:
                raise


def _copy_name(step: Step, word: str) -> str:
    """Of a copy that is left for the user, such as `src/app.py.before-ID-0`."""
    return f"{step.home}{short_name(step.path)}.{word}-{step.tag}"
