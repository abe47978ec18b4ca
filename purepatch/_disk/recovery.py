"""Clears up after a writer that died, in a directory that the caller has locked.

By itself it acts only where nothing can be lost. When it `is_asked`, by `recover`, it also acts on
a tree that has been changed or copied since, and then keeps a copy of all that it takes away.
"""

from __future__ import annotations

import os
import re
import stat
import time
from contextlib import suppress

from .._errors import PatchError
from .._tree.locks import WAIT_SECONDS
from .._tree.names import JOURNAL
from .._tree.node import Node, cause
from .._tree.tree import Tree
from .ending import Ending
from .inspection import changed_since, is_complete
from .journal import FINISHED, STAGING, SWAPPING, Journal, parse, this_machine
from .reading import as_in_a_patch, as_on_disk, read, status_of, user
from .writing import discard

_STRAY = r"(?s)\.purepatch-[0-9a-f]{12}-.*\.tmp"
_ORPHAN = r"(?s)\.purepatch-[0-9a-f]{12}-[0-9]+(-.*\.(old|new))?"
_NAMED = 5


class Recovery:
    """What is done, and what is not, is told in sentences added to the tree's warnings."""

    def __init__(self, tree: Tree, is_asked: bool) -> None:
        self._tree = tree
        self._warn = tree.warnings.append
        self._is_asked = is_asked
        self._met: set[str] = set()  # journals
        self.paths: list[str] = []  # those restored, and old versions kept beside a changed file
        self.is_whole = True  # false if the tree may be part old and part new
        self.has_failed = False  # to use a journal

    def clear_up(self, folder: Node, names: list[str], is_locked: bool) -> None:
        """Deals with our files in one directory."""
        shown = folder.path and folder.path + "/"
        if self._tree.options.dry_run:
            self._warn_if_dead(folder.full, os.path.join(folder.full, JOURNAL), shown + JOURNAL)
            return
        for name in names:
            if name.startswith(JOURNAL) and shown + name not in self._met:
                self._met.add(shown + name)
                try:
                    self._end(folder, name, is_locked)
                except (OSError, ValueError, PatchError) as error:
                    self.has_failed = True
                    reason = error.reason if isinstance(error, PatchError) else cause(error)
                    self._warn(f"the journal {shown}{name} could not be used: {reason}")
        self.remove_strays(folder, names, is_locked)

    def remove_strays(self, folder: Node, names: list[str], is_locked: bool) -> None:
        for name in names:
            full = os.path.join(folder.full, as_on_disk(name))
            with suppress(OSError):  # it may be another user's, in a shared directory
                if re.fullmatch(_STRAY, name) and not stat.S_ISDIR((at := os.lstat(full)).st_mode):
                    if is_locked or self._is_asked or _is_old(at):
                        discard(full)
                        path = f"{folder.path}/{name}".lstrip("/")
                        self._warn(f"removed {path}, which an interrupted edit had left")

    def note_orphans(self, paths: list[str]) -> None:
        """Without its journal, a temporary file may be the only copy of something."""
        if orphans := [path for path in paths if re.fullmatch(_ORPHAN, path.rpartition("/")[2])]:
            self.is_whole = False
            self._warn(
                f"no journal accounts for {_some(orphans)}, so the tree may be half edited; "
                "look, and remove what you do not need"
            )

    def warn_of_journal_above(self, above: str) -> None:
        """Nothing above the root is touched. `above` is the root's path, and `../` once or more."""
        root, outer = os.path.realpath(self._tree.top.full), os.path.realpath(above)
        name = os.path.join(outer, JOURNAL)
        inner = as_in_a_patch(os.path.relpath(root, outer)).replace(os.sep, "/") + "/"
        try:
            if (status := os.lstat(name)).st_uid != user():
                return
            journal = _load(name, status)
        except (OSError, PatchError):
            return
        if any(step.path.startswith(journal.folder + inner) for step in journal.steps):
            with suppress(OSError):
                self._warn_if_dead(root, name, "../" * inner.count("/") + JOURNAL)

    def _warn_if_dead(self, folder: str, journal: str, shown: str) -> None:
        """A living writer holds the folder's lock, and its journal is gone when it lets go."""
        try:
            self._tree.locks.lock(folder, os.stat(folder))
            if os.path.lexists(journal):
                self._leave(shown, "")
        finally:
            if self._tree.options.dry_run:
                self._tree.locks.release()

    def _leave(self, journal: str, why: str) -> None:
        self.is_whole = False
        self._warn(
            f"a change was interrupted, and the tree may be half edited (see {journal}); "
            + f"it was left as it is, because {why}; " * bool(why)
            + "run purepatch --recover"
            + " in that directory" * journal.startswith("../")
        )

    def _end(self, folder: Node, name: str, is_locked: bool) -> None:
        full, place = os.path.join(folder.full, as_on_disk(name)), folder.path and folder.path + "/"
        if (status := status_of(full)) is None:
            return
        journal = _load(full, status)
        if not f"/{place}".endswith(f"/{journal.folder}"):
            raise PatchError("its change reaches above this root; run purepatch --recover there")
        shown = place.removesuffix(journal.folder)  # where the journal's paths start
        ending = Ending(os.path.join(self._tree.top.full, as_on_disk(shown)), journal, True)
        ending.name, ending.lock = full, self._tree.locks.lock
        is_alone = is_locked and journal.machine in (None, this_machine())
        if not (is_alone or self._is_asked or _is_old(status)):
            self._leave(place + name, "its writer may still be at work")
        elif (why := _doubt(ending, os.stat(folder.full), shown)) and not self._is_asked:
            self._leave(place + name, why)
        else:
            ending.keeps_copies = bool(why)
            self._carry_out(ending, shown)

    def _carry_out(self, ending: Ending, shown: str) -> None:
        journal = ending.journal
        if journal.phase == SWAPPING:
            journal.phase = FINISHED if is_complete(ending) else STAGING
            if journal.phase == STAGING:
                self._tree.has_recovered = True
                ending.undo()
            with suppress(PermissionError):  # another user's can be removed, though not written
                ending.mark(journal.phase)
        ending.tidy()
        restored = sorted(shown + path for path in ending.restored)
        self.paths += [*restored, *(shown + kept for kept in ending.left.values() if kept)]
        self.is_whole &= not (ending.left or ending.lost)
        if journal.phase == FINISHED:
            self._warn("recovered from an interrupted change: it was complete, and has been kept")
        elif restored:
            self._warn(f"recovered from an interrupted change by undoing it in {_some(restored)}")
        else:
            self._warn("recovered from an interrupted change: its temporary files were removed")
        self._tree.warnings += ending.notes(shown)
        if copies := sorted(shown + path for path in ending.copies):
            self._warn(f"what was taken away is kept in {_some(copies)}")


def _doubt(ending: Ending, folder: os.stat_result, shown: str) -> str:
    """Why ending the journal might take away someone's work, if it might."""
    journal = ending.journal
    if not journal.steps:
        return ""
    if journal.inode is None:
        return "an earlier release wrote the journal"
    if journal.inode != folder.st_ino:
        return "the journal was copied here from another directory"
    if journal.phase != STAGING and not journal.has_stamps:
        return "the journal is cut short"
    changed = [shown + path for path in changed_since(ending)]
    return f"{_some(changed)} changed since" if changed else ""


def _load(full: str, status: os.stat_result) -> Journal:
    if not stat.S_ISREG(status.st_mode):
        raise PatchError("it is not a regular file")
    # In a place such as /tmp, its author may have no right to the files that it names.
    if status.st_uid != user() and os.stat(os.path.dirname(full)).st_mode & stat.S_ISVTX:
        raise PatchError("it is another user's")
    entry = read(full)[0]
    return parse(entry.data() if entry else b"")


def _is_old(status: os.stat_result) -> bool:
    """Too old to have a living writer, where no lock shows that."""
    return status.st_mtime < time.time() - WAIT_SECONDS


def _some(paths: list[str]) -> str:
    more = len(paths) - _NAMED
    return ", ".join(paths[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")
