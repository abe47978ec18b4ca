"""Differences in the tree. Each rule says whether it explains what stands at one path."""

from __future__ import annotations

import re
from collections.abc import Callable
from posixpath import basename

from ..command_lines import TIME_FLAGS
from ..merges import is_merge
from ..trial import STARTING_TIME, Result, Trial
from .pair import Pair


def _half_output(pair: Pair, path: str) -> bool:
    """With `-o`, GNU patch has written some of the file whose patch turns out malformed."""
    gnu, ours = _contents(pair, path) or (b"", b"?")
    return path == "result" and pair.gnu.status == 2 and gnu != ours and gnu.startswith(ours)


def _joined_lines(pair: Pair, path: str) -> bool:
    """Merging after a line with no newline, GNU patch joins the two. We end the line."""
    trial, (gnu, ours) = pair.trial, _contents(pair, path) or (b"", b"")
    return (
        is_merge(trial)
        and (b"\n\\" in trial.patch or any(file.data[-1:] != b"\n" for file in trial.tree.values()))
        and gnu != ours
        and gnu.replace(b"\n", b"") == ours.replace(b"\n", b"")
    )


def has_blank_date(trial: Trial) -> bool:
    """GNU patch reads a lone tab, carriage return or remark after a name as today's date."""
    is_blank = re.search(rb"[-+*]{3} [^\t\n]*([\t\r]|\t\(.*\)\r?)\n", trial.patch)
    return bool(is_blank and {*TIME_FLAGS} & {*trial.argv})


def _blank_date(pair: Pair, path: str) -> bool:
    gnu, ours = _contents(pair, path) or (b"", b"?")
    return has_blank_date(pair.trial) and gnu == ours


def _dangling_backup(pair: Pair, path: str) -> bool:
    """With `--follow-symlinks`, GNU patch backs up a link to nowhere as an empty file."""
    gnu, ours = pair.gnu.tree.get(path), pair.ours.tree.get(path)
    is_there = gnu and ours and not gnu[2] and ours[0].startswith("l")
    return "--follow-symlinks" in pair.trial.argv and bool(is_there)


def _first_backup(pair: Pair, path: str) -> bool:
    """GNU patch may back a file up again for a later entry, when it is half patched."""
    names = [name for name in pair.backed_up(path) if pair.visits[name] > 1]
    if _is_unwritten(pair, pair.ours, path):  # it comes of removing the file once too often
        is_empty = path in pair.gnu.tree and not pair.gnu.tree[path][2]
        return any(is_empty or name not in pair.gnu.tree for name in names)
    return path in pair.gnu.tree and any(_holds(pair, path, name, after=2) for name in names)


def _skipped_backup(pair: Pair, path: str) -> bool:
    """Among several git entries, GNU patch may make no backup of a missing or unpatched file."""
    ours = pair.ours.tree.get(path)
    return (
        ours is not None
        and _is_unwritten(pair, pair.gnu, path)
        and (pair.gnu.status != 0 or not ours[2])
        and pair.trial.patch.count(b"diff --git") > 1
        and any(_holds(pair, path, name, after=1) for name in pair.backed_up(path))
    )


def _fewer_backups(pair: Pair, path: str) -> bool:
    """2.8 makes no backup of a missing file or one that it wrote, nor unasked with `--posix`."""
    if not (pair.is_2_8 and _is_unwritten(pair, pair.gnu, path)):
        return False
    missing = re.findall("Cannot stat file (.*), skipping backup", pair.story)
    if path in pair.ours.tree and not pair.ours.tree[path][2]:
        if any(name != path and basename(name) in basename(path) for name in missing):
            return True
    is_posix = "--posix" in pair.trial.argv
    return any(is_posix or pair.visits[name] > 1 for name in pair.backed_up(path))


def _submodule(pair: Pair, path: str) -> bool:
    """A new submodule becomes a file. 2.7.6 gives that no permissions, and 2.8 the usual."""
    gnu, ours = pair.gnu.tree.get(path), pair.ours.tree.get(path)
    is_bare = gnu and ours and gnu[1:] == ours[1:] and ours[0] == "-" * 10
    return pair.is_2_8 and bool(is_bare) and b" mode 160000" in pair.trial.patch


def _removed_late(pair: Pair, path: str) -> bool:
    """GNU patch may remove or empty what another entry wrote, or leave a missing file's folder."""
    gnu, ours = pair.gnu.tree.get(path), pair.ours.tree.get(path)
    if ours is None:
        missing = [name for name in pair.visits if name not in pair.trial.tree]
        return pair.may_remove_late and any(name.startswith(f"{path}/") for name in missing)
    return pair.visits[path] > 1 and (gnu is None or (not gnu[2] and bool(ours[2])))


def _is_unwritten(pair: Pair, result: Result, path: str) -> bool:
    """Whether the run left there what was there before, be it nothing or an older backup."""
    if old := pair.trial.tree.get(path):
        return path in result.tree and result.tree[path][1:] == (STARTING_TIME, old.data)
    return path not in result.tree


def _contents(pair: Pair, path: str) -> tuple[bytes, bytes] | None:
    """GNU patch's and ours, if both have a file there, of one mode."""
    gnu, ours = pair.gnu.tree.get(path), pair.ours.tree.get(path)
    return (gnu[2], ours[2]) if gnu and ours and gnu[0] == ours[0] else None


def _holds(pair: Pair, backup: str, name: str, after: int) -> bool:
    """Whether our backup has the original. Past that many entries, it may have a later version.

    That is so only without `-b`, when an entry that fits makes no backup.
    """
    file = pair.trial.tree.get(name)
    if backup not in pair.ours.tree:
        return False
    if pair.ours.tree[backup][2] == (file.data if file else b""):
        return True
    is_always_made = any(re.match("-b|--backup$", word) for word in pair.trial.argv)
    return pair.visits[name] > after and not is_always_made


RULES: dict[str, Callable[[Pair, str], bool]] = {
    "half-output": _half_output,
    "joined-lines": _joined_lines,
    "blank-date": _blank_date,
    "dangling-backup": _dangling_backup,
    "first-backup": _first_backup,
    "skipped-backup": _skipped_backup,
    "removed-late": _removed_late,
    "2.8-fewer-backups": _fewer_backups,
    "2.8-submodule": _submodule,
}


def explain(pair: Pair) -> set[str] | None:
    """A rule for each path that differs, if each has one."""
    names = set()
    for path in pair.changed:
        is_in_both = path in pair.gnu.tree and path in pair.ours.tree
        if not is_in_both and any(other.startswith(f"{path}/") for other in pair.changed):
            continue  # a directory that is there for the sake of another path
        if not (name := next((name for name, fits in RULES.items() if fits(pair, path)), None)):
            return None
        names.add(name)
    return names
