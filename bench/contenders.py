"""Who is timed, and in which environment."""

from __future__ import annotations

import subprocess
import sys
import sysconfig
import tempfile
import venv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from conformance import environments
from conformance.patchers.builtin import package_of
from conformance.patchers.commands import git_apply, gnu_patch

CHECKOUT = Path(__file__).resolve().parent.parent
OURS, BASELINE, FLOOR = "purepatch", "baseline", "floor"
BASE = "base"  # purepatch at the revision that --base names
AS_A_DIFF = ", as a diff"  # after a name: it is given the same edits as a bare unified diff
DURABLE, BARE = "with durable", "bare calls"  # ours too, and timed as peers to show what it costs
_ON_DISK = ("apply_files", "TextEditor")
_IN_A_NEW_PROCESS = ("import", "first call", "purepatch", "purepatch --batch")


@dataclass(frozen=True)
class Contender:
    call: str  # a name that worker.prepare knows
    python: Path = Path(sys.executable)
    argv: tuple[str, ...] = ()
    import_from: tuple[Path, ...] = ()


def contender(name: str, call: str, format: str = "unified") -> Contender:
    """How `name` does the job for which purepatch makes `call`."""
    on_disk = call in _ON_DISK
    if name == FLOOR and call in _IN_A_NEW_PROCESS:
        return Contender("empty interpreter", _bare_python())
    if name == FLOOR:
        return Contender("copy and rename" if on_disk else "count")
    if name in (DURABLE, BARE):
        return _engine(name, CHECKOUT)
    if name == OURS:
        return _engine(call, CHECKOUT)
    if name == BASELINE and on_disk and format == "str-replace":
        return Contender("adapter", environments.peer_python("purepatch"), ("pypi-purepatch",))
    if name == BASELINE:
        home = environments.peer_python("purepatch").parent.parent
        packages = sysconfig.get_path("purelib", "posix_prefix", {"base": str(home)})
        return _engine("apply_files" if on_disk else call, Path(packages), "purepatch.cli")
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


def at_revision(revision: str, call: str) -> Contender:
    return _engine(call, unpacked(revision))


@cache
def unpacked(revision: str) -> Path:
    """A directory with the engine of a git revision. A ValueError says why there is none."""
    home = Path(tempfile.mkdtemp(dir=_kept().name))
    archive = home / "engine.tar"
    argv = ["git", "archive", f"--output={archive}", "--end-of-options", revision, "purepatch"]
    if (done := subprocess.run(argv, cwd=CHECKOUT, capture_output=True, text=True)).returncode:
        raise ValueError(f"git has no engine at {revision!r}: {done.stderr.strip()}")
    subprocess.run(["tar", "-xf", archive], cwd=home, check=True)
    return home


def _engine(call: str, folder: Path, command: str = "purepatch._cli") -> Contender:
    """The package named purepatch in `folder`. `command` is the module of its command line."""
    return Contender(call, _bare_python(), (command,), (folder,))


@cache
def _bare_python() -> Path:
    """An interpreter with nothing installed, so that every engine starts from the same state."""
    home = Path(_kept().name, "environment")
    venv.create(home, symlinks=True)
    return home / "bin" / "python"


@cache
def _kept() -> tempfile.TemporaryDirectory[str]:
    """The cache keeps it alive until exit."""
    return tempfile.TemporaryDirectory()
