"""The tree as the doubts of a reply need to see it: before and after the edits so far."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from .._errors import PatchError
from .._hunk import Hunk
from .._model import FilePatch
from .._options import Options
from .._splice import splice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol
else:
    Protocol = object

MOST_COMPARED = 100  # files, for one doubt
_MOST_SEARCHED = 20_000
_OF_A_FOLDER = ("index", "__init__", "mod")  # prose calls such a file by its folder's name


class Tree(Protocol):
    options: Options

    def path_of(self, file: FilePatch, among: Sequence[FilePatch]) -> str | None:
        """The path from the root that an entry would write, or None if its name is unusable."""

    def is_file(self, path: str) -> bool: ...

    def text(self, path: str) -> str: ...

    def paths(self) -> Iterator[str] | None:
        """Of all its files, or None if it may not be listed."""


def made(text: str, hunks: list[Hunk], max_fuzz: int) -> tuple[str, bool]:
    """The text with those of the hunks that fit, and whether they all do."""
    result = splice(text, hunks, max_fuzz)
    return result.text, not result.failed


class Preview:
    """It reads only the files that it is asked for, and lists the tree only to find a name."""

    def __init__(self, tree: Tree, files: list[FilePatch]) -> None:
        self.options = tree.options
        self._tree, self._files = tree, files
        self._waiting: list[FilePatch] = []
        self._edits: dict[str, list[FilePatch]] = {}
        self._texts: dict[str, tuple[int, str | None]] = {}  # after so many of its entries
        self._index: dict[str, list[str]] | None = None  # paths, by their names and their stems
        self._odd_names: list[str] = []  # in scripts that may put no space around them
        self._is_listed = False

    def add(self, file: FilePatch) -> None:
        self._waiting.append(file)

    def path(self, file: FilePatch) -> str | None:
        return self._tree.path_of(file, self._files) if file.path else None

    def path_named(self, name: str, file: FilePatch) -> str | None:
        """The entry's path, if it had this name."""
        return self.path(
            FilePatch.step(name, name, file.hunks, file.format).but(folder=file.folder)
        )

    def edited(self) -> dict[str, list[FilePatch]]:
        for file in self._waiting:
            if path := self.path(file):
                if path not in self._edits and self._index is not None:
                    self._note(path, self._index)
                self._edits.setdefault(path, []).append(file)
        self._waiting = []
        return self._edits

    def exists(self, path: str | None) -> bool:
        return path is not None and (self._tree.is_file(path) or path in self.edited())

    def before(self, path: str | None) -> str | None:
        try:
            return self._tree.text(path) if path and self._tree.is_file(path) else None
        except PatchError:
            return None

    def after(self, path: str | None) -> str | None:
        if path is None:
            return None
        entries = self.edited().get(path, [])
        count, text = self._texts.get(path) or (0, self.before(path))
        for file in entries[count:] if not self.options.reverse else ():
            start = "" if file.creates else text or ""
            text = None if file.deletes else made(start, file.hunks, self.options.max_fuzz)[0]
        self._texts[path] = len(entries), text
        return text

    def fits(self, file: FilePatch, path: str) -> bool:
        hunks = file.reversed().hunks if self.options.reverse else file.hunks
        return made(self.after(path) or "", hunks, self.options.max_fuzz)[1]

    def is_listed(self) -> bool:
        """Whether a name that the searches below do not find is nowhere in the tree."""
        self._listing()
        return self._is_listed

    def ending_in(self, name: str) -> list[str]:
        """The files that prose may mean by a name without its folder."""
        paths = self._listing().get(_key(name.rpartition("/")[2]), ())
        return [path for path in paths if f"/{path}".endswith(f"/{name}")]

    def with_stem_in(self, line: str) -> list[str]:
        """The files whose name, with or without its suffix, the line has in any case."""
        index, line = self._listing(), line.casefold()
        words = re.findall(r"(?a)\w+", line)
        runs = [words[start : start + size] for size in (1, 2, 3) for start in range(len(words))]
        keys = [_key("".join(run)) for run in runs]
        keys += (_key(name) for name in self._odd_names if name in line)
        return [path for key in dict.fromkeys(keys) if len(key) > 1 for path in index.get(key, ())]

    def _listing(self) -> dict[str, list[str]]:
        edited = self.edited()
        if self._index is None:
            listing, self._index = self._tree.paths(), {}
            paths = list(islice(listing or (), _MOST_SEARCHED))
            self._is_listed = listing is not None and len(paths) < _MOST_SEARCHED
            for path in dict.fromkeys([*paths, *edited]):
                self._note(path, self._index)
        return self._index

    def _note(self, path: str, index: dict[str, list[str]]) -> None:
        folder, _, name = path.casefold().rpartition("/")
        stem = name.partition(".")[0] or name
        for word in {name, folder.rpartition("/")[2] if stem in _OF_A_FOLDER and folder else stem}:
            if _key(word) not in index and not word.isascii():
                self._odd_names.append(word)
            if path not in (paths := index.setdefault(_key(word), []))[-1:]:
                paths.append(path)


def _key(name: str) -> str:
    """The same for `user_service`, `UserService` and "user service"."""
    return name.casefold().replace("_", "").replace("-", "").replace(" ", "").replace(".", "")
