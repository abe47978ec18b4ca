"""Takes the prefix off the names in a patch, and picks one where a header gives two."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from .._errors import PatchError
from .._model import FilePatch, starts_from_nothing
from .._read.typed import is_odd, of_existing, of_new
from .._tree.tree import ReadError, Tree


class Namer:
    """Names the `files` of one patch.

    A level is the number of components that are a prefix: `a/src/app.py` has the level 1.
    """

    # Before Python 3.12, a `cached_property` would hold up other threads while this waits to lock.
    _shown: dict[str, int] | None = None

    def __init__(self, tree: Tree, files: Sequence[FilePatch]) -> None:
        self._tree = tree
        self.files = files

    def names(self, file: FilePatch) -> tuple[str, str, bool]:
        """The name to read, the name to write, and whether they took a guess.

        The names differ only if the file moves.
        """
        if not (given := _given(file)):
            reason = "the edit names no file; put the file's path before it"
            raise PatchError(reason, code="bad-path")
        level, is_guessed, naming = self._tree.options.strip, False, file.naming
        if level is None and naming.is_in_depot:
            level, is_guessed = self._depot_level(given[0]), True
        elif level is None and (level := naming.depth) is None:
            levels = _likely_levels(file, given)
            level = levels[0] if len(levels) == 1 else self._level_by_tree(file, given, levels)
            is_guessed = level > levels[0]
        needed = 2 if file.move else 1
        if len(names := _stripped(given, level)) < needed:
            names = _stripped(naming.spare[::-1] if naming.is_reversed else naming.spare, level)
        if len(names) < needed:
            raise PatchError(f"the name has too few components to strip {level}", code="bad-path")
        old, new = names[0], names[-1]
        if not naming.is_exact and (is_odd(old) or (new != old and is_odd(new))):
            old, new = self._meant(file, old, False), self._meant(file, new, bool(file.move))
            is_guessed |= (old, new) != (names[0], names[-1])
        if file.folder:
            old, new = _placed(file, old), _placed(file, new)
        if old != new and not file.move:  # GNU patch's choice among those that exist
            old = new = min(filter(self._exists, (old, new)), key=_shortness, default=new)
        return old, new, is_guessed

    def _meant(self, file: FilePatch, name: str, is_move_target: bool) -> str:
        """The name without the quotes, backslashes and the like that it was typed with."""
        if not (file.creates or is_move_target or starts_from_nothing(file)):
            return of_existing(name, lambda each: self._exists(_placed(file, each)))
        if is_odd(name):
            return of_new(name, lambda each: self._exists(_placed(file, each), True))
        return name

    def _depot_level(self, name: str) -> int:
        """The depot's own name goes, and then as many folders as the tree lacks."""
        for level in range(2, name.count("/")):
            rest = "".join(_stripped([name], level))
            if self._exists(rest):
                return level
            if self._exists(rest.partition("/")[0], may_be_directory=True):
                break
        reason = "no file has this Perforce depot path, or an end of it; give strip"
        raise PatchError(reason, code="no-such-file")

    def _level_by_tree(self, file: FilePatch, given: list[str], levels: list[int]) -> int:
        if (level := self._existing_level(file, given, levels)) is not None:
            return level
        # The tree says nothing about a new file's prefix, but the patch's other files may.
        shown, first = self._levels_shown(), given[-1].partition("/")[0]
        if shown.get(first) in levels:
            return shown[first]
        # A directory that exists is no prefix. But `b/` is, unless some other name has none.
        gits_prefix = "a" if file.naming.is_reversed else "b"
        may_be_folder = first != gits_prefix or 0 in shown.values()
        has_one_name = len(given) == 1 and file.creates and not file.naming.absent
        return 0 if has_one_name and may_be_folder and self._exists(first, True) else levels[0]

    def _levels_shown(self) -> dict[str, int]:
        """The level of the files that exist, by the first component of their names."""
        if self._shown is None:
            self._shown = {}
            for file in self.files:
                if given := _given(file):
                    level = self._existing_level(file, given, _likely_levels(file, given))
                    if level is not None:
                        self._shown.update((name.partition("/")[0], level) for name in given)
        return self._shown

    def _existing_level(self, file: FilePatch, given: list[str], levels: list[int]) -> int | None:
        if file.creates:
            return None
        # One that starts from nothing would fit any file, so none is guessed at.
        for level in levels[:1] if starts_from_nothing(file) else levels:
            if any(self._exists(_placed(file, name)) for name in _stripped(given, level)):
                return level
            # A directory that exists is part of the path, so a file missing from it is missing.
            if level == 0 and self._exists(_placed(file, given[-1].partition("/")[0]), True):
                break
        return None

    def _exists(self, name: str, may_be_directory: bool = False) -> bool:
        try:
            node = self._tree.resolve(name, False)
            return bool(self._tree.entry(node) if may_be_directory else node.new)
        except PatchError as error:  # no other file may stand in for one that cannot be read
            return isinstance(error, ReadError)


def _given(file: FilePatch) -> list[str]:
    """The names in the header: two, one or none."""
    old, new = file.old_path, file.new_path
    return [old, new] if old and new else [name for name in (old, new) if name]


def _stripped(names: Iterable[str], level: int) -> list[str]:
    """Each name without its prefix, if that leaves something. Repeated slashes count once."""
    left = []
    for name in names:
        to_strip = level
        while to_strip and name:
            name, to_strip = name.partition("/")[2].lstrip("/"), to_strip - 1
        if name:
            left.append(name)
    return left


def _placed(file: FilePatch, name: str) -> str:
    """The name under the folder that the patch has changed to, if any."""
    return f"{file.folder}/{name}" if file.folder and not name.startswith("/") else name


def _likely_levels(file: FilePatch, given: list[str]) -> list[int]:
    """By the names alone, the likeliest first."""
    if file.naming.absent:
        given = [*given, file.naming.absent]
    if len(given) == 2 and given[0][:2] + given[1][:2] in ("a/b/", "b/a/"):
        return [1]
    olds, news = (re.split("/+", name) for name in (given[0], given[-1]))
    if olds != news and olds[-1] == news[-1] and len(olds) == len(news):
        # Two copies of one tree were compared: what differs is the prefix.
        return [max(at for at, part in enumerate(olds) if part != news[at]) + 1, 0]
    if len(news) == 1 or news[0] in ("", "..") or news[0].lower() == ".git":
        return [0]
    return [1, 0] if len(given) == 1 and given[0].startswith(("a/", "b/")) else [0, 1]


def _shortness(name: str) -> tuple[int, int, int]:
    return name.count("/"), len(name.rpartition("/")[2]), len(name)
