"""The plain log: a file, an edit and perhaps a result on each line."""

from pathlib import Path

import pytest

from conformance import corpus
from tests.harness.logs.samples import a

HUNK = "@@ -1 +1 @@\n-x\n+y\n"
DIFF = f"--- a/a.py\n+++ b/a.py\n{HUNK}"
BLOCK = "<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n"
MOVE = "*** Update File: a.py\n*** Move to: /home/w/b.py\n@@\n-x\n+y\n"
OTHER = {"other": "kept\n"}


def test_plain_records(take):
    diff = "--- /w/a.py\n+++ /w/a.py\n@@ -1 +1 @@\n-x\n+y\n"
    block = "a.py\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n"
    said, cases = take(
        [
            {"file": "x\n", "edit": diff, "result": "y\n"},
            {"file": a("x\n"), "edit": block, "result": a("y\n"), "rejected": True},
            {"path": "a.py", "file": "x\n", "edit": {"old_str": "x", "new_str": "y"}},
            {"path": "a.py", "file": "x\n", "edit": {"old": "z", "new": "y"}},
            {"file": "x\n", "edit": 5},
            {"file": "x\n"},
        ]
    )
    made = [(basis, a("x\n"), a("y\n")) for basis in ("reference", "retry", "intent")]
    assert cases == [*made, ("unjudged", a("x\n"), None)]
    assert take.cases[0].patch.startswith(b"--- a/a.py\n+++ b/a.py\n")
    assert take.cases[1].format == "search-replace"
    assert "cannot be read" in said and "line 6: a plain record needs" in said


@pytest.mark.parametrize(
    ("record", "before", "after"),
    [
        ({"file": OTHER | a("x\n"), "edit": DIFF}, OTHER | a("x\n"), OTHER | a("y\n")),
        ({"file": {"path": "a.py", "content": "x\n"}, "edit": DIFF}, a("x\n"), a("y\n")),
        ({"file": "a.py", "edit": {"old": "x", "new": "y"}}, a("x\n"), a("y\n")),
        ({"path": "a.py", "edit": HUNK}, a("x\n"), a("y\n")),
        ({"path": "a.py", "edit": BLOCK}, a("x\n"), a("y\n")),
        ({"edit": f"*** Begin Patch\n{MOVE}*** End Patch\n"}, a("x\n"), {"b.py": "y\n"}),
        ({"edit": "--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+y\n"}, {}, {"b.py": "y\n"}),
    ],
)
def test_a_plain_record_makes_a_case_that_can_be_solved(take, harness, record, before, after):
    cases = take([record | {"result": "y\n"}], files=a("x\n"))[1]
    assert cases == [("reference", before, after)] and "/home" not in take.written
    corpus.write(take.cases, Path("again"))
    assert "100% (1/1)" in harness("run", "--corpus", "again", "--patcher", "purepatch")[1]
