"""A tree with changes laid over it in memory, and the way from a name in a patch to a safe path."""

from __future__ import annotations

import re
import stat
from itertools import islice

from .._errors import PatchError
from .locks import Locks
from .names import as_typed, is_absolute, split
from .node import DIRECTORY, CommitError, Entry, Node, ancestors, changed_meanwhile, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from .._options import Options

_SAME_FILE = "on this file system it is the same file as "
_LEAVES_ROOT = "the path goes through a symlink that leaves the root"
_IS_DIRECTORY = "it is a directory, not a file"
_MAX_LINKS = 40
_SEARCHED_FOR_A_HINT, _COMPARED_FOR_A_HINT, _MAX_HINTS = 5000, 200, 5
_A_DIRECTORY = Entry(b"", DIRECTORY)


class ReadError(PatchError):
    """Something is at the path, or may be, but it cannot be read."""


class Tree:
    """Each path is read once, into a `Node`. A subclass says how to read, and how to commit."""

    is_flat = False  # a file is found by its path alone, and a directory only by listing them all
    has_modes = True
    may_be_searched = True  # whether it may be listed on the way to an edit that succeeds
    has_recovered = False  # whether files of an interrupted change were put back
    kept_directory = ""  # stays even if the changes leave it empty
    lock_error: PatchError | None = None  # every read fails with it

    def __init__(self, options: Options) -> None:
        self.options = options
        self.locks = Locks(options.is_cancelled)
        self.warnings: list[str] = []
        self.top = Node("", None)
        self.top.old = self.top.new = _A_DIRECTORY
        self.nodes: dict[str, Node] = {}  # a directory comes before what is in it
        self.edited: dict[str, Node] = {}  # those that have been `put`
        self._by_name: dict[str, Node] = {}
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
        if (node := self.nodes.get(path)) is not None:
            return node
        if self.is_flat:
            return self._add(path, None)
        node = self.top
        for each in (*ancestors(path), path) if path else ():
            node = self.nodes.get(each) or self._add(each, node)
        return node

    def _add(self, path: str, parent: Node | None) -> Node:
        """A path that fails once keeps failing, so that the whole plan sees one tree."""
        error = self.lock_error or self._unreadable.get(path)
        if error is None:
            node = Node(path, parent)
            try:
                # The tree is never asked to look through a link.
                if parent is None or (parent.old and parent.old.is_directory):
                    node.old = node.new = self.read(node)
            except PatchError as failure:
                error = self._unreadable[path] = failure
            else:
                if node.old:
                    node.old.origin = path
                self.nodes[path] = node
                return node
        raise ReadError(error.reason, code=error.code)

    def entry(self, node: Node) -> Entry | None:
        """The node's `new`, or a directory of a flat tree, which takes a listing to find."""
        if node.new is None and node.path not in self.edited and self.is_unread_directory(node):
            return _A_DIRECTORY
        return node.new

    def file(self, node: Node) -> Entry:
        """The file or link at a node, which has to be there."""
        if (entry := node.new or self.entry(node)) is not None:
            refuse_unless_file(entry)
            return entry
        if node.first_spelling and node.path not in self.edited:
            raise PatchError(_SAME_FILE + node.first_spelling.path, code="bad-path")
        if node.path not in self._hints and len(self._hints) < _MAX_HINTS:  # each takes a search
            self._hints[node.path] = self._hint(node.path)
        raise PatchError("no such file" + self._hints.get(node.path, ""), code="no-such-file")

    def put(self, node: Node, entry: Entry | None) -> None:
        if entry is None and node.old and node.old.is_directory:
            entry = node.old  # a file took a directory's name for a time; directories go when empty
        node.new = entry
        self.edited[node.path] = node

    def reset(self, path: str) -> None:
        if node := self.edited.pop(path, None):
            node.new = node.old

    def changes(self) -> dict[str, Node]:
        return {path: node for path, node in self.edited.items() if not same(node.old, node.new)}

    def resolve(self, name: str, follow: bool, leaving: Container[str] = ()) -> Node:
        """Where `name` leads. Links on the way are followed, except those `leaving`.

        A link at its end is followed only if `follow` is set. Raises if the path is out of bounds.
        """
        if (node := self._by_name.get(name)) is None:
            node = self._by_name[name] = self.node("/".join(self.components(name)))
        if node.new is None or (follow and node.new.is_link):
            node = self._through_links(node.path.split("/"), follow, leaving)
        if node is self.top or not node.path:
            raise PatchError("the path is the root directory, not a file", code="not-a-file")
        return node

    def _through_links(self, parts: list[str], follow: bool, leaving: Container[str]) -> Node:
        real: list[str] = []
        links = 0
        while parts:
            part = parts.pop(0)
            if part == "..":
                if not real:
                    raise PatchError(_LEAVES_ROOT, code="outside-root")
                real.pop()
                continue
            path = "/".join([*real, part])
            entry = self.node(path).new
            if not (entry and entry.is_link) or path in leaving or not (parts or follow):
                real.append(part)
                continue
            if (links := links + 1) > _MAX_LINKS:
                raise PatchError("the path goes through a loop of symlinks", code="bad-path")
            target: str | None = entry.text()
            if is_absolute(entry.text()):
                real, target = [], self.relative(entry.text())
            if target is None:
                raise PatchError(_LEAVES_ROOT, code="outside-root")
            parts = split(target) + parts
        return self.node("/".join(real))

    def relative(self, absolute: str) -> str | None:
        """An absolute path as one from the root, or None if it is outside."""
        if (seen_as := self.options.seen_as) is not None:
            prefix = re.sub("/+", "/", seen_as + "/")
            if (plain := re.sub("/+", "/", absolute) + "/").startswith(prefix):
                return plain[len(prefix) : -1]
        return self.inside(as_typed(absolute))

    def components(self, name: str) -> list[str]:
        if not is_absolute(name):
            parts = split(name)
        elif (relative := self.relative(name)) is None:
            root = f"the root, {self.options.seen_as}" if self.options.seen_as else "the root"
            reason = f"the path is absolute and outside {root}; give it from the root"
            raise PatchError(reason, code="outside-root")
        else:
            parts = split(relative)
            self._given_as_seen.add("/".join(parts))
        if ".." in parts:
            reason = "the path has '..' in it; give it from the root, and stay inside"
            raise PatchError(reason, code="outside-root")
        return parts

    def refuse_if_blocked(self, node: Node) -> None:
        """Raises if the change at a node cannot stand beside the others."""
        home = self.top
        for folder in ancestors(node.path):
            # Above what exists there are only directories, which a flat tree need not be asked for.
            if (above := self.nodes.get(folder) if node.old else self.node(folder)) is None:
                continue
            if above.new and above.new.is_directory:
                home = above
            elif above.new and node.new:
                reason = f"{folder} is a file, so nothing can be put inside it"
                raise PatchError(reason, code="not-a-file")
            elif first := above.first_spelling:
                raise PatchError(f"{folder} is a file: {_SAME_FILE}{first.path}", code="not-a-file")
        if node.old.is_directory if node.old else self.is_unread_directory(node):
            inner = [self.edited.get(path) for path in self.paths(node.path)]
            if not inner or any(each is None or each.new for each in inner):
                raise PatchError(_IS_DIRECTORY, code="not-a-file")
        if (first := node.first_spelling) and first.new:  # else it is renamed to this
            raise PatchError(_SAME_FILE + first.path, code="bad-path")
        if not self.can_replace(home, node.old):
            reason = "it could not be written: its directory is missing, or permission is denied"
            raise PatchError(reason, code="io-error")

    def refuse_if_changed(self) -> None:
        """The last look before the first write: is all that the plan has read still so?"""
        folders = {self.top, None}  # no link is looked through
        for node in self.nodes.values():
            try:
                is_there = node.parent in folders and not node.first_spelling
                now = self.read_again(node) if is_there else None
            except PatchError as error:
                raise CommitError(node.path, error.reason, code=error.code) from error
            if now and now.is_directory:
                folders.add(node)
                if node.old is None and node.new is None:
                    continue
            if not same(now, node.old):
                raise changed_meanwhile(node.path)
        self.locks.refuse_if_cancelled()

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

    # What each kind of tree supplies.

    def lock_root(self) -> None:
        raise NotImplementedError

    def read(self, node: Node) -> Entry | None:
        raise NotImplementedError

    def read_again(self, node: Node) -> Entry | None:
        return self.read(node)

    def commit(self, changes: dict[str, Node]) -> None:
        """Makes all the changes or none. It calls `refuse_if_changed` first."""
        raise NotImplementedError

    def paths(self, directory: str = "") -> Iterator[str]:
        """Everything under a directory that is not a directory."""
        raise NotImplementedError

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        start = len(directory) + bool(directory)
        return {"".join(path[start:].partition("/")[:2]) for path in self.paths(directory)}

    def holds_text(self) -> bool:
        """Whether a new file's content is `str`."""
        return False

    def is_unread_directory(self, node: Node) -> bool:
        """Whether there is a directory where `read` found nothing, as only in a flat tree."""
        return False

    def inside(self, absolute: str) -> str | None:
        return None

    def can_replace(self, directory: Node, old: Entry | None) -> bool:
        """Whether something can be put in a directory, in the place of `old`."""
        return True


def refuse_unless_file(entry: Entry) -> None:
    if entry.is_directory:
        raise PatchError(_IS_DIRECTORY, code="not-a-file")
    if not (stat.S_ISREG(entry.mode) or entry.is_link):
        raise PatchError("it is a pipe, socket or device, not a regular file", code="not-a-file")
