"""A directory that other writers share. Each part is locked and cleared up before it is read."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator

from .._errors import PatchError
from .._options import Options
from .._tree.names import JOURNAL, OUR_PREFIX, WINDOWS, as_prefix, folded, folders_above
from .._tree.node import Entry, Node, cause, changed_meanwhile, failure, unreadable
from .._tree.tree import Tree
from .reading import as_in_a_patch, as_on_disk, is_as_read, is_directory, read, user
from .writing import discard, link, replace, run_uninterrupted, short_name, stage, sync_directory

TYPE_CHECKING = False
if TYPE_CHECKING:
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
        if ".." in name.split("/") and not WINDOWS:
            os.stat(name)  # or `missing/..` would be folded away
            return os.path.realpath(name)
        return os.path.abspath(name)
    except (OSError, ValueError) as error:
        raise PatchError(f"the root cannot be used: {cause(error)}") from None


class DiskTree(Tree):
    recovery: Recovery | None = None

    def __init__(self, root: str | os.PathLike[str], options: Options) -> None:
        super().__init__(options)
        self.top.full = root = absolute_root(root)
        self.prefix = root if root[-1] == os.sep else root + os.sep
        self._by_folded_name: dict[str, Node] = {}

    def lock_root(self) -> None:
        self._enter(self.top)
        # A writer on a root above this one may have died with changes made in here.
        above = self.prefix
        for _ in range(above.count(os.sep) - 1):
            above += "../"
            if os.access(above + JOURNAL, os.F_OK):
                self._recovery().warn_of_journal_above(above)

    def _enter(self, folder: Node) -> None:
        """Locks a directory, and recovers if a dead writer's journal is in it."""
        is_locked = False
        try:
            folder.status = status = folder.status or os.stat(folder.full)
            if writes := not self.options.dry_run:
                is_locked = self.locks.lock(folder.full, status)
            # A journal that is written without a lock has another name.
            if (writes and not is_locked) or os.access(f"{folder.full}/{JOURNAL}", os.F_OK):
                self._recovery().recover_in(folder, is_locked)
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
        if self.lock_error:
            raise self.lock_error
        node = self.top
        for each in folders_above(path + "/"):
            if not (node := self.node(each)).was_directory:
                del self.nodes[each]
                return None
        if node.is_locked is None:
            self._enter(node)
        return node

    def sweep(self, folder: Node) -> None:
        """Removes what a killed commit of one file left. With no journal, it takes a listing."""
        if folder.is_locked and folder.status and folder.status.st_size <= _LISTED_SIZE:
            try:
                if OUR_PREFIX in "".join(os.listdir(folder.full)):
                    self._recovery().remove_strays(folder, True)
            except OSError:
                pass

    def _recovery(self) -> Recovery:
        from .recovery import Recovery

        self.recovery = self.recovery or Recovery(self, is_asked=False)
        return self.recovery

    def read(self, node: Node) -> Entry | None:
        if node.parent and node.parent.is_locked is None and node.parent.was_directory:
            self._enter(node.parent)
        node.full = node.full or self.prefix + as_on_disk(node.path)
        entry, node.status = read(node.full)
        if entry and not entry.is_directory:
            first = self._by_folded_name.setdefault(folded(node.path), node)
            if first.path != node.path and first.status and node.status:
                if os.path.samestat(first.status, node.status):
                    node.first_spelling = first
                    return None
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
                path = as_prefix(folder) + name
                if name[-1] == "/" and name != ".git/":
                    folders.append(path[:-1])
                else:
                    yield path.removesuffix("/")

    def children(self, directory: str) -> set[str]:
        try:
            with os.scandir(self.prefix + as_on_disk(directory)) as found:
                return set(map(_listed_name, found))
        except OSError as error:
            raise unreadable(error, directory or "it") from error

    def names_of_root(self) -> Iterator[str]:
        yield from super().names_of_root()
        yield as_in_a_patch(self.top.full)
        yield as_in_a_patch(os.path.realpath(self.top.full))

    def can_replace(self, directory: Node, old: Entry | None) -> bool:
        status = directory.status
        if status is None or not os.access(directory.full, os.W_OK | os.X_OK):
            return False
        if status.st_mode & stat.S_ISVTX and old and old.owner:  # as in /tmp, only an owner may
            return user() in (0, old.owner[0], status.st_uid)
        return True

    def commit(self, changes: dict[str, Node]) -> None:
        node, *others = changes.values()
        folder, mounted = node.parent or self.top, None
        if node.new and folder.was_directory and not (others or node.was_directory):
            self.sweep(folder)
            if self._commit_one(node, node.new, folder.full):
                return
            mounted = node
        from .commit import Commit

        for folder in {each.parent or self.top for each in changes.values()}:
            self.sweep(folder)
        Commit(self, changes, mounted).run()

    def _commit_one(self, node: Node, new: Entry, folder: str) -> bool:
        """A rename is all or nothing by itself, so needs no journal. False for a mount point."""
        target, durable = node.full, self.options.durable
        # A fixed name would spare `sweep`, but two machines could then rename each other's file.
        stem = f"{folder}/{OUR_PREFIX}{os.urandom(6).hex()}-{as_on_disk(short_name(node.path))}"
        staged, backup = stem + ".tmp", stem + ".old.tmp"
        temporary = [staged, backup]
        aftermath = ""  # why the tree would not be as it was, if the next call failed
        try:
            stage(staged, new, durable)
            self.refuse_if_changed()
            is_linked = node.old is not None and link(target, backup, node.old)
            replace(staged, target, self.refuse_if_changed)
            # A save that came after that last look is in the old file, which is then put back.
            # A copy of it would not do: the editor may still have it open, and write more.
            if is_linked and not _is_surely_as_read(backup, node):
                temporary, aftermath = [], f"its old content, which may be newer, is in {backup}"
                replace(backup, target)
                aftermath = ""
                raise changed_meanwhile(node.path)
            if is_linked:
                try:
                    os.unlink(backup)
                except OSError:  # the edit stands even if this fails again
                    run_uninterrupted(lambda: discard(backup))
            if durable:
                aftermath = "it has its new content, which may not survive a loss of power"
                sync_directory(folder)
        except BaseException as error:
            run_uninterrupted(lambda: list(map(discard, temporary)))
            if node.old and getattr(error, "errno", 0) in (errno.EXDEV, errno.EBUSY):
                return False
            aftermath = aftermath if isinstance(error, OSError) else ""
            raise failure(node.path, error, aftermath)  # noqa: B904
        return True


def _is_surely_as_read(full: str, node: Node) -> bool:
    try:
        return is_as_read(full, node)
    except (OSError, PatchError):
        return False


def _listed_name(found: os.DirEntry[str]) -> str:
    is_folder = found.is_dir(follow_symlinks=False)
    if is_folder and WINDOWS:  # there, only its status tells a directory from a junction
        is_folder = is_directory(found.stat(follow_symlinks=False))
    return as_in_a_patch(found.name) + ("/" if is_folder else "")
