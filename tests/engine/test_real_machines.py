"""Other programs, mounts and limits: what a commit meets outside a quiet directory."""

import errno
import os
import shutil
import subprocess
import sys
import threading
import types
from contextlib import ExitStack
from functools import partial
from itertools import count

import pytest

import purepatch
from purepatch._disk import writing
from purepatch._plan import Options, Transaction
from tests.engine.faults import forks, is_killed, run_with
from tests.engine.test_locks import another_writer
from tests.engine.trees import Link, create, delete, edit, lay_out, plain, posix_only, snapshot

pytestmark = [posix_only, forks]

OLD = plain({"a": "old\n", "b": "old\n", "d/c": "old\n"})


def appends(path):
    with open(path, "a") as file:
        file.write("mine\n")


def renames_over(path):
    (spare := path.with_name("spare")).write_text("old\nmine\n")
    os.rename(spare, path)


@pytest.mark.parametrize("save", [appends, renames_over])
@pytest.mark.parametrize(
    ("patch", "name"),
    [
        (edit("b"), "b"),
        (edit("a") + edit("b"), "b"),
        (edit("a") + delete("b"), "b"),
        (edit("a") + delete("d/c") + create("d"), "d/c"),
    ],
    ids=["alone", "among-others", "deleted", "in-a-replaced-directory"],
)
def test_a_save_before_any_write_of_a_commit_is_kept(tmp_path, save, patch, name):
    refusals = 0
    for nth in count():
        root, writes, saved = lay_out(tmp_path / str(nth), OLD), count(), []
        path = root / name

        def around(_, kind, call, nth=nth, writes=writes, saved=saved, path=path):
            is_write = kind in ("open", "write", "link", "replace")
            if is_write and not saved and next(writes) == nth:
                saved.append(path.is_file() and path.read_text() == "old\n")
                inode = saved[0] and path.stat().st_ino
                # No system call replaces a file only if it is still the same one.
                saved[0] &= not (save is renames_over and kind == "replace" and name == "b")
                if saved[0]:
                    save(path)
                    assert (path.stat().st_ino == inode) == (save is appends)
            return call()

        report = run_with(partial(purepatch.apply_files, patch, root), around)
        if not saved:
            break
        if saved[0]:
            assert snapshot(root) == OLD | {name: b"old\nmine\n"}, nth
            assert [file.error.code for file in report.files if file.error] == ["changed"]
            refusals += 1
    assert refusals > 2


def test_a_save_by_renaming_is_kept_when_earlier_files_have_been_swapped(tmp_path, monkeypatch):
    def replace(*names, real=os.replace):
        monkeypatch.undo()
        real(*names)
        renames_over(tmp_path / "b")

    monkeypatch.setattr(os, "replace", replace)
    assert not purepatch.apply_files(edit("a") + edit("b"), lay_out(tmp_path, OLD)).ok
    assert snapshot(tmp_path) == OLD | {"b": b"old\nmine\n"}


@pytest.mark.parametrize("patch", [edit("b"), edit("b") + edit("a")], ids=["one", "several"])
def test_a_save_that_begins_in_the_last_instant_can_end_after_the_call(
    tmp_path, monkeypatch, patch
):
    def replace(*names, real=os.replace):
        monkeypatch.undo()
        editor.truncate(0)
        real(*names)

    with open(lay_out(tmp_path, OLD) / "b", "r+") as editor:
        monkeypatch.setattr(os, "replace", replace)
        assert "changed while" in str(purepatch.apply_files(patch, tmp_path))
        editor.write("mine\n")
    assert snapshot(tmp_path) == OLD | {"b": b"mine\n"}


def test_a_root_with_dots_after_a_symlink_is_the_directory_that_the_system_means(tmp_path):
    files = {"real/proj/f": "old\n", "real/sub/x": "", "proj/f": "old\n", "link": Link("real/sub")}
    assert purepatch.apply_files(edit("f"), f"{lay_out(tmp_path, files)}/link/../proj").ok
    with pytest.raises(purepatch.PatchError, match="root cannot be used"):
        purepatch.apply_files(edit("f"), f"{tmp_path}/missing/../proj")
    assert snapshot(tmp_path) == plain(files | {"real/proj/f": "new\n"})


@pytest.mark.parametrize("free", [6, 40])
@pytest.mark.parametrize("which", [slice(None, None, -1), slice(None)], ids=["high", "low"])
def test_locks_leave_descriptors_however_few_are_free(tmp_path, free, which):
    import resource

    names = [f"{number}/f" for number in range(100)]
    purepatch.apply_files(edit("a") + edit("b"), lay_out(tmp_path / "imports", OLD))
    root = lay_out(tmp_path / "root", dict.fromkeys(names, "old\n"))
    limits, held = resource.getrlimit(resource.RLIMIT_NOFILE), []
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        with pytest.raises(OSError, match="open files"):
            while True:
                held.append(stack.enter_context(open(os.devnull)))
        for file in held[which][:free]:
            file.close()
        report = purepatch.apply_files("".join(map(edit, names)), root)
    assert report.ok, str(report)
    assert set(snapshot(root).values()) == {b"new\n"}


@pytest.mark.parametrize("patch", [edit("f"), edit("f") + create("g")], ids=["one", "several"])
def test_a_cancelled_call_stops_waiting_and_writes_nothing(tree, patch):
    def refusal(root, before_commit):
        with Transaction(root, Options(is_cancelled=cancel.is_set)) as transaction:
            transaction.add(purepatch.parse(patch))
            before_commit()
            return next(file.error.code for file in transaction.commit().files if file.error)

    root, cancel = tree({"f": "old\n"}), threading.Event()
    assert refusal(root.root, cancel.set) == "cancelled"
    if not isinstance(root.root, dict):
        with another_writer(root.root):
            assert refusal(root.root, bool) == "cancelled"
    assert root.files() == {"f": b"old\n"}


@pytest.mark.parametrize("patch", [edit("a"), edit("a") + delete("b")], ids=["one", "several"])
@pytest.mark.parametrize("blocker", ["lets go", "stays", "saves"])
def test_a_replace_that_windows_blocks_is_tried_for_two_seconds(
    tmp_path, monkeypatch, patch, blocker
):
    def sleep(seconds):
        if blocker == "saves" and not clock.now:
            renames_over(tmp_path / "a")
        clock.now += seconds

    def replace(*names, real=os.replace):
        if blocker == "stays" or clock.now < 1.5:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        real(*names)

    clock = types.SimpleNamespace(now=0, monotonic=lambda: clock.now, sleep=sleep)
    monkeypatch.setattr(writing, "time", clock)
    monkeypatch.setattr(os, "replace", replace)
    report = purepatch.apply_files(patch, lay_out(tmp_path, OLD))
    assert report.ok == (blocker == "lets go")
    assert clock.now < 2.1
    after = {"lets go": b"new\n", "stays": b"old\n", "saves": b"old\nmine\n"}[blocker]
    assert snapshot(tmp_path)["a"] == after
    assert not list(tmp_path.glob(".purepatch-*"))


def check_a_mounted_file(top):
    """Runs with mounts of its own, as in a container that was given one file."""
    old, new = "a long old line\n", "new\n"
    for patch in (edit("d/c", old, new), edit("a") + edit("d/c", old, new) + delete("b")):
        for nth in count():
            place = top / f"{len(patch)}-{nth}"
            root = lay_out(place / "root", OLD)
            outside = lay_out(place, {"outside": old}) / "outside"
            subprocess.run(["mount", "--bind", outside, root / "d/c"], check=True)
            before = snapshot(root)
            after = before | {"d/c": new.encode()}
            if "a/b" in patch:
                after = {"a": b"new\n", "d/c": new.encode()}
            if not is_killed(partial(purepatch.apply_files, patch, root), nth, after=True):
                assert (snapshot(root), outside.read_text()) == (after, new)
                assert nth > 10
                break
            assert old.encode() in snapshot(root).values() or outside.read_text() == new
            assert purepatch.apply_files(create("d/next"), root).ok
            (root / "d/next").unlink()
            assert snapshot(root) in (before, after), nth
    report = purepatch.apply_files(edit("a", "new\n", "newer\n") + delete("d/c", new), root)
    assert "mount point" in str(report)
    assert snapshot(root) == after


def test_a_file_that_is_a_mount_point_is_edited_and_survives_kills(tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"], check=False).returncode:
        pytest.skip("this machine gives no private mount namespace")
    code = "import pathlib, sys; from tests.engine.test_real_machines import check_a_mounted_file"
    code += "; check_a_mounted_file(pathlib.Path(sys.argv[1]))"
    home = os.path.dirname(purepatch.__path__[0])
    subprocess.run([*private, sys.executable, "-c", code, tmp_path], check=True, cwd=home)
