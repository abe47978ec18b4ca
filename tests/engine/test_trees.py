"""`apply_files` does the same to a directory and to a mapping."""

import tempfile
from collections.abc import MutableMapping

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purepatch
from tests.engine.trees import Tree, block, create, delete, edit, envelope, lay_out, plain, rename


def actions(report):
    return {file.path: file.action for file in report.files}


def test_each_action(tree):
    root = tree({"e": "old\n", "d": "old\n", "r": "r\n", "c": "c\n"})
    patch = (
        edit("e") + create("n/n") + delete("d") + rename("r", "s") + rename("c", "k", verb="copy")
    )
    report = root.becomes(patch, {"e": "new\n", "n/n": "new\n", "s": "r\n", "c": "c\n", "k": "c\n"})
    assert list(actions(report).items()) == [
        *(("e", "patched"), ("n/n", "created"), ("d", "deleted")),
        *(("s", "renamed"), ("k", "copied")),
    ]


def test_one_failure_changes_nothing(tree):
    root = tree({"a": "old\n", "b": "other\n"})
    report = root.refuses(edit("a") + edit("b") + create("d/c"), "No file was changed")
    assert actions(report) == {"a": "skipped", "b": "failed", "d/c": "skipped"}
    assert report.diff == ""


def test_partial_writes_the_files_that_fit_each_one_whole(tree):
    root = tree({"a": "old\n", "b": "old\n"})
    report = root.apply(block("a") + block("b") + block("b", "absent\n"), partial=True)
    assert not report.ok
    assert actions(report) == {"a": "patched", "b": "failed"}
    assert root.files() == {"a": b"new\n", "b": b"old\n"}
    root.becomes(report.diff, {"a": "old\n", "b": "old\n"}, reverse=True)


@pytest.mark.parametrize(
    "patch",
    [
        rename("a", "b") + rename("b", "a", "absent\n", "new\n"),
        rename("a", "b") + rename("b", "c", "absent\n", "new\n"),
        delete("a", "absent\n") + create("a/f"),
        delete("d/f", "absent\n") + create("d"),
        delete("b", "absent\n") + rename("a", "b"),
    ],
    ids=["swap", "chain", "file-to-directory", "directory-to-file", "delete-and-rename"],
)
def test_partial_holds_back_what_depends_on_a_failure(tree, patch):
    before = {"a": "a\n", "b": "b\n", "d/f": "f\n"}
    root = tree(before)
    assert not root.apply(patch + create("z"), partial=True).ok
    assert root.files() == plain({**before, "z": "new\n"})


def test_a_file_that_cannot_take_a_directorys_name_holds_back_no_edit_inside_it(tree):
    root = tree({"d/f": "old\n"})
    report = root.apply(create("d") + edit("d/f"), partial=True)
    assert actions(report) == {"d": "failed", "d/f": "patched"}
    assert root.files() == {"d/f": b"new\n"}


@pytest.mark.parametrize(
    "patch",
    [create("f"), envelope("*** Add File: f\n+new\n"), rename("g", "f")],
    ids=["diff", "v4a", "rename"],
)
def test_a_file_with_content_is_replaced_only_with_overwrite(tree, patch):
    root = tree({"f": "old\n", "g": "new\n"})
    root.refuses(patch, "exists and has content")
    report = root.apply(patch, overwrite=True)
    assert root.files()["f"] == b"new\n"
    root.becomes(report.diff, {"f": "old\n", "g": "new\n"}, reverse=True)


def test_a_placeholder_is_not_written_over_real_code(tree):
    comment = "# ... rest of the file unchanged ...\n"
    root, add = tree({"f": "x = 1\ny = 2\n"}), f"*** Add File: f\n+x = 3\n+{comment}"
    root.refuses(envelope(add), "placeholder", overwrite=True)
    root.refuses(envelope("*** Delete File: f\n", add), "placeholder")
    root.refuses(block("f", "", comment), "never replaces", overwrite=True)
    root.becomes(create("f", comment), {"f": comment}, overwrite=True)  # a diff means each line


def test_an_empty_file_can_be_created_over(tree):
    tree({"f": ""}).becomes(create("f"), {"f": "new\n"})


@pytest.mark.parametrize("patch", [delete("f"), delete("f", "")], ids=["some", "none"])
def test_a_deletion_must_show_every_line(tree, patch):
    tree({"f": "old\nmore\n"}).refuses(patch, "lines that the patch does not show")


def test_a_missing_file_gets_a_hint(tree):
    root = tree({"src/app.py": "old\n"})
    root.refuses(block("app.py"), "no such file; did you mean src/app.py?")


def test_an_edit_sent_to_the_wrong_file_gets_a_hint(tree):
    root = tree({"a": "old\n", "b": "first\nsecond\n"})
    root.refuses(block("a", "second\n") + block("b", "first\n"), "This text is in b")


def test_two_spellings_of_a_path_are_one_file(tree):
    patch = block("d/f") + block("./d//f", "new\n", "newer\n")
    assert actions(tree({"d/f": "old\n"}).becomes(patch, {"d/f": "newer\n"})) == {"d/f": "patched"}


def test_a_check_sees_both_sides_of_each_change(tree):
    root, calls = tree({"e": "old\n", "d": "old\n", "r": "r\n"}), []
    patch = edit("e") + create("n") + delete("d") + rename("r", "s")
    assert purepatch.apply_files(patch, root.root, check=lambda *call: calls.append(call)).ok
    assert sorted(calls, key=lambda call: call[0]) == [
        *(("d", "old\n", None), ("e", "old\n", "new\n"), ("n", None, "new\n")),
        *(("r", "r\n", None), ("s", "r\n", "r\n")),
    ]


@pytest.mark.parametrize("partial", [False, True])
def test_a_message_from_the_check_vetoes_the_whole_patch(tree, partial):
    def check(path, old, new):
        return "line 1: not allowed" if path == "b" else None

    root = tree({"a": "old\n", "b": "old\n"})
    report = root.refuses(edit("a") + edit("b"), "not allowed", check=check, partial=partial)
    assert actions(report) == {"a": "skipped", "b": "failed"}


def test_an_exception_from_the_check_passes_through(tree):
    root = tree({"f": "old\n"})
    with pytest.raises(ZeroDivisionError):
        purepatch.apply_files(edit("f"), root.root, check=lambda *_: 1 / 0)
    assert root.files() == {"f": b"old\n"}


@pytest.mark.parametrize("convert", [str, str.encode], ids=["str", "bytes"])
def test_a_mapping_keeps_its_type_of_content(convert):
    files = {"f": convert("old\n")}
    assert purepatch.apply_files(edit("f") + create("g"), files).ok
    assert files == {"f": convert("new\n"), "g": convert("new\n")}


def test_a_mapping_with_other_content_is_refused():
    assert "int, not str or bytes" in str(purepatch.apply_files(edit("f"), {"f": 1}))


def test_the_root_is_the_working_directory_by_default(disk, monkeypatch):
    root = disk({"f": "old\n"})
    monkeypatch.chdir(root.root)
    assert purepatch.apply_files(purepatch.parse(edit("f"))).ok
    assert root.files() == {"f": b"new\n"}


@pytest.mark.parametrize(
    "options",
    [{"strip": -1}, {"encoding": "klingon"}, {"encoding": "hex"}, {"mode": "x"}, {"max_fuzz": -1}],
    ids=str,
)
def test_a_bad_option_raises(options):
    with pytest.raises(purepatch.PatchError, match=str(*options.values())):
        purepatch.apply_files(edit("f"), {"f": "old\n"}, **options)


PATHS = st.sampled_from(["x", "y", "z", "x/p", "x/q", "y/p/deep"])
TEXTS = st.sampled_from(["old\n", "new\n", ""])
ENTRIES = st.one_of(
    st.builds(edit, PATHS),
    st.builds(create, PATHS, TEXTS),
    st.builds(delete, PATHS, TEXTS),
    st.builds(rename, PATHS, PATHS, verb=st.sampled_from(["rename", "copy"])),
)


@settings(max_examples=300)
@given(
    files=st.dictionaries(PATHS, TEXTS, min_size=2),
    entries=st.lists(ENTRIES, min_size=1, max_size=5),
    options=st.fixed_dictionaries(
        dict.fromkeys(["partial", "overwrite", "reverse"], st.booleans())
    ),
)
def test_disk_and_memory_agree_and_the_diff_undoes(files, entries, options):
    before = plain(
        {p: text for p, text in files.items() if p.partition("/")[0] not in files.keys() - {p}}
    )
    with tempfile.TemporaryDirectory() as folder:
        roots = [Tree(lay_out(folder, before)), Tree(dict(before))]
        on_disk, in_memory = (root.apply("".join(entries), **options) for root in roots)
        assert [file.ok for file in on_disk.files] == [file.ok for file in in_memory.files]
        assert roots[0].files() == roots[1].files()
        assert on_disk.ok or options["partial"] or roots[0].files() == before
        assert bool(on_disk.diff) == (roots[0].files() != before)
        if on_disk.diff:
            roots[0].becomes(on_disk.diff, before, reverse=True)


class Remote(MutableMapping):
    """Notes each key that is asked for, and cannot be listed."""

    def __init__(self, files):
        self.files, self.asked = files, set()

    def __getitem__(self, key):
        self.asked.add(key)
        return self.files[key]

    def __setitem__(self, key, value):
        self.files[key] = value

    def __delitem__(self, key):
        del self.files[key]

    def __iter__(self):
        raise AssertionError("it was listed")

    __len__ = __iter__


@pytest.mark.parametrize(
    "patch",
    [
        edit("src/deep/f"),
        "--- a/src/deep/f\n+++ b/src/deep/f\n@@ -1 +1 @@\n-old\n+new\n",
        "--- src/deep/f\n+++ src/deep/f\n@@ -1 +1 @@\n-old\n+new\n",
        "--- old/src/deep/f\n+++ new/src/deep/f\n@@ -1 +1 @@\n-old\n+new\n",
        block("src/deep/f"),
        "Here it is.\n\n" + block("src/deep/f") + "\nDone.\n",
        envelope("*** Update File: src/deep/f\n@@\n-old\n+new\n"),
    ],
)
def test_an_edit_asks_a_mapping_only_for_the_file_that_it_names(patch):
    files = Remote({"src/deep/f": "old\n", "other": "old\n"})
    report = purepatch.apply_files(patch, files)
    assert report.ok
    assert "+new" in report.diff
    assert (files.files["src/deep/f"], files.asked) == ("new\n", {"src/deep/f"})
