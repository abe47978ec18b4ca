"""Small facts about text. Lines end at a line feed only, and keep it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

BOM = "\ufeff"
NO_BREAK_SPACE = "\u00a0"

# One character for one, so that offsets into folded text hold for the original.
_PLAIN = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys(map(chr, range(0x2002, 0x200B)), " "),
    **dict.fromkeys("\u00a0\u202f\u205f\u3000" + BOM, " "),
}
_TYPOGRAPHIC = f"[{''.join(_PLAIN)}]"
# Controls other than tab and line feed, direction overrides, and bytes that did not decode.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"

# `find` first studies what it seeks, which for a long text takes longer than the search does. So
# only this many characters of its end are sought. With one more, CPython would study them harder.
_ENOUGH = 99

# A viewer's line number and the mark after it, as in "12\t", "12 |", "L12: " and "12:abc|".
GUTTER = (
    r"[ \t]*L?(\d{1,9})(?:[:#][0-9A-Za-z]{0,4}(?=\|)|#\w\w(?=:))?"
    r"( ?[|\u2502]|\t|\u2192|(?<=#..):|: |:?(?=\r?\n))"
)

# For patterns in a hot path, which would slow the import if they were compiled with it.
compiled = cache(re.compile)


def decode(data: bytes, encoding: str = "utf-8") -> str:
    return str(data, encoding, "surrogateescape")


def encode(text: str, encoding: str = "utf-8") -> bytes:
    return text.encode(encoding, "surrogateescape")


def split_lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    lines = [line + "\n" for line in whole]
    if rest:
        lines.append(rest)
    return lines


def count_lines(text: str) -> int:
    return text.count("\n") + ends_mid_line(text)


def ends_mid_line(text: str) -> bool:
    """Whether its last line lacks a line feed. An empty text has no such line."""
    return text != "" and text[-1] != "\n"


def starts_line(text: str, position: int) -> bool:
    return position == 0 or text[position - 1] == "\n"


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """The offset just past the line that holds `position`."""
    return text.find("\n", position) + 1 or len(text)


def line_below(text: str, start: int, lines: int) -> int:
    """Where the line starts that is so many `lines` below the one at `start`; -1 if none does."""
    if lines <= 0:
        return -1 if lines else start
    # Replacing the line feeds on the way is four times as quick as counting them.
    reach = 56 * lines
    while (found := text[start : start + reach].replace("\n", "\0", lines - 1).find("\n")) < 0:
        if start + reach >= len(text):
            return -1
        reach *= 4
    return start + found + 1


class Ruler:
    """Gives the line of an offset in `text`, counting from the offset that was asked for last."""

    def __init__(self, text: str, offset: int = 0, line: int = 0) -> None:
        self.text = text
        self.known, self.known_line = offset, line

    def line_at(self, position: int) -> int:
        if position >= self.known:
            self.known_line += self.text.count("\n", self.known, position)
        else:
            self.known_line -= self.text.count("\n", position, self.known)
        self.known = position
        return self.known_line


def next_match(text: str, sought: str, first: int, last: int) -> int:
    """The first offset from `first` to `last` where `sought` stands, or -1."""
    inset = max(len(sought) - _ENOUGH, 0)
    at = text.find(sought[inset:], first + inset, last + len(sought))
    if at < 0:
        return -1
    at -= inset
    return at if text.startswith(sought, at) else text.find(sought, at, last + len(sought))


def only_match(text: str, sought: str) -> int:
    """The offset of `sought` if it stands once in `text`, and otherwise -1."""
    end = sought[-_ENOUGH:]
    if (at := text.find(end)) < 0 or text.find(end, at + 1) < 0:  # its end stands once at most
        at -= len(sought) - len(end)
        return at if at >= 0 and text.startswith(sought, at) else -1
    at = text.find(sought)
    return at if at < 0 or text.find(sought, at + 1) < 0 else -1


def ending_at(text: str, position: int) -> str:
    """The ending of the line at `position` or, if it has none, of the line before."""
    end = text.find("\n", position)
    if end < 0:
        end = text.rfind("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def ends_lines_in_cr(text: str) -> bool:
    """As on classic Mac OS. Such a text is one line here."""
    return text.find("\n", 0, -1) < 0 and text.count("\r") > 2


def with_ending(text: str, ending: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", ending)


def without_ending(line: str) -> str:
    return line[:-1].removesuffix("\r") if line[-1:] == "\n" else line


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def imbalance(code: Sequence[str]) -> tuple[int, int, int]:
    """How many more round, square and curly brackets a text or its tokens open than close."""
    count = code.count
    return count("(") - count(")"), count("[") - count("]"), count("{") - count("}")


def fold(text: str) -> str:
    """`text` with typographic quotes, dashes and spaces made plain."""
    return text if text.isascii() else re.sub(_TYPOGRAPHIC, lambda found: _PLAIN[found[0]], text)


def key_of(line: str) -> str:
    """What is left of a line when every difference that a loose match forgives is removed."""
    return (line if line.isascii() else fold(line)).strip()


def keys_of(text: str) -> list[str]:
    """The keys of the lines that are not blank."""
    return list(filter(None, map(str.strip, fold(text).split("\n"))))


def printable(text: str) -> str:
    if text.replace("\n", "").replace("\t", "").isprintable():  # the pattern is slow to compile
        return text
    return re.sub(_UNPRINTABLE, lambda found: _escape(ord(found[0])), text)


def _escape(code: int) -> str:
    if 0xDC80 <= code <= 0xDCFF:  # how surrogateescape holds a byte
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def clipped(line: str, width: int = 160) -> str:
    line = without_ending(line)
    return line if len(line) <= width else f"{line[:width]}... ({len(line):,} characters)"


def suffix_of(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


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
