"""Nothing in a reply is passed over: what is not understood refuses it, and says what it was."""

import json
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
    parameters,
    v4a,
)
from tests.engine.trees import block

WHOLE = TREE | {"a.py": AFTER, "b.py": AFTER}


def as_json(tool, arguments):
    return line({"name": tool, "arguments": arguments})


def as_function(tool, arguments):
    return line(
        {"type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    )


def as_invoke(tool, arguments):
    return f'<invoke name="{tool}">\n{parameters(**arguments)}</invoke>\n'


def as_qwen(tool, arguments):
    given = "".join(
        f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in arguments.items()
    )
    return f"<tool_call>\n<function={tool}>\n{given}</function>\n</tool_call>\n"


def as_tags(tool, arguments):
    given = "".join(f"<{key}>{value}</{key}>\n" for key, value in arguments.items())
    return f"<{tool}>\n{given}</{tool}>\n"


def as_glm(tool, arguments):
    given = "".join(
        f"<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>\n"
        for key, value in arguments.items()
    )
    return f"<tool_call>{tool}\n{given}</tool_call>\n"


def as_python(tool, arguments):
    return f"{tool}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})\n"


def as_literal(tool, arguments):
    return f"{ {'name': tool, 'arguments': arguments}!r}\n"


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


@pytest.mark.parametrize(
    "markup",
    [
        '<file path="b.py" type="delete"/>',
        '<file path="b.py" delete/>',
        "<file path=b.py action=delete/>",
        '<file path="b.py">\n<delete/>\n</file>',
        '<file path="b.py" type="append">\nmore\n</file>',
        '<file path="pkg/__init__.py"></file>',
        '<file path="n.html">\n<title>Hello</title>\nworld\n</file>',
        '<file path="b.py">\nRaise it:\n<search>x = 1</search>\n<replace>x = 2</replace>\n</file>',
        '<edit path="b.py" type="insert_after"><old>x = 1</old><new>x = 2</new></edit>',
        '<edit path="b.py"><old>x = 1</old><new position="after">x = 2</new></edit>',
        '<write_to_file><path>b.py</path><content mode="append">more</content></write_to_file>',
        "<file>b.py</file>\n<original>\nx = 1\n</original>\n<patched>\nx = 2\n</patched>",
        '<file path="m.py">\nm = 1\n<file path="n.py">\nn = 1\n</file>',
        '<file path="n.py">\n<!-- new -->\n<content>\nn = 1\n</content>\n</file>',
        '<edit path="b.py">\n<old>x = 1</old>\n<new>x = 2\n<old>y</old>\n<new>z</new>\n</edit>',
        '<rm path="b.py"/>',
        '<boltAction type="shell">rm b.py',
        '<app-rename from="b.py" to="n.py"></app-rename>',
        "<execute_bash>\nrm b.py\n</execute_bash>",
        as_json("files", {"action": "preview", "diff": diff("b.py")}),
    ],
)
def test_markup_that_asks_for_more_than_is_read_refuses_the_reply(markup):
    after, code = outcome(f"a.py\n{BLOCK}\n{markup}\n", overwrite=True)
    assert after == TREE and code


ORDERS = [
    '<boltAction type="shell">rm b.py</boltAction>',
    '<step type="shell">rm b.py',
    "<deleted_files>b.py</deleted_files>",
    "<deleted_files>\nThese go:\nb.py\n</deleted_files>",
    "<removed>run</removed>",
    "<terminal>\n# Tidy up.\nRemove-Item b.py\n</terminal>",
    '<file action="delete">b.py</file>',
    '<step do="drop" what="b.py"/>',
    "<obsolete>\n<file>b.py</file>\n<file>c.py</file>\n</obsolete>",
    '{"files": {"b.py": "..."}}',
    '{"files": {"data.csv": "a,b\\n"}}',
    '{"type": "delete", "path": "run"}',
    '{"moves": [["b.py", "n.py"]]}',
    "{'files': {'b.py': 'x'}}",
    '["rm", "b.py"]',
    "Then <run>rm data.csv</run> to finish.",
    "<bash>\necho Removing it.\nrm b.py\n</bash>",
    "<shell>\n" + fenced("rm b.py\n", "sh") + "</shell>",
    "<path>b.py</path>\n<action>delete</action>",
    "<filename>n.py</filename>\n<code>\nn = 1\n</code>",
    '{"b.py": null}',
    '{"commands": ["rm b.py"]}',
    '{"op": "unlink", "target": "b.py"}',
    '{"rename": {"b.py": "n.py"}}',
    "<change>\n<target>b.py</target>\n<before>1</before>\n<after>2</after>\n</change>",
    "<document>\n<source>n.py</source>\n<text>\nn = 1\n</text>\n</document>",
    "<finally>rm b.py</finally>",
    "<bash>rm -rf build src/old</bash>",
    "Then <run>rm 'b.py'</run> to finish.",
    '<rename from="src/old" to="src/new"/>',
    '{"renames": [["b.py", "n.py"]]}',
    '{"name": "shell", "arguments": {"command": ["rm", "-r", "old"]}}',
    '{"name": "move_file", "arguments": {"source": "old", "destination": "new"}}',
    "<deleted_files>The unused b.py, and c.py.</deleted_files>",
    "<rename>b.py -> n.py</rename>",
    "<new_files>n.py, m.py</new_files>",
    fenced('<code file="n.py">\nn = 1\n</code>\n', "xml"),
    '<artifact identifier="n" title="n.py">\nn = 1\n</artifact>',
    fenced('{"delete": ["b"]}\n', "json"),
    fenced('{"files": {"b.py": "..."}}\n', "json"),
    fenced('{"b.py": "x = 3\\n"}\n', "json"),
    fenced('{"deleted_files": ["b.py"]}\n', "json"),
    fenced('<boltAction type="shell">rm b.py</boltAction>\n', "xml"),
    fenced(line({"edits": [call("c.py")], "then": {"run": "rm b.py"}}), "json"),
]


@pytest.mark.parametrize("order", ORDERS)
def test_markup_that_gives_no_edit_may_ask_for_no_change(order):
    for reply in (f"{v4a('a.py')}\n{order}\n", f"{order}\n\n{diff('a.py')}"):
        after, code = outcome(reply, overwrite=True)
        assert after == TREE and code in ("unknown-call", "unknown-argument"), reply


@pytest.mark.parametrize(
    "aside",
    [
        "<summary>a.py: raise x</summary>",
        "<plan>\n1. edit a.py\n2. leave b.py\n</plan>",
        "<findings>\nThe value in a.py is too low, and\nb.py reads it\n</findings>",
        "<attempt_completion>\n<result>\nI raised x in a.py.\n</result>\n</attempt_completion>",
        "<\u5206\u6790>\u4fee\u6539 a.py</\u5206\u6790>",
        '<boltAction type="shell">npm install</boltAction>',
        "<bash>rm -rf build/ src/__pycache__ dist/* && make</bash>",
        '<bash>git commit -m "Raise x"</bash>',
        "<result>I raised `x`</result>",
        "It ends at `</result>`.",
        "<read>b.py</read>",
        "<module> in a.py",
        "<attempt_completion>\n<result>\n- a.py now has 2\n</result>\n</attempt_completion>",
        "<follow_up>\n<suggest>Yes, update b.py</suggest>\n</follow_up>",
        "<files_changed>\na.py\n</files_changed>",
        "<location>a.py:2</location>",
        "<issue>\n<cause>x is low in a.py</cause>\n<risk>none</risk>\n</issue>",
        "<problem>a.py has x too low</problem>",
        "<verification>\npython -m pytest tests/test_a.py\n</verification>",
        "<patch_explanation>\nIt raises x in a.py.\n</patch_explanation>",
        "<update>\nI raised self.x.\n</update>",
        "<details>\n<summary>Why</summary>\n\na.py was wrong\n</details>",
        "<think>\n- <path> is a.py</think>",
        '<script src="app.js"></script>',
        '{"status": "done", "files_changed": ["a.py"]}',
        '["a.py", "b.py"]',
        fenced('{"scripts": {"copy": "cp a.js dist/", "run": "node a.js"}}\n', "json"),
        fenced('{"deleted_at": "2024-01-01", "new_email": "j@example.org"}\n', "json"),
        fenced("<appender>\n<file>app.log</file>\n<append>true</append>\n</appender>\n", "xml"),
        fenced('<Compile Remove="B.cs" />\n<relativePath>../pom.xml</relativePath>\n', "xml"),
        "<root_cause>\n`a.py` has x too low\n</root_cause>",
        fenced('{"name": "p", "files": ["index.js"]}\n', "json"),
        "It is used in <code>b.py</code> too.",
        'It still loads {"main": "b.py"} as before.',
        '{"verdict": "The value in a.py was too low.", "tests": 3}',
        fenced('{"main": "index.js", "scripts": {"test": "node t.js"}}\n', "json"),
        fenced('{"dependencies": {"chart.js": "^4"}}\n', "json"),
        fenced('<project>\n<script src="b.js"/>\n<main>b.py</main>\n</project>\n', "xml"),
    ],
)
def test_a_remark_or_quoted_data_may_name_a_file(aside):
    for reply in (f"{v4a('a.py')}\n{aside}\n", f"{aside}\n\n{diff('a.py')}"):
        assert changes(reply, TREE) == {"a.py": AFTER}


@pytest.mark.parametrize(
    "wrapper",
    [
        '<file path="a.py" action="VERB">\nBLOCK</file>\n',
        '<change action="VERB">\na.py\nBLOCK</change>\n',
        '<edit>\n<path>a.py</path>\n<diff mode="VERB">\nBLOCK</diff>\n</edit>\n',
        '<VERB path="a.py">\nBLOCK</VERB>\n',
        line({"path": "a.py", "action": "VERB", "diff": BLOCK}),
        line({"path": "a.py", "action": "VERB", "changes": [{"old": "x = 1", "new": "x = 2"}]}),
    ],
)
def test_the_verb_around_an_edit_must_mean_an_edit(wrapper):
    wrapper = wrapper.replace("BLOCK", BLOCK)
    for verb in ("edit", "modify", "update"):
        assert changes(wrapper.replace("VERB", verb), TREE) == {"a.py": AFTER}
    for verb in ("delete", "discard", "skip", "zgk"):
        after, code = outcome(wrapper.replace("VERB", verb))
        assert after == TREE and code, verb


@pytest.mark.parametrize(
    "reply",
    [
        *(f'<file path="a.py" type="{kind}">\n{BLOCK}</file>\n' for kind in ("diff", "bugfix")),
        f'<change type="search-replace" number="1">\na.py\n{BLOCK}</change>\n',
        f'<boltAction type="file" filePath="a.py">\n{BLOCK}</boltAction>\n',
        f"<file>a.py</file>\n<cause>x is low in a.py</cause>\n{BLOCK}",
        f'<response>\n<step type="shell">ls</step>\n<patch>\n{diff("a.py")}</patch>\n</response>',
        line({"type": "bugfix", "file": "a.py", "diff": diff("a.py")}),
        line({"model_patch": diff("a.py"), "model_name_or_path": "vendor/vendor.model-3"}),
        line({"role": "assistant", "content": "a.py", "tool_calls": [{"arguments": call("a.py")}]}),
    ],
)
def test_what_only_describes_an_edit_is_no_argument(reply):
    assert changes(reply, TREE) == {"a.py": AFTER}


def test_a_closing_tag_on_a_changed_line_ends_no_draft():
    draft = v4a("b.py").replace("x = 2", "It ends so.</think>")
    assert changes(f"<think>\n{draft}</think>\n{v4a('a.py')}", TREE) == {"a.py": AFTER}


@pytest.mark.parametrize("syntax", [as_invoke, as_qwen, as_tags])
@pytest.mark.parametrize(
    "second", [("edit_file", call("b.py")), ("bash", {"command": "rm b.py"})], ids=["edit", "bash"]
)
def test_two_calls_that_lose_a_calls_tag_are_made_whole_or_refused(syntax, second):
    lines = (syntax("edit_file", call("a.py")) + syntax(*second)).splitlines(keepends=True)
    right = [TREE, WHOLE] if second[0] == "edit_file" else [TREE]
    for index, lost in enumerate(lines):
        if re.fullmatch(r"<(?!/?parameter)[^<>]*>\n", lost):
            reply = "".join(lines[:index] + lines[index + 1 :])
            assert outcome(reply)[0] in right, reply


def test_a_text_never_runs_on_into_the_next_of_its_name():
    pair = "<old>{}</old>\n<new>{}</new>\n".format
    reply = f'<edit path="f">\n{pair("a", "A")}<!-- and -->\n{pair("b", "B")}</edit>\n'
    assert outcome(reply, {"f": "a\nb\n"})[0] in ({"f": "a\nb\n"}, {"f": "A\nB\n"})


def test_a_component_in_quoted_code_is_no_call():
    code = fenced('<DeleteButton file="b.py" />\n<app-remove file="b.py"/>\n', "jsx")
    assert changes(f"a.py\n{BLOCK}\nUse it so.\n\n{code}", TREE) == {"a.py": AFTER}


def test_a_calls_closing_tag_may_come_twice():
    assert changes(as_invoke("edit", call("a.py")) + "</invoke>\n", TREE) == {"a.py": AFTER}
