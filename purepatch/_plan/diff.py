"""Writes what a plan changes as a git diff, from the places that its hunks took."""

from __future__ import annotations

import re
import sys
import zlib
from base64 import b85encode
from collections.abc import Iterator
from itertools import groupby
from string import ascii_lowercase, ascii_uppercase

from .._binary import blob_hash
from .._errors import PatchError
from .._hunk import Place
from .._rewrite.compare import compared
from .._text import encode, line_end, line_start, split_lines
from .._tree.node import Entry, Node
from .contents import readable

_CONTEXT, _WINDOW = 3, 500
Run = tuple[str, str]  # a diff prefix, and whole lines that all take it
Kept = tuple[int, int, int]  # a stretch that no change touched: old offset, new offset, length


def tree_diff(changes: dict[str, Node], encoding: str) -> str:
    moved: dict[str, str] = {}  # where each file that left its path has gone
    for path, node in changes.items():
        if (source := changes.get((node.new and node.new.origin) or "")) and source is not node:
            if source.new is None or source.new.origin != source.path:
                moved.setdefault(source.path, path)
    sources = {path: source for source, path in moved.items()}
    parts = []
    for path, node in changes.items():
        old, new = None if path in moved else node.old, node.new
        if old is not None and old.is_directory:
            old = None
        if old and (new is None or path in sources or old.is_link != new.is_link):
            parts.append(_file_diff(path, path, old, None, encoding))
            old = None
        if path in sources:
            old = changes[sources[path]].old
        if new is not None:
            parts.append(_file_diff(sources.get(path, path), path, old, new, encoding))
    return "".join(parts)


def _file_diff(source: str, path: str, old: Entry | None, new: Entry | None, encoding: str) -> str:
    a, b = _quoted("a/" + source), _quoted("b/" + path)
    header = f"diff --git {a} {b}\n"
    if old is None or new is None:
        header += f"{'new' if new else 'deleted'} file mode {_mode(old or new)}\n"
    elif _mode(old) != _mode(new):
        header += f"old mode {_mode(old)}\nnew mode {_mode(new)}\n"
    if source != path:
        header += f"rename from {_quoted(source)}\nrename to {_quoted(path)}\n"
    if (old.content if old else "") == (new.content if new else "") or not any(
        entry and entry.content for entry in (old, new)
    ):
        return header if header.count("\n") > 1 else ""
    rounds = new.rounds if old and new and new.origin == source else None
    texts = _texts(old, new, encoding, is_edit=rounds is not None)
    if texts is None:
        return header + _binary(old.data() if old else None, new.data() if new else None)
    if old and new and old.is_link:
        header += f"index {blob_hash(old.data())[:7]}..{blob_hash(new.data())[:7]} 120000\n"
    a, b = (name + "\t" * (" " in name) for name in (a, b))
    header += f"--- {a if old else '/dev/null'}\n+++ {b if new else '/dev/null'}\n"
    kept = [] if rounds is None else _kept(rounds)
    return header + "".join(_hunks(_runs(texts[0], texts[1], kept)))


def _texts(old: Entry | None, new: Entry | None, encoding: str, is_edit: bool) -> list[str] | None:
    """None for binary content."""
    try:
        texts = [_text(entry, encoding) if entry else "" for entry in (old, new)]
    except PatchError:
        return None
    return texts if is_edit or not any("\0" in text for text in texts) else None


def _text(entry: Entry, encoding: str) -> str:
    return entry.text() if encoding == "utf-8" else readable(entry, encoding)


def _mode(entry: Entry | None) -> str:
    assert entry is not None
    return "120000" if entry.is_link else "100755" if entry.mode & 0o100 else "100644"


def _quoted(name: str) -> str:
    if name.isprintable() and not re.search(r'["\\]|^ | $', name):
        return name
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in encode(name)) + '"'


def _binary(old: bytes | None, new: bytes | None) -> str:
    old_hash, new_hash = ("0" * 40 if data is None else blob_hash(data) for data in (old, new))
    lines = [f"index {old_hash}..{new_hash}", "GIT binary patch"]
    for data in (new or b"", old or b""):
        packed = zlib.compress(data)
        lines.append(f"literal {len(data)}")
        for at in range(0, len(packed), 52):
            piece = packed[at : at + 52]
            size = (ascii_uppercase + ascii_lowercase)[len(piece) - 1]
            lines.append(size + b85encode(piece, pad=True).decode())
        lines.append("")
    return "\n".join(lines) + "\n"


def _kept(rounds: tuple[list[Place], ...]) -> list[Kept]:
    """The last stretch runs on past the end. Halving keeps many rounds from being quadratic."""
    if len(rounds) > 1:
        half = len(rounds) // 2
        return _kept_by_both(_kept(rounds[:half]), _kept(rounds[half:]))
    kept, old, new = [], 0, 0
    for place in rounds[0] if rounds else ():
        kept.append((old, new, place.start - old))
        old, new = place.end, new + place.start - old + len(place.text)
    return [*kept, (old, new, sys.maxsize)]


def _kept_by_both(first: list[Kept], second: list[Kept]) -> list[Kept]:
    kept, i, j = [], 0, 0
    while i < len(first) and j < len(second):
        (old, left_at, left), (taken_at, new, taken) = first[i], second[j]
        start, end = max(left_at, taken_at), min(left_at + left, taken_at + taken)
        if start < end:
            kept.append((old + start - left_at, new + start - taken_at, end - start))
        i, j = (i + 1, j) if end == left_at + left else (i, j + 1)
    return kept


def _compared(old: str, new: str) -> Iterator[Run]:
    """A window at a time, since comparing is quadratic."""
    olds, news = split_lines(old), split_lines(new)
    for at in range(0, max(len(olds), len(news)), _WINDOW):
        yield from compared(olds[at : at + _WINDOW], news[at : at + _WINDOW])


def _runs(old: str, new: str, kept: list[Kept]) -> list[Run]:
    """The whole of both texts. Only the lines that a change touched are compared."""
    runs: list[Run] = []
    old_at = new_at = 0
    for origin, start, length in kept:
        first, last = origin, line_start(old, min(origin + length, len(old)))
        if (origin and old[origin - 1] != "\n") or (start and new[start - 1] != "\n"):
            first = line_end(old, origin)
        if first < last:
            between = old[old_at:first], new[new_at : first - origin + start]
            runs += [*_compared(*between), (" ", old[first:last])]
            old_at, new_at = last, last - origin + start
    runs += _compared(old[old_at:], new[new_at:])
    grouped = groupby(runs, key=lambda run: run[0])
    return [(tag, "".join(text for _, text in group)) for tag, group in grouped]


def _hunks(runs: list[Run]) -> Iterator[str]:
    body: list[Run] = []
    old_line = new_line = 0  # before the body
    for index, (tag, text) in enumerate(runs):
        count, is_last = _count(text), index == len(runs) - 1
        if tag != " " or (body and count <= 2 * _CONTEXT and not is_last):
            body.append((tag, text))
            continue
        if body:
            end = 0
            for _ in range(_CONTEXT):
                end = line_end(text, end)
            yield _hunk([*body, (" ", text[:end])], old_line, new_line)
            old_line, new_line = old_line + _size(body, "+"), new_line + _size(body, "-")
        start = len(text)
        for _ in range(min(_CONTEXT, count)):
            start = line_start(text, start - 1)
        body = [] if is_last else [(" ", text[start:])]
        skipped = count - min(_CONTEXT, count)
        old_line, new_line = old_line + skipped, new_line + skipped
    if body:
        yield _hunk(body, old_line, new_line)


def _hunk(body: list[Run], old_line: int, new_line: int) -> str:
    old, new = _size(body, "+"), _size(body, "-")
    parts = [f"@@ -{old_line + bool(old)},{old} +{new_line + bool(new)},{new} @@\n"]
    for tag, text in body:
        parts.append(tag + text.removesuffix("\n").replace("\n", "\n" + tag) + "\n")
        if text[-1] != "\n":
            parts.append("\\ No newline at end of file\n")
    return "".join(parts)


def _size(body: list[Run], other_side: str) -> int:
    return sum(_count(text) for tag, text in body if tag != other_side)


def _count(text: str) -> int:
    return text.count("\n") + (text[-1] != "\n")
