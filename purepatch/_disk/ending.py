"""Ends a journal: takes its steps back, and clears its files away.

A commit that fails and a recovery after a kill both come here. Each action looks at the disk to
see what is left to do, so it can be cut short anywhere and taken again.
"""

from __future__ import annotations

import errno
import os
from itertools import count

from .._tree.node import Entry, ancestors, same
from .journal import ADD, FINISHED, IN_PLACE, MKDIR, REMOVE, REPLACE, Journal, Step, digest
from .reading import as_on_disk, is_directory, read, stamp, status_of
from .writing import discard, overwrite, replace, short_name, stage, sync_directories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_STAYS = (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT, errno.EBUSY, errno.EACCES, errno.EPERM)


class Ending:
    """`root` is the directory that the journal's paths start at."""

    name = ""  # of the journal's file, once there is one
    keeps_copies = False  # of all the content that it takes away
    kept_directory = ""  # stays even if it is left empty
    lock: Callable[[str, os.stat_result], object] | None = None  # is given each directory entered

    def __init__(self, root: str, journal: Journal, durable: bool) -> None:
        self._prefix = os.path.join(root, "")
        self.journal = journal
        self._durable = durable
        self._real = {""}  # directories that are reached through no symlink
        self.restored: dict[str, None] = {}  # paths, in the order of their undoing
        # The paths that someone has changed since, each with where its old version is, if any.
        self.left: dict[str, str | None] = {}
        self.lost: list[str] = []  # the paths that stay new, as someone has removed their backups
        self.copies: list[str] = []

    def full(self, path: str) -> str:
        return self._prefix + as_on_disk(path)

    def status(self, path: str) -> os.stat_result | None:
        """None for a path behind a symlink too."""
        return status_of(self.full(path)) if self._is_real(path.rpartition("/")[0]) else None

    def entry(self, path: str) -> Entry | None:
        return read(self.full(path))[0] if self._is_real(path.rpartition("/")[0]) else None

    def is_as_put(self, step: Step) -> bool:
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
        return at == len(data) >= min(len(old.content), len(new.content))

    def undo(self) -> None:
        for step in reversed(self.journal.steps):
            if not self._is_real(step.home[:-1]):
                continue
            if step.action == MKDIR:
                self._remove_if_empty(step.path)
            elif step.action == ADD:
                self._take_out(step)
            elif step.way == IN_PLACE:
                self._write_back(step)
            else:
                self._put_back(step)
        self.sync()

    def tidy(self) -> None:
        steps, is_finished = self.journal.steps, self.journal.phase == FINISHED
        for step in steps:
            if not self._is_real(step.home[:-1]):
                continue
            if step.action in (REPLACE, REMOVE):
                if self.keeps_copies and self.status(step.old) and not self._is_restored(step):
                    self.copies.append(self._keep_old(step))
                discard(self.full(step.old))
            if step.action in (REPLACE, ADD):
                if self.keeps_copies or step.way == IN_PLACE or not is_finished:
                    discard(self.full(step.new))
        if is_finished:  # as GNU patch and git do, remove the directories left empty
            emptied = {up for step in steps if step.action == REMOVE for up in ancestors(step.path)}
            for folder in sorted(emptied - {self.kept_directory}, reverse=True):
                self._remove_if_empty(folder)
        self.sync()
        if self.name:
            discard(self.name)
            if self._durable:
                sync_directories([self.full(self.journal.folder)])

    def notes(self, shown: str = "") -> list[str]:
        """What to tell the user of the paths that are not as they were, given with that prefix."""
        lost = [f"{shown}{path} cannot be restored: its backup is gone" for path in self.lost]
        return lost + [
            f"{shown}{path} was changed since, and is left as it is; "
            + (f"its old version is {shown}{kept}" if kept else "it did not exist before")
            for path, kept in self.left.items()
        ]

    def mark(self, phase: str) -> None:
        self.journal.mark(self.name, phase, self._durable)

    def sync(self) -> None:
        """Every directory in which a step makes or removes a name, the deepest first."""
        if self._durable:
            folders = set()
            for step in self.journal.steps:
                folders.update([step.home[:-1], step.path.rpartition("/")[0]])
                if step.action == REMOVE:
                    folders.update(["", *ancestors(step.path)])
            self._real = {""}
            sync_directories(map(self.full, filter(self._is_real, sorted(folders, reverse=True))))

    def _take_out(self, step: Step) -> None:
        """The file goes back to its temporary name, by which a second attempt knows to pass."""
        if self.status(step.new) or not self.status(step.path):
            return
        if self.is_as_put(step):
            self._copy_if_wanted(step)
            replace(self.full(step.path), self.full(step.new))
            self.restored[step.path] = None
        else:
            self.left[step.path] = None

    def _put_back(self, step: Step) -> None:
        if not self.status(step.old):
            if self.status(kept := _beside(step, "before")):  # an earlier attempt kept it
                self.left[step.path] = kept
            elif self._is_still_made(step):
                self.lost.append(step.path)
            return
        is_put = step.action == REPLACE and not self.status(step.new)
        if not self.status(step.path):
            fits = not is_put and self._is_real(step.path.rpartition("/")[0])
        elif (step.action == REPLACE and not is_put) or self._is_restored(step):
            return  # the path was never touched, or someone has restored it
        else:
            fits = is_put and self.is_as_put(step)
        if fits:
            self._copy_if_wanted(step)
            self._real = {""}  # what is put back may be a symlink
            replace(self.full(step.old), self.full(step.path))
            self.restored[step.path] = None
        else:
            self.left[step.path] = self._keep_old(step)

    def _write_back(self, step: Step) -> None:
        if (old := self.entry(step.old)) is None:
            self.lost += [step.path] * self.is_as_put(step)
        elif self._is_restored(step):
            return
        elif self.is_from_overwriting(step):
            self._copy_if_wanted(step)
            overwrite(self.full(step.path), old, self._durable)
            self.restored[step.path] = None
        else:
            self.left[step.path] = self._keep_old(step)

    def _is_still_made(self, step: Step) -> bool:
        here = stamp(self.status(step.path))
        if step.action == REMOVE:
            return not here
        if self.status(_beside(step, "undone")):  # by an earlier attempt; the digest shows no mode
            return False
        return here not in (step.old_stamp, step.backup_stamp) and self.is_as_put(step)

    def _is_restored(self, step: Step) -> bool:
        old = self.entry(step.old)
        return old is not None and not old.is_directory and same(old, self.entry(step.path))

    def _keep_old(self, step: Step) -> str:
        kept = self._free_name(step, "before")
        replace(self.full(step.old), self.full(kept))
        return kept

    def _copy_if_wanted(self, step: Step) -> None:
        if self.keeps_copies and (entry := self.entry(step.path)):
            if not same(entry, self.entry(copy := _beside(step, "undone"))):
                copy, staged = self._free_name(step, "undone"), self.full(step.old + ".tmp")
                discard(staged)
                stage(staged, entry, self.full(step.path), self._durable)
                replace(staged, self.full(copy))
            self.copies.append(copy)

    def _free_name(self, step: Step, word: str) -> str:
        names = (_beside(step, word) + f".{number}" * (number > 1) for number in count(1))
        return next(name for name in names if not self.status(name))

    def _is_real(self, folder: str) -> bool:
        if folder not in self._real:
            for each in (*ancestors(folder), folder):
                if each not in self._real:
                    status = status_of(full := self.full(each))
                    if status is None or not is_directory(status):
                        return False
                    if self.lock:
                        self.lock(full, status)
                    self._real.add(each)
        return True

    def _remove_if_empty(self, folder: str) -> None:
        if self._is_real(folder):
            try:
                os.rmdir(self.full(folder))
            except OSError as error:
                if error.errno not in _STAYS:
                    raise
            else:
                self._real.discard(folder)


def _beside(step: Step, word: str) -> str:
    """The name of a copy that is left for the user."""
    return f"{step.home}{short_name(step.path)}.{word}-{step.tag}"
