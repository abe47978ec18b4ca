"""OpenHands' events, and a log that its SDK itself writes."""

import json
import subprocess
from pathlib import Path

import pytest

from conformance import environments
from conformance.logs import records
from conformance.patchers.builtin import PEER_ENVIRONMENT
from tests.harness.logs.samples import HOTTER, OVEN


def events(number, said="Edited.", **given):
    strings = {"old_content": given.get("old_str"), "new_content": given.get("new_str")}
    args = {"command": "str_replace", "path": "/workspace/o__n/src/a.py"} | given
    return [
        {"id": number, "action": "edit", "args": args},
        {"id": number + 1, "cause": number, "observation": "edit", "content": said}
        | {"message": "I edited the file", "extras": {"prev_exist": False, **strings}},
    ]


@pytest.mark.parametrize(("shown", "imported"), [("x = 1", 2), ("other", 1)])
def test_an_undo_is_followed_if_it_shows_the_earlier_file(take, shown, imported):
    log = events(1, old_str="1", new_str="2") + events(3, f"  1\t{shown}", command="undo_edit")
    cases = take(log + events(5, old_str="x", new_str="y"), files={"src/a.py": "x = 1\n"})[1]
    assert [before for _, before, _ in cases] == [{"src/a.py": "x = 1\n"}] * imported


@pytest.mark.parametrize("piece", [64, 1 << 20])
def test_openhands_starts_each_task_from_its_base(take, make_repository, monkeypatch, piece):
    monkeypatch.setattr(records, "_CHUNK", piece)
    instance = {
        "base_commit": make_repository("repo", {"src/a.py": "x = 1\n"}),
        "n": float("nan"),
    }
    error = "ERROR:\nNo replacement was performed, old_str `x  = 1` did not appear verbatim in a."
    history = events(1, error, old_str="x  = 1", new_str="x = 2")
    history += events(3, old_str="x = 1", new_str="x = 2")
    history += events(5, command="insert", insert_line=0, new_str="top")
    history += events(7, old_str="top", new_str=None)
    log = [{"instance_id": name, "history": history, "instance": instance} for name in "ab"]
    cases = take(log, files={"src/a.py": "later\n"}, base=None)[1]
    texts = [(basis, *before.values(), *after.values()) for basis, before, after in cases]
    accepted = [("reference", "x = 1\n", "x = 2\n"), ("reference", "top\nx = 2\n", "\nx = 2\n")]
    assert texts == accepted * 2 + [("retry", "x = 1\n", "x = 2\n")] * 2
    assert take.cases[0].edit.path == "src/a.py"


def test_a_log_that_the_openhands_sdk_writes(take_oven, tmp_path):
    try:
        python = environments.peer_python("openhands-tools")
    except environments.PeerAbsent as error:
        pytest.skip(f"openhands-tools {error}")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/oven.cfg").write_text(OVEN)
    call = {"command": "str_replace", "path": f"{tmp_path}/work/oven.cfg", "new_str": "heat 200"}
    calls = json.dumps([call | {"old_str": "heat  180"}, call | {"old_str": "heat 180"}])
    script = Path(__file__).with_name("openhands_conversation.py")
    env = {**PEER_ENVIRONMENT, "HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    subprocess.run([python, "-I", script, tmp_path / "work", "logs", calls], env=env, check=True)
    assert (tmp_path / "work/oven.cfg").read_text() == HOTTER

    expected = [("reference", OVEN, HOTTER), ("retry", OVEN, HOTTER)]
    said, cases = take_oven(Path("logs"))
    assert cases == expected and "unknown: 0" in said
    events = [json.loads(path.read_text()) for path in sorted(Path("logs").glob("*/events/e*"))]
    assert take_oven(events)[1] == take_oven({"instance_id": "a", "history": events})[1] == expected
