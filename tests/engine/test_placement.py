"""Where a well-formed hunk goes. The expected values are GNU patch 2.7.6's."""

import pytest

from purepatch import (
    AmbiguousMatchError,
    HunkApplyError,
    NoMatchError,
    ParseError,
    PatchError,
    apply,
    apply_files,
    parse,
)

both_modes = pytest.mark.parametrize("mode", ["careful", "gnu"])
HEAD = "--- a/f\n+++ b/f\n"


def text(letters):
    return "".join(f"{letter}\n" for letter in letters)


def placed(hunks, source, **options):
    tree = {"f": source}
    (file,) = apply_files(HEAD + hunks, tree, **options).files
    return tree["f"], [(hunk.line, hunk.offset, hunk.fuzz) for hunk in file.hunks]


@both_modes
def test_an_offset_is_carried_to_the_next_hunk(mode):
    hunks = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n@@ -5 +5 @@\n-x\n+X\n"
    result = placed(hunks, text("000abcxxx"), mode=mode)
    assert result == (text("000aBcxXx"), [(4, 3, 0), (8, 3, 0)])


def test_two_equally_near_matches_are_refused_where_gnu_takes_the_later():
    hunk = "@@ -3 +3 @@\n-x\n+X\n"
    assert apply(hunk, text("axbxc"), mode="gnu") == text("axbXc")
    with pytest.raises(AmbiguousMatchError):
        apply(hunk, text("axbxc"))


@both_modes
def test_the_stated_line_wins_over_an_earlier_match(mode):
    assert placed("@@ -4 +4 @@\n-x\n+X\n", text("xxxxx"), mode=mode)[0] == text("xxxXx")


@both_modes
def test_fuzz_ignores_outer_context_and_keeps_the_files_lines(mode):
    hunk = "@@ -1,7 +1,7 @@\n a\n b\n c\n-d\n+D\n e\n f\n g\n"
    assert placed(hunk, text("Abcdefg"), mode=mode) == (text("AbcDefg"), [(1, 0, 1)])
    assert placed(hunk, text("aBcdefg"), mode=mode) == (text("aBcDefg"), [(1, 0, 2)])
    with pytest.raises(HunkApplyError):
        apply(hunk, text("aBcdefg"), max_fuzz=1, mode=mode)


def test_inner_context_is_forgiven_where_gnu_refuses():
    hunk = "@@ -1,7 +1,7 @@\n a\n b\n c\n-d\n+D\n e\n f\n g\n"
    assert apply(hunk, text("abCdefg")) == text("abCDefg")
    with pytest.raises(HunkApplyError):
        apply(hunk, text("abCdefg"), mode="gnu")


def test_gnu_mode_holds_short_context_to_the_edge_of_the_file():
    first, last = "@@ -1,2 +1,2 @@\n-a\n+A\n b\n", "@@ -1,2 +1,2 @@\n a\n-b\n+B\n"
    for hunk, source in ((first, text("0ab")), (last, text("ab0"))):
        with pytest.raises(HunkApplyError):
            apply(hunk, source, max_fuzz=0, mode="gnu")
    assert apply(first, text("0ab"), max_fuzz=0) == text("0Ab")
    assert apply(last, text("ab0"), max_fuzz=0) == text("aB0")


@both_modes
def test_a_hunk_without_context_goes_after_its_line(mode):
    assert apply("@@ -2,0 +3 @@\n+x\n", text("abc"), mode=mode) == text("abxc")
    assert apply("@@ -2,0 +3,2 @@\n+x\n+y\n", text("abc"), mode=mode) == text("abxyc")
    assert apply("@@ -0,0 +1 @@\n+x\n", text("abc"), mode=mode) == text("xabc")


@both_modes
@pytest.mark.parametrize(
    ("body", "before", "after"),
    [
        ("-a\n\\ No newline at end of file\n+a\n", "a", "a\n"),
        ("-a\n+a\n\\ No newline at end of file\n", "a\n", "a"),
        ("-a\n\\ No newline at end of file\n+b\n\\ No newline at end of file\n", "a", "b"),
        ("-a\r\n+b\r\n", "a\r\n", "b\r\n"),
        ("-a\x0cb\u2028c\n+d\re\n", "a\x0cb\u2028c\n", "d\re\n"),
    ],
)
def test_line_ends_both_ways_in_text_and_bytes(body, before, after, mode):
    patch = f"{HEAD}@@ -1 +1 @@\n{body}"
    assert apply(patch, before, mode=mode) == after
    assert apply(patch.encode(), after.encode(), reverse=True, mode=mode) == before.encode()


def test_a_match_must_start_a_line():
    with pytest.raises(NoMatchError):
        apply("@@ -1,1 +1,1 @@\n-count\n+total\n", "account\n")


def test_fuzz_that_leaves_only_blank_lines_is_refused_where_gnu_applies():
    hunk = "@@ -1,4 +1,5 @@\n one\n \n+new\n \n two\n"
    assert apply(hunk, "x\n\n\ny\n", mode="gnu") == "x\n\nnew\n\ny\n"
    with pytest.raises(NoMatchError):
        apply(hunk, "x\n\n\ny\n")


def test_fuzz_onto_a_twin_of_a_changed_target_is_refused_where_gnu_applies():
    hunk = "@@ -1,7 +1,7 @@\n a\n b\n c\n-d\n+D\n e\n f\n g\n"
    source = text("abc?efg" + "12cde34")
    assert apply(hunk, source, mode="gnu") == text("abc?efg" + "12cDe34")
    with pytest.raises(NoMatchError) as refusal:
        apply(hunk, source)
    assert refusal.value.closest_line == 1


def test_whatever_parse_returns_can_be_applied():
    patches = parse(HEAD + "@@ -1 +1 @@\n-a\n+A\n@@ -3 +3 @@\n-c\n+C\n")
    assert apply(patches, text("abc")) == apply(patches[0], text("abc")) == text("AbC")
    assert apply(patches[0].hunks[1], text("abc")) == text("abC")


def test_apply_takes_one_file():
    hunk = "@@ -1 +1 @@\n-a\n+A\n"
    with pytest.raises(PatchError, match="2 files"):
        apply(f"{HEAD}{hunk}--- a/g\n+++ b/g\n{hunk}", "a\n")


def test_a_malformed_patch_names_its_line():
    with pytest.raises(ParseError) as error:
        parse(f"{HEAD}@@ -1 +1 @@\n-a\n+A\n--- a/g\n+++ b/g\n")
    assert error.value.line == 6


@pytest.mark.parametrize("option", [{"mode": "lax"}, {"max_fuzz": -1}, {"format": "ed"}])
def test_a_bad_option_is_named(option):
    with pytest.raises(PatchError, match=f"{next(iter(option))} must be"):
        apply("@@ -1 +1 @@\n-a\n+A\n", "a\n", **option)
