"""What purepatch-gnu promises beyond agreeing with GNU patch, which test_stand_in.py covers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import purepatch

EDIT = "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
OLD, NEW = "a\nb\nc\n", "a\nB\nc\n"


def creating(name):
    return f"--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+x\n"


def linking(name, target):
    return (
        f"diff --git a/{name} b/{name}\nnew file mode 120000\n--- /dev/null\n+++ b/{name}\n"
        f"@@ -0,0 +1 @@\n+{target}\n\\ No newline at end of file\n"
    )


@pytest.fixture
def f(patch):
    Path("f").write_text(OLD)
    return Path("f")


@pytest.fixture
def outside(tmp_path):
    """A directory beside the tree, which must end as it began."""
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "f").write_text(OLD)
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"f": OLD}


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("-se", "-e"),
        ("-x1", "-x"),
        ("-g1", "-g"),
    ],
)
def test_a_flag_that_we_lack_is_refused_by_name(patch, f, flag, name):
    status, out, err = patch(EDIT, "-p1", flag)
    assert (status, out, f.read_text()) == (2, "", OLD)
    assert name in err and "supported" in err


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        ("--re", "is ambiguous"),
        ("--nonesuch", "--nonesuch"),
        ("-px", "strip count x is not a number"),
        ("-F-1", "fuzz factor -1 is negative"),
        ("-F" + "9" * 5000, "too large"),
        ("-V sometimes", "invalid argument 'sometimes'"),
        ("--reject-format=ed", "invalid argument 'ed'"),
        ("--suffix=", "backup suffix is empty"),
        ("f g h", "h: extra operand"),
        ("-d nowhere", "Can't change to directory nowhere"),
        ("-i nowhere", "Can't open patch file nowhere"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_usage_names_its_cause(patch, f, argv, cause):
    status, _, err = patch(EDIT, *argv.split())
    assert (status, f.read_text()) == (2, OLD)
    assert cause in err


def test_the_version_cannot_be_taken_for_gnu_patchs(patch):
    status, out, _ = patch("", "--version")
    assert status == 0 and out.startswith("purepatch-gnu ")


def test_a_malformed_hunk_leaves_its_file_alone(patch, f):
    status, _, err = patch(EDIT + "@@ -5,2 +5,2 @@\n a\nzzz\n", "-p1")
    assert (status, f.read_text(), os.listdir()) == (2, OLD, ["f"])
    assert "malformed patch at line 10: zzz" in err


def test_a_hunk_that_cannot_be_read_ends_the_run(patch, f):
    text = "\t2c1\n< tw\n< t-\n"
    assert patch(text, "f")[0] == 2
    with pytest.raises(purepatch.ParseError, match="indented"):
        purepatch.apply(text, "", mode="gnu")


def test_an_operand_does_not_free_the_name_that_it_is_renamed_to(patch, f, outside):
    text = "diff --git x ../outside/f\nrename from x\nrename to ../outside/f\n"
    assert patch(text, "-p0", "f")[0] == 1
    assert f.exists()


def test_force_does_not_delete_by_an_absolute_name(patch, outside):
    deletion = f"--- missing\n+++ {outside}/f\n@@ -1,3 +0,0 @@\n-a\n-b\n-c\n"
    status, out, _ = patch(deletion, "-p0", "-f", "-E")
    assert status == 1 and "Invalid file name" in out


def test_a_directory_is_not_replaced_by_rejects(patch, f):
    os.mkdir("f.rej")
    status, _, err = patch(EDIT, "-p1", "-R")
    assert status == 2 and "f.rej : Is a directory" in err


@pytest.mark.parametrize("name", ["b/\0d/f", '"b/a\\000b"'])
def test_a_name_with_a_nul_names_no_file(patch, name):
    status, out, _ = patch(creating(name), "-p1", "-f")
    assert (status, os.listdir()) == (1, [])
    assert "No file to patch" in out


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_an_ed_script_is_never_run(patch, f, flags):
    status, _, err = patch("Please:\n2c\nB\n.\n", "f", *flags)
    assert (status, f.read_text()) == (2, OLD)
    assert "ed scripts are not supported: one starts at line 2" in err


def test_an_ed_script_after_a_diff_is_not_taken_for_garbage(patch, f):
    assert patch(EDIT + "Index: a/f\n1d\n", "-p1")[0] == 2
    assert f.read_text() == NEW


def test_an_empty_operand_is_named_as_the_cause(patch, f):
    status, _, err = patch(EDIT, "")
    assert (status, os.listdir()) == (2, ["f"])
    assert "file to patch is empty" in err


@pytest.mark.parametrize("flags", [(), ("-l",)])
def test_an_empty_line_with_no_newline_does_not_stand_for_another(patch, f, flags):
    text = "@@ -2,2 +1,0 @@\n-b\n-\n\\ No newline at end of file\n"
    assert patch(text, "-f", "f", *flags)[0] == 1
    assert f.read_text() == OLD


@pytest.mark.parametrize("way", ["../made/..", "../made/deeper/../..", ".git/hooks/../../.."])
def test_a_name_that_comes_back_makes_no_directory_on_its_way(patch, f, tmp_path, way):
    patch(f"diff --git f {way}/tree/g\nrename from f\nrename to g\n", "-p0", "f")
    assert (sorted(os.listdir(tmp_path)), os.listdir()) == (["input", "tree"], ["g"])


def test_a_name_that_comes_back_removes_no_directory_on_its_way(patch, f, tmp_path):
    (tmp_path / "empty").mkdir()
    patch("--- ../empty/../tree/g\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "-p0", "-f")
    assert (tmp_path / "empty").is_dir()


def test_a_git_entry_does_not_create_over_what_another_has_moved(patch, f):
    text = "diff --git a/f b/g\nrename from f\nrename to g\n"
    text += "diff --git a/g b/g\nnew file mode 100644\n" + creating("b/g")
    assert patch(text, "-p1")[0] == 1
    assert Path("g").read_text() == OLD and "+x" in Path("g.rej").read_text()


@pytest.mark.parametrize("flags", ["-f", "-t", "-f -R", "-t -R"])
@pytest.mark.parametrize("folder", ["../outside", "absolute", "link", "d/../../outside"])
def test_names_in_the_patch_stay_inside(patch, outside, folder, flags):
    os.symlink(outside, "link")
    os.mkdir("d")
    folder = str(outside) if folder == "absolute" else folder
    Path("mine").write_text(OLD)
    for text in (
        EDIT.replace("a/f", f"{folder}/f").replace("b/f", f"{folder}/f"),
        creating(f"{folder}/new"),
        f"--- {folder}/f\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-a\n-b\n-c\n",
        f"diff --git mine {folder}/new\nrename from mine\nrename to {folder}/new\n",
        f"diff --git {folder}/f copied\ncopy from {folder}/f\ncopy to copied\n",
    ):
        status, out, _ = patch(text, "-p0", "-b", *flags.split())
        assert status == 1 or "patching file mine (already renamed" in out
        assert set(os.listdir()) - {"mine.orig"} == {"d", "link", "mine"}


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (linking("d", "../outside") + creating("b/d/new"), ""),
        (linking(".pc", "../outside") + EDIT, "-b -B .pc/"),
        (linking("all.rej", "../outside/f") + EDIT + EDIT, "-f -r all.rej"),
    ],
    ids=["file", "backup", "rejects"],
)
def test_a_link_that_the_patch_makes_leads_nowhere(patch, f, outside, text, flags):
    assert patch(text, "-p1", *flags.split())[0] in (1, 2)
    assert f.exists()


def test_a_link_that_the_patch_turns_does_not_lead_a_waiting_file_out(patch, f, outside):
    os.mkdir("inside")
    os.symlink("inside", "d")
    end = "\\ No newline at end of file\n"
    text = "diff --git a/d b/d\nindex 1234567..89abcde 120000\n--- a/d\n+++ b/d\n"
    text += f"@@ -1 +1 @@\n-inside\n{end}+../outside\n{end}"
    status, _, err = patch(text + "diff --git a/f b/d/f\nrename from f\nrename to d/f\n", "-p1")
    assert (status, f.read_text()) == (2, OLD)
    assert "Invalid file name d/f" in err


def test_links_in_the_place_of_a_backup_and_rejects_are_replaced(patch, f, outside):
    for name in ("f.orig", "f.rej"):
        os.symlink(outside / "f", name)
    assert patch(EDIT + "@@ -9 +9 @@\n-q\n+r\n", "-p1")[0] == 1
    assert not any(map(os.path.islink, os.listdir()))


def test_nothing_is_written_under_dot_git(patch):
    status, out, _ = patch(creating("b/.git/hooks/pre-commit"), "-p1")
    assert (status, os.listdir()) == (1, [])
    assert "Invalid file name" in out


def test_an_operand_may_be_anywhere(patch, tmp_path):
    (tmp_path / "f").write_text(OLD)
    assert patch(EDIT, "-b", "../f")[0] == 0
    assert [(tmp_path / name).read_text() for name in ("f", "f.orig")] == [NEW, OLD]


def test_a_file_is_replaced_whole(patch, f):
    f.chmod(0o640)
    os.link(f, "twin")
    assert patch(EDIT, "-p1")[0] == 0
    assert (f.read_text(), Path("twin").read_text()) == (NEW, OLD)
    assert f.stat().st_mode & 0o777 == 0o640


def test_the_output_may_be_the_input(patch, f):
    assert patch(EDIT, "-o", "f", "f")[0] == 0
    assert f.read_text() == NEW


def test_a_fatal_error_does_not_empty_an_output_that_is_the_input(patch, f):
    assert patch(EDIT + "@@ -5,2 +5,2 @@\nzzz\n", "-o", "f", "f")[0] == 2
    assert f.read_text() == OLD


@pytest.mark.parametrize(
    "second", [EDIT, "--- a/./f\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-a\n-B\n-c\n"]
)
def test_the_first_backup_of_a_file_is_kept(patch, f, second):
    assert patch(EDIT + second, "-p1", "-f", "-b")[0] == (second == EDIT)
    assert Path("f.orig").read_text() == OLD


def test_a_read_only_file(patch, f, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    status, out, _ = patch(EDIT, "-p1", "--read-only=fail")
    assert (status, f.read_text()) == (1, OLD)
    assert out.startswith("File f is read-only; refusing to patch\n")
    assert patch(EDIT, "-p1", "-o", "copy")[1].startswith("File f is read-only; trying")
    assert patch(EDIT, "-p1")[:2] == (
        0,
        "File f is read-only; trying to patch anyway\npatching file f\n",
    )


def test_a_closed_pipe_does_not_stop_the_work(f):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "purepatch.gnu", "-p1"],
        input=(EDIT + creating("b/g")).encode(),
        stdout=writing,
        stderr=subprocess.PIPE,
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (f.read_text(), Path("g").read_text()) == (NEW, "x\n")


def test_a_followed_link_cannot_bring_in_a_file_from_outside(patch, outside):
    os.symlink(outside / "f", "f")
    status, out, _ = patch(EDIT, "-p1", "--follow-symlinks")
    assert (status, os.path.islink("f")) == (1, True)
    assert "not a regular file" in out


def test_an_empty_patch_copies_the_file_to_the_output(patch, f):
    assert patch("", "-o", "copy", "f")[0] == 0
    assert Path("copy").read_text() == OLD


def test_a_time_is_set_to_the_nanosecond(patch, f):
    dated = EDIT.replace("b/f", "b/f\t2009-02-13 23:31:30.123456789 +0000")
    assert patch(dated, "-p1", "-Z")[0] == 0
    assert f.stat().st_mtime_ns == 1234567890_123456789


@pytest.mark.parametrize(
    "hunk",
    [
        "@@ -2  +2  @@\n-b\n+B\n",
        "@@ - 2 , 1\t+ 2, 1 @@\n-b\n+B\n",
        "***************\n*** 2 , 3 ****\n! b\n  c\n--- 2 , 3 ----\n! B\n  c\n",
        "1c1\n< a\n---\n> a\n2 , 2 c 2\n< b\n---\n> B\n",
    ],
)
def test_blanks_may_surround_a_line_number(patch, f, hunk):
    assert patch(hunk, "f")[0] == 0
    assert f.read_text() == purepatch.apply(hunk, OLD, mode="gnu") == NEW


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (creating('"b/x\\ny"'), ()),
        (creating('"b/x\\ny/z"'), ()),
        ('diff --git a/f "b/x\\ny"\nrename from f\nrename to "x\\ny"\n', ()),
        (EDIT, ("-o", "x\ny")),
        (EDIT, ("-b", "-z", "x\ny")),
    ],
    ids=["file", "directory", "rename", "output", "backup"],
)
def test_no_name_with_a_newline_is_made(patch, f, text, flags):
    status, _, err = patch(text, "-p1", *flags)
    assert (status, os.listdir(), f.read_text()) == (2, ["f"], OLD)
    assert "has a newline" in err


def test_a_line_number_of_nineteen_digits_is_refused(patch, f):
    status, _, err = patch(f"@@ -{10**18} +1 @@\n-a\n+A\n", "f")
    assert status == 2 and "too large" in err
