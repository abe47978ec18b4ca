"""A directory that other writers share. Each part is locked and cleared up before it is read."""

from __future__ import annotations

import errno
import os
import stat

from .._errors import PatchError
from .._tree.names import JOURNAL, OURS, WINDOWS, as_typed, folded
from .._tree.node import Entry, Node, ancestors, cause, changed_meanwhile, unreadable
from .._tree.tree import Tree
from .reading import as_in_a_patch, as_on_disk, is_as_read, is_directory, leftovers, read, user
from .writing import (
    discard,
    failure,
    link,
    new_token,
    replace,
    settles,
    short_name,
    stage,
    sync_directories,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .._options import Options
    from .recovery import Recovery

_LISTED_SIZE = 32 << 10  # about a thousand names; only `recover` lists a larger directory


def absolute_root(root: str | os.PathLike[str]) -> str:
    """The directory that the system means: outside Windows, `link/..` is not where `link` is."""
    try:
        if root == ".":
            return os.getcwd()
        if b"\0" in os.fsencode(root):
            raise ValueError("it has a NUL character in it")
        name = os.fsdecode(root)
        if ".." in name and ".." in name.split("/") and not WINDOWS:
            os.stat(name)  # or `missing/..` would be folded away
            return os.path.realpath(name)
        return os.path.abspath(name)
    except (OSError, ValueError) as error:
        raise PatchError(f"the root cannot be used: {cause(error)}") from None


class DiskTree(Tree):
    """Until `begin` is called it takes no lock and clears nothing up, for a caller who has."""

    recovery: Recovery | None = None
    _has_begun = False

    def __init__(self, root: str | os.PathLike[str], options: Options) -> None:
        super().__init__(options)
        self.top.full = root = absolute_root(root)
        self._prefix = root if root[-1] == os.sep else root + os.sep
        self._by_identity: dict[tuple[str, int, int], Node] = {}

    def lock_root(self) -> None:
        self._has_begun = True
        self._enter(self.top)
        # A writer on a root above this one may have died with changes made in here.
        above = self._prefix
        for _ in range(above.count(os.sep) - 1):
            above += "../"
            if os.access(above + JOURNAL, os.F_OK):
                self._recovery().warn_of_journal_above(above)

    def _enter(self, folder: Node) -> None:
        is_locked = False
        try:
            if self._has_begun:
                if writes := not self.options.dry_run:
                    folder.status = status = folder.status or os.stat(folder.full)
                    is_locked = self.locks.lock(folder.full, status)
                # A journal that is written without a lock has another name.
                if (writes and not is_locked) or os.access(f"{folder.full}/{JOURNAL}", os.F_OK):
                    self._recovery().clear_up(folder, leftovers(folder.full), is_locked)
        except (FileNotFoundError, NotADirectoryError):
            pass  # so nothing is found in it, and nothing can be put in it
        except OSError as error:
            raise unreadable(error) from error
        except PatchError as error:
            self.lock_error = error
            raise
        folder.is_locked = is_locked

    def hold(self, path: str) -> Node | None:
        """Locks a directory, and those on the way to it. None if it is not there yet."""
        node = self.top
        for each in (*ancestors(path), path) if path else ():
            node = self.node(each)
            if not (node.old and node.old.is_directory):
                del self.nodes[each]
                return None
        if self.lock_error:
            raise self.lock_error
        if node.is_locked is None:
            self._enter(node)
        return node

    def sweep(self, folder: Node) -> None:
        """A commit of one file has no journal, so only a listing finds what a kill left."""
        if folder.is_locked and folder.status and folder.status.st_size <= _LISTED_SIZE:
            try:
                names = leftovers(folder.full)
            except OSError:
                return
            if names:
                self._recovery().remove_strays(folder, names, True)

    def _recovery(self) -> Recovery:
        from .recovery import Recovery

        self.recovery = self.recovery or Recovery(self, is_asked=False)
        return self.recovery

    def read(self, node: Node) -> Entry | None:
        assert node.parent
        if node.parent.is_locked is None:
            self._enter(node.parent)
        node.full = self._prefix + as_on_disk(node.path)
        entry, node.status = read(node.full)
        if entry and node.status and not entry.is_directory:
            identity = (folded(node.path), node.status.st_dev, node.status.st_ino)
            if (first := self._by_identity.setdefault(identity, node)).path != node.path:
                node.first_spelling = first
                return None
        return entry

    def read_again(self, node: Node) -> Entry | None:
        entry, node.status = read(node.full or self._prefix + as_on_disk(node.path))
        return entry

    def paths(self, directory: str = "") -> Iterator[str]:
        folders = [directory]
        while folders:
            folder = folders.pop()
            try:
                names = self.children(folder)
            except PatchError:
                if directory:
                    raise
                continue  # a search of the whole tree goes on with what it can list
            # Hidden names come last: there is seldom anything to patch in them.
            for name in sorted(names, key=lambda name: (name[0] != ".", name)):
                path = f"{folder}/{name}" if folder else name
                if name[-1] == "/" and name != ".git/":
                    folders.append(path[:-1])
                else:
                    yield path.removesuffix("/")

    def children(self, directory: str) -> set[str]:
        try:
            with os.scandir(self._prefix + as_on_disk(directory)) as found:
                return {as_in_a_patch(each.name) + "/" * _is_folder(each) for each in found}
        except OSError as error:
            raise unreadable(error, directory or "it") from error

    def inside(self, absolute: str) -> str | None:
        absolute = absolute.replace(os.sep, "/")
        for root in (self.top.full, os.path.realpath(self.top.full)):
            prefix = as_typed(as_in_a_patch(root)).replace(os.sep, "/").rstrip("/") + "/"
            if os.path.normcase(absolute + "/").startswith(os.path.normcase(prefix)):
                return absolute[len(prefix) :]
        return None

    def can_replace(self, directory: Node, old: Entry | None) -> bool:
        if directory.is_writable is None:
            directory.is_writable = os.access(directory.full, os.W_OK | os.X_OK)
        if not (old and old.owner and directory.is_writable):
            return directory.is_writable
        try:
            status = directory.status = directory.status or os.stat(directory.full)
        except OSError:
            return False
        return not status.st_mode & stat.S_ISVTX or user() in (0, old.owner[0], status.st_uid)

    def commit(self, changes: dict[str, Node]) -> None:
        node, *others = changes.values()
        mounted = None
        if not others and node.new and node.full and not (node.old and node.old.is_directory):
            self.sweep(node.parent or self.top)
            if self._replaces(node, node.new):
                return
            mounted = node
        from .commit import Commit

        for folder in {each.parent for each in changes.values()}:
            self.sweep(folder or self.top)
        Commit(self, changes, mounted).run()

    def _replaces(self, node: Node, new: Entry) -> bool:
        """A rename is all or nothing by itself, so needs no journal. False for a mount point."""
        assert node.parent
        target, folder, durable = node.full, node.parent.full, self.options.durable
        stem = f"{folder}/{OURS}{new_token()}-{as_on_disk(short_name(node.path))}"
        staged, backup = stem + ".tmp", stem + ".old.tmp"
        litter, aftermath = [staged, backup], ""
        try:
            stage(staged, new, target, durable)
            self.refuse_if_changed()
            is_linked = node.old is not None and link(target, backup, node.old)
            replace(staged, target, self.refuse_if_changed)
            # A save that came after that last look is in the old file, which is then put back.
            if is_linked and not _is_surely_as_read(backup, node):
                litter, aftermath = [], f"its old content, which may be newer, is in {backup}"
                replace(backup, target)
                aftermath = ""
                raise changed_meanwhile(node.path)
            if is_linked:
                try:
                    os.unlink(backup)
                except OSError:
                    settles(lambda: discard(backup))
            if durable:
                aftermath = "it has its new content, which may not survive a loss of power"
                sync_directories([folder])
        except BaseException as error:
            settles(lambda: list(map(discard, litter)))
            if node.old and getattr(error, "errno", 0) in (errno.EXDEV, errno.EBUSY):
                return False
            raise failure(node.path, error, aftermath * isinstance(error, OSError))  # noqa: B904
        return True


def _is_surely_as_read(full: str, node: Node) -> bool:
    try:
        return is_as_read(full, node)
    except (OSError, PatchError):
        return False


def _is_folder(found: os.DirEntry[str]) -> bool:
    """On Windows, only its status tells a directory from a junction."""
    is_folder = found.is_dir(follow_symlinks=False)
    return is_folder and (not WINDOWS or is_directory(found.stat(follow_symlinks=False)))
