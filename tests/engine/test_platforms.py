"""Files keep what they had, here and on simulated file systems of macOS and Windows."""

import errno
import os
import stat
import struct
import unicodedata
from contextlib import suppress
from functools import partial
from itertools import count

import pytest

import purepatch
from purepatch._tree import names
from tests.engine.faults import disk_full, forks, is_killed, run_with
from tests.engine.trees import (
    Link,
    create,
    delete,
    edit,
    envelope,
    lay_out,
    posix_only,
    rename,
    snapshot,
)

pytestmark = posix_only

NOBODY = 65534
needs_root = pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a file away"
)


def not_permitted(*_, **__):
    raise PermissionError(errno.EPERM, "Operation not permitted")


@pytest.mark.parametrize("mode", [0o644, 0o444], ids=oct)
@pytest.mark.parametrize(
    ("patch", "path"),
    [
        (edit("f"), "f"),
        (edit("f") + create("g"), "f"),
        (rename("f", "g"), "g"),
        (create("f"), "f"),
    ],
    ids=["alone", "among-others", "rename", "overwrite"],
)
def test_extended_attributes_are_kept(disk, mode, patch, path):
    root = disk({"f": "old\n"}).root
    try:
        os.setxattr(root / "f", "user.origin", b"\0here")
    except (AttributeError, OSError):
        pytest.skip("this file system has no extended attributes")
    (root / "f").chmod(mode)
    assert purepatch.apply_files(patch, root, overwrite=True).ok
    assert os.getxattr(root / path, "user.origin") == b"\0here"
    assert stat.S_IMODE((root / path).stat().st_mode) == mode


@pytest.mark.parametrize("others", ["", create("g")], ids=["alone", "among-others"])
def test_an_edited_file_does_not_take_the_default_acl_of_its_directory(disk, others):
    root = disk({"f": "old\n"}).root
    (root / "f").chmod(0o640)
    # The owner, one named user, the group, the mask and the others, as Linux stores them.
    rules = [(1, 6, -1), (2, 6, NOBODY), (4, 4, -1), (16, 6, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *rule) for rule in rules)
    try:
        os.setxattr(root, "system.posix_acl_default", acl)
    except (AttributeError, OSError):
        pytest.skip("this file system has no ACLs")
    assert purepatch.apply_files(edit("f") + others, root).ok
    assert "system.posix_acl_access" not in os.listxattr(root / "f")
    assert stat.S_IMODE((root / "f").stat().st_mode) == 0o640
    assert not others or "system.posix_acl_access" in os.listxattr(root / "g")


@needs_root
@pytest.mark.parametrize(("may_give", "mode"), [(True, 0o6755), (False, 0o755)])
def test_setuid_and_setgid_go_with_the_owner(disk, monkeypatch, may_give, mode):
    path = disk({"f": "old\n"}).root / "f"
    os.chown(path, NOBODY, NOBODY)
    path.chmod(0o6755)
    if not may_give:
        monkeypatch.setattr(os, "chown", not_permitted)
    assert purepatch.apply_files(edit("f"), path.parent).ok
    assert stat.S_IMODE(path.stat().st_mode) == mode


@needs_root
@forks
@pytest.mark.parametrize("how", ["failure", "kill"])
def test_a_rollback_keeps_the_owner_of_a_file_that_cannot_be_linked(tmp_path, monkeypatch, how):
    before = {"f": b"old\n", "g": b"old\n", "link": Link("f")}
    patch = edit("f") + delete("link", "f", "120000") + create("link", "g", "120000") + delete("g")
    chown = os.lchown
    for name in ("chown", "lchown", "link"):
        monkeypatch.setattr(os, name, not_permitted)
    for nth in count():
        root, renames = lay_out(tmp_path / str(nth), before), count()
        for name in before:
            chown(root / name, NOBODY, NOBODY)
        action = partial(purepatch.apply_files, patch, root)

        def around(_, name, call, nth=nth, renames=renames):
            return disk_full() if name == "replace" and next(renames) == nth else call()

        if (
            run_with(action, around).ok
            if how == "failure"
            else not is_killed(action, nth, {"replace"})
        ):
            break
        purepatch.recover(root)
        assert snapshot(root) == before
        assert {(root / name).lstat().st_uid for name in before} == {NOBODY}
    assert nth >= 3


@pytest.fixture
def forgiving(monkeypatch, tmp_path):
    """As on macOS: a name finds a file in any case and normal form, and keeps its own spelling."""
    listdir = os.listdir

    def fold(name):
        return unicodedata.normalize("NFD", name).lower()

    def found(path):
        if isinstance(path, int) or not os.fsdecode(path).startswith(f"{tmp_path}/"):
            return path
        real = str(tmp_path)
        for part in os.fsdecode(path)[len(real) + 1 :].split("/"):
            with suppress(OSError):
                part = next((name for name in listdir(real) if fold(name) == fold(part)), part)
            real += "/" + part
        return real

    def wrap(real, paths):
        return lambda *args, **named: real(*map(found, args[:paths]), *args[paths:], **named)

    for name in ("open", "stat", "lstat", "access", "unlink", "mkdir", "rmdir", "listdir", "chmod"):
        monkeypatch.setattr(os, name, wrap(getattr(os, name), 1))
    for name in ("replace", "link"):
        monkeypatch.setattr(os, name, wrap(getattr(os, name), 2))


SPELLINGS = [("caf\u00e9", "cafe\u0301"), ("cafe\u0301", "CAF\u00c9"), ("readme", "README")]


@pytest.mark.parametrize(("one", "other"), [*SPELLINGS, ("\u00e9/f", "e\u0301/f")])
def test_two_spellings_of_a_name_do_not_lose_an_edit(disk, forgiving, one, other):
    root = disk({one: "1\n2\n"})
    root.refuses(edit(one, "1\n2\n") + edit(other, "1\n2\n"), f"the same file as {one}")
    root.refuses(edit(one, "1\n2\n") + create(other), f"the same file as {one}", overwrite=True)
    root.refuses(rename(one, other, verb="copy"), f"the same file as {one}")


@pytest.mark.parametrize(("one", "other"), SPELLINGS)
def test_two_spellings_of_a_new_name_are_refused(disk, forgiving, one, other):
    root = disk({})
    assert not purepatch.apply_files(create(one) + create(other), root.root).ok
    assert root.files() == {}


@pytest.mark.parametrize(("one", "other"), SPELLINGS)
@pytest.mark.parametrize(
    "patch",
    [
        lambda one, other: rename(one, other, "old\n", "new\n"),
        lambda one, other: create(other) + delete(one),
        lambda one, other: envelope(
            f"*** Update File: {one}\n*** Move to: {other}\n@@\n-old\n+new\n"
        ),
    ],
    ids=["rename", "create-and-delete", "v4a"],
)
def test_a_rename_can_change_only_the_spelling(disk, forgiving, one, other, patch):
    disk({one: "old\n"}).becomes(patch(one, other), {other: "new\n"})


@forks
def test_a_rename_of_only_the_spelling_survives_kills(tmp_path, forgiving):
    for nth in count():
        for second in range(8):
            root = lay_out(tmp_path / f"{nth}-{second}", {"readme": "old\n"})
            if not is_killed(partial(purepatch.apply_files, rename("readme", "README"), root), nth):
                assert nth > 8
                return
            is_killed(partial(purepatch.recover, root), second)
            purepatch.recover(root)
            assert snapshot(root) in ({"readme": b"old\n"}, {"README": b"old\n"})


@pytest.fixture
def protective(monkeypatch):
    """As on Windows: a read-only file is neither removed nor replaced."""

    def wrap(real):
        def wrapper(*paths):
            if os.path.lexists(paths[-1]) and not os.lstat(paths[-1]).st_mode & stat.S_IWUSR:
                raise PermissionError(errno.EACCES, "Access is denied")
            return real(*paths)

        return wrapper

    for name in ("unlink", "replace"):
        monkeypatch.setattr(os, name, wrap(getattr(os, name)))


@pytest.mark.parametrize(
    ("patch", "after"),
    [
        (edit("f"), {"f": b"new\n", "g": b"old\n"}),
        (edit("f") + delete("g"), {"f": b"new\n"}),
        (edit("f") + rename("g", "h"), {"f": b"new\n", "h": b"old\n"}),
    ],
    ids=["alone", "with-removal", "with-rename"],
)
def test_a_read_only_file_on_windows_leaves_nothing_behind(tmp_path, protective, patch, after):
    before = {"f": b"old\n", "g": b"old\n"}
    for nth in count():
        root, renames = lay_out(tmp_path / str(nth), before), count()
        for name in before:
            (root / name).chmod(0o444)

        def around(_, name, call, nth=nth, renames=renames):
            return disk_full() if name == "replace" and next(renames) == nth else call()

        report = run_with(partial(purepatch.apply_files, patch, root), around)
        assert snapshot(root) == (after if report.ok else before)
        assert {stat.S_IMODE(path.stat().st_mode) for path in root.iterdir()} == {0o444}
        if report.ok:
            break


@pytest.mark.parametrize("name", ["CONIN$", "d/conout$", "CONIN$.txt", "COM\u00b9", "PUREPA~1"])
def test_every_device_of_windows_is_refused_there(monkeypatch, name):
    assert purepatch.apply_files(create(name), {}).ok
    monkeypatch.setattr(names, "WINDOWS", True)
    assert not purepatch.apply_files(create(name), {}).ok


def test_the_prefix_that_windows_puts_on_a_links_target_is_understood(disk, monkeypatch, tmp_path):
    root = disk({"d/f": "old\n", "in": Link(f"\\\\?\\{tmp_path}/root/d")})
    lay_out(tmp_path, {"outside/f": "old\n", "root/out": Link(f"\\\\?\\{tmp_path}/outside")})
    monkeypatch.setattr(names, "WINDOWS", True)
    root.refuses(edit("out/f"), "leaves the root")
    root.becomes(edit("in/f"), root.files() | {"d/f": "new\n"})
    assert names.with_single_slashes(r"\\?\C:\work") == "C:/work/"
    share = names.with_single_slashes(r"\\host\share")
    assert names.with_single_slashes(r"\\?\UNC\host\share") == share == "/host/share/"
