"""An edit does not mix UTF-8 into a file in another encoding."""

import json

import pytest

from purepatch import PatchError, apply, apply_edit, apply_files
from tests.engine.outcomes import changes, refusal
from tests.engine.replies import BEFORE, EDITS, diff, git


@pytest.mark.parametrize("text", ["é\n".encode("cp1252"), "日本語の文\n".encode("shift-jis")])
def test_utf_8_is_not_added_to_a_file_in_another_encoding(text):
    tree = {"f": BEFORE.encode() + text}
    for name in ("diff", "block", "v4a", "json"):
        reply = EDITS[name]("f").replace("x = 2", "x = é")
        assert "encoding" in refusal(reply, tree)
        with pytest.raises(PatchError, match="encoding"):
            apply(reply, tree["f"])
    assert changes(git("f").replace("x = 2", "x = é"), tree)


def test_a_stray_byte_in_utf_8_is_no_other_encoding():
    tree = {"f": (BEFORE + "é é\n").encode() + b"\xff\n"}
    assert changes(diff("f").replace("x = 2", "x = é"), tree)


def replace_all(old, new):
    return json.dumps({"path": "f", "old_string": old, "new_string": new, "replace_all": True})


@pytest.mark.parametrize(
    ("encoding", "word", "old", "new"),
    [
        ("cp932", "表示", "\\", "/"),
        ("cp932", "表示", "\\", "\\\\"),
        ("cp932", "アイ", "A", "C"),
        ("cp932", "ｱー", "[", "("),
        ("big5", "功能", "\\", "/"),
        ("gbk", "亅", "|", " or "),
        ("gb18030", "\u00c4", "0", "1"),
        ("cp949", "갂", "A", "B"),
        ("iso2022_jp", "表示", "=", ":"),
    ],
)
def test_an_ascii_edit_does_not_cut_a_character(encoding, word, old, new):
    data = f"# {word}\np, {old} ,q\n".encode(encoding)
    assert data.count(old.encode()) > 1
    tree = {"f": data}
    report = apply_files(replace_all(old, new), tree)
    assert (report.files[0].error.code, tree) == ("encoding", {"f": data})
    with pytest.raises(PatchError, match="part of a character"):
        apply(replace_all(old, new), data)
    assert apply_files(replace_all(old, new), tree, encoding=encoding).ok
    assert tree["f"] == f"# {word}\np, {new} ,q\n".encode(encoding)


def test_a_pattern_does_not_cut_a_character():
    text = "表示 = 1\n".encode("cp932").decode(errors="surrogateescape")
    with pytest.raises(PatchError, match="part of a character"):
        apply_edit(text, r"[\\]", "/", regex=True)


@pytest.mark.parametrize(
    ("encoding", "line"),
    [("cp932", "表示(old)"), ("cp932", "表示 old ソ"), ("cp1252", "«old» cafés"), ("gbk", "中old")],
)
def test_an_ascii_edit_beside_such_characters_needs_no_option(encoding, line):
    made = apply(replace_all("old", "new"), f"{line}\n".encode(encoding))
    assert made == f"{line}\n".replace("old", "new").encode(encoding)
