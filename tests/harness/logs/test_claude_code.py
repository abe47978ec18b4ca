"""Claude Code's transcripts, and with them what holds for any log: retries and damage."""

import gzip

import pytest

from conformance import corpus
from tests.harness.logs.samples import (
    FILE,
    RAISED,
    a,
    ids,
    jsonl,
)

NOT_FOUND = "String to replace not found in file.\nString: Found 2 matches"


def use(name, given, details=None, error=None):
    id = f"t{next(ids)}"
    call = {"type": "tool_use", "id": id, "name": name, "input": given}
    answer = {"type": "tool_result", "tool_use_id": id, "content": "Done."}
    if error:
        answer |= {"is_error": True, "content": f"<tool_use_error>{error}</tool_use_error>"}
        details = f"Error: {error}"
    return [
        {"type": "assistant", "sessionId": "s", "cwd": "/home/w", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [answer]}, "toolUseResult": details},
    ]


def edit(old, new, before=None, patch=None, error=None, **details):
    details |= {"originalFile": before, "structuredPatch": []}
    if patch:
        details["structuredPatch"] = [{"oldStart": patch[0], "lines": patch[1:]}]
    given = {"file_path": "/home/w/a.py", "old_string": old, "new_string": new}
    return use("Edit", given, details, error)


def read(text, total=None):
    lines = text.count("\n") + 1
    file = {"content": text, "startLine": 1, "numLines": lines, "totalLines": total or lines}
    return use("Read", {"file_path": "/home/w/a.py"}, {"type": "text", "file": file})


def retry():
    return edit("LIMIT = 1", "LIMIT = 2", FILE, [4, "-LIMIT = 1", "+LIMIT = 2"])


def rejected():
    return edit("LIMIT  = 1", "LIMIT = 2", error=NOT_FOUND)


def test_only_the_file_the_edit_and_the_result_are_kept(take):
    chat = [
        {"type": "summary", "leafUuid": "u"},
        {"type": "user", "message": {"content": "secret"}},
    ]
    said, cases = take(gzip.compress(jsonl(chat + retry())))
    assert cases == [("reference", a(FILE), a(RAISED))]
    assert "secret" not in take.written and "/home" not in take.written
    assert "It holds your source code" in said and "Errno" not in said


@pytest.mark.parametrize(
    ("before", "old", "new", "patch", "after"),
    [
        ("\tx\n\ty\n", "y", "z", [1, "   x", "-  y", "+  z"], "\tx\n\tz\n"),
        ("x\n", "x", "x\n\ty", [1, " x", "+  y"], "x\n\ty\n"),
        ("x\ny", "y", "z", [1, " x", "-y", "+z"], "x\nz"),
        ("x\ny\nz\n", "y", "", [1, " x", "-y", " z"], "x\nz\n"),
        ("\tx\ny\nz\n", "y", "", [1, "   x", "-y", " z"], "\tx\nz\n"),
        ("say “a”\n", 'say "a"', 'say "b"', [1, "-say “a”", "+say “b”"], "say “b”\n"),
    ],
)
def test_claude_codes_result(take, before, old, new, patch, after):
    assert take(edit(old, new, before, patch))[1] == [("reference", a(before), a(after))]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (edit("LIMIT = 1", "LIMIT = 2", None), "lacks the file"),
        (edit("1", "2", FILE, userModified=True), "the user changed"),
        (edit("1", "2", FILE, [1, "-other", "+lines"]), "does not agree"),
        (edit("1", "1", error="No changes: they are exactly the same."), "changes nothing"),
        (edit("1", "2", error="File has not been read yet."), "other than its text"),
        (edit("1", "\ud800", FILE), "not UTF-8"),
        (retry()[:1], "no result"),
        (rejected(), "lacks the file"),
        (read(FILE, total=99) + rejected(), "lacks the file"),
        (read("LIMIT  = 1\n") + rejected(), "does not agree"),
        (read(FILE) + use("Bash", {"command": "sed -i s/1/3/ a.py"}) + rejected(), "a command"),
    ],
)
def test_what_is_not_certain_is_left_out(take, log, cause):
    said, cases = take(log)
    assert not cases and "left out: 1\n" in said and cause in said


def test_a_rejected_call_is_judged_by_its_retry(take):
    tests = use("Bash", {"command": "cat a.py; pytest a.py"})
    assert ("retry", a(FILE), a(RAISED)) in take(rejected() + tests + retry())[1]
    assert not take.cases[1].may_refuse and take.cases[1].family == "claude-code-rejected"
    assert take(read(FILE) + rejected())[1] == [("unjudged", a(FILE), None)]
    for between in (
        use("Bash", {"command": "git checkout ."}),
        use("Write", {"file_path": "/home/w/a.py", "content": FILE}),
    ):
        assert [case[0] for case in take(rejected() + between + retry())[1]] == ["reference"]


def test_a_retry_may_be_in_a_later_log_that_repeats_the_call(take):
    parent = read(FILE) + rejected()
    said, cases = take(parent, parent + retry())
    assert cases[1:] == [("retry", a(FILE), a(RAISED))] and "repeated calls: 1" in said


def test_an_unrelated_edit_is_no_retry(take):
    other = FILE.replace("def area", "def size")
    log = rejected() + edit("def area", "def size", FILE) + edit("LIMIT = 1", "LIMIT = 2", other)
    assert take(log)[1][-1] == ("retry", a(FILE), a(RAISED))


@pytest.mark.parametrize("new", ["LIMIT = 6", "\nLIMIT = 2", "LIMIT = 2  # and a remark"])
def test_a_retry_that_makes_another_edit_is_no_oracle(take, new):
    log = edit("LIMIT  = 1", new, error=NOT_FOUND) + retry()
    assert take(log)[1][-1] == ("unjudged", a(FILE), None)


def test_a_file_that_claude_code_gives_as_null_is_followed_from_the_base(take):
    log = edit("LIMIT = 1", "LIMIT = 2", None, [4, "-LIMIT = 1", "+LIMIT = 2"])
    log += edit("LIMIT = 2", "LIMIT = 1", None, [4, "-LIMIT = 2", "+LIMIT = 1"])
    cases = take(log, files=a(FILE))[1]
    assert cases == [("reference", a(FILE), a(RAISED)), ("reference", a(RAISED), a(FILE))]


def test_an_edit_that_claude_code_only_staged_is_not_followed(take):
    log = read(FILE) + edit("1", "3", FILE, staged=True) + edit("1", "2", None)
    assert take(log)[1] == [("reference", a(FILE), a(RAISED))]


def test_a_log_without_edits_says_so(take):
    assert "The logs hold no edit call" in take(read(FILE))[0]


def test_an_ambiguous_call_may_be_refused(take):
    twice = edit("width", "w", error="Found 2 matches of the string to replace")
    take(twice + edit("(width", "(w", FILE))
    assert [(case.basis, case.may_refuse) for case in take.cases][1] == ("retry", True)


def test_several_edits_in_a_call_are_a_case_each(take):
    edits = [{"old_string": "1", "new_string": "2"}, {"old_string": "2", "new_string": "3"}]
    log = use("MultiEdit", {"file_path": "a.py", "edits": edits}, {"originalFileContents": "1\n"})
    log[1]["tool_use_result"] = log[1].pop("toolUseResult")
    assert [case[1:] for case in take(log)[1]] == [(a("1\n"), a("2\n")), (a("2\n"), a("3\n"))]


def test_damage_is_named_and_ends_nothing(take):
    log = b'{"type": "user",\n' + jsonl(retry()) + b"\xff\n[1]\n"
    cut = gzip.compress(jsonl(edit("1", "3", FILE) + read("x" * 99)))[:-9]
    said, cases = take(log, cut, b"Dear diary\n", [{"other": 1}], b"")
    assert len(cases) == 2
    for told in ("0.jsonl, line 1: not JSON", "line 4: not UTF-8", "line 5: not a JSON object"):
        assert told in said
    assert "cannot be read from here on" in said and said.count("unknown log") == 3


def test_nothing_known_is_an_error_and_keeps_the_earlier_corpus(harness, tmp_path):
    (tmp_path / "log").write_bytes(jsonl(retry()))
    (tmp_path / "notes").write_text("no log")
    assert harness("import", "log", "--out", "c")[0] == 0
    for argv, cause in (
        (["notes"], "found no log"),
        (["gone"], "does not exist"),
        (["log", "--base", "HEAD"], "needs --repo"),
        (["log", "--repo", "gone"], "not a git repository"),
    ):
        status, said, _ = harness("import", *argv, "--out", "c")
        assert status == 2 and cause in said
    assert len(corpus.load(tmp_path / "c").cases) == 1


def test_a_file_edited_often_is_stored_once_and_runs(take, harness):
    states = [FILE * 100 + f"count = {number}\n" for number in range(21)]
    log = [r for n in range(20) for r in edit(f"count = {n}\n", f"count = {n + 1}\n", states[n])]
    assert take(log)[1] == [("reference", a(states[n]), a(states[n + 1])) for n in range(20)]
    assert len(take.written) < 4 * len(states[0])
    rows = harness("run", "--patcher", "purepatch", cases=take.cases)[2]
    assert [row["outcome"] for row in rows] == ["right"] * 20
