"""The differences that are meant. Each is counted, and described in docs/gnu.md."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from .command_lines import TIME_FLAGS
from .merges import is_merge
from .trial import STARTING_TIME, Result, Trial


def _gives_up(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch stops at a file that it cannot back up, or fails an assertion. We go on."""
    stops = re.search(
        rb"Can't (reopen|get file attributes of) file|Assertion|write error", gnu.stderr
    )
    return (
        bool(stops or _has_crashed(gnu))
        and not _has_crashed(ours)
        and ours.stdout.startswith(gnu.stdout)
    )


def _out_of_bounds(trial: Trial, gnu: Result, ours: Result) -> bool:
    """We refuse a name under `.git`, outside or below a file, where GNU patch takes it."""
    files = {*trial.tree, *(name for name, (mode, _, _) in ours.tree.items() if mode[0] == "-")}
    barred = "|".join([r"(\w+/)*(?i:\.git|\.\.)", *map(re.escape, files)])
    said = (ours.stdout + ours.stderr).decode(errors="replace")
    made = {name for name in ours.tree if name.strip("./")} - {*trial.tree}
    strays = {name for name in made if re.match(f"({barred})/", name)}
    is_refused = re.search(f"Invalid file name ['\"]?({barred})/", said)
    return bool(is_refused) and ours.status == 1 and not strays


def _half_output(trial: Trial, gnu: Result, ours: Result) -> bool:
    """With `-o`, GNU patch has written some of the file whose patch turns out malformed."""
    if not gnu.status == ours.status == 2 or gnu.stderr != ours.stderr:
        return False
    if "--output=-" in trial.argv:
        return gnu.stdout.startswith(ours.stdout) and gnu.tree == ours.tree
    return (
        _changed(gnu, ours) == {"result"}
        and gnu.stdout == ours.stdout
        and (gnu.tree["result"][2].startswith(ours.tree["result"][2]))
    )


def _emptied_input(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch first empties the file that `-o` names, though it is the one to be patched."""
    named = re.findall(r"(?:^| )(?:-o ?|--o\w*[ =])(\S+)", " ".join(trial.argv))
    return any(
        _changed(gnu, ours) <= {name, f"{name}.rej", f"{name}.orig"}
        and not gnu.tree[name][2]
        and ours.tree[name][2]
        for name in named
        if name in trial.tree and name in gnu.tree and name in ours.tree
    )


def _first_backup(trial: Trial, gnu: Result, ours: Result) -> bool:
    """When a file's second entry fails or renames it, GNU patch backs it up half patched."""
    originals = {(STARTING_TIME, file.data) for file in trial.tree.values()}

    def is_original(name: str) -> bool:
        was_missing = name.removesuffix(".orig") not in trial.tree
        return ours.tree[name][1:] in originals | ({(None, b"")} if was_missing else set())

    def is_spoiled(name: str) -> bool:
        if name not in ours.tree:  # a further numbered one
            return name not in trial.tree and bool(re.search(r"\.~[2-9]~$", name))
        return is_original(name) and (name not in trial.tree or name.endswith(".orig"))

    parts = re.findall(rb"(?m)^[ \tX]*(?:@@ -|\*{8}|[0-9]+[acd]|(?:rename|copy) to)", trial.patch)
    return (
        replace(gnu, tree=ours.tree) == ours
        and (gnu.status == 1 or b"\nrename to" in trial.patch)
        and len(parts) > 1
        and all(name in gnu.tree and is_spoiled(name) for name in _changed(gnu, ours))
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
    is_script = b"ed FAILED" in gnu.stderr or b"like an ed script" in gnu.stdout
    inputs = [trial.patch, *(trial.tree[name].data for name in trial.argv if name in trial.tree)]
    has_command = re.search(rb"(?m)^[ \tX]*[0-9,]*[acdi]\r?$", b"\n".join(inputs))
    # Its last message is about a section that has no file, or none that can be patched.
    lost = re.findall(rb"(?:\|.*\n)+-{26}\n(?:File|No file) to|File \S+ is not a reg", gnu.stdout)
    is_extra = lost and lost[-1] not in ours.stdout and not re.search(rb"\|@@|\+\+\+", lost[-1])
    is_garbage = b"Only garbage" in ours.stderr and b"Only garbage" not in gnu.stderr
    is_remark = _same_without(rb"\(Stripping", gnu, ours)  # by the command's line ending
    is_harmless = has_command and (is_extra or is_garbage or is_remark) and gnu.tree == ours.tree
    return bool(is_script or is_harmless) and not _has_crashed(ours)


def _usage_cause(trial: Trial, gnu: Result, ours: Result) -> bool:
    """For some bad arguments GNU patch only points to `--help`. We name the cause first."""
    cause, _, rest = ours.stderr.partition(b"\n")
    return cause.startswith(b"patch: invalid argument") and replace(ours, stderr=rest) == gnu


def _joined_lines(trial: Trial, gnu: Result, ours: Result) -> bool:
    """Merging after a line with no newline, GNU patch joins the two. We end the line."""
    names = _changed(gnu, ours)
    return (
        is_merge(trial)
        and replace(gnu, tree=ours.tree) == ours
        and (b"\n\\" in trial.patch or any(file.data[-1:] != b"\n" for file in trial.tree.values()))
        and all(name in gnu.tree and name in ours.tree for name in names)
        and all(
            gnu.tree[name][2].replace(b"\n", b"") == ours.tree[name][2].replace(b"\n", b"")
            for name in names
        )
    )


def _misordered_merge(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch merges a hunk among lines that it has passed, or part of one. We reject it."""
    ranges = [
        (int(first), int(first) + int(count))
        for first, count in re.findall(rb"(?m)^@@ -(\d+),(\d+)", trial.patch)
    ]
    overlaps = any(start < end for (_, end), (start, _) in pairwise(ranges))
    return is_merge(trial) and not _has_crashed(ours) and (overlaps or b"misordered" in ours.stdout)


def _before_the_top(trial: Trial, gnu: Result, ours: Result) -> bool:
    """With `-l`, GNU patch matches a hunk's blank lines to lines outside the file."""
    failed_there = re.search(
        rb"misordered.*\n(Hunk #\d+ FAILED at (-\d+|0)|\d+ out of)", gnu.stdout
    )
    is_blank = re.search(rb"(?m)^@@ .*\n(\+.*\n|[- ]?\r?\n)+(?![-+ ]\S)", trial.patch)
    return (
        _is_loose(trial)
        and bool(failed_there or (is_blank and b"misordered" in gnu.stdout + ours.stdout))
        and not _has_crashed(ours)
    )


def _skipped_backup(trial: Trial, gnu: Result, ours: Result) -> bool:
    """Among several git entries, GNU patch may make no backup of a missing or unpatched file."""
    originals = {b"", *(file.data for file in trial.tree.values())}

    def is_skipped(name: str) -> bool:
        if not (name in ours.tree and _is_backup(name) and ours.tree[name][2] in originals):
            return False
        is_called_for = gnu.status == 1 or not ours.tree[name][2]
        if name not in gnu.tree:
            return is_called_for
        return is_called_for and name in trial.tree and gnu.tree[name][1] == STARTING_TIME

    return (
        replace(gnu, tree=ours.tree) == ours
        and trial.patch.count(b"diff --git") > 1
        and all(map(is_skipped, _changed(gnu, ours)))
    )


def _missing_source(trial: Trial, gnu: Result, ours: Result) -> bool:
    """Git entries that rename or twice patch a file that was missing: GNU patch loses its lines."""
    return (
        replace(gnu, tree=ours.tree) == ours
        and b"diff --git" in trial.patch
        and (b"\nrename to" in trial.patch or "missing" in trial.argv)
        and all(
            (name not in trial.tree or b"(already renamed" in gnu.stdout)
            and name in ours.tree
            and (name not in gnu.tree or not gnu.tree[name][2])
            for name in _changed(gnu, ours)
        )
    )


def _bare_deletion(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch cannot read a deletion as `diff -C0` writes it."""
    is_there = re.search(rb"- .*\n(\\.*\n|\r?\n)?[ \tX]*--[^0-9\n]*[0-9]+(?![0-9,])", trial.patch)
    return bool(is_there) and b"line numbers mangled" in gnu.stderr and not _has_crashed(ours)


def _after_applied(trial: Trial, gnu: Result, ours: Result) -> bool:
    """In the diff3 style, GNU patch loses its place after a change that is already applied."""
    goes_on = re.search(rb"already applied at [-0-9]+(,|\.\nHunk)", gnu.stdout)
    return "--merge=diff3" in trial.argv and bool(goes_on) and not _has_crashed(ours)


def _no_range(trial: Trial, gnu: Result, ours: Result) -> bool:
    """In a context hunk with no first range, GNU patch reads on with the last hunk's count."""
    is_bare = re.search(rb"\*{8}.*\n(?![ \tX]*\*\*\* )", trial.patch)
    return bool(is_bare) and ours.status == 2 and replace(gnu, stderr=ours.stderr) == ours


def _repeated_warning(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch may warn only once of a dangerous name that two entries have."""
    warning = b"Ignoring potentially dangerous"
    is_same = gnu.tree == ours.tree and _same_without(warning, gnu, ours)
    return is_same and 0 < gnu.stdout.count(warning) < ours.stdout.count(warning)


def _late_newline(trial: Trial, gnu: Result, ours: Result) -> bool:
    """With `-o -`, GNU patch ends a question's line after the fatal error that follows it."""
    moved = re.sub(rb"(\[n\] )(patch: .*\n)\n", rb"\1\n\2", gnu.stderr)
    return replace(gnu, stderr=moved) == ours


def _is_backup(name: str) -> bool:
    return bool(re.search(r"(\.orig|\.old|\.bak|\.fix|~)$|(^|/)(\.?old\b|_|\.pc\b|x\b)", name))


def _stray_directory(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch makes a file's directories before it knows whether it will write the file."""
    strays = _changed(gnu, ours)
    if "-p0" in trial.argv and b"diff --git" in trial.patch:  # a stray `b` wins over `a`
        here, there = (
            re.sub(rb"(?m)(^patching [a-z ]+ '?)b/", rb"\1a/", x.stdout) for x in (gnu, ours)
        )
        if gnu.stdout != ours.stdout and here == there and gnu.status == ours.status:
            return all(re.match("[ab](/|$)", name) for name in strays)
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
        and all(
            name not in {*trial.tree, *gnu.tree} and name.encode() in trial.patch for name in kept
        )
    )


def _created_over(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch creates a file that an earlier entry has yet to write, and then overwrites it."""
    written = re.findall(rb"(?m)^patching file (.+?)(?: \((?:renamed|copied) from.*)?$", gnu.stdout)
    twice = [name for name in written if written.count(name) > 1]
    return (
        b"file mode" in trial.patch
        and ours.status == 1
        and ours.stdout.count(b"FAILED at 1.") > gnu.stdout.count(b"FAILED at 1.")
        and any(
            all(name.strip(b"'").decode() in each for each in _changed(gnu, ours)) for name in twice
        )
    )


def _dangling_backup(trial: Trial, gnu: Result, ours: Result) -> bool:
    """With `--follow-symlinks`, GNU patch backs up a link to nowhere as an empty file."""
    return (
        "--follow-symlinks" in trial.argv
        and replace(gnu, tree=ours.tree) == ours
        and all(
            name in gnu.tree and not gnu.tree[name][2] and ours.tree.get(name, "-")[0][0] == "l"
            for name in _changed(gnu, ours)
        )
    )


def _reject_marks(trial: Trial, gnu: Result, ours: Result) -> bool:
    """In the rejects of a context hunk, GNU patch turns a mark that is on the wrong side."""

    def unmarked(result: Result) -> Result:
        tree = {
            name: (mode, time, re.sub(rb"(?m)^\+ ", b"- ", data) if b"*" * 15 in data else data)
            for name, (mode, time, data) in result.tree.items()
        }
        return replace(result, tree=tree)

    is_misplaced = re.search(
        rb"(?m)^\*\*\* \d.*\n(?:(?!---).*\n)*\+|^--- \d.*\n(?:(?!\*).*\n)*-(?!--)", trial.patch
    )
    return bool(is_misplaced) and unmarked(gnu) == unmarked(ours)


def _idle_hunk(trial: Trial, gnu: Result, ours: Result) -> bool:
    """GNU patch lets fuzz ignore every line of a context hunk that marks none as changed."""
    is_there = re.search(rb"\*{4}\r?\n( .*\n)+--- \d.*\n( .*\n)+(?![-+! ])", trial.patch)
    return bool(is_there) and b"FAILED" in ours.stdout and b"with fuzz" in gnu.stdout


def _loose_blank(trial: Trial, gnu: Result, ours: Result) -> bool:
    """With `-l`, GNU patch garbles a line of a context diff that has only its mark."""
    is_there = b"*" * 15 in trial.patch and re.search(rb"(?m)^[-+! ]\r?$", trial.patch)

    def patched(result: Result) -> list[bytes]:
        return [
            result.tree[name][2].replace(b"\0", b"") for name in trial.tree if name in result.tree
        ]

    is_no_worse = gnu.status > ours.status or patched(gnu) == patched(ours)
    return _is_loose(trial) and bool(is_there) and is_no_worse and not _has_crashed(ours)


def _is_loose(trial: Trial) -> bool:
    return not {"-l", "--ignore-whitespace"}.isdisjoint(trial.argv)


def _same_without(message: bytes, gnu: Result, ours: Result) -> bool:
    said = {re.sub(rb"(?m)^%b .*\n" % message, b"", result.stdout) for result in (gnu, ours)}
    return (gnu.status, gnu.stderr) == (ours.status, ours.stderr) and len(said) == 1


def _has_crashed(result: Result) -> bool:
    return result.status not in (0, 1, 2)


def _changed(gnu: Result, ours: Result) -> set[str]:
    return {name for name in {*gnu.tree, *ours.tree} if gnu.tree.get(name) != ours.tree.get(name)}


_KNOWN: dict[str, Callable[[Trial, Result, Result], bool]] = {
    "gives-up": _gives_up,
    "out-of-bounds": _out_of_bounds,
    "half-output": _half_output,
    "emptied-input": _emptied_input,
    "first-backup": _first_backup,
    "blank-date": _blank_date,
    "misordered-merge": _misordered_merge,
    "before-the-top": _before_the_top,
    "skipped-backup": _skipped_backup,
    "missing-source": _missing_source,
    "bare-deletion": _bare_deletion,
    "after-applied": _after_applied,
    "no-range": _no_range,
    "repeated-warning": _repeated_warning,
    "late-newline": _late_newline,
    "usage-cause": _usage_cause,
    "joined-lines": _joined_lines,
    "ed-script": _ed_script,
    "stray-directory": _stray_directory,
    "created-again": _created_again,
    "created-over": _created_over,
    "dangling-backup": _dangling_backup,
    "reject-marks": _reject_marks,
    "idle-hunk": _idle_hunk,
    "loose-blank": _loose_blank,
}


def known_difference(trial: Trial, gnu: Result, ours: Result) -> str | None:
    return next((name for name, fits in _KNOWN.items() if fits(trial, gnu, ours)), None)
