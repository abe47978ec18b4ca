"""The disk as GNU patch uses it: each file is written at once and alone, and may be anywhere."""

from __future__ import annotations

import os
from contextlib import suppress

from .._disk.reading import as_in_a_patch, read
from .._disk.tree import DiskTree
from .._errors import PatchError
from .._options import Options
from .._tree.node import Entry


class Files:
    """A `real` path is absolute, with no symlink but the last, and may be outside the root.

    From `hold` or `read` until the `with` block ends, no other writer changes that file.
    """

    def __init__(self, root: str, options: Options) -> None:
        self._options = options
        self._tree = DiskTree(os.path.realpath(root), options)
        self._swept: set[str] = set()
        self.warnings = self._tree.warnings  # of an interrupted change, for the caller to print

    def __enter__(self) -> Files:
        self._tree.begin()
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.locks.end()

    def is_inside(self, real: str) -> bool:
        return self._tree.relative(real) is not None

    def may_be_patched(self, real: str) -> bool:
        """Whether a patch may name it: inside the root, out of `.git`, and no file of ours."""
        try:
            self._tree.confined(real)
        except (PatchError, ValueError):
            return False
        return True

    def hold(self, real: str) -> None:
        """Call this before looking at a file by other means."""
        folder = os.path.dirname(real)
        if (path := self._tree.relative(as_in_a_patch(folder))) is not None:
            if (node := self._tree.hold(path)) and path not in self._swept:
                self._swept.add(path)
                self._tree.sweep(node)
        elif not self._options.dry_run:
            with suppress(OSError):  # it is missing, and reading says so
                self._tree.locks.lock(folder, os.stat(folder))

    def read(self, real: str) -> Entry | None:
        self.hold(real)
        return read(real)[0]

    def write(self, real: str, entry: Entry) -> None:
        """Replaces the file whole. A symlink at the path is replaced, never followed."""
        folder, name = os.path.split(real)
        if not name or (os.path.isdir(real) and not os.path.islink(real)):
            raise PatchError("Is a directory", code="not-a-file")
        self.hold(real)
        _make_directories(folder)
        self.hold(real)
        tree = DiskTree(folder, self._options)
        tree.top.is_locked = False  # it takes no lock of its own, and clears nothing up
        tree.put(node := tree.node(as_in_a_patch(name)), entry)
        tree.commit({node.path: node})


def _make_directories(name: str) -> None:
    """`os.makedirs` recurses, and a path can be deeper than Python's stack."""
    missing = []
    while not os.path.isdir(name) and name != os.path.dirname(name):
        missing.append(name)
        name = os.path.dirname(name)
    for name in reversed(missing):
        os.makedirs(name, exist_ok=True)
