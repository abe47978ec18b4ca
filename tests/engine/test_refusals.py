"""A refusal tells the model what to send instead."""

import pytest

from purepatch import (
    AmbiguousMatchError,
    HunkApplyError,
    NoMatchError,
    apply,
    apply_edit,
    apply_files,
)

SOURCE = "".join(f"value_{n} = compute({n})\n" for n in range(1, 2001))


def block(path, search, replace="pass\n"):
    return f"{path}\n<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"


def test_the_closest_match_is_shown_with_its_first_difference():
    with pytest.raises(NoMatchError) as refusal:
        apply_edit(SOURCE, "value_41 = compute(41)\nvalue_42 = calculate(42)\n", "pass\n")
    error = refusal.value
    assert error.closest_line == 41
    assert error.closest_text == "value_41 = compute(41)\nvalue_42 = compute(42)\n"
    assert 0.5 < error.closest_similarity < 1
    assert str(error).splitlines()[:-1] == [
        "the text to replace is not in the file; "
        f"closest match: line 41, {error.closest_similarity:.0%} similar",
        "    41 | value_41 = compute(41)",
        "    42 | value_42 = compute(42)",
        "first difference, at line 42:",
        "  file has: value_42 = compute(42)",
        "  you sent: value_42 = calculate(42)",
    ]


def test_a_hunk_carries_the_same_facts_as_a_block():
    hunks = "@@ -1 +1 @@\n-value_1 = compute(1)\n+x\n@@ -9 +9 @@\n-value_700 = compute(70)\n+x\n"
    with pytest.raises(NoMatchError) as refusal:
        apply(f"--- f.py\n+++ f.py\n{hunks}", SOURCE)
    error = refusal.value
    assert (error.path, error.hunk, error.closest_line) == ("f.py", 2, 700)


def test_every_location_of_an_ambiguous_match_is_listed():
    with pytest.raises(AmbiguousMatchError, match="lines 1, 3, 5") as refusal:
        apply(block("f", "a\n"), "a\nb\na\nb\na\n")
    assert refusal.value.locations == [1, 3, 5]


@pytest.mark.parametrize(
    "patch",
    [
        "@@ -1,2 +1,3 @@\n first()\n+second()\n third()\n",
        "@@ ... @@\n first()\n-other()\n+second()\n",
        block("f", "first()\nthird()\n", "first()\nsecond()\nthird()\n"),
    ],
)
def test_an_edit_is_not_made_twice(patch):
    with pytest.raises(NoMatchError, match="already applied") as refusal:
        apply(patch, "first()\nsecond()\nthird()\n")
    assert refusal.value.already_applied


def test_a_hunk_that_fits_another_file_of_the_patch_says_so():
    report = apply_files(
        block("a.py", "two()\n") + block("b.py", "three()\n"),
        {"a.py": "one()\n", "b.py": "two()\nthree()\n"},
    )
    assert "b.py" in str(report.files[0].error)


def test_a_missing_path_gets_a_near_one():
    report = apply_files(block("src/utils.py", "a\n"), {"src/util.py": "a\n"})
    assert "src/util.py" in str(report.files[0].error)


def test_every_failed_hunk_is_listed_and_the_message_stays_short():
    patch = "".join(block("f.py", f"value_{n} = gone({n})\n") for n in range(1, 301))
    report = apply_files(patch, {"f.py": SOURCE})
    errors = [hunk["error"] for hunk in report.to_dict()["results"][0]["hunks"]]
    assert [error["hunk"] for error in errors] == list(range(1, 301))
    assert "hunks 31-300 failed too" in str(report)
    assert len(str(report)) < 6000


def test_a_huge_line_is_cut_to_where_it_differs():
    line = "x = [" + "1, " * 100_000
    with pytest.raises(NoMatchError, match=r"file has: .*old\]") as refusal:
        apply_edit(f"{line}old]\n", f"{line}stale]\n", "y\n")
    assert len(str(refusal.value)) < 1000


def test_a_placeholder_does_not_replace_real_code():
    source = "def f():\n    a()\n    b()\n"
    with pytest.raises(HunkApplyError, match="placeholder"):
        apply_edit(source, source, "def g():\n    # ... rest unchanged\n")
    diff = "@@ -2,2 +2 @@\n-    a()\n-    b()\n+    # ... rest unchanged\n"
    assert apply(diff, source) == "def f():\n    # ... rest unchanged\n"


def test_a_slight_new_text_elsewhere_is_no_sign_of_an_applied_edit():
    with pytest.raises(NoMatchError) as refusal:
        apply_edit(f"pass\n{SOURCE}", "value_41 = computed(41)\n", "pass\n")
    assert (refusal.value.already_applied, refusal.value.closest_line) == (False, 42)
