"""Reads a diff as GNU patch does, in sections: one for each file.

GNU patch collects names from any lines that look like headers, until it meets a hunk.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._read.diff import git
from ..._text import encode
from .cursor import Cursor, unindented
from .header import Header, ReadingFlags
from .hunks import ContextReader, read_normal, read_unified
from .listing import Listing

UNIFIED, CONTEXT, NORMAL, BINARY, ED = "unified", "context", "normal", "binary", "ed"

_NEW_STYLE = """\
(Fascinating -- this is really a new-style context diff but without
the telltale extra asterisks on the *** line that usually indicate
the new style...)"""
_COMMAND = r"[0-9][0-9,]*[acd][0-9,]*[ \t]*\r?(\n)?"  # of a normal diff, as "3,4c5"
_ED_COMMAND = re.compile(r"(?:[0-9]*[ai]|(?:[0-9]+(?:,[0-9]+)?)?(?:[cd]|s/\.//))[ \t]*\n")


class Section:
    """One file's header. `listings` reads what follows it."""

    kind = UNIFIED
    is_old_style = False  # its ranges do not end in stars
    first_line = 0  # the number of the line after the header
    announces_hunks = False

    def __init__(self, text: str, flags: ReadingFlags, after: Section | None = None) -> None:
        self.start: int = after.cursor.position if after else 0  # of the text before the hunks
        self.cursor: Cursor = Cursor(
            text, self.start, after.cursor.line if after else 0, flags.remark
        )
        self.header = Header(flags)
        self.git_lines: list[str] = []
        self._flags = flags

    def listings(self) -> Iterator[Listing]:
        while listing := self._listing():
            listing.is_old_style = self.is_old_style
            yield listing
        if self.announces_hunks and self.cursor.position == self.start:  # or it would never end
            raise self.without_hunks()

    def without_hunks(self) -> Exception:
        self.cursor.take()
        return self.cursor.malformed("a hunk starts here, but is not indented like its lines")

    def _listing(self) -> Listing | None:
        if self.kind == CONTEXT:
            reader = ContextReader(self.cursor, self.is_old_style, self._flags.ignore_whitespace)
            try:
                return reader.read()
            finally:
                if self.is_old_style != reader.is_old_style:
                    self._flags.remark(_NEW_STYLE, is_verbose=True)
                self.is_old_style = reader.is_old_style
        if self.kind in (UNIFIED, NORMAL):
            return read_unified(self.cursor) if self.kind == UNIFIED else read_normal(self.cursor)
        # A script is passed over. After a binary header, GNU patch counts any comments again.
        while _ED_COMMAND.fullmatch(line := self.cursor.take()) and self.kind == ED:
            while re.search("[aic]", line) and self.cursor.take() not in (".\n", ""):  # its text
                pass
        self.cursor.put_back()
        return None

    def find(self, needs_header: bool) -> bool:
        """Reads up to the first hunk. False if there is none."""
        cursor, header = self.cursor, self.header
        only = None if self.start else self._flags.only  # GNU patch obeys it for one file only
        previous, previous_start, previous_indent, strips_cr = "", 0, 0, False
        needs_header = needs_header and only != NORMAL
        is_normal = False  # a normal diff's "3,4c5" has been met, and no broken one since
        script = None  # where an `ed` script would begin: its offset, line number and indent
        is_script = False
        while True:
            start = cursor.position
            line = cursor.take()
            self.first_line = cursor.line
            indent, line = unindented(line, 8 * len(line))
            ends_script = (line == ".\n" and only is None) if line else is_script
            if script and ends_script and self._flags.is_command:
                self.kind, (start, self.first_line, indent) = ED, script
                break
            if header.is_extended and (not line or line.startswith("diff --git ")):
                indent = 0  # git's header is an entry without any hunk
                break
            if not line:
                return False
            is_crlf = line.endswith("\r\n")
            after_stars = previous.startswith("********")
            after_normal = is_normal
            if found := re.match(_COMMAND, line):
                is_normal = found[1] is not None
            if not (needs_header or script):
                if (is_script := bool(_ED_COMMAND.fullmatch(line))) or is_normal:
                    script, strips_cr = (start, cursor.line, indent), is_crlf
            if line.startswith("Prereq:") and line[7:].split()[1:] and self._flags.is_command:
                at = len(encode(cursor.text[:start]))  # GNU patch gives the offset, as a line
                self._flags.remark(f"Prereq: with multiple words at line {at} of patch")
            if line.startswith("diff --git "):
                self.git_lines = [line]
            elif self.git_lines and git.FIELD.match(line):
                self.git_lines.append(line)
            if header.is_git and line.startswith("GIT binary patch"):
                self.kind, indent = BINARY, 0
                break
            if not (after_stars and line.startswith("*** ")) and header.note(line):
                needs_header = False
                strips_cr = strips_cr if line[0] in "*d" else is_crlf
            elif needs_header:
                line = ""
            elif line.startswith("@@ -") and only in (None, UNIFIED):
                self._open_unified(line)
                break
            elif after_stars and line.startswith("*** ") and only in (None, CONTEXT):
                if indent == previous_indent:
                    self.kind, strips_cr, self.is_old_style = CONTEXT, is_crlf, line[-2] != "*"
                    break
            elif line.startswith(("< ", "> ")) and only in (None, NORMAL):
                if after_normal:
                    self.kind, self.is_old_style = NORMAL, True
                    break
            previous, previous_start, previous_indent = line, start, indent
        if self.kind in (CONTEXT, NORMAL):
            start, self.first_line = previous_start, self.first_line - 1
        cursor.indent, cursor.strips_cr, cursor.escapes = indent, strips_cr, header.escapes
        cursor.position, cursor.line = start, self.first_line - 1
        self.announces_hunks = self.kind != BINARY and line[:11] not in ("", "diff --git ")
        if self.kind == CONTEXT:
            self._open_context(line)
        return True

    def _open_unified(self, ranges: str) -> None:
        header = self.header
        header.old, header.new = header.new, header.old
        for which, zero in enumerate((r"@@ -0(?![0-9])", r"@@ -[^ ]* +\+0(?![0-9])")):
            if re.match(zero, ranges):
                header.starts_at_zero(which)

    def _open_context(self, old_range: str) -> None:
        cursor = self.cursor
        start = cursor.position, cursor.line
        if re.match(r"\*\*\* 0(?![0-9])", old_range):
            self.header.starts_at_zero(0)
        is_old_style, listing = self.is_old_style, self._listing()
        self.is_old_style = is_old_style
        if listing and not listing.new and listing.new_first == 1:
            self.header.starts_at_zero(1)
        cursor.position, cursor.line = start
