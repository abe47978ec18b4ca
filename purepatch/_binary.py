"""Applies git's binary payloads, checked against the hashes of the `index` line."""

from __future__ import annotations

import hashlib
import zlib
from base64 import b85decode
from collections.abc import Callable, Iterator
from io import BytesIO
from string import ascii_lowercase, ascii_uppercase

from ._errors import PatchError
from ._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from ._model import FilePatch
from ._text import encode

_LENGTHS = {letter: n for n, letter in enumerate(ascii_uppercase + ascii_lowercase, 1)}
_ALGORITHMS = {40: "sha1", 64: "sha256"}

Reserve = Callable[[int], None]  # is told a size before the memory is spent, and may raise


def patched(old: bytes, file: FilePatch, reserve: Reserve = lambda size: None) -> bytes:
    if not file.binary or not file.binary[0]:
        raise PatchError("the binary patch has no data for this direction", code="unsupported")
    if not file.hashes or any(len(digest) not in _ALGORITHMS for digest in file.hashes):
        reason = "a binary patch needs full hashes; make it with `git diff --binary`"
        raise PatchError(reason, code="unsupported")
    if not _has_hash(old, file.hashes[0]):
        reason = "the file is not the one that the binary patch was made from"
        if is_result(old, file):
            raise PatchError(f"already applied: {reason}", code="already-applied")
        raise PatchError(reason, code="no-match")
    try:
        new = _decoded(old, file.binary[0], reserve)
    except (ValueError, LookupError, zlib.error) as error:
        raise _corrupt(str(error)) from None
    if not _has_hash(new, file.hashes[1]):
        raise _corrupt("its result does not have the stated hash")
    return new


def _corrupt(why: str) -> PatchError:
    return PatchError(f"the binary patch is corrupt: {why}", code="malformed")


def is_result(data: bytes, file: FilePatch) -> bool:
    """Whether `data` is what the patch would make."""
    digest = file.hashes[1] if file.hashes else ""
    return len(digest) in _ALGORITHMS and _has_hash(data, digest)


def as_bytes(content: str | bytes) -> bytes:
    try:
        return encode(content) if isinstance(content, str) else content
    except UnicodeError as error:
        reason = f"a binary patch needs bytes, and the text has none: {error}"
        raise PatchError(reason, code="encoding") from None


def blob_hash(data: bytes, algorithm: str = "sha1") -> str:
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def _has_hash(data: bytes, digest: str) -> bool:
    return blob_hash(data, _ALGORITHMS[len(digest)]) == digest if digest.strip("0") else not data


def _decoded(old: bytes, payload: str, reserve: Reserve) -> bytes:
    header, *lines = payload.split("\n")
    kind, stated = header.split()
    size = _within_limit(int(stated[:20]), reserve)
    packed = b"".join(b85decode(line[1:])[: _LENGTHS[line[0]]] for line in lines)
    data = zlib.decompressobj().decompress(packed, size + 1)
    if len(data) != size:
        raise ValueError(f"its data is not the {size} bytes that it states")
    return data if kind == "literal" else _from_delta(old, data, reserve)


def _within_limit(size: int, reserve: Reserve) -> int:
    if size > MAX_FILE_SIZE:
        raise PatchError(FILE_TOO_LARGE, code="too-large")
    reserve(size)
    return size


def _from_delta(old: bytes, delta: bytes, reserve: Reserve) -> bytes:
    stream = BytesIO(delta)
    if _varint(stream) != len(old):
        raise ValueError("its delta is for a file of another size")
    size = _within_limit(_varint(stream), reserve)
    new = bytearray()
    for piece in _pieces(old, stream):
        if not piece or len(new) + len(piece) > size:
            raise ValueError("its delta does not write what it states")
        new += piece
    return bytes(new)


def _varint(stream: BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a size in its delta does not end")


def _pieces(old: bytes, stream: BytesIO) -> Iterator[bytes]:
    while command := stream.read(1):
        if command[0] < 0x80:  # that many new bytes follow
            yield stream.read(command[0])
            continue
        # A copy: the low bits say which bytes of its offset (four) and length (three) follow.
        fields = bytes(stream.read(1)[0] if command[0] >> bit & 1 else 0 for bit in range(7))
        offset, length = int.from_bytes(fields[:4], "little"), int.from_bytes(fields[4:], "little")
        yield old[offset : offset + (length or 0x10000)]
