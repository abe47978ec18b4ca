"""Whatever a user does after a kill, recovery loses none of it."""

import os
import random
import shutil
import subprocess
from functools import partial

import pytest

import purepatch
from tests.engine.commits import JOURNAL
from tests.engine.faults import forks, is_killed
from tests.engine.trees import create, delete, edit, lay_out, plain, posix_only, rename, snapshot

pytestmark = [posix_only, forks]
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

OLD = plain({"one": "old\n", "two": "old\n", "other": "old\n"})
NEW = OLD | plain({"added": "new\n", "one": "new\n", "two": "new\n"})
PATCH = create("added") + edit("one") + edit("two")


def git(root, *arguments):
    settings = ["user.name=A", "user.email=a@example.invalid", "core.fsync=none", "gc.auto=0"]
    argv = ["git", *(word for each in settings for word in ("-c", each)), "-C", root, *arguments]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(argv, check=True, capture_output=True, env=env)


def commit_all(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "work", "--allow-empty")


def repository(root, files):
    git(lay_out(root, files), "init", "-q", "--template=")
    commit_all(root)
    return root


def files_of(root):
    return {path: value for path, value in snapshot(root).items() if path[:5] != ".git/"}


def kill_after(renames, root, patch=PATCH):
    assert is_killed(
        partial(purepatch.apply_files, patch, root), renames - 1, {"replace"}, after=True
    )
    return root


def goes_on_and_touches_nothing(root, why):
    before = files_of(root)
    report = purepatch.apply_files(edit("other"), root)
    assert report.ok
    assert files_of(root) == before | {"other": b"new\n"}
    assert why in report.warnings[0]
    assert "--recover" in report.warnings[0]


@needs_git
def test_a_change_that_was_reset_and_redone_by_hand_stays(tmp_path):
    root = kill_after(2, repository(tmp_path, OLD))
    git(root, "checkout", ".")
    (root / "added").unlink()
    lay_out(root, NEW)
    goes_on_and_touches_nothing(root, "changed since")
    assert purepatch.recover(root).is_whole
    assert (NEW | {"other": b"new\n"}).items() <= files_of(root).items()
    assert not [path for path in files_of(root) if ".purepatch-" in path]


@pytest.mark.parametrize(
    "change",
    [
        lambda root: (root / "added").write_text("new\n") and os.utime(root / "added", (9, 9)),
        lambda root: (root / "added").unlink(),
        lambda root: (root / "one").chmod(0o755),
        lambda root: (root / "two").write_text("mine\n"),
        lambda root: (root / "two").unlink(),
        lambda root: next(root.glob("*two.new")).unlink(),
        lambda root: next(root.glob("*one.old")).write_text("mine\n"),
    ],
    ids=["same-bytes", "removed", "mode", "not-reached", "not-reached-removed", "new", "old"],
)
def test_one_path_that_is_not_as_the_writer_left_it_stops_all_recovery(tmp_path, change):
    change(root := kill_after(2, lay_out(tmp_path, OLD)))
    goes_on_and_touches_nothing(root, "changed since")


def test_a_file_put_in_a_directory_that_the_commit_made_stops_it_too(tmp_path):
    root = kill_after(1, lay_out(tmp_path, OLD), create("d/f") + edit("one"))
    goes_on_and_touches_nothing(lay_out(root, {"d/mine": "mine\n"}), "d changed since")


@pytest.mark.parametrize("first", [edit("one"), rename("one", "d") + create("one/f")])
def test_a_half_edited_tree_whose_backups_were_cleaned_away_is_not_whole(tmp_path, first):
    root = kill_after(1 + first.count("rename from"), lay_out(tmp_path, OLD), first + edit("two"))
    next(root.glob("*one.old")).unlink()
    recovered = purepatch.recover(root)
    assert not recovered.is_whole
    assert "one cannot be restored: its backup is gone" in recovered.warnings


def test_a_commit_whose_renames_are_done_is_finished(tmp_path):
    report = purepatch.apply_files(edit("absent"), kill_after(3, lay_out(tmp_path, OLD)))
    assert "it was complete" in report.warnings[0]
    assert snapshot(tmp_path) == NEW


def test_a_complete_commit_that_was_built_on_is_never_undone(tmp_path):
    (kill_after(3, lay_out(tmp_path, OLD)) / "two").write_text("new\nimport added\n")
    goes_on_and_touches_nothing(tmp_path, "two changed since")
    assert purepatch.recover(tmp_path).is_whole
    kept = {path: text for path, text in snapshot(tmp_path).items() if ".before-" not in path}
    assert kept == NEW | {"two": b"new\nimport added\n", "other": b"new\n"}


def test_a_refused_call_that_recovered_does_not_say_that_nothing_changed(tmp_path):
    report = purepatch.apply_files(edit("absent"), kill_after(2, lay_out(tmp_path, OLD)))
    assert snapshot(tmp_path) == OLD
    assert "No file was changed" not in str(report)


@needs_git
def test_a_journal_that_went_into_git_acts_in_no_clone_and_no_checkout(tmp_path):
    root = repository(tmp_path / "root", OLD | {"d/f": "old\n", "d/other": "old\n"})
    commit_all(kill_after(2, root, edit("one") + edit("d/f") + edit("two")))
    git(tmp_path, "clone", "root", "clone")
    goes_on_and_touches_nothing(tmp_path / "clone", "copied here from another directory")
    outside = files_of(tmp_path / "clone") | {"d/other": b"new\n"}
    goes_on_and_touches_nothing(tmp_path / "clone/d", "../" + JOURNAL)
    assert files_of(tmp_path / "clone") == outside
    purepatch.recover(root)
    git(root, "reset", "--hard")
    goes_on_and_touches_nothing(root, "changed since")


def test_a_copy_whose_name_is_taken_gets_another(tmp_path):
    (kill_after(2, lay_out(tmp_path, OLD)) / "one").write_text("mine\n")
    token = next(tmp_path.glob("*one.old")).name.split("-")[1]
    goes_on_and_touches_nothing(lay_out(tmp_path, {f"one.before-{token}-1": "taken\n"}), "one")
    assert f"one.before-{token}-1.2" in purepatch.recover(tmp_path)
    assert {b"mine\n", b"taken\n", b"old\n"} <= set(snapshot(tmp_path).values())


def test_a_fresh_journal_from_another_machine_may_be_a_living_writers(tmp_path, monkeypatch):
    kill_after(2, lay_out(tmp_path, OLD))
    monkeypatch.setattr("purepatch._disk.recovery.this_machine", lambda: -1)
    goes_on_and_touches_nothing(tmp_path, "may still be at work")
    os.utime(tmp_path / JOURNAL, (0, 0))
    assert "by undoing it" in purepatch.apply_files(edit("absent"), tmp_path).warnings[0]


class History:
    """A repository, and a user who writes in it between patches that are killed."""

    NAMES = ("a", "b", "d/c", "d/e", "d/deep/f", "g/h")

    def __init__(self, top, seed):
        self.random, self.top = random.Random(seed), top
        self.root = repository(top / "0", {name: f"{name}\n" for name in self.NAMES[:4]})
        self.written = {}  # by the user, and not since replaced by the user or by a patch
        self.meant = {}  # by the last patch
        self.clock = 0

    def fresh(self):
        return f"{self.random.random()}\n"

    def write(self, name, text):
        path = self.root / name
        if self.random.random() < 0.5:  # as editors that save by renaming do
            path.unlink(missing_ok=True)
        lay_out(self.root, {name: text})
        self.clock += 1  # a person is slower than the file system's clock
        os.utime(path, (self.clock, self.clock))
        self.written[name] = text.encode()

    def edits(self):
        self.write(self.random.choice(self.NAMES), self.fresh())

    def redoes(self):
        for name, text in self.meant.items():
            if text and self.random.random() < 0.8:
                self.write(name, text)

    def resets(self):
        git(self.root, "reset", "--hard")
        self.written.clear()

    def commits(self):
        commit_all(self.root)

    def clones(self):
        commit_all(self.root)
        git(self.top, "clone", "--template=", self.root, clone := self.top / self.fresh().strip())
        self.root = clone

    def is_killed_patching(self):
        purepatch.apply_files(edit("absent"), self.root)  # which may recover
        self.finds_all_in_place()
        files, patch, self.meant = files_of(self.root), "", {}
        for name in self.random.sample(self.NAMES, 3):
            old, new = files.get(name, b"").decode(), self.fresh()
            if old and self.random.random() < 0.3:
                is_moved = f"{name}2" not in files
                patch += rename(name, f"{name}2") if is_moved else delete(name, old)
            else:
                patch += edit(name, old, new) if old else create(name, new)
                self.meant[name] = new
            self.written.pop(name, None)
        is_killed(partial(purepatch.apply_files, patch, self.root), self.random.randrange(8, 26))

    def calls(self):
        root = self.root / self.random.choice(["", "", "d"])
        if root.exists():
            assert purepatch.apply_files(create(self.fresh().strip()), root).ok

    def recovers(self):
        purepatch.recover(self.root)
        files = files_of(self.root)
        assert set(self.written.values()) <= set(files.values())
        assert not [path for path in files if JOURNAL in path]
        self.written = {
            name: text for name, text in self.written.items() if files.get(name) == text
        }

    def finds_all_in_place(self):
        assert self.written.items() <= files_of(self.root).items()


@needs_git
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "12"))))
def test_kills_mixed_with_edits_resets_and_clones_lose_nothing_that_the_user_wrote(
    tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # it is slow, and a kill cannot tell
    user = History(tmp_path, seed)
    choices = [user.edits, user.redoes, user.calls] * 2
    choices += [user.resets, user.commits, user.clones, user.recovers]
    for _ in range(6):
        user.is_killed_patching()
        for action in user.random.choices(choices, k=3):
            action()
            user.finds_all_in_place()
    user.recovers()
