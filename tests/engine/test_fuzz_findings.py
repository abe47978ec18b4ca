"""Inputs on which `make fuzz` found a crash or a hang."""

import pytest

import purepatch
from tests.engine.trees import binary, payload


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("patch", [b"\t2c1\n< tw\n< t-", b" 2c2\n< two\n--x\n  2"])
def test_an_indented_normal_hunk_that_is_cut_off_is_not_read_for_ever(patch, reverse):
    with pytest.raises(purepatch.ParseError):
        purepatch.apply(patch, b"", reverse, mode="gnu")


def test_a_whole_file_whose_closing_fence_has_no_newline():
    assert purepatch.apply("```\na\n```", "", format="whole-file") == "a\n"


def test_a_lone_surrogate_under_a_binary_patch():
    with pytest.raises(purepatch.PatchError, match="needs bytes"):
        purepatch.apply(binary("f", b"a", b"b", payload(b"b")), "\ud800")
    report = purepatch.apply_files(binary("f", b"a", b"b", payload(b"b")), {"f": "\ud800"})
    assert not report.ok
