"""What a careful reader can tell from a file and one hunk. It judges draws; it places nothing.

The generator knows where the hunk was meant. The question here is whether the evidence says so
too: plainly (`apply`), not for certain (`either`), or not at all, which makes the draw unfair.
A hunk has one run of changed lines. Blank lines are no evidence.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent
from typing import Literal

from . import fairness
from .editing import is_comment
from .family import require
from .hunks import Hunk, indentation

Verdict = Literal["apply", "either"]
# How far the whitespace of a place is from the hunk's.
EXACT, TRAILING, SHIFTED, RAGGED = range(4)
_LONGEST_SKIP = 4
_WORD = re.compile(r"\w")
_LABEL = re.compile(r"""\s*(\[|#|-?\s*["']?(name|id|uses)\b)""")


@dataclass(frozen=True)
class Fit:
    """A place that has the lines to remove or, for an insertion, some of the context."""

    start: int  # of the first quoted line, were none skipped
    found: frozenset[int]  # the rows of context that stand there
    missing: frozenset[int]
    slips: int  # context lines that are missing, and runs of the file's lines that were skipped
    spacing: int

    @property
    def rank(self) -> tuple[int, int]:
        return self.slips, self.spacing

    @property
    def exact(self) -> bool:
        return self.rank == (0, EXACT)


@dataclass(frozen=True)
class Address:
    """What a hunk says of its place."""

    start: int | None = None  # from its line number
    heading: int | None = None  # the index of the line that its heading or anchor quotes


@lru_cache(maxsize=1 << 16)
def gist(line: str) -> str:
    return fairness.loosely([line])


def is_wordy(line: str) -> bool:
    return bool(_WORD.search(line))


def fits(hunk: Hunk, lines: Sequence[str]) -> list[Fit]:
    leading, trailing = hunk.margins
    rows = [(row, gist(line)) for row, (_, line) in enumerate(hunk.rows) if gist(line)]
    above = tuple(entry for entry in reversed(rows) if entry[0] < leading)
    below = tuple(entry for entry in rows if entry[0] >= len(hunk.rows) - trailing)
    removed = tuple(text for row, text in rows if hunk.rows[row][0] == "-")
    where = [at for at, line in enumerate(lines) if gist(line)]
    texts = tuple(gist(lines[at]) for at in where)
    context = frozenset(row for row, _ in above + below)
    quoted, reach = {text for _, text in above + below}, len(context) * (_LONGEST_SKIP + 1)

    result = []
    for at in range(len(texts) + 1):
        end = at + len(removed)
        if texts[at:end] != removed:
            continue
        if not removed and quoted.isdisjoint(texts[max(0, at - 2) : at + 2]):
            continue
        up = _follow(above, texts[max(0, at - reach) : at][::-1])
        down = _follow(below, texts[end : end + reach])
        slips, missing = up[0] + down[0], frozenset(up[1] + down[1])
        if removed:
            start = where[at] - leading
        elif above:
            start = (where[at - 1] if at else -1) - above[0][0]
        else:
            start = (where[at] if at < len(where) else len(lines)) - below[0][0]
            start += len(hunk.signed("+"))
        there = lines[max(0, start) : start + len(hunk.old)]
        spacing = RAGGED if slips else _spacing(hunk.old, there)
        result.append(Fit(start, context - missing, missing, slips, spacing))
    return result


def twins(hunk: Hunk, start: int, lines: Sequence[str]) -> list[Fit]:
    """The places, apart from `start`, that could be taken for the hunk's."""
    fewest = 1 if hunk.signed("-") else 2
    return [
        fit
        for fit in fits(hunk, lines)
        if abs(fit.start - start) >= len(hunk.old)
        and fit.slips <= 2
        and _wordy(hunk, fit.found) >= fewest
    ]


def verdict(sent: Hunk, meant: Hunk, lines: Sequence[str], address: Address) -> Verdict:
    """Raises Unfair if the evidence is better for another place than for the one meant."""
    start = meant.start + meant.margins[0] - sent.margins[0]
    places = fits(sent, lines)
    target = next((fit for fit in places if fit.start == start), None)
    require(target is not None and (target.exact or not fairness.places(sent.new, lines)))
    assert target is not None
    rivals = [fit for fit in places if fit is not target]
    # An exact match at the stated line is taken at its word.
    require(not any(fit.exact and fit.start == address.start for fit in rivals))
    if address.start == meant.start:
        outdone = any(_outdoes(fit, target) for fit in rivals)
        return "either" if target.slips and (outdone or not _holds(sent, target)) else "apply"

    sure = not target.slips or (
        _holds(sent, target)
        and not any(names_the_place(sent, row) for row in target.missing)
        and all(abs(at - start) < len(meant.old) for at in outlines(sent, lines))
    )
    if address.start is not None:
        require(not fairness.places(sent.new, lines))
        at_number = [fit for fit in rivals if fit.start == address.start and fit.slips <= 2]
        require(all(fit.slips for fit in at_number))
        sure &= not at_number and address.start not in outlines(sent, lines)
    for rival in rivals:
        if address.heading is not None and not _is_under(address.heading, sent, rival, lines):
            sure &= not _outdoes(rival, target)
        else:
            sure &= _beats(sent, target, rival, address.start)
    return "apply" if sure else "either"


def could_be_meant(sent: Hunk, meant: Hunk, *, at_its_line: bool) -> bool:
    """Whether a fault in the context could as well be a part of the change that was sent badly.

    It could if a quoted line that the file lacks touches an added line, or uses a word that the
    hunk introduces; if the line of code beside the change is skipped; or if the first quoted line,
    which may name the place, is lost and no number makes up for it.
    """
    rows = [(sign, line) for sign, line in sent.rows if gist(line)]
    there = {gist(line) for line in meant.old}
    introduced = _words(sent.signed("+")) - _words(meant.old)
    for at, (sign, line) in enumerate(rows):
        if sign == " " and gist(line) not in there:
            touches = any(other == "+" for other, _ in rows[max(0, at - 1) : at + 2])
            if touches or _words([line]) & introduced or (at == 0 and not at_its_line):
                return True
    quoted = {gist(line) for line in sent.old}
    return any(
        gist(near) not in quoted and not is_comment(near) and gist(said) in there
        for (_, near), (_, said) in zip(neighbours(meant), neighbours(sent), strict=True)
        if near and said
    )


def _words(lines: Sequence[str]) -> set[str]:
    return set(re.findall(r"\w+", "".join(lines)))


def neighbours(hunk: Hunk) -> list[tuple[int, str]]:
    """The nearest line with text above the change, and that below, each with its distance."""
    leading, trailing = hunk.margins
    sides = hunk.old[:leading][::-1], hunk.old[len(hunk.old) - trailing :]
    return [next((each for each in enumerate(side) if gist(each[1])), (0, "")) for side in sides]


def has_no_place(sent: Hunk, lines: Sequence[str], address: Address, *, made: bool) -> bool:
    """The hunk's own place has changed, or holds its result. Does that outweigh every twin?"""
    context = [line for line in sent.signed(" ") if is_wordy(line)]
    others = [fit for fit in fits(sent, lines) if fit.start != sent.start]
    if not made and fairness.places(sent.new, lines):
        return False
    if any(fit.start == address.start and not fit.missing for fit in others):
        return False
    if address.start == sent.start:
        return len(context) + made >= 2
    if address.heading is not None:  # an anchor rules out what comes before it
        others = [fit for fit in others if fit.start + len(sent.old) > address.heading]
    return len(context) + made >= 2 and all(
        _wordy(sent, fit.missing) or (made and not fit.exact) for fit in others
    )


def outlines(hunk: Hunk, lines: Sequence[str]) -> list[int]:
    """Where the context of both sides stands, around about as many lines as the hunk has there."""
    leading, trailing = hunk.margins
    if not (leading and trailing):
        return []
    texts, old = [gist(line) for line in lines], [gist(line) for line in hunk.old]
    gaps = range(len(old) - leading - trailing + 3)
    return [
        at
        for at in fairness.exact_starts(old[:leading], texts)
        if any(texts[at + leading + gap :][:trailing] == old[-trailing:] for gap in gaps)
    ]


def opens(line: str, changed: str) -> bool:
    """Whether `line`, standing above `changed`, may open the block or entry that holds it."""
    return len(indentation(line)) < len(indentation(changed)) or bool(_LABEL.match(line))


def names_the_place(hunk: Hunk, row: int) -> bool:
    leading = hunk.margins[0]
    return row < leading and opens(hunk.rows[row][1], hunk.rows[leading][1])


def block_end(heading: int, lines: Sequence[str]) -> int:
    """Where the block or `[section]` that this line opens ends."""
    depth, is_section = len(indentation(lines[heading])), lines[heading].startswith("[")
    for at in range(heading + 1, len(lines)):
        line = lines[at]
        if at == heading + 1 and line.strip() == "{":
            continue
        if line.startswith("[") if is_section else gist(line) and len(indentation(line)) <= depth:
            return at
    return len(lines)


def opens_a_block(at: int, lines: Sequence[str]) -> bool:
    """Whether deeper lines follow, perhaps after a brace on a line of its own."""
    return any(map(gist, lines[at + 1 : block_end(at, lines)]))


def _is_under(heading: int, hunk: Hunk, fit: Fit, lines: Sequence[str]) -> bool:
    # git names the block in which a hunk starts, and a model the one that it changes.
    return heading < fit.start + hunk.margins[0] + 1 and fit.start <= block_end(heading, lines)


@lru_cache(maxsize=1 << 16)
def _follow(
    context: tuple[tuple[int, str], ...], texts: tuple[str, ...]
) -> tuple[int, tuple[int, ...]]:
    """Outward from the change: the fewest slips that explain the context, and the rows missed."""
    if not context:
        return 0, ()
    (row, text), rest = context[0], context[1:]
    if not any(quoted in texts for _, quoted in context):
        return len(context), tuple(row for row, _ in context)
    ways = []
    for skipped, line in enumerate(texts[: _LONGEST_SKIP + 1]):
        if line == text:
            slips, missed = _follow(rest, texts[skipped + 1 :])
            ways.append((slips + bool(skipped), missed))
    for passed in (1, 0):  # the line has changed, or is gone
        slips, missed = _follow(rest, texts[passed:])
        ways.append((slips + 1, (row, *missed)))
    return min(ways, key=lambda way: (way[0], len(way[1])))


def _spacing(quoted: Sequence[str], there: Sequence[str]) -> int:
    if list(quoted) == list(there):
        return EXACT
    one, other = ("\n".join(line.rstrip() for line in side) for side in (quoted, there))
    return TRAILING if one == other else SHIFTED if dedent(one) == dedent(other) else RAGGED


def _wordy(hunk: Hunk, rows: frozenset[int]) -> int:
    return sum(is_wordy(hunk.rows[row][1]) for row in rows)


def _holds(hunk: Hunk, fit: Fit) -> bool:
    """Enough of a stale hunk is there to go by."""
    leading, trailing = hunk.margins
    if not hunk.signed("-"):
        last = len(hunk.rows) - trailing
        above = [row for row in fit.found | fit.missing if row < leading]
        below = [row for row in fit.found | fit.missing if row >= last]
        if not (above and below and {max(above), min(below)} <= fit.found):
            return False
    fewest = 1 if any(map(is_wordy, hunk.signed("-"))) else 2
    return _wordy(hunk, fit.found) >= fewest and len(fit.found) > len(fit.missing)


def _outdoes(rival: Fit, target: Fit) -> bool:
    return rival.rank < target.rank or len(rival.missing) < len(target.missing)


def _beats(hunk: Hunk, target: Fit, rival: Fit, stated: int | None) -> bool:
    """Whether the target is plainly the better place. Raises Unfair if the rival is."""
    near, far = (0, 0) if stated is None else (abs(f.start - stated) for f in (target, rival))
    if _outdoes(rival, target):
        # Only a number that is nearly right can stand against better text.
        require(stated is not None and not target.slips and near <= 2 and far >= 4 * near + 4)
        return False
    if rival.rank == target.rank:
        require(near < far or (stated is None and not target.exact))
        return target.exact and far >= 3 * near
    if not rival.slips:
        return target.exact and near <= far
    return not target.slips or _wordy(hunk, rival.missing - target.missing) > 0
