"""Whole files in a reply, and the fences that only look like one."""

import pytest

from purepatch import apply, detect_format, parse
from tests.engine.outcomes import both, changes, refusal
from tests.engine.replies import AFTER, BEFORE, BLOCK, CREATIONS, FENCES, diff, fenced, v4a


@pytest.mark.parametrize("above", ["Create `n.py`:", "New file: n.py", "**n.py** (new)"])
def test_a_label_may_announce_a_new_file(above):
    reply = f"a.py\n{BLOCK}\n{above}\n" + fenced("new\n", "python")
    assert changes(reply, both("a.py")) == {"a.py": AFTER, "n.py": "new\n"}


@pytest.mark.parametrize(
    "fence",
    ["### n.py\n\nIt is small.\n\n" + fenced("x\n", "python"), fenced("# n.py\nx\n", "python")],
)
def test_a_fence_near_a_name_is_passed_over_only_if_there_is_such_a_file(fence):
    reply = f"a.py\n{BLOCK}\n{fence}"
    assert "n.py" in refusal(reply, both("a.py"))
    for path in ("n.py", "src/n.py"):
        assert changes(reply, both("a.py", path)) == {"a.py": AFTER}


@pytest.mark.parametrize(
    "example",
    [
        "Test it with:\n" + fenced("import a\n", "python"),
        "Now `a.py` starts like this:\n" + fenced("top\nx = two\n", "python"),
        "Create a `Config.load`:\n" + fenced("pass\n", "python"),
        "### `Client.get`\n" + fenced("Client().get(1)\n", "python"),
        "#### GET /api/v1.json\n" + fenced("{}\n", "json"),
        "Run `check.py`:\n" + fenced("python check.py\n", "sh"),
    ],
)
def test_an_example_is_no_new_file(example):
    assert changes(f"a.py\n{BLOCK}\n{example}", both("a.py")) == {"a.py": AFTER}


@pytest.mark.parametrize(
    "sentence",
    [
        "Add tests in `n.py`:",
        "Here is `n.py`:",
        "Save this as `n.py`:",
        "Add this to your `settings.py`:",
        "Speichere dies als n.py:",
        "\u65b0\u5efan.py\u6587\u4ef6\uff1a",
        "Create a file called `n.py` and paste this in:",
        "The helper goes in a new file, n.py.",
        "**`n.py`** - new helper",
        "Replace the contents of `b.py` with:",
        "Rewrite `b.py`:",
    ],
)
def test_a_file_that_a_sentence_offers_is_not_passed_over(sentence):
    reply = f"a.py\n{BLOCK}\n{sentence}\n" + fenced("y = 1\n", "python")
    assert "name alone" in refusal(reply, both("a.py", "b.py"))


def test_a_whole_file_replaces_content_only_with_overwrite():
    reply, tree = CREATIONS["write_to_file"]("f"), {"f": "\ufeffold\r\n"}
    assert detect_format(reply) == "whole-file" and "exists" in refusal(reply, tree)
    assert changes(reply, tree, overwrite=True) == {"f": "\ufeff" + AFTER.replace("\n", "\r\n")}


@pytest.mark.parametrize("tree", [{}, {"f.py": "a\n"}])
@pytest.mark.parametrize("wrap", [CREATIONS["write_to_file"], FENCES["fence"]])
def test_a_placeholder_in_a_whole_file_is_refused(wrap, tree):
    reply = wrap("f.py").replace("end\n", "a\n# ... rest unchanged ...\n")
    assert "placeholder" in refusal(reply, tree, overwrite=True, format="whole-file")


@pytest.mark.parametrize(
    "content",
    [
        "Run:\n\n```sh\nmake\n```\n\nDone.\n",
        f"Send:\n\n```diff\n{diff('x')}```\n",
        "<feed>\n<content>\nx\n</content>\n<a/>\n</feed>\n",
    ],
)
def test_a_whole_file_may_hold_fences_tags_and_edits(content):
    tags = f"<write_to_file>\n<path>n.md</path>\n<content>\n{content}</content>\n</write_to_file>\n"
    for reply in (tags, f"n.md\n{fenced(content, 'md')}", f"n.md\n````\n{content}````\n"):
        assert changes(reply, {}, format="whole-file") == {"n.md": content}
        assert changes(reply + v4a("a.py"), both("a.py")) == {"n.md": content, "a.py": AFTER}


def test_a_markdown_file_whose_end_is_in_doubt_is_refused():
    reply = "n.md\n" + fenced("Run:\n```\nmake\n```\nDone.\n")
    assert "longer" in refusal(reply, {}, format="whole-file")


def test_a_fence_that_shows_the_result_or_some_code_is_no_edit():
    edit, result = f"d/a.py\n{BLOCK}", "d/a.py\n" + fenced(AFTER)
    for reply in (edit + result, result + edit, edit + result[2:], "m.top\n```\ntop\n```\n" + edit):
        assert changes(reply, both("d/a.py"), overwrite=True) == {"d/a.py": AFTER}
    assert len(parse(edit + result)) == 1 and apply(edit + result, BEFORE) == AFTER


def test_among_whole_files_one_that_looks_shortened_is_not_passed_over():
    other, options = "n.py\n" + fenced("new\n"), {"format": "whole-file", "overwrite": True}
    for content, cause in (("top\nx = 1\n", "shorter"), ("top\n# rest unchanged\n", "placeholder")):
        assert cause in refusal(f"a.py\n{fenced(content)}{other}", both("a.py"), **options)
    assert changes("a.py\n" + fenced("x = 1\n") + other, both("a.py"), **options).keys() == {"n.py"}


@pytest.mark.parametrize(
    ("above", "made"),
    [
        ("d/n n.x", {"d/n n.x": "new\n"}),
        ("`Release notes.md`", {"Release notes.md": "new\n"}),
        *[(words, None) for words in ("Release notes.md", "Example config.yml", "ruff n.py")],
        *[(words, {}) for words in ("Testing a.py", "Node.js", "v1.2.x", "a.py:2")],
    ],
)
def test_a_fence_under_several_words(above, made):
    reply = f"{v4a('a.py')}\n{above}\n```\nnew\n```\n"
    if made is None:
        assert "backticks" in refusal(reply, both("a.py"))
    else:
        assert changes(reply, both("a.py")) == {"a.py": AFTER} | made


def test_the_code_tells_a_function_from_a_new_file_with_a_rare_suffix():
    tree = {"a.py": BEFORE + "def load(): open('api.graphql')\n"}
    reply = v4a("a.py") + "".join(
        f"{name}\n```\nnew\n```\n" for name in ("api.graphql", "Api.load")
    )
    assert changes(reply, tree).keys() == {"a.py", "api.graphql"}


def test_a_fence_under_a_name_that_only_the_tree_knows():
    reply = v4a("a.py") + "run\n" + fenced("new\n")
    assert changes(reply, both("a.py")) == {"a.py": AFTER}
    assert changes(reply, both("a.py", "run"), overwrite=True) == {"a.py": AFTER, "run": "new\n"}


@pytest.mark.parametrize(
    "markup",
    [
        "<write_to_file>\n  <path>n.py</path>\n  <content>\nTEXT  </content>\n</write_to_file>",
        '<files>\n  <file path="n.py">\nTEXT  </file>\n</files>',
    ],
)
@pytest.mark.parametrize("margin", ["", "  ", "    "])
def test_a_file_that_is_indented_with_its_tags_loses_that_margin(markup, margin):
    text = f"{margin}def f():\n\n{margin}    pass\n"
    reply = f"a.py\n{BLOCK}\n{markup.replace('TEXT', text)}\n"
    assert changes(reply, both("a.py")) == {"a.py": AFTER, "n.py": "def f():\n\n    pass\n"}


def test_an_indented_file_between_tags_that_are_not_keeps_its_margin():
    reply = "<write_to_file>\n<path>n.f</path>\n<content>\n      END\n</content>\n</write_to_file>"
    assert changes(reply, {}) == {"n.f": "      END\n"}


@pytest.mark.parametrize("name", ["bin/deploy", "doc/tea.1", "debian/control"])
def test_a_new_file_with_no_usual_suffix_is_not_passed_over(name):
    reply = f"a.py\n{BLOCK}\n{name}\n" + fenced("new\n")
    assert "as a diff" in refusal(reply, both("a.py"))


@pytest.mark.parametrize("label", ["src/lib", "Input/Output", "./run", "src/new/"])
def test_a_folder_or_a_label_over_a_fence_is_no_new_file(label):
    reply = f"a.py\n{BLOCK}\n{label}\n" + fenced("b.py\n")
    assert changes(reply, both("a.py", "src/lib/b.py")) == {"a.py": AFTER}


def test_a_bare_fence_that_a_sentence_leads_up_to_may_be_the_missing_file_that_it_names():
    reply = f"a.py\n{BLOCK}\nAlso add `.env` with this content:\n" + fenced("PORT=80\n")
    assert ".env" in refusal(reply, both("a.py"))
    reply = f"a.py\n{BLOCK}\nRunning `t.py` now prints:\n" + fenced("2\n")
    assert changes(reply, both("a.py", "t.py")) == {"a.py": AFTER}
