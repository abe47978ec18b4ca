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
from .._tree.locks import reach
from .._tree.names import OURS, is_absolute, split
from .._tree.node import Entry
from .reading import WARY, Stamp
from .writing import CREATE, short_name, sync, write_all

VERSION = 2
# All of one length, since each is written over the last.
STAGING, SWAPPING, FINISHED = "staging ", "swapping", "finished"
ADD, REPLACE, REMOVE, MKDIR = "add", "replace", "remove", "mkdir"
# The ways to replace a file. Usually it has a backup, and the new one is renamed over it.
OVER = ""
ASIDE = "aside"  # no backup could have its owner, so the file itself is moved away first
IN_PLACE = "in place"  # it is a mount point, so it is written into

_MAGIC = "purepatch journal "
_DAMAGED = "it is damaged, or purepatch did not write it"


class Step:
    """One change to one path. Its temporary files are in `home`: empty, or ending in a slash."""

    way = OVER
    old_stamp: Stamp = ()
    backup_stamp: Stamp = ()
    new_stamp: Stamp = ()

    def __init__(self, action: str, path: str, home: str, digest: str) -> None:
        self.action = action
        self.path = path
        self.home = home
        self.digest = digest  # of what the step puts there
        self.new = self.old = self.tag = ""  # the journal gives these names


class Journal:
    phase = STAGING
    folder = ""
    inode: int | None = None
    machine: int | None = None
    has_stamps = False

    def __init__(self, token: str, steps: list[Step]) -> None:
        self.token = token
        self.steps = steps
        for number, step in enumerate(steps):
            step.tag = f"{token}-{number}"
            stem = f"{step.home}{OURS}{step.tag}-{short_name(step.path)}"
            step.new, step.old = stem + ".new", stem + ".old"

    def create(self, name: str, durable: bool) -> None:
        steps = [[step.action, step.path, step.home, step.digest] for step in self.steps]
        place = {"folder": self.folder, "inode": self.inode, "machine": this_machine()}
        body = json.dumps({"token": self.token, **place, "steps": steps})
        _write(name, CREATE, f"{_header(self.phase)}\n{body}\n", durable)

    def add_stamps(self, name: str, durable: bool) -> None:
        rows = [[s.way, s.old_stamp, s.backup_stamp, s.new_stamp] for s in self.steps]
        _write(name, os.O_WRONLY | os.O_APPEND | WARY, json.dumps(rows) + "\n", durable)

    def mark(self, name: str, phase: str, durable: bool) -> None:
        """Needs no room on the disk. Fails if the journal has gone."""
        _write(name, os.O_WRONLY | WARY, _header(phase), durable)
        self.phase = phase


def this_machine() -> int:
    return crc32(os.fsencode(reach()))


def digest(entry: Entry) -> str:
    """Enough to notice that someone has changed a file."""
    data = entry.data()
    return f"{'link' if entry.is_link else 'file'} {len(data)} {crc32(data):08x}"


def parse(data: bytes) -> Journal:
    header, _, rest = data.decode("latin-1").replace("\r\n", "\n").partition("\n")
    for first in (_header(STAGING, 1), _header(STAGING)):
        if (header == first and "\n" not in rest) or first.encode().startswith(data):
            return Journal("", [])  # its writer died while writing it, so had done nothing else
    found = re.fullmatch(rf"{_MAGIC}([0-9]{{1,9}}) (.*)", header)
    if found and int(found[1]) not in (1, VERSION):
        raise PatchError(f"it has version {found[1]}, and this release reads 1 and {VERSION}")
    if not found or found[2] not in (STAGING, SWAPPING, FINISHED):
        raise PatchError(_DAMAGED)
    body, _, stamps = rest.partition("\n")
    try:
        facts = json.loads(body)
        journal = Journal(facts["token"], [_step(*each) for each in facts["steps"]])
        journal.phase, journal.folder = found[2], facts.get("folder", "")
        journal.inode, journal.machine = facts.get("inode"), facts.get("machine")
        if stamps.endswith("\n"):
            for step, (way, *each) in zip(journal.steps, json.loads(stamps), strict=True):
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


def _step(action: str, path: str, home: str, digest: str) -> Step:
    if not all(isinstance(each, str) for each in (action, path, home, digest)):
        raise PatchError(_DAMAGED)
    try:
        parts = split(path)
    except PatchError as error:
        raise PatchError(f"it names a path that no patch may use: {error.reason}") from None
    if is_absolute(path) or ".." in parts:
        raise PatchError("it names a path outside its directory")
    is_above = path.startswith(home) and home[-1:] in ("", "/")
    is_plain = parts and "/".join(parts) == path
    if not (is_above and is_plain and action in (ADD, REPLACE, REMOVE, MKDIR)):
        raise PatchError(_DAMAGED)
    return Step(action, path, home, digest)


def _header(phase: str, version: int = VERSION) -> str:
    return f"{_MAGIC}{version} {phase}"


def _write(name: str, flags: int, text: str, durable: bool) -> None:
    descriptor = os.open(name, flags, 0o666)
    try:
        write_all(descriptor, text.encode())
        if durable:
            sync(descriptor)
    finally:
        os.close(descriptor)
