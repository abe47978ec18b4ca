"""Each difference from GNU patch that has a name: that it is real, and no blank cheque."""

import os
import time

import pytest

from conformance.case import File
from conformance.stand_in import trial
from conformance.stand_in.compare import DIFFERS, SAME, examine
from conformance.stand_in.known import NAMES
from conformance.stand_in.known.pair import is_2_8

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

TREE = {"f": File(b"a\n"), "g": File(b"a\n\nc\nd"), "link": File(b"gone", "symlink")}
TREE |= {"d/f": File(b""), "g.c": File(b"a\n"), "ties": File(b"a\nc\nb\na\na\nb\na\na\nc")}
STARS = "***************\n"
CHANGE, CREATION, DELETION = "@@ -1 +1 @@\n-a\n+b\n", "@@ -0,0 +1 @@\n+b\n", "@@ -1 +0,0 @@\n-a\n"
EDIT = f"--- f\n+++ f\n{CHANGE}"
CREATED_AGAIN = f"--- new\n+++ /dev/null\n{DELETION}--- /dev/null\n+++ new\n{CREATION}"

# The rest of the trial is still compared.
PARTIAL = {
    "usage-cause": ("--reject-format=ed", EDIT),
    "late-newline": ("--output=- -s", "--- no\n+++ no\n@@ -1 +1 @@\n?\n"),
    "blank-date": ("-T", f"--- f\n+++ f\t\n{CHANGE}"),
    "half-output": ("-o result", f"{EDIT}@@ -2 +2 @@\n?\n"),
    "joined-lines": ("--merge g", "@@ -4,0 +5 @@\n+e\n"),
    "dangling-backup": ("-f -b --follow-symlinks", f"--- link\n+++ /dev/null\n{DELETION}"),
    "first-backup": ("-f -b", EDIT * 2),
    "removed-late": ("-f --no-backup-if-mismatch", CREATED_AGAIN),
    "loose-blank": ("-l -F0 g", f"{STARS}*** 1,2 ****\n! a\n \n--- 1,2 ----\n! b\n \n"),
}
DIVERGING = {
    "onto-directory": ("", "diff --git f d\ncopy from f\ncopy to d\n"),
    "endless": ("f", "  1c1\n< a\n"),
    "gives-up": ("missing", CHANGE),
    "ed-script": ("f", "1d\n"),
    "out-of-bounds": ("-p0", f"--- /dev/null\n+++ .git/f\n{CREATION}"),
    "emptied-input": ("-o f", EDIT),
    "created-over": (
        "",
        "diff --git f h\nrename from f\nrename to h\n"
        f"diff --git h h\nnew file mode 100644\n--- /dev/null\n+++ h\n{CREATION}",
    ),
    "misordered-merge": (
        "--merge g",
        "@@ -1,3 +1,3 @@\n a\n-\n+B\n c\n@@ -2,2 +2,2 @@\n-\n+X\n c\n",
    ),
    "after-applied": ("--merge=diff3 g", "@@ -1,3 +1,3 @@\n-x\n+a\n \n-c\n+C\n"),
    "before-the-top": ("-l -f g", "@@ -3,1 +3,1 @@\n-c\n+C\n@@ -1,1 +1,1 @@\n-\n+A\n"),
    "bare-deletion": ("g", f"{STARS}*** 3 ****\n- c\n--- 2 ----\n"),
    "stale-read": ("-E f", f"{DELETION}\n{CHANGE}"),
    "no-range": ("g", f"{STARS}*** 1 ****\n! a\n--- 1 ----\n! b\n{STARS}! c\n--- 3 ----\n! C\n"),
}
OTHERWISE_IN_2_8 = {
    "first-backup": SAME,
    "onto-directory": "endless",
    "endless": "2.8-short-indent",
    "gives-up": "2.8-fewer-backups",
}
# Each is a difference from one release, and the other does as we do.
FROM_2_7 = {"spaced-range": ("f", "@@ -1, 1  +1 @@\n-a\n+b\n")}
FROM_2_8 = {
    "2.8-fewer-backups": ("--posix f", "@@ -2 +2 @@\n-a\n+b\n"),
    "2.8-nul": ("", f"\0\n{EDIT}"),
    "2.8-range-end": ("f", f"{STARS}*** 1,-1 ****\n! a\n--- 1 ----\n! b\n"),
    "2.8-short-indent": ("f", "  @@ -1 +1 @@\n-a\n  +b\n"),
    "2.8-name": ("-p0 -f", f"--- d/f\n+++ g.c\n{CHANGE}"),
    "2.8-submodule": (
        "",
        f"diff --git m m\nnew file mode 160000\n--- /dev/null\n+++ m\n{CREATION}",
    ),
    "2.8-no-m": ("-m", EDIT),
    "2.8-conflict": (
        "--merge ties",
        "@@ -1,8 +1,9 @@\n-b\n+m\n+n\n b\n \n a\n b\n-a\n-a\n+m\n c\n+z\n",
    ),
}


def given(flags, patch):
    at_noon = {"TZ": f"NOON{time.gmtime().tm_hour - 12}"}  # a blank date is not taken for now
    return trial.Trial("t", TREE, patch.encode(), tuple(flags.split()), at_noon)


@pytest.mark.parametrize("name", [*PARTIAL, *DIVERGING])
def test_it_is_counted_under_its_name(gnu, name):
    verdict = OTHERWISE_IN_2_8.get(name, name) if is_2_8(gnu) else name
    assert examine(given(*(PARTIAL | DIVERGING)[name]), gnu, trial.ours) == (verdict, "")


@pytest.mark.parametrize("name", [*FROM_2_7, *FROM_2_8])
def test_it_is_counted_only_against_its_release(gnu, name):
    verdict = name if (name in FROM_2_8) == is_2_8(gnu) else SAME
    assert examine(given(*(FROM_2_7 | FROM_2_8)[name]), gnu, trial.ours) == (verdict, "")


def test_blanks_in_a_range_excuse_no_fault(gnu):
    spaced = given(*FROM_2_7["spaced-range"])
    assert examine(spaced, gnu, lambda argv: trial.ours([*argv, "--dry-run"]))[0] == DIFFERS


@pytest.mark.parametrize(
    ("name", "flags"), [("emptied-input", "-o f --merge"), ("ed-script", "-- -s f")]
)
def test_it_is_counted_under_other_flags_too(gnu, name, flags):
    assert examine(given(flags, EDIT), gnu, trial.ours) == (name, "")


def test_an_older_backup_is_kept_when_a_file_is_deleted_twice(gnu):
    patch = f"diff --git f f\ndeleted file mode 100644\n--- f\n+++ /dev/null\n{DELETION}" * 2
    tree = {"f": File(b"a\n"), "f.orig": File(b"older\n")}
    twice = trial.Trial("t", tree, patch.encode(), ("-f",))
    assert trial.run(trial.ours, twice).tree["f.orig"][2] == b"older\n"
    assert examine(twice, gnu, trial.ours)[0] != DIFFERS


def test_a_named_file_that_is_deleted_and_created_again_has_the_new_lines(gnu):
    again = given("f", CREATED_AGAIN)
    result = trial.run(trial.ours, again)
    assert (result.status, result.tree["f"][2]) == (0, b"b\n")
    assert examine(again, gnu, trial.ours) == ("stale-read", "")


def test_a_removal_by_the_last_entry_excuses_nothing(gnu):
    last = given("-E f", f"{CHANGE}\n@@ -1 +0,0 @@\n-b\n")
    assert examine(last, gnu, lambda argv: trial.ours(argv) + 1)[0] == DIFFERS


def test_a_remark_in_place_of_a_date_is_a_blank_date(gnu):
    from_svn = given("-T", f"--- f\t(revision 3)\n+++ f\t(working copy)\n{CHANGE}")
    assert examine(from_svn, gnu, trial.ours) == ("blank-date", "")


def test_two_in_one_trial_are_both_counted(gnu):
    both = given("-T --merge", f"{PARTIAL['blank-date'][1]}--- g\n+++ g\n@@ -4,0 +5 @@\n+e\n")
    assert examine(both, gnu, trial.ours) == ("blank-date+joined-lines", "")


@pytest.mark.parametrize(
    "fault", [lambda: print("more", flush=True), lambda: os.mkdir("stray"), lambda: os.remove("g")]
)
@pytest.mark.parametrize("name", PARTIAL)
def test_a_fault_beside_it_is_seen(gnu, name, fault):
    def faulty(argv):
        status = trial.ours(argv)
        fault()
        return status

    assert examine(given(*PARTIAL[name]), gnu, faulty)[0] == DIFFERS


def test_each_name_has_an_example():
    examples = {*PARTIAL, *DIVERGING, *FROM_2_7, *FROM_2_8}
    assert NAMES - examples == {"skipped-backup"}  # it depends on the file system
