"""Among repeated lines, `base=` gives the bytes of `git merge-file` wherever that is clean."""

import difflib
import random
import shutil
import subprocess

import pytest

from purepatch import apply

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

LINES = ["a()\n", "b()\n", "c()\n", "d()\n", "e()\n", "\n", "\n", "end\n", "end\n", "f()\n"]


def changed(lines, rng):
    lines = lines.copy()
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(3)] = rng.choices(LINES, k=rng.randrange(3))
    return lines


def both(folder, base, edited, present):
    """Our merge and git's, or None if git finds a conflict or nothing to do."""
    for name, lines in {"base": base, "edited": edited, "present": present}.items():
        (folder / name).write_bytes("".join(lines).encode())
    command = ["git", "merge-file", "-p", "present", "base", "edited"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode or done.stdout.decode() == "".join(present):
        return None
    patch = "".join(difflib.unified_diff(base, edited, "a/f", "b/f"))
    return apply(patch, "".join(present), base="".join(base)), done.stdout.decode()


@pytest.mark.parametrize(
    "texts",
    [
        "ddEEEEE_g efdEEEE_g ddEEEE_g",
        "d_eb__bEa d_a___gbEa d_eb_E_bEa",
        "fe__gbgg_ fe__gbg_dgg feg_gg_",
        "dbbfdddEg dbbfddEg dbffddEg",
        "e_EaefeEf e_eeb_feEf e_efbdf",
    ],
)
def test_a_change_that_could_stand_in_several_places(tmp_path, texts):
    """Each letter is a line."""
    ours, theirs = both(tmp_path, *([line + "\n" for line in text] for text in texts.split()))
    assert ours == theirs


def test_random_changes(tmp_path):
    rng = random.Random(0)
    bases = [rng.choices(LINES, k=9) for _ in range(400)]
    merges = [both(tmp_path, base, changed(base, rng), changed(base, rng)) for base in bases]
    clean = list(filter(None, merges))
    assert len(clean) > 100 and all(ours == theirs for ours, theirs in clean)


def test_a_file_whose_lines_were_shuffled():
    top, rest = "one\ntwo\nthree\n", [f"line {number}\n" for number in range(2000)]
    shuffled = "".join(random.Random(0).sample(rest, len(rest)))
    merged = apply("@@ -1,2 +1,2 @@\n-one\n+ONE\n two\n", top + shuffled, base=top + "".join(rest))
    assert merged == "ONE\ntwo\nthree\n" + shuffled
