"""Makes a hunk's change on lines that matched it loosely.

Context keeps the file's bytes. Added lines take the file's line ending and indentation.
"""

from __future__ import annotations

import re

from .._errors import HunkApplyError
from .._model import Hunk
from .._text import BOM, ending_at, indent_of, key_of, split_lines, with_ending, without_ending
from .indent import indents_by_one, reindentation
from .ladder import INDENT, Match

Line = tuple[str, str]  # a diff prefix and the text after it

_NEARBY = 1500
_STATEMENT = r"(?:[\w.]+ ?[-+*/:]?= .*[\w)\]}'\"]|[\w.]+\(.*\)|.*;)"


class Unclear(HunkApplyError):
    """The place is known, but not the bytes to write there."""


def rewrite(text: str, hunk: Hunk, match: Match) -> tuple[int, int, str]:
    """The offsets of the lines that change, and what they become."""
    start, end = match.start, match.end
    if start == 0 and text.startswith(BOM):
        start = 1
    found = split_lines(text[start:end])
    is_open = found[-1][-1] != "\n"
    lines = block_lines(hunk) if hunk.is_block else hunk.lines()
    if lines[0][1].startswith(BOM) or hunk.new.startswith(BOM):
        lines = [(tag, line.removeprefix(BOM)) for tag, line in lines]
    if match.rungs & INDENT == INDENT:
        nearby = text[max(start - _NEARBY, 0) : end + _NEARBY]
        lines = _reindented(lines, found, nearby, hunk.is_block)

    ending = ending_at(text, start)
    rows = [*found[:-1], found[-1] + ending_at(text, end)] if is_open else found
    result, row = [], 0
    for tag, line in _with_file_blanks(lines, rows, hunk.is_block):
        if tag == "+":
            result.append(without_ending(line) + ending)
            continue
        ending = "\r\n" if rows[row].endswith("\r\n") else "\n"
        if tag == " ":
            result.append(rows[row])
        row += 1
    if end == len(text) and result:
        old_open, new_open = hunk.old[-1] != "\n", hunk.new[-1:] not in ("", "\n")
        if is_open if old_open == new_open else new_open:
            result[-1] = without_ending(result[-1])

    head, tail = _common_edges(found, result)
    start += sum(map(len, found[:head]))
    end -= sum(map(len, found[len(found) - tail :]))
    return start, end, "".join(result[head : len(result) - tail])


def block_lines(hunk: Hunk) -> list[Line]:
    """A block as a diff: the lines that its two sides have in common are context."""
    return compared(*(split_lines(with_ending(side, "\n")) for side in (hunk.old, hunk.new)))


def compared(old: list[str], new: list[str]) -> list[Line]:
    head, tail = _common_edges(old, new)
    olds, news = old[head : len(old) - tail], new[head : len(new) - tail]
    runs = [(0, 0, head)]
    if not set(olds).isdisjoint(news):
        from difflib import SequenceMatcher

        shared = SequenceMatcher(None, olds, news).get_matching_blocks()
        runs += [(head + a, head + b, size) for a, b, size in shared]
    runs.append((len(old) - tail, len(new) - tail, tail))
    lines: list[Line] = []
    i = j = 0
    for a, b, size in runs:
        lines += [("-", line) for line in old[i:a]] + [("+", line) for line in new[j:b]]
        lines += [(" ", line) for line in old[a : a + size]]
        i, j = a + size, b + size
    return lines


def _common_edges(old: list[str], new: list[str]) -> tuple[int, int]:
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    return head, tail


def _reindented(lines: list[Line], found: list[str], nearby: str, is_block: bool) -> list[Line]:
    solid = [(tag, indent_of(line)) for tag, line in lines if key_of(line)]
    old = [(tag, indent) for tag, indent in solid if tag != "+"]
    theirs = [indent_of(line) for line in found if key_of(line)]
    pairs = [(ours, indent) for (_, ours), indent in zip(old, theirs, strict=True)]
    removed = [pair for pair, (tag, _) in zip(pairs, old, strict=True) if tag == "-"]
    wanted = {indent for tag, indent in solid if tag == "+"}

    if is_block and _starts_after_indent(lines, pairs):
        first = next(index for index, (tag, _) in enumerate(lines) if tag != "-")
        return [(t, pairs[0][1] + x if i == first else x) for i, (t, x) in enumerate(lines)]
    # A diff's context that lost its prefix is one space short, and its added lines are right.
    lost_prefix = not is_block and all(real in (sent, sent + " ") for sent, real in pairs)
    if lost_prefix and not removed and all(len(indent) % 2 == 0 for indent in [*theirs, *wanted]):
        if not indents_by_one(nearby):
            return lines
    mapping = reindentation(pairs, wanted, nearby)
    if mapping is None and removed and all(sent == real for sent, real in removed):
        if lost_prefix or wanted <= {sent for sent, _ in removed}:
            return lines
    if mapping is None or (is_block and _new_side_is_right(solid, pairs)):
        raise Unclear("its indentation differs from the file's in no consistent way")
    return [
        (tag, mapping[indent_of(line)] + line.lstrip() if tag == "+" and key_of(line) else line)
        for tag, line in lines
    ]


def _starts_after_indent(lines: list[Line], pairs: list[tuple[str, str]]) -> bool:
    """Whether both sides lack only the indentation of their first line."""
    (sent, real), *others = pairs
    new = [line for tag, line in lines if tag != "-"]
    if sent or not (real and new and new[0][:1].strip() and lines[0][1].strip()):
        return False
    later = [indent_of(line) for line in new[1:] if key_of(line)]
    if others:
        known = {theirs for _, theirs in others}
        return all(ours == theirs for ours, theirs in others) and ("" in known or all(later))
    if not later or not all(indent.startswith(real) for indent in later):
        return False
    # As sent, the second line would be indented under a whole statement, or by two levels.
    second = next(line.strip() for line in new[1:] if key_of(line))
    if re.fullmatch(_STATEMENT, new[0].strip()) and (second[0].isalpha() or second[0] in "_#"):
        return True
    return new[0].rstrip()[-1] in ":{" and later[0] != real


def _new_side_is_right(solid: list[Line], pairs: list[tuple[str, str]]) -> bool:
    """Whether only the old side looks misindented, so that moving the new one would be a guess."""
    new = [indent for tag, indent in solid if tag != "-"]
    sent, real = pairs[0]
    shallowest = min((indent for _, indent in pairs), key=len)
    return bool(new) and sent != real == new[0] and min(new, key=len) == shallowest


def _with_file_blanks(lines: list[Line], rows: list[str], is_block: bool) -> list[Line]:
    """The hunk with just the blank lines that the file has, so that it lines up with `rows`."""
    blanks = [0]
    for row in rows:
        if key_of(row):
            blanks.append(0)
        else:
            blanks[-1] += 1
    gaps, solid = _gaps(lines)
    if blanks == [sum(tag != "+" for tag, _ in gap) for gap in gaps]:
        return lines
    gaps, solid = _gaps(_paired(lines))
    tags = [" ", *(tag for tag, _ in solid), " "]
    if is_block:
        _hoist_blanks(gaps, tags, blanks)
    result: list[Line] = []
    for index, gap in enumerate(gaps):
        result += _refitted(gap, blanks[index], tags[index], tags[index + 1], is_block)
        result += solid[index : index + 1]
    return result


def _gaps(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """The old lines that are not blank, and what stands before, between and after them."""
    gaps: list[list[Line]] = [[]]
    solid = []
    for tag, line in lines:
        if tag != "+" and key_of(line):
            solid.append((tag, line))
            gaps.append([])
        else:
            gaps[-1].append((tag, line))
    return gaps, solid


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
    between = blanks > 0 and "+" in tags.strip("+-").strip(" ") and " " in tags
    if between or (surplus > 0 and left == right == " " and set(tags) == {"+"} and _solid(gap)):
        raise Unclear("the file's blank lines differ just where lines are to be added")
    if surplus < 0:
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


def _solid(gap: list[Line]) -> bool:
    return any(key_of(line) for _, line in gap)
