"""What a durable commit syncs, and in which order."""

import os
from itertools import count

import pytest

import purepatch
from purepatch import _cli
from tests.engine.commits import JOURNAL, OLD, PATCH
from tests.engine.faults import forks
from tests.engine.trees import create, delete, edit, lay_out, posix_only, snapshot

pytestmark = [posix_only, forks]


def writes_in_order(root, patch, monkeypatch, **options):
    """Each write and sync, as its name and the last part of the path that it acts on."""
    log, names = [], {}

    def short(path):
        name = os.path.relpath(path, root)
        return "journal" if name == JOURNAL else name.rpartition("-")[2] if "-" in name else name

    def spy(call, describe):
        real = getattr(os, call)

        def wrapper(*args, **named):
            result = real(*args, **named)
            if call == "open":
                names[result] = short(args[0])
            else:
                log.append(describe(*args))
            return result

        monkeypatch.setattr(os, call, wrapper)

    spy("open", None)
    spy("write", lambda descriptor, _: f"write {names[descriptor]}")
    spy("fsync", lambda descriptor: f"sync {names[descriptor]}")
    spy("replace", lambda _, target: f"rename to {short(target)}")
    spy("link", lambda _, target: f"link {short(target)}")
    for call in ("unlink", "mkdir", "rmdir"):
        spy(call, lambda name, call=call: f"{call} {short(name)}")
    assert purepatch.apply_files(patch, root, **options).ok
    return log


def test_one_durable_file_is_synced_before_its_name_and_its_directory_after(disk, monkeypatch):
    log = writes_in_order(disk(OLD).root, edit("d/b"), monkeypatch, durable=True)
    assert log == [
        *("write b.tmp", "sync b.tmp", "link b.old.tmp"),
        *("rename to d/b", "unlink b.old.tmp", "sync d"),
    ]


def test_each_phase_of_a_durable_commit_is_synced_before_the_next(disk, monkeypatch):
    patch = edit("d/b") + create("e/f") + delete("a")
    log = writes_in_order(disk(OLD).root, patch, monkeypatch, durable=True)
    mark = ["write journal", "sync journal"]
    assert log == [
        *(*mark, "sync ."),
        *("write b.new", "sync b.new", "link b.old", "write f.new", "sync f.new"),
        *(*mark, "sync d", "sync .", *mark),
        *("rename to d/b", "mkdir e", "rename to e/f", "rename to a.old"),
        *("sync e", "sync d", "sync .", *mark),
        *("unlink b.old", "unlink a.old", "sync e", "sync d", "sync ."),
        *("unlink journal", "sync ."),
    ]


def test_nothing_is_synced_unless_asked(disk, monkeypatch):
    log = writes_in_order(disk(OLD).root, PATCH, monkeypatch)
    assert "write journal" in log
    assert not [line for line in log if line.startswith("sync")]


def test_the_command_can_be_durable(disk, monkeypatch):
    root, syncs = disk(OLD | {"patch": edit("a")}).root, []
    monkeypatch.setattr(os, "fsync", syncs.append)
    assert _cli.main(["--durable", "-d", str(root), str(root / "patch")]) == 0
    assert len(syncs) == 2


@pytest.mark.parametrize("patch", [edit("a"), PATCH], ids=["one", "several"])
def test_a_sync_that_fails_is_no_success_unless_the_change_is_safe(tmp_path, monkeypatch, patch):
    for nth in count():
        root, numbers = lay_out(tmp_path / str(nth), OLD), count()

        def fsync(_, nth=nth, numbers=numbers):
            if next(numbers) == nth:
                raise OSError(5, "Input/output error")

        monkeypatch.setattr(os, "fsync", fsync)
        report = purepatch.apply_files(patch, root, durable=True)
        if next(numbers) <= nth:
            break
        assert (snapshot(root) == OLD) == ("No file was changed" in str(report))
        assert not any(".purepatch-" in name for name in snapshot(root))
        assert not report.ok or nth > 10, "only a sync of the tidying may fail unseen"
