"""Finds a block that is only a part of the file's lines."""

from __future__ import annotations

import re

from .._hunk import DIFF, LITERAL
from .._text import ending_at, line_end, line_start, with_ending, without_ending
from .candidate import INSIDE, Candidate
from .search import Search, occurrences


def matches(search: Search) -> list[Candidate]:
    hunk, text = search.hunk, search.source.text
    old, new = without_ending(hunk.old), without_ending(hunk.new)
    if hunk.kind == DIFF or not old.strip():
        return []
    if search.max_fuzz:
        old = with_ending(old, ending_at(text, 0))
    ending = ending_at(text, 0)
    if hunk.kind == LITERAL and hunk.old[-1] == "\n" and old + ending in text:
        starts = search.source.some(occurrences(text, old + ending))  # as the vendors' tools do
    else:
        whole = (at for at in occurrences(text, old) if keeps_words(text, at, at + len(old)))
        starts = search.source.some(whole)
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
    inside = re.compile(r"(?<=\w)\w|(?<=[a-z]-)[a-z]|(?<=[a-z])-[a-z]|(?<=\d)\.\d|(?<=\d\.)\d")
    return not (inside.match(text, start) or inside.match(text, end))
