"""The checked-in list of the gate's known failures. Each must fail until it is taken off.

A case of the default run is listed by its name. Any other is listed by its content's hash, since
with another seed or tree, such as another Python's library, the same name is another case.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .case import Case
from .errors import HarnessError
from .gate import BROKEN, HELD, MISSED, RULES
from .results import Row
from .verdict import findings

SHIPPED = Path(__file__).with_name("known-failures.txt")
_HEADER = """\
# The gate's known failures, format 1: a rule, a family and a case on each line.
# Each must fail until it is taken off. `make known-failures` writes this list again.
"""
_HASH = "hash:"


class Entry(NamedTuple):
    rule: str
    family: str
    case: str


@dataclass
class KnownFailures:
    path: Path
    entries: set[Entry]
    by_name: bool = False  # these are the default run's cases
    by_family: bool = False  # these are drawn afresh, so a listed fault may show in any of them

    def mark(self, rows: Sequence[Row]) -> None:
        """Note on the rows which breaches are known, and which entries no longer fail."""
        families = {(entry.rule, entry.family) for entry in self.entries if self.by_family}
        failing: set[Entry] = set()
        for row in rows:
            for rule, result in row.get("checks", {}).items():
                if result in (BROKEN, MISSED):
                    failing.add(entry := self._entry(rule, row))
                    if entry in self.entries or (rule, row["family"]) in families:
                        row.setdefault("known", []).append(rule)
        for row in {row["case"]: row for row in reversed(rows)}.values():
            listed = self.entries.intersection(self._entry(rule, row) for rule in RULES)
            if listed:
                mended = sorted(entry.rule for entry in listed - failing)
                row["checks"]["still-fails"] = BROKEN if mended else HELD
                if mended:
                    why = f"no longer fails {', '.join(mended)}: take it off {self.path.name}"
                    row.setdefault("why", {})["still-fails"] = why

    def update(self, rows: Sequence[Row]) -> int:
        """List what fails in these rows, in place of what was listed for their cases."""
        by_case = {row["case"]: row for row in rows}
        run = {self._label(row) for row in rows}
        self.entries = {entry for entry in self.entries if entry.case not in run}
        self.entries |= {self._entry(found.rule, by_case[found.case]) for found in findings(rows)}
        lines = [" ".join(entry) + "\n" for entry in sorted(self.entries)]
        self.path.write_text(_HEADER + "".join(lines), encoding="utf-8")
        return len(lines)

    def _entry(self, rule: str, row: Row) -> Entry:
        return Entry(rule, row["family"], self._label(row))

    def _label(self, row: Row) -> str:
        return str(row["case"] if self.by_name else _HASH + row["case_hash"])


def for_run(args: Namespace, cases: Sequence[Case]) -> KnownFailures:
    """The list, as it bears on these cases. The harness's own is only for generated ones."""
    generated = not (args.corpus or args.from_git)
    path = args.known or SHIPPED
    if not (generated or args.known):
        if args.update_known:
            raise HarnessError("with --corpus or --from-git, --update-known needs --known FILE")
        return KnownFailures(path, set())
    entries = set() if args.update_known and not path.exists() else read(path)
    by_name = generated and not (args.seed or args.from_tree)
    narrowed = args.family or args.limit or args.case or args.shard != (1, 1)
    if by_name and not narrowed:
        if args.update_known:
            entries = set()
        named = {entry[1:] for entry in entries if not entry.case.startswith(_HASH)}
        if gone := named - {(case.family, case.id) for case in cases}:
            raise HarnessError(f"{path} lists {min(gone)[1]}, which is no case: take it off")
    return KnownFailures(path, entries, by_name, by_family=generated and not by_name)


def read(path: Path = SHIPPED) -> set[Entry]:
    entries = set()
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        match line.partition("#")[0].split():
            case []:
                pass
            case [rule, family, case] if rule in RULES:
                entries.add(Entry(rule, family, case))
            case _:
                raise HarnessError(f"{path}, line {number}: expected a rule, a family and a case")
    return entries
