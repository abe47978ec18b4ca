"""What each subcommand does. The docstrings are their help."""

from __future__ import annotations

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tabulate import tabulate

from . import (
    ci,
    corpus,
    export,
    gate,
    known_failures,
    logs,
    rerun,
    results,
    runner,
    shrink,
    verdict,
)
from .display import visible
from .errors import HarnessError
from .groups import grouped
from .logs import clones, importer, predictions
from .logs.repository import Origin, Repository
from .patchers import builtin
from .patchers.base import Patcher
from .patchers.commands import shell_command
from .patchers.mcp_server import McpServer
from .patchers.worker import Worker
from .report import Report, rules
from .results import Row
from .scenarios import FAMILIES
from .selection import Selection, select, shard

_LISTED = 20


def run(args: Namespace) -> int:
    """evaluate patchers on the corpus"""
    earlier = ci.earlier_results(args)
    rows = _run(args, runner.evaluate, select(args), _patchers(args))
    _record(args, rows)
    failing, sums = ci.conclude(args, rows, earlier)
    _print_some(failing)
    _print_some(sums)
    return 1 if failing else 0


def check(args: Namespace) -> int:
    """hold purepatch to GNU patch, git apply and the intended results (the default)"""
    panel = [builtin.load_for_gate(name) for name in gate.PANEL]
    selection = select(args, generate=True)
    known = known_failures.for_run(args, selection.cases)
    rows = _run(args, gate.examine, selection, panel)
    if args.update_known:
        print(f"{known.update(rows)} known failures are listed in {known.path}")
    known.mark(rows)
    breaches, directory = verdict.breaches(rows), args.out / "disagreements"
    if not args.corpus:  # which may be one of these very folders
        export.clear_breaches(directory)
    folders = export.save_breaches(breaches, selection.cases, rows, directory)
    _record(args, rows)
    if not breaches:
        listed = sum(len(row.get("known", ())) for row in rows)
        print(
            f"gate passed: {len({row['case'] for row in rows})} cases from {selection.name}"
            + (f", with {listed} known failures" if listed else "")
        )
        return 0
    lines = []
    for found in rules.breaches(rows):
        lines.append(
            "{rule}: {breaches} in {family}, first {first case}: {why:.200}".format(**found)
        )
        if folder := folders.get(str(found["first case"])):
            lines[-1] += f"\n    {folder / 'reproduce.sh'}"
    _print_some(lines)
    print(f"gate FAILED: {len(breaches)} breaches; {len(folders)} cases are saved in {directory}")
    return 1


def explore(args: Namespace) -> int:
    """list the families, or with --family their cases"""
    table: list[tuple[object, ...]]
    if args.patchers:
        headers = ["patcher", "called as"]
        table = [(name, entry.call) for name, entry in builtin.BUILTIN.items()]
    elif args.family:
        headers = ["case", "format", "basis", "expects"]
        table = [(case.id, case.format, case.basis, case.expects) for case in select(args).cases]
    else:
        headers = ["family", "cases", "formats", "about"]
        families = grouped(select(args).cases, lambda case: case.family)
        table = [
            (
                name,
                len(cases),
                ",".join(dict.fromkeys(case.format for case in cases)),
                FAMILIES[name].about if name in FAMILIES else logs.FAMILIES.get(name, ""),
            )
            for name, cases in families.items()
        ]
    print(tabulate([[visible(str(cell)) for cell in row] for row in table], headers))
    return 0


def show(args: Namespace) -> int:
    """print one case: its files, its input and the result expected"""
    (case,) = select(args).cases
    print(visible(f"{case.id} (family {case.family}, format {case.format}, basis {case.basis})"))
    print((shown := results.describe(case))["about"])
    for title, text in results.titled(shown):
        print(f"\n##### {title}\n{text}".removesuffix("\n"))
    return 0


def take_home(args: Namespace) -> int:
    """write one case as plain files: before/, input and expected/"""
    (case,) = select(args).cases
    folder = args.out or Path("out/export", case.id)
    export.save(case, folder)
    print(visible(f"exported: {folder}"))
    return 0


def cut_down(args: Namespace) -> int:
    """cut a case down while one patcher still fails on it in the same way"""
    (case,) = select(args).cases
    folder = args.out or Path("out/shrink", case.id)
    export.check_room(folder)
    patchers = _patchers(args)
    if len(patchers) != 1:
        raise HarnessError("shrink needs one patcher: give --command, --worker or --patcher once")
    with closing(patchers[0]):
        shrink.into(folder, case, patchers[0], args.timeout, args.budget)
    return 0


def import_logs(args: Namespace) -> int:
    """turn agents' logs into a corpus, which will hold your source"""
    if args.base and not args.repo:
        raise HarnessError("--base needs --repo")
    repository = Repository(args.repo, args.base) if args.repo else None
    origin = Origin(repository)
    if args.tasks:
        copies = clones.Clones(args.repos or clones.default_base(), clones.default_cache())
        origin = predictions.origin_of_tasks(args.tasks, repository, copies)
    print(importer.import_logs(args.logs, args.out, origin))
    return 0


def render(args: Namespace) -> int:
    """render one or several result files again"""
    report = Report(results.read(args.results))
    if args.publish:
        print(f"report: {report.publish(args.publish)}")
    else:
        print(f"{report.summary()}\n\nreport: {report.write(args.out)}")
    if args.readme:
        report.refresh_headline(args.readme)
    return 0


def freeze(args: Namespace) -> int:
    """generate the shared corpus again, into a directory"""
    corpus.freeze(args.directory)
    frozen = corpus.load(args.directory)
    print(f"{len(frozen.cases)} cases in {args.directory}, hash {frozen.hash}")
    return 0


def _patchers(args: Namespace) -> list[Patcher]:
    names, commands, workers = args.patcher or [], args.command or [], args.worker or []
    servers = args.mcp or []
    if "all" in names:
        names = [*builtin.BUILTIN, *(name for name in names if name != "all")]
    elif not (names or commands or workers or servers):
        names = [builtin.OURS, builtin.GNU, builtin.GIT]
    names = list(dict.fromkeys(names))
    uses = Counter([*names, *(given[0] for given in (*commands, *workers, *servers))])
    if twice := [name for name, count in uses.items() if count > 1]:
        raise HarnessError(f"two patchers are named {twice[0]!r}")
    return [
        *map(builtin.load, names),
        *(shell_command(*command) for command in commands),
        *(Worker.meet(name, ["/bin/sh", "-c", line]) for name, line in workers),
        *(McpServer(name, takes=takes, line=line).meet() for name, takes, line in servers),
    ]


def _run(
    args: Namespace, examine: runner.Examine, selection: Selection, patchers: Sequence[Patcher]
) -> list[Row]:
    args.out.mkdir(parents=True, exist_ok=True)
    cases = shard(selection.cases, *args.shard)

    def stamped(rows: list[Row]) -> list[Row]:
        extent = selection.extent | {"command": args.command_line}
        results.stamp(rows, selection.hash, selection.name, **extent)
        rerun.note(rows, args)
        return rows

    try:
        return stamped(runner.run(examine, cases, patchers, args.jobs, args.timeout))
    except runner.Stopped as stop:
        if stop.finished:
            path = args.out / "results.jsonl"
            results.write(stamped([row for rows in stop.finished for row in rows]), path)
            stop.args = (f"{stop}; {len(stop.finished)} of {len(cases)} cases are kept in {path}",)
        raise


def _record(args: Namespace, rows: list[Row]) -> None:
    results.write(rows, args.out / "results.jsonl")
    report = Report(rows)
    print(report.summary(), end="\n\n", flush=True)
    if args.no_page:
        print(f"results: {args.out / 'results.jsonl'}")
    else:
        print(f"report: {report.write(args.out)}")


def _print_some(lines: Sequence[str]) -> None:
    for line in lines[:_LISTED]:
        print(visible(line))
    if len(lines) > _LISTED:
        print(f"... and {len(lines) - _LISTED} more")
