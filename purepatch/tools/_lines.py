"""Counts a text's lines as a viewer does."""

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
