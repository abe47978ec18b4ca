"""An edit is placed on the text that it was written against, and merged into the present one."""

import difflib

import pytest

from purepatch import PatchError, apply, apply_files

BASE = "def send(to, body):\n    check(to)\n    log('sending')\n    post(to, body)\n    return 1\n"
EDITED = BASE.replace("post(to, body)", "post(to, body, retry=3)")


def diff(old, new, name="f"):
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), name, name))


def block(old, new):
    return f"f\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


@pytest.mark.parametrize("patch", [diff(BASE, EDITED), block(BASE, EDITED)])
@pytest.mark.parametrize(
    "since",
    [
        lambda text: text.replace("def send(to, body)", "def mail(to, body, cc)"),
        lambda text: text.replace("'sending'", '"sending"'),
        lambda text: text.replace("    ", "\t"),
        lambda text: "\ufeff# Mail.\r\n" + text.replace("\n", "\r\n"),
    ],
    ids=["renamed", "formatted beside it", "indented anew", "saved on Windows"],
)
def test_both_changes_are_kept(patch, since):
    assert apply(patch, since(BASE), base=BASE) == since(EDITED)


def test_the_base_tells_the_target_from_a_copy_that_came_later():
    copy = BASE.replace("send(", "resend(") + "\n"
    patch = block("    post(to, body)\n", "    post(to, body, retry=3)\n")
    assert not apply_files(patch, {"f": copy + BASE}).ok
    tree = {"f": copy + BASE}
    report = apply_files(patch, tree, base={"f": BASE})
    assert tree == {"f": copy + EDITED}
    assert (report.repairs, report.files[0].hunks[0].line) == (["merged"], 10)
    assert apply(report.diff, tree["f"], reverse=True) == copy + BASE


def test_a_conflict_shows_both_sides_and_writes_nothing():
    present = BASE.replace("post(to, body)", "queue(to, body)")
    tree = {"f": present}
    report = apply_files(diff(BASE, EDITED), tree, base={"f": BASE})
    assert (report.files[0].error.code, tree) == ("conflict", {"f": present})
    assert "queue(to, body)" in str(report) and "retry=3" in str(report)


def test_two_insertions_at_one_place_conflict():
    with pytest.raises(PatchError) as refusal:
        apply(block("a\n", "a\nmine\n"), "a\ntheirs\nb\n", base="a\nb\n")
    assert refusal.value.code == "conflict"


def test_an_edit_that_the_file_has_is_already_applied():
    report = apply_files(diff(BASE, EDITED), {"f": "# x\n" + EDITED}, base={"f": BASE})
    assert report.files[0].error.already_applied


def test_a_merge_that_breaks_what_neither_side_broke_is_refused():
    base = "if a:\n    one()\n    # why\n    two()\n"
    patch = diff(base, base.replace("    one()\n", ""), "f.py")
    tree = {"f.py": base.replace("    two()\n", "")}
    assert apply_files(patch, tree, base={"f.py": base}).files[0].error.code == "conflict"


def test_each_entry_builds_on_the_last():
    final = EDITED.replace("retry=3", "retry=5")
    tree = {"f": "# x\n" + BASE}
    assert apply_files(diff(BASE, EDITED) + diff(EDITED, final), tree, base={"f": BASE}).ok
    assert tree == {"f": "# x\n" + final}


def test_the_hunks_that_do_not_conflict_can_be_taken():
    base = "".join(f"line {number}\n" for number in range(20))
    edited = base.replace("line 2\n", "two\n").replace("line 17\n", "seventeen\n")
    tree = {"f": base.replace("line 17\n", "XVII\n")}
    report = apply_files(diff(base, edited), tree, base={"f": base}, partial="hunks")
    assert [hunk.error and hunk.error.code for hunk in report.files[0].hunks] == [None, "conflict"]
    assert tree == {"f": base.replace("line 2\n", "two\n").replace("line 17\n", "XVII\n")}


def test_a_directory_is_a_base_and_a_file_that_it_lacks_has_none(tmp_path):
    (tmp_path / "f").write_text(BASE)
    tree = {"f": BASE.replace("check", "verify"), "g": "a\n"}
    assert apply_files(diff(BASE, EDITED) + diff("a\n", "b\n", "g"), tree, base=tmp_path).ok
    assert tree == {"f": EDITED.replace("check", "verify"), "g": "b\n"}
    with pytest.raises(PatchError, match="not a directory"):
        apply_files(diff(BASE, EDITED), tree, base=tmp_path / "gone")


def test_lines_are_not_added_at_their_old_depth_to_a_line_that_has_moved():
    base, now = "if a:\n  if b:\n    c()\n  d()\n", "if a:\n    if b:\n        c()\n    d()\n"
    call = '{"path": "f", "old_str": "c()", "new_str": "c()\\n    e()"}'
    assert apply_files(call, {"f": now}, base={"f": base}).files[0].error.code == "conflict"


def test_a_line_that_was_only_moved_is_not_taken_for_removed():
    base, now = "import sys\nimport os\nimport re\n", "import os\nimport re\nimport sys\n"
    report = apply_files(block("import sys\n", ""), {"f": now}, base={"f": base})
    assert report.files[0].error.code == "conflict" and "import sys (moved)" in str(report)


@pytest.mark.parametrize("patch", ["@@ -2 +2,2 @@\n b\n+c\n", block("b\n", "b\nc\n")])
def test_a_line_is_not_joined_to_one_that_has_lost_its_newline(patch):
    assert apply(patch, "a\nb", base="a\nb\n").split() == ["a", "b", "c"]


@pytest.mark.parametrize(
    "patch",
    [
        "*** Begin Patch\n*** Delete File: f\n*** End Patch\n",
        "*** Begin Patch\n*** Add File: f\n+new\n*** End Patch\n",
        "<write_to_file>\n<path>f</path>\n<content>\nnew\n</content>\n</write_to_file>\n",
    ],
)
def test_changes_since_the_base_are_not_lost_with_the_whole_file(patch):
    tree = {"f": EDITED}
    report = apply_files(patch, tree, base={"f": BASE}, overwrite=True)
    assert report.files[0].error.code == "conflict" and tree == {"f": EDITED}
    assert apply_files(patch, tree, base={"f": EDITED}, overwrite=True).ok


@pytest.mark.parametrize(
    "patch",
    [
        "*** Begin Patch\n*** Update File: g\n*** Move to: f\n*** End Patch\n",
        "diff --git a/g b/f\nsimilarity index 100%\ncopy from g\ncopy to f\n",
        "diff --git a/f b/f\nnew file mode 100644\nindex 0000000..e69de29\n",
    ],
)
def test_they_are_not_lost_to_a_move_or_an_empty_file(patch):
    tree = {"f": EDITED, "g": "g\n"}
    report = apply_files(patch, tree, base={"f": BASE}, overwrite=True)
    assert report.files[0].error.code == "conflict" and tree == {"f": EDITED, "g": "g\n"}
    assert apply_files(patch, tree, base={"f": EDITED}, overwrite=True).ok


def test_a_link_or_a_file_that_the_patch_made_is_deleted_whatever_the_base(tmp_path):
    (tmp_path / "f").write_text(BASE)
    (tmp_path / "link").symlink_to("f")
    steps = "*** Add File: n\n+n\n*** Delete File: n\n*** Delete File: link\n"
    assert apply_files(f"*** Begin Patch\n{steps}*** End Patch\n", tmp_path, base=tmp_path).ok
    assert [path.name for path in tmp_path.iterdir()] == ["f"]


def test_a_file_that_the_patch_makes_anew_is_its_own_base():
    again = "*** Delete File: f\n*** Add File: f\n+a\n*** Update File: f\n@@\n-a\n+b\n"
    tree = {"f": BASE}
    assert apply_files(f"*** Begin Patch\n{again}*** End Patch\n", tree, base={"f": BASE}).ok
    assert tree == {"f": "b\n"}


@pytest.mark.parametrize("present", ["if a:\n\tf(1)\n", "if a:\n  f(\n    1,\n  )\n"])
def test_an_insertion_with_no_context_is_not_placed_by_its_number_in_a_new_layout(present):
    with pytest.raises(PatchError) as refusal:
        apply("@@ -2,0 +3 @@\n+    g(2)\n", present, base="if a:\n    f(1)\n")
    assert refusal.value.code == "conflict"


def test_a_byte_order_mark_is_no_part_of_the_first_line():
    edit = "@@ -1,2 +1,2 @@\n-one\n+1\n two\n"
    assert apply(edit, "\ufeff0\none\ntwo\n", base="one\ntwo\n") == "\ufeff0\n1\ntwo\n"


def test_an_unchanged_file_is_deleted_whatever_its_encoding():
    tree = {"f": "one\n".encode("utf-16")}
    patch = "*** Begin Patch\n*** Delete File: f\n*** End Patch\n"
    assert apply_files(patch, tree, base=dict(tree)).ok and not tree
