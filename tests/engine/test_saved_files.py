"""Patches and targets as people's editors, mailers and other tools save them."""

import codecs
import textwrap

import pytest

import purepatch
from tests.engine.trees import binary, block, create, delete, edit, envelope, payload, rename

BEFORE = {"src/f.py": "one\n\ntwo\nthree\n", "gone.txt": "old\n"}
AFTER = {"src/f.py": "one\n\n2\nthree\n", "made.txt": "new\n"}
HUNK = "@@ -1,4 +1,4 @@\n one\n \n-two\n+2\n three\n"
MADE, GONE = "@@ -0,0 +1 @@\n+new\n", "@@ -1 +0,0 @@\n-old\n"
RULE = "=" * 67
DATE, EPOCH = "Tue Mar 04 10:00:00 2025 +0100", "Thu Jan 01 00:00:00 1970 +0000"

WRITERS = {
    "git": f"diff --git a/src/f.py b/src/f.py\n--- a/src/f.py\n+++ b/src/f.py\n{HUNK}"
    + create("made.txt")
    + delete("gone.txt"),
    "svn": f"Index: src/f.py\n{RULE}\n"
    f"--- src/f.py\t(revision 7)\n+++ src/f.py\t(working copy)\n{HUNK}"
    f"Index: made.txt\n{RULE}\n--- made.txt\t(nonexistent)\n+++ made.txt\t(working copy)\n{MADE}"
    f"Index: gone.txt\n{RULE}\n--- gone.txt\t(revision 7)\n+++ gone.txt\t(nonexistent)\n{GONE}",
    "hg": "# HG changeset patch\n# Node ID 0a1b2c3d4e5f\nChange it\n\n"
    f"diff -r 1a2b -r 0a1b src/f.py\n--- a/src/f.py\t{DATE}\n+++ b/src/f.py\t{DATE}\n{HUNK}"
    f"diff -r 1a2b -r 0a1b made.txt\n--- /dev/null\t{EPOCH}\n+++ b/made.txt\t{DATE}\n{MADE}"
    f"diff -r 1a2b -r 0a1b gone.txt\n--- a/gone.txt\t{DATE}\n+++ /dev/null\t{EPOCH}\n{GONE}",
    "v4a": envelope(
        "*** Update File: src/f.py\n@@\n one\n \n-two\n+2\n three\n",
        "*** Add File: made.txt\n+new\n*** Delete File: gone.txt\n",
    ),
}
SAVINGS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "crlf-and-bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "trimmed": lambda text: text.replace("\n \n", "\n\n"),
    "no-final-newline": lambda text: text.rstrip("\n"),
    "blank-lines-around": lambda text: f"\n\n{text}\n\n",
    "in-a-mail": lambda text: f"Hello,\n\n{textwrap.indent(text, '    ')}\nThanks\n",
    "in-a-mail-with-tabs": lambda text: "Hello,\n\n" + textwrap.indent(text, "\t", bool),
}
every_saving = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)


@every_saving
@pytest.mark.parametrize("patch", WRITERS.values(), ids=WRITERS)
def test_a_saved_patch_gives_the_result_of_a_clean_one(tree, patch, save):
    tree(BEFORE).becomes(save(patch).encode(), AFTER)


@every_saving
def test_saved_blocks_give_the_result_of_clean_ones(tree, save):
    patch = block("src/f.py", "\ntwo\n", "\n2\n") + block("made.txt", "")
    tree(BEFORE).becomes(save(patch).encode(), BEFORE | AFTER)


@every_saving
def test_saved_renames_and_binary_patches_give_the_result_of_clean_ones(tree, save):
    patch = rename("x", "y") + binary("f", b"\0a", b"\0b", payload(b"\0b") + payload(b"\0a"))
    tree({"x": "x\n", "f": b"\0a"}).becomes(save(patch).encode(), {"y": "x\n", "f": b"\0b"})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_patch_in_utf_16_is_named(encoding):
    with pytest.raises(purepatch.ParseError, match="UTF-16; save it as UTF-8"):
        purepatch.apply_files(edit("f").encode(encoding), {"f": "old\n"})


EDITS = {
    "diff": "--- f\n+++ f\n@@ -2 +2 @@\n-old\n+n\u00e9w\n",
    "block": block("f", "old\n", "n\u00e9w\n"),
    "v4a": envelope("*** Update File: f\n@@\n-old\n+n\u00e9w\n"),
}
every_format = pytest.mark.parametrize("patch", EDITS.values(), ids=EDITS)


@every_format
@pytest.mark.parametrize(
    "shape",
    [
        b"caf\xe9\n%b\n\xff\xfe\x80\n",
        b"\xef\xbb\xbftop\r\n%b\r\nend",
        b"a\rb\x0c\x0b\xc2\x85\xe2\x80\xa8\n%b\n\x1a",
        b"top\n%b\n\0\0\0\n",
        b"mixed\r\n%b\nend\r\n",
    ],
    ids=["latin-1", "windows", "other-breaks", "nul", "mixed-endings"],
)
def test_the_other_bytes_of_a_target_pass_through(tree, patch, shape):
    root = tree({"f": shape % b"old"})
    report = root.becomes(patch.replace("\u00e9", "e"), {"f": shape % b"new"})
    root.becomes(report.diff, {"f": shape % b"old"}, reverse=True)


@pytest.mark.parametrize("patch", [EDITS["diff"], EDITS["v4a"], block("f", "top\nold\n", "x\n")])
@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_target_whose_lines_end_in_cr_is_named(tree, patch, end):
    tree({"f": b"top\rold\rend\r" + end}).refuses(patch, "the file's lines end in CR alone")


def test_a_block_of_one_line_fits_a_target_whose_lines_end_in_cr(tree):
    tree({"f": b"top\rold\rend\r"}).becomes(block("f", "old\n", "x\n"), {"f": b"top\rx\rend\r"})


def test_a_patch_in_latin_1_fits_a_file_in_latin_1(tree):
    patch = edit("f", "caf\u00e9\n", "th\u00e9\n").encode("latin-1")
    tree({"f": b"caf\xe9\n"}).becomes(patch, {"f": b"th\xe9\n"})


@every_format
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        *[(name, "") for name in ("latin-1", "cp1252", "cp037", "gb18030", "utf-8-sig", "utf-32")],
        *[("utf-16", ""), ("utf-16-le", ""), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
    ],
)
def test_a_given_encoding_is_read_and_written(tree, patch, encoding, mark):
    old, new = (f"{mark}\u00fcber\r\n{word}\r\n".encode(encoding) for word in ("old", "n\u00e9w"))
    root = tree({"f": old})
    report = root.becomes(patch, {"f": new}, encoding=encoding)
    root.becomes(report.diff, {"f": old}, encoding=encoding, reverse=True)


def test_a_new_file_takes_the_given_encoding(disk):
    disk({}).becomes(create("f", "\u00e9\n"), {"f": b"\xe9\n"}, encoding="latin-1")


@every_format
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "bom"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_utf_16_file_without_its_encoding_is_named(tree, patch, encoding, mark):
    tree({"f": f"{mark}top\nold\n".encode(encoding)}).refuses(patch, "looks like UTF-16")


@pytest.mark.parametrize(
    ("content", "encoding", "reason"),
    [
        (b"top\nold\n", "ascii", "cannot be written as ascii"),
        (b"top\nold\n!", "utf-16-le", "it is not utf-16-le"),
        (b"top\nold\n", "utf-8-sig", "would change its bytes"),
        (codecs.BOM_UTF16_BE + "top\nold\n".encode("utf-16-be"), "utf-16", "utf-16-be"),
    ],
)
def test_an_encoding_that_would_lose_something_is_refused(tree, content, encoding, reason):
    tree({"f": content}).refuses(EDITS["diff"], reason, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932"])
def test_a_broken_file_is_warned_of_in_any_encoding(encoding):
    def warnings(name, old, new):
        report = purepatch.apply_files(
            block(name, old, new), {name: old.encode(encoding)}, encoding=encoding
        )
        assert report.ok
        return report.warnings

    assert "no longer valid JSON" in warnings("f.json", '{"a": 1}\n', '{"a": 1,}\n')[0]
    assert warnings("f.js", "f(a);\n", "f(\u65e5\u672c);\n") == []  # in cp932, its last byte is "{"
