"""Divides a diff into sections, one for each file, as GNU patch 2.7.6 does.

GNU patch collects names from any lines that look like headers, until it meets a hunk.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._errors import unreadable
from .._limits import MAX_FILES, TOO_MANY_FILES
from .._model import FilePatch, Hunk
from . import context, counted, git, markers, normal
from .cursor import Cursor, unindented
from .names import QUOTED, unquoted

UNIFIED, CONTEXT, NORMAL, BINARY = "unified", "context", "normal", "binary"
# What a header says about one side of the change.
PRESENT, EMPTY, ABSENT = 0, 1, 2

_READERS = {UNIFIED: counted.read_hunk, CONTEXT: context.read_hunk, NORMAL: normal.read_hunk}
_COMMAND = r"[0-9][0-9,]*[acd][0-9,]*[ \t]*\r?\n"
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_HOUR = 3600
_STAMP = r"(.*?)(\.\d+)? ?([-+]\d\d:?\d\d|UTC|GMT|Z)?"
_LAYOUTS = (
    *("%Y-%m-%d %H:%M:%S", "%a %b %d %H:%M:%S %Y", "%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M:%S"),
    *("%d %b %Y %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d"),
)


class Side:
    """The old or the new file, as the header has it."""

    name: str | None = None  # with its prefix
    stamp = ""  # what follows the name
    is_null = False  # /dev/null, or dated at the epoch
    state = PRESENT
    mode: int | None = None

    def read(self, field: str) -> None:
        name, stamp = _name_and_stamp(field)
        if name == "/dev/null":
            self.is_null = True
            return
        self.name, self.stamp = name, stamp
        seconds = seconds_of(stamp, 0) if "19" in stamp else None
        self.is_null = seconds is not None and -25 * _HOUR < seconds < 26 * _HOUR

    def starts_at_zero(self) -> None:
        self.state = ABSENT if self.is_null else EMPTY


class Section:
    """One file's header. `hunks` reads what follows it."""

    kind = UNIFIED
    _first_hunk: int | None = None  # where it starts
    is_old_style = False  # its ranges do not end in stars
    index: str | None = None  # the name after "Index:"
    prerequisite = ""  # the word after "Prereq:"
    git: FilePatch | None = None  # what git's extended header says

    def __init__(self, text: str, start: int) -> None:
        self.start = start  # of the text that leads up to the hunks
        self.cursor = Cursor(text, start, as_gnu=True)
        self.old, self.new = Side(), Side()

    def hunks(self) -> Iterator[Hunk]:
        while self.kind != BINARY and (hunk := _READERS[self.kind](self.cursor)):
            yield hunk
        if self.cursor.position == self._first_hunk:
            self.cursor.take()
            raise self.cursor.error("a hunk starts here, but is not indented like its lines")

    def find(self, needs_header: bool, only: str | None = None) -> bool:
        """Reads up to the first hunk, of any kind or `only` one. False if there is none."""
        cursor = self.cursor
        git_lines: list[str] = []
        previous, previous_start, previous_indent, strips_cr = "", 0, 0, False
        needs_header = needs_header and only != NORMAL
        while True:
            start = cursor.position
            line = cursor.take()
            indent, line = unindented(line, 8 * len(line))
            if git_lines[1:] and (not line or line.startswith("diff --git ")):
                indent = 0  # git's header is an entry without any hunk
                break
            if not line:
                return False
            is_crlf = line.endswith("\r\n")
            after_stars = previous.startswith("********") and only in (None, CONTEXT)
            if line.startswith("diff --git "):
                git_lines, needs_header = [line], False
                self.old.name, self.new.name = _git_names(line[len("diff --git ") :])
            elif git_lines and git.FIELD.match(line):
                git_lines.append(line)
            elif git_lines and line.startswith("GIT binary patch"):
                self.kind = BINARY
                break
            elif not (after_stars and line.startswith("*** ")) and self._note(line):
                needs_header = False
                strips_cr = strips_cr if line[0] == "*" else is_crlf
            elif needs_header:
                line = ""
            elif line.startswith("@@ -") and only in (None, UNIFIED):
                self._open_unified(line)
                break
            elif after_stars and line.startswith("*** ") and indent == previous_indent:
                self.kind, start, strips_cr = CONTEXT, previous_start, is_crlf
                self.is_old_style = not line.rstrip().endswith("*")
                break
            elif line.startswith(("< ", "> ")) and only in (None, NORMAL):
                if re.match(_COMMAND, previous):
                    self.kind, start, strips_cr = NORMAL, previous_start, previous[-2] == "\r"
                    self.is_old_style = True
                    break
            previous, previous_start, previous_indent = line, start, indent
        cursor.position, cursor.indent, cursor.strips_cr = start, indent, strips_cr
        if self.kind != BINARY and line and not line.startswith("diff --git "):
            self._first_hunk = start
        if git_lines:
            self._read_git(git_lines)
        if self.kind == CONTEXT:
            self._open_context()
        return True

    def _note(self, line: str) -> bool:
        """Takes in a header line, and says whether it names a file."""
        # The sides are a context diff's until a unified hunk shows otherwise.
        if line.startswith(("*** ", "+++ ")):
            self.old.read(line[4:])
        elif dashes := re.match("((?:- )*)--- ", line):
            self.new.read(line[dashes.end() :])
            if dashes[1] and seconds_of(self.new.stamp, 0) is not None:
                self.cursor.escapes = len(dashes[1]) // 2
        elif line.startswith("Index:"):
            found = re.fullmatch(rf"({QUOTED}|[^\t]*\S)\n", line[6:].lstrip(" \t"), re.ASCII)
            self.index = unquoted(found[1]) if found else None
        else:
            if line.startswith("Prereq:"):
                self.prerequisite = "".join(line[7:].split()[:1])
            return False
        return True

    def _open_unified(self, header: str) -> None:
        self.old, self.new = self.new, self.old
        if re.match(r"@@ -0+(?![0-9])", header):
            self.old.starts_at_zero()
        if re.match(r"@@ -[^ ]* +\+0+(?![0-9])", header):
            self.new.starts_at_zero()

    def _open_context(self) -> None:
        start = self.cursor.position
        hunk = next(self.hunks())
        self.cursor.position, self.cursor.markers = start, 0
        for side, first in zip((self.old, self.new), hunk.ranges()[::2], strict=True):
            if not first:
                side.starts_at_zero()

    def _read_git(self, lines: list[str]) -> None:
        self.git = file = git.read_header("".join(lines).replace("\r\n", "\n"), 0)[0]
        self.old.mode, self.new.mode = file.old_mode, file.new_mode
        old_blob, new_blob = file.hashes or ("?", "?")
        for side, blob, is_absent in (
            (self.old, old_blob, file.creates),
            (self.new, new_blob, file.deletes),
        ):
            if side.state == PRESENT and (is_absent or not blob.strip("0")):
                side.state = ABSENT
            elif side.state == PRESENT and _EMPTY_BLOB.startswith(blob):
                side.state = EMPTY


def read(text: str, for_tree: bool) -> list[FilePatch]:
    """The entries that `patch -f` finds. A tree has no use for hunks under no header."""
    files: list[FilePatch] = []
    section = Section(text, 0)
    while section.find(for_tree):
        files.append(_entry(section, text))
        if len(files) > MAX_FILES:
            raise unreadable(TOO_MANY_FILES, text, section.start)
        section = Section(text, section.cursor.position)
    return files


def _entry(section: Section, text: str) -> FilePatch:
    old, new, header = section.old, section.new, text[section.start : section.cursor.position]
    file = section.git or FilePatch(None, None, [])
    if section.kind == BINARY:
        section.cursor.take()
        section.cursor.position = git.read_payloads(file, text, section.cursor.position)
    elif section.git and "\nBinary files " in header:
        file.unsupported = markers.NO_CONTENT
    file.hunks = list(section.hunks())
    file.opens_batch = re.search(r"(?m)^From [0-9a-f]{40} ", header) is not None
    file.creates, file.deletes = old.state == ABSENT, new.state == ABSENT
    if not file.move:
        file.old_path = None if file.creates else old.name or new.name or section.index
        file.new_path = None if file.deletes else new.name or old.name or section.index
    return file


def _name_and_stamp(field: str) -> tuple[str, str]:
    field = field.removesuffix("\n").removesuffix("\r").lstrip(" \t")
    if quoted := re.match(QUOTED, field):
        return unquoted(quoted[0]), field[quoted.end() :]
    # A name may hold spaces only if a tab ends it.
    name = field.partition("\t")[0].rstrip(" ") if "\t" in field else field.partition(" ")[0]
    return name, field[len(name) :]


def _git_names(both: str) -> tuple[str | None, str | None]:
    found = re.fullmatch(rf"\s*({QUOTED}|\S+)\s+({QUOTED}|\S+)\s*", both, re.ASCII)
    return (unquoted(found[1]), unquoted(found[2])) if found else (None, None)


def seconds_of(stamp: str, zone: int | None) -> float | None:
    """A header's time, in seconds since the epoch.

    `zone` is the offset in seconds for a time that states none, or None for local time.
    """
    from datetime import datetime, timedelta, timezone

    found = re.fullmatch(_STAMP, " ".join(stamp.split())[:100])
    assert found
    text, fraction, offset = found.groups("")
    if offset[1:2].isdigit() and re.search(r" \d{4}$", text):
        return None  # GNU patch cannot read an offset after the year, which Mercurial writes
    for layout in _LAYOUTS:
        try:
            if offset:
                time = datetime.strptime(
                    text + ("Z" if offset.isalpha() else offset), layout + "%z"
                )
            else:
                time = datetime.strptime(text, layout)
                time = time if zone is None else time.replace(tzinfo=timezone(timedelta(0, zone)))
            return time.timestamp() + float(fraction or 0)
        except (ValueError, OverflowError):
            continue
    return None
