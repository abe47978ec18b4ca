"""Input that has a tempting reading with the wrong bytes. Each is read as meant, or refused."""

import pytest

from purepatch import PatchError, apply, apply_edit, apply_files


def block(search, replace, above=""):
    return f"{above}\n<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"


def v4a(chunks, header="Update File: f"):
    return f"*** Begin Patch\n*** {header}\n{chunks}*** End Patch\n"


def fenced(diff):
    return f"```diff\n{diff}```\n"


CLASSES = "class A:\n  def run():\n    a\n    b\nclass B:\n  def run():\n    b\n"
EDIT = "@@ -1 +1 @@\n-a\n+b\n"

# The patch, the text, and the result.
APPLIED = {
    "sentence as context": (
        fenced("@@ ... @@\n-old\n+new\n\nSome text here.\n-gone\n tail\n"),
        "old\n\nSome text here.\ngone\ntail\n",
        "new\n\nSome text here.\ntail\n",
    ),
    "low counts met at a bare line": (
        "@@ -1,2 +1,2 @@\n f:\n-  a: 1\n+  a: 9\ng:\n-  c: 3\n",
        "f:\n  a: 1\ng:\n  c: 3\n",
        "f:\n  a: 9\ng:\n",
    ),
    "list and fence after a diff": (fenced(EDIT) + "- Run:\n```\npytest\n```\n", "a\n", "b\n"),
    "table after a diff": (EDIT + "\nSo:\n\n+----+\n", "a\n", "b\n"),
    "ruby before a block": ("```ruby\n@@count = 0\n```\n" + block("a\n", "b\n"), "a\n", "b\n"),
    "prose after bare chunks": ("*** f\n@@\n-a\n+b\n\nThat fixes it.\n", "a\n", "b\n"),
    "new blank line without its plus": ("@@ -0,0 +1,3 @@\n+a\n\n+b\n", "", "a\n\nb\n"),
    "twin of the line behind a BOM": (EDIT, "\ufeffa\nc\na\n", "\ufeffb\nc\na\n"),
    "numbered chunk": (v4a("@@ -3,1 +3,1 @@\n-a\n+x\n"), "a\nb\na\n", "a\nb\nx\n"),
    "numbered insertion": (v4a("@@ -1,0 +2,1 @@\n+x\n"), "a\r\nb\r\n", "a\r\nx\r\nb\r\n"),
    "anchor over numbers": (v4a("@@ -2 +2 @@ g\n-r\n+s\n"), "f\nr\ng\nr\n", "f\nr\ng\ns\n"),
    "sentence as last context": (
        "*** f\n@@\n-a\n+b\n\nThe end.\n",
        "a\na\n\nThe end.\n",
        "a\nb\n\nThe end.\n",
    ),
    "signature in a fence": (fenced(f"{EDIT}-- \n2.43.0\n\n"), "a\n", "b\n"),
    "end of a heredoc": ("patch <<'EOF'\n@@ -1 +1,2 @@\n-a\n+b\nEOF\n", "a\n", "b\n"),
    "dedented list item": (block("- b\n", "- a\n  b\n"), "s:\n  - b\n", "s:\n  - a\n    b\n"),
    "line without its comma": (block("  v: 1\n", "  v: 2\n"), "  v: 1,\n", "  v: 2,\n"),
    "diff header in an envelope": (v4a(f"--- a/f\n+++ b/f\n{EDIT}"), "a\n", "b\n"),
    "anchor said twice": (
        v4a("@@ def f():\n-a\n+A\n@@ def f():\n-b\n+B\n"),
        "def f():\na\nb\ndef f():\nc\n",
        "def f():\nA\nB\ndef f():\nc\n",
    ),
    "gutter without a space": (
        block("1|f:\n2|    c\n", "1|f:\n2|    c\n3|        y\n"),
        "f:\n    c\n",
        "f:\n    c\n        y\n",
    ),
    "first line without its indent": (
        block("a\n    b\n", "A\n    b\n    c\n"),
        "    a\n    b\n",
        "    A\n    b\n    c\n",
    ),
    "dedented line that opens a block": (
        block("a\n", "if x:\n    a\n"),
        "    a\n",
        "    if x:\n        a\n",
    ),
    "line with a new comment": (
        block("  x = 1\n", "  x = 2\n"),
        "  x = 1  # n\n",
        "  x = 2  # n\n",
    ),
    "ordinary comment": (
        block("f(c)\n", "# Other options\ng(c)\n"),
        "f(c)\n",
        "# Other options\ng(c)\n",
    ),
}

# The patch, the text, and part of the message.
REFUSED = {
    "elided hunk": (fenced("@@ -1 +1 @@\n-a\n+A\n...\n-c\n"), "a\nb\nc\n", "not in the file"),
    "lost plus": ("@@ -1 +1,2 @@\n-a\n+One line.\nAnother line here.\n", "a\n", "counts take in"),
    "list of pluses": ("@@\n-a\n+b\n\n+ Faster\n+ Simpler\n", "a\nc\n", "cannot tell"),
    "longer number": (block("t = 10\n", "t = 20\n"), "t = 10.5\n", "not in the file"),
    "longer name": (block("import os\n", "import re\n"), "import os.path\n", "not in the file"),
    "longer line": (block("  return x\n", "  return y\n"), "  return x + 1\n", "not in the file"),
    "line split in two": (block("f()\n", "f()\ng()\n"), "f(), h()\n", "not in the file"),
    "misspelled markers": (
        block("a\n", "A\n") + "<<<<<<< ORIGINAL\nc\n=======\nC\n>>>>>>> UPDATED\n",
        "a\nc\n",
        "send all edits whole",
    ),
    "cut in a marker": (block("a\n", "A\n") + "<<<<<<< SEA", "a\n", "send all edits whole"),
    "after the envelope": (v4a("-a\n+A\n") + "-c\n+C\n", "a\nc\n", "send all edits whole"),
    "open tilde fence": ("~~~diff\n@@\n-a\n+b = ma", "a\n", "cut off"),
    "anchor as context": (v4a("@@ f\n f\n-a\n+b\n"), "f\na\nf\na\n", "2 places"),
    "anchor of two classes": (
        v4a("@@   def run():\n-    a\n+    A\n@@   def run():\n-    b\n+    B\n"),
        CLASSES,
        "2 places",
    ),
    "missing locating chunk": (v4a("@@\n nope\n@@\n-x\n+y\n"), "x\nx\n", "not in the file"),
    "anchor without lines": (v4a("@@\n-a\n+b\n@@ def g():\n"), "a\n", "no lines"),
    "insertion sent again": (v4a("@@ f\n+z = 0\n"), "f\nz = 0\n", "already applied"),
    "new file sent again": ("@@ -0,0 +1,2 @@\n+a\n+b\n", "a\nb\n", "already applied"),
    "gutter without a number": (block("1 | a\n", "1 | a\n  | b\n"), "a\n", "not in the file"),
    "key of a table": (block("1: 'x',\n", "1: 'y',\n"), "[\n'x',\n]\n", "not in the file"),
    "twins, one behind a BOM": (block("a\n", "b\n"), "\ufeffa\nc\na\n", "2 places"),
    "underline as divider": (
        "<<<<<<< SEARCH\nTitle\n=====\ntext\n>>>>>>> REPLACE\n",
        "Title\n=====\ntext\n",
        "no '=======' line",
    ),
    "hint in the new text": (block("a\n", ":start_line:1\n-------\nb\n"), "a\n", "belongs after"),
    "placeholder": (block("a\nb\n", "# existing logic stays here\n"), "a\nb\n", "placeholder"),
    "placeholder after pass": (
        block("a\nb\n", "pass  # rest unchanged\n"),
        "a\nb\n",
        "placeholder",
    ),
    "cut in a header": (f"{EDIT}--- a/g", "a\n", "cut off"),
    "vote": (f"{EDIT}\n+1 from me\n", "a\nz\n", "cannot tell"),
    "saved with CR": (EDIT.replace("\n", "\r"), "a\n", "CR alone"),
}


@pytest.mark.parametrize("name", APPLIED)
def test_applied_as_meant(name):
    patch, text, result = APPLIED[name]
    assert apply(patch, text) == result


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    patch, text, message = REFUSED[name]
    with pytest.raises(PatchError, match=message):
        apply(patch, text)


@pytest.mark.parametrize(
    "prose", ["\n- It is friendlier.\n", "- item\n", "---\n", "-- \n2.39.5\n", "\nThanks.\n-Jo\n"]
)
def test_prose_is_not_written_in_reverse(prose):
    assert apply(EDIT + prose, "b\n", reverse=True) == "a\n"


def test_in_reverse_only_counts_tell_a_list_from_a_hunk():
    with pytest.raises(PatchError, match="may be prose"):
        apply("@@ ... @@\n-a\n+b\n\n- It is friendlier.\n", "b\n", reverse=True)


def test_a_new_file_cannot_be_named_as_a_directory():
    assert "slash" in str(apply_files("--- /dev/null\n+++ b/d/\n@@ -0,0 +1 @@\n+x\n", {}))


def test_a_removal_without_context_cannot_be_undone():
    with pytest.raises(PatchError, match="quotes no existing text"):
        apply(v4a("@@\n-b\n"), "a\nc\n", reverse=True)


def test_a_bom_is_reported_as_a_rung_and_stays_out_of_the_diff():
    report = apply_files(f"--- a/f\n+++ b/f\n{EDIT}", {"f": "\ufeffa\nc\n"})
    assert report.files[0].hunks[0].strategy == "line-endings"
    assert apply(report.diff, "\ufeffb\nc\n", reverse=True) == "\ufeffa\nc\n"


@pytest.mark.parametrize(
    ("above", "edited"),
    [
        ("**b.py**:", "b.py"),
        ("File: b.py (modified)", "b.py"),
        ("[b.py](b.py)", "b.py"),
        ("<file>b.py</file>", "b.py"),
        ("b.py\nThis renames it.", "b.py"),
        ("Now use `os.path` here, e.g. as Node.js does:", "a.py"),
        ("And again in a.py:", "a.py"),
        ("a.py\nThis makes it agree with b.py.", "a.py"),
        ("Next, update `Config.load` and `self.cfg`:", "a.py"),
    ],
)
def test_the_line_above_a_block_may_name_another_file(above, edited):
    tree = {"a.py": "x\n", "b.py": "x\n"}
    assert apply_files(block("x\n", "x\ny\n", "a.py") + block("x\n", "z\n", above), tree).ok
    assert [path for path in tree if "z" in tree[path]] == [edited]


@pytest.mark.parametrize(
    "above",
    [
        "Then edit `b.py` as follows:",
        "In **b.py**:",
        "## Changes to b.py",
        "Next, update `b.py`.\n",
        "\u6539b.py\uff1a",
    ],
)
def test_a_block_goes_to_the_file_that_a_sentence_introduces_if_it_fits_only_that(above):
    tree = {"a.py": "w\n", "b.py": "x\n"}
    report = apply_files(block("w\n", "y\n", "a.py") + block("x\n", "z\n", above), tree)
    assert tree == {"a.py": "y\n", "b.py": "z\n"} and report.repairs == ["file-from-prose"]


@pytest.mark.parametrize(
    "above", ["The same goes for b.py, of course.", "Add it, like in b.py:", "Add it to `b.py`:"]
)
def test_a_block_that_fits_two_files_in_doubt_is_refused(above):
    patch = block("w\n", "y\n", "a.py") + block("x\n", "z\n", above)
    report = apply_files(patch, {"a.py": "w\nx\n", "b.py": "x\n"})
    assert not report.ok and "name alone" in str(report)


def test_the_tree_settles_which_file_a_sentence_means():
    tree = {"main.py": "x\n", "config.json": "{}\n"}
    patch = block("x\n", "z\n", "Since config.json may be missing, main.py should check:")
    assert apply(patch, "x\n") == "z\n"
    assert apply_files(patch, tree).ok and tree["main.py"] == "z\n"


def test_a_hunk_under_another_files_name_goes_to_that_file():
    tree = {"a.py": "a\na\n", "b.py": "a\n"}
    patch = fenced(f"--- a/a.py\n+++ b/a.py\n{EDIT}") + "b.py\n" + fenced(EDIT)
    assert apply_files(patch, tree).ok
    assert tree == {"a.py": "b\na\n", "b.py": "b\n"}


@pytest.mark.parametrize(
    ("patch", "after"),
    [
        (block("", "b\n", "Create `n.py`, which wraps `os.path`:"), {"n.py": "b\n"}),
        (block("", "b\n", "### n.py\n\nA loader for settings.yaml:"), {"n.py": "b\n"}),
        (block("", "b\n", "Create `app/[id]/+page.tsx`:"), {"app/[id]/+page.tsx": "b\n"}),
        (block("", "b\n", "Create a Dockerfile that runs it:"), {"Dockerfile": "b\n"}),
        (block("", "b\n", "n.py\n```python3.11") + "```\n", {"n.py": "b\n"}),
        ("--- /dev/null\n+++ b/n.py\n@@\n+a\n\n+b\n", {"n.py": "a\n\nb\n"}),
        ("--- /dev/null\n+++ b/n.py (new file)\n@@ -0,0 +1 @@\n+b\n", {"n.py": "b\n"}),
        (v4a("+b\n", "Add File: `n.py`"), {"n.py": "b\n"}),
        (v4a("+b\n", "Add File: n.py ***"), {"n.py": "b\n"}),
        (
            "cd d\napply_patch <<'EOF'\n" + v4a("+b\n", "Add File: n.py") + "EOF\n",
            {"d/n.py": "b\n"},
        ),
    ],
)
def test_a_new_files_name(patch, after):
    tree = {}
    assert apply_files(patch, tree).ok
    assert tree == after


def test_dev_null_with_a_prefix_deletes():
    tree = {"f": "a\n"}
    assert apply_files("--- a/f\n+++ b/dev/null\n@@ -1 +0,0 @@\n-a\n", tree).ok
    assert tree == {}


@pytest.mark.parametrize(
    ("text", "search", "replace", "option", "result"),
    [
        ("f()\n  f()\n", "f()\n", "g()\n", "replace_all", "g()\n  g()\n"),
        ("f()\r\n  f()\r\n", "f()\n", "g()\n", "replace_all", "g()\r\n  g()\r\n"),
        ("a(x);\nb(x);", "(x);\n", "(y);\n", "replace_all", "a(y);\nb(y);"),
        ("a(x);\nb(x);\n", "(x);\n", "(y);\n", "replace_all", "a(y);\nb(y);\n"),
        ("x \ny\n  x\n  y\n", "x\ny", "z", "replace_all", "z\n  z\n"),
        ("f:\n    a = 1\n", "a = 1\n", "a = 1\n    z\n", "", "f:\n    a = 1\n    z\n"),
        ("f:\n    a\n", "a", "if x:\n    b\na", "", "f:\n    if x:\n        b\n    a\n"),
        ("f:\n  a:\n", "a:", "b:\n  - c", "", "f:\n  b:\n  - c\n"),
        ("f(a,\n  b)\n", "a,\n  b", "a, b", "", "f(a, b)\n"),
        ("a\n\n\nb\n", "\n\n\n", "\n\n", "", "a\n\nb\n"),
        ("a = 1\r\nb = 2\r\n", r"^b = .*$", "b = 5", "regex", "a = 1\r\nb = 5\r\n"),
        ("\ufeffa = 1\n", r".*= \d$", "a = 5", "regex", "\ufeffa = 5\n"),
    ],
)
def test_str_replace(text, search, replace, option, result):
    assert apply_edit(text, search, replace, **({option: True} if option else {})) == result


def test_a_pattern_with_clashing_flags():
    with pytest.raises(PatchError, match="not a regular expression"):
        apply_edit("a\n", "(?u)(?a)a", "x", regex=True)
