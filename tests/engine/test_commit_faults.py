"""Breaks a commit at every point, and looks at what is left."""

import errno
import os
import signal
import sys
from itertools import count

import pytest

import purepatch
from tests.engine.trees import (
    EmptyDirectory,
    Executable,
    Link,
    chmod,
    create,
    delete,
    edit,
    lay_out,
    plain,
    posix_only,
    rename,
    snapshot,
)

pytestmark = posix_only

BEFORE = plain(
    {
        "edited": Executable("old\n"),
        "tool": "tool\n",
        "gone/deep/file": "old\n",
        "from/moved": "moved\n",
        "one": "1\n",
        "two": "2\n",
        "was-file": "old\n",
        "was-directory/file": "old\n",
        "link": Link("one"),
        "empty": EmptyDirectory(),
    }
)
PATCH = "".join(
    [
        edit("edited"),
        chmod("tool"),
        create("made/deep/file"),
        delete("gone/deep/file"),
        rename("from/moved", "to/moved"),
        rename("one", "two"),
        rename("two", "one"),
        delete("was-file"),
        create("was-file/file"),
        create("was-directory"),
        delete("was-directory/file"),
        delete("link", "one", "120000"),
        create("link", "two", "120000"),
    ]
)
AFTER = plain(
    {
        "edited": Executable("new\n"),
        "tool": Executable("tool\n"),
        "made/deep/file": "new\n",
        "to/moved": "moved\n",
        "one": "2\n",
        "two": "1\n",
        "was-file/file": "new\n",
        "was-directory": "new\n",
        "link": Link("two"),
        "empty": EmptyDirectory(),
    }
)
CALLS = [
    *("open", "read", "write", "close", "stat", "lstat", "fstat", "listdir", "scandir"),
    *("readlink", "symlink", "link", "replace", "unlink", "mkdir", "rmdir", "chmod", "chown"),
]


def apply_with(root, around, without=()):
    """Applies the patch, with `around(number, name, call)` in place of each file-system call."""
    numbers = count()

    def wrap(name, real):
        return lambda *args, **named: around(next(numbers), name, lambda: real(*args, **named))

    with pytest.MonkeyPatch.context() as patcher:
        for name in CALLS:
            patcher.setattr(os, name, wrap(name, getattr(os, name)))
        for name in without:
            patcher.delattr(os, name)
        return purepatch.apply_files(PATCH, root)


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


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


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


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_killed_process_leaves_each_file_old_or_new(tmp_path):
    names = calls_made(tmp_path)
    writes = {"write", "symlink", "link", "replace", "unlink", "mkdir", "rmdir", "chmod"}
    for nth, root in trials(tmp_path, [n for n, name in enumerate(names) if name in writes]):

        def around(number, name, call, nth=nth):
            return os.kill(os.getpid(), signal.SIGKILL) if number == nth else call()

        if not (child := os.fork()):
            try:
                apply_with(root, around)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        assert_each_file_is_whole(root)
        assert b"moved\n" in without_litter(snapshot(root)).values()


def test_ctrl_c_can_come_between_any_two_lines(tmp_path):
    def interrupted_at(nth, root):
        lines, has_begun = count(), False

        def trace(frame, event, _):
            nonlocal has_begun
            if not frame.f_code.co_filename.endswith("disk.py"):
                return None
            has_begun |= frame.f_code.co_name == "_put"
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
        assert snapshot(root) == BEFORE or without_litter(snapshot(root)) == AFTER, nth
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
