"""Writes a file that call after call edits once, and its later states as changes to that."""

from __future__ import annotations

import hashlib

from .. import case_json
from ..case import Case
from ..corpus import Writer
from ..text import lines_of, shared_ends

_SMALLEST_SHARED, _MOST_RECENT = 2_000, 16 << 20


class Packer:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._written: set[str] = set()
        self._recent: dict[str, tuple[str, str]] = {}  # by path: a source's name and text
        self._size = 0
        self._used: dict[str, str] = {}

    def add(self, case: Case) -> None:
        self._used = {}
        self._writer.add(case, case_json.encode(case, {}, self._spell), self._used)

    def _spell(self, data: bytes, path: str, shared: case_json.Shared) -> object:
        text = data.decode()
        if len(text) < _SMALLEST_SHARED:
            return text
        name, source = self._recent.pop(path, ("", ""))
        self._size -= len(source)
        old, new = lines_of(source), lines_of(text)
        start, tail = shared_ends(old, new)
        changed = "".join(new[start : len(new) - tail])
        splices = [[start, len(old) - tail, changed]]
        if len(changed) > len(text) // 4:
            name, source, splices = hashlib.sha256(data).hexdigest()[:24], text, []
            if name not in self._written:
                self._written.add(name)
                self._writer.add_source(name, source)
        self._recent[path], self._used[name] = (name, source), source
        self._size += len(source)
        while self._size > _MOST_RECENT:
            self._size -= len(self._recent.pop(next(iter(self._recent)))[1])
        return {"source": name, "splices": splices}
