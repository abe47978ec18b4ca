"""Writes the changes to a tree as a git diff, from the places that their hunks took."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import chain, groupby, islice

from .._binary import blob_hash, literal
from .._errors import PatchError
from .._rewrite.compare import compared
from .._text import count_lines, encode, line_end, line_start, split_lines
from .node import Entry, Node, Rounds

_CONTEXT, _WINDOW = 3, 500  # lines
_NO_NEWLINE = "\n\\ No newline at end of file\n"
Kept = tuple[int, int, int]  # a stretch that no change touched: old offset, new offset, length


def tree_diff(changes: dict[str, Node], encoding: str) -> str:
    moved: dict[str, str] = {}  # where each file that left its path has gone
    for path, node in changes.items():
        origin = node.new and node.new.origin
        if origin and origin != path and origin in changes:
            if not ((left := changes[origin].new) and left.origin == origin):  # else it is a copy
                moved.setdefault(origin, path)
    sources = {path: source for source, path in moved.items()}
    parts = []
    for path, node in changes.items():
        old, new = None if path in moved or node.was_directory else node.old, node.new
        if old and (new is None or path in sources or old.is_link != new.is_link):
            parts.append(_file_diff(path, path, old, None, encoding))
            old = None
        if new is not None:
            old = changes[sources[path]].old if path in sources else old
            parts.append(_file_diff(sources.get(path, path), path, old, new, encoding))
    return "".join(parts)


def _file_diff(source: str, path: str, old: Entry | None, new: Entry | None, encoding: str) -> str:
    a, b = _quoted("a/" + source), _quoted("b/" + path)
    header, modes = f"diff --git {a} {b}\n", [entry.git_mode() for entry in (old, new) if entry]
    if old is None or new is None:
        header += f"{'new' if new else 'deleted'} file mode {modes[0]}\n"
    elif modes[0] != modes[1]:
        header += f"old mode {modes[0]}\nnew mode {modes[1]}\n"
    if source != path:
        header += f"rename from {_quoted(source)}\nrename to {_quoted(path)}\n"
    if ((old and old.content) or "") == ((new and new.content) or ""):
        return header if header.count("\n") > 1 else ""
    rounds = new.rounds if old and new and new.origin == source else None
    before, after = (_text(entry, encoding) if entry else "" for entry in (old, new))
    if before is None or after is None or (rounds is None and "\0" in before + after):
        hashes = "..".join(blob_hash(entry.data()) if entry else "0" * 40 for entry in (old, new))
        payloads = "".join(literal(entry.data() if entry else b"") for entry in (new, old))
        return f"{header}index {hashes}\nGIT binary patch\n{payloads}"
    if old and new and old.is_link:
        header += f"index {blob_hash(old.data())[:7]}..{blob_hash(new.data())[:7]} 120000\n"
    a, b = (f"{name}\t" if " " in name else name for name in (a, b))  # as git ends such a name
    header += f"--- {a if old else '/dev/null'}\n+++ {b if new else '/dev/null'}\n"
    return header + "".join(_hunks(_runs(before, after, [] if rounds is None else _kept(rounds))))


def _text(entry: Entry, encoding: str) -> str | None:
    """None if the text would not give its bytes back."""
    try:
        return entry.text() if encoding == "utf-8" else entry.exact_text(encoding)
    except PatchError:
        return None


def _quoted(name: str) -> str:
    if name.isprintable() and not re.search(r'["\\]|^ | $', name):
        return name
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in encode(name)) + '"'


def _kept(rounds: Rounds) -> list[Kept]:
    """What no round touched. The last stretch runs on past the end of the text."""
    kept, old, new = [], 0, 0
    if len(rounds) <= 1:
        for place in rounds[0] if rounds else ():
            kept.append((old, new, place.start - old))
            old, new = place.end, new + place.start - old + len(place.text)
        return [*kept, (old, new, sys.maxsize)]
    # It is what both halves of the rounds kept. One round at a time would be quadratic.
    first, second = _kept(rounds[: len(rounds) // 2]), _kept(rounds[len(rounds) // 2 :])
    i = j = 0
    while i < len(first) and j < len(second):
        (old, left_at, left), (taken_at, new, taken) = first[i], second[j]
        start, end = max(left_at, taken_at), min(left_at + left, taken_at + taken)
        if start < end:
            kept.append((old + start - left_at, new + start - taken_at, end - start))
        i, j = (i + 1, j) if end == left_at + left else (i, j + 1)
    return kept


def _runs(old: str, new: str, kept: list[Kept]) -> Iterator[tuple[str, str]]:
    """The whole of both texts, as whole lines with a diff prefix. What was kept is not compared."""
    old_at = new_at = 0
    for origin, start, length in kept:
        first, last = origin, line_start(old, min(origin + length, len(old)))
        if (origin and old[origin - 1] != "\n") or (start and new[start - 1] != "\n"):
            first = line_end(old, origin)
        if first < last:
            yield from _compared(old[old_at:first], new[new_at : first - origin + start])
            yield " ", old[first:last]
            old_at, new_at = last, last - origin + start
    yield from _compared(old[old_at:], new[new_at:])


def _compared(old: str, new: str) -> Iterator[tuple[str, str]]:
    """A window at a time, since comparing is quadratic."""
    olds, news = split_lines(old), split_lines(new)
    for at in range(0, max(len(olds), len(news)), _WINDOW):
        yield from compared(olds[at : at + _WINDOW], news[at : at + _WINDOW])


def _hunks(runs: Iterator[tuple[str, str]]) -> Iterator[str]:
    """A long unchanged run is never split into lines: only its ends are needed, as context."""
    body: list[str] = []  # the lines of the hunk so far, each with its sign
    above = gain = 0  # the old lines above the hunk, and how many more the new text has there
    for sign, group in groupby(chain(runs, [(" ", "")]), key=lambda run: run[0]):
        texts = [text for _, text in group]
        text, is_last = "".join(texts), texts[-1] == ""
        if sign != " " or (body and count_lines(text) <= 2 * _CONTEXT and not is_last):
            body += [sign + line for line in split_lines(text)]
            continue
        if body:
            below = [" " + line[0] for line in islice(re.finditer(".*\n|.+", text), _CONTEXT)]
            lines = body + below
            old, new = (sum(line[0] != other for line in lines) for other in "+-")
            # A side with no lines gives the number of the line above it.
            yield f"@@ -{above + min(old, 1)},{old} +{above + gain + min(new, 1)},{new} @@\n"
            yield from (line if line[-1] == "\n" else line + _NO_NEWLINE for line in lines)
            above, gain = above + old - len(below), gain + new - old
        last_lines = text.rsplit("\n", _CONTEXT + 1)[-_CONTEXT - 1 : -1]
        body = [f" {line}\n" for line in last_lines]
        above += count_lines(text) - len(body)
