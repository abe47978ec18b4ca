"""Splits a command line as GNU's getopt does, and with its complaints."""

from __future__ import annotations

from collections.abc import Iterator

from ._console import UsageError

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
OPERAND = ""


def usage(program: str) -> str:
    lines = [f"Usage: {program} [OPTION]... [ORIGFILE [PATCHFILE]]", ""]
    for letter, name, argument, about in _FLAGS:
        if about:
            flag = f"{f'-{letter},' if letter else '':3} --{name}{'=' * _needs(name)}{argument}"
            lines.append(f"  {flag:29} {about}")
    unsupported = ", ".join(f"--{name}" for _, name, _, about in _FLAGS if not about)
    return "\n".join([*lines, "", f"Not supported: {unsupported}."])


def unsupported(name: str, unless: str = "") -> UsageError:
    letter = next(flag[0] for flag in _FLAGS if flag[1] == name)
    return UsageError(f"option --{name} (-{letter}) is not supported{unless}")


def split(argv: list[str], flags_come_first: bool) -> Iterator[tuple[str, str | None]]:
    """Each flag's long name with its argument, and `OPERAND` with each operand."""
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
            yield OPERAND, word
            if flags_come_first:
                break
    yield from ((OPERAND, word) for word in rest[::-1])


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
