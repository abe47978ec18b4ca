"""TRAE's trajectories."""

import json
import tracemalloc

import pytest

from conformance.logs import records
from tests.harness.logs.samples import (
    FILE,
    a,
    ids,
)


def step(old, new, result=None, error=None):
    given = {"command": "str_replace", "path": "/home/w/a.py", "old_str": old, "new_str": new}
    given |= {"file_text": "", "insert_line": 1, "view_range": [1, -1]}
    call = {"call_id": f"c{next(ids)}", "name": "str_replace_based_edit_tool", "arguments": given}
    answer = {"call_id": call["call_id"], "success": not error, "result": result, "error": error}
    return {"tool_calls": [call], "tool_results": [answer], "llm_response": {"tool_calls": [call]}}


def trajectory(*steps):
    idle = {"tool_calls": None, "tool_results": None}
    task = "Work in the directory /home/w.\n"
    return {"task": task, "llm_interactions": [*steps], "agent_steps": [idle, *steps]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("piece", [7, 1 << 20])
def test_trae_expands_tabs_but_no_case_expects_that(take, monkeypatch, indent, piece):
    monkeypatch.setattr(records, "_CHUNK", piece)
    error = "No replacement was performed, old_str `Multiple occurrences` did not appear verbatim"
    log = trajectory(
        step("é  = 1", "é = 2", error=error),
        step("é = 1", "é = 2", "     1\t        x\n     2\té = 2\n     3\t\n"),
        step("x", "y"),
        step("y", "z", "     1\tsomething else"),
    )
    data = json.dumps(log, indent=indent, ensure_ascii=False).encode()
    said, cases = take(data, files=a("\tx\né = 1\n"))
    assert cases == [
        ("reference", a("\tx\né = 1\n"), a("\tx\né = 2\n")),
        ("reference", a("        x\né = 2\n"), a("        y\né = 2\n")),
        ("retry", a("\tx\né = 1\n"), a("\tx\né = 2\n")),
    ]
    assert "does not agree" in said and not take.cases[2].may_refuse


@pytest.mark.parametrize(("end", "imported"), [("", 1), ("<response clipped>", 0)])
def test_traes_listing_of_a_whole_file_stands_in_for_a_base_that_differs(take, end, imported):
    view = step("", "", f"Here is a.py:\n     1\tx = 1\n     2\t{end}\n")
    view["tool_calls"][0]["arguments"]["command"] = "view"
    cases = take([trajectory(view, step("1", "2"))], files=a("x = 0\n"))[1]
    assert cases == [("reference", a("x = 1\n"), a("x = 2\n"))] * imported


def test_trae_finds_its_base_in_the_journal_and_survives_being_cut(
    harness, tmp_path, make_repository
):
    base = make_repository("repo", a(FILE))
    make_repository("repo", a("later\n"))
    (tmp_path / "run").mkdir()
    (tmp_path / "run/journal.json").write_text(json.dumps({"commits": {"pre": base}}, indent=1))
    log = json.dumps(trajectory(step("= 1", "= 2"), step("= 2", "= 3")), indent=1)
    (tmp_path / "run/trajectory.json").write_text(log[:-50])
    said = harness("import", "run", "--repo", "repo", "--out", "c")[1]
    assert "imported: 1\n" in said and "unknown: 0; damaged lines: 1" in said


def test_one_large_object_is_never_held_whole(tmp_path):
    path = tmp_path / "trajectory.json"
    path.write_text(json.dumps(trajectory(*[{"words": "x" * 100_000}] * 200)))
    tracemalloc.start()
    steps = sum(1 for _, r in records.records(path, lambda size: None) for _ in r["agent_steps"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert steps == 201 and peak < path.stat().st_size / 4
