"""Finds lines that have a hunk's tokens, but are wrapped or spaced in another way."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby, islice, pairwise

from .._hunk import Hunk, Line
from .._rewrite.compare import compared
from .._source import Source, squeezed
from .._text import imbalance, indent_of, key_of, keys_of, split_lines, without_ending
from .quote import Quote, has_word, words_of
from .search import Search

_TOKEN = re.compile(
    r"""(?x)
    "(?:\\.|[^"\\])*" | `[^`]*`                     # a string, so its white space must match
    | (?:\b[rbf]{2}|(?<!\w\w)) '(?:\\.|[^'\\])*'    # the same, but an apostrophe opens none
    | (?://|(?<!\S)\#[ ]) .*                        # a comment, so its line must end there
    | (?<=[\w"'][ ]) [-/.]\w+                       # a shell's argument: `rm -r` is not `rm-r`
    | \w+ | \S"""
)
# What a formatter may follow with "(", and the lines from that to its ")".
_BEFORE_VALUE = r"(?:(?<= )=>?|:|\b(?:return|assert|if|elif|while|in|with|import)) "
_WRAPPED = r"([ \t]*).*\n((?:\1[ \t]+\S.*\n)+)\1\)([;,:]?)(?=\r?\n|\Z)"
_MOST_VAIN_SCANS = 20
_PROBES = 7
_MOST_TRIED = 100
_LONGEST_LINE = 400  # characters that a line may have beyond the hunk's edge

Tokens = list[list[str]]  # of each line
Cut = tuple[bool, bool]  # whether a hunk starts, and whether it ends, inside a line of the file


def in_file_layout(search: Search) -> Iterator[Hunk]:
    """The hunk quoting the file's own lines, if they have its tokens in just one layout."""
    source, old = search.source, search.old
    if source.layout_scans >= _MOST_VAIN_SCANS or not has_word(old.text):
        return
    source.layout_scans += 1
    probes = sorted(old.keys, key=len)[:-_PROBES:-1]  # the longest lines
    absent = (key for key in probes if not source.lines_with(key))
    longest = next(absent, "")
    if not all(word in source.text for word in words_of(longest)):
        return
    ours, runs = _tokens(old.keys), _runs(source, squeezed(old.text))
    found = [(rows, fit) for rows in runs if (fit := _widened(ours, _tokens(_keys(rows))))]
    source.layout_scans -= 1 if found else 0  # only scans in vain count
    # Twins in one layout are found again by the search that follows, and refused there.
    if len({tuple(_keys(rows)) for rows, _ in found}) == 1:
        rows, (whole, cut) = found[0]
        if lines := _requoted(Quote(_with_kept_lines(old.lines), "-"), rows, whole, cut):
            yield search.hunk.with_lines(lines)
    elif not found and (rows := _enclosed(source, longest)):
        wrapped = {longest: rows} | {key: _enclosed(source, key) for key in absent}
        lines = []
        for tag, line in _with_kept_lines(old.lines):
            rows = wrapped.get(key_of(line), []) if tag != "+" else []
            lines += [(tag, indent_of(line) + row) for row in rows] or [(tag, line)]
        yield search.hunk.with_lines(lines)


def _enclosed(source: Source, key: str) -> list[str]:
    """The file's lines for a statement that a formatter has wrapped in parentheses of its own."""
    found = set()
    for head in islice(re.finditer(_BEFORE_VALUE, key), _PROBES):
        for at in source.lines_with(key[: head.end()] + "(")[:_MOST_TRIED]:
            if not (wrapped := re.compile(_WRAPPED).match(source.text, at)):
                continue
            margin, value, after = wrapped.groups()
            keys = keys_of(value)
            if head[0] == "import ":  # anywhere else, a last comma may make a tuple
                keys[-1] = keys[-1].removesuffix(",")
            if _flat(_tokens([*keys, after + " "])) == _TOKEN.findall(key[head.end() :]):
                rows = wrapped[0].replace("\r\n", "\n").split("\n")
                found.add(tuple(row.removeprefix(margin) for row in rows))
    return [row + "\n" for row in found.pop()] if len(found) == 1 else []


def _runs(source: Source, wanted: bytes) -> Iterator[list[str]]:
    """The runs of lines that hold `wanted` when they are squeezed, and start in no long string."""
    at = source.squeezed.find(wanted)
    for _ in range(_MOST_TRIED):
        if at < 0:
            return
        starts, end = source.squeezed_starts, at + len(wanted)
        first, last = bisect_right(starts, at) - 1, bisect_left(starts, end)
        if starts[last] - starts[first] - len(wanted) < _LONGEST_LINE:
            top = source.offset_of(first)
            rows = split_lines(source.text[top : source.offset_of(last)])
            if '"""' in "".join(rows) or source.text.count('"""', 0, top) % 2 == 0:
                yield rows
        at = source.squeezed.find(wanted, at + 1)


def _widened(ours: Tokens, theirs: Tokens) -> tuple[Tokens, Cut] | None:
    """Our tokens with the rest of their first and last lines, or None if they differ.

    A hunk that wraps a statement may start or end inside its brackets, and so inside their line.
    """
    sent, real = _flat(ours), _flat(theirs)
    for start in range(min(len(theirs[0]), len(real) - len(sent) + 2)):
        # A comma that ends the hunk is a formatter's if the file closes a bracket there.
        following = real[start + len(sent) - 1 : start + len(sent)]
        lacks_comma = sent[-1] == "," and following in ([")"], ["]"], ["}"])
        end = start + len(sent) - lacks_comma
        if real[start : start + 1] != sent[:1] or real[start:end] != sent[: end - start]:
            continue
        head, tail = real[:start], real[end:]
        if (not head or sum(imbalance(head)) > 0) and (not tail or sum(imbalance(tail)) < 0):
            whole = [head + ours[0], *ours[1:]]
            whole[-1] = whole[-1][: -1 if lacks_comma else None] + tail
            return whole, (bool(head), bool(tail))
    return None


def _with_kept_lines(lines: list[Line]) -> list[Line]:
    """A line that is removed and added again is context, and so keeps the file's layout."""
    result: list[Line] = []
    for is_kept, group in groupby(lines, lambda line: line[0] == " "):
        run = list(group)
        sides = ([text for tag, text in run if tag == sign] for sign in "-+")
        result += run if is_kept else compared(*sides)
    return result


def _keys(rows: list[str]) -> list[str]:
    return keys_of("".join(rows))


def _tokens(keys: list[str]) -> Tokens:
    """Each line's, less the comma that a formatter adds above a closing bracket."""
    return [
        _TOKEN.findall(key.removesuffix(",") if following[0] in ")]}" else key)
        for key, following in pairwise([*keys, " "])
    ]


def _flat(tokens: Tokens) -> list[str]:
    return [token for line in tokens for token in line]


def _is_one_statement(keys: list[str]) -> bool:
    """Whether each line break is inside brackets, or beside an operator or a comma."""
    depth = 0
    for key, following in pairwise(keys):
        depth += sum(imbalance(key)[:2])
        if depth <= 0 and key[-1] not in ",{=+-*/&|<>?.\\" and following[0] not in ")]}{.?:+*/&|=":
            return False
    return True


def _requoted(old: Quote, rows: list[str], ours: Tokens, cut: Cut) -> list[Line]:
    """The hunk quoting the file's `rows`, or nothing if that is unsafe.

    Both are cut into parts wherever both end a line, and each part is swapped for the file's.
    """
    theirs = [index for index, row in enumerate(rows) if key_of(row)]
    row_ending_at = dict(zip(accumulate(map(len, _tokens(_keys(rows)))), theirs, strict=True))
    lines: list[Line] = []
    first = done = row = 0
    for last, count in enumerate(accumulate(map(len, ours))):
        if count not in row_ending_at:
            continue
        top, bottom = old.indexes[first], old.indexes[last] + 1
        part, real = old.lines[top:bottom], rows[row : row_ending_at[count] + 1]
        starts_inside, ends_inside = cut[0] and first == 0, cut[1] and last + 1 == len(ours)
        if starts_inside or ends_inside:
            reach = old.lines[0 if starts_inside else top : None if ends_inside else bottom]
            if any(tag != " " for tag, _ in reach):
                return []  # it quotes only a part of the line that it changes, or adds beside
        elif old.keys[last].endswith(",") != key_of(real[-1]).endswith(","):
            return []  # both end the line there, so no formatter has made the difference
        sent_indent = old.indent(last if starts_inside else first)  # a closing bracket shows it
        real_indent = indent_of(real[0])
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
