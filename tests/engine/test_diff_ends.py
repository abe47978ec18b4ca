"""When nothing closes a diff, its counts and headers must show whether it was cut off."""

import re

import pytest

from purepatch import ParseError, apply, apply_files
from tests.engine.outcomes import TREE, changes, outcome
from tests.engine.replies import (
    diff,
    fenced,
    git,
    line,
)


def test_with_nothing_to_close_it_only_its_counts_show_that_a_diff_is_cut_off():
    short = diff("a.py").removesuffix(" end\n")
    assert outcome(short) == (TREE, "cut-off")
    for closed in (fenced(short), line({"diff": short[:-1]}), f"<patch>\n{short}</patch>"):
        assert apply_files(closed, dict(TREE)).repairs == ["counts"]


def test_a_short_last_hunk_is_cut_off_before_its_change_but_not_after_one_that_is_idle():
    start = diff("a.py") + "@@ -3,7 +3,7 @@\n"
    tree = {"a.py": "top\nx = 1\nend\nmore\nlast\n"}
    assert outcome(start + " more\n", tree) == (tree, "cut-off")
    assert "x = 2" in changes(start + "-more\n+more\n last\n", tree)["a.py"]


def test_a_hunk_past_its_counts_that_stops_inside_brackets_is_cut_off():
    text, start = "a = 1\nb = 2\nc = max(a, b)\n", "@@ -1,1 +1,2 @@\n a = 1\n+z = 0\n b = 2\n"
    assert "z = 0" in apply(start + " c = max(a, b)", text)
    with pytest.raises(ParseError, match="cut off"):
        apply(start + " c = max(a, b", text)


def test_a_last_hunk_that_stops_on_a_change_is_cut_off_whatever_it_lacks():
    text, head = "a\nb\nc\nd\ne\nf\n", "--- a/f\n+++ b/f\n"
    for cut in (
        "@@ -2,7 +2,7 @@\n b\n c\n d\n-e\n+E\n",
        "@@ -4,7 +4,7 @@\n d\n-e\n+E\n",  # a second change may have followed
        "@@ -4,7 +4,8 @@\n d\n-e\n+E\n",
        "@@ -4,7 +4,7 @@\n d\n-e\n",
        "@@ -4,7 +4,7 @@\n d\n-e\n+E",
    ):
        assert outcome(head + cut, {"f": text}) == ({"f": text}, "cut-off")


def test_a_last_bare_header_is_a_cut_only_where_hunks_open_so():
    assert apply("@@ ... @@\n-a\n+b\n@@\n", "a\n") == "b\n"
    for cut in ("@@\n-a\n+b\n@@\n", "@@ ... @@\n-a\n+b\n@@"):
        with pytest.raises(ParseError, match="cut off"):
            apply(cut, "a\n")


def test_a_blank_context_line_is_not_a_changed_one():
    assert apply("@@ -1,4 +1,4 @@\n a\n-b\n+B\n \n", "a\nb\n\nc\n") == "a\nB\n\nc\n"


MOVE = "diff --git a/b.py b/n.py\nsimilarity index {}%\nrename from b.py\nrename to n.py\n"
NEW = "diff --git a/n.py b/n.py\nnew file mode 100644\nindex 0000000..{}\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "header",
    [
        MOVE.format(80) + "--- a/b.py\n+++ b/n.py\n",
        NEW.format("83db48f") + "--- /dev/null\n+++ b/n.py\n",
        "diff --git a/b.py b/b.py\nold mode 100644\nnew mode 100755\nindex 83db48f..bf269f4\n",
    ],
)
def test_a_cut_in_gits_header_makes_no_part_of_the_change(header, ending):
    for size in range(len("diff --git "), len(header) + 1):
        cut = header[:size]
        if not re.search(r"new (file )?mode \d{6}\n?\Z", cut):  # that is a whole entry
            after, code = outcome((git("a.py") + cut).replace("\n", ending))
            assert after == TREE and code, cut


@pytest.mark.parametrize("header", [MOVE.format(100), NEW.format("e69de29")])
def test_an_entry_that_needs_no_hunk_may_end_the_patch(header):
    for patch in (header, header.rstrip("\n"), header + "\nDone."):
        assert "n.py" in changes(patch, TREE)
