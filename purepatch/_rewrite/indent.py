"""Indents a hunk's added lines for the file. Indentation is not invented.

If all the quoted lines agree on a shift or another width, the added lines follow it. Otherwise
each change goes by the lines that it replaces or touches. Two readings that both nest properly
make it unclear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from .._hunk import Line
from .._outline import closes_block, needs_body, opens_block, starts_definition
from .._text import compiled, indent_of, key_of
from . import Unclear
from .scales import agreed, unit_of

_STATEMENT = (
    r".*[;,)\]}'\"]|(?:[\w.]+ ?[-+*/]?=|[-\w]+:|return|import|from|raise|assert|#|//) .*|\w+"
)
_CONTINUES = r"[-.|&?:+*]"
# Strings that may span lines, and what may hide their quotes: other strings, and comments.
_STRING = (
    r"(?s)(\"\"\"|'''|`|\")(?:\\.|.)*?(?:\1|(\Z))|<<-?['\"]?([A-Z_]+)\b.*?\n\3\b"
    r"|'(?:\\.|[^'\n])*'|(?:#(?!\")|//|(?<![^\n])(?:/\*|\* ))[^\n]*"
)

Indents = dict[int, str]  # of added lines, by their indexes in the hunk


class _Row:
    """A line of the hunk that is not blank: its indent as it was `sent`, and its `real` one."""

    __slots__ = ("index", "key", "pad", "real", "sent", "tag")

    def __init__(self, index: int, tag: str, key: str, sent: str, real: str) -> None:
        self.index = index
        self.tag = tag
        self.key = key
        self.sent = sent
        self.real = real  # an added line has only what was sent
        self.pad = ""  # the space that lines up a comment's star, and is no part of its depth

    @property
    def is_odd(self) -> bool:
        return self.sent != self.real


def reindented(lines: list[Line], matched: list[str], nearby: str) -> list[Line]:
    """`matched` has the file's line for each old line that is not blank."""
    rows: list[_Row] = []
    old: list[_Row] = []
    added: list[_Row] = []
    for index, (tag, line) in enumerate(lines):
        if key := key_of(line):
            sent = indent_of(line)
            if tag == "+":
                added.append(row := _Row(index, tag, key, sent, sent))
            else:
                old.append(row := _Row(index, tag, key, sent, indent_of(matched[len(old)])))
            rows.append(row)
    if "*" in [row.key[0] for row in rows]:
        _unpad_stars(rows, "*/" in nearby)
    odd = [row for row in old if row.sent != row.real]
    if _renests_context(rows, old, nearby):
        raise Unclear(
            "the context below a change is shown at a new indentation; send it as changed lines"
        )
    moved = _reading(rows, old, odd, added, nearby) if added and odd else {}
    if moved is None or _sinks(rows, moved):
        raise Unclear("its indentation differs from the file's in no consistent way")
    if any(moved.get(row.index, row.sent) != row.sent for row in _in_new_strings(added)):
        raise Unclear("its indentation differs from the file's, and to move it changes a string")
    lines = list(lines)
    if ("+", " \n") in lines and any(" " + moved.get(r.index, r.sent) == r.sent for r in added):
        # Each plus had a stray space after it, and so had those of the blank lines.
        lines = [("+", "\n") if line == ("+", " \n") else line for line in lines]
    for row in added:
        indent = moved.get(row.index, row.sent) + row.pad
        lines[row.index] = ("+", indent + lines[row.index][1].lstrip())
    return lines


def _unpad_stars(rows: list[_Row], has_comments: bool) -> None:
    """Moves the space before the star of each line in a block comment from its indent to `pad`."""
    is_padded = False  # the last star was
    in_comment = dict.fromkeys("-+ ", False)  # for the next line that has each tag
    for row in rows:
        is_star = row.key[:2] in ("*", "* ", "*/")
        is_star &= in_comment[row.tag] or (has_comments and row.real.count(" ") % 2 == 1)
        if is_star and (is_padded := row.real[-1:] == " " or (row.tag == "+" and is_padded)):
            row.pad = " "
            row.sent, row.real = row.sent.removesuffix(" "), row.real.removesuffix(" ")
        tags = "-+ " if row.tag == " " else row.tag + " "
        in_comment |= dict.fromkeys(tags, is_star or row.key[:2] == "/*")


def _renests_context(rows: list[_Row], old: list[_Row], nearby: str) -> bool:
    """Whether the hunk adds or removes a block's opening line, and only shows the body moved."""
    if len({len(row.real) - len(row.sent) for row in old}) == 1:
        return False
    shift_above = opened = 0
    for row in rows:
        shift = len(row.real) - len(row.sent)
        if row.tag == " " and row.is_odd and opened * (shift - shift_above) < -1:
            is_flattened = len({each.real for each in old}) != len({each.sent for each in old})
            return is_flattened or _by_scale(old, [], nearby) is None
        sign = {"+": 1, "-": -1}.get(row.tag)
        opened = opened + sign * (opens_block(row.key) - closes_block(row.key)) if sign else 0
        shift_above = shift_above if row.tag == "+" else shift
    return False


def _sinks(rows: list[_Row], moved: Indents) -> bool:
    """Whether lines that were sent at the file's depth already would be moved deeper still.

    That depth is shown by the lines around them, or by the line that they replace.
    """
    end = 0
    for _, group in groupby(rows, lambda row: row.tag == " "):
        run = list(group)
        above, end = rows[end - 1] if end else None, end + len(run)
        added = [row for row in run if row.tag == "+"]
        if not added or (first := added[0]).sent >= (depth := moved.get(first.index, "")):
            continue
        closes = closes_block(first.key)
        if run[0] is first:
            # A line that closes a block is too deep even if it is level with the block's last one.
            if above and len(depth) + (closes and not closes_block(above.key)) > len(above.real):
                if _is_level(rows, above, first, rows[end : end + 1]):
                    return True
        elif first.sent == run[0].real and closes == closes_block(run[0].key):
            if min(row.sent for row in added) == min(row.real for row in run if row.tag == "-"):
                if closes or not above or depth != above.real:
                    return True
    return False


def _is_level(rows: list[_Row], above: _Row, first: _Row, below: list[_Row]) -> bool:
    """Whether an inserted line has a quoted one's depth in the file, and no cause to be deeper."""
    level = [row for row in rows if row.tag != "+" and row.real == first.sent]
    is_beside = any(row in level and not closes_block(row.key) for row in below)
    if is_beside and above.real < first.sent:
        return True  # it starts a body that is there
    if not level or opens_block(above.key, first.key):
        return False
    if re.match(_CONTINUES, first.key):  # unless it is one more item of a list, or link of a chain
        return any(row.key[0] == first.key[0] for row in level)
    ends_block = any(row.real < above.real for row in below)
    return is_beside or ends_block or bool(re.fullmatch(_STATEMENT, above.key))


def _in_new_strings(added: list[_Row]) -> list[_Row]:
    """The lines that start inside a string which the hunk adds, other than a docstring."""
    text, inside = "\n".join([row.key for row in added]), []
    for found in compiled(_STRING).finditer(text) if len(added) > 1 else ():
        if (size := found[0].count("\n")) and found[2] is None:
            first = text.count("\n", 0, found.start())
            if not added[first].key.lstrip("r").startswith(('"""', "'''")):
                inside += added[first + 1 : first + 1 + size]
    return inside


def _reading(
    rows: list[_Row], old: list[_Row], odd: list[_Row], added: list[_Row], nearby: str
) -> Indents | None:
    """The indents of the `added` rows, or None if they are in doubt."""
    # A diff's line may have lost its prefix, or have a stray space after its sign.
    if all(" " + row.sent == row.real or row.sent == " " + row.real for row in odd):
        if any(row.real.count(" ") % 2 == 0 for row in odd):
            return _run_by_run(rows, nearby)
    if _has_file_depth(old, added):
        return None
    if len(old) == 1:
        return _after_one_line(rows, old[0], nearby)
    scaled = _by_scale(old, added, nearby)
    if scaled is None or (len(odd) == 1 and _is_a_slip(rows, nearby)):
        return _run_by_run(rows, nearby, scaled)
    return scaled


def _is_a_slip(rows: list[_Row], nearby: str) -> bool:
    """One odd line shows no other width if another is indented rightly, or all fit the file's."""
    if any(row.real and not row.is_odd for row in rows if row.tag != "+"):
        return True
    unit = unit_of(nearby)
    level = " " * unit if unit > 1 else "\t"
    return not any(row.sent.replace(level, "") for row in rows)


def _has_file_depth(old: list[_Row], added: list[_Row]) -> bool:
    """Whether a line is added again at its depth in the file, with no new block to explain it."""
    removed = [row for row in old if row.tag == "-"]
    again = {(row.key, row.real) for row in removed} & {(row.key, row.sent) for row in added}
    if not again or all(closes_block(key) for key, _ in again - {(r.key, r.sent) for r in removed}):
        return False
    opened, closed = (sum(opens_block(row.key) for row in side) for side in (added, removed))
    return opened == closed


def _by_scale(old: list[_Row], added: list[_Row], nearby: str) -> Indents | None:
    scale = agreed([(row.sent, row.real) for row in old], {row.sent for row in added}, nearby)
    return None if scale is None else {row.index: scale[row.sent] for row in added}


def _after_one_line(rows: list[_Row], quoted: _Row, nearby: str) -> Indents | None:
    """One quoted line cannot show whether the others are shifted with it, so their depths must."""
    first, *later = [row for row in rows if row.tag != "-"]
    shifted = _by_scale([quoted], [row for row in rows if row.tag == "+"], nearby)
    if first.sent == quoted.real:
        return None  # the new side looks right as it is
    if not later or first.sent != quoted.sent or len(quoted.sent) > len(quoted.real):
        return shifted
    second = later[0]
    if not second.sent.startswith(quoted.real):
        # A definition after a statement may be meant for the very depth that it was sent at.
        is_statement = not (opens_block(first.key) or starts_definition(first.key))
        is_definition = second.tag == "+" and starts_definition(second.key)
        is_too_deep = second.sent > first.sent and _ends_statement(first, second)
        return None if (is_statement and is_definition) or is_too_deep else shifted
    # Or only the first line has lost its indentation, and the second stands to it as it should.
    if not opens_block(first.key, second.key):
        is_as_sent = _ends_statement(first, second)
    elif second.sent == quoted.real:
        return shifted
    else:
        is_as_sent = len(second.sent) - len(quoted.real) == unit_of(nearby)
    return {first.index: quoted.real} if is_as_sent else None


def _ends_statement(row: _Row, below: _Row) -> bool:
    """Whether the line `below` has no cause to be deeper."""
    goes_on = opens_block(row.key, below.key) or re.match(_CONTINUES, below.key)
    return not goes_on and bool(re.fullmatch(_STATEMENT, row.key))


def _run_by_run(rows: list[_Row], nearby: str, failing: Indents | None = None) -> Indents | None:
    """Each run of changed lines takes the one reading in which it nests properly.

    If one has no such reading, the result is `failing`.
    """
    moved: Indents = {}
    unit, end = unit_of(nearby), 0
    for is_kept, group in groupby(rows, lambda row: row.tag == " "):
        run = list(group)
        start, end = end, end + len(run)
        if is_kept or all(row.tag == "-" for row in run):
            continue
        around = rows[max(start - 1, 0) : end + 1]
        readings = [each for each in _readings(rows, around, nearby) if each is not None]
        if any(row.is_odd for row in around) or len(readings) > 1:
            nested = [each for each in readings if _nests(around, each, unit)]
            # An insertion that was sent level with a neighbour in the file may be right as it is.
            is_level = run[0].sent in {row.real for row in around if row.tag == " "}
            if is_level and all(row.tag == "+" for row in run) and readings[0] not in nested:
                return None
            readings = nested
        if not readings:
            return failing
        if any(each != readings[0] for each in readings):
            return None
        moved |= readings[0]
    # A line that is removed and added again as it was sent keeps its depth.
    depths = {
        (row.key, row.sent): row.real
        for row in rows
        if row.tag == "-" and not closes_block(row.key)
    }
    again = (row for row in rows if row.tag == "+" and (row.key, row.sent) in depths)
    return moved if all(moved[row.index] == depths[row.key, row.sent] for row in again) else None


def _readings(rows: list[_Row], around: list[_Row], nearby: str) -> Iterator[Indents | None]:
    """`around` is one run of changed lines, and the line on each side of it."""
    removed, added, beside = ([row for row in around if row.tag == tag] for tag in "-+ ")
    as_sent, first = {row.index: row.sent for row in added}, added[0].sent
    if removed and not any(row.is_odd for row in removed):
        yield as_sent
    elif [row.sent for row in removed] == [row.sent for row in added]:
        yield {new.index: old.real for old, new in zip(removed, added, strict=True)}
    elif removed and first == removed[0].sent:
        if any(row.is_odd for row in removed[1:]) or _shares_shift(removed[0], rows):
            yield _by_scale(removed, added, nearby)
        elif (moved := _after_one_line(added, removed[0], nearby)) is not None:
            yield as_sent | moved
        if any(row.sent == row.real == first for row in beside):
            yield as_sent
    elif removed:
        yield as_sent if first in {row.real for row in removed + beside} else None
        yield _by_scale(removed, added, nearby)
    else:
        yield as_sent
        # The lines may share the slip of a neighbour that was sent at their depth, or whose slip
        # some other line has too.
        for row in [row for row in beside if row.sent == first] or beside:
            if row.sent == first or _shares_shift(row, rows):
                yield _by_scale([row], added, nearby)
        if others := [row for row in rows if row.tag == "-" and row.is_odd]:
            yield _by_scale(others, added, nearby)


def _shares_shift(one: _Row, rows: list[_Row]) -> bool:
    shifts = [len(row.real) - len(row.sent) for row in rows]
    return shifts.count(len(one.real) - len(one.sent)) > 1


def _nests(around: list[_Row], moved: Indents, unit: int) -> bool:
    """Whether each line would stand to the one above it as sent, as before, or as code does."""
    old, new = ([row for row in around if row.tag != other] for other in "+-")
    first = next(moved[row.index] for row in new if row.tag == "+")
    if len(first) % unit and first not in {row.real for row in old}:
        return False
    # Lines that have all lost their indentation no longer show how they nest.
    is_flat = any(moved.values()) and not any(row.sent for row in around if row.tag != " ")
    seen = {(a.real, needs_body(a.key), b.real, closes_block(b.key)) for a, b in pairwise(old)}
    for above, below in pairwise(new):
        upper, lower = (moved.get(row.index, row.real) for row in (above, below))
        step, sent_step = len(lower) - len(upper), len(below.sent) - len(above.sent)
        opens, closes = needs_body(above.key), closes_block(below.key)
        is_as_sent = step == sent_step or (above.tag == below.tag and step * sent_step > 0)
        if (is_as_sent and not is_flat) or (upper, opens, lower, closes) in seen:
            continue
        if opens:
            fits = step == (0 if closes else unit)
        elif step > 0:
            fits = opens_block(above.key, below.key)
        elif step == 0:  # not if the edit gave the two lines different depths
            is_moved = any(moved.get(row.index, row.sent) != row.sent for row in (above, below))
            fits = not closes and (is_moved or abs(sent_step) <= 1 or above.is_odd)
        else:
            fits = True
        if not fits:
            return False
    return True
