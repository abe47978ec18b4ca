"""The comparison with GNU patch: that it passes, and that it can fail."""

import os
import re
import sys
from itertools import permutations
from pathlib import Path

import pytest

from conformance.case import File
from conformance.stand_in import merges, trial
from conformance.stand_in.compare import DIFFERS, SAME, examine
from conformance.stand_in.families import FAMILIES

EDIT = b"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n@@ -9 +9 @@\n-q\n+r\n"
HALF_FITS = trial.Trial("half-fits", {"f": File(b"a\nb\nc\n")}, EDIT, ("-p1",))

# The forked child only patches and exits, so pytest's threads are no danger to it.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.mark.parametrize("family", sorted(FAMILIES.keys() - {"scenarios"}))
def test_a_sample_agrees(gnu, family):
    verdicts = [examine(each, gnu, trial.ours) for each in FAMILIES[family](7, 18)]
    assert not [account for _, account in verdicts if account]
    assert verdicts.count((SAME, "")) >= 12


CREATION = "@@ -0,0 +1 @@\n+b\n"
DELETION = "@@ -1 +0,0 @@\n-a\n"
CHANGE = "@@ -1 +1 @@\n-a\n+b\n"
STARS = "***************\n"
UNENDED = "*** f\n--- f\n***************\n*** 1 ****\n! a\n\\ No newline\n--- 1 ----\n! b\n"


@pytest.mark.parametrize(
    ("flags", "patch"),
    [
        ("-p0", f"--- ../f\n+++ missing\n{CREATION}"),
        ("-p0", f"--- missing\n+++ ../f\n{CREATION}"),
        ("-p0", f"--- b/new/f\n+++ ../f\n{CREATION}"),
        ("-p0 -f", f"--- ./f\t1970-01-01 00:00:00 +0000\n+++ longer\n{CREATION}"),
        ("-p1 -E", "diff --git a/empty b/longer\nrename from empty\nrename to longer\n"),
        ("-D NAME", UNENDED),
        ("-p0", "- --- longer\r\n+++ longer\r\n@@ -1 +1 @@\r\n- -a\r\n+b\r\n"),
        ("-l longer", "***************\n*** 1,3 ****\n  x\n- a\n  y\n--- 1,2 ----\n \n-- \n"),
        ("--verbose longer", "***************\n*** 1\n--- 2 ----\n+ b\n"),
        ("--verbose longer", "***************\n*** 0\n--- 1 ----\n"),
        ("-p1", f"diff --git a/f b/f\n# so\nGIT binary patch\n--- a/gone\n+++ b/gone\n{CHANGE}"),
        ("-p0", f"--- longer\r\n+++ longer\r\n a\n{CHANGE}"),
        ("-p0 --binary -N", "--- /dev/null\r\n+++ f\r\n@@ -0,0 +1 @@\r\n?\r\n"),
        ("-p0 --verbose", f"Index: missing\n1a\n@@ -\n.\n2d\n--- longer\n{CHANGE}"),
        ("-p0 --verbose", "Index: missing\nHello.\n  1,2d\n"),
        ("-DN -F3 f", "@@ -1,2 +1,3 @@\n a\n+n\n c\n"),
        ("--ifdef= longer", CHANGE),
        ("-E", "diff --git empty d\ncopy from empty\ncopy to d\n"),
        ("-p0 new", "diff --git new new/below\ncopy from new\ncopy to new/below\n"),
        ("-p0 -f -bBold-", f"--- b/../gone\n+++ /dev/null\n{DELETION}"),
        ("--verbose three", f"{STARS}*** 1,2 ****\n  x\n  y\n--- 1,2 ----\n  x\n-- \n"),
        ("--verbose longer", "***************\n*** 2\n  x\n--- 2\n  x\n"),
        ("-R --reject-format=unified f", f"{STARS}*** 1,2 ****\n! x\n+ y\n--- 1 ----\n! z\n"),
        ("f", f"{STARS}*** 1,2 ****\n! x\n+ y\n--- 1 ----\n! z\n"),
        ("-p1 -r -", "--- /dev/null\n+++ b/d/e/new\n@@ -0,0 +1 @@\n?\n"),
        ("-p0 -f --verbose", f"--- b/../gone\n+++ /dev/null\n{DELETION}"),
        ("-p1 -f", f"--- a/longer\n+++ /dev/null\n{DELETION}" * 2),
        (
            "-p1 -b -Vt",
            f"--- a/longer\n+++ b/longer\n{CHANGE}--- a/longer\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n",
        ),
    ],
)
def test_a_rare_habit_of_gnu_patch_is_followed(gnu, flags, patch):
    tree = {"f": File(b"a"), "longer": File(b"a\n"), "empty": File(b"")}
    tree["three"] = File(b"x\ny\nz\n")
    tree["d/f"] = File(b"")
    rare = trial.Trial("rare", tree, patch.encode(), tuple(flags.split()))
    assert examine(rare, gnu, trial.ours) == (SAME, "")


DAYS = ("06", "6", "006", " 06", "-1", "", "0", "32", "x", "9" * 20)
DATES = (
    *(f"2024-05-{day} 07:08:09.000000000 +0200" for day in DAYS),
    *(f"Mon May  {day} 07:08:09 2024" for day in DAYS),
    "Mon, 6 May 2024 07:08:09 +0200 (CEST)",
)
UNREAD = ("2024-05-06 07:08:09 EST", "2024-05-06T07+02:00", "(revision 3)", "soon")


@pytest.mark.parametrize("date", [*DATES, *UNREAD, "0001-01-01 00:00:00 +0000"])
def test_a_header_counts_as_forwarded_only_with_a_date(gnu, date):
    patch = f"- --- f\t{date}\n+++ f\n@@ -1 +1 @@\n- -a\n+b\n"
    given = trial.Trial("t", {"f": File(b"a\n")}, patch.encode(), ())
    assert examine(given, gnu, trial.ours) == (SAME, "")


@pytest.mark.parametrize("date", DATES)
def test_a_date_sets_the_time_that_gnu_patch_sets(gnu, date):
    patch = f"--- f\n+++ f\t{date}\n{CHANGE}"
    given = trial.Trial("t", {"f": File(b"a\n")}, patch.encode(), ("-f", "-Z"))
    assert examine(given, gnu, trial.ours) == (SAME, "")


@pytest.mark.parametrize(
    ("flags", "hunk"), [("-p0", CHANGE), ("-p0 --posix", CHANGE), ("-p0 -f", CREATION)]
)
def test_a_name_outside_competes_as_it_does_for_gnu_patch(gnu, tmp_path, flags, hunk):
    (tmp_path / "o").write_text("a\n")
    tree = {name: File(b"a\n") for name in ("longer", "../o")}
    for old, new in permutations([*tree, "missing", tmp_path / "o"], 2):
        given = trial.Trial("t", tree, f"--- {old}\n+++ {new}\n{hunk}".encode(), (*flags.split(),))
        assert examine(given, gnu, trial.ours)[0] in (SAME, "2.8-name")


@pytest.mark.parametrize("flag", ["-f", "-t", "-N"])
def test_when_no_name_wins_the_last_is_called_missing(gnu, flag):
    tree = {name: File(b"a\n") for name in ("d/f", "longer")}
    given = trial.Trial("t", tree, f"--- d/f\n+++ longer\n{DELETION}".encode(), ("-p0", flag))
    assert examine(given, gnu, trial.ours) == (SAME, "")


def test_no_trial_gives_gnu_patch_an_absolute_name_to_write():
    lines = re.findall(rb"diff --git.*", b"".join(t.patch for t in FAMILIES["headers"](0, 2000)))
    assert any(b"dev/null" in line for line in lines)
    assert not [line for line in lines if b" /" in line]


ENTRIES = {
    "edit-f": f"diff --git a/f b/f\n--- a/f\n+++ b/f\n{CHANGE}",
    "edit-g": f"diff --git a/g b/g\n--- a/g\n+++ b/g\n{CHANGE}",
    "delete-f": "diff --git a/f b/f\ndeleted file mode 100644\n--- a/f\n+++ /dev/null\n" + DELETION,
    "create-f": f"diff --git a/f b/f\nnew file mode 100644\n--- /dev/null\n+++ b/f\n{CREATION}",
    "f-to-h": "diff --git a/f b/h\nrename from f\nrename to h\n",
    "g-to-f": "diff --git a/g b/f\nrename from g\nrename to f\n",
    "copy-g": "diff --git a/g b/i\ncopy from g\ncopy to i\n",
}


@pytest.mark.parametrize(
    "series",
    [
        "delete-f edit-g g-to-f",
        "edit-f edit-g g-to-f",
        "edit-g f-to-h g-to-f",
        "edit-f edit-g delete-f copy-g",
        "delete-f edit-g create-f copy-g",
    ],
)
def test_each_entry_of_a_series_reads_the_version_that_gnu_patch_reads(gnu, series):
    patch = "".join(ENTRIES[name] for name in series.split()).encode()
    tree = {"f": File(b"a\n"), "g": File(b"a\n")}
    given = trial.Trial(series, tree, patch, ("-p1", "--no-backup-if-mismatch"))
    assert examine(given, gnu, trial.ours) == (SAME, "")


@pytest.mark.parametrize(
    ("flag", "verdict"), [("--no-backup-if-mismatch", SAME), ("-b", "dangling-backup")]
)
def test_a_followed_link_to_nowhere_is_deleted_as_gnu_patch_does(gnu, flag, verdict):
    flags = ("-p1", "-f", "--follow-symlinks", "--verbose", flag)
    given = trial.Trial("t", {"f": File(b"gone", "symlink")}, ENTRIES["delete-f"].encode(), flags)
    assert examine(given, gnu, trial.ours) == (verdict, "")


def test_a_line_that_ends_both_sides_of_a_conflict_is_not_left_to_the_next_hunk(gnu):
    text = b"b\na\nb\nt\na\na\nt\nc\na\nb\nt\na\na\na\n"
    patch = b"@@ -5,3 +5,5 @@\n c\n a\n+m\n b\n+a\n@@ -8,3 +10,2 @@\n c\n a\n-b\n"
    given = trial.Trial("t", {"f": File(text)}, patch, ("--merge", "f"))
    assert examine(given, gnu, trial.ours) == (SAME, "")


def test_a_guess_that_passes_the_end_of_the_file_is_paired_as_gnu_patch_does(gnu):
    text = b"\nt\nc\nc\na\nc\nt\nt\n\nt\na\na\na\nc\n"
    patch = b"@@ -6,3 +6,2 @@\n t\n-t\n t\n@@ -10,4 +10,4 @@\n \n t\n a\n-a\n+b\n"
    given = trial.Trial("t", {"f": File(text)}, patch, ("--merge=diff3", "f"))
    assert examine(given, gnu, trial.ours) == (SAME, "")


def test_a_file_that_only_root_may_read_is_compared(tmp_path, monkeypatch):
    def read_as_its_owner(path):
        assert path.stat().st_mode & 0o400
        return b"read"

    (tmp_path / "f").touch(mode=0)
    monkeypatch.setattr(Path, "read_bytes", read_as_its_owner)
    assert trial.snapshot(str(tmp_path), str(tmp_path), 0) == {"f": ("-" * 10, None, b"read")}


@pytest.mark.parametrize(
    "fault",
    [
        lambda: 2,
        lambda: 1 / 0,
        lambda: print("more", file=sys.stdout, flush=True),
        lambda: os.remove("f.orig"),
        lambda: os.remove("f.rej"),
        lambda: os.mkdir("stray"),
        lambda: os.chmod("f", 0o600),
        lambda: os.utime("f", (5, 5)),
        lambda: Path("f").write_bytes(b""),
        lambda: Path("f.orig").write_bytes(b""),
        lambda: Path("../escaped").write_bytes(b""),
    ],
)
def test_a_fault_is_seen(gnu, fault):
    def faulty(argv):
        status = trial.ours(argv)
        return fault() or status

    assert examine(HALF_FITS, gnu, trial.ours) == (SAME, "")
    verdict, account = examine(HALF_FITS, gnu, faulty)
    assert verdict == DIFFERS and "half-fits: patch -p1" in account


@pytest.mark.parametrize(
    ("merged", "is_spoiled"),
    [
        (b"a\n<<<<<<<\nx\ny\n=======\nB\n>>>>>>>\nc\n", False),
        (b"a\n<<<<<<<\nx\ny\n|||||||\nb\n=======\nB\n>>>>>>>\nc\n", False),
        (b"a\n<<<<<<<\nx\n=======\ny\nB\n>>>>>>>\nc\n", True),
        (b"a\n<<<<<<<\ny\nx\n=======\nB\n>>>>>>>\nc\n", True),
        (b"a\n<<<<<<<\nx\ny\nc\n=======\nB\n>>>>>>>\nc\n", True),
        (b"a\nB\n<<<<<<<\nx\ny\n=======\nB\n>>>>>>>\nc\n", True),
    ],
)
def test_a_conflict_that_does_not_give_back_the_file_is_seen(merged, is_spoiled):
    given = trial.Trial("t", {"f": File(b"a\nx\ny\nc\n")}, EDIT, ("--merge", "--verbose"))
    result = trial.Result(1, b"Hunk #1 NOT MERGED at 2-7.\n", {"f": ("-", None, merged)}, b"")
    assert merges.spoiled_files(given, result) == ["f"] * is_spoiled
