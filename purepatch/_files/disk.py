"""The tree that is a directory. The library touches the disk here and nowhere else."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .._text import decode, encode
from .tree import CHANGED, CommitError, Entry, State, Tree, ancestors

_BINARY = getattr(os, "O_BINARY", 0)
# A path may turn into a link or a pipe between being looked at and being opened.
_READ = os.O_RDONLY | _BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
_JUNCTION = 0xA0000003  # Windows calls one a directory, but it leads elsewhere as a symlink does

Step = Callable[[], object]


class DiskTree(Tree):
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = os.path.abspath(os.fsdecode(root))
        self.user = os.geteuid() if hasattr(os, "geteuid") else 0
        self._prefix = os.path.join(self.root, "")
        self._spellings: dict[tuple[str, int, int], str] = {}
        self._is_writable: dict[str, bool] = {}

    def full(self, path: str) -> str:
        # A name in a patch is UTF-8, as git has it, whatever the locale says.
        return self._prefix + (path if path.isascii() else os.fsdecode(encode(path)))

    def read(self, path: str) -> Entry | None:
        try:
            status = os.lstat(full := self.full(path))
            mode, content = _mode(status), b""
            if stat.S_ISREG(mode):
                self._refuse_second_spelling(path, status)
                content = _content(full, status.st_size)
            elif stat.S_ISLNK(mode):
                content = os.readlink(os.fsencode(full))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, UnicodeError) as error:
            raise PatchError(f"it could not be read: {_cause(error)}") from error
        entry = Entry(content, mode)
        entry.owner = (status.st_uid, status.st_gid)
        return entry

    def _refuse_second_spelling(self, path: str, status: os.stat_result) -> None:
        first = self._spellings.setdefault((path.casefold(), status.st_dev, status.st_ino), path)
        if first != path:
            raise PatchError(f"on this file system it is the same file as {first}")

    def paths(self, directory: str = "") -> Iterator[str]:
        folders = [directory]
        while folders:
            folder = folders.pop()
            try:
                # Hidden names come last: there is seldom anything to patch in them.
                listed = map(_as_in_a_patch, os.listdir(self.full(folder)))
                names = sorted(listed, key=lambda name: name[0] != ".")
                for path in (f"{folder}/{name}" if folder else name for name in names):
                    is_folder = stat.S_ISDIR(_mode(os.lstat(self.full(path))))
                    if is_folder and not f"/{path}".endswith("/.git"):
                        folders.append(path)
                    else:
                        yield path
            except OSError as error:
                if directory:  # a search of the whole tree goes on with what it can list
                    raise PatchError(f"{folder} could not be read: {_cause(error)}") from error

    def children(self, directory: str) -> set[str]:
        try:
            with os.scandir(self.full(directory)) as found:
                return {
                    _as_in_a_patch(each.name) + "/" * each.is_dir(follow_symlinks=False)
                    for each in found
                }
        except OSError as error:
            raise PatchError(f"it could not be read: {_cause(error)}") from error

    def inside(self, absolute: str) -> str | None:
        absolute = absolute.replace(os.sep, "/")
        for root in (self.root, os.path.realpath(self.root)):
            prefix = _as_in_a_patch(root).replace(os.sep, "/").rstrip("/") + "/"
            if os.path.normcase(absolute + "/").startswith(os.path.normcase(prefix)):
                return absolute[len(prefix) :]
        return None

    def can_replace(self, directory: str, old: Entry | None) -> bool:
        if directory not in self._is_writable:
            self._is_writable[directory] = os.access(self.full(directory), os.W_OK | os.X_OK)
        if old and old.owner and self.user not in (0, old.owner[0]):
            with suppress(OSError):
                status = os.stat(self.full(directory))
                if status.st_mode & stat.S_ISVTX and status.st_uid != self.user:
                    return False
        return self._is_writable[directory]

    def commit(self, seen: State, changes: State) -> None:
        _Commit(self, seen, changes).run()


class _Commit:
    """Stages every new file, then swaps them in.

    An interrupt can come between any two lines, so a step's undoing is logged before the step is
    taken, and looks at the disk to see whether it was.
    """

    def __init__(self, tree: DiskTree, seen: State, changes: State) -> None:
        self.tree = tree
        self.seen = seen
        self.changes = changes
        self.path = ""  # the one being worked on, to blame
        self.token = os.urandom(6).hex()
        self.undo: list[Step] = []
        self.temporary: list[str] = []
        self.removed: dict[str, str] = {}  # where each has been moved to
        self.made: set[str] = set()  # directories

    def run(self) -> None:
        try:
            self._swap_in()
        except BaseException as error:
            is_restored = _settle(self.undo[::-1], then=self._discards())
            if is_restored and not isinstance(error, (OSError, ValueError, PatchError)):
                raise
            if is_restored and isinstance(error, CommitError):
                raise
            reason = f"it could not be written: {_cause(error)}"
            if not is_restored:
                reason += (
                    "; undoing the other changes failed too, so some files are new, "
                    f"and their old content is in files named .purepatch-{self.token}-*"
                )
            failure = CommitError(self.path, reason)
            failure.is_restored = is_restored
            raise failure from error
        _settle(self._tidying(), then=[])

    def _swap_in(self) -> None:
        staged = {}
        for path, entry in self.changes.items():
            if entry is not None:
                self.path = path
                staged[path] = self._stage(entry)
        self.tree.refuse_if_changed(self.seen, self.changes)
        for path, temporary in staged.items():
            self.path = path
            self._put(temporary)
        # Removals come last, so that a file that moves is never nowhere.
        for path in self.changes:
            if path not in staged and not self._is_gone(path):
                self.path = path
                self._remove(path)

    def _is_gone(self, path: str) -> bool:
        return path in self.removed or not self.removed.keys().isdisjoint(ancestors(path))

    def _name(self) -> str:
        """A free name in the nearest directory above the path that is there and will stay."""
        home = ""
        for folder in ancestors(self.path):
            entry = self.seen.get(folder)
            if entry is None or not entry.is_directory or folder in self.changes:
                break
            home = folder + "/"
        name = self.tree.full(f"{home}.purepatch-{self.token}-{len(self.temporary)}")
        self.temporary.append(name)
        return name

    def _stage(self, entry: Entry) -> str:
        name = self._name()
        if entry.is_link:
            os.symlink(os.fsdecode(entry.data()), name)
            return name
        mode, rest = stat.S_IMODE(entry.mode), memoryview(entry.data())
        descriptor = os.open(name, _CREATE, mode & 0o777)
        try:
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            status = os.fstat(descriptor)
        finally:
            os.close(descriptor)
        if entry.owner is not None:
            if entry.owner != (status.st_uid, status.st_gid) and hasattr(os, "chown"):
                with suppress(OSError):  # a member can keep the group; only root, the owner
                    os.chown(name, -1, entry.owner[1])
                    os.chown(name, entry.owner[0], -1)
            if stat.S_IMODE(status.st_mode) != mode:
                os.chmod(name, mode)
        return name

    def _put(self, temporary: str) -> None:
        full, old, backup = self.tree.full(self.path), self.seen.get(self.path), None
        if old is None:
            self._make_directories()
            # Where letter case is ignored, this may be a file that the patch has just made.
            if _exists(full):
                raise CommitError(self.path, CHANGED)
        elif old.is_directory:
            if not all(path in self.changes for path in self.tree.paths(self.path)):
                raise CommitError(self.path, CHANGED)
            self._remove(self.path)
        else:
            backup = self._backup(old)
        self.undo.append(partial(_take_back, full, temporary, backup))
        os.replace(temporary, full)

    def _remove(self, path: str) -> None:
        full, backup = self.tree.full(path), self._name()
        self.removed[path] = backup
        self.undo.append(partial(_put_back, backup, full))
        os.replace(full, backup)

    def _backup(self, old: Entry) -> str:
        if not old.is_link and hasattr(os, "link"):
            with suppress(OSError):  # not every file system has hard links
                os.link(self.tree.full(self.path), name := self._name())
                return name
        return self._stage(old)

    def _make_directories(self) -> None:
        for folder in ancestors(self.path):
            entry, full = self.seen.get(folder), self.tree.full(folder)
            if folder in self.made or (entry and entry.is_directory):
                continue
            if entry is not None:  # a file that the patch removes
                self._remove(folder)
            if not _exists(full):
                self.undo.append(partial(_remove_directory, full))
                os.mkdir(full)
            elif not stat.S_ISDIR(_mode(os.lstat(full))):  # a symlink, perhaps in another case
                raise CommitError(self.path, CHANGED)
            self.made.add(folder)

    def _discards(self) -> list[Step]:
        return [partial(_discard, name) for name in self.temporary]

    def _tidying(self) -> list[Step]:
        replaced = [backup for path, backup in self.removed.items() if self.changes[path]]
        steps: list[Step] = [partial(_discard_directory, name) for name in replaced]
        # As GNU patch and git do, remove the directories that deleting has left empty.
        emptied = sorted({folder for path in self.removed for folder in ancestors(path)})
        prunings = [partial(os.rmdir, self.tree.full(folder)) for folder in emptied[::-1]]
        return [*steps, *self._discards(), *prunings]


def _settle(steps: list[Step], then: list[Step]) -> bool:
    """Takes the steps and says if all worked; if so, goes on. An interrupt waits for the end."""
    interrupts: list[BaseException] = []

    def works(step: Step) -> bool:
        for _ in range(2):
            try:
                step()
                return True
            except OSError:
                pass
            except BaseException as error:
                interrupts.append(error)
        return False

    failed = [step for step in steps if not works(step)]
    for step in [] if failed else then:
        works(step)
    if interrupts:
        raise interrupts[0]
    return not failed


def _take_back(path: str, temporary: str, backup: str | None) -> None:
    if _exists(temporary):  # it never got there
        return
    if backup is None:
        _discard(path)
    else:
        _put_back(backup, path)


def _put_back(backup: str, path: str) -> None:
    if _exists(backup):
        os.replace(backup, path)


def _discard(name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(name)


def _remove_directory(name: str) -> None:
    if _exists(name):
        os.rmdir(name)


def _discard_directory(name: str) -> None:
    import shutil

    shutil.rmtree(name)


def _exists(name: str) -> bool:
    """Unlike `os.path.lexists`, this does not take a failure to look for an absence."""
    try:
        os.lstat(name)
    except FileNotFoundError:
        return False
    return True


def _as_in_a_patch(name: str) -> str:
    return decode(os.fsencode(name))


def _mode(status: os.stat_result) -> int:
    is_junction = getattr(status, "st_reparse_tag", 0) == _JUNCTION
    return stat.S_IFLNK | 0o777 if is_junction else status.st_mode


def _content(name: str, size: int) -> bytes:
    parts: list[bytes] = []
    descriptor, total = os.open(name, _READ), 0
    try:
        while max(size, total) <= MAX_FILE_SIZE:
            parts.append(part := os.read(descriptor, max(size - total, 0) + 4096))
            total += len(part)
            if total == size or not part:  # it stopped short of what was asked, at the known end
                return b"".join(parts)
    finally:
        os.close(descriptor)
    raise PatchError(FILE_TOO_LARGE)


def _cause(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
