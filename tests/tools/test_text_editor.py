import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from purepatch import PatchError
from purepatch._conversation import memory
from purepatch.tools import TextEditor
from tests.tools.calls import done, refused, run

TWENTY = "".join(f"line {n}\n" for n in range(1, 21))


def numbers(text):
    return [int(number) for number in re.findall(r"(?m)^ *(\d+)\t", text)]


@pytest.mark.parametrize(
    "content, shown",
    [
        ("a\n\tb\n", "     1\ta\n     2\t\tb"),
        ("\ufeffa\r\nb", "     1\ta\n     2\tb"),
        ("a\u2028b\n\n", "     1\ta\u2028b\n     2\t"),
        ("", "The file is empty."),
    ],
)
def test_view_numbers_the_lines(tree, content, shown):
    assert done(TextEditor(tree.holding({"f": content})), "view") == shown


@pytest.mark.parametrize(
    "view_range, lines",
    [([2, 4], [2, 3, 4]), ([19, -1], [19, 20]), ([20, 99], [20]), ([7, 7], [7])],
)
def test_view_of_a_range(view_range, lines):
    shown = done(TextEditor({"f": TWENTY}), "view", view_range=view_range)
    assert shown == "\n".join(f"{n:>6}\tline {n}" for n in lines)


def test_view_of_a_directory_goes_two_levels_deep_and_skips_hidden_names(tree):
    names = ["a", ".env", "src/b", "src/.cache/x", "src/deep/c", "src/deep/er/d"]
    editor = TextEditor(tree.holding(dict.fromkeys(names, "")))
    assert done(editor, "view", ".").split() == ["a", "src/", "src/b", "src/deep/"]
    assert done(editor, "view", "src/").split() == [
        "src/b",
        "src/deep/",
        "src/deep/c",
        "src/deep/er/",
    ]


def test_following_the_notices_shows_every_line_of_a_long_file():
    editor = TextEditor({"f": TWENTY * 50}, max_characters=1000)
    seen, view_range = [], [1, -1]
    while view_range:
        shown = done(editor, "view", view_range=view_range)
        assert len(shown) <= 1000
        seen += numbers(shown)
        notice = re.search(r"view_range (\[\d+, \d+\])", shown)
        view_range = notice and json.loads(notice[1])
    assert seen == list(range(1, 1001))


def test_a_long_listing_is_cut_after_the_first_level():
    files = {f"a/{n}": "" for n in range(1000)} | {"z": ""}
    shown = done(TextEditor(files, max_characters=500), "view", ".")
    assert len(shown) <= 500
    assert "\nz\n[Cut here" in shown


def test_an_edit_far_into_a_long_line_is_shown():
    editor = TextEditor({"f": "a\n" + "x" * 49_999 + ".old." + "y" * 49_999 + "\nb\n"})
    shown = done(editor, "str_replace", old_str="old", new_str="new")
    assert "x.new.y" in shown
    assert "cut: the line has 100,003 characters" in shown
    assert numbers(shown) == [1, 2, 3]


def test_bytes_that_are_not_text_are_escaped_explained_and_kept(tree):
    editor = TextEditor(tree.holding({"f": "caf\udce9 = 1\n\x1b[2J\n"}))
    assert done(editor, "view").startswith("     1\tcaf\\xe9 = 1\n     2\t\\x1b[2J\n[Escapes")
    assert "[Escapes" in refused(editor, "str_replace", old_str="caf\\xe9 = 1", new_str="x")
    done(editor, "str_replace", old_str="= 1", new_str="= 2")
    assert tree.files() == {"f": "caf\udce9 = 2\n\x1b[2J\n"}


@pytest.mark.parametrize("text", ["", "a", "\ta\r\nb\r\n", "\ufeff\u00e9\n\n", "+a\n@@\n...\n"])
def test_create_writes_the_text_as_given(tree, text):
    done(TextEditor(tree.root), "create", "a/b/f", file_text=text)
    assert tree.files() == {"a/b/f": text}


def test_create_replaces_content_only_with_overwrite(tree):
    root = tree.holding({"f": "old\n"})
    assert "str_replace" in refused(TextEditor(root), "create", file_text="new\n")
    assert tree.files() == {"f": "old\n"}
    editor = TextEditor(root, overwrite=True)
    done(editor, "create", file_text="new\n")
    assert tree.files() == {"f": "new\n"}
    done(editor, "undo_edit")
    assert tree.files() == {"f": "old\n"}


@pytest.mark.parametrize(
    "before, old, new, after",
    [
        ("all:\n\tcc a\n\tcc b\n", "cc b", "cc c", "all:\n\tcc a\n\tcc c\n"),
        ("\ufeffa\r\nb\r\nc", "a\nb", "a\nx\nb", "\ufeffa\r\nx\r\nb\r\nc"),
        ("if a:\n\tb\n\tc\n", "    b\n    c", "    b\n    d", "if a:\n\tb\n\td\n"),
        ("a\nb\n", "     2\tb", "     2\tc", "a\nc\n"),
        ("a\nb\nc\n", "b\n", None, "a\nc\n"),
        ("a\nb", "b\n", "c\n", "a\nc"),
        ("a\n", "a", r"\1 $&", "\\1 $&\n"),
        ("", "", "a\n", "a\n"),
    ],
    ids=["tabs", "crlf", "ladder", "gutter", "delete", "open-line", "literal", "empty-file"],
)
def test_str_replace(tree, before, old, new, after):
    done(TextEditor(tree.holding({"f": before})), "str_replace", old_str=old, new_str=new)
    assert tree.files() == {"f": after}


@pytest.mark.parametrize("old, how", [("line 10", ""), ("line 10 ", "trailing-whitespace")])
def test_a_success_shows_the_edit_and_four_lines_on_each_side(old, how):
    shown = done(TextEditor({"f": TWENTY}), "str_replace", old_str=old, new_str="a\nb")
    assert shown.startswith(f"Edited f (matched by {how}).\n" if how else "Edited f.\n")
    assert numbers(shown) == list(range(6, 16))
    assert "    10\ta\n    11\tb\n" in shown


@pytest.mark.parametrize("name", ["insert_text", "new_str"])
@pytest.mark.parametrize(
    "before, line, text, after",
    [
        ("a\nb\n", 0, "x", "x\na\nb\n"),
        ("a\nb\n", 1, "\tx\n", "a\n\tx\nb\n"),
        ("a\nb\n", 2, "x\n\n", "a\nb\nx\n\n"),
        ("a\nb\n", 1, "\n", "a\n\nb\n"),
        ("a\r\nb\r\n", 1, "x\ny", "a\r\nx\r\ny\r\nb\r\n"),
        ("\ufeffa\n", 0, "x", "\ufeffx\na\n"),
        ("a\r\nb", 2, "x\n", "a\r\nb\r\nx"),
        ("a", 1, "\n", "a\n\n"),
        ("", 0, "x", "x\n"),
    ],
)
def test_insert(name, before, line, text, after):
    files = {"f": before}
    done(TextEditor(files), "insert", insert_line=line, **{name: text})
    assert files == {"f": after}


def test_undo_takes_back_each_edit_of_a_file_in_turn(tree):
    editor = TextEditor(tree.root)
    done(editor, "create", file_text="a\r\n")
    done(editor, "insert", insert_line=1, new_str="b")
    done(editor, "create", "g", file_text="g")
    done(editor, "str_replace", old_str="a", new_str="c")
    refused(editor, "str_replace", old_str="absent", new_str="d")
    for left in ({"f": "a\r\nb\r\n"}, {"f": "a\r\n"}, {}):
        done(editor, "undo_edit", "./f")
        assert tree.files() == left | {"g": "g"}
    assert "no edit of this file to undo" in refused(editor, "undo_edit")


def test_undo_never_loses_a_change_made_by_someone_else(tree):
    editor = TextEditor(tree.holding({"f": "a\n"}))
    done(editor, "str_replace", old_str="a", new_str="b")
    tree.holding({"f": "b\nc\n"})
    assert "has changed since" in refused(editor, "undo_edit")
    assert tree.files() == {"f": "b\nc\n"}


def test_undo_forgets_the_oldest_edits_past_its_limit(monkeypatch):
    monkeypatch.setattr(memory, "_MAX_SIZE", 45)
    files = {"f": "12345678 a"}
    editor = TextEditor(files)
    for old, new in ("ab", "bc", "cd"):
        done(editor, "str_replace", old_str=old, new_str=new)
    assert [run(editor, "undo_edit").is_error for _ in range(3)] == [False, False, True]
    assert files == {"f": "12345678 b"}


def test_an_edit_and_its_undoing_keep_the_mode_the_link_and_the_encoding(disk):
    script = disk.root / "script"
    script.write_bytes("\u00e9\r\n".encode("utf-16"))
    script.chmod(0o750)
    (disk.root / "f").symlink_to("script")
    editor = TextEditor(disk.root, encoding="utf-16")
    done(editor, "insert", insert_line=1, insert_text="\u00fc")
    assert script.read_bytes() == "\u00e9\r\n\u00fc\r\n".encode("utf-16")
    done(editor, "undo_edit")
    assert script.read_bytes() == "\u00e9\r\n".encode("utf-16")
    assert script.stat().st_mode & 0o777 == 0o750
    assert (disk.root / "f").is_symlink()


@pytest.mark.parametrize(
    "command, arguments, why",
    [
        ("remove", {}, "command must be one of view, create, str_replace, insert, undo_edit"),
        ("view", {"path": None}, "path is missing"),
        ("view", {"path": "src/ap.py"}, "no such file; did you mean src/app.py?"),
        ("view", {"path": "image"}, "binary file"),
        ("view", {"path": "src", "view_range": [1, 2]}, "view_range is for files"),
        ("view", {"view_range": [21, 22]}, "the last line is 20"),
        ("view", {"view_range": [3, 2]}, "two whole numbers"),
        ("view", {"view_range": [0, 2]}, "two whole numbers"),
        ("view", {"view_range": "1-2"}, "two whole numbers"),
        ("create", {"path": "new"}, "file_text is missing"),
        ("create", {"path": "new/", "file_text": ""}, "name a file"),
        ("create", {"path": "src", "file_text": "x"}, "it is a directory"),
        ("create", {"path": "f/new", "file_text": "x"}, "f is a file"),
        ("create", {"path": "new", "file_text": "\udce9"}, "surrogate"),
        ("str_replace", {"old_str": "line 2", "new_str": "x"}, "at lines 2, 20"),
        ("str_replace", {"old_str": "lime 17", "new_str": "x"}, "closest match: line 17"),
        ("str_replace", {"old_str": "", "new_str": "x"}, "old_str is empty"),
        ("str_replace", {"old_str": "line 3", "new_str": "line 3"}, "the same"),
        ("str_replace", {"old_str": "line 3", "new_txt": "x"}, "'new_txt' is not supported"),
        ("str_replace", {"path": "src", "old_str": "a"}, "it is a directory"),
        ("str_replace", {"old_str": "line 3", "new_str": "", "file_text": "x"}, "use file_text"),
        ("str_replace", {"old_str": "line", "replace_all": True, "view_range": [1, 2]}, "view_r"),
        ("create", {"path": "new", "file_text": "", "new_str": "x"}, "not use new_str"),
        ("insert", {"insert_line": 1, "old_str": "line 7", "new_str": "x"}, "not use old_str"),
        ("insert", {"insert_line": 21, "insert_text": "x"}, "to 20, the last line"),
        ("insert", {"insert_line": -1, "insert_text": "x"}, "0 or more"),
        ("insert", {"insert_line": True, "insert_text": "x"}, "a whole number"),
        ("insert", {"insert_line": 1}, "needs insert_text"),
        ("insert", {"insert_line": 1, "insert_text": "x", "new_str": "y"}, "differ"),
    ],
)
def test_a_bad_call_is_explained_and_changes_nothing(tree, command, arguments, why):
    files = {"f": TWENTY, "src/app.py": "", "image": "GIF89a\0\1"}
    assert why in refused(TextEditor(tree.holding(files)), command, **arguments)
    assert tree.files() == files


@pytest.mark.parametrize("tool_input", [None, "view", 3, [], {}, object()], ids=type)
def test_input_that_is_no_call_is_an_error(tool_input):
    assert TextEditor({}).run(tool_input).is_error


def test_no_mixture_of_arguments_raises_and_undo_restores_the_start(tree):
    start = {"f": "a\r\n\tb\r\n\r\na", "d/e": "\ufeff", "g": ""}
    editor = TextEditor(tree.holding(start), max_characters=500, overwrite=True)
    texts = ["", "a", "b\n", " b ", "\n", "\r", "\0", "\ud800", "...\n", "\ufeff", "\x1b" * 900]
    paths = ["f", "f", "f", "g", "d/e", "new", "d", "", ".", "f/x", "\0", "x" * 300]
    values = {
        "command": ["view", "create", "str_replace", "str_replace", "insert", "undo_edit"],
        "path": paths,
        "insert_line": [0, 1, 2, 4, -1, 10**30],
        "view_range": [[1, -1], [2, 10**30], [], [1], ["1", "2"], [1.5, None]],
        **dict.fromkeys(["file_text", "old_str", "new_str", "insert_text"], texts),
    }
    junk = [None, None, None, 1.5, {}, [[]]]
    rng, edits = random.Random(6), 0
    for _ in range(2200):
        call = {key: rng.choice(junk if rng.random() < 0.15 else values[key]) for key in values}
        before = tree.files()
        result = editor.run(call)
        assert 0 < len(result.text.encode().decode()) <= 500, call
        assert not result.is_error or tree.files() == before, call
        edits += tree.files() != before
    assert edits > 100
    for path in ("f", "g", "d/e", "new"):
        while not run(editor, "undo_edit", path).is_error:
            pass
    assert tree.files() == start


@pytest.mark.parametrize("command", ["view", "create", "str_replace", "insert"])
@pytest.mark.parametrize("path", ["../beside", "{parent}/beside", "link", "up/beside", ".git/HEAD"])
def test_nothing_outside_the_root_is_read_or_written(disk, command, path):
    beside = disk.root.parent / "beside"
    beside.write_text("private\n")
    (disk.root / "link").symlink_to(beside)
    (disk.root / "up").symlink_to("..")
    editor = TextEditor(disk.holding({".git/HEAD": "private\n"}), overwrite=True)
    arguments = {"file_text": "x", "old_str": "private", "new_str": "x", "insert_line": 0}
    why = refused(editor, command, path.format(parent=beside.parent), **arguments)
    assert "root" in why or ".git" in why
    assert beside.read_text() == (disk.root / ".git/HEAD").read_text() == "private\n"


def test_absolute_paths_inside_the_root_work_from_any_directory(disk, monkeypatch):
    monkeypatch.chdir(disk.holding({"f": "a\n"}))
    editor = TextEditor(".")
    monkeypatch.chdir("..")
    done(editor, "create", str(disk.root / "a/g"), file_text="g")
    done(editor, "str_replace", str(disk.root / "f"), old_str="a", new_str="b")
    assert done(editor, "view", str(disk.root)) == "a/\na/g\nf"
    assert disk.files() == {"f": "b\n", "a/g": "g"}


def test_editors_in_several_threads_lose_no_edit(tree):
    root = tree.holding({"f": TWENTY})

    def edit(n):
        editor = TextEditor(root, check=lambda *_: time.sleep(0.002))  # between read and write
        done(editor, "str_replace", old_str=f"line {n}\n", new_str=f"LINE {n}\n")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(edit, range(1, 21)))
    assert tree.files() == {"f": TWENTY.upper()}


@pytest.mark.parametrize(
    "settings, why",
    [
        ({"root": __file__}, "is not a directory"),
        ({"root": {}, "encoding": "utf-9"}, "not a text encoding"),
        ({"root": {}, "max_characters": 10}, "500 or more"),
    ],
)
def test_bad_settings_are_raised_to_the_builder_at_once(settings, why):
    with pytest.raises(PatchError, match=why):
        TextEditor(**settings)


def test_without_a_limit_nothing_is_cut():
    text = "x" * 30_000 + "\n" + TWENTY * 500
    shown = done(TextEditor({"f": text}, max_characters=None), "view")
    assert re.sub(r"(?m)^ *\d+\t", "", shown) + "\n" == text


def test_undoing_a_create_removes_only_the_directories_that_it_made(disk):
    (disk.root / "mine/empty").mkdir(parents=True)
    editor = TextEditor(disk.root)
    done(editor, "create", "mine/empty/new/f", file_text="a")
    done(editor, "undo_edit", "mine/empty/new/f")
    assert sorted(disk.root.rglob("*")) == [disk.root / "mine", disk.root / "mine/empty"]


def test_other_vendors_arguments_are_honoured():
    files = {"a/f": "x\nx\n"}
    editor = TextEditor(files)
    edit = {"command": "str_replace", "file_path": "a/f", "old_string": "x", "new_string": "y"}
    assert editor.run(edit | {"expected_replacements": 3}).is_error
    assert editor.run(edit | {"expected_replacements": 2}).report.replacements == 2
    assert files == {"a/f": "y\ny\n"}


def test_a_notebook_is_viewed_and_edited_as_its_cells(tree):
    def notebook(line):
        cell = {"cell_type": "code", "metadata": {}, "outputs": [{"text": "an output"}]}
        cells = [cell | {"source": ["import os"]}, cell | {"source": ['a = "1"\n', line]}]
        return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1) + "\n"

    editor, name = TextEditor(tree.holding({"n.ipynb": notebook("b = 2")})), "n.ipynb"
    shown = done(editor, "view", name)
    assert '     4\ta = "1"\n     5\tb = 2' in shown
    assert "an output" not in shown
    assert done(editor, "view", name, view_range=[5, 5]) == "     5\tb = 2"
    edited = done(editor, "str_replace", name, old_str='"1"\nb = 2', new_str='"1"\nb = 3')
    assert edited.endswith("     5\tb = 3")
    assert "str_replace" in refused(editor, "insert", name, insert_line=4, insert_text="c = 1")
    assert tree.files() == {name: notebook("b = 3")}
    done(editor, "undo_edit", name)
    assert tree.files() == {name: notebook("b = 2")}


@pytest.mark.parametrize("new", ["+a = 1\n+b = 2", "```\na = 1\n```", "a = '\x08'"])
def test_a_refusal_does_not_ask_for_a_diff_which_the_tool_cannot_take(new):
    editor = TextEditor({"f": TWENTY})
    result = run(editor, "str_replace", old_str="line 3", new_str=new)
    assert (result.code, result.report.ok) == ("envelope", False)
    assert "send a diff" not in result.text
    assert "another tool" in result.text
