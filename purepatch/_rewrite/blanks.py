"""Fits a hunk to the blank lines that the file has."""

from __future__ import annotations

from .._hunk import Line
from .._text import key_of
from . import Unclear


def with_file_blanks(lines: list[Line], rows: list[str], is_block: bool) -> list[Line]:
    """The hunk with just the blank lines that the file has, so that it lines up with `rows`."""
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


def _refitted(gap: list[Line], blanks: int, left: str, right: str, is_block: bool) -> list[Line]:
    surplus = blanks - sum(tag != "+" for tag, _ in gap)
    if is_block or left == right == " ":  # blank lines that only the new side has are the file's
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
    if surplus < 0:
        for doomed in "- ":
            while surplus < 0 and doomed in tags:
                index = tags.rindex(doomed)
                gap, tags = gap[:index] + gap[index + 1 :], tags[:index] + tags[index + 1 :]
                surplus += 1
        return gap
    inside_removal = left == right == "-" and not tags.strip("-")
    extra = [("-" if inside_removal else " ", "\n")] * surplus
    # New lines follow the line above them, unless they end in a blank line of their own.
    follows = left == "-" or (right == " " and bool(gap) and bool(key_of(gap[-1][1])))
    index = tags.rindex(" ") if " " in tags else len(gap) if follows else 0
    return gap[:index] + extra + gap[index:]
