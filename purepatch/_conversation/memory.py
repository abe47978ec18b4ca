"""A conversation's memory: each file as the model knows it, and the calls that can be undone."""

from __future__ import annotations

from collections import deque
from contextlib import suppress

from .._errors import PatchError
from .._plan import Entry, Transaction
from .stale import Stale

_MAX_SIZE = 64 * 2**20  # of each of the two
_MAX_STEPS = 1000


class Seen:
    """Each file as it was last shown or written. Past a limit, the oldest become digests."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}  # the most recent last
        self._digests: dict[str, bytes] = {}
        self._size = 0
        self._stale: dict[str, Stale] = {}

    def staleness(self, path: str, text: str) -> Stale | None:
        """Takes note that the file now has this text. One that was never seen is never stale."""
        last, stale = self._texts.get(path), self._stale.get(path)
        if last == text or (last is None and path not in self._digests):
            return stale
        if last is not None or self._digests[path] != _digest(text):
            stale = Stale(stale.base if stale else last, text)
        self.keep(path, text, stale)
        return stale

    def viewed(self, path: str, text: str, first: int, last: int, total: int) -> Stale | None:
        """Takes note that these lines, of `total`, were shown. The file is fresh once all are."""
        if stale := self.staleness(path, text):
            stale.show(first, min(last, len(stale.shown)))
            stale = stale if 0 in stale.shown[:total] else None
        self.keep(path, text, stale)
        return stale

    def keep(self, path: str, text: str | None, stale: Stale | None = None) -> None:
        """With no text, the file is forgotten."""
        self._size -= len(self._texts.pop(path, ""))
        self._digests.pop(path, None)
        self._stale.pop(path, None)
        if text is not None:
            self._texts[path] = text
            self._size += len(text)
        if stale:
            self._stale[path] = stale
        while self._size + sum([len(each.base or "") for each in self._stale.values()]) > _MAX_SIZE:
            oldest = next(iter(self._texts))
            self._digests[oldest] = _digest(dropped := self._texts.pop(oldest))
            self._size -= len(dropped)
            if oldest in self._stale:
                self._stale[oldest].base = None


def _digest(text: str) -> bytes:
    from hashlib import sha256

    return sha256(text.encode(errors="surrogatepass")).digest()


class Change:
    """What a call is about to do to one path. A content is None where there is no file."""

    def __init__(self, tree: Transaction, path: str, old: Entry | None, new: Entry | None) -> None:
        self.before = None if old is None or old.is_directory else old.content
        self.after = new.content if new else None
        self.size = len(self.before or "") + len(self.after or "")
        # The mode as it was, if the call changes it or removes the file.
        self._mode = old.mode if old and not (new and new.mode == old.mode) else None
        with suppress(PatchError):
            while self.before is None and (path := path.rpartition("/")[0]):
                if tree.entry(path):
                    break
        self._home = path  # of a new file: the innermost directory that is there already

    def take_back(self, tree: Transaction, path: str) -> bool:
        """False if the file has changed since."""
        entry = tree.entry(path)
        if (entry and entry.content) != self.after:
            return False
        if self.before is None:
            tree.put(path, None, keep=self._home)
        elif self._mode is not None:
            tree.put(path, Entry(self.before, self._mode))
        else:
            tree.put(path, tree.file(path).but(content=self.before, rounds=None))
        return True


Step = dict[str, Change]  # what one call did, by path


class History:
    """The latest steps, in a bounded amount of memory."""

    def __init__(self) -> None:
        self._steps: deque[Step] = deque()
        self._size = 0

    def add(self, step: Step) -> None:
        self._steps.append(step)
        self._size += sum([change.size for change in step.values()])
        while len(self._steps) > (1 if self._size > _MAX_SIZE else _MAX_STEPS):
            self.forget(self._steps[0])

    def last(self, path: str) -> Step | None:
        return next((step for step in reversed(self._steps) if path in step), None)

    def forget(self, step: Step) -> None:
        if step in self._steps:  # a `check` that edits may have pushed it out
            self._steps.remove(step)
            self._size -= sum([change.size for change in step.values()])
