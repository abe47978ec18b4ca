"""The one model that every format is read into. What differs between formats is data here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from ._errors import HunkApplyError, PatchError
from ._text import split_lines

TYPE_CHECKING = False  # importing typing would double the time `import purepatch` takes
if TYPE_CHECKING:
    from typing import Any, overload

# How a hunk picks among its exact matches.
NEAREST, NEXT, UNIQUE = "nearest", "next", "unique"

SYMLINK = 0o120000

_RANGES = r"-(\d+)(?:,(\d+))?\s+\+(\d+)(?:,(\d+))?"


class Hunk:
    """One change to a text: `old` becomes `new`.

    The sides stay text, in four parts: context, what goes, what comes, context.
    """

    pick = NEAREST
    # The lines from the first change to the last with their diff prefixes, if context lies between.
    marked = ""
    # A block does not say which of its lines are context, and may be part of a line.
    is_block = False
    anchors: tuple[str, ...] = ()
    at_end = False
    # The same hunk with the lines after it that may be prose. The file decides.
    longer: Hunk | None = None
    may_fuzz = True
    # Numbered, with text to match and nothing special to say: all that the fast path handles.
    is_plain = True

    def __init__(
        self, lead: str, removed: str, added: str, trail: str, start: int | None, header: str
    ) -> None:
        self.lead = lead
        self.removed = removed
        self.added = added
        self.trail = trail
        self.start = start  # the zero-based line where `old` is said to begin
        self.header = header  # "@@ -1,2 +1,3 @@ ..." if the hunk is a diff's and has numbers

    @classmethod
    def block(cls, search: str, replace: str, start: int | None = None) -> Hunk:
        hunk = cls("", search, replace, "", start, "")
        hunk.pick = UNIQUE if start is None else NEAREST
        hunk.is_block = True
        hunk.may_fuzz = hunk.is_plain = False
        return hunk

    @property
    def old(self) -> str:
        return f"{self.lead}{self.removed}{self.trail}"

    @property
    def new(self) -> str:
        return f"{self.lead}{self.added}{self.trail}"

    def __repr__(self) -> str:
        return f"Hunk(old={self.old!r}, new={self.new!r})"

    def ranges(self) -> tuple[int, int, int, int]:
        """The header's old start, old count, new start and new count."""
        found = re.search(_RANGES, self.header)
        assert found, "only a hunk with a header has ranges"
        old_start, old_count, new_start, new_count = map(int, found.groups("1"))
        return old_start, old_count, new_start, new_count

    def lines(self) -> list[tuple[str, str]]:
        """Each line with its diff prefix. A block's are all removed, then all added."""
        if self.marked:
            core = [(line[0], line[1:]) for line in split_lines(self.marked)]
        else:
            core = _tagged("-", self.removed) + _tagged("+", self.added)
        return _tagged(" ", self.lead) + core + _tagged(" ", self.trail)

    def is_counted(self) -> bool:
        """Whether it has a header whose counts are right."""
        tags = [tag for tag, _ in self.lines()]
        counts = len(tags) - tags.count("+"), len(tags) - tags.count("-")
        return bool(self.header) and self.ranges()[1::2] == counts

    def may_remove_more(self) -> bool:
        """In reverse, such lines would be added, and no file can show that they are prose."""
        return self.longer is not None and self.longer.removed != self.removed

    def but(self, **changes: object) -> Hunk:
        hunk = object.__new__(Hunk)
        hunk.__dict__.update(self.__dict__, is_plain=False, **changes)
        return hunk

    def reversed(self) -> Hunk:
        hunk = self.but(
            removed=self.added,
            added=self.removed,
            marked=re.sub("(?m)^[-+]", lambda sign: "+" if sign[0] == "-" else "-", self.marked),
            longer=self.longer.reversed() if self.longer and not self.may_remove_more() else None,
            at_end=self.at_end or (self.pick == NEXT and not self.old and not self.anchors),
        )
        if self.pick == NEXT:
            hunk.start = None
            if not self.new and not self.at_end:  # nothing says where its lines were
                hunk.pick, hunk.anchors = UNIQUE, ()
        if self.header:
            old_start, old_count, new_start, new_count = self.ranges()
            heading = self.header[2:].partition("@@")[2]
            hunk.header = f"@@ -{new_start},{new_count} +{old_start},{old_count} @@{heading}"
            hunk.start = max(new_start - bool(hunk.old), 0)
        return hunk


def _tagged(tag: str, text: str) -> list[tuple[str, str]]:
    return [(tag, line) for line in split_lines(text)]


class FilePatch:
    """What a patch does to one file. The paths are as written, prefixes included.

    `old_path` is None for a file that is created and `new_path` for one that is deleted.
    Both are None if the patch names no file.
    """

    format = "unified"
    creates = False
    deletes = False
    deletes_unseen = False  # without quoting the content
    move = ""  # or "rename", "copy", and "uncopy" for a copy in reverse
    old_mode: int | None = None
    new_mode: int | None = None
    # How many leading components of the paths are a prefix, if the patch shows that.
    prefix_depth: int | None = None
    absent_path: str | None = None  # what `diff -N` calls the side that has no file
    other_paths: tuple[str, ...] = ()  # that the prose above the edit may mean instead
    is_reversed = False
    binary: tuple[str, str] | None = None  # git's forward and backward payloads
    hashes: tuple[str, str] | None = None
    unsupported = ""  # why this entry can never be applied
    # Entries of one batch describe one step: a rename or a copy reads the tree from before it.
    opens_batch = False

    def __init__(self, old_path: str | None, new_path: str | None, hunks: list[Hunk]) -> None:
        self.old_path = old_path
        self.new_path = new_path
        self.hunks = hunks

    @property
    def path(self) -> str | None:
        return self.new_path or self.old_path

    def __repr__(self) -> str:
        return f"FilePatch({self.old_path!r}, {self.new_path!r}, {len(self.hunks)} hunks)"

    def but(self, **changes: object) -> FilePatch:
        file = object.__new__(FilePatch)
        file.__dict__.update(self.__dict__, **changes)
        return file

    def reversed(self) -> FilePatch:
        hunks = [hunk.reversed() for hunk in self.hunks]
        if hunks and hunks[0].is_block:  # each block was made on the result of the last
            hunks.reverse()
        unsupported = self.unsupported
        if self.deletes_unseen:
            unsupported = (
                "the patch deletes this file without its content, so it cannot be reversed"
            )
        elif any(hunk.may_remove_more() and not hunk.is_counted() for hunk in self.hunks):
            unsupported = "in reverse, the '-' lines after a hunk may be prose; send the diff alone"
        return self.but(
            old_path=self.new_path,
            new_path=self.old_path,
            hunks=hunks,
            is_reversed=not self.is_reversed,
            creates=self.deletes,
            deletes=self.creates,
            move={"copy": "uncopy", "uncopy": "copy"}.get(self.move, self.move),
            old_mode=self.new_mode,
            new_mode=self.old_mode,
            binary=self.binary and self.binary[::-1],
            hashes=self.hashes and self.hashes[::-1],
            unsupported=unsupported,
        )


class PatchSet(Sequence[FilePatch]):
    """A whole patch: a sequence of `FilePatch`, and the `format` it was read as."""

    def __init__(self, files: list[FilePatch], format: str) -> None:
        self._files = files
        self.format = format

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> FilePatch: ...
        @overload
        def __getitem__(self, index: slice) -> Sequence[FilePatch]: ...

    def __getitem__(self, index: Any) -> Any:
        return self._files[index]

    def __iter__(self) -> Iterator[FilePatch]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"PatchSet({self._files!r}, {self.format!r})"


def batches(files: Sequence[FilePatch], reverse: bool, mode: str) -> list[list[FilePatch]]:
    """The steps of a patch, in the order to take them."""
    steps: list[list[FilePatch]] = []
    for file in files:
        if file.opens_batch or not steps:
            steps.append([])
        steps[-1].append(file)
    if reverse:
        order = 1 if mode == "gnu" else -1  # GNU patch undoes the entries from first to last
        return [[file.reversed() for file in step[::order]] for step in steps[::order]]
    return steps


class Place:
    """Where a hunk goes: `text` takes the place of the characters from `start` to `end`."""

    fuzz = 0
    strategy = "exact"
    # Lists every line where the hunk matches. That takes a search, so it waits to be asked for.
    rivals: Callable[[], list[int]] | None = None

    def __init__(self, start: int, end: int, text: str, line: int, offset: int) -> None:
        self.start = start
        self.end = end
        self.text = text
        self.line = line  # zero-based, of the hunk's first line, context included
        self.offset = offset  # in lines, from where the hunk said it would be


def spliced(text: str, places: list[Place]) -> str:
    """`text` with `places` made, which are in its order."""
    parts: list[str] = []
    end = 0
    for place in places:
        parts += (text[end : place.start], place.text)
        end = place.end
    parts.append(text[end:])
    return "".join(parts)


Outcome = Place | HunkApplyError | None  # None: the hunk changes nothing, and was left out


def check_options(mode: str, max_fuzz: int) -> None:
    if mode not in ("careful", "gnu"):
        raise PatchError(f"mode must be 'careful' or 'gnu', not {mode!r}")
    if max_fuzz < 0:
        raise PatchError(f"max_fuzz must be 0 or more, not {max_fuzz}")
