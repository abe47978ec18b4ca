"""Reads a hunk of a context diff (`diff -c`), which lists the old lines and then the new.

A side with no changes of its own may be left out, and is then the other's context.
"""

from __future__ import annotations

import re

from ..._hunk import Line
from .cursor import Cursor
from .listing import Listing

_STARS = "*" * 8
_MISSING_BLANKS = 3  # a mailer may have trimmed this many from the end


class Reader:
    """Reads one hunk. Ranges of the old style do not end in stars, nor leave a side out."""

    _most_trail: int | None = None  # dashes that cut the new side off shorten the trailing context

    def __init__(self, cursor: Cursor, is_old_style: bool, is_loose: bool) -> None:
        self._cursor = cursor
        self._is_loose = is_loose  # as with `-l`
        self.is_old_style = is_old_style

    def read(self) -> Listing | None:
        """The hunk at the cursor, if one starts there."""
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
        # `is_abridged`: a side was left out. `is_blank`: the old one was, and nothing is added.
        is_abridged = new is None or len(old) < old_count
        is_blank = len(old) < old_count and (new is None or new == _context(new))
        is_idle = is_blank or (new is None and not old)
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
        is_joined = old_first > 1 and listing.lead + listing.trail < len(_context(old))
        self.is_old_style &= is_blank or not (is_abridged or is_joined)
        if (len(old), len(new)) != (old_count, new_count) or is_idle:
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
        self._gap = "\n" * is_spaced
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
            if is_optional and not re.match("[- ][ \t]" + "|[- ]\n" * self._is_loose, line):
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
