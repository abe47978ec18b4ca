"""What the lines before a file's hunks say: its names, dates and modes."""

from __future__ import annotations

import re

from ..._read.diff.git import QUOTED, unquoted

# What a header says about one side of the change.
PRESENT, EMPTY, ABSENT = 0, 1, 2

_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_GIT_NAME = rf'({QUOTED}|[^\s"]\S*)'
_BLANKS = " \t\n\v\f\r"
_SECOND = 10**9
_HOUR = 3600 * _SECOND
_STAMP = r"(.*?)(\.\d+)? ?([-+]\d\d:?\d\d|UTC|GMT|Z)?"  # the time, its fraction and its zone
_LAYOUTS = (
    *("%Y-%m-%d %H:%M:%S", "%a %b %d %H:%M:%S %Y", "%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M:%S"),
    *("%d %b %Y %H:%M:%S", "%a, %d %b %Y %H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d"),
)


class ReadingFlags:
    """The flags that bear on reading a patch."""

    strip: int | None = 0  # None leaves the base name
    only: str | None = None  # the one kind of diff to read
    sets_time = is_utc = ignore_whitespace = False
    is_command = False  # only `purepatch-gnu` looks for `ed` scripts

    def remark(self, text: str, is_verbose: bool = False) -> None:
        """Hears what GNU patch prints as it reads."""


class Side:
    """The old or the new file, as the header has it."""

    name: str | None = None
    stamp = ""  # what follows the name
    is_null = False  # /dev/null, or dated at the epoch


class Header:
    index: str | None = None  # the name after "Index:"
    prerequisite: list[str] | None = None  # the words after "Prereq:"
    escapes = 0  # how often forwarding by RFC 934 has put "- " before each leading dash
    is_git = False
    is_extended = False  # git's header says enough to be an entry without any hunk

    def __init__(self, flags: ReadingFlags) -> None:
        self._flags = flags
        # `---` marks the new file in a context diff and the old one in a unified diff. The sides
        # are filled in as for the first, and swapped if a unified hunk follows.
        self.old, self.new = Side(), Side()
        self.states = [PRESENT, PRESENT]
        self.modes = [0, 0]
        self.git_names: list[str] = []
        self._moves: set[str] = set()

    @property
    def move(self) -> str:
        for verb in ("copy", "rename"):
            if {f"{verb} from", f"{verb} to"} <= self._moves:
                return verb
        return ""

    def starts_at_zero(self, which: int) -> None:
        """A range that starts at line 0 says that the old file (0) or the new (1) has no lines."""
        self.states[which] = ABSENT if (self.old, self.new)[which].is_null else EMPTY

    def note(self, line: str) -> bool:
        """Takes in a line, and says whether it is of a kind that names a file."""
        if line.startswith(("*** ", "+++ ")):
            self._read_side(self.old, line[4:])
        elif dashes := re.match("((?:- )*)--- ", line):
            if self._read_side(self.new, line[dashes.end() :]) and dashes[1]:
                stamp = self.new.stamp or ("\r" if line.endswith("\r\n") else "")
                if self.new.is_null or _passes_for_date(stamp):
                    self.escapes = len(dashes[1]) // 2
        elif line.startswith("Index:"):
            found = re.fullmatch(rf"({QUOTED}|(?!\")[^\t]*\S)\n", line[6:].lstrip(" \t"), re.ASCII)
            if found and found[1] != "/dev/null":
                self.index = self._stripped(unquoted(found[1])) or self.index
        elif line.startswith("diff --git "):
            self.is_git = True
            found = re.fullmatch(rf"\s*{_GIT_NAME}\s+{_GIT_NAME}\s*", line[11:], re.ASCII)
            names = [self._stripped(unquoted(name)) for name in found.groups()] if found else []
            self.git_names = list(filter(None, names)) if all(names) else []
            self.old.name, self.new.name = self.git_names or (None, None)
        else:
            if line.startswith("Prereq:"):
                self.prerequisite = line[7:].split()
            elif self.is_git:
                self._note_git(line)
            return False
        return True

    def _note_git(self, line: str) -> None:
        if found := re.match(r"index ([0-9a-f]+)\.\.([0-9a-f]+)(?!\S)\s*(.*)", line, re.S):
            self.states = [_blob_state(found[1]), _blob_state(found[2])]
            self.modes = [_mode(found[3])] * 2 if found[3] else self.modes
        elif found := re.match("(old|new|deleted file|new file) mode (.*)", line, re.S):
            is_new = found[1].startswith("new")
            self.modes[is_new] = _mode(found[2])
            if found[1].endswith("file"):
                self.states[not is_new] = ABSENT
        elif found := re.match("((?:rename|copy) (?:from|to)) ", line):
            self._moves.add(found[1])
        self.is_extended = self.is_extended or found is not None

    def _read_side(self, side: Side, field: str) -> bool:
        """Whether the field says anything. One that does not leaves the side as it was."""
        field = field.lstrip(_BLANKS)
        if quoted := re.match(QUOTED, field):
            name, stamp = unquoted(quoted[0]), field[quoted.end() :]
        elif field.startswith('"'):
            return False
        else:  # a name may hold spaces only if a tab ends it
            name = re.split("\t" if "\t" in field else f"[{_BLANKS}]", field)[0].rstrip(_BLANKS)
            stamp = field[len(name) :]
        if name == "/dev/null":
            side.is_null = True
        elif stripped := self._stripped(name):
            side.name, side.stamp = stripped, stamp.removesuffix("\n").removesuffix("\r")
            side.is_null = "19" in stamp and self._is_epoch(stamp)
        else:
            return False
        return True

    def _is_epoch(self, stamp: str) -> bool:
        if self._flags.sets_time:
            time = time_of(stamp, 0 if self._flags.is_utc else None)
            return time is not None and 0 <= time < _SECOND
        time = time_of(stamp, 0)  # in any zone
        return time is not None and -25 * _HOUR < time < 26 * _HOUR

    def _stripped(self, name: str) -> str | None:
        count = self._flags.strip
        if "\0" in name:
            return None
        parts = [name] if count == 0 else re.split("/+", name, maxsplit=count or 0)
        return (parts[-1] or None) if count is None or len(parts) > count else None


def _blob_state(blob: str) -> int:
    return ABSENT if not blob.strip("0") else EMPTY if _EMPTY_BLOB.startswith(blob) else PRESENT


def _mode(field: str) -> int:
    found = re.fullmatch(r"\s*([0-7]{6})\r?\n", field)
    return int(found[1], 8) if found else 0


def time_of(stamp: str, zone: int | None) -> int | None:
    """A header's time, in nanoseconds since the epoch.

    `zone` is the offset in seconds for a time that states none, or None for local time.
    """
    from datetime import datetime, timedelta, timezone

    found = re.fullmatch(_STAMP, _plain(stamp))
    assert found
    text, fraction, offset = found.groups("")
    text = re.sub(r"\b0(?=\d\d\b)", "", text)  # `strptime` takes no day of three digits
    if offset[1:2].isdigit() and re.search(r" \d{4}$", text):
        return None  # GNU patch cannot read an offset after the year, which Mercurial writes
    if offset:
        text += "Z" if offset.isalpha() else offset
    for layout in _LAYOUTS:
        try:
            time = datetime.strptime(text, layout + "%z" if offset else layout)
            if not offset and zone is not None:
                time = time.replace(tzinfo=timezone(timedelta(seconds=zone)))
            return round(time.timestamp()) * _SECOND + int(fraction[1:10].ljust(9, "0"))
        except (ValueError, OverflowError):
            continue
    return None


def _passes_for_date(stamp: str) -> bool:
    """GNU patch takes a blank for today. It reads more forms than we do, so a day is enough."""
    if not (text := _plain(stamp)):
        return bool(stamp)
    return any(time_of(part, 0) is not None for part in (text, re.split("[ T]", text)[0]))


def _plain(stamp: str) -> str:
    """Without what GNU patch passes over: remarks in parentheses, and spare dashes and spaces."""
    text = re.sub(r"\([^()]*\)", " ", " ".join(stamp.split())[:100])
    return re.sub(r"-[- ]+", "-", " ".join(text.split()))
