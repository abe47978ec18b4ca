"""A directory that other writers share: each part is locked, and mended, before it is read."""

from __future__ import annotations

import os
from functools import cached_property

from ..._errors import PatchError
from ..names import JOURNAL, OURS, folded
from ..tree import Entry, State, ancestors
from .directory import Directory, cause
from .writing import (
    discard,
    failure,
    new_token,
    replace,
    settles,
    short_name,
    stage,
    sync_directories,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .recovery import Recovery

_LISTED_SIZE = 32 << 10  # about a thousand names; only `recover` lists a larger directory
_UP = os.pardir + os.sep


class DiskTree(Directory):
    insists = False  # on recovering, even where no lock shows that the writer is dead

    def __init__(self, root: str | os.PathLike[str]) -> None:
        try:
            name = os.getcwd() if root == "." else absolute_root(root)
            if "\0" in name:
                raise ValueError("it has a NUL character in it")
            if not name.isascii():
                os.fsencode(name)
        except (OSError, ValueError) as error:
            raise PatchError(f"the root cannot be used: {cause(error)}") from None
        super().__init__(name)
        self._entered: dict[str, bool] = {}  # and whether other processes are kept out
        self._unswept: set[str] = set()
        self._statuses: dict[str, os.stat_result] = {}  # of directories
        self._first_spellings: dict[tuple[str, int, int], str] = {}

    def take_turn(self) -> None:
        self._enter("")
        # A writer on a root above this one may have died with changes made in here.
        above = self._prefix
        for _ in range(above.count(os.sep) - 1):
            above += _UP
            if os.access(above + JOURNAL, os.F_OK):
                try:
                    self._mend_above(os.path.realpath(above))
                except OSError as error:
                    raise PatchError(f"it could not be read: {cause(error)}") from error

    def read(self, path: str) -> Entry | None:
        if self.trouble:
            raise PatchError(self.trouble)
        if (folder := path.rpartition("/")[0]) not in self._entered:
            self._enter(folder)
        entry = Directory.read(self, path)
        if entry is not None and (status := entry.status) is not None:
            if entry.is_directory:
                self._statuses[path] = status
                return entry
            key = (folded(path), status.st_dev, status.st_ino)
            if (first := self._first_spellings.setdefault(key, path)) != path:
                self.spellings[path], entry = first, None
        if folder in self._unswept:
            self._sweep(folder)
        return entry

    def hold(self, folder: str) -> None:
        """Locks a directory, and those on the way to it, as far as they are there."""
        if self.trouble:
            raise PatchError(self.trouble)
        if folder not in self._entered:
            for each in (*ancestors(folder), folder):
                if each not in self._entered:
                    if not ((entry := self.read(each)) and entry.is_directory):
                        return
                    self._enter(each)
        if folder in self._unswept:
            self._sweep(folder)

    def commit(self, seen: State, changes: State, durable: bool) -> None:
        if len(changes) == 1:
            [(path, new)] = changes.items()
            old, folder = seen[path], path.rpartition("/")[0]
            if new and folder in self._entered and not (old and old.is_directory):
                return put(self, path, new, seen, durable)
        from .commit import Commit

        return Commit(self, seen, changes, durable, self._entered[""]).run()

    @cached_property
    def recovery(self) -> Recovery:
        from .recovery import Recovery

        return Recovery(self.locks, self.warnings)

    def _enter(self, folder: str) -> None:
        full, is_locked = self.full(folder and folder + "/"), False
        try:
            if self.writes:
                status = self._statuses.get(folder) or os.stat(full)
                is_locked = self.locks.lock(full, status)
                # Where there is no lock, or the usual name is taken, a journal has another.
                if self.insists or not is_locked or os.access(full + JOURNAL, os.F_OK):
                    self._mend(folder, leftovers(full), is_locked)
                elif status.st_size <= _LISTED_SIZE:
                    self._unswept.add(folder)
            elif os.access(full + JOURNAL, os.F_OK):
                self._warn_of_journal(full, folder and folder + "/")
        except (FileNotFoundError, NotADirectoryError):
            pass  # so nothing is found in it, and nothing can be put in it
        except OSError as error:
            raise PatchError(f"it could not be read: {cause(error)}") from error
        except PatchError as error:
            self.trouble = error.reason
            raise
        self._entered[folder] = is_locked

    def _sweep(self, folder: str) -> None:
        """A commit of one file has no journal, so its stray is found only by a listing."""
        self._unswept.remove(folder)
        try:
            names = leftovers(self.full(folder))
        except OSError:
            return
        if names:
            self._mend(folder, [name for name in names if not name.startswith(JOURNAL)], True)

    def _mend(self, folder: str, names: list[str], is_locked: bool) -> None:
        if names:
            shown = folder and folder + "/"
            self.recovery.mend(self.full(folder), shown, names, is_locked or self.insists)

    def _warn_of_journal(self, full: str, shown: str) -> None:
        """The journal may be a living writer's, which is gone when its turn ends."""
        from .recovery import unrecovered

        try:
            self.locks.lock(full, os.stat(full))
            if os.path.lexists(os.path.join(full, JOURNAL)):
                self.warnings.append(unrecovered(shown + JOURNAL))
        finally:
            self.locks.release()

    def _mend_above(self, outer: str) -> None:
        from .recovery import reaches_into, unrecovered

        if (way := reaches_into(outer, self.root)) is None:
            return
        if self.insists:  # `recover` was given this root, and stays in it
            self.warnings.append(unrecovered(way + JOURNAL))
        elif not self.writes:
            self._warn_of_journal(outer, way)
        else:
            self.locks.release()  # they are taken from the top down
            is_locked = self.locks.lock(outer, os.stat(outer))
            self.recovery.mend(outer, way, [JOURNAL], is_locked)
            self.locks.release()
            self._enter("")


def absolute_root(root: str | os.PathLike[str]) -> str:
    name = os.fsdecode(root)
    return os.path.realpath(name) if ".." in name.split("/") else os.path.abspath(name)


def leftovers(full: str) -> list[str]:
    """The names of our files in a directory."""
    try:
        names = os.listdir(full)
    except PermissionError:
        return [JOURNAL] * os.path.lexists(os.path.join(full, JOURNAL))
    return [name for name in names if name.startswith(OURS)] if OURS in "".join(names) else []


def put(tree: Directory, path: str, new: Entry, seen: State, durable: bool) -> None:
    """Commits one file. A rename is all or nothing by itself, so this needs no journal."""
    target, folder = tree.full(path), path[: path.rfind("/") + 1]
    name = tree.full(f"{folder}{OURS}{new_token()}-{short_name(path)}.tmp")
    aftermath = ""
    try:
        stage(name, new, target, durable)
        tree.refuse_if_changed(seen, (path,))
        replace(name, target)
        if durable:
            aftermath = "it has its new content, which may not survive a loss of power"
            sync_directories([tree.full(folder)])
    except BaseException as error:
        settles(lambda: discard(name))
        raise failure(path, error, aftermath * isinstance(error, OSError))  # noqa: B904
