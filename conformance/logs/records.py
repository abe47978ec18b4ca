"""A log file as a stream of JSON records, in bounded memory."""

from __future__ import annotations

import codecs
import gzip
import json
import pickle
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import IO, Any

Record = dict[str, Any]

_CHUNK = 1 << 20  # a longer line is read piece by piece
_LARGEST_VALUE = 64 << 20
# The lists that hold a whole run, and the one that only repeats it.
_STEPS, _REPEATS = ("history", "agent_steps"), "llm_interactions"
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class Damage:
    cause: str
    remains: str = ""  # what can still be read of the line


def records(path: Path, advance: Callable[[int], object]) -> Iterator[tuple[int, Record | Damage]]:
    """Each record with its line. `advance` hears how many more bytes of the file were read."""
    if path.is_dir():
        for event in event_files(path):
            yield from records(event, advance)
        return
    number, done = 0, 0
    try:
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            for number, record in _records(stream):
                yield number, record
                if raw.seekable():
                    advance(raw.tell() - done)
                    done = raw.tell()
    except (OSError, EOFError, zlib.error) as error:
        yield number + 1, Damage(f"cannot be read from here on: {error}")


def event_files(folder: Path) -> list[Path]:
    """The OpenHands SDK writes one log as a folder, with a numbered file for each event."""
    return sorted(folder.glob("event-[0-9]*.json"))


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> Iterator[Record]:
    if isinstance(value, list | Iterator):
        yield from (item for item in value if isinstance(item, dict))


def text(value: object) -> str:
    """A string, or the text of a list of content blocks."""
    if isinstance(value, str):
        return value
    return "\n".join(text(block.get("text")) for block in mappings(value))


def unquoted(value: object) -> Record:
    """An object that may have been logged as a string of JSON."""
    try:
        return mapping(json.loads(value) if isinstance(value, str) else value)
    except (ValueError, RecursionError):
        return {}


def _records(stream: BufferedReader | gzip.GzipFile) -> Iterator[tuple[int, Record | Damage]]:
    first, number = stream.readline(_CHUNK).removeprefix(codecs.BOM_UTF8), 1
    while first and not first.strip():
        first, number = stream.readline(_CHUNK), number + 1
    if first.endswith(b"\n") and re.match(rb"\s*(\[\s*|[{\[].*[,{\[]\s*|\{\s*)$", first):
        # One value over many lines, unless this is only a first line that was cut short.
        if first.lstrip().startswith(b"[") or stream.peek(1)[:1] != b"{":
            scanner = _Scanner(first, iter(lambda: stream.read(_CHUNK), b""))
            yield from ((number, record) for record in scanner.records())
            return
    line = first
    while line:
        if len(line) >= _CHUNK - len(codecs.BOM_UTF8) and not line.endswith(b"\n"):
            rest = _rest_of_line(stream)
            yield from ((number, record) for record in _Scanner(line, rest).records())
            for _ in rest:
                pass
        elif line.strip():
            yield from ((number, record) for record in _whole(line))
        line, number = stream.readline(_CHUNK), number + 1


def _rest_of_line(stream: BufferedReader | gzip.GzipFile) -> Iterator[bytes]:
    while piece := stream.readline(_CHUNK):
        yield piece
        if piece.endswith(b"\n"):
            return


def _whole(line: bytes) -> Iterator[Record | Damage]:
    try:
        value = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        yield Damage(_damage(error).cause, line.decode(errors="replace"))
    else:
        yield from map(_record, value if isinstance(value, list) else [value])


def _record(value: object) -> Record | Damage:
    return value if isinstance(value, dict) else Damage("not a JSON object")


def _damage(error: Exception) -> Damage:
    if isinstance(error, json.JSONDecodeError):
        return Damage(f"not JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}")
    return Damage("not UTF-8" if isinstance(error, UnicodeError) else f"not JSON: {error}")


class _Scanner:
    """Walks the outer levels of JSON too large to hold, and leaves each member to `json`.

    Streaming parsers such as yajl refuse the NaN that Python writes into these logs.
    """

    def __init__(self, start: bytes, rest: Iterator[bytes]) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self._pieces = chain([start], rest)
        self._text, self._at = "", 0

    def records(self) -> Iterator[Record | Damage]:
        try:
            while opening := self._next():
                for _ in self._members("[]") if opening == "[" else [None]:
                    if self._next() == "{":
                        yield from self._object()
                    else:
                        yield _record(self._value())
        except (ValueError, RecursionError) as error:
            yield _damage(error)

    def _object(self) -> Iterator[Record]:
        """Its steps wait on disk, since what says how to read them may come after them."""
        record: Record = {}
        with ExitStack() as stack:
            try:
                for _ in self._members("{}"):
                    key = str(self._value())
                    self._take(":")
                    if self._next() != "[" or key not in (*_STEPS, _REPEATS):
                        record[key] = self._value()
                    elif key == _REPEATS:
                        for _ in self._members("[]"):
                            self._value()
                    else:
                        spool = stack.enter_context(tempfile.TemporaryFile())
                        record[key] = unspooled(spool)
                        for _ in self._members("[]"):
                            spool.write(pickle.dumps(self._value()))
            except (ValueError, EOFError):
                if record.keys() & _STEPS:
                    yield record  # the steps before the damage are sound
                raise
            yield record

    def _members(self, brackets: str) -> Iterator[None]:
        """Stops before each member, for the caller to read it."""
        self._take(brackets[0])
        if self._next() != brackets[1]:
            yield
            while self._next() == ",":
                self._take(",")
                yield
        self._take(brackets[1])

    def _value(self) -> object:
        self._next()
        while True:
            held = len(self._text) - self._at
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if cut and held > _LARGEST_VALUE:
                    raise ValueError(f"a value is over {_LARGEST_VALUE >> 20} MiB") from None
                if not cut or not self._fill(held):
                    raise
            else:
                # A number may go on in the next piece.
                if end < len(self._text) - 2 or not self._fill(1):
                    self._at = end
                    return value

    def _take(self, mark: str) -> None:
        if self._next() != mark:
            raise ValueError(f"expected {mark!r}" if self._next() else "it is cut short")
        self._at += 1

    def _next(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._text) or not self._fill(1):
                return self._text[self._at : self._at + 1]

    def _fill(self, size: int) -> bool:
        pieces: list[bytes] = []
        while sum(map(len, pieces)) < max(size, 1) and (piece := next(self._pieces, b"")):
            pieces.append(piece)
        if pieces:
            self._text, self._at = self._text[self._at :] + self._decode(b"".join(pieces)), 0
        return bool(pieces)


def unspooled(spool: IO[bytes]) -> Iterator[Any]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)
