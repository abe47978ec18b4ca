"""The harness against patchers that talk out of turn, climb out, dig deep, or are interrupted."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from conformance import corpus, results, runner
from conformance.case import File
from conformance.judge import attempt
from conformance.patchers.commands import shell_command
from conformance.patchers.worker import Worker
from conformance.signals import Stopped, stoppable

EDIT = r"printf 'a\nB\nc\n' > f.txt"

# It takes a while over each edit, and after one with fuzz 0 it claims a success too many.
TALKER = """
import json, sys, threading, time
def say(**message):
    sys.stdout.write(json.dumps(message) + "\\n")
    sys.stdout.flush()
say(protocol=2, takes=["unified"])
for line in sys.stdin:
    request = json.loads(line)
    time.sleep(0.03)
    reply = {{"seconds": 0, "id": request["id"]}}
    with open(request["root"] + "/f.txt", "r+") as file:
        fits = file.read() == "a\\nb\\nc\\n"
        if fits:
            file.seek(0)
            file.write("a\\nB\\nc\\n")
    say(status="applied" if fits else "refused", **reply)
    again = lambda reply=reply: say(status="applied", **reply)
    if request["fuzz"] == 0:
        {fault}
"""
LATE_LINES = ["again()", "time.sleep(0.2); again()", "threading.Timer(0.045, again).start()"]


@pytest.fixture
def scratch_space(tmp_path, monkeypatch):
    """Where scratch trees go. Nothing may be left there."""
    (space := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(space))
    monkeypatch.setenv("TMPDIR", str(space))
    yield space
    assert not list(space.iterdir())


def outcomes(make_case, command, first):
    turns = [make_case(), make_case(before=b"x\n", after=None)] * 3
    with closing(Worker.meet("w", shlex.split(command))) as worker:
        return [attempt(case, worker, 20) for case in (first, *turns)]


@pytest.mark.parametrize("fault", LATE_LINES)
def test_a_second_line_is_passed_over(make_case, script, fault):
    done = outcomes(make_case, script(TALKER.format(fault=fault)), make_case(fuzz=0))
    assert [each.outcome for each in done] == ["right"] * 7


def test_a_reply_must_repeat_the_id(make_case, script):
    source = TALKER.format(fault="pass").replace('request["id"]', "None")
    done = outcomes(make_case, script(source), make_case())
    assert {each.outcome for each in done} == {"crashed"}
    assert "has the id None" in done[0].reply.message


def judge(case, line):
    return attempt(case, shell_command("bad", frozenset({"unified"}), line), 60)


@pytest.mark.parametrize("levels", range(1, 9))
def test_a_write_above_the_tree_is_seen(make_case, scratch_space, levels):
    stray = "../" * levels + "stray.orig"
    done = judge(make_case(), f"{EDIT}; touch {stray}")
    assert (done.outcome, stray in done.tree) == ("wrong", True)
    assert judge(make_case(after=None), f"touch {stray}; false").outcome == "partial"


@pytest.mark.parametrize("depth", [1100, 3000])
def test_deep_directories_are_judged_and_removed(make_case, script, scratch_space, depth):
    dig = f"import os\nfor _ in range({depth}): os.mkdir('d'); os.chdir('d')\nopen('f', 'w')"
    assert judge(make_case(), f"{EDIT}; {script(dig)}").outcome == "wrong"


def test_a_case_may_itself_be_deep(make_case, scratch_space):
    deep = {"d/" * 1100 + "f": File(b"x")}
    before, after = ({"f.txt": File(data)} | deep for data in (b"a\nb\nc\n", b"a\nB\nc\n"))
    assert judge(make_case(before=before, after=after), EDIT).outcome == "right"


def test_a_locked_directory_is_removed(make_case, scratch_space):
    assert judge(make_case(), "mkdir d; touch d/f; chmod 0 d").outcome == "wrong"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


HANGER = """
import json, os, sys, time
print(json.dumps({{"protocol": 2, "takes": ["unified"]}}), flush=True)
for line in sys.stdin:
    if (request := json.loads(line))["fuzz"] == 0:
        print(os.getpid(), os.getppid(), file=open({pids!r}, "a"), flush=True)
        time.sleep(100)
    print(json.dumps({{"id": request["id"], "status": "refused", "seconds": 0}}), flush=True)
"""


@pytest.mark.parametrize(
    ("kind", "number", "send"),
    [
        ("--command", signal.SIGINT, os.killpg),  # as a terminal sends Ctrl-C
        ("--command", signal.SIGTERM, os.kill),
        ("--worker", signal.SIGTERM, os.kill),
    ],
)
def test_a_signal_ends_every_process_and_keeps_what_is_finished(
    make_case, script, tmp_path, scratch_space, kind, number, send
):
    cases = [make_case(f"case-{n}", fuzz=2 if n < 4 else 0) for n in range(8)]
    corpus.write(cases, tmp_path / "corpus")
    (pids := tmp_path / "pids").touch()
    line = f"test $CONFORMANCE_FUZZ = 0 && echo $$ $PPID >> {pids} && exec sleep 100"
    if kind == "--worker":
        line = "exec " + script(HANGER.format(pids=str(pids)))
    options = ["--corpus", tmp_path / "corpus", "--out", tmp_path, "--jobs", "2", "--timeout", "99"]
    with subprocess.Popen(
        [sys.executable, "-m", "conformance", "run", kind, f"slow={line}", *options],
        cwd=Path(runner.__file__).parent.parent,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_for(lambda: len(pids.read_text().split()) == 4)
        send(run.pid, number)
        said = run.communicate(timeout=30)[1]
    assert run.returncode == 128 + number
    assert "4 of 8 cases" in said and "Traceback" not in said
    assert not any(map(is_running, pids.read_text().split()))
    assert [row["case"] for row in results.read([tmp_path])] == [case.id for case in cases[:4]]


def test_a_signal_while_a_patcher_starts_still_ends_it(make_case, monkeypatch):
    started, popen = [], subprocess.Popen

    def start_then_signal(*args, **options):
        started.append(popen(*args, **options))
        signal.raise_signal(signal.SIGTERM)
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", start_then_signal)
    with pytest.raises(Stopped), stoppable():
        judge(make_case(), "exec sleep 30")
    with pytest.raises(Stopped), stoppable():
        Worker.meet("w", ["sleep", "30"])
    assert [child.returncode for child in started] == [-signal.SIGKILL] * 2


def test_a_pool_that_loses_a_process_keeps_what_is_finished():
    with pytest.raises(Stopped, match="was killed") as stop:
        runner.spread(lambda n: n if n < 3 else os._exit(1), range(9), 1)
    assert (stop.value.finished, stop.value.status) == ([0, 1, 2], 2)


def test_the_pool_keeps_the_order_and_passes_errors_on():
    assert runner.spread(lambda n: time.sleep(n / 50) or n, [3, 0, 1], 2) == [3, 0, 1]
    with pytest.raises(RuntimeError, match="JSONDecodeError"):
        runner.spread(json.loads, ["1", "{"], 2)
