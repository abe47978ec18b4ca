"""What a patch does to files, whatever its format."""

from __future__ import annotations

from ._errors import PatchError
from ._hunk import DIFF, Hunk, Record

TYPE_CHECKING = False  # importing typing would double the time `import purepatch` takes
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .gnu._mode import Mode

SYMLINK = 0o120000


class Naming(Record):
    """What a patch shows of how its paths lead to the tree's."""

    depth: int | None = None  # how many leading components are a prefix
    is_exact = False  # a tool wrote them, so that an odd one is no slip
    is_in_depot = False  # the path is Perforce's, and only some end of it is the tree's
    is_reversed = False
    absent: str | None = None  # what `diff -N` calls the side that has no file
    spare: Sequence[str] = ()  # what GNU patch turns to if stripping leaves no name


class GitHeader(Record):
    """What git says of a file beside its lines."""

    old_mode: int | None = None
    new_mode: int | None = None
    hashes: tuple[str, str] | None = None
    binary: tuple[str, str] | None = None  # the forward and the backward payload

    def reversed(self) -> GitHeader:
        hashes, binary = (pair and pair[::-1] for pair in (self.hashes, self.binary))
        return self.but(
            old_mode=self.new_mode, new_mode=self.old_mode, hashes=hashes, binary=binary
        )


NO_PREFIX = Naming().but(depth=0)


class FilePatch(Record):
    """What a patch does to one file. The paths are as written, prefixes included.

    `old_path` is None for a file that is created and `new_path` for one that is deleted.
    Both are None if the patch names no file.
    """

    format = "unified"
    creates = deletes = False
    deletes_unseen = False  # without quoting the content
    move = ""  # or "rename", "copy", and "uncopy" for a copy in reverse
    naming = Naming()
    folder = ""  # that the paths start from, once their prefix is off
    git = GitHeader()
    is_from_git = False  # and not from a model that imitates it
    gnu: Mode | None = None  # with mode="gnu", what makes its hunks as GNU patch does
    # Entries of one batch describe one step: a rename or a copy reads the tree from before it.
    opens_batch = False
    repairs: tuple[str, ...] = ()  # what was forgiven in reading it; each hunk has its own too
    warnings: tuple[str, ...] = ()  # of what the patch lists beside it and does not carry
    refusal: PatchError | None = None  # why this entry can never be applied

    def __init__(self, old_path: str | None, new_path: str | None, hunks: list[Hunk]) -> None:
        self.old_path = old_path
        self.new_path = new_path
        self.hunks = hunks

    @classmethod
    def step(
        cls, old_path: str | None, new_path: str | None, hunks: list[Hunk], format: str
    ) -> FilePatch:
        """An entry of any format but a diff: its names have no prefix, and it is a batch alone."""
        file = cls(old_path, new_path, hunks)
        file.format, file.opens_batch, file.naming = format, True, NO_PREFIX
        return file

    @property
    def path(self) -> str | None:
        return self.new_path or self.old_path

    def __repr__(self) -> str:
        return f"FilePatch({self.old_path!r}, {self.new_path!r}, {len(self.hunks)} hunks)"

    def changes_the_file(self) -> bool:
        """Whether it does, or asks for, more than its hunks say."""
        is_whole = self.creates or self.deletes or self.move or self.git.binary or self.refusal
        return bool(is_whole) or self.git.old_mode != self.git.new_mode

    def refuse(self, reason: str, code: str = "unsupported") -> FilePatch:
        self.refusal = PatchError(reason, code=code)
        return self

    def reversed(self) -> FilePatch:
        hunks = [hunk.reversed() for hunk in self.hunks]
        if hunks and hunks[0].kind != DIFF:  # each block was made on the result of the last
            hunks.reverse()
        file = self.but(old_path=self.new_path, new_path=self.old_path, hunks=hunks)
        file.creates, file.deletes, file.git = self.deletes, self.creates, self.git.reversed()
        file.move = {"copy": "uncopy", "uncopy": "copy"}.get(self.move, self.move)
        file.naming = self.naming.but(is_reversed=not self.naming.is_reversed)
        if self.deletes_unseen:
            file.refuse("the patch deletes this file without its content, so it cannot be reversed")
        elif any(hunk.may_remove_more() and not hunk.is_counted() for hunk in self.hunks):
            file.refuse("in reverse, the '-' lines after a hunk may be prose; send the diff alone")
        return file


class PatchSet(tuple[FilePatch, ...]):
    """A whole patch: a sequence of `FilePatch`, and the `format` it was read as."""

    format: str
    _entries: list[Any]  # as they were read, with the doubts that only a tree can settle

    def __repr__(self) -> str:
        return f"PatchSet({list(self)!r}, {self.format!r})"


def starts_from_nothing(file: FilePatch) -> bool:
    """Whether the patch could be creating the file, though it does not say so."""
    if len(file.hunks) != 1 or file.move or file.deletes:
        return False
    return not file.hunks[0].old and file.hunks[0].address.line == 0


def entries_of(patch: PatchSet) -> list[Any]:
    return list(patch._entries)


def batches(files: Sequence[FilePatch], reverse: bool) -> list[list[FilePatch]]:
    """The steps of a patch, in the order to take them."""
    steps: list[list[FilePatch]] = []
    for file in files:
        if file.opens_batch or not steps:
            steps.append([])
        steps[-1].append(file)
    if reverse:  # GNU patch undoes the entries from first to last
        order = 1 if files and files[0].gnu else -1
        return [[file.reversed() for file in step[::order]] for step in steps[::order]]
    return steps


def check_options(mode: str, max_fuzz: int) -> None:
    if mode not in ("careful", "gnu"):
        raise PatchError(f"mode must be 'careful' or 'gnu', not {mode!r}")
    if max_fuzz < 0:
        raise PatchError(f"max_fuzz must be 0 or more, not {max_fuzz}")
