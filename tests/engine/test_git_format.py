"""Git's extended headers and binary payloads. tests/with_git checks them against git itself."""

import stat

import pytest

import purepatch
from tests.engine.trees import (
    Executable,
    Link,
    binary,
    chmod,
    create,
    delete,
    edit,
    payload,
    posix_only,
    rename,
)

LINK = "120000"


def both_ways(root, before, patch, after):
    root.becomes(patch, after)
    root.becomes(patch, before, reverse=True)
    report = root.becomes(patch, after)
    root.becomes(report.diff, before, reverse=True)


def mail(number, patch):
    return (
        f"From {'1' * 40} Mon Sep 17 00:00:00 2001\nFrom: <dev@example.org>\n"
        f"Subject: [PATCH {number}] Change it\n\n---\n f | 2 +-\n\n{patch}-- \n2.39.5\n\n"
    )


FILES = {
    "swap": (
        {"x": "1\n", "y": "2\n"},
        rename("x", "y", "1\n", "one\n") + rename("y", "x"),
        {"y": "one\n", "x": "2\n"},
    ),
    "chain": (
        {"x": "1\n", "y": "2\n"},
        rename("x", "y") + rename("y", "z"),
        {"y": "1\n", "z": "2\n"},
    ),
    "cycle": (
        {"x": "1\n", "y": "2\n", "z": "3\n"},
        rename("x", "y") + rename("z", "x") + rename("y", "z"),
        {"y": "1\n", "z": "2\n", "x": "3\n"},
    ),
    "copy-of-an-edited-file": (
        {"x": "old\n"},
        edit("x") + rename("x", "y", verb="copy"),
        {"x": "new\n", "y": "old\n"},
    ),
    "copy-onto-a-vacated-name": (
        {"x": "1\n", "y": "2\n"},
        rename("x", "y", verb="copy") + rename("y", "z"),
        {"x": "1\n", "y": "1\n", "z": "2\n"},
    ),
    "directory-to-file-and-back": (
        {"d/f": "old\n"},
        mail(1, create("d") + delete("d/f")) + mail(2, delete("d", "new\n") + create("d/g")),
        {"d/g": "new\n"},
    ),
    "directory-to-file-to-nothing": (
        {"d/f": "old\n"},
        mail(1, create("d") + delete("d/f")) + mail(2, delete("d", "new\n")),
        {},
    ),
    "file-to-directory": ({"x": "old\n"}, delete("x") + create("x/f"), {"x/f": "new\n"}),
    "file-into-its-name": ({"x": "old\n"}, rename("x", "x/d/f"), {"x/d/f": "old\n"}),
    "empty-files": ({"x": ""}, delete("x", "") + create("y", ""), {"y": ""}),
    "series": (
        {"f": "old\n"},
        mail(1, edit("f")) + mail(2, edit("f", "new\n", "newer\n")),
        {"f": "newer\n"},
    ),
    "series-of-renames": (
        {"x": "old\n"},
        mail(1, rename("x", "y")) + mail(2, rename("y", "z") + create("x")),
        {"z": "old\n", "x": "new\n"},
    ),
    "log-with-a-copy-of-an-earlier-edit": (
        {"x": "old\n"},
        f"commit {'1' * 40}\n\n    Edit\n\n{edit('x')}\n"
        f"commit {'2' * 40}\n\n    Copy\n\n{rename('x', 'y', verb='copy')}",
        {"x": "new\n", "y": "new\n"},
    ),
    "quoted-name": (
        {"sm\u00f8r.txt": "old\n"},
        'diff --git "a/sm\\303\\270r.txt" b/a b.txt\n'
        'rename from "sm\\303\\270r.txt"\nrename to a b.txt\n',
        {"a b.txt": "old\n"},
    ),
}
MODES = {
    "run-bit": ({"f": "old\n"}, chmod("f"), {"f": Executable("old\n")}),
    "new-script": ({}, create("f", mode="100755"), {"f": Executable("new\n")}),
    "new-link": ({}, create("l", "nowhere", LINK), {"l": Link("nowhere")}),
    "moved-link": ({"l": Link("t")}, rename("l", "d/l"), {"d/l": Link("t")}),
    "retargeted-link": (
        {"l": Link("t"), "t": "t"},
        edit("l", "t", "u").replace("--- ", f"index 1111111..2222222 {LINK}\n--- "),
        {"l": Link("u"), "t": "t"},
    ),
    "file-to-link": ({"f": "old\n"}, delete("f") + create("f", "t", LINK), {"f": Link("t")}),
    "link-to-directory": (
        {"l": Link("d"), "d/f": "old\n"},
        delete("l", "d", LINK) + create("l/f"),
        {"l/f": "new\n", "d/f": "old\n"},
    ),
}


@pytest.mark.parametrize(("before", "patch", "after"), FILES.values(), ids=FILES)
def test_files_forwards_and_backwards(tree, before, patch, after):
    both_ways(tree(before), before, patch, after)


@posix_only
@pytest.mark.parametrize(("before", "patch", "after"), MODES.values(), ids=MODES)
def test_modes_and_links_forwards_and_backwards(disk, before, patch, after):
    both_ways(disk(before), before, patch, after)


@posix_only
def test_the_run_bit_goes_only_to_those_who_can_read(disk):
    root = disk({"f": "old\n"})
    (root.root / "f").chmod(0o640)
    assert root.apply(chmod("f")).files[0].changed
    assert stat.S_IMODE((root.root / "f").stat().st_mode) == 0o750


@posix_only
def test_a_link_and_a_file_are_not_taken_for_each_other(disk):
    root = disk({"f": "t", "l": Link("t")})
    root.refuses(delete("f", "t", LINK), "it is not a symlink")
    root.refuses(delete("l", "t"), "it is a symlink")


def test_in_a_mapping_a_link_is_a_file_that_holds_its_target():
    files = {}
    assert purepatch.apply_files(create("l", "t", LINK), files).ok
    assert files == {"l": "t"}


def test_a_copy_that_has_changed_is_not_removed_in_reverse(tree):
    root = tree({"x": "old\n", "y": "old\nmine\n"})
    root.refuses(rename("x", "y", verb="copy"), "no longer a copy", reverse=True)


UNSUPPORTED = {
    "git-binary": (
        "diff --git a/p b/p\nindex 1111111..2222222 100644\nBinary files a/p and b/p differ\n",
        "binary files differ",
    ),
    "gnu-binary": ("Binary files a/p and b/p differ\n", "binary files differ"),
    "new-submodule": (create("s", f"Subproject commit {'1' * 40}\n", "160000"), "submodule"),
    "deleted-submodule": (delete("s", f"Subproject commit {'1' * 40}\n", "160000"), "submodule"),
    "submodule-summary": ("Submodule s 1111111..2222222:\n  > Change it\n", "submodule"),
    "combined": (
        "diff --cc p\nindex 1111111,2222222..3333333\n--- a/p\n+++ b/p\n"
        "@@@ -1,1 -1,1 +1,1 @@@\n- old\n -odd\n++new\n",
        "combined diff",
    ),
}


@pytest.mark.parametrize("order", [1, -1], ids=["last", "first"])
@pytest.mark.parametrize(("entry", "name"), UNSUPPORTED.values(), ids=UNSUPPORTED)
def test_what_cannot_be_applied_is_refused_by_name(tree, entry, name, order):
    tree({"f": "old\n", "p": "old\n"}).refuses("".join([edit("f"), entry][::order]), name)


OLD, NEW = b"\0abcdefgh", b"\0abcd\xff\xfegh"
# The two sizes; copy 5 bytes from 0; insert 2; copy 2 from 7.
DELTA = bytes([9, 9, 0x90, 5, 2, 0xFF, 0xFE, 0x91, 7, 2])


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
@pytest.mark.parametrize(
    "forward", [payload(NEW), payload(DELTA, "delta")], ids=["literal", "delta"]
)
def test_a_binary_patch_forwards_and_backwards(tree, forward, algorithm):
    patch = binary("f", OLD, NEW, forward + payload(OLD), algorithm)
    both_ways(tree({"f": OLD}), {"f": OLD}, patch, {"f": NEW})
    assert purepatch.apply(patch, OLD) == NEW


def test_a_copy_of_no_stated_length_takes_64_kib():
    old = bytes(range(256)) * 256
    delta = bytes([0x80, 0x80, 4, 0x81, 0x80, 4, 0x80, 1, 7])
    assert (
        purepatch.apply(binary("f", old, old + b"\7", payload(delta, "delta")), old) == old + b"\7"
    )


@pytest.mark.parametrize(
    ("content", "reason"), [(b"\0other", "not the one"), (NEW, "already applied")]
)
def test_a_binary_patch_is_only_for_the_file_with_its_hash(tree, content, reason):
    tree({"f": content}).refuses(binary("f", OLD, NEW, payload(NEW)), reason)


CORRUPT = {
    "other-result": payload(b"\0abcd\xff\xfegX"),
    "short": payload(NEW).replace("literal 9", "literal 10"),
    "long": payload(NEW).replace("literal 9", "literal 8"),
    "not-base85": 'literal 9\nD"""""\n\n',
    "no-length": "literal 9\n?abcde\n\n",
    "not-zlib": "literal 9\nDabcde\n\n",
    "no-data": "literal 9\n\n",
    "delta-for-another-size": payload(b"\x08" + DELTA[1:], "delta"),
    "delta-cut-off": payload(DELTA[:-1], "delta"),
    "delta-past-the-source": payload(bytes([9, 9, 0x91, 200, 9]), "delta"),
    "delta-past-its-size": payload(DELTA + DELTA[2:], "delta"),
    "delta-with-endless-size": payload(b"\xff" * 20, "delta"),
    "delta-with-command-zero": payload(DELTA + b"\0", "delta"),
}


@pytest.mark.parametrize("data", CORRUPT.values(), ids=CORRUPT)
def test_a_corrupt_binary_patch_is_refused(data):
    with pytest.raises(purepatch.PatchError, match="corrupt"):
        purepatch.apply(binary("f", OLD, NEW, data), OLD)


def test_a_binary_patch_needs_full_hashes_and_data_for_its_direction(tree):
    patch = binary("f", OLD, NEW, payload(NEW))
    root = tree({"f": NEW})
    root.refuses(patch, "no data for this direction", reverse=True)
    root.refuses(patch.replace(patch.split()[5], "1111111..2222222"), "needs full hashes")
