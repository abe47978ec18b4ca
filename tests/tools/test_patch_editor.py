import pytest

from purepatch import PatchError
from purepatch.tools import PatchEditor

TWICE = "a\nb\na\nb\n"
CHUNK = "@@\n a\n-b\n+c\n"


def run(root, type="update_file", path="f", settings=None, **fields):
    call = {"call_id": "call_1", "operation": {"type": type, "path": path, **fields}}
    return PatchEditor(root, **settings or {}).run(call)


@pytest.mark.parametrize(
    "diff, content",
    [
        ("+a\n+\n+\tb", "a\n\n\tb\n"),
        ("+a\r\n+b\r\n", "a\r\nb\r\n"),
        ("", ""),
        ("+*** End Patch\n+@@ -1 +1 @@\n", "*** End Patch\n@@ -1 +1 @@\n"),
        ("*** Begin Patch\n*** Add File: b/f\n+a\n*** End Patch", "a\n"),
        ("--- /dev/null\n+++ b/b/f\n@@ -0,0 +1 @@\n+a\n\\ No newline at end of file\n", "a"),
        (
            "diff --git a/b/f b/b/f\nnew file mode 100644\n--- /dev/null\n+++ b/b/f\n"
            "@@ -0,0 +1 @@\n+a\n",
            "a\n",
        ),
    ],
)
def test_create(tree, diff, content):
    assert run(tree.root, "create_file", "b/f", diff=diff) == {
        "type": "apply_patch_call_output",
        "call_id": "call_1",
        "status": "completed",
        "output": "created b/f\napplied 1/1",
    }
    assert tree.files() == {"b/f": content}


@pytest.mark.parametrize(
    "diff",
    [
        CHUNK,
        " a\n-b\n+c",
        "@@ a\n-b\n+c\n*** End of File",
        CHUNK + "*** End Patch",
        "\ufeff" + CHUNK.replace("\n", "\r\n"),
        f"```diff\n{CHUNK}```",
        f"*** Update File: f\n{CHUNK}",
        f"*** Begin Patch\n*** Update File: f\n{CHUNK}*** End Patch",
        "diff --git a/f b/f\nindex 1234567..89abcde 100644\n--- a/f\n+++ b/f\n"
        "@@ -1,2 +1,2 @@\n a\n-b\n+c",
    ],
)
def test_update_keeps_the_files_conventions_however_the_diff_is_wrapped(tree, diff):
    item = run(tree.holding({"f": "\ufeffa\r\nb"}), diff=diff)
    assert tree.files() == {"f": "\ufeffa\r\nc"}, item


@pytest.mark.parametrize(
    "diff, after",
    [
        (CHUNK, "a\nc\na\nb\n"),
        ("@@ b\n a\n-b\n+c\n", "a\nb\na\nc\n"),
        ("@@ -3,2 +3,2 @@\n a\n-b\n+c", "a\nb\na\nc\n"),
    ],
)
def test_an_anchor_or_a_line_number_picks_the_place(diff, after):
    files = {"f": TWICE}
    run(files, diff=diff)
    assert files == {"f": after}


def test_update_climbs_the_ladder_and_says_so():
    files = {"f": "if a:\n\tb\n"}
    item = run(files, diff="@@\n if a:\n-    b\n+    c\n")
    assert files == {"f": "if a:\n\tc\n"}
    assert "matched by indentation" in item["output"]


@pytest.mark.parametrize(
    "diff, content", [(CHUNK, "a\nc\n"), (None, "a\nb\n"), ("@@\n a\n", "a\nb\n")]
)
def test_move(tree, diff, content):
    item = run(tree.holding({"f": "a\nb\n"}), diff=diff, move_to="a/g")
    assert item["output"].startswith("renamed a/g from f")
    assert tree.files() == {"a/g": content}


def test_delete(tree):
    assert run(tree.holding({"f": "a\n", "g": ""}), "delete_file")["status"] == "completed"
    assert tree.files() == {"g": ""}


def test_overwrite_lets_a_file_be_created_or_moved_over_another(tree):
    root, settings = tree.holding({"f": "a\n", "g": "b\n"}), {"overwrite": True}
    run(root, "create_file", diff="+c", settings=settings)
    run(root, move_to="g", settings=settings)
    assert tree.files() == {"g": "c\n"}


@pytest.mark.parametrize(
    "operation, why",
    [
        ({"diff": CHUNK + "@@\n-absent\n+d\n"}, "hunk 2: the text to replace is not in the file"),
        ({"diff": "@@\n-absent\n+d\n", "move_to": "h"}, "not in the file"),
        ({"diff": CHUNK, "move_to": "g"}, "it exists and has content"),
        ({"diff": CHUNK, "move_to": "../f"}, "stay inside"),
        ({"diff": CHUNK, "path": "absent"}, "no such file"),
        ({"diff": CHUNK, "path": ""}, "the path is empty"),
        ({"diff": "@@\n a\n b\n"}, "changes nothing"),
        ({"diff": ""}, "changes nothing"),
        ({}, "diff is missing"),
        ({"diff": ["-a"]}, "diff must be a string"),
        ({"diff": f"*** Begin Patch\n*** Update File: f\n{CHUNK}"}, "cut off"),
        ({"diff": f"*** Update File: g\n{CHUNK}"}, "one operation for each file"),
        ({"diff": f"{CHUNK}*** Delete File: g\n"}, "one operation for each file"),
        ({"diff": f"*** Update File: f\n{CHUNK}*** Delete File: g\n"}, "one operation for each"),
        ({"diff": f"*** Update File: f\n*** Move to: h\n{CHUNK}"}, "one operation for each"),
        ({"diff": "*** Delete File: f\n"}, "one operation for each file"),
        ({"diff": "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n"}, "only the changed"),
        ({"diff": "*** Add File: f\n+a\n"}, "send it with create_file"),
        ({"type": "create_file", "diff": "+a"}, "it exists and has content"),
        ({"type": "create_file", "path": "h", "diff": "+a\nb"}, "line 2: each line of a new file"),
        ({"type": "create_file", "path": "h", "diff": "@@ -1 +1 @@\n-a\n+b\n"}, "failed h"),
        ({"type": "create_file", "path": ".git/config", "diff": "+a"}, "never patched"),
        ({"type": "delete_file", "path": "absent"}, "no such file"),
        ({"type": "delete_file", "move_to": "h"}, "update_file only"),
        ({"type": "delete_file", "diff": "-b\n"}, "'diff' is not supported"),
        ({"type": "update_file", "diff": CHUNK, "start_line": 3}, "'start_line' is not supported"),
        ({"type": "copy_file"}, "type must be one of create_file, update_file, delete_file"),
    ],
)
def test_a_bad_operation_is_explained_and_changes_nothing(tree, operation, why):
    files = {"f": TWICE, "g": TWICE}
    item = run(tree.holding(files), **operation)
    assert (item["status"], item["call_id"]) == ("failed", "call_1")
    assert why in item["output"]
    assert tree.files() == files


@pytest.mark.parametrize(
    "call, why",
    [
        (None, "the call must be an object"),
        ({}, "call_id is missing"),
        ({"call_id": "1", "operation": "{}"}, "operation must be an object"),
        ({"call_id": "1", "status": "in_progress", "operation": {}}, "may be cut off"),
    ],
)
def test_a_bad_call_gets_a_failed_output(call, why):
    item = PatchEditor({}).run(call)
    assert item["status"] == "failed"
    assert why in item["output"]


def test_the_protocols_methods_raise_since_any_string_would_count_as_success():
    with pytest.raises(PatchError, match="no such file"):
        PatchEditor({}).delete_file({"path": "f"})
