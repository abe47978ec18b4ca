"""Inputs on which `make fuzz` found a crash or a hang."""

import pytest

import purepatch


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("patch", [b"\t2c1\n< tw\n< t-", b" 2c2\n< two\n--x\n  2"])
def test_an_indented_normal_hunk_that_is_cut_off_is_not_read_for_ever(patch, reverse):
    with pytest.raises(purepatch.ParseError):
        purepatch.apply(patch, b"", reverse, mode="gnu")
