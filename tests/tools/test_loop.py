"""What saves a model turns, seen as the model sees it: through the vendors' own clients."""

import json
import pickle
import re
from collections.abc import MutableMapping
from dataclasses import asdict

import anthropic
import httpx2
import pytest

from purepatch import PatchError, apply_files
from purepatch.tools import PatchEditor, TextEditor, ToolResult
from tests.tools.test_sdks import outputs_seen_by_the_model, patch_call

SHOP = "def buy():\n    check()\n    log()\n\ndef sell():\n    check()\n    log()\n"
STALE = "something else has changed the file"


class Claude:
    """Sends a call through Anthropic's client, and returns the result that reaches the API."""

    def __init__(self, root, **settings):
        self.editor = TextEditor(root, **settings)
        http = httpx2.Client(transport=httpx2.MockTransport(self._reply), trust_env=False)
        self.client = anthropic.Anthropic(
            api_key="unused", base_url="http://model.test", http_client=http
        )

    def _reply(self, request):
        self.received = json.loads(request.content)["messages"][-1]["content"]
        use = {"type": "tool_use", "id": "1", "name": "editor", "input": self.call}
        return httpx2.Response(200, json={"type": "message", "content": [use]})

    def _send(self, content):
        messages = [{"role": "user", "content": content}]
        return self.client.messages.create(model="scripted", max_tokens=1, messages=messages)

    def calls(self, command, path="f", *, fails=False, **arguments):
        self.call = {"command": command, "path": path, **arguments}
        self.result = result = self.editor.run(self._send("Go on.").content[0].input)
        answer = {"content": result.text, "is_error": result.is_error}
        self._send([{"type": "tool_result", "tool_use_id": "1", **answer}])
        assert self.received[0]["is_error"] == fails, result.text
        return self.received[0]["content"]


def update(path, diff, **more):
    return [patch_call("1", type="update_file", path=path, diff=diff, **more)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_lines_in_a_refusal_are_the_retry(tree, ending):
    claude = Claude(tree.holding({"f": SHOP.replace("\n", ending)}))
    refusal = claude.calls("str_replace", old_str="log()", new_str="audit()", fails=True)
    assert "replace_all" in refusal
    rows = refusal.partition("line 7, in `def sell():`:\n")[2]
    old = re.sub(r"(?m)^ *\d+ \| ", "", rows)
    claude.calls("str_replace", old_str=old, new_str=old.replace("log", "audit"))
    assert tree.files() == {"f": (SHOP[:-6] + "audit()\n").replace("\n", ending)}


@pytest.mark.parametrize("name", ["replace_all", "replaceAll"])
@pytest.mark.parametrize("old, count", [("log", "2 occurrences"), ("buy", "1 occurrence")])
def test_replace_all_says_how_many(tree, name, old, count):
    claude = Claude(tree.holding({"f": SHOP}))
    answer = claude.calls("str_replace", old_str=old, new_str="x", **{name: True})
    assert answer.startswith(f"Edited f: replaced {count}.\n")
    assert "warning" not in answer
    assert tree.files() == {"f": SHOP.replace(old, "x")}
    claude.calls("undo_edit")
    assert tree.files() == {"f": SHOP}


def test_replace_all_leaves_no_occurrence_that_differs_in_whitespace():
    text = "a = f(1)\nb\nc\na = f(1)\nb\nc\na = f(1) \nb\n"
    files = {"f": text}
    call = {"command": "str_replace", "path": "f", "old_str": "f(1)\nb", "new_str": "g"}
    result = TextEditor(files).run(call | {"replace_all": True})
    assert result.is_error and "line 7 has the old text with other white space" in result.text
    assert files == {"f": text}


def test_one_whole_line_among_several_occurrences_is_no_ambiguity():
    files = {"f": "max = 1\nx = 1\n"}
    Claude(files).calls("str_replace", old_str="x = 1\n", new_str="x = 2\n")
    assert files == {"f": "max = 1\nx = 2\n"}


@pytest.mark.parametrize(
    "extra, why",
    [
        ({"dry_run": True}, "dry"),
        ({"count": 2}, "'count' is not supported"),
        ({"regex": True}, "'regex' is not supported"),
        ({"replace_all": "some"}, "true or false"),
        ({"new_str": None, "insert_text": "b"}, "give new_str"),
    ],
)
def test_an_argument_that_could_change_the_result_is_refused(extra, why):
    files = {"f": "a\n"}
    arguments = {"old_str": "a", "new_str": "b"} | extra
    assert why in Claude(files).calls("str_replace", fails=True, **arguments)
    assert files == {"f": "a\n"}


@pytest.mark.parametrize(
    "call",
    [
        {"command": "str_replace", "old_str": "= 1", "new_str": "= '\u00fc'"},
        {"command": "insert", "insert_line": 1, "insert_text": "\u00fc"},
    ],
)
def test_utf_8_is_not_put_into_a_file_in_another_encoding(tree, call):
    files = {"f": "caf\udce9 = 1\n"}
    assert "encoding" in Claude(tree.holding(files)).calls(fails=True, **call)
    assert tree.files() == files


def test_dummies_and_remarks_are_passed_over():
    dummies = {"file_text": "", "insert_line": 1, "view_range": [1, -1], "old_str": ""}
    dummies |= {"new_str": "", "replace_all": False, "dry_run": None, "description": "Tidy up."}
    files = {}
    claude = Claude(files)
    claude.calls("create", **dummies | {"file_text": "a\nb\n"})
    claude.calls("str_replace", **dummies | {"old_str": "a", "new_str": "c"})
    claude.calls("str_replace", **dummies | {"old_str": "b\n", "new_str": None})
    claude.calls("insert", **dummies | {"new_str": "d"})
    assert claude.calls("view", **dummies) == "     1\tc\n     2\td"
    assert claude.calls("view", ".", **dummies) == "f"


@pytest.mark.parametrize(
    "first",
    [
        {"command": "view"},
        {"command": "view", "view_range": [1, 1]},
        {"command": "str_replace", "old_str": "buy", "new_str": "get"},
        {"command": "create", "file_text": SHOP},
    ],
)
def test_an_insert_on_a_stale_view_is_refused_with_the_current_lines(tree, first):
    claude = Claude(tree.holding({"f": SHOP}), overwrite=True)
    claude.calls(**first)
    tree.holding({"f": "import os\n" + SHOP})
    refusal = claude.calls("insert", "./f", insert_line=1, insert_text="    pay()", fails=True)
    assert STALE in refusal
    assert "     1\timport os\n     2\tdef buy():" in refusal
    assert tree.files() == {"f": "import os\n" + SHOP}
    assert "warning" not in claude.calls("insert", insert_line=2, insert_text="    pay()")


@pytest.mark.parametrize("now, shown", [("", "The file is empty."), ("a\n", "     1\ta")])
def test_a_stale_insert_past_the_end_shows_the_end(now, shown):
    files = {"f": SHOP}
    claude = Claude(files)
    claude.calls("view")
    files["f"] = now
    assert claude.calls("insert", insert_line=7, insert_text="x", fails=True).endswith(shown)


def test_an_edit_that_quotes_its_text_is_made_on_a_stale_view_with_one_warning(tree):
    claude = Claude(tree.holding({"f": SHOP}), max_characters=500)
    claude.calls("view")
    tree.holding({"f": SHOP + "end\n"})
    assert STALE in claude.calls("str_replace", old_str="absent", new_str="x", fails=True)
    assert f"\nwarning: f: {STALE}" in claude.calls("str_replace", old_str="buy", new_str="x" * 900)
    assert "warning" not in claude.calls("str_replace", old_str="x" * 900, new_str="get")
    assert tree.files() == {"f": SHOP.replace("buy", "get") + "end\n"}


@pytest.mark.parametrize("line", [10, 93])
def test_an_edit_on_a_stale_view_renews_no_line_numbers(line):
    files = {"f": "".join(f"line {number}.\n" for number in range(100))}
    claude = Claude(files)
    claude.calls("view")
    files["f"] = "new\n" * 5 + files["f"]
    claude.calls("str_replace", old_str="line 89.", new_str="edited")
    assert STALE in claude.calls("insert", insert_line=line, insert_text="x", fails=True)
    claude.calls("insert", insert_line=line + 5, insert_text="x")
    assert f"line {line - 1}.\nx\n" in files["f"]


def test_an_editors_own_changes_and_an_unseen_file_are_not_stale(tree):
    claude = Claude(tree.holding({"f": "a\n", "g": "g\n"}))
    answers = [claude.calls("insert", insert_line=0, insert_text="b"), claude.calls("undo_edit")]
    tree.holding({"f": "a\n", "g": "changed\n"})
    answers += [claude.calls("insert", path, insert_line=1, insert_text="c") for path in "fg"]
    assert "warning" not in "".join(answers)


def test_a_runner_hands_warnings_to_the_model(tree):
    editor = PatchEditor(tree.holding({"f": SHOP}))
    (twice,) = outputs_seen_by_the_model(editor, update("f", "-    log()\n+    audit()\n"))
    assert re.search(r"(?m)^warning: f, hunk 1: ", twice["output"]), twice
    (moved,) = outputs_seen_by_the_model(editor, update("f", "@@\n", move_to="g"))
    assert "warning" not in moved["output"]
    tree.holding({"g": SHOP})
    missed, stale, fresh = outputs_seen_by_the_model(
        editor,
        [patch_call("1", type="update_file", path="g", diff="-absent\n+x\n")],
        [patch_call("2", type="update_file", path="g", diff="-def buy():\n+def get():\n")],
        [patch_call("3", type="update_file", path="g", diff="-def get():\n+def buy():\n")],
    )
    assert [item["status"] for item in (missed, stale)] == ["failed", "completed"]
    assert [STALE in item["output"] for item in (missed, stale, fresh)] == [True, True, False]


def test_each_diff_is_the_whole_change(tree):
    claude, copy = Claude(tree.root, max_characters=500, seen_as="/w"), {}
    for call in [
        {"command": "create", "file_text": "a\r\n" * 500},
        {"command": "str_replace", "old_str": "a", "new_str": "b", "replace_all": True},
        {"command": "insert", "insert_line": 3, "insert_text": "c"},
        *[{"command": "undo_edit"}] * 3,
    ]:
        claude.calls(path="/w/d/f", **call)
        assert apply_files(claude.result.diff, copy, max_fuzz=0).ok
        assert copy == tree.files()


def test_a_result_can_be_stored():
    result = TextEditor({"f": "a\n"}).run({"command": "str_replace", "path": "f", "old_str": "a"})
    assert pickle.loads(pickle.dumps(result)).diff.endswith("-a\n+\n")
    assert ToolResult(**json.loads(json.dumps(asdict(result)))).diff == result.diff


def test_without_a_change_there_is_no_diff():
    editor = TextEditor({"f": "a\n"}, check=lambda *_: "no")
    assert editor.run({"command": "view", "path": "f"}) == ToolResult("     1\ta", False)
    for call in ({"command": "view"}, {"command": "str_replace", "old_str": "a"}):
        assert editor.run(call | {"path": "f"}).diff == ""


@pytest.mark.parametrize("seen_as", ["/testbed", "/testbed/", "/"])
def test_answers_spell_paths_as_the_model_does(tree, seen_as):
    claude = Claude(tree.holding({"src/app.py": "a\n"}), seen_as=seen_as)
    top = seen_as.rstrip("/")
    app, new = f"{top}/src/app.py", f"{top}/new"
    assert claude.calls("view", seen_as) == f"{top}/src/\n{app}"
    assert claude.calls("str_replace", app, old_str="a", new_str="b").startswith(f"Edited {app}.")
    assert claude.calls("undo_edit", "src/app.py").startswith("Undid the last edit of src/app.py.")
    assert claude.calls("create", new, file_text="n").startswith(f"Created {new}.")
    assert f"did you mean {app}?" in claude.calls("view", f"{top}/src/ap.py", fails=True)
    assert tree.files() == {"src/app.py": "a\n", "new": "n"}


@pytest.mark.parametrize("path", ["/testbed2/f", "/testbed/../f", "/f", "/testbed/.git/f"])
def test_seen_as_opens_nothing_else(tree, path):
    refusal = Claude(tree.root, seen_as="/testbed").calls("create", path, file_text="", fails=True)
    assert str(tree.root) not in refusal
    assert tree.files() == {}


def test_a_runner_in_a_sandbox(tree):
    envelope = "*** Begin Patch\n*** Update File: g\n-b\n+c\n*** End Patch"
    outputs = outputs_seen_by_the_model(
        PatchEditor(tree.holding({"f": "a\n"}), seen_as="/testbed"),
        update("/testbed/f", "-a\n+b\n", move_to="/testbed/g"),
        [patch_call("2", type="update_file", path="/testbed/g", diff=envelope)],
        [patch_call("3", type="update_file", path="/testbed/g", diff="-z\n+y\n")],
    )
    assert [item["output"].partition("\n")[0] for item in outputs] == [
        "renamed /testbed/g from /testbed/f",
        "patched /testbed/g",
        "failed /testbed/g",
    ]
    assert tree.files() == {"g": "c\n"}


@pytest.mark.parametrize("handler", [TextEditor, PatchEditor])
def test_seen_as_must_be_absolute(handler):
    with pytest.raises(PatchError, match="absolute"):
        handler({}, seen_as="testbed")


class Remote(MutableMapping):
    """Records each path that is asked about, and cannot be listed."""

    def __init__(self, files):
        self.files, self.asked, self.is_down = files, [], False

    def __getitem__(self, path):
        if self.is_down:
            raise ConnectionError("the sandbox has stopped")
        self.asked.append(path)
        return self.files[path]

    def __setitem__(self, path, content):
        self.files[path] = content

    def __delitem__(self, path):
        del self.files[path]

    def __iter__(self):
        raise AssertionError("it was listed")

    def __len__(self):
        raise AssertionError("it was counted")


@pytest.mark.parametrize("kind", [str, str.encode])
def test_an_edit_reads_only_its_own_file_of_a_mapping(kind):
    remote = Remote({"src/deep/f": kind("a\n"), "other": kind("a\n")})
    claude, path = Claude(remote, seen_as="/w"), "/w/src/deep/f"
    claude.calls("view", path)
    claude.calls("str_replace", path, old_str="a", new_str="b")
    claude.calls("insert", path, insert_line=1, insert_text="x")
    claude.calls("undo_edit", path)
    outputs_seen_by_the_model(PatchEditor(remote, seen_as="/w"), update(path, "-b\n+c\n"))
    assert apply_files("--- a/src/deep/f\n+++ b/src/deep/f\n@@ -1 +1 @@\n-c\n+d\n", remote).ok
    blocks = "Next:\n\nsrc/deep/f\n```\n<<<<<<< SEARCH\nd\n=======\ne\n>>>>>>> REPLACE\n```\n"
    assert apply_files(blocks, remote).ok
    assert remote.files == {"src/deep/f": kind("e\n"), "other": kind("a\n")}
    assert set(remote.asked) == {"src/deep/f"}


@pytest.mark.parametrize("kind", [str, str.encode])
def test_writing_over_a_file_does_not_list_a_mapping(kind):
    remote = Remote({"other": "a\n", "src/f": kind("a\n")})
    Claude(remote, overwrite=True).calls("create", "src/f", file_text="b\n")
    assert remote.files["src/f"] == kind("b\n")
    assert apply_files("src/f\n```\nc\n```\n", remote, format="whole-file", overwrite=True).ok
    assert remote.files["src/f"] == kind("c\n")
    assert set(remote.asked) == {"src/f"}


def test_a_mapping_that_cannot_be_reached_is_a_refusal():
    remote = Remote({"f": "a\n"})
    claude, remote.is_down = Claude(remote), True
    assert "has stopped" in claude.calls("str_replace", old_str="a", new_str="b", fails=True)
