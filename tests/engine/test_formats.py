"""Each format, as its owners and as models write it."""

import pytest

from purepatch import HunkApplyError, ParseError, apply, apply_files, detect_format

SOURCE = "def one():\n    return 1\n\ndef two():\n    return 2\n"
WANTED = SOURCE.replace("return 2", "return 22")
HEAD = "--- a/f.py\n+++ b/f.py\n"
CHANGE = " def two():\n-    return 2\n+    return 22\n"
BLOCK = "<<<<<<< SEARCH\n    return 2\n=======\n    return 22\n>>>>>>> REPLACE\n"


def envelope(body, header="*** Update File: f.py\n"):
    return f"*** Begin Patch\n{header}{body}*** End Patch\n"


def block(search, replace):
    return f"<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"


SPELLINGS = {
    "unified": {
        "clean": f"{HEAD}@@ -4,2 +4,2 @@\n{CHANGE}",
        "counts too high": f"{HEAD}@@ -4,9 +4,7 @@\n{CHANGE}",
        "counts too low": f"{HEAD}@@ -4,1 +4,1 @@\n{CHANGE}",
        "wrong line": f"{HEAD}@@ -400,2 +400,2 @@\n{CHANGE}",
        "dots": f"{HEAD}@@ ... @@\n{CHANGE}",
        "bare @@": f"{HEAD}@@\n{CHANGE}",
        "blank without its space": f"{HEAD}@@ -2,4 +2,4 @@\n     return 1\n\n{CHANGE}",
        "idle hunk": f"{HEAD}@@ -1 +1 @@\n def one():\n@@ -4,2 +4,2 @@\n{CHANGE}",
        "no prefixes": f"--- f.py\n+++ f.py\n@@ -4,2 +4,2 @@\n{CHANGE}",
        "git": f"diff --git a/f.py b/f.py\nindex 1a..2b 100644\n{HEAD}@@ -4,2 +4,2 @@\n{CHANGE}",
    },
    "search-replace": {
        "aider": f"f.py\n{BLOCK}",
        "decorated name": f"**`f.py`**\n{BLOCK}",
        "five symbols": "f.py\n<<<<< SEARCH\n    return 2\n=====\n    return 22\n>>>>> REPLACE\n",
        "cline": "f.py\n" + BLOCK.replace("<", "-").replace(">", "+"),
        "roo": "f.py\n" + block(":start_line:5\n-------\n    return 2\n", "    return 22\n"),
        "elision": "f.py\n"
        + block("def one():\n...\n    return 2\n", "def one():\n...\n    return 22\n"),
    },
    "v4a": {
        "context": envelope(f"@@\n{CHANGE}"),
        "no @@": envelope(CHANGE),
        "anchor": envelope("@@ def two():\n-    return 2\n+    return 22\n"),
        "end of file": envelope(f"@@\n{CHANGE}*** End of File\n"),
        "heredoc": f"apply_patch <<'EOF'\n{envelope(CHANGE)}EOF\n",
        "single file": f"*** f.py\n@@\n{CHANGE}",
    },
}
WRAPPINGS = {
    "bare": lambda patch: patch,
    "no final newline": lambda patch: patch[:-1],
    "chat": lambda patch: f"Here you go:\n\n```\n{patch}```\n\n- It now returns 22.\n",
    "saved on Windows": lambda patch: "\ufeff" + patch.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize(("format", "name"), [(f, n) for f in SPELLINGS for n in SPELLINGS[f]])
def test_every_spelling_gives_the_same_edit(format, name, wrapping):
    patch = WRAPPINGS[wrapping](SPELLINGS[format][name])
    if name == "counts too high" and wrapping != "chat":
        with pytest.raises(ParseError, match="cut off"):
            apply(patch, SOURCE)
        return
    tree = {"f.py": SOURCE}
    assert detect_format(patch) == apply_files(patch, tree).format == format
    assert apply(patch, SOURCE) == tree["f.py"] == WANTED


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("", "no edit found"),
        ("I could not find the bug.\n", "no edit found"),
        (f"{HEAD}@@ -1 +1 @@\n def one():\n", "changes nothing"),
        (f"{HEAD}@@ -4,2 +4,3 @@\n def two():\n-    return 2\n+    ret", "cut off"),
        (f"```diff\n{HEAD}@@ ... @@\n{CHANGE}", "cut off"),
        (BLOCK.partition(">")[0], "cut off"),
        (envelope(CHANGE).removesuffix("*** End Patch\n"), "cut off"),
        (BLOCK.replace("=======\n", ""), "no '=======' line"),
        (envelope("x = 1\n", "*** Add File: g.py\n"), "must start with"),
    ],
)
def test_input_that_is_not_a_whole_edit(patch, cause):
    with pytest.raises(ParseError, match=cause):
        apply_files(patch, {"f.py": SOURCE})


def test_prose_is_no_format():
    assert detect_format("- one\n+ two\n") == "unknown"


def test_a_list_after_a_diff_is_prose_unless_the_file_has_it():
    patch = "@@ ... @@\n-old\n+new\n\n- item\n"
    assert apply(patch, "old\nrest\n") == "new\nrest\n"
    assert apply(patch, "old\n\n item\nrest\n") == "new\n\nrest\n"


def test_hunks_out_of_order():
    patch = f"@@ -4,2 +4,2 @@\n{CHANGE}@@ -1,2 +1,2 @@\n def one():\n-    return 1\n+    return 0\n"
    assert apply(patch, SOURCE) == WANTED.replace("return 1", "return 0")


def test_overlapping_hunks_are_refused():
    with pytest.raises(HunkApplyError, match="overlaps"):
        apply(f"@@\n{CHANGE}@@\n-    return 2\n+    return 3\n", SOURCE)


def test_each_block_works_on_the_result_of_the_last():
    assert apply(block("a\n", "b\n") + block("b\nc\n", "d\n"), "a\nc\n") == "d\n"
    with pytest.raises(HunkApplyError, match="2 places"):
        apply(block("a\n", "b\n") + block("b\n", "c\n"), "a\n" + "filler\n" * 50 + "b\n")


def test_a_block_can_make_a_second_match_out_of_its_neighbours():
    with pytest.raises(HunkApplyError, match="2 places"):
        apply(block("gone\n", "") + block("a\nb\n", "c\n"), "a\ngone\nb\n" + "-\n" * 50 + "a\nb\n")


def test_fences_and_conflict_markers_in_a_block_are_content():
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n"
    assert apply(block(conflict, "a\n```\nours\n```\n"), conflict) == "a\n```\nours\n```\n"


def test_an_empty_search_creates_but_does_not_replace():
    tree = {"old.txt": "kept\n"}
    assert apply_files("new.txt\n" + block("", "x\n"), tree).ok
    assert not apply_files("old.txt\n" + block("", "x\n"), tree).ok
    assert tree == {"old.txt": "kept\n", "new.txt": "x\n"}
    assert not apply_files("old.txt\n" + block("", "x\n"), tree, overwrite=True).ok
    assert tree["old.txt"] == "kept\n"


def test_v4a_anchors_narrow_in_order():
    method = "    def run(self):\n        pass\n"
    patch = envelope("@@ class B:\n@@     def run(self):\n-        pass\n+        go()\n")
    result = apply(patch, f"class A:\n{method}class B:\n{method}")
    assert result == f"class A:\n{method}class B:\n{method.replace('pass', 'go()')}"


def test_v4a_takes_the_next_match():
    assert apply(envelope("@@\n-x\n+1\n@@\n-x\n+2\n"), "x\nx\nx\n") == "1\n2\nx\n"


def test_a_v4a_insertion_follows_its_anchor_or_ends_the_file():
    assert apply(envelope("@@ a\n+x\n"), "a\nb\n") == "a\nx\nb\n"
    assert apply(envelope("@@\n+x\n"), "a\nb") == "a\nb\nx"


def test_v4a_adds_deletes_and_moves():
    sections = "*** Add File: new\n+n\n*** Delete File: old\n*** Update File: f.py\n"
    tree = {"f.py": SOURCE, "old": "o\n"}
    assert apply_files(envelope(f"*** Move to: g.py\n{CHANGE}", sections), tree).ok
    assert tree == {"new": "n\n", "g.py": WANTED}


def test_a_headerless_v4a_diff():
    assert apply(f"@@\n{CHANGE}", SOURCE, format="v4a") == WANTED
    assert apply("+a\n+b", "", format="v4a") == "a\nb\n"


def test_each_commit_of_a_log_builds_on_the_last():
    log = (
        f"commit {'1' * 40}\nAuthor: A <a@example.com>\n\n    Edit\n\n    @@ is quoted here\n\n"
        f"diff --git a/f.py b/f.py\n{HEAD}@@ -4,2 +4,2 @@\n{CHANGE}\n"
        f"commit {'2' * 40}\n\n    Copy\n\n"
        "diff --git a/f.py b/g.py\nsimilarity index 100%\ncopy from f.py\ncopy to g.py\n"
    )
    tree = {"f.py": SOURCE}
    assert apply_files(log, tree).ok
    assert tree == {"f.py": WANTED, "g.py": WANTED}


def test_a_submodule_summary_is_refused_by_name():
    patch = f"{HEAD}@@ -4,2 +4,2 @@\n{CHANGE}Submodule lib 1111111..2222222:\n  > Change it\n"
    report = apply_files(patch, {"f.py": SOURCE})
    assert [file.action for file in report.files] == ["skipped", "failed"]
    assert "submodule" in str(report.files[1].error)
