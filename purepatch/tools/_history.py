"""What a handler remembers: each file as the model last knew it, and the edits to undo."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock

from .._limits import MIB
from .._plan import Entry

_MAX_SIZE = 64 * MIB
_MAX_EDITS = 1000

Digest = tuple[int, int]


class Known:
    """A digest of each file, as it was last shown or written."""

    def __init__(self) -> None:
        self._digests: dict[str, Digest] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._digests

    def set(self, path: str, entry: Entry | None) -> None:
        if entry is None:
            self._digests.pop(path, None)
        else:
            self._digests[path] = _digest(entry)

    def differs(self, path: str, entry: Entry | None) -> bool:
        known = self._digests.get(path)
        return known is not None and (entry is None or _digest(entry) != known)


@dataclass(frozen=True, eq=False)
class Edit:
    path: str
    before: str | bytes | None  # None if the edit created the file
    digest_after: Digest
    start: int  # the offset of the change in the text

    def left(self, entry: Entry | None) -> bool:
        """Whether `entry` is still what this edit wrote."""
        return entry is not None and _digest(entry) == self.digest_after


class History:
    """The latest edits, in a bounded amount of memory."""

    def __init__(self) -> None:
        self._edits: deque[Edit] = deque()
        self._size = 0
        self._guard = Lock()  # edits of different files may be made at once

    def add(self, path: str, before: Entry | None, after: Entry, start: int) -> None:
        edit = Edit(path, before.content if before else None, _digest(after), start)
        with self._guard:
            self._edits.append(edit)
            self._size += len(edit.before or "")
            while len(self._edits) > (1 if self._size > _MAX_SIZE else _MAX_EDITS):
                self._size -= len(self._edits.popleft().before or "")

    def last(self, path: str) -> Edit | None:
        with self._guard:
            return next((edit for edit in reversed(self._edits) if edit.path == path), None)

    def forget(self, edit: Edit) -> None:
        with self._guard, suppress(ValueError):  # newer edits may have pushed it out
            self._edits.remove(edit)
            self._size -= len(edit.before or "")


def _digest(entry: Entry) -> Digest:
    """It never leaves the process, so Python's own hash serves, which bytes work out only once."""
    content = entry.content
    data = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
    return len(data), hash(data)
