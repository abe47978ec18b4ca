"""Finds lines that have a hunk's tokens, but are wrapped or spaced in another way."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise

from .._hunk import Hunk, Line
from .._source import Source, squeezed
from .._text import indent_of, key_of, split_lines, without_ending
from .quote import Quote, has_word, words_of
from .search import Search

# A string is one token, so the white space in it must match. An apostrophe opens none.
# Nor is the start of a shell's next argument, or the end of a line that has a comment, mere layout.
_TOKEN = re.compile(
    r""""(?:\\.|[^"\\])*"|(?<!\w\w)'(?:\\.|[^'\\])*'|`[^`]*`|(?://|(?<!\S)# ).*"""
    r"""|(?<=[\w"'] )[-/.]\w+|\w+|\S"""
)
_MOST_VAIN_SCANS = 20
_PROBES = 7
_MOST_TRIED = 100


def in_file_layout(search: Search) -> Iterator[Hunk]:
    """The hunk quoting the file's own lines, if they have its tokens in just one layout."""
    source, old = search.source, search.old
    if source.layout_scans >= _MOST_VAIN_SCANS or not has_word(old.text):
        return
    source.layout_scans += 1
    absent = (key for key in sorted(old.keys, key=len)[:-_PROBES:-1] if not source.lines_with(key))
    if not all(word in source.text for word in words_of(next(absent, ""))):
        return
    ours, runs = _tokens(old.keys), _runs(source, squeezed(old.text))
    found = [rows for rows in runs if _flat(_tokens(_keys(rows))) == _flat(ours)]
    source.layout_scans -= bool(found)
    # Twins in one layout are found again by the search that follows, and refused there.
    if len({tuple(_keys(rows)) for rows in found}) == 1 and (
        lines := _requoted(old, ours, found[0])
    ):
        yield search.hunk.with_lines(lines)


def _runs(source: Source, wanted: bytes) -> Iterator[list[str]]:
    """The runs of whole lines that are `wanted` when they are squeezed."""
    at = source.squeezed.find(wanted)
    for _ in range(_MOST_TRIED):
        if at < 0:
            return
        starts, end = source.squeezed_starts, at + len(wanted)
        first, last = bisect_right(starts, at) - 1, bisect_left(starts, end)
        if starts[first] == at and starts[last] == end:
            yield split_lines(source.text[source.offset_of(first) : source.offset_of(last)])
        at = source.squeezed.find(wanted, at + 1)


def _keys(rows: list[str]) -> list[str]:
    return list(filter(None, map(key_of, rows)))


def _tokens(keys: list[str]) -> list[list[str]]:
    """Each line's, less the comma that a formatter adds above a closing bracket."""
    return [
        _TOKEN.findall(key.removesuffix(",") if following[0] in ")]}" else key)
        for key, following in pairwise([*keys, " "])
    ]


def _flat(tokens: list[list[str]]) -> list[str]:
    return [token for line in tokens for token in line]


def _is_one_statement(keys: list[str]) -> bool:
    """Whether each line break is inside brackets, or beside an operator or a comma."""
    depth = 0
    for key, following in pairwise(keys):
        depth += sum(map(key.count, "([")) - sum(map(key.count, ")]"))
        if depth <= 0 and key[-1] not in ",{=+-*/&|<>?.\\" and following[0] not in ")]}{.?:+*/&|=":
            return False
    return True


def _requoted(old: Quote, ours: list[list[str]], rows: list[str]) -> list[Line]:
    """Both are cut wherever both end a line. A part that differs is then quoted from `rows`."""
    theirs = [index for index, row in enumerate(rows) if key_of(row)]
    row_ending_at = dict(zip(accumulate(map(len, _tokens(_keys(rows)))), theirs, strict=True))
    lines: list[Line] = []
    first = done = row = 0
    for last, count in enumerate(accumulate(map(len, ours))):
        if count not in row_ending_at:
            continue
        top, bottom = old.indexes[first], old.indexes[last] + 1
        part, real = old.lines[top:bottom], rows[row : row_ending_at[count] + 1]
        if old.keys[last].endswith(",") != key_of(real[-1]).endswith(","):
            return []  # both end the line there, so no formatter has made the difference
        sent_indent, real_indent = indent_of(part[0][1]), indent_of(real[0])
        real = [sent_indent + without_ending(x).removeprefix(real_indent) + "\n" for x in real]
        lines += old.lines[done:top]
        if all(tag == " " for tag, _ in part):
            lines += [(" ", line) for line in real]
        elif not (_is_one_statement(_keys(real)) and _is_one_statement(old.keys[first : last + 1])):
            return []  # its line breaks may mean something, as in YAML or inside a string
        else:
            lines += [("-", line) for line in real] + [("+", x) for tag, x in part if tag != "-"]
        first, done = last + 1, bottom
        row = next(islice(theirs, bisect_right(theirs, row_ending_at[count]), None), 0)
    return lines + old.lines[done:]
