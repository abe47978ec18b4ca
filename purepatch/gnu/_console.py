"""What the command prints. Scripts read these messages, so they are GNU patch's, word for word."""

from __future__ import annotations

import re
import sys
from contextlib import suppress

from .._process import write
from .._text import encode, printable

QUOTING_STYLES = ("literal", "shell", "shell-always", "c", "escape")

_NEEDS_QUOTES = r"""[\t\n\r !"$&'()*;<=>?\[\\^`|]|^[#~]|^[{}]?\Z"""
_FITS_DOUBLE_QUOTES = r"[#~]?[ %'+,\-./0-9:@A-Z\]_a-z]*"
_ESCAPES = dict(zip(b"\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True))


class Fatal(Exception):
    """Ends the run with status 2."""

    def __init__(self, what: str, cause: OSError | None = None) -> None:
        super().__init__(f"{what} : {cause.strerror}" if cause else what)


class UsageError(Fatal):
    def __init__(self, what: str, points_to_help: bool = True) -> None:
        super().__init__(what)
        self.points_to_help = points_to_help


class Console:
    is_silent = is_verbose = False
    style = "shell"  # of quoting

    def __init__(self) -> None:
        self.stream = sys.stdout

    def say(self, text: str, end: str = "\n") -> None:
        """Prints even with `-s`. A closed pipe does not stop the work half done."""
        is_terminal = self.stream and self.stream.isatty()
        with suppress(OSError):
            write(self.stream, (printable(text) if is_terminal else text) + end)

    def note(self, text: str) -> None:
        if not self.is_silent:
            self.say(text)

    def detail(self, text: str, end: str = "\n") -> None:
        if self.is_verbose:
            self.say(text, end)

    def quoted(self, name: str) -> str:
        if self.style in ("c", "escape"):
            escaped = "".join(map(_escaped, encode(name)))
            return escaped if self.style == "escape" else '"' + escaped.replace('"', r"\"") + '"'
        is_plain = not re.search(_NEEDS_QUOTES, name)
        if self.style == "literal" or (self.style == "shell" and is_plain):
            return name
        if "'" in name and re.fullmatch(_FITS_DOUBLE_QUOTES, name):
            return f'"{name}"'
        return "'" + name.replace("'", r"'\''") + "'"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _escaped(byte: int) -> str:
    if byte in _ESCAPES:
        return "\\" + _ESCAPES[byte]
    return chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
