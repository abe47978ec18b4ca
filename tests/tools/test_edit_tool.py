"""`EditTool` by itself, and in real frameworks as the docs show it. The model is a script."""

import copy
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import anthropic
import jsonschema
import pytest
from agents.strict_schema import ensure_strict_json_schema
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from openai.lib._pydantic import _ensure_strict_json_schema
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer

from purepatch import PatchError
from purepatch.tools import EditTool, PatchEditor, TextEditor, check_syntax
from tests.tools.calls import done, refused, run

NULLS = dict.fromkeys(EditTool({}).schema["properties"])
RENAME = {"command": "str_replace", "path": "f", "old_str": "log", "new_str": "audit"}
SCRIPT = [NULLS | each for each in ({"command": "view", "path": "f"}, RENAME)]
SCRIPT.append(SCRIPT[-1] | {"replace_all": True})
BLOCK = "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n"


def from_the_docs(name):
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    (code,) = [each for each in re.findall(r"(?s)```python\n(.*?)```", page) if name in each]
    exec(code, names := {})
    return names[name]


def with_pydantic_ai(tool):
    answers, calls = [], iter(SCRIPT)

    def model(messages, info):
        (offered,) = info.function_tools
        assert offered.parameters_json_schema == tool.schema
        answers.append(messages[-1].parts[-1].content)
        call = next(calls, None)
        return ModelResponse([ToolCallPart(offered.name, call) if call else TextPart("Done.")])

    from_the_docs("pydantic_agent")(FunctionModel(model), tool).run_sync("Rename it.")
    return answers[1:]


def with_langchain(tool):
    class Scripted(FakeMessagesListChatModel):
        def bind_tools(self, tools, **_):
            offered = convert_to_openai_tool(tools[0], strict=True)["function"]
            assert offered["parameters"] == tool.schema
            return self

    calls = [{"name": tool.name, "args": call, "id": str(n)} for n, call in enumerate(SCRIPT)]
    replies = [*(AIMessage("", tool_calls=[call]) for call in calls), AIMessage("Done.")]
    agent = from_the_docs("langchain_agent")(Scripted(responses=replies), tool)
    messages = agent.invoke({"messages": [("user", "Rename it.")]})["messages"]
    return [message.content for message in messages if message.type == "tool"]


@pytest.mark.parametrize("converse", [with_pydantic_ai, with_langchain])
def test_a_framework_serves_a_refusal_and_its_retry(tree, converse):
    viewed, ambiguous, made = converse(EditTool(tree.holding({"f": "log()\n" * 3})))
    assert viewed.startswith("     1\tlog()")
    assert "replace_all" in ambiguous
    assert "replaced 3 occurrences" in made
    assert tree.files() == {"f": "audit()\n" * 3}


def test_no_sdk_has_to_change_the_schema_to_make_it_strict():
    tool = EditTool({})
    assert ensure_strict_json_schema(tool.schema) == tool.schema
    assert _ensure_strict_json_schema(given := tool.schema, path=(), root=given) == tool.schema
    assert OpenAIJsonSchemaTransformer(tool.schema, strict=True).walk() == tool.schema
    by_anthropic = anthropic.transform_schema(tool.schema)
    by_anthropic["properties"]["command"]["type"] = "string"  # it is implied by the choices
    assert by_anthropic == tool.schema
    for call in SCRIPT:
        jsonschema.validate(call, tool.schema)


def test_the_description_names_each_command_and_argument():
    tool = EditTool({})
    names = [*tool.schema["properties"], *tool.schema["properties"]["command"]["enum"]]
    assert [name for name in names if name not in tool.description] == []
    assert len(tool.description) <= 1024  # some providers take no more


@pytest.mark.parametrize(
    "arguments",
    [
        {"patch": "--- a/d/f\n+++ b/d/f\n@@ -1 +1 @@\n-a\n+b\n"},
        {"patch": "--- a/d/f\n+++ b/d/f\n@@ -1 +1 @@\n-a\n+b\n", "path": "./d/f"},
        {"patch": "*** Begin Patch\n*** Update File: d/f\n-a\n+b\n*** End Patch"},
        {"patch": f"d/f\n{BLOCK}"},
        {"patch": BLOCK, "path": "d/f"},
    ],
)
def test_a_patch_in_any_format(tree, arguments):
    tool = EditTool(tree.holding({"d/f": "a\n", "f": "a\n"}))
    result = tool.run(json.dumps(NULLS | {"command": "patch", **arguments}))
    assert [(file.path, file.action) for file in result.report.files] == [("d/f", "patched")]
    assert tree.files() == {"d/f": "b\n", "f": "a\n"}


@pytest.mark.parametrize(
    "call, code, why",
    [
        ({"command": "patch", "path": "d/f", "patch": f"f\n{BLOCK}"}, None, "patch is for f"),
        ({"command": "patch", "patch": f"f\n{BLOCK}", "old_str": "a"}, None, "'old_str'"),
        ({"command": "patch", "patch": "Sorry."}, "no-edit", "no edit"),
        ({"command": "delete", "old_str": "a"}, "unknown-argument", "'old_str'"),
        ({"command": "delete", "dry_run": True}, "unknown-argument", "dry"),
        ({"command": "delete", "path": "d"}, None, "directory"),
        ({"command": "delete", "path": "absent"}, "no-such-file", "absent"),
        ({"command": "delete", "path": "../f"}, "outside-root", "root"),
        ({"command": "create", "file_text": "b"}, "file-exists", "str_replace"),
        ({"command": "str_replace", "old_str": "z", "new_str": "y"}, "no-match", "f: "),
        ({"command": "insert"}, "bad-argument", "must be one of"),
    ],
)
def test_a_bad_call_has_a_code_and_changes_nothing(tree, call, code, why):
    files = {"d/f": "a\n", "f": "a\n"}
    text = refused(EditTool(tree.holding(files)), code=code, **call)
    assert why in text
    assert not re.search(r"\w=\w|--\w", text), "it advises an option that the model cannot set"
    assert tree.files() == files


def test_arguments_that_are_cut_off_are_refused():
    assert EditTool({}).run('{"command": "create", "path": "f", "file_text": "a').is_error


def test_undo_takes_back_all_of_a_call_or_none_of_it(disk):
    start = {"f": "a\n", "run": "a\n", "d/old": "a\n"}
    tool = EditTool(disk.holding(start))
    (disk.root / "run").chmod(0o700)
    sections = "Update File: f\n*** Move to: g\n-a\n+b\n*** Delete File: run\n*** Add File: new\n+n"
    done(tool, "patch", None, patch=f"*** Begin Patch\n*** {sections}\n*** End Patch")
    done(tool, "delete", "d/old")
    disk.holding({"new": "mine\n"})
    assert "new has changed" in refused(tool, "undo_edit", "g", code="stale")
    disk.holding({"new": "n\n"})
    done(tool, "undo_edit", "g")
    done(tool, "undo_edit", "d/old")
    assert disk.files() == start
    assert (disk.root / "run").stat().st_mode & 0o777 == 0o700


def test_the_report_has_the_facts_with_paths_from_the_root():
    tool = EditTool({"f": "\tlog()\n\tlog(1)\n"}, seen_as="/w")
    edit = {"command": "str_replace", "path": "/w/f", "old_str": "    log()\n    log(1)"}
    report = run(tool, **edit, new_str="    log(2)\n    log(1)").report
    assert (report.files[0].path, report.repairs, report.replacements) == ("f", ["indentation"], 1)
    assert not run(tool, **edit | {"old_str": "absent"}, new_str="").report.ok
    assert run(tool, "view").report is None


@pytest.mark.parametrize("handler", [EditTool, TextEditor, PatchEditor])
def test_each_handler_takes_refuse(handler):
    files = {"f": "if a:\n\tb\n"}
    editor = handler(files, refuse=["indentation"])
    if handler is PatchEditor:
        with pytest.raises(PatchError, match="indentation"):
            editor.update_file({"path": "f", "diff": " if a:\n-    b\n+    c\n"})
    else:
        edit = {"old_str": "if a:\n    b", "new_str": "if a:\n    c"}
        refused(editor, "str_replace", code="repair-refused", **edit)
    assert files == {"f": "if a:\n\tb\n"}
    with pytest.raises(PatchError, match="indent"):
        handler(files, refuse=["indent"])


@pytest.mark.parametrize("handler", [EditTool, TextEditor])
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_has_the_history_and_the_views_and_then_goes_its_own_way(disk, handler, clone):
    first = handler(disk.holding({"f": "a\n", "g": "a\n"}), check=check_syntax, overwrite=True)
    done(first, "str_replace", old_str="a", new_str="b")
    done(first, "view", "g")
    second = clone(first)
    disk.holding({"g": "my work\n"})
    done(first, "view", "g")
    refused(second, "create", "g", code="stale", file_text="new\n")
    done(second, "undo_edit")
    assert disk.files() == {"f": "a\n", "g": "my work\n"}
    refused(first, "undo_edit", code="stale")


def test_a_pickle_serves_in_another_process(disk):
    editor = TextEditor(disk.holding({"f": "a\n"}))
    done(editor, "str_replace", old_str="a", new_str="b")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).run(eval(sys.argv[1])).text)"
    command = [sys.executable, "-c", script, repr({"command": "undo_edit", "path": "f"})]
    assert b"warning" not in subprocess.check_output(command, input=pickle.dumps(editor))
    assert disk.files() == {"f": "a\n"}
