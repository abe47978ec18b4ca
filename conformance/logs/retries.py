"""Finds, among the calls that follow a rejected one, those that make its edit after all."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from .calls import Call, Cause, Texts, lines_of, shared_ends

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+|\S")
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

    def resembles(self, other: Gist) -> bool:
        """It makes much the same change, or is about much the same text."""
        return _likeness(self.change(), other.change()) > 0.5 or self.overlap(other) >= 0.6

    def overlap(self, other: Gist) -> float:
        pairs = ((self.old, other.old), (self.new, other.new))
        return max(_likeness(*(Counter(_WORD.findall(side)) for side in pair)) for pair in pairs)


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
    _followed: set[str] = field(default_factory=set)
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
        is_next = path not in self._followed
        self._followed.add(path)
        self.unchanged.pop(path, None)
        if path not in self.gists or path in self.lacking:
            return
        change, unmade = gist.change(), self._unmade.get(path)
        if unmade is None:
            if not gist.resembles(self.gists[path]):
                # The file's very next edit needs less likeness, but gives way to a better one.
                if is_next and before == self.before.get(path):
                    if gist.overlap(self.gists[path]) >= 0.4:
                        self.after[path] = after
                return
            start, unmade = self.before.get(path), self.gists[path].change()
        elif change and (change & unmade).total() >= 0.8 * change.total():
            start = self.after[path]
        else:
            return
        if start != before:
            if start is None or before is None or after is None:
                return
            if (after := _carried_over(before, after, start)) is None:
                return
        self.after[path], self._unmade[path] = after, unmade - change

    @property
    def is_retried(self) -> bool:
        return self.after.keys() == self.gists.keys()

    @property
    def is_settled(self) -> bool:
        return self._unmade.keys() == self.gists.keys() and not any(self._unmade.values())


def _likeness(a: Counter[str], b: Counter[str]) -> float:
    return 2 * (a & b).total() / max(a.total() + b.total(), 1)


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
