"""Decides whether a run fails someone's CI, and writes the files that CI keeps."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from . import baseline, junit, results
from .errors import HarnessError
from .groups import by
from .report.tally import group_of
from .results import Row


def earlier_results(args: Namespace) -> list[Row] | None:
    """Read before the run, so that a bad baseline costs no time."""
    if not args.baseline:
        return None
    written = filter(None, (args.out, args.out / "results.jsonl", args.save_baseline, args.junit))
    if args.baseline.resolve() in [path.resolve() for path in written]:
        raise HarnessError(f"this run would overwrite {args.baseline}: have it write elsewhere")
    return results.read([args.baseline])


def conclude(
    args: Namespace, rows: Sequence[Row], earlier: Sequence[Row] | None
) -> tuple[list[str], list[str]]:
    """A line for each result that fails the run, and a line that sums up each check."""
    failing: dict[tuple[str, str], str] = {}
    sums = []
    if args.fail_on:
        judged = _judged(rows)
        bad = _as_bad_as(args.fail_on, judged)
        if not bad:
            _refuse_idle(judged)
        failing |= {_pair(row): f"is {row['outcome']}" for row in bad}
        sums.append(f"--fail-on {args.fail_on}: {len(bad)} of {len(judged)} results fail")
    if earlier is not None:
        worse, summary = baseline.regressions(earlier, rows)
        failing |= {_pair(row): f"was {row['was']}, is {row['outcome']}" for row in worse}
        sums.append(summary)
    if args.save_baseline:
        baseline.save(rows, args.save_baseline)
    if args.junit:
        every_fault = map(_pair, _as_bad_as("refused", _scored(rows)))
        junit.write(rows, failing if sums else set(every_fault), args.junit)
    return [f"{patcher}: {case} {why}" for (patcher, case), why in failing.items()], sums


def _judged(rows: Sequence[Row]) -> list[Row]:
    """A peer that is run beside the user's own patchers is there only to compare with."""
    own = [row for row in rows if row.get("entered")] or rows
    for name, part in by(own, "patcher").items():
        if all(row["outcome"] == "crashed" for row in _scored(part)):
            raise HarnessError(f"--fail-on has nothing to judge: {name} finished no scored case")
    return _scored(own)


def _refuse_idle(rows: Sequence[Row]) -> None:
    """A command that cannot start seems to refuse every edit, and so is never wrong."""
    for name, part in by([row for row in rows if row.get("expects") == "apply"], "patcher").items():
        if all(row["outcome"] in ("refused", "crashed") for row in part):
            said = part[0].get("message", "").strip()
            raise HarnessError(
                f"--fail-on has nothing to judge: {name} made no edit, and said {said!r}"
            )


def _scored(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if group_of(row) == "scored" and row["outcome"] != "unsupported"]


def _as_bad_as(outcome: str, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if baseline.RANK[row["outcome"]] <= baseline.RANK[outcome]]


def _pair(row: Row) -> tuple[str, str]:
    return row["patcher"], row["case"]
