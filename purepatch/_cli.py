"""The `purepatch` command."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import nullcontext, suppress
from functools import partial

from . import __version__, _signals
from ._apply import files_of
from ._apply_files import base_in, recover
from ._errors import ParseError, PatchError
from ._limits import MAX_FILES, MAX_PATCH_SIZE, PATCH_TOO_LARGE, TOO_MANY_FILES
from ._model import FilePatch
from ._options import Base, Check, Options
from ._plan import Transaction
from ._read import FORMATS
from ._report import ApplyReport, error_facts
from ._text import encode, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

APPLIED, REFUSED, UNREADABLE = 0, 1, 2


def main(argv: list[str] | None = None) -> int:
    try:
        with _signals.as_interrupts():
            return _outcome(_parser().parse_intermixed_args(argv))
    except KeyboardInterrupt as interrupt:
        _complain("interrupted")
        return _signals.status(interrupt)
    except MemoryError:
        _complain("out of memory")
        return UNREADABLE


def _outcome(options: argparse.Namespace) -> int:
    try:
        if options.recover:
            return _recover(options)
        if options.batch:
            return _batch(options)
        report = _run(options)
    except PatchError as error:
        if options.json:
            _print(_json({"ok": False, "error": error_facts(error)}))
        _complain(str(error))
        return UNREADABLE
    _print(_output(report, options))
    return APPLIED if report.ok else REFUSED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it quotes the arguments


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="purepatch",
        usage="%(prog)s [options] [PATCH ...]",
        description="Apply the edits in a patch, a reply or a tool call: all, or nothing.",
        epilog="Exit status: 0 applied, 1 refused, 2 unreadable input or usage.",
        allow_abbrev=False,
        # Left to find the width, argparse imports shutil and its compressors on every run.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=79),
    )
    add = parser.add_argument
    add("patches", nargs="*", metavar="PATCH", help="patch files (default: standard input)")
    add("-i", "--input", action="append", default=[], metavar="PATCH", help="a patch file")
    add("-d", "--directory", "--root", default=".", metavar="DIR", help="the tree to patch")
    add("-p", "--strip", type=int, metavar="N", help="components to strip (default: worked out)")
    add("-R", "--reverse", action="store_true", help="undo the patch")
    add("-F", "--fuzz", type=int, default=2, metavar="N", help="0 for exact matches only")
    add("--dry-run", action="store_true", help="report, but write nothing")
    add("--mode", choices=("careful", "gnu"), default="careful", help="how hunks are placed")
    add("--format", choices=FORMATS, help="default: detected")
    add("--partial", action="store_true", help="write the files that fit, even if others fail")
    add(
        "--partial-hunks", action="store_true", help="write the hunks that fit, even if others fail"
    )
    add("--skip-applied", action="store_true", help="pass over changes that are already made")
    for flag, effect in (("--include", "patch only"), ("--exclude", "leave out")):
        rule = partial(_rule, flag)  # their order counts, so they share a list
        add(
            flag,
            action="append",
            dest="rules",
            type=rule,
            metavar="GLOB",
            help=f"{effect} these files",
        )
    add("--overwrite", action="store_true", help="let a new file replace one with content")
    add("--encoding", default="utf-8", help="of the files to patch; the patch itself is UTF-8")
    add("--refuse", action="append", default=[], metavar="WORD", help="do without this repair")
    add("--base", metavar="REV_OR_DIR", help="the version that the patch was written against")
    add("--check-syntax", action="store_true", help="refuse to break Python, JSON or TOML")
    add("--durable", action="store_true", help="sync, so that success survives a loss of power")
    add("--recover", action="store_true", help="make the tree whole after a kill; apply nothing")
    add("--diff", action="store_true", help="print what changed, as a git diff")
    add("--json", action="store_true", help="print the report as JSON")
    add("-s", "--quiet", action="store_true", help="print no report unless something fails")
    add("--version", action="version", version=f"purepatch {__version__}")
    add = parser.add_argument_group("repairing an evaluation run's predictions").add_argument
    add("--batch", metavar="PREDICTIONS", help="print each row with a clean diff and a verdict")
    add("--tasks", metavar="FILE", help="gives each instance_id its repo and base_commit")
    add("--repos", metavar="DIR", help="holds the repositories (default: the one that -d names)")
    add("--jobs", type=int, nargs="?", metavar="N", help="processes (default: one for each core)")
    return parser


def _rule(flag: str, glob: str) -> tuple[str, str]:
    return flag, glob


def _settings(options: argparse.Namespace) -> Options:
    exclusions = None
    check: Check | None = None
    if options.rules:
        from . import _globs

        exclusions = _globs.exclusions(options.rules)
    if options.check_syntax:
        from ._look.syntax import check_syntax

        check = check_syntax
    return Options(
        strip=options.strip,
        reverse=options.reverse,
        dry_run=options.dry_run or bool(options.batch),
        max_fuzz=options.fuzz,
        mode=options.mode,
        partial="hunks" if options.partial_hunks else options.partial,
        exclusions=exclusions,
        skip_applied=options.skip_applied,
        overwrite=options.overwrite,
        encoding=options.encoding,
        check=check,
        durable=options.durable,
        refuse=[word for words in options.refuse for word in words.split(",")],
        base=None if options.base is None else _base(options),
    )


def _base(options: argparse.Namespace) -> Base:
    from .git import Revision

    is_directory = os.path.isdir(options.base)
    try:
        revision = Revision(options.directory, options.base)
    except PatchError as error:
        if is_directory:
            return base_in(options.base, options.encoding)
        error.reason = f"--base {options.base} is no directory, and {error.reason}"
        raise
    if is_directory:
        raise PatchError(
            f"--base {options.base} is both a directory and a revision; "
            f"write ./{options.base} or {options.base}^0"
        )
    return base_in(revision, options.encoding)


def _batch(options: argparse.Namespace) -> int:
    from ._batch import Repairer, repair_all

    for name in ("patches", "input", "base", "partial", "partial_hunks", "diff"):
        if getattr(options, name):
            flag = "a patch" if name == "patches" else "--" + name.replace("_", "-")
            raise PatchError(f"--batch does not go with {flag}")
    if options.encoding != "utf-8":  # git would look for the diff's UTF-8 in the file
        raise PatchError("--batch does not go with --encoding")
    if not os.path.isdir(folder := options.repos or options.directory):
        raise PatchError(f"{folder} is not a directory")
    if (options.jobs or 0) < 0:
        raise PatchError(f"--jobs must be 1 or more, not {options.jobs}")
    _settings(options)  # a bad one stops the run, and not each row
    repairer = Repairer(partial(_settings, options), options.format, folder, bool(options.repos))
    repair_all(options.batch, options.tasks, repairer, options.jobs, options.quiet)
    return APPLIED


def _run(options: argparse.Namespace) -> ApplyReport:
    if not os.path.isdir(options.directory):
        raise PatchError(f"{options.directory} is not a directory")
    if options.tasks or options.repos or options.jobs:
        raise PatchError("--tasks, --repos and --jobs go with --batch")
    settings = _settings(options)
    names = options.input + options.patches or ["-"]
    files: list[FilePatch] = []
    room = MAX_PATCH_SIZE
    for name in names:
        data = _read(name, room)
        room -= len(data)
        try:
            more, format = files_of(data, options.format, options.mode, options.fuzz, for_tree=True)
        except PatchError as error:
            error.reason += f" (in {name})" if len(names) > 1 else ""
            raise
        more[0].opens_batch = True
        files += more
        if len(files) > MAX_FILES:
            raise ParseError(TOO_MANY_FILES, code="too-large")
    with Transaction(options.directory, settings) as turn:
        turn.add(files)
        report = turn.commit(format)
    if options.quiet and report.ok:  # a recovery changed files that the patch does not name
        for warning in turn.warnings:
            _complain(printable(warning))
    return report


def _recover(options: argparse.Namespace) -> int:
    if options.input or options.patches or options.dry_run:
        raise PatchError("--recover goes with no patch and no --dry-run; name the tree with -d")
    paths = recover(options.directory)
    if options.json:
        _print(_json({"ok": paths.is_whole, "recovered": paths, "warnings": paths.warnings}))
    elif not (options.quiet and paths.is_whole):
        _print(printable("\n".join(paths.warnings or ["nothing to recover"])) + "\n")
    return APPLIED if paths.is_whole else REFUSED


def _read(name: str, room: int) -> bytes:
    if name == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise PatchError("no patch given: name a file, or pipe one to standard input")
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            # A pipe has no size to look at first.
            if name == "-" or os.fstat(file.fileno()).st_size <= room:
                if len(data := file.read(room + 1)) <= room:
                    return data
    except OSError as error:
        raise PatchError(f"cannot read {name}: {error.strerror}", code="io-error") from None
    raise ParseError(PATCH_TOO_LARGE, code="too-large")


def _output(report: ApplyReport, options: argparse.Namespace) -> str:
    if options.json:
        return _json(report.to_dict() | ({"diff": report.diff} if options.diff else {}))
    text = report.diff if options.diff else ""
    if sys.stdout and sys.stdout.isatty():  # in a pipe, the diff has to stay a patch
        text = printable(text)
    return text if options.quiet and report.ok else f"{text}{report}\n"


def _json(facts: dict[str, object]) -> str:
    import json

    return json.dumps(facts, indent=2) + "\n"


def _print(text: str) -> None:
    """The outcome stands whether or not it can be told."""
    if sys.stdout is None:
        return
    try:
        sys.stdout.buffer.write(encode(text))
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, and would change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            _complain(f"cannot write the report: {error.strerror}")


def _complain(message: str) -> None:
    with suppress(OSError):
        print(f"purepatch: {message}", file=sys.stderr)
