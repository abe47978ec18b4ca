"""The benchmarks' own logic. Nothing here is timed."""

import shutil
from dataclasses import replace

import pytest

import purepatch
from bench import publish, tables, workloads
from bench.contenders import CHECKOUT, FLOOR, OURS, RELEASED, contender
from bench.suite import LOADS, RACES, REFUSALS, SERIES
from bench.timing import Entrant, Figure, race, weigh


def results(ours):
    peers = {FLOOR: Figure(1, 1e-6), OURS: Figure(1, ours)}
    return tables.Results(
        {k: dict.fromkeys(race.targets, Figure(1, 1e-3)) | peers for k, race in RACES.items()},
        {k: {str(n): Figure(n, n * 1e-6, 2 * n) for n in s.sizes} for k, s in SERIES.items()},
        {key: {OURS: Figure(1, ours), RELEASED: Figure(1, 0.15)} for key in REFUSALS},
        {key: Figure(1e6, peak_bytes=5e6) for key in LOADS},
    )


@pytest.mark.parametrize("format", ["unified", "search-replace", "v4a"])
@pytest.mark.parametrize(("lines", "edits"), [(200, 5), (4000, 100)])
def test_a_workload_has_its_intended_result(format, lines, edits):
    sample = workloads.exact(0, lines, edits, format)
    tree = dict(sample.files)
    assert purepatch.apply_files(sample.patch, tree).ok
    assert tree == sample.after != sample.files


def test_a_missed_target_is_shown():
    assert "missed" not in tables.latency(results(1e-5)) + tables.refusals(results(1e-5))
    row = next(line for line in tables.latency(results(8e-4)).splitlines() if "2x, at" in line)
    assert "1.25x" in row and "missed" in row
    assert "missed" in tables.refusals(results(0.2))
    assert "1.67x" in (table := tables.refusals(results(0.09))) and "missed" in table
    assert "missed: " not in tables.latency(results(4e-4)).replace("*", "")
    assert "**missed**: 2x only" in tables.latency(results(6e-4))
    heavy = tables.Results(memory={"replace_all": Figure(1e6, peak_bytes=7e6)})
    assert "missed" in tables.memory(heavy) and "missed" not in tables.memory(results(1))


def test_a_wrong_output_fails_ours_and_marks_a_peer():
    sample, who = workloads.same_edits(0, 200, 1, "v4a"), contender(OURS, "apply_files")
    impossible = replace(sample, after=sample.files)
    right, wrong = weigh([Entrant(who, [sample], True), Entrant(who, [impossible], False)])
    assert (right.note, wrong.note) == ("", "wrong output in 1 of 1")
    assert right.peak_bytes > len(sample.patch)
    with pytest.raises(RuntimeError, match="wrong output"):
        race({OURS: Entrant(who, [impossible], True)})


def test_publishing_replaces_the_figures_and_keeps_the_prose(tmp_path):
    (tmp_path / "docs").mkdir()
    for page in ("README.md", "docs/performance.md"):
        shutil.copy(CHECKOUT / page, tmp_path / page)
    publish.write(results(0.777), tmp_path)
    publish.write(results(0.555), tmp_path)
    for page, heading in (("README.md", "## Limits"), ("docs/performance.md", "## Method")):
        text = (tmp_path / page).read_text(encoding="utf-8")
        assert ("555 ms" in text, "777 ms" in text, heading in text) == (True, False, True)
    assert (tmp_path / "docs/growth.png").read_bytes().startswith(b"\x89PNG")
