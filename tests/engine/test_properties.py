"""What holds for any input."""

import difflib
from contextlib import suppress
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from purepatch import PatchError, apply, apply_edit, apply_files, detect_format, find_block

seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)

# Lines that could be taken for a patch's own, and ones that the ladder would confuse.
AWKWARD = [
    "a",
    "b",
    " a",
    "a ",
    "",
    " ",
    "\r",
    "a\r",
    "-- a",
    "++ b",
    "@@",
    "```",
    "\\",
    "...",
    "-",
]
lines = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_characters="\n"), max_size=4)
texts = st.lists(lines, max_size=14).map("\n".join)

PIECES = [
    *("--- a/f", "+++ b/f", "--- /dev/null", "+++ /dev/null", "diff --git a/f b/f", "```", "f"),
    *("@@ -1,2 +1,2 @@", "@@ -0,0 +1 @@", "@@ -3 +2,0 @@", "@@", "@@ a", "\\ No newline"),
    *(
        "<<<<<<< SEARCH",
        "=======",
        ">>>>>>> REPLACE",
        ":start_line:2",
        "...",
        "1 | a",
        "1c1",
        "< a",
    ),
    *("*** Begin Patch", "*** Update File: f", "*** Add File: g", "*** End of File"),
    *("*** End Patch", "*** Move to: g", "rename from f", "rename to g", "new file mode 100644"),
    *(sign + line for sign in ("", " ", "-", "+") for line in ("a", "b", "", " a", "a\r")),
]
junk = st.lists(st.sampled_from(PIECES) | lines, max_size=12).map("\n".join)
FRAMES = [
    "{}{}",
    "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n{}\n{}",
    "f\n<<<<<<< SEARCH\n{}\n=======\n{}\n>>>>>>> REPLACE\n",
    "*** Begin Patch\n*** Update File: f\n{}\n{}\n*** End Patch\n",
]
patches = st.builds(str.format, st.sampled_from(FRAMES), junk, junk)
modes = st.sampled_from(["careful", "gnu"])


def diff(old, new, context):
    def split(text):
        *whole, rest = text.split("\n")
        return [f"{line}\n" for line in whole] + [rest] * bool(rest)

    made = difflib.unified_diff(split(old), split(new), "a/f", "b/f", n=context)
    return "".join(x if x[-1] == "\n" else f"{x}\n\\ No newline at end of file\n" for x in made)


@seeded
@given(texts, texts, st.integers(0, 4), modes)
def test_a_diff_applies_both_ways(old, new, context, mode):
    assume(old != new)
    patch = diff(old, new, context)
    assert apply(patch, old, mode=mode) == new
    assert apply(patch, new, reverse=True, mode=mode) == old


@pytest.mark.parametrize("mode", ["careful", "gnu"])
@pytest.mark.parametrize("context", range(4))
def test_every_small_change_applies_both_ways(context, mode):
    """Random texts share few lines, so their diffs seldom have a plain hunk in mid-file."""
    old = [f"line {number}\n" for number in range(6)]
    for start, removed, added, again in product(range(7), range(3), range(3), (0, 2)):
        new = old[:start] + ["new\n"] * added + old[start + removed :] + ["last\n"] * again
        before, after = "".join(old), "".join(new)
        if patch := diff(before, after, context):
            assert apply(patch, before, mode=mode) == after, patch
            assert apply(patch, after, reverse=True, mode=mode) == before, patch


@seeded
@given(
    around=st.tuples(texts, texts),
    indent=st.sampled_from(["", "  ", "\t"]),
    ending=st.sampled_from(["\n", "\r\n", " \n"]),
    patch=st.sampled_from(
        [
            "@@ -1,3 +1,3 @@\n first()\n-second()\n+other()\n third()\n",
            "@@\n first()\n-second()\n+other()\n third()\n",
            "*** f\n@@\n first()\n-second()\n+other()\n third()\n",
            FRAMES[2].format("first()\nsecond()\nthird()", "first()\nother()\nthird()"),
        ]
    ),
)
def test_bytes_outside_the_edit_never_change(around, indent, ending, patch):
    above = f"{around[0]}\n{indent}first(){ending}"
    below = f"{indent}third(){ending}{around[1]}"
    result = apply(patch, f"{above}{indent}second(){ending}{below}")
    assert result == f"{above}{indent}other(){ending.lstrip(' ')}{below}"


@seeded
@given(patches, texts, st.booleans(), modes)
def test_a_refusal_changes_nothing_and_a_success_can_be_undone(patch, text, reverse, mode):
    tree = {"f": text}
    try:
        report = apply_files(patch, tree, reverse=reverse, mode=mode)
    except PatchError:
        report = None
    if report and report.ok and report.diff:
        assert apply_files(report.diff, tree, reverse=True).ok
    assert tree == {"f": text}


@seeded
@given(patches | st.binary(max_size=30), texts, st.booleans(), modes)
def test_any_patch_gives_a_text_or_a_patch_error(patch, text, reverse, mode):
    assert detect_format(patch) in ("unified", "search-replace", "v4a", "unknown")
    with suppress(PatchError):
        assert isinstance(apply(patch, text, reverse, mode=mode), str)


@seeded
@given(texts, st.lists(lines, max_size=3).map("\n".join), texts, st.booleans(), st.booleans())
def test_any_edit_gives_a_text_or_a_patch_error(text, search, replace, replace_all, regex):
    with suppress(PatchError):
        assert isinstance(
            apply_edit(text, search, replace, replace_all=replace_all, regex=regex), str
        )
    with suppress(PatchError):
        start, end, _ = find_block(text, search)
        assert 0 <= start < end <= text.count("\n") + 1
