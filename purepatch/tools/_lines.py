"""Counts a text's lines as a viewer does, and finds what two texts have in common."""

from __future__ import annotations

from .._text import BOM


def line_count(text: str) -> int:
    return text.count("\n") + (text[-1:] != "\n" and text not in ("", BOM))


def offset_after(text: str, lines: int) -> int:
    """Where the text goes on after that many lines. A BOM belongs to no line."""
    if lines == 0:
        return len(BOM) * text.startswith(BOM)
    parts = text.split("\n", lines)
    return len(text) - (len(parts[-1]) if len(parts) > lines else 0)


def changed_span(before: str, after: str) -> tuple[int, int]:
    """The offsets in `after` of the first change and the end of the last, found by halving."""
    start, high = 0, min(len(before), len(after))
    while start < high:
        middle = (start + high + 1) // 2
        if after.startswith(before[start:middle], start):
            start = middle
        else:
            high = middle - 1
    gain = len(after) - len(before)
    low, end = start + max(gain, 0), len(after)
    while low < end:
        middle = (low + end) // 2
        if before.startswith(after[middle:end], middle - gain):
            end = middle
        else:
            low = middle + 1
    return start, end
