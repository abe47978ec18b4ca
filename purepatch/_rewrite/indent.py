"""Indents a hunk's added lines for the file. Indentation is not invented.

A *reading* gives each added line an indent, by one account of what went wrong with the hunk. If
one shift or other width explains every quoted line, that is the reading, unless the lines nest
better as they were sent. Otherwise each change has a few readings, and one must nest best.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from .._hunk import Line
from .._outline import closes_block, opens_block
from .._text import compiled, indent_of, key_of
from . import Unclear
from .nesting import Change, Reading, Row
from .scales import scales

_INCONSISTENT = "its indentation differs from the file's in no consistent way"
_DIRECTIVE = r"#(?:if|ifn?def|elif|else|endif|define|include)\b"
_STRING_OR_COMMENT = r"""(?sx)
    (\"\"\"|'''|`|") (?:\\.|.)*? (?:\1|(\Z))      # a string that may span lines, or is left open
    | <<-?['"]?([A-Z_]+)\b .*? \n\3\b             # a here-document
    | '(?:\\.|[^'\n])*'                           # the rest may hide a quote
    | (?:\#(?!") | // | (?<![^\n])(?:/\*|\*[ ])) [^\n]*
"""


def reindented(lines: list[Line], matched: list[str], nearby: str) -> list[Line]:
    """`matched` has the file's line for each old line that is not blank."""
    rows, found = [], iter(matched)
    for index, (tag, line) in enumerate(lines):
        if key := key_of(line):
            sent = indent_of(line)
            rows.append(Row(index, tag, key, sent, sent if tag == "+" else indent_of(next(found))))
    hunk = Change(rows, nearby)
    if _renests_context(hunk):
        raise Unclear(
            "the context below a change is shown at a new indentation; send it as changed lines"
        )
    in_strings = set(_in_new_strings(hunk.added))
    if in_strings and all(len(row.sent) >= len(row.real) for row in hunk.old):
        # Nothing has lost depth, so a string's lines at the margin are right, and show no shift.
        hunk = Change([row for row in rows if row.sent or row not in in_strings], nearby)
    reading = _reading(hunk) if hunk.added else {}
    for row in in_strings.intersection(reading):
        if reading.pop(row) != row.sent and any(each.is_misquoted for each in hunk.old):
            raise Unclear(
                "its indentation differs from the file's, and to move it changes a string"
            )
    lines = list(lines)
    if ("+", " \n") in lines and any(row.sent == " " + reading[row] for row in reading):
        # Each plus had a stray space after it, and so had those of the blank lines.
        lines = [("+", "\n") if line == ("+", " \n") else line for line in lines]
    for row, indent in reading.items():
        if row.sent or row.key[0] != "#" or not _stays_at_margin(row, hunk):
            lines[row.at] = ("+", indent + lines[row.at][1].lstrip())
    return lines


def _stays_at_margin(row: Row, hunk: Change) -> bool:
    """A preprocessor's directive does, unless the whole hunk was moved to the margin."""
    is_dedented = all(x.is_misquoted for x in hunk.old) and not all(x.sent for x in hunk.old)
    return not is_dedented and bool(compiled(_DIRECTIVE).match(row.key))


def _reading(hunk: Change) -> Reading:
    old, new = hunk.old[0], hunk.new[0]
    if old.key == new.key and old.sent != old.real == new.sent:  # the new side has the true depth
        if old.tag == " " or any(row.is_misquoted for row in hunk.old[1:]):
            raise Unclear(_INCONSISTENT)
        return _as_sent(hunk)
    scaled = _scaled(hunk.old, hunk)
    if scaled and [row.sent for row in hunk.old] == [row.sent for row in hunk.new]:
        return scaled[0]  # each line keeps its depth, so there is nothing to weigh
    changes = list(_changes(hunk))

    def doubts(reading: Reading) -> int:
        return sum(change.doubts(reading) for change in changes)

    if scaled:
        best = min(scaled, key=doubts) if len(scaled) > 1 else scaled[0]
        least, as_sent, trimmed = doubts(best), _as_sent(hunk), _trimmed(hunk)
        has_rival = trimmed and trimmed not in (best, as_sent) and doubts(trimmed) <= least
        if least and as_sent != best:  # in a tie, a depth that only the file has decides
            has_rival = has_rival or doubts(as_sent) < least + _has_the_files_depth(hunk)
        if not has_rival:
            return best
        if not (trimmed or _has_only_slips(hunk)):
            raise Unclear(_INCONSISTENT)
    reading: Reading = {}
    for change in changes:
        reading |= _only_best(change, list(_readings(change, hunk)))
    return reading


def _has_the_files_depth(hunk: Change) -> bool:
    """Whether the first added line is as deep as a quoted line is, and as none was sent."""
    return hunk.added[0].sent in {row.real for row in hunk.old} - {row.sent for row in hunk.old}


def _changes(hunk: Change) -> Iterator[Change]:
    """Each run of changed lines that adds some, with the line on each side of it."""
    end = 0
    for _, group in groupby(hunk.rows, lambda row: row.tag == " "):
        tags = [row.tag for row in group]
        start, end = end, end + len(tags)
        if "+" in tags:
            yield Change(hunk.rows[max(start - 1, 0) : end + 1], hunk.nearby)


def _only_best(change: Change, readings: list[Reading]) -> Reading:
    least = min(map(change.doubts, readings), default=0)
    best = [each for each in readings if change.doubts(each) == least]
    if not best or best.count(best[0]) < len(best) or change.invents_nesting(best[0]):
        raise Unclear(_INCONSISTENT)
    return best[0]


def _readings(change: Change, hunk: Change) -> Iterator[Reading]:
    removed, added, first = change.removed, change.added, change.added[0].sent
    if [row.sent for row in removed] == [row.sent for row in added]:  # line for line
        yield {new: old.real for old, new in zip(removed, added, strict=True)}
        return
    if removed and not any(row.is_misquoted for row in removed):
        yield _as_sent(change)
        return
    if not removed or first in [row.real for row in change.old]:
        yield _as_sent(change)
    if trimmed := _trimmed(change):
        yield trimmed
    # Or they have the same fault as the removed lines, or as a line that was sent at their depth.
    peers = [row for row in removed or change.old if row.sent == first]
    for quoted in (removed, hunk.removed, *([peers] if removed else [[row] for row in peers])):
        if quoted and (scaled := _scaled(quoted, change)):
            yield min(scaled, key=change.doubts)


def _as_sent(change: Change) -> Reading:
    return {row: row.sent for row in change.added}


def _scaled(quoted: list[Row], change: Change) -> list[Reading]:
    """The readings in which the added lines are shifted, or resized, as the `quoted` ones are."""
    found = scales(
        {(x.sent, x.real) for x in quoted}, {x.sent for x in change.added}, change.nearby
    )
    return [{row: scale[row.sent] for row in change.added} for scale in found]


def _trimmed(change: Change) -> Reading | None:
    """The reading in which only the first line of each side has lost its indentation."""
    (quoted, *others), (first, *later) = change.old, change.new
    if not first.sent == quoted.sent < quoted.real or any(row.is_misquoted for row in others):
        return None
    if not others:  # then the next new line must show it, by being deep enough already
        depth = len(later[0].sent) - opens_block(first.key, later[0].key) if later else 0
        if depth < len(quoted.real):
            return None
    return _as_sent(change) | ({first: quoted.real} if first.tag == "+" else {})


def _has_only_slips(hunk: Change) -> bool:
    """Whether one line among several is off, or a diff's prefix has put each off by a space."""
    misquoted = [row for row in hunk.old if row.is_misquoted]
    is_prefix = all(" " + x.sent == x.real or x.sent == " " + x.real for x in misquoted)
    return is_prefix or len(misquoted) == 1 < len(hunk.old)


def _renests_context(hunk: Change) -> bool:
    """Whether the hunk adds or removes a block's opening line, and only shows the body moved."""
    if len({len(row.real) - len(row.sent) for row in hunk.old}) == 1:
        return False
    shift_above = opened = 0  # `opened` counts the blocks that the lines just above add
    for row in hunk.rows:
        shift = len(row.real) - len(row.sent)
        if row.tag != " ":
            gain = opens_block(row.key) - closes_block(row.key)
            opened += gain if row.tag == "+" else -gain
        elif row.is_misquoted and opened * (shift - shift_above) < -1:  # moved along with them
            return not scales({(x.sent, x.real) for x in hunk.old}, set(), hunk.nearby)
        else:
            opened = 0
        if row.tag != "+":
            shift_above = shift
    return False


def _in_new_strings(added: list[Row]) -> Iterator[Row]:
    """The lines that start inside a string which the hunk adds, other than a docstring."""
    text = "\n".join([row.key for row in added])
    for found in compiled(_STRING_OR_COMMENT).finditer(text) if len(added) > 1 else ():
        if (size := found[0].count("\n")) and found[2] is None:
            first = text.count("\n", 0, found.start())
            if not added[first].key.lstrip("r").startswith(('"""', "'''")):
                yield from added[first + 1 : first + 1 + size]
