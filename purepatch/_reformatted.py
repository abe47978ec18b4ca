"""Carries a change over to lines that a formatter has since laid out anew.

A token is a word or a sign. White space, quotes, commas and semicolons, which a formatter changes,
are the gaps between tokens. If both texts have the same tokens, counting them finds the place.
"""

from __future__ import annotations

import re

from ._compare import shared_start
from ._text import indent_of, line_end, line_start

_TOKEN = re.compile(r"""\w+|[^\w\s,;'"]""")


def in_new_layout(was: str, wanted: str, now: str) -> tuple[int, int, str] | None:
    """The span of `now` to replace, and its new text, for the change from `was` to `wanted`."""
    if _TOKEN.findall(was) != _TOKEN.findall(now):
        return None
    start, end, added = _difference(was, wanted)
    removed = was[start:end]
    bounds_then, bounds_now = _bounds(was), _bounds(now)
    # Unless a token takes the place of a token, the gap beside it has to be as it was too.
    first = max(i for i, at in enumerate(bounds_then) if at <= start)
    if not (_TOKEN.match(removed) and _TOKEN.match(added)):
        first -= first % 2
    last = min(i for i, at in enumerate(bounds_then) if at >= end and i >= first)
    if not (_TOKEN.match(removed[-1:]) and _TOKEN.match(added[-1:])):
        last += 1 - last % 2
    stretch_then = was[bounds_then[first] : bounds_then[last]]
    stretch_now = now[bounds_now[first] : bounds_now[last]]
    if stretch_then.replace("'", '"') != stretch_now.replace("'", '"'):
        return None
    shift = bounds_now[first] - bounds_then[first]
    if re.search(r"""['"\\]""", removed + added):  # what these mean depends on the quotes around
        if any(_open_quotes(was, at) != _open_quotes(now, at + shift) for at in (start, end)):
            return None
    if "\n" in removed + added:  # new lines come with the old indentation
        if _indent_at(was, start) != _indent_at(now, start + shift):
            return None
        if not _indents(was) <= _indents(now):
            return None
    return start + shift, end + shift, added


def _difference(was: str, wanted: str) -> tuple[int, int, str]:
    """The span of `was` that changes, in whole words, and what it becomes."""
    old, new = (re.findall(r"(?s)\w+|.", text) for text in (was, wanted))
    lead = shared_start(old, new)
    trail = shared_start(old[lead:][::-1], new[lead:][::-1])
    start, tail = len("".join(old[:lead])), len("".join(old[len(old) - trail :]))
    return start, len(was) - tail, wanted[start : len(wanted) - tail]


def _bounds(text: str) -> list[int]:
    """Where each gap starts and ends, so that a start has an even index. A gap may be empty."""
    return [0, *(at for token in _TOKEN.finditer(text) for at in token.span()), len(text)]


def _open_quotes(text: str, position: int) -> list[int]:
    return [text.count(quote, line_start(text, position), position) % 2 for quote in "'\""]


def _indent_at(text: str, position: int) -> str:
    return indent_of(text[line_start(text, position) : line_end(text, position)])


def _indents(text: str) -> set[str]:
    return {indent_of(line) for line in text.split("\n") if line.strip()}
