"""Input past a limit is refused before the memory is spent, and absurd numbers cost nothing."""

import tracemalloc
from contextlib import contextmanager, suppress

import pytest

import purepatch
from purepatch._cli import main
from tests.engine.trees import binary, block, create, edit, payload, rename

MIB = 1 << 20


@contextmanager
def spending_under(size):
    purepatch.apply_files(binary("f", b"", b"", payload(b"")) + edit("g"), {"f": b"", "g": b""})
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < size
    finally:
        tracemalloc.stop()


def sparse(path, size):
    with open(path, "wb") as file:
        file.truncate(size)
    return str(path)


def test_a_patch_past_the_limit():
    patch = bytes(128 * MIB + 1)
    with spending_under(MIB), pytest.raises(purepatch.ParseError, match="limit of 128 MiB"):
        purepatch.apply_files(patch, {})


def test_the_command_does_not_read_a_patch_file_past_the_limit(tmp_path, capsys):
    name = sparse(tmp_path / "huge.patch", 128 * MIB + 1)
    with spending_under(8 * MIB):
        assert main([name, "-d", str(tmp_path)]) == 2
    assert "limit of 128 MiB" in capsys.readouterr().err


def test_the_command_counts_its_patches_together(tmp_path, capsys):
    (tmp_path / "small.patch").write_text(create("f"))
    names = [str(tmp_path / "small.patch"), sparse(tmp_path / "large.patch", 128 * MIB)]
    assert main([*names, "-d", str(tmp_path)]) == 2
    assert "limit of 128 MiB" in capsys.readouterr().err


def test_a_file_past_the_limit(tmp_path):
    sparse(tmp_path / "f", 512 * MIB + 1)
    with spending_under(MIB):
        assert "limit of 512 MiB" in str(purepatch.apply_files(edit("f"), tmp_path))


def test_a_file_past_the_limit_in_a_mapping():
    files = {"f": bytes(512 * MIB + 1)}
    with spending_under(MIB):
        assert "limit of 512 MiB" in str(purepatch.apply_files(edit("f"), files))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (payload(b"x", size=512 * MIB + 1), "limit of 512 MiB"),
        (payload(b"x", size=10**100), "limit of 512 MiB"),
        (payload(b"x", size=512 * MIB), "corrupt"),
        (payload(bytes(16 * MIB), size=10), "corrupt"),
        (payload(bytes([1, 0x81, 0x80, 0x80, 0x80, 2]), "delta"), "limit of 512 MiB"),
        (payload(bytes([1, 0x80, 0x80, 0x80, 0x80, 2, 0x90, 1]), "delta"), "corrupt"),
    ],
    ids=["literal", "absurd", "overstated", "understated", "delta", "overstated-delta"],
)
def test_the_size_that_a_binary_patch_states_is_not_trusted(data, reason):
    with spending_under(MIB):
        report = purepatch.apply_files(binary("f", b"\0", b"x", data), {"f": b"\0"})
    assert reason in str(report)


def test_too_many_files():
    patch = "".join(create(f"f{number}", "") for number in range(100_001))
    with pytest.raises(purepatch.ParseError, match="limit of 100,000 files"):
        purepatch.apply_files(patch, {})


def test_the_command_counts_the_files_of_all_its_patches(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("purepatch._cli.MAX_FILES", 1)
    monkeypatch.chdir(tmp_path)
    for name in "xy":
        (tmp_path / f"{name}.patch").write_text(create(name))
    assert main(["x.patch", "y.patch"]) == 2
    assert "limit of 100,000 files" in capsys.readouterr().err


@pytest.mark.parametrize(
    "patch",
    [
        "".join(binary(f"new{n}", b"", bytes(MIB), payload(bytes(MIB))) for n in range(2)),
        "".join(rename("f", f"copy{n}", verb="copy") for n in range(3)),
    ],
    ids=["binary", "copies"],
)
def test_a_small_patch_cannot_multiply_without_limit(monkeypatch, patch):
    monkeypatch.setattr("purepatch._plan.plan.MAX_EXPANSION", MIB + 1)
    files = {"f": bytes(MIB), "new0": b"", "new1": b""}
    assert "copies and binary files are over the limit" in str(purepatch.apply_files(patch, files))


@pytest.mark.parametrize("mode", ["careful", "gnu"])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("number", ["2000000000", "9" * 18, "9" * 30, "9" * 5000], ids=len)
@pytest.mark.parametrize(
    "hunk",
    [
        "@@ -N +N @@\n-old\n+new\n",
        "@@ -1,N +1,N @@\n-old\n+new\n",
        "@@ -N,0 +N @@\n+new\n",
        "***************\n*** N ****\n! old\n--- N ----\n! new\n",
        "***************\n*** 1,N ****\n! old\n--- 1,N ----\n! new\n",
        "NcN\n< old\n---\n> new\n",
        "1,Nc1,N\n< old\n---\n> new\n",
    ],
    ids=[
        *("line", "count", "insertion", "context-line", "context-count"),
        *("normal-line", "normal-count"),
    ],
)
def test_absurd_numbers_cost_nothing(hunk, number, reverse, mode):
    source = "new\n" if reverse else "old\n"
    with spending_under(8 * MIB), suppress(purepatch.PatchError):
        result = purepatch.apply(hunk.replace("N", number), source, reverse, mode=mode)
        assert result in ("old\nnew\n", "", "old\n" if reverse else "new\n")


def test_an_absurd_line_in_a_block_costs_nothing():
    with spending_under(8 * MIB):
        assert (
            purepatch.apply(block("f", ":start_line:999999999\n-------\nold\n"), "old\n") == "new\n"
        )


def test_an_absurd_fuzz_costs_nothing():
    with spending_under(8 * MIB):
        for mode in ("careful", "gnu"):
            assert not purepatch.apply_files(edit("f"), {"f": "x\n"}, max_fuzz=10**18, mode=mode).ok
