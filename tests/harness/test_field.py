"""The field benchmark on small local repositories, and its oracles on results made by hand."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.case import Case, Edit, File
from conformance.field import labels, oracles, recipe, tasks, trial
from conformance.field.__main__ import main

CODE = "def area(w, h):\n    size = w * h\n    return size\n\n\nLIMIT = 1\n"
DOUBLED = CODE.replace("w * h", "2 * w * h")
HEADER = "--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n"
DIFF = f"{HEADER} def area(w, h):\n-    size = w * h\n+    size = 2 * w * h\n     return size\n"
BLOCK = (
    "### a.py\n<<<<<<< SEARCH\n    size = w * h\n=======\n    size = 2 * w * h\n>>>>>>> REPLACE\n"
)
ENVELOPE = f"*** Begin Patch\n*** Update File: a.py\n@@\n{DIFF[len(HEADER) :]}*** End Patch\n"
BLOCK_ASKEW = BLOCK.replace("    ", "      ").encode()


def tree(text):
    return {"a.py": File(text.encode())}


def case_of(edit, basis="unjudged", after=None):
    given = {"edit": edit} if isinstance(edit, Edit) else {"patch": edit.encode()}
    return Case("one", "mine", "unified", basis, tree(CODE), after, **given)


@pytest.mark.parametrize(
    "edit",
    [DIFF, f"Here:\n```diff\n{DIFF}```\n- Done\n", BLOCK, ENVELOPE, Edit("a.py", "= w", "= 2 * w")],
)
@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        (tree(DOUBLED), "fits"),
        (tree(DOUBLED.replace("    ", "\t")), "fits"),
        (tree(CODE), "wrong"),
        (tree(DOUBLED.replace("LIMIT = 1\n", "")), "wrong"),
        (tree(DOUBLED + "```\n"), "wrong"),
        (tree(CODE.replace("    size = w * h\n", "")), "wrong"),
        (tree(DOUBLED) | {"b.py": File(b"")}, "wrong"),
        ({}, "wrong"),
    ],
)
def test_a_result_must_hold_the_edit_and_nothing_else(edit, result, verdict):
    assert oracles.judge(case_of(edit), result).verdict == verdict


@pytest.mark.parametrize(
    ("edit", "result", "verdict"),
    [
        (DIFF, CODE + "    size = 2 * w * h\n", "wrong"),  # the old line stays
        (DIFF.replace("return size", "return size + 1"), DOUBLED, "open"),
        (DIFF.replace("-    size = w * h", "-    size = h * w"), DOUBLED, "open"),
        (f"{HEADER}+# one\n lost()\n+# two\n", f"# one\n# two\n{CODE}", "wrong"),
        (f"{HEADER} LIMIT = 1\n+x = 1\n", f"{CODE}x = 1\nx = 1\n", "open"),
        (f"{HEADER}-return size LIMIT = 1\n+pass\n", CODE[:36] + "pass\n", "fits"),
        (f"{HEADER} size = w * h\n+return size\n", f"return size\n{CODE}", "open"),
        (f"{DIFF}@@\n-not there\n+not there\n", DOUBLED, "fits"),
    ],
)
def test_what_the_lines_cannot_prove_is_left_open(edit, result, verdict):
    assert oracles.judge(case_of(edit), tree(result)).verdict == verdict


def test_known_results_and_cut_off_replies_decide():
    assert oracles.judge(case_of(DIFF, "intent"), tree(DOUBLED)).why.startswith("cut off")
    accepted = case_of(DIFF, "reference", tree(DOUBLED))
    assert oracles.judge(accepted, tree(DOUBLED)).verdict == "right"
    assert oracles.judge(accepted, tree(DOUBLED + "\n")).verdict == "wrong"
    adding = replace(accepted, before={})
    assert oracles.judge(adding, tree(DOUBLED[:-1])).verdict == "right"
    assert oracles.judge(accepted, tree(DOUBLED[:-1])).verdict == "wrong"
    for other in (replace(accepted, basis="retry"), replace(accepted, patch=BLOCK_ASKEW)):
        assert oracles.judge(other, tree(DOUBLED + "\n")).verdict == "open"
        assert oracles.judge(other, tree(CODE)).verdict == "wrong"


@pytest.mark.parametrize(
    ("name", "sound", "broken"),
    [
        ("a.py", "f(1)\n", "f(1\n"),
        ("a.c", "int f() { return 1; }\n", "int f() { return 1;\n"),
        ("A.java", "class A { int a; }\n", "class A { int a }\n"),
        ("a.ts", "let a: number = (1);\n", "let a: number = (1;\n"),
    ],
)
def test_only_a_file_that_parsed_can_be_broken(name, sound, broken):
    def breaks(before, after):
        return oracles.breaks_syntax({name: File(before.encode())}, {name: File(after.encode())})

    assert breaks(sound, broken)
    assert not breaks(sound, sound + "\n") and not breaks(broken, broken + "\n")


def test_a_label_decides_only_what_no_oracle_does(tmp_path):
    (tmp_path / "labels").write_text("a-1 wrong Misplaced.\na-3 right Fine.\n")
    verdicts = {"a-1": "fits", "a-2": "fits", "a-3": "wrong", "b-1": "fits", "c-1": "open"}
    rows = [{"case": key[0], "key": key, "verdict": verdict} for key, verdict in verdicts.items()]
    labels.add_to(rows, tmp_path / "labels")
    assert [row["verdict"] for row in rows] == ["labelled-wrong", "fits", "wrong", "fits", "open"]
    assert [row["key"] for row in rows if row.get("unlabelled")] == ["a-2", "c-1"]


def test_the_stored_labels_are_well_formed():
    lines = [line.split(" ", 2) for line in labels.LABELS.read_text().splitlines()]
    assert {label for _, label, _ in lines} == {"right", "wrong", "unclear"}
    assert len({key for key, _, _ in lines}) == len(lines)


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_code_log():
    given = {"file_path": "/w/a.py", "old_string": "= w", "new_string": "= 2 * w"}
    call = {"type": "tool_use", "id": "t", "name": "Edit", "input": given}
    answer = {"type": "tool_result", "tool_use_id": "t"}
    return jsonl(
        {"type": "assistant", "cwd": "/w", "message": {"model": "opus", "content": [call]}},
        {"type": "user", "message": {"content": [answer]}, "toolUseResult": {"originalFile": CODE}},
    )


@pytest.fixture
def field(make_repository, tmp_path, monkeypatch, capsys):
    """Runs the benchmark on stand-ins for four sources: (status, all that was printed, rows)."""
    monkeypatch.chdir(tmp_path)
    commits = {"o__n-1": make_repository("hub/o/n", {"a.py": CODE})}
    make_repository("hub/o/n", {"a.py": "later\n"})
    monkeypatch.setattr(tasks, "_base_commits", lambda: commits)
    row = {"instance_id": "o__n-1", "model_name_or_path": "lab/small"}
    replies = [f"```diff\n{DIFF}```", f"{DIFF}<|im_end|>", f"<patch>\n{DIFF[:-22]}", "No idea."]
    folder = "benchmarks/generated/one"
    contents = {
        "swe-7b": {"outputs/a.jsonl": jsonl(*(row | {"full_output": r} for r in replies * 2))},
        "llm-patch": {
            f"{folder}/before.py": CODE,
            f"{folder}/diffs/tiny.diff": DIFF.replace("b/a.py", "after.py"),
            f"{folder}/diffs/tiny__guided.diff": DIFF + "\n",
        },
        "context-bench": {"cases/Past Experience/a.jsonl": claude_code_log()},
    }
    sources = [
        replace(source, commit=make_repository(f"hub/{source.repository}", contents[source.name]))
        for source in recipe.SOURCES
        if source.name in contents
    ]

    def call(*argv, more=()):
        status = main(
            ["--base", "hub", "--cache", "cache", "--jobs", "1", *argv], [*sources, *more]
        )
        results = Path("out/field/results.jsonl")
        lines = results.read_text().splitlines() if results.exists() else []
        return status, "".join(capsys.readouterr()), [json.loads(line) for line in lines]

    call.sources = sources
    return call


def test_the_report_and_the_readme_come_from_the_repositories(field):
    Path("README.md").write_text("Top\n<!-- field -->\nold\n<!-- /field -->\nEnd\n")
    both = ("--patcher", "purepatch", "--patcher", "git-apply")
    status, _, rows = field(*both, "--publish", "field.md", "--readme", "README.md")
    ours = [row for row in rows if row["patcher"] == "purepatch"]
    assert status == 0 and [(r["source"], r["model"], r["basis"], r["verdict"]) for r in ours] == [
        ("swe-7b", "small", "unjudged", "fits"),
        ("swe-7b", "small", "unjudged", "fits"),
        ("swe-7b", "small", "intent", "refused"),
        ("llm-patch", "tiny", "unjudged", "fits"),
        ("context-bench", "opus", "reference", "right"),
    ]
    report, readme = Path("field.md").read_text(), Path("README.md").read_text()
    assert "5 distinct edits" in report and "### llm-patch, tiny: Diffs, whole" in report
    assert f"| `{ours[2]['code']}`" in report and "not the pinned" in report
    assert "3 (100.0%)" in readme and "old" not in readme and readme.endswith("-->\nEnd\n")


def test_a_second_run_needs_no_repository_and_asks_no_peer_again(field, monkeypatch):
    first = field("--patcher", "git-apply")[2]
    for number, source in enumerate(field.sources):
        (built,) = Path("cache/corpora").glob(f"{source.name}-*")
        field.sources[number] = replace(source, hash=built.name.rpartition("-")[2])
    shutil.rmtree("hub")
    shutil.rmtree("cache/clones")
    monkeypatch.setattr(trial, "attempt", None)
    status, said, rows = field("--patcher", "git-apply")
    assert status == 0 and rows == first and len(rows) == 4 and "building" not in said


def test_a_source_that_cannot_be_had_is_named_and_the_rest_go_on(field):
    Path("README.md").write_text(readme := "<!-- field -->\nold\n<!-- /field -->\n")
    argv = ("--publish", "field.md", "--readme", "README.md")
    status, said, rows = field(*argv, more=[recipe.SOURCES[1]])
    assert status == 0 and len(rows) == 5 and "agentless is left out" in said
    assert "agentless is left out" in Path("field.md").read_text()
    assert Path("README.md").read_text() == readme
    assert field("--source", "agentless", more=[recipe.SOURCES[1]])[0] == 2


WORKER = """
import json, pathlib, sys
print(json.dumps({"protocol": 2, "takes": ["unified"]}), flush=True)
for line in sys.stdin:
    (file,) = pathlib.Path(json.loads(line)["root"]).iterdir()
    text = file.read_text()
    file.write_text(%s)
    print(json.dumps({"id": json.loads(line)["id"], "status": %r, "seconds": 0}), flush=True)
"""


@pytest.mark.parametrize(
    ("writes", "status", "verdicts", "flag"),
    [
        ("text", "applied", ["wrong", "wrong", "wrong"], None),
        ("text.replace('w * h', '2 * w * h')", "applied", ["fits", "fits", "wrong"], None),
        ("text.replace('    size = w', 'size = 2 * w')", "applied", None, "broke_syntax"),
        ("''", "refused", ["refused"] * 3, "left_changes"),
    ],
)
def test_a_patcher_that_is_wrong_on_purpose_is_caught(
    field, script, writes, status, verdicts, flag
):
    rows = field("--source", "swe-7b", "--worker", f"bad={script(WORKER % (writes, status))}")[2]
    assert len(rows) == 3 and (not verdicts or [row["verdict"] for row in rows] == verdicts)
    assert all(row[flag] for row in rows if flag)


def test_a_disagreement_without_a_label_is_listed_and_counted(field, script):
    spaced = script(WORKER % ("text.replace('w * h', '2*w*h')", "applied"))
    both = ("--patcher", "purepatch", "--worker", f"other={spaced}", "--source", "llm-patch")
    said = field(*both, "--show", "unlabelled", "--publish", "field.md")[1]
    assert "+    size = 2*w*h" in said and "unlabelled: 2" in said
    assert "2 that need a label lack one" in Path("field.md").read_text()
