"""Context and normal diffs through the library, as the real `diff` writes them."""

from random import Random

import pytest

import purepatch
from conformance.stand_in.awkward import diff

OPTIONS = ["-C0", "-C1", "-C3", "--normal"]


def text(rng):
    lines = rng.choices(["a\n", "b\n", "\n", "! c\n", "--- 1 ----\n", "< d\n"], k=rng.randrange(12))
    return "".join(lines)[: rng.choice([None, None, -1])]


@pytest.mark.parametrize("mode", ["careful", "gnu"])
@pytest.mark.parametrize("option", OPTIONS)
def test_a_diff_applies_both_ways(option, mode):
    rng = Random(option)
    for _ in range(40):
        old, new = text(rng), text(rng)
        if patch := diff(old, new, ["a/f", "b/f"], option):
            assert purepatch.apply(patch, old, mode=mode) == new, patch
            assert purepatch.apply(patch, new, reverse=True, mode=mode) == old, patch


def test_a_hunk_that_changes_nothing_leaves_its_lines_to_the_next():
    same = "  a\n  b\n  c\n"
    patch = f"*** f\n--- f\n***************\n*** 1,3 ****\n{same}--- 1,3 ----\n{same}"
    patch += "***************\n*** 2 ****\n! b\n--- 2 ----\n! B\n"
    assert purepatch.apply(patch, "a\nb\nc\n", mode="gnu") == "a\nB\nc\n"


@pytest.mark.parametrize("option", ["-c", "--normal"])
def test_a_diff_names_its_file(option):
    patch = "diff -r a/f b/f\n" + diff("a\nb\n", "a\nc\n", ["a/f", "b/f"], option)
    tree = {"f": "a\nb\n"}
    assert purepatch.apply_files(patch, tree).ok
    assert tree == {"f": "a\nc\n"}


@pytest.mark.parametrize("option", ["-c", "--normal"])
def test_a_diff_that_is_cut_off_is_refused(option):
    patch = diff("a\nb\n", "a\nc\nd\ne\n", ["a/f", "b/f"], option)
    with pytest.raises(purepatch.ParseError):
        purepatch.apply(patch[:-4], "a\nb\n")
