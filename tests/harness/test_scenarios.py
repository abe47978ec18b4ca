import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import pytest

from conformance import scenarios
from conformance.case import File
from conformance.errors import HarnessError
from conformance.judge import attempt
from conformance.patchers import commands
from conformance.scenarios import FAMILIES, fairness, generate
from conformance.scenarios.draft import Draft
from conformance.scenarios.family import fairly
from conformance.scenarios.hunks import Hunk


def gated(*gates):
    return [name for name, family in FAMILIES.items() if family.gate in gates]


@pytest.fixture(scope="module")
def by_family():
    found = defaultdict(list)
    for case in generate():
        found[case.family].append(case)
    return found


def outcomes(cases, patcher):
    return Counter(attempt(case, patcher, 30).outcome for case in cases)


def only(tree):
    (file,) = tree.values()
    return file.data.decode()


def test_every_family_is_full(by_family):
    sizes = {name: len(by_family[name]) for name in FAMILIES}
    assert sizes == {name: family.size for name, family in FAMILIES.items()}
    least = {"clean": 500, "drifted": 200, "rotted": 200, "adversarial": 2500, "field": 259}
    assert all(sizes[name] >= size for name, size in least.items())
    ids = [case.id for cases in by_family.values() for case in cases]
    assert len(set(ids)) == len(ids)
    assert all(family.about.endswith(".") for family in FAMILIES.values())


def test_solvable_cases_change_something_and_the_others_expect_a_refusal(by_family):
    for name in gated("clean", "drift", "solvable", "git"):
        assert all(case.after not in (None, case.before) for case in by_family[name]), name
    for name in gated("refuse"):
        assert all(case.after is None for case in by_family[name]), name


def test_a_limit_gives_a_prefix_and_a_seed_gives_other_cases(by_family):
    names = ["clean", "adversarial", "rotted", "sr-combined", "git-series"]
    few = generate(families=names, limit=5)
    assert few == [case for name in names for case in by_family[name][:5]]
    assert all(a != b for a, b in zip(few, generate(seed=1, families=names, limit=5), strict=True))


def test_clean_and_adversarial_have_what_they_promise(by_family):
    clean, adversarial = by_family["clean"], by_family["adversarial"]
    for mark in (b"\r\n", b"\\ No newline", b"--- /dev/null", b"+++ /dev/null", b"e69de29"):
        assert any(mark in case.patch for case in clean), mark
    assert any(len(case.before) > 2 for case in clean)
    for cases in (clean, adversarial):
        assert {case.reverse for case in cases} == {False, True}
        assert {case.about.split()[1] for case in cases} == {"diff", "git", "difflib"}
    assert {case.fuzz for case in adversarial} == {0, 1, 2, 3}
    assert {case.about[-4:-1] for case in adversarial} == {f"-U{n}" for n in range(5)}


def test_gnu_patch_gives_the_expected_results(by_family):
    settled = [case for case in by_family["adversarial"] if case.basis == "reference"]
    cases = by_family["clean"][:100] + by_family["drifted"][:50] + settled[:100]
    assert outcomes(cases, commands.gnu_patch("gnu")) == {"right": 250}


def test_git_apply_gives_the_expected_results(by_family):
    cases = by_family["clean"][:100]
    cases += [c for name in FAMILIES if name.startswith("git-") for c in by_family[name][:10]]
    cases = [case for case in cases if case.basis == "reference"]
    assert outcomes(cases, commands.git_apply("git")) == {"right": len(cases)}


def test_a_literal_replace_solves_plain_edits_and_no_misquoted_one(by_family):
    for case in by_family["str-plain"] + by_family["str-fragment"]:
        assert only(case.before).count(case.edit.old) == 1
        assert only(case.before).replace(case.edit.old, case.edit.new) == only(case.after)
    for name in ("trailing-space", "indent-shifted", "indent-tabs", "typography", "combined"):
        assert not any(c.edit.old in only(c.before) for c in by_family[f"str-{name}"]), name


@pytest.mark.parametrize(
    ("name", "places"),
    [
        *((name, 1) for name in ("trailing-space", "indent-width", "blanks-added", "line-endings")),
        *((name, 0) for name in ("removed-line-changed", "target-gone", "already-applied")),
        ("two-targets", 2),
    ],
)
def test_a_search_has_as_many_places_as_its_family_says(by_family, name, places):
    for case in by_family[f"str-{name}"]:
        pattern = r"\s+".join(map(re.escape, case.edit.old.split()))
        assert len(re.findall(f"(?={pattern})", only(case.before))) == places, case.id


def test_the_fairness_checks_can_fail():
    hunk = Hunk(0, ((" ", "say('a')\n"), ("-", "b\n"), ("+", "c\n")))
    assert fairness.has_one_place(hunk, hunk.old)
    assert not fairness.has_one_place(hunk, [*hunk.old, "\tsay(\u2018a\u2019) \r\n", "\n", "b\n"])
    assert not fairness.has_one_place(hunk, hunk.old + hunk.new)
    assert fairness.places(["a\n", "a\n"], ["a\n"] * 3) == 2
    assert fairness.fits_best_at(0, list("abc"), list("abxxbc"))
    assert not fairness.fits_best_at(0, list("abc"), list("axxxbc"))


def test_any_source_tree_serves():
    library = Path(os.__file__).parent / "email"
    cases = generate(tree=library, families=["clean", "v4a-anchor", "sr-target-gone"], limit=10)
    assert len(cases) == 30
    assert all((library / path).is_file() for case in cases[10:] for path in case.before)
    assert outcomes(cases[:10], commands.git_apply("git")) == {"right": 10}


def test_unsuitable_files_are_left_out(tmp_path):
    text = "".join(f"line {n}\n" for n in range(30))
    (tmp_path / "binary").write_bytes(b"\0" + text.encode())
    (tmp_path / "latin").write_bytes(b"\xe9" + text.encode())
    (tmp_path / "short").write_text("one\n")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/installed").write_text(text)
    with pytest.raises(HarnessError, match="no file to make cases from"):
        generate(tree=tmp_path)
    (tmp_path / "windows").write_text("\ufeff" + text, encoding="utf-8", newline="\r\n")
    (case,) = generate(tree=tmp_path, families=["sr-plain"], limit=1)
    assert case.before == {"windows": File(text.encode())}
    assert generate(tree=tmp_path, families=["sr-several-files"]) == []


@pytest.mark.parametrize(("gap", "is_drawn"), [("# Then check.\n", False), ("check()\n", True)])
def test_a_misquoted_edit_has_no_twin_that_differs_only_by_a_comment(gap, is_drawn):
    lines = ["size=1\n", "run()\n", "stop()\n", "\n", "size = 1\n", "run()\n", gap, "stop()\n"]
    meant = Hunk(0, ((" ", "size=1\n"), ("-", "run()\n"), (" ", "stop()\n")))
    edit = Draft(Random(0), "search-replace", "f.py", "    ", lines, [meant], [meant])
    assert fairly(edit.solved)
    edit.misquote(lambda line: line.replace("=", " = "))
    assert bool(fairly(edit.solved)) == is_drawn


def test_history_is_replayed_both_ways(tmp_path):
    def git(*argv):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *argv], cwd=tmp_path, check=True, capture_output=True)

    def commit():
        git("add", "--all")
        git("commit", "--allow-empty", "-m", "Change")

    git("init")
    (tmp_path / "sub").mkdir()
    for name, data in {"sub/kept": b"same\n", "a b": b"one\ntwo\n", "blob": b"\0\n\1"}.items():
        (tmp_path / name).write_bytes(data)
    commit()
    (tmp_path / "a b").rename(tmp_path / "caf\xe9")
    (tmp_path / "link").symlink_to("blob")
    commit()
    commit()
    cases = scenarios.from_git(tmp_path)
    assert [case.reverse for case in cases] == [False, False, True, True]
    assert cases[0].before == {"a b": File(b"one\ntwo\n")}
    assert cases[0].after == {"caf\xe9": File(b"one\ntwo\n"), "link": File(b"blob", "symlink")}
    assert outcomes(cases, commands.git_apply("git")) == {"right": 4}
    assert scenarios.from_git(tmp_path, limit=1) == cases[::2]
    assert scenarios.from_git(tmp_path / "sub") == cases


def test_a_missing_tool_or_family_is_named(monkeypatch, tmp_path):
    with pytest.raises(HarnessError, match="no family is named 'nope'"):
        generate(families=["nope"])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarnessError, match="git is not on PATH: install"):
        generate(families=["git-modes"])


def test_the_engine_is_never_imported():
    check = "import sys, conformance.corpus; sys.exit('purepatch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], cwd=Path(__file__).parents[2], check=True)
