"""What the model knows of each file. A file is stale if something else has changed it since."""

from __future__ import annotations

from ._stale import Stale

_MAX_SIZE = 64 * 2**20


class Seen:
    """Each file as the handler last found or left it. Past a limit, the oldest become digests."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}  # the most recent last
        self._digests: dict[str, bytes] = {}
        self._size = 0
        self._stale: dict[str, Stale] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._texts or path in self._digests

    def staleness(self, path: str, text: str) -> Stale | None:
        """Takes note that the file now has this text. One that was never seen is never stale."""
        last, stale = self._texts.get(path), self._stale.get(path)
        if last == text or path not in self:
            return stale
        if last is not None or self._digests[path] != _digest(text):
            stale = Stale(stale.base if stale else last)
        self.keep(path, text, stale)
        return stale

    def keep(self, path: str, text: str, stale: Stale | None = None) -> None:
        self.forget(path)
        self._texts[path] = text
        self._size += len(text)
        if stale:
            self._stale[path] = stale
        while self._size + self._size_of_bases() > _MAX_SIZE:
            oldest = next(iter(self._texts))
            self._digests[oldest] = _digest(dropped := self._texts.pop(oldest))
            self._size -= len(dropped)
            if oldest in self._stale:
                self._stale[oldest].base = None

    def forget(self, path: str) -> None:
        self._size -= len(self._texts.pop(path, ""))
        self._digests.pop(path, None)
        self._stale.pop(path, None)

    def _size_of_bases(self) -> int:
        return sum([len(stale.base or "") for stale in self._stale.values()])


def _digest(text: str) -> bytes:
    from hashlib import sha256

    return sha256(text.encode(errors="surrogatepass")).digest()
