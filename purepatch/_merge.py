"""Carries the changes made to one text, the base, over to a later version of it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from ._compare import Change, changes
from ._hunk import Place
from ._reformatted import carried
from ._text import indent_of, split_lines


def without_layout(text: str) -> str:
    """What is left of a text whichever formatter has been over it."""
    return re.sub(r"""[\s,;'"]+""", "", text)


class Conflict:
    """Both sides changed the base at `line`. `now` is what the present text has there."""

    def __init__(self, line: int, was: str, now: str, wanted: str, only_touches: bool) -> None:
        self.line = line
        self.last_line = line + was.count("\n")
        self.was = was
        self.now = now
        self.wanted = wanted
        self.only_touches = only_touches  # the changes are side by side, and share no line

    @property
    def is_of_layout(self) -> bool:
        """Whether the present text differs from the base only as a formatter would make it."""
        return without_layout(self.was) == without_layout(self.now) != ""

    @property
    def keeps_depth(self) -> bool:
        """Whether a line that is written beside these still needs the same indentation."""
        was, now = (text.strip("\r\n").split("\n") for text in (self.was, self.now))
        return all(indent_of(was[edge]) == indent_of(now[edge]) for edge in (0, -1))


class Merge:
    """`places` make the edit's changes in the present text, unless there are `conflicts`."""

    def __init__(self, base: str, edited: str, present: str) -> None:
        self._base, self._edited, self._present = map(split_lines, (base, edited, present))
        self._since = changes(self._base, self._present)
        self._starts = [start for start, _, _, _ in self._since]
        self._ends = [end for _, end, _, _ in self._since]
        self._offsets = [0, *accumulate(map(len, self._present))]
        self.places: list[Place] = []
        self.conflicts: list[Conflict] = []
        self.reach: list[tuple[int, int]] = []  # the lines of the present text that are concerned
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
        start, end, first, last = change
        wanted = "".join(self._edited[first:last])
        near = self._since[bisect_left(self._ends, start) : bisect_right(self._starts, end)]
        top = self.line_now(start)
        bottom = top + end - start
        if near:
            low, high = min(start, near[0][0]), max(end, near[-1][1])
            above, below = near[0][2] - (near[0][0] - low), near[-1][3] + high - near[-1][1]
            was, now = "".join(self._base[low:high]), "".join(self._present[above:below])
            whole = "".join([*self._base[low:start], wanted, *self._base[end:high]])
            if whole == now:  # both sides made this change, unless the other only moved the lines
                if moved := self._only_in_present.intersection(self._base[start:end]):
                    now = f"{min(moved).rstrip()} (moved)\n"
                    self.conflicts.append(Conflict(low, was, now, whole, False))
                return
            self.reach.append((above, below))
            only_touches = all(
                (other_end <= start or other_start >= end)
                and (other_start, other_end) != change[:2]
                for other_start, other_end, _, _ in near
            )
            conflict = Conflict(low, was, now, whole, only_touches)
            if not (only_touches and conflict.is_of_layout and conflict.keeps_depth):
                if conflict.is_of_layout and (span := carried(was, whole, now)):
                    at = self._offsets[above]
                    self.places.append(Place(at + span[0], at + span[1], span[2], above, 0))
                else:
                    self.conflicts.append(conflict)
                return
        self.reach.append((top, bottom))
        self.places.append(Place(self._offsets[top], self._offsets[bottom], wanted, top, 0))
