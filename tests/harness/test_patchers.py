"""The worker protocol, the reference tools, and the peers that are installed here."""

import os
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from conformance import environments
from conformance.case import Edit, File
from conformance.errors import HarnessError
from conformance.judge import attempt
from conformance.patchers import builtin
from conformance.patchers.worker import Worker

WORKER = """
import json, os, sys, time
def say(status, seconds, **more):
    reply = {{"id": request["id"], "status": status, "seconds": seconds, **more}}
    print(json.dumps(reply), flush=True)
print(json.dumps({{"protocol": 2, "version": "3.1", "takes": ["unified"]}}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if request["fuzz"] == 0:
        {fault}
    with open(request["root"] + "/f.txt", "w") as out:
        out.write("a\\nB\\nc\\n")
    say("applied", 0.25)
"""


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        ("raise ValueError", "crashed"),
        ("print('chatter', flush=True)", "crashed"),
        ("say('fine', 1); continue", "crashed"),
        ("say('refused', float('nan')); continue", "crashed"),
        ("say('refused', '0.1'); continue", "crashed"),
        ("say('refused', 1, repairs='counts'); continue", "crashed"),
        ("say('applied', 1); continue", "wrong"),
        ("while True: sys.stdout.write('x' * 99999)", "crashed"),
        ("while True: sys.stderr.write('x' * 99999)", "timeout"),
        ("time.sleep(600)", "timeout"),
        ("sys.stderr.write('x' * 999999)", "right"),
    ],
)
def test_a_workers_fault_costs_it_one_case(make_case, script, fault, outcome):
    with closing(Worker.meet("w", shlex.split(script(WORKER.format(fault=fault))))) as worker:
        timeout = 0.2 if outcome == "timeout" else 20
        assert attempt(make_case(fuzz=0), worker, timeout).outcome == outcome
        after = attempt(make_case(), worker, 20)
    assert (worker.version, after.outcome, after.reply.seconds) == ("3.1", "right", 0.25)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("""echo '{"protocol": 7}'""", "speaks protocol 7"),
        ("""echo '{"protocol": 1}'""", "speaks 2, in which each reply repeats the id"),
        ("""echo '{"protocol": 2, "takes": ["ed"]}'""", '"takes" must be'),
        ("echo no licence >&2", "did not start: it exited. no licence"),
    ],
)
def test_a_bad_greeting_is_named(line, message):
    with pytest.raises(HarnessError, match=message):
        Worker.meet("w", ["sh", "-c", line])


def test_a_workers_repairs_and_code_are_passed_on(make_case, script):
    fault = "say('refused', 1, repairs=['counts'], code='no-match'); continue"
    with closing(Worker.meet("w", shlex.split(script(WORKER.format(fault=fault))))) as worker:
        reply = attempt(make_case(fuzz=0), worker, 20).reply
    assert (reply.repairs, reply.code) == (("counts",), "no-match")


def test_gnu_patchs_placements_are_read(make_case):
    patch = make_case().patch + b"@@ -9 +9 @@\n-z\n+Z\n"
    done = attempt(make_case(before=b"0\n0\nx\nb\nc\n", patch=patch), builtin.load("gnu-patch"), 20)
    assert (done.reply.hunks, done.outcome) == (((2, 1), None), "partial")


def test_another_patch_is_passed_over_for_gpatch(tmp_path, monkeypatch):
    real = builtin.load("gnu-patch").argv[0]
    (tmp_path / "patch").write_text("#!/bin/sh\necho patch 2.0-12u11-Apple\n")
    (tmp_path / "patch").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarnessError, match="apt-get install patch"):
        builtin.load("gnu-patch")
    with pytest.raises(HarnessError, match="apt-get install git"):
        builtin.load("git-apply")
    (tmp_path / "gpatch").symlink_to(real)
    assert builtin.load("gnu-patch").argv[0] == str(tmp_path / "gpatch")


def test_the_swe_bench_chain_falls_through_to_patch(make_case):
    rotted = make_case(before=b"x\nb\nc\n", after=b"x\nB\nc\n")
    assert attempt(rotted, builtin.load("git-apply"), 20).outcome == "refused"
    assert attempt(rotted, builtin.load("swe-bench"), 20).outcome == "right"


def test_the_swe_bench_chain_resets_between_attempts(make_case):
    """`git apply --reject` makes the first hunk, which `patch --forward` would then decline."""
    patch = make_case().patch + b"@@ -5,3 +5,3 @@\n e\n-f\n+F\n g\n"
    case = make_case(before=b"a\nb\nc\nd\nx\nf\ng\n", after=b"a\nB\nc\nd\nx\nF\ng\n", patch=patch)
    assert attempt(case, builtin.load("swe-bench"), 20).outcome == "right"


def test_the_swe_bench_chain_counts_a_patch_that_is_there_as_applied(make_case):
    done = attempt(make_case(before=b"a\nB\nc\n", after=None), builtin.load("swe-bench"), 20)
    assert (done.reply.status, done.tree["f.txt"].data) == ("applied", b"a\nB\nc\n")


@pytest.mark.parametrize(
    "rest", [b"--- a/g\n+++ b/g\n@@ -1 +1 @@\n-g\n+G\n", b"\n"], ids=["a file", "a blank line"]
)
def test_recount_runs_on_into_what_follows_a_hunk(make_case, rest):
    case = make_case(
        before={**make_case().before, "g": File(b"g\n")}, patch=make_case().patch + rest
    )
    assert attempt(case, builtin.load("git-apply"), 20).applied
    assert not attempt(case, builtin.load("git-apply-recount"), 20).applied


@pytest.mark.parametrize(
    ("header", "is_given"),
    [
        (b"index 1234567..89abcde 100755\n", True),
        (b"new file mode 100644\nindex 0000000..89abcde\n", True),
        (b"rename from f.txt\nrename to g.txt\n", False),
        (b"old mode 100644\nnew mode 100755\n", False),
        (b"index 1234567..89abcde 120000\n", False),
        (b"GIT binary patch\n", False),
        (b"new file mode 100644\nindex 0000000..e69de29\ndiff --git a/g b/g\n", False),
    ],
)
def test_a_patcher_can_decline_gits_extensions(
    harness, no_plots, make_case, script, header, is_given
):
    case = make_case(patch=b"diff --git a/f.txt b/f.txt\n" + header + make_case().patch)
    worker = script(
        WORKER.format(fault="pass").replace('"unified"', '"unified", "no-git-extensions"')
    )
    patchers = ("--command", "c:no-git-extensions=true", "--worker", f"w={worker}")
    rows = harness("run", *patchers, "--command", "plain=true", cases=[case])[2]
    given = {row["patcher"]: row["outcome"] != "unsupported" for row in rows}
    assert given == {"c": is_given, "w": is_given, "plain": True}


def test_a_peer_that_cannot_be_installed_is_absent(harness, make_case, tmp_path, monkeypatch):
    monkeypatch.setenv("PUREPATCH_CONFORMANCE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("sys.executable", shutil.which("false"))
    status, said, rows = harness("run", "--patcher", "unipatch", cases=[make_case()])
    assert (status, rows[0]["outcome"]) == (0, "unsupported")
    assert "could not be installed" in said
    assert "absent" in (tmp_path / "out/index.html").read_text()


INPUTS = {
    "unified": {},
    "search-replace": {"patch": b"f.txt\n<<<<<<< SEARCH\nb\n=======\nB\n>>>>>>> REPLACE\n"},
    "v4a": {"patch": b"*** Begin Patch\n*** Update File: f.txt\n@@\n a\n-b\n+B\n*** End Patch\n"},
    "str-replace": {"patch": b"", "edit": Edit("f.txt", "b", "B")},
    "json-edit": {"patch": b'{"file_path": "f.txt", "old_string": "b", "new_string": "B"}'},
    "reply": {
        "patch": b"So:\n```diff\n--- a/f.txt\n+++ b/f.txt\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n```\n"
    },
}


@pytest.mark.parametrize("name", builtin.BUILTIN)
def test_each_builtin_applies_and_refuses_in_all_that_it_takes(make_case, name, monkeypatch):
    def no_install(*_):
        pytest.skip(f"`python -m conformance run --patcher {name} --limit 1` installs this peer")

    if not os.environ.get("CI"):  # together they take gigabytes
        monkeypatch.setattr(environments, "step", no_install)
    with closing(builtin.load(name)) as patcher:
        assert patcher.takes, patcher.absent
        for format in patcher.takes.intersection(INPUTS):
            given = INPUTS[format] | {"format": format}
            assert attempt(make_case(**given), patcher, 20).outcome == "right"
            elsewhere = make_case(before=b"nothing of the kind\n", **given)
            assert attempt(elsewhere, patcher, 20).outcome == "refused"
            if given["format"] != "str-replace":
                prose = make_case(format=format, patch=b"I have made the change.\n", after=None)
                # busybox exits 0 on finding no patch, and has no adapter that could say otherwise.
                assert attempt(prose, patcher, 20).applied == (name == "busybox")
        if "whole-file" in patcher.takes:
            case = make_case(format="whole-file", patch=b"f.txt\n```\na\nB\nc\n```\n")
            assert attempt(case, patcher, 20).outcome == "right"
        if "reverse" in patcher.takes:
            case = make_case(before=b"a\nB\nc\n", after=b"a\nb\nc\n", reverse=True)
            assert attempt(case, patcher, 20).outcome == "right"


def test_the_page_on_peers_has_each_ones_own_description():
    table = "\n".join(f"| `{name}` | {entry.call} |" for name, entry in builtin.BUILTIN.items())
    page = (Path(__file__).parents[2] / "docs/peers.md").read_text(encoding="utf-8")
    assert f"|---|---|\n{table}\n\n" in page, f"the table should be:\n{table}"


def test_gnu_patch_declines_an_applied_patch_except_in_the_gate(make_case):
    patch = b"--- a/f.txt\n+++ b/f.txt\n@@ -1,3 +1,4 @@\n a\n b\n+new\n c\n"
    case = make_case(before=b"a\nb\nnew\nc\n", after=None, patch=patch)
    assert attempt(case, builtin.load("gnu-patch"), 20).outcome == "right"
    assert attempt(case, builtin.load_for_gate("gnu-patch"), 20).outcome == "wrong"
