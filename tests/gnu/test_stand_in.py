"""The comparison with GNU patch: that it passes, and that it can fail."""

import os
import sys
from functools import partial
from pathlib import Path

import pytest

from conformance.case import File
from conformance.patchers.commands import gnu_patch
from conformance.stand_in import trial
from conformance.stand_in.compare import DIFFERS, SAME, examine
from conformance.stand_in.families import FAMILIES

EDIT = b"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n@@ -9 +9 @@\n-q\n+r\n"
HALF_FITS = trial.Trial("half-fits", {"f": File(b"a\nb\nc\n")}, EDIT, ("-p1",))

# The forked child only patches and exits, so pytest's threads are no danger to it.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture(scope="module")
def gnu():
    import purepatch.gnu  # noqa: F401  (once, not in each child)

    return partial(trial.program, gnu_patch("gnu-patch").argv[0])


@pytest.mark.parametrize("family", ["callers", "trees", "hunks"])
def test_a_sample_agrees(gnu, family):
    verdicts = [examine(each, gnu, trial.ours) for each in FAMILIES[family](7, 18)]
    assert not [account for _, account in verdicts if account]
    assert verdicts.count((SAME, "")) >= 15


@pytest.mark.parametrize(
    "fault",
    [
        lambda: 2,
        lambda: 1 / 0,
        lambda: print("more", file=sys.stdout, flush=True),
        lambda: os.remove("f.orig"),
        lambda: os.remove("f.rej"),
        lambda: os.mkdir("stray"),
        lambda: os.chmod("f", 0o600),
        lambda: os.utime("f", (5, 5)),
        lambda: Path("f").write_bytes(b""),
        lambda: Path("f.orig").write_bytes(b""),
        lambda: Path("../escaped").write_bytes(b""),
    ],
)
def test_a_fault_is_seen(gnu, fault):
    def faulty(argv):
        status = trial.ours(argv)
        return fault() or status

    assert examine(HALF_FITS, gnu, trial.ours) == (SAME, "")
    verdict, account = examine(HALF_FITS, gnu, faulty)
    assert verdict == DIFFERS and "half-fits: patch -p1" in account
