"""The command as its users call it: selection, results, baselines and errors."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from conformance import corpus
from conformance.results import digest

pytestmark = pytest.mark.usefixtures("no_plots")
SAVED = Path(__file__).with_name("results-schema-1.jsonl")
SAVED_ROW = json.loads(SAVED.read_text())
GOOD = ("--command", "mine=patch -p1 -f")


@pytest.fixture
def cases(make_case):
    return [make_case(f"{family}-{n}", family=family) for family in ("x", "y") for n in range(3)]


def test_no_patcher_stops_the_run(harness, make_case):
    lines = {
        "right": "patch -p1",
        "wrong": "true",
        "refused": "false",
        "partial": "rm f.txt; false",
        "crashed": "kill -KILL $$",
        "timeout": "yes",
    }
    commands = [f"--command={name}={line}" for name, line in lines.items()]
    commands += ["--command=unsupported:v4a=true"]
    status, said, rows = harness("run", *commands, "--timeout", 1, cases=[make_case()])
    assert status == 0
    assert [row["outcome"] for row in rows] == [*lines, "unsupported"]
    assert all(row["patcher"] == row["outcome"] for row in rows)
    assert "median ms" in said


def test_a_wrong_result_is_set_against_the_expected_one(harness, make_case):
    (row,) = harness("run", r"--command=mine=printf 'a\nB\nc' > f.txt", cases=[make_case()])[2]
    assert row["mismatch"] == "=== f.txt\n@@ line 1\n a\n B\n-c\n+c [no newline]\n"


def test_a_command_that_never_starts_is_explained(harness, make_case):
    _, said, _ = harness(
        "run", "--command=mine=./my-patcher", "--command=ok=false", cases=[make_case()]
    )
    stuck = said.partition("crashed on every case")[2]
    assert ("./my-patcher" in stuck, "\nok " in stuck) == (True, False)


def test_a_row_records_the_corpus_and_the_versions(harness):
    _, _, rows = harness("run", "--patcher", "gnu-patch", "--family", "clean", "--limit", 2)
    assert [(row["family"], row["outcome"]) for row in rows] == [("clean", "right")] * 2
    assert rows[0]["corpus"] == corpus.load().hash
    assert rows[0]["patcher_version"].startswith("2.")
    assert rows[0]["seconds"] > 0


def test_shards_cover_the_selection_once_and_report_together(harness, cases):
    ran = []
    for part in (1, 2, 3):
        _, _, rows = harness(
            "run", *GOOD, "--limit", 2, "--shard", f"{part}/3", cases=cases, out=f"s{part}"
        )
        ran += [row["case"] for row in rows]
    assert sorted(ran) == ["x-0", "x-1", "y-0", "y-1"]
    status, said, _ = harness("report", "s1", "s2/results.jsonl", "s3")
    assert status == 0
    assert said.splitlines()[-5].split()[:3] == ["mine", "100%", "(4/4)"]
    assert said.startswith("This is a sample: 66.7% (4/6) of the cases")


def test_results_of_different_corpora_are_not_mixed(harness, cases):
    harness("run", *GOOD, cases=cases[:1], out="one")
    harness("run", *GOOD, cases=cases[1:2], out="two")
    status, said, _ = harness("report", "one", "two")
    assert (status, "different corpora" in said) == (2, True)


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [
        ("patch -p1", "patch -p1", 0),
        ("true", "false", 0),
        ("false", "patch -p1", 0),
        ("patch -p1", "false", 1),
        ("false", "true", 1),
    ],
)
def test_baseline(harness, make_case, before, now, status):
    harness("run", f"--command=mine={before}", cases=[make_case()], out="base")
    found, said, _ = harness(
        "run", f"--command=mine={now}", "--baseline=base/results.jsonl", cases=[make_case()]
    )
    assert (found, "mine: one was" in said) == (status, bool(status))


def test_a_baseline_is_never_overwritten_or_passed_unused(harness, make_case):
    cases, flag = [make_case()], "--baseline=base/results.jsonl"
    _, _, saved = harness("run", *GOOD, cases=cases, out="base")
    status, said, rows = harness("run", "--command=mine=true", flag, cases=cases, out="base")
    assert (status, "would overwrite" in said, rows) == (2, True, saved)
    status, said, _ = harness("run", "--command=other=true", flag, cases=cases)
    assert (status, "shares no patcher and case" in said) == (2, True)


def test_results_of_schema_1_stay_readable(harness, make_case):
    assert digest(make_case()) == SAVED_ROW["case_hash"]
    assert harness("report", SAVED)[0] == 0
    assert harness("run", "--command=mine=false", "--baseline", SAVED, cases=[make_case()])[0] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"schema": 2}', "line 1: results of schema 2"),
        ('\n{"schema": 1', "line 2: not JSON"),
        ('{"schema": 1}', "'case' is missing"),
        (json.dumps(SAVED_ROW | {"checks": 3}), "'checks' must be of type dict, not 3"),
        (json.dumps(SAVED_ROW | {"shown": {}}), "'shown' needs"),
        ("[]", "not a row of results"),
        ("", "holds no rows"),
    ],
)
def test_a_bad_results_file_is_named(harness, tmp_path, content, message):
    (tmp_path / "bad.jsonl").write_text(content)
    status, said, _ = harness("report", "bad.jsonl")
    assert (status, message in said) == (2, True), said


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ("run --patcher nope", "no patcher is named 'nope'"),
        ("run --family claen", "did you mean clean"),
        ("run --command nameless", "expected NAME[:TAKES]=COMMAND"),
        ("run --command a:ed=true", "'ed' is not one of"),
        ("run --command a=true --command a=false", "two patchers are named 'a'"),
        ("run --shard 3/2", "I from 1 to N"),
        ("run --limit 0", "1 or more"),
        ("run --timeout nan", "expected seconds"),
        ("run --baseline gone.jsonl", "gone.jsonl"),
        ("run --corpus .", "manifest"),
        ("--from-tree nowhere", "nowhere is not a directory"),
        ("--from-tree .", "no file to make cases from"),
        ("--from-git .", "git"),
        ("show nope", "no case is named 'nope'"),
    ],
)
def test_bad_arguments_get_a_message(harness, argv, message):
    status, said, _ = harness(*argv.split())
    assert (status, message in said) == (2, True), said


def test_list_and_show(harness, cases, make_case):
    assert "y               3  unified" in harness("list", cases=cases)[1]
    listed = harness("list", "--family", "y*", cases=cases)[1]
    assert ("y-2" in listed, "x-2" in listed) == (True, False)
    assert "openai-agents" in harness("list", "--patchers")[1]
    _, said, _ = harness("show", "one", cases=[make_case(before=b"\x1b[2J\xff\r\n")])
    assert r"\x1b[2J\xff\r" in said
    assert "@@ -1,3 +1,3 @@" in said


def test_without_the_extra_it_says_what_to_install():
    checkout = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-S", "-m", "conformance"], cwd=checkout, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "pip install '.[conformance]'" in done.stderr
