"""Writers take turns: no edit is lost, and none is refused because of another."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

import purepatch
from purepatch import _cli, gnu
from purepatch._tree import locks as lock
from purepatch.tools import PatchEditor, TextEditor
from tests.engine.faults import forks
from tests.engine.trees import block, create, edit, lay_out, posix_only, snapshot

pytestmark = [posix_only, forks]

WRITERS, EDITS = 6, 100


def lines(word):
    return "".join(f"{word} {number}.\n" for number in range(WRITERS * EDITS))


def diff(path, number):
    header = f"--- a/{path}\n+++ b/{path}\n@@ -{number + 1} +{number + 1} @@\n"
    return f"{header}-old {number}.\n+new {number}.\n"


def by_library(root, path, number):
    return purepatch.apply_files(diff(path, number), root).ok


def by_text_editor(root, path, number):
    texts = {"old_str": f"old {number}.", "new_str": f"new {number}."}
    return not TextEditor(root).run({"command": "str_replace", "path": path, **texts}).is_error


def by_patch_editor(root, path, number):
    return PatchEditor(root).update_file(
        {"path": path, "diff": f"@@\n-old {number}.\n+new {number}.\n"}
    )


def by_command(root, path, number, main=_cli.main):
    with tempfile.NamedTemporaryFile("w") as patch:
        patch.write(diff(path, number))
        patch.flush()
        return main(["-s", "-p1", "-d", str(root), "-i", patch.name]) == 0


def by_stand_in(root, path, number):
    return by_command(root, path, number, gnu.main)


def with_a_journal(root, path, number):
    return purepatch.apply_files(diff(path, number) + diff(path + "2", number), root).ok


def write(way, root, path, first):
    return sum(bool(way(root, path, n)) for n in range(first, WRITERS * EDITS, WRITERS))


def in_processes(jobs):
    with multiprocessing.get_context("fork").Pool(WRITERS) as pool:
        return sum(pool.starmap(write, jobs, 1))


def in_threads(jobs):
    with ThreadPoolExecutor(WRITERS) as pool:
        return sum(pool.map(lambda job: write(*job), jobs))


@pytest.mark.parametrize(
    ("run", "ways"),
    [
        (in_processes, [by_library] * 6),
        (in_threads, [by_library, by_text_editor, by_patch_editor] * 2),
        (
            in_processes,
            [by_library, by_text_editor, by_patch_editor, by_command, *[by_stand_in] * 2],
        ),
    ],
    ids=["processes", "threads", "every-way"],
)
def test_600_edits_of_one_file_from_nested_roots_all_land(tmp_path, run, ways):
    lay_out(tmp_path, {"a/b/f": lines("old")})
    (tmp_path / "link").symlink_to("a/b")
    roots = [
        (".", "a/b/f"),
        ("a", "b/f"),
        ("a/b", "f"),
        ("link", "f"),
        ("a", "b/f"),
        (".", "a/b/f"),
    ]
    jobs = [(ways[n], tmp_path / root, path, n) for n, (root, path) in enumerate(roots)]
    assert run(jobs) == 600
    assert snapshot(tmp_path / "a") == {"b/f": lines("new").encode()}


def test_no_writer_takes_a_living_journal_for_a_dead_one(tmp_path):
    lay_out(tmp_path, {"a/f": lines("old"), "a/f2": lines("old")})
    roots = [(tmp_path, "a/f"), (tmp_path / "a", "f")] * 3
    assert in_processes([(with_a_journal, *root, n) for n, root in enumerate(roots)]) == 600
    assert snapshot(tmp_path) == dict.fromkeys(["a/f", "a/f2"], lines("new").encode())


class SlowMapping(dict):
    def __setitem__(self, key, value):
        time.sleep(0)
        super().__setitem__(key, value)


def test_threads_take_turns_on_a_mapping():
    files = SlowMapping(f=lines("old"))
    ways = [by_library, by_text_editor] * 3
    assert in_threads([(way, files, "f", n) for n, way in enumerate(ways)]) == 600
    assert files == {"f": lines("new")}


def no_locks(*_):
    raise OSError(errno.ENOLCK, "No locks available")


@pytest.mark.parametrize("platform", ["no-module", "network-mount"])
def test_without_locks_edits_work_and_threads_take_turns(tmp_path, monkeypatch, platform):
    if platform == "no-module":
        monkeypatch.setattr(lock, "fcntl", None)
    else:
        monkeypatch.setattr(lock.fcntl, "flock", no_locks)
    lay_out(tmp_path, {"f": lines("old"), "f2": lines("old")})
    assert in_threads([(with_a_journal, tmp_path, "f", n) for n in range(WRITERS)]) == 600
    assert snapshot(tmp_path) == dict.fromkeys(["f", "f2"], lines("new").encode())


def test_without_locks_a_fresh_journal_may_be_a_living_writers(disk, monkeypatch):
    monkeypatch.setattr(lock.fcntl, "flock", no_locks)
    root = disk({".purepatch-journal": ""}).root
    assert "--recover" in purepatch.apply_files(create("f") + create("g"), root).warnings[0]
    os.utime(root / ".purepatch-journal", (0, 0))
    assert "recovered" in purepatch.apply_files(create("h"), root).warnings[0]
    assert set(snapshot(root)) == {"f", "g", "h"}


def test_processes_take_turns_by_the_locks_that_windows_has(tmp_path, monkeypatch):
    fcntl = lock.fcntl

    def locking(descriptor, action, size):
        try:
            fcntl.lockf(descriptor, action, size, 0, os.SEEK_CUR)
        except BlockingIOError:
            raise PermissionError(errno.EACCES, "Permission denied") from None

    actions = {"LK_NBLCK": fcntl.LOCK_EX | fcntl.LOCK_NB, "LK_UNLCK": fcntl.LOCK_UN}
    monkeypatch.setitem(sys.modules, "msvcrt", types.SimpleNamespace(locking=locking, **actions))
    monkeypatch.setattr(lock, "fcntl", None)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    root = lay_out(tmp_path / "root", {"a/f": lines("old")})
    roots = [(root, "a/f"), (root / "a", "f")] * 3
    assert in_processes([(by_library, *root, n) for n, root in enumerate(roots)]) == 600
    assert snapshot(root) == {"a/f": lines("new").encode()}


@contextmanager
def another_writer(root):
    """A process that stays in its check, and so holds the lock."""
    code = (
        "import purepatch, sys; purepatch.apply_files(*sys.argv[1:], check=lambda *_: input('!'))"
    )
    argv = [sys.executable, "-c", code, edit("f", new="theirs\n"), root]
    home = os.path.dirname(purepatch.__path__[0])  # it may not be installed
    with subprocess.Popen(argv, cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(1) == b"!"
        try:
            yield process
        finally:
            process.kill()


def test_a_wait_ends_with_an_error_that_says_how_long_it_was(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0.05)
    monkeypatch.chdir(tmp_path)  # for the stand-in leaves it
    root = lay_out(tmp_path / "d", {"f": "old\n"})
    said = "timed out after 0.05 seconds waiting for the lock"
    with another_writer(root):
        assert said in str(purepatch.apply_files(edit("f"), root))
        assert said in str(purepatch.apply_files(edit("d/f"), tmp_path))
        call = {"command": "create", "path": "g", "file_text": ""}
        assert said in TextEditor(root).run(call).text
        assert not by_stand_in(root, "f", 0)
        assert said in capsys.readouterr().err
        with pytest.raises(purepatch.PatchError, match=said):
            purepatch.recover(root)
        assert snapshot(root) == {"f": b"old\n"}, "and there is no lock file"


def test_a_dry_run_and_a_writer_elsewhere_do_not_wait(tmp_path):
    lay_out(tmp_path, {"d/f": "old\n", "e/f": "old\n"})
    with another_writer(tmp_path / "d"):
        assert purepatch.apply_files(edit("d/f"), tmp_path, dry_run=True).ok
        assert purepatch.apply_files(edit("e/f"), tmp_path).ok


def test_a_dead_process_holds_no_lock(disk):
    root = disk({"f": "old\n"})
    with another_writer(root.root) as process:
        threading.Timer(0.05, process.send_signal, [signal.SIGKILL]).start()
        assert purepatch.apply_files(edit("f"), root.root).ok


def test_a_directory_made_again_during_the_wait_is_locked_too(tmp_path, monkeypatch):
    root = lay_out(tmp_path / "d", {"f": "old\n"})
    with another_writer(root) as first, ExitStack() as stack:

        def replace_it(_):
            monkeypatch.undo()
            root.rename(tmp_path / "gone")
            stack.enter_context(another_writer(lay_out(root, {"f": "old\n"})))
            first.kill()
            first.wait()

        clock = types.SimpleNamespace(monotonic=time.monotonic, sleep=replace_it)
        monkeypatch.setattr(lock, "time", clock)
        monkeypatch.setattr(lock, "WAIT_SECONDS", 0.2)
        monkeypatch.setattr(lock.Locks, "_courtesy_until", 0)
        assert "timed out" in str(purepatch.apply_files(edit("f"), root))


def test_a_writer_that_had_a_long_turn_lets_a_waiter_wake_before_its_next(monkeypatch):
    naps = []
    clock = types.SimpleNamespace(now=0, monotonic=lambda: clock.now, sleep=naps.append)
    monkeypatch.setattr(lock, "time", clock)
    monkeypatch.setattr(lock.Locks, "_courtesy_until", 0)
    purepatch.apply_files(create("f"), {})
    purepatch.apply_files(create("f"), {}, check=lambda *_: setattr(clock, "now", 1))
    assert not naps
    purepatch.apply_files(create("f"), {})
    assert len(naps) == 1


def test_a_child_forked_in_a_turn_does_not_keep_it(disk, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 5)
    root = disk({"f": "old\n", "g": "old\n"}).root
    child = multiprocessing.get_context("fork").Process(
        target=purepatch.apply_files, args=(edit("g"), root)
    )
    assert purepatch.apply_files(edit("f"), root, check=lambda *_: child.start()).ok
    child.join()
    assert snapshot(root) == {"f": b"new\n", "g": b"new\n"}


@pytest.mark.parametrize(("inner", "path"), [("d", "e/g"), ("d/e", "g"), (".", "d/e/g")])
def test_a_check_can_call_purepatch(tmp_path, inner, path):
    def check(*_):
        assert purepatch.recover(tmp_path / inner) == []
        report = purepatch.apply_files(edit(path), tmp_path / inner)
        return None if report.ok else str(report)

    lay_out(tmp_path, {"d/e/f": "old\n", "d/e/g": "old\n"})
    assert purepatch.apply_files(edit("e/f"), tmp_path / "d", check=check).ok
    assert snapshot(tmp_path) == {"d/e/f": b"new\n", "d/e/g": b"new\n"}


def test_a_check_can_call_its_own_handler(tree):
    def check(path, *_):
        return (
            path == "f"
            and editor.run({"command": "create", "path": "g", "file_text": "2\n"}).is_error
        )

    root = tree({"h": ""})
    editor = TextEditor(root.root, check=check)
    assert not editor.run({"command": "create", "path": "f", "file_text": "1\n"}).is_error
    assert root.files() == {"f": b"1\n", "g": b"2\n", "h": b""}


def test_a_check_that_edits_the_same_file_keeps_its_edit(tree):
    def check(*_):
        purepatch.apply_files(block("f", new="mine\n"), root.root)

    root = tree({"f": "old\n"})
    assert "changed while" in str(purepatch.apply_files(edit("f"), root.root, check=check))
    assert root.files() == {"f": b"mine\n"}


def test_a_check_that_raises_ends_the_turn(tree):
    root = tree({"f": "old\n"})
    with pytest.raises(ZeroDivisionError):
        purepatch.apply_files(edit("f"), root.root, check=lambda *_: 1 / 0)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(purepatch.apply_files, edit("f"), root.root).result(5).ok


def test_more_directories_than_descriptors_can_be_patched(disk):
    import resource

    names = [f"{number}/f" for number in range(400)]
    root, limits = disk(dict.fromkeys(names, "old\n")), resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        root.becomes("".join(map(edit, names)), dict.fromkeys(names, "new\n"))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
