"""What a commit keeps, and what makes it refuse."""

import os
import stat
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import purepatch
from tests.engine.trees import (
    EmptyDirectory,
    Link,
    Tree,
    block,
    create,
    delete,
    edit,
    envelope,
    lay_out,
    plain,
    posix_only,
    rename,
    snapshot,
)

NOBODY = 65534
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def meanwhile(action):
    """A check that passes, and acts once between the plan and the commit."""
    actions = [action]

    def check(path, old, new):
        while actions:
            actions.pop()()

    return check


@pytest.mark.parametrize(
    ("patch", "written"),
    [
        (edit("f"), "f"),
        (delete("f"), "f"),
        (rename("f", "g"), "f"),
        (rename("f", "g"), "g"),
        (rename("f", "g", verb="copy"), "f"),
        (create("g"), "g"),
        (create("g/h"), "g"),
        (create("g"), "g/h"),
        (delete("d/f") + create("d"), "d/g"),
    ],
)
def test_a_path_written_since_the_plan_is_not_overwritten(tree, patch, written):
    before = {"f": "old\n", "d/f": "old\n", "other": "old\n"}
    root = tree(before)
    check = meanwhile(lambda: root.write(written, b"mine"))
    report = purepatch.apply_files(edit("other") + patch, root.root, check=check)
    assert "changed while the patch was being applied" in str(report)
    assert [file.action for file in report.files].count("failed") == 1
    assert report.files[0].action == "skipped"
    assert root.files() == plain({**before, written: "mine"})


def test_a_new_directory_may_be_made_by_someone_else_meanwhile(tree):
    root = tree({"f": "old\n"})
    check = meanwhile(lambda: purepatch.apply_files(create("d/theirs"), root.root))
    assert purepatch.apply_files(create("d/ours"), root.root, check=check).ok
    assert root.files() == plain({"f": "old\n", "d/ours": "new\n", "d/theirs": "new\n"})


def test_a_change_that_keeps_the_size_and_the_time_is_noticed(disk):
    path = disk({"f": "old\n"}).root / "f"
    status = path.stat()

    def rewrite():
        path.write_bytes(b"odd\n")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert not purepatch.apply_files(edit("f"), path.parent, check=meanwhile(rewrite)).ok
    assert path.read_bytes() == b"odd\n"


def test_a_file_removed_since_the_plan_is_not_brought_back(disk):
    root = disk({"f": "old\n"}).root
    assert not purepatch.apply_files(edit("f"), root, check=meanwhile((root / "f").unlink)).ok
    assert snapshot(root) == {}


@posix_only
@pytest.mark.parametrize("patch", [edit("d/f"), create("d/g"), delete("d/f")])
def test_a_directory_that_became_a_link_since_the_plan_is_not_followed(disk, tmp_path, patch):
    root = disk({"d/f": "old\n"}).root

    def swap():
        (root / "d").rename(tmp_path / "outside")
        (root / "d").symlink_to("../outside")

    assert not purepatch.apply_files(patch, root, check=meanwhile(swap)).ok
    assert snapshot(tmp_path) == {"root/d": Link("../outside"), "outside/f": b"old\n"}


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o444, 0o666, 0o750, 0o777, 0o2755], ids=oct)
@pytest.mark.parametrize(
    ("patch", "path"),
    [
        (edit("f"), "f"),
        (block("f"), "f"),
        (rename("f", "g"), "g"),
        (envelope("*** Add File: f\n+new\n"), "f"),
        (envelope("*** Delete File: f\n*** Add File: f\n+new\n"), "f"),
    ],
    ids=["diff", "block", "rename", "overwrite", "made-again"],
)
def test_the_mode_is_kept(disk, mode, patch, path):
    root = disk({"f": "old\n"})
    (root.root / "f").chmod(mode)
    assert root.apply(patch, overwrite=True).ok
    assert stat.S_IMODE((root.root / path).stat().st_mode) == mode


@posix_only
def test_the_umask_limits_what_is_new(disk):
    root = disk({})
    os.umask(0o027)
    assert root.apply(create("d/f") + create("d/run", mode="100755")).ok
    modes = [stat.S_IMODE((root.root / path).stat().st_mode) for path in ("d", "d/f", "d/run")]
    assert modes == [0o750, 0o640, 0o750]


@pytest.mark.skipif(not IS_ROOT, reason="only root can give a file away")
def test_the_owner_is_kept(disk):
    root = disk({"f": "old\n"})
    os.chown(root.root / "f", NOBODY, NOBODY)
    root.becomes(edit("f"), {"f": "new\n"})
    status = (root.root / "f").stat()
    assert (status.st_uid, status.st_gid) == (NOBODY, NOBODY)


def test_another_hard_link_keeps_the_old_content(disk, tmp_path):
    root = disk({"f": "old\n"})
    os.link(root.root / "f", tmp_path / "outside")
    root.becomes(edit("f"), {"f": "new\n"})
    assert (tmp_path / "outside").read_bytes() == b"old\n"


def test_a_file_that_ends_as_it_began_is_not_rewritten(disk):
    root = disk({"f": "old\n", "g": "old\n"})
    inode = (root.root / "f").stat().st_ino
    patch = block("f") + block("f", "new\n", "old\n") + block("g")
    report = root.becomes(patch, {"f": "old\n", "g": "new\n"})
    assert (root.root / "f").stat().st_ino == inode
    assert [file.changed for file in report.files] == [False, True]


def test_only_directories_that_the_patch_empties_are_removed(disk):
    root = disk({"a/b/f": "old\n", "c/f": "old\n", "c/empty": EmptyDirectory()})
    root.becomes(delete("a/b/f") + delete("c/f"), {"c/empty": EmptyDirectory()})


def test_the_root_stays_when_it_is_emptied(disk):
    disk({"f": "old\n"}).becomes(delete("f"), {})


def test_a_missing_root_is_not_made(tmp_path):
    assert "missing" in str(purepatch.apply_files(create("f"), tmp_path / "absent"))
    assert snapshot(tmp_path) == {}


@contextmanager
def without_privilege():
    """A directory, and a user whom permissions stop."""
    purepatch.apply_files(edit("f"), {"f": "old\n"}).diff  # noqa: B018  (imports while it can)
    with tempfile.TemporaryDirectory() as name:
        if IS_ROOT:
            os.chown(name, NOBODY, NOBODY)
            os.setreuid(NOBODY, 0)
            os.seteuid(NOBODY)
        try:
            yield Path(name)
        finally:
            if IS_ROOT:
                os.seteuid(0)
                os.setreuid(0, 0)


@posix_only
@pytest.mark.parametrize("patch", [edit("locked/f"), create("locked/d/g"), delete("locked/f")])
def test_a_directory_without_write_permission_is_refused_in_a_dry_run_too(patch):
    with without_privilege() as folder:
        root = Tree(lay_out(folder, {"f": "old\n", "locked/f": "old\n"}))
        (folder / "locked").chmod(0o555)
        root.refuses(edit("f") + patch, "permission is denied")


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="needs extended attributes")
def test_a_read_only_file_keeps_its_attributes_without_privilege():
    with without_privilege() as folder:
        path = lay_out(folder, {"f": "old\n"}) / "f"
        try:
            os.setxattr(path, "user.origin", b"here")
        except OSError:
            pytest.skip("this file system has no extended attributes")
        path.chmod(0o444)
        assert purepatch.apply_files(edit("f"), folder).ok
        assert (os.getxattr(path, "user.origin"), path.stat().st_mode & 0o777) == (b"here", 0o444)


@posix_only
def test_no_other_file_stands_in_for_an_unreadable_one():
    with without_privilege() as folder:
        lay_out(folder, {"f": "old\n", "f.orig": "old\n"})
        (folder / "f").chmod(0)
        report = purepatch.apply_files("--- f.orig\n+++ f\n@@ -1 +1 @@\n-old\n+new\n", folder)
        assert "failed f: it could not be read: Permission denied" in str(report)
        assert (folder / "f.orig").read_bytes() == b"old\n"


@posix_only
def test_a_write_that_the_system_cuts_short_changes_nothing(disk):
    import resource

    root = disk({"f": "old\n", "g": "old\n"})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        report = purepatch.apply_files(edit("f") + edit("g", new="long\n" * 1000), root.root)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "failed g: it could not be written: File too large" in str(report)
    assert root.files() == {"f": b"old\n", "g": b"old\n"}
