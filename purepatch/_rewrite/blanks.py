"""Fits a hunk to the blank lines that the file has.

A *gap* is what a hunk has between two old lines that are not blank: blank lines, and added ones.
"""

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
    if blanks == list(map(_old_blanks, gaps)):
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
        has_too_few = blanks[index] < _old_blanks(gap)
        if has_too_few and not is_block and any(tag == "-" for tag, _ in gap):
            raise Unclear("a blank line that it removes is not in the file")
        is_insertion = tags[index] == tags[index + 1] == " " and any(key_of(x) for _, x in gap)
        if is_insertion and not (is_from_git and has_too_few):
            beside = quoted[max(index - 1, 0) : index + 1]
            gap = _inserted(gap, blanks[index], beside, ends_file and index == len(quoted))
        result += _refitted(gap, blanks[index], tags[index], tags[index + 1], is_block)
        result += quoted[index : index + 1]
    return result


def _gaps(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """The gaps, with one at each end, and the lines between them."""
    gaps: list[list[Line]] = [[]]
    quoted = []
    for tag, line in lines:
        if tag != "+" and key_of(line):
            quoted.append((tag, line))
            gaps.append([])
        else:
            gaps[-1].append((tag, line))
    return gaps, quoted


def _old_blanks(gap: list[Line]) -> int:
    return sum(tag != "+" for tag, _ in gap)


def _paired(lines: list[Line]) -> list[Line]:
    """`-a -b +A +B` as `-a +A -b +B`, so that a blank line that the file has after `a` stays."""
    result: list[Line] = []
    for _, group in groupby(lines, lambda line: line[0] == " "):
        run = list(group)
        half, tags = len(run) // 2, "".join(tag if key_of(line) else "?" for tag, line in run)
        if tags == "-" * half + "+" * half:
            run = [line for pair in zip(run[:half], run[half:], strict=True) for line in pair]
        result += run
    return result


def _inserted(gap: list[Line], blanks: int, beside: list[Line], ends_file: bool) -> list[Line]:
    """A gap that only adds lines, put among the file's `blanks` so that it stays set apart."""
    worded = [index for index, (_, line) in enumerate(gap) if key_of(line)]
    above, new, below = gap[: worded[0]], gap[worded[0] : worded[-1] + 1], gap[worded[-1] + 1 :]
    surplus = blanks - _old_blanks(gap)
    if surplus < 0 and not (blanks or ends_file):
        raise Unclear("the file lacks a blank line beside the new lines; add it or leave it out")
    if surplus < 0 and (blanks or above):  # the blank lines that the file lacks are added
        kept = [index for index, (tag, _) in enumerate(gap) if tag != "+"][:blanks]
        gap = gap if blanks else above + new  # but none at the very end of the file
        return [line if index in kept else ("+", line[1]) for index, line in enumerate(gap)]
    if surplus <= 0 or _old_blanks(gap):
        return gap
    extra = [(" ", "\n")] * surplus  # the hunk quotes none of them
    if above and below:  # its own last blank lines are the file's
        return above + new + below[surplus:] + extra
    # New lines that belong with the line below, as a comment does, go after the blank ones.
    upper, depth, lower = (indent_of(line) for _, line in (beside[0], new[0], beside[-1]))
    last = key_of(new[-1][1])
    is_preface = last.startswith(("@", "#[")) or are_comments([last])
    leads_next = depth == lower and (depth < upper or is_preface)
    return extra + gap if below or (leads_next and not above) else gap + extra


def _refitted(gap: list[Line], blanks: int, left: str, right: str, is_block: bool) -> list[Line]:
    """The gap with the file's number of `blanks`. The lines beside it have those two tags."""
    gap, surplus = list(gap), blanks - _old_blanks(gap)
    if is_block:  # blank lines at the edges of its replacement are the file's, if that has more
        from_bottom, from_top = reversed(range(len(gap))), range(len(gap) if left == " " else 0)
        for order in (from_bottom, from_top):
            for index in takewhile(lambda index: not key_of(gap[index][1]), order):
                if surplus > 0 and gap[index][0] == "+":
                    gap[index], surplus = (" ", "\n"), surplus - 1
    for _ in range(-surplus):  # the file has fewer
        tags = "".join(tag for tag, _ in gap)
        if among_added := re.search(r"\+ +\+", tags):  # so it has lost its own plus
            gap[among_added.start() + 1] = ("+", "\n")
        else:
            del gap[tags.rindex("-" if "-" in tags else " ")]
    # The file's further ones go beside a kept one, or else away from a removed line above.
    tags = "".join(tag for tag, _ in gap)
    is_inside_removal = left == right == "-" and not tags.strip("-")
    index = tags.index(" ") if " " in tags else len(gap) if left == "-" else 0
    return gap[:index] + [("-" if is_inside_removal else " ", "\n")] * surplus + gap[index:]
