"""Predictions, lists of messages, and a log that the OpenHands SDK itself writes."""

import json
import subprocess
from pathlib import Path

import pytest

from conformance import corpus, environments
from conformance.patchers.builtin import PEER_ENVIRONMENT

OVEN, HOTTER = "heat 180\nfan on\n", "heat 200\nfan on\n"
DIFF = "--- a/oven.cfg\n+++ b/oven.cfg\n@@ -1 +1 @@\n-heat 180\n+heat 200\n"
BLOCK = (
    "Thus:\n```\n### oven.cfg\n<<<<<<< SEARCH\nheat 180\n=======\nheat 200\n>>>>>>> REPLACE\n```\n"
)
ENVELOPE = "*** Begin Patch\n*** Update File: oven.cfg\n-heat 180\n+heat 200\n*** End Patch\n"
AT_HEAD = ("--repo", "hub/cook/book", "--base", "HEAD")


@pytest.fixture
def base(make_repository, tmp_path, monkeypatch):
    monkeypatch.setenv("PUREPATCH_FIELD_CACHE", str(tmp_path / "cache"))
    return make_repository("hub/cook/book", {"oven.cfg": OVEN})


@pytest.fixture
def take(harness):
    """Imports a log: (all that was printed, each case as basis, and the file before and after)."""

    def oven(tree):
        return tree and tree["oven.cfg"].data.decode()

    def call(log, *options):
        if not isinstance(log, Path):
            Path("log.json").write_text(json.dumps(log, indent=1))
        name = log if isinstance(log, Path) else "log.json"
        status, said, _ = harness("import", name, "--out", "mine", *options)
        assert status == (0 if "corpus:" in said else 2), said
        call.cases = [] if status else corpus.load("mine").cases
        return said, [(case.basis, oven(case.before), oven(case.after)) for case in call.cases]

    return call


def prediction(**fields):
    return {"instance_id": "cook__book-1", "model_name_or_path": "chef"} | fields


@pytest.mark.parametrize(
    ("log", "format"),
    [
        ([prediction(model_patch=DIFF)], "unified"),
        ([prediction(model_patch="", full_output=BLOCK)], "search-replace"),
        ({"cook__book-1": {"model_patch": DIFF, "model_name_or_path": "chef"}}, "unified"),
    ],
)
@pytest.mark.parametrize("where", [("--repos", "hub"), ("--repo", "hub/cook/book")])
def test_a_prediction_starts_from_its_tasks_commit(take, base, make_repository, log, format, where):
    make_repository("hub/cook/book", {"oven.cfg": "later\n"})
    task = {"instance_id": "cook__book-1", "repo": "cook/book", "base_commit": base}
    Path("tasks.jsonl").write_text(json.dumps(task) + "\n")
    assert take(log, "--tasks", "tasks.jsonl", *where)[1] == [("unjudged", OVEN, None)]
    assert (take.cases[0].format, take.cases[0].about) == (format, "chef")


def test_predictions_that_make_no_case_say_why(take, base):
    log = [prediction(model_patch=DIFF), prediction(model_patch=None)]
    said, cases = take(log)
    assert not cases and "give --tasks" in said and "holds no edit" in said
    assert take(log, *AT_HEAD)[1] == [("unjudged", OVEN, None)]
    Path("tasks.jsonl").write_text('{"instance_id": "cook__book-1"}\n')
    assert "line 1: a task is" in take(log, "--tasks", "tasks.jsonl")[0]


def test_a_repository_that_cannot_be_had_is_named_once_and_the_rest_go_on(take, base):
    repos = {"a": "cook/gone", "b": "cook/gone", "c": "cook/book"}
    tasks = [{"instance_id": name, "repo": repos[name], "base_commit": base} for name in repos]
    Path("tasks.json").write_text(json.dumps(tasks))
    log = [prediction(instance_id=name, model_patch=DIFF) for name in repos]
    said, cases = take(log, "--tasks", "tasks.json", "--repos", "hub")
    assert len(cases) == 1 and said.count("cook/gone cannot be had") == 1


def openai(number, given, error=None):
    function = {"name": "tool", "arguments": json.dumps(given)}
    call = {"id": f"c{number}", "type": "function", "function": function}
    answer = f"Error: {error}" if error else "Done."
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"c{number}", "content": answer},
    ]


def anthropic(number, given, error=None):
    call = {"type": "tool_use", "id": f"c{number}", "name": "tool", "input": given}
    answer = {"type": "tool_result", "tool_use_id": f"c{number}", "content": error or "Done."}
    return [
        {"role": "assistant", "content": [{"type": "text", "text": "Now:"}, call]},
        {"role": "user", "content": [answer | ({"is_error": True} if error else {})]},
    ]


def replace(old, new="heat 200"):
    return {"path": "/work/oven.cfg", "old_string": old, "new_string": new}


@pytest.mark.parametrize("vendor", [openai, anthropic])
@pytest.mark.parametrize("wrap", [list, lambda messages: {"messages": messages}])
def test_a_list_of_messages_is_followed(take, base, vendor, wrap):
    log = [{"role": "user", "content": "Make it hotter."}]
    log += vendor(1, {"path": "/work/oven.cfg"}) + vendor(2, {"command": "cat oven.cfg"})
    log += vendor(3, replace("heat  180"), "no match") + vendor(4, replace("heat 180"))
    log += vendor(5, replace("heat 200", "heat 180")) + vendor(6, {"input": ENVELOPE})
    assert take(wrap(log), *AT_HEAD)[1] == [
        ("reference", OVEN, HOTTER),
        ("reference", HOTTER, OVEN),
        ("reference", OVEN, HOTTER),
        ("retry", OVEN, HOTTER),
    ]


@pytest.mark.parametrize(
    ("earlier", "cases"),
    [
        (openai(1, {"cmd": "sed -i s/on/off/ oven.cfg"}), []),
        (openai(1, {"path": "/work/oven.cfg", "edits": [{}]}), []),
        (openai(1, replace("fan  on", "fan off")), [("unjudged", OVEN, None)]),
        ([{"role": "assistant", "content": BLOCK.replace("### ", "")}], [("unjudged", OVEN, None)]),
    ],
)
def test_a_file_that_a_message_may_have_changed_is_not_followed(take, base, earlier, cases):
    assert take(earlier + openai(2, replace("heat 180")), *AT_HEAD)[1] == cases


def test_a_file_that_the_messages_write_needs_no_repository(take):
    log = anthropic(1, {"command": "create", "path": "/work/oven.cfg", "file_text": OVEN})
    assert take(log + anthropic(2, replace("heat 180")))[1] == [("reference", OVEN, HOTTER)]


def test_a_log_that_the_openhands_sdk_writes(take, tmp_path):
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
    said, cases = take(Path("logs"))
    assert cases == expected and "unknown: 0" in said
    events = [json.loads(path.read_text()) for path in sorted(Path("logs").glob("*/events/e*"))]
    assert take(events)[1] == take({"instance_id": "a", "history": events})[1] == expected
