"""Finds a block that is only a part of the file's lines."""

from __future__ import annotations

import re

from .._hunk import DIFF, LITERAL, Hunk
from .._source import Source
from .._text import line_end, line_start, with_ending, without_ending
from .candidate import INSIDE, Candidate

_IN_WORD = re.compile(r"(?<=\w)\w|(?<=[a-z]-)[a-z]|(?<=[a-z])-[a-z]|(?<=\d)\.\d|(?<=\d\.)\d")


def matches(source: Source, hunk: Hunk, max_fuzz: int) -> list[Candidate]:
    old, new = without_ending(hunk.old), without_ending(hunk.new)
    if hunk.kind == DIFF or not old.strip():
        return []
    text, ending, starts = source.text, source.ending_at(0), []
    if max_fuzz:
        old = with_ending(old, ending)
    if hunk.kind == LITERAL and hunk.old[-1] == "\n":  # as the vendors' tools do
        starts = source.some(source.occurrences(old + ending))
    whole = (at for at in source.occurrences(old) if keeps_words(text, at, at + len(old)))
    starts = starts or source.some(whole)
    if starts and _is_a_changed_line(text, starts[0], old, new):
        return []
    return [Candidate(at, at + len(old), INSIDE) for at in starts]


def _is_a_changed_line(text: str, at: int, old: str, new: str) -> bool:
    """Whether the block plainly means whole lines, and the file's last one has since grown."""
    end = at + len(old)
    rest = text[end : line_end(text, end)].strip()
    if not rest or text[line_start(text, at) : at].strip():
        return False
    is_open = old[-1] == " " or sum(map(old.count, "([{<")) > sum(map(old.count, ")]}>"))
    if is_open:
        return False
    if not new.strip() or new.count("\n") != old.count("\n"):
        return True
    if old[0] in " \t":
        return not re.match(r"#|//|/\*|--|<!--|;|\W+$", rest)
    return " " in old and re.match(r"\.\w|[-+*/%&|]+ ", rest) is not None


def keeps_words(text: str, start: int, end: int) -> bool:
    """Whether neither edge is inside a word or a decimal number."""
    return not (_IN_WORD.match(text, start) or _IN_WORD.match(text, end))
