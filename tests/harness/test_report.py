"""The reports, and the page in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conformance import results
from conformance.case import File
from conformance.errors import HarnessError
from conformance.judge import Attempt
from conformance.patchers.base import Patcher, Reply
from conformance.report import Report, tables

OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
OFFLINE += ["--disable-background-networking", "--disable-component-update"]
HOSTILE = '</script></pre><img src=x onerror="window.ran=1"><script>window.ran=1</script>|'


def rows_of(case, **outcomes):
    """`outcomes` maps a patcher to its outcome and its seconds."""
    attempts = [
        (Patcher(name, "1"), Attempt(Reply("applied", seconds, HOSTILE), {}, outcome))
        for name, (outcome, seconds) in outcomes.items()
    ]
    rows = results.rows_for(case, attempts)
    results.stamp(rows, "abc", "the purepatch corpus, version 1")
    return rows


@pytest.fixture
def report(make_case):
    return Report(
        rows_of(make_case("a", family="easy"), purepatch=("right", 2), peer=("right", 1))
        + rows_of(make_case("b", family="hard"), purepatch=("refused", 1), peer=("right", 9))
        + rows_of(make_case("c", family="trap"), purepatch=("right", 1), peer=("wrong", 9))
        + rows_of(make_case("d", basis="policy"), purepatch=("right", 1), peer=("wrong", 9))
        + rows_of(make_case("e"), purepatch=("right", 1), peer=("unsupported", None))
    )


def test_policy_and_unsupported_cases_count_in_no_score(report):
    board = report.boards["unified"][["patcher", "cases", "right", "wrong"]]
    assert board.to_numpy().tolist() == [["purepatch", 4, 3, 0], ["peer", 3, 2, 1]]


def test_the_published_report_shows_where_a_peer_wins(report, tmp_path):
    text = re.sub(" +", " ", report.publish(tmp_path).read_text())
    wins = text.partition("## Where a peer beats purepatch")[2].partition("## By family")[0]
    assert "| unified | hard | peer | 1 | 1 | 0 | 0 | 0 |" in wins
    assert "| unified | applied | peer | 1 | 1000.00 | 2000.00 |" in wins
    assert "trap" not in wins
    assert "purepatch's own, and generated" in text
    plots = re.findall(r"\]\((.*\.png)\)", text)
    assert plots == ["right-vs-wrong.png", "families-unified.png", "latency.png"]
    assert all((tmp_path / plot).read_bytes().startswith(b"\x89PNG") for plot in plots)


def test_publishing_replaces_only_an_earlier_report(report, tmp_path):
    readme = tmp_path / "README.md"
    readme.write_text("# My project\n")
    with pytest.raises(HarnessError, match="not an earlier report"):
        report.publish(tmp_path)
    assert readme.read_text() == "# My project\n"
    readme.write_text("# Patchers compared\nstale")
    assert "stale" not in report.publish(tmp_path).read_text()


def test_our_own_failures_are_counted_beside_gnu_patchs(make_case):
    rows = []
    for id, ours, gnu in [
        ("a", "wrong", "wrong"),
        ("b", "wrong", "right"),
        ("c", "right", "wrong"),
    ]:
        rows += rows_of(make_case(id), purepatch=(ours, 1), **{"gnu-patch": (gnu, 1)})
    rows += rows_of(make_case("d", family="fine"), purepatch=("right", 1))
    (found,) = tables.our_failures(Report(rows).runs).to_dict("records")
    assert (found["family"], found["wrong"], found["wrong as GNU patch is"]) == ("mine", 2, 1)


def test_the_headline_changes_only_between_its_markers(report, tmp_path):
    readme = tmp_path / "README.md"
    readme.write_bytes(b"top\r\n<!-- comparison -->stale<!-- /comparison -->\r\nend")
    report.refresh_headline(readme)
    once = readme.read_bytes()
    assert once.startswith(b"top\r\n<!-- comparison -->\n")
    assert once.endswith(b"<!-- /comparison -->\r\nend")
    assert (b"75.0%" in once, b"stale" in once) == (True, False)
    report.refresh_headline(readme)
    assert readme.read_bytes() == once


def test_rounding_hides_nothing():
    shown = [tables.percent(count, 100_000) for count in (0, 1, 99_999, 100_000)]
    assert shown == ["0", "0.1% (1)", "99.9% (99999)", "100%"]


@pytest.mark.filterwarnings("ignore:constrained_layout")  # a name too long for any plot
def test_hostile_text_stays_text_in_a_browser(make_case, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    text = HOSTILE.encode() + b"\r\n"
    before = {HOSTILE.replace("/", ""): File(text)}
    case = make_case(HOSTILE, before, text, patch=text, family=HOSTILE, about=HOSTILE)
    rows = rows_of(case, **{HOSTILE: ("wrong", 1)})
    rows += rows_of(make_case(), plain=("refused", 1))
    index = Report(rows).write(tmp_path)
    assert not re.search(r"(?<!\\)<", (tmp_path / "report.md").read_text())

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(index.as_uri())
        expect(page.locator("#count")).to_have_text("2 of 2 failures")
        page.locator(".heat a").first.click()
        expect(page.locator("#count")).to_have_text("1 of 2 failures")
        page.locator("summary").click()
        expect(page.locator("h4")).to_contain_text(["Input", "Expected", "Actual"])
        assert page.locator("pre").first.text_content() == HOSTILE + "\\r\n"
        assert page.evaluate("window.ran") is None
        assert page.locator("img:not([alt])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
        assert (errors, requests) == ([], [index.as_uri()])
