"""Makes a hunk's change on lines that do not match it byte for byte."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from .._hunk import DIFF, Hunk, Line, Piece
from .._text import BOM, ending_at, key_of, split_lines, without_ending
from .blanks import with_file_blanks
from .compare import common_edges
from .indent import reindented
from .typography import with_file_typography

NEARBY = 1500  # characters, which show how the file indents


def rewritten(
    text: str, hunk: Hunk, pieces: Sequence[Piece], is_from_git: bool
) -> tuple[int, int, str]:
    """The offsets of the lines that change, and what they become."""
    start, end = pieces[0][1] or int(text[:1] == BOM), pieces[-1][2]
    found = split_lines(text[start:end])
    is_open = found[-1][-1] != "\n"
    whole = text[start:end] + (ending_at(text, end) if is_open else "")
    spans = [
        (max(top - start, 0), bottom - start if bottom < end else None) for _, top, bottom in pieces
    ]
    rows = [split_lines(whole[top:bottom]) for top, bottom in spans]

    lines = [line for each, _, _ in pieces for line in each]
    matched = [row for each in rows for row in each if key_of(row)]
    nearby = text[max(start - NEARBY, 0) : end + NEARBY]
    fitted = iter(with_file_typography(reindented(lines, matched, nearby), matched))

    result, done = [], 0
    for (each, _, _), (top, bottom), theirs in zip(pieces, spans, rows, strict=True):
        result += split_lines(whole[done:top])  # lines that the hunk skips or misquotes
        ends_file = bottom is None and end == len(text)
        ours = with_file_blanks(
            list(islice(fitted, len(each))), theirs, hunk.kind != DIFF, ends_file, is_from_git
        )
        result += _merged(ours, theirs)
        done = bottom or 0
    if end == len(text) and result:
        old_open, new_open = hunk.old[-1] != "\n", hunk.new[-1:] not in ("", "\n")
        if is_open if old_open == new_open or hunk.kind != DIFF else new_open:
            result[-1] = without_ending(result[-1])

    head, tail = common_edges(found, result)
    start += sum(map(len, found[:head]))
    end -= sum(map(len, found[len(found) - tail :]))
    return start, end, "".join(result[head : len(result) - tail])


def _merged(lines: list[Line], rows: list[str]) -> list[str]:
    """The file's rows less those removed, and the added lines with the ending of the row above."""
    result, row, ending = [], 0, ending_at(rows[0], 0)
    for tag, line in lines:
        if tag == "+":
            result.append(without_ending(line) + ending)
            continue
        ending = ending_at(rows[row], 0)
        if tag == " ":
            result.append(rows[row])
        row += 1
    return result
