"""The `purepatch-gnu` command: its input, its fatal errors and its exit status."""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext, suppress

from .. import __version__
from .._errors import ParseError
from .._formats.cursor import CUT_OFF
from .._limits import MAX_PATCH_SIZE, PATCH_TOO_LARGE
from .._source import Source
from .._text import decode, encode, line_end, printable
from ._console import Console, Fatal, UsageError
from ._options import Options, usage
from ._run import Run
from ._workspace import Outlet

_APPLIED, _REJECTED, _TROUBLE, _INTERRUPTED = 0, 1, 2, 130


def main(argv: list[str] | None = None) -> int:
    """Does what GNU patch does with these arguments, and returns its exit status."""
    program = "patch" if os.path.basename(sys.argv[0]) == "patch" else "purepatch-gnu"
    try:
        return _outcome(Options(sys.argv[1:] if argv is None else argv), program)
    except UsageError as error:
        message = f"{error}\n{program}: Try '{program} --help' for more information."
    except Fatal as error:
        message = f"**** {error}"
    except OSError as error:
        message = f"**** Can't write file {error.filename or '-'} : {error.strerror}"
    except MemoryError:
        message = "**** out of memory"
    except KeyboardInterrupt:
        return _INTERRUPTED
    with suppress(OSError):
        print(f"{program}: {printable(message)}", file=sys.stderr)
    return _TROUBLE


def _outcome(options: Options, program: str) -> int:
    console = Console(options.verbosity, options.quoting_style, to_stderr=options.output == "-")
    if options.request:
        version = f"purepatch-gnu {__version__}, a stand-in for GNU patch 2.7.6"
        console.say(usage(program) if options.request == "help" else version)
        return _APPLIED
    for directory in options.directories:
        try:
            os.chdir(directory)
        except OSError as error:
            raise Fatal(f"Can't change to directory {directory} : {error.strerror}") from None
    text = _read(options.input)
    run = Run(text, options, console)
    outlet = Outlet(options.output, 0o600) if options.output and options.output != "-" else None
    is_whole = False
    try:
        run.apply()
        is_whole = True
    except ParseError as error:
        raise Fatal(_malformed(error, text)) from None
    finally:
        # Written last, so that the output may be one of the files read.
        if outlet and (is_whole or not run.has_read_output):
            outlet.add(encode("".join(run.output)))
        elif options.output == "-":
            sys.stdout.buffer.write(encode("".join(run.output)))
            sys.stdout.flush()
    return _REJECTED if run.has_failed else _APPLIED


def _read(name: str) -> str:
    is_piped = name in ("-", "")
    if is_piped and (sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("no patch given: name a file with -i, or pipe one to standard input")
    try:
        with nullcontext(sys.stdin.buffer) if is_piped else open(name, "rb") as file:
            data = file.read(MAX_PATCH_SIZE + 1)
    except OSError as error:
        raise Fatal(f"Can't open patch file {name} : {error.strerror}") from None
    if len(data) > MAX_PATCH_SIZE:
        raise Fatal(PATCH_TOO_LARGE)
    return decode(data)


def _malformed(error: ParseError, text: str) -> str:
    if error.reason == CUT_OFF:
        return "unexpected end of file in patch"
    start = Source(text).offset_of(error.line - 1)
    line = text[start : line_end(text, start)].rstrip("\n")
    return f"malformed patch at line {error.line}: {line}\n({error.reason})"
