"""Every rule of the gate can fail. A scripted purepatch stands before the real references."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from conformance import gate
from conformance.case import File
from conformance.patchers import builtin
from conformance.patchers.base import ABILITIES, Patcher, Reply
from conformance.scenarios import FAMILIES

FAMILY = {family.gate: name for name, family in reversed(FAMILIES.items())}  # the first
RIGHT = b"a\nB\nc\n"


class Scripted(Patcher):
    def __init__(self, name, act):
        super().__init__(name, takes=frozenset(ABILITIES) - {"single-file"})
        self.apply = act


def writes(data, status="applied"):
    def act(task):
        Path(task.scratch.root, "f.txt").write_bytes(data)
        return Reply(status, 0.0)

    return act


def says(status):
    return lambda task: Reply(status, 0.0)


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
    return {breach.rule for breach in gate.breaches(rows)}


@pytest.mark.parametrize("kind", ["clean", "drift", "adversarial", "solvable", "field", "git"])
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


def test_git_apply_decides_gits_format_and_is_only_reported_elsewhere(examine, make_case):
    assert broken(examine(make_case(family=FAMILY["git"]), git=says("refused"))) == {"as-git"}
    rows = examine(make_case(family=FAMILY["drift"]), git=says("refused"))
    assert (broken(rows), rows[-1]["checks"]) == (set(), {"git-as-gnu": "missed"})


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


def test_another_choice_of_an_open_place_is_counted(examine, make_case):
    rows = examine(make_case(family=FAMILY["adversarial"], basis="reference"), ours=writes(b"x"))
    assert (broken(rows), rows[0]["checks"]["open-place"]) == (set(), "missed")


def test_one_miss_in_a_hundred_passes_and_two_do_not(examine, make_case):
    case = make_case(family=FAMILY["solvable"])
    hit, miss = examine(case), examine(case, ours=says("refused"))
    assert broken(99 * hit + miss) == set()
    assert broken(98 * hit + 2 * miss) == {"solves"}
    elsewhere = examine(make_case(family="another"))
    assert broken(999 * elsewhere + miss) == {"solves"}


def test_the_fuzz_exception_is_narrow(examine, make_case):
    case = make_case(family=FAMILY["refuse"], before=b"x\nb\nc\n", after=None)
    rows = examine(case)
    assert (broken(rows), rows[0]["checks"]["never-wrong"]) == (set(), "fuzz-misplaces")
    assert broken(examine(case, ours=writes(b"other bytes"))) == {"never-wrong"}
    assert broken(examine(replace(case, patch=case.patch + b"+uncounted\n"))) == {"never-wrong"}
    exact = replace(case, before={"f.txt": File(b"a\nb\nc\n")})
    assert broken(examine(exact)) == {"never-wrong"}


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("before", "change", "excused"),
    [
        (b"x\nb\ny\n", b" a\n-b\n+B\n c\n", True),
        (b"x\nb\ny\na\nchanged\nc\n", b" a\n-b\n+B\n c\n", False),
        (b"x\ny\nz\n", b" a\n+B\n c\n", False),
        (b"x\n\nz\n", b" a\n-\n+B\n c\n", False),
    ],
)
def test_fuzz_is_not_excused_where_the_file_speaks_against_it(
    examine, make_case, before, change, excused, reverse
):
    counts = [2 + change.count(b"\n-"), 3]
    if reverse:
        change, counts = change.translate(bytes.maketrans(b"+-", b"-+")), counts[::-1]
    patch = b"--- a/f.txt\n+++ b/f.txt\n@@ -1,%d +1,%d @@\n%b" % (*counts, change)
    rows = examine(
        make_case(family=FAMILY["refuse"], before=before, after=None, patch=patch, reverse=reverse)
    )
    assert rows[0]["checks"]["never-wrong"] == ("fuzz-misplaces" if excused else "broken")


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
