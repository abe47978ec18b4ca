"""Nothing outside the root, in `.git` or other than a file is read or written."""

import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purepatch
from purepatch._tree import names
from tests.engine.trees import (
    Link,
    block,
    chmod,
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

WAYS = {
    "edit": edit,
    "create": create,
    "delete": delete,
    "chmod": chmod,
    "rename-from": lambda path: rename(path, "taken"),
    "rename-to": lambda path: rename("f", path),
    "copy-from": lambda path: rename(path, "taken", verb="copy"),
    "plain-diff": lambda path: f"--- {path}\n+++ {path}\n@@ -1 +1 @@\n-old\n+new\n",
    "block": block,
    "new-block": lambda path: block(path, ""),
    "v4a-add": lambda path: envelope(f"*** Add File: {path}\n+new\n"),
    "v4a-delete": lambda path: envelope(f"*** Delete File: {path}\n"),
    "v4a-move": lambda path: envelope(f"*** Update File: f\n*** Move to: {path}\n@@\n-old\n+new\n"),
}
every_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
UNPREFIXED = ["plain-diff", "block", "new-block", "v4a-add", "v4a-delete", "v4a-move"]


@pytest.fixture(autouse=True)
def outside(tmp_path):
    """A directory beside the root, whose name starts as the root's does. It must not change."""
    folder = lay_out(tmp_path / "root-outside", {"f": "old\n"})
    yield folder
    assert snapshot(folder) == {"f": b"old\n"}
    assert set(os.listdir(tmp_path)) <= {"root", "root-outside", "alias"}


@every_way
@pytest.mark.parametrize("path", ["../root-outside/f", "d/../../root-outside/f", "d/../f"])
def test_dot_dot_is_refused(tree, way, path):
    tree({"f": "old\n", "d/f": "old\n"}).refuses(way(path), "'..'", overwrite=True)


@pytest.mark.parametrize("way", UNPREFIXED)
def test_an_absolute_path_outside_is_refused(tree, outside, way):
    patch = WAYS[way]((outside / "f").as_posix())
    tree({"f": "old\n"}).refuses(patch, "outside the root", overwrite=True)


@pytest.mark.parametrize("way", ["plain-diff", "block"])
def test_an_absolute_path_inside_is_fine(disk, way):
    root = disk({"d/f": "old\n"})
    report = root.becomes(WAYS[way]((root.root / "d/f").as_posix()), {"d/f": "new\n"})
    assert report.files[0].path == "d/f"


def test_an_absolute_path_cannot_climb_out(disk):
    root = disk({"f": "old\n"})
    root.refuses(block(f"{root.root.as_posix()}/../root-outside/f"), "'..'")


@posix_only
@pytest.mark.parametrize("spelling", ["root", "alias"])
def test_a_root_behind_a_link_has_two_absolute_names(disk, tmp_path, spelling):
    root = disk({"f": "old\n"})
    (tmp_path / "alias").symlink_to("root")
    assert purepatch.apply_files(block(f"{tmp_path}/{spelling}/f"), tmp_path / "alias").ok
    assert root.files() == {"f": b"new\n"}


@posix_only
@every_way
@pytest.mark.parametrize("target", ["../root-outside", "{outside}", "d/../../root-outside", "hop"])
def test_a_path_through_a_link_that_leaves_is_refused(disk, outside, way, target):
    links = {"out": Link(target.format(outside=outside)), "hop": Link("../root-outside")}
    root = disk({"f": "old\n", "d/f": "old\n", **links})
    root.refuses(way("out/f"), "symlink that leaves the root", overwrite=True)


@posix_only
@pytest.mark.parametrize("way", ["edit", "chmod", "plain-diff", "block"])
def test_a_file_that_is_a_link_to_the_outside_is_not_edited(disk, way):
    disk({"out": Link("../root-outside/f")}).refuses(WAYS[way]("out"), "leaves the root")


@posix_only
@every_way
def test_replacing_or_removing_a_link_never_reaches_its_target(disk, way):
    root = disk({"f": "old\n", "out": Link("../root-outside/f")})
    root.apply(way("out"), overwrite=True)
    assert root.files().get("taken") != b"old\n"


@posix_only
@pytest.mark.parametrize("way", [edit, create, delete])
@pytest.mark.parametrize("order", [1, -1], ids=["link-first", "link-last"])
def test_a_link_that_the_same_patch_makes_is_no_way_out(tree, way, order):
    parts = [create("out", "../root-outside", "120000"), way("out/f")][::order]
    tree({}).refuses("".join(parts), "failed out/f", overwrite=True)


@posix_only
def test_a_link_that_the_same_patch_moves_is_no_way_out(disk):
    root = disk({"d/up": Link("../root-outside")})  # inside for now, and dangling
    root.refuses(rename("d/up", "up") + create("up/g"), "leaves the root")


@posix_only
def test_a_link_that_stays_inside_is_followed_and_kept(disk):
    links = {"to-file": Link("d/f"), "e/to-directory": Link("../d")}
    root = disk({"d/f": "old\n", **links})
    patch = edit("to-file") + create("e/to-directory/g")
    root.becomes(patch, {"d/f": "new\n", "d/g": "new\n", **links})


@posix_only
def test_a_loop_of_links_is_refused(disk):
    disk({"a": Link("b"), "b": Link("a")}).refuses(create("a/f"), "loop of symlinks")


@every_way
@pytest.mark.parametrize("name", [".git", "d/.GiT"])
def test_git_directories_are_refused(tree, way, name):
    root = tree({"f": "old\n", f"{name}/config": "old\n"})
    root.refuses(way(f"{name}/config"), "inside .git", overwrite=True)


@pytest.mark.parametrize("name", [".git", ".git./f", ".git /f", "GIT~1/f", ".g\u200cit/f"])
def test_other_names_that_a_file_system_takes_for_git_are_refused(tree, name):
    tree({}).refuses(envelope(f"*** Add File: {name}\n+new\n"), "inside .git")


@posix_only
def test_a_link_into_git_is_not_followed(disk):
    root = disk({".git/config": "old\n", "meta": Link(".git"), "config": Link(".git/config")})
    root.refuses(create("meta/hooks/pre-commit"), "inside .git")
    root.refuses(edit("config"), "inside .git")


def test_names_that_only_look_dangerous_are_fine(tree):
    names = [".gitignore", ".github/ci.yml", "repo.git/f", "..f", "a..b/f"]
    tree({}).becomes("".join(map(create, names)), dict.fromkeys(names, "new\n"))


@every_way
def test_a_directory_is_no_target(tree, way):
    tree({"f": "old\n", "dir.d/f": "old\n"}).refuses(way("dir.d"), "directory", overwrite=True)


def test_a_file_is_no_parent(tree):
    tree({"f": "old\n"}).refuses(create("f/g"), "f is a file")
    tree({}).refuses(create("g") + create("g/h"), "g is a file")


@posix_only
@every_way
def test_a_pipe_is_no_target(disk, way):
    root = disk({"f": "old\n"}).root
    os.mkfifo(root / "pipe.txt")
    report = purepatch.apply_files(way("pipe.txt"), root, overwrite=True)
    assert "pipe, socket or device" in str(report)
    assert sorted(os.listdir(root)) == ["f", "pipe.txt"]
    assert stat.S_ISFIFO((root / "pipe.txt").lstat().st_mode)


@posix_only
def test_a_device_is_no_target(disk):
    root = disk({}).root
    try:
        os.mknod(root / "null", stat.S_IFCHR | 0o600, os.stat(os.devnull).st_rdev)
    except PermissionError:
        pytest.skip("this user cannot make a device")
    assert "pipe, socket or device" in str(purepatch.apply_files(create("null"), root))


@pytest.mark.parametrize(
    ("name", "reason"),
    [("a\0b", "NUL"), ("x" * 256, "no file can have"), ("d/" * 3000 + "f", "too long")],
    ids=["nul", "long-name", "long-path"],
)
def test_impossible_names_are_refused(tree, name, reason):
    tree({}).refuses(create(name), reason)


@pytest.mark.parametrize(
    "name",
    [
        *("..\\f", "d\\..\\..\\f", "C:\\f", "C:f", "\\\\host\\share\\f", ".git\\config"),
        *("f:stream", "f.", "NUL", "d/com1.txt", "Aux .c"),
    ],
)
def test_names_that_windows_reads_differently_are_refused_there(monkeypatch, name):
    monkeypatch.setattr(names, "WINDOWS", True)
    files = {}
    assert not purepatch.apply_files(envelope(f"*** Add File: {name}\n+new\n"), files).ok
    assert files == {}


def test_a_backslash_separates_on_windows(monkeypatch):
    monkeypatch.setattr(names, "WINDOWS", True)
    files = plain({"d/console.py": "old\n"})
    assert purepatch.apply_files(block("d\\console.py"), files).ok
    assert files == {"d/console.py": b"new\n"}


@given(
    st.lists(
        st.sampled_from([*"./~ \\a\0", "..", ".git", "GIT~1", ".purepatch-journal", "x" * 200])
    )
)
def test_the_shortcut_for_an_ordinary_name_agrees_with_the_rules(pieces):
    if names.is_ordinary(name := "".join(pieces)):
        assert not names.is_absolute(name)
        assert names.split(name) == name.split("/")
        assert ".." not in names.split(name)
