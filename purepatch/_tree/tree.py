"""A tree with changes laid over it in memory, and the way from a name in a patch to a safe path."""

from __future__ import annotations

import os
import stat
from collections.abc import Container, Iterator
from itertools import islice

from .._errors import PatchError
from .._options import Options
from .locks import Locks
from .names import as_prefix, folders_above, is_absolute, is_ordinary, split, with_single_slashes
from .node import DIRECTORY, CommitError, Entry, Node, changed_meanwhile, same

_SAME_FILE = "on this file system it is the same file as "
_LEAVES_ROOT = "the path goes through a symlink that leaves the root"
_IS_DIRECTORY = "it is a directory, not a file"
_MAX_LINKS = 40
_SEARCHED_FOR_A_HINT, _COMPARED_FOR_A_HINT, _MAX_HINTS = 5000, 200, 5
_A_DIRECTORY = Entry(b"", DIRECTORY)


class ReadError(PatchError):
    """Something is at the path, or may be, but it cannot be read."""


class Tree:
    """Each path is read once, into a `Node`. A subclass supplies the methods at the end."""

    is_flat = False  # as a dict is: it has files alone, and a directory shows only in their paths
    may_be_searched = True  # whether it may be listed on the way to an edit that succeeds
    has_recovered = False  # whether files of an interrupted change were put back
    kept_directory = ""  # stays even if the changes leave it empty

    def __init__(self, options: Options) -> None:
        self.options = options
        self.locks = Locks(options.is_cancelled)
        self.lock_error: PatchError | None = None  # every read fails with it
        self.warnings: list[str] = []
        self.top = Node("", None)
        self.top.was_directory = True
        self.nodes: dict[str, Node] = {}  # a directory comes before what is in it
        self.edited: dict[str, Node] = {}  # those that have been `put`
        self._unreadable: dict[str, PatchError] = {}
        self._given_as_seen: set[str] = set()  # the paths that were named under `seen_as`
        self._hints: dict[str, str] = {}

    def begin(self) -> None:
        """Takes the first lock, unless this is a dry run. `locks.end` gives them all back."""
        try:
            self.locks.begin()
            self.lock_root()
        except PatchError as error:
            self.lock_error = error
        except BaseException:
            self.locks.end()
            raise

    def node(self, path: str) -> Node:
        """A path that fails once keeps failing, so that the whole plan sees one tree."""
        if node := self.nodes.get(path):
            return node
        if self.is_flat:
            return self._read_node(path, None)
        parent = self.top
        for folder in folders_above(path):
            parent = self.nodes.get(folder) or self._read_node(folder, parent)
        return self._read_node(path, parent)

    def _read_node(self, path: str, parent: Node | None) -> Node:
        node = Node(path, parent)
        try:
            if error := self.lock_error or self._unreadable.get(path):
                raise error
            # The tree is never asked to look through a link.
            if (parent is None or parent.was_directory) and (entry := self.read(node)):
                node.old = node.new = entry
                node.was_directory, entry.origin = entry.is_directory, path
        except PatchError as error:
            self._unreadable[path] = error
            raise ReadError(error.reason, code=error.code) from None
        self.nodes[path] = node
        return node

    def entry(self, node: Node) -> Entry | None:
        """The node's `new`, or a directory of a flat tree, which takes a listing to find."""
        if node.new is None and node.path not in self.edited and self._is_directory(node):
            return _A_DIRECTORY
        return node.new

    def _is_directory(self, node: Node) -> bool:
        if self.is_flat and node.old is None:
            return any(self.paths(node.path))
        return node.was_directory

    def file(self, node: Node) -> Entry:
        """The file or link at a node, which has to be there."""
        if entry := node.new or self.entry(node):
            if stat.S_ISREG(entry.mode) or entry.is_link:
                return entry
            reason = "it is a pipe, socket or device, not a regular file"
            raise PatchError(_IS_DIRECTORY if entry.is_directory else reason, code="not-a-file")
        if node.first_spelling and node.path not in self.edited:
            raise PatchError(_SAME_FILE + node.first_spelling.path, code="bad-path")
        if node.path not in self._hints and len(self._hints) < _MAX_HINTS:  # each takes a search
            self._hints[node.path] = self._hint(node.path)
        raise PatchError("no such file" + self._hints.get(node.path, ""), code="no-such-file")

    def _hint(self, path: str) -> str:
        from difflib import get_close_matches

        paths = sorted(set(islice(self.paths(), _SEARCHED_FOR_A_HINT)) - {path})
        folder, _, name = path.rpartition("/")
        close = [each for each in paths if f"/{each.lower()}".endswith(f"/{name.lower()}")][:3]
        if len(paths) > _COMPARED_FOR_A_HINT:
            paths = [each for each in paths if each.rpartition("/")[0] == folder]
        close = close or get_close_matches(path, paths, 2, 0.75)
        if (seen_as := self.options.seen_as) and path in self._given_as_seen:
            close = [f"{seen_as.rstrip('/')}/{each}" for each in close]
        return f"; did you mean {' or '.join(close)}?" if close else ""

    def put(self, node: Node, entry: Entry | None) -> None:
        # A file may take a directory's name for a time. Directories go only when they are empty.
        node.new = entry or (node.old if node.was_directory else None)
        self.edited[node.path] = node

    def reset(self, path: str) -> None:
        if node := self.edited.pop(path, None):
            node.new = node.old

    def changes(self) -> dict[str, Node]:
        return {path: node for path, node in self.edited.items() if not same(node.old, node.new)}

    def resolve(self, name: str, follow: bool, leaving: Container[str] = ()) -> Node:
        """Where `name` leads. Raises if that is out of bounds.

        Links on the way are followed, except those that the patch is about to move or delete,
        which are `leaving`. A link at the end is followed only if `follow` is set.
        """
        path = name if is_ordinary(name) else self.confined(name)
        if path:
            node = self.node(path)
            if node.new and not (follow and node.new.is_link):
                return node
            if path := self._through_links(path.split("/"), follow, leaving):
                return self.node(path)
        raise PatchError("the path is the root directory, not a file", code="not-a-file")

    def _through_links(self, parts: list[str], follow: bool, leaving: Container[str]) -> str:
        real: list[str] = []
        links = 0
        while parts:
            if (part := parts.pop(0)) == "..":
                if not real:
                    raise PatchError(_LEAVES_ROOT, code="outside-root")
                real.pop()
                continue
            entry = self.node(path := "/".join([*real, part])).new
            if not (entry and entry.is_link) or path in leaving or not (parts or follow):
                real.append(part)
                continue
            if (links := links + 1) > _MAX_LINKS:
                raise PatchError("the path goes through a loop of symlinks", code="bad-path")
            if is_absolute(target := entry.text()):
                if (from_root := self.relative(target)) is None:
                    raise PatchError(_LEAVES_ROOT, code="outside-root")
                real, target = [], from_root
            parts = split(target) + parts
        return "/".join(real)

    def confined(self, name: str) -> str:
        """A name as a plain path from the root, before any link is followed. Raises if outside."""
        if (relative := self.relative(name) if is_absolute(name) else name) is None:
            root = f"the root, {self.options.seen_as}" if self.options.seen_as else "the root"
            reason = f"the path is absolute and outside {root}; give it from the root"
            raise PatchError(reason, code="outside-root")
        if ".." in (parts := split(relative)):
            reason = "the path has '..' in it; give it from the root, and stay inside"
            raise PatchError(reason, code="outside-root")
        if relative != name:
            self._given_as_seen.add("/".join(parts))
        return "/".join(parts)

    def relative(self, absolute: str) -> str | None:
        """An absolute path as one from the root, or None if it is outside."""
        path = with_single_slashes(absolute)
        for prefix in map(with_single_slashes, self.names_of_root()):
            if os.path.normcase(path).startswith(os.path.normcase(prefix)):
                return path[len(prefix) : -1]
        return None

    def refuse_if_blocked(self, node: Node) -> None:
        """Raises if the change at a node cannot stand beside the others."""
        if node.old is None or node.was_directory:  # a new file needs its place
            for folder in map(self.node, folders_above(node.path)):
                if folder.new and not folder.new.is_directory:
                    reason = f"{folder.path} is a file, so nothing can be put inside it"
                    raise PatchError(reason, code="not-a-file")
                if first := folder.first_spelling:
                    reason = f"{folder.path} is a file: {_SAME_FILE}{first.path}"
                    raise PatchError(reason, code="not-a-file")
            if self._is_directory(node):
                inner = [self.edited.get(path) for path in self.paths(node.path)]
                if not inner or any(each is None or each.new for each in inner):
                    raise PatchError(_IS_DIRECTORY, code="not-a-file")
            if (first := node.first_spelling) and first.new:  # else it is renamed to this
                raise PatchError(_SAME_FILE + first.path, code="bad-path")
        if not self.can_replace(node.home(), node.old):
            reason = "it could not be written: its directory is missing, or permission is denied"
            raise PatchError(reason, code="io-error")

    def refuse_if_changed(self) -> None:
        """The last look before the first write: is all that the plan has read still so?"""
        folders = {self.top, None}  # those that are still directories: no link is looked through
        for node in self.nodes.values():
            try:
                is_there = node.parent in folders and not node.first_spelling
                now = self.read(node) if is_there else None
            except PatchError as error:
                raise CommitError(node.path, error.reason, code=error.code) from error
            if now and now.is_directory:
                folders.add(node)
                if node.old is None and node.new is None:  # someone has made it for us
                    continue
            if not same(now, node.old):
                raise changed_meanwhile(node.path)
        self.locks.refuse_if_cancelled()

    def lock_root(self) -> None:
        raise NotImplementedError

    def read(self, node: Node) -> Entry | None:
        raise NotImplementedError

    def commit(self, changes: dict[str, Node]) -> None:
        """Makes all the changes or none. It calls `refuse_if_changed` first."""
        raise NotImplementedError

    def paths(self, directory: str = "") -> Iterator[str]:
        """Everything under a directory that is not a directory."""
        raise NotImplementedError

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        inner = (path.removeprefix(as_prefix(directory)) for path in self.paths(directory))
        return {name + slash for name, slash, _ in (path.partition("/") for path in inner)}

    def names_of_root(self) -> Iterator[str]:
        return filter(None, [self.options.seen_as])

    def holds_text(self) -> bool:
        """Whether a new file's content is `str`."""
        return False

    def can_replace(self, directory: Node, old: Entry | None) -> bool:
        """Whether something can be put in a directory, in the place of `old`."""
        return True
