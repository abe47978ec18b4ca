"""Fits a hunk to the blank lines that the file has."""

from __future__ import annotations

import re
from itertools import groupby, pairwise, takewhile

from .._hunk import Line
from .._outline import are_comments
from .._text import indent_of, key_of
from . import Unclear


def with_file_blanks(
    lines: list[Line], rows: list[str], is_block: bool, ends_file: bool, is_from_git: bool
) -> list[Line]:
    """The hunk with just the blank lines that the file has, so that it lines up with `rows`.

    A model means the blank lines that it shows beside new ones. git's are only history.
    """
    filled = [-1, *(index for index, row in enumerate(rows) if key_of(row)), len(rows)]
    blanks = [below - above - 1 for above, below in pairwise(filled)]  # before each, and after
    gaps, quoted = _gaps(lines)
    if blanks == list(map(_old_count, gaps)):
        return lines
    changed = [line for tag, line in lines if tag != " "]
    if changed and not (is_block or any(map(key_of, changed))):
        raise Unclear(
            "it changes only blank lines, and the file's differ from those that it quotes"
        )
    gaps, quoted = _gaps(_paired(lines))
    tags = [" ", *(tag for tag, _ in quoted), " "]
    result: list[Line] = []
    for index, gap in enumerate(gaps):
        is_lacking = blanks[index] < _old_count(gap)
        if is_lacking and not is_block and any(tag == "-" for tag, _ in gap):
            raise Unclear("a blank line that it removes is not in the file")
        is_insertion = tags[index] == tags[index + 1] == " " and any(key_of(x) for _, x in gap)
        if is_insertion and not (is_from_git and is_lacking):
            beside = quoted[max(index - 1, 0) : index + 1]
            gap = _inserted(gap, blanks[index], beside, ends_file and index == len(quoted))
        result += _refitted(gap, blanks[index], tags[index], tags[index + 1], is_block)
        result += quoted[index : index + 1]
    return result


def _gaps(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """The old lines that are not blank, and what stands before, between and after them."""
    gaps: list[list[Line]] = [[]]
    quoted = []
    for tag, line in lines:
        if tag != "+" and key_of(line):
            quoted.append((tag, line))
            gaps.append([])
        else:
            gaps[-1].append((tag, line))
    return gaps, quoted


def _old_count(gap: list[Line]) -> int:
    return sum(tag != "+" for tag, _ in gap)


def _paired(lines: list[Line]) -> list[Line]:
    """A run replaced line for line, interleaved, so that the file's blank lines in it can stay."""
    result: list[Line] = []
    for _, group in groupby(lines, lambda line: line[0] == " "):
        run = list(group)
        half = len(run) // 2
        if (
            len(run) == 2 * half
            and [tag for tag, x in run if key_of(x)] == ["-"] * half + ["+"] * half
        ):
            run = [line for pair in zip(run[:half], run[half:], strict=True) for line in pair]
        result += run
    return result


def _inserted(gap: list[Line], blanks: int, beside: list[Line], ends_file: bool) -> list[Line]:
    """An insertion among the file's `blanks`. No blank line that parts it from others is lost."""
    worded = [index for index, (_, line) in enumerate(gap) if key_of(line)]
    above, new, below = gap[: worded[0]], gap[worded[0] : worded[-1] + 1], gap[worded[-1] + 1 :]
    surplus = blanks - _old_count(gap)
    if surplus < 0 and not (blanks or ends_file):
        raise Unclear("the file lacks a blank line beside the new lines; add it or leave it out")
    if surplus < 0 and (blanks or above):  # those that the file lacks are meant to be there
        kept = [index for index, (tag, _) in enumerate(gap) if tag != "+"][:blanks]
        gap = gap if blanks else above + new  # but not at the very end of the file
        return [line if index in kept else ("+", line[1]) for index, line in enumerate(gap)]
    if surplus <= 0 or _old_count(gap):
        return gap
    extra = [(" ", "\n")] * surplus
    if above and below:  # its own last blank lines are the file's
        return above + new + below[surplus:] + extra
    # New lines that belong with the line below, as a comment does, go after the blank ones.
    depths = [indent_of(line) for _, line in beside]
    last, depth = key_of(new[-1][1]), indent_of(new[0][1])
    leads_next = depth == depths[-1] and (
        depth < depths[0] or last.startswith(("@", "#[")) or are_comments([last])
    )
    return extra + gap if below or (leads_next and not above) else gap + extra


def _refitted(gap: list[Line], blanks: int, left: str, right: str, is_block: bool) -> list[Line]:
    """The gap with the file's number of `blanks`. The lines beside it have those two tags."""
    gap, surplus = list(gap), blanks - _old_count(gap)
    # Blank lines at the edges of a block's replacement are the file's own, if it has more.
    for order in (range(len(gap) - 1, -1, -1), range(len(gap) if left == " " else 0)):
        for index in takewhile(lambda index: is_block and not key_of(gap[index][1]), order):
            if surplus > 0 and gap[index][0] == "+":
                gap[index], surplus = (" ", "\n"), surplus - 1
    for _ in range(-surplus):  # the file has fewer
        tags = "".join(tag for tag, _ in gap)
        if among_added := re.search(r"\+ +\+", tags):  # it has lost its plus
            gap[among_added.start() + 1] = ("+", "\n")
        else:
            del gap[tags.rindex("-" if "-" in tags else " ")]
    tags = "".join(tag for tag, _ in gap)
    is_inside_removal = left == right == "-" and not tags.strip("-")
    index = tags.index(" ") if " " in tags else len(gap) if left == "-" else 0
    return gap[:index] + [("-" if is_inside_removal else " ", "\n")] * surplus + gap[index:]
