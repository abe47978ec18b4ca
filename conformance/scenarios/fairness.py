"""Whether an edit has one place, by a looser comparison than any patcher should make."""

from __future__ import annotations

import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from ..case import Case
from .editing import is_comment
from .hunks import Hunk, applied

_LOOSE = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2011\u2012\u2013\u2014\u2212",
    "''\"\"------",
    " \t\r\f\v\u00a0\u2009\u202f\u3000\ufeff",
)


def loosely(lines: Iterable[str]) -> str:
    """The text without blank lines, spaces, BOM or typography."""
    return "\n".join(filter(None, "".join(lines).translate(_LOOSE).split("\n")))


def places(wanted: Iterable[str], lines: Iterable[str]) -> int:
    """How often `wanted` loosely occurs, counting overlaps and matches within lines."""
    needle, text = loosely(wanted), loosely(lines)
    count, at = 0, text.find(needle)
    while at >= 0:
        count, at = count + 1, text.find(needle, at + 1)
    return count


def has_one_place(hunk: Hunk, lines: Sequence[str]) -> bool:
    """The old side is there once, and nothing suggests that the edit has been made."""
    return places(hunk.old, lines) == 1 and places(hunk.new, lines) == 0


def has_a_commented_twin(wanted: list[str], lines: Sequence[str]) -> bool:
    """Whether another place fits too, for a reader who forgives a comment that was left out."""
    quoted = set(map(str.strip, wanted))
    code = [line for line in lines if not is_comment(line) or line.strip() in quoted]
    return places(wanted, code) > max(places(wanted, lines), 1)


def each_has_one_place(hunks: Sequence[Hunk], lines: Sequence[str]) -> bool:
    """In the original, and also once the other hunks are in, for formats that go step by step."""
    return all(has_one_place(hunk, lines) for hunk in hunks) and (
        len(hunks) == 1
        or all(has_one_place(h, applied(lines, [o for o in hunks if o is not h])) for h in hunks)
    )


def points_at_a_look_alike(hunk: Hunk, stated: int, lines: Sequence[str]) -> bool:
    """With no context, a wrong number on such a line reads as a target that has changed."""
    if stated == hunk.start or any(tag == " " and line.strip() for tag, line in hunk.rows):
        return False
    sent, there = ("".join(each).strip() for each in (hunk.old[:1], lines[stated : stated + 1]))
    return SequenceMatcher(None, sent, there).ratio() > 0.8


@lru_cache(64)
def parses(data: bytes, is_json: bool = False) -> bool:
    """As Python, or as JSON."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if is_json:
                json.loads(data)
            else:
                compile(data, "case", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def keeps_syntax(case: Case) -> bool:
    """The intended edit leaves brackets as balanced as they were, and Python or JSON valid."""
    for path, file in (case.after or {}).items():
        old, new = case.before[path].data, file.data
        for opener, closer in (b"()", b"[]", b"{}"):
            if old.count(opener) - old.count(closer) != new.count(opener) - new.count(closer):
                return False
        is_json = path.endswith(".json")
        if is_json or path.endswith((".py", ".pyi")):
            if not parses(new, is_json) and parses(old, is_json):
                return False
    return True


def exact_starts(wanted: list[str], lines: list[str]) -> list[int]:
    size = len(wanted)
    return [at for at in range(len(lines) - size + 1) if lines[at : at + size] == wanted]


def misleads(hunk: Hunk, meant: int, lines: Sequence[str]) -> bool:
    """Whether the text or the line number speaks more for another place than for the one meant."""
    old, stated = hunk.old, hunk.start

    def agreeing(start: int, key: Callable[[str], str] = str) -> int:
        return sum(key(one) == key(other) for one, other in zip(old, lines[start:], strict=False))

    if stated != meant and agreeing(stated, str.strip) == len(old):
        return True
    own, distance = agreeing(meant), abs(meant - stated)
    elsewhere = (lines[:meant], lines[meant + len(old) :])
    if distance and own < len(old) and any(places(old, part) for part in elsewhere):
        return True
    return any(
        agreeing(at) > own or (agreeing(at) == own and abs(at - stated) < distance)
        for at in range(len(lines) + 1)
    )


def fits_best_at(start: int, wanted: Sequence[str], lines: Sequence[str]) -> bool:
    """No other place has more of the wanted lines, whether or not whitespace and blanks count."""
    keys: list[Callable[[str], str]] = [str, str.strip]
    for key, blanks_count in product(keys, (True, False)):
        offsets: dict[str, list[int]] = {}
        for offset, line in enumerate(wanted):
            if blanks_count or line.strip():
                offsets.setdefault(key(line), []).append(offset)
        scores = Counter(
            at - offset for at, line in enumerate(lines) for offset in offsets.get(key(line), ())
        )
        if scores[start] < max(scores.values(), default=0):
            return False
    return True
