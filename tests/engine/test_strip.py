"""Which file a name in a patch means."""

import pytest

import purepatch
from tests.engine.trees import block, create, edit, envelope, rename


def diff(old, new):
    return f"--- {old}\n+++ {new}\n@@ -1 +1 @@\n-old\n+new\n"


def new_file(name):
    return f"--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+new\n"


def written(tree, paths, patch, **options):
    root = tree(dict.fromkeys(paths, "old\n"))
    report = root.apply(patch, **options)
    assert report.ok, str(report)
    return sorted(path for path, content in root.files().items() if content == b"new\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("src/f", "src/f"),
        ("./src/f", "./src/f"),
        ("a/src/f", "b/src/f"),
        ("a//src/f", "b//src/f"),
        ("i/src/f", "w/src/f"),
        ("pkg-1.0.orig/src/f", "pkg-1.0/src/f"),
        ("/tmp/before/src/f", "/tmp/after/src/f"),
        ("project/src/f", "project/src/f"),
        ("src/f.orig", "src/f"),
        ("src/f", "src/f.new"),
    ],
)
def test_the_prefix_is_worked_out(tree, old, new):
    assert written(tree, ["src/f", "f"], diff(old, new)) == ["src/f"]


@pytest.mark.parametrize(
    ("paths", "patch", "expected"),
    [
        ([], new_file("b/src/n"), ["src/n"]),
        ([], new_file("src/n"), ["src/n"]),
        (["b/other"], new_file("b/n"), ["n"]),
        (["b/f"], new_file("b/n") + diff("b/f", "b/f"), ["b/f", "b/n"]),
        (["b/other"], create("n"), ["n"]),
        (["b/other"], create("b/n"), ["b/n"]),
        (["b/other", "f"], new_file("b/n") + diff("a/f", "b/f"), ["f", "n"]),
        (["f"], new_file("two/n") + diff("one/f", "two/f"), ["f", "n"]),
        ([], block("b/n", ""), ["b/n"]),
        ([], envelope("*** Add File: b/n\n+new\n"), ["b/n"]),
    ],
    ids=[
        *("git-prefix", "no-prefix", "b-is-a-directory", "b-is-a-plain-name"),
        *("git-header", "git-header-and-b"),
        *("like-its-neighbour", "like-its-neighbour-in-a-copy", "block", "v4a"),
    ],
)
def test_the_prefix_of_a_new_file_is_worked_out(tree, paths, patch, expected):
    assert written(tree, paths, patch) == expected


def test_directories_called_a_and_b_do_not_hide_the_prefix(tree):
    assert written(tree, ["f", "a/f", "b/f"], diff("a/f", "b/f") + edit("a/f")) == ["a/f", "f"]


def test_git_without_prefixes(tree):
    patch = "diff --git src/f src/f\n" + diff("src/f", "src/f")
    assert written(tree, ["src/f", "f"], patch) == ["src/f"]


def test_a_file_missing_from_its_directory_is_not_sought_above(tree):
    tree({"src/other": "", "f": "old\n"}).refuses(diff("src/f", "src/f"), "src/f: no such file")


@pytest.mark.parametrize(("strip", "expected"), [(0, "x/y/f"), (1, "y/f"), (2, "f")])
def test_a_given_level_is_obeyed(tree, strip, expected):
    assert written(tree, ["x/y/f", "y/f", "f"], diff("x/y/f", "x/y/f"), strip=strip) == [expected]


def test_a_given_level_applies_to_a_rename(tree):
    tree({"f": "old\n"}).becomes(rename("sub/f", "sub/g"), {"g": "old\n"}, strip=2)


@pytest.mark.parametrize("strip", [2, 10**30])
def test_a_level_past_the_name_is_refused(strip):
    report = purepatch.apply_files(edit("f"), {"f": "old\n"}, strip=strip)
    assert f"too few components to strip {strip}" in str(report)


def test_an_edit_without_a_name_is_refused(tree):
    tree({"f": "old\n"}).refuses("@@ -1 +1 @@\n-old\n+new\n", "names no file")


@pytest.mark.parametrize("above", ["diff --git a/f b/f\n", "Index: a/f\n"])
def test_gnu_mode_turns_to_an_earlier_name_if_stripping_leaves_none(above):
    files = {"f": "old\n"}
    assert purepatch.apply_files(above + diff("f", "f"), files, strip=1, mode="gnu").ok
    assert files == {"f": "new\n"}


@pytest.mark.parametrize(
    ("patch", "failed"),
    [(new_file("b/f"), 1), ("--- a/f\n+++ b/f\n@@ -0,0 +1 @@\n+new\n", 1), (diff("a/f", "b/f"), 0)],
)
def test_gnu_mode_fails_the_hunk_that_would_empty_a_missing_file(patch, failed):
    report = purepatch.apply_files(patch, {}, strip=1, reverse=True, mode="gnu")
    assert not report.ok and len(report.files[0].hunks) == failed
