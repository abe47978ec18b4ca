"""The differences that are meant. Each is counted, and described in docs/gnu.md."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from .command_lines import TIME_FLAGS
from .trial import STARTING_TIME, Result, Trial


def _gives_up(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch stops at a file that it cannot back up, or fails an assertion. We go on."""
    stops = re.search(
        rb"Can't (reopen|get file attributes of) file|Assertion|write error", gnu.stderr
    )
    return bool(stops) and not _has_crashed(ours) and ours.stdout.startswith(gnu.stdout)


def _out_of_bounds(trial: Trial, gnu: Result, ours: Result) -> bool:
    """We refuse a name under `.git`, outside or below a file, where GNU patch takes it."""
    barred = "|".join([r"(\w+/)*(?i:\.git|\.\.)", *map(re.escape, trial.tree)])
    said = (ours.stdout + ours.stderr).decode(errors="replace")
    strays = {name for name in ours.tree if re.match(f"({barred})/", name)} - {*trial.tree}
    is_refused = re.search(f"Invalid file name ['\"]?({barred})/", said)
    return bool(is_refused) and ours.status == 1 and not strays


def _half_output(trial: Trial, gnu: Result, ours: Result) -> bool:
    """With `-o`, GNU patch has written some of the file whose patch turns out malformed."""
    if not gnu.status == ours.status == 2:
        return False
    if "--output=-" in trial.argv:
        return gnu.stdout.startswith(ours.stdout) and gnu.tree == ours.tree
    return (
        _changed(gnu, ours) == {"result"}
        and gnu.stdout == ours.stdout
        and (gnu.tree["result"][2].startswith(ours.tree["result"][2]))
    )


def _first_backup(trial: Trial, gnu: Result, ours: Result) -> bool:
    """When all of a file's second entry fails, GNU patch overwrites the backup. We keep it."""
    originals = {(STARTING_TIME, file.data) for file in trial.tree.values()} | {(None, b"")}
    return (
        replace(gnu, tree=ours.tree) == ours
        and gnu.status == 1
        and len(re.findall(rb"(?m)^\+\+\+ ", trial.patch)) > 1
        and all(
            name in gnu.tree
            and name in ours.tree
            and ours.tree[name][1:] in originals
            and (name not in trial.tree or re.search(r"\.orig$", name))
            for name in _changed(gnu, ours)
        )
    )


def _blank_date(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch reads a lone tab or carriage return after a name as today's date."""

    def timeless(result: Result) -> Result:
        tree = {name: (mode, None, content) for name, (mode, _, content) in result.tree.items()}
        return replace(
            result, tree=tree, stdout=re.sub(b"Not setting time.*\n", b"", result.stdout)
        )

    is_blank = re.search(rb"[-+*]{3} [^\t\n]*[\t\r]\n", trial.patch)
    return bool(is_blank and {*TIME_FLAGS} & {*trial.argv}) and timeless(gnu) == timeless(ours)


def _ed_script(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch hands a line such as `a` to `ed`. We find no patch there."""
    return b"ed FAILED" in gnu.stderr and not _has_crashed(ours) and ours.status != 0


def _crlf_context(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch takes a context diff with CRLF endings to be of the old style, for a while."""

    def plain(text: bytes) -> bytes:
        return re.sub(rb"\(Fascinating[^)]*\)\n| (\*{4}|-{4,5})(?=\n)", b"", text)

    def unstyled(result: Result) -> Result:
        tree = {
            name: (mode, time, plain(content) if name.endswith(".rej") else content)
            for name, (mode, time, content) in result.tree.items()
        }
        return replace(result, tree=tree, stdout=plain(result.stdout))

    if b" ****\r\n" not in trial.patch:
        return False
    gnu, ours = unstyled(gnu), unstyled(ours)
    return gnu == ours or _blank_date(trial, gnu, ours)


def _stray_directory(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch makes a file's directories before it knows whether it will write the file."""
    strays = _changed(gnu, ours)
    return _same_without(rb"Removed empty directory", gnu, ours) and all(
        name not in ours.tree and gnu.tree[name][0].startswith("d") for name in strays
    )


def _created_again(trial: Trial, gnu: Result, ours: Result) -> bool:
    """Forced to delete a missing file and then to create it, GNU patch ends by deleting it."""
    is_twice = re.search(rb"\+\+\+ /dev/null\n(@@.*\n|-.\n)+--- /dev/null", trial.patch)
    kept = _changed(gnu, ours)
    return (
        bool(is_twice)
        and ours.status == 1
        and _same_without(rb"Remov(ed|ing)", gnu, ours)
        and all(name not in trial.tree and name + ".rej" in gnu.tree for name in kept)
    )


def _same_without(message: bytes, gnu: Result, ours: Result) -> bool:
    said = {re.sub(rb"(?m)^%b .*\n" % message, b"", result.stdout) for result in (gnu, ours)}
    return gnu.status == ours.status and len(said) == 1


def _has_crashed(result: Result) -> bool:
    return result.status not in (0, 1, 2)


def _changed(gnu: Result, ours: Result) -> set[str]:
    return {name for name in {*gnu.tree, *ours.tree} if gnu.tree.get(name) != ours.tree.get(name)}


_KNOWN: dict[str, Callable[[Trial, Result, Result], bool]] = {
    "gives-up": _gives_up,
    "out-of-bounds": _out_of_bounds,
    "half-output": _half_output,
    "first-backup": _first_backup,
    "blank-date": _blank_date,
    "crlf-context": _crlf_context,
    "ed-script": _ed_script,
    "stray-directory": _stray_directory,
    "created-again": _created_again,
}


def known_difference(trial: Trial, gnu: Result, ours: Result) -> str | None:
    return next((name for name, fits in _KNOWN.items() if fits(trial, gnu, ours)), None)
