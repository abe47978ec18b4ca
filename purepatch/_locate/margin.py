"""A shortcut for the commonest loose match: a block of lines that has lost its margin."""

from __future__ import annotations

from itertools import pairwise

from .._hunk import DIFF, Place
from .._outline import opens_block
from .._text import indent_of
from .found import Found, Ruler
from .search import Search


def behind_margin(search: Search) -> Place | None:
    """None unless the searches would plainly find no rival, and the new lines one depth."""
    source, old, new = search.source, search.hunk.removed, search.hunk.added
    if search.hunk.kind == DIFF or not (search.is_silent and search.max_fuzz):
        return None
    both, olds, news = old + new, old.split("\n"), new.split("\n")
    if "\t" in both or "\r" in both or " \n" in both or not both.isascii() or olds[-1] or news[-1]:
        return None
    filled, fresh = list(filter(None, olds)), set(news).difference(olds)
    starts = {line[0] for line in filled}
    if len(filled) < 2 or not fresh or starts == {" "} or "*" in starts:
        return None  # none is at the left edge, or a comment's star has lost more than the margin
    # Any rival would have this line too, be it a whole match or a place that has changed.
    witness = max([line for line in filled if line in news] or filled, key=len)
    if len(places := source.lines_with(witness.strip())) != 1:
        return None
    margin = source.indent_at(places[0]).removesuffix(indent_of(witness))
    if margin[:2] != "  " or _is_in_doubt(olds, news, fresh, margin):  # one space may be a prefix
        return None
    if source.lines_with(max(fresh, key=len).strip()):
        return None  # it may be made already
    number = olds.index(witness)
    olds, news = ([line and margin + line for line in side] for side in (olds, news))
    start, old = places[0] - len("".join(olds[:number])) - number, "\n".join(olds)
    if start < 0 or not source.holds(old, start):
        return None
    # Without an index its line takes a count, which waits to be asked for.
    known = (start, source.line_at(start)) if source.has_index else ()
    place = Found(start, start + len(old), "\n".join(news), start, Ruler(source.text, *known))
    place.strategy = "indentation"
    return place


def _is_in_doubt(olds: list[str], news: list[str], fresh: set[str], margin: str) -> bool:
    """Whether a `fresh` line may have the margin already, or may be inside a string."""
    for above, line in pairwise(["", *filter(None, news)]):
        if line in fresh:
            if line.count('"') % 2 or "`" in line or "<<" in line or "'''" in line:
                return True
            if line.startswith(margin) and line[len(margin) :] in olds:
                return True
            if above not in fresh and line.startswith(margin):
                if _has_old_depth(line[len(margin) :], above, olds):
                    return True
    return False


def _has_old_depth(line: str, above: str, olds: list[str]) -> bool:
    """Whether it is as deep as an old line beside it or, if `above` opens no block, as any."""
    peers = ["", *filter(None, olds)]
    if opens_block(above.strip()):
        peers = [above, *(below for each, below in pairwise(peers) if each == above)]
    return indent_of(line) in map(indent_of, peers)
