"""Makes a hunk's change on lines that do not match it byte for byte."""

from __future__ import annotations

from collections.abc import Sequence

from .._hunk import DIFF, Hunk, Line, Piece
from .._outline import needs_body
from .._text import BOM, ending_at, key_of, keys_of, split_lines, without_ending
from .blanks import with_file_blanks
from .compare import narrowed
from .differences import BLANKS, INDENT, TYPOGRAPHY
from .indent import reindented
from .typography import with_file_typography

NEARBY = 1500  # characters, which show how the file indents


def rewritten(
    text: str, hunk: Hunk, pieces: Sequence[Piece], forgiven: int, is_from_git: bool
) -> tuple[int, int, str]:
    """The offsets of the lines that change, and what they become.

    The hunk's lines are fitted to the file in each of the ways in which they differ from it.
    """
    start, end = max(pieces[0][1], 1 if text[:1] == BOM else 0), pieces[-1][2]
    lines: list[Line] = []
    matched: list[list[str]] = []  # the file's lines, for each piece
    for each, top, bottom in pieces:
        lines += each
        matched.append(split_lines(text[max(top, start) : bottom]))
    found = split_lines(text[start:end]) if len(pieces) > 1 else matched[0]
    if lacks_newline := text[end - 1] != "\n":
        matched[-1] = [*matched[-1][:-1], found[-1] + ending_at(text, end)]

    nearby = text[max(start - NEARBY, 0) : end + NEARBY]
    # Context with no indentation cannot show that the hunk has spaces where the file has tabs.
    lacks_tabs = "\n\t" in nearby and "\n  " not in nearby and "\n  " in "\n" + hunk.added
    # Only a block's body is sure to want them: in a Makefile or a list, a tab means something else.
    lacks_tabs = lacks_tabs and any(map(needs_body, keys_of(hunk.new)))
    if forgiven & INDENT or (lacks_tabs and not is_from_git):
        lines = reindented(lines, _not_blank(matched), nearby)
    if forgiven & TYPOGRAPHY:
        lines = with_file_typography(lines, _not_blank(matched))

    result, done = [], start
    for (each, top, bottom), rows in zip(pieces, matched, strict=True):
        ours, lines = lines[: len(each)], lines[len(each) :]
        if top > done:  # lines that the hunk skips or misquotes
            result += split_lines(text[done:top])
        if forgiven & BLANKS:
            ours = with_file_blanks(ours, rows, hunk.kind != DIFF, bottom == len(text), is_from_git)
        result += _merged(ours, rows)
        done = bottom
    if end == len(text) and result:
        # The file keeps or lacks its final newline, unless a diff says that this changes.
        is_new_open = bool(hunk.new) and not hunk.new.endswith("\n")
        if hunk.kind == DIFF and is_new_open == hunk.old.endswith("\n"):
            lacks_newline = is_new_open
        if lacks_newline:
            result[-1] = without_ending(result[-1])
    return narrowed(start, found, result)


def _not_blank(matched: list[list[str]]) -> list[str]:
    return [row for rows in matched for row in rows if key_of(row)]


def _merged(lines: list[Line], rows: list[str]) -> list[str]:
    """The file's rows less those removed, and the added lines with the ending of the row above."""
    result, row, following = [], rows[0], iter(rows)
    for tag, line in lines:
        if tag == "+":
            result.append(without_ending(line) + ("\r\n" if row[-2:] == "\r\n" else "\n"))
        else:
            row = next(following)
            if tag == " ":
                result.append(row)
    return result
