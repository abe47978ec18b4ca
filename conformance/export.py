"""A case as plain files, for someone who will debug with their own tools."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from . import corpus
from .case import Case, Tree
from .display import visible
from .errors import HarnessError
from .gate import RULES
from .groups import by, grouped
from .judge import input_of
from .results import Row
from .scratch import write_tree
from .verdict import Breach

_PARTS = ("before", "expected", "input", "README.txt", "corpus")
_BREACHES_A_FAMILY = 10


def save(case: Case, folder: Path) -> None:
    """It replaces an earlier export, unless someone has worked in that since."""
    for name in check_room(folder):
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
        else:
            (folder / name).unlink()
    corpus.write([case], folder / "corpus")
    for name, tree in _trees(case).items():
        (folder / name).mkdir()
        write_tree(tree, str(folder / name))
    for name, data in _files(case).items():
        (folder / name).write_bytes(data)


def clear_breaches(directory: Path) -> None:
    """Remove the folders of an earlier run, and nothing else."""
    for script in directory.glob("*/reproduce.sh"):
        shutil.rmtree(script.parent)


def save_breaches(
    breaches: Sequence[Breach], cases: Sequence[Case], rows: Sequence[Row], directory: Path
) -> dict[str, Path]:
    """A folder for each of a family's first few cases that broke the gate, by the case's id."""
    broken, their_rows = grouped(breaches, lambda breach: breach.case), by(rows, "case")
    families = grouped((case for case in cases if case.id in broken), lambda case: case.family)
    harness, folders = shlex.quote(str(Path(__file__).resolve().parent.parent)), {}
    for case in (case for part in families.values() for case in part[:_BREACHES_A_FAMILY]):
        folder = folders[case.id] = directory / case.id
        shutil.rmtree(folder, ignore_errors=True)
        save(case, folder)
        notes = [f"BROKEN, {b.rule}: {RULES[b.rule]}\n{b.why}" for b in broken[case.id]]
        notes += [
            f"{row['patcher']}: {row['outcome']}\n{row.get('message', '')}\n{row.get('actual', '')}"
            for row in their_rows[case.id]
        ]
        with (folder / "README.txt").open("a", encoding="utf-8") as readme:
            readme.writelines(visible(f"\n{note.strip()}\n") for note in notes)
        (script := folder / "reproduce.sh").write_text(
            '#!/bin/sh\nhere=$(cd "$(dirname "$0")" && pwd)\n'
            f"cd {harness} && exec {shlex.quote(sys.executable)} -m {__package__} "
            'gate --corpus "$here/corpus" --out "$here/rerun"\n'
        )
        script.chmod(0o755)
    return folders


def check_room(folder: Path) -> list[str]:
    """The parts of an untouched earlier export. Anything else in the way is an error."""
    present = [name for name in _PARTS if os.path.lexists(folder / name)]
    if present and not _is_untouched(folder):
        raise HarnessError(
            f"{folder / present[0]} is in the way, and is not an unchanged export: "
            "remove it, or give another --out"
        )
    return present


def _is_untouched(folder: Path) -> bool:
    try:
        (case,) = corpus.load(folder / "corpus").cases
    except (HarnessError, OSError, ValueError):
        return False
    written = {folder / name: data for name, data in _files(case).items()}
    for side, tree in _trees(case).items():
        written |= {folder / side / name: file.data for name, file in tree.items()}
    found = [*map(folder.joinpath, _files(case))]
    found += [path for side in _trees(case) for path in (folder / side).rglob("*")]
    return written == {
        path: os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()
        for path in found
        if path.is_symlink() or path.is_file()
    }


def _trees(case: Case) -> dict[str, Tree]:
    return {"before": case.before, "expected": case.before if case.after is None else case.after}


def _files(case: Case) -> dict[str, bytes]:
    if case.basis == "unjudged":
        verdict = "Nobody knows the right result: expected/ is what a refusal leaves."
    elif case.after is None:
        verdict = "It must be refused, so expected/ is the same as before/."
    else:
        verdict = "The result is expected/." + " A refusal is right too." * case.may_refuse
    notes = (
        f"{case.id} (format {case.format}). {case.about}".strip(),
        f"Apply `input` to before/, {'backwards' if case.reverse else 'forwards'}, "
        f"with fuzz {case.fuzz}. {verdict}",
        "To have a patcher judged on it: purepatch-conformance run --corpus corpus --command ...",
    )
    return {"input": input_of(case), "README.txt": visible("\n".join(notes) + "\n").encode()}
