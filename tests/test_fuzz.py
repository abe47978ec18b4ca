"""The fuzzer's properties hold for its seeds, so `make fuzz` starts from a clean state."""

from fuzz.seeds import seeds
from fuzz.target import check


def test_the_seeds_pass():
    inputs = seeds()
    assert len(inputs) > 200
    for data in inputs:
        check(data)
