"""Calls that a model gets slightly wrong must not lose anything, nor be told to."""

import pytest

from purepatch import PatchError
from purepatch.tools import EditTool


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ({"command": "delete", "old_str": "b\n"}, "use str_replace"),
        ({"command": "delete", "view_range": [2, 2]}, "use str_replace"),
        ({"command": "str_replace", "old_str": "b\n", "new_str": None}, "new_str is missing"),
        ({"command": "create", "path": "n.ipynb", "file_text": "# %% cell 1 [code]\n"}, "JSON"),
    ],
)
def test_refused_with_safe_advice(call, advice):
    files = {"f": "a\nb\n"}
    assert advice in EditTool(files).run({"path": "f"} | call).text
    assert files == {"f": "a\nb\n"}


def test_a_dummy_range_does_not_stop_an_edit():
    files = {"f": "a\n"}
    call = {"command": "str_replace", "path": "f", "old_str": "a", "new_str": "b"}
    EditTool(files).run(call | {"view_range": [0, 0]})
    assert files == {"f": "b\n"}


@pytest.mark.parametrize("view_range", ["[2, 2]", ["2", "2"]])
def test_a_range_may_be_sent_as_strings(view_range):
    tool = EditTool({"f": "one\ntwo\n"})
    shown = tool.run({"command": "view", "path": "f", "view_range": view_range}).text
    assert "two" in shown and "one" not in shown


def test_a_limit_that_is_no_number_is_a_bad_setting():
    with pytest.raises(PatchError, match="max_characters"):
        EditTool({}, max_characters="1000")
