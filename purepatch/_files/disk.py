"""The tree that is a directory. This is the only module that touches the disk."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .tree import CommitError, Entry, State, Tree, ancestors

_BINARY = getattr(os, "O_BINARY", 0)
# A path may turn into a link or a pipe between being looked at and being opened.
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY


class DiskTree(Tree):
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = os.path.abspath(root)
        self._spellings: dict[tuple[str, int, int], str] = {}

    def full(self, path: str) -> str:
        return f"{self.root}{os.sep}{path}" if path else self.root

    def read(self, path: str) -> Entry | None:
        full = self.full(path)
        try:
            status = os.lstat(full)
            content = b""
            if stat.S_ISLNK(status.st_mode):
                content = os.readlink(os.fsencode(full))
            elif stat.S_ISREG(status.st_mode):
                self._refuse_second_spelling(path, status)
                if status.st_size > MAX_FILE_SIZE:
                    raise PatchError(FILE_TOO_LARGE)
                with open(os.open(full, _READ), "rb", buffering=0) as file:
                    content = file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, UnicodeError) as error:
            raise PatchError(f"it could not be read: {_cause(error)}") from error
        entry = Entry(content, status.st_mode)
        entry.owner = (status.st_uid, status.st_gid)
        return entry

    def _refuse_second_spelling(self, path: str, status: os.stat_result) -> None:
        first = self._spellings.setdefault((path.casefold(), status.st_dev, status.st_ino), path)
        if first != path:
            raise PatchError(f"on this file system it is the same file as {first}")

    def paths(self, directory: str = "") -> Iterator[str]:
        for folder, folders, files in os.walk(self.full(directory)):
            prefix = folder[len(self.root) :].replace(os.sep, "/").lstrip("/")
            opaque = [n for n in folders if n == ".git" or os.path.islink(os.path.join(folder, n))]
            folders[:] = sorted(set(folders).difference(opaque), key=lambda n: (n[0] == ".", n))
            yield from (f"{prefix}/{name}" if prefix else name for name in sorted(files + opaque))

    def inside(self, absolute: str) -> str | None:
        absolute = absolute.replace(os.sep, "/")
        for root in (self.root, os.path.realpath(self.root)):
            prefix = root.replace(os.sep, "/").rstrip("/") + "/"
            if os.path.normcase(absolute + "/").startswith(os.path.normcase(prefix)):
                return absolute[len(prefix) :]
        return None

    def can_write(self, directory: str) -> bool:
        return os.access(self.full(directory), os.W_OK | os.X_OK)

    def commit(self, seen: State, changes: State) -> None:
        _Commit(self, seen, changes).run()


class _Commit:
    """Stages every new file, then swaps them in. Each step is logged before it is taken."""

    def __init__(self, tree: DiskTree, seen: State, changes: State) -> None:
        self.tree = tree
        self.seen = seen
        self.changes = changes
        self.path = ""  # the one being worked on, to blame
        self.undo: list[Callable[[], object]] = []
        self.temporary: list[str] = []
        self.token = os.urandom(6).hex()

    def run(self) -> None:
        try:
            self._swap_in()
        except BaseException as error:
            restored = self._roll_back()
            if not isinstance(error, (OSError, ValueError)):
                raise
            reason = f"it could not be written: {_cause(error)}"
            if not restored:
                reason += (
                    "; undoing the other changes failed too, so some files are new, "
                    f"and their old content is in files named .purepatch-{self.token}-*"
                )
            raise CommitError(self.path, reason) from error
        self._tidy()

    def _swap_in(self) -> None:
        staged, emptied = {}, []
        changes = self.changes
        for self.path, entry in changes.items():
            if entry is None:
                emptied.append(self.path)
            else:
                staged[self.path] = self._stage(entry)
        self.tree.refuse_if_changed(self.seen, self.changes)
        # Removals wait, so that a moved file is never nowhere, unless they are in the way.
        folders = {folder for path in staged for folder in ancestors(path)}
        early = {p for p in emptied if p in folders or not staged.keys().isdisjoint(ancestors(p))}
        for self.path in sorted(early):
            self._remove()
        for self.path, temporary in staged.items():
            self._put(temporary)
        for self.path in emptied:
            if self.path not in early:
                self._remove()

    def _name(self) -> str:
        """A free name in the nearest directory above the path that is there and will stay."""
        home = ""
        for folder in ancestors(self.path):
            entry = self.seen.get(folder)
            if entry is None or not entry.is_directory or folder in self.changes:
                break
            home = folder + "/"
        self.temporary.append(
            self.tree.full(f"{home}.purepatch-{self.token}-{len(self.temporary)}")
        )
        return self.temporary[-1]

    def _stage(self, entry: Entry) -> str:
        name = self._name()
        if entry.is_link:
            os.symlink(os.fsdecode(entry.data()), name)
            return name
        mode = stat.S_IMODE(entry.mode)
        with open(os.open(name, _CREATE, mode & 0o777), "wb") as file:
            file.write(entry.data())
            status = os.fstat(file.fileno())
        if entry.owner is not None:
            if entry.owner != (status.st_uid, status.st_gid) and hasattr(os, "chown"):
                with suppress(PermissionError):  # only root can give a file away
                    os.chown(name, *entry.owner)
            if stat.S_IMODE(status.st_mode) != mode:
                os.chmod(name, mode)
        return name

    def _remove(self) -> None:
        full, backup = self.tree.full(self.path), self._name()
        self.undo.append(partial(os.replace, backup, full))
        os.replace(full, backup)

    def _put(self, temporary: str) -> None:
        full, old = self.tree.full(self.path), self.seen.get(self.path)
        if old is None:
            self._make_directories()
        elif old.is_directory:
            self._remove()  # the plan has emptied it of files
        if old is None or old.is_directory:
            self.undo.append(partial(_take_back, full, temporary))
        else:
            self.undo.append(partial(os.replace, self._backup(old), full))
        os.replace(temporary, full)

    def _backup(self, old: Entry) -> str:
        if not old.is_link and hasattr(os, "link"):
            with suppress(OSError):  # not every file system has hard links
                os.link(self.tree.full(self.path), name := self._name())
                return name
        return self._stage(old)

    def _make_directories(self) -> None:
        for folder in ancestors(self.path):
            entry, full = self.seen.get(folder), self.tree.full(folder)
            if not (entry and entry.is_directory) and not os.path.isdir(full):
                self.undo.append(partial(os.rmdir, full))
                os.mkdir(full)

    def _roll_back(self) -> bool:
        restored = True
        for step in reversed(self.undo):
            try:
                step()
            except (FileNotFoundError, NotADirectoryError):  # logged, but never taken
                pass
            except OSError:
                restored = False
        if restored:
            self._clean([partial(_discard, name) for name in self.temporary])
        return restored

    def _tidy(self) -> None:
        emptied = {f for path, new in self.changes.items() if new is None for f in ancestors(path)}
        steps = [partial(_discard, name) for name in self.temporary]
        # As GNU patch and git do, remove the directories that deleting has left empty.
        steps += [partial(os.rmdir, self.tree.full(f)) for f in sorted(emptied, reverse=True)]
        self._clean(steps)

    def _clean(self, steps: list[partial[None]]) -> None:
        """The outcome is settled, so a step that fails is tried once more and then left."""
        interrupt = None
        for step in steps:
            try:
                step()
            except FileNotFoundError:
                pass
            except BaseException as error:
                interrupt = interrupt if isinstance(error, OSError) else error
                with suppress(OSError):
                    step()
        if interrupt is not None:
            raise interrupt


def _take_back(path: str, temporary: str) -> None:
    if not os.path.lexists(temporary):  # else it never got there
        os.unlink(path)


def _discard(name: str) -> None:
    try:
        os.unlink(name)
    except (IsADirectoryError, PermissionError):  # a directory that made way for a file
        for folder, _, _ in os.walk(name, topdown=False):
            os.rmdir(folder)
        if os.path.lexists(name):
            raise


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
