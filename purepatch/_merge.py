"""Carries the changes made to one text, the base, over to a later version of it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from ._hunk import Place
from ._text import split_lines

# The lines from `start` to `end` of the old text became those from `first` to `last` of the new.
Change = tuple[int, int, int, int]


def changes(old: list[str], new: list[str]) -> list[Change]:
    """The lines that differ, grouped as git groups them."""
    return _slid(_between(old, new, (0, len(old), 0, len(new))), old, new)


def _between(old: list[str], new: list[str], span: Change) -> list[Change]:
    """Comparing is quadratic, so the texts are first cut at the lines that each has once."""
    start, end, first, last = span
    anchors = _in_order(old, new, span)
    found: list[Change] = []
    for (i, j), (end_i, end_j) in pairwise([(start - 1, first - 1), *anchors, (end, last)]):
        i, j = i + 1, j + 1
        while i < end_i and j < end_j and old[i] == new[j]:
            i, j = i + 1, j + 1
        while i < end_i and j < end_j and old[end_i - 1] == new[end_j - 1]:
            end_i, end_j = end_i - 1, end_j - 1
        if i < end_i or j < end_j:
            steps = SequenceMatcher(None, old[i:end_i], new[j:end_j]).get_opcodes()
            found += [(i + a, i + b, j + c, j + d) for tag, a, b, c, d in steps if tag != "equal"]
    return found


def _in_order(old: list[str], new: list[str], span: Change) -> list[tuple[int, int]]:
    """The longest chain of lines that each text has once, and in the same order."""
    start, end, first, last = span
    in_old, in_new = Counter(old[start:end]), Counter(new[first:last])
    at = {new[j]: j for j in range(first, last) if in_new[new[j]] == 1 == in_old[new[j]]}
    ends: list[int] = []  # of the best chain of each length
    tails: list[int] = []
    previous: dict[int, int] = {}
    for i in range(start, end):
        if (j := at.get(old[i])) is not None:
            length = bisect_left(ends, j)
            previous[i] = tails[length - 1] if length else -1
            ends[length : length + 1], tails[length : length + 1] = [j], [i]
    chain, i = [], tails[-1] if tails else -1
    while i >= 0:
        chain.append((i, at[old[i]]))
        i = previous[i]
    return chain[::-1]


def _slid(found: list[Change], old: list[str], new: list[str]) -> list[Change]:
    """Among equal lines, an insertion or a removal joins a change that it can reach, or sinks."""
    done: list[Change] = []
    waiting = found[::-1]
    while waiting:
        start, end, first, last = waiting.pop()
        if start == end or first == last:
            lines, top, bottom = (new, first, last) if start == end else (old, start, end)
            room = start - (done[-1][1] if done else 0)
            up = next((n for n in range(room) if lines[top - n - 1] != lines[bottom - n - 1]), room)
            if done and up == room:
                start, _, first, _ = done.pop()
                waiting.append((start, end - up, first, last - up))
                continue
            room = (waiting[-1][0] if waiting else len(old)) - end
            down = next((n for n in range(room) if lines[top + n] != lines[bottom + n]), room)
            start, end, first, last = start + down, end + down, first + down, last + down
            if waiting and down == room:
                _, end, _, last = waiting.pop()
                waiting.append((start, end, first, last))
                continue
        done.append((start, end, first, last))
    return done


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
        was, now = (re.sub(r"""[\s,;'"]""", "", side) for side in (self.was, self.now))
        return was == now != ""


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
            if whole == now:  # both sides made this change
                return
            self.reach.append((above, below))
            only_touches = all(
                (other_end <= start or other_start >= end)
                and (other_start, other_end) != change[:2]
                for other_start, other_end, _, _ in near
            )
            conflict = Conflict(low, was, now, whole, only_touches)
            if not (only_touches and conflict.is_of_layout):
                self.conflicts.append(conflict)
                return
        self.reach.append((top, bottom))
        self.places.append(Place(self._offsets[top], self._offsets[bottom], wanted, top, 0))
