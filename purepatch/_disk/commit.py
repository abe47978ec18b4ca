"""Commits several changes as one: writes a journal, stages every file, then swaps them in."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from functools import partial

from .._tree.names import JOURNAL
from .._tree.node import Node, ancestors, changed_meanwhile
from .._tree.tree import Tree
from .ending import Ending
from .journal import (
    ADD,
    ASIDE,
    FINISHED,
    IN_PLACE,
    MKDIR,
    REMOVE,
    REPLACE,
    STAGING,
    SWAPPING,
    Journal,
    Step,
    digest,
)
from .reading import is_as_read, is_directory, stamp, status_of
from .writing import (
    discard,
    failure,
    link,
    new_token,
    overwrite,
    replace,
    settles,
    stage,
    sync_directories,
)

_NOT_UNDONE = (
    "undoing the other changes failed too, so some files are new, and their old content is in "
    "files named .purepatch-{}-*.old; run purepatch --recover"
)


class Commit:
    """`mounted` is a file that is known to be a mount point."""

    def __init__(self, tree: Tree, changes: dict[str, Node], mounted: Node | None) -> None:
        self._tree = tree
        self._changes = changes
        self._mounted = mounted
        self._durable = tree.options.durable
        self._path = next(iter(changes))  # the one being worked on, to blame
        self._furthest = STAGING  # the last phase that may have reached the journal's file
        self._journal = journal = Journal(new_token(), _Steps(tree, changes).steps)
        if not tree.can_replace(tree.top, None):
            journal.folder = journal.steps[0].home
        self._ending = Ending(tree.top.full, journal, self._durable)
        self._ending.kept_directory = tree.kept_directory
        self._name = self._ending.full(journal.folder + JOURNAL)
        if not tree.top.is_locked or os.path.lexists(self._name):
            self._name += f"-{journal.token}"

    def run(self) -> None:
        ending = self._ending
        try:
            self._stage()
            self._tree.refuse_if_changed()
            self._record_stamps()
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
        full, journal = self._ending.full, self._journal
        journal.inode = os.stat(full(journal.folder)).st_ino
        self._ending.name = self._name
        try:
            journal.create(self._name, self._durable)
        except FileExistsError:  # of a writer whom the lock did not keep out
            self._ending.name = ""
            raise
        if self._durable:
            sync_directories([full(journal.folder)])
        for step in journal.steps:
            self._path, node = step.path, self._tree.nodes[step.path]
            if node.new and step.action in (ADD, REPLACE):
                stage(full(step.new), node.new, full(step.path), self._durable)
                step.new_stamp = stamp(os.lstat(full(step.new)))
            if step.action == REPLACE:
                self._back_up(step, node)

    def _back_up(self, step: Step, node: Node) -> None:
        """Keeps the old file at hand, while it stays at its path if it can."""
        assert node.old
        backup = self._ending.full(step.old)
        try:
            if link(node.full, backup, node.old):
                return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            step.way = IN_PLACE
        if node is self._mounted:
            step.way = IN_PLACE
        if stage(backup, node.old, node.full, self._durable) or step.way == IN_PLACE:
            step.backup_stamp = stamp(os.lstat(backup))
        else:
            step.way = ASIDE
            discard(backup)

    def _record_stamps(self) -> None:
        for step in self._journal.steps:
            if step.action in (REPLACE, REMOVE):
                step.old_stamp = stamp(self._tree.nodes[step.path].status)
                step.backup_stamp = step.backup_stamp or step.old_stamp
        self._journal.add_stamps(self._name, self._durable)

    def _swap(self) -> None:
        full = self._ending.full
        for step in self._journal.steps:
            self._path, target, node = step.path, full(step.path), self._tree.nodes[step.path]
            if (folder := node.parent) and folder.is_locked and folder.status:
                self._tree.locks.lock(folder.full, folder.status)  # if it had to be let go
            if step.action == MKDIR:
                if not (status := status_of(target)):
                    os.mkdir(target)
                elif not is_directory(status):  # a symlink, perhaps in another case
                    raise changed_meanwhile(step.path)
                continue
            look_again = partial(self._refuse_if_saved, step, step.path)
            look_again()
            if step.action == REMOVE or step.way == ASIDE:
                replace(target, full(step.old), look_again)
            if step.way == IN_PLACE and node.new:
                overwrite(target, node.new, self._durable)
            elif step.action != REMOVE:
                replace(full(step.new), target, bool if step.way == ASIDE else look_again)
        # A program that had a file open has saved into the backup, which undoing puts back.
        for step in self._journal.steps:
            if step.old_stamp and step.backup_stamp == step.old_stamp:
                self._refuse_if_saved(step, step.old)

    def _refuse_if_saved(self, step: Step, place: str) -> None:
        """Raises unless what the plan found at the step's path is at `place`, unchanged."""
        full, node = self._ending.full, self._tree.nodes[step.path]
        if step.action == ADD:  # where case is ignored, it may be a file that the patch just made
            is_same = not status_of(full(place))
        else:
            is_same = is_as_read(full(place), node)
        if is_same and step.action == REMOVE and node.old and node.old.is_directory:
            for path in self._tree.paths(place):
                inner = self._changes.get(step.path + path[len(place) :])
                is_same &= inner is not None and is_as_read(full(path), inner)
        if not is_same:
            raise changed_meanwhile(step.path)


class _Steps:
    """The order of a commit. Removals come as late as they can: a file that moves is somewhere."""

    def __init__(self, tree: Tree, changes: dict[str, Node]) -> None:
        self._nodes = tree.nodes
        self._changes = changes
        self._removed: set[str] = set()
        self._made: set[str] = set()
        self._homes: dict[str, str] = {}
        self.steps: list[Step] = []
        for path, node in changes.items():
            if node.new is None:
                continue
            if node.old is None:
                if node.first_spelling:
                    self._remove(node.first_spelling.path)
                self._make_directories(path)
            elif node.old.is_directory:
                self._remove(path)
            is_added = node.old is None or node.old.is_directory
            self._add(ADD if is_added else REPLACE, path, digest(node.new))
        for path, node in changes.items():
            if node.new is None:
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
            entry = self._nodes[folder].old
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
            entry = self._nodes[folder].old
            if folder not in self._made and not (entry and entry.is_directory):
                if entry is not None:  # a file that the patch removes
                    self._remove(folder)
                self._made.add(folder)
                self._add(MKDIR, folder)
