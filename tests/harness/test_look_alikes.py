"""The oracle of the look-alike families, the cases that it lets through, and real drift."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from conformance import corpus, scenarios
from conformance.scenarios import FAMILIES, generate, hunks, oracle
from conformance.scenarios.family import Unfair
from conformance.scenarios.hunks import Hunk
from conformance.scenarios.oracle import Address

ALIKE = [name for name, family in FAMILIES.items() if family.gate == "look-alike"]
SITES = "[east] a=1 b=1 port=80 tls=no z=1 [west] a=1 b=1 port=80 tls=no z=2"


def lines_of(words):
    return [f"{word.replace('_', ' ')}\n" for word in words.split()]


def hunk_of(start, words):
    rows = [(w[0], w[1:]) if w[0] in "-+" else (" ", w) for w in lines_of(words)]
    return Hunk(start, tuple(rows))


def verdict(sent, text=SITES, **address):
    """The hunk is meant for the port of [east]."""
    hunk = hunk_of(0, sent)
    hunk = Hunk(3 - hunk.margins[0], hunk.rows)
    try:
        return oracle.verdict(hunk, hunk, lines_of(text), Address(**address))
    except Unfair:
        return "unfair"


def only(tree):
    (file,) = tree.values()
    return file.data.decode()


@pytest.fixture(scope="module")
def frozen():
    return [case for case in corpus.load().cases if case.family in ALIKE]


@pytest.mark.parametrize(
    ("sent", "address", "expected"),
    [
        ("b=1 -port=80 +port=81 tls=no z=1", {}, "apply"),
        ("b=1 -port=80 +port=81 tls=no", {}, "unfair"),
        ("b=1 -port=80 +port=81 tls=no", {"start": 2}, "apply"),
        ("b=1 -port=80 +port=81 tls=no", {"start": 3}, "apply"),
        ("b=1 -port=80 +port=81 tls=no", {"start": 4}, "either"),
        ("b=1 -port=80 +port=81 tls=no", {"start": 7}, "unfair"),
        ("b=1 -port=80 +port=81 tls=no", {"start": 7, "heading": 0}, "apply"),
        ("b=1 -port=80 +port=81 tls=no", {"start": 8, "heading": 0}, "unfair"),
        ("[east] b=1 -port=80 +port=81 tls=no z=1", {}, "apply"),
        ("b=1 -port=80 +port=81 z=1", {}, "either"),  # a line skipped here, or changed there
        ("a=7 b=1 -port=80 +port=81 tls=no z=1", {}, "apply"),
        ("b=1 -port=80 +port=81 tls=no z=7", {}, "either"),
        ("b=1 -port=80 +port=81 tls=no z=2", {}, "unfair"),
        ("b=1 -port=80 +port=81 tls=no z=2", {"start": 2}, "either"),
        ("[eest] a=1 b=1 -port=80 +port=81 tls=no z=1", {}, "either"),
    ],
)
def test_what_a_careful_reader_can_tell(sent, address, expected):
    assert verdict(sent, **address) == expected


def test_an_unseen_space_yields_to_an_exact_twin_only_without_a_number():
    text, sent = SITES.replace("b=1", "b=1_", 1), "b=1 -port=80 +port=81 tls=no"
    assert verdict(sent, text, start=2) == "apply"
    assert verdict(sent, text) == "unfair"


def test_a_changed_target_outweighs_an_exact_twin_only_at_its_stated_line():
    lines = lines_of(SITES.replace("port=80", "port=99", 1))
    hunk = hunk_of(2, "b=1 -port=80 +port=81 tls=no")
    assert oracle.has_no_place(hunk, lines, Address(2), made=False)
    assert not oracle.has_no_place(hunk, lines, Address(), made=False)
    longer = hunk_of(2, "b=1 -port=80 +port=81 tls=no z=1")
    assert oracle.has_no_place(longer, lines, Address(), made=False)


def test_they_are_told_by_name_and_cover_each_format_both_ways(frozen):
    assert [name for name in FAMILIES if "-alike-" in name] == ALIKE
    assert len({(case.format, case.reverse) for case in frozen}) == 7
    assert min(Counter(case.expects for case in frozen).values()) > 500
    assert all(case.about for case in frozen if case.after is None)


def test_an_exact_match_that_must_be_taken_at_its_word_gives_the_expected_result(frozen):
    checked = 0
    for case in frozen:
        text = only(case.before)
        if case.edit and case.after and case.edit.old in text:
            assert text.count(case.edit.old) == 1, case.id
            assert text.replace(case.edit.old, case.edit.new) == only(case.after), case.id
            checked += 1
        elif case.format == "unified" and len(sent := hunks.read(case.patch.decode())) == 1:
            (hunk,), lines = (
                hunks.inverted(sent) if case.reverse else sent,
                text.splitlines(keepends=True),
            )
            heading = case.patch.decode().split("@@")[2].partition("\n")[0].strip()
            is_plain = heading in "".join(lines[: hunk.start]) and "already" not in case.says
            if lines[hunk.start : hunk.end] == hunk.old and is_plain:
                assert "".join(hunks.applied(lines, [hunk])) == only(case.after), case.id
                checked += 1
    assert checked > 75


def test_the_standard_library_has_twins_enough():
    names = ["unified-alike-heading", "v4a-alike-skipped", "sr-alike-already-made"]
    cases = generate(seed=3, tree=Path(os.__file__).parent / "asyncio", families=names, limit=3)
    assert len(cases) == 9


def test_drift_is_a_clean_merge_that_does_not_match(tmp_path):
    def commit(words):
        (tmp_path / "sub" / "a b").write_text("".join(lines_of(words)))
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        for argv in (["init"], ["add", "--all"], [*identity, "commit", "-m", "Change"]):
            subprocess.run(["git", *argv], cwd=tmp_path, check=True, capture_output=True)

    (tmp_path / "sub").mkdir()
    commit("a b c d e f g h i j k l m n")
    commit("a B c d e f g h i j k l m n")
    commit("a B c D e f g h i j k l m n")  # quotes B, and merges without it
    commit("a B c D2 e f g h i j k l m n")  # conflicts
    commit("a B c D2 e f g h i j k l M n")  # matches every earlier version
    (case,) = scenarios.drift_from_git(tmp_path)
    assert only(case.before).split() == [*"abcdefghijklmn"]
    assert only(case.after).split() == [*"abcDefghijklmn"]
    assert b"\n B\n c\n-d\n+D\n" in case.patch
    assert scenarios.drift_from_git(tmp_path / "sub") == [case]
