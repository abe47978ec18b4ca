"""A hunk: its lines, what it says of its place, and the place that it is given."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ._errors import HunkApplyError
from ._text import split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing_extensions import Self

# How a hunk quotes the text.
DIFF = "diff"  # whole lines, each marked as context, removed or added
BLOCK = "block"  # whole lines, or else part of one; what the two sides share is context
LITERAL = "literal"  # any run of characters, as in str_replace; otherwise like a block

# The strategies of a match that forgives nothing but how the file was saved.
EXACT = ("exact", "line-endings")

Line = tuple[str, str]  # a diff prefix and the text after it
# Some of a hunk's lines, and the offsets of the file's lines that match them.
Piece = tuple[list[Line], int, int]

_RANGES = r"-(\d{1,18})(?:,(\d{1,18}))?\s+\+(\d{1,18})(?:,(\d{1,18}))?"


class Record:
    """Has a default for most of its facts. One that is shared is never changed, only copied."""

    def but(self, **changes: object) -> Self:
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, **changes)
        return copy


class Address(Record):
    """What a hunk says of its own place. One that says nothing must match once."""

    anchors: tuple[str, ...] = ()  # lines that stand before it, outermost first
    at_end = False  # of the file
    onward = False  # it follows the hunk before it, as in V4A and Cline

    def __init__(self, line: int | None = None, header: str = "") -> None:
        self.line = line  # zero-based, where the old lines are said to begin
        self.header = header  # a diff's "@@ -1,2 +1,3 @@ heading", if it has numbers

    @property
    def heading(self) -> str:
        return self.header[2:].partition("@@")[2]


class Onward(Address):
    """The next match after the hunk before it, and after its `anchors`."""

    line: int | None = None
    header, onward = "", True

    def __init__(self, anchors: tuple[str, ...] = ()) -> None:
        self.anchors = anchors


NOWHERE = Address()
ONWARD = Onward()


class Hunk(Record):
    """One change to a text: `old` becomes `new`.

    The sides stay text, in four parts: context, what goes, what comes, context.
    """

    kind = DIFF
    # The lines from the first change to the last with their diff prefixes, if context lies between.
    marked = ""
    # Lines that came with no prefix. They may have been meant as added, so the file must have them.
    unprefixed: tuple[str, ...] = ()
    # The same hunk with lines after it that may be prose, longest first. The file decides.
    readings: tuple[Hunk, ...] = ()
    replace_all = False
    expected: int | None = None  # with `replace_all`, how many matches there must be
    all_argument = "replace_all"  # what its caller calls that, for a refusal's advice
    repairs: tuple[str, ...] = ()  # what was forgiven in reading it

    def __init__(self, lead: str, removed: str, added: str, trail: str, address: Address) -> None:
        self.lead = lead
        self.removed = removed
        self.added = added
        self.trail = trail
        self.address = address

    @classmethod
    def block(cls, search: str, replace: str, address: Address = NOWHERE) -> Hunk:
        hunk = cls("", search, replace, "", address)
        hunk.kind = BLOCK
        return hunk

    @classmethod
    def literal(cls, search: str, replace: str, replace_all: bool = False) -> Hunk:
        hunk = cls("", search, replace, "", NOWHERE)
        hunk.kind, hunk.replace_all = LITERAL, replace_all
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
        found = re.search(_RANGES, self.address.header)
        assert found, "only a hunk with a header has ranges"
        old_start, old_count, new_start, new_count = map(int, found.groups("1"))
        return old_start, old_count, new_start, new_count

    def lines(self) -> list[Line]:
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
        return bool(self.address.header) and self.ranges()[1::2] == counts

    def may_remove_more(self) -> bool:
        """In reverse, such lines would be added, and no file can show that they are prose."""
        return any(reading.removed != self.removed for reading in self.readings)

    def respelled(self, change: Callable[[str], str]) -> Hunk:
        """With `change` made to the text of all its lines."""
        parts = {
            name: change(getattr(self, name)) for name in ("lead", "removed", "added", "trail")
        }
        marked = "".join(line[0] + change(line[1:]) for line in split_lines(self.marked))
        return self.but(marked=marked, **parts)

    def with_lines(self, lines: list[Line]) -> Hunk:
        """The hunk that has these whole lines in place of its own."""
        old, new = ("".join(line for tag, line in lines if tag != other) for other in "+-")
        if self.kind != DIFF:
            return self.but(kind=BLOCK, removed=old, added=new)
        marked = "".join(tag + line for tag, line in lines)
        return self.but(lead="", removed=old, added=new, trail="", marked=marked)

    def reversed(self) -> Hunk:
        return self.but(
            removed=self.added,
            added=self.removed,
            marked=re.sub("(?m)^[-+]", lambda sign: "+" if sign[0] == "-" else "-", self.marked),
            readings=tuple(
                reading.reversed() for reading in self.readings if reading.removed == self.removed
            ),
            address=self._reversed_address(),
        )

    def _reversed_address(self) -> Address:
        address = self.address
        if address.header:
            old_start, old_count, new_start, new_count = self.ranges()
            header = f"@@ -{new_start},{new_count} +{old_start},{old_count} @@{address.heading}"
            return Address(max(new_start - bool(self.new), 0), header)
        if not address.onward:
            return address
        at_end = address.at_end or not (self.old or address.anchors)
        if self.kind != DIFF or not (self.new or at_end):  # nothing says where its lines were
            return NOWHERE
        return address.but(line=None, at_end=at_end)


def _tagged(tag: str, text: str) -> list[Line]:
    return [(tag, line) for line in split_lines(text)]


class Place:
    """Where a hunk goes: `text` takes the place of the characters from `start` to `end`."""

    fuzz = 0
    strategy = "exact"
    repairs: tuple[str, ...] = ()  # all that was forgiven in placing it, other than an offset
    count = 1  # of the matches that it replaces
    warning = ""  # why it is worth a look
    # Lists every line where an old text matches. That takes a search, so it waits to be asked for.
    rivals: Callable[[str], list[int]] | None = None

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
        parts.append(text[end : place.start])
        parts.append(place.text)
        end = place.end
    parts.append(text[end:])
    return "".join(parts)


Outcome = Place | HunkApplyError | None  # None: the hunk changes nothing, or was left out


class Spliced:
    """A text with the hunks that fit made in it. If any was refused, it has `failed`."""

    failed = False
    is_a_tools_own = False  # `diff` could have written each hunk for this very text

    def __init__(self, text: str) -> None:
        self.text = self.original = text
        self.outcomes: Sequence[Outcome] = ()  # one for each hunk
        # The changes that led to `text`: each round's are sorted, and made on the last's result.
        self.rounds: list[list[Place]] = []

    def make(self, places: list[Place]) -> str:
        self.text = spliced(self.text, places)
        self.rounds.append(places)
        return self.text
