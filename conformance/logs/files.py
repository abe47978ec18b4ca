"""What is known for certain of a session's files, as its calls go by."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from contextlib import suppress

from .calls import Cause, LeftOut
from .repository import Repository
from .shell import Reach

_MOST_CHARACTERS = 32 << 20


def absolute(path: str, directory: str) -> str:
    """One spelling for a file. A log from Windows gets forward slashes, and loses its drive."""
    if re.match(r"[A-Za-z]:[\\/]", path if re.match(r"[A-Za-z]:", path) else directory):
        path, directory = (re.sub(r"^.:", "", p).replace("\\", "/") for p in (path, directory))
    return "/" + posixpath.normpath(posixpath.join("/", directory, path)).lstrip("/")


def _folder(directory: str) -> str:
    return absolute(directory, directory).rstrip("/") + "/"


class Files:
    def __init__(self, repository: Repository | None) -> None:
        self.root = ""  # where the session began, if the log says
        self.base = repository.base if repository else None
        self._repository = repository
        self._top = ""  # where the repository stood, once a file has shown it
        self._known: dict[str, str | None] = {}  # None: deleted
        self._size = 0
        self._lost: dict[str, Cause] = {}
        self._touched: dict[Cause, Reach] = defaultdict(Reach)

    def name_base(self, commit: object, *, overrides: bool) -> None:
        if self._repository and (overrides or not self.base):
            self.base = self._repository.commit(commit) or self.base

    def enter(self, directory: str) -> None:
        """A fork may run in another checkout, with or without the changes made in this one."""
        here, there = self._top or _folder(self.root), _folder(directory)
        if self.root and not there.startswith(here) and not here.startswith(there):
            paths = [path for path in (*self._known, *self._lost) if path.startswith(here)]
            self._touched[Cause.ELSEWHERE].add(Reach({path[len(here) :] for path in paths}))
            self.root = self._top = ""
        self.root = self.root or directory

    def find_root(self, path: str) -> None:
        """For a log that names no directory: an absolute path in the repository shows it."""
        if not self.root and (name := self._in_repository(path)) and path != f"/{name}":
            earlier = {seen[1:] for seen in (*self._known, *self._lost)}  # by relative paths
            self._touched[Cause.UNFOLLOWED].add(Reach(earlier))
            self.root = path.removesuffix(name)

    def relative(self, path: str, directory: str = "") -> str:
        """A name that tells nothing of the machine: outside the project, only the file's own."""
        for root in filter(None, (directory, self.root, self._top)):
            inside = _folder(root)
            if path.startswith(inside) and inside != "/":
                return path[len(inside) :]
        return self._in_repository(path) or posixpath.basename(path)

    def known(self, path: str) -> str | None:
        return self._known.get(path)

    def overwritten(self, path: str) -> str | None:
        """What a new file replaces. A namesake higher up must not pass for it."""
        if self._top or path in self._known or self._in_base(self.relative(path)):
            with suppress(LeftOut):
                return self.text(path)
        return None

    def text(self, path: str) -> str:
        if (text := self.known(path)) is not None:
            return text
        if path in self._known:
            raise LeftOut(Cause.DIFFERS)
        if path in self._lost:
            raise LeftOut(self._lost[path])
        if not self._repository or not self.base:
            raise LeftOut(Cause.NO_BASE if self._repository else Cause.NOT_LOGGED)
        for cause, reach in self._touched.items():
            if reach.covers(path):
                raise LeftOut(cause)
        data = self._repository.read(self.base, self._in_repository(path))
        if data is None:
            raise LeftOut(Cause.NOT_IN_BASE)
        try:
            self.set(path, text := data.decode())
        except UnicodeDecodeError:
            raise LeftOut(Cause.NOT_TEXT) from None
        return text

    def set(self, path: str, text: str | None) -> None:
        self._size += len(text or "") - len(self._known.pop(path, None) or "")
        self._known[path] = text
        self._lost.pop(path, None)
        while self._size > _MOST_CHARACTERS:
            self.lose(next(iter(self._known)), Cause.FORGOTTEN)

    def lose(self, path: str, cause: Cause) -> None:
        self._size -= len(self._known.pop(path, None) or "")
        self._lost.setdefault(path, cause)

    def touch(self, reach: Reach, cause: Cause) -> None:
        self._touched[cause].add(reach)
        for path in [path for path in self._known if reach.covers(path)]:
            self.lose(path, cause)

    def _in_base(self, name: str) -> bool:
        return bool(self._repository and self.base and self._repository.has(self.base, name))

    def _in_repository(self, path: str) -> str:
        """The session may have run anywhere in a checkout that stood anywhere."""
        root = _folder(self.root)
        tops = [path[: slash.end()] for slash in re.finditer("/", path)]
        if self._top:
            tops = [self._top] if self._top in tops else []
        elif self.root:
            above = [top for top in reversed(tops) if root.startswith(top)]
            tops = above + [top for top in tops if top.startswith(root)]
        for top in tops:
            if self._in_base(path[len(top) :]):
                self._top = top if self.root else ""
                return path[len(top) :]
        return ""
