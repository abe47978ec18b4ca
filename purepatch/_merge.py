"""Carries the changes made to one text, the base, over to a later version of it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from ._compare import Change, changes
from ._hunk import Place
from ._reformatted import in_new_layout
from ._text import BOM, indent_of, split_lines


def without_layout(text: str) -> str:
    """What is left of a text whichever formatter has been over it."""
    return re.sub(r"""[\s,;'"]+""", "", text)


class Conflict:
    """Both sides changed the base at `line`: from what it `was`, to `now` and to `wanted`."""

    def __init__(self, line: int, was: str, now: str, wanted: str, only_touches: bool) -> None:
        self.line = line
        self.was, self.now, self.wanted = was, now, wanted
        self.only_touches = only_touches  # the changes are side by side, and share no line
        # The present text differs from the base only as a formatter would make it.
        self.is_of_layout = without_layout(was) == without_layout(now) != ""

    def keeps_its_edges(self) -> bool:
        """Whether a line that is written beside these can be the same as it was in the base."""
        was, now = (text.strip("\r\n").split("\n") for text in (self.was, self.now))
        keeps_depth = all(indent_of(was[edge]) == indent_of(now[edge]) for edge in (0, -1))
        return keeps_depth and self.now.endswith("\n")


class Merge:
    """`places` make the edit's changes in the present text, unless there are `conflicts`."""

    def __init__(self, base: str, edited: str, present: str) -> None:
        texts = base, edited, present
        mark = 1 if all(text.startswith(BOM) for text in texts) else 0  # no line has the mark
        self._base, self._edited, self._present = (split_lines(text[mark:]) for text in texts)
        self._since = changes(self._base, self._present)  # what others have changed
        self._starts = [start for start, _, _, _ in self._since]
        self._ends = [end for _, end, _, _ in self._since]
        self._offsets = list(accumulate(map(len, self._present), initial=mark))
        self.places: list[Place] = []
        self.conflicts: list[Conflict] = []
        self.reach: list[tuple[int, int]] = []  # the present lines that each change is for
        for change in changes(self._base, self._edited):
            self._add(change)

    def line_now(self, line: int) -> int:
        """Where a line of the base is in the present text or, if it has changed, its successor."""
        index = bisect_right(self._starts, line)
        if not index:
            return line
        _, end, first, last = self._since[index - 1]
        return first if line < end else last + line - end

    @cached_property
    def _only_in_present(self) -> set[str]:
        return {line for line in set(self._present).difference(self._edited) if line.strip()}

    def _add(self, change: Change) -> None:
        """`start` and `end` count the lines of the base; `top` and `bottom`, the present ones."""
        start, end, first, last = change
        wanted = "".join(self._edited[first:last])
        # The other changes that overlap or touch this one.
        near = self._since[bisect_left(self._ends, start) : bisect_right(self._starts, end)]
        if not (near and self._settle(start, end, wanted, near)):
            top = self.line_now(start)
            bottom = top + end - start
            self.reach.append((top, bottom))
            self.places.append(Place(self._offsets[top], self._offsets[bottom], wanted, top, 0))

    def _settle(self, start: int, end: int, lines: str, near: list[Change]) -> bool:
        """Deals with a change that meets others. False if it can be made as though it met none."""
        (near_start, _, near_top, _), (_, near_end, _, near_bottom) = near[0], near[-1]
        low, high = min(start, near_start), max(end, near_end)
        top, bottom = near_top - (near_start - low), near_bottom + (high - near_end)
        was, now = "".join(self._base[low:high]), "".join(self._present[top:bottom])
        wanted = "".join([*self._base[low:start], lines, *self._base[end:high]])
        if wanted == now:  # both sides made this change, unless the other only moved the lines
            if moved := self._only_in_present.intersection(self._base[start:end]):
                now = f"{min(moved).rstrip()} (moved)\n"
                self.conflicts.append(Conflict(low, was, now, wanted, False))
            return True
        self.reach.append((top, bottom))
        only_touches = all(
            (other_end <= start or other_start >= end) and (other_start, other_end) != (start, end)
            for other_start, other_end, _, _ in near
        )
        conflict = Conflict(low, was, now, wanted, only_touches)
        if conflict.is_of_layout and only_touches and conflict.keeps_its_edges():
            return False
        if conflict.is_of_layout and (span := in_new_layout(was, wanted, now)):
            at = self._offsets[top]
            self.places.append(Place(at + span[0], at + span[1], span[2], top, 0))
        else:
            self.conflicts.append(conflict)
        return True
