"""What the command prints. Scripts read these messages, so they are GNU patch's, word for word."""

from __future__ import annotations

import os
import re
import sys

from .._text import encode, printable

QUOTING_STYLES = ("literal", "shell", "shell-always", "c", "escape")

_NEEDS_QUOTES = r"""[\t\n\r !"$&'()*;<=>?\[\\^`|]|^[#~]|^[{}]?\Z"""
_FITS_DOUBLE_QUOTES = r"[#~]?[ %'+,\-./0-9:@A-Z\]_a-z]*"
_ESCAPES = dict(zip(b"\a\b\f\n\r\t\v\\", "abfnrtv\\", strict=True))


class Fatal(Exception):
    """Ends the run with status 2."""


class UsageError(Fatal):
    pass


class Console:
    def __init__(self, verbosity: str, quoting_style: str, to_stderr: bool = False) -> None:
        self.is_silent = verbosity == "silent"
        self.is_verbose = verbosity == "verbose"
        self._style = quoting_style
        self._stream = sys.stderr if to_stderr else sys.stdout

    def say(self, text: str, end: str = "\n") -> None:
        """Prints even with `-s`. A closed pipe does not stop the work half done."""
        if self._stream is None:
            return
        try:
            self._stream.buffer.write(
                encode(printable(text) + end if self._stream.isatty() else text + end)
            )
            self._stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def note(self, text: str) -> None:
        if not self.is_silent:
            self.say(text)

    def detail(self, text: str, end: str = "\n") -> None:
        if self.is_verbose:
            self.say(text, end)

    def quoted(self, name: str) -> str:
        if self._style in ("c", "escape"):
            escaped = "".join(map(_escaped, encode(name)))
            return escaped if self._style == "escape" else '"' + escaped.replace('"', r"\"") + '"'
        if self._style == "literal" or (
            self._style == "shell" and not re.search(_NEEDS_QUOTES, name)
        ):
            return name
        if "'" in name and re.fullmatch(_FITS_DOUBLE_QUOTES, name):
            return f'"{name}"'
        return "'" + name.replace("'", r"'\''") + "'"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _escaped(byte: int) -> str:
    if byte in _ESCAPES:
        return "\\" + _ESCAPES[byte]
    return chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
