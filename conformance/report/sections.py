"""What a report says, in order. The page and the Markdown show the same sections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from . import older, peers, rules, tables
from .run import Run

# These stand before everything else, so that no term is met before its meaning.
TERMS = {
    "solvable": "A case whose edit must be made.",
    "must-refuse": "A case whose edit must not be made.",
    "either": "A case that allows the edit or a refusal. It counts only if it goes wrong.",
    "wrong": "The patcher claimed success with any result but the expected bytes.",
    "refused": "It declined a solvable edit: it reported failure, and changed nothing.",
    "partial": "It reported failure, but wrote something.",
    "policy": "A case on which reasonable tools differ. These are scored apart.",
    "drift": "Lines have come or gone in the file since the edit was written, so it has moved.",
    "rot": "Lines that the edit quotes as context have since changed.",
    "fuzz": "Ignoring a hunk's outermost lines of context to make it fit, as GNU patch does.",
}
LEGEND = (
    "wrong: claimed success with other bytes. refused: declined a solvable edit. "
    "partial: failed, but wrote."
)
RANKING = "the share of solvable edits made less the share of wrong writes"


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: pd.DataFrame | None = None
    plot: str = ""
    level: int = 2
    notes: Sequence[str] = ()


def introduction(run: Run) -> list[str]:
    first, cases = run.rows[0], len({row["case"] for row in run.rows})
    machines = "; ".join(sorted({row["machine"] for row in run.rows}))
    text = [
        f"{cases:,} cases from {first['corpus_name']} (hash {first['corpus']}). "
        f"Run by harness {first['harness']} on {machines}."
    ]
    if first["corpus_name"].startswith(("the purepatch corpus", "the scenarios")):
        text.append(
            "These cases are purepatch's own, and generated: known edits, damaged in the ways "
            "that purepatch was built to handle, with some model-written ones. The shares "
            "reflect that mix, not how often each fault occurs in the field, and many "
            "families hold input that a peer never claimed to take."
        )
    return [*text, older.NOTE] if run.is_older else text


def of(run: Run) -> list[Section]:
    sections = _gate(run) if run.is_gate else []
    if run.rejected_calls:
        sections.append(rejected(run))
    if run.boards:
        about = (
            f"Ranked by {RANKING}. Shares are of the cases that a patcher takes; policy cases "
            "are left out."
        )
        if absent := ", ".join(peers.absent(run.rows)["patcher"]):
            about += f" Absent, and so not run: {absent}."
        sections.append(Section("Scores", about, plot="right-vs-wrong"))
        sections += [Section(n, table=tables.board(b), level=3) for n, b in run.boards.items()]
        for subject in run.subjects:
            sections += _about(subject, run.scored)
        about = (
            "The percentage right and, in red after it, the percentage wrong. A family has a line "
            "for each thing that its cases expect: to apply, to refuse, or either."
        )
        sections.append(Section("By family", about, plot="families"))
        sections += [Section(name, plot=f"families-{name}", level=3) for name in run.boards]
    if not run.policy.empty:
        sections.append(policy(run))
        for subject in run.subjects:
            sections += _policy_failures(subject, run.policy)
    if not run.unknown.empty:
        sections.append(unknown(run))
    if run.timed["patcher"].nunique() > 1:
        about = (
            "One application a case, reading and writing its files included. A spawned tool is "
            "timed from its start to its exit; a library is timed in its own process, once loaded."
        )
        sections.append(Section("Latency", about, plot="latency"))
    listed = peers.patchers(run.rows)
    return [*sections, Section("Patchers", table=listed, notes=peers.notes(run.rows))]


def rejected(run: Run) -> Section:
    about = (
        f"Of the {run.rejected_calls:,} calls that your tool rejected, how many would each patcher "
        "have saved, and how many would it have got wrong? Saved is the result of the model's "
        "successful retry; wrong is any other. A retry may be a different edit, so these calls "
        "count in no other score. Without a retry, a call that is applied cannot be judged."
    )
    table = tables.rejected_calls(run.rejected, run.rejected_calls)
    return Section("Rejected calls", about, table)


def unknown(run: Run) -> Section:
    about = "Calls that were logged with no result, so that nothing says what is right."
    return Section("Calls without a result", about, tables.unknown_calls(run.unknown))


def policy(run: Run) -> Section:
    about = (
        "Reasonable tools differ on these, such as whether to add a file over another. The answer "
        "expected is purepatch's policy. A tool that documents otherwise is not at fault, so "
        "these cases count in no other score."
    )
    table = tables.board(tables.ranked(tables.scores(run.policy, ["patcher"])), "policy")
    return Section("Policy cases", about, table.drop(columns=["not taken", "median ms", "runs"]))


def _policy_failures(subject: str, runs: pd.DataFrame) -> list[Section]:
    if runs.loc[runs["patcher"] == subject, "right"].all():
        return []
    table = peers.failing_families(runs, subject, "policy")
    return [Section(f"Policy cases that {subject} fails", table=table, level=3)]


def _gate(run: Run) -> list[Section]:
    breaches = rules.breaches(run.rows)
    broken, known = int(breaches["breaches"].sum()), int(run.checks["known"].sum())
    verdict = f"The gate FAILED, with {broken} breaches." if broken else "The gate passed."
    verdict += f" {known} failures are on the list of known ones." if known else ""
    table = rules.by_rule(run.checks)
    return [
        Section("Rules", verdict, table, notes=rules.standings(run.rows)),
        *([Section("Breaches", table=breaches, level=3)] if broken else []),
        Section("Counted, and never failed", table=rules.counted(run.checks), level=3),
        Section("Agreement by family", "Held, of checked.", rules.agreement(run.checks), level=3),
    ]


def _about(subject: str, runs: pd.DataFrame) -> list[Section]:
    if subject not in set(runs["patcher"]):
        return []
    failed = "Each family in which it fails a case, most wrong writes first, policy cases apart."
    sections = [Section(f"Where {subject} fails", failed, peers.failing_families(runs, subject))]
    if peers.has_peers(runs, subject):
        accurate = (
            f"Every family with a case on which a peer was right and {subject} was not, or on "
            f"which {subject} was wrong and the peer was not."
        )
        fast = "Every peer with a lower median, over the cases that both got right."
        sections += [
            Section(f"Where a peer beats {subject}"),
            Section("On results", accurate, peers.more_accurate(runs, subject), level=3),
            Section("On time", fast, peers.faster(runs, subject), level=3),
        ]
    return sections
