"""What `undo_edit` needs to know of earlier edits, in a bounded amount of memory."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from hashlib import sha256

from .._files.tree import Entry
from .._limits import MIB

_MAX_SIZE = 64 * MIB
_MAX_EDITS = 1000


@dataclass(frozen=True, eq=False)
class Edit:
    path: str
    before: str | bytes | None  # None if the edit created the file
    digest_after: bytes
    start: int  # the offset of the change in the text

    def left(self, entry: Entry | None) -> bool:
        """Whether `entry` is still what this edit wrote."""
        return entry is not None and _digest(entry) == self.digest_after


class History:
    def __init__(self) -> None:
        self._edits: deque[Edit] = deque(maxlen=_MAX_EDITS)

    def add(self, path: str, before: Entry | None, after: Entry, start: int) -> None:
        self._edits.append(Edit(path, before.content if before else None, _digest(after), start))
        size = sum(len(edit.before or "") for edit in self._edits)
        while size > _MAX_SIZE and len(self._edits) > 1:
            size -= len(self._edits.popleft().before or "")

    def last(self, path: str) -> Edit | None:
        return next((edit for edit in reversed(self._edits) if edit.path == path), None)

    def forget(self, edit: Edit) -> None:
        self._edits.remove(edit)


def _digest(entry: Entry) -> bytes:
    content = entry.content
    data = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
    return sha256(data).digest()
