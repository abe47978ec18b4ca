"""Clears up after a writer that died, in a directory that the caller has locked.

By itself it acts only where nothing can be lost. When it `is_asked`, by `recover`, it also acts on
a tree that has been changed or copied since, and then keeps a copy of all that it takes away.
"""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress

from .._errors import PatchError
from .._tree.locks import WAIT_SECONDS
from .._tree.names import JOURNAL, OUR_PREFIX, as_prefix, folded
from .._tree.node import Node, cause, unreadable
from .journal import FINISHED, STAGING, SWAPPING, Journal, Step, parse, this_machine
from .reading import ABSENT, as_in_a_patch, as_on_disk, is_directory, read, stamp, status_of, user
from .undo import CHANGED, LOST, MADE, Undoer
from .writing import discard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .tree import DiskTree

# A commit of one file has no journal. Its temporary files are `.purepatch-ID-app.py.tmp`.
_STRAY = r"(?s)\.purepatch-[0-9a-f]{12}-.*\.tmp"
# Those of a journal's step are `.purepatch-ID-0-app.py.old` and `.new`.
_OF_A_STEP = r"(?s)\.purepatch-[0-9a-f]{12}-[0-9]+(-.*\.(old|new))?"
_MOST_LISTED = 5


class Recovered(list[str]):
    """The paths that were restored, and those of old versions that were kept beside a file."""

    warnings: list[str]  # what was done and what was not, in sentences
    is_whole = True  # false if the tree may be part old and part new


class Recovery:
    """What is done, and what is not, is told in sentences added to the tree's warnings."""

    def __init__(self, tree: DiskTree, is_asked: bool) -> None:
        self._tree = tree
        self._warn = tree.warnings.append
        self._is_asked = is_asked
        self._journals_met: set[str] = set()
        self._has_bad_journal = False
        self._result = Recovered()
        self._result.warnings = tree.warnings

    def of_whole_tree(self) -> Recovered:
        tree = self._tree
        tree.recovery = self
        tree.begin()
        try:
            found = self._search()
        finally:
            tree.locks.end()
        if self._has_bad_journal:
            raise PatchError("\n".join(tree.warnings), code="bad-journal")
        # Only now: a journal deep in the tree may account for files in a directory beside its own.
        # Without its journal, a temporary file may be the only copy of something.
        if orphans := [path for path in found if os.path.lexists(tree.prefix + as_on_disk(path))]:
            self._result.is_whole = False
            self._warn(
                f"no journal accounts for {_listed(orphans)}, so the tree may be half edited; "
                "look, and remove what you do not need"
            )
        return self._result

    def _search(self) -> list[str]:
        """Clears up each directory, and returns the temporary files of journals that it met."""
        tree, folders, found = self._tree, [""], []
        for folder in folders:
            shown = as_prefix(folder)
            try:
                if _our_files(tree.prefix + as_on_disk(folder)) and (node := tree.hold(folder)):
                    self.recover_in(node, True)
                for name in sorted(tree.children(folder)):
                    if re.fullmatch(_OF_A_STEP, name.rstrip("/")):
                        found.append(shown + name.rstrip("/"))
                    elif name[-1] == "/" and folded(name) != ".git/" and not _is_ours(name):
                        folders.append(shown + name[:-1])
            except (OSError, PatchError) as error:
                fault = error if isinstance(error, OSError) else error.__cause__
                if not isinstance(fault, (FileNotFoundError, NotADirectoryError, PermissionError)):
                    self._warn(unreadable(fault or error, folder or "the root").reason)
            if tree.lock_error:
                raise tree.lock_error
        return found

    def recover_in(self, folder: Node, is_locked: bool) -> None:
        """Deals with our files in one directory."""
        shown = as_prefix(folder.path)
        if self._tree.options.dry_run:
            self._warn_if_dead(folder.full, os.path.join(folder.full, JOURNAL), shown + JOURNAL)
            return
        for name in _our_files(folder.full):
            if name.startswith(JOURNAL) and shown + name not in self._journals_met:
                self._journals_met.add(shown + name)
                try:
                    self._recover(shown, name, is_locked)
                except (OSError, ValueError, PatchError) as error:
                    self._has_bad_journal = True
                    self._warn(f"the journal {shown}{name} could not be used: {cause(error)}")
        self.remove_strays(folder, is_locked)

    def remove_strays(self, folder: Node, is_locked: bool) -> None:
        for name in _our_files(folder.full):
            full = os.path.join(folder.full, as_on_disk(name))
            with suppress(OSError):  # it may be another user's, in a shared directory
                if re.fullmatch(_STRAY, name) and not stat.S_ISDIR((at := os.lstat(full)).st_mode):
                    if is_locked or self._is_abandoned(at):
                        discard(full)
                        path = as_prefix(folder.path) + name
                        self._warn(f"removed {path}, which an interrupted edit had left")

    def _is_abandoned(self, status: os.stat_result) -> bool:
        """Whether a file can have no living writer, where no lock shows that."""
        return self._is_asked or status.st_mtime < time.time() - WAIT_SECONDS

    def warn_of_journal_above(self, above: str) -> None:
        """Nothing above the root is touched. `above` is the root's path, and `../` once or more."""
        root, outer = os.path.realpath(self._tree.top.full), os.path.realpath(above)
        name = os.path.join(outer, JOURNAL)
        inner = as_in_a_patch(os.path.relpath(root, outer)).replace(os.sep, "/") + "/"
        with suppress(OSError, PatchError):
            if (status := os.lstat(name)).st_uid == user():
                journal = _load(name, status)
                if any(step.path.startswith(journal.folder + inner) for step in journal.steps):
                    self._warn_if_dead(root, name, "../" * inner.count("/") + JOURNAL)

    def _warn_if_dead(self, folder: str, journal: str, shown: str) -> None:
        """A living writer holds the folder's lock, and its journal is gone when it lets go."""
        try:
            self._tree.locks.lock(folder, os.stat(folder))
            if os.path.lexists(journal):
                self._leave(shown)
        finally:
            if self._tree.options.dry_run:
                self._tree.locks.release()

    def _leave(self, journal: str, why: str = "") -> None:
        self._result.is_whole = False
        reason = f"it was left as it is, because {why}; " if why else ""
        where = " in that directory" if journal.startswith("../") else ""
        self._warn(
            f"a change was interrupted, and the tree may be half edited (see {journal}); "
            f"{reason}run purepatch --recover{where}"
        )

    def _recover(self, place: str, name: str, is_locked: bool) -> None:
        if (status := status_of(full := self._tree.prefix + as_on_disk(place + name))) is None:
            return
        journal = _load(full, status)
        if not f"/{place}".endswith(f"/{journal.folder}"):
            raise PatchError("its change reaches above this root; run purepatch --recover there")
        shown = place.removesuffix(journal.folder)  # where the journal's paths start
        undoer = Undoer(self._tree.prefix + as_on_disk(shown), journal)
        journal.name, undoer.lock = full, self._tree.locks.lock
        is_writer_dead = is_locked and journal.machine in (None, this_machine())
        if not (is_writer_dead or self._is_abandoned(status)):
            self._leave(place + name, "its writer may still be at work")
        elif (why := _why_unsafe(undoer, shown)) and not self._is_asked:
            self._leave(place + name, why)
        else:
            undoer.keeps_copies = bool(why)
            self._carry_out(undoer, shown)

    def _carry_out(self, undoer: Undoer, shown: str) -> None:
        journal = undoer.journal
        if journal.phase == SWAPPING:
            is_complete = all(_is_made(undoer, step) for step in journal.steps)
            journal.phase = FINISHED if is_complete else STAGING
            if not is_complete:
                self._tree.has_recovered = True
                undoer.undo()
            with suppress(PermissionError):  # another user's can be removed, though not written
                journal.mark(journal.phase)
        undoer.tidy()
        restored = sorted(shown + path for path in undoer.restored)
        self._result += [*restored, *(shown + kept for kept in undoer.left.values() if kept)]
        self._result.is_whole &= not (undoer.left or undoer.lost)
        if journal.phase == FINISHED:
            self._warn("recovered from an interrupted change: it was complete, and has been kept")
        elif restored:
            self._warn(f"recovered from an interrupted change by undoing it in {_listed(restored)}")
        else:
            self._warn("recovered from an interrupted change: its temporary files were removed")
        self._tree.warnings += undoer.notes(shown)
        if copies := sorted(shown + path for path in undoer.copies):
            self._warn(f"what was taken away is kept in {_listed(copies)}")


def _why_unsafe(undoer: Undoer, shown: str) -> str:
    """Why recovery might take away someone's work, if it might. Looks at every step."""
    journal = undoer.journal
    if not journal.steps:
        return ""
    if journal.inode is None:
        return "an earlier release wrote the journal"
    if journal.inode != os.stat(undoer.full(journal.folder)).st_ino:
        return "the journal was copied here from another directory"
    if journal.phase == STAGING:  # recovery then removes only temporary files
        return ""
    if not journal.has_stamps:
        return "the journal is cut short"
    changed = dict.fromkeys(shown + step.path for step in _changed_since(undoer))
    return f"{_listed(list(changed))} changed since" if changed else ""


def _changed_since(undoer: Undoer) -> Iterator[Step]:
    """The steps that are not exactly as the writer, or a recovery that was killed, left them."""
    steps = undoer.journal.steps
    # Where a file and a directory, or two spellings, change places, one path has two steps.
    ours = {ABSENT, *(each for step in steps for each in (step.old_stamp, step.new_stamp))}
    paths = {step.path for step in steps}
    made_folders = {step.path for step in steps if step.action == "mkdir"}
    for step in steps:
        # What is at the step's three names, and the three files that the writer knew.
        here, old, new = (stamp(undoer.status(each)) for each in (step.path, step.old, step.new))
        original, backup, staged = step.old_stamp, step.backup_stamp, step.new_stamp
        is_ours = here in ours
        if step.path in made_folders and is_directory(undoer.status(step.path)):
            names = map(as_in_a_patch, os.listdir(undoer.full(step.path)))
            is_ours = all(f"{step.path}/{name}" in paths for name in names)
        if undoer.journal.phase == FINISHED:  # recovery then removes only the backups
            is_as_left = old in (ABSENT, backup)
        elif step.action != "replace":  # its one file is at its path, or has its temporary name
            file, temporary = staged or original, new or old
            is_as_left = (here, temporary) == (file, ABSENT) or (temporary == file and is_ours)
        elif step.way == "in place":  # of its stamp, only the inode has stayed
            are_same_files = (here[:1], old, new) == (original[:1], backup, staged)
            is_as_left = are_same_files and undoer.is_from_overwriting(step)
        else:
            waiting = [(original, backup, staged)]
            if step.way == "aside":
                waiting = [(original, ABSENT, staged), (ABSENT, original, staged)]
            swapped, undone = (staged, backup, ABSENT), (backup, ABSENT, ABSENT)
            is_as_left = (here, old, new) in (*waiting, swapped, undone)
        if not is_as_left:
            yield step


def _is_made(undoer: Undoer, step: Step) -> bool:
    """Whether a step has been taken: by the writer, or by a user who redid the edit."""
    if step.action == "mkdir":
        return True  # the step that puts a file in it decides
    here = stamp(undoer.status(step.path))
    if step.action == "remove":
        if here and any(each.new_stamp == here for each in undoer.journal.steps):
            return True  # its path holds a new file, perhaps the same one in another spelling
    elif here in (ABSENT, step.old_stamp, step.backup_stamp):
        return False
    elif undoer.status(step.new):
        return undoer.are_alike(step.path, step.new)
    return undoer.state(step) in (MADE, CHANGED, LOST)


def _is_ours(name: str) -> bool:
    return name.startswith(OUR_PREFIX)


def _our_files(folder: str) -> list[str]:
    try:
        return sorted(map(as_in_a_patch, filter(_is_ours, os.listdir(folder))))
    except PermissionError:  # it cannot be listed, but a name in it can be looked up
        return [JOURNAL] if os.path.lexists(os.path.join(folder, JOURNAL)) else []


def _load(full: str, status: os.stat_result) -> Journal:
    if not stat.S_ISREG(status.st_mode):
        raise PatchError("it is not a regular file")
    # In a place such as /tmp, its author may have no right to the files that it names.
    if status.st_uid != user() and os.stat(os.path.dirname(full)).st_mode & stat.S_ISVTX:
        raise PatchError("it is another user's")
    entry = read(full)[0]
    return parse(entry.data() if entry else b"")


def _listed(paths: list[str]) -> str:
    more = len(paths) - _MOST_LISTED
    return ", ".join(paths[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
