"""A place with stale context may be only a sibling of a target that has changed more."""

from __future__ import annotations

from .._text import key_of, line_start
from .candidate import ALIKE, Candidate
from .closest import REWORDED, similarity
from .quote import has_word
from .search import Search

_MOST_SIBLINGS = 50


def likelier_sibling(search: Search, match: Candidate) -> Candidate | None:
    """Where the line after a missing one also stands, under a line more like the missing one."""
    source, old = search.source, search.old
    for index, key, following in zip(old.indexes, old.keys, old.keys[1:], strict=False):
        if index not in match.missing or not has_word(following):
            continue
        starts = source.lines_with(following)
        own = [at for at in starts if match.start <= at < match.end]
        if not own:
            continue
        likeness = {
            at: similarity([key], [key_of(source.text[line_start(source.text, at - 1) : at])])
            for at in own + starts[:_MOST_SIBLINGS]
            if at
        }
        at = max(likeness, key=likeness.__getitem__, default=own[0])
        if at not in own and likeness[at] > REWORDED:
            sibling = Candidate(line_start(source.text, at - 1), at)
            sibling.shows, sibling.lines_above = ALIKE, old.positions[old.indexes.index(index)]
            return sibling
    return None
