"""A tree with changes laid over it in memory, and the way from a name in a patch to a safe path."""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import islice

from .._errors import PatchError
from .names import as_typed, is_absolute, split
from .rules import refuse_unless_file
from .tree import DIRECTORY, Entry, Tree, ancestors, same

MISSING = "no such file"
_SAME_FILE = "on this file system it is the same file as "
_MAX_LINKS = 40
_SEARCHED_FOR_A_HINT, _MAX_HINTS = 5000, 5


class ReadError(PatchError):
    """Something is at the path, or may be, but it cannot be read."""


class Draft:
    def __init__(self, tree: Tree, seen_as: str | None = None) -> None:
        self._seen_as = seen_as
        self.tree = tree
        self._as_seen: set[str] = set()  # the paths that were given under `seen_as`
        self.seen: dict[str, Entry | None] = {}  # what the tree held, for each path looked at
        self.laid: dict[str, Entry | None] = {}
        self._unreadable: dict[str, str] = {}  # and why
        self._plain: dict[str, str] = {}  # each name that has passed, as a path
        self._hints: dict[str, str] = {}

    def original(self, path: str) -> Entry | None:
        seen = self.seen
        if path in seen:
            return seen[path]
        if self.tree.is_flat:
            entry = self._read(path)
        else:
            entry, folder = None, path.rpartition("/")[0]
            if folder and folder not in seen:
                for each in (*ancestors(folder), folder):  # from the top, so with no recursion
                    self.original(each)
            # The tree is never asked to look through a link.
            if not folder or ((above := seen[folder]) and above.is_directory):
                entry = self._read(path)
        if entry is not None:
            entry.origin = path
        seen[path] = entry
        return entry

    def _read(self, path: str) -> Entry | None:
        """A path that fails once keeps failing, so that the whole plan sees one tree."""
        if path not in self._unreadable:
            try:
                return self.tree.read(path)
            except PatchError as error:
                self._unreadable[path] = error.reason
        raise ReadError(self._unreadable[path])

    def get(self, path: str) -> Entry | None:
        """What stands at a path. In a flat tree, this does not see a directory: `find` does."""
        return self.laid[path] if path in self.laid else self.original(path)

    def find(self, path: str) -> Entry | None:
        entry = self.get(path)
        if entry is None and path not in self.laid and self.tree.has_unread_directory(path):
            return Entry(b"", DIRECTORY)
        return entry

    def put(self, path: str, entry: Entry | None) -> None:
        old = self.original(path)
        if entry is None and old is not None and old.is_directory:
            entry = old  # a file took a directory's name for a time; directories go when empty
        self.laid[path] = entry

    def changes(self) -> dict[str, Entry | None]:
        return {path: new for path, new in self.laid.items() if not same(self.seen[path], new)}

    def commit(self, durable: bool) -> None:
        if changes := self.changes():
            self.tree.commit(self.seen, changes, durable)

    def resolve(self, name: str, follow: bool, leaving: Container[str] = ()) -> str:
        """The path that `name` leads to. Links on the way are followed, except those `leaving`.

        A link at its end is followed only if `follow` is set. Raises if the path is out of bounds.
        """
        if (plain := self._plain.get(name)) is None:
            plain = self._plain[name] = "/".join(self.components(name))
        entry = self.get(plain) if plain else None
        if entry is not None and not (follow and entry.is_link):
            return plain
        parts = plain.split("/") if plain else []
        real: list[str] = []
        links = 0
        while parts:
            part = parts.pop(0)
            if part == "..":
                if not real:
                    raise PatchError("the path goes through a symlink that leaves the root")
                real.pop()
                continue
            path = "/".join([*real, part])
            entry = self.get(path)
            if not (entry and entry.is_link) or path in leaving or not (parts or follow):
                real.append(part)
                continue
            if (links := links + 1) > _MAX_LINKS:
                raise PatchError("the path goes through a loop of symlinks")
            target: str | None = entry.text()
            if is_absolute(entry.text()):
                real, target = [], self.inside(entry.text())
            if target is None:
                raise PatchError("the path goes through a symlink that leaves the root")
            parts = split(target) + parts
        if not real:
            raise PatchError("the path is the root directory, not a file")
        return "/".join(real)

    def inside(self, absolute: str) -> str | None:
        """An absolute path as a relative one, or None if it is outside the root."""
        if self._seen_as is not None:
            prefix = re.sub("/+", "/", self._seen_as + "/")
            if (plain := re.sub("/+", "/", absolute) + "/").startswith(prefix):
                return plain[len(prefix) : -1]
        return self.tree.inside(as_typed(absolute))

    def components(self, name: str) -> list[str]:
        if not is_absolute(name):
            parts = split(name)
        elif (relative := self.inside(name)) is None:
            root = f"the root, {self._seen_as}" if self._seen_as else "the root"
            raise PatchError(f"the path is absolute and outside {root}; give it from the root")
        else:
            parts = split(relative)
            if self._seen_as:
                self._as_seen.add("/".join(parts))
        if ".." in parts:
            raise PatchError("the path has '..' in it; give it from the root, and stay inside")
        return parts

    def file(self, path: str) -> Entry:
        """The file or link at a resolved path, which has to be there."""
        entry = self.find(path)
        if entry is None:
            if path in self.tree.spellings and path not in self.laid:
                raise PatchError(_SAME_FILE + self.tree.spellings[path])
            if path not in self._hints and len(self._hints) < _MAX_HINTS:  # each takes a search
                self._hints[path] = self._hint(path)
            raise PatchError(MISSING + self._hints.get(path, ""))
        refuse_unless_file(entry)
        return entry

    def obstacle(self, path: str) -> str | None:
        """Why the change laid at `path` cannot stand beside the others, if it cannot."""
        try:
            return self._obstacle(path)
        except PatchError as error:
            return error.reason

    def _obstacle(self, path: str) -> str | None:
        old, new, home = self.seen[path], self.laid[path], ""
        for folder in ancestors(path):
            # Above what exists there are only directories, which a flat tree need not be asked for.
            entry = self.laid.get(folder, self.seen.get(folder)) if old else self.get(folder)
            if entry is not None and entry.is_directory:
                home = folder
            elif entry is not None and new is not None:
                return f"{folder} is a file, so nothing can be put inside it"
            elif folder in self.tree.spellings:
                return f"{folder} is a file: {_SAME_FILE}{self.tree.spellings[folder]}"
        if old.is_directory if old else self.tree.has_unread_directory(path):
            inner = list(self.tree.paths(path))
            if not inner or any(each not in self.laid or self.laid[each] for each in inner):
                return "it is a directory, not a file"
        first = self.tree.spellings.get(path)
        if first is not None and self.get(first) is not None:  # else it is renamed to this
            return _SAME_FILE + first
        if not self.tree.can_replace(home, old):
            return "it could not be written: its directory is missing, or permission is denied"
        return None

    def _hint(self, path: str) -> str:
        from difflib import get_close_matches

        paths = sorted(set(islice(self.tree.paths(), _SEARCHED_FOR_A_HINT)) - {path})
        name = "/" + path.rpartition("/")[2].lower()
        close = [each for each in paths if f"/{each.lower()}".endswith(name)][:3]
        close = close or get_close_matches(path, paths, 2, 0.75)
        if self._seen_as and path in self._as_seen:
            close = [f"{self._seen_as.rstrip('/')}/{each}" for each in close]
        return f"; did you mean {' or '.join(close)}?" if close else ""
