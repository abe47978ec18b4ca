"""The `purepatch` command."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, HelpFormatter, Namespace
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
from ._read import FORMATS
from ._report import error_facts
from ._text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

APPLIED, REFUSED, UNREADABLE = 0, 1, 2


def main(argv: list[str] | None = None) -> int:
    try:
        with _process.as_interrupts():
            return _outcome(_parser().parse_intermixed_args(argv))
    except MemoryError:
        _complain("out of memory")
        return UNREADABLE
    except KeyboardInterrupt as interrupt:
        _complain("interrupted")
        return _process.status(interrupt)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it quotes the arguments


def _parser() -> ArgumentParser:
    parser = _Parser(
        prog="purepatch",
        usage="%(prog)s [options] [PATCH ...]",
        description="Apply the edits in a patch, a reply or a tool call: all, or nothing.",
        epilog="Exit status: 0 applied, 1 refused, 2 unreadable input or usage.",
        allow_abbrev=False,
        # Left to find the width, argparse imports shutil and its compressors on every run.
        formatter_class=partial(HelpFormatter, width=79),
    )
    parser.add_argument("--version", action="version", version=f"purepatch {__version__}")
    add = parser.add_argument_group("applying a patch").add_argument
    switch = partial(add, action="store_true")
    add("patches", nargs="*", metavar="PATCH", help="patch files (default: standard input)")
    add("-i", "--input", action="append", default=[], metavar="PATCH", help="a patch file")
    add("-d", "--directory", "--root", default=".", metavar="DIR", help="the tree to patch")
    add("-p", "--strip", type=int, metavar="N", help="components to strip (default: worked out)")
    switch("-R", "--reverse", help="undo the patch")
    add("-F", "--fuzz", type=int, default=2, metavar="N", help="0 for exact matches only")
    switch("--dry-run", help="report, but write nothing")
    add("--mode", choices=("careful", "gnu"), default="careful", help="how hunks are placed")
    add("--format", choices=FORMATS, help="default: detected")
    switch("--partial", help="write the files that fit, even if others fail")
    switch("--partial-hunks", help="write the hunks that fit, even if others fail")
    switch("--skip-applied", help="pass over changes that are already made")
    rule = partial(add, action="append", dest="rules", metavar="GLOB")  # one list keeps their order
    rule("--include", type=lambda glob: ("--include", glob), help="patch only these files")
    rule("--exclude", type=lambda glob: ("--exclude", glob), help="leave out these files")
    switch("--overwrite", help="let a new file replace one with content")
    add("--encoding", default="utf-8", help="of the files to patch; the patch itself is UTF-8")
    add("--refuse", action="append", default=[], metavar="WORD", help="do without this repair")
    add("--base", metavar="REV_OR_DIR", help="the version that the patch was written against")
    switch("--check-syntax", help="refuse to break Python, JSON or TOML")
    switch("--durable", help="sync, so that success survives a loss of power")
    switch("--recover", help="make the tree whole after a kill; apply nothing")
    switch("--diff", help="print what changed, as a git diff")
    switch("--json", help="print the report as JSON")
    switch("-s", "--quiet", help="print no report unless something fails")
    add = parser.add_argument_group("repairing an evaluation run's predictions").add_argument
    add("--batch", metavar="PREDICTIONS", help="print each row with a clean diff and a verdict")
    add("--tasks", metavar="FILE", help="gives each instance_id its repo and base_commit")
    add("--repos", metavar="DIR", help="holds the repositories (default: the one that -d names)")
    add("--jobs", type=int, nargs="?", metavar="N", help="processes (default: one for each core)")
    return parser


def _outcome(flags: Namespace) -> int:
    flags.patches = flags.input + flags.patches
    try:
        if flags.recover:
            return _recover(flags)
        if not os.path.isdir(folder := flags.repos or flags.directory):
            raise PatchError(f"{folder} is not a directory")
        return _apply(flags) if flags.batch is None else _batch(flags, folder)
    except PatchError as error:
        if flags.json:
            _print(_json({"ok": False, "error": error_facts(error)}))
        _complain(str(error))
        return UNREADABLE


def _options(flags: Namespace) -> Options:
    exclusions, base = None, None
    check: Check | None = None
    if flags.rules:
        from . import _globs

        exclusions = partial(_globs.why_left_out, flags.rules)
    if flags.check_syntax:
        from ._look.syntax import check_syntax as check
    if flags.base is not None:
        base = base_in(_base(flags.base, flags.directory), flags.encoding)
    return Options(
        strip=flags.strip,
        reverse=flags.reverse,
        dry_run=flags.dry_run or flags.batch is not None,
        max_fuzz=flags.fuzz,
        mode=flags.mode,
        partial="hunks" if flags.partial_hunks else flags.partial,
        exclusions=exclusions,
        skip_applied=flags.skip_applied,
        overwrite=flags.overwrite,
        encoding=flags.encoding,
        check=check,
        durable=flags.durable,
        refuse=[word for words in flags.refuse for word in words.split(",")],
        base=base,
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


def _batch(flags: Namespace, folder: str) -> int:
    from ._batch import Repairer, repair_all

    for name in ("patches", "base", "partial", "partial_hunks", "diff"):
        if getattr(flags, name):
            flag = "a patch" if name == "patches" else "--" + name.replace("_", "-")
            raise PatchError(f"--batch does not go with {flag}")
    if flags.encoding != "utf-8":  # git would look for the diff's UTF-8 in the file
        raise PatchError("--batch does not go with --encoding")
    if (flags.jobs or 0) < 0:
        raise PatchError(f"--jobs must be 1 or more, not {flags.jobs}")
    repairer = Repairer(_options(flags), flags.format, folder, bool(flags.repos))
    repair_all(flags.batch, flags.tasks, repairer, flags.jobs, flags.quiet)
    return APPLIED


def _apply(flags: Namespace) -> int:
    if flags.tasks or flags.repos or flags.jobs:
        raise PatchError("--tasks, --repos and --jobs go with --batch")
    options = _options(flags)
    files, format = _entries(flags.patches or ["-"], flags.format, options)
    with Transaction(flags.directory, options) as transaction:
        transaction.add(files)
        report = transaction.commit(format)
    if is_quiet := flags.quiet and report.ok:
        for warning in transaction.warnings:  # a recovery changes files that no patch names
            _complain(printable(warning))
    if flags.json:
        _print(_json(report.to_dict() | ({"diff": report.diff} if flags.diff else {})))
    else:
        diff = report.diff if flags.diff else ""
        if sys.stdout and sys.stdout.isatty():  # in a pipe, the diff has to stay a patch
            diff = printable(diff)
        _print(diff if is_quiet else f"{diff}{report}\n")
    return APPLIED if report.ok else REFUSED


def _recover(flags: Namespace) -> int:
    if flags.patches or flags.dry_run:
        raise PatchError("--recover goes with no patch and no --dry-run; name the tree with -d")
    paths = recover(flags.directory)
    if flags.json:
        _print(_json({"ok": paths.is_whole, "recovered": paths, "warnings": paths.warnings}))
    elif not (flags.quiet and paths.is_whole):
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
