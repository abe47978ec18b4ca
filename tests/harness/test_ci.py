"""What another project needs to hold its patcher to the corpus in CI."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance import results

pytestmark = pytest.mark.usefixtures("no_plots")
RIGHT, WRONG, REFUSED, PARTIAL = "patch -p1 -f", "true", "false", "rm f.txt; false"


@pytest.mark.parametrize(
    ("command", "outcome", "status"),
    [
        (WRONG, "wrong", 1),
        (PARTIAL, "wrong", 0),
        (PARTIAL, "partial", 1),
        (REFUSED, "refused", 1),
        (WRONG, "refused", 1),
        (RIGHT, "refused", 0),
    ],
)
def test_fail_on_an_outcome_or_a_worse_one(harness, make_case, command, outcome, status):
    argv = ["run", f"--command=mine={command}", "--fail-on", outcome]
    found, said, _ = harness(*argv, cases=[make_case()])
    assert (found, "mine: one is" in said) == (status, bool(status))
    assert f"--fail-on {outcome}: {status} of 1 results fail" in said


def test_refusals_pass_only_beside_an_edit_that_was_made(harness, make_case):
    argv = ["run", "--command=mine=git apply", "--fail-on=partial"]
    made, refused = make_case("made"), make_case("refused", before=b"x\n")
    assert harness(*argv, cases=[made, refused])[0] == 0
    status, said, _ = harness(*argv, cases=[refused])
    assert (status, "mine made no edit" in said) == (2, True)


def test_neither_a_peer_nor_a_policy_case_fails_the_run(harness, make_case):
    drifted = make_case("rotted", before=b"x\nb\nc\n", after=b"x\nB\nc\n")
    cases = [drifted, make_case("policy", basis="policy", after=None)]
    argv = ["run", f"--command=mine={RIGHT}", "--patcher=git-apply", "--fail-on=refused"]
    status, _, rows = harness(*argv, cases=cases)
    assert [row["outcome"] for row in rows] == ["refused", "right", "wrong", "wrong"]
    assert status == 0


@pytest.mark.parametrize("command", ["mine=./mistyped", "mine:v4a=true"])
def test_a_patcher_that_never_ran_does_not_pass(harness, make_case, command):
    status, said, _ = harness("run", "--command", command, "--fail-on=wrong", cases=[make_case()])
    assert (status, "mine finished no scored case" in said) == (2, True)


@pytest.mark.parametrize(
    ("options", "failed", "skipped"),
    [([], ["wrong", "refused"], []), (["--fail-on=wrong"], ["wrong"], ["refused"])],
)
def test_junit_fails_what_the_run_fails(harness, make_case, options, failed, skipped):
    cases = [
        make_case("right"),
        make_case("wrong", after=b"other\n"),
        make_case("refused", before=b"x\n"),
        make_case("not-taken", format="v4a"),
    ]
    noisy = rf"--command=mine=printf '\033\0<&\377\357\277\277' >&2; {RIGHT}"
    harness("run", noisy, "--junit=new/junit.xml", *options, cases=cases)
    (suite,) = ElementTree.parse("new/junit.xml").getroot()
    assert [test.get("name") for test in suite] == ["right", "wrong", "refused"]
    assert [test.get("name") for test in suite.findall("*[failure]")] == failed
    assert [test.get("name") for test in suite.findall("*[skipped]")] == skipped
    assert (suite.get("tests"), suite.get("failures")) == ("3", str(len(failed)))
    assert "purepatch-conformance run --case wrong" in suite.find("*/failure").text


def test_a_saved_baseline_is_small_steady_and_binding(harness, make_case):
    cases = [make_case("taken"), make_case("other", format="v4a")]
    for name in ("first", "second"):
        harness("run", f"--command=mine={RIGHT}", "--save-baseline", name, cases=cases)
    first, second = (
        [*map(json.loads, Path(n).read_text().splitlines())] for n in ("first", "second")
    )
    assert [row["case"] for row in first] == ["taken"]
    assert [row | {"corpus_name": ""} for row in first] == [r | {"corpus_name": ""} for r in second]

    status, said, _ = harness("run", f"--command=mine={RIGHT}", "--baseline=first", cases=cases)
    assert (status, "0 regressions in the 1 of 1 results" in said) == (0, True)
    argv = ["run", "--command=mine:v4a=false", "--baseline=first", "--junit=junit.xml"]
    status, said, _ = harness(*argv, cases=cases)
    assert (status, "taken was right, is unsupported" in said) == (1, True)
    assert ElementTree.parse("junit.xml").find("*/*[failure]").get("name") == "taken"

    assert harness("run", "--baseline=first", "--save-baseline=first", cases=cases)[0] == 2
    assert results.read([Path("first")]) == first


def test_git_apply_passes_the_strict_profile(harness):
    argv = ["run", "--patcher=git-apply", "--profile=strict", "--limit=2", "--fail-on=refused"]
    status, said, rows = harness(*argv)
    assert status == 0, said
    taken = [row for row in rows if row["outcome"] == "right"]
    assert {"clean", "drifted", "git-renames"} < {row["family"] for row in taken}
    assert {"apply", "refuse"} <= {row["expects"] for row in taken}


def test_a_profile_that_leaves_nothing_is_an_error(harness, make_case):
    status, said, _ = harness("run", "--profile=strict", cases=[make_case()])
    assert (status, "--profile strict leaves none" in said) == (2, True)


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ("", "This is a full run: all 4 cases"),
        ("--limit 1", "This is a sample: 50.0% (2/4)"),
        ("--shard 1/4", "This is a sample: 25.0% (1/4)"),
        ("--profile strict", "This is the whole strict profile"),
        ("--profile strict --limit 1", "This is a sample: 25.0% (1/4)"),
    ],
)
def test_a_run_says_how_much_it_ran(harness, make_case, options, start):
    cases = [make_case(f"{family}-{n}", family=family) for family in ("clean", "x") for n in (1, 2)]
    _, said, _ = harness("run", "--command=mine=true", *options.split(), cases=cases)
    assert said.startswith(start)
    harness("report", "out", "--publish=published")
    text = Path("published/README.md").read_text()
    assert f"**{start}" in text
    assert f"    purepatch-conformance run --command=mine=true {options}".rstrip() in text


def test_a_sample_put_beside_a_full_run_is_named(harness, make_case):
    cases = [make_case("a"), make_case("b")]
    harness("run", "--command=all=true", cases=cases, out="whole")
    harness("run", "--command=few=true", "--limit=1", cases=cases, out="part")
    assert "a sample of these cases: few on 1." in " ".join(
        harness("report", "whole", "part")[1].split()
    )


def test_a_run_without_a_page_needs_no_plotting_library(tmp_path):
    argv = ["run", "--command=mine=true", "--family=clean", "--limit=1", "--no-page", "--out=."]
    program = (
        "import sys; from purepatch_conformance.__main__ import main\n"
        "sys.exit(main() or sorted({'pandas', 'matplotlib', 'numpy'} & {*sys.modules}) or 0)"
    )
    subprocess.run([sys.executable, "-c", program, *argv], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["results.jsonl"]
