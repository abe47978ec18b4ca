"""The tree as the doubts of a reply need to see it: before and after the edits so far."""

from __future__ import annotations

import re
from itertools import islice

from .._errors import PatchError
from .._model import FilePatch
from .._splice import splice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._plan import Transaction

MOST_COMPARED = 100  # files, for one doubt
_MOST_LISTED = 20_000
_OF_A_FOLDER = ("index", "__init__", "mod")  # prose calls such a file by its folder's name


def after_edit(text: str | None, file: FilePatch, max_fuzz: int) -> str | None:
    """The text with those of the entry's hunks that fit."""
    start = "" if file.creates else text or ""
    return None if file.deletes else splice(start, file.hunks, max_fuzz).text


class Preview:
    """It reads only the files that it is asked for, and lists the tree only to find a name."""

    def __init__(self, tree: Transaction, files: list[FilePatch]) -> None:
        self.options = tree.options
        self.edits: dict[str, list[FilePatch]] = {}  # so far, for each path
        self._tree, self._files = tree, files
        self._texts: dict[str, tuple[int, str | None]] = {}  # after so many of its edits
        self._by_name: dict[str, dict[str, None]] = {}  # paths in order, by name and by stem
        self._foreign_names: list[str] = []  # in scripts that may put no space around them
        self._is_listed: bool | None = None

    def add(self, file: FilePatch) -> None:
        if path := self.path(file):
            self.edits.setdefault(path, []).append(file)
            if self._is_listed is not None:
                self._index(path)

    def path(self, file: FilePatch, name: str = "") -> str | None:
        """The entry's path from the root, or the one that it would have under this `name`."""
        if name:
            file = FilePatch.step(name, name, file.hunks, file.format).but(folder=file.folder)
        return self._tree.path_of(file, self._files) if file.path else None

    def exists(self, path: str | None) -> bool:
        return path is not None and (path in self.edits or self._tree.is_file(path))

    def is_free(self, path: str) -> bool:
        """Whether neither a file nor a folder has that path."""
        return not self.exists(path) and self._tree.entry(path) is None

    def before(self, path: str | None) -> str | None:
        try:
            return self._tree.text(path) if path and self._tree.is_file(path) else None
        except PatchError:
            return None

    def after(self, path: str | None) -> str | None:
        if path not in self.edits or self.options.reverse:
            return self.before(path)
        made, text = self._texts.get(path) or (0, self.before(path))
        for file in self.edits[path][made:]:
            text = after_edit(text, file, self.options.max_fuzz)
        self._texts[path] = len(self.edits[path]), text
        return text

    def fits(self, file: FilePatch, path: str) -> bool:
        hunks = file.reversed().hunks if self.options.reverse else file.hunks
        return not splice(self.after(path) or "", hunks, self.options.max_fuzz).failed

    def is_listed(self) -> bool:
        """Lists the tree, once. Returns whether the searches below then cover all of it."""
        if self._is_listed is None:
            listing = self._tree.paths()
            paths = list(islice(listing or (), _MOST_LISTED))
            self._is_listed = listing is not None and len(paths) < _MOST_LISTED
            for path in [*paths, *self.edits]:
                self._index(path)
        return self._is_listed

    def ending_in(self, name: str) -> list[str]:
        """The files that prose may mean by a name without its folder."""
        self.is_listed()
        paths = self._by_name.get(_key(name.rpartition("/")[2]), ())
        return [path for path in paths if f"/{path}".endswith(f"/{name}")]

    def with_stem_in(self, line: str) -> list[str]:
        """The files whose name, with or without its suffix, the line has in up to three words."""
        self.is_listed()
        words = re.findall(r"(?a)\w+", line := line.casefold())
        names = ["".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words))]
        names += (name for name in self._foreign_names if name in line)
        keys = [key for key in dict.fromkeys(map(_key, names)) if len(key) > 1]
        return [path for key in keys for path in self._by_name.get(key, ())]

    def _index(self, path: str) -> None:
        folder, _, name = path.casefold().rpartition("/")
        stem = name.partition(".")[0] or name
        for word in (name, folder.rpartition("/")[2] if stem in _OF_A_FOLDER and folder else stem):
            if not word.isascii() and _key(word) not in self._by_name:
                self._foreign_names.append(word)
            self._by_name.setdefault(_key(word), {})[path] = None


def _key(name: str) -> str:
    """The same for `user_service`, `UserService` and "user service"."""
    return name.casefold().replace("_", "").replace("-", "").replace(" ", "").replace(".", "")
