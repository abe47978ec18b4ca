"""quilt and dpkg-source, each run once with GNU patch and once with purepatch-gnu as `patch`."""

import shutil
import stat
import tarfile

import pytest

LINES = "".join(f"line {number}\n" for number in range(1, 21))
SOURCES = {"main.c": LINES, "doc/old.txt": "old\n", "run.sh": "true\n", "two words": "a\n"}
SERIES = {
    "edit.patch": "Description: says more\n\n--- a/main.c\n+++ b/main.c\n"
    "@@ -2,2 +2,3 @@\n line 2\n+added\n line 3\n",
    "offset.patch": "--- a/main.c\n+++ b/main.c\n"
    "@@ -10,3 +10,3 @@\n line 14\n-line 15\n+LINE 15\n line 16\n"
    "--- a/two words\t\n+++ b/two words\t\n@@ -1 +1 @@\n-a\n+b\n",
    "files.patch": "--- /dev/null\n+++ b/src/new.c\n@@ -0,0 +1 @@\n+new\n"
    "--- a/doc/old.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n",
    "git.patch": "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n"
    "--- a/run.sh\n+++ b/run.sh\n@@ -1 +1,2 @@\n+#!/bin/sh\n true\n",
}
PATCHED = LINES.replace("line 2\n", "line 2\nadded\n").replace("line 15", "LINE 15")
CONTROL = """\
Source: sample
Maintainer: Example <dev@example.invalid>

Package: sample
Architecture: all
Description: a sample
"""
CHANGELOG = """\
sample (1.0-1) unstable; urgency=low

  * A sample.

 -- Example <dev@example.invalid>  Mon, 06 May 2024 07:08:09 +0000
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def series(folder, patches):
    files = {**patches, "series": "".join(name + "\n" for name in patches)}
    return {f"{folder}/{name}": text for name, text in files.items()}


def snapshot(root):
    return {
        str(path.relative_to(root)): (
            stat.filemode(path.lstat().st_mode),
            path.is_file() and path.read_bytes(),
        )
        for path in root.rglob("*")
    }


@pytest.fixture
def calls(stand_in):
    """The arguments that purepatch-gnu has had during this test."""
    (stand_in / "calls").write_text("")
    return (stand_in / "calls").read_text


@pytest.fixture
def quilt(tmp_path, client):
    """Runs quilt in two trees, checks that they and its output stay the same, and gives ours."""

    def run(*argv, status=0):
        said = [
            client(["quilt", "--quiltrc=-", *argv], tmp_path / name, name == "ours", status)
            for name in ("gnu", "ours")
        ]
        assert said[1] == said[0]
        assert snapshot(tmp_path / "ours") == snapshot(tmp_path / "gnu")
        return tmp_path / "ours"

    return run


def test_quilt_pushes_and_pops_a_series(tmp_path, quilt, calls):
    more = {
        "context.patch": "*** a/src/new.c\n--- b/src/new.c\n***************\n"
        "*** 1 ****\n! new\n--- 1 ----\n! newer\n",
        "rename.patch": "diff --git a/run.sh b/bin/run\nrename from run.sh\nrename to bin/run\n",
    }
    for name in ("gnu", "ours"):
        write(tmp_path / name, SOURCES | series("patches", SERIES | more))

    tree = quilt("push", "-a")
    assert (tree / "main.c").read_text() == PATCHED
    assert (tree / "src/new.c").read_text() == "newer\n"
    assert (tree / "bin/run").stat().st_mode & stat.S_IXUSR
    assert not (tree / "doc").exists()
    assert calls().count("--prefix=.pc/") == 6

    quilt("pop", "-a", "-R")  # -R has quilt check each patch by applying it again
    assert {name: (tree / name).read_text() for name in SOURCES} == SOURCES
    assert calls().count("--no-backup-if-mismatch") == 6


def test_quilt_rolls_back_a_patch_that_fails_or_keeps_its_rejects(tmp_path, quilt, calls):
    failing = SERIES["edit.patch"] + "@@ -9 +10 @@\n-not there\n+x\n"
    for name in ("gnu", "ours"):
        write(tmp_path / name, SOURCES | series("patches", {"failing.patch": failing}))

    tree = quilt("push", status=1)
    assert (tree / "main.c").read_text() == LINES

    quilt("push", "-f", status=1)
    assert "added\n" in (tree / "main.c").read_text()
    assert "-not there\n" in (tree / "main.c.rej").read_text()
    assert calls()


@pytest.mark.parametrize(
    ("flag", "base"), [("--merge", ""), ("--merge=diff3", "|||||||\nline 15\n")]
)
def test_quilt_merges_a_patch_that_does_not_fit(tmp_path, quilt, calls, flag, base):
    moved_on = LINES.replace("line 15", "line 15, revised").replace("line 3\n", "line three\n")
    carried = (
        "--- a/main.c\n+++ b/main.c\n"
        "@@ -3,5 +3,5 @@\n line 3\n line 4\n-line 5\n+LINE 5\n line 6\n line 7\n"
        "@@ -14,3 +14,3 @@\n line 14\n-line 15\n+LINE 15\n line 16\n"
    )
    for name in ("gnu", "ours"):
        write(tmp_path / name, {"main.c": moved_on} | series("patches", {"carried.patch": carried}))

    tree = quilt("push", "-f", flag, status=1)
    conflict = f"<<<<<<<\nline 15, revised\n{base}=======\nLINE 15\n>>>>>>>\n"
    merged = moved_on.replace("line 5\n", "LINE 5\n").replace("line 15, revised\n", conflict)
    assert (tree / "main.c").read_text() == merged
    assert "--merge" in calls() and not (tree / "main.c.rej").exists()

    quilt("pop", "-f")
    assert (tree / "main.c").read_text() == moved_on


@pytest.mark.parametrize("format", ["3.0 (quilt)", "1.0"])
def test_dpkg_source_extracts_a_package(tmp_path, client, calls, format):
    source = tmp_path / "sample-1.0"
    write(source, SOURCES)
    with tarfile.open(tmp_path / "sample_1.0.orig.tar.gz", "w:gz") as tar:
        tar.add(source, source.name)
    debian = {"control": CONTROL, "changelog": CHANGELOG, "source/format": format + "\n"}
    write(source / "debian", debian | {"rules": "#!/usr/bin/make -f\n"})
    write(source, {"main.c": PATCHED} if format == "1.0" else series("debian/patches", SERIES))
    client(["dpkg-source", "-b", source.name], tmp_path, ours=False)
    shutil.rmtree(source)
    assert not calls()

    for name in ("gnu", "ours"):
        client(["dpkg-source", "-x", "sample_1.0-1.dsc", name], tmp_path, name == "ours")

    assert snapshot(tmp_path / "ours") == snapshot(tmp_path / "gnu")
    assert (tmp_path / "ours/main.c").read_text() == PATCHED
    assert calls().count("-V never") == (1 if format == "1.0" else len(SERIES))
