"""Every rule of the gate can fail. A scripted purepatch stands before the real references."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from conformance import gate, known_failures, verdict
from conformance.case import File
from conformance.patchers import builtin
from conformance.patchers.base import ABILITIES, Patcher, Reply
from conformance.scenarios import FAMILIES, Family

KINDS = ("clean", "drift", "adversarial", "solvable", "field", "git", "look-alike", "history-drift")
FAMILY = {kind: f"some-{kind}" for kind in (*KINDS, "refuse", "misleading")}
RIGHT = b"a\nB\nc\n"


@pytest.fixture(autouse=True)
def a_family_of_each_kind(monkeypatch):
    for kind, name in FAMILY.items():
        monkeypatch.setitem(FAMILIES, name, Family(name, "", kind, lambda rngs, sources: (), 0))


class Scripted(Patcher):
    def __init__(self, name, act):
        super().__init__(name, takes=frozenset(ABILITIES) - {"single-file"})
        self.apply = act


def writes(data, status="applied"):
    def act(task):
        Path(task.scratch.root, "f.txt").write_bytes(data)
        return Reply(status, 0.0)

    return act


def says(status, message=""):
    return lambda task: Reply(status, 0.0, message)


@pytest.fixture(scope="module")
def gnu():
    return builtin.load("gnu-patch").apply


@pytest.fixture(scope="module")
def examine(gnu):
    """By default both of our modes do as GNU patch does, all or nothing."""
    git = builtin.load("git-apply").apply

    def faithful(task):
        target = Path(task.scratch.root, "f.txt")
        saved, reply = target.read_bytes(), gnu(task)
        if reply.status != "applied":
            target.write_bytes(saved)
        return reply

    def run(case, ours=faithful, gnu_mode=faithful, gnu=gnu, git=git):
        return gate.examine(case, [*map(Scripted, gate.PANEL, (ours, gnu_mode, gnu, git))], 20)

    run.faithful = faithful
    return run


def broken(rows):
    return {breach.rule for breach in verdict.breaches(rows)}


@pytest.mark.parametrize("kind", KINDS)
def test_a_right_result_breaks_nothing(examine, make_case, kind):
    assert broken(examine(make_case(family=FAMILY[kind]))) == set()


@pytest.mark.parametrize(
    ("kind", "ours", "rules"),
    [
        ("clean", says("refused"), {"clean"}),
        ("drift", says("refused"), {"keeps-up"}),
        ("drift", writes(b"x"), {"keeps-up", "never-wrong"}),
        ("solvable", says("refused"), {"solves"}),
        ("solvable", says("applied"), {"solves", "never-wrong"}),
        ("look-alike", says("refused"), {"look-alikes"}),
        ("look-alike", writes(b"x"), {"look-alikes", "never-wrong"}),
        ("history-drift", says("refused"), {"real-drift"}),
        ("history-drift", writes(b"x"), {"real-drift", "never-wrong"}),
        ("misleading", writes(b"x"), set()),
        ("misleading", says("crashed"), {"sound"}),
        ("field", says("refused"), {"field"}),
        ("git", writes(b"x"), {"as-git"}),
        ("adversarial", writes(b"x"), {"never-wrong"}),
        ("adversarial", says("crashed"), {"sound"}),
        ("adversarial", says("timeout"), {"sound"}),
        ("adversarial", says("unsupported"), {"sound"}),
        ("adversarial", writes(b"x", "refused"), {"sound"}),
    ],
)
def test_the_default_mode_can_fail(examine, make_case, kind, ours, rules):
    assert broken(examine(make_case(family=FAMILY[kind]), ours=ours)) == rules


def test_applying_what_must_be_refused_fails(examine, make_case):
    case = make_case(family=FAMILY["refuse"], before=b"a\nz\nc\n", after=None)
    assert broken(examine(case)) == set()
    assert broken(examine(case, ours=writes(RIGHT))) == {"never-wrong"}


def test_the_references_are_held_to_clean_cases(examine, make_case):
    case = make_case(family=FAMILY["clean"])
    assert broken(examine(case, git=says("refused"))) == {"clean"}
    assert broken(examine(case, gnu=says("refused"), gnu_mode=says("refused"))) == {"clean"}


def test_git_apply_decides_gits_format_and_nothing_else(examine, make_case):
    assert broken(examine(make_case(family=FAMILY["git"]), git=says("refused"))) == {"as-git"}
    assert broken(examine(make_case(family=FAMILY["drift"]), git=says("refused"))) == set()


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("fault", ["offset", "fuzz", "no hunks", "bytes", "refusal"])
def test_each_departure_from_gnu_patch_fails(examine, make_case, fault, backwards):
    def departs(task):
        if task.reverse != backwards:
            return examine.faithful(task)
        if fault == "refusal":
            return Reply("refused", 0.0, hunks=((0, 0),))
        reply = examine.faithful(task)
        if fault == "bytes":
            writes(b"x")(task)
        hunks = {"offset": ((1, 0),), "fuzz": ((0, 1),), "no hunks": ()}
        return replace(reply, hunks=hunks.get(fault, reply.hunks))

    rows = examine(make_case(family=FAMILY["adversarial"]), gnu_mode=departs)
    assert broken(rows) == {"gnu-backwards" if backwards else "gnu-forwards"}


def test_places_may_be_listed_by_file_where_a_patch_comes_back_to_one(examine, make_case):
    other = b"--- a/g.txt\n+++ b/g.txt\n@@ -1 +1 @@\n-g\n+G\n"
    again = b"--- a/f.txt\n+++ b/f.txt\n@@ -1 +1 @@\n-c\n+C\n"
    case = make_case(
        before={"f.txt": File(b"a\nb\nc\n"), "g.txt": File(b"g\n")},
        after={"f.txt": File(b"a\nB\nC\n"), "g.txt": File(b"G\n")},
        patch=make_case().patch + other + again,
    )

    def listing(*hunks):
        rows = examine(case, gnu_mode=lambda task: replace(examine.faithful(task), hunks=hunks))
        return rows[1]["checks"]["gnu-forwards"]

    assert listing((0, 0), (2, 0), (0, 0)) == "held"
    assert listing((0, 0), (1, 0), (0, 0)) == "broken"


def test_a_refusal_must_name_the_same_hunks_and_write_nothing(examine, make_case, gnu):
    patch = make_case().patch + b"@@ -9 +9 @@\n-y\n+z\n"
    case = make_case(family=FAMILY["refuse"], patch=patch, after=None)
    assert broken(examine(case)) == set()
    assert "gnu-forwards" in broken(examine(case, gnu_mode=gnu))
    other = Reply("refused", 0.0, hunks=(None, (0, 0)))
    assert "gnu-forwards" in broken(examine(case, gnu_mode=lambda task: other))


def test_only_the_intended_result_on_gits_format_excuses_a_departure(examine, make_case):
    case, fails = make_case(family=FAMILY["git"]), says("refused")
    rows = examine(case, gnu=fails)
    assert (broken(rows), rows[1]["checks"]["gnu-forwards"]) == (set(), "git-format")
    assert "gnu-forwards" in broken(examine(case, gnu=fails, gnu_mode=writes(b"x")))
    assert "gnu-forwards" in broken(examine(case, gnu_mode=writes(RIGHT)))  # no placements
    assert "gnu-forwards" in broken(examine(make_case(family=FAMILY["drift"]), gnu=fails))


@pytest.mark.parametrize("basis", ["reference", "policy"])
def test_another_choice_of_an_open_place_fails(examine, make_case, basis):
    case = make_case(family=FAMILY["adversarial"], basis=basis, may_refuse=True)
    assert broken(examine(case, ours=says("refused"))) == set()
    assert broken(examine(case, ours=writes(b"x"))) == {"open-place"}


def test_declining_fuzz_is_counted_and_misplacing_it_fails(examine, make_case):
    case = make_case(family=FAMILY["drift"], before=b"x\nb\nc\n", after=b"x\nB\nc\n")
    rows = examine(case, ours=says("refused"))
    assert (broken(rows), rows[0]["checks"]["keeps-up"]) == (set(), "fuzz-refused")
    assert broken(examine(case, ours=writes(b"x"))) == {"keeps-up", "never-wrong"}


def test_a_refusal_must_use_one_of_the_cases_words(examine, make_case):
    words = ("already", "Made")
    case = make_case(family=FAMILY["field"], before=RIGHT, after=None, says=words)
    assert broken(examine(case, ours=says("refused", "This edit was MADE before."))) == set()
    assert broken(examine(case, ours=says("refused", "No match."))) == {"says"}
    either = make_case(family=FAMILY["field"], may_refuse=True, says=words)
    assert broken(examine(either)) == set()


def test_the_solvable_look_alikes_count_together(examine, make_case):
    case = make_case(family=FAMILY["look-alike"])
    hit, miss = examine(case), examine(case, ours=says("refused"))
    elsewhere = [row | {"family": "another"} for row in hit]
    assert broken(17 * elsewhere + 3 * miss) == set()
    assert broken(16 * hit + 3 * miss) == {"look-alikes"}
    refusable = examine(replace(case, may_refuse=True), ours=says("refused"))
    assert broken(99 * refusable + miss) == {"look-alikes"}


def test_real_drift_is_counted_beside_gnu_patch(examine, make_case):
    no, family = says("refused"), FAMILY["history-drift"]
    behind = examine(make_case("a", family=family), ours=no)
    ahead = examine(make_case("b", family=family), gnu=no, gnu_mode=no)
    neither = examine(make_case("c", family=family), ours=no, gnu=no, gnu_mode=no)
    assert broken(behind + ahead + neither) == set()
    assert broken(behind + neither) == {"real-drift"}
    (quota,) = verdict.quotas(behind + neither)
    assert str(quota) == "0 of 2 are right, and GNU patch has 1"


def test_one_miss_in_a_hundred_passes_and_two_do_not(examine, make_case):
    case = make_case(family=FAMILY["solvable"])
    hit, miss = examine(case), examine(case, ours=says("refused"))
    assert broken(99 * hit + miss) == set()
    assert broken(98 * hit + 2 * miss) == {"solves"}
    elsewhere = examine(make_case(family="another"))
    assert broken(999 * elsewhere + miss) == {"solves"}


def test_misplacing_a_hunk_as_gnu_patch_does_is_no_excuse(examine, make_case):
    case = make_case(family=FAMILY["refuse"], before=b"x\nb\nc\n", after=None)
    assert broken(examine(case)) == {"never-wrong"}


@pytest.mark.usefixtures("no_plots")
def test_a_known_failure_passes_until_it_is_mended(harness, make_case, tmp_path):
    listed, cases = tmp_path / "known.txt", [make_case("misjudged", after=b"other\n")]
    assert harness("gate", "--known", listed, "--update-known", cases=cases)[0] == 0
    status, said, _ = harness("gate", "--known", listed, cases=cases)
    assert (status, "with 2 known failures" in said) == (0, True)

    another = make_case("another", after=b"a third\n")
    status, said, _ = harness("gate", "--known", listed, cases=[*cases, another])
    assert (status, "first another" in said, "first misjudged" in said) == (1, True, False)

    listed.write_text(listed.read_text().replace("solves", "sound"))  # which it does not break
    status, said, _ = harness("gate", "--known", listed, cases=cases)
    assert (status, "still-fails: 1 in mine" in said) == (1, True)
    assert "no longer fails sound: take it off known.txt" in said


@pytest.mark.usefixtures("no_plots")
def test_a_listed_name_binds_only_the_default_cases(harness, tmp_path):
    listed = tmp_path / "known.txt"
    listed.write_bytes(b"\xef\xbb\xbf# A comment.\r\n\r\nclean clean clean-0001\r\n")
    argv = ["gate", "--known", listed, "--family=clean", "--limit=1"]
    status, said, _ = harness(*argv)
    assert (status, "no longer fails clean" in said) == (1, True)
    assert harness(*argv, "--seed=1")[0] == 0
    assert harness(*argv, "--update-known")[0] == 0
    assert "clean-0001" not in listed.read_text()
    listed.write_text("no-rule clean clean-0001")
    status, said, _ = harness(*argv)
    assert (status, "line 1: expected a rule" in said) == (2, True)


def test_on_fresh_cases_only_a_listed_rule_and_family_is_known(examine, make_case, tmp_path):
    entries = {known_failures.Entry("never-wrong", FAMILY["look-alike"], "some-other-case")}
    rows = examine(make_case(family=FAMILY["look-alike"]), ours=writes(b"x"))
    rows += examine(make_case("two", family=FAMILY["refuse"], after=None))
    known_failures.KnownFailures(tmp_path, entries, by_family=True).mark(rows)
    found = {(breach.rule, breach.case) for breach in verdict.breaches(rows)}
    assert found == {("look-alikes", "one"), ("never-wrong", "two")}


@pytest.mark.usefixtures("no_plots")
def test_a_listed_case_must_exist(harness, make_case, tmp_path, monkeypatch):
    monkeypatch.setattr("conformance.scenarios.generate", lambda **_: [make_case()])
    (tmp_path / "known.txt").write_text("sound mine gone")
    status, said, _ = harness("gate", "--known=known.txt")
    assert (status, "lists gone, which is no case" in said) == (2, True)


@pytest.mark.usefixtures("no_plots")
def test_a_disagreement_is_saved_and_reproduces(harness, make_case, tmp_path):
    cases = [make_case("fine"), make_case("misjudged", after=b"something else\n")]
    status, said, _ = harness("gate", cases=cases)
    assert (status, "gate FAILED" in said) == (1, True)
    (folder,) = (tmp_path / "out/disagreements").iterdir()
    assert (folder / "expected/f.txt").read_bytes() == b"something else\n"
    assert "BROKEN, never-wrong" in (folder / "README.txt").read_text()
    again = subprocess.run([folder / "reproduce.sh"], capture_output=True, text=True)
    assert (again.returncode, "first misjudged" in again.stdout) == (1, True)
    assert "The gate FAILED" in (folder / "rerun/index.html").read_text()


@pytest.mark.usefixtures("no_plots")
def test_the_real_engine_passes_on_a_tree_and_on_a_history(harness, tmp_path):
    repo = tmp_path / "repo"
    repo.mkdir()
    git = ["git", "-C", repo, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    for factor in (2, 3, 4):
        bodies = (f"def f{n}(x):\n    return x * {n * factor}\n\n\n" for n in range(30))
        (repo / "module.py").write_text("".join(bodies))
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "--quiet", "-m", "Change"], check=True)
    for source in (["--from-git", repo], ["--from-tree", repo, "--family=clean", "--limit=5"]):
        status, said, _ = harness(*source)
        assert (status, "gate passed" in said) == (0, True), said
