"""Nothing in a reply is passed over: what is not understood refuses it, and says what it was."""

import re
from random import Random

import pytest

from purepatch import ParseError, apply, apply_files, parse
from tests.engine.outcomes import TREE, both, changes, outcome, refusal
from tests.engine.replies import (
    AFTER,
    BLOCK,
    CLINE,
    EDITS,
    call,
    diff,
    fenced,
    git,
    line,
    v4a,
)
from tests.engine.syntaxes import (
    as_function,
    as_glm,
    as_invoke,
    as_json,
    as_literal,
    as_python,
    as_qwen,
    as_tags,
)
from tests.engine.trees import block

WHOLE = TREE | {"a.py": AFTER, "b.py": AFTER}


READ = [as_json, as_function, as_invoke, as_qwen, as_tags]
CALLS = [
    ("edit_file", call("a.py")),
    ("replace_in_file", {"path": "a.py", "diff": "\n" + CLINE}),
    ("apply_patch", {"patch": "\n" + v4a("a.py")}),
    ("apply_diff", {"diff": "\n" + diff("a.py")}),
    ("write_file", {"path": "n.py", "content": "\nnew\n"}),
]


def made_up(rng):
    return "_".join("".join(rng.choices("bdgkmtz", k=4)) for _ in range(rng.randint(1, 2)))


def shuffled(rng, arguments):
    return dict(rng.sample(list(arguments.items()), len(arguments)))


@pytest.mark.parametrize("syntax", READ)
def test_an_unknown_argument_refuses_the_call_by_name(syntax):
    rng = Random(1)
    for _ in range(60):
        (tool, arguments), name = rng.choice(CALLS), made_up(rng)
        assert changes(syntax(tool, arguments), TREE)
        more = shuffled(rng, arguments | {name: rng.choice([True, 2, "x", "two\nlines", [1, 2]])})
        assert name in refusal(syntax(tool, more), TREE), syntax(tool, more)


@pytest.mark.parametrize("syntax", [*READ, as_glm, as_python, as_literal])
def test_an_unknown_call_that_names_a_file_refuses_the_reply(syntax):
    rng = Random(2)
    for _ in range(60):
        key = rng.choice(["path", "file_path", "file", "source", made_up(rng)])
        arguments = shuffled(rng, {key: "c.py"} | {made_up(rng): "x"})
        parts = [rng.choice(list(EDITS.values()))("a.py"), syntax(made_up(rng), arguments)]
        reply = "\n".join(rng.sample(parts, 2))
        after, code = outcome(reply)
        assert after == TREE and code, reply


@pytest.mark.parametrize("syntax", [*READ, as_glm, as_python, as_literal])
def test_a_call_that_only_reads_stops_no_edit(syntax):
    for tool in ("read_file", "Read", "view"):
        assert changes(v4a("a.py") + syntax(tool, {"path": "c.py"}), TREE) == {"a.py": AFTER}


TWO_BLOCKS = f"a.py\n{BLOCK}\nb.py\n{BLOCK}"
TWO_SECTIONS = v4a("a.py").replace("*** End Patch\n", "") + v4a("b.py").partition("\n")[2]
TWO_EDITS = [TWO_BLOCKS, TWO_SECTIONS, diff("a.py") + diff("b.py"), git("a.py") + git("b.py")]
WRAPPERS = [
    fenced,
    lambda edits: "Two changes:\n\n" + fenced(edits, "diff"),
    lambda edits: f"~~~\n{edits}~~~\n",
    lambda edits: f"<patch>\n{edits}</patch>\n",
    lambda edits: f"<answer>\n{fenced(edits)}</answer>\n",
    lambda edits: f"apply_patch <<'EOF'\n{edits}EOF\n",
    lambda edits: f"@'\n{edits}'@ | git apply\n",
    lambda edits: f'patch = """\n{edits}"""\n',
    lambda edits: f"Here: ```diff\n{edits}```\n",
    line,
    *(lambda edits, syntax=each: syntax("apply_patch", {"patch": "\n" + edits}) for each in READ),
]
CLOSED = [
    *(wrap(edits) for wrap in WRAPPERS for edits in TWO_EDITS),
    TWO_SECTIONS,
    line([call("a.py"), call("b.py")], indent=1),
    f"<function_calls>\n{as_invoke('edit', call('a.py'))}{as_invoke('edit', call('b.py'))}"
    "</function_calls>\n",
]


@pytest.mark.parametrize("reply", CLOSED, ids=range(len(CLOSED)))
def test_a_cut_at_any_point_never_succeeds_with_less_than_the_whole(reply):
    assert outcome(reply) == (WHOLE, None)
    line_ends = [found.end() + step for found in re.finditer("\n", reply) for step in (-1, 0)]
    for cut in {*line_ends, *Random(3).sample(range(len(reply)), 40)}:
        after, code = outcome(reply[:cut])
        assert after == (TREE if code else WHOLE), reply[:cut]


@pytest.mark.parametrize(
    "marks",
    [
        "<analysis> </analysis>",
        "<details> </details>",
        "<\u601d\u8003> </\u601d\u8003>",
        "<|channel>thought <channel|>",
        "<|START_THINKING|> <|END_THINKING|>",
        "[REASONING] [/REASONING]",
        "<!-- -->",
        "```thinking ```",
    ],
)
def test_an_edit_in_unknown_markup_refuses_the_reply_and_prose_in_it_does_not(marks):
    opening, closing = marks.split()
    reply = f"{opening}\n%s{closing}\n{v4a('a.py')}"
    assert outcome(reply % v4a("b.py")) == (TREE, "unknown-markup")
    assert changes(reply % "It is simple.\n", TREE) == {"a.py": AFTER}


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ({"allow_multiple": True}, "y y\n"),
        ({"expected_replacements": 2}, "y y\n"),
        ({"expected_replacements": "2", "use_regex": False, "explanation": "Why."}, "y y\n"),
        ({"expected_replacements": 3}, None),
        ({"expected_replacements": 1}, None),
        ({"allow_multiple": True, "case_sensitive": False}, None),
    ],
)
@pytest.mark.parametrize("syntax", READ)
def test_a_count_is_honoured(syntax, arguments, result):
    reply = syntax("edit_file", {"path": "f", "old_string": "x", "new_string": "y"} | arguments)
    assert outcome(reply, {"f": "x x\n"})[0] == {"f": result or "x x\n"}


def test_a_refusal_advises_the_argument_that_the_tool_has():
    reply = as_json("replace", {"file_path": "f", "old_string": "x", "new_string": "y"})
    assert "allow_multiple" in (message := refusal(reply, {"f": "x x\n"}))
    assert "replace_all" not in message


def test_a_working_directory_is_honoured():
    reply = line(call("a.py") | {"workingDirectory": "d"})
    assert changes(reply, both("a.py", "d/a.py")) == {"d/a.py": AFTER}
    for outside in (call("a.py"), {"input": v4a("a.py")}):
        assert outcome(line(outside | {"workdir": ".."})) == (TREE, "outside-root")


def test_predictions_are_not_one_change():
    rows = [line({"instance_id": name, "model_patch": diff(name)}) for name in ("a.py", "b.py")]
    assert changes(rows[0], TREE) == {"a.py": AFTER}
    assert "--batch" in refusal("".join(rows), TREE)


def test_what_a_diff_only_lists_is_named_in_the_report():
    report = apply_files(f"Only in b/d: new.txt\n{diff('a.py')}", dict(TREE))
    assert report.ok and "new.txt" in report.warnings[0]
    properties = "Property changes on: .\n___\nAdded: svn:ignore\n## -0,0 +1 ##\n+x\n"
    assert "property" in refusal(f"{properties}Index: a.py\n{diff('a.py')}", TREE)


def test_neither_a_snippet_nor_an_empty_search_replaces_a_file():
    tree = TREE | {"m.py": "".join(f"def f{n}():\n    return {n}\n\n" for n in range(4))}
    for other in (
        "m.py\n" + fenced("def f2():\n    return 9\n", "python"),
        "m.py\n" + fenced("def new():\n    return 9\n", "python"),
        block("m.py", "", "x\n"),
        line({"path": "m.py", "old_string": "", "new_string": "x\n"}),
        as_json("write_file", {"path": "m.py", "content": "x\n", "overwrite": False}),
    ):
        assert outcome(v4a("a.py") + other, tree, overwrite=True) == (tree, "file-exists")


@pytest.mark.parametrize("more", ["c\n", "\ndef f():\n    pass\n", "# The end\n", "    c\n"])
def test_lines_after_a_new_files_last_are_not_dropped(more):
    new = "--- /dev/null\n+++ b/n.py\n@@ -0,0 +1,2 @@\n+a\n+b\n"
    assert outcome(fenced(new + more, "diff")) == (TREE, "malformed")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *[(name, "n.py") for name in ("n.py (new file)", "**n.py**", "[n.py](n.py)", "<n.py>")],
        *[(name, None) for name in ("n.py # a helper", "n.py (helper)", "n.py:", "n.py</path>")],
        *[(name, name) for name in ("[id].py", "Node.js notes.md", "a (1).py")],
    ],
)
def test_no_file_is_made_of_a_decorated_name(name, meant):
    after, code = outcome(f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\n", {})
    assert (after, code) == (({meant: "x\n"}, None) if meant else ({}, "bad-path"))


@pytest.mark.parametrize(
    ("reply", "repairs"),
    [
        *[(EDITS[name]("a.py"), []) for name in ("git", "fenced diff", "fenced block", "json")],
        (diff("a.py").replace("-1,3", "-1,2"), ["counts"]),
        (diff("a.py").replace("-1,3 +1,3", "..."), ["no-numbers"]),
        (diff("a.py").replace(" top", "top"), ["prefix"]),
        (diff("a.py") + "@@\n", ["empty-hunk"]),
        (v4a("a.py") + "*** End Patch\n", ["markers"]),
        (f"Now in `a.py`, this:\n{BLOCK}", ["file-from-prose"]),
    ],
)
def test_what_reading_forgives_is_a_repair(reply, repairs):
    assert apply_files(reply, dict(TREE)).repairs == repairs


def test_what_was_parsed_can_be_applied_twice():
    patch = parse(block("a.py", "top\n", "TOP\n") + f"And below:\n{BLOCK}")
    for tree in (both("a.py"), both("a.py")):
        assert apply_files(patch, tree).ok and tree == {"a.py": "TOP" + AFTER[3:]}


def test_an_entry_is_a_repeat_only_if_nothing_has_touched_its_file_since():
    creation = "--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+x\n"
    deletion = "--- a/n\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    for parts in ([creation, creation], [creation, deletion, creation]):
        assert changes("\nThen:\n\n".join(map(fenced, parts)), {}) == {"n": "x\n"}


@pytest.mark.parametrize(
    ("hashes", "is_gits"),
    [("3f2a1c9..8be04d7", True), ("1a2b3c4..5d6e7f8", False), ("1234567..abcdefg", False)],
)
def test_an_imitation_of_git_is_not_taken_at_its_word(hashes, is_gits):
    assert parse(git("a.py").replace("9c41e07..d2f83ab", hashes))[0].is_from_git == is_gits


@pytest.mark.parametrize("syntax", [as_invoke, as_qwen, as_tags])
@pytest.mark.parametrize(
    "content",
    [
        "ends at %s, it says\n",
        "a\n%s\nb\n",
        "a\n%s\n",
        "a%s\n<b>c</b>\n",
        '<parameter name="x">1%s\n',
    ],
)
def test_content_that_holds_its_own_closing_tag_is_written_whole_or_not_at_all(syntax, content):
    content %= "</content>" if syntax is as_tags else "</parameter>"
    after, code = outcome(syntax("write_file", {"path": "n", "content": content}), {})
    assert after == ({} if code else {"n": content})


@pytest.mark.parametrize("syntax", READ)
def test_a_tool_that_does_not_make_its_edit_is_refused(syntax):
    assert outcome(syntax("regex_replace", call("a.py"))) == (TREE, "unknown-call")
    assert outcome(syntax("revert_patch", {"patch": "\n" + diff("a.py")}))[0] == TREE


@pytest.mark.parametrize("syntax", READ)
def test_a_change_of_directory_in_an_earlier_call_is_not_lost(syntax):
    reply, tree = syntax("run_command", {"command": "cd d"}) + v4a("a.py"), both("a.py", "d/a.py")
    assert outcome(reply, tree) == (tree, "unclear-file")


def test_words_of_another_script_are_no_part_of_a_new_files_name():
    assert outcome(block("\u65b0\u5efan.py", "", "x\n"), {}) == ({}, "unclear-file")
    assert changes(block("\u65b0\u5efan.py\uff1a", "", "x\n"), {}) == {"n.py": "x\n"}
    assert changes(block("\u5de5\u5177.py", "", "x\n"), {}) == {"\u5de5\u5177.py": "x\n"}


def test_the_record_of_a_message_does_not_show_that_its_text_is_whole():
    short = diff("a.py").removesuffix(" end\n")
    assert outcome(line({"role": "assistant", "content": short})) == (TREE, "cut-off")
    assert changes(line({"fix": short, "explanation": "Why."}), TREE) == {"a.py": AFTER}


@pytest.mark.parametrize(
    "draft",
    [
        "[Start thinking]\n%s[End thinking]\n",
        "Thinking...\n%s...done thinking.\n",
        "%s[BEGIN FINAL RESPONSE]\n",
    ],
)
def test_a_line_that_ends_a_draft_refuses_the_edit_above_it(draft):
    assert outcome(draft % v4a("b.py") + v4a("a.py")) == (TREE, "unknown-markup")
    assert changes(draft % "It is simple.\n" + v4a("a.py"), TREE) == {"a.py": AFTER}


def test_an_api_record_says_what_is_a_draft_and_what_was_cut_off():
    answer = {"text": v4a("a.py")}
    for draft in ({"thought": True}, {"role": "user"}, {"type": "reasoning.text"}):
        assert changes(line([draft | {"text": v4a("b.py")}, answer]), TREE) == {"a.py": AFTER}
    assert outcome(line({"message": answer, "finish_reason": "length"})) == (TREE, "cut-off")


@pytest.mark.parametrize(
    "other",
    [
        "await tools.edit({ path: 'b.py', from: '1', to: '2' })\n",
        '<tool_call>remove("b.py")</tool_call>\n',
        line({"action": "delete", "path": "run"}),
        '<action filePath="b.py">\nx = 3\n</action>\n',
        fenced("# filepath: b.py\nx = 3\n", "python"),
        line({"delete": ["b"]}),
        line({"files": [call("c.py")], "remove": "b.py"}),
        "<delete>b.py</delete>\n",
        "b.py\n<search>\nx = 1\n</search>\n<replace>\nx = 3\n</replace>\n",
        f"<apply_diff>\nSo:\n<diff>\n{diff('b.py')}</diff>\n<line>2</line>\n</apply_diff>\n",
    ],
)
def test_new_text_for_another_file_is_not_dropped(other):
    after, code = outcome(v4a("a.py") + other)
    assert after == TREE and code


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("UserService", "user_service.py"),
        ("user service", "user-service.ts"),
        ("Nav", "nav/index.ts"),
    ],
)
def test_a_stem_is_a_mention_however_it_is_spelled(words, path):
    reply = block("a.py", "top\n", "TOP\n") + f"Then the {words} too:\n{BLOCK}"
    assert path in refusal(reply, both("a.py", path))


def test_a_fence_that_opens_at_the_end_of_a_sentence_must_close():
    reply = "Here it is: ```diff\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"
    assert apply(reply + "```\n", "a\n") == "b\n"
    with pytest.raises(ParseError, match="cut off"):
        apply(reply, "a\n")


def test_one_word_between_two_hunks_is_the_tail_of_a_wrapped_line():
    patch = "@@ -1 +1 @@\n-a\n+Under a Contributor\nAgreement.\n@@ -3 +3 @@\n-c\n+C\n"
    with pytest.raises(ParseError, match="wrapped"):
        apply(patch, "a\nb\nc\n")


@pytest.mark.parametrize("syntax", READ)
def test_a_call_means_the_same_in_every_syntax(syntax):
    assert changes(syntax("delete_file", {"path": "c.py"}), TREE) == {"c.py": None}
