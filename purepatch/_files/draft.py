"""A tree with changes laid over it in memory, and the way from a name in a patch to a safe path."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Container, MutableMapping
from itertools import islice

from .._errors import PatchError
from .._text import encode
from .disk import DiskTree
from .tree import Entry, MemoryTree, Tree, ancestors, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Root: TypeAlias = str | os.PathLike[str] | MutableMapping[str, Any]

_WINDOWS = os.name == "nt"
# Windows reads "a:b" as a stream or a drive, drops the dots and spaces that end a name, and has
# its devices in every directory.
_SPECIAL_ON_WINDOWS = r'(?i)[:*?"<>|]|[. ]\Z|^(con|prn|aux|nul|(com|lpt)[1-9]) *(\.|\Z)'
_MAX_NAME, _MAX_COMPONENT, _MAX_LINKS = 4096, 255, 40
_SEARCHED_FOR_A_HINT, _MAX_HINTS = 5000, 5
# macOS's HFS+ ignores these characters in a name.
_IGNORED = dict.fromkeys(
    [*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF]
)


class ReadError(PatchError):
    """Something is at the path, or may be, but it cannot be read."""


class Draft:
    def __init__(self, root: Root) -> None:
        self.tree: Tree = MemoryTree(root) if isinstance(root, MutableMapping) else DiskTree(root)
        self.seen: dict[str, Entry | None] = {}  # what the tree held, for each path looked at
        self.laid: dict[str, Entry | None] = {}
        self._unreadable: dict[str, str] = {}  # and why
        self._hints: dict[str, str] = {}

    def original(self, path: str) -> Entry | None:
        if path not in self.seen:
            is_reachable = True  # the tree is never asked to look through a link
            for each in (*ancestors(path), path):
                if each not in self.seen:
                    self.seen[each] = self._read(each) if is_reachable else None
                entry = self.seen[each]
                is_reachable = entry is not None and entry.is_directory
            if entry is not None:
                entry.origin = path
        return self.seen[path]

    def _read(self, path: str) -> Entry | None:
        """A path that fails once keeps failing, so that the whole plan sees one tree."""
        if path not in self._unreadable:
            try:
                return self.tree.read(path)
            except PatchError as error:
                self._unreadable[path] = error.reason
        raise ReadError(self._unreadable[path])

    def get(self, path: str) -> Entry | None:
        return self.laid[path] if path in self.laid else self.original(path)

    def put(self, path: str, entry: Entry | None) -> None:
        old = self.original(path)
        if entry is None and old is not None and old.is_directory:
            entry = old  # a file took a directory's name for a time; directories go when empty
        self.laid[path] = entry

    def changes(self) -> dict[str, Entry | None]:
        return {path: new for path, new in self.laid.items() if not same(self.seen[path], new)}

    def commit(self) -> None:
        if changes := self.changes():
            self.tree.commit(self.seen, changes)

    def resolve(self, name: str, follow: bool, leaving: Container[str] = ()) -> str:
        """The path that `name` leads to. Links on the way are followed, except those `leaving`.

        A link at its end is followed only if `follow` is set. Raises if the path is out of bounds.
        """
        parts = self.components(name)
        plain = "/".join(parts)
        entry = self.get(plain) if parts else None
        if entry is not None and not (follow and entry.is_link):
            return plain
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
            if _is_absolute(entry.text()):
                real, target = [], self.tree.inside(entry.text())
            if target is None:
                raise PatchError("the path goes through a symlink that leaves the root")
            parts = _split(target) + parts
        if not real:
            raise PatchError("the path is the root directory, not a file")
        return "/".join(real)

    def components(self, name: str) -> list[str]:
        relative = self.tree.inside(name) if _is_absolute(name) else name
        if relative is None:
            raise PatchError("the path is absolute and outside the root; give it from the root")
        parts = _split(relative)
        if ".." in parts:
            raise PatchError("the path has '..' in it; give it from the root, and stay inside")
        return parts

    def file(self, path: str) -> Entry:
        """The file or link at a resolved path, which has to be there."""
        entry = self.get(path)
        if entry is None:
            if path not in self._hints and len(self._hints) < _MAX_HINTS:  # each takes a search
                self._hints[path] = self._hint(path)
            raise PatchError(f"no such file{self._hints.get(path, '')}")
        refuse_unless_file(entry)
        return entry

    def obstacle(self, path: str) -> str | None:
        """Why the change laid at `path` cannot stand beside the others, if it cannot."""
        home = ""
        for folder in ancestors(path):
            entry = self.get(folder)
            if entry is not None and entry.is_directory:
                home = folder
            elif entry is not None and self.laid[path] is not None:
                return f"{folder} is a file, so nothing can be put inside it"
        old = self.seen[path]
        if old is not None and old.is_directory:
            try:
                inner = list(self.tree.paths(path))
            except PatchError as error:
                return error.reason
            if not inner or any(self.laid.get(each, old) is not None for each in inner):
                return "it is a directory, not a file"
        if not self.tree.can_replace(home, old):
            return "it could not be written: its directory is missing, or permission is denied"
        return None

    def _hint(self, path: str) -> str:
        from difflib import get_close_matches

        paths = sorted(set(islice(self.tree.paths(), _SEARCHED_FOR_A_HINT)) - {path})
        name = "/" + path.rpartition("/")[2].lower()
        close = [each for each in paths if f"/{each.lower()}".endswith(name)][:3]
        close = close or get_close_matches(path, paths, 2, 0.75)
        return f"; did you mean {' or '.join(close)}?" if close else ""


def refuse_unless_file(entry: Entry) -> None:
    if entry.is_directory:
        raise PatchError("it is a directory, not a file")
    if not (stat.S_ISREG(entry.mode) or entry.is_link):
        raise PatchError("it is a pipe, socket or device, not a regular file")


def _is_absolute(name: str) -> bool:
    return name[:1] == "/" or (_WINDOWS and (name[:1] == "\\" or name[1:2] == ":"))


def _split(name: str) -> list[str]:
    if len(name) > _MAX_NAME or "\0" in name:
        raise PatchError("the path is too long, or has a NUL character in it")
    name = name.replace("\\", "/") if _WINDOWS else name
    parts = [part for part in name.split("/") if part not in ("", ".")]
    for part in parts:
        # Windows reads ".git." and "git~1" as ".git".
        visible = part if part.isascii() else part.translate(_IGNORED)
        if visible.lower().rstrip(". ") in (".git", "git~1"):
            raise PatchError("the path is inside .git, which is never patched")
        if not _can_be_a_name(part):
            raise PatchError("the path has a name in it that no file can have")
    return parts


def _can_be_a_name(part: str) -> bool:
    if _WINDOWS and part != ".." and re.search(_SPECIAL_ON_WINDOWS, part):
        return False
    try:
        return len(encode(part)) <= _MAX_COMPONENT
    except UnicodeError:
        return False
