"""Finds the one shift, or other width, on which all of a hunk's quoted lines agree."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from math import gcd

Rule = Callable[[str], "str | None"]

_UNITS = (4, 2, 8, 3)


def agreed(pairs: list[tuple[str, str]], wanted: set[str], nearby: str) -> dict[str, str] | None:
    """The file's indent for each of `wanted`, or None if no one rule explains all the `pairs`.

    Each pair is the indent of a line in the hunk and in the file. `nearby` is the file around them.
    """
    known = dict(pairs)
    if any(known[sent] != found for sent, found in pairs):
        return None
    for rule in _rules(known, wanted - known.keys(), nearby):
        if all(rule(sent) == found for sent, found in known.items()):
            mapped = {sent: known[sent] if sent in known else rule(sent) for sent in wanted}
            usable = {sent: found for sent, found in mapped.items() if found is not None}
            return usable if len(usable) == len(wanted) else None
    return None


def _rules(known: dict[str, str], unknown: set[str], nearby: str) -> Iterator[Rule]:
    """Ways to map an indent, the likeliest first."""
    sent, found = min(known.items(), key=lambda pair: len(pair[0]))
    indents = known.keys() | unknown
    hunk_tabs = any("\t" in indent for indent in indents)
    file_tabs = any("\t" in indent for indent in known.values())
    if not any(known.values()):
        file_tabs = nearby.count("\n\t") > nearby.count("\n  ")
    widths = sorted({len(indent) for indent in indents})
    step = min((b - a for a, b in pairwise(widths) if b - a > 1), default=0)

    if hunk_tabs != file_tabs:
        likely = units_of(nearby)[0] if hunk_tabs and unknown else step
        unshifted = [u for u in _UNITS if found and _width(sent, u) == _width(found, u)]
        # A step finer than the width that explains the lines is alignment, not a level.
        first = [unit for unit in unshifted if hunk_tabs or unit >= step]
        for unit in [*first, *([likely] if likely in _UNITS else []), *unshifted, *_UNITS]:
            yield _levels(sent, found, unit, unit, file_tabs)
    elif not hunk_tabs and len(known) == 1 and unknown and step in _UNITS:
        # One depth fits both a shift and another width: the file's own step tells which.
        unit = units_of(nearby)[0]
        if len(sent) * unit == len(found) * step != 0:
            yield _levels(sent, found, step, unit, False)
    yield shift(sent, found)
    if hunk_tabs and file_tabs:
        for unit in _UNITS:
            yield _levels(sent, found, unit, unit, True)
    elif not hunk_tabs and not file_tabs:
        for hunk_unit, file_unit in product(_UNITS, units_of(nearby)):
            if _is_shown(hunk_unit, file_unit, known, unknown):
                yield _levels(sent, found, hunk_unit, file_unit, False)


def _is_shown(hunk_unit: int, file_unit: int, known: dict[str, str], unknown: set[str]) -> bool:
    """Whether the hunk indents by `hunk_unit`, rather than nesting its lines otherwise."""
    first = min(map(len, known))
    steps = {len(indent) - first for indent in known.keys() | unknown}
    is_unshifted = all(
        len(sent) * file_unit == len(found) * hunk_unit for sent, found in known.items()
    )
    if hunk_unit == 8 or any((len(indent) - first) % hunk_unit for indent in unknown):
        return False
    if is_unshifted:
        return not unknown or len(known.keys() - {""}) > 1 or hunk_unit == gcd(first, *steps)
    return hunk_unit in steps


def shift(sent: str, found: str) -> Rule:
    """Every line gains, or loses, the same prefix."""
    if found.endswith(sent):
        prefix = found[: len(found) - len(sent)]
        return lambda indent: prefix + indent
    surplus = sent[: len(sent) - len(found)]
    return lambda indent: indent[len(surplus) :] if indent.startswith(surplus) else None


def _levels(sent: str, found: str, hunk_unit: int, file_unit: int, tabs: bool) -> Rule:
    """Each level of `hunk_unit` columns away from `sent` is `file_unit` away from `found`."""

    def rule(indent: str) -> str | None:
        levels, alignment = divmod(_width(indent, hunk_unit) - _width(sent, hunk_unit), hunk_unit)
        width = _width(found, file_unit) + levels * file_unit + alignment
        if width < 0:
            return None
        return "\t" * (width // file_unit) + " " * (width % file_unit) if tabs else " " * width

    return rule


def _width(indent: str, tab: int) -> int:
    return len(indent.expandtabs(tab))


def indents_by_one(text: str) -> bool:
    steps = _steps(text)
    return steps[1] > max(steps[unit] for unit in _UNITS)


def units_of(text: str) -> list[int]:
    """The steps by which `text` commonly indents, the commonest first."""
    steps = _steps(text)
    units = sorted(_UNITS, key=steps.__getitem__, reverse=True)
    return [unit for unit in units if 3 * steps[unit] >= steps[units[0]]]


def _steps(text: str) -> Counter[int]:
    return Counter(b - a for a, b in pairwise(map(len, re.findall(r"\n( *)[^\s*]", "\n" + text))))
