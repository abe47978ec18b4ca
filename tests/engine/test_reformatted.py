"""A formatter has changed the very lines that an edit changes."""

import difflib

import pytest

from purepatch import PatchError, apply


def merged(base, edited, present):
    lines = difflib.unified_diff(base.splitlines(True), edited.splitlines(True), "f", "f")
    return apply("".join(lines), present, base=base)


@pytest.mark.parametrize(
    "base, edited, present, result",
    [
        ("x=f('a',n)\n", "x=f('a',size)\n", 'x = f("a", n)\n', 'x = f("a", size)\n'),
        ("x = 'one'\n", "x = 'two'\n", 'x = "one"\n', 'x = "two"\n'),
        ("f('a')\n", "f('a', 'b')\n", 'f("a")\n', "f(\"a\", 'b')\n"),
        ("f('a', b)\n", "f('a')\n", 'f("a", b)\n', 'f("a")\n'),
        ("f('a', b)\n", "f('a', c)\n", 'f(\n  "a",\n  b,\n)\n', 'f(\n  "a",\n  c,\n)\n'),
        ("a='1'\nb='2'\n", "a='1'\nc=3\nb='2'\n", 'a="1"\nb="2"\n', 'a="1"\nc=3\nb="2"\n'),
        ("a='1'\nb=x\nc=y\n", "a='1'\nb=v\nc=y\n", 'a="1";\nb=x;\nc=y;\n', 'a="1";\nb=v;\nc=y;\n'),
    ],
)
def test_the_change_is_made_in_the_new_layout(base, edited, present, result):
    assert merged(base, edited, present) == result


@pytest.mark.parametrize(
    "base, edited, present",
    [
        ("x = 'it'\n", "x = 'say \"it\"'\n", 'x = "it"\n'),
        ("f('a')\n", "g(1, 'b')\n", 'f("a")\n'),
        ("f('a', [b])\n", "f('a', [])\n", 'f("a", [\n  b,\n])\n'),
        ("f('a')\n", "f('a', b)\n", 'f(\n  "a",\n)\n'),
        ("x = 'a b'\n", "x = 'c b'\n", 'x = "ab"\n'),
        ("x = f('a', 1)\n", "x = g('a', 1)\n", 'x = f("a", 2)\n'),
    ],
    ids=["quote", "open string", "comma left", "comma twice", "joined words", "a real change"],
)
def test_a_change_that_depends_on_the_old_layout_conflicts(base, edited, present):
    with pytest.raises(PatchError) as refusal:
        merged(base, edited, present)
    assert refusal.value.code == "conflict"


def test_a_line_that_is_only_indented_anew_can_be_edited_amid_other_changes():
    base = "if a:\n    one()\n    x = 1\n    two()\n"
    present = "if a:\n\t(one())\n\tx = 1\n\ttwo()\n"
    edit = "f\n<<<<<<< SEARCH\n    x = 1\n=======\n    x = 2\n>>>>>>> REPLACE\n"
    assert apply(edit, present, base=base) == present.replace("x = 1", "x = 2")
