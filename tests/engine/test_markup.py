"""Tags and JSON around or beside an edit: what they ask for is made, or refuses the reply."""

import re

import pytest

from tests.engine.outcomes import TREE, changes, outcome
from tests.engine.replies import (
    AFTER,
    BLOCK,
    call,
    diff,
    fenced,
    line,
    v4a,
)
from tests.engine.syntaxes import as_invoke, as_json, as_qwen, as_tags

WHOLE = TREE | {"a.py": AFTER, "b.py": AFTER}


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
