"""The `purepatch-gnu` command: its input, its fatal errors and its exit status."""

from __future__ import annotations

import os
import sys

from .. import __version__, _process
from .._errors import PatchError
from .._text import decode, encode
from ._console import Console, Fatal, UsageError
from ._directory import Directory, OutputFile
from ._flags import Flags, usage
from ._read.cursor import Garbled
from ._run import Run

_APPLIED, _REJECTED, _TROUBLE = 0, 1, 2


def main(argv: list[str] | None = None) -> int:
    """Does what GNU patch does with these arguments, and returns its exit status."""
    is_command = argv is None and not sys.argv[0].endswith("__main__.py")
    program, console = sys.argv[0] if is_command else "purepatch-gnu", Console()
    try:
        with _process.as_interrupts():
            return _outcome(Flags(sys.argv[1:] if argv is None else argv, console), program)
    except UsageError as error:
        advice = f"\n{program}: Try '{program} --help' for more information."
        message = f"{error}{advice if error.points_to_help else ''}"
    except Garbled as error:
        message = f"**** {error.complaint}"
    except (Fatal, PatchError) as error:
        message = f"**** {error}"
    except OSError as error:
        message = f"**** Can't write file {error.filename or '-'} : {error.strerror}"
    except MemoryError:
        message = "**** out of memory"
    except KeyboardInterrupt as interrupt:
        return _process.status(interrupt)
    console.stream = sys.stderr
    console.say(f"{program}: {message}")
    return _TROUBLE


def _outcome(flags: Flags, program: str) -> int:
    console, output = flags.console, None
    if flags.request:
        version = f"purepatch-gnu {__version__}, a stand-in for GNU patch 2.7.6"
        console.say(usage(program) if flags.request == "help" else version)
        return _APPLIED
    if flags.output == "-":
        console.stream = sys.stderr
    elif flags.output is not None:
        output = OutputFile(flags.output, 0o600, console)
        output.check()
    text = _read(flags.input, console)
    with Directory(flags) as directory:
        run, is_whole = Run(text, flags, directory), False
        try:
            run.apply()
            is_whole = True
        finally:
            # Written last, so that the output may be one of the files read.
            if output and (is_whole or not run.has_read_output):
                output.add(encode("".join(run.output)))
            elif flags.output == "-":
                _process.write(sys.stdout, "".join(run.output))
            console.stream = sys.stderr
            for warning in directory.warnings:
                console.say(f"{program}: {warning}")
    return _REJECTED if run.has_failed else _APPLIED


def _read(name: str, console: Console) -> str:
    if name in ("-", "") and not _process.is_input_piped():
        raise UsageError("no patch given: name a file with -i, or pipe one to standard input")
    try:
        return decode(_process.read_patch(name or "-"))
    except OSError as error:
        is_folder = os.path.isdir(name)
        what = "read error" if is_folder else f"Can't open patch file {console.quoted(name)}"
        raise Fatal(what, error) from None
