"""Shows the lines most like a text that is not in the file. Similarity never places an edit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from html import unescape
from itertools import islice, pairwise
from unicodedata import normalize

from .._errors import NoMatchError
from .._source import Source, squeezed
from .._text import clipped, ends_lines_in_cr, fold, key_of, keys_of, line_end, split_lines

ABSENT = "the text to replace is not in the file"
_PLAINLY_MEANT = 0.9  # the similarity at the stated line that spares a search
_SHOWN_LINES = 12
_EXPLAINED_REFUSALS = 30  # for one text; a report shows fewer than that in full
_COMPARED_PLACES = 3
_PROBES = 6
_PLACES_A_PROBE = 40
_WORD_SCANS = 40  # for one text, so that many failures are not quadratic
REWORDED = 0.7  # the similarity above which one line may be another, changed
_COMPARED_CHARACTERS = 2000

_Excerpt = tuple[float, int, list[str]]  # its similarity, its zero-based line, and its rows


def no_match(
    source: Source,
    wanted: str,
    expected: int | None,
    why: str = "",
    at: int | None = None,
    size: int = 0,
) -> NoMatchError:
    """A refusal that shows the lines most like `wanted`, which is what the retry needs.

    If the place is known, it is `size` lines from the zero-based line `at`.
    """
    why = why or ABSENT
    if ends_lines_in_cr(source.text):
        return NoMatchError(f"{why}; the file's lines end in CR alone: give it LF or CRLF")
    sent = split_lines(wanted)
    likeness, line, rows = closest(source, sent, expected, at, size)
    if not likeness:
        return NoMatchError(f"{why}, and nothing like it was found; read the file again")
    likeness = min(likeness, 0.99)
    error = NoMatchError(f"{why}; closest match: line {line + 1}, {likeness:.0%} similar")
    error.closest_line, error.closest_similarity = line + 1, round(likeness, 2)
    error.closest_text = "".join(rows)
    source.misses += 1
    if source.misses <= _EXPLAINED_REFUSALS:
        error.reason = "\n".join([error.reason, *_compared(source, sent, line, rows)])
    return error


def _compared(source: Source, sent: list[str], line: int, rows: list[str]) -> Iterator[str]:
    """The file's `rows`, which start at a zero-based line, and how they differ from those sent."""
    end = line + len(rows)
    longer = rows + split_lines(source.rows(end, end + _SHOWN_LINES + 1))  # blanks may be left out
    ours, differs = _first_difference(sent, longer)
    first = max(min(differs - _SHOWN_LINES // 2, len(rows) - _SHOWN_LINES), 0)
    for number, row in enumerate(rows[first : first + _SHOWN_LINES], line + first + 1):
        yield f"{number:>6} | {clipped(row)}"
    if ours:
        theirs, ours = _contrast("".join(longer[differs : differs + 1]), ours)
        yield f"first difference, at line {line + differs + 1}:"
        yield f"  file has: {theirs}"
        yield f"  you sent: {ours}"
        yield "Send the edit again, quoting the file's lines exactly."


def closest(
    source: Source,
    sent: list[str],
    expected: int | None = None,
    at: int | None = None,
    size: int = 0,
) -> _Excerpt:
    """What is most like `sent`. The other arguments are those of `no_match`."""
    keys = list(map(key_of, sent))

    def scored(line: int) -> _Excerpt:
        rows = split_lines(source.rows(line, line + max(size, len(sent))))
        return similarity(keys, list(map(key_of, rows))), line, rows

    def rank(found: _Excerpt) -> tuple[float, int, int]:  # of equals the nearest, then the first
        return found[0], 0 if expected is None else -abs(found[1] - expected), -found[1]

    known = expected if at is None else at
    best = (0.0, 0, []) if known is None else scored(max(known, 0))
    if at is None and best[0] < _PLAINLY_MEANT:
        best = max([best, *map(scored, _likely_lines(source, keys))], key=rank)
    _, line, rows = best
    start = _past_blanks(source, keys, line, rows) if rows else None
    return best if start is None else scored(start)


def _past_blanks(source: Source, keys: list[str], line: int, rows: list[str]) -> int | None:
    """Where the text's first line stands, if only blank lines have thrown the start off."""
    blanks = next((index for index, key in enumerate(keys) if key), 0)
    if keys[blanks : blanks + 1] == keys_of("".join(rows))[:1]:
        return None
    reach, first = max(keys.count(""), "".join(rows).count("\n\n")) + 1, line + blanks
    top = max(first - reach, 0)
    near = source.rows(top, first + reach + 1).split("\n")
    starts = [number for number, row in enumerate(near, top) if [key_of(row)] == keys[blanks:][:1]]
    return max(min(starts, key=lambda each: abs(each - first)) - blanks, 0) if starts else None


def _likely_lines(source: Source, keys: list[str]) -> list[int]:
    """Where the text may start. Its longest lines vote, and long, rare ones count for most."""
    votes: Counter[int] = Counter()
    probes = sorted((i for i, key in enumerate(keys) if key), key=lambda i: -len(keys[i]))[:_PROBES]
    most = 1000 * sum(len(keys[index]) for index in probes)  # if each stands once, and they agree
    for index in probes:
        places = source.lines_with(keys[index])
        if len(places) <= _PLACES_A_PROBE or not votes:
            for place in places[:_PLACES_A_PROBE]:
                votes[source.line_at(place) - index] += 1000 * len(keys[index]) // len(places)
        if 2 * max(votes.values(), default=0) > most:
            break
    if 4 * max(votes.values(), default=0) < most and source.word_scans < _WORD_SCANS:
        for index in probes[:2]:
            for line, weight in _alike(source, keys[index]):
                votes[line - index] += weight
    top = votes.most_common(_COMPARED_PLACES)
    return [max(line, 0) for line, count in top if 2 * count >= top[0][1]]


def _alike(source: Source, key: str) -> list[tuple[int, int]]:
    """Lines that share a good part of one that is nowhere in the file, each with a weight."""
    key = key[:200]
    third = max(len(key) // 3, 4)
    words = sorted(set(re.findall(r"\w{3,}", key)), key=lambda word: (-len(word), word))
    starts: set[int] = set()
    halves = [key[: len(key) // 2], key[len(key) // 2 :]]
    for pieces in (halves, [key[:third], key[third:-third], key[-third:], *words[:3]]):
        for piece in pieces:
            if len(piece) > 2:
                source.word_scans += 1
                starts.update(islice(source.lines_holding(piece), 3 * _PLACES_A_PROBE))
        if 0 < len(starts) < _PLACES_A_PROBE:
            break
    text, ours = source.text, _pairs(key)
    ranked = [(-_overlap(ours, _pairs(text[at : line_end(text, at)].strip())), at) for at in starts]
    best = nsmallest(_COMPARED_PLACES, ranked)
    return [(source.line_at(at), int(-1000 * score * len(key))) for score, at in best]


def similarity(ours: list[str], theirs: list[str]) -> float:
    """Equal lines count in full, and the rest by the pairs of characters that they share."""
    total = sum(map(len, ours + theirs))
    shared = set(ours).intersection(theirs)
    rests = ["\n".join([key for key in side if key not in shared]) for side in (ours, theirs)]
    unshared = sum(len(rest) - rest.count("\n") for rest in rests)
    return 1 - unshared * (1 - _overlap(*map(_pairs, rests))) / total if total else 0.0


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(f" {text[:_COMPARED_CHARACTERS]} ")) if text else set()


def _overlap(ours: set[tuple[str, str]], theirs: set[tuple[str, str]]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _first_difference(sent: list[str], rows: list[str]) -> tuple[str, int]:
    """The first line sent that differs, if one does, and the index of the row in its place.

    It is a difference in the words if there is one: white space is seldom why a hunk fails.
    """
    worded = [index for index, row in enumerate(rows) if key_of(row)] + [len(rows)]
    for same, lines, indexes in (
        (key_of, filter(key_of, sent), worded),
        (str.rstrip, sent, range(len(rows) + 1)),
    ):
        for line, index in zip(lines, indexes, strict=False):
            if index == len(rows) or same(line) != same(rows[index]):
                return _absent_line(sent, rows, line) or (line, index)
    return "", 0


def _absent_line(sent: list[str], rows: list[str], first: str) -> tuple[str, int] | None:
    """If the first line that differs is only spelled or placed otherwise, one that is not there."""
    window = squeezed("".join(rows))
    absent = (line for line in sent if squeezed(unescape(line)) not in window)
    if (line := next(absent, first)) is first:
        return None
    return line, max(range(len(rows)), key=lambda n: similarity([key_of(line)], [key_of(rows[n])]))


def _contrast(theirs: str, ours: str) -> tuple[str, str]:
    """Two lines, cut to the part where they begin to differ, and shown so that they look unlike."""
    skip = 0
    while ours[skip + 160 :] and fold(ours[skip : skip + 120]) == fold(theirs[skip : skip + 120]):
        skip += 80
    shown = [("..." if skip else "") + clipped(line[skip:]) for line in (theirs, ours)]
    if _look_alike(*shown):
        shown = list(map(ascii, shown))
    if not theirs.strip():
        shown[0] = "(a blank line)" if theirs else "(the end of the file)"
    return shown[0], shown[1] if ours.strip() else "(a blank line)"


def _look_alike(one: str, other: str) -> bool:
    """Whether they differ only in white space, in marks, or in a few letters of another script."""
    one, other = (
        re.sub(r"[\s\u00ad\u200b-\u200f\u2060]", "", normalize("NFKC", x)) for x in (one, other)
    )
    unlike = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    return len(one) == len(other) and all(a.isascii() != b.isascii() for a, b in unlike)
