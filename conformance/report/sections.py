"""What a report says, in order. The page and the Markdown show the same sections."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..groups import by
from . import damage, older, peers, rules, tables, words
from .run import Run, by_format
from .tables import Table
from .tally import in_common, times


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: Table | None = None
    plot: str = ""
    level: int = 2
    notes: Sequence[str] = ()
    terms: Mapping[str, str] = field(default_factory=dict)  # explained ahead of their first use
    bullets: Sequence[damage.Bullet] = ()
    folded: bool = False  # detail, which the reader has to open


def introduction(run: Run) -> list[str]:
    first = run.rows[0]
    machines = "; ".join(sorted({row["machine"] for row in run.rows}))
    text = [words.WHAT_THIS_IS]
    if first["corpus_name"].startswith(("the purepatch corpus", "the scenarios")):
        text.append(words.OUR_OWN_CASES)
    ran = f" Run by harness {first['harness']} on {machines}." if machines else ""
    text.append(f"The corpus's hash is {first['corpus']}.{ran}")
    return [*text, older.NOTE] if run.is_older else text


def of(run: Run) -> list[Section]:
    sections = [Section("How a case is judged", terms=words.VERDICTS)]
    sections += _gate(run) if run.is_gate else []
    sections += [rejected(run)] if run.rejected else []
    if run.boards:
        about = words.SCORES
        if absent := ", ".join(str(line["patcher"]) for line in peers.absent(run.rows)):
            about += f" Absent, and so not run: {absent}."
        sections += [Section("Scores", about), *scores(run), *_what_goes_wrong(run)]
    for subject in run.subjects:
        sections += _about(subject, run)
    sections += _by_heading(run) if run.boards else []
    sections += [Section("Policy cases", words.POLICY), *policy(run)] if run.policy else []
    sections += [unknown(run)] if run.unknown else []
    if sum(bool(times(rows)) for rows in by(run.taken, "patcher").values()) > 1:
        sections.append(Section("Latency", words.LATENCY, plot="latency"))
    listed = peers.patchers(run.rows)
    return [*sections, Section("Patchers", table=listed, notes=peers.notes(run.rows))]


def scores(run: Run) -> list[Section]:
    return [
        Section(
            format,
            words.FORMATS.get(format, ""),
            tables.board(board, run.offered("scored", format), format),
            plot=f"scores-{format}" if len(board) > 1 and format in words.FORMATS else "",
            level=3,
        )
        for format, board in run.boards.items()
    ]


def policy(run: Run) -> list[Section]:
    sections = []
    for format, rows in by_format(run.policy).items():
        common = in_common(rows)
        counts = f"{len(by(common, 'case'))} of {run.offered('policy', format)}"
        about = f"The {counts} policy cases that every patcher below took."
        sections.append(Section(f"Policy cases: {format}", about, tables.policy(common), level=3))
    return sections


def rejected(run: Run) -> Section:
    calls = run.offered("rejected")
    about = words.REJECTED.format(calls=calls)
    return Section("Rejected calls", about, tables.rejected_calls(run.rejected, calls))


def unknown(run: Run) -> Section:
    about = "Calls that were logged with no result, so that nothing says what is right."
    return Section("Calls without a result", about, tables.unknown_calls(run.unknown))


def _what_goes_wrong(run: Run) -> list[Section]:
    sections = [Section("What each patcher gets wrong", words.GETS_WRONG, terms=words.EDITS)]
    patchers = by(run.scored, "patcher")
    for name in _subjects_first([*patchers], run):
        bullets = damage.of(patchers[name], run.families)
        praise = f"It is right in all {len(patchers[name]):,} scored cases that it took."
        folded = name not in run.subjects and len(patchers) > 5
        sections.append(
            Section(name, "" if bullets else praise, bullets=bullets, level=3, folded=folded)
        )
    return sections


def _about(subject: str, run: Run) -> list[Section]:
    judged = run.scored + run.policy
    patchers = by(judged, "patcher")
    if subject not in patchers:
        return []
    sections = [
        Section(f"Where {subject} fails", "The families with most wrong results are first.")
    ]
    for group, rows in by(patchers[subject], "group").items():
        table = tables.failing_families(rows, group)
        title = f"{group.capitalize()} cases that {subject} fails"
        sections.append(Section(title, table=table, level=3, folded=len(table) > 12))
    if any(peers.is_peer(name, subject) for name in patchers):
        accurate, fast = peers.more_accurate(judged, subject), peers.faster(judged, subject)
        about = words.BEATEN.format(subject=subject)
        sections += [
            Section(f"Where a peer beats {subject}"),
            Section("On results", about, accurate, level=3, folded=len(accurate) > 12),
            Section(
                "On time",
                "Every peer with a lower median on the edits that both made.",
                fast,
                level=3,
            ),
        ]
    return sections


def _by_heading(run: Run) -> list[Section]:
    sections = [Section("By kind of damage", words.BY_HEADING)]
    for format, rows in by_format(run.scored).items():
        names = _subjects_first([tally.patcher for tally in run.boards[format]], run)
        table = tables.matrix(rows, "heading", names, format=format)
        folded = len(sections) > 1
        sections.append(Section(f"{format}, by heading", table=table, level=3, folded=folded))
        table = tables.matrix(rows, "family", names, format=format)
        sections.append(Section(f"{format}, by family", table=table, level=3, folded=True))
    return sections


def _subjects_first(names: Sequence[str], run: Run) -> list[str]:
    return sorted(names, key=lambda name: name not in run.subjects)


def _gate(run: Run) -> list[Section]:
    breaches = rules.breaches(run.rows)
    known = sum(len(row.get("known", ())) for row in run.rows)
    verdict = "The gate FAILED." if breaches else "The gate passed."
    verdict += f" {known} failures are on the list of known ones." if known else ""
    return [
        Section("Rules", verdict, rules.by_rule(run.rows), notes=rules.standings(run.rows)),
        *([Section("Breaches", table=breaches, level=3)] if breaches else []),
        Section("Counted, and never failed", table=rules.counted(run.rows), level=3),
        Section("Agreement by heading", "Held, of checked.", rules.agreement(run.taken), level=3),
    ]
