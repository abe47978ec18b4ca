"""Replies that come near to being misread: each is made as it was meant, or refused."""

import pytest

from tests.engine.outcomes import TREE, changes, outcome
from tests.engine.replies import AFTER, BLOCK, CHANGE, CLINE, call, diff, fenced, line, v4a

BOTH = {"a.py": AFTER, "b.py": AFTER}
CONTEXT = "*** a.py\n--- a.py\n***************\n*** 1,3 ****\n  top\n! x = 1\n  end\n--- 1,3 ----\n"


@pytest.mark.parametrize(
    ("reply", "made"),
    [
        (f"--- a/a.py\n+++ b/a.py\n{CHANGE}", {"a.py": AFTER}),
        (diff("a.py").replace("a.py\n", "a.py 2024-05-01 10:00:00\n"), {"a.py": AFTER}),
        (diff("a.py").replace("-1,3 +1,3", "-1,4 +1,4") + diff("b.py"), BOTH),
        (diff("a.py").replace("\n", "\r\n") + diff("b.py"), BOTH),
        (CONTEXT + "  top\n! x = 2\n  end\n", {"a.py": AFTER}),
        ("*** Begin Patch\n*** Add File: n\n@@\n+x\n*** End Patch\n", {"n": "x\n"}),
        (f"<edits>\n<file>a.py</file>\n{BLOCK}<file>b.py</file>\n{BLOCK}</edits>\n", BOTH),
        (f'<file name="a.py">\n{BLOCK}</file>\n', {"a.py": AFTER}),
        (f"<edit><path>a.py</path><diff>\n./a.py\n{CLINE}</diff></edit>\n", {"a.py": AFTER}),
        ("git apply <<-EOF\n\t" + diff("a.py").replace("\n", "\n\t") + "EOF\n", {"a.py": AFTER}),
        (f"edit_file[ARGS]{line(call('a.py'))}", {"a.py": AFTER}),
    ],
)
def test_an_unusual_reply_is_made_as_it_was_meant(reply, made):
    assert changes(reply, TREE) == made


@pytest.mark.parametrize(
    "other",
    [
        CONTEXT + "  top\n! x = 2\n",
        CONTEXT + "  TOP\n! x = 2\n  end\n",
        "@@@ -1,1 -1,1 +1,1 @@@\n--x = 1\n++x = 2\n",
        v4a("a.py").replace("*** Update File: a.py\n", ""),
        v4a("a.py").replace("Update", "Rename"),
        v4a("a.py").replace("Update", "Delete"),
        v4a("a.py").replace("*** End Patch\n", "") + v4a("c.py"),
        "cat >> a.py <<'EOF'\ny = 1\nEOF\n",
        "cat > n.sh <<EOF\necho $HOME\nEOF\n",
        f"git apply --check <<'EOF'\n{diff('a.py')}EOF\n",
        f"git apply --reverse <<'EOF'\n{diff('a.py')}EOF\n",
        "n.py\n```python\nn = 1\n",
        line({"choices": [{"text": diff("a.py")}, {"text": diff("c.py")}]}),
        line({"patch": diff("a.py"), "test_patch": diff("c.py")}),
        line({"content": diff("a.py"), "stop_reason": "max_tokens"}),
        line({"name": "write_file", "input": {"content": "n = 1\n"}}),
        line({"path": "a.py", "new_str": "x = 2"}),
        fenced(line({"op": "delete", "target": "a.py"}), "json"),
        line(call("a.py") | {"file_path": "c.py"}),
        line(call("a.py") | {"replace_all": "sometimes"}),
        line({"path": "a.py", "edits": "[{"}),
        line({"type": "update_file", "path": "a.py", "diff": f"@@\n{CHANGE}*** Delete File: c.py"}),
        '<parameter name="old_str">x = 1</parameter> more\n</parameter>\n',
        f"Perhaps <think>\n{v4a('a.py')}</think>\n",
        f"{v4a('a.py')}</analysis>\n",
    ],
)
def test_a_part_that_cannot_be_made_as_it_was_meant_refuses_the_reply(other):
    after, code = outcome(f"{fenced(diff('b.py'), 'diff')}\n{other}")
    assert after == TREE and code
