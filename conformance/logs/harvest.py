"""Takes each call once, as a case or as a cause, and keeps the counts."""

from __future__ import annotations

import hashlib
import pickle
from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum
from typing import IO

from ..case import Case, Edit, File, Tree
from .calls import Call, Cause, Texts
from .records import unspooled


class Kind(Enum):
    """The end of its family's name, its basis, and what the summary calls it."""

    ACCEPTED = "accepted", "reference", "accepted"
    RETRIED = "rejected", "retry", "rejected, judged by the retry"
    UNRETRIED = "rejected", "unjudged", "rejected, with no retry to judge by"
    LITERAL = "unknown", "intent", "no result given, judged by its one literal match"
    UNKNOWN = "unknown", "unjudged", "no result given, so not judged"


class Harvest:
    def __init__(self, save: Callable[[Case], None], spool: IO[bytes]) -> None:
        self.imported: Counter[tuple[str, Kind]] = Counter()
        self.left_out: Counter[tuple[str, Cause]] = Counter()
        self.repeats = 0
        self.logs: Counter[str] = Counter()  # read and unknown ones, and damaged lines
        self._save, self._spool = save, spool
        self._cases: set[bytes] = set()
        self._calls: dict[bytes, Cause | None] = {}

    def add(
        self,
        agent: str,
        call: Call,
        kind: Kind,
        before: Texts,
        after: Texts | None,
        may_refuse: bool = False,
    ) -> None:
        key = _digest([agent, call.key])
        # Short ids recur from log to log, so only a call on the same files is the same call.
        name = _digest([agent, call.key, *before.values()])
        if name in self._cases:
            self.repeats += 1
            return
        edit = call.input if isinstance(call.input, Edit) else None
        try:
            (edit.path + edit.old + edit.new if edit else "").encode()
            self._save(
                Case(
                    f"{agent}-{name.hex()}",
                    f"{agent}-{kind.value[0]}",
                    call.format,
                    kind.value[1],
                    _tree(call, before),
                    None if after is None else _tree(call, after),
                    call.input.encode() if isinstance(call.input, str) else b"",
                    edit,
                    may_refuse,
                    about=call.model,
                )
            )
        except ValueError as error:
            is_text = not isinstance(error, UnicodeError)
            self.leave_out(agent, call.key, Cause.MALFORMED if is_text else Cause.NOT_TEXT)
            return
        self._cases.add(name)
        self.imported[agent, kind] += 1
        if earlier := self._calls.get(key):
            self.left_out -= Counter([(agent, earlier)])
            self.repeats += 1
        self._calls[key] = None

    def defer(self, agent: str, call: Call, before: Texts) -> None:
        """A rejected call waits for the last log, since a fork of its own may hold the retry."""
        pickle.dump((agent, call, before), self._spool)

    def finish(self) -> None:
        for agent, call, before in unspooled(self._spool):
            self.add(agent, call, Kind.UNRETRIED, before, None)

    def leave_out(self, agent: str, call_key: str, cause: Cause) -> None:
        key = _digest([agent, call_key])
        if key in self._calls:
            self.repeats += 1
        else:
            self._calls[key] = cause
            self.left_out[agent, cause] += 1


def _tree(call: Call, texts: Texts) -> Tree:
    if len(set(call.names.values())) < len(call.names):
        raise ValueError("two paths have one name")
    return {call.names[path]: File(text.encode()) for path, text in texts.items()}


def _digest(parts: Iterable[str]) -> bytes:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()[:6]
