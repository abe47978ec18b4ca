"""The directory in which a patcher works: lays a tree out, and reads back what became of it."""

from __future__ import annotations

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate

from .case import File, Tree

# A file that has outgrown its whole case by this much is wrong, whatever the rest of it holds.
_SLACK = 1 << 20
# The root lies this far down, so that a write that climbs out of it is contained and seen.
_WAY_DOWN = ("yard", "1", "2", "3", "4", "5", "outer", "tree")
INPUT_FROM_ROOT = "../" * len(_WAY_DOWN) + "desk/input"


@dataclass(frozen=True)
class Scratch:
    """A temporary directory. Nothing in it or in its name tells of the case's answer."""

    home: str

    @property
    def yard(self) -> str:
        """The topmost of the directories above the root."""
        return f"{self.home}/{_WAY_DOWN[0]}"

    @property
    def root(self) -> str:
        return "/".join((self.home, *_WAY_DOWN))

    @property
    def desk(self) -> str:
        """Holds the input, and a tool's own files. It is the only part that is not judged."""
        return f"{self.home}/desk"

    @property
    def input(self) -> str:
        return f"{self.desk}/input"

    def read(self, expected_size: int) -> dict[str, File]:
        """Every file but the desk's, by its path from the root."""
        inside = self.root + "/"
        return {
            path[len(inside) :] if path.startswith(inside) else os.path.relpath(path, inside): file
            for path, file in _walk(self.home, self.desk, expected_size + _SLACK)
        }

    def hide(self, message: str) -> str:
        """A patcher's message without the directory's name, which differs from run to run."""
        return message.replace(self.root, ".../tree").replace(self.home, "...")


@contextmanager
def scratch_with(tree: Tree, patch: bytes) -> Iterator[Scratch]:
    scratch = Scratch(tempfile.mkdtemp(prefix="conformance-"))
    try:
        os.mkdir(scratch.desk)
        _make_directories(scratch.home, _WAY_DOWN)
        write_tree(tree, scratch.root)
        with open(scratch.input, "wb", buffering=0) as out:
            out.write(patch)
        yield scratch
    finally:
        remove(scratch.home)


def remove(directory: str) -> None:
    """Remove a directory, whatever a patcher has made of it."""
    try:
        shutil.rmtree(directory)
    except (OSError, RecursionError):  # without permissions, or nested too deep for Python
        if not os.path.islink(directory):
            subprocess.run(["chmod", "-R", "u+rwx", directory], capture_output=True)
        subprocess.run(["rm", "-rf", directory], capture_output=True)


def write_tree(tree: Tree, root: str) -> None:
    for name, file in tree.items():
        path = f"{root}/{name}"
        _make_directories(root, name.split("/")[:-1])
        if file.kind == "symlink":
            os.symlink(file.data, path)
            continue
        with open(path, "xb") as out:
            out.write(file.data)
        if file.kind == "executable":
            os.chmod(path, 0o755)


def _make_directories(top: str, names: Sequence[str]) -> None:
    """Unlike `os.makedirs`, with no recursion to limit the depth."""
    for path in accumulate(names, os.path.join):
        with suppress(FileExistsError):
            os.mkdir(f"{top}/{path}")


def _walk(directory: str, skipped: str, limit: int) -> Iterator[tuple[str, File]]:
    pending = [directory]
    while pending:
        if (path := pending.pop()) == skipped:
            continue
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
