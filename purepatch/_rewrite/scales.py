"""Finds the shifts, and the other widths, that turn a hunk's indents into the file's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from operator import sub

Scale = dict[str, str]  # the file's indent for each of the hunk's

_WIDTHS = (4, 2, 8, 3)  # of one level, the commonest first


@lru_cache(maxsize=1)  # it is slow, and one hunk may ask often or never
def levels_in(text: str) -> list[str]:
    """What `text` commonly indents a level by, the commonest first."""
    if text.count("\n\t") > text.count("\n  "):
        return ["\t"]
    depths = [*map(len, re.findall(r"\n( *)[^\s*]", "\n" + text))]
    steps = Counter(map(sub, depths[1:], depths))
    widths = sorted(_WIDTHS, key=steps.__getitem__, reverse=True)
    return [" " * width for width in widths if 3 * steps[width] >= steps[widths[0]]]


def scales(pairs: set[tuple[str, str]], wanted: set[str], nearby: str) -> list[Scale]:
    """Each scale that explains all the `pairs` and covers `wanted`, the likeliest first.

    A pair is the indent of a quoted line in the hunk, and in the file. `nearby` is the file there.
    """
    known = dict(pairs)
    indents, pair = wanted | known.keys(), min(pairs)
    shift = _shifted(indents, *pair)
    if pairs == shift.items() and wanted <= known.keys():  # any other scale would give the same
        return [shift]
    levels = ["\t"] if "\t" in "".join(known.values()) else levels_in(nearby)
    # Each indent is a number of levels, plus at most the space before a comment's star.
    widths = [width for width in _WIDTHS if all(len(x) % width < 2 for x in indents)]
    if "\t" in "".join(indents):
        sizes = [(len(level), level) for level in levels if level != "\t"]
        tried = [*_resized(indents, pair, sizes), shift]
    elif levels == ["\t"]:  # spaces that are left over line something up
        tried = [*_resized(indents, pair, product(_WIDTHS, levels)), shift]
    elif not pairs <= shift.items():  # a step of 8 is likelier two levels
        tried = [*_resized(indents, pair, product([x for x in widths if x != 8], levels))]
    elif pair[0] == pair[1]:
        tried = [shift]
    else:  # 2 spaces for 4 may be a shift, or else half the width
        widths = [width for width in widths if min(indents) + " " * width in indents]
        tried = [shift, *_resized(indents, pair, product(widths, levels))]
    return [scale for scale in tried if pairs <= scale.items() and wanted <= scale.keys()]


def _shifted(indents: set[str], sent: str, real: str) -> Scale:
    """Each indent gains, or loses, the prefix that turns `sent` into `real`."""
    if real.endswith(sent):
        prefix = real.removesuffix(sent)
        fits_tabs = " " not in prefix or "\t" in real  # spaces do not go before a tab
        return {each: prefix + each for each in indents if fits_tabs or "\t" not in each}
    surplus = sent.removesuffix(real)
    return {each: each.removeprefix(surplus) for each in indents if each.startswith(surplus)}


def _resized(
    indents: set[str], pair: tuple[str, str], sizes: Iterable[tuple[int, str]]
) -> Iterator[Scale]:
    """A scale for each size: `(2, "\\t")` makes a tab of every two columns.

    Each adds the shift that `pair` calls for. Those that need none come first.
    """
    sent, real = pair
    ways = [(w, level, real.count(level) - len(sent.expandtabs(w)) // w) for w, level in sizes]
    for width, level, shift in sorted(ways, key=lambda way: way[2] != 0):
        scale = {}
        for each in indents:
            count, alignment = divmod(len(each.expandtabs(width)), width)
            if count + shift >= 0:
                scale[each] = level * (count + shift) + " " * alignment
        yield scale
