"""What a plan needs from a tree of files."""

from __future__ import annotations

import os
import stat
from collections.abc import Container, Iterator, Mapping

from .._errors import PatchError
from .._hunk import Place
from .._text import decode, encode
from .lock import Locks

FILE, DIRECTORY = stat.S_IFREG | 0o666, stat.S_IFDIR
_KIND = 0o170000
CHANGED = "it changed while the patch was being applied; read it again"


class Entry:
    """What stands at a path. A symlink's content is its target. Entries are never changed."""

    __slots__ = (
        *("content", "mode", "is_link", "is_directory"),
        *("owner", "source", "status", "origin", "rounds"),
    )

    def __init__(self, content: str | bytes, mode: int) -> None:
        self.content = content
        self.mode = mode
        self.is_link = mode & _KIND == stat.S_IFLNK
        self.is_directory = mode & _KIND == DIRECTORY
        self.owner: tuple[int, int] | None = None  # None for a new file: the umask limits its mode
        self.source: str | None = None  # the file on disk whose extended attributes it has
        self.status: os.stat_result | None = None  # of what was read from the disk; no copy has it
        # The path that this content was read from, and the rounds of changes made on it since.
        self.origin: str | None = None
        self.rounds: tuple[list[Place], ...] | None = ()

    def but(self, **changes: object) -> Entry:
        """A copy with changes, which leave it the same kind of thing."""
        entry = Entry(self.content, self.mode)
        entry.owner, entry.source = self.owner, self.source
        entry.origin, entry.rounds = self.origin, self.rounds
        for name, value in changes.items():
            setattr(entry, name, value)
        return entry

    def text(self, encoding: str = "utf-8") -> str:
        if isinstance(self.content, str):
            return self.content
        return decode(self.content, "utf-8" if self.is_link else encoding)

    def data(self) -> bytes:
        return encode(self.content) if isinstance(self.content, str) else self.content


State = Mapping[str, "Entry | None"]  # by path from the root; None is nothing there


def same(one: Entry | None, other: Entry | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and one.content == other.content


def ancestors(path: str) -> list[str]:
    """From the outermost in."""
    found, at = [], path.find("/")
    while at >= 0:
        found.append(path[:at])
        at = path.find("/", at + 1)
    return found


class Tree:
    """Paths are relative and plain: forward slashes, no `.` or `..`, no symlink but the last."""

    # Whether a file is found by its path alone, and a directory only by listing everything.
    is_flat = False
    writes = False
    trouble = ""  # why the turn could not be had; every read fails with it

    def __init__(self) -> None:
        self.locks = Locks()
        self.warnings: list[str] = []
        # Paths that read as nothing, since each is another spelling of a file already read.
        self.spellings: dict[str, str] = {}

    def begin(self, writes: bool) -> None:
        """Takes a turn. One that only looks keeps no writer waiting."""
        self.writes = writes
        try:
            self.locks.begin()
            self.take_turn()
        except PatchError as error:
            self.trouble = error.reason
        except BaseException:
            self.end()
            raise

    def end(self) -> None:
        self.locks.end()

    def take_turn(self) -> None:
        raise NotImplementedError

    def holds_text(self) -> bool:
        """Whether a new file's content is `str`."""
        return False

    def may_be_searched(self) -> bool:
        """Whether it may be listed on the way to an edit that succeeds."""
        return True

    def read(self, path: str) -> Entry | None:
        raise NotImplementedError

    def peek(self, path: str) -> tuple[str | bytes, int, object] | None:
        """Begins with the content and the mode that `read` would give."""
        entry = self.read(path)
        return None if entry is None else (entry.content, entry.mode, None)

    def has_unread_directory(self, path: str) -> bool:
        """Whether there is a directory where `read` found nothing, as only in a flat tree."""
        return False

    def paths(self, directory: str = "") -> Iterator[str]:
        """Everything under a directory that is not a directory."""
        raise NotImplementedError

    def children(self, directory: str) -> set[str]:
        """The names in a directory. Those of directories end in a slash."""
        start = len(directory) + bool(directory)
        return {"".join(path[start:].partition("/")[:2]) for path in self.paths(directory)}

    def inside(self, absolute: str) -> str | None:
        """An absolute path as a relative one, or None if it is outside."""
        raise NotImplementedError

    def can_replace(self, directory: str, old: Entry | None) -> bool:
        """Whether something can be put in a directory, in the place of `old`."""
        return True

    def commit(self, seen: State, changes: State, durable: bool) -> None:
        """Makes all the changes or none. Refuses if what the plan has `seen` is no longer so."""
        raise NotImplementedError

    def refuse_if_changed(self, seen: State, changes: Container[str]) -> None:
        folders = {""}  # `seen` has a directory before what is in it. No link is looked through.
        for path, entry in seen.items():
            is_reachable = self.is_flat or path.rpartition("/")[0] in folders
            try:
                # A second spelling is judged under its first.
                now = self.peek(path) if is_reachable and path not in self.spellings else None
            except PatchError as error:
                raise CommitError(path, error.reason) from error
            if now is not None and stat.S_ISDIR(now[1]):
                folders.add(path)
                if entry is None and path not in changes:
                    continue
            if (now and now[:2]) != (entry and (entry.content, entry.mode)):
                raise CommitError(path, CHANGED)


class CommitError(PatchError):
    is_restored = True  # whether the tree is as it was

    def __init__(self, path: str, reason: str = "") -> None:
        super().__init__(reason)
        self.path = path
