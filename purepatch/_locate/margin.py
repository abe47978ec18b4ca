"""A shortcut for the commonest loose match: a block that was written at the left edge."""

from __future__ import annotations

import re
from itertools import pairwise

from .._text import indent_of, keys_of, line_start

_AT_EDGE = re.compile(r"\n\S")
_ODD_QUOTE = re.compile(r'(?m)^[^"\n]*(?:"[^"\n]*"[^"\n]*)*"[^"\n]*$')
_NOT_BLANK = re.compile(r"\n(?=[^\n])")


def with_margin(text: str, old: str, new: str) -> tuple[int, str, str] | None:
    """Where `old` stands behind a margin of spaces, and both sides with that margin.

    None unless the searches would plainly find no rival, and no sign that the edit is made.
    """
    both = f"\n{old}{new}"
    if not (text.isascii() and both.isascii()) or "\t" in both or "\r" in both or " \n" in both:
        return None
    if "`" in new or "<<" in new or "'''" in new or _ODD_QUOTE.search(new):  # a string may go on
        return None
    if not (_AT_EDGE.search("\n" + old) and _AT_EDGE.search("\n" + new)):
        return None
    old_keys, new_keys = keys_of(old), keys_of(new)
    if len(old_keys) == 1 and "\n " in "\n" + new:  # its later lines may have their margin already
        return None
    if any(line.strip() in old_keys for line in set(new.split("\n")).difference(old.split("\n"))):
        return None  # a line that changes its depth may have the file's already
    fresh = set(new_keys).difference(old_keys)
    if max(fresh, key=len) in text if fresh else len(new_keys) >= len(old_keys):
        return None
    # Any rival has the line that stands once, or else a line of context at the left edge.
    kept = [key for key in old_keys if key in new_keys]
    for key in sorted(old_keys if fresh else kept, key=len)[:-4:-1]:
        at = text.find(key)
        if at >= 0 and text.find(key, at + 1) < 0:
            break
    else:
        return None
    others = [line for line in old.split("\n") if key != line.strip() in kept]
    if others and (text.startswith(other := min(others, key=indent_of)) or "\n" + other in text):
        return None
    inset = old.index(key)
    width = at - line_start(text, at) - (inset - line_start(old, inset))
    if width < 2:  # one space is likelier a diff's prefix
        return None
    for above, line in pairwise(filter(None, new.split("\n"))):
        if line.strip() in fresh and len(indent_of(line)) == len(indent_of(above)) + width:
            return None  # it may have the file's depth already
    old, new = (_NOT_BLANK.sub("\n" + " " * width, "\n" + side)[1:] for side in (old, new))
    start = at - old.index(key)
    return (start, old, new) if start >= 0 and text.startswith(old, start) else None
