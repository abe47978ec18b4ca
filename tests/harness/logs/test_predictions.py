"""SWE-bench's predictions."""

import json
from pathlib import Path

import pytest

from tests.harness.logs.samples import (
    AT_HEAD,
    OVEN,
    OVEN_BLOCK,
)

DIFF = "--- a/oven.cfg\n+++ b/oven.cfg\n@@ -1 +1 @@\n-heat 180\n+heat 200\n"


def prediction(**fields):
    return {"instance_id": "cook__book-1", "model_name_or_path": "chef"} | fields


@pytest.mark.parametrize(
    ("log", "format"),
    [
        ([prediction(model_patch=DIFF)], "unified"),
        ([prediction(model_patch="", full_output=OVEN_BLOCK)], "search-replace"),
        ({"cook__book-1": {"model_patch": DIFF, "model_name_or_path": "chef"}}, "unified"),
    ],
)
@pytest.mark.parametrize("where", [("--repos", "hub"), ("--repo", "hub/cook/book")])
def test_a_prediction_starts_from_its_tasks_commit(
    take_oven, base, make_repository, log, format, where
):
    make_repository("hub/cook/book", {"oven.cfg": "later\n"})
    task = {"instance_id": "cook__book-1", "repo": "cook/book", "base_commit": base}
    Path("tasks.jsonl").write_text(json.dumps(task) + "\n")
    assert take_oven(log, "--tasks", "tasks.jsonl", *where)[1] == [("unjudged", OVEN, None)]
    assert (take_oven.cases[0].format, take_oven.cases[0].about) == (format, "chef")


def test_predictions_that_make_no_case_say_why(take_oven, base):
    log = [prediction(model_patch=DIFF), prediction(model_patch=None)]
    said, cases = take_oven(log)
    assert not cases and "give --tasks" in said and "holds no edit" in said
    assert take_oven(log, *AT_HEAD)[1] == [("unjudged", OVEN, None)]
    Path("tasks.jsonl").write_text('{"instance_id": "cook__book-1"}\n')
    assert "line 1: a task is" in take_oven(log, "--tasks", "tasks.jsonl")[0]


def test_a_repository_that_cannot_be_had_is_named_once_and_the_rest_go_on(take_oven, base):
    repos = {"a": "cook/gone", "b": "cook/gone", "c": "cook/book"}
    tasks = [{"instance_id": name, "repo": repos[name], "base_commit": base} for name in repos]
    Path("tasks.json").write_text(json.dumps(tasks))
    log = [prediction(instance_id=name, model_patch=DIFF) for name in repos]
    said, cases = take_oven(log, "--tasks", "tasks.json", "--repos", "hub")
    assert len(cases) == 1 and said.count("cook/gone cannot be had") == 1
