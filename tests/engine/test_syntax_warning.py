"""The warning compiles only the statements around a change. Python judges the whole file here."""

import inspect
import random
import string
import textwrap
import warnings

import pytest

from purepatch._look.syntax import breakage

SOURCE = (
    inspect.getsource(textwrap)
    + inspect.getsource(string)
    + "async def f(a):\n    for b in a:\n        c = await b\n        if c:\n            break\n"
)
NEW_LINES = ["x = 1", "return", "break", "await x", "else:", "try:", "class C:", '"""', ")", "# x"]


def compiles(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(text, "f.py", "exec")
        except SyntaxError:
            return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_it_warns_just_when_the_file_no_longer_compiles(seed):
    rng, verdicts = random.Random(seed), set()
    for _ in range(40):
        lines = SOURCE.splitlines(True)
        at = rng.randrange(len(lines))
        line = lines[at]
        indent = line[: len(line) - len(line.lstrip(" "))][rng.choice([0, 0, 4]) :]
        inserted = f"{indent}{rng.choice(NEW_LINES)}\n{line}"
        lines[at] = rng.choice([inserted, inserted, "", line[4:], "    " + line, line[:-2] + "\n"])
        verdicts.add(is_valid := compiles(text := "".join(lines)))
        assert (breakage("f.py", SOURCE, text) is None) == is_valid, (at, lines[at])
    assert verdicts == {True, False}
