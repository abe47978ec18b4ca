"""What `mode="gnu"` reports. The gate holds its bytes and its places to GNU patch's."""

import pytest

import purepatch

HEADER = "--- a/f\n+++ b/f\n"
TEXT = "a\nb\nc\nd\ne\n"


@pytest.mark.parametrize(
    ("patch", "code"),
    [
        ("Hello.\n", "no-edit"),
        (HEADER + "@@ -1 +1 @@\n?\n", "malformed"),
        (HEADER + f"@@ -{10**18} +1 @@\n-a\n+A\n", "malformed"),
        (HEADER + "@@ -4 +4 @@\n-d\n+D\n@@ -2 +2 @@\n-b\n+B\n", "malformed"),
        (HEADER + "@@ -1,7 +1,7 @@\n a\n-b\n", "cut-off"),
        (HEADER + "@@ -1,2 +1,2 @@\n a\n-b\n", "cut-off"),
        (HEADER + "@@ -1,2 +1,2 @@\n a\n-b\n+B", "cut-off"),
        ("***************\n*** 1,2 ****\n! a\n", "cut-off"),
        ("1c1\n< a\n---\n", "cut-off"),
        (HEADER + "@@ -1 +1 @@\n-z\n+Z\n", "no-match"),
        ("--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+z\n", "file-exists"),
        (purepatch.parse(HEADER + "@@\n-a\n+A\n"), "unsupported"),
    ],
)
def test_a_refusal_has_its_code(patch, code):
    with pytest.raises(purepatch.PatchError) as raised:
        purepatch.apply(patch, TEXT, mode="gnu")
    assert raised.value.code == code


@pytest.mark.parametrize(
    ("patch", "repairs"),
    [
        (HEADER + "@@ -2,3 +2,3 @@\n b\n-c\n+C\n d\n", []),
        (HEADER + "@@ -1,3 +1,3 @@\n b\n-c\n+C\n d\n", ["offset"]),
        (HEADER + "@@ -2,3 +2,3 @@\n x\n-c\n+C\n d\n", ["fuzz"]),
        (HEADER + "@@ -3,3 +3,3 @@\n x\n-c\n+C\n d\n", ["offset", "fuzz"]),
        ((HEADER + "@@ -3 +3 @@\n-c\n+C\n").replace("\n", "\r\n"), ["line-endings"]),
    ],
)
def test_what_was_forgiven_is_listed_and_can_be_refused(patch, repairs):
    files = {"f": TEXT}
    for word in repairs:
        assert not purepatch.apply_files(patch, files, mode="gnu", refuse=[word]).ok
    assert purepatch.apply_files(patch, files, mode="gnu").repairs == repairs
    assert files == {"f": "a\nb\nC\nd\ne\n"}


def test_the_hunk_of_a_file_that_is_in_the_way_has_its_number():
    patch = "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+z\n"
    said = str(purepatch.apply_files(patch, {"f": TEXT}, mode="gnu"))
    assert "hunk 1: it exists" in said
