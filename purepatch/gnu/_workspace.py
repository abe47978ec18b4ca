"""The files of one run: what may be reached, backups, and the order in which changes land."""

from __future__ import annotations

import os
import re
import stat

from .._errors import PatchError
from .._files.disk import DiskTree
from .._files.draft import Draft
from .._files.tree import FILE, Entry
from ._console import Console, Fatal
from ._options import Options


class Change:
    """What is to stand at a name. With no `entry`, the file stays and is only backed up."""

    time: float | None = None

    def __init__(self, name: str, entry: Entry | None, backs_up: bool) -> None:
        self.name = name
        self.entry = entry
        self.backs_up = backs_up


class Workspace:
    def __init__(self, options: Options, console: Console) -> None:
        self._options = options
        self._console = console
        self._bounds = Draft(".")
        # The entries of a git diff all read the tree as it was, so their changes wait here.
        self._waiting: dict[str, Change] = {}
        self._doomed: dict[str, Change] = {}  # removed when the run ends
        self._written: set[str] = set()
        self._backups: set[str] = set()

    def is_reachable(self, name: str) -> bool:
        """Whether a name from the patch leads to a place inside the directory."""
        if name == self._options.operand:
            return True
        try:
            self._bounds.components(_real(name))
        except (PatchError, ValueError):
            return False
        folder = os.path.dirname(name)
        while folder and not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        return os.path.isdir(folder or ".")

    def status(self, name: str) -> os.stat_result | None:
        if not self.is_reachable(name) or _real(name) in self._doomed:
            return None
        try:
            return os.lstat(name)
        except OSError:
            return None

    def read(self, name: str) -> Entry | None:
        folder, base = os.path.split(_real(name))
        try:
            return DiskTree(folder).read(base)
        except PatchError as error:
            raise Fatal(f"Can't open file {self._console.quoted(name)} : {error}") from None

    def write(self, name: str, entry: Entry) -> None:
        """Replaces the file whole. A symlink at the name is replaced, never followed."""
        folder, base = os.path.split(_real(name))
        try:
            if ((old := self.read(name)) and old.is_directory) or not base:
                raise PatchError("Is a directory")
            os.makedirs(folder, exist_ok=True)
            DiskTree(folder).commit({base: old}, {base: entry})
        except PatchError as error:
            raise Fatal(f"Can't create file {self._console.quoted(name)} : {error}") from None

    def make(self, change: Change, waits: bool) -> None:
        if waits:
            self._waiting[_real(change.name)] = change
        else:
            self._land(change)

    def remove(self, name: str, backs_up: bool) -> None:
        self._doomed[_real(name)] = Change(name, None, backs_up)

    def catch_up(self, name: str | None = None) -> None:
        """Lands the changes that wait: all of them, or as far as the one to `name`."""
        path = None if name is None else _real(name)
        while self._waiting and (path is None or path in self._waiting):
            self._land(self._waiting.pop(next(iter(self._waiting))))

    def finish(self) -> None:
        self.catch_up()
        for change in self._doomed.values():
            self._prepare(change, is_replaced=True)
            noun = "symbolic link" if os.path.islink(change.name) else "file"
            self._console.detail(f"Removing {noun} {self._console.quoted(change.name)}")
            if os.path.lexists(change.name):
                os.unlink(change.name)
            self._prune(change.name)

    def _land(self, change: Change) -> None:
        name = change.name
        self._prepare(change, is_replaced=change.entry is not None)
        if change.entry:
            self.write(name, change.entry)
            self._doomed.pop(_real(name), None)
            self._written.add(_real(name))
            if change.time is not None and not change.entry.is_link:
                os.utime(name, (change.time, change.time))

    def _prepare(self, change: Change, is_replaced: bool) -> None:
        if not self.is_reachable(change.name):  # a link that has landed since leads it elsewhere
            raise Fatal(f"Invalid file name {self._console.quoted(change.name)}")
        if change.backs_up:
            self._back_up(change.name, is_replaced)

    def _back_up(self, name: str, is_replaced: bool) -> None:
        backup = self._backup_name(name)
        if _real(name) in self._written and (is_replaced or backup in self._backups):
            return  # the first backup has the original
        self._backups.add(backup)
        entry = self.read(name)
        # The user may send backups elsewhere. A symlink that the patch has made may not.
        if not leaves_directory(backup) and name != self._options.operand:
            if self._bounds.tree.inside(_real(backup)) is None:
                raise Fatal(f"Invalid backup file name {self._console.quoted(backup)}")
        self.write(backup, entry or Entry(b"", FILE))
        if is_replaced and entry and not entry.is_link:
            status = os.stat(name)
            os.utime(backup, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _backup_name(self, name: str) -> str:
        options, base = self._options, os.path.basename(name)
        folder = name.removesuffix(base)
        if options.prefix or options.basename_prefix or options.suffix:
            return f"{options.prefix}{folder}{options.basename_prefix}{base}{options.suffix}"
        numbers = []
        if options.backup_style != "simple" and os.path.isdir(folder or "."):
            pattern = re.compile(re.escape(base) + r"\.~([1-9][0-9]*)~")
            found = map(pattern.fullmatch, os.listdir(folder or "."))
            numbers = [int(each[1]) for each in found if each]
        if numbers or options.backup_style == "numbered":
            return f"{name}.~{max(numbers, default=0) + 1}~"
        return name + options.default_suffix

    def _prune(self, name: str) -> None:
        while os.path.basename(name := os.path.dirname(name)) not in ("", ".", ".."):
            try:
                os.rmdir(name)
            except OSError:
                return
            self._console.detail(f"Removed empty directory {self._console.quoted(name)}")


class Outlet:
    """A file that `-o` or `-r` names. It is written in place, since it may be a device."""

    def __init__(self, name: str, mode: int) -> None:
        self._name, self._mode = name, stat.S_IMODE(mode)
        self._place = os.path.realpath(name)
        self._opening = "wb"

    def add(self, data: bytes) -> None:
        if os.path.realpath(self._name) != self._place:
            raise Fatal(f"Can't create file {self._name} : the patch has put a symlink in the way")
        with open(self._name, self._opening, opener=self._open) as file:
            file.write(data)
        self._opening = "ab"

    def _open(self, name: str, flags: int) -> int:
        return os.open(name, flags, self._mode)


def leaves_directory(name: str) -> bool:
    return os.path.isabs(name) or ".." in name.replace(os.sep, "/").split("/")


def _real(name: str) -> str:
    """The absolute path, with every symlink followed but one at the end."""
    folder, base = os.path.split(name)
    return os.path.join(os.path.realpath(folder), base)
