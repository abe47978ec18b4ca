"""Reads diffs as GNU patch does, for `mode="gnu"` and `purepatch-gnu`."""

from .cursor import Garbled
from .dates import time_of
from .header import ABSENT, EMPTY, PRESENT, ReadingFlags, Side
from .listing import Listing, texts
from .sections import BINARY, CONTEXT, ED, NORMAL, UNIFIED, Section

__all__ = [
    "ABSENT",
    "BINARY",
    "CONTEXT",
    "ED",
    "EMPTY",
    "NORMAL",
    "PRESENT",
    "UNIFIED",
    "Garbled",
    "Listing",
    "ReadingFlags",
    "Section",
    "Side",
    "texts",
    "time_of",
]
