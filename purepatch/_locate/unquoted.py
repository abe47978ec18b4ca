"""Places a hunk that quotes nothing: by its line number, its anchor or the file's end."""

from __future__ import annotations

from .._errors import HunkApplyError
from .._hunk import DIFF, Hunk, Place
from .._source import Source
from .._text import ending_at, line_end, with_ending
from ..gnu import _locate as gnu
from . import explain
from .closest import no_match
from .clues import Clues
from .quote import has_word


def place_unquoted(source: Source, hunk: Hunk, clues: Clues) -> Place:
    text, address = source.text, hunk.address
    if not text:
        return Place(0, 0, hunk.added, 0, 0)
    if clues.stated and hunk.kind == DIFF:
        return _after_line(source, hunk, clues.stated[0], clues.stated[0] - clues.stated[-1])
    if clues.lost_anchor:
        anchor = address.anchors[clues.lost_anchor - 1]
        raise no_match(source, anchor + "\n", None, explain.lost_anchor(clues))
    if not address.onward or hunk.kind != DIFF:
        raise HunkApplyError(
            "it quotes no existing text, and the file has content; "
            "quote the lines next to where the new text goes"
        )
    at = len(text) if clues.anchor is None else line_end(text, clues.anchor)
    added = with_ending(hunk.added, ending_at(text, at - 1))
    made = max(at - len(added), 0) if clues.anchor is None else at
    if has_word(added) and source.holds(added, made):
        raise explain.already_applied(source, made, made + len(added))
    return Place(at, at, added, source.line_at(at), 0)


def _after_line(source: Source, hunk: Hunk, line: int, offset: int) -> Place:
    text, at = source.text, source.offset_of(line)
    if line < 0 or (at == len(text) and line > source.line_count()):
        raise HunkApplyError(
            f"it adds lines after line {line}, and the file has "
            f"{source.line_count()}; send it again with context lines"
        )
    if not at and text == hunk.added and text.count("\n") > 1:  # a new file, sent again
        raise explain.already_applied(source, 0, len(text))
    if hunk.address.header:
        return gnu.place_at(source, hunk, line)
    return Place(at, at, with_ending(hunk.added, ending_at(text, at)), line, offset)
