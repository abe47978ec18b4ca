"""The rules about one file, whoever edits it: what can be read, replaced and written back."""

from __future__ import annotations

import stat

from .._errors import PatchError
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .._splice import Spliced
from .._text import encode
from .tree import Entry

EXISTS = "it exists and has content; edit it instead, or delete it first"


def refuse_unless_file(entry: Entry) -> None:
    if entry.is_directory:
        raise PatchError("it is a directory, not a file")
    if not (stat.S_ISREG(entry.mode) or entry.is_link):
        raise PatchError("it is a pipe, socket or device, not a regular file")


def refuse_as_new_name(name: str) -> None:
    if name.endswith("/"):
        raise PatchError("the path ends in a slash, so it names a directory, not a file")


def refuse_to_replace(entry: Entry | None, overwrite: bool, reason: str = EXISTS) -> None:
    """A new file takes the place of one with content only if the caller allows that."""
    if entry is not None and entry.content and not overwrite:
        raise PatchError(reason)


def readable(entry: Entry, encoding: str, expects_nul: bool = False) -> str:
    """The entry's text, if writing that back would give the same bytes."""
    content = entry.content
    if isinstance(content, str):
        return content
    if encoding == "utf-8":
        marked = content[:2] in (b"\xff\xfe", b"\xfe\xff") and b"\0" in content[:200]
        striped = len(content) > 7 and b"\0" * 4 in (content[:8:2], content[1:8:2])
        if (marked or (striped and content[:8].count(0) == 4)) and not expects_nul:
            raise PatchError("it looks like UTF-16; if it is, give the encoding, such as utf-16")
        return entry.text()
    try:
        text = entry.text(encoding)
        if not content or entry.is_link or encode(text, encoding) == content:
            return text
    except UnicodeError as error:
        raise PatchError(f"it is not {encoding}: {error}") from None
    raise PatchError(
        f"writing it as {encoding} would change its bytes; give the exact encoding, "
        "such as utf-16-be or utf-16-le for utf-16"
    )


def rewritten(entry: Entry, spliced: Spliced, encoding: str) -> Entry:
    content: str | bytes = spliced.text
    if isinstance(entry.content, bytes):
        try:
            content = encode(spliced.text, "utf-8" if entry.is_link else encoding)
        except UnicodeError as error:
            raise PatchError(f"the new text cannot be written as {encoding}: {error}") from None
    if len(content) > MAX_FILE_SIZE:
        raise PatchError(FILE_TOO_LARGE)
    rounds = None if entry.rounds is None else (*entry.rounds, *spliced.rounds)
    return entry.but(content=content, rounds=rounds)


def with_run_bit(mode: int, stated: int | None) -> int:
    """Git records only whether a file can be run. Whoever can read it can then run it."""
    if stated is None:
        return mode
    return mode | (mode & 0o444) >> 2 if stated & 0o100 else mode & ~0o111
