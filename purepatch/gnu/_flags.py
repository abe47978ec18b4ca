"""What GNU patch's command line and environment variables ask for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from ._arguments import OPERAND, split, unsupported
from ._console import QUOTING_STYLES, Console, Fatal, UsageError
from ._read import CONTEXT, NORMAL, UNIFIED, ReadingFlags

_SWITCHES = {"reverse", "forward", "batch", "force", "binary", "backup", "dry-run", "posix"}
_SWITCHES |= {"ignore-whitespace", "remove-empty-files", "follow-symlinks"}
_WORDS = {
    "merge": ("merge", "diff3"),
    "reject-format": (CONTEXT, UNIFIED),
    "read-only": ("ignore", "warn", "fail"),
}
# GNU patch 2.7.6 numbers its backups when told "none".
_BACKUP_STYLES = (("none", "off"), ("simple", "never"), ("existing", "nil"), ("numbered", "t"))


class Flags(ReadingFlags):
    """Reading them also tells `console` how to speak, and obeys `-d`."""

    reverse = forward = batch = force = binary = backup = dry_run = False
    remove_empty_files = follow_symlinks = False
    strip: int | None = None
    fuzz = 2
    is_command = True
    operand: str | None = None
    input = "-"
    output: str | None = None
    reject_file: str | None = None
    ifdef: str | None = None
    merge = reject_format = ""
    prefix = basename_prefix = suffix = ""
    read_only = "warn"
    request = ""  # "help" or "version"

    def __init__(self, argv: list[str], console: Console) -> None:
        variable = os.environ.get
        self.console = console
        source = "PATCH_" * ("PATCH_VERSION_CONTROL" in os.environ) + "VERSION_CONTROL"
        self._control = variable(source, ""), "$" + source
        self.default_suffix = variable("SIMPLE_BACKUP_SUFFIX") or ".orig"
        self.posix = "POSIXLY_CORRECT" in os.environ
        self.backup_if_mismatch = not self.posix  # which `--posix` leaves alone in GNU patch 2.7.6
        console.style = _completed(variable("QUOTING_STYLE", ""), QUOTING_STYLES) or "shell"
        operands = []
        for name, value in split(argv, flags_come_first=self.posix):
            if name == OPERAND:
                operands.append(value or "")
            elif value is None:
                self._switch(name)
            else:
                self._set(name, value)
            if self.request:
                return
        if operands[2:]:
            raise UsageError(f"{console.quoted(operands[2])}: extra operand")
        if operands[:1] == [""]:
            raise Fatal("the name of the file to patch is empty")
        self.operand = operands[0] if operands else None
        self.input = operands[1] if operands[1:] else self.input
        self.backup_style = self._backup_style() if self.backup or self.backup_if_mismatch else ""

    def remark(self, text: str, is_verbose: bool = False) -> None:
        (self.console.detail if is_verbose else self.console.say)(text)

    def _switch(self, name: str) -> None:
        if name in _SWITCHES:
            setattr(self, name.replace("-", "_"), True)
        elif name in (UNIFIED, CONTEXT, NORMAL):
            self.only = name
        elif name in ("silent", "quiet", "verbose"):
            self.console.is_verbose = name == "verbose"
            self.console.is_silent = name != "verbose"
        elif name in ("help", "version"):
            self.request = name
        elif name in ("set-time", "set-utc"):
            self.sets_time, self.is_utc = True, self.is_utc or name == "set-utc"
        elif name.endswith("backup-if-mismatch"):
            self.backup_if_mismatch = not name.startswith("no-")
        elif name == "merge":
            self.merge = name
        else:
            raise unsupported(name)

    def _set(self, name: str, value: str) -> None:
        attribute, quoted = name.replace("-", "_"), self.console.quoted
        if name in _WORDS and value not in _WORDS[name]:
            words = ", ".join(_WORDS[name])
            raise UsageError(f"invalid argument '{value}' for --{name}: use {words}")
        if name in ("prefix", "basename-prefix", "suffix") and not value:
            raise Fatal(f"backup {name.replace('-', ' ')} is empty")
        if name == "backup":
            self.backup = True
            self._set("suffix", value)
            self.console.note(
                f"warning: the '-b {value}' option is obsolete; use '-b -z {value}' instead"
            )
        elif name == "directory":
            try:
                os.chdir(value)
            except OSError as error:
                raise Fatal(f"Can't change to directory {quoted(value)}", error) from None
        elif name in ("strip", "fuzz"):
            what = "strip count" if name == "strip" else "fuzz factor"
            if (number := self._number(value, what)) < 0:
                raise Fatal(f"{what} {quoted(value)} is negative")
            setattr(self, name, number)
        elif name == "get":
            if self._number(value, "get option value"):
                raise unsupported(name, f" with {value}, only with 0")
        elif name == "debug":
            self._number(value, "debugging option")
            raise unsupported(name)
        elif name == "version-control":
            self._control = value, "--version-control or -V option"
        elif name == "quoting-style":
            if not (style := _completed(value, QUOTING_STYLES)):
                raise UsageError(_unknown(value, QUOTING_STYLES, "quoting style"))
            self.console.style = style
        else:
            setattr(self, attribute, value)

    def _number(self, text: str, what: str) -> int:
        if not re.fullmatch("[-+]?[0-9]+", text):
            raise Fatal(f"{what} {self.console.quoted(text)} is not a number")
        if len(text) > 18:
            raise Fatal(f"{what} {self.console.quoted(text)} is too large")
        return int(text)

    def _backup_style(self) -> str:
        value, source = self._control
        words = {word: group[0] for group in _BACKUP_STYLES for word in group}
        if not (word := _completed(value or "existing", words)):
            listed = "".join(f"\n  - '{one}', '{other}'" for one, other in _BACKUP_STYLES)
            complaint = f"{_unknown(value, words, source)}\nValid arguments are:{listed}"
            raise UsageError(complaint, points_to_help=False)
        return "numbered" if words[word] == "none" else words[word]


def _completed(start: str, words: Iterable[str]) -> str | None:
    found = [word for word in words if word.startswith(start)]
    return start if start in found else found[0] if len(found) == 1 else None


def _unknown(value: str, words: Iterable[str], source: str) -> str:
    fault = "ambiguous" if any(word.startswith(value) for word in words) else "invalid"
    return f"{fault} argument '{value}' for '{source}'"
