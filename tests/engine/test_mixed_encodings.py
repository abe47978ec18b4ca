"""An edit does not mix UTF-8 into a file in another encoding."""

import pytest

from purepatch import PatchError, apply
from tests.engine.outcomes import changes, refusal
from tests.engine.replies import BEFORE, EDITS, diff, git


@pytest.mark.parametrize("text", ["é\n".encode("cp1252"), "日本語の文\n".encode("shift-jis")])
def test_utf_8_is_not_added_to_a_file_in_another_encoding(text):
    tree = {"f": BEFORE.encode() + text}
    for name in ("diff", "block", "v4a", "json"):
        reply = EDITS[name]("f").replace("x = 2", "x = é")
        assert "encoding" in refusal(reply, tree)
        with pytest.raises(PatchError, match="encoding"):
            apply(reply, tree["f"])
    assert changes(git("f").replace("x = 2", "x = é"), tree)


def test_a_stray_byte_in_utf_8_is_no_other_encoding():
    tree = {"f": (BEFORE + "é é\n").encode() + b"\xff\n"}
    assert changes(diff("f").replace("x = 2", "x = é"), tree)
