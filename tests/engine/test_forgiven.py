"""A place names all that was forgiven, and a refusal names its true cause."""

import pytest

from purepatch import HunkApplyError, apply, apply_edit, apply_files
from tests.engine.test_evidence import block, diff, v4a

CODE = "def f(a):\n    x = g(a, 1)\n    # Then the rest.\n    y = x < 2\n    return y\n"
RETURN = "-    return y\n+    return not y\n"
RESULT = CODE.replace("return y", "return not y")


@pytest.mark.parametrize(
    ("patch", "repairs"),
    [
        (v4a(f"@@\n     y = x < 2\n{RETURN}"), []),
        (v4a(f"@@\n     y = x < 2 \n{RETURN}"), ["trailing-whitespace"]),
        (block("return y\n", "return not y\n"), ["indentation"]),
        (
            v4a(f"@@\n  y = x < 2 \n \n{RETURN}"),
            ["trailing-whitespace", "indentation", "blank-lines"],
        ),
        (v4a(f"@@\n     x = g(a, 1)\n     y = x < 2\n{RETURN}"), ["context", "comments"]),
        (v4a(f"@@\n     y = x<2\n{RETURN}"), ["layout"]),
        (v4a(f"@@\n     y = x &lt; 2\n{RETURN}"), ["entities"]),
        (v4a("@@\n-5:k2z|    return y\n+5:k2z|    return not y\n"), ["line-numbers"]),
        (v4a(f"@@\n{RETURN}" * 2), ["repeated"]),
        (diff(f"@@ -3 +3 @@ def f():\n{RETURN}"), ["offset", "heading"]),
        (
            v4a("@@\n-    return y\n+    return z\n@@\n-    return z\n+    return not y\n"),
            ["other-hunk"],
        ),
    ],
)
def test_the_repairs_are_true_and_complete(patch, repairs):
    tree = {"f": CODE}
    report = apply_files(patch, tree)
    assert (tree["f"], sorted(report.repairs)) == (RESULT, sorted(repairs))
    for word in repairs:
        assert not apply_files(patch, {"f": CODE}, refuse=[word]).ok


def test_a_search_that_starts_inside_the_indentation_needs_that_repair():
    old, new = "  x = g(a, 1)", "  if a:\n    x = 1"
    assert "\n    if a:\n        x = 1\n" in apply_edit(CODE, old, new)
    with pytest.raises(HunkApplyError, match="indentation"):
        apply_edit(CODE, old, new, refuse=["indentation"])


def refusal(text, old):
    with pytest.raises(HunkApplyError) as raised:
        apply_edit(text, old, "pass\n")
    return str(raised.value)


@pytest.mark.parametrize(
    ("text", "old", "has", "sent"),
    [
        ("one()\n\ntwo()\nthree(1)\n", "one()\ntwo()\nthree(2)\n", "three(1)", "three(2)"),
        ("one()\nf(a,\n  b)\nthree(1)\n", "one()\nf(a, b)\nthree(2)\n", "three(1)", "three(2)"),
        ("one()\ntwo()\n", "one()\ntwo()\nthree()\n", "(the end of the file)", "three()"),
        ("one()\nopen(cup)\n", "one()\n\u043epen(cup)\n", "'open(cup)'", "'\\u043epen(cup)'"),
        ('one()\nsay("a  b")\n', 'one()\nsay("a b")\n', "'say(\"a  b\")'", "'say(\"a b\")'"),
    ],
)
def test_the_first_difference_is_a_true_one_and_can_be_seen(text, old, has, sent):
    assert f"  file has: {has}\n  you sent: {sent}\n" in refusal(text, old)


def test_methods_of_one_name_are_told_apart_by_their_classes():
    text = "".join(f"class {name}:\n    def size(self):\n        return 0\n" for name in "ABC")
    assert "line 6, in `def size(self):` of `class B:`" in refusal(text, "        return 0\n")


def test_a_warning_gives_the_line_that_was_forgiven():
    text = "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n"
    report = apply_files(v4a("@@\n a = 1\n-b = 2\n+b = 7\n c = 3\n d = 0\n e = 5\n"), {"f": text})
    assert "differs from the file's at line 4" in report.warnings[0]


@pytest.mark.parametrize("added", ["+),\n", "+log()\n+\n", "+\n+log()\n"])
def test_an_insertion_is_not_made_twice(added):
    patch = v4a(f"@@\n def f(a):\n{added}")
    once = apply(patch, CODE)
    with pytest.raises(HunkApplyError, match="already applied"):
        apply(patch, once)


def test_replace_all_counts_its_matches_if_it_is_asked_to():
    call = '{"path": "f", "old_string": "x", "new_string": "w", "expected_replacements": 3}'
    assert "expects 3 matches, and the file has 2" in str(apply_files(call, {"f": CODE}))


def test_an_anchors_block_with_no_closing_brace_ends_at_the_next_definition():
    patch = "*** Begin Patch\n*** Update File: s.go\n@@ func a() {\n-\tlock()\n*** End Patch\n"
    assert not apply_files(patch, {"s.go": "func a() {\n\trun()\nfunc b() {\n\tlock()\n"}).ok
