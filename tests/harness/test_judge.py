"""The judge, against patchers that lie, refuse, half-write, hang, flood and crash."""

import json
import time

import pytest

from conformance.case import Edit, File
from conformance.judge import attempt
from conformance.patchers import builtin
from conformance.patchers.commands import shell_command
from conformance.patchers.process import OUTPUT_LIMIT

EDIT = r"printf 'a\nB\nc\n' > f.txt"


def judge(case, line, takes=("unified",), timeout=20):
    return attempt(case, shell_command("fake", frozenset(takes), line), timeout)


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        (EDIT, "right"),
        ("patch -p1", "right"),
        (f"{EDIT}; touch f.txt.orig f.txt.rej", "right"),
        ("true", "wrong"),
        (r"printf 'a\nB\nc' > f.txt", "wrong"),
        (f"{EDIT}; chmod +x f.txt", "wrong"),
        (f"{EDIT}; touch stray", "wrong"),
        (f"{EDIT}; touch ../../escaped", "wrong"),
        ("rm f.txt; mkfifo f.txt", "wrong"),
        ("rm f.txt; ln -s f.txt f.txt", "wrong"),
        ("cd ..; rm -r tree", "wrong"),
        ("dd if=/dev/null of=f.txt bs=1048576 seek=20000", "wrong"),
        ("false", "refused"),
        ("exit 128", "refused"),
        ("touch f.txt.rej; false", "refused"),
        ("echo a > f.txt; false", "partial"),
        (f"{EDIT}; false", "partial"),
        ("kill -KILL $$", "crashed"),
        ("no-such-program-anywhere", "crashed"),
    ],
)
def test_outcome(make_case, line, outcome):
    assert judge(make_case(), line).outcome == outcome


@pytest.mark.parametrize(
    ("line", "required", "allowed"),
    [
        ("false", "right", "right"),
        ("true", "wrong", "wrong"),
        (EDIT, "wrong", "right"),
        (f"{EDIT}; false", "partial", "partial"),
    ],
)
def test_where_a_refusal_is_required_or_allowed(make_case, line, required, allowed):
    assert judge(make_case(after=None), line).outcome == required
    assert judge(make_case(may_refuse=True), line).outcome == allowed


def test_an_uncaught_exception_earns_no_credit_for_caution(make_case, script):
    assert judge(make_case(after=None), script("raise ValueError")).outcome == "crashed"


def test_a_reject_file_that_the_case_names_is_judged(make_case):
    case = make_case(before={"x.rej": File(b"a\n")}, after={"x.rej": File(b"b\n")})
    assert judge(case, "echo b > x.rej").outcome == "right"
    assert judge(case, "echo c > x.rej").outcome == "wrong"


@pytest.mark.parametrize("line", ["sleep 600", "yes", "exec >&- 2>&-; sleep 600"])
def test_hanging_and_flooding_end_at_the_timeout(make_case, line):
    done = judge(make_case(), line, timeout=0.2)
    assert done.outcome == "timeout"
    assert len(done.reply.message) < 2 * OUTPUT_LIMIT


def test_a_flood_that_ends_is_judged_on_its_bytes(make_case):
    assert judge(make_case(), f"head -c 20000000 /dev/zero; {EDIT}").outcome == "right"


def test_a_child_left_behind_is_ended_and_not_waited_for(make_case, tmp_path):
    pulse = tmp_path / "pulse"
    line = f"{EDIT}; touch {pulse}; while :; do echo >> {pulse}; sleep 0.01; done &"
    assert judge(make_case(), line).outcome == "right"
    time.sleep(0.05)
    size = pulse.stat().st_size
    time.sleep(0.1)
    assert pulse.stat().st_size == size


def test_only_declared_abilities_are_tried(make_case):
    backwards = make_case(before=b"a\nB\nc\n", after=b"a\nb\nc\n", reverse=True)
    line = "patch -p1 -f ${CONFORMANCE_REVERSE:+-R}"
    assert judge(make_case(format="v4a"), EDIT).outcome == "unsupported"
    assert judge(backwards, line).outcome == "unsupported"
    assert judge(backwards, line, ["unified", "reverse"]).outcome == "right"


def test_a_single_file_patcher_gets_only_edits_to_one_file(make_case):
    takes, line = ["unified", "single-file"], 'patch "$CONFORMANCE_PATH"'
    other = {"g.txt": File(b"g\n")}
    before, after = ({"f.txt": File(data)} | other for data in (b"a\nb\nc\n", b"a\nB\nc\n"))
    assert judge(make_case(before=before, after=after), line, takes).outcome == "right"
    assert judge(make_case(before=before, after=None), line, takes).outcome == "wrong"
    assert judge(make_case(after=after), line, takes).outcome == "unsupported"
    assert judge(make_case(after={}), line, takes).outcome == "unsupported"
    two = make_case().patch + b"--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n"
    assert judge(make_case(after=None, patch=two), line, takes).outcome == "unsupported"


def test_a_str_replace_call_arrives_as_json(make_case):
    case = make_case(format="str-replace", patch=b"", edit=Edit("f.txt", "b", "B"))
    said = judge(case, "cat", ["str-replace"]).reply.message
    assert json.loads(said) == {"path": "f.txt", "old": "b", "new": "B", "all": False}


def test_nothing_of_the_answer_reaches_a_patcher(make_case, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    case = make_case("hush-id", after=b"hush-answer\n", family="hush-family", about="hush-about")
    said = judge(case, "cat; env; cd ../../..; find .; grep -r . .").reply.message
    assert "tree/f.txt" in said
    assert "hush" not in said


def test_git_sees_neither_an_outer_repository_nor_the_users_settings(
    make_case, tmp_path, monkeypatch
):
    for part in ("objects", "refs"):
        (tmp_path / ".git" / part).mkdir(parents=True)
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (tmp_path / ".gitconfig").write_text("[apply]\nwhitespace = error\n")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    patch = b"diff --git a/f.txt b/f.txt\n" + make_case().patch.replace(b"+B", b"+B ")
    case = make_case(patch=patch, after=b"a\nB \nc\n")
    assert attempt(case, builtin.load("git-apply"), 20).outcome == "right"
    assert judge(case, "git apply").outcome == "right"
