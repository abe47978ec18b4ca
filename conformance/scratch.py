"""The directory in which a patcher works: lays a tree out, and reads back what became of it."""

from __future__ import annotations

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .case import File, Tree

# A file that has outgrown its whole case by this much is wrong, whatever the rest of it holds.
_SLACK = 1 << 20


@dataclass(frozen=True)
class Scratch:
    """A temporary directory. Nothing in it or in its name tells of the case's answer."""

    home: str

    @property
    def yard(self) -> str:
        """Holds the root two levels down, so that a write to `../x` is contained and seen."""
        return f"{self.home}/yard"

    @property
    def root(self) -> str:
        return f"{self.home}/yard/outer/tree"

    @property
    def input(self) -> str:
        return f"{self.home}/input"

    def read(self, expected_size: int) -> dict[str, File]:
        """Every file in the yard, by its path from the root."""
        inside = self.root + "/"
        return {
            path[len(inside) :] if path.startswith(inside) else os.path.relpath(path, inside): file
            for path, file in _walk(self.yard, expected_size + _SLACK)
        }


@contextmanager
def scratch_with(tree: Tree, patch: bytes) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="conformance-", ignore_cleanup_errors=True) as home:
        scratch = Scratch(home)
        for directory in (scratch.yard, os.path.dirname(scratch.root), scratch.root):
            os.mkdir(directory)
        write_tree(tree, scratch.root)
        with open(scratch.input, "wb", buffering=0) as out:
            out.write(patch)
        yield scratch


def write_tree(tree: Tree, root: str) -> None:
    for name, file in tree.items():
        path = f"{root}/{name}"
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        if file.kind == "symlink":
            os.symlink(file.data, path)
            continue
        with open(path, "xb") as out:
            out.write(file.data)
        if file.kind == "executable":
            os.chmod(path, 0o755)


def _walk(directory: str, limit: int) -> Iterator[tuple[str, File]]:
    pending = [directory]
    while pending:
        path = pending.pop()
        try:
            mode = os.lstat(path).st_mode
            if stat.S_ISDIR(mode):
                pending.extend(f"{path}/{name}" for name in os.listdir(path))
            elif stat.S_ISLNK(mode):
                yield path, File(os.fsencode(os.readlink(path)), "symlink")
            elif stat.S_ISREG(mode):
                with open(path, "rb") as source:
                    data = source.read(min(limit, os.fstat(source.fileno()).st_size))
                yield path, File(data, "executable" if mode & stat.S_IXUSR else "file")
            else:  # opening a pipe would hang the run
                yield path, File(b"(not a regular file)")
        except OSError as error:
            yield path, File(f"(unreadable: {error.strerror})".encode())
