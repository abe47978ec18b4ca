"""GNU patch's command line and environment variables."""

from __future__ import annotations

import getopt
import os
import re
from collections.abc import Iterable

from .._formats.sections import CONTEXT, NORMAL, UNIFIED
from ._console import QUOTING_STYLES, Fatal, UsageError

# The letter, the long name, the name of the argument, and the help. No help: we lack it.
_FLAGS = (
    ("p", "strip", "N", "strip N leading components from names (default: all)"),
    ("d", "directory", "DIR", "go to DIR first"),
    ("i", "input", "FILE", "read the patch from FILE"),
    ("o", "output", "FILE", "write the results to FILE, or - for standard output"),
    ("r", "reject-file", "FILE", "write all rejects to FILE, or - to discard them"),
    ("", "reject-format", "FORMAT", "context or unified"),
    ("R", "reverse", "", "undo the patch"),
    ("N", "forward", "", "skip a patch that looks applied already"),
    ("t", "batch", "", "undo a patch that looks applied already"),
    ("f", "force", "", "never take a patch to be applied already"),
    ("F", "fuzz", "N", "ignore up to N lines of context at each end (default: 2)"),
    ("l", "ignore-whitespace", "", "let any run of blanks match any other"),
    ("u", "unified", "", "read only unified diffs"),
    ("c", "context", "", "read only context diffs"),
    ("n", "normal", "", "read only normal diffs"),
    ("", "binary", "", "keep the patch's carriage returns"),
    ("E", "remove-empty-files", "", "remove the files that end up empty"),
    ("b", "backup", "", "back up every file"),
    ("", "backup-if-mismatch", "", "back up a file that the patch does not fit exactly"),
    ("", "no-backup-if-mismatch", "", "do not"),
    ("B", "prefix", "PREFIX", "put PREFIX before a backup's path"),
    ("Y", "basename-prefix", "PREFIX", "put PREFIX before a backup's base name"),
    ("z", "suffix", "SUFFIX", "put SUFFIX after a backup's name"),
    ("V", "version-control", "STYLE", "name backups as: simple, numbered or existing"),
    ("T", "set-time", "", "take file times from the headers, as local time"),
    ("Z", "set-utc", "", "take file times from the headers, as UTC"),
    ("", "read-only", "BEHAVIOR", "for a read-only file: ignore, warn or fail"),
    ("g", "get", "0", "check nothing out of version control"),
    ("", "dry-run", "", "report, but leave the files as they are"),
    ("s", "silent", "", "report only what goes wrong"),
    ("", "quiet", "", "the same"),
    ("", "verbose", "", "report every step"),
    ("", "quoting-style", "STYLE", ", ".join(QUOTING_STYLES)),
    ("v", "version", "", "print the version"),
    ("", "help", "", "print this"),
    ("D", "ifdef", "NAME", ""),
    ("e", "ed", "", ""),
    ("m", "merge", "", ""),
    ("x", "debug", "N", ""),
    ("", "posix", "", ""),
    ("", "follow-symlinks", "", ""),
)
_SWITCHES = {"reverse", "forward", "batch", "force", "binary", "backup", "dry-run"}
_SWITCHES |= {"ignore-whitespace", "remove-empty-files"}
# GNU patch 2.7.6 numbers its backups when told "none".
_BACKUP_STYLES = {
    **dict.fromkeys(("simple", "never"), "simple"),
    **dict.fromkeys(("existing", "nil"), "existing"),
    **dict.fromkeys(("numbered", "t", "none", "off"), "numbered"),
}


class Options:
    reverse = forward = batch = force = binary = backup = dry_run = False
    ignore_whitespace = remove_empty_files = False
    backup_if_mismatch = True
    strip: int | None = None
    fuzz = 2
    only: str | None = None  # the one kind of diff to read
    operand: str | None = None
    input = "-"
    output: str | None = None
    reject_file: str | None = None
    reject_format = ""
    prefix = basename_prefix = suffix = ""
    sets_time = is_utc = False
    read_only = "warn"
    verbosity = "normal"
    request = ""  # "help" or "version"

    def __init__(self, argv: list[str]) -> None:
        variable = os.environ.get
        self.directories: list[str] = []
        self.backup_style = variable("PATCH_VERSION_CONTROL") or variable("VERSION_CONTROL") or ""
        self.default_suffix = variable("SIMPLE_BACKUP_SUFFIX") or ".orig"
        style = variable("QUOTING_STYLE", "")
        self.quoting_style = style if style in QUOTING_STYLES else "shell"
        flags, operands = _split(argv)
        for name, value in flags:
            self._set(name, value)
            if self.request:
                return
        if operands[2:]:
            raise UsageError(f"{operands[2]}: extra operand")
        if "" in (*operands, self.output):
            raise UsageError("a file name is empty")
        self.operand = operands[0] if operands else None
        self.input = operands[1] if operands[1:] else self.input
        if self.backup or self.backup_if_mismatch:
            style = _one_of(_BACKUP_STYLES, self.backup_style or "existing", "version-control")
            self.backup_style = _BACKUP_STYLES[style]

    def _set(self, name: str, value: str) -> None:
        attribute = name.replace("-", "_")
        if name in _SWITCHES:
            setattr(self, attribute, True)
        elif name in ("input", "output", "reject-file"):
            setattr(self, attribute, value)
        elif name in ("prefix", "basename-prefix", "suffix"):
            if not value:
                raise Fatal(f"backup {name.replace('-', ' ')} is empty")
            setattr(self, attribute, value)
        elif name in (UNIFIED, CONTEXT, NORMAL):
            self.only = name
        elif name in ("silent", "quiet", "verbose"):
            self.verbosity = "silent" if name == "quiet" else name
        elif name in ("help", "version"):
            self.request = name
        elif name in ("set-time", "set-utc"):
            self.sets_time, self.is_utc = True, self.is_utc or name == "set-utc"
        elif name.endswith("backup-if-mismatch"):
            self.backup_if_mismatch = not name.startswith("no-")
        elif name == "directory":
            self.directories.append(value)
        elif name == "strip":
            self.strip = _number(value, "strip count")
        elif name == "fuzz":
            self.fuzz = _number(value, "fuzz factor")
        elif name == "version-control":
            self.backup_style = value
        elif name == "reject-format":
            self.reject_format = _one_of((CONTEXT, UNIFIED), value, name)
        elif name == "read-only":
            self.read_only = _one_of(("ignore", "warn", "fail"), value, name)
        elif name == "quoting-style":
            self.quoting_style = _one_of(QUOTING_STYLES, value, name)
        elif name != "get":
            raise _lacking(name)
        elif not re.fullmatch("[-+]?0+", value):
            raise UsageError(f"option --get (-g) is supported only with 0, not {value}")


def usage(program: str) -> str:
    lines = [f"Usage: {program} [OPTION]... [ORIGFILE [PATCHFILE]]", ""]
    for letter, name, argument, about in _FLAGS:
        if about:
            flag = f"{f'-{letter},' if letter else '':3} --{name}{'=' * bool(argument)}{argument}"
            lines.append(f"  {flag:29} {about}")
    lacking = ", ".join(f"--{name}" for _, name, _, about in _FLAGS if not about)
    return "\n".join([*lines, "", f"Not supported: {lacking}."])


def _split(argv: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Each flag by its long name, with its argument; and the operands."""
    letters = "".join(letter + ":" * bool(argument) for letter, _, argument, _ in _FLAGS if letter)
    names = [name + "=" * bool(argument) for _, name, argument, _ in _FLAGS]
    try:
        flags, operands = getopt.gnu_getopt(argv, letters, names)
    except getopt.GetoptError as error:
        raise _lacking("merge") if error.opt == "merge" else UsageError(error.msg) from None
    long = {f"-{letter}": name for letter, name, _, _ in _FLAGS}
    return [(long.get(flag, flag[2:]), value) for flag, value in flags], operands


def _lacking(name: str) -> UsageError:
    letter = next(flag[0] for flag in _FLAGS if flag[1] == name)
    return UsageError(f"option --{name}{f' (-{letter})' if letter else ''} is not supported")


def _number(text: str, what: str) -> int:
    if not re.fullmatch("[-+]?[0-9]+", text):
        raise Fatal(f"{what} {text} is not a number")
    if len(text) > 18 or int(text) < 0:
        raise Fatal(f"{what} {text} is {'negative' if text[0] == '-' else 'too large'}")
    return int(text)


def _one_of(words: Iterable[str], start: str, flag: str) -> str:
    found = [word for word in words if word.startswith(start)]
    if start not in found and len(found) != 1:
        raise UsageError(f"invalid argument '{start}' for --{flag}: use {', '.join(words)}")
    return start if start in found else found[0]
