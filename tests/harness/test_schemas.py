import json
from pathlib import Path
from random import Random
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from conformance import case_json, corpus, results, schemas
from conformance.case import Basis, Format
from conformance.judge import OUTCOMES
from conformance.patchers.base import ABILITIES

HERE = Path(__file__).parent
CASE = {
    "id": "one",
    "format": "unified",
    "before": {"f": {"source": "s", "splices": [[0, 1, "x\n"]]}, "g": {"base64": "6Q=="}},
    "after": {"f": "y\n"},
    "patch": "",
    "fuzz": 1,
    "executable": {"before": ["f"], "after": []},
}
CALL = {"id": "two", "format": "str-replace", "before": {}, "after": None} | {
    "edit": {"path": "f", "old": "a", "new": "b", "all": True}
}
ROW = json.loads((HERE / "results-1.0.0/run.jsonl").read_text().splitlines()[0])
GREETING = {"protocol": 2, "takes": ["unified"]}
REPLY = {"id": 1, "status": "applied", "seconds": 0.5, "hunks": [{"offset": 1, "fuzz": 0}, None]}
ODD = [None, True, 0, -1, 2.0, 2.5, "", "a\n", "../f", "v4a", "right", [], ["f"], [1], {}, {"f": 1}]


def changed(value, rng):
    """With one thing in it replaced, removed or added."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.2:
        return rng.choice(ODD)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if (draw := rng.random()) < 0.1:
        del copy[key]
    elif draw < 0.2 and isinstance(copy, dict):
        copy[rng.choice(["other", "../f", "crlf", "family", "symlink", "edit"])] = rng.choice(ODD)
    else:
        copy[key] = changed(copy[key], rng)
    return copy


@pytest.mark.parametrize("name", ["case", "manifest", "result", "worker"])
def test_a_schema_is_one(name):
    Draft202012Validator.check_schema(schemas.load(name))


def test_the_schemas_list_what_the_code_knows():
    case, worker = schemas.load("case")["properties"], schemas.load("worker")["$defs"]
    assert case["format"]["enum"] == [*get_args(Format)]
    assert worker["request"]["properties"]["format"]["enum"] == [*get_args(Format)]
    assert case["basis"]["enum"] == [*get_args(Basis)]
    assert worker["greeting"]["properties"]["takes"]["items"]["enum"] == [*ABILITIES]
    assert schemas.load("result")["properties"]["outcome"]["enum"] == [*OUTCOMES]


@pytest.mark.parametrize(
    ("value", "name", "part"),
    [
        (CASE, "case", ""),
        (CALL, "case", ""),
        (ROW, "result", ""),
        (GREETING, "worker", "greeting"),
        (REPLY, "worker", "reply"),
    ],
)
def test_another_library_reads_the_schemas_as_we_do(value, name, part):
    schema, rng, verdicts = schemas.load(name), Random(0), set()
    plain = Draft202012Validator(schema["$defs"][part] if part else schema)
    for other in [value, *(changed(value, rng) for _ in range(600))]:
        try:
            schemas.check(other, name, part)
        except ValueError:
            verdicts.add((False, plain.is_valid(other)))
        else:
            verdicts.add((True, plain.is_valid(other)))
    assert verdicts == {(True, True), (False, False)}


def test_a_name_that_is_not_utf_8_is_checked_like_any_other():
    schemas.check(CASE | {"before": {"caf\udce9": "\udce9"}}, "case")
    with pytest.raises(ValueError, match="stay inside the tree"):
        schemas.check(CASE | {"before": {"../caf\udce9": ""}}, "case")


def test_whatever_passes_the_schema_loads_or_is_named():
    rng, loaded = Random(1), 0
    for _ in range(1_500):
        try:
            case_json.decode(changed(rng.choice([CASE, CALL]), rng), "mine", {"s": "a\n"})
        except ValueError as error:
            assert "is not valid under" not in str(error)
        else:
            loaded += 1
    assert loaded


def test_what_the_first_release_wrote_fits_the_schemas():
    stored = {
        "case": [*HERE.glob("corpus-format-1/*.jsonl"), *HERE.glob("results-1.0.0/corpus/*.jsonl")],
        "result": [*HERE.glob("results-1.0.0/*.jsonl")],
    }
    for name, paths in stored.items():
        lines = [line for path in paths for line in path.read_text().splitlines()]
        validator = Draft202012Validator(schemas.load(name))
        assert lines and all(validator.is_valid(json.loads(line)) for line in lines)


@pytest.mark.parametrize(
    "change",
    [
        {"patch": {"base64": "", "note": 1}},
        {"patch": {"base64": 5, "source": "s", "splices": [[False, True, ""]], "crlf": 1}},
        {"after": None, "executable": {"after": 7, "other": 7}},
        {"after": {"a\nb/..c": "", ".d\n": "", "e/.\n": ""}},
    ],
)
def test_what_the_first_release_accepted_still_loads(tmp_path, change):
    (tmp_path / "own.jsonl").write_text(json.dumps(CASE | change))
    (tmp_path / "sources.json").write_text('{"s": "a\\n"}', encoding="utf-16")
    assert corpus.load(tmp_path).cases[0].before["f"].data == b"x\n"
    row = ROW | {"schema": 1.0, "seconds": False, "basis": "mine", "note": [1]}
    (tmp_path / "rows").write_text(json.dumps(row))
    assert results.read([tmp_path / "rows"])[0]["seconds"] == 0


WORKER = """
import json, sys
print(json.dumps({"protocol": 2, "takes": ["unified"], "version": 3}), flush=True)
for line in sys.stdin:
    open(sys.argv[1], "a").write(line)
    reply = {"status": "refused", "seconds": 0.5, "hunks": [{"offset": 1, "fuzz": 1.0}]}
    print(json.dumps(reply | {"id": json.loads(line)["id"]}), flush=True)
"""


@pytest.mark.usefixtures("no_plots")
def test_what_is_sent_and_written_fits_the_schemas(harness, make_case, script, tmp_path):
    worker = f"loose={script(WORKER)} {tmp_path / 'requests'}"
    (row,) = harness("run", "--worker", worker, cases=[make_case()])[2]
    assert (row["outcome"], row["seconds"], row["patcher_version"]) == ("refused", 0.5, "3")
    schemas.check(row, "result")
    schemas.check(
        json.loads((tmp_path / "requests").read_text().split("\n")[0]), "worker", "request"
    )


def test_what_the_second_release_wrote_opens_whole():
    cases = corpus.load(HERE / "results-1.1.0/corpus").cases
    rows = results.read([HERE / "results-1.1.0/run.jsonl"])
    assert {row["case"]: row["case_hash"] for row in rows} == {
        c.id: results.digest(c) for c in cases
    }
    assert len(cases) == 4 and cases[0].before["caf\udce9.bin"].data == b"\xe9\0"
