"""What happens when a program that the checks need cannot be had."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def bare(tmp_path):
    """Runs a module with no program on PATH, not even apt."""

    def run(*argv, **more):
        env = os.environ | {"CI": "", "PYTEST_ADDOPTS": ""}
        env |= {"PATH": str(tmp_path), "PUREPATCH_CONFORMANCE_CACHE": str(tmp_path), **more}
        argv = [sys.executable, "-m", *argv]
        done = subprocess.run(argv, cwd=ROOT, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_set_up_says_what_to_install(bare):
    status, said = bare("conformance.programs", "dpkg-source")
    assert status == 1 and "apt-get install dpkg-dev" in said


@pytest.mark.parametrize(("ci", "expected"), [("", 0), ("true", 1)])
def test_a_test_is_skipped_but_not_in_ci(bare, ci, expected):
    flags = ("-q", "-rsE", "-p", "no:cacheprovider")
    status, said = bare("pytest", *flags, "tests/gnu/test_older_diffs.py", CI=ci)
    assert status == expected and "apt-get install diffutils" in said
