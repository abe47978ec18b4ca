"""What recovery does and says, and what a journal cannot make it do."""

import json
import os
import subprocess
import sys
import time
import zlib
from functools import partial
from itertools import count

import pytest

import purepatch
from purepatch import _cli
from purepatch.tools import TextEditor
from tests.engine.commits import JOURNAL, OLD, PATCH
from tests.engine.faults import disk_full, forks, is_killed, run_with
from tests.engine.trees import (
    EmptyDirectory,
    Link,
    block,
    create,
    edit,
    envelope,
    lay_out,
    plain,
    posix_only,
    rename,
    snapshot,
)

pytestmark = [posix_only, forks]

TOKEN = "0123456789ab"


@pytest.fixture
def torn(tmp_path):
    """A tree whose writer died with every change made but the removal of `last`."""
    root = lay_out(tmp_path / "root", OLD)
    assert is_killed(partial(purepatch.apply_files, PATCH, root), 4, {"replace"})
    assert {"a": b"new\n", "d/made": b"new\n", "last": b"old\n"}.items() <= snapshot(root).items()
    return root


def without_copies(root):
    return {path: value for path, value in snapshot(root).items() if ".undone-" not in path}


def test_recover_returns_the_paths_that_it_mended(torn):
    assert purepatch.recover(torn) == ["a", "d/b", "d/made", "gone"]
    assert snapshot(torn) == OLD


def test_the_same_patch_can_simply_be_sent_again(torn):
    report = purepatch.apply_files(PATCH, torn)
    assert report.warnings == [
        "recovered from an interrupted change by undoing it in a, d/b, d/made, gone"
    ]
    assert snapshot(torn) == plain({"a": "new\n", "d/b": "new\n", "d/made": "new\n"})


@pytest.mark.parametrize("age", [0, 3600])
def test_a_dry_run_only_warns(torn, age):
    os.utime(torn / JOURNAL, (time.time() - age,) * 2)
    before = snapshot(torn)
    for root, name in [(torn, "last"), (torn.parent, "root/last")]:
        assert "--recover" in purepatch.apply_files(edit(name), root, dry_run=True).warnings[0]
    assert "--recover" in TextEditor(torn).run({"command": "view", "path": "a"}).text
    assert snapshot(torn) == before


def test_a_handler_recovers_and_says_so(torn):
    call = {"command": "str_replace", "path": "a", "old_str": "old", "new_str": "mine"}
    assert "recovered from" in TextEditor(torn).run(call).text
    assert snapshot(torn) == OLD | {"a": b"mine\n"}


@pytest.mark.parametrize("command", [["purepatch", "-s"], ["purepatch.gnu", "-s", "-p1"]])
def test_a_command_recovers_and_says_so_even_if_quiet(torn, command):
    argv = [sys.executable, "-m", *command, "-d", torn]
    done = subprocess.run(argv, input=edit("a", new="mine\n"), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert "recovered from" in done.stderr
    assert snapshot(torn) == OLD | {"a": b"mine\n"}


def test_a_writer_on_an_outer_root_recovers_on_its_way_in(torn):
    assert "root/d/b" in purepatch.apply_files(edit("root/last"), torn.parent).warnings[0]
    assert snapshot(torn) == OLD | {"last": b"new\n"}


def test_a_writer_on_an_inner_root_only_warns_of_a_change_that_reached_it(torn):
    before = snapshot(torn)
    report = purepatch.apply_files(create("mine"), torn / "d")
    assert "(see ../.purepatch-journal)" in report.warnings[0]
    assert snapshot(torn) == before | {"d/mine": b"new\n"}


def test_nothing_above_a_root_is_touched_otherwise(torn):
    before = snapshot(lay_out(torn, {"apart/f": "old\n"}))
    assert purepatch.apply_files(edit("f"), torn / "apart").warnings == []
    assert "--recover" in purepatch.recover(torn / "d").warnings[0]
    assert snapshot(torn) == before | {"apart/f": b"new\n"}


def test_recover_finds_a_journal_at_any_depth(torn):
    assert "root/d/b" in purepatch.recover(torn.parent)
    assert snapshot(torn) == OLD


@pytest.mark.parametrize("path", ["a", "d/b", "gone"])
def test_a_file_changed_since_stays_and_its_old_version_is_named(torn, path, capsys):
    (torn / path).write_text("odd\n")
    assert _cli.main(["--recover", "-d", str(torn)]) == 1
    kept = (
        capsys.readouterr().out.partition(f"{path} was changed since")[2].split("\n")[0].split()[-1]
    )
    assert without_copies(torn) == OLD | {path: b"odd\n", kept: b"old\n"}
    assert purepatch.recover(torn) == []
    assert (torn / kept).exists()


def test_a_new_file_changed_since_stays(torn):
    (torn / "d/made").write_text("odd\n")
    mended = purepatch.recover(torn)
    assert "d/made was changed since" in mended.warnings[1]
    assert without_copies(torn) == OLD | {"d/made": b"odd\n"}


def test_a_file_that_the_commit_never_reached_keeps_its_change(torn):
    (torn / "last").write_text("odd\n")
    assert purepatch.recover(torn).is_whole
    assert without_copies(torn) == OLD | {"last": b"odd\n"}


def test_files_that_the_user_has_restored_need_no_copy(torn):
    lay_out(torn, OLD)
    assert purepatch.recover(torn).is_whole
    assert without_copies(torn) == OLD
    assert [path.partition(".")[0] for path in snapshot(torn) if path not in OLD] == ["d/made"]


def test_a_killed_recovery_still_names_the_old_version(torn):
    (torn / "gone").write_text("odd\n")
    assert is_killed(partial(purepatch.recover, torn), 1, {"replace"})
    assert "gone was changed since" in purepatch.recover(torn).warnings[1]


def test_a_journal_that_cannot_be_written_is_still_ended(torn, monkeypatch):
    def open_for_reading(name, flags, *mode, real=os.open):
        if flags & os.O_WRONLY:
            raise PermissionError(13, "Permission denied")
        return real(name, flags, *mode)

    monkeypatch.setattr(os, "open", open_for_reading)
    purepatch.recover(torn)
    assert snapshot(torn) == OLD


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs a second user")
def test_another_users_journal_is_not_trusted_in_a_shared_place_or_above_the_root(torn):
    os.chown(torn / JOURNAL, 65534, 65534)
    assert purepatch.apply_files(edit("no"), torn / "d").warnings == []
    torn.chmod(0o1777)
    assert "another user's" in purepatch.apply_files(edit("no"), torn).warnings[0]
    torn.chmod(0o775)
    assert "recovered" in purepatch.apply_files(edit("no"), torn).warnings[0]


def test_a_recovery_that_fails_says_so_and_can_be_run_again(torn):
    def around(_, name, call):
        return disk_full() if name == "replace" else call()

    report = run_with(partial(purepatch.apply_files, create("next"), torn), around)
    assert "could not be used: No space left" in str(report)
    assert purepatch.recover(torn)
    assert snapshot(torn) == OLD


def test_a_root_that_cannot_be_written_has_the_journal_further_down(disk, monkeypatch):
    before = plain({"d/f": "old\n", "e/g": "old\n"})
    root, access = disk(before).root, os.access
    monkeypatch.setattr(os, "access", lambda name, how: name != str(root) and access(name, how))
    patch = edit("d/f") + edit("e/g")
    assert is_killed(partial(purepatch.apply_files, patch, root), 1, {"replace"})
    assert (root / "d" / JOURNAL).exists()
    with pytest.raises(purepatch.PatchError, match="above this root"):
        purepatch.recover(root / "d")
    assert purepatch.recover(root) == ["d/f"]
    assert snapshot(root) == before


def test_the_command_recovers(torn, capsys):
    assert _cli.main(["--recover", "--dry-run", "-d", str(torn)]) == 2
    assert _cli.main(["--recover", "--json", "-d", str(torn)]) == 0
    assert json.loads(capsys.readouterr().out)["recovered"] == ["a", "d/b", "d/made", "gone"]
    assert _cli.main(["--recover", "-d", str(torn)]) == 0
    assert capsys.readouterr().out == "nothing to recover\n"
    assert _cli.main(["--recover", "-d", str(torn / "missing")]) == 2


@pytest.mark.parametrize("by", ["recover", "the next writer"])
def test_one_file_has_no_journal_and_its_strays_are_removed(tmp_path, by):
    for nth in count():
        root = lay_out(tmp_path / str(nth), {"d/f": "old\n", "d/g": "old\n"})
        if not is_killed(partial(purepatch.apply_files, edit("d/f"), root), nth):
            break
        assert os.listdir(root) == ["d"]
        if by == "recover":
            purepatch.recover(root)
        else:
            assert purepatch.apply_files(edit("d/g"), root).ok
        assert sorted(snapshot(root)) == ["d/f", "d/g"]
        assert snapshot(root)["d/f"] == (b"new\n" if nth == 4 else b"old\n")
    assert nth == 5, "it creates, fills, links, renames and unlinks"


def test_a_temporary_file_without_its_journal_is_named_and_kept(torn):
    (torn / JOURNAL).unlink()
    before = snapshot(torn)
    found = purepatch.recover(torn)
    assert "-0-a.old" in found.warnings[0]
    assert not found.is_whole
    assert snapshot(torn) == before


def journal(*steps, phase="swapping", version=1, token=TOKEN):
    return f"purepatch journal {version} {phase}\n{json.dumps({'token': token, 'steps': steps})}\n"


def digest(data):
    return f"file {len(data)} {zlib.crc32(data):08x}"


def as_left_by_version_1(root, has_removed):
    stored = (
        "purepatch journal 1 swapping\n"
        '{"token": "0123456789ab", "steps": [["replace", "d/a", "d/", "file 4 340a50c8"], '
        '["mkdir", "e", "", ""], ["add", "e/b", "", "file 4 340a50c8"], ["remove", "c", "", ""]]}\n'
    )
    files = {JOURNAL: stored, "d/a": "new\n", "e/b": "new\n"}
    files[f"d/.purepatch-{TOKEN}-0-a.old"] = "1\n"
    return lay_out(root, files | {f".purepatch-{TOKEN}-3-c.old" if has_removed else "c": "2\n"})


def test_a_journal_of_version_1_is_undone_by_recover_alone(tmp_path):
    before = snapshot(as_left_by_version_1(tmp_path, has_removed=False))
    assert "earlier release" in purepatch.apply_files(edit("no"), tmp_path).warnings[0]
    assert snapshot(tmp_path) == before
    assert purepatch.recover(tmp_path) == ["d/a", "e/b"]
    copies = {f"d/a.undone-{TOKEN}-0": b"new\n", f"b.undone-{TOKEN}-2": b"new\n"}
    assert snapshot(tmp_path) == {"d/a": b"1\n", "c": b"2\n", **copies}


def test_a_journal_of_version_1_whose_renames_are_done_is_finished(tmp_path):
    assert purepatch.recover(as_left_by_version_1(tmp_path, has_removed=True)).is_whole
    copies = {f"d/a.before-{TOKEN}-0": b"1\n", f"c.before-{TOKEN}-3": b"2\n"}
    assert snapshot(tmp_path) == {"d/a": b"new\n", "e/b": b"new\n", **copies}


def test_a_journal_cut_short_anywhere_is_removed(tmp_path):
    whole = journal(["remove", "f", "", ""], phase="staging ")
    for size in range(len(whole) + 1):
        purepatch.recover(lay_out(tmp_path, {JOURNAL: whole[:size], "f": "old\n"}))
        assert snapshot(tmp_path) == {"f": b"old\n"}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (journal(version=3), "version 3"),
        (journal(["add", "../outside/f", "", digest(b"old\n")]), "outside"),
        (journal(["add", "/f", "", digest(b"old\n")]), "outside"),
        (journal(["add", ".git/config", "", digest(b"old\n")]), ".git"),
        (journal(["remove", ".GIT/hooks/x", "", ""]), ".git"),
        (journal(["remove", JOURNAL, "", ""]), "no patch may use"),
        (journal(["remove", "f", "../outside/", ""]), "damaged"),
        (journal(["remove", "f", "", ""], token="/../../f"), "damaged"),
        (journal(["remove", "", "", ""]), "damaged"),
        (journal(["remove", 1, "", ""]), "damaged"),
        (journal(["run", "f", "", ""]), "damaged"),
        (journal(["remove"]), "damaged"),
        (journal(phase="other"), "damaged"),
        ("purepatch journal 1 swapping\n" + "[" * 100_000, "damaged"),
        (b"\xff\0 notes", "damaged"),
        (Link("../outside/f"), "not a regular file"),
        (EmptyDirectory(), "not a regular file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_journal_is_left_alone_and_stops_no_edit(tmp_path, text, why):
    inside = {JOURNAL: text, "f": "old\n", "g": "old\n", ".git/config": "old\n"}
    root = lay_out(tmp_path / "root", inside)
    before = snapshot(lay_out(tmp_path, {"outside/f": "old\n"}))
    with pytest.raises(purepatch.PatchError, match=why):
        purepatch.recover(root)
    assert snapshot(tmp_path) == before
    assert why in purepatch.apply_files(edit("f") + edit("g"), root).warnings[0]
    assert snapshot(tmp_path) == before | {"root/f": b"new\n", "root/g": b"new\n"}


@pytest.mark.parametrize("phase", ["staging ", "swapping", "finished"])
@pytest.mark.parametrize("target", ["../outside", ".git"])
@pytest.mark.parametrize("is_planted", [False, True], ids=["link", "link-put-back"])
def test_recovery_follows_no_symlink(tmp_path, phase, target, is_planted):
    steps = [
        ["add", "link/f", "", digest(b"old\n")],
        ["replace", "link/f", "link/", digest(b"old\n")],
        ["remove", "link/g", "", ""],
        ["mkdir", "link/empty", "", ""],
        ["remove", "link/empty/f", "", ""],
        ["remove", "link", "", ""],
    ]
    files = {
        JOURNAL: journal(*steps, phase=phase),
        f".purepatch-{TOKEN}-5-link.old" if is_planted else "link": Link(target),
        f".purepatch-{TOKEN}-2-g.old": "planted\n",
    }
    root = lay_out(tmp_path / "root", files)
    guarded = {"f": "old\n", "empty": EmptyDirectory(), f".purepatch-{TOKEN}-1-f.old": "planted\n"}
    lay_out(root / target, guarded)
    purepatch.recover(root)
    assert snapshot(root / target) == plain(guarded)


@pytest.mark.parametrize(
    "name", [JOURNAL, "d/.PurePatch-Journal", f"{JOURNAL}/f", f".purepatch-{TOKEN}-0-f.old"]
)
def test_no_patch_can_write_a_journal(disk, name):
    root = disk({"f": "old\n", "link": Link(name)})
    added = envelope(f"*** Add File: {name}\n+new\n")
    for patch in (create(name), rename("f", name), added, block("link", ""), edit("link")):
        assert not root.apply(patch).ok
    call = {"command": "create", "path": name, "file_text": "new\n"}
    assert "kept for purepatch" in TextEditor(root.root).run(call).text
    argv = [sys.executable, "-m", "purepatch.gnu", "-p1", "-t", "-d", root.root]
    assert subprocess.run(argv, input=create(name).encode(), capture_output=True).returncode
    assert root.files() == {"f": b"old\n", "link": Link(name)}


def test_a_name_that_only_begins_like_ours_is_the_users(disk):
    root = disk({".purepatch-config": "old\n"})
    root.becomes(edit(".purepatch-config"), {".purepatch-config": "new\n"})
    assert purepatch.recover(root.root).warnings == []


def test_a_mapping_cannot_be_recovered():
    with pytest.raises(purepatch.PatchError, match="only a directory"):
        purepatch.recover({})
