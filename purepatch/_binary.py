"""Git's binary payloads. One that is applied is checked against the hashes of the `index` line."""

from __future__ import annotations

import hashlib
import zlib
from base64 import b85decode, b85encode
from collections.abc import Callable
from io import BytesIO
from string import ascii_lowercase, ascii_uppercase

from ._errors import PatchError
from ._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from ._model import FilePatch
from ._text import encode

_LENGTHS = " " + ascii_uppercase + ascii_lowercase  # the first letter of a line counts its bytes
_ALGORITHMS = {40: "sha1", 64: "sha256"}


def literal(data: bytes) -> str:
    packed = zlib.compress(data)
    pieces = (packed[at : at + 52] for at in range(0, len(packed), 52))
    lines = (f"{_LENGTHS[len(piece)]}{b85encode(piece, pad=True).decode()}\n" for piece in pieces)
    return f"literal {len(data)}\n{''.join(lines)}\n"


def patched(old: bytes, file: FilePatch, reserve: Callable[[int], object] = bool) -> bytes:
    """`reserve` is told each size before the memory is spent, and may raise."""

    def allowed(size: int) -> int:
        if size > MAX_FILE_SIZE:
            raise PatchError(FILE_TOO_LARGE, code="too-large")
        reserve(size)
        return size

    if not file.git.binary or not file.git.binary[0]:
        raise PatchError("the binary patch has no data for this direction", code="unsupported")
    if not file.git.hashes or any(len(digest) not in _ALGORITHMS for digest in file.git.hashes):
        reason = "a binary patch needs full hashes; make it with `git diff --binary`"
        raise PatchError(reason, code="unsupported")
    if not _has_hash(old, file.git.hashes[0]):
        reason = "the file is not the one that the binary patch was made from"
        if is_result(old, file):
            raise PatchError(f"already applied: {reason}", code="already-applied")
        raise PatchError(reason, code="no-match")
    try:
        header, *lines = file.git.binary[0].split("\n")
        kind, stated = header.split()
        size = allowed(int(stated[:20]))
        packed = b"".join(b85decode(line[1:])[: _LENGTHS.index(line[0])] for line in lines)
        if len(data := zlib.decompressobj().decompress(packed, size + 1)) != size:
            raise ValueError(f"its data is not the {size} bytes that it states")
        new = data if kind == "literal" else _from_delta(old, BytesIO(data), allowed)
        if not is_result(new, file):
            raise ValueError("its result does not have the stated hash")
    except (ValueError, LookupError, zlib.error) as error:
        raise PatchError(f"the binary patch is corrupt: {error}", code="malformed") from None
    return new


def is_result(data: bytes, file: FilePatch) -> bool:
    """Whether `data` is what the patch would make."""
    digest = file.git.hashes[1] if file.git.hashes else ""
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


def _from_delta(old: bytes, delta: BytesIO, allowed: Callable[[int], int]) -> bytes:
    if _varint(delta) != len(old):
        raise ValueError("its delta is for a file of another size")
    size, new = allowed(_varint(delta)), bytearray()
    while command := delta.read(1):
        if command[0] < 0x80:  # that many new bytes follow
            piece = delta.read(command[0])
        else:  # a copy: the low bits say which bytes of its offset (four) and length (three) follow
            fields = bytes(delta.read(1)[0] if command[0] >> bit & 1 else 0 for bit in range(7))
            offset, length = (int.from_bytes(part, "little") for part in (fields[:4], fields[4:]))
            piece = old[offset : offset + (length or 0x10000)]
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
