"""Entering an MCP server with --mcp."""

import json
import shlex
import sys

import pytest

from conformance.case import Edit

pytestmark = pytest.mark.usefixtures("no_plots")

# One replacement a call, under names of its own. Some texts make it misbehave.
SERVER = """
import json, os, sys, time
names = {name: {"type": "string"} for name in ("file_path", "old_string", "new_string")}
tools = [{"name": sys.argv[1], "inputSchema": {"properties": names, "required": [*names]}}]
def say(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
def edit(file_path, old_string, new_string):
    if new_string == "hang": time.sleep(600)
    if new_string == "die": sys.exit("out of luck")
    if new_string == "climb": open("../stray", "w")
    text = open(file_path).read()
    if old_string not in text:
        return {"isError": True, "content": [{"type": "text", "text": "not in " + file_path}]}
    open(file_path, "w").write(text.replace(old_string, new_string))
    return {"content": []}
for line in sys.stdin:
    request = json.loads(line)
    say(method="notifications/message", params={})
    if request["method"] == "initialize":
        say(id=request["id"], result={"serverInfo": {"version": "4.2"}})
    elif request["method"] == "tools/list":
        say(id=request["id"], result={"tools": tools})
    elif request["method"] == "tools/call":
        say(id=request["id"], result=edit(**request["params"]["arguments"]))
"""
V4A = b"*** Begin Patch\n*** Update File: f.txt\n@@\n a\n-b\n+B\n*** End Patch\n"


@pytest.fixture
def call(make_case):
    def make(id, old="b", new="B", all=False, **fields):
        edit = Edit("f.txt", old, new, all)
        return make_case(id, format="str-replace", patch=b"", edit=edit, **fields)

    return make


def outcomes(rows):
    return {row["case"]: row["outcome"] for row in rows}


def test_a_server_is_called_by_its_own_schema_and_judged(harness, script, call, make_case):
    long = "B" * 300_000  # more than a pipe holds
    cases = [
        call("fits"),
        call("long", new=long, after=f"a\n{long}\nc\n".encode()),
        call("misses", old="z"),
        call("every", all=True),
        call("dies", new="die"),
        call("climbs", old="z", new="climb"),
        make_case("patch", format="v4a", patch=V4A),
    ]
    rows = harness("run", "--mcp", f"mine={script(SERVER)} edit_file", cases=cases)[2]
    assert outcomes(rows) == {
        "fits": "right",
        "long": "right",
        "misses": "refused",
        "every": "unsupported",
        "dies": "crashed",
        "climbs": "partial",
        "patch": "unsupported",
    }
    missed = next(row for row in rows if row["case"] == "misses")
    assert (missed["patcher_version"], missed["message"]) == ("4.2", "not in .../tree/f.txt")
    assert "--mcp" in missed["rerun"]


def test_a_server_that_hangs_loses_one_case(harness, script, call):
    options = "--mcp", f"mine={script(SERVER)} edit_file", "--timeout", "2", "--jobs", "1"
    rows = harness("run", *options, cases=[call("first", new="hang"), call("second")])[2]
    assert outcomes(rows) == {"first": "timeout", "second": "right"}


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("mine={server} write_file", "Its tools are: write_file"),
        ("mine:v4a={server} edit_file", "apply_patch that takes one text"),
        ("mine:reverse={server} edit_file", "'reverse' is not one of"),
        ("mine=echo no licence >&2", "did not start: it exited. no licence"),
    ],
)
def test_a_server_that_cannot_be_entered_is_named(harness, script, call, option, message):
    status, said, _ = harness(
        "run", "--mcp", option.format(server=script(SERVER)), cases=[call("a")]
    )
    assert status == 2 and message in said


def test_a_server_on_the_official_sdk_gets_patches_and_lists_of_edits(harness, make_case):
    pytest.importorskip("mcp")
    start = "from purepatch.tools._mcp_server import main; main()"
    server = f"{shlex.join([sys.executable, '-c', start])} {{root}}"
    edits = [{"old_str": "b", "new_str": "x"}, {"old_str": "x", "new_str": "B"}]
    call = json.dumps({"filePath": "f.txt", "edits": json.dumps(edits)}).encode()
    cases = [
        make_case("patch", format="v4a", patch=V4A),
        make_case("edits", format="json-edit", patch=call),
        make_case("cut-off", format="json-edit", patch=call[:-9], after=None),
    ]
    rows = harness("run", "--mcp", f"ours={server}", cases=cases)[2]
    assert outcomes(rows) == {"patch": "right", "edits": "right", "cut-off": "right"}
