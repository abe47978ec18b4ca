"""Places a hunk that quotes nothing: by its line number, its anchor or the file's end."""

from __future__ import annotations

from .._errors import HunkApplyError, NoMatchError
from .._explain import refusals
from .._hunk import DIFF, Place
from .._text import BOM, line_end, with_ending
from .clues import Clues
from .quote import has_word


def place_unquoted(clues: Clues) -> Place:
    source, hunk, text = clues.source, clues.hunk, clues.source.text
    if not text:
        return Place(0, 0, hunk.added, 0, 0)
    if hunk.kind != DIFF or not (clues.stated or hunk.address.onward):
        raise HunkApplyError(
            "it quotes no existing text, and the file has content; "
            "quote the lines next to where the new text goes"
        )
    if clues.stated:
        return _after_line(clues)
    at = len(text) if clues.anchor is None else line_end(text, clues.anchor)
    added = with_ending(hunk.added, source.ending_at(at - 1))
    made = max(at - len(added), 0) if clues.anchor is None else at
    if has_word(added) and source.holds(added, made):
        raise refusals.already_applied(source, made, made + len(added))
    return Place(at, at, added, source.line_at(at), 0)


def _after_line(clues: Clues) -> Place:
    source, hunk, line = clues.source, clues.hunk, clues.stated[0]
    text, added, at = source.text, hunk.added, source.offset_of(line)
    if line < 0 or (at == len(text) and line > source.line_count()):
        raise HunkApplyError(
            f"it adds lines after line {line}, and the file has "
            f"{source.line_count()}; send it again with context lines"
        )
    if not at and text == added and text.count("\n") > 1:  # a new file, sent again
        raise refusals.already_applied(source, 0, len(text))
    if not hunk.address.header:  # a call that inserts lines
        at, added = at or int(text[0] == BOM), with_ending(added, source.ending_at(at))
    elif not clues.is_from_git and clues.headings and clues.headings[0] > at:
        raise NoMatchError(
            f"it adds lines after line {line}, above its @@ heading, which is line "
            f"{source.line_at(clues.headings[0]) + 1}; send it again with context lines"
        )
    else:  # no two lines are run together
        added += "\n" * (added[-1:] not in "\n" and at < len(text))
        added = "\n" * (text[at - 1 : at] not in "\n") + added
    return Place(at, at, added, line, line - clues.stated[-1])
