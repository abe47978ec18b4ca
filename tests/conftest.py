"""Skips the tests whose programs are missing. In CI, a skip that says what to install fails."""

import os
from functools import cache
from pathlib import Path

import pytest

from conformance import programs

REFERENCES = ("diff", "git", "patch")
# By the start of a test's id.
NEEDS = {
    "bench/": REFERENCES,
    "gnu/test_clients.py::test_dpkg": (*REFERENCES, "dpkg-source"),
    "gnu/test_clients.py::test_quilt": (*REFERENCES, "quilt"),
    "gnu/test_older_diffs.py": ("diff",),
    "gnu/test_stand_in.py": REFERENCES,
    "harness/": REFERENCES,
    "harness/test_page.py": ("chromium",),
    "test_docs.py::test_examples": REFERENCES,
    "with_git/": ("git",),
}

programs.extend_path()
is_present = cache(programs.is_present)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    test = f"{item.path.relative_to(Path(__file__).parent).as_posix()}::{item.name}"
    for start, names in NEEDS.items():
        for name in names if test.startswith(start) else ():
            if not is_present(name):
                pytest.skip(programs.advice(name))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if os.environ.get("CI") and report.skipped and "install" in str(report.longrepr[-1]):
        report.outcome, report.longrepr = (
            "failed",
            f"not to be skipped in CI: {report.longrepr[-1]}",
        )
    return report
