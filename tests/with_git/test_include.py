"""`--include` and `--exclude` choose the files that `git apply` does."""

import random
import shutil

import pytest

from purepatch._cli import main
from tests.engine.trees import create, delete, edit, lay_out, rename, snapshot
from tests.with_git.test_git import git

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

EDITED = ["a.py", "src/a.py", "src/deep/b.c", "A1", ".x", "[a]", "a*", "b-c", "]", "\u00e9.c"]
BEFORE = dict.fromkeys([*EDITED, "gone.c", "from.py"], "old\n")
PATCH = "".join(map(edit, EDITED)) + delete("gone.c") + rename("from.py", "to.c") + create("new")
GLOBS = [
    *("*.py", "*.c", "src/*", "src", "src/", "a.py", "./a.py", "/a.py", "**/a.py", "src/**", "*"),
    *("from.py", "to.c", "gone.c", "?.c", "??.c", "???", "[ab]*", "[!a]*", "[^a]*", "[]]", "[a"),
    *("[[:upper:]][[:digit:]]", "[[:nothing:]]*", "\\[a]", "a\\*", "a\\", "b[x-]c", "[b-a]*", ""),
    *("[a-c-e]*", "*[[:punct:]]", "[\\]]", "[[]*", "[[:a]*", "*e*e*", "[!]]", "src?a.py", "A*"),
]


def both(tmp_path, flags):
    (tmp_path / "patch").write_bytes(PATCH.encode())
    ours, theirs = (lay_out(tmp_path / name, BEFORE) for name in ("ours", "theirs"))
    assert main([*flags, "-d", str(ours), str(tmp_path / "patch")]) == 0
    git(theirs, "apply", *flags, "../patch")
    return snapshot(ours), snapshot(theirs)


@pytest.mark.parametrize("glob", GLOBS)
def test_one_pattern(tmp_path, glob):
    ours, theirs = both(tmp_path, [f"--include={glob}"])
    assert ours == theirs


@pytest.mark.parametrize("seed", range(25))
def test_the_first_rule_that_matches_decides(tmp_path, seed):
    rng = random.Random(seed)
    flags = [
        f"{rng.choice(['--include', '--exclude'])}={rng.choice(GLOBS[:20])}"
        for _ in range(rng.randint(1, 4))
    ]
    ours, theirs = both(tmp_path, flags)
    assert ours == theirs, flags
