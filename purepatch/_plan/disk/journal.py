"""What a commit of several files is about to do, stored so that someone else can undo it.

The file is a line that gives the version and the phase, then a line of JSON. docs/safety.md has
the format. A journal that is read is untrusted input.
"""

from __future__ import annotations

import json
import os
import re
from binascii import crc32

from ..._errors import PatchError
from ..names import OURS, is_absolute, split
from ..tree import Entry
from .directory import WARY
from .writing import CREATE, short_name, sync, write_all

VERSION = 1
# All of one length, since each is written over the last.
STAGING, SWAPPING, FINISHED = "staging ", "swapping", "finished"
ADD, REPLACE, REMOVE, MKDIR = "add", "replace", "remove", "mkdir"

_MAGIC = "purepatch journal "
_DAMAGED = "it is damaged, or purepatch did not write it"


class Step:
    """One change to one path. Its temporary files are in `home`: empty, or ending in a slash."""

    def __init__(self, action: str, path: str, home: str, digest: str) -> None:
        self.action = action
        self.path = path
        self.home = home
        self.digest = digest  # of what the step puts there
        self.new = self.old = ""  # the journal gives these names


class Journal:
    def __init__(self, token: str, steps: list[Step], phase: str = STAGING) -> None:
        self.token = token
        self.steps = steps
        self.phase = phase
        for number, step in enumerate(steps):
            stem = f"{step.home}{OURS}{token}-{number}-{short_name(step.path)}"
            step.new, step.old = stem + ".new", stem + ".old"

    def kept_name(self, step: Step) -> str:
        """Where an old version stays for the user, if it cannot go back to its path."""
        number = step.old[len(step.home) :].split("-")[2]
        return f"{step.home}{short_name(step.path)}.before-{self.token}-{number}"

    def create(self, name: str, durable: bool) -> None:
        steps = [[step.action, step.path, step.home, step.digest] for step in self.steps]
        body = json.dumps({"token": self.token, "steps": steps})
        _write(name, CREATE, f"{_header(self.phase)}\n{body}\n", durable)

    def mark(self, name: str, phase: str, durable: bool) -> None:
        """Needs no room on the disk. Fails if the journal has gone."""
        _write(name, os.O_WRONLY | WARY, _header(phase), durable)
        self.phase = phase


def digest(entry: Entry) -> str:
    """Enough to notice that someone has changed a file."""
    data = entry.data()
    return f"{'link' if entry.is_link else 'file'} {len(data)} {crc32(data):08x}"


def parse(data: bytes) -> Journal:
    header, _, body = data.decode("latin-1").partition("\n")
    first = _header(STAGING)
    if (header == first and "\n" not in body) or first.encode().startswith(data):
        return Journal("", [])  # its writer died while writing it, and so had done nothing else
    found = re.fullmatch(rf"{_MAGIC}([0-9]{{1,9}}) (.*)", header)
    if found and int(found[1]) != VERSION:
        raise PatchError(f"it has version {found[1]}, and this release reads version {VERSION}")
    if not found or found[2] not in (STAGING, SWAPPING, FINISHED):
        raise PatchError(_DAMAGED)
    try:
        facts = json.loads(body)
        token, steps = facts["token"], [_step(*each) for each in facts["steps"]]
        if re.fullmatch("[0-9a-f]{12}", token):
            return Journal(token, steps, found[2])
    except (ValueError, TypeError, KeyError, RecursionError):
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


def _header(phase: str) -> str:
    return f"{_MAGIC}{VERSION} {phase}"


def _write(name: str, flags: int, text: str, durable: bool) -> None:
    descriptor = os.open(name, flags, 0o666)
    try:
        write_all(descriptor, text.encode())
        if durable:
            sync(descriptor)
    finally:
        os.close(descriptor)
