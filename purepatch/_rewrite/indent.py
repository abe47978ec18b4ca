"""Indents a hunk's added lines for the file. Indentation is not invented.

Either all the quoted lines agree on a shift or another width, or the odd ones are slips and the
added lines are right as sent. Where both readings are possible and differ, it is unclear.
"""

from __future__ import annotations

import re
from itertools import pairwise

from .._hunk import Line
from .._text import indent_of, key_of
from .scales import agreed, indents_by_one, shift, units_of
from .unclear import Unclear

_OPENS = (
    r"(?:[:{(\[\\]|=>?|->|\b(?:do|then|else)|: [|>][-+]?|: &\w+)(?:\s+(?:#|//) .*)?$"
    r"|^<\w[^<]*(?<!/)>$|^(?:if|for|while|def|class)\b"
)
_STATEMENT = r".*[;,)\]}]|(?:[\w.]+ ?[-+*/]?=|[-\w]+:|return|import|from|raise|assert|#|//) .*|\w+"
_CONTINUES = r"[-.|&?:+*]"


class _Row:
    """A line of the hunk that is not blank."""

    def __init__(self, index: int, tag: str, line: str, real: str | None) -> None:
        self.index = index
        self.tag = tag
        self.key = key_of(line)
        self.sent = indent_of(line)
        self.real = self.sent if real is None else real  # an added line has only what was sent
        self.is_odd = self.sent != self.real


def reindented(lines: list[Line], matched: list[str], nearby: str) -> list[Line]:
    """`matched` has the file's line for each old line that is not blank."""
    indents = map(indent_of, matched)
    rows = [
        _Row(index, tag, line, None if tag == "+" else next(indents))
        for index, (tag, line) in enumerate(lines)
        if key_of(line)
    ]
    if not any(row.is_odd for row in rows):
        return lines
    moved = _reading(rows, nearby)
    if moved is None:
        raise Unclear("its indentation differs from the file's in no consistent way")
    return [
        (tag, moved[index] + line.lstrip() if index in moved else line)
        for index, (tag, line) in enumerate(lines)
    ]


def opens_block(key: str, following: str = "") -> bool:
    if key[:2] == "- " != following[:2]:  # an item of a list
        return True
    return re.search(_OPENS, key) is not None or key.count("(") > key.count(")")


def starts_definition(key: str) -> bool:
    return re.match(r"@\w|(?:async |export |pub )*(?:def|class|func|function|fn) ", key) is not None


def _reading(rows: list[_Row], nearby: str) -> dict[int, str] | None:
    """The indents of the added lines that move, by their index."""
    old, added = [r for r in rows if r.tag != "+"], [r for r in rows if r.tag == "+"]
    odd = [row for row in old if row.is_odd]
    if (moved := _one_space_off(old, odd, added, nearby)) is not None:
        return moved
    scale = agreed([(row.sent, row.real) for row in old], {row.sent for row in added}, nearby)
    scaled = None if scale is None else {row.index: scale[row.sent] for row in added}
    if len(old) == 1:
        return _after_one_line(rows, old[0], scaled, nearby)
    if scaled is None:
        return _despite_slips(rows, odd)
    if len(odd) == len(old) == 2 and not _is_a_shift(old) and _is_on_grid(rows, nearby):
        if len(old[0].sent) * len(old[1].real) != len(old[1].sent) * len(old[0].real):
            return None  # a shift and one slip would look just the same
    if len(odd) == 1 and any(row.real for row in old if not row.is_odd):
        return _despite_slips(rows, odd)  # a line in step, off the margin, shows no other width
    if len(odd) > 1 or not _is_on_grid(rows, nearby):
        return scaled
    if all(scaled[row.index] == row.sent for row in added):
        return {}
    follows = odd[0].tag == "-" and added[0].sent == odd[0].sent
    return scaled if follows or not _is_plausible_as_sent(rows, nearby) else None


def _is_a_shift(old: list[_Row]) -> bool:
    return len({len(row.real) - len(row.sent) for row in old}) == 1


def _is_on_grid(rows: list[_Row], nearby: str) -> bool:
    """Whether the hunk's indents could all be the file's."""
    if any("\t" in row.real for row in rows if row.tag != "+"):
        return not any(" " in row.sent for row in rows)
    unit = units_of(nearby)[0]
    return not any("\t" in row.sent or len(row.sent) % unit for row in rows)


def _one_space_off(
    old: list[_Row], odd: list[_Row], added: list[_Row], nearby: str
) -> dict[int, str] | None:
    """A diff's line may have lost its prefix, or have a stray space after its sign."""
    if any(" " + row.sent != row.real and row.sent != " " + row.real for row in odd):
        return None
    if any(row.real.count(" ") % 2 for row in odd) or indents_by_one(nearby):
        return None
    known = {row.real for row in old if not row.is_odd}
    strays = [row for row in added if row.sent.count(" ") % 2 and row.sent not in known]
    if not strays:
        return {}
    if len(strays) < len(added) or not _is_a_shift(odd) or odd == old:
        return None
    rule = shift(odd[0].sent, odd[0].real)
    follows = added[0].sent in {row.sent for row in odd if row.tag == "-"}
    return {row.index: rule(row.sent) or "" for row in added} if follows else None


def _after_one_line(
    rows: list[_Row], quoted: _Row, shifted: dict[int, str] | None, nearby: str
) -> dict[int, str] | None:
    """One quoted line cannot show whether the others are shifted with it. They have to."""
    first, *later = [row for row in rows if row.tag != "-"] or [quoted]
    if first.sent == quoted.real:
        return None  # the new side looks right as it is
    if not later or first.sent != quoted.sent or len(quoted.sent) > len(quoted.real):
        return shifted
    second = later[0]
    if not second.sent.startswith(quoted.real):
        # A definition after a statement may be meant for the very depth that it was sent at.
        return (
            None
            if starts_definition(second.key)
            and not (opens_block(first.key) or starts_definition(first.key))
            else shifted
        )
    as_sent = {first.index: quoted.real} if first.tag == "+" else {}
    if not opens_block(first.key, second.key):
        is_whole = re.fullmatch(_STATEMENT, first.key) and not re.match(_CONTINUES, second.key)
        return as_sent if is_whole or first.key[:2] == "- " else None
    if second.sent == quoted.real:
        return shifted
    unit = 1 if "\t" in quoted.real else units_of(nearby)[0]
    if len(second.sent) - len(quoted.real) == unit:
        return as_sent
    return shifted if len(second.sent) - len(quoted.sent) == unit else None


def _despite_slips(rows: list[_Row], odd: list[_Row]) -> dict[int, str] | None:
    """The added lines as sent, if no odd line has a bearing on them."""
    old, new = [r for r in rows if r.tag != "+"], [r for r in rows if r.tag != "-"]
    removed = [row for row in old if row.tag == "-"]
    if len(odd) > 1:  # then lines that are in step must hold each change
        if any(row.is_odd for row in removed):
            return None
        for run in (_run_of(rows, row) for row in new if row.tag == "+"):
            holds = (not row.is_odd and row.real == run[0].sent for row in _beside(rows, run))
            if all(row.tag == "+" for row in run) and not any(holds):
                return None
    moved = {}
    slip = odd[0]
    if slip is old[0] and new and new[0].tag == "+" and new[0].sent == slip.sent:
        moved[new[0].index] = slip.real  # both sides lack the indentation of their first line
    elif slip.tag == "-":
        run = _run_of(rows, slip)
        followers = [row for row in run if row.tag == "+" and row.sent == slip.sent]
        if any(row.sent == slip.sent and not row.is_odd for row in run if row.tag == "-"):
            followers = []
        if followers and (len(run) > 2 or any(r.real == slip.sent for r in _beside(rows, run))):
            return None
        moved.update((row.index, slip.real) for row in followers)
    if moved and any(
        row.sent == slip.sent and row.index not in moved
        for row in _run_of(rows, new[0])
        if row.tag == "+"
    ):
        return None
    for above, below in pairwise(new):
        kept, fresh = (above, below) if below.tag == "+" else (below, above)
        if kept.is_odd and fresh.tag == "+" and fresh.index not in moved:
            if not _keeps_its_nesting(old, kept, fresh, 1 if kept is above else -1):
                return None
    return moved


def _keeps_its_nesting(old: list[_Row], kept: _Row, fresh: _Row, side: int) -> bool:
    """Whether an added line stands to the odd line beside it as the edit shows, or as before."""
    as_sent, as_written = (len(fresh.sent) - len(indent) for indent in (kept.sent, kept.real))
    if as_sent * as_written > 0 and not (side > 0 < as_sent < as_written):
        return True
    at = old.index(kept) + side
    if 0 <= at < len(old) and not old[at].is_odd and old[at].real == fresh.sent:
        return bool(as_sent) or old[at].tag == "-"
    return side > 0 and not as_written and not opens_block(kept.key, fresh.key)


def _run_of(rows: list[_Row], member: _Row) -> list[_Row]:
    """The changed lines that stand together with `member`."""
    first = last = rows.index(member)
    while first and rows[first - 1].tag != " ":
        first -= 1
    while last + 1 < len(rows) and rows[last + 1].tag != " ":
        last += 1
    return rows[first : last + 1]


def _beside(rows: list[_Row], run: list[_Row]) -> list[_Row]:
    first, last = rows.index(run[0]), rows.index(run[-1])
    return rows[max(first - 1, 0) : first] + rows[last + 1 : last + 2]


def _is_plausible_as_sent(rows: list[_Row], nearby: str) -> bool:
    """Whether no added line would be deeper than the line above it allows."""
    new = [row for row in rows if row.tag != "-"]
    unit = 1 if "\n\t" in nearby else units_of(nearby)[0]
    return all(
        len(below.real) <= len(above.real) + unit * opens_block(above.key, below.key)
        for above, below in pairwise(new)
        if below.tag == "+"
    )
