"""The `purepatch` command."""

from __future__ import annotations

import getopt
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from . import __version__, _process
from ._apply import files_of
from ._apply_files import base_in, recover
from ._errors import ParseError, PatchError
from ._limits import MAX_FILES, MAX_PATCH_SIZE, TOO_MANY_FILES
from ._model import FilePatch
from ._options import Check, Options
from ._plan import Transaction
from ._read import FORMATS, as_text
from ._report import error_facts
from ._text import printable

APPLIED, REFUSED, UNREADABLE = 0, 1, 2

# Each flag's spellings, the name of its argument, and its help. The first long spelling names it.
# This is for getopt: argparse would add a quarter to the time that the command takes.
_FLAGS = (
    ("-i --input", "PATCH", "a patch file (default: standard input)"),
    ("-d --directory --root", "DIR", "the tree to patch"),
    ("-p --strip", "N", "components to strip (default: worked out)"),
    ("-R --reverse", "", "undo the patch"),
    ("-F --fuzz", "N", "0 for exact matches only"),
    ("--dry-run", "", "report, but write nothing"),
    ("--mode", "careful|gnu", "how hunks are placed"),
    ("--format", "NAME", ", ".join(FORMATS)),
    ("--partial", "", "write the files that fit, even if others fail"),
    ("--partial-hunks", "", "write the hunks that fit, even if others fail"),
    ("--skip-applied", "", "pass over changes that are already made"),
    ("--include", "GLOB", "patch only these files"),
    ("--exclude", "GLOB", "leave out these files"),
    ("--overwrite", "", "let a new file replace one with content"),
    ("--encoding", "NAME", "of the files to patch; the patch is UTF-8"),
    ("--refuse", "WORD", "do without this repair"),
    ("--base", "REV_OR_DIR", "the version that the patch was written against"),
    ("--check-syntax", "", "refuse to break Python, JSON or TOML"),
    ("--durable", "", "sync, so that success survives a loss of power"),
    ("--recover", "", "make the tree whole after a kill; apply nothing"),
    ("--diff", "", "print what changed, as a git diff"),
    ("--json", "", "print the report as JSON"),
    ("-s --quiet", "", "print no report unless something fails"),
    ("--batch", "PREDICTIONS", "print each row with a clean diff and a verdict"),
    ("--tasks", "FILE", "gives each row its repo and base_commit"),
    ("--repos", "DIR", "holds the rows' repositories (default: -d is one)"),
    ("--jobs", "N", "processes for the rows (default: one a core)"),
    ("--version", "", "print the version"),
    ("-h --help", "", "print this"),
)
_HELP = """usage: purepatch [options] [PATCH ...]

Apply the edits in a patch, a reply or a tool call: all, or nothing.

{}

Exit status: 0 applied, 1 refused, 2 unreadable input or usage.
"""


class _Flags(dict[str, str]):
    """The last value of each flag that was given, by its name, as in {"--strip": "1"}."""

    def __init__(self, argv: list[str]) -> None:
        names, letters, words = {}, "", []
        for spellings, argument, _ in _FLAGS:
            for each in spellings.split():
                names[each] = "--" + spellings.split("--")[1].strip()
                if each.startswith("--"):
                    words.append(each[2:] + ("=" if argument else ""))
                else:
                    letters += each[1] + (":" if argument else "")
        for word in argv[: argv.index("--")] if "--" in argv else argv:
            if word.startswith("--") and word.partition("=")[0] not in names:
                raise getopt.GetoptError(f"unrecognized option {word}")  # even an abbreviation
        given, operands = getopt.gnu_getopt(argv, letters, words)
        for flag, value in given:
            if value in names:  # as in "--exclude $EMPTY --dry-run"
                raise getopt.GetoptError(f"option {flag} requires an argument")
        self.in_order = [(names[flag], value) for flag, value in given]
        super().__init__(self.in_order)
        self.patches = self.all_of("--input") + operands
        self.directory = self.get("--directory", ".")

    def all_of(self, name: str) -> list[str]:
        return [value for flag, value in self.in_order if flag == name]

    def number(self, name: str) -> int | None:
        try:
            return int(self[name]) if name in self else None
        except ValueError:
            raise getopt.GetoptError(f"{name} needs a whole number, not {self[name]!r}") from None


def main(argv: list[str] | None = None) -> int:
    try:
        with _process.as_interrupts():
            return _outcome(_Flags(sys.argv[1:] if argv is None else argv))
    except getopt.GetoptError as error:
        _complain(f"{printable(str(error))}; see purepatch --help")
    except MemoryError:
        _complain("out of memory")
    except KeyboardInterrupt as interrupt:
        _complain("interrupted")
        return _process.status(interrupt)
    return UNREADABLE


def _outcome(flags: _Flags) -> int:
    if "--help" in flags or "--version" in flags:
        rows = [f"  {f'{flag} {argument}':27}{about}" for flag, argument, about in _FLAGS]
        _print(_HELP.format("\n".join(rows)) if "--help" in flags else f"purepatch {__version__}\n")
        return APPLIED
    try:
        if "--recover" in flags:
            return _recover(flags)
        return _batch(flags) if "--batch" in flags else _apply(flags)
    except PatchError as error:
        if "--json" in flags:
            _print(_json({"ok": False, "error": error_facts(error)}))
        _complain(str(error))
        return UNREADABLE


def _options(flags: _Flags) -> Options:
    exclusions = None
    check: Check | None = None
    if rules := [each for each in flags.in_order if each[0] in ("--include", "--exclude")]:
        from . import _globs

        exclusions = _globs.exclusions(rules)
    if "--check-syntax" in flags:
        from ._look.syntax import check_syntax as check
    fuzz, encoding = flags.number("--fuzz"), flags.get("--encoding", "utf-8")
    return Options(
        strip=flags.number("--strip"),
        reverse="--reverse" in flags,
        dry_run="--dry-run" in flags or "--batch" in flags,
        max_fuzz=2 if fuzz is None else fuzz,
        mode=flags.get("--mode", "careful"),
        partial="hunks" if "--partial-hunks" in flags else "--partial" in flags,
        exclusions=exclusions,
        skip_applied="--skip-applied" in flags,
        overwrite="--overwrite" in flags,
        encoding=encoding,
        check=check,
        durable="--durable" in flags,
        refuse=[word for words in flags.all_of("--refuse") for word in words.split(",")],
        base=base_in(_base(flags["--base"], flags.directory), encoding)
        if "--base" in flags
        else None,
    )


def _base(name: str, repository: str) -> str | Mapping[str, bytes]:
    from .git import Revision

    try:
        revision = Revision(repository, name)
    except PatchError as error:
        if os.path.isdir(name):
            return name
        error.reason = f"--base {name} is no directory, and {error.reason}"
        raise
    if os.path.isdir(name):
        reason = f"--base {name} is both a directory and a revision; write ./{name} or {name}^0"
        raise PatchError(reason)
    return revision


def _batch(flags: _Flags) -> int:
    from ._batch import Repairer, repair_all

    others = [
        flag for flag in ("--base", "--partial", "--partial-hunks", "--diff") if flag in flags
    ]
    if others or flags.patches:
        raise PatchError(f"--batch does not go with {others[0] if others else 'a patch'}")
    if _options(flags).encoding != "utf-8":  # git would look for the diff's UTF-8 in the file
        raise PatchError("--batch does not go with --encoding")
    if not os.path.isdir(folder := flags.get("--repos", flags.directory)):
        raise PatchError(f"{folder} is not a directory")
    if (jobs := flags.number("--jobs") or 0) < 0:
        raise PatchError(f"--jobs must be 1 or more, not {jobs}")
    as_text("", format := flags.get("--format"))  # a bad one stops the run, and not each row
    repairer = Repairer(partial(_options, flags), format, folder, "--repos" in flags)
    repair_all(flags["--batch"], flags.get("--tasks"), repairer, jobs, "--quiet" in flags)
    return APPLIED


def _apply(flags: _Flags) -> int:
    if not os.path.isdir(flags.directory):
        raise PatchError(f"{flags.directory} is not a directory")
    if flags.keys() & {"--tasks", "--repos", "--jobs"}:
        raise PatchError("--tasks, --repos and --jobs go with --batch")
    options = _options(flags)
    files, format = _entries(flags.patches or ["-"], flags.get("--format"), options)
    with Transaction(flags.directory, options) as transaction:
        transaction.add(files)
        report = transaction.commit(format)
    is_quiet, shows_diff = "--quiet" in flags and report.ok, "--diff" in flags
    if is_quiet:  # a recovery has changed files that the patch does not name
        for warning in transaction.warnings:
            _complain(printable(warning))
    if "--json" in flags:
        _print(_json(report.to_dict() | ({"diff": report.diff} if shows_diff else {})))
    else:
        diff = report.diff if shows_diff else ""
        if sys.stdout and sys.stdout.isatty():  # in a pipe, the diff has to stay a patch
            diff = printable(diff)
        _print(diff if is_quiet else f"{diff}{report}\n")
    return APPLIED if report.ok else REFUSED


def _recover(flags: _Flags) -> int:
    if flags.patches or "--dry-run" in flags:
        raise PatchError("--recover goes with no patch and no --dry-run; name the tree with -d")
    paths = recover(flags.directory)
    if "--json" in flags:
        _print(_json({"ok": paths.is_whole, "recovered": paths, "warnings": paths.warnings}))
    elif not ("--quiet" in flags and paths.is_whole):
        _print(printable("\n".join(paths.warnings or ["nothing to recover"])) + "\n")
    return APPLIED if paths.is_whole else REFUSED


def _entries(names: list[str], only: str | None, options: Options) -> tuple[list[FilePatch], str]:
    """Of all the patch files, and the format of the last. `only` is the one format to accept."""
    files: list[FilePatch] = []
    room = MAX_PATCH_SIZE
    for name in names:
        if name == "-" and not _process.is_input_piped():
            raise PatchError("no patch given: name a file, or pipe one to standard input")
        try:
            data = _process.read_patch(name, room)
        except OSError as error:
            raise PatchError(f"cannot read {name}: {error.strerror}", code="io-error") from None
        room -= len(data)
        try:
            more, format = files_of(data, only, options.mode, options.max_fuzz, for_tree=True)
        except PatchError as error:
            error.reason += f" (in {name})" if len(names) > 1 else ""
            raise
        more[0].opens_batch = True
        files += more
        if len(files) > MAX_FILES:
            raise ParseError(TOO_MANY_FILES, code="too-large")
    return files, format


def _json(facts: dict[str, object]) -> str:
    import json

    return json.dumps(facts, indent=2) + "\n"


def _print(text: str) -> None:
    """The outcome stands whether or not it can be told."""
    try:
        _process.write(sys.stdout, text)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            _complain(f"cannot write the report: {error.strerror}")


def _complain(message: str) -> None:
    with suppress(OSError):
        print(f"purepatch: {message}", file=sys.stderr)
