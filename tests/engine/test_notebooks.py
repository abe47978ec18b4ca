"""An edit that quotes a cell is made in that cell. `nbformat` writes and reads the notebooks."""

import difflib
import json

import pytest

from purepatch import PatchError, apply, apply_edit, apply_files

nbformat = pytest.importorskip("nbformat")

SOURCES = ['import os\nname = "tea"\nprint(name)', "", "total = 1", 'print("caf\u00e9\\n")\n']


def notebook(sources):
    cells = [nbformat.v4.new_code_cell(source, id=f"c{at}") for at, source in enumerate(sources)]
    cells[0].outputs = [nbformat.v4.new_output("stream", text="total = 1\nfetch(a)\n")]
    cells.append(nbformat.v4.new_markdown_cell("# Notes", id="notes"))
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells)) + "\n"


SAVED_AS = {
    "by Jupyter": lambda text: text,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "compact": lambda text: json.dumps(json.loads(text), separators=(",", ":")),
    "wide": lambda text: json.dumps(json.loads(text), indent=4),
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name = "tea"', 'name = "jam"\nsize = "\\tbig"'),
        ("os\nname", "os, re\n\nname"),
        ("total = 1", "total = 2\nprint(total)"),
        ("\nprint(name)", ""),
        ("import os", 'import os\nlines = [\n    "a\\n",\n]'),
        ('"caf\u00e9\\n"', '"th\u00e9\\n"'),
    ],
)
def test_the_notebook_is_as_if_its_own_program_had_saved_the_edit(saved, old, new):
    wanted = saved(notebook([source.replace(old, new) for source in SOURCES]))
    assert apply_edit(saved(notebook(SOURCES)), old, new) == wanted
    nbformat.validate(nbformat.reads(wanted.removeprefix("\ufeff"), 4))


@pytest.mark.parametrize(
    "patch",
    [
        'n.ipynb\n<<<<<<< SEARCH\nname = "tea"\n=======\nname = "jam"\n>>>>>>> REPLACE\n',
        '--- n.ipynb\n+++ n.ipynb\n@@ -1,2 +1,2 @@\n import os\n-name = "tea"\n+name = "jam"\n',
        '*** Begin Patch\n*** Update File: n.ipynb\n@@\n-name = "tea"\n+name = "jam"\n'
        "*** End Patch",
        json.dumps({"path": "n.ipynb", "old_str": '\\"tea\\"', "new_str": '\\"jam\\"'}),
    ],
    ids=["block", "diff", "v4a", "quoting the JSON"],
)
def test_in_every_format(patch):
    tree = {"n.ipynb": notebook(SOURCES)}
    report = apply_files(patch, tree)
    assert tree == {"n.ipynb": notebook([source.replace("tea", "jam") for source in SOURCES])}
    assert apply(report.diff, tree["n.ipynb"], reverse=True) == notebook(SOURCES)


def test_an_empty_cell_is_found_by_its_title():
    edited = apply_edit(notebook(SOURCES), "cell 2 [code]\n\n", "cell 2 [code]\nx = 1\n")
    assert edited == notebook([SOURCES[0], "x = 1", *SOURCES[2:]])


def test_a_diff_of_the_file_itself_is_taken_at_its_word():
    old, new = notebook(SOURCES), notebook(SOURCES[:2])[:-5] + "\n"
    diff = "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a", "a"))
    assert apply(diff, old) == new


def test_what_no_cell_has_is_edited_in_the_json():
    text = notebook(SOURCES)
    assert apply_edit(text, '"stdout"', '"stderr"') == text.replace("stdout", "stderr")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('"stdout"', '"std"err"', "breaks-syntax"),
        ("print", "show", "ambiguous"),
        ("# %% cell 3 [code]\ntotal = 1\n", "", "unsupported"),
        ("total = 7\nprint(7)", "total = 8", "no-match"),
        ("fetch(a)", "fetch(a, 1)", "no-match"),
        ("import os", "import os\\nimport re", "envelope"),
    ],
)
def test_refused(old, new, code):
    with pytest.raises(PatchError) as refusal:
        apply_edit(notebook(SOURCES), old, new)
    assert refusal.value.code == code


def test_an_output_is_edited_by_quoting_its_json():
    text = notebook(SOURCES)
    assert apply_edit(text, '"fetch(a)\\n"', '"x\\n"') == text.replace("fetch(a)", "x")


def test_new_text_may_continue_the_json():
    edited = apply_edit(notebook(SOURCES), "import os", 'import os\\n",\n    "import re')
    assert edited == notebook([source.replace("os", "os\nimport re") for source in SOURCES])


def test_a_notebook_of_version_3_stays_valid():
    old = nbformat.writes(nbformat.reads(notebook(SOURCES), 4), 3)
    assert apply_edit(old, "import os", "import re") == old.replace("import os", "import re")
    with pytest.raises(PatchError, match="valid JSON"):
        apply_edit(old, "import os", "import os\nimport re")


def test_the_version_may_stand_in_the_middle_as_kaggle_writes_it():
    def saved(sources):
        rest = json.loads(notebook(sources))
        return json.dumps({"metadata": {"about": "x" * 300}, "nbformat": 4, "cells": rest["cells"]})

    edited = apply_edit(saved(SOURCES), "import os", 'import os\nsep = "/"')
    assert edited == saved([source.replace("os", 'os\nsep = "/"') for source in SOURCES])


def test_a_notebook_is_written_over_only_by_json():
    def again(text):
        lines = "".join("+" + line for line in text.splitlines(True))
        return f"*** Begin Patch\n*** Delete File: n\n*** Add File: n\n{lines}*** End Patch\n"

    tree = {"n": notebook(SOURCES)}
    report = apply_files(again("# %% cell 1 [code]\nx = 1\n"), tree)
    assert report.files[0].error.code == "breaks-syntax" and tree == {"n": notebook(SOURCES)}
    assert apply_files(again(notebook(["x"])), tree).ok and tree == {"n": notebook(["x"])}


def test_an_insertion_with_no_context_counts_the_lines_of_the_cells():
    edited = apply("@@ -2,0 +3 @@\n+import re\n", notebook(SOURCES))
    assert edited == notebook([source.replace("os", "os\nimport re") for source in SOURCES])


def test_a_line_number_of_the_json_does_not_choose_between_cells():
    text = notebook(["a = 1\nx = 1", "b = 2\nx = 1"])
    line = text.split("\n").index('    "x = 1"') + 1
    with pytest.raises(PatchError) as refusal:
        apply(f"@@ -{line} +{line} @@\n-x = 1\n+x = 2\n", text)
    assert refusal.value.code == "ambiguous"


@pytest.mark.parametrize("word", ["source", "outputs", "cell_type"])
def test_a_word_that_no_cell_has_is_not_replaced_in_the_keys(word):
    with pytest.raises(PatchError, match="in no cell's source"):
        apply_edit(notebook(SOURCES), word, "other", replace_all=True)


@pytest.mark.parametrize("above", ["", "%matplotlib inline\n"])
@pytest.mark.parametrize(
    ("old", "new", "after"),
    [("tea", 'a \\"b\\"', 'x = "a \\"b\\"" + y'), ("+ y", '+ \\"y\\"', 'x = "tea" + "y"')],
)
def test_an_escaped_quote_is_the_codes_own_if_only_that_parses(above, old, new, after):
    cell = above + 'x = "tea" + y'
    text = notebook([cell]).replace("fetch(a)", "")
    assert apply_edit(text, old, new) == notebook([above + after]).replace("fetch(a)", "")


def test_a_cell_with_crlf_keeps_it():
    text = notebook(["a = 1\r\nb = 2"])
    assert apply_edit(text, "b = 2\n", "") == notebook(["a = 1"])
    assert apply_edit(text, "b = 2", "b = 2\nc = 3") == notebook(["a = 1\r\nb = 2\r\nc = 3"])
