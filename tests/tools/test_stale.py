"""Something else changes a file between what the model saw and its next call."""

import random

import pytest

from purepatch import PatchError
from purepatch._conversation import memory
from purepatch.tools import EditTool, PatchEditor, TextEditor
from tests.tools.calls import done, refused, run

LONG = "".join(f"l{n}\n" for n in range(1, 201))
CODE = """\
def load(path):
    mode = 'r'
    tries = 1
    return read(path, mode, tries)

def save(path):
    mode = 'w'
    limit = 10
    return write(path, mode, limit)
"""
FORMATTED = "import os\n\n\n" + CODE.replace("'", '"').replace("\n\n", "\n\n\n")


def changed(before, after, handler=TextEditor, **settings):
    files = {"f": before}
    editor = handler(files, **settings)
    done(editor, "view")
    files["f"] = after
    return editor, files


@pytest.mark.parametrize(
    "first",
    [
        {"command": "insert", "insert_line": 150, "insert_text": "x"},
        {"command": "insert", "insert_line": 21, "insert_text": "another text"},
        {"command": "insert", "insert_line": 25, "insert_text": "x"},
        {"command": "view", "view_range": [199, 200]},
        {"command": "str_replace", "old_str": "l22\n", "new_str": "edited\n"},
        {"command": "str_replace", "old_str": "absent", "new_str": "edited"},
    ],
)
def test_no_other_call_renews_the_number_of_a_line_that_was_not_viewed(first):
    editor, files = changed(LONG, "h\nh\nh\n" + LONG)
    run(editor, **first)
    why = refused(editor, "insert", code="stale", insert_line=20, insert_text="x")
    assert "line 20 is now line 23" in why
    done(editor, "insert", insert_line=23, insert_text="x")
    assert "l20\nx\nl21\n" in files["f"]


def test_viewed_lines_can_be_inserted_at_also_after_the_models_own_edits():
    editor, files = changed(LONG, "h\n" + LONG)
    done(editor, "view", view_range=[100, 110])
    done(editor, "insert", insert_line=101, insert_text="a\nb")
    done(editor, "insert", insert_line=103, insert_text="c")
    done(editor, "insert", insert_line=113, insert_text="d")
    refused(editor, "insert", code="stale", insert_line=115, insert_text="e")
    assert files["f"] == "h\n" + LONG.replace("l101", "a\nb\nc\nl101").replace("l110", "d\nl110")


def test_a_view_that_is_cut_renews_only_what_it_showed():
    editor, _ = changed(LONG, "h\n" + LONG, max_characters=500)
    assert "Cut here" in done(editor, "view")
    refused(editor, "insert", code="stale", insert_line=150, insert_text="x")


def test_views_that_cover_the_file_end_its_staleness():
    editor, files = changed(LONG, "h\n" + LONG, EditTool)
    done(editor, "view", view_range=[1, 100])
    done(editor, "view", view_range=[101, -1])
    assert done(editor, "delete") == "Deleted f."
    assert files == {}


def test_a_second_change_voids_a_retry():
    editor, files = changed(LONG, "h\n" + LONG)
    refused(editor, "insert", insert_line=20, insert_text="x")
    files["f"] = "h\n" + files["f"]
    refused(editor, "insert", code="stale", insert_line=21, insert_text="x")


@pytest.mark.parametrize(
    "patch",
    [
        '{"command": "insert", "path": "f", "insert_line": 20, "insert_text": "x"}',
        "--- a/f\n+++ b/f\n@@ -20,0 +21 @@\n+x\n",
    ],
)
def test_an_insertion_by_number_is_no_safer_inside_a_patch(patch):
    editor, files = changed(LONG, "h\n" + LONG, EditTool)
    refused(editor, "patch", code="stale", patch=patch)
    assert files["f"] == "h\n" + LONG


@pytest.mark.parametrize(
    "call",
    [
        {"command": "delete"},
        {"command": "create", "file_text": "new\n"},
        {"command": "patch", "patch": "*** Begin Patch\n*** Delete File: f\n*** End Patch"},
        {"command": "patch", "patch": "diff --git a/g b/f\nrename from g\nrename to f\n"},
    ],
)
def test_work_that_the_model_has_not_seen_is_shown_before_it_is_lost(call):
    editor, files = changed("a\nb\n", "a\nb\nmy work\n", EditTool, overwrite=True)
    files["g"] = "new\n"
    done(editor, "str_replace", old_str="a\n", new_str="A\n")
    assert "\n b\n+my work\n" in refused(editor, code="stale", **call)
    assert files["f"] == "A\nb\nmy work\n"
    done(editor, **call)
    assert files.get("f") in (None, "new\n")


def test_delete_file_spares_a_file_that_has_changed_even_after_a_move(tree):
    editor = PatchEditor(tree.root)
    editor.create_file({"path": "f", "diff": "+a\n"})
    tree.holding({"f": "a\nmy work\n"})
    editor.update_file({"path": "f", "diff": "@@\n", "move_to": "g"})
    with pytest.raises(PatchError, match="my work") as refusal:
        editor.delete_file({"path": "g"})
    assert refusal.value.code == "stale"
    assert tree.files() == {"g": "a\nmy work\n"}


def test_edits_of_the_text_that_was_seen_land_after_a_formatter():
    editor, files = changed(CODE, FORMATTED)
    steps = [("'r'\n    tries = 1", "2"), ("'w'\n    limit = 10", "5"), ("'r'\n    tries = 2", "3")]
    for old, digit in steps:
        done(editor, "str_replace", old_str=old, new_str=old[:-1] + digit)
    assert files["f"] == FORMATTED.replace("tries = 1", "tries = 3").replace("= 10", "= 15")


def test_quoting_the_new_text_costs_neither_that_edit_nor_the_base():
    editor, files = changed(CODE, FORMATTED)
    done(editor, "str_replace", old_str='mode = "r"', new_str='mode = "rb"')
    done(editor, "str_replace", old_str="'w'\n    limit = 10", new_str="'w'\n    limit = 5")
    assert files["f"] == FORMATTED.replace('"r"', '"rb"').replace("= 10", "= 5")


def test_the_apply_patch_tool_merges_too(tree):
    editor = PatchEditor(tree.root)
    editor.create_file({"path": "f", "diff": "".join(f"+{line}\n" for line in CODE.splitlines())})
    tree.holding({"f": FORMATTED})
    editor.update_file(
        {"path": "f", "diff": "@@\n     mode = 'w'\n-    limit = 10\n+    limit = 5\n"}
    )
    assert tree.files() == {"f": FORMATTED.replace("= 10", "= 5")}


def test_a_twin_does_not_stand_in_for_a_line_that_has_changed():
    now = CODE.replace("tries = 1", "tries = 7").replace("limit = 10", "tries = 1")
    editor, files = changed(CODE, now)
    edit = {"old_str": "tries = 1", "new_str": "tries = 2"}
    assert "tries = 7" in refused(editor, "str_replace", code="conflict", **edit)
    assert files["f"] == now


def test_a_twin_that_the_model_has_viewed_is_meant():
    now = CODE.replace("tries = 1", "tries = 7").replace("limit = 10", "tries = 1")
    editor, files = changed(CODE, now)
    done(editor, "view", view_range=[6, 9])
    done(editor, "str_replace", old_str="tries = 1", new_str="tries = 2")
    assert files["f"] == now.replace("tries = 1", "tries = 2")


def test_the_base_tells_apart_twins_that_a_formatter_made():
    editor, files = changed("f( 1 )\nb\nc\nf(1)\n", "f(1)\nb\nc\nf(1)\n")
    done(editor, "str_replace", old_str="f(1)", new_str="f(2)")
    assert files["f"] == "f(1)\nb\nc\nf(2)\n"


@pytest.mark.parametrize(
    "call",
    [
        {"command": "str_replace", "old_str": "tries = 1", "new_str": "tries = 2"},
        {"command": "patch", "patch": "@@\n-    tries = 1\n+    tries = 2\n"},
    ],
)
def test_the_base_does_not_choose_against_a_twin_that_the_model_may_have_added(call):
    now = "def ping():\n    tries = 1\n\n" + CODE
    editor, files = changed(CODE, now, EditTool)
    refused(editor, code="ambiguous", **call)
    assert files["f"] == now


def test_the_twin_that_is_left_is_not_taken_for_the_one_that_was_meant():
    editor, files = changed("x = 1\nb\nx = 1\n", "x = 5\nb\nx = 1\n")
    refused(editor, "str_replace", code="ambiguous", old_str="x = 1", new_str="x = 2")
    done(editor, "str_replace", old_str="b\nx = 1", new_str="b\nx = 2")
    assert files["f"] == "x = 5\nb\nx = 2\n"


def test_replace_all_reaches_an_occurrence_that_is_new():
    editor, files = changed(CODE, CODE + "\nprint(load('a'))\n")
    done(editor, "str_replace", old_str="load(", new_str="fetch(", replace_all=True)
    assert "load" not in files["f"]


def test_code_that_was_moved_can_be_edited_without_a_view():
    line = "import sys  # for argv\n"
    editor, files = changed(CODE + line, line + CODE)
    edit = {"old_str": line, "new_str": "import sys\n"}
    if run(editor, "str_replace", **edit).is_error:
        done(editor, "str_replace", **edit)
    assert files["f"] == "import sys\n" + CODE


def test_an_edit_can_be_made_again_after_the_file_is_reset():
    files = {"f": CODE}
    editor = TextEditor(files)
    for _ in range(2):
        files["f"] = CODE
        done(editor, "str_replace", old_str="tries = 1\n", new_str="tries = 1\n    wait = 2\n")
        assert files["f"] == CODE.replace("= 1\n", "= 1\n    wait = 2\n")


def test_two_entries_for_one_file_do_not_make_it_stale():
    editor, files = changed("a\nb\n", "a\nb\n", EditTool)
    patch = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+A\n--- a/f\n+++ b/f\n@@ -2,0 +3 @@\n+c\n"
    assert "warning" not in done(editor, "patch", patch=patch)
    assert files["f"] == "A\nb\nc\n"


def test_past_the_limit_a_change_is_still_noticed(monkeypatch):
    monkeypatch.setattr(memory, "_MAX_SIZE", len(LONG) + 10)
    files = dict.fromkeys("fgh", LONG)
    editor = TextEditor(files)
    for path in files:
        done(editor, "view", path)
    assert list(editor._conversation.seen._texts) == ["h"]
    files["f"] = "h\n" + LONG
    refused(editor, "insert", code="stale", insert_line=20, insert_text="x")
    done(editor, "insert", "g", insert_line=20, insert_text="x")


@pytest.mark.parametrize("seed", range(12))
def test_an_insert_that_is_taken_is_after_the_line_that_the_model_saw_there(seed):
    """The model numbers each line as it last viewed it, and allows for its own inserts."""
    rng, lines = random.Random(seed), [f"line {n}." for n in range(60)]
    files = {"f": "\n".join(lines) + "\n"}
    editor, believed = TextEditor(files), dict(enumerate(lines, 1))
    done(editor, "view")
    for step in range(25):
        lines, at = files["f"].splitlines(), rng.randint(1, 50)
        action = rng.choice(["other", "view", "insert", "insert"])
        if action == "other":
            files["f"] = "\n".join([*lines[:at], f"other {step}.", *lines[at:]]) + "\n"
        elif action == "view":
            done(editor, "view", view_range=[at, at + 9])
            believed |= dict(enumerate(lines[at - 1 : at + 9], at))
        elif not run(editor, "insert", insert_line=at, insert_text=f"own {step}.").is_error:
            assert f"{believed[at]}\nown {step}.\n" in files["f"]
            believed = {n + (n > at): line for n, line in believed.items()}
            believed[at + 1] = f"own {step}."
