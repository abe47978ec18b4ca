"""Which file an edit in a reply is for."""

from collections import UserDict

import pytest

from purepatch import apply_files
from tests.engine.outcomes import both, changes, refusal
from tests.engine.replies import AFTER, BEFORE, BLOCK, CREATIONS, fenced
from tests.engine.trees import block

NAMES = ["Release notes.md", "build.zig", "run", "[id].tsx", "__init__.py", "d/naïve (1).x", "a#b"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "above",
    [
        "{}\n",
        "### {}\n\nIt needs the same.\nAnd more than that.\n\n",
        "**{}**:\n```\n|```\n",
        "<file>\n<path>{}</path>\n<note>Why.</note>\n<diff>\n|</diff>\n</file>\n",
        "File: {}\n<code>\n|</code>\n",
        "{}\nIt now has:\n```python\nx = 1\n```\nChange that.\n",
    ],
)
def test_the_tree_settles_a_name(name, above):
    above, _, below = above.format(name).partition("|")
    reply = block("a.py", "top\n", "TOP\n") + "\n" + above + BLOCK + below
    assert changes(reply, both("a.py", name)) == {"a.py": "TOP" + BEFORE[3:], name: AFTER}


@pytest.mark.parametrize(
    "between",
    ["gone.py\nIt is stale.\n", "Gone notes.md\n", "gone.zig\n", "b.py\n" + fenced("top\n")],
)
def test_a_name_is_not_carried_past_what_may_be_another(between):
    refusal(block("a.py", "top\n", "TOP\n") + between + BLOCK, both("a.py", "b.py"))


@pytest.mark.parametrize(
    "between",
    [
        "And further down:\n",
        "### Config.load\n\nIt calls `os.path.join`.\n",
        fenced("pytest\n", "sh"),
    ],
)
def test_a_name_is_carried_past_prose(between):
    reply = block("a.py", "top\n", "TOP\n") + between + BLOCK
    assert changes(reply, both("a.py", "b.py") | {"c.py": "other\n"}) == {"a.py": "TOP" + AFTER[3:]}


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("The helper in `util.py` has the same bug, so fix it.", "src/util.py"),
        ("We also have to touch schema.prisma, which repeats it.", "db/schema.prisma"),
        ("`notes`:", "docs/notes"),
        ("Also my file.txt has it.", "my file.txt"),
        ("In a.py that is all. For b.py:", "b.py"),
    ],
)
def test_a_block_does_not_go_to_the_last_file_past_a_short_name(sentence, meant, tmp_path):
    reply = block("a.py", "top\n", "TOP\n") + f"\n{sentence}\n{BLOCK}"
    files = both("a.py", meant)
    assert meant in refusal(reply, files)
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    assert meant in str(report := apply_files(reply, tmp_path)) and not report.ok


def test_a_short_name_is_a_doubt_only_where_the_tree_cannot_be_searched():
    reply = block("a.py", "top\n", "TOP\n") + "This is what util.py expects.\n" + BLOCK
    assert changes(reply, both("a.py")) == {"a.py": "TOP" + AFTER[3:]}
    assert "src/util.py" in refusal(reply, both("a.py") | {"src/util.py": "other\n"})
    report = apply_files(reply, UserDict(both("a.py")))
    assert not report.ok and "may be for util.py" in str(report)


@pytest.mark.parametrize(
    "second",
    [BLOCK.replace("SEARCH", "SEARCH b.py"), "Used by:\n- b.py\n\nOne more here:\n" + BLOCK],
)
def test_a_name_in_an_odd_place_is_neither_followed_nor_passed_over(second):
    first = "a.py\n" + BLOCK.replace("x = 1", "top").replace("x = 2", "TOP")
    assert "alone" in refusal(f"{first}\n{second}", both("a.py", "b.py"))


def test_a_name_may_follow_a_steps_number():
    assert changes(f"**Step 2: d/a.py**\n{BLOCK}", both("d/a.py")) == {"d/a.py": AFTER}


def test_a_mapping_is_asked_for_few_names_and_never_listed():
    asked = set()

    class Remote(UserDict):
        def __contains__(self, path):
            asked.add(path)
            return path in self.data

        def __getitem__(self, path):
            asked.add(path)
            return self.data[path]

        def __iter__(self):
            raise AssertionError("listed")

    reply = f"I found it. It is in `load`.\n\nd/a.py\n{BLOCK}\nThat is one.\n\nAnd below:\n"
    tree = Remote(both("d/a.py"))
    assert apply_files(reply + block("", "end\n", "END\n"), tree).ok
    assert asked == {"d/a.py", "And below"}


@pytest.mark.parametrize(
    "make",
    [
        lambda name: block(name, "", AFTER),
        lambda name: f"*** Begin Patch\n*** Add File: {name}\n+top\n+x = 2\n+end\n*** End Patch\n",
        lambda name: f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,3 @@\n+top\n+x = 2\n+end\n",
        CREATIONS["write_to_file"],
        CREATIONS["create"],
    ],
)
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[(name, "src/n.py") for name in ("@src/n.py", "src\\n.py", "'src/n.py'", '"src/n.py"')],
        ("@types/n.ts", "@types/n.ts"),
        ("./~/n.py", "~/n.py"),
        *[(name, None) for name in ("~/n.py", "D:\\n.py", "D:/n.py", "@new/n.py", "my\\_n.py")],
    ],
)
def test_a_new_files_name_is_mended_or_refused(make, typed, meant):
    tree = both("src/a.py", "@types/a.ts")
    if meant:
        assert changes(make(typed), tree) == {meant: AFTER}
    else:
        assert "from the root" in refusal(make(typed), tree)


def test_git_is_taken_at_its_word():
    patch = "diff --git a/@x/n b/@x/n\nnew file mode 100644\nindex 0000000..e69de29\n"
    assert changes(patch, both("x/a")) == {"@x/n": ""}
