"""What GNU patch's command line and environment variables ask for, with its complaints."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from ._console import QUOTING_STYLES, Console, Fatal, UsageError
from ._read import CONTEXT, NORMAL, UNIFIED
from ._read.header import ReadingFlags

# The letter, the long name, the name of the argument, and the help. A flag with no help is
# not supported. A complaint about an ambiguous name lists them in this order.
_FLAGS = (
    ("b", "backup", "", "back up every file"),
    ("B", "prefix", "PREFIX", "put PREFIX before a backup's path"),
    ("c", "context", "", "read only context diffs"),
    ("d", "directory", "DIR", "go to DIR first"),
    ("D", "ifdef", "NAME", "keep old and new lines, under #ifndef NAME and #else"),
    ("e", "ed", "", ""),
    ("E", "remove-empty-files", "", "remove the files that end up empty"),
    ("f", "force", "", "never take a patch to be applied already"),
    ("F", "fuzz", "N", "ignore up to N lines of context at each end (default: 2)"),
    ("g", "get", "0", "check nothing out of version control"),
    ("i", "input", "FILE", "read the patch from FILE"),
    ("l", "ignore-whitespace", "", "let any run of blanks match any other"),
    ("m", "merge", "[=diff3]", "leave what does not fit between conflict markers"),
    ("n", "normal", "", "read only normal diffs"),
    ("N", "forward", "", "skip a patch that looks applied already"),
    ("o", "output", "FILE", "write the results to FILE, or - for standard output"),
    ("p", "strip", "N", "strip N leading components from names (default: all)"),
    ("r", "reject-file", "FILE", "write all rejects to FILE, or - to discard them"),
    ("R", "reverse", "", "undo the patch"),
    ("s", "quiet", "", "report only what goes wrong"),
    ("s", "silent", "", "the same"),
    ("t", "batch", "", "undo a patch that looks applied already"),
    ("T", "set-time", "", "take file times from the headers, as local time"),
    ("u", "unified", "", "read only unified diffs"),
    ("v", "version", "", "print the version"),
    ("V", "version-control", "STYLE", "name backups as: simple, numbered or existing"),
    ("x", "debug", "N", ""),
    ("Y", "basename-prefix", "PREFIX", "put PREFIX before a backup's base name"),
    ("z", "suffix", "SUFFIX", "put SUFFIX after a backup's name"),
    ("Z", "set-utc", "", "take file times from the headers, as UTC"),
    ("", "dry-run", "", "report, but leave the files as they are"),
    ("", "verbose", "", "report every step"),
    ("", "binary", "", "keep the patch's carriage returns"),
    ("", "help", "", "print this"),
    ("", "backup-if-mismatch", "", "back up a file that the patch does not fit exactly"),
    ("", "no-backup-if-mismatch", "", "do not"),
    ("", "posix", "", "choose, keep and back up files as POSIX says"),
    ("", "quoting-style", "STYLE", "literal, shell, shell-always, c or escape"),
    ("", "reject-format", "FORMAT", "context or unified"),
    ("", "read-only", "BEHAVIOR", "for a read-only file: ignore, warn or fail"),
    ("", "follow-symlinks", "", "read a file through a symlink, and replace the link"),
)
_NAMES = {letter: name for letter, name, _, _ in _FLAGS if letter}
_ARGUMENTS = {name: argument for _, name, argument, _ in _FLAGS}
_OPERAND = ""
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
        source = "PATCH_VERSION_CONTROL"
        source = source if source in os.environ else "VERSION_CONTROL"
        self._control = variable(source, ""), "$" + source
        self.default_suffix = variable("SIMPLE_BACKUP_SUFFIX") or ".orig"
        self.posix = "POSIXLY_CORRECT" in os.environ
        self.backup_if_mismatch = not self.posix  # which `--posix` leaves alone in GNU patch 2.7.6
        console.style = _completed(variable("QUOTING_STYLE", ""), QUOTING_STYLES) or "shell"
        operands = []
        for name, value in _split(argv, flags_come_first=self.posix):
            if name == _OPERAND:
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
        if name in (UNIFIED, CONTEXT, NORMAL):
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
        elif name == "ed":
            raise _unsupported(name)
        else:
            setattr(self, name.replace("-", "_"), True)

    def _set(self, name: str, value: str) -> None:
        quoted = self.console.quoted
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
                raise _unsupported(name, f" with {value}, only with 0")
        elif name == "debug":
            self._number(value, "debugging option")
            raise _unsupported(name)
        elif name == "version-control":
            self._control = value, "--version-control or -V option"
        elif name == "quoting-style":
            if not (style := _completed(value, QUOTING_STYLES)):
                raise UsageError(_unknown(value, QUOTING_STYLES, "quoting style"))
            self.console.style = style
        else:
            setattr(self, name.replace("-", "_"), value)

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


def usage(program: str) -> str:
    lines = [f"Usage: {program} [OPTION]... [ORIGFILE [PATCHFILE]]", ""]
    for letter, name, argument, about in _FLAGS:
        if about:
            equals = "=" if _needs(name) else ""
            flag = f"{f'-{letter},' if letter else '':3} --{name}{equals}{argument}"
            lines.append(f"  {flag:29} {about}")
    unsupported = ", ".join(f"--{name}" for _, name, _, about in _FLAGS if not about)
    return "\n".join([*lines, "", f"Not supported: {unsupported}."])


def _unsupported(name: str, unless: str = "") -> UsageError:
    letter = next(flag[0] for flag in _FLAGS if flag[1] == name)
    return UsageError(f"option --{name} (-{letter}) is not supported{unless}")


def _split(argv: list[str], flags_come_first: bool) -> Iterator[tuple[str, str | None]]:
    """Each flag's long name with its argument, and `_OPERAND` with each operand."""
    rest = argv[::-1]
    while rest:
        word = rest.pop()
        if word == "--":
            break
        if word.startswith("--"):
            yield _long(word, rest)
        elif word == "-b" and len(rest) == 3 and not any(map(_is_flag, rest)):
            yield "backup", rest.pop()  # the obsolete -b SUFFIX ORIGFILE PATCHFILE
        elif _is_flag(word):
            yield from _short(word[1:], rest)
        else:
            yield _OPERAND, word
            if flags_come_first:
                break
    yield from ((_OPERAND, word) for word in rest[::-1])


def _is_flag(word: str) -> bool:
    return word[:1] == "-" and word != "-"


def _needs(name: str) -> bool:
    return _ARGUMENTS[name][:1] not in ("", "[")


def _short(letters: str, rest: list[str]) -> Iterator[tuple[str, str | None]]:
    for taken, letter in enumerate(letters, 1):
        if not (name := _NAMES.get(letter)):
            raise UsageError(f"invalid option -- '{letter}'")
        if _needs(name):
            if not (letters[taken:] or rest):
                raise UsageError(f"option requires an argument -- '{letter}'")
            yield name, letters[taken:] or rest.pop()
            return
        yield name, None


def _long(word: str, rest: list[str]) -> tuple[str, str | None]:
    start, equals, value = word[2:].partition("=")
    names = [start] if start in _ARGUMENTS else [n for n in _ARGUMENTS if n.startswith(start)]
    if not names:
        raise UsageError(f"unrecognized option '{word}'")
    if names[1:]:
        listed = " ".join(f"'--{name}'" for name in names)
        raise UsageError(f"option '{word}' is ambiguous; possibilities: {listed}")
    name = names[0]
    if equals and not _ARGUMENTS[name]:
        raise UsageError(f"option '--{name}' doesn't allow an argument")
    if equals or not _needs(name):
        return name, value if equals else None
    if not rest:
        raise UsageError(f"option '--{name}' requires an argument")
    return name, rest.pop()
