"""One ladder serves every format."""

import pytest

from purepatch import (
    AmbiguousMatchError,
    NoMatchError,
    PatchError,
    apply,
    apply_edit,
    apply_files,
    find_block,
)

# The strategy, the file, the hunk as sent, and the result.
RUNGS = [
    ("line-endings", "a\r\nb\r\n", " a\n-b\n+c\n+d\n", "a\r\nc\r\nd\r\n"),
    ("line-endings", "\ufeffa\r\nb\r\n", "-a\n+c\n b\n", "\ufeffc\r\nb\r\n"),
    ("trailing-whitespace", "a  \nb\t\n", " a\n-b\n+c\n", "a  \nc\n"),
    ("indentation", "    if a:\n        b\n", " if a:\n-    b\n+    c\n", "    if a:\n        c\n"),
    ("indentation", "if a:\n  b\n", " if a:\n     b\n+        c\n", "if a:\n  b\n    c\n"),
    ("indentation", "if a {\n\tb\n", " if a {\n     b\n+        c\n", "if a {\n\tb\n\t\tc\n"),
    ("blank-lines", "a\n\nb\nc\n", " a\n b\n-c\n+d\n", "a\n\nb\nd\n"),
    ("blank-lines", "a\nb\nc\n", " a\n \n b\n-c\n+d\n", "a\nb\nd\n"),
    (
        "typography",
        "\u201ca\u201d \u2013 z\nb\n",
        ' "a" - z\n-b\n+c\n',
        "\u201ca\u201d \u2013 z\nc\n",
    ),
    ("line-numbers", "a\nb\n", " 1 | a\n-2 | b\n+2 | c\n", "a\nc\n"),
    ("blank-lines", "\ta \r\n\r\n\tb\r\n\tc\r\n", " a\n b\n-c\n+d\n", "\ta \r\n\r\n\tb\r\n\td\r\n"),
]


def sides(body):
    lines = body.splitlines(keepends=True)
    return ["".join(line[1:] for line in lines if line[0] != other) for other in "+-"]


WRITERS = {
    "numbered": lambda body: f"--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n{body}",
    "unnumbered": lambda body: f"--- a/f\n+++ b/f\n@@ ... @@\n{body}",
    "v4a": lambda body: f"*** Begin Patch\n*** Update File: f\n@@\n{body}*** End Patch\n",
    "block": lambda body: "f\n<<<<<<< SEARCH\n{}=======\n{}>>>>>>> REPLACE\n".format(*sides(body)),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(("strategy", "before", "body", "after"), RUNGS)
def test_each_rung_in_each_format(writer, strategy, before, body, after):
    patch, tree = WRITERS[writer](body), {"f": before}
    assert not apply_files(patch, tree, max_fuzz=0).ok
    (file,) = apply_files(patch, tree).files
    assert (tree["f"], file.hunks[0].strategy) == (after, strategy)


@pytest.mark.parametrize(("strategy", "before", "body", "after"), RUNGS)
def test_each_rung_in_str_replace(strategy, before, body, after):
    old, new = sides(body)
    assert apply_edit(before, old, new) == after
    assert find_block(before, old) == (0, before.count("\n"), strategy)


def test_an_exact_match_outranks_a_loose_one():
    assert apply_edit("  a\na\n", "a\n", "b\n") == "  a\nb\n"


def test_two_loose_matches_need_a_line_number():
    with pytest.raises(AmbiguousMatchError):
        apply("@@\n-a\n+b\n", "  a\nx\n  a\n")
    assert apply("@@ -3 +3 @@\n-a\n+b\n", "  a\nx\n  a\n") == "  a\nx\n  b\n"


def test_inconsistent_indentation_is_refused():
    with pytest.raises(NoMatchError, match="indentation"):
        apply_edit("if a:\n    b\nc\n", "if a:\nb\nc\n", "if a:\nb\nnew\nc\n")


@pytest.mark.parametrize("changed", ["x = 2", "x = 1 0", "X = 1", "x = 1  # why"])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_removed_line_never_matches_different_code(writer, changed):
    with pytest.raises(NoMatchError):
        apply(WRITERS[writer](" start()\n-x = 1\n+x = 3\n end()\n"), f"start()\n{changed}\nend()\n")


def test_a_block_may_be_part_of_a_line_but_not_of_a_word():
    block = WRITERS["block"]("-count\n+total\n")
    assert apply(block, "print(count)\n") == "print(total)\n"
    with pytest.raises(NoMatchError):
        apply(block, "print(account)\n")


def test_a_literal_search_counts_overlapping_matches():
    with pytest.raises(AmbiguousMatchError):
        apply_edit("---", "--", "b")
    assert apply_edit("----", "--", "b", replace_all=True) == "bb"


def test_replace_all_climbs_the_ladder():
    result = apply_edit("  a\n  b\n\ta\n\tb\n", "a\nb\n", "c\n", replace_all=True)
    assert result == "  c\n\tc\n"


def test_a_regex_has_a_literal_replacement():
    assert apply_edit("v1\nv22\n", r"^v(\d+)$", r"\1", regex=True, replace_all=True) == "\\1\n\\1\n"
    with pytest.raises(PatchError, match="not a regular expression"):
        apply_edit("a", "(", "b", regex=True)


def test_the_final_newline_is_kept_as_found():
    assert apply_edit("a\nb", "b\n", "c\n") == "a\nc"
    assert apply(WRITERS["v4a"](" b\n+c\n"), "a\nb") == "a\nb\nc"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_search_may_start_with_the_break_of_the_line_above(ending):
    text = "def f():\n    # Note\n    x = g(\n".replace("\n", ending)
    edited = apply_edit(text, "\n    x = g(\n", "\n    d = 1\n    x = g(\n")
    assert edited == "def f():\n    # Note\n    d = 1\n    x = g(\n".replace("\n", ending)


def test_an_insertion_that_is_sent_again_at_another_depth_is_not_made_twice():
    text = apply_edit("func f() {\n\tstart()\n\treturn\n}\n", "\tstart()", "\tstart()\n\tlog()")
    with pytest.raises(NoMatchError, match="already applied"):
        apply_edit(text, "start()", "start()\nlog()")
