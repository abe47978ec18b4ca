"""python -m conformance.field: runs patchers on real edits, and shows what they did."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from .. import corpus
from ..case import Case
from ..display import visible
from ..errors import HarnessError
from ..logs import clones
from ..patchers import builtin
from ..patchers.base import Patcher
from ..patchers.worker import Worker
from ..signals import Stopped
from . import labels, recipe, trial
from .trial import Row

_SHOWN = ("wrong", "labelled-wrong", "open", "broke", "refused", "changed", "unlabelled")


def main(argv: Sequence[str], sources: Sequence[recipe.Source] = recipe.SOURCES) -> int:
    args = _parser([source.name for source in sources]).parse_args(argv)
    try:
        named = args.source or ([] if args.corpus else [source.name for source in sources])
        _run(args, [source for source in sources if source.name in named])
    except (HarnessError, OSError, Stopped) as error:
        print(f"field: {visible(str(error))}", file=sys.stderr)
        return 2
    return 0


def _parser(sources: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m conformance.field", description=__doc__)
    option = parser.add_argument
    base, cache = clones.default_base(), clones.default_cache()
    option("--base", default=base, help="the address or folder that holds OWNER/NAME (%(default)s)")
    option("--cache", type=Path, default=cache, metavar="DIR", help="(%(default)s)")
    option("--source", action="append", choices=sources, help="only this source; repeatable")
    option("--corpus", type=Path, metavar="DIR", help="or a corpus that `import` wrote")
    option("--case", action="append", metavar="ID", help="only this case, shown; repeatable")
    option("--quick", action="store_true", help="only the accepted calls that peers are given")
    option("--patcher", action="append", metavar="NAME", help="a built-in one, or `all`")
    option("--worker", action="append", metavar="NAME=COMMAND", help="a JSON worker")
    option("--baseline", type=Path, metavar="FILE", help="earlier results of one patcher")
    option("--show", action="append", choices=_SHOWN, help="print these cases; repeatable")
    option("--jobs", type=int, default=os.cpu_count() or 1, metavar="N", help="(one a core)")
    option("--out", type=Path, default=Path("out/field"), metavar="DIR", help="(%(default)s)")
    option("--publish", type=Path, metavar="FILE", help="write the report there")
    option("--readme", type=Path, metavar="FILE", help="refresh the table in this file")
    return parser


def _run(args: argparse.Namespace, sources: list[recipe.Source]) -> None:
    loaded, missing = [], {}
    for source in sources:
        try:
            if not args.case or any(name.startswith(source.name) for name in args.case):
                loaded.append(recipe.load(source, args.base, args.cache))
        except HarnessError as error:
            missing[source.name] = str(error)
            print(visible(f"{source.name} is left out: {error}"), file=sys.stderr)
    found = corpus.load(args.corpus).cases if args.corpus else []
    found += [case for each in loaded for case in each.corpus.cases]
    cases = {case.id: case for case in found if case.id in (args.case or [case.id])}
    if args.quick:
        cases = {name: case for name, case in cases.items() if trial.is_sampled(case)}
    if not cases:
        raise HarnessError("there is no case to run")
    patchers = _patchers(args)
    args.cache.mkdir(parents=True, exist_ok=True)
    rows = trial.run(list(cases.values()), patchers, args.cache, args.jobs)
    labels.add_to(rows)
    if args.baseline:
        _compare(rows, args.baseline)
    for row in rows:
        if args.case or _traits(row).intersection(args.show or ()):
            print(visible(_shown(cases[row["case"]], row)))
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(_summary(rows))
    if not (args.publish or args.readme):
        return
    from . import report  # pandas takes a second to import

    if args.publish:
        report.write(args.publish, rows, loaded, missing, patchers)
    if args.readme and missing:
        print(f"{args.readme} is left as it is, since a source is missing", file=sys.stderr)
    elif args.readme:
        report.refresh_readme(args.readme, rows)


def _patchers(args: argparse.Namespace) -> list[Patcher]:
    names = args.patcher or ([] if args.worker else [builtin.OURS])
    if "all" in names:  # less the two that are only there for the gate
        names = [n for n in builtin.BUILTIN if n not in (builtin.OURS_GNU_MODE, builtin.GNU_FORCED)]
    patchers = [builtin.load(name) for name in names]
    for name, _, line in (worker.partition("=") for worker in args.worker or []):
        if not line or name in builtin.BUILTIN:
            raise HarnessError(f"--worker needs NAME=COMMAND, with a name of its own, not {name!r}")
        patchers.append(Worker.meet(name, ["/bin/sh", "-c", line]))
    return patchers


def _compare(rows: list[Row], baseline: Path) -> None:
    earlier = {row["case"]: row for row in map(json.loads, baseline.read_bytes().splitlines())}
    for row in rows:
        if (old := earlier.get(row["case"])) and old.get("key") != row.get("key"):
            row["was"] = old["verdict"]


def _traits(row: Row) -> set[str]:
    flags = {"broke": row.get("broke_syntax"), "changed": "was" in row}
    flags["unlabelled"] = row.get("unlabelled")
    traits = {row["verdict"], *(name for name, is_set in flags.items() if is_set)}
    is_cut_off = row["basis"] == "intent"  # so that it must be refused
    return traits - {"refused"} if is_cut_off else traits


def _shown(case: Case, row: Row) -> str:
    edit = case.edit
    text = f"{edit.path}\n<<<<\n{edit.old}\n====\n{edit.new}\n>>>>" if edit else case.patch.decode()
    notes = [row["verdict"], row.get("why"), row.get("broke_syntax") and "broke the syntax"]
    notes += [row.get("was") and f"was {row['was']}", *row["repairs"], row["code"], row.get("key")]
    title = f"##### {case.id} ({case.about}), {row['patcher']}: {'; '.join(filter(None, notes))}"
    return f"{title}\n{text}\n----- result\n{row.get('diff') or row['message']}\n"


def _summary(rows: list[Row]) -> str:
    columns = ["right", "fits", "open", "labelled-right", "labelled-wrong", "wrong", "broke"]
    columns += ["labelled-unclear", "refused"]
    groups: dict[tuple[str, str], Counter[str]] = {}
    for row in rows:
        group = groups.setdefault((row["patcher"], row["source"]), Counter())
        group.update(["cases", row["verdict"], *_traits(row) & {"broke"}])
    table = [
        [*key, *(count[name] for name in ("cases", *columns))] for key, count in groups.items()
    ]
    moves = Counter(f"{row['was']} -> {row['verdict']}" for row in rows if "was" in row)
    lines = [f"{count:6}  {move}" for move, count in sorted(moves.items())]
    lines.append(f"unlabelled: {len({row['key'] for row in rows if row.get('unlabelled')})}")
    return "\n".join([tabulate(sorted(table), ["patcher", "source", "cases", *columns]), *lines])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
