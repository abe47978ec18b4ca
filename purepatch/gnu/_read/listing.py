"""A hunk as GNU patch holds it: two lists of marked lines, as a context diff shows them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..._hunk import Address, Hunk, Line
from .._locate import Quote
from .cursor import Garbled

# Context or a change: whether it is a change, its old lines and its new lines.
Stretch = tuple[bool, list[str], list[str]]

_UNMATCHABLE = "\ud800\n"  # stands for a line with no newline that is empty, or not the last


class Listing:
    """One hunk. Each side lists its context lines, marked " ", and its own changed lines.

    `old_first` and `new_first` count from 1. For an empty side, each is the line that follows.
    `lead` and `trail` count the context lines before the first change and after the last.
    """

    line = 0  # of the patch, where the old side's range stands
    gap = ""  # an empty line between the sides
    is_old_style = False  # its ranges do not end in stars

    def __init__(
        self, old: list[Line], new: list[Line], old_first: int, new_first: int, heading: str = ""
    ) -> None:
        self.old, self.new = self.sides = old, new
        self.old_first, self.new_first = old_first, new_first
        self.heading = heading
        self.lead = min(_context(old), _context(new))
        self.trail = min(_context(old[::-1]), _context(new[::-1]))

    def reversed(self) -> Listing:
        """Reversing twice also mends a `+` among the old lines, as it does in GNU patch."""
        old = [(mark.replace("+", "-"), text) for mark, text in self.new]
        new = [(mark.replace("-", "+"), text) for mark, text in self.old]
        listing = Listing(old, new, self.new_first, self.old_first, self.heading)
        listing.line, listing.gap, listing.is_old_style = self.line, self.gap, self.is_old_style
        listing.trail = self.trail
        return listing

    def stretches(self, is_strict: bool = False) -> Iterator[Stretch]:
        """Pairs the sides. With `is_strict`, a `!` on one of them needs a `!` on the other."""
        old, new, i, j = [*self.old, ("", "")], [*self.new, ("", "")], 0, 0
        removes, adds = ("-", "+") if is_strict else ("-!", "+!")
        while old[i][0] or new[j][0]:
            first_old, first_new = i, j
            while old[i][0] == new[j][0] == " ":
                i, j = i + 1, j + 1
            is_change = i == first_old
            while is_change:
                if old[i][0] and old[i][0] in removes:
                    i += 1
                elif new[j][0] and new[j][0] in adds:
                    j += 1
                elif old[i][0] == new[j][0] == "!":
                    while old[i][0] == "!":
                        i += 1
                    while new[j][0] == "!":
                        j += 1
                else:
                    break
            if (i, j) == (first_old, first_new):
                if is_strict and not (old[i][0] and new[j][0]):
                    return
                raise self._out_of_step(i, j)
            yield is_change, texts(old[first_old:i]), texts(new[first_new:j])

    def _out_of_step(self, i: int, j: int) -> Garbled:
        new_line = self.line + len(self.old) + len(self.gap) + j + 2
        error = Garbled("the old and new sides of this hunk do not pair up", self.line)
        error.complaint = (
            f"Out-of-sync patch, lines {self.line + i + 1},{new_line}"
            " -- mangled text or line numbers, maybe?"
        )
        return error

    def quote(self, key: Callable[[str], str] = str) -> Quote:
        """`key` gives a line as it is compared."""
        old = [key(text) or _UNMATCHABLE for _, text in self.old]
        old[:-1] = [line if line[-1:] == "\n" else _UNMATCHABLE for line in old[:-1]]
        return Quote(old, self.lead, self.trail, self.old_first - 1)

    def hunk(self) -> Hunk:
        core = []
        for is_change, olds, news in self.stretches():
            core += [("-" if is_change else " ", text) for text in olds]
            core += [("+", text) for text in news if is_change]
        core = core[self.lead : len(core) - self.trail]
        added = texts([line for line in core if line[0] != "-"])
        old, new = self.quote().lines, self.new
        ranges = (
            f"-{self.old_first - (not old)},{len(old)} +{self.new_first - (not new)},{len(new)}"
        )
        end = len(old) - self.trail  # with no change, the lead and the trail overlap
        lead, removed, trail = map("".join, (old[: self.lead], old[self.lead : end], old[end:]))
        address = Address(max(self.old_first - 1, 0), f"@@ {ranges} @@{self.heading}")
        hunk = Hunk(lead, removed, "".join(added), trail, address)
        if any(mark == " " for mark, _ in core):
            hunk.marked = "".join(mark + text.removesuffix("\n") + "\n" for mark, text in core)
        return hunk


def texts(lines: list[Line]) -> list[str]:
    return [text for _, text in lines]


def _context(side: list[Line]) -> int:
    return next((count for count, (mark, _) in enumerate(side) if mark != " "), len(side))
