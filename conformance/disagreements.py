"""Saves a case that broke the gate as a folder that reproduces it with one command."""

from __future__ import annotations

import shlex
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from . import corpus
from .case import Case
from .display import visible
from .gate import RULES
from .judge import input_of
from .results import Row
from .scratch import write_tree
from .verdict import Breach

PER_FAMILY = 10


def clear(directory: Path) -> None:
    """Remove the folders of an earlier run, and nothing else."""
    for script in directory.glob("*/reproduce.sh"):
        shutil.rmtree(script.parent)


def save(
    breaches: Sequence[Breach], cases: Sequence[Case], rows: Sequence[Row], directory: Path
) -> dict[str, Path]:
    """A folder for each of a family's first few cases, by the id of the case."""
    broken: dict[str, list[Breach]] = defaultdict(list)
    for breach in breaches:
        broken[breach.case].append(breach)
    their_rows: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        their_rows[row["case"]].append(row)
    folders = {}
    saved: Counter[str] = Counter()
    for case in cases:
        if case.id in broken and saved[case.family] < PER_FAMILY:
            saved[case.family] += 1
            folders[case.id] = directory / case.id
            _save(case, broken[case.id], their_rows[case.id], folders[case.id].resolve())
    return folders


def _save(case: Case, breaches: list[Breach], rows: list[Row], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    corpus.write([case], folder / "corpus")
    (folder / "input").write_bytes(input_of(case))
    for name, tree in (("before", case.before), ("expected", case.after)):
        if tree is not None:
            (folder / name).mkdir()
            write_tree(tree, str(folder / name))

    notes = [f"{case.id}: {case.about}\nreverse: {case.reverse}, fuzz: {case.fuzz}"]
    notes += [f"BROKEN, {b.rule}: {RULES[b.rule]}\n{b.why}" for b in breaches]
    notes += [
        f"{row['patcher']}: {row['outcome']}\n{row.get('message', '')}\n{row.get('actual', '')}"
        for row in rows
    ]
    text = "\n\n".join(note.strip() for note in notes) + "\n"
    (folder / "README.txt").write_text(visible(text), encoding="utf-8")

    harness = shlex.quote(str(Path(__file__).resolve().parent.parent))
    script = folder / "reproduce.sh"
    script.write_text(
        '#!/bin/sh\nhere=$(cd "$(dirname "$0")" && pwd)\n'
        f"cd {harness} && exec {shlex.quote(sys.executable)} -m {__package__} "
        'gate --corpus "$here/corpus" --out "$here/rerun"\n'
    )
    script.chmod(0o755)
