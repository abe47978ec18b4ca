"""Reads the hunk at the cursor, in each style of diff. A reader gives None if none starts there."""

from __future__ import annotations

import re

from ..._hunk import Line
from .cursor import Cursor
from .listing import Listing

_STARS = "*" * 8
_MISSING_BLANKS = 3  # a mailer may have trimmed this many from the end


def read_unified(cursor: Cursor) -> Listing | None:
    """Its counts end it."""
    if not (header := cursor.take()).startswith("@@ -"):
        cursor.put_back()
        return None
    old_first, old_count, rest = _range(cursor, header[4:], "+")
    new_first, new_count, rest = _range(cursor, rest, "@")
    old: list[Line] = []
    new: list[Line] = []
    start = cursor.line + 1
    while len(old) < old_count or len(new) < new_count:
        if not (line := cursor.take()):
            if new_count - len(new) > _MISSING_BLANKS:
                raise cursor.cut_off()
            line = cursor.last = " \n"
        mark, text = (" ", line) if line[0] in "\t\n" else (line[0].replace("=", " "), line[1:])
        if mark not in " -+":
            raise cursor.malformed("this line does not fit the hunk's counts")
        for side, count, other in ((old, old_count, "+"), (new, new_count, "-")):
            if mark != other:
                if len(side) == count:
                    raise cursor.malformed("this line does not fit the hunk's counts")
                text = cursor.ended(text) if len(side) + 1 == count else text
                side.append((mark, text))
    heading = rest[1:-1] if rest.startswith("@ ") else ""
    listing = Listing(old, new, old_first, new_first, heading)
    if all(mark == " " for mark, _ in old + new):
        if not old:  # GNU patch then quotes a line of its own making
            cursor.last = f"--- {new_first},{new_first - 1} ----\n"
        raise cursor.malformed("the hunk changes nothing")
    listing.line = start
    return listing


def _range(cursor: Cursor, text: str, sign_after: str) -> tuple[int, int, str]:
    first, text = cursor.number(text)
    count, text = cursor.number(text[1:]) if text[0] == "," else (1, text)
    cursor.check_range(first, count)
    if text[0] != sign_after:
        raise cursor.malformed("malformed hunk header")
    return first + (not count), count, text[1:]


def read_normal(cursor: Cursor) -> Listing | None:
    """As `diff` prints it when given no options: "3,4c5", lines after "<", and lines after ">"."""
    if not "0" <= (command := cursor.take())[:1] <= "9":
        cursor.put_back()
        return None
    old_first, rest = cursor.number(command)
    old_count = int(rest[0] != "a")
    if rest[0] == ",":
        old_last, rest = cursor.number(rest[1:])
        old_count = old_last + 1 - old_first
    cursor.check_range(old_first, old_count)
    verb = rest[0]
    new_first, rest = cursor.number(rest[1:])
    new_count = (cursor.number(rest[1:])[0] if rest[0] == "," else new_first) + 1 - new_first
    cursor.check_range(new_first, new_count if new_count else -1)
    old = _normal_side(cursor, "<", "-", old_count)
    if verb == "c" and _take(cursor)[0] != "-":
        raise cursor.error(f"'---' expected at line {cursor.line} of patch")
    new = _normal_side(cursor, ">", "+", new_count - (verb == "d"))
    return Listing(old, new, old_first + (verb == "a"), new_first + (verb == "d"))


def _normal_side(cursor: Cursor, sign: str, mark: str, count: int) -> list[Line]:
    lines = []
    for left in range(count, 0, -1):
        line = _take(cursor)
        if line[:2] not in (sign + " ", sign + "\t"):
            raise cursor.error(
                f"'{sign}' followed by space or tab expected at line {cursor.line} of patch"
            )
        lines.append((mark, cursor.ended(line[2:]) if left == 1 else line[2:]))
    return lines


def _take(cursor: Cursor) -> str:
    if not (line := cursor.take()):
        raise cursor.error(f"unexpected end of file in patch at line {cursor.line}")
    return line


class ContextReader:
    """Reads a hunk of `diff -c`, which lists the old lines and then the new.

    A side with no changes may be left out, and is then the other's context. In the old style, no
    side is, and the ranges do not end in stars.
    """

    _most_trail: int | None = None  # dashes that cut the new side off shorten the trailing context

    def __init__(self, cursor: Cursor, is_old_style: bool, is_loose: bool) -> None:
        self._cursor = cursor
        self._is_loose = is_loose  # as with `-l`
        self.is_old_style = is_old_style

    def read(self) -> Listing | None:
        cursor = self._cursor
        if not (stars := cursor.take()).startswith(_STARS):
            cursor.put_back()
            return None
        heading = stars.lstrip("*")[:-1]
        self._start = cursor.line + 1
        if not (line := cursor.take()):
            raise cursor.cut_off()
        if line.startswith(_STARS) or line[0] != "*":
            self._line(line)
            raise self._stray_dashes(0) if line[:2] == "--" else cursor.malformed("no range")
        old_first, old_count = self._range(re.sub(r"^(\D*)0,0", r"\g<1>0", line))
        old = self._old_side(old_count)
        self._divider = self._start + old_count + len(self._gap) + 1
        new_first, new_count = self._range(cursor.last)
        new = self._new_side(new_count, old)
        is_abridged = new is None or len(old) < old_count  # a side was left out
        is_blank = len(old) < old_count and (new is None or new == _context(new))  # and no "+"
        changes_nothing = is_blank or (new is None and not old)
        if new is None:
            new = _context(old)
            if new_count == 1 and not new:  # `diff -C0` gives a deletion the line before
                new_first, new_count = new_first + 1, 0
        elif len(old) < old_count:
            old = _context(new)
            if old_count == 1 and not old:  # and likewise an insertion
                old_first, old_count, is_abridged = old_first + 1, 0, False
        elif len(_context(old)) != len(_context(new)):
            raise cursor.error(f"context mangled in hunk at line {self._start}")
        listing = Listing(old, new, old_first, new_first, heading if heading[:1] == " " else "")
        listing.line, listing.gap = self._start, self._gap
        if self._most_trail is not None:
            listing.trail = min(listing.trail, self._most_trail)
        has_inner_context = old_first > 1 and listing.lead + listing.trail < len(_context(old))
        self.is_old_style &= is_blank or not (is_abridged or has_inner_context)
        if (len(old), len(new)) != (old_count, new_count) or changes_nothing:
            raise cursor.error(
                f"replacement text or line numbers mangled in hunk at line {self._start}"
            )
        return listing

    def _range(self, line: str) -> tuple[int, int]:
        cursor = self._cursor
        first, rest = cursor.number(re.sub("^[^0-9]*", "", line))
        if rest[0] != ",":
            cursor.check_range(first, 1)
            return first or 1, int(first > 0)
        rest = re.sub("^[^0-9]*", "", rest)
        if not rest and line[0] == "-":
            raise cursor.malformed("the range has no end")
        count = cursor.number(rest)[0] + 1 - first
        cursor.check_range(first, count)
        return first, count

    def _old_side(self, count: int) -> list[Line]:
        """Takes the new side's range too."""
        cursor, lines = self._cursor, list[Line]()
        is_spaced = False  # by an empty line before that range
        while not (line := cursor.take()).startswith("--"):
            if not line:
                raise cursor.cut_off()
            mark, text = self._line(line)
            is_spaced = len(lines) == count and line == "\n"
            lines.append((mark, self._ended(text) if len(lines) + 1 == count else text))
        if lines and len(lines) != count + is_spaced:
            raise self._stray_dashes(count - len(lines))
        self._gap = "\n" if is_spaced else ""
        return lines[:count]

    def _new_side(self, count: int, old: list[Line]) -> list[Line] | None:
        """None if it was left out, which shows in a line that cannot be part of it."""
        cursor, lines = self._cursor, list[Line]()
        start = cursor.position, cursor.line
        is_optional = all(mark not in "+!" for mark, _ in old) and (
            count == len(_context(old)) or (count == 1 and not _context(old[-1:]))
        )
        while len(lines) < count:
            line = cursor.take()
            is_optional = is_optional and line[:1] not in ("+", "!")
            if is_optional and not re.match("[- ][ \t\n]" if self._is_loose else "[- ][ \t]", line):
                cursor.position, cursor.line = start
                self._most_trail = len(lines) if line.startswith("--") else None
                return None
            if not line:
                if count - len(lines) > _MISSING_BLANKS:
                    raise cursor.cut_off()
                line = "  \n"
            if line.startswith("--"):
                raise cursor.error(
                    f"duplicate '---' at line {cursor.line}; "
                    f"check line numbers at line {self._divider}"
                )
            mark, text = self._line(line)
            lines.append((mark, self._ended(text) if len(lines) + 1 == count else text))
        return lines

    def _line(self, line: str) -> Line:
        """Forgives a mark that has lost its space, and context that has lost both."""
        cursor = self._cursor
        if line.startswith(_STARS):
            raise cursor.error(f"unexpected end of hunk at line {cursor.line}")
        if line[0] == "*":
            raise cursor.error(f"unexpected '***' at line {cursor.line}: {line}")
        if line[0] in "\t\n":
            return " ", line[:-1] or line  # GNU patch drops the newline in place of the tab
        if line[0] not in " -+!":
            raise cursor.malformed("this line does not fit the hunk's line numbers")
        return line[0], line[2:] if line[1] in " \t" else line[1:]

    def _ended(self, text: str) -> str:
        return self._cursor.ended(text) if len(text) > 1 else text

    def _stray_dashes(self, lines_due: int) -> Exception:
        return self._cursor.error(
            f"{'Premature' if lines_due > 0 else 'Overdue'} '---' at line {self._cursor.line}; "
            f"check line numbers at line {self._start}"
        )


def _context(side: list[Line]) -> list[Line]:
    return [line for line in side if line[0] == " "]
