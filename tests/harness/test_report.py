"""The figures of a report, in the terminal and in Markdown."""

import re
from pathlib import Path

import pytest

from conformance import results, topics
from conformance.errors import HarnessError
from conformance.judge import Attempt
from conformance.patchers import builtin
from conformance.patchers.base import Patcher, Reply
from conformance.report import Report, older, tally
from conformance.scenarios import FAMILIES

# Written by release 1.0.0, from the cases in its corpus/.
RELEASED = Path(__file__).with_name("results-1.0.0")


def rows_of(case, **outcomes):
    """`outcomes` maps a patcher to its outcome, its seconds and, optionally, its fuzz."""
    attempts = [
        (
            Patcher(name.replace("_", "-"), "1"),
            Attempt(Reply("applied", seconds, "", tuple((0, f) for f in fuzz)), {}, outcome),
        )
        for name, (outcome, seconds, *fuzz) in outcomes.items()
    ]
    rows = results.rows_for(case, attempts)
    results.stamp(rows, "abc", "the purepatch corpus, version 1")
    return rows


def squeezed(text):
    return re.sub(" +", " ", text)


def section(text, title):
    return squeezed(text).partition(f"\n## {title}\n")[2].partition("\n## ")[0]


@pytest.fixture
def report(make_case):
    return Report(
        rows_of(make_case("a", family="easy"), purepatch=("right", 2), mpatch=("right", 1))
        + rows_of(make_case("b", family="hard"), purepatch=("refused", 1), mpatch=("right", 9))
        + rows_of(make_case("c", family="trap"), purepatch=("right", 1), mpatch=("wrong", 9))
        + rows_of(make_case("d", basis="policy"), purepatch=("right", 1), mpatch=("wrong", 9))
        + rows_of(make_case("e"), purepatch=("right", 1), mpatch=("unsupported", None))
    )


def test_policy_and_unsupported_cases_count_in_no_score(report):
    board = [(t.patcher, t.cases, t.made, t.wrong) for t in report.run.boards["unified"]]
    assert board == [("purepatch", 4, 3, 0), ("mpatch", 3, 2, 1)]
    assert "mpatch 66.7% (2/3) no case 33.3% (1/3) 0 1 " in squeezed(report.summary())


def test_refusing_everything_earns_nothing(harness, make_case, tmp_path):
    cases = [make_case("a"), make_case("b", after=None), make_case("c", may_refuse=True)]
    commands = ["--command=timid=false", "--command=eager=patch -p1"]
    _, said, rows = harness("run", *commands, cases=cases)
    assert [row["expects"] for row in rows[::2]] == ["apply", "refuse", "either"]
    assert "timid 0% (0/1) 100% (1/1) 0% (0/3)" in squeezed(said)
    assert "eager 100% (1/1) 0% (0/1) 33.3% (1/3)" in squeezed(said)
    assert said.index("eager") < said.index("timid")
    text = squeezed((tmp_path / "out/report.md").read_text())
    assert "| timid | 0% (0/1) | 100% (1/1) | 0% (0/3) |" in text


def test_the_published_report_shows_where_a_peer_wins(report, tmp_path):
    text = report.publish(tmp_path).read_text()
    wins = section(text, "Where a peer beats purepatch")
    assert "| hard | scored | 1 of 1 | 0 | 1 | mpatch (1) |" in wins
    assert "| mpatch | unified | 1 | 1000.00 | 2000.00 |" in wins
    assert "trap" not in wins
    assert "purepatch's own, and generated" in text
    plots = re.findall(r"\]\((.*\.png)\)", text)
    assert plots == ["scores-unified.png", "latency.png"]
    assert all((tmp_path / plot).read_bytes().startswith(b"\x89PNG") for plot in plots)
    assert "Times on a scale of 1000, 10000 milliseconds" in text


def test_a_report_is_about_the_patcher_that_was_entered(make_case, tmp_path):
    rows = rows_of(make_case(), purepatch=("right", 1), mine=("wrong", 1))
    text = Report(rows).publish(tmp_path).read_text()
    assert re.findall("## (Where .*)", text) == ["Where mine fails", "Where a peer beats mine"]


def test_a_command_under_a_built_ins_name_is_the_readers(harness, make_case, tmp_path):
    harness("run", "--patcher=git-apply", "--command=mpatch=true", cases=[make_case()])
    text = (tmp_path / "out/report.md").read_text()
    assert ("Where mpatch fails" in text, builtin.BUILTIN["mpatch"].call in text) == (True, False)


def test_one_patcher_is_not_plotted_against_nobody(make_case, tmp_path):
    page = Report(rows_of(make_case(), mine=("wrong", 1))).write(tmp_path).read_text()
    assert ("<img" in page, "Where a peer" in page, "Latency" in page) == (False, False, False)


def test_the_notes_on_a_peer_come_with_its_figures(make_case, tmp_path):
    rows = rows_of(make_case(), git_apply_recount=("right", 1))
    listed = section(Report(rows).publish(tmp_path).read_text(), "Patchers")
    assert "\n- git-apply-recount: " in listed


def test_publishing_replaces_only_an_earlier_report(report, tmp_path):
    readme = tmp_path / "README.md"
    readme.write_text("# My project\n")
    with pytest.raises(HarnessError, match="not an earlier report"):
        report.publish(tmp_path)
    assert readme.read_text() == "# My project\n"
    readme.write_text("# Patchers compared\nstale")
    assert "stale" not in report.publish(tmp_path).read_text()


def test_what_goes_wrong_is_said_in_words(make_case, tmp_path):
    rows = []
    for id, family, outcome in [
        ("a", "unified-indent-tabs", "wrong"),
        ("b", "unified-indent-tabs", "wrong"),
        ("c", "unified-trailing-space", "right"),
        ("d", "imported", "refused"),
    ]:
        rows += rows_of(make_case(id, family=family), mine=(outcome, 1), other=("right", 1))
    text = section(Report(rows).publish(tmp_path).read_text(), "What each patcher gets wrong")
    example = FAMILIES["unified-indent-tabs"].about
    assert (
        "claims success in 2 of 4 cases:\n\n"
        f"- Wrong indentation, spaces or blank lines: 2 of 3. For example: {example}\n"
    ) in text
    assert "- Other cases: 1 of 1. For example: The family imported." in text
    assert "### other\n\nIt is right in all 4 scored cases that it took." in text


def test_every_family_has_a_heading():
    unplaced = [name for name in FAMILIES if topics.heading_of(name) == topics.OTHER]
    assert not unplaced, "add these to HEADINGS in conformance/topics.py"


def test_policy_cases_are_compared_on_one_set(make_case, tmp_path):
    rows = rows_of(make_case("a", basis="policy"), mine=("right", 1), other=("wrong", 1))
    rows += rows_of(make_case("b", basis="policy"), mine=("wrong", 1), other=("unsupported", 1))
    text = section(Report(rows).publish(tmp_path).read_text(), "Policy cases")
    assert "The 1 of 2 policy cases that every patcher below took." in text
    assert "| mine | 100% (1/1) | 0 | 0 |\n| other | 0% (0/1) | 0 | 1 |" in text


def test_a_wrong_write_in_a_policy_case_is_listed_by_its_family(make_case, tmp_path):
    rows = rows_of(make_case("a"), purepatch=("right", 1))
    odd = make_case("b", family="odd", basis="policy")
    rows += rows_of(odd, purepatch=("wrong", 1), mpatch=("right", 1))
    text = Report(rows).publish(tmp_path).read_text()
    assert "| odd | 1 | 0 | 1 |" in text.partition("Policy cases that purepatch fails")[2]
    beaten = section(text, "Where a peer beats purepatch")
    assert "| odd | policy | 1 of 1 | 1 | 1 | mpatch (1) |" in beaten


def test_an_absent_peer_is_said_not_to_have_run(make_case, tmp_path):
    rows = rows_of(make_case(), purepatch=("wrong", 1), gnu_patch=("unsupported", None))
    text = Report([rows[0], rows[1] | {"absent": "no such program"}]).publish(tmp_path).read_text()
    assert "Absent, and so not run: gnu-patch." in section(text, "Scores")
    assert "| gnu-patch | 1 | not run | absent: no such program |" in section(text, "Patchers")


def test_the_headline_has_the_best_peer_for_each_format(make_case, tmp_path):
    right, wrong = ("right", 1), ("wrong", 1)
    rows = rows_of(
        make_case(), purepatch=right, purepatch_gnu_mode=right, busybox=wrong, gnu_patch=right
    )
    rows += rows_of(make_case("v", format="v4a"), purepatch=right)
    rows += rows_of(make_case("ours-alone"), purepatch=right, gnu_patch=("unsupported", 1))
    readme = tmp_path / "README.md"
    readme.write_text("<!-- comparison --><!-- /comparison -->")
    Report(rows).refresh_headline(readme)
    assert re.findall(r"(?m)^\|.*", readme.read_text())[2:] == [
        "| unified | purepatch | 100% (1/1) | 0% (0/1) |",
        "| unified | gnu-patch | 100% (1/1) | 0% (0/1) |",
    ]


def test_the_headline_changes_only_between_its_markers(report, tmp_path):
    readme = tmp_path / "README.md"
    readme.write_bytes(b"top\r\n<!-- comparison -->stale<!-- /comparison -->\r\nend")
    report.refresh_headline(readme)
    once = readme.read_bytes()
    assert once.startswith(b"top\r\n<!-- comparison -->\n")
    assert once.endswith(b"<!-- /comparison -->\r\nend")
    assert (b"66.7%" in once, b"stale" in once) == (True, False)
    report.refresh_headline(readme)
    assert readme.read_bytes() == once


def test_rounding_hides_nothing():
    shown = [tally.share(count, 100_000).split()[0] for count in (0, 1, 99_999, 100_000)]
    assert shown == ["0%", "0.1%", "99.9%", "100%"]


@pytest.mark.usefixtures("no_plots")
def test_rejected_calls_are_scored_apart(harness, make_case):
    cases = [
        make_case("accepted"),
        make_case("saved", basis="retry"),
        make_case("other", basis="retry", after=b"the retry was another edit\n"),
        make_case("again", basis="retry", before=b"x\n", may_refuse=True),
        make_case("unknown", basis="unjudged", after=None),
        make_case("hopeless", basis="unjudged", before=b"x\n", after=None),
        make_case("not-taken", basis="retry", format="v4a"),
    ]
    _, said, rows = harness("run", "--command=mine=patch -p1 -f", cases=cases)
    assert [row["outcome"] for row in rows[4:6]] == ["unjudged"] * 2
    assert "mine 100% (1/1) no case 0% (0/1)" in squeezed(said)
    assert "Of the 6 calls that your tool rejected" in said
    header, _, line = said.partition("\n\nreport")[0].splitlines()[-3:]
    assert dict(zip(re.split("  +", header), line.split(), strict=True)) == {
        "patcher": "mine",
        "saved": "1",
        "wrong": "1",
        "partial": "0",
        "refused again": "2",
        "applied, no retry": "1",
        "crashed or timeout": "0",
        "not taken": "1",
    }


@pytest.mark.usefixtures("no_plots")
def test_a_call_logged_without_a_result_is_not_called_rejected(harness, make_case):
    case = make_case(family="plain-unknown", basis="unjudged", after=None)
    _, said, _ = harness("run", "--command=mine=patch -p1", cases=[case])
    assert ("rejected" in said, "\nmine 1 0 0\n" in squeezed(said)) == (False, True)


def test_control_characters_in_a_version_are_spelled_out(make_case, tmp_path):
    (row,) = rows_of(make_case(), mine=("right", 1))
    Report([row | {"patcher_version": "1\x1b[2J\n\u202e"}]).write(tmp_path)
    assert r"1\x1b[2J\n\u202e" in (tmp_path / "index.html").read_text()
    assert r"1\\x1b\[2J\\n\\u202e" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize("name", ["run", "gate"])
def test_released_results_open_whole(harness, tmp_path, name):
    saved = RELEASED / f"{name}.jsonl"
    rows = results.read([saved])
    assert len(rows) == len(saved.read_text().splitlines())
    status, said, _ = harness("report", saved, "--out=out")
    text = (tmp_path / "out/report.md").read_text()
    assert (status, older.NOTE in text) == (0, True)
    assert all(row["patcher"] in said for row in rows)
    if name == "gate":
        assert "The gate passed." in text
        assert re.search(r"\| fuzz-misplaces +\| 1 ", text)
        assert re.search(r"\| open-place +\| 2 +\| 1 +\| 1 ", text)


@pytest.mark.usefixtures("no_plots")
def test_a_released_baseline_still_binds_and_scores_alike(harness):
    saved = RELEASED / "run.jsonl"
    argv = ["run", "--corpus", RELEASED / "corpus", "--baseline", saved, "--command=timid=false"]
    status, said, rows = harness(*argv, "--command=mine=patch -p1 -f")
    assert (status, f"0 regressions in the {len(rows)} of {len(rows)}" in said) == (0, True)
    recovered = older.with_expects(results.read([saved]))
    assert {r["case"]: r["expects"] for r in recovered} == {r["case"]: r["expects"] for r in rows}
    assert {row["expects"] for row in rows} == {"apply", "refuse", "either"}
    assert harness(*argv, "--command=mine=true")[0] == 1
