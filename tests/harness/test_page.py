"""The report's page, in real browsers."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from playwright.sync_api import expect, sync_playwright

from conformance import programs, results
from conformance.case import Case, Edit, File
from conformance.judge import Attempt
from conformance.patchers.base import Patcher, Reply
from conformance.report import Report
from conformance.scenarios import FAMILIES

OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
OFFLINE += ["--disable-background-networking", "--disable-component-update"]
HOSTILE = '</script></pre><img src=x onerror="window.ran=1"><script>window.ran=1</script>|&#?'
BEFORE, AFTER = {"f.txt": File(b"a\nb\nc\n")}, {"f.txt": File(b"a\nB\nc\n")}
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}


def rows_of(case, **outcomes):
    attempts = [
        (Patcher(name, "1"), Attempt(Reply("applied", 0.001, HOSTILE), {}, outcome))
        for name, outcome in outcomes.items()
    ]
    rows = results.rows_for(case, attempts)
    results.stamp(rows, "abc", "the purepatch corpus, version 1")
    return rows


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def browser(request):
    program = shutil.which(request.param) or pytest.skip(programs.advice(request.param))
    libraries = mock.patch.dict(os.environ, LD_LIBRARY_PATH=programs.library_path())
    with libraries, sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=OFFLINE)
        else:  # this channel drives Mozilla's own build, not Playwright's
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, or a request for anything but the page."""
    with browser.new_context(viewport=DESKTOP) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
        yield page
    assert faults == []


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """`mine` is wrong in 120 scored cases of 40 families, 9 policy cases and 2 rejected calls."""

    def make_case(id, family="one", basis="intent", after=AFTER, patch=b"-b\n+B\n", about=""):
        return Case(id, family, "unified", basis, BEFORE, after, patch, about=about)

    rows = []
    for number in range(120):
        case = make_case(f"Case-{number}", family=f"family-{number % 40}")
        rows += rows_of(case, mpatch="right", mine="wrong")
    for basis, count in (("policy", 9), ("retry", 2)):
        for number in range(count):
            rows += rows_of(make_case(f"{basis}-{number}", basis=basis), mine="wrong")
    about, patch = "Two places match.", b"-a  \n+b\t\r\n c\xc2\xa0d\n"
    case = make_case("twins", after=None, family="clean", about=about, patch=patch)
    rows += rows_of(case, mpatch="wrong", mine="right")
    return Report(rows).write(tmp_path_factory.mktemp("report")).as_uri()


@pytest.fixture
def report(page, index):
    page.goto(index)
    expect(page.locator("#count")).to_contain_text("121 of 121 failures")
    return page


def table_under(page, title):
    return page.get_by_role("heading", name=title).first.locator("xpath=following::table[1]")


def families(page):
    page.get_by_text("unified, by family").click()
    return table_under(page, "unified, by family")


@pytest.mark.parametrize(
    ("title", "count"),
    [("unified", 120), ("Policy cases that mine fails", 9), ("Rejected calls", 2)],
)
def test_a_tables_count_is_the_filters(report, title, count):
    link = table_under(report, title).locator("td.bad a", has_text=str(count)).last
    link.click()
    expect(report.locator("#count")).to_contain_text(re.compile(f"^{count} of"))


def test_the_filter_leaves_out_what_the_table_does(report):
    report.select_option("[name=patcher]", "mine")
    report.select_option("[name=outcome]", "wrong")
    expect(report.locator("#count")).to_contain_text(re.compile("^120 of 121 .* 11 more"))
    report.select_option("[name=group]", "all")
    expect(report.locator("#count")).to_have_text("131 of 132 failures")


def test_a_failures_link_survives_a_reload_with_its_filters(report):
    report.select_option("[name=patcher]", "mine")
    report.fill("[name=case]", "case")
    report.click("#more")
    report.get_by_text("wrong on Case-77").click()
    link = report.locator("details[open] .permalink").evaluate("link => link.href")
    assert report.url == link
    for arrive in (report.reload, lambda: (report.goto("about:blank"), report.goto(link))):
        arrive()
        expect(report.locator("details[open] summary")).to_have_text("mine: wrong on Case-77")
        expect(report.locator("details[open] summary")).to_be_in_viewport()
        expect(report.locator("[name=patcher]")).to_have_value("mine")
        expect(report.locator("[name=case]")).to_have_value("case")


def test_filters_survive_a_move_within_the_page(report):
    report.select_option("[name=family]", "family-3")
    report.locator("nav a").first.click()
    report.wait_for_url(re.compile(r"#s1\?family=family-3"))
    report.reload()
    expect(report.locator("#count")).to_have_text("3 of 121 failures")


def test_the_copied_command_reruns_the_failure(page, harness, make_case, tmp_path):
    command = "--command=mine:unified,reverse=echo 'it'\\''s $wrong' > f.txt"
    _, _, rows = harness("run", command, cases=[make_case("a"), make_case("b")])
    page.goto((tmp_path / "out/index.html").as_uri())
    page.get_by_text("wrong on b").click()
    page.get_by_role("button", name="Copy command").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.locator("[name=case]").press("ControlOrMeta+V")
    copied = page.input_value("[name=case]")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(copied, shell=True, check=True, env=os.environ | {"PATH": path})
    (again,) = results.read([tmp_path / "out/rerun"])
    assert (again["case"], again["actual"]) == ("b", rows[1]["actual"])


def test_search_ignores_case_and_stray_spaces(report):
    report.fill("[name=case]", "  cASE-119 ")
    expect(report.locator("#list summary")).to_have_text(["mine: wrong on Case-119"])


def test_show_more_keeps_the_keyboards_place(report):
    for first_new in (50, 100):
        report.locator("#more").press("Enter")
        expect(report.locator("#list summary").nth(first_new)).to_be_focused()
    expect(report.locator("#more")).to_be_hidden()


def test_only_a_cell_with_failures_is_a_link(report):
    table = families(report)
    assert table.locator("a").count() == 41
    assert table.locator("td", has_text=re.compile(r"^(\d)/\1$")).count() == 41
    table.locator("a").last.click()
    expect(report.locator("#count")).to_have_text("3 of 121 failures")


def test_the_words_on_a_patcher_lead_to_its_failures(report):
    report.locator("li", has_text="Other cases: 120 of 120").locator("a").click()
    expect(report.locator("#count")).to_have_text(re.compile("^120 of 121 "))


def test_a_family_is_described_and_a_refusal_has_its_reason(report):
    expect(families(report)).to_contain_text(FAMILIES["clean"].about)
    report.fill("[name=case]", "twins")
    report.click("#list summary")
    expect(report.locator(".about")).to_contain_text("this edit had to be refused.")
    expect(report.locator(".about")).to_contain_text("This case: Two places match.")


def test_a_refusal_is_not_captioned_as_applied(page, make_case, tmp_path):
    (row,) = rows_of(make_case(about="From diff."), git="refused")
    assert row["shown"]["about"] == "From diff."
    row["shown"]["about"] += " Applied forwards, with fuzz 2."  # as earlier releases stored it
    page.goto(Report([row]).write(tmp_path).as_uri())
    page.click("#list summary")
    said = "git: It refused and changed nothing, but this edit could be made.This case: From diff."
    expect(page.locator(".about")).to_have_text(said)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_back_returns_to_the_readers_place(report, size):
    report.set_viewport_size(size)
    for link in (families(report).locator("a").nth(30), report.locator("td.bad a").first):
        link.scroll_into_view_if_needed()
        top = report.evaluate("scrollY")
        link.click()
        expect(report.locator("#count")).to_be_in_viewport()
        report.evaluate("history.back()")
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()
        assert report.evaluate("scrollY") == pytest.approx(top, abs=2)
        expect(report.locator("#count")).to_contain_text("121 of 121")


def test_a_link_to_an_absent_failure_says_so(page, index):
    page.goto(f"{index}#failures?open=twins&by=mine")
    expect(page.get_by_role("alert")).to_contain_text("no failure of mine on twins")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    page.evaluate("location.hash = '#failures?outcome=refused&open=policy-3&by=mine'")
    expect(page.locator("#list details[open] summary")).to_contain_text("wrong on policy-3")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_file_before_has_line_numbers_that_are_not_copied(report):
    report.locator("#list summary").first.click()
    before = report.locator("section", has_text="Before: f.txt").locator("pre")
    assert before.text_content() == "a\nb\nc\n"
    numbers = "lines => lines.map(line => getComputedStyle(line, '::before').content)"
    assert before.locator(".line").evaluate_all(numbers) == ["counter(line)"] * 3


@pytest.mark.parametrize("width", [360, 700])
def test_nothing_covers_the_link_in_focus(page, make_case, tmp_path, width):
    outcomes = {f"patcher_number_{number}": "wrong" for number in range(8)}
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(Report(rows_of(make_case(), **outcomes)).write(tmp_path).as_uri())
    expect(page.locator("#count")).to_have_text("8 of 8 failures")
    table_under(page, "unified, by heading").locator("a").last.focus()
    is_on_top = """() => {
        const [box] = document.activeElement.getClientRects();
        return document.elementFromPoint(box.right - 2, box.top + 5) === document.activeElement;
    }"""
    for _ in range(7):
        page.keyboard.press("Shift+Tab")
        page.wait_for_function(is_on_top, timeout=3000)


def test_trailing_spaces_can_be_seen_and_still_be_copied(report):
    report.fill("[name=case]", "twins")
    report.click("#list summary")
    given = report.locator("pre").first
    assert given.text_content() == "-a  \n+b\t\\r\n c\\u00a0d\n"
    marks = "spans => spans.map(span => getComputedStyle(span, '::before').content)"
    assert given.locator(".space").evaluate_all(marks) == ['"·"', '"·"', '"→"']


def test_a_term_is_defined_ahead_of_its_use(report):
    report.locator("nav").evaluate("links => links.remove()")
    text = report.locator("body").inner_text().lower()
    for term in ("solvable", "policy", "hunk", "twin", "family", "fuzz"):
        assert term in report.locator("dt").all_inner_texts()
        assert (
            re.search(rf"(?m)^{term} \w", text).start() == re.search(rf"\b{term}\b", text).start()
        )


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_headers_stay_in_view_and_the_page_fits(report, size):
    report.set_viewport_size(size)
    report.reload()
    report.get_by_text("Scored cases that mine fails").click()
    for table in (families(report), table_under(report, "Scored cases that mine fails")):
        table.locator("tr").nth(38).evaluate("row => row.scrollIntoView({block: 'end'})")
        expect(table.locator("tr").nth(38)).to_be_in_viewport()
        expect(table.locator("thead th").first).to_be_in_viewport(ratio=0.9)
    assert report.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_plots_can_be_read_on_a_phone(report):
    report.set_viewport_size(PHONE)
    scales = "images => images.map(image => image.width / image.naturalWidth)"
    assert min(report.locator("img").evaluate_all(scales)) > 0.6  # 9-point text stays over 11 px
    times = report.locator("img").last.get_attribute("alt")
    assert "a scale of 1, 10 milliseconds" in times and "mine 1.00" in times


def test_hostile_text_stays_text(page, make_case, tmp_path):
    text = HOSTILE.encode() + b"\r\n"
    before = {HOSTILE.replace("/", ""): File(text)}
    case = make_case(HOSTILE, before, text, patch=text, family=HOSTILE, about=HOSTILE)
    rows = rows_of(case, **{HOSTILE: "wrong", "mpatch": "right"})
    rows += rows_of(make_case(), plain="refused")
    index = Report(rows).write(tmp_path)
    markdown = (tmp_path / "report.md").read_text()
    assert not re.search(r"(?<!\\)<(?!/?(details|summary)>)", markdown)

    page.set_viewport_size(PHONE)
    page.goto(index.as_uri())
    expect(page.locator("#count")).to_have_text("2 of 2 failures")
    families(page).locator("a").first.press("Enter")
    expect(page.locator("#count")).to_have_text("1 of 2 failures")
    page.locator("#list summary").click()
    page.reload()
    expect(page.locator("h4")).to_contain_text(["Input", "Expected", "Actual"])
    assert page.locator("pre").first.text_content() == HOSTILE + "\\r\n"
    assert page.evaluate("window.ran") is None
    assert page.locator("img:not([alt])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_a_calls_texts_are_shown_line_by_line(page, make_case, tmp_path):
    edit = Edit("a.txt", "one \ntwo\n", "three\n")
    case = make_case("call", format="str-replace", patch=b"", edit=edit)
    page.goto(Report(rows_of(case, mine="wrong")).write(tmp_path).as_uri())
    page.click("#list summary")
    old = page.locator("section", has_text="Its old text").locator("pre")
    assert old.text_content() == edit.old and old.locator(".space").count() == 1
