"""The working directory: which names may be used, backups, and when each change is written.

Each file is written at once and alone, and may be outside the directory if the user names it.
"""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from .._disk.reading import as_in_a_patch, read
from .._disk.tree import DiskTree
from .._errors import PatchError
from .._options import Options
from .._tree.node import FILE, Entry
from ._console import Console, Fatal
from ._flags import Flags


class Change(NamedTuple):
    """What is to stand at a name. With no `entry`, the file stays and is only backed up."""

    name: str
    backs_up: bool
    entry: Entry | None = None
    time: int | None = None  # in nanoseconds


class Directory:
    def __init__(self, flags: Flags) -> None:
        self._flags, self._console = flags, flags.console
        self._tree = DiskTree(os.path.realpath("."), Options(dry_run=flags.dry_run))
        self.warnings = self._tree.warnings  # of an interrupted change, for the caller to print
        self._swept: set[str] = set()  # folders that are cleared of a killed writer's leavings
        # The entries of a git diff all read the tree as it was, so their changes wait here.
        self._waiting: dict[str, Change] = {}
        self._claimed: set[str] = set()  # existing files that a git entry has yet to replace
        self._removals: dict[str, Change] = {}  # removed when the run ends
        self._written: set[str] = set()
        self._rejects: dict[str, str] = {}
        self._backups: set[str] = set()

    def __enter__(self) -> Directory:
        self._tree.begin()
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.locks.end()

    def _hold(self, real: str) -> None:
        """From now until the `with` block ends, no other writer changes that file."""
        folder = os.path.dirname(real)
        if (path := self._tree.relative(as_in_a_patch(folder))) is not None:
            if (node := self._tree.hold(path)) and path not in self._swept:
                self._swept.add(path)
                self._tree.sweep(node)
        elif not self._flags.dry_run:
            with suppress(OSError):  # it is missing, and reading says so
                self._tree.locks.lock(folder, os.stat(folder))

    def _may_be_patched(self, real: str) -> bool:
        """Whether a patch may name it: inside the root, out of `.git`, and no file of ours."""
        try:
            self._tree.confined(real)
        except (PatchError, ValueError):
            return False
        return True

    def is_reachable(self, name: str) -> bool:
        """Whether a name from the patch leads to a place inside the directory."""
        if name == self._flags.operand:
            return True
        if not self._may_be_patched(_real(name)):
            return False
        folder = os.path.dirname(name)
        while folder and not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        return os.path.isdir(folder or ".")

    def status(self, name: str) -> os.stat_result | None:
        if _real(name) in self._removals or not self.is_reachable(name):
            return None
        try:
            self._hold(_real(name))
            return os.lstat(self._followed(name))
        except PatchError as error:
            raise Fatal(f"Can't open file {self._console.quoted(name)} : {error}") from None
        except OSError:
            return None

    def _followed(self, name: str) -> str:
        """With `--follow-symlinks`, where a link leads, if a patch could name that place."""
        if self._flags.follow_symlinks:
            path = os.path.realpath(name)
            if name == self._flags.operand or self._may_be_patched(path):
                return path
        return name

    def read(self, name: str, follows: bool = False) -> Entry | None:
        try:
            self._hold(real := _real(self._followed(name) if follows else name))
            return read(real)[0]
        except PatchError as error:
            raise Fatal(f"Can't open file {self._console.quoted(name)} : {error}") from None

    def write(self, name: str, entry: Entry) -> None:
        """Replaces the file whole. A symlink at the name is replaced, never followed."""
        _refuse_newline(name, self._console)
        folder, base = os.path.split(real := _real(name))
        try:
            if not base or (os.path.isdir(real) and not os.path.islink(real)):
                raise PatchError("Is a directory")
            self._hold(real)
            if not os.path.isdir(folder):  # from the top, or `os.makedirs` may recurse too deeply
                for each in _folders(as_in_a_patch(real)):
                    os.makedirs(each, exist_ok=True)
            self._hold(real)
            tree = DiskTree(folder, self._tree.options)
            tree.top.is_locked = False  # it takes no lock of its own, and clears nothing up
            tree.put(node := tree.node(as_in_a_patch(base)), entry)
            tree.commit({node.path: node})
        except PatchError as error:
            raise Fatal(f"Can't create file {self._console.quoted(name)} : {error}") from None

    def add_rejects(self, name: str, text: str) -> None:
        """Replaces an older file of rejects, and adds to one from this run."""
        whole = self._rejects[_real(name)] = self._rejects.get(_real(name), "") + text
        self.write(name, Entry(whole, FILE))

    def make_directories(self, name: str) -> None:
        """GNU patch makes them before it knows whether it will write the file."""
        for folder in _folders(name):
            # Below a folder that was refused, there is nowhere to make one.
            with suppress(FileExistsError, FileNotFoundError):
                if self.is_reachable(folder) and not os.path.lexists(folder):
                    _refuse_newline(folder, self._console)
                    os.mkdir(folder)

    def make(self, change: Change, waits: bool) -> None:
        if waits:
            self._waiting[_real(change.name)] = change
        else:
            self._write_change(change)

    def remove(self, name: str, backs_up: bool) -> None:
        self._removals.setdefault(_real(name), Change(name, backs_up))

    def claim(self, name: str, source: str | None) -> None:
        """Notes that a git entry is to write `name`.

        A second entry for one file must belong to a later commit, so what waits is written first.
        """
        path = _real(name)
        is_there = self.status(name) if name == source else os.path.lexists(self._followed(name))
        if path in self._waiting or (is_there and path in self._claimed):
            self.write_waiting()
        if is_there:
            self._claimed.add(path)

    def write_waiting(self) -> None:
        while self._waiting:
            self._write_change(self._waiting.pop(next(iter(self._waiting))))

    def finish(self) -> None:
        """Removals come last, since a later entry may write the same name again."""
        self.write_waiting()
        for change in self._removals.values():
            is_there = os.path.lexists(self._followed(change.name))
            self._prepare(change, is_replaced=True)
            is_link = os.path.islink(change.name)
            noun = "symbolic link" if is_there and is_link else "file"
            shown = self._console.quoted(change.name)
            self._console.detail(f"Removing {noun} {shown}")
            # GNU patch removes by moving to the backup, so a followed link to nowhere stays.
            if is_there or (is_link and not change.backs_up):
                try:
                    os.unlink(change.name)
                except OSError as error:
                    raise Fatal(f"Can't remove {noun} {shown}", error) from None
            self._prune(change.name)

    def _write_change(self, change: Change) -> None:
        name = change.name
        self._prepare(change, is_replaced=change.entry is not None)
        if change.entry:
            self.write(name, change.entry)
            self._removals.pop(_real(name), None)
            self._claimed.discard(_real(name))
            self._written.add(_real(name))
            if change.time is not None and not change.entry.is_link:
                os.utime(name, ns=(change.time, change.time))

    def _prepare(self, change: Change, is_replaced: bool) -> None:
        if not self.is_reachable(change.name):  # a link written since then leads it outside
            raise Fatal(f"Invalid file name {self._console.quoted(change.name)}")
        if change.backs_up:
            self._back_up(change.name, is_replaced)

    def _back_up(self, name: str, is_replaced: bool) -> None:
        backup, path = self._backup_name(name), _real(name)
        if path in self._written:
            if _real(backup) in self._backups:
                return  # it has the original, which GNU patch may overwrite
            if is_replaced and path not in self._removals:
                return
        self._backups.add(_real(backup))
        entry = self.read(name)
        # The user may send backups elsewhere. A symlink that the patch has made may not.
        if not leaves_directory(backup) and name != self._flags.operand:
            if self._tree.relative(_real(backup)) is None:
                raise Fatal(f"Invalid backup file name {self._console.quoted(backup)}")
        self.make_directories(backup)
        self.write(backup, entry or Entry(b"", FILE))
        if is_replaced and entry and not entry.is_link:
            status = os.stat(name)
            os.utime(backup, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _backup_name(self, name: str) -> str:
        flags, base = self._flags, os.path.basename(name)
        folder = name.removesuffix(base)
        if flags.prefix or flags.basename_prefix or flags.suffix:
            return f"{flags.prefix}{folder}{flags.basename_prefix}{base}{flags.suffix}"
        numbers = []
        if flags.backup_style != "simple" and os.path.isdir(folder or "."):
            pattern = re.compile(re.escape(base) + r"\.~([1-9][0-9]*)~")
            found = map(pattern.fullmatch, os.listdir(folder or "."))
            numbers = [int(each[1]) for each in found if each]
        if numbers or flags.backup_style == "numbered":
            return f"{name}.~{max(numbers, default=0) + 1}~"
        return name + flags.default_suffix

    def _prune(self, name: str) -> None:
        for folder in reversed(_folders(name)):
            if name != self._flags.operand and not self.is_reachable(folder):
                return
            try:
                os.rmdir(folder)
            except OSError:
                return
            self._console.detail(f"Removed empty directory {self._console.quoted(folder)}")


class OutputFile:
    """A file that `-o` or `-r` names. It is written in place, since it may be a device."""

    def __init__(self, name: str, mode: int, console: Console) -> None:
        _refuse_newline(name, console)
        self._name, self._opener = name, partial(os.open, mode=stat.S_IMODE(mode))
        self._failure = f"Can't create file {console.quoted(name)}"
        self._place = os.path.realpath(name)
        self._opening = "wb"

    def check(self) -> None:
        """Makes sure that it can be written, without emptying it or waiting for a pipe's reader."""
        if os.path.isdir(self._name) or not os.path.exists(self._name):
            self.add(b"")

    def add(self, data: bytes) -> None:
        if os.path.realpath(self._name) != self._place:
            raise Fatal(f"{self._failure} : the patch has put a symlink in the way")
        try:
            with open(self._name, self._opening, opener=self._opener) as file:
                file.write(data)
        except OSError as error:
            raise Fatal(self._failure, error) from None
        self._opening = "ab"


def _refuse_newline(name: str, console: Console) -> None:
    """As GNU patch 2.8 does. Such a name misleads the scripts that list files one to a line."""
    if "\n" in os.path.basename(name):
        raise Fatal(f"Can't create file {console.quoted(name)} : its name has a newline")


def leaves_directory(name: str) -> bool:
    return os.path.isabs(name) or ".." in name.replace(os.sep, "/").split("/")


def _folders(name: str) -> list[str]:
    """Those on the way to the file, from the top, as the name spells them."""
    parts = re.finditer("([^/]+)/", name)
    return [name[: part.end(1)] for part in parts if part[1] not in (".", "..")]


def _real(name: str) -> str:
    """The absolute path, with every symlink followed but one at the end."""
    folder, base = os.path.split(name)
    return os.path.join(os.path.realpath(folder), base)
