"""What a careful reader could go by in placing a hunk, and whether a cut has changed that."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

Row = tuple[str, int]  # a path, and a line's index in the file before the cut
Rows = Mapping[str, Sequence[tuple[int, str]]]  # each file's lines, with those indexes
Site = frozenset[Row]

_FORGIVEN = re.compile("[\\s\\\\'\"\u2010-\u2015\u2018-\u201f\u2212\ufeff-]")
GUTTER = re.compile(r"^\s*\d+(\t|:\w+\||\s*[|:\u2192])")


@lru_cache(1 << 16)
def gist(text: str) -> str:
    """Without all that some patcher forgives: space, typography, escapes and a line number."""
    plain = unicodedata.normalize("NFC", html.unescape(GUTTER.sub("", text)))
    return _FORGIVEN.sub("", plain)


def sites(quoted: Sequence[str], files: Rows) -> list[Site]:
    """Where at least half of the lines stand in order, or all of them as a part of the text."""
    wanted = [key for key in map(gist, quoted) if key]
    places = defaultdict(list)
    for at, key in enumerate(wanted):
        places[key].append(at)
    found: list[Site] = []
    for path, rows in files.items() if wanted else ():
        solid = [(index, key) for index, line in rows if (key := gist(line))]
        diagonals = defaultdict(set)
        for at, (index, key) in enumerate(solid):
            for place in places.get(key, ()):
                diagonals[at - place].add((path, index))
        found += [frozenset(site) for site in diagonals.values() if 2 * len(site) >= len(wanted)]
        text, whole = "".join(key for _, key in solid), "".join(wanted)
        if whole in text:
            owners = [index for index, key in solid for _ in key]
            for match in re.finditer(f"(?={re.escape(whole)})", text):
                inside = owners[match.start() : match.start() + len(whole)]
                found.append(frozenset((path, index) for index in inside))
    return list(dict.fromkeys(found))


def counts(quoted: Sequence[str], files: Rows) -> tuple[int, ...]:
    """How often the lines occur: as text, as whole lines whatever they end in, and loosely."""
    keys: tuple[Callable[[str], str], ...] = (str, lambda line: f"\0{line.rstrip()}\n", gist)
    totals = []
    for key in keys:
        wanted = "".join(map(key, quoted))
        texts = ("".join(key(line) for _, line in rows) for rows in files.values())
        totals.append(sum(f"{text}\n".count(wanted) for text in texts) if wanted else 0)
    return tuple(totals)


def scope(site: Site, files: Rows) -> set[Row]:
    """The lines that open the blocks around a site, which a heading or an anchor may name."""
    path, first = min(site)
    depth, found = None, set()
    for index, line in reversed([row for row in files[path] if row[0] <= first]):
        indent = len(line) - len(line.lstrip())
        if line.strip() and (depth is None or indent < depth or line[0] in "[#"):
            found.add((path, index))
            depth = indent
            if line[0] in "[#":
                break
        elif depth == 0 and line[0].isalpha() and len(found) == 1:
            found.add((path, index))  # git's own idea of a heading
    return found


def traits(data: bytes) -> tuple[bool, ...]:
    """What a patcher may learn from anywhere in a file."""
    breaks, crlfs = data.count(b"\n"), data.count(b"\r\n")
    return (
        bool(data.strip()),
        data.startswith(b"\xef\xbb\xbf"),
        data.endswith(b"\n"),
        crlfs > 0,
        crlfs == breaks > 0,
        2 * crlfs > breaks,
        data.decode(errors="replace").encode() == data,
    )
