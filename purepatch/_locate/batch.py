"""A shortcut for many exact blocks in the file's order: one or two passes over the text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import compress, count

from .._hunk import Hunk, Place, spliced
from .exact import is_plain

# For a line: how far into a search it starts and how long that is, and the searches of that shape.
Probes = dict[str, dict[tuple[int, int], set[str]]]
_FEW = 30  # searches, which cost less than a pass


def at_once(text: str, blocks: list[Hunk], max_fuzz: int) -> list[Place]:
    """Places blocks up to the first that would not match just once, after those before it."""
    is_crlf = bool(max_fuzz) and "\r" in text and text.count("\r\n") == text.count("\n")
    sides: list[tuple[str, str]] = []
    lines: list[str] = []
    probes: Probes = {}
    for block in blocks:
        old, new = block.removed, block.added
        if block.address.line is not None or block.replace_all or block.readings or old == new:
            break
        if old[-1:] != "\n" or new[-1:] not in "\n" or "\r" in old + new or "\ufeff" in old + new:
            break
        if is_crlf:
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
        line = max(old.split("\n"), key=len)  # so it first occurs as a whole line
        probes.setdefault(line, {}).setdefault((old.find(line), len(old)), set()).add(old)
        sides.append((old, new))
        lines.append(line)

    found: dict[str, int] = {}
    hits: Counter[str] = Counter()
    for old, at in _matches(text, probes, hits):
        found[old] = -1 if old in found else at
    places: list[Place] = []
    end = line_number = 0
    for old, new in sides:
        if (at := found.get(old, -1)) < end:
            break
        line_number += text.count("\n", end, at)
        end = at + len(old)
        places.append(Place(at, end, new, line_number, 0))
        line_number += new.count("\n")

    # At a block's turn, the text is the result up to that block and the original from there on.
    result = spliced(text, places)
    hits.update(filter(probes.__contains__, "".join(place.text for place in places).split("\n")))
    # A block can match again only if its line stands, or is written, somewhere else.
    doubtful = {
        old
        for (old, new), line in zip(sides, lines, strict=True)
        if hits[line] > 1 + new.split("\n").count(line)
    }
    first = {old: result.find(old) for old in doubtful} if len(doubtful) <= _FEW else {}
    for old, at in _matches(result, probes, hits) if len(doubtful) > _FEW else ():
        first.setdefault(old, at)
    growth = 0
    for index, (place, (old, new)) in enumerate(zip(places, sides, strict=False)):
        at, reach = place.start + growth, 2 * max(len(old), len(new))
        above = result[max(at - reach, 0) : at]
        around = above + text[place.start : place.end + reach]
        if 0 <= first.get(old, at) <= at - len(old) or around.find(old) < len(above):
            return places[:index]
        if not is_plain(
            around, blocks[index], len(above), Place(len(above), len(above) + len(old), new, 0, 0)
        ):
            return places[:index]
        growth += len(new) - len(old)
        if is_crlf:
            place.strategy = "line-endings"
    return places


def _matches(text: str, probes: Probes, hits: Counter[str]) -> Iterator[tuple[str, int]]:
    """Each search that stands in `text` as whole lines, and where. Counts the probes' `hits`."""
    lines = text.split("\n")
    done = at = 0
    for number in compress(count(), map(probes.__contains__, lines)):
        at += sum(map(len, lines[done:number])) + number - done
        done = number
        hits[lines[number]] += 1
        for (inset, size), searches in probes[lines[number]].items():
            start = at - inset
            if (old := text[start : start + size]) in searches and text[start - 1 : start] in "\n":
                yield old, start
