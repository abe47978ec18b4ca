"""Reads what an edit says, as a person would: it ignores counts, line numbers and wrappers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ..case import Case

_BLOCK = re.compile(
    r"(?ms)^([ \t]*)<{5,} ?SEARCH\s*?\n(.*?)^\1={5,9}[ \t]*\n(.*?)^[ \t]*>{5,} ?REPLACE"
)
_NAMED = re.compile(
    r"(?m)^(?:(?:---|\+\+\+) (?:[ab]/)?|\*\*\* (?:\w+ File|Move to): |#*[ ]*(?=\S+\.\w+$))(\S+)"
)
_OPENS_HUNK = re.compile(r"@@|\+\+\+ |\*\*\* (Update|Add) File: ")
_ENDS_HUNK = re.compile(r"```|</?patch>|diff --git |\*\*\* |--- \S+.*\n\+\+\+ ")


@dataclass
class Hunk:
    lines: list[tuple[str, str]] = field(default_factory=list)  # a sign (" ", "-" or "+"), a text

    def side(self, signs: str) -> list[str]:
        return [text for sign, text in self.lines if sign in signs]


def paths_in(reply: str) -> list[str]:
    """The paths on the reply's header lines, each once."""
    return list(dict.fromkeys(_NAMED.findall(reply)))


def hunks_of(case: Case) -> list[Hunk]:
    if case.edit:
        return [_compared(case.edit.old, case.edit.new)]
    return hunks_in(case.patch.decode(errors="replace"))


def hunks_in(reply: str) -> list[Hunk]:
    blocks = [_compared(old, new) for _, old, new in _BLOCK.findall(reply)]
    return blocks + [hunk for hunk in _signed(_BLOCK.sub("", reply)) if hunk.side("-+")]


def _signed(reply: str) -> Iterator[Hunk]:
    hunk = None
    for found in re.finditer(r"(?m)^.*", reply):
        line = found[0]
        if _OPENS_HUNK.match(line) or _ENDS_HUNK.match(reply, found.start()):
            if hunk:
                yield hunk
            hunk = Hunk() if _OPENS_HUNK.match(line) else None
        elif hunk and not line.startswith("\\ "):
            has_sign = line.startswith((" ", "-", "+"))
            hunk.lines.append((line[0], line[1:]) if has_sign else (" ", line))
    if hunk:
        yield hunk


def _compared(old_text: str, new_text: str) -> Hunk:
    old, new, hunk = old_text.split("\n"), new_text.split("\n"), Hunk()
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            hunk.lines += [(" ", line) for line in old[a:b]]
        else:
            hunk.lines += [("-", line) for line in old[a:b]] + [("+", line) for line in new[c:d]]
    return hunk
