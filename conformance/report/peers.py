"""Who was run, and how one patcher, the report's subject, stands against the others."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from ..groups import by, grouped
from ..patchers.builtin import BUILTIN, OURS, OURS_GNU_MODE
from ..results import Row
from .tables import NOT_RUN, Count, Table
from .tally import Tally, in_common, median_ms, share, tallies, times

_MAIN_FORMATS = 4  # they come first, and hold nearly all of the cases


def is_built_in(row: Row) -> bool:
    # Before rows had `entered`, a command that took a built-in's name was told by its version.
    stated = row["patcher_version"] or "absent" in row
    return row["patcher"] in BUILTIN and bool(stated) and not row.get("entered")


def subjects(rows: Sequence[Row]) -> list[str]:
    """Whom the report is about: the patchers that the reader entered, or else the first named."""
    entered = dict.fromkeys(row["patcher"] for row in rows if not is_built_in(row))
    return [*entered] or [row["patcher"] for row in rows if "absent" not in row][:1]


def patchers(rows: Sequence[Row]) -> Table:
    table: Table = []
    for (name, version), row in {(r["patcher"], r["patcher_version"]): r for r in rows}.items():
        runs = "started for each case" if row["spawned"] else "stays loaded"
        call = BUILTIN[name].call if is_built_in(row) else ""
        if "absent" in row:
            runs, call = NOT_RUN, f"absent: {row['absent']}"
        table.append(
            {"patcher": name, "version": version or "not stated", "runs": runs, "called as": call}
        )
    return table


def absent(rows: Sequence[Row]) -> Table:
    why = {row["patcher"]: row["absent"] for row in rows if "absent" in row}
    return [{"patcher": name, "why": text} for name, text in why.items()]


def notes(rows: Sequence[Row]) -> list[str]:
    """What a reader must know of a built-in patcher to read its figures fairly."""
    names = dict.fromkeys(row["patcher"] for row in rows if is_built_in(row))
    return [f"{name}: {note}" for name in names if (note := BUILTIN[name].note)]


def never_ran(taken: Sequence[Row]) -> Table:
    """Each patcher that only ever crashed, with its last words: most often a mistyped command."""
    return [
        {"patcher": name, "said": rows[-1].get("message", "").strip().rpartition("\n")[2][:200]}
        for name, rows in by(taken, "patcher").items()
        if all(row["outcome"] == "crashed" for row in rows)
    ]


def headline(boards: Mapping[str, Sequence[Tally]], subject: str) -> Table:
    """For each main format, the subject and the best peer, on the cases both took."""
    table: Table = []
    for format, board in [*boards.items()][:_MAIN_FORMATS]:
        own = [tally for tally in board if tally.patcher == subject]
        best = [tally for tally in board if is_peer(tally.patcher, subject)][:1]
        if own and best:
            table += [
                {
                    "Format": format,
                    "Patcher": name,
                    "Edits made": share(tally.made, tally.solvable),
                    "Wrong results": share(tally.wrong, tally.cases),
                }
                for name, tally in tallies(
                    in_common([*own[0].rows, *best[0].rows]), "patcher"
                ).items()
            ]
    return table


def more_accurate(rows: Sequence[Row], subject: str) -> Table:
    """Each family with a case on which a peer alone was right, or the subject alone wrong."""
    beaten = [
        peer
        for own, peer in _pairs(rows, subject)
        if (peer["outcome"] == "right" != own["outcome"])
        or (own["outcome"] == "wrong" != peer["outcome"])
    ]
    own_rows = grouped(by(rows, "patcher")[subject], lambda row: (row["family"], row["group"]))
    table: Table = []
    for (family, group), part in grouped(beaten, lambda row: (row["family"], row["group"])).items():
        own, cases = Tally(own_rows[family, group]), len(by(part, "case"))
        filters = {"patcher": subject, "family": family, "group": group}
        winners = [f"{name} ({len(won)})" for name, won in by(part, "patcher").items()]
        table.append(
            {
                "family": family,
                "kind": group,
                "not right": Count(f"{own.cases - own.right} of {own.cases}", filters),
                "wrong": own.wrong,
                "a peer did better in": cases,
                "peers": ", ".join(winners),
            }
        )
    return table


def faster(rows: Sequence[Row], subject: str) -> Table:
    """Each peer with a lower median on the edits that both made."""
    made: dict[tuple[str, str], list[tuple[Row, Row]]] = {}
    for pair in _pairs(rows, subject):
        if all(row["outcome"] == "right" and row["applied"] and times([row]) for row in pair):
            made.setdefault((pair[1]["format"], pair[1]["patcher"]), []).append(pair)
    table: Table = []
    for (format, name), pairs in sorted(made.items()):
        own, peer = zip(*pairs, strict=True)
        if median(times(peer)) < median(times(own)):
            table.append(
                {"patcher": name, "format": format, "cases": len(pairs)}
                | {"the peer's ms": median_ms(peer), f"{subject} ms": median_ms(own)}
            )
    return table


def is_peer(name: str, subject: str) -> bool:
    """purepatch is no peer of itself in another mode."""
    return name != subject and {name, subject} != {OURS, OURS_GNU_MODE}


def _pairs(rows: Sequence[Row], subject: str) -> Iterator[tuple[Row, Row]]:
    own = {row["case"]: row for row in rows if row["patcher"] == subject}
    for row in rows:
        if row["case"] in own and is_peer(row["patcher"], subject):
            yield own[row["case"]], row
