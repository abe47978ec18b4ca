"""The command line: reads the arguments, and turns errors into messages."""

from __future__ import annotations

import argparse
import math
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import purepatch

from . import actions
from .display import visible
from .errors import HarnessError
from .patchers.base import ABILITIES, FORMATS
from .rerun import TIMEOUT
from .results import FAILURES
from .signals import Stopped, stoppable

_NAME = r"[A-Za-z0-9][\w.+ -]*"


def main(argv: Sequence[str]) -> int:
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help", "--version")):
        argv = ["gate", *argv]
    args = _parser().parse_args(argv)
    args.command_line = shlex.join(["purepatch-conformance", *argv])
    try:
        with stoppable():
            status: int = args.action(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (HarnessError, OSError) as error:
        print(f"purepatch-conformance: {visible(str(error))}", file=sys.stderr)
        return 2
    except Stopped as stop:
        print(f"purepatch-conformance: {visible(str(stop))}", file=sys.stderr)
        return stop.status
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="purepatch-conformance",
        description="Run scenarios through patchers and judge the bytes they write.",
        epilog="With no subcommand, runs the gate. Exit 0: done. 1: the gate, --fail-on "
        "or --baseline failed. 2: the run could not go ahead.",
    )
    parser.add_argument("--version", action="version", version=purepatch.__version__)
    subcommands = parser.add_subparsers(required=True, metavar="SUBCOMMAND")

    def add(name: str, action: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
        sub = subcommands.add_parser(name, help=action.__doc__, description=action.__doc__)
        sub.set_defaults(action=action)
        return sub

    run = add("run", actions.run)
    _add_patchers(run)
    option = run.add_argument
    option("--baseline", type=Path, metavar="FILE", help="earlier results: exit 1 on a regression")
    option("--save-baseline", type=Path, metavar="FILE", help="write a baseline, fit to commit")
    option(
        "--fail-on",
        choices=FAILURES,
        metavar="OUTCOME",
        help="exit 1 on this outcome or a worse one: wrong is the worst; then partial, crashed "
        "and timeout, which rank alike; then refused",
    )
    option("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML")
    _add_running(run, "out/run")

    gate = add("gate", actions.check)
    option = gate.add_argument
    option("--known", type=Path, metavar="FILE", help="the list of known failures (the harness's)")
    option("--update-known", action="store_true", help="rewrite that list for the cases run")
    _add_running(gate, "out/gate")

    listing = add("list", actions.explore)
    listing.add_argument("--patchers", action="store_true", help="list the built-in patchers")
    listing.set_defaults(case=None)
    _add_sources(listing)

    show = add("show", actions.show)
    _add_case(show)

    export = add("export", actions.take_home)
    _add_case(export)
    export.add_argument("--out", type=Path, metavar="DIR", help="(out/export/CASE)")

    shrink = add("shrink", actions.cut_down)
    _add_case(shrink)
    _add_patchers(shrink)
    option = shrink.add_argument
    option("--timeout", type=_seconds, default=TIMEOUT, metavar="SECONDS", help="for a try (10)")
    option("--budget", type=_seconds, default=120.0, metavar="SECONDS", help="for them all (120)")
    option("--out", type=Path, metavar="DIR", help="(out/shrink/CASE)")

    option = add("import", actions.import_logs).add_argument
    option("logs", nargs="+", type=Path, metavar="LOG", help="a file or a folder, gzipped or not")
    option("--out", type=Path, required=True, metavar="DIR", help="the corpus, with your source")
    option("--repo", type=Path, metavar="DIR", help="a git repository, for files that a log lacks")
    option("--base", metavar="COMMIT", help="the commit at which the sessions began")
    option("--tasks", type=Path, metavar="FILE", help="each prediction's repo and base_commit")
    option("--repos", metavar="ADDRESS", help="holds each task's OWNER/NAME (https://github.com)")

    option = add("report", actions.render).add_argument
    option("results", nargs="+", type=Path, metavar="FILE")
    option("--out", type=Path, default=Path("out/report"), metavar="DIR", help="(out/report)")
    option("--publish", type=Path, metavar="DIR", help="write only README.md and its plots, there")
    option("--readme", type=Path, metavar="FILE", help="refresh the headline table in this file")

    add("freeze", actions.freeze).add_argument("directory", type=Path, metavar="DIR")
    return parser


def _add_patchers(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("--patcher", action="append", metavar="NAME", help="a built-in patcher, or `all`")
    option(
        "--command",
        action="append",
        type=_command,
        metavar="NAME[:TAKES]=COMMAND",
        help="a shell command that applies standard input to the current directory; "
        f"TAKES is a comma-separated list from {', '.join(ABILITIES)} (default: unified)",
    )
    option("--worker", action="append", type=_worker, metavar="NAME=COMMAND", help="a JSON worker")
    option(
        "--mcp",
        action="append",
        type=_server,
        metavar="NAME[:TAKES]=COMMAND",
        help="an MCP server on standard streams, with an edit_file or apply_patch tool; {root} "
        "in COMMAND stands for the folder to edit; TAKES are formats (default: by its tools)",
    )


def _add_sources(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group().add_argument
    source("--corpus", type=Path, metavar="DIR", help="take the cases from this corpus")
    source("--from-tree", type=Path, metavar="DIR", help="generate them from this source tree")
    source("--from-git", type=Path, metavar="REPO", help="replay this repository's commits")
    option = parser.add_argument
    option("--drift", action="store_true", help="with --from-git: patch earlier versions of files")
    option("--damage", action="store_true", help="with --from-git: damage its commits' edits")
    option("--seed", type=int, metavar="N", help="generate them with this seed")
    option("--family", action="append", metavar="NAME", help="only this family; * is a wildcard")
    option("--limit", type=_count, metavar="N", help="at most N cases a family")
    option("--profile", choices=["strict"], help="only the cases whose input is well formed")


def _add_case(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", nargs=1, metavar="CASE")
    _add_sources(parser)


def _add_running(parser: argparse.ArgumentParser, out: str) -> None:
    _add_sources(parser)
    option = parser.add_argument
    option("--case", action="append", metavar="NAME", help="only this case; repeatable")
    option("--shard", type=_shard, default=(1, 1), metavar="I/N", help="the Ith of N parts")
    option("--jobs", type=_count, default=os.cpu_count() or 1, metavar="N", help="(one a core)")
    option("--timeout", type=_seconds, default=TIMEOUT, metavar="SECONDS", help="for a case (10)")
    option("--out", type=Path, default=Path(out), metavar="DIR", help=f"({out})")
    option("--no-page", action="store_true", help="write only results.jsonl there")


def _command(text: str) -> tuple[str, frozenset[str], str]:
    if not (found := re.fullmatch(rf"({_NAME})(?::([^=]*))?=(.*\S.*)", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f"expected NAME[:TAKES]=COMMAND, got {text!r}")
    takes = frozenset(word.strip() for word in (found[2] or "unified").split(","))
    if unknown := takes.difference(ABILITIES):
        raise argparse.ArgumentTypeError(f"{min(unknown)!r} is not one of {', '.join(ABILITIES)}")
    return found[1], takes if takes.intersection(FORMATS) else takes | {"unified"}, found[3]


def _server(text: str) -> tuple[str, frozenset[str], str]:
    name, takes, line = _command(text)
    if not text.startswith(f"{name}:"):
        return name, frozenset(), line
    if others := takes.difference(FORMATS):
        raise argparse.ArgumentTypeError(f"{min(others)!r} is not one of {', '.join(FORMATS)}")
    return name, takes, line


def _worker(text: str) -> tuple[str, str]:
    if not (found := re.fullmatch(rf"({_NAME})=(.*\S.*)", text, re.DOTALL)):
        raise argparse.ArgumentTypeError(f"expected NAME=COMMAND, got {text!r}")
    return found[1], found[2]


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"expected I/N with I from 1 to N, got {text!r}")
    return int(found[1]), int(found[2])


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number, 1 or more, got {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise argparse.ArgumentTypeError(f"expected seconds, above 0 and up to a day, got {text!r}")
    return seconds
