"""Finds the one shift, or other width, on which all of a hunk's quoted lines agree."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from math import gcd

Rule = Callable[[str], "str | None"]

_UNITS = (4, 2, 8, 3)
_HUNK_UNITS = (4, 2, 3)  # a step of 8 in a hunk is likelier two levels


def agreed(pairs: list[tuple[str, str]], wanted: set[str], nearby: str) -> dict[str, str] | None:
    """The file's indent for each of `wanted`, or None if no one rule explains all the `pairs`.

    Each pair is the indent of a line in the hunk and in the file. `nearby` is the file around them.
    """
    known = dict(pairs)
    if len(known) < len(set(pairs)):
        return None
    for rule in _rules(known, wanted - known.keys(), nearby):
        if [*map(rule, known)] == [*known.values()]:
            mapped = {sent: found for sent in wanted if (found := rule(sent)) is not None}
            return mapped if len(mapped) == len(wanted) else None
    return None


def _rules(known: dict[str, str], unknown: set[str], nearby: str) -> Iterator[Rule]:
    """Ways to map an indent, the likeliest first."""
    sent = min(known, key=len)
    found, reals = known[sent], "".join(known.values())
    hunk_tabs = "\t" in "".join([*known, *unknown])
    file_tabs = "\t" in reals if reals else _uses_tabs(nearby)
    if hunk_tabs != file_tabs:
        step = _step([*known, *unknown])
        likely = _units_of(nearby)[0] if hunk_tabs and unknown else step
        unshifted = [u for u in _UNITS if found and _width(sent, u) == _width(found, u)]
        # A step finer than the width that explains the lines is alignment, not a level.
        first = [unit for unit in unshifted if hunk_tabs or unit >= step]
        for unit in [*first, *{likely}.intersection(_UNITS), *unshifted, *_UNITS]:
            yield _levels(sent, found, unit, unit, file_tabs)
    elif sent and unknown and len(known) == 1 and not hunk_tabs:
        # One depth fits both a shift and another width: the file's own step tells which.
        step, unit = _step([sent, *unknown]), _units_of(nearby)[0]
        if step in _UNITS and len(sent) * unit == len(found) * step:
            yield _levels(sent, found, step, unit, False)
    yield _shift(sent, found)
    if not (hunk_tabs or file_tabs):
        for hunk_unit, file_unit in product(_HUNK_UNITS, _units_of(nearby)):
            if _is_shown(hunk_unit, file_unit, known, unknown):
                yield _levels(sent, found, hunk_unit, file_unit, False)


def _step(indents: list[str]) -> int:
    """The least difference between the indents, but for single spaces."""
    widths = sorted(map(len, indents))
    return min((b - a for a, b in pairwise(widths) if b - a > 1), default=0)


def _is_shown(hunk_unit: int, file_unit: int, known: dict[str, str], unknown: set[str]) -> bool:
    """Whether the hunk indents by `hunk_unit`, rather than nesting its lines otherwise."""
    first = min(map(len, known))
    steps = {len(indent) - first for indent in known.keys() | unknown}
    is_unshifted = all(
        len(sent) * file_unit == len(found) * hunk_unit for sent, found in known.items()
    )
    if any((len(indent) - first) % hunk_unit for indent in unknown):
        return False
    if is_unshifted:
        return not unknown or len(known.keys() - {""}) > 1 or hunk_unit == gcd(first, *steps)
    return hunk_unit in steps


def _shift(sent: str, found: str) -> Rule:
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


def _uses_tabs(text: str) -> bool:
    return text.count("\n\t") > text.count("\n  ")


def unit_of(text: str) -> int:
    """How many characters `text` indents a level by."""
    return 1 if _uses_tabs(text) else _units_of(text)[0]


def _units_of(text: str) -> list[int]:
    """The steps by which `text` commonly indents, the commonest first."""
    widths = map(len, re.findall(r"\n( *)[^\s*]", "\n" + text))
    steps = Counter(b - a for a, b in pairwise(widths))
    units = sorted(_UNITS, key=steps.__getitem__, reverse=True)
    return [unit for unit in units if 3 * steps[unit] >= steps[units[0]]]
