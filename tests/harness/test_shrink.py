import math
import subprocess
from collections import Counter
from contextlib import closing
from difflib import unified_diff

import pytest

from conformance import corpus, shrink
from conformance.case import Edit, File
from conformance.judge import attempt
from conformance.patchers import builtin

pytestmark = pytest.mark.usefixtures("no_plots")

OLD = "".join(f"def step_{n}():\n    return {n}\n\n" for n in range(200))
NEW = OLD.replace("return 20\n", "return -20\n").replace("return 150\n", "return 150  # TRAP\n")
# Right, but for dropping what follows a `#` in the lines that it adds.
BUGGY = "buggy=sed '/^+/s/ *#.*//' | patch -p1"


def diff(old, new, name="f.txt"):
    sides = old.splitlines(True), new.splitlines(True)
    return "".join(unified_diff(*sides, f"a/{name}", f"b/{name}")).encode()


def smallest(case):
    """With every cut taken that is valid."""
    return [case, *shrink.smaller_cases(case, lambda smaller: True, math.inf)][-1]


def test_from_a_failure_to_a_bug_report(harness, make_case, tmp_path):
    before = {"f.txt": File(OLD.encode()), "g": File(b"1\n"), "idle": File(b"x\n")}
    after = before | {"f.txt": File(NEW.encode()), "g": File(b"2\n")}
    case = make_case(before=before, after=after, patch=diff("1\n", "2\n", "g") + diff(OLD, NEW))
    status, said, _ = harness("shrink", "one", "--command", BUGGY, "--out", "small", cases=[case])
    assert status == 0 and "buggy: wrong" in said and "was: files 3" in said
    small = tmp_path / "small"
    assert [path.name for path in (small / "before").iterdir()] == ["f.txt"]
    assert len((small / "before/f.txt").read_text().splitlines()) <= 4
    assert "TRAP" in (small / "input").read_text() and "-20" not in (small / "input").read_text()
    (row,) = harness("run", "--corpus", "small/corpus", "--command", BUGGY)[2]
    assert row["outcome"] == "wrong"
    subprocess.run(["git", "apply", "../input"], cwd=small / "before", check=True)
    assert (small / "before/f.txt").read_bytes() == (small / "expected/f.txt").read_bytes()


def test_a_crash_stays_the_same_crash(harness, make_case, script, tmp_path):
    source = "import sys\nraise KeyError if 'TRAP' in sys.stdin.read() else ValueError"
    case = make_case(before=OLD.encode(), after=NEW.encode(), patch=diff(OLD, NEW))
    harness("shrink", "one", "--command", f"x={script(source)}", "--out", "small", cases=[case])
    kept = (tmp_path / "small/input").read_bytes()
    assert b"TRAP" in kept and len(kept) < len(case.patch) / 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--command", "x=patch -p1"], "does not fail on one"), ([], "needs one patcher")],
)
def test_there_must_be_one_patcher_and_it_must_fail(harness, make_case, options, cause):
    status, said, _ = harness("shrink", "one", *options, cases=[make_case()])
    assert status == 2 and cause in said


def test_the_reason_to_refuse_stays(make_case):
    twice = (OLD + "x = 1\n" + OLD + "x = 1\n").encode()
    edit = Edit("f.txt", "x = 1", "x = 2")
    case = make_case(before=twice, after=None, format="str-replace", patch=b"", edit=edit)
    data = smallest(case).before["f.txt"].data
    assert data.count(b"x = 1") == 2 and data.count(b"\n") < 12


def test_what_tells_twins_apart_stays(make_case):
    body = "    a = 1\n    b = 2\n"
    old = f"{OLD}def first():\n{body}{OLD}def second():\n{body}"
    patch = "*** Begin Patch\n*** Update File: f.txt\n@@ def second():\n-    a = 1\n*** End Patch\n"
    new = old.removesuffix(body) + "    b = 2\n"
    case = make_case(before=old.encode(), after=new.encode(), format="v4a", patch=patch.encode())
    kept = smallest(case).before["f.txt"].data
    assert b"def second():\n    a = 1\n" in kept and kept.count(b"\n") < 8


def test_the_answer_survives_the_deepest_cut_in_every_family():
    """The engine shares no code with the shrinker, so it is a second opinion on each result."""
    cases = corpus.load().cases[::-1]
    firsts = {case.id if case.family == "field" else case.family: case for case in cases}
    lines, lost = Counter(), []
    with closing(builtin.load(builtin.OURS)) as engine:
        for case in firsts.values():
            small = smallest(case)
            in_json = case.format == "whole-file" and case.patch.startswith(b"{")  # never cut
            for which, each in () if in_json else (("was", case), ("now", small)):
                lines[case.format, which] += sum(f.data.count(b"\n") for f in each.before.values())
            outcomes = [attempt(each, engine, 30).outcome for each in (case, small)]
            lost += [case.id] * (outcomes[0] == "right" != outcomes[1])
    assert not lost
    assert all(lines[format, "now"] < lines[format, "was"] * 0.7 for format, _ in lines), lines
