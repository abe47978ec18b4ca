"""Tells whether a broken file is the edit's own doing, and not that of a repair."""

from __future__ import annotations

import re
from itertools import pairwise

from .._hunk import Hunk
from .._text import GUTTER, compiled, imbalance, indent_of, key_of

_GUTTER = rf"(?m)^{GUTTER}(?<!: )(?:(?<=\|) )?"  # not "404: ", which may be a key
_AT_MARGIN = r"\n[ \t].*\n\n*(?=(\w.+)\n\n*[ \t])"  # a line between two indented ones


def has_stray_line(old: str, new: str) -> bool:
    """Whether a new line stands at the margin in the middle of a block, and opens none."""
    for line in compiled(_AT_MARGIN).findall("\n" + new):
        line = line.removesuffix("\r")
        if line[-1] not in " \t:{([,\\" and line not in old:
            return True
    return False


class Lines:
    """The lines of an edited text that are not blank."""

    def __init__(self, text: str) -> None:
        self._lines = _not_blank(text)
        self._keys = [_key(line) for line in self._lines]
        self._unwrapped = "".join(self._keys)
        self._places: dict[str, list[int]] = {}
        for at, key in enumerate(self._keys):
            self._places.setdefault(key, []).append(at)

    def are_as_sent(self, hunk: Hunk) -> bool:
        """Whether the change stands between the lines that the hunk shows, nested as it shows."""
        from .._compare import common_edges  # a clean edit never needs it

        old, new = (_not_blank(re.sub(_GUTTER, "", side)) for side in (hunk.old, hunk.new))
        for key in map(_key, new):  # a line that was lost, and opens or closes a block
            if (key.endswith(":") or any(imbalance(key))) and key not in self._unwrapped:
                return False
        if imbalance(hunk.old) != imbalance(hunk.new):
            return True
        if has_stray_line(hunk.old, hunk.new):
            return False
        head, tail = common_edges(old, new)
        if not (head or tail) and old and new and indent_of(old[0]) != indent_of(new[0]):
            return False  # with no line in common, its sides may be at different depths by mistake
        sent = new[max(head - 1, 0) : len(new) - max(tail - 1, 0)]
        keys = [_key(line) for line in sent]
        return not sent or any(
            self._keys[at : at + len(sent)] == keys
            and _nesting(self._lines[at : at + len(sent)]) == _nesting(sent)
            for at in self._places.get(keys[0], ())
        )


def _key(line: str) -> str:
    return "".join(key_of(line).split())


def _not_blank(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _nesting(lines: list[str]) -> list[int]:
    """Whether each line is deeper than the one above, as deep, or less deep."""
    depths = [len(indent_of(line).expandtabs()) for line in lines]
    return [(below > above) - (below < above) for above, below in pairwise(depths)]
