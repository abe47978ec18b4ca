import warnings

import pytest

from purepatch import apply_files
from purepatch.tools import PatchEditor, TextEditor, check_syntax


@pytest.mark.parametrize(
    "path, old, new, why",
    [
        ("a.py", "", "a = 1\nb = (\n", "at line 2 of the edited file\n     2 | b = ("),
        ("a.pyi", "", "def f():\npass\n", "indented block"),
        ("a.py", "", "def f():\n    pass\nreturn 1\n", "'return' outside function"),
        ("a.py", "\ufeffa = 1\r\n", "\ufeffa = \r\n", "valid Python"),
        ("a.py", "# coding: latin-1\na = '\udce9'\n", "# coding: latin-1\na = '\udce9\n", "line 2"),
        ("a.py", "", "a = 1\0\n", "null bytes"),
        ("a.py", "", "(" * 1000 + ")" * 1000, "nested"),
        (
            "A.JSON",
            "\ufeff{}",
            '{\n"a": 1 "b": 2}',
            "valid JSON: Expecting ',' delimiter, at line 2",
        ),
        ("a.json", "[1]", "[NaN]", "NaN is not a JSON value"),
        ("a.json", "[1]", "", "valid JSON"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_it_objects_when_a_file_parsed_and_no_longer_does(path, old, new, why):
    assert why in check_syntax(path, old, new)


@pytest.mark.parametrize(
    "path, old, new",
    [
        ("a.py", "a = 1\n", "a = 2"),
        ("a.py", "print 1\n", "print 2\n"),
        ("a.py", "a = (\n", "a = ()\n"),
        ("a.py", None, "a = (\n"),
        ("a.py", "a = 1\n", None),
        ("a.py", "", "raise SystemExit\n"),
        ("a.json", "{} // a comment", "{"),
        ("a.json", "1", "1" * 5000),
        ("a.txt", "{}", "{"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_it_objects_to_nothing_else(path, old, new):
    assert check_syntax(path, old, new) is None


@pytest.mark.parametrize("action", ["error", "always"])
def test_a_warning_is_neither_an_objection_nor_shown(action):
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter(action)
        assert check_syntax("a.py", "", "a = '\\d' is 1\n") is None
    assert not shown


def test_one_objection_vetoes_every_file(tree):
    files = {"a.py": "a = 1\n", "b.json": "[1]\n"}
    patch = (
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"
        "--- a/b.json\n+++ b/b.json\n@@ -1 +1 @@\n-[1]\n+[2\n"
    )
    report = apply_files(patch, tree.holding(files), check=check_syntax)
    assert [file.action for file in report.files] == ["skipped", "failed"]
    assert "no longer be valid JSON" in str(report)
    assert tree.files() == files


@pytest.mark.parametrize(
    "call, seen",
    [
        ({"command": "create", "path": "g", "file_text": "b"}, [("g", None, "b")]),
        ({"command": "str_replace", "old_str": "a", "new_str": "b"}, [("f", "a\n", "b\n")]),
        ({"command": "insert", "insert_line": 0, "insert_text": "b"}, [("f", "a\n", "b\na\n")]),
        ({"type": "create_file", "path": "g", "diff": "+b"}, [("g", None, "b\n")]),
        ({"type": "update_file", "diff": "-a\n+b"}, [("f", "a\n", "b\n")]),
        ({"type": "update_file", "move_to": "g"}, [("f", "a\n", None), ("g", "a\n", "a\n")]),
        ({"type": "delete_file"}, [("f", "a\n", None)]),
    ],
)
def test_each_handler_asks_the_check_before_it_writes(tree, call, seen):
    root, asked, call = tree.holding({"f": "a\n"}), [], {"path": "f"} | call

    def check(*change):
        asked.append(change)
        return "not today"

    if "command" in call:
        result = TextEditor(root, check=check).run(call)
        failed, text = result.is_error, result.text
    else:
        item = PatchEditor(root, check=check).run({"call_id": "1", "operation": call})
        failed, text = item["status"] == "failed", item["output"]
    assert failed
    assert "not today" in text
    assert asked == seen
    assert tree.files() == {"f": "a\n"}


def test_a_fault_in_the_check_reaches_the_builder_and_nothing_is_written(tree):
    editor = TextEditor(tree.root, check=lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        editor.run({"command": "create", "path": "f", "file_text": "a"})
    assert tree.files() == {}
