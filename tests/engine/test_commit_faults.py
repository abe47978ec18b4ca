"""Breaks a commit at every point, and looks at what is left."""

import os
import shutil
import sys
from functools import partial
from itertools import count

import pytest

import purepatch
from tests.engine.faults import AFTER, BEFORE, PATCH, disk_full, forks, is_killed, run_with
from tests.engine.trees import (
    EmptyDirectory,
    create,
    delete,
    edit,
    lay_out,
    posix_only,
    rename,
    snapshot,
)

pytestmark = posix_only


def apply_with(root, around, without=()):
    return run_with(lambda: purepatch.apply_files(PATCH, root), around, without)


def calls_made(tmp_path, without=()):
    names, root = [], lay_out(tmp_path / "undisturbed", BEFORE)
    assert apply_with(root, lambda _, name, call: names.append(name) or call(), without).ok
    assert snapshot(root) == AFTER
    assert {"write", "replace", "mkdir", "unlink", "rmdir", "symlink"} <= set(names)
    return names


def trials(tmp_path, points):
    """Each point with the old tree, which is laid out again only if the last trial changed it."""
    root = None
    for point in points:
        if root is None or snapshot(root) != BEFORE:
            root = lay_out(tmp_path / str(point), BEFORE)
        yield point, root


def without_litter(files):
    return {
        path: value
        for path, value in files.items()
        if ".purepatch-" not in path and (value != EmptyDirectory() or path == "empty")
    }


def assert_each_file_is_whole(root):
    files = snapshot(root)
    now = without_litter(files)
    for path in {*BEFORE, *AFTER, *now}:
        assert now.get(path) in (BEFORE.get(path), AFTER.get(path)), path
    if now != AFTER:
        assert set(BEFORE.values()) <= set(files.values()), "old content is nowhere"


@pytest.mark.parametrize("without", [(), ("link", "chown")], ids=["usual", "no-hard-links"])
def test_any_one_call_can_fail(tmp_path, without):
    refusals = 0
    for nth, root in trials(tmp_path, range(len(calls_made(tmp_path, without)))):

        def around(number, name, call, nth=nth):
            if number == nth and name == "close":
                call()  # a close that fails has still closed
            return disk_full() if number == nth else call()

        report = apply_with(root, around, without)
        assert snapshot(root) == (AFTER if report.ok else BEFORE), nth
        assert report.ok or "No space left on device" in str(report), f"{nth}: {report}"
        refusals += not report.ok
    assert refusals > 100


def test_every_call_can_fail_from_some_point_on(tmp_path):
    unrestored = 0
    for nth, root in trials(tmp_path, range(len(calls_made(tmp_path)))):

        def around(number, name, call, nth=nth):
            return disk_full() if number >= nth and name != "close" else call()

        report = apply_with(root, around)
        assert_each_file_is_whole(root)
        if "undoing the other changes failed too" in str(report):
            assert "No file was changed" not in str(report)
            unrestored += 1
        else:
            assert without_litter(snapshot(root)) == (AFTER if report.ok else BEFORE), nth
        purepatch.recover(root)
        assert snapshot(root) in ([AFTER] if report.ok else [BEFORE, AFTER]), nth
    assert unrestored


@pytest.mark.parametrize("moment", ["before", "after"])
def test_ctrl_c_can_come_at_any_call(tmp_path, moment):
    outcomes = []
    for nth, root in trials(tmp_path, range(len(calls_made(tmp_path)))):

        def around(number, name, call, nth=nth):
            if number != nth:
                return call()
            if moment == "after" and name != "close":  # shutil would close it again, and say so
                try:
                    result = call()
                    getattr(result, "close", lambda: None)()
                except OSError:
                    pass
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            apply_with(root, around)
        assert snapshot(root) in (BEFORE, AFTER), nth
        outcomes.append(snapshot(root) == AFTER)
    assert outcomes == sorted(outcomes), "there is one point of no return"
    assert set(outcomes) == {False, True}


def killed_trees(tmp_path, without=()):
    """The tree as a kill before each write in turn leaves it."""
    for nth in count():
        root = lay_out(tmp_path / f"killed-{nth}", BEFORE)
        if not is_killed(partial(purepatch.apply_files, PATCH, root), nth, without=without):
            assert nth > 50
            return
        yield root


@forks
@pytest.mark.parametrize("without", [(), ("link", "chown")], ids=["usual", "no-hard-links"])
def test_a_kill_at_any_write_is_recovered_to_the_old_tree_or_the_new(tmp_path, without):
    outcomes = []
    for root in killed_trees(tmp_path, without):
        assert_each_file_is_whole(root)
        killed = without_litter(snapshot(root))
        assert b"moved\n" in killed.values()
        mended = purepatch.recover(root)
        now = snapshot(root)
        assert now in (BEFORE, AFTER), root
        assert all(
            path in mended or path.partition("/")[0] in mended
            for path in {*killed, *now}
            if killed.get(path) != now.get(path)
        )
        again = purepatch.recover(root)
        assert (again, again.warnings) == ([], [])
        outcomes.append(now == AFTER)
    assert outcomes == sorted(outcomes), "there is one point of no return"
    assert set(outcomes) == {False, True}


@forks
def test_the_next_writer_recovers_from_a_kill_at_any_write(tmp_path):
    for root in killed_trees(tmp_path):
        is_disturbed = snapshot(root) != BEFORE
        report = purepatch.apply_files(create("next"), root)
        assert report.ok
        assert ("recovered from an interrupted change" in str(report)) == is_disturbed
        assert snapshot(root) in [files | {"next": b"new\n"} for files in (BEFORE, AFTER)], root


@forks
def test_recovery_in_place_can_be_killed_and_the_next_writer_ends_it(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for renames in (6, 12):
        for nth in count():
            root = lay_out(tmp_path / f"{renames}-{nth}", BEFORE)
            assert is_killed(partial(purepatch.apply_files, PATCH, root), renames, {"replace"})
            if not is_killed(partial(purepatch.recover, root), nth, after=True):
                assert nth > 15
                break
            assert purepatch.apply_files(create("next"), root).ok
            assert snapshot(root) == BEFORE | {"next": b"new\n"}, (renames, nth)


@forks
def test_recovery_of_a_copied_tree_can_be_killed_at_any_write(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # it is slow, and a kill cannot tell
    kills = 0
    for root in killed_trees(tmp_path):
        whole = shutil.copytree(root, f"{root}-whole", symlinks=True)
        purepatch.recover(whole)
        for nth in count():
            copy = shutil.copytree(root, tmp_path / "copy", symlinks=True)
            was_killed = is_killed(partial(purepatch.recover, copy), nth, after=True)
            assert purepatch.recover(copy).is_whole
            assert snapshot(copy) == snapshot(whole), (root, nth)
            shutil.rmtree(copy)
            if not was_killed:
                break
            kills += 1
    assert kills > 300


def test_ctrl_c_can_come_between_any_two_lines(tmp_path):
    def interrupted_at(nth, root):
        lines, has_begun = count(), False

        def trace(frame, event, _):
            nonlocal has_begun
            if not frame.f_code.co_filename.endswith(("commit.py", "undo.py", "writing.py")):
                return None
            has_begun |= frame.f_code.co_name == "_swap"
            if has_begun and event == "line" and next(lines) == nth:
                raise KeyboardInterrupt
            return trace

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            return not purepatch.apply_files(PATCH, root).ok
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(earlier)

    for nth, root in trials(tmp_path, count()):
        if not interrupted_at(nth, root):
            break
        assert snapshot(root) in (BEFORE, AFTER), nth
    assert nth > 200


class FailingMapping(dict):
    writes_left, error = 0, OSError("the store is full")

    def _spend(self):
        self.writes_left -= 1
        if self.writes_left == -1:
            raise self.error

    def __setitem__(self, key, value):
        self._spend()
        super().__setitem__(key, value)

    def __delitem__(self, key):
        self._spend()
        super().__delitem__(key)


@pytest.mark.parametrize("nth", range(5))
def test_any_write_to_a_mapping_can_fail(nth):
    before = {"a": "old\n", "b": "old\n", "c": "old\n"}
    patch = edit("a") + delete("b") + rename("c", "d") + create("e")
    files = FailingMapping(before)
    files.writes_left = nth
    assert "the store is full" in str(purepatch.apply_files(patch, files))
    assert files == before
    files.writes_left, files.error = nth, KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        purepatch.apply_files(patch, files)
    assert files == before


def test_a_mapping_that_cannot_be_restored_says_so():
    class Broken(dict):
        def __setitem__(self, key, value):
            if self["a"] == "new\n":
                raise RuntimeError("the store has gone")
            super().__setitem__(key, value)

    report = str(purepatch.apply_files(edit("a") + edit("b"), Broken(a="old\n", b="old\n")))
    assert "the store has gone; undoing the other changes failed too" in report
    assert "No file was changed" not in report


def test_a_file_system_may_read_and_write_a_little_at_a_time(disk, monkeypatch):
    root, read, write = disk({"f": "old\nand more\n", "g": "old\n"}), os.read, os.write
    monkeypatch.setattr(os, "read", lambda descriptor, size: read(descriptor, min(size, 3)))
    monkeypatch.setattr(os, "write", lambda descriptor, data: write(descriptor, data[:3]))
    root.becomes(edit("f") + edit("g"), {"f": "new\nand more\n", "g": "new\n"})
