"""The handlers with the vendors' own clients. The model is a script, and nothing opens a socket."""

import asyncio
import json
import subprocess
import sys

import anthropic
import httpx2
import pytest
from agents import Agent, ApplyPatchTool, RunConfig, Runner
from agents.editor import ApplyPatchEditor, ApplyPatchOperation
from agents.testing import ScriptedModel, assistant_message
from anthropic.types import ToolResultBlockParam, beta
from openai.types.responses import ResponseApplyPatchToolCall
from openai.types.responses.response_input_item_param import ApplyPatchCallOutput
from pydantic import TypeAdapter

from purepatch.tools import PatchEditor, TextEditor, check_syntax

APP = "def total(prices):\r\n\treturn sum(prices)\r\n"
ROUNDED = "def total(prices):\r\n\treturn round(sum(prices))\r\n"


def patch_call(call_id, caller=None, **operation):
    return ResponseApplyPatchToolCall(
        type="apply_patch_call",
        id=f"item_{call_id}",
        call_id=call_id,
        status="completed",
        operation=operation,
        caller=caller,
    )


def update(call_id, old, new):
    diff = f"@@ def total(prices):\n-    {old}\n+    {new}\n"
    return patch_call(call_id, type="update_file", path="app.py", diff=diff)


def outputs_seen_by_the_model(editor, *turns):
    model = ScriptedModel([*turns, [assistant_message("Done.")]])
    agent = Agent(name="coder", model=model, tools=[ApplyPatchTool(editor=editor)])
    asyncio.run(Runner.run(agent, "Edit.", run_config=RunConfig(tracing_disabled=True)))
    model.assert_complete()
    return [item for item in model.last_call.input if item.get("type") == "apply_patch_call_output"]


def test_a_runner_hands_our_refusals_to_the_model_which_then_succeeds(tree):
    missed, broken, made = outputs_seen_by_the_model(
        PatchEditor(tree.holding({"app.py": APP}), check=check_syntax),
        [update("1", "return sum(price)", "return round(sum(price))")],
        [update("2", "return sum(prices)", "return round(sum(prices)")],
        [update("3", "return sum(prices)", "return round(sum(prices))")],
    )
    assert [item["status"] for item in (missed, broken, made)] == ["failed", "failed", "completed"]
    assert "closest match: line 2" in missed["output"]
    assert "no longer be valid Python" in broken["output"]
    assert tree.files() == {"app.py": ROUNDED}


def test_a_runner_makes_every_operation_of_one_turn(tree):
    outputs = outputs_seen_by_the_model(
        PatchEditor(tree.holding({"app.py": APP, "old.py": "a\n", "f": "a\nb\n"})),
        [
            patch_call("1", type="create_file", path="new/a.py", diff="+a = 1\n"),
            patch_call("2", type="delete_file", path="old.py"),
            patch_call("3", type="update_file", path="f", diff="-a\n+A\n"),
            patch_call("4", type="update_file", path="f", diff="-b\n+B\n"),
            patch_call("5", type="update_file", path="app.py", diff="@@\n", move_to="new/app.py"),
        ],
    )
    assert [item["status"] for item in outputs] == ["completed"] * 5
    assert tree.files() == {"new/a.py": "a = 1\n", "new/app.py": APP, "f": "A\nB\n"}


def test_the_editor_satisfies_the_protocol():
    files = {"f": "a\n"}
    editor = PatchEditor(files)
    assert isinstance(editor, ApplyPatchEditor)
    editor.update_file(ApplyPatchOperation("update_file", "f", "-a\n+b", move_to="g"))
    assert files == {"g": "b\n"}


@pytest.mark.parametrize(
    "caller", [None, {"type": "direct"}, {"type": "program", "caller_id": "p"}]
)
@pytest.mark.parametrize("as_json", [False, True])
def test_a_responses_call_gets_an_output_of_the_apis_type(caller, as_json):
    call = patch_call("1", caller, type="delete_file", path="f")
    editor = PatchEditor({"f": "a\n"})
    for status in ("completed", "failed"):
        item = editor.run(call.model_dump() if as_json else call)
        assert TypeAdapter(ApplyPatchCallOutput).validate_python(item, strict=True) == item
        assert (item["call_id"], item["status"], item.get("caller")) == ("1", status, caller)


def test_a_conversation_through_anthropics_client(tree):
    edit = {"command": "str_replace", "path": "app.py", "new_str": "round(sum(prices))"}
    inputs = [
        {"command": "view", "path": "app.py"},
        edit | {"old_str": "prices"},
        edit | {"old_str": "sum(prices)"},
    ]
    tool = {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"}
    received = []

    def model(request):
        received[:] = json.loads(request.content)["messages"]
        turn = len(received) // 2
        uses = [
            {"type": "tool_use", "id": f"use_{turn}", "name": tool["name"], "input": each}
            for each in inputs[turn : turn + 1]
        ]
        return httpx2.Response(200, json={"type": "message", "role": "assistant", "content": uses})

    http = httpx2.Client(transport=httpx2.MockTransport(model), trust_env=False)
    client = anthropic.Anthropic(api_key="unused", base_url="http://model.test", http_client=http)
    editor = TextEditor(tree.holding({"app.py": APP}))
    messages = [{"role": "user", "content": "Round the total."}]
    while uses := client.messages.create(
        model="scripted", max_tokens=100, tools=[tool], messages=messages
    ).content:
        result = editor.run(uses[0].input)
        block = ToolResultBlockParam(
            type="tool_result",
            tool_use_id=uses[0].id,
            content=result.text,
            is_error=result.is_error,
        )
        messages += [{"role": "assistant", "content": uses}, {"role": "user", "content": [block]}]
    viewed, ambiguous, made = (message["content"][0] for message in received[2::2])
    assert [block["is_error"] for block in (viewed, ambiguous, made)] == [False, True, False]
    assert viewed["content"] == "     1\tdef total(prices):\n     2\t\treturn sum(prices)"
    assert "at lines 1, 2" in ambiguous["content"]
    assert tree.files() == {"app.py": ROUNDED}


def test_anthropics_typed_commands():
    """The SDK leaves the text editor's input a dict, but types the memory tool's, which match."""
    files = {}
    editor = TextEditor(files)
    commands = [
        beta.BetaMemoryTool20250818CreateCommand(command="create", path="f", file_text="a\n"),
        beta.BetaMemoryTool20250818InsertCommand(
            command="insert", path="f", insert_line=1, insert_text="b\n"
        ),
        beta.BetaMemoryTool20250818StrReplaceCommand(
            command="str_replace", path="f", old_str="a", new_str="c"
        ),
        beta.BetaMemoryTool20250818ViewCommand(command="view", path="f", view_range=[2, -1]),
    ]
    results = [editor.run(command) for command in commands]
    assert results[-1].text == "     2\tb"
    assert files == {"f": "c\nb\n"}


def test_the_engine_loads_no_tool_and_the_tools_load_no_sdk():
    script = """
import sys
before = set(sys.modules)
import purepatch
assert not [name for name in sys.modules if name.startswith("purepatch.tools")]
import purepatch.tools
loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
print(*loaded - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "purepatch\n"
