"""Codex's rollouts."""

import json

import pytest

from tests.harness.logs.samples import (
    FILE,
    RAISED,
    a,
    ids,
    jsonl,
)


def item(kind="response_item", **payload):
    return {"type": kind, "payload": payload}


TURN = [item("session_meta", cwd="/elsewhere"), item("turn_context", cwd="/home/w")]
RAISE = "*** Update File: /home/w/a.py\n@@\n-LIMIT = 1\n+LIMIT = 2\n"
RAISE_DIFF = "@@ -3,2 +3,2 @@\n \n-LIMIT = 1\n+LIMIT = 2\n"


def patch(body, diff=None, error=None, changes=None):
    id, text = f"c{next(ids)}", f"*** Begin Patch\n{body}*** End Patch\n"
    changes = changes or {"/home/w/a.py": {"type": "update", "unified_diff": diff}}
    end = item("event_msg", type="patch_apply_end", call_id=id, success=True, changes=changes)
    output = (
        f"apply_patch verification failed: {error}" if error else "Exit code: 0\nOutput:\nSuccess."
    )
    return [
        item(type="custom_tool_call", name="apply_patch", call_id=id, input=text),
        *[end] * (not error),
        item(type="custom_tool_call_output", call_id=id, output=output),
    ]


def shell(command):
    given = json.dumps({"cmd": command})
    return [
        item(type="function_call", name="exec_command", call_id=f"c{next(ids)}", arguments=given)
    ]


@pytest.mark.parametrize(
    ("before", "chunk", "diff", "after"),
    [
        ("x\ny\n\n", "-x\n+z\n", "@@ -1,3 +1,2 @@\n-x\n+z\n y\n-\n", "z\ny\n\n"),
        ("  x\ny\n", " x\n-y\n+z\n", "@@ -1,2 +1,2 @@\n-  x\n-y\n+x\n+z\n", "  x\nz\n"),
        ("x\ny", "-x\n+z\n", "@@ -1,2 +1,2 @@\n-x\n-y\n\\ No newline\n+z\n+y\n", "z\ny"),
        ("x\r\ny\r\n", "-x\n+z\n", "@@ -1,2 +1,2 @@\n-x\r\n+z\n y\r\n", "z\r\ny\r\n"),
        ("x\nx\n", "-x\n+z\n", "@@ -1,2 +1,2 @@\n x\n-x\n+z\n", "x\nz\n"),
    ],
)
def test_codexs_result_less_its_side_effects(take, before, chunk, diff, after):
    log = TURN + patch(f"*** Update File: a.py\n@@\n{chunk}", diff)
    assert take(log, files=a(before))[1] == [("reference", a(before), a(after))]


def test_codex_is_followed_with_its_side_effects(take):
    first = patch("*** Update File: a.py\n-x\n+z\n", "@@ -1,3 +1,2 @@\n-x\n+z\n y\n-\n")
    second = patch("*** Update File: a.py\n-y\n+w\n", "@@ -2 +2 @@\n-y\n+w\n")
    assert take(TURN + first + second, files=a("x\ny\n\n"))[1][1][1:] == (a("z\ny\n"), a("z\nw\n"))


def test_a_file_that_is_only_read_is_not_taken_for_a_script(take):
    change = {"/home/w/a.py": {"type": "add", "content": "black .\n"}}
    log = TURN + patch("*** Add File: a.py\n+black .\n", changes=change)
    log += shell("sed -n 1,5p /home/w/a.py")
    log += patch("*** Update File: a.py\n-black .\n+x\n", "@@ -1 +1 @@\n-black .\n+x\n")
    assert take(log)[1][-1] == ("reference", a("black .\n"), a("x\n"))


def test_a_fork_repeats_no_call_and_paths_become_relative(take):
    added = "".join(f"+{line}\n" for line in FILE.splitlines())
    add = patch(
        f"*** Add File: a.py\n{added}", changes={"/home/w/a.py": {"type": "add", "content": FILE}}
    )
    said, cases = take(TURN + add, TURN + add + TURN + add + patch(RAISE, RAISE_DIFF))
    assert cases == [("reference", {}, a(FILE)), ("reference", a(FILE), a(RAISED))]
    assert "repeated calls: 2" in said and "/home" not in take.written


def test_a_rejected_patch_is_judged_by_a_retry_in_pieces(take):
    rename = "@@\n-def area(width, height):\n+def size(width, height):\n"
    both = f"*** Update File: a.py\n{rename}@@\n-LIMIT= 1\n+LIMIT = 2\n"
    log = TURN + patch(both, error="Failed to find expected lines in a.py:\nLIMIT= 1")
    log += patch(f"*** Update File: a.py\n{rename}", rename.replace("@@", "@@ -1 +1 @@"))
    cases = take(log + patch(RAISE, RAISE_DIFF), files=a(FILE))[1]
    assert cases[-1] == ("retry", a(FILE), a(RAISED.replace("area", "size")))


@pytest.mark.parametrize(
    ("earlier", "cause"),
    [
        (shell("black ."), "a command may have changed"),
        (patch(RAISE, "@@ -1 +1 @@\n-LIMIT = 1\n+LIMIT = 2\n"), "does not agree"),
        (patch(RAISE + RAISE, RAISE_DIFF), "two sections"),
    ],
)
def test_a_lost_file_stays_lost(take, earlier, cause):
    said, cases = take(TURN + earlier + patch(RAISE, RAISE_DIFF), files=a(FILE))
    assert not cases and cause in said


def test_damage_loses_only_the_files_that_it_may_have_changed(take):
    call, *rest = patch("*** Update File: a.py\n-def area(width, height):\n", "")
    later = jsonl(patch(RAISE, RAISE_DIFF))
    assert take(jsonl(TURN) + b'{"type": "resp\n' + later, files=a(FILE))[1]
    for lost in (jsonl([call])[:-9] + b"\n", jsonl(rest)):
        assert not take(jsonl(TURN) + lost + later, files=a(FILE))[1]


def test_a_new_file_is_not_taken_for_its_namesake(take):
    change = {"/home/w/sub/a.py": {"type": "add", "content": "new\n"}}
    log = TURN + patch("*** Add File: sub/a.py\n+new\n", changes=change) + patch(RAISE, RAISE_DIFF)
    assert take(log, files=a(FILE))[1] == [
        ("reference", {}, {"sub/a.py": "new\n"}),
        ("reference", a(FILE), a(RAISED)),
    ]


def test_a_fork_in_another_checkout_starts_from_the_base(take):
    log = TURN + patch(RAISE, RAISE_DIFF) + [item("turn_context", cwd="/home/fork")]
    for name in ("a.py", "b.py"):
        change = {"type": "update", "unified_diff": "@@ -3 +3 @@\n-\n+# gap\n"}
        body = f"*** Update File: {name}\n-\n+# gap\n"
        log += patch(body, changes={f"/home/fork/{name}": change})
    said, cases = take(log, files={"a.py": FILE, "b.py": FILE})
    assert cases[1:] == [("reference", {"b.py": FILE}, {"b.py": FILE.replace("\n\n", "\n# gap\n")})]
    assert "changed in another checkout" in said


def test_two_sections_for_a_file_are_both_expected(take):
    rename = "*** Update File: a.py\n-def area(width, height):\n+def size(width, height):\n"
    log = TURN + patch(rename + RAISE, RAISE_DIFF) + patch(RAISE, RAISE_DIFF)
    said, cases = take(log, files=a(FILE))
    assert cases == [("reference", a(FILE), a(RAISED.replace("area", "size")))]
    assert "could not be followed" in said


def test_a_file_deleted_and_added_again(take):
    body = "*** Delete File: a.py\n*** Add File: a.py\n+new\n"
    log = TURN + patch(body, changes={"/home/w/a.py": {"type": "add", "content": "new\n"}})
    assert take(log, files=a(FILE))[1] == [("reference", a(FILE), a("new\n"))]


def test_an_older_codex_logs_no_change_and_may_run_in_a_subdirectory(take):
    script = f"apply_patch <<'EOF'\n*** Begin Patch\n{RAISE}*** End Patch\nEOF\n"
    given = json.dumps({"command": ["bash", "-lc", script]})
    log = [
        item(type="function_call", name="shell", call_id="c", arguments=given),
        item(type="function_call_output", call_id="c", output='{"output": "Success."}'),
    ]
    assert take(TURN + log, files={"w/a.py": FILE})[1] == [("reference", a(FILE), a(RAISED))]
