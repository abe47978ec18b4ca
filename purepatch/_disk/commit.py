"""Commits several changes as one: writes a journal, stages every file, then swaps them in."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from .._tree.names import JOURNAL, as_prefix, folders_above
from .._tree.node import Node, changed_meanwhile, failure
from .._tree.tree import Tree
from .journal import FINISHED, STAGING, SWAPPING, Journal, Row, Step, digest
from .reading import is_as_read, is_directory, stamp, status_of
from .undo import Undoer
from .writing import discard, link, replace, run_uninterrupted, stage, sync_directory

_NOT_UNDONE = (
    "undoing the other changes failed too, so some files are new, and their old content is in "
    "files named .purepatch-{}-*.old; run purepatch --recover"
)
_NOT_TIDIED = "temporary files could not be removed; run purepatch --recover"


class Commit(Undoer):
    """`mounted` is a file that is known to be a mount point."""

    def __init__(self, tree: Tree, changes: dict[str, Node], mounted: Node | None) -> None:
        super().__init__(tree.top.full, Journal(os.urandom(6).hex(), _rows(tree, changes)))
        self.journal.durable, self.kept_directory = tree.options.durable, tree.kept_directory
        self._tree = tree
        self._mounted = mounted
        self._path = next(iter(changes))  # the one being worked on, to blame
        self._furthest = STAGING  # the last phase that may have reached the journal's file

    def run(self) -> None:
        journal = self.journal
        try:
            self._open_journal()
            self._for_each_step(self._stage)
            self._tree.refuse_if_changed()
            self._record_stamps()
            self._go_on_to(SWAPPING)
            self._for_each_step(self._swap)
            for step in journal.steps:
                # A program that had a file open has saved into the backup, which undoing puts back.
                if step.old_stamp and step.backup_stamp == step.old_stamp:
                    self._refuse_if_saved(step, step.old)
            self._go_on_to(FINISHED)
            self.tidy()
        except BaseException as error:
            if journal.phase == FINISHED:
                if not run_uninterrupted(self.tidy):
                    self._tree.warnings.append(_NOT_TIDIED)
                if isinstance(error, OSError):
                    return
                raise
            is_undone = run_uninterrupted(self._undo_swaps, self._undo_staging) > 0
            aftermath = "; ".join(self.notes()) if is_undone else _NOT_UNDONE.format(journal.token)
            raise failure(self._path, error, aftermath)  # noqa: B904

    def _for_each_step(self, action: Callable[[Step, Node], None]) -> None:
        for step in self.journal.steps:
            self._path = step.path
            action(step, self._tree.nodes[step.path])

    def _go_on_to(self, phase: str) -> None:
        self.sync()
        self._furthest = phase
        self.journal.mark(phase)

    def _undo_swaps(self) -> None:
        if self._furthest == FINISHED:
            with suppress(FileNotFoundError):  # someone has removed the journal
                self.journal.mark(SWAPPING)
        if self.journal.phase != STAGING:
            self.undo()

    def _undo_staging(self) -> None:
        """The phase goes back first: while SWAPPING, a missing temporary file means a made step."""
        if self._furthest != STAGING:
            with suppress(FileNotFoundError):
                self.journal.mark(STAGING)
        self.tidy()

    def _open_journal(self) -> None:
        journal, top = self.journal, self._tree.top
        if not self._tree.can_replace(top, None):
            journal.folder = journal.steps[0].home
        journal.inode = os.stat(folder := self.full(journal.folder)).st_ino
        takes_usual_name = top.is_locked and not os.path.lexists(folder + JOURNAL)
        journal.name = folder + (JOURNAL if takes_usual_name else f"{JOURNAL}-{journal.token}")
        try:
            journal.create()
        except FileExistsError:  # of a writer whom the lock did not keep out
            journal.name = ""
            raise
        if journal.durable:
            sync_directory(folder)

    def _stage(self, step: Step, node: Node) -> None:
        if node.new and step.action in ("add", "replace"):
            stage(staged := self.full(step.new), node.new, self.journal.durable)
            step.new_stamp = stamp(os.lstat(staged))
        if not (node.old and step.action == "replace"):
            return
        # The backup is a hard link if possible, else a copy, else the file itself, moved aside.
        backup, is_mounted = self.full(step.old), node is self._mounted
        try:
            if link(node.full, backup, node.old):
                return
        except OSError:  # only a mount point's link fails so
            is_mounted = True
        if stage(backup, node.old, self.journal.durable) or is_mounted:
            step.way = "in place" if is_mounted else ""
            step.backup_stamp = stamp(os.lstat(backup))
        else:
            step.way = "aside"
            discard(backup)

    def _record_stamps(self) -> None:
        for step in self.journal.steps:
            if step.action in ("replace", "remove"):
                step.old_stamp = stamp(self._tree.nodes[step.path].status)
                step.backup_stamp = step.backup_stamp or step.old_stamp
        self.journal.add_stamps()

    def _swap(self, step: Step, node: Node) -> None:
        target = self.full(step.path)
        if (folder := node.parent) and folder.is_locked and folder.status:
            self._tree.locks.lock(folder.full, folder.status)  # if it had to be let go
        if step.action == "mkdir":
            if not (status := status_of(target)):
                os.mkdir(target)
            elif not is_directory(status):  # a symlink, perhaps in another case
                raise changed_meanwhile(step.path)
            return
        look_again = partial(self._refuse_if_saved, step, step.path)
        look_again()
        if step.action == "remove" or step.way == "aside":
            replace(target, self.full(step.old), look_again)
        if step.way == "in place" and node.new:
            self.overwrite(step, node.new)
        elif step.action != "remove":
            replace(self.full(step.new), target, None if step.way == "aside" else look_again)

    def _refuse_if_saved(self, step: Step, place: str) -> None:
        """Raises unless what the plan found at the step's path is at `place`, unchanged."""
        tree, full = self._tree, self.full(place)
        node = tree.nodes[step.path]
        # Where case is ignored, a new file's place may hold one that the patch has just made.
        is_same = not status_of(full) if step.action == "add" else is_as_read(full, node)
        if is_same and step.action == "remove" and node.was_directory:
            for path in tree.paths(place):
                inner = tree.edited.get(step.path + path[len(place) :])
                is_same &= inner is not None and is_as_read(self.full(path), inner)
        if not is_same:
            raise changed_meanwhile(step.path)


def _rows(tree: Tree, changes: dict[str, Node]) -> list[Row]:
    """The steps, in order. Removals come last, so a file that moves is never in neither place."""
    rows: dict[tuple[str, str], Row] = {}

    def add(action: str, node: Node, digest: str = "") -> None:
        home = as_prefix(node.home().path)
        rows.setdefault((action, node.path), (action, node.path, home, digest))

    def remove(node: Node) -> None:
        if not any(("remove", each) in rows for each in folders_above(node.path + "/")):
            add("remove", node)

    for node in changes.values():
        if node.new and node.old and not node.was_directory:
            add("replace", node, digest(node.new))
        elif node.new:
            if node.old or node.first_spelling:
                remove(node.first_spelling or node)
            for folder in map(tree.node, folders_above(node.path)):
                if not folder.was_directory:
                    if folder.old:  # a file that the patch removes
                        remove(folder)
                    add("mkdir", folder)
            add("add", node, digest(node.new))
    for node in changes.values():
        if node.new is None:
            remove(node)
    return list(rows.values())
