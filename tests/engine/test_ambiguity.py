"""An ambiguous edit's refusal prepares the retry."""

import pickle
import re
import tracemalloc

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from purepatch import AmbiguousMatchError, apply, apply_edit, apply_files
from tests.engine.trees import block

LINES = ["x = 1", "x = 1", "x = 10", "    x = 1", "\tx = 1 ", "", "}", "def f():", "x = 1; x = 1"]


@st.composite
def texts(draw):
    endings = st.sampled_from(draw(st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"]])))
    lines = draw(st.lists(st.tuples(st.sampled_from(LINES), endings), min_size=2, max_size=12))
    text = draw(st.sampled_from(["", "", "\ufeff"])) + "".join(map("".join, lines))
    return text.rstrip("\r\n") if draw(st.booleans()) else text


def refusal(text, search, **options):
    with pytest.raises(AmbiguousMatchError) as raised:
        apply_edit(text, search, "changed", **options)
    return raised.value


def refusal_if_any(edit):
    try:
        edit()
    except AmbiguousMatchError as error:
        return error
    except Exception:
        pass
    assume(False)


def assert_marked_around(before, after, candidate):
    """The retry put `<` and `>` around the candidate's lines, and those hold its match."""
    assert after.replace("<", "").replace(">", "").replace("\r", "") == before.replace("\r", "")
    first, last = (after.count("\n", 0, after.index(mark)) + 1 for mark in "<>")
    assert first <= candidate.line <= last


def marked(search):
    return re.sub(r"(?s)\A(.*?)(\r?\n)?\Z", r"<\1>\2", search, count=1)


@given(texts(), st.sampled_from(["x = 1", "= 1", "x = 1\n", "x = 1  \n", "1\nx", "}\nx = 1\n"]))
def test_a_candidates_text_sent_back_edits_that_place(text, search):
    error = refusal_if_any(lambda: apply_edit(text, search, "changed"))
    assert [candidate.line for candidate in error.candidates] == error.locations
    for candidate in error.candidates:
        assert text.count(candidate.text) == 1
        as_a_model_would = candidate.text.replace("\r\n", "\n").removesuffix("\n")
        for retry in (candidate.text, as_a_model_would):
            if retry[-1] != "\n" or retry == candidate.text:
                assert_marked_around(text, apply_edit(text, retry, marked(retry)), candidate)


@given(texts(), st.sampled_from(["x = 1\n", "= 1\n", "x = 1  \n", "}\nx = 1\n"]))
def test_a_candidates_text_sent_back_as_a_block_edits_that_place(text, search):
    error = refusal_if_any(lambda: apply(block("f", search), text))
    for candidate in error.candidates:
        retry = candidate.text.replace("\r\n", "\n").removesuffix("\n") + "\n"
        assert_marked_around(text, apply(block("f", retry, marked(retry)), text), candidate)


@given(st.lists(st.sampled_from(["a\n", "a\n", "b\n", "ab\n", "\n"]), min_size=2, max_size=20))
def test_no_fewer_lines_would_do(lines):
    text = "".join(lines)
    assume(text.count("a") > 1)
    for candidate in refusal(text, "a").candidates:
        sizes = [
            end - start
            for start in range(candidate.line)
            for end in range(candidate.line, len(lines) + 1)
            if len(re.findall(f"(?={''.join(lines[start:end])[:-1]})", text)) == 1
        ]
        assert candidate.text.count("\n") == min(sizes)


@pytest.mark.parametrize(
    "text, scope",
    [
        ("class A:\n    def f(self):\n        if x:\n            HERE\n", "def f(self):"),
        ("async def f(\n    a,\n) -> None:\n    g(\n        HERE,\n", "async def f("),
        ("class A:\n    def f():\n        pass\n# note\n    HERE\n", "class A:"),
        ("def f():\n    pass\n\n# A note.\nHERE\n", ""),
        ("if x:\n    HERE\n", ""),
        ("static int f(void)\n{\n#ifdef X\n\tfor (;;) {\n\t\tHERE\n", "static int f(void)"),
        ("int f(void)\n{\n\tgoto out;\nout:\n\tHERE\n", "int f(void)"),
        ("class A {\n  public void f() {\n    try {\n      HERE\n", "public void f() {"),
        ("class A {\n  f(x) {\n    if (a) {\n    } else {\n      HERE\n", "f(x) {"),
        ("const f = (x) => {\n  return {\n    HERE\n", "const f = (x) => {"),
        ("func (q *Q) F() {\n\tswitch {\n\tcase 1:\n\t\tHERE\n", "func (q *Q) F() {"),
        ("impl A {\n    pub fn f() {\n        loop {\n            HERE\n", "pub fn f() {"),
        ("services:\r\n  web:\r\n    HERE\r\n", "web:"),
        ('{\n  "scripts": {\n    HERE\n', '"scripts": {'),
        ("\ufeff[east]\na = 1\n[west]\nHERE\n", "[west]"),
        ("# Title\n\n## Install\n\nHERE\n", "## Install"),
    ],
)
def test_the_scope_is_the_enclosing_definition(text, scope):
    assert refusal(text + "HERE\n", "HERE").candidates[0].scope == scope


def test_the_message_and_the_dictionary():
    text = "def buy():\n    log()\n\ndef sell():\n    log()\n"
    report = apply_files(block("f", "    log()\n"), {"f": text})
    assert report.files[0].error.reason.split("\n")[2:] == [
        "line 2, in `def buy():`:",
        "     1 | def buy():",
        "     2 |     log()",
        "line 5, in `def sell():`:",
        "     4 | def sell():",
        "     5 |     log()",
    ]
    assert "replace_all" not in str(report)
    assert report.to_dict()["results"][0]["error"]["candidates"][1] == {
        "line": 5,
        "scope": "def sell():",
        "text": "def sell():\n    log()\n",
    }


@pytest.mark.parametrize(
    "text, count",
    [
        ("".join(f"def f{n}():\n    a = 1\n" for n in range(1234)), "1,234"),
        ("".join(f"def f{'x' * 900}{n}():\n    a = 1\n" for n in range(50)), "50"),
        ("a = 1\n" * 30_000, "30,000"),
        ("a = 1\n" * 30_001, "more than 30,000"),
        ("a = 1; " * 500, "500"),
        ("a\u00a0= 1\n" * 20, "20"),
        ("a\u00a0= 1\n" * 40_000, "more than"),
    ],
    ids=["many", "long-lines", "all-alike", "past-the-limit", "one-line", "loose", "many-loose"],
)
def test_the_count_is_true_and_the_message_is_short(text, count):
    message = str(refusal(text, "a = 1"))
    assert message.startswith(f"matches {count} ")
    assert len(message) < 2500


@pytest.mark.parametrize("line, regex", [("a; ", False), ("a\n", True)])
def test_refusing_very_many_matches_takes_little_memory(line, regex):
    text = line * 500_000
    tracemalloc.start()
    try:
        refusal(text, "a", regex=regex)
        assert tracemalloc.get_traced_memory()[1] < 6 * len(text)
    finally:
        tracemalloc.stop()


def test_the_error_crosses_to_another_process():
    error = refusal("a\nb\na\nc\n", "a")
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.locations) == (str(error), [1, 3])
    assert [candidate.text for candidate in copy.candidates] == ["a\nb\n", "b\na\n"]
