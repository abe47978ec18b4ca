"""Fits a hunk to the blank lines that the file has."""

from __future__ import annotations

import re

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
    blanks = [0]
    for row in rows:
        if key_of(row):
            blanks.append(0)
        else:
            blanks[-1] += 1
    gaps, quoted = _gaps(lines)
    if blanks == [sum(tag != "+" for tag, _ in gap) for gap in gaps]:
        return lines
    changed = [line for tag, line in lines if tag != " "]
    if changed and not (is_block or any(map(key_of, changed))):
        raise Unclear(
            "it changes only blank lines, and the file's differ from those that it quotes"
        )
    gaps, quoted = _gaps(_paired(lines))
    tags = [" ", *(tag for tag, _ in quoted), " "]
    if is_block:
        _hoist_blanks(gaps, tags, blanks)
    result: list[Line] = []
    for index, gap in enumerate(gaps):
        old = [tag for tag, _ in gap if tag != "+"]
        if not is_block and "-" in old and blanks[index] < len(old):
            raise Unclear("a blank line that it removes is not in the file")
        beside = quoted[max(index - 1, 0) : index + 1]
        if tags[index : index + 2] == [" ", " "] and any(
            tag == "+" and key_of(x) for tag, x in gap
        ):
            if not (is_from_git and blanks[index] < sum(tag != "+" for tag, _ in gap)):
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


def _paired(lines: list[Line]) -> list[Line]:
    """A run replaced line for line, interleaved, so that the file's blank lines in it can stay."""
    result: list[Line] = []
    run: list[Line] = []
    for line in [*lines, (" ", "")]:
        if line[0] != " ":
            run.append(line)
            continue
        half = len(run) // 2
        if [tag for tag, text in run if key_of(text)] == ["-"] * half + ["+"] * (len(run) - half):
            if len(run) % 2 == 0:
                run = [each for pair in zip(run[:half], run[half:], strict=True) for each in pair]
        result += [*run, line]
        run = []
    return result[:-1]


def _hoist_blanks(gaps: list[list[Line]], tags: list[str], blanks: list[int]) -> None:
    """Blank lines that open a replacement are the file's own, if the search left those out."""
    for index, gap in enumerate(gaps[:-1]):
        if tags[index : index + 2] != [" ", "-"]:
            continue
        later = next((g for i, g in enumerate(gaps) if i > index and (g or tags[i + 1] == " ")), [])
        while len(gap) < blanks[index] and later and later[0][0] == "+" and not key_of(later[0][1]):
            gap.append((" ", later.pop(0)[1]))


def _inserted(gap: list[Line], blanks: int, beside: list[Line], ends_file: bool) -> list[Line]:
    """An insertion among the file's `blanks`. No blank line that parts it from others is lost."""
    worded = [index for index, (_, line) in enumerate(gap) if key_of(line)]
    above, new, below = gap[: worded[0]], gap[worded[0] : worded[-1] + 1], gap[worded[-1] + 1 :]
    surplus = blanks - sum(tag != "+" for tag, _ in gap)
    if surplus < 0 and not (blanks or ends_file):
        raise Unclear("the file lacks a blank line beside the new lines; add it or leave it out")
    if surplus < 0 and (blanks or above):  # those that the file lacks are meant to be there
        kept = [index for index, (tag, _) in enumerate(gap) if tag != "+"][:blanks]
        gap = gap if blanks else above + new  # but not at the very end of the file
        return [line if index in kept else ("+", line[1]) for index, line in enumerate(gap)]
    if surplus <= 0 or any(tag != "+" for tag, _ in gap):
        return gap
    extra = [(" ", "\n")] * surplus
    if above and below:  # its own last blank lines are the file's
        return above + new + below[surplus:] + extra
    depths = [indent_of(line) for _, line in beside]
    last, depth = key_of(new[-1][1]), indent_of(new[0][1])
    leads_next = depth == depths[-1] and (
        depth < depths[0] or last.startswith(("@", "#[")) or are_comments([last])
    )
    return extra + gap if below or (leads_next and not above) else gap + extra


def _refitted(gap: list[Line], blanks: int, left: str, right: str, is_block: bool) -> list[Line]:
    surplus = blanks - sum(tag != "+" for tag, _ in gap)
    if is_block:  # blank lines that only the replacement has are the file's own
        gap = list(gap)
        for order in (range(len(gap) - 1, -1, -1), range(len(gap) if left == " " else 0)):
            for index in order:
                if surplus <= 0 or key_of(gap[index][1]):
                    break
                if gap[index][0] == "+":
                    gap[index], surplus = (" ", "\n"), surplus - 1
    if not surplus:
        return gap
    tags = "".join(tag for tag, _ in gap)
    while surplus < 0 and (between := re.search(r"\+ +\+", tags)):  # it has lost its plus
        index, surplus = between.start() + 1, surplus + 1
        gap = [*gap[:index], ("+", "\n"), *gap[index + 1 :]]
        tags = "".join(tag for tag, _ in gap)
    if surplus <= 0:
        for doomed in "- ":
            while surplus < 0 and doomed in tags:
                index = tags.rindex(doomed)
                gap, tags = gap[:index] + gap[index + 1 :], tags[:index] + tags[index + 1 :]
                surplus += 1
        return gap
    inside_removal = left == right == "-" and not tags.strip("-")
    extra = [("-" if inside_removal else " ", "\n")] * surplus
    index = tags.index(" ") if " " in tags else len(gap) if left == "-" else 0
    return gap[:index] + extra + gap[index:]
