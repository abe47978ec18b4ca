"""Who is timed, and in which environment."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from conformance import environments
from conformance.patchers.builtin import package_of
from conformance.patchers.commands import git_apply, gnu_patch

CHECKOUT = Path(__file__).resolve().parent.parent
OURS, BASELINE, FLOOR, RELEASED = "purepatch", "baseline", "floor", "first release"
AS_A_DIFF = ", as a diff"  # after a name: it is given the same edits as a unified diff
DURABLE, BARE = "with durable", "bare calls"  # ours too, and timed as peers to show what it costs
_RELEASE = "ed53e41"
_ON_DISK = ("apply_files", "TextEditor")


@dataclass(frozen=True)
class Contender:
    call: str  # a name that worker.prepare knows
    python: Path = Path(sys.executable)
    argv: tuple[str, ...] = ()
    import_from: tuple[Path, ...] = ()


def contender(name: str, call: str, format: str = "unified") -> Contender:
    """How `name` does the job for which purepatch makes `call`."""
    starts_up, on_disk = call in ("import", "command"), call in _ON_DISK
    if name == FLOOR and starts_up:
        return Contender("empty interpreter", _installed())
    if name == FLOOR:
        return Contender("copy and rename" if on_disk else "count")
    if name in (DURABLE, BARE):
        return Contender(name, import_from=(CHECKOUT,))
    if name == RELEASED:
        return Contender(call, import_from=(_released(),))
    if name == OURS and not starts_up:
        return Contender(call, import_from=(CHECKOUT,))
    if name == BASELINE and on_disk and format == "str-replace":
        return Contender("adapter", environments.peer_python("purepatch"), ("pypi-purepatch",))
    if name in (OURS, BASELINE):
        python = _installed() if name == OURS else environments.peer_python("purepatch")
        command = str(python.with_name("purepatch"))
        return Contender("apply_files" if on_disk else call, python, (command,))
    if name == "codex":
        return Contender("command", argv=(str(environments.codex()),))
    if name == "git apply":
        return Contender("command", argv=(*git_apply(name).argv, "--whitespace=nowarn"))
    if name == "GNU patch":
        argv = (gnu_patch(name).argv[0], "-p1", "--force", "--silent", "--no-backup-if-mismatch")
        if on_disk:
            return Contender("command", argv=argv)
        return Contender("filter", argv=(*argv, "--output=-"))
    python = environments.peer_python(package_of(name))
    return Contender("adapter", python, (name,)) if on_disk else Contender(name, python)


@cache
def _installed() -> Path:
    """The interpreter of a fresh environment with our package, installed as the baseline is."""
    home = Path(_kept().name)
    source, python = home / "source", home / "env" / "bin" / "python"
    # A copy, because a build in the checkout would pick up what earlier builds left there.
    skipped = shutil.ignore_patterns(".*", "build", "out", "*.egg-info", "__pycache__")
    shutil.copytree(CHECKOUT, source, ignore=skipped)
    subprocess.run([sys.executable, "-I", "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", source], check=True)
    return python


@cache
def _released() -> Path:
    """A directory with the engine of the first release, from the repository's history."""
    archive, home = Path(_kept().name, "release.tar"), Path(_kept().name, "release")
    argv = ["git", "archive", "--output", str(archive), _RELEASE, "purepatch"]
    if subprocess.run(argv, cwd=CHECKOUT, capture_output=True).returncode:
        raise environments.PeerAbsent(f"this clone lacks commit {_RELEASE}")
    shutil.unpack_archive(archive, home)
    return home


@cache
def _kept() -> tempfile.TemporaryDirectory[str]:
    """The cache keeps it alive until exit."""
    return tempfile.TemporaryDirectory()
