"""A commit's files, read straight from a repository. This is the one part that runs git."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ._errors import PatchError
from ._text import decode, encode

__all__ = ["Revision"]

_DIRECTORY, _SUBMODULE = 0o040000, 0o160000
_CACHED_TREES = 2048

Tree = dict[bytes, tuple[bytes, bytes]]  # for each name, its mode and its object's id


class Revision(Mapping[str, bytes]):
    """A read-only mapping of each path in a commit to its content, with no checkout.

    If `repo` is a folder inside a working tree, the paths start from that folder. A symlink's
    content is its target. Raises `PatchError` if there is no such repository or commit.
    """

    def __init__(self, repo: str | os.PathLike[str], rev: str = "HEAD") -> None:
        self._open(_Repository(os.path.realpath(repo)), rev)

    def at(self, rev: str) -> Revision:
        """Another commit of the same repository. It shares this one's git process."""
        other = object.__new__(Revision)
        other._open(self._repository, rev)
        return other

    def _open(self, repository: _Repository, rev: str) -> None:
        self._repository = repository
        try:
            self.commit, content = repository.read(rev + "^{commit}")
        except OSError:
            reason = f"{repository.path} has no commit {rev!r}"
            raise PatchError(reason, code="no-such-commit") from None
        self._root = content.split(maxsplit=2)[1].decode()  # it starts with "tree ID"

    def _find(self, path: str) -> tuple[int, str] | None:
        mode, name = _DIRECTORY, self._root
        for part in filter(None, encode(self._repository.prefix + path).split(b"/")):
            entry = self._repository.tree(name).get(part) if mode == _DIRECTORY else None
            if entry is None:
                return None
            mode, name = int(entry[0], 8), entry[1].hex()
        return mode, name

    def git_mode(self, path: str) -> int | None:
        """The mode of a file, a symlink, a submodule or a directory, or None if there is none."""
        found = self._find(path)
        return found[0] if found else None

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self.git_mode(path) not in (None, _DIRECTORY, _SUBMODULE)

    def __getitem__(self, path: str) -> bytes:
        found = self._find(path) if isinstance(path, str) else None
        if found is None or found[0] in (_DIRECTORY, _SUBMODULE):
            raise KeyError(path)
        return self._repository.read(found[1])[1]

    def __iter__(self) -> Iterator[str]:
        top = self._find("")
        return self._walk("", top[1]) if top and top[0] == _DIRECTORY else iter(())

    def _walk(self, folder: str, tree: str) -> Iterator[str]:
        for name, (mode, child) in self._repository.tree(tree).items():
            if int(mode, 8) == _DIRECTORY:
                yield from self._walk(f"{folder}{decode(name)}/", child.hex())
            elif int(mode, 8) != _SUBMODULE:
                yield folder + decode(name)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Revision({self._repository.path!r}, {self.commit!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return Revision, (self._repository.path, self.commit)


class _Repository:
    """Asks one `git cat-file` process for every object, as starting git is what takes time."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._trees: dict[str, Tree] = {}
        self._guard = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()
        try:
            prefix, complaint = (git := self._git("rev-parse", "--show-prefix")).communicate()
        except (OSError, ValueError) as error:
            raise PatchError(f"git could not be run: {error}", code="io-error") from None
        if git.returncode:
            cause = decode(complaint).strip().removeprefix("fatal: ")
            raise PatchError(f"{path} cannot be read by git: {cause}", code="no-such-commit")
        self.prefix = decode(prefix).rstrip("\r\n")

    def _git(self, *arguments: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        # Inside a hook these are set, and would make git read another repository than `path`.
        hidden = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
        return subprocess.Popen(
            ["git", "-C", self.path, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={name: value for name, value in os.environ.items() if name not in hidden},
            start_new_session=True,  # so that Ctrl-C reaches the caller alone
        )

    def read(self, name: str) -> tuple[str, bytes]:
        """An object's id and content. Raises `OSError` if the repository lacks it."""
        if re.search("[\0\r\n]", name):
            raise OSError(f"{name!r} is no name of a git object")
        with self._guard:
            # While a question is open the process is nobody's, so that an interruption drops it.
            process, self._process = self._process, None
            if process is None or self._owner != os.getpid():  # a fork must not share the pipe
                process = self._git("cat-file", "--batch", stderr=subprocess.DEVNULL)
                self._owner = os.getpid()
                weakref.finalize(self, _stop, process, self._owner)
            assert process.stdin and process.stdout
            process.stdin.write(encode(name) + b"\n")
            process.stdin.flush()
            answer = process.stdout.readline()
            found = re.fullmatch(rb"([0-9a-f]+) \w+ (\d+)\n", answer)
            content = process.stdout.read(int(found[2]) + 1) if found else b""
            if not answer or (found and len(content) <= int(found[2])):
                raise OSError(f"git stopped while it read {name}")
            self._process = process
        if found is None:
            raise OSError(f"the repository lacks the object {name}")
        return found[1].decode(), content[:-1]

    def tree(self, name: str) -> Tree:
        if (tree := self._trees.get(name)) is None:
            if len(self._trees) >= _CACHED_TREES:
                self._trees.clear()
            entry = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(name) // 2)
            entries = re.findall(entry, self.read(name)[1])
            tree = self._trees[name] = {path: (mode, child) for mode, path, child in entries}
        return tree


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        process.kill()
        with suppress(OSError, ValueError):
            process.communicate()
