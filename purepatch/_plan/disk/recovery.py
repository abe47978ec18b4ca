"""Clears up after a writer that died. The caller has locked the directory."""

from __future__ import annotations

import os
import re
import stat
import time
from contextlib import suppress

from ..._errors import PatchError
from ..lock import WAIT_SECONDS, Locks
from ..names import JOURNAL
from .directory import Directory, as_in_a_patch, cause, status_of, user
from .ending import Ending
from .journal import FINISHED, STAGING, SWAPPING, Journal, parse
from .writing import discard

_LONE_FILE = r"(?s)\.purepatch-[0-9a-f]{12}-.*\.tmp"
_ORPHAN = r"(?s)\.purepatch-[0-9a-f]{12}-[0-9]+(-.*\.(old|new))?"
_NAMED = 5


class Recovery:
    """What is done, and what is not, is told in sentences added to `warnings`."""

    def __init__(self, locks: Locks, warnings: list[str]) -> None:
        self._locks = locks
        self._warnings = warnings
        self.paths: list[str] = []  # those restored, and old versions kept beside a file
        self.is_whole = True  # false if a file was left as someone had changed it since
        self.has_refused = False  # to use a journal

    def mend(self, full: str, shown: str, names: list[str], is_alone: bool) -> None:
        """Deals with our files in one directory, whose paths are `shown` with that prefix.

        Unless this `is_alone` there, only what is too old to have a living writer is touched.
        """
        directory = Directory(full)
        for name in sorted(map(as_in_a_patch, names)):
            is_journal = name.startswith(JOURNAL)
            if not (is_journal or re.fullmatch(_LONE_FILE, name)):
                continue
            try:
                status = status_of(directory.full(name))
                if status is None:
                    continue
                if not is_alone and status.st_mtime > time.time() - WAIT_SECONDS:
                    self._warnings += [unrecovered(shown + name)] * is_journal
                elif is_journal:
                    self._end(directory, shown, name, status)
                elif not stat.S_ISDIR(status.st_mode):
                    with suppress(PermissionError):  # another user's, in a shared directory
                        discard(directory.full(name))
                        self._warnings.append(
                            f"removed {shown}{name}, which an interrupted edit had left"
                        )
            except (OSError, ValueError, PatchError) as error:
                reason = error.reason if isinstance(error, PatchError) else cause(error)
                raise PatchError(
                    f"an interrupted change could not be undone: {reason}; "
                    f"mend that, and run purepatch --recover (see {shown}{name})"
                ) from error

    def note_orphans(self, shown: str, names: list[str]) -> None:
        """Without its journal, a temporary file may be the only copy of something."""
        if orphans := [shown + name for name in sorted(names) if re.fullmatch(_ORPHAN, name)]:
            self._warnings.append(
                f"no journal accounts for {_some(orphans)}; look, and remove what you do not need"
            )

    def _end(self, directory: Directory, shown: str, name: str, status: os.stat_result) -> None:
        try:
            journal = _load(directory, name, status)
        except PatchError as error:
            if isinstance(error.__cause__, OSError) and status.st_uid == user():
                raise  # it may be a good one
            self.has_refused = True
            self._warnings.append(f"the journal {shown}{name} was left alone: {error.reason}")
            return
        ending = Ending(directory, journal, directory.full(name), True, self._locks.lock)
        if journal.phase == SWAPPING:
            ending.undo()
            with suppress(PermissionError):  # another user's can be removed, though not written
                ending.mark(STAGING)
        ending.tidy()
        restored = sorted(shown + path for path in ending.restored)
        self.paths += [*restored, *(shown + kept for kept in ending.left.values() if kept)]
        self.is_whole &= not ending.left
        if journal.phase == FINISHED:
            summary = "recovered from an interrupted change: it was complete, and has been kept"
        elif restored:
            summary = f"recovered from an interrupted change by undoing it in {_some(restored)}"
        else:
            summary = "recovered from an interrupted change: its temporary files were removed"
        self._warnings += [summary, *ending.notes(shown)]


def unrecovered(journal: str) -> str:
    return (
        f"a change was interrupted, and the tree may be half edited (see {journal}); "
        "run purepatch --recover"
    )


def reaches_into(outer: str, root: str) -> str | None:
    """The way up from `root` to `outer`, if this user's journal there names a path in `root`."""
    directory = Directory(outer)
    try:
        status = os.lstat(directory.full(JOURNAL))
        inner = directory.inside(as_in_a_patch(os.path.realpath(root)))
        if inner and status.st_uid == user():
            steps = _load(directory, JOURNAL, status).steps
            if any(step.path.startswith(inner + "/") for step in steps):
                return "../" * (inner.count("/") + 1)
    except (OSError, PatchError):
        pass
    return None


def _load(directory: Directory, name: str, status: os.stat_result) -> Journal:
    if not stat.S_ISREG(status.st_mode):
        raise PatchError("it is not a regular file")
    # In a place such as /tmp, its author may have no right to the files that it names.
    if status.st_uid != user() and os.stat(directory.root).st_mode & stat.S_ISVTX:
        raise PatchError("it is another user's")
    entry = directory.read(name)
    return parse(entry.data() if entry else b"")


def _some(paths: list[str]) -> str:
    more = len(paths) - _NAMED
    return ", ".join(paths[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")
