"""A reply is read whole: each edit in it is made, in its own file, or the call is refused."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from purepatch import ParseError, apply, apply_files, detect_format, parse
from tests.engine.outcomes import both, changes, refusal
from tests.engine.replies import (
    AFTER,
    ASIDES,
    BEFORE,
    BLOCK,
    CREATIONS,
    EDITS,
    FENCES,
    call,
    diff,
    fenced,
    git,
    in_base64,
    line,
    mail,
    v4a,
)
from tests.engine.trees import block

MAKERS = EDITS | CREATIONS | FENCES


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EDITS | CREATIONS)
def test_an_edit_alone(name, ending):
    reply = MAKERS[name]("d/f.py").replace("\n", ending)
    tree = both("f.py", *["d/f.py"] * (name in EDITS))
    assert changes(reply, tree) == {"d/f.py": AFTER}
    assert apply(reply, tree.get("d/f.py", "")) == AFTER
    assert detect_format(reply) == parse(reply).format != "unknown"


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("name", MAKERS)
def test_an_edit_beside_each_other(name, gap):
    for other in EDITS:
        parts = [EDITS[other]("a.py"), MAKERS[name]("b.py")]
        tree = both("a.py", *["b.py"] * (name in EDITS))
        for reply in (gap.join(parts), gap.join(parts[::-1])):
            assert changes(reply, tree) == {"a.py": AFTER, "b.py": AFTER}, reply


@pytest.mark.parametrize("aside", ASIDES)
def test_what_is_no_edit_stops_none(aside):
    for name, make in MAKERS.items():
        tree = both("seen.py", "a.py", *["b.py"] * (name in EDITS))
        for parts in ([ASIDES[aside], make("b.py")], [make("b.py"), ASIDES[aside]]):
            reply = "\n".join([*parts, v4a("a.py")])
            assert changes(reply, tree) == {"a.py": AFTER, "b.py": AFTER}, reply


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*MAKERS, *ASIDES, *ASIDES]), max_size=6),
    st.sampled_from(list(MAKERS)),
    st.lists(st.sampled_from(["", "\n", "\n\n"]), min_size=8, max_size=8),
    st.integers(0, 7),
)
def test_an_edit_put_anywhere_is_made_or_refused(names, inserted, gaps, at):
    names = [*names[:at], inserted, *names[at:], "block"]
    tree, wanted, reply = both("seen.py"), both("seen.py"), ""
    for number, (name, gap) in enumerate(zip(names, gaps, strict=False)):
        path = f"f{number}.py"
        reply += (MAKERS[name](path) if name in MAKERS else ASIDES[name]) + gap
        tree |= {path: BEFORE} if name in EDITS else {}
        wanted |= {path: AFTER} if name in MAKERS else {}
    before = dict(tree)
    try:
        is_made = apply_files(reply, tree).ok
    except ParseError:
        is_made = False
    assert tree == (wanted if is_made else before), reply


def test_edits_of_several_formats_apply_in_order():
    reply = (
        f"n.py\n{fenced(BEFORE)}\n{diff('n.py')}\n"
        + line({"path": "n.py", "old_str": "2", "new_str": "3"})
        + block("n.py", "x = 3\n", "x = 4\n")
        + "diff --git a/n.py b/m.py\nsimilarity index 100%\ncopy from n.py\ncopy to m.py\n"
    )
    assert changes(reply, {}) == dict.fromkeys(["n.py", "m.py"], BEFORE.replace("1", "4"))
    assert "another format" in refusal(reply, {}, format="unified")


DELETION = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch\n"


@pytest.mark.parametrize(
    "draft",
    [
        f"<think>\n{DELETION}</think>\n",
        f"<reasoning>I could:\n{DELETION}but no.</reasoning>",
        f"Well. <THINKING>\n{fenced(diff('a.py'))}</THINKING> So:\n",
        f"It may be:\n{DELETION}No.\n</think>\n",
        f"<think>\n{block('a.py', 'top', '</think>' + chr(10))}{DELETION}</think>\n".replace(
            "top", "top\n"
        ),
        f"<think>\n{line(call('a.py'))}```\n</think>\n",
        "<think>\n--- a/a.py\n+++ b/a.py\n@@\n-top\n</think>\n",
    ],
)
def test_a_draft_is_never_applied(draft):
    tree = both("a.py", "b.py")
    for edit in (v4a("b.py"), diff("b.py"), f"b.py\n{BLOCK}"):
        assert changes(draft + edit, tree) == {"b.py": AFTER}
    assert "draft" in refusal(draft, tree)


def test_an_edit_in_a_draft_that_never_ends_is_refused():
    assert "never closed" in refusal(f"{v4a('b.py')}<think>\n{DELETION}", both("a.py", "b.py"))


@pytest.mark.parametrize(
    "reply",
    [
        block("f", "", "<think>\nx\n</think>\n"),
        "*** Begin Patch\n*** Add File: f\n+<think>\n+x\n+</think>\n*** End Patch\n",
        "<write_to_file><path>f</path><content>\n<think>\nx\n</think>\n</content></write_to_file>",
        line({"path": "f", "content": "<think>\nx\n</think>\n"}),
    ],
)
def test_inside_an_edit_the_tags_are_content(reply):
    assert changes(reply, {}) == {"f": "<think>\nx\n</think>\n"}


@pytest.mark.parametrize(
    "other",
    [
        "str_replace(path='b.py', old_str='top', new_str='TOP')\n",
        fenced("path: b.py\nold_str: top\nnew_str: TOP\n", "yaml"),
        "{'path': 'n.py', 'content': 'new'}\n",
        "<arg_key>old_str</arg_key><arg_value>top</arg_value>\n",
    ],
)
def test_a_call_in_another_notation_is_not_passed_over(other):
    assert "JSON" in refusal(f"a.py\n{BLOCK}\n{other}", both("a.py", "b.py"))


@pytest.mark.parametrize(
    "tags", ["<thought> </thought>", "<x:think> </x:think>", "[THINK] [/THINK]"]
)
def test_other_models_mark_a_draft_in_other_ways(tags):
    opening, closing = tags.split()
    reply = f"{opening}\nb.py\n{BLOCK}{closing}\na.py\n{BLOCK}"
    assert changes(reply, both("a.py", "b.py")) == {"a.py": AFTER}


@pytest.mark.parametrize("keys", ["find replace", "old_code new_code", "original updated"])
def test_a_call_with_unknown_keys_is_not_passed_over(keys):
    other = json.dumps({"path": "b.py"} | dict.fromkeys(keys.split(), "top"))
    assert "looks like an edit" in refusal(f"a.py\n{BLOCK}\n{other}\n", both("a.py", "b.py"))


def test_a_call_that_moves_a_file_is_not_passed_over():
    move = json.dumps({"name": "move_file", "input": {"source": "b.py", "destination": "c.py"}})
    assert "looks like an edit" in refusal(f"a.py\n{BLOCK}\n{move}\n", both("a.py", "b.py"))


WORDS = "The following books are overdue and should be returned to the main"
HEAD = "--- a/a.py\n+++ b/a.py\n"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (f"cd $DIR && apply_patch <<EOF\n{v4a('a.py')}EOF\n", "which directory"),
        (f"cd gone && git apply <<EOF\n{diff('a.py')}EOF\n", "no such file"),
        (f"git apply -R <<EOF\n{diff('a.py')}EOF\n", "reverse"),
        (line({"path": "b.py", "diff": diff("a.py")}), "the call is for b.py"),
        (line([call("a.py"), call("b.py")])[:-20], "JSON"),
        (v4a("a.py") + str(call("b.py")), "JSON"),
        ('{"path": "a.py", "old_str": "top", "new_str": "", "old_str": "end"}', "twice"),
        (line({"path": "a.py", "old_string": "top"}), "no new text"),
        (line({"path": "a.py", "edits": [call("a.py"), {"line": 3}]}), "edit 2"),
        (line(call("a.py") | {"old_str": 1}), "must be a string"),
        (line(call("a.py") | {"dryRun": True}), "dry run"),
        (v4a("a.py") + line({"target_file": "b.py", "code_edit": "x"}), "looks like an edit"),
        (v4a("a.py").replace("\n", "\\n"), "one line"),
        (v4a("a.py") + "<write_to_file>\n<path>n</path>\n<content>\nx", "cut off"),
        (v4a("a.py") + "n.py\n```python\nx", "cut off"),
        (v4a("a.py") + "n.py\n```\nx", "cut off"),
        (v4a("a.py") + '{"path": "b.py", "old_s', "cut off"),
        (v4a("a.py") + "<replace_in_file>\n<path>b.py</path>\n<diff>\n", "cut off"),
        (v4a("a.py") + "<insert_content><path>b.py</path></insert_content>", "no edit in a known"),
        (f"cd d && apply_patch '{v4a('a.py')}'\n", "which directory"),
        (f"- a.py\n- b.py\n\n{BLOCK}", "fits"),
        (block("a.py", "top\n", "") + f"<source src='b.py'>\n{BLOCK}", "<source>"),
        (block("a.py", "top\n", "") + f"<read_file><path>b.py</path></read_file>\n{BLOCK}", "fits"),
        (v4a("a.py") + "b.py\n" + fenced("new\n"), "overwrite"),
        ("n.py\n" + fenced("new\n"), 'format="whole-file"'),
        (v4a("a.py") + "+more\n*** End Patch\n", "end marker"),
        (v4a("a.py").replace("*** End", "+*** End Patch\n*** End"), "end marker"),
        (f"a.py\n{BLOCK}more\n>>>>>>> REPLACE\n", "end marker"),
        (f"{HEAD}@@ -2 +2 @@\n-x = 1\n+{WORDS}\ndesk\n", "wrapped"),
        (f"{HEAD}@@ -2 +2 @@\n-x = 1\n+{WORDS}\nDesk by Friday.\n", "wrapped"),
        (f"{HEAD}@@ -2,2 +2,2 @@\n-x = 1\n+{WORDS}\ndesk\n end\n", "wrapped"),
        (git("b.py") + f"{HEAD}@@ -1,3 +1,3 @@\ntop\nx = [-1-]{{+2+}}\nend\n", "word diff"),
        (git("b.py") + f"{HEAD}@@ -1 +1 @@\n  x = [-1-]{{+2+}}\n", "word diff"),
        (f"{HEAD}@@ -2 +2 @@\n x = \n-1\n+2\n~\n", "word diff"),
        (f"\x1b[1m{HEAD}\x1b[36m@@ -2 +2 @@\x1b[m\nx = \x1b[31m1\x1b[m\x1b[32m2\x1b[m\n", "colour"),
        (f"{HEAD}@@ -3 +3 @@\n-end\n+END{diff('b.py')}", "glued"),
        (f"{HEAD}@@ -3 +3 @@\n-a+b+a+c\n", "glued"),
        ("==== //depot/gone.c#1 (text) ====\n@@ -1 +1 @@\n-a\n+b\n", "Perforce"),
        ("... //depot/n.c#1 add\n\n" + EDITS["perforce"]("a.py"), "Perforce"),
        (mail(in_base64(git("a.py"))[:-9], "Content-Transfer-Encoding: base64\n"), "base64"),
        (mail("begin 644 x\n", "Content-Transfer-Encoding: x-uuencode\n"), "x-uuencode"),
        (f"{HEAD}@@ -1 +{'9' * 4301} @@\n-top\n+x\n", "digits"),
        ('{"a":' * 5000 + line(call("a.py")), "JSON"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_refusal_names_its_cause(reply, cause):
    assert cause in refusal(reply, both("a.py", "b.py"))


def test_an_error_inside_a_wrapper_has_its_line_in_the_reply():
    broken = "*** Begin Patch\n*** Add File: n\nx\n*** End Patch\n"
    for reply, number in ((f"\n\n<<EOF\n{broken}EOF\n", 6), ("\n" + line({"input": broken}), 2)):
        with pytest.raises(ParseError) as caught:
            parse(reply)
        assert caught.value.line == number
