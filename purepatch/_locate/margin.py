"""A short cut up the ladder for its commonest case: a block that was written at the left edge."""

from __future__ import annotations

import re

from .._text import keys_of, line_start

_AT_EDGE = re.compile(r"\n\S")
_NOT_BLANK = re.compile(r"\n(?=[^\n])")


def with_margin(text: str, old: str, new: str) -> tuple[int, str, str] | None:
    """Where `old` stands behind a margin of spaces, and both sides with that margin.

    None unless it is plain that the ladder would find no rival, and no sign of the edit being made.
    """
    both = f"\n{old}{new}"
    if not (text.isascii() and both.isascii()) or "\t" in both or "\r" in both or " \n" in both:
        return None
    if not (_AT_EDGE.search("\n" + old) and _AT_EDGE.search("\n" + new)):
        return None
    old_keys, new_keys = keys_of(old), keys_of(new)
    if len(old_keys) == 1 and "\n " in new:  # its later lines may have their margin already
        return None
    fresh = set(new_keys).difference(old_keys)
    if max(fresh, key=len) in text if fresh else len(new_keys) >= len(old_keys):
        return None
    for key in sorted(old_keys, key=len)[:-4:-1]:
        at = text.find(key)
        if at >= 0 and text.find(key, at + 1) < 0:
            break
    else:
        return None
    inset = old.index(key)
    width = at - line_start(text, at) - (inset - line_start(old, inset))
    if width < 2:  # one space is likelier a diff's prefix
        return None
    old, new = (_NOT_BLANK.sub("\n" + " " * width, "\n" + side)[1:] for side in (old, new))
    start = at - old.index(key)
    return (start, old, new) if start >= 0 and text.startswith(old, start) else None
