"""Finds, among the calls that follow a rejected one, those that make its edit after all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from ..text import lines_of, shared_ends
from .calls import Call, Cause, Texts

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+|\S|\n")
_CONTEXT = 3


@dataclass(frozen=True)
class Gist:
    """The text that a call quotes from a file, and the text that it puts there."""

    old: str
    new: str

    def change(self) -> Counter[str]:
        old, new = (Counter(_TOKEN.findall(side)) for side in (self.old, self.new))
        signed = {"-": old - new, "+": new - old}
        return Counter({sign + t: n for sign, tokens in signed.items() for t, n in tokens.items()})

    def shares_text_with(self, other: Gist) -> bool:
        """Most of the words of the shorter are in the longer."""
        a, b = (Counter(_WORD.findall(f"{gist.old} {gist.new}")) for gist in (self, other))
        return 2 * (a & b).total() >= min(a.total(), b.total())


@dataclass
class Rejection:
    call: Call
    gists: dict[str, Gist]
    fits: Callable[[Texts], bool]  # whether the vendor would have rejected it on these files
    ambiguous: bool
    before: Texts = field(default_factory=dict)
    lacking: dict[str, Cause] = field(default_factory=dict)
    # The files that nothing has changed since, each with whether any command has run.
    unchanged: dict[str, bool] = field(default_factory=dict)
    after: dict[str, str | None] = field(default_factory=dict)
    _unmade: dict[str, Counter[str]] = field(default_factory=dict)

    def see(self, path: str, text: str) -> None:
        """The log shows the whole file, which is better evidence than a file rebuilt."""
        if path not in self.unchanged:
            return
        if self.unchanged.pop(path) and self.before.get(path, text).strip() != text.strip():
            self.lacking[path] = Cause.DIFFERS  # one of those commands changed it, before or after
        else:
            self.before[path] = text
            self.lacking.pop(path, None)

    def follow(self, path: str, gist: Gist, before: str | None, after: str | None) -> None:
        """Take in an accepted change, if it is the retry, or a further piece of it."""
        self.unchanged.pop(path, None)
        if path not in self.gists or path in self.lacking:
            return
        change, unmade = gist.change(), self._unmade.get(path, self.gists[path].change())
        if not change or change - unmade or not gist.shares_text_with(self.gists[path]):
            return
        start = self.after.get(path, self.before.get(path))
        if start != before:
            if start is None or before is None or after is None:
                return
            if (after := _carried_over(before, after, start)) is None:
                return
        self.after[path], self._unmade[path] = after, unmade - change

    @property
    def is_retried(self) -> bool:
        """Whether later calls made this one's very change, in words and line breaks."""
        return self._unmade.keys() == self.gists.keys() and not any(self._unmade.values())


def _carried_over(before: str, after: str, onto: str) -> str | None:
    """The same change on an earlier state of the file, if its place there is beyond doubt."""
    old, new = lines_of(before), lines_of(after)
    start, tail = shared_ends(old, new)
    for context in range(_CONTEXT, -1, -1):
        first, kept = max(start - context, 0), max(tail - context, 0)
        quoted = "\n" + "".join(old[first : len(old) - kept])
        if f"\n{before}".count(quoted) == f"\n{onto}".count(quoted) == 1:
            return f"\n{onto}".replace(quoted, "\n" + "".join(new[first : len(new) - kept]))[1:]
    return None
