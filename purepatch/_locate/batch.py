"""The first step for many blocks: those that match exactly and come in the file's order.

A scan of the text for each would be quadratic. So one pass over its lines finds them all, each by
its longest line, its "probe".
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import compress, count

from .._hunk import Hunk, Place, spliced
from .._text import BOM, Ruler, ends_mid_line, next_match, starts_line
from .blocks import FEW_BLOCKS, is_plain, is_simple
from .found import Found


def at_once(text: str, blocks: list[Hunk], max_fuzz: int) -> list[Place]:
    """Places blocks up to the first that would not match just once, after those before it."""
    is_crlf = bool(max_fuzz) and "\r" in text and text.count("\r\n") == text.count("\n")
    sides: list[tuple[str, str]] = []
    for block in blocks:
        old, new = block.removed, block.added
        if not is_simple(block) or not old.endswith("\n") or ends_mid_line(new):
            break
        if "\r" in (both := old + new) or BOM in both:
            break
        if is_crlf:
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        sides.append((old, new))

    finder = _Finder([old for old, _ in sides])
    only: dict[str, int] = {}
    for old, at in finder.matches(text):
        only[old] = -1 if old in only else at
    places: list[Place] = []
    ruler, end, growth = Ruler(text), 0, 0
    for old, new in sides:
        if (at := only.get(old, -1)) < end:
            break
        end = at + len(old)
        places.append(Found(at, end, new, at + growth, ruler))
        growth += len(new) - len(old)

    # At a block's turn, the text is the result up to that block and the original from there on.
    result = ruler.text = spliced(text, places)
    first = finder.first_matches(result, sides[: len(places)])
    end = growth = 0
    for index, place in enumerate(places):
        old, new = sides[index]
        at, reach = place.start + growth, 2 * len(old + new)
        if 0 <= first.get(old, -1) <= at - len(old):
            return places[:index]
        around, start = text, place.start
        if end and start - end < reach:  # the last change is in sight
            above = result[max(at - reach, 0) : at]
            around, start = above + text[start : place.end + reach], len(above)
            if around.find(old, max(start - len(old), 0)) < start:
                return places[:index]
        if not is_plain(around, start, old, new, blocks[index].kind):
            return places[:index]
        end, growth = place.end, growth + len(new) - len(old)
        if is_crlf:
            place.strategy = "line-endings"
    return places


class _Finder:
    def __init__(self, olds: list[str]) -> None:
        self._probes = {old: max(old.split("\n"), key=len) for old in olds}
        self._hits: Counter[str] = Counter()  # how often each probe has been seen
        # For each probe: how far into an old text it starts, and how long that text is.
        self._shapes: dict[str, set[tuple[int, int]]] = {}
        for old, probe in self._probes.items():
            self._shapes.setdefault(probe, set()).add((old.find(probe), len(old)))

    def matches(self, text: str) -> Iterator[tuple[str, int]]:
        """Each old text that stands in `text` as whole lines, and where."""
        lines = text.split("\n")
        done = at = 0
        for number in compress(count(), map(self._shapes.__contains__, lines)):
            at += len("".join(lines[done:number])) + number - done
            done, probe = number, lines[number]
            self._hits[probe] += 1
            for inset, size in self._shapes[probe]:
                start = at - inset
                if (old := text[start : start + size]) in self._probes:
                    if start >= 0 and starts_line(text, start):
                        yield old, start

    def first_matches(self, result: str, sides: list[tuple[str, str]]) -> dict[str, int]:
        """For the blocks that may match anew, as their probe stands twice or has been written."""
        doubtful, written = [], set[str]()
        for old, new in sides:
            if self._hits[probe := self._probes[old]] > 1 or probe in written:
                doubtful.append(old)
            if len(doubtful) > FEW_BLOCKS:
                return dict(reversed(list(self.matches(result))))
            written.update(new.split("\n"))
        return {old: next_match(result, old, 0, len(result)) for old in doubtful}
