"""Each format as its owners write it, with the mails and headers around it."""

import json

import pytest

from purepatch import apply, detect_format
from tests.engine.outcomes import both, changes, refusal
from tests.engine.replies import AFTER, BLOCK, CHANGE, diff, git, mail, signed, v4a
from tests.engine.trees import block


@pytest.mark.parametrize("bullet", ["-\n", "- \n"])
def test_a_signature_does_not_remove_a_line_that_looks_like_it(bullet):
    patch = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-a\n+b\n c\n-- \n2.39.5\n\n"
    assert apply(patch, "a\nc\n" + bullet) == "b\nc\n" + bullet


EPOCH = "\t1970-01-01 00:00:00.000000000 +0000"
INDENTED = "".join(f"  {each}\n" for each in git("b.py").splitlines())


@pytest.mark.parametrize(
    "patch",
    [
        mail(signed(git("a.py"), f"It undoes:\n\n{git('b.py')}\n")),
        mail(signed(git("a.py"), "Count the\ndiff --git a/x b/x lines.\n")),
        mail(f"---\nRange-diff against v1:\n1:  a ! 1:  b X\n    @@ b.py\n    -x\n\n{git('a.py')}"),
        mail(signed(f"{git('a.py')}\nInterdiff against v1:\n{INDENTED}")),
        mail(f"Cover.\n\nInterdiff:\n{git('b.py')}-- \n2.43.0\n\n") + mail(signed(git("a.py"))),
        f"From: A\nSubject: [PATCH v2] X\n\n---\nInterdiff:\n{INDENTED}\n{git('a.py')}",
        f"Count the\ndiff --git lines, which open a section.\n\n{git('a.py')}",
        mail(git("a.py").replace("\n ", "\n  "), "Content-Type: text/plain; format=flowed\n"),
        f"--- a/a.py{EPOCH}\n+++ b/a.py{EPOCH}\n@@ -2 +2 @@\n-x = 1\n+x = 2\n",
        f"--- a/a.py{EPOCH}\n+++ b/a.py\n@@ -1,3 +1,3 @@\n{CHANGE}",
        f"diff --git a.py a.py\n{diff('a.py')}",
        v4a("a.py") + "*** End Patch\n",
        f"a.py\n{BLOCK}>>>>>>> REPLACE\n",
        "a.py\n" + BLOCK.replace("\n", "\n:end_line:2\n-------\n", 1),
    ],
)
def test_only_the_patch_is_applied(patch):
    assert changes(patch, both("a.py", "b.py")) == {"a.py": AFTER}


@pytest.mark.parametrize(
    "head", [mail("", digits=12), "commit 1a2b3c4\nAuthor: A\n\n", "1a2b3c4 X\n"]
)
def test_each_commit_builds_on_the_last_whatever_its_id(head):
    copy = "diff --git a/a.py b/b.py\nsimilarity index 100%\ncopy from a.py\ncopy to b.py\n"
    assert changes(head + git("a.py") + head + copy, both("a.py")) == {"a.py": AFTER, "b.py": AFTER}


def test_epoch_dates_on_an_insertion_without_context():
    patch = f"--- a/f{EPOCH}\n+++ b/f{EPOCH}\n@@ -0,0 +1 @@\n+x\n"
    assert changes(patch, {"f": "a\n"}) == {"f": "x\na\n"}
    assert changes(patch, {}) == {"f": "x\n"}


@pytest.mark.parametrize(("old", "new"), [("a\nb", "a\nc\n"), ("a\nb", "a\nc"), ("b", "b\nc\n")])
def test_difflibs_glued_line(old, new):
    from difflib import unified_diff

    assert apply("".join(unified_diff(old.splitlines(True), new.splitlines(True))), old) == new


def test_indented_v4a_headers_and_context_that_looks_like_them():
    patch = v4a("a.py").replace(
        "*** End", "  *** Delete File: b.py\n  *** Add File: c\n+c\n*** End"
    )
    assert changes(patch, both("a.py", "b.py")) == {"a.py": AFTER, "b.py": None, "c": "c\n"}
    patch = "*** Begin Patch\n*** Update File: d\n@@\n-a\n+b\n *** Delete File: e\n*** End Patch\n"
    assert changes(patch, {"d": "a\n*** Delete File: e\n", "e": ""}).keys() == {"d"}
    refusal(patch, {"d": "a\n", "e": ""})


def test_dashes_that_the_file_has_are_not_roos_separator():
    assert apply(block("", "-------\nx\n", "y\n"), "T\n-------\nx\n") == "T\ny\n"


def test_a_blank_search_is_a_search_in_a_file_with_content():
    assert changes(block("f", "\n", "x\n"), {"f": "a\n\nb\n"}, overwrite=True) == {"f": "a\nx\nb\n"}


def test_str_replace_calls_apply_in_order_and_fail_by_number():
    edits = [
        {"old_str": "a", "new_str": "b", "replaceAll": True},
        {"old_str": "b b", "new_str": ""},
    ]
    patch = json.dumps({"path": "f", "edits": edits})
    assert (detect_format(patch), apply(patch, "a a!\n")) == ("str-replace", "!\n")
    assert "hunk 2" in refusal(patch, {"f": "a, a\n"})
    assert apply('{"command": "str_replace", "old_str": "a"}', "a!") == "!"
    assert apply('{"command": "insert", "insert_line": 1, "new_str": "x"}', "a\r\nb\r\n") == (
        "a\r\nx\r\nb\r\n"
    )
