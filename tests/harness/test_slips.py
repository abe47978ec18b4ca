"""The families of slips hold what they promise, and real commits can supply their edits."""

import re
from difflib import ndiff

import pytest

from conformance.errors import HarnessError
from conformance.scenarios import generate, oracle
from conformance.scenarios.hunks import Hunk


def only(tree):
    (file,) = tree.values()
    return file.data.decode()


def some(name):
    cases = generate(families=[name], limit=8)
    assert len(cases) == 8
    return cases


def hunk_of(words):
    rows = [(w[0], w[1:]) if w[0] in "-+" else (" ", w) for w in words.split()]
    return Hunk(0, tuple((sign, f"{line}\n") for sign, line in rows))


@pytest.mark.parametrize(
    ("sent", "at_its_line", "expected"),
    [
        ("a b c -x +new d //e f", False, False),
        ("a B c -x +new d //e f", False, False),
        ("a b c -x +new D //e f", True, True),  # it touches an added line
        ("a new.b c -x +new d //e f", True, True),  # it uses the new word
        ("A b c -x +new d //e f", True, False),
        ("A b c -x +new d //e f", False, True),  # it may name the place
        ("a c -x +new d //e f", False, False),
        ("a b -x +new d //e f", True, True),  # the line beside the change is skipped
        ("a b c -x +new d f", False, False),
    ],
)
def test_which_faults_could_be_part_of_the_change(sent, at_its_line, expected):
    meant = hunk_of("a b c -x +new d //e f")
    assert oracle.could_be_meant(hunk_of(sent), meant, at_its_line=at_its_line) is expected


@pytest.mark.parametrize("name", ["plus-forgotten", "change-as-context", "half-renamed"])
def test_the_whole_new_side_is_expected_though_the_old_side_is_not_in_the_file(name):
    for case in some(f"str-{name}"):
        assert case.edit.old not in only(case.before), case.id
        assert case.edit.new in only(case.after), case.id
        assert case.may_refuse


@pytest.mark.parametrize(
    "name", ["indent-ragged", "changes-flush", "rewrapped", "formatter-spacing"]
)
def test_a_slip_of_layout_is_a_plain_replacement_once_white_space_is_gone(name):
    for case in some(f"str-{name}"):
        texts = (only(case.before), case.edit.old, case.edit.new, only(case.after))
        before, old, new, after = (re.sub(r"\s", "", text) for text in texts)
        assert (before.count(old), before.replace(old, new)) == (1, after), case.id
        assert case.expects == "apply"


@pytest.mark.parametrize(
    "name", ["fence-in-content", "gutter-in-content", "joins-lines", "echoes-neighbours"]
)
def test_spoiled_text_has_a_place_but_is_not_to_be_written_as_sent(name):
    for case in some(f"str-{name}"):
        before = only(case.before)
        assert before.count(case.edit.old) == 1
        assert before.replace(case.edit.old, case.edit.new) != only(case.after), case.id


def test_the_edits_of_real_commits_are_damaged(make_repository, tmp_path, harness):
    old = "".join(f"    step_{number}(state);\n" for number in range(10, 40))
    make_repository("repo", {"run.c": old})
    with pytest.raises(HarnessError, match="no commit of"):
        generate(commits=tmp_path / "repo")
    make_repository("repo", {"run.c": old.replace("step_25(state)", "leap(state, 2)")})
    (case,) = generate(commits=tmp_path / "repo", families=["str-indent-shifted"], limit=1)
    assert case.edit.old not in old
    lines = ndiff(only(case.before).splitlines(), only(case.after).splitlines())
    assert [x for x in lines if x[0] in "-+"] == ["-     step_25(state);", "+     leap(state, 2);"]
    status, shown, _ = harness("show", "sr-plain-0001", "--from-git", tmp_path / "repo", "--damage")
    assert status == 0 and "=======\n" in shown and "+    leap(state, 2);" in shown
