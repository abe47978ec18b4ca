"""What a commit of several files is about to do, stored so that someone else can undo it.

The file has three lines. One that is read is untrusted input.

1. `purepatch journal 2 PHASE`. Only this line is ever written over.
2. JSON. `token` is the ID in the temporary files' names, and a step's index is their number.
   Each of the `steps` is an action, a path, the directory of its temporary files, and the kind,
   size and CRC-32 of what it writes. `folder` is where the journal is, from the directory that
   the paths start at. `inode` is that folder's, and `machine` tells whose locks guard it.
3. JSON, added just before the first rename. For each step: its way, and the stamps of the old
   file, of its backup and of the new file.

Version 1 has no third line, and only `token` and `steps` in its second.
"""

from __future__ import annotations

import json
import os
import re
from binascii import crc32

from .._errors import PatchError
from .._tree.locks import lock_file
from .._tree.names import OUR_PREFIX, WINDOWS, is_absolute, split
from .._tree.node import Entry
from .reading import ABSENT, Stamp
from .writing import CREATE, short_name, write

Row = tuple[str, str, str, str]  # a step as it is stored: its action, path, home and digest
_ACTIONS = ("add", "replace", "remove", "mkdir")
# All of one length, since each is written over the last.
STAGING, SWAPPING, FINISHED = "staging ", "swapping", "finished"
_HEADER = "purepatch journal {} {}"
_DAMAGED = "it is damaged, or purepatch did not write it"


class Step:
    """One change to one path. Its temporary files are in `home`: empty, or ending in a slash."""

    # Usually the new file is renamed over the old, which has a backup. If no backup can have the
    # old file's owner, that file is moved "aside" first. A mount point is written "in place".
    way = ""
    old_stamp: Stamp = ABSENT
    backup_stamp: Stamp = ABSENT
    new_stamp: Stamp = ABSENT

    def __init__(self, tag: str, action: str, path: str, home: str, digest: str) -> None:
        self.tag = tag
        self.action = action
        self.path = path
        self.home = home
        self.digest = digest  # of what the step puts there
        stem = f"{home}{OUR_PREFIX}{tag}-{short_name(path)}"
        self.new, self.old = stem + ".new", stem + ".old"


class Journal:
    name = ""  # of its file, once there is one
    durable = True
    phase = STAGING
    folder = ""
    inode: int | None = None
    machine: int | None = None
    has_stamps = False

    def __init__(self, token: str, rows: list[Row]) -> None:
        self.token = token
        self._rows = rows
        self.steps = [Step(f"{token}-{number}", *row) for number, row in enumerate(rows)]

    def create(self) -> None:
        place = {"folder": self.folder, "inode": self.inode, "machine": this_machine()}
        body = json.dumps({"token": self.token, **place, "steps": self._rows})
        write(self.name, CREATE, f"{_HEADER.format(2, STAGING)}\n{body}\n".encode(), self.durable)

    def add_stamps(self) -> None:
        rows = [[s.way, s.old_stamp, s.backup_stamp, s.new_stamp] for s in self.steps]
        write(self.name, os.O_APPEND, f"{json.dumps(rows)}\n".encode(), self.durable)

    def mark(self, phase: str) -> None:
        """Needs no room on the disk. Fails if the journal has gone."""
        write(self.name, 0, _HEADER.format(2, phase).encode(), self.durable)
        self.phase = phase


def this_machine() -> int:
    """Writers who have the same number are sure to be kept apart by the locks."""
    if WINDOWS:
        return crc32(os.fsencode(os.environ.get("COMPUTERNAME", "") + lock_file()))
    try:  # unlike the host's name, this is shared by the containers of one machine
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return crc32(file.read())
    except OSError:
        return crc32(os.fsencode(os.uname().nodename))


def digest(entry: Entry) -> str:
    """Enough to notice that someone has changed a file."""
    data = entry.data()
    return f"{'link' if entry.is_link else 'file'} {len(data)} {crc32(data):08x}"


def parse(data: bytes) -> Journal:
    text = data.decode("latin-1").replace("\r\n", "\n")
    for first in (_HEADER.format(version, STAGING) + "\n" for version in (1, 2)):
        if first.startswith(text[: len(first)]) and text.count("\n") < 2:
            return Journal("", [])  # its writer died while writing it, so had done nothing else
    found = re.match(_HEADER.format("([0-9]{1,9})", "(.*)\n(.*)\n?(.*\n)?"), text)
    if found and found[1] not in ("1", "2"):
        raise PatchError(f"it has version {found[1]}, and this release reads 1 and 2")
    if not found or found[2] not in (STAGING, SWAPPING, FINISHED):
        raise PatchError(_DAMAGED)
    try:
        facts = json.loads(found[3])
        journal = Journal(facts["token"], [_checked(*row) for row in facts["steps"]])
        journal.phase, journal.folder = found[2], facts.get("folder", "")
        journal.inode, journal.machine = facts.get("inode"), facts.get("machine")
        if found[4]:
            for step, (way, *each) in zip(journal.steps, json.loads(found[4]), strict=True):
                step.way = way
                step.old_stamp, step.backup_stamp, step.new_stamp = (
                    tuple(map(int, numbers)) for numbers in each
                )
            journal.has_stamps = True
        if re.fullmatch("[0-9a-f]{12}", journal.token) and journal.folder[-1:] in ("", "/"):
            return journal
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        pass
    raise PatchError(_DAMAGED)


def _checked(action: str, path: str, home: str, digest: str) -> Row:
    row = action, path, home, digest
    if not all(isinstance(each, str) for each in row):
        raise PatchError(_DAMAGED)
    try:
        parts = split(path)
    except PatchError as error:
        raise PatchError(f"it names a path that no patch may use: {error.reason}") from None
    if is_absolute(path) or ".." in parts:
        raise PatchError("it names a path outside its directory")
    is_above = path.startswith(home) and home[-1:] in ("", "/")
    is_plain = parts and "/".join(parts) == path
    if not (is_above and is_plain and action in _ACTIONS):
        raise PatchError(_DAMAGED)
    return row
