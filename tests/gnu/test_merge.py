"""What `--merge` promises, on files whose lines all differ, so that each can be followed."""

import re
from difflib import unified_diff
from pathlib import Path
from random import Random

import pytest

import purepatch

CONFLICT = r"(?ms)^<{7}\n(.*?)^(?:\|{7}\n.*?^)?={7}\n(.*?)^>{7}\n"


def edited(rng, lines, word):
    lines = lines[:]
    for edit in range(rng.randint(1, 5)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.randrange(4)] = [
            f"{word} {edit}.{n}\n" for n in range(rng.randrange(3))
        ]
    return lines


@pytest.mark.parametrize("flag", ["--merge", "--merge=merge", "--merge=diff3"])
def test_neither_the_file_nor_the_patch_loses_a_line(patch, flag):
    rng, base, conflicts = Random(flag), [f"line {n}\n" for n in range(30)], 0
    for _ in range(150):
        own, theirs = edited(rng, base, "own"), edited(rng, base, "theirs")
        Path("f").write_text("".join(own))
        status, out, _ = patch("".join(unified_diff(base, theirs, "f", "f")), flag, "f")
        merged = Path("f").read_text()
        files_side, patchs_side = (
            re.sub(CONFLICT, group, merged).splitlines(keepends=True) for group in (r"\1", r"\2")
        )
        removed = {*base} - {*theirs}
        assert [line for line in files_side if not line.startswith("theirs")] == [
            line for line in own if line not in removed or line in files_side
        ]
        if "FAILED" not in out:
            assert {*theirs} - {*base} <= {*patchs_side}
            assert status == ("<<<<<<<" in merged)
        conflicts += "<<<<<<<" in merged
    assert 30 < conflicts < 140


def test_a_line_with_no_newline_is_not_joined_to_the_next(patch):
    Path("f").write_text("a")
    assert patch("1a2\n> b\n", "--merge", "f")[0] == 0
    assert Path("f").read_text() == "a\nb\n"


def test_a_misordered_hunk_leaves_none_of_its_lines(patch):
    Path("f").write_text("a\nb\nc\n")
    status, out, _ = patch("@@ -3 +3 @@\n-c\n+C\n@@ -1,0 +2 @@\n+x\n", "--merge", "f")
    assert (status, Path("f").read_text()) == (1, "a\nb\nC\n")
    assert "misordered" in out and "+x\n" in Path("f.rej").read_text()


@pytest.mark.parametrize("mode", ["careful", "gnu"])
def test_the_library_writes_no_markers(mode):
    with pytest.raises(purepatch.NoMatchError):
        purepatch.apply("@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", "a\nx\nc\n", mode=mode)
