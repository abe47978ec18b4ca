"""The record of one path, which the plan fills in and the commit carries out."""

from __future__ import annotations

import errno
import os
import re
import stat

from .._errors import PatchError
from .._hunk import Hunk, Place
from .._limits import FILE_TOO_LARGE, MAX_FILE_SIZE
from .._text import decode, encode

Owner = tuple[int, int]  # the user and the group
Rounds = tuple[list[Place], ...]  # each round of changes was made on the last one's result
FILE, DIRECTORY = stat.S_IFREG | 0o666, stat.S_IFDIR
_KIND = 0o170000  # the bits of a mode that tell a file from a link or a directory
# A byte-order mark, or NULs and other bytes in turn.
_UTF_16 = rb"\xff\xfe|\xfe\xff|(\0[^\0]){4}|([^\0]\0){4}"
_LOOKS_LIKE_UTF_16 = "it looks like UTF-16; if it is, have purepatch set to the encoding utf-16"


class Entry:
    """What stands at a path. A symlink's content is its target. Entries are never changed."""

    def __init__(
        self, content: str | bytes, mode: int, owner: Owner | None = None, source: str = ""
    ) -> None:
        self.content = content
        self.mode = mode
        self.is_link = mode & _KIND == stat.S_IFLNK
        self.is_directory = mode & _KIND == DIRECTORY
        self.owner = owner  # None for a new file, whose mode the umask limits
        self.source = source  # the file on disk whose extended attributes it is to have
        self.origin: str | None = None  # the path that the content was first read from
        self.rounds: Rounds | None = ()  # the changes made on it since, if they are known

    def but(
        self, content: str | bytes | None = None, mode: int = 0, rounds: Rounds | None = None
    ) -> Entry:
        """The same file with another mode, or with the content that `rounds` have led to."""
        if content is None:
            content, rounds = self.content, self.rounds
        entry = Entry(content, mode or self.mode, self.owner, self.source)
        entry.origin, entry.rounds = self.origin, rounds
        return entry

    def text(self, encoding: str = "utf-8") -> str:
        """Never fails: what is not in the encoding, as a binary file may be, is read as UTF-8."""
        if isinstance(self.content, str):
            return self.content
        try:
            return decode(self.content, "utf-8" if self.is_link else encoding)
        except UnicodeError:
            return decode(self.content)

    def exact_text(self, encoding: str, hunk: Hunk | None = None) -> str:
        """The text to edit. Raises unless writing it back would give the same bytes."""
        content = self.content
        if isinstance(content, str):
            return content
        if encoding == "utf-8" or self.is_link:
            if 0 in content[:200] and re.match(_UTF_16, content):
                # A hunk with NULs of its own was made from such bytes.
                if not (hunk and "\0" in hunk.old + hunk.new):
                    raise PatchError(_LOOKS_LIKE_UTF_16, code="encoding")
            return decode(content)
        try:
            if encode(text := decode(content, encoding), encoding) == content or not content:
                return text
        except UnicodeError as error:
            raise PatchError(f"it is not {encoding}: {error}", code="encoding") from None
        raise PatchError(
            f"writing it as {encoding} would change its bytes; have purepatch set to the exact "
            "encoding, such as utf-16-be or utf-16-le for utf-16",
            code="encoding",
        )

    def with_text(self, text: str, encoding: str, rounds: list[list[Place]]) -> Entry:
        """The file after more `rounds` of changes. Its content stays `bytes` if it was."""
        content: str | bytes = text
        if isinstance(self.content, bytes):
            try:
                content = encode(text, "utf-8" if self.is_link else encoding)
            except UnicodeError as error:
                reason = f"the new text cannot be written as {encoding}: {error}"
                raise PatchError(reason, code="encoding") from None
        if len(content) > MAX_FILE_SIZE:
            raise PatchError(FILE_TOO_LARGE, code="too-large")
        return self.but(content, rounds=None if self.rounds is None else (*self.rounds, *rounds))

    def git_mode(self) -> str:
        return "120000" if self.is_link else "100755" if self.mode & stat.S_IXUSR else "100644"

    def data(self) -> bytes:
        return encode(self.content) if isinstance(self.content, str) else self.content


class Node:
    """A path that has been looked at. It is relative and plain, with no symlink but the last."""

    def __init__(self, path: str, parent: Node | None) -> None:
        self.path = path
        self.parent = parent  # None for the root, and throughout a flat tree
        self.old: Entry | None = None  # what the tree held
        self.new: Entry | None = None  # what it will hold, after the changes so far
        self.was_directory = False
        # The rest is known only on disk.
        self.full = ""  # the absolute path, if its directory is there
        self.status: os.stat_result | None = None
        # Where case is ignored, `README` after `readme` reads as nothing, and has that node here.
        self.first_spelling: Node | None = None
        self.is_locked: bool | None = None  # against processes too; None until it is entered

    def home(self) -> Node:
        """The nearest directory above it that is there already."""
        folder = self.parent or self
        while folder.parent and not folder.was_directory:
            folder = folder.parent
        return folder


class CommitError(PatchError):
    is_restored = True  # whether the tree is as it was

    def __init__(self, path: str, reason: str = "", *, code: str = "io-error") -> None:
        super().__init__(reason, code=code)
        self.path = path


def failure(path: str, error: BaseException, aftermath: str = "") -> BaseException:
    """What to raise for an error in a commit. `aftermath` says why the tree is not as it was."""
    if not (isinstance(error, (OSError, ValueError, PatchError)) or aftermath):
        return error  # an interrupt
    if isinstance(error, PatchError):
        refusal = CommitError(getattr(error, "path", path), error.reason, code=error.code)
    else:
        refusal = CommitError(path, f"it could not be written: {cause(error)}")
    if getattr(error, "errno", 0) == errno.EBUSY:
        refusal.reason += "; a mount point cannot be moved or removed"
    if aftermath:
        refusal.reason += f"; {aftermath}"
        refusal.is_restored = False
    refusal.__cause__ = error
    return refusal


def cause(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def unreadable(error: BaseException, name: str = "it") -> PatchError:
    return PatchError(f"{name} could not be read: {cause(error)}", code="io-error")


def changed_meanwhile(path: str) -> CommitError:
    reason = "it changed while the patch was being applied; read it again"
    return CommitError(path, reason, code="changed")


def same(one: Entry | None, other: Entry | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and one.content == other.content
