"""The benchmarks' own logic. Nothing here is timed."""

import shutil
from dataclasses import replace

import pytest

import purepatch
from bench import base, publish, tables, workloads
from bench.contenders import BASE, CHECKOUT, FLOOR, OURS, Contender, contender, unpacked
from bench.suite import LOADS, RACES, REFUSALS, SERIES
from bench.timing import Entrant, Figure, race, weigh


def results(ours):
    peers = {FLOOR: Figure(1, 1e-6), OURS: Figure(1, ours)}
    return tables.Results(
        {k: dict.fromkeys(race.targets, Figure(1, 1e-3)) | peers for k, race in RACES.items()},
        {k: {str(n): Figure(n, n * 1e-6, 2 * n) for n in s.sizes} for k, s in SERIES.items()},
        {key: Figure(1, ours) for key in REFUSALS},
        {key: Figure(1e6, peak_bytes=5e6) for key in LOADS},
    )


@pytest.mark.parametrize("format", ["unified", "search-replace", "v4a"])
@pytest.mark.parametrize(("lines", "edits"), [(200, 5), (4000, 100)])
def test_a_workload_has_its_intended_result(format, lines, edits):
    sample = workloads.exact(0, lines, edits, format)
    tree = dict(sample.files)
    assert purepatch.apply_files(sample.patch, tree).ok
    assert tree == sample.after != sample.files


def row(table, words):
    return next(line for line in table.splitlines() if words in line)


@pytest.mark.parametrize(
    ("ours", "words", "is_met"),
    [
        (5e-4, "is 2 times as fast", True),
        (7e-4, "is 1.4 times as fast", False),
        (1.9e-3, "takes 1.9 times as long", False),
    ],
)
def test_a_speed_says_which_way_is_faster(ours, words, is_met):
    drifted = row(tables.latency(results(ours)), "drifted")
    assert (words in drifted, "missed" not in drifted) == (True, is_met)
    assert words in tables.headline(results(ours))


@pytest.mark.parametrize(
    ("tries", "is_slower"),
    [([1.14], False), ([1.5, 1.0], False), ([1.5, 1.2, 1.1], False), ([1.5, 1.2, 1.16], True)],
)
def test_a_row_fails_only_if_it_is_slower_than_the_base_every_time(monkeypatch, tries, is_slower):
    left = iter(tries)

    def timed(entrants):
        ratio = next(left)  # a busy moment in the second round slows both
        rounds = {OURS: [ratio, 9 * ratio, ratio], BASE: [1, 9, 1]}
        return {name: Figure(1, rounds[name][0], rounds=rounds[name]) for name in entrants}

    monkeypatch.setattr(base, "race", timed)
    monkeypatch.setattr(base, "at_revision", lambda revision, call: Contender(call))
    figures, found = base.race_beside("HEAD", {OURS: Entrant(Contender("apply"), [], True)}, OURS)
    assert (found.ratios, found.is_slower, [*figures]) == (tries, is_slower, [OURS])


def test_a_row_that_the_base_cannot_run_is_said_so(monkeypatch, tmp_path):
    (tmp_path / "purepatch").mkdir()
    (tmp_path / "purepatch/__init__.py").touch()
    monkeypatch.setattr("bench.contenders.unpacked", lambda revision: tmp_path)
    ours = Entrant(contender(OURS, "apply"), [workloads.exact(0, 200, 1)], True)
    found = base.race_beside("old", {OURS: ours}, OURS)[1]
    assert not found.is_slower
    assert found.verdict == "the base cannot run it: fails with AttributeError"


def test_a_base_that_git_lacks_is_named():
    with pytest.raises(ValueError, match="no engine at '--no-such'"):
        unpacked("--no-such")


@pytest.mark.parametrize(
    ("key", "size"),
    [
        ("tags_in_prose", 3),
        ("minified", 3),
        ("json_edits", 3),
        ("inside_lines", 3),
        ("batch_rate", 200),
    ],
)
def test_a_series_has_its_intended_result(key, size):
    ours = Entrant(contender(OURS, SERIES[key].call), [SERIES[key].sample(size)], True)
    assert weigh([ours])[0].note == ""


def test_a_missed_target_is_shown():
    assert "missed" not in tables.latency(results(1e-5)) + tables.refusals(results(1e-5))
    assert "missed" in tables.refusals(results(0.2))
    assert "missed" in row(tables.latency(results(0.006)), "first call")
    slow = results(1)
    assert "missed" not in tables.growth(slow)
    slow.growth["batch_rate"] = {"1000": Figure(1, 1), "10000": Figure(10, 25)}
    assert "400 rows a second" in row(tables.growth(slow), "**missed**: time, rate")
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


def test_a_peer_that_fails_some_samples_is_timed_on_the_rest():
    sound, who = workloads.block(0, 200), contender(OURS, "apply_edit")
    missing = replace(sound, search="This is nowhere.")
    given = {OURS: [sound, sound], "some": [sound, missing], "rest": [missing, sound]}
    figures = race({name: Entrant(who, given[name], name == OURS) for name in given})
    assert figures["some"].seconds and figures["some"].note == "fails 1 of 2 with NoMatchError"
    assert (figures["rest"].seconds, figures["rest"].note) == (None, "fails with NoMatchError")
    with pytest.raises(RuntimeError, match="NoMatchError"):
        race({OURS: Entrant(who, [sound, missing], True)})


def test_publishing_replaces_the_figures_and_keeps_the_prose(tmp_path):
    (tmp_path / "reports").mkdir()
    shutil.copy(CHECKOUT / "README.md", tmp_path)
    publish.write(results(0.777), tmp_path)
    publish.write(results(0.555), tmp_path)
    for page, heading in (("README.md", "# purepatch"), ("reports/speed.md", "## Growth")):
        text = (tmp_path / page).read_text(encoding="utf-8")
        assert ("555 ms" in text, "777 ms" in text, heading in text) == (True, False, True)
    assert (tmp_path / "reports/growth.png").read_bytes().startswith(b"\x89PNG")
