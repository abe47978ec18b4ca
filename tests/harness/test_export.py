import json
import os

import pytest

from conformance.case import Edit, File

pytestmark = pytest.mark.usefixtures("no_plots")


def test_run_takes_only_the_cases_named(harness, make_case):
    cases = [make_case(name) for name in ("one", "two", "three")]
    named = ["--case", "three", "--case", "one", "--case", "three"]
    _, _, rows = harness("run", "--command", "x=patch -p1", *named, cases=cases)
    assert [row["case"] for row in rows] == ["three", "one"]
    status, said, _ = harness("run", "--case", "thre", cases=cases)
    assert status == 2 and "did you mean three?" in said
    status, said, _ = harness("run", "--case", "three", "--limit", "1", cases=cases)
    assert status == 2 and "--limit leaves out" in said


def test_export_is_byte_for_byte(harness, make_case, tmp_path):
    before = {"d/f": File(b"\xe9\r\nx", "executable"), "link": File(b"d", "symlink")}
    case = make_case(before=before, after=b"\xff", patch=b"\r\n\xfe")
    assert harness("export", "one", "--out", "e", cases=[case])[0] == 0
    assert (tmp_path / "e/before/d/f").read_bytes() == b"\xe9\r\nx"
    assert os.access(tmp_path / "e/before/d/f", os.X_OK)
    assert os.readlink(tmp_path / "e/before/link") == "d"
    assert (tmp_path / "e/expected/f.txt").read_bytes() == b"\xff"
    assert (tmp_path / "e/input").read_bytes() == b"\r\n\xfe"
    assert harness("export", "one", "--out", "e", cases=[case])[0] == 0
    assert harness("show", "one", "--corpus", "e/corpus")[0] == 0


def test_a_refusal_expects_the_same_tree(harness, make_case, tmp_path):
    case = make_case(after=None, format="str-replace", patch=b"", edit=Edit("f.txt", "x", "y"))
    harness("export", "one", "--out", "e", cases=[case])
    assert (tmp_path / "e/expected/f.txt").read_bytes() == b"a\nb\nc\n"
    assert "must be refused" in (tmp_path / "e/README.txt").read_text()
    assert json.loads((tmp_path / "e/input").read_bytes())["old"] == "x"


@pytest.mark.parametrize("name", ["before/f.txt", "before/notes", "input"])
def test_export_keeps_what_someone_changed(harness, make_case, tmp_path, name):
    harness("export", "one", "--out", "e", cases=[make_case()])
    (tmp_path / "e" / name).write_text("mine")
    status, said, _ = harness("export", "one", "--out", "e", cases=[make_case()])
    assert status == 2 and "give another --out" in said
    assert (tmp_path / "e" / name).read_text() == "mine"
