"""Many exact blocks in the file's order, in one or two passes over the text's lines.

A scan of the text for each block would be quadratic, so one line of each, its probe, is looked up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import compress, count

from .._hunk import Hunk, Place, spliced
from .._text import BOM, next_match
from .blocks import is_plain, is_simple
from .found import Found, Ruler

# For a line: how far into a search it starts and how long that is, and the searches of that shape.
Probes = dict[str, dict[tuple[int, int], set[str]]]
_FEW = 30  # searches, which cost less than a pass


def at_once(text: str, blocks: list[Hunk], max_fuzz: int) -> list[Place]:
    """Places blocks up to the first that would not match just once, after those before it."""
    is_crlf = bool(max_fuzz) and "\r" in text and text.count("\r\n") == text.count("\n")
    sides: list[tuple[str, str, str]] = []  # old, new, and the probe
    probes: Probes = {}
    for block in blocks:
        old, new = block.removed, block.added
        if not is_simple(block) or old[-1:] != "\n" or new[-1:] not in "\n":
            break
        if "\r" in (both := old + new) or BOM in both:
            break
        if is_crlf:
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        probe = max(old.split("\n"), key=len)  # so it first occurs as a whole line
        probes.setdefault(probe, {}).setdefault((old.find(probe), len(old)), set()).add(old)
        sides.append((old, new, probe))

    found: dict[str, int] = {}
    hits: Counter[str] = Counter()
    for old, at in _matches(text, probes, hits):
        found[old] = -1 if old in found else at
    places: list[Place] = []
    doubtful = set()
    ruler, end, growth = Ruler(text), 0, 0
    for old, new, probe in sides:
        if (at := found.get(old, -1)) < end:
            break
        end = at + len(old)
        places.append(Found(at, end, new, at + growth, ruler))
        growth += len(new) - len(old)
        # A block can match again only if its probe stands, or has been written, somewhere else.
        if hits[probe] > 1:
            doubtful.add(old)
        for line in filter(probes.__contains__, new.split("\n")):
            hits[line] += 1

    # At a block's turn, the text is the result up to that block and the original from there on.
    result = ruler.text = spliced(text, places)
    first = _first_matches(result, doubtful, probes)
    end = growth = 0
    for index, (place, (old, new, _)) in enumerate(zip(places, sides, strict=False)):
        at, reach = place.start + growth, 2 * max(len(old), len(new))
        if old in doubtful and 0 <= first.get(old, at) <= at - len(old):
            return places[:index]
        around, start = text, place.start
        if end and place.start - end < reach:  # the last change is in sight
            above = result[max(at - reach, 0) : at]
            around, start = above + text[place.start : place.end + reach], len(above)
            if old in doubtful and around.find(old) < start:
                return places[:index]
        if not is_plain(around, start, old, new, blocks[index].kind):
            return places[:index]
        end, growth = place.end, growth + len(new) - len(old)
        if is_crlf:
            place.strategy = "line-endings"
    return places


def _first_matches(text: str, searches: set[str], probes: Probes) -> dict[str, int]:
    if len(searches) <= _FEW:
        return {old: next_match(text, old, 0, len(text)) for old in searches}
    return dict(reversed(list(_matches(text, probes, Counter()))))


def _matches(text: str, probes: Probes, hits: Counter[str]) -> Iterator[tuple[str, int]]:
    """Each search that stands in `text` as whole lines, and where. Counts the probes' `hits`."""
    lines = text.split("\n")
    done = at = 0
    for number in compress(count(), map(probes.__contains__, lines)):
        at += len("".join(lines[done:number])) + number - done
        done, line = number, lines[number]
        hits[line] += 1
        for (inset, size), searches in probes[line].items():
            start = at - inset
            if (old := text[start : start + size]) in searches and text[start - 1 : start] in "\n":
                yield old, start
