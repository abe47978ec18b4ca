"""The real diff, git and GNU patch, each run once for a whole batch."""

from __future__ import annotations

import difflib
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..case import Case, Tree
from ..errors import HarnessError
from ..groups import grouped
from ..patchers import commands
from ..text import decoded, lines_of
from . import hunks

MODES = {"file": "100644", "executable": "100755", "symlink": "120000"}
_MOMENT = 1_700_000_000  # every file and commit has this time, so that output is stable
_INSTALL = {
    "diff": "`apt-get install diffutils` or `brew install diffutils`",
    "git": "`apt-get install git` or `brew install git`",
}


@dataclass(frozen=True)
class Request:
    tool: str  # "diff", "git" or "difflib"
    before: Tree
    after: Tree
    options: tuple[str, ...] = ("-U3",)


def run(argv: Sequence[str], cwd: Path | str, stdin: bytes = b"", worst: int = 0) -> bytes:
    """The output of a tool that has none of the user's settings."""
    env = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TZ": "UTC"}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    if not shutil.which(argv[0]):
        raise HarnessError(f"{argv[0]} is not on PATH: install it with {_INSTALL[argv[0]]}")
    done = subprocess.run(argv, cwd=cwd, input=stdin, env=env, capture_output=True)
    if not 0 <= done.returncode <= worst:
        raise HarnessError(
            f"`{' '.join(argv[:2])}` failed in {cwd}: {decoded(done.stderr).strip()}"
        )
    return done.stdout


def versions() -> list[str]:
    said = (run([tool, "--version"], ".") for tool in ("diff", "git", gnu_patch()))
    return [decoded(each).partition("\n")[0] for each in said]


def diffs(requests: Sequence[Request]) -> list[str]:
    groups = grouped(range(len(requests)), lambda n: (requests[n].tool, requests[n].options))
    made: dict[int, str] = {}
    for (tool, options), numbers in groups.items():
        differ = {"diff": _diff, "git": _git_diff, "difflib": _difflib}[tool]
        made |= zip(numbers, differ([requests[n] for n in numbers], options), strict=True)
    return [made[number] for number in range(len(requests))]


def mails(histories: Sequence[Sequence[Tree]]) -> list[str]:
    """For each history, `git format-patch` of the commits after its first."""
    with _repository(histories) as (home, commits):
        command = ["git", "format-patch", "--stdout", "--signature=2.39.5"]
        return [decoded(run([*command, f"{ids[0]}..{ids[-1]}"], home)) for ids in commits]


def gnu_results(cases: Sequence[Case]) -> list[bytes | None]:
    """What GNU patch makes of the one file of each case; None where a hunk fails."""
    groups: dict[tuple[int, bool], list[bytes]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        for number, case in enumerate(cases):
            (file,) = case.before.values()
            Path(home, str(number)).write_bytes(file.data)
            body = case.patch[case.patch.index(b"\n@@") :]
            groups[case.fuzz, case.reverse].append(b"--- %d\n+++ %d%s" % (number, number, body))
        command = [gnu_patch(), "--force", "--quiet", "--no-backup-if-mismatch"]
        for (fuzz, reverse), patches in groups.items():
            run([*command, f"--fuzz={fuzz}", *["-R"] * reverse], home, b"".join(patches), worst=1)
        paths = [Path(home, str(number)) for number in range(len(cases))]
        return [None if p.with_suffix(".rej").exists() else p.read_bytes() for p in paths]


def gnu_patch() -> str:
    return commands.gnu_patch("gnu-patch").argv[0]


def _difflib(requests: Sequence[Request], options: tuple[str, ...]) -> Iterator[str]:
    context = int(options[0].removeprefix("-U"))
    for request in requests:
        lines: list[str] = []
        for path in sorted({*request.before, *request.after}):
            files = request.before.get(path), request.after.get(path)
            old, new = (lines_of(decoded(file.data)) if file else [] for file in files)
            a, b = (f"{p}/{path}" if f else "/dev/null" for p, f in zip("ab", files, strict=True))
            lines += difflib.unified_diff(old, new, a, b, n=context)
        yield "".join(map(hunks.terminated, lines))


def _diff(requests: Sequence[Request], options: tuple[str, ...]) -> list[str]:
    # Creating directories is the slow part, so the files lie flat and get their names afterwards.
    names = [
        (number, path)
        for number, request in enumerate(requests)
        for path in sorted({*request.before, *request.after})
    ]
    with tempfile.TemporaryDirectory() as home:
        for side in "ab":
            os.mkdir(f"{home}/{side}")
            for slot, (number, path) in enumerate(names):
                request = requests[number]
                if file := (request.before if side == "a" else request.after).get(path):
                    with open(f"{home}/{side}/{slot:07}", "wb", buffering=0) as out:
                        out.write(file.data)
                    os.utime(out.name, (_MOMENT, _MOMENT))
        output = decoded(run(["diff", "-N", *options, "a", "b"], home, worst=1))
    made = [""] * len(requests)
    parts = re.split(r"(?m)^diff .* b/(\d+)\n", output)
    for name, diff in zip(parts[1::2], parts[2::2], strict=True):
        number, path = names[int(name)]
        made[number] += diff.replace(f"/{name}\t", f"/{path}\t", 2)
    return made


def _git_diff(requests: Sequence[Request], options: tuple[str, ...]) -> list[str]:
    with _repository([(request.before, request.after) for request in requests]) as (home, commits):
        asked = "".join(f"{ids[-1]}\n" for ids in commits).encode()
        command = ["git", "diff-tree", "--stdin", "--always", "--abbrev=7", "-p", *options]
        return re.split(r"(?m)^[0-9a-f]{40}\n", decoded(run(command, home, asked)))[1:]


@contextmanager
def _repository(histories: Sequence[Sequence[Tree]]) -> Iterator[tuple[str, list[list[str]]]]:
    """A bare repository with a line of commits for each history, and their ids."""
    stream = []
    for history in histories:
        stream.append(b"reset refs/heads/main\n")
        for tree in history:
            stream.append(
                b"commit refs/heads/main\nmark :1\n"
                b"committer Example <dev@example.invalid> %d +0000\n"
                b"data <<END\nTidy the names\n\n- shorter\n- clearer\nEND\ndeleteall\n" % _MOMENT
            )
            for path, file in tree.items():
                quoted = "".join(f"\\{byte:03o}" for byte in path.encode())
                entry = f'M {MODES[file.kind]} inline "{quoted}"\ndata {len(file.data)}\n'
                stream += [entry.encode(), file.data, b"\n"]
            stream.append(b"\nget-mark :1\n")
    with tempfile.TemporaryDirectory() as home:
        run(["git", "init", "--quiet", "--bare", "--template="], home)
        command = ["git", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"]
        ids = iter(decoded(run(command, home, b"".join(stream))).split())
        yield home, [[next(ids) for _ in history] for history in histories]
