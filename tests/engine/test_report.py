"""What a report tells a program, a person and a model."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purepatch
from tests.engine.trees import block, create, delete, edit, envelope, hunk, rename

LINES = "".join(f"line {number}\n" for number in range(1, 41))
CONTROLS = "\x1b]0;title\x07\x9b\r\x08\x7f\u202e"


def change(line, stated=None):
    at = (stated or line) - 1
    return f"@@ -{at},3 +{at},3 @@\n line {line - 1}\n-line {line}\n+new\n line {line + 1}\n"


def on_lines(*hunks, text=LINES):
    return purepatch.apply_files("--- f\n+++ f\n" + "".join(hunks), {"f": text})


def test_a_line_a_file_and_then_a_count():
    files = {"a": "old\n", "b": "old\n", "c": "c\n"}
    report = purepatch.apply_files(edit("a") + delete("b") + rename("c", "d") + create("e"), files)
    assert str(report) == "patched a\ndeleted b\nrenamed d from c\ncreated e\napplied 4/4"


def test_the_dictionary():
    assert on_lines(change(5, stated=3)).to_dict() == {
        "ok": True,
        "format": "unified",
        "applied": 1,
        "failed": 0,
        "replacements": 1,
        "repairs": ["offset"],
        "warnings": [],
        "results": [
            {
                "path": "f",
                "ok": True,
                "detail": "patched f (hunk 1 at line 4: offset +2)",
                "changed": True,
                "action": "patched",
                "old_path": None,
                "error": None,
                "hunks": [
                    {
                        "line": 4,
                        "offset": 2,
                        "fuzz": 0,
                        "strategy": "exact",
                        "repairs": ["offset"],
                        "count": 1,
                        "other_lines": [],
                        "error": None,
                    }
                ],
            }
        ],
    }


@pytest.mark.parametrize(
    ("patch", "format"),
    [
        (edit("f"), "unified"),
        (block("f"), "search-replace"),
        (envelope("*** Delete File: f\n"), "v4a"),
    ],
)
def test_the_format(patch, format):
    assert purepatch.apply_files(patch, {"f": "old\n"}).format == format


def test_a_hunk_that_moved_lists_its_other_places():
    report = on_lines(change(5, stated=7), text=LINES * 2)
    assert report.files[0].hunks[0].other_lines == [44]
    assert "also matches at line 44" in str(report)


def test_fuzz_is_reported():
    report = on_lines(change(5), text=LINES.replace("line 4\n", "other\n"))
    assert report.files[0].hunks[0].fuzz == 1
    assert "fuzz 1" in str(report)


def test_every_failed_hunk_is_listed():
    text = LINES.replace("line 5\n", "line five\n").replace("line 30\n", "line thirty\n")
    report = on_lines(change(5), change(15), change(30), text=text)
    (file,) = report.files
    assert [each.error and each.error.hunk for each in file.hunks] == [1, None, 3]
    assert file.error is file.hunks[0].error
    assert re.findall(r"(?m)^  hunk (\d)", str(report)) == ["1", "3"]
    facts = json.loads(json.dumps(report.to_dict()))["results"][0]["error"]
    assert (facts["type"], facts["hunk"], facts["closest_line"]) == ("NoMatchError", 1, 4)


def test_errors_go_by_their_public_names(disk):
    error = purepatch.apply_files(create("f"), disk({}).root / "absent").to_dict()["results"][0][
        "error"
    ]
    assert error["type"] == "PatchError"


def test_an_ambiguous_edit_gives_its_locations():
    report = purepatch.apply_files(block("f"), {"f": "old\nx\nold\n"})
    assert isinstance(report.files[0].error, purepatch.AmbiguousMatchError)
    assert report.to_dict()["results"][0]["error"]["locations"] == [1, 3]


def test_many_failures_still_fit_in_a_prompt():
    report = purepatch.apply_files(
        "".join(block("f", f"absent {n}\n") for n in range(300)), {"f": LINES}
    )
    assert all(each.error for each in report.files[0].hunks)
    assert "hunks 31-300 failed too" in str(report)
    assert len(str(report)) < 10_000


@pytest.mark.parametrize(
    "patch",
    [
        create(f"n{CONTROLS}n"),
        edit(f"n{CONTROLS}n"),
        rename("f", f"n{CONTROLS}n"),
        block("f", f"almost {CONTROLS} the sane line\n"),
        block("f.txt"),
    ],
    ids=["created", "missing", "renamed", "near-miss", "hint"],
)
def test_control_characters_are_escaped(patch):
    files = {"f": f"almost {CONTROLS} the same line, \udcff\n", f"{CONTROLS}/f.txt": ""}
    report = purepatch.apply_files(patch, files)
    errors = [str(file.error) for file in report.files]
    assert "\\x1b" in str(report)
    for text in (str(report), repr(report), report.to_dict()["results"][0]["detail"], *errors):
        assert text.replace("\n", "").isprintable()


def test_a_name_cannot_pass_for_a_line_of_the_report():
    patch = '--- /dev/null\n+++ "b/f\\napplied 9"\n' + hunk("", "new\n")
    assert str(purepatch.apply_files(patch, {})) == "created f\\napplied 9\napplied 1/1"


def test_the_diff_shows_the_lines_as_the_file_has_them():
    report = purepatch.apply_files(block("f", "line 20  \n"), {"f": LINES})
    assert report.diff == (
        "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -17,7 +17,7 @@\n"
        " line 17\n line 18\n line 19\n-line 20\n+new\n line 21\n line 22\n line 23\n"
    )


@pytest.mark.parametrize("end", ["", "last"])
@pytest.mark.parametrize("length", [3, 500, 1200])
def test_the_diff_of_a_long_file_that_is_written_over(length, end):
    old, new = ("".join(f"{n}\n" for n in range(size)) + end for size in (1000, length))
    files = {"f": old}
    report = purepatch.apply_files(create("f", "top\n" + new), files, overwrite=True)
    assert purepatch.apply(report.diff, old, max_fuzz=0) == files["f"]
    assert report.diff.count("\n") < abs(1000 - length) + 40


@given(st.permutations(range(1, 41)), st.integers(1, 40))
def test_the_diff_of_many_blocks_in_any_order_shows_only_their_lines(order, count):
    patch = "".join(block("f", f"line {n}\n", "new\n" * (n % 3)) for n in order[:count])
    files = {"f": LINES}
    diff = purepatch.apply_files(patch, files).diff
    assert purepatch.apply(diff, LINES, max_fuzz=0) == files["f"]
    assert list(map(int, re.findall(r"(?m)^-line (\d+)", diff))) == sorted(order[:count])


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "-- x\n", "d", "\udcff"])).map(
    "".join
)
NAMES = st.sampled_from(["f", "a b", "b/f", 'q"', "t\tt", "\u00e9", "\udce9", " x ", "back\\slash"])


@given(name=NAMES, old=TEXTS, middle=TEXTS, new=TEXTS, top=TEXTS)
def test_the_diff_redoes_and_undoes_any_edit(name, old, middle, new, top):
    quoted = "".join(f"\\{byte:03o}" for byte in name.encode(errors="surrogateescape"))
    head = f'--- "a/{quoted}"\n+++ "b/{quoted}"\n'
    top = top.upper()  # or the new text may repeat it, which is refused
    before = {name: f"{top}\nstart\n{old}"}
    patch = head + hunk(f"start\n{old}", f"then\n{middle}")
    patch += head + hunk(f"then\n{middle}", f"last\n{new}")
    files = dict(before)
    report = purepatch.apply_files(patch, files)
    assert files == {name: f"{top}\nlast\n{new}"}, str(report)
    for mode in ("careful", "gnu"):
        assert purepatch.apply_files(report.diff, files, reverse=True, max_fuzz=0, mode=mode).ok
        assert files == before
        assert purepatch.apply_files(report.diff, files, max_fuzz=0, mode=mode).ok
        assert files == {name: f"{top}\nlast\n{new}"}
