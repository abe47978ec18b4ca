"""Remarks that stand in for code, and comments that only look like one."""

import pytest

from purepatch import apply_edit, apply_files
from tests.engine.looks import CODE, code_of, write
from tests.engine.trees import block


@pytest.mark.parametrize(
    "remark",
    [
        "# ...",
        "// . . .",
        "// \u3002\u3002\u3002",
        "# rest of the function unchanged",
        "// Keep all the other calls as they were",
        "% ... existing code ...",
        "(* ... le reste du code ... *)",
        "' ... Rest wie bisher ...",
        "REM ... same ...",
        "-- \u2026 resto del código \u2026",
        "{/* ... */}",
        "<!-- ... other items ... -->",
        "// остальное без изменений...",
        "// ...以下同じ",
        "... existing code ...",
        "go() { /* ... */ }",
        "// ... resto del código",
        "// 既存のコード...",
        "// ... बाकी कोड ...",
        "# [...]",
        "// ……",
        "// 以下省略",
        "--[[ ... ]]",
        "{{!-- ... --}}",
        "...",
        "... (unchanged)",
        "go()  # ... and the rest",
    ],
)
def test_a_remark_does_not_take_the_place_of_code(remark):
    new = f"def pour(mug):\n    {remark}\n    return cup\n"
    assert code_of(block("f", CODE, new.replace("cup", "mug")), {"f": CODE}) == "placeholder"
    assert code_of(block("f", CODE, new), {"f": CODE}) == "placeholder"


def test_a_comment_that_was_quoted_with_its_line_number_is_not_new():
    old = "1 | # ... and the rest\n2 | a()\n3 | b()\n"
    new = "# ... and the rest\nc()\n"
    assert apply_edit("# ... and the rest\na()\nb()\n", old, new) == new


def test_a_remark_with_an_ellipsis_is_no_heading():
    patch = block("cases.txt", "a = 1\nb = 2\nc = 3\n", "# (other cases here...)\n")
    assert code_of(patch, {"cases.txt": "a = 1\nb = 2\nc = 3\nd = 4\n"}) == "placeholder"


@pytest.mark.parametrize(
    "remark",
    [
        "// your existing code here",
        "# omitted for brevity",
        "/* same as above */",
        "# Continue with the rest of the function",
        "// leave the other calls untouched",
    ],
)
def test_a_hint_tells_a_remark_that_is_all_there_is_in_the_codes_place(remark):
    new = f"def pour(cup, size):\n    {remark}\n    return cup\n"
    assert code_of(block("f", CODE, new), {"f": CODE}) == "placeholder"


@pytest.mark.parametrize(
    "comment",
    [
        "# The caller has filled it",
        "# Same as a mug",
        "# Keep the previous tea",
        "# The existing code is good enough for now, so it is neither warmed nor stirred",
        "# The cup is unchanged\n    # since it was warmed",
        "# Use the existing method\n    taste(cup)",
    ],
)
def test_a_comment_may_explain_why_code_is_gone(comment):
    new = f"def pour(cup):\n    {comment}\n    return cup\n"
    assert apply_edit(CODE, CODE, new) == new


def test_code_is_lost_though_the_file_has_the_same_lines_elsewhere():
    new = CODE + "def refill(cup):\n    # (other steps here...)\n"
    old = {"a.py": CODE + CODE.replace("pour", "refill")}
    assert code_of(write("a.py", new), old, overwrite=True) == "placeholder"


def test_a_heading_in_prose_is_no_remark():
    tree = {"a.md": "One.\nTwo.\n"}
    assert apply_files(block("a.md", "One.\nTwo.\n", "## Other options\n\nNew.\n"), tree).ok
