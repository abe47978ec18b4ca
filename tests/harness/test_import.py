"""Model-written logs in the shapes of the real ones. Expected files are spelled out."""

import gzip
import json
import tracemalloc
from itertools import count
from pathlib import Path

import pytest

from conformance import corpus
from conformance.logs import records

pytestmark = pytest.mark.usefixtures("no_plots")

FILE = "def area(width, height):\n    return width * height\n\nLIMIT = 1\n"
RAISED = FILE.replace("LIMIT = 1", "LIMIT = 2")
NOT_FOUND = "String to replace not found in file.\nString: Found 2 matches"
ids = count()


@pytest.fixture
def take(harness, tmp_path, make_repository):
    """Imports records: (all that was printed, each case as basis, before and after)."""

    def texts(tree):
        return tree and {path: file.data.decode() for path, file in tree.items()}

    def call(*logs, files=None, base="HEAD"):
        folder, options = tmp_path / f"logs-{next(ids)}", []
        folder.mkdir()
        for number, log in enumerate(logs):
            data = log if isinstance(log, bytes) else jsonl(log)
            (folder / f"{number}.jsonl").write_bytes(data)
        if files:
            make_repository("repo", files)
            options = ["--repo", "repo", *["--base", base] * bool(base)]
        out = tmp_path / f"{folder.name}-corpus"
        status, said, _ = harness("import", folder, "--out", out, *options)
        assert status == (0 if "corpus:" in said else 2), said
        call.cases = corpus.load(out).cases if "corpus:" in said else []
        call.written = "".join(path.read_text() for path in out.glob("*.json*"))
        return said, [(case.basis, texts(case.before), texts(case.after)) for case in call.cases]

    return call


def jsonl(log):
    return "".join(json.dumps(record) + "\n" for record in log).encode()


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


def a(text):
    return {"a.py": text}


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


def step(old, new, result=None, error=None):
    given = {"command": "str_replace", "path": "/home/w/a.py", "old_str": old, "new_str": new}
    given |= {"file_text": "", "insert_line": 1, "view_range": [1, -1]}
    call = {"call_id": f"c{next(ids)}", "name": "str_replace_based_edit_tool", "arguments": given}
    answer = {"call_id": call["call_id"], "success": not error, "result": result, "error": error}
    return {"tool_calls": [call], "tool_results": [answer], "llm_response": {"tool_calls": [call]}}


def trajectory(*steps):
    idle = {"tool_calls": None, "tool_results": None}
    task = "Work in the directory /home/w.\n"
    return {"task": task, "llm_interactions": [*steps], "agent_steps": [idle, *steps]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("piece", [7, 1 << 20])
def test_trae_expands_tabs_but_no_case_expects_that(take, monkeypatch, indent, piece):
    monkeypatch.setattr(records, "_CHUNK", piece)
    error = "No replacement was performed, old_str `Multiple occurrences` did not appear verbatim"
    log = trajectory(
        step("é  = 1", "é = 2", error=error),
        step("é = 1", "é = 2", "     1\t        x\n     2\té = 2\n     3\t\n"),
        step("x", "y"),
        step("y", "z", "     1\tsomething else"),
    )
    data = json.dumps(log, indent=indent, ensure_ascii=False).encode()
    said, cases = take(data, files=a("\tx\né = 1\n"))
    assert cases == [
        ("reference", a("\tx\né = 1\n"), a("\tx\né = 2\n")),
        ("reference", a("        x\né = 2\n"), a("        y\né = 2\n")),
        ("retry", a("\tx\né = 1\n"), a("\tx\né = 2\n")),
    ]
    assert "does not agree" in said and not take.cases[2].may_refuse


@pytest.mark.parametrize(("end", "imported"), [("", 1), ("<response clipped>", 0)])
def test_traes_listing_of_a_whole_file_stands_in_for_a_base_that_differs(take, end, imported):
    view = step("", "", f"Here is a.py:\n     1\tx = 1\n     2\t{end}\n")
    view["tool_calls"][0]["arguments"]["command"] = "view"
    cases = take([trajectory(view, step("1", "2"))], files=a("x = 0\n"))[1]
    assert cases == [("reference", a("x = 1\n"), a("x = 2\n"))] * imported


def test_trae_finds_its_base_in_the_journal_and_survives_being_cut(
    harness, tmp_path, make_repository
):
    base = make_repository("repo", a(FILE))
    make_repository("repo", a("later\n"))
    (tmp_path / "run").mkdir()
    (tmp_path / "run/journal.json").write_text(json.dumps({"commits": {"pre": base}}, indent=1))
    log = json.dumps(trajectory(step("= 1", "= 2"), step("= 2", "= 3")), indent=1)
    (tmp_path / "run/trajectory.json").write_text(log[:-50])
    said = harness("import", "run", "--repo", "repo", "--out", "c")[1]
    assert "imported: 1\n" in said and "unknown: 0; damaged lines: 1" in said


def events(number, said="Edited.", **given):
    strings = {"old_content": given.get("old_str"), "new_content": given.get("new_str")}
    args = {"command": "str_replace", "path": "/workspace/o__n/src/a.py"} | given
    return [
        {"id": number, "action": "edit", "args": args},
        {"id": number + 1, "cause": number, "observation": "edit", "content": said}
        | {"message": "I edited the file", "extras": {"prev_exist": False, **strings}},
    ]


@pytest.mark.parametrize(("shown", "imported"), [("x = 1", 2), ("other", 1)])
def test_an_undo_is_followed_if_it_shows_the_earlier_file(take, shown, imported):
    log = events(1, old_str="1", new_str="2") + events(3, f"  1\t{shown}", command="undo_edit")
    cases = take(log + events(5, old_str="x", new_str="y"), files={"src/a.py": "x = 1\n"})[1]
    assert [before for _, before, _ in cases] == [{"src/a.py": "x = 1\n"}] * imported


@pytest.mark.parametrize("piece", [64, 1 << 20])
def test_openhands_starts_each_task_from_its_base(take, make_repository, monkeypatch, piece):
    monkeypatch.setattr(records, "_CHUNK", piece)
    instance = {
        "base_commit": make_repository("repo", {"src/a.py": "x = 1\n"}),
        "n": float("nan"),
    }
    error = "ERROR:\nNo replacement was performed, old_str `x  = 1` did not appear verbatim in a."
    history = events(1, error, old_str="x  = 1", new_str="x = 2")
    history += events(3, old_str="x = 1", new_str="x = 2")
    history += events(5, command="insert", insert_line=0, new_str="top")
    history += events(7, old_str="top", new_str=None)
    log = [{"instance_id": name, "history": history, "instance": instance} for name in "ab"]
    cases = take(log, files={"src/a.py": "later\n"}, base=None)[1]
    texts = [(basis, *before.values(), *after.values()) for basis, before, after in cases]
    accepted = [("reference", "x = 1\n", "x = 2\n"), ("reference", "top\nx = 2\n", "\nx = 2\n")]
    assert texts == accepted * 2 + [("retry", "x = 1\n", "x = 2\n")] * 2
    assert take.cases[0].edit.path == "src/a.py"


def test_plain_records(take):
    diff = "--- /w/a.py\n+++ /w/a.py\n@@ -1 +1 @@\n-x\n+y\n"
    block = "a.py\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n"
    said, cases = take(
        [
            {"file": "x\n", "edit": diff, "result": "y\n"},
            {"file": a("x\n"), "edit": block, "result": a("y\n"), "rejected": True},
            {"path": "a.py", "file": "x\n", "edit": {"old_str": "x", "new_str": "y"}},
            {"path": "a.py", "file": "x\n", "edit": {"old": "z", "new": "y"}},
            {"file": "x\n", "edit": 5},
            {"file": "x\n"},
        ]
    )
    made = [(basis, a("x\n"), a("y\n")) for basis in ("reference", "retry", "intent")]
    assert cases == [*made, ("unjudged", a("x\n"), None)]
    assert take.cases[0].patch.startswith(b"--- a/a.py\n+++ b/a.py\n")
    assert take.cases[1].format == "search-replace"
    assert "cannot be read" in said and "line 6: a plain record needs" in said


HUNK = "@@ -1 +1 @@\n-x\n+y\n"
DIFF = f"--- a/a.py\n+++ b/a.py\n{HUNK}"
BLOCK = "<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\n"
MOVE = "*** Update File: a.py\n*** Move to: /home/w/b.py\n@@\n-x\n+y\n"
OTHER = {"other": "kept\n"}


@pytest.mark.parametrize(
    ("record", "before", "after"),
    [
        ({"file": OTHER | a("x\n"), "edit": DIFF}, OTHER | a("x\n"), OTHER | a("y\n")),
        ({"file": {"path": "a.py", "content": "x\n"}, "edit": DIFF}, a("x\n"), a("y\n")),
        ({"file": "a.py", "edit": {"old": "x", "new": "y"}}, a("x\n"), a("y\n")),
        ({"path": "a.py", "edit": HUNK}, a("x\n"), a("y\n")),
        ({"path": "a.py", "edit": BLOCK}, a("x\n"), a("y\n")),
        ({"edit": f"*** Begin Patch\n{MOVE}*** End Patch\n"}, a("x\n"), {"b.py": "y\n"}),
        ({"edit": "--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+y\n"}, {}, {"b.py": "y\n"}),
    ],
)
def test_a_plain_record_makes_a_case_that_can_be_solved(take, harness, record, before, after):
    cases = take([record | {"result": "y\n"}], files=a("x\n"))[1]
    assert cases == [("reference", before, after)] and "/home" not in take.written
    corpus.write(take.cases, Path("again"))
    assert "100% (1/1)" in harness("run", "--corpus", "again", "--patcher", "purepatch")[1]


def test_a_file_edited_often_is_stored_once_and_runs(take, harness):
    states = [FILE * 100 + f"count = {number}\n" for number in range(21)]
    log = [r for n in range(20) for r in edit(f"count = {n}\n", f"count = {n + 1}\n", states[n])]
    assert take(log)[1] == [("reference", a(states[n]), a(states[n + 1])) for n in range(20)]
    assert len(take.written) < 4 * len(states[0])
    rows = harness("run", "--patcher", "purepatch", cases=take.cases)[2]
    assert [row["outcome"] for row in rows] == ["right"] * 20


def test_one_large_object_is_never_held_whole(tmp_path):
    path = tmp_path / "trajectory.json"
    path.write_text(json.dumps(trajectory(*[{"words": "x" * 100_000}] * 200)))
    tracemalloc.start()
    steps = sum(1 for _, r in records.records(path, lambda size: None) for _ in r["agent_steps"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert steps == 201 and peak < path.stat().st_size / 4
