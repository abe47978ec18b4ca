"""What is refused, stripped or warned of for its result, whatever placed it."""

import json
import random

import pytest

from purepatch import PatchError, apply, apply_edit, apply_files
from tests.engine.looks import CODE, code_of, write
from tests.engine.trees import block


@pytest.mark.parametrize(
    ("text", "old", "new", "code"),
    [
        ("max_size = 100\n", "size = 10", "size = 20", "splits-word"),
        ("rate = 1.5\n", "rate = 1", "rate = 2", "splits-word"),
        ("größe = 1\n", "grö", "län", "splits-word"),
        ("rate = 0.5\n", "5", "7", "splits-word"),
        ("việc = 1\n", "vi", "xa", "splits-word"),
        ("cafe\u0301 = 1\n", "cafe", "bar", "splits-word"),
        ("$a = 1; // one\n$b = 2;\n", "\n$b = 2;", "$b = 4;", "joins-lines"),
        (CODE, "def pour(cup):\n", CODE.replace("fill(cup)", "fill(mug)"), "duplicates"),
        (CODE, "    stir(cup)\n", "    ```py\n    shake(cup)\n    ```\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n</acme:tool_calls>\n", "envelope"),
        (CODE, "stir(cup)", 'mix()</parameter>\n<parameter name="all">false', "envelope"),
        (CODE, "    stir(cup)\n", "     4\t    shake(cup)\n", "envelope"),
        (CODE, "    stir(cup)\n", "4 |     stir(cup)\n4 |     wait()\n5 |     sip()\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n+    wait(cup)\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n\\ No newline at end of file\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n…90 tokens truncated…\n", "envelope"),
        ("import a\n", "import a", "import a\\nimport b", "envelope"),
        ("<p>\u2013 a</p>\n", "<p>\u2013 a</p>", "<p>b</p>\\n  <p>c</p>", "envelope"),
        ("a = 1 # one\nb = 2\n", "a = 1 # one\n", "a = 3 # three", "joins-lines"),
        ("a = 1\nb = 2\nc = 3\n", "\nb = 2", "b = 4", "joins-lines"),
        ("a = 1\r\nb = 2\r\n", "a = 1\n", "a = 3", "joins-lines"),
        (CODE, "    warm(cup)\n    fill(cup)", "warm(cup) \n    fill(mug)", "lost-indentation"),
        (CODE, "def pour(cup):\n", CODE.replace("(cup):", "(cup, n):"), "duplicates"),
        (CODE, "def pour(cup):\n", CODE.replace("return cup", "return None"), "duplicates"),
        (CODE, "    return cup\n", CODE.replace("return cup", "return None"), "duplicates"),
        (CODE, "    stir(cup)\n", "```python\n    shake(cup)\n```\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n</parameter>\n", "envelope"),
        (CODE, "    stir(cup)\n", "-    stir(cup)\n+    shake(cup)\n", "envelope"),
        (CODE, "    stir(cup)\n", "4 |     shake(cup)\n5 |     wait(cup)\n", "envelope"),
        (CODE, "    stir(cup)", "    shake(cup)\\n    wait(cup)", "envelope"),
        (CODE, "stir(cup)", "stir('\0')", "envelope"),
        (
            CODE.replace("warm(cup)", "warm(cup, kettle, minutes=3, is_covered=True)"),
            "    warm(cup, kettle, minutes=3, is_covered=True)\n",
            "    heat(cup)\n    fill(cup)\n    stir(cup)\n",
            "duplicates",
        ),
        (CODE, "    warm(cup)\n", "    heat(cup)\n    fill(cup)\n    stir(cup)\n", "duplicates"),
        (CODE, "    stir(cup)\n", "4#AB:    mix(cup)\n5#CD:    wait(cup)\n", "envelope"),
        (CODE, "    stir(cup)\n", "L4:     mix(cup)\nL5:     wait()\nL6:     sip()\n", "envelope"),
        (CODE, "stir(cup)\n", "mix()\n<system-reminder>\nHi.\n</system-reminder>\n", "envelope"),
        ("Tea\n~~~\na\n", "a\n", "```\nb\n```\n", "envelope"),
        ("a\nb\n", "a\n", "+Tea\n+===\n+c\n", "envelope"),
        (CODE, "    stir(cup)\n", "~~~py\n    shake(cup)\n~~~\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n<end_of_turn>\n", "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n<response clipped>\n", "envelope"),
        (CODE, "    stir(cup)\n", "<code>\n    shake(cup)\n</code>\n", "envelope"),
        (CODE, "stir(cup)", '<code lang="py">shake(cup)</code>', "envelope"),
        (CODE, "    stir(cup)\n", "    shake(cup)\n]]>\n", "envelope"),
        ("if a < 2:\n    b()\n", "    b()\n", "    if a &lt; 1:\n        b()\n", "envelope"),
        ('a("tea")\nb()\n', "b()", "b(&quot;milk&quot;)", "envelope"),
    ],
)
def test_refused(text, old, new, code):
    with pytest.raises(PatchError) as refusal:
        apply_edit(text, old, new)
    assert refusal.value.code == code


def test_no_match_of_a_replace_all_may_split_a_word():
    with pytest.raises(PatchError, match="width"):
        apply_edit("id = 1\nwidth = id\n", "id", "key", replace_all=True)
    assert apply_edit("colours\n", "colour", "color", regex=True) == "colors\n"


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ('print("a\\nName")\n', "Name", "Title"),
        ("题目很长\n", "很长", "很短"),
        ("a = 1\n\nb = 2\n", "a = 1\n", "a = 3"),
        ("f(a,\n  b)\n", "a,\n  b", "a, b"),
        ("[\n  1\n]\n", "\n]", ",\n  2\n]"),
        ("x = a - b\n", "- b", "+ b"),
        ("Tom and Jerry\n", "and", "&amp;"),
        ("a(b < c)\nd()\n", "d()", 'd(LESS, "&lt;")'),
        ("/**\n * Less.\n */\nb < c;\n", " * Less.\n", " * Whether a &lt; b.\n"),
        ("<p>\nLess\n</p>\n", "Less", "a &lt; b"),
        ("<p>\nmake\n</p>\n", "make", "<code>make</code>"),
        ("x = 'a'\n", "'a'", "'a\\nb\\nc'"),
        ("x = 'one'\n", "one", "one\\n  two\\n  three"),
        ("f(\n  a,\n  b)\n", "f(\n  a,\n  b)", "f('\\n'.join(a))"),
        ("items:\n", "items:\n", "items:\n- a\n- b\n"),
        ("<a>\n<b/>\n</a>\n", "<b/>\n", "<content>\nx\n</content>\n"),
        ("Title\n", "Title\n", "Title 2\n=======\n"),
        ("Run it.\n", "Run it.\n", "Run it.\n```sh\nmake\n```\n"),
        (CODE, "    fill(cup)\n    stir(cup)\n", "    # Filling...\n    top_up(cup)\n"),
        (CODE, "    fill(cup)\n    stir(cup)\n", "    print('... pouring ...')\n"),
        (CODE, "    fill(cup)\n    stir(cup)\n", "    ...\n"),
        ("f(\n  a,\n  b,\n)\n", "  a,\n  b,\n", "  ...a,\n  [...b, ...c],\n"),
        (CODE, "def pour(cup):\n", CODE.replace("pour", "refill") + "\n\ndef pour(cup):\n"),
        (CODE, CODE, CODE + CODE.replace("pour", "refill")),
        (CODE, "    return cup\n", "    return cup\n\n\n" + CODE.replace("pour", "refill")),
        (CODE, CODE, "def pour(cup):\n    ...\n"),
        (CODE, CODE, '# print("Pouring...")\n'),
        (CODE, "    fill(cup)\n    stir(cup)\n", "    # If the file is unchanged\n    skip()\n"),
        (
            CODE,
            "    fill(cup)\n    stir(cup)\n",
            "    # Fill...\n    a()\n    # ...and stir\n    b()\n",
        ),
        ("Old.\nText.\n", "Old.\nText.\n", "Use:\n```js\nf();\n// ...\n```\n"),
        ("- (void)a;\n", "- (void)a;\n", "- (void)a;\n+ (id)shared;\n"),
        ("d = {\n    **e,\n}\n", "    **e,\n", "    400: a,\n    401: b,\n    402: c,\n"),
    ],
)
def test_text_that_only_resembles_a_slip_is_written(text, old, new):
    assert apply_edit(text, old, new) == text.replace(old, new)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rs", "```rust\nfn a() {}\nfn b() {}\n```\n"),
        ("a.rs", "  1\tfn a() {}\n  2\tfn b() {}\n"),
    ],
)
def test_a_plain_envelope_is_taken_off_a_whole_file(name, content):
    marked = {name: "\ufefffn old() {}\n"}
    assert apply_files(write(name, content), marked, overwrite=True).ok
    assert marked[name] == "\ufefffn a() {}\nfn b() {}\n"
    tree = {}
    report = apply_files(write(name, content), tree)
    assert (tree, report.repairs) == ({name: "fn a() {}\nfn b() {}\n"}, ["envelope"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "```sh\nmake\n```\n"),
        ("a.tsv", "1\ta\n2\tb\n3\tc\n"),
        ("a.diff", "@@ -1 +1 @@\n+a\n"),
        ("a.md", "# Set-up\n\n```py\n# ... existing code ...\nrun()\n```\n"),
        ("a.py", "# Other fields should be unchanged\nassert a\n# No changes\nassert b\n"),
        ("a.yml", "1: one\n2: two\n3: three\n"),
        ("a.jinja", "<|user|>\n{{ text }}<|end|>\n"),
        ("a.properties", "help=One\\nTwo\\nThree\n"),
    ],
)
def test_some_kinds_of_file_look_like_an_envelope(name, content):
    tree = {}
    assert apply_files(write(name, content), tree).ok and tree == {name: content}


def test_a_fence_that_may_be_the_content_is_neither_written_nor_stripped():
    assert code_of(write("a.prompt", '```json\n{"a": 1}\n```\n'), {}) == "envelope"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "```markdown\n# Title\n```\n"),
        ("requirements.txt", "```\nflask\n```\n"),
        ("a.py", "```python\nx = 1\n```\n\nThis sets x.\n"),
        ("a.md", "+# Title\n+\n+Text\n"),
        ("a.md", "# Title\n*** End Patch\n"),
        ("a.py", "<![CDATA[x = 1\n]]>"),
        ("a.py", '"import a\\nx = 1\\n"'),
    ],
)
def test_a_new_file_is_not_written_with_its_envelope(name, content):
    assert code_of(write(name, content), {}) == "envelope"


def test_entities_that_the_old_text_has_too_are_undone_and_not_refused():
    old, new = "a = &#x27;x&#x27;\n", "a = &quot;y&quot;\n"
    assert apply_edit("a = 'x'\n", old, new) == 'a = "y"\n'


def test_a_diff_with_true_numbers_is_the_way_to_write_such_text():
    diff = (
        "@@ -4,2 +4,4 @@\n-    stir(cup)\n+```\n+# ... rest unchanged ...\n+```\n     return cup\n"
    )
    assert apply(diff, CODE) == CODE.replace("    stir(cup)", "```\n# ... rest unchanged ...\n```")


BREAKING = {
    "f.py": (CODE, "    stir(cup)\n", "    stir(cup\n", "valid Python"),
    "f.json": ('{\n "a": 1,\n "b": 2\n}\n', ' "a": 1,\n', ' "a": 3\n', "valid JSON"),
    "f.c": ("int f() {\n  g('}');\n}\n", "  g('}');\n", "  if (x) {\n  g('}');\n", "brackets"),
}


@pytest.mark.parametrize("name", BREAKING)
@pytest.mark.parametrize("slip", ["", " "], ids=["exact", "repaired"])
def test_an_edit_whose_own_lines_break_the_file_is_made_with_a_warning(name, slip):
    text, old, new, words = BREAKING[name]
    tree = {name: text}
    report = apply_files(block(name, old.replace("\n", slip + "\n"), new), tree)
    assert tree == {name: text.replace(old, new)}
    assert any(words in warning for warning in report.warnings)


def test_a_file_that_was_broken_or_is_mended_by_the_next_block_gets_no_warning():
    there, back = ("    stir(cup)\n", "    stir(cup\n"), ("    stir(cup\n", "    stir(mug)\n")
    assert not apply_files(block("f.py", *there) + block("f.py", *back), {"f.py": CODE}).warnings
    assert not apply_files(block("f.py", *there), {"f.py": CODE + "def (\n"}).warnings


def test_a_repair_may_not_break_the_file():
    # The search has lost its indentation and the new text has not, so a shift would double it.
    patch = block("f.py", "fill(cup)\nstir(cup)\n", "    shake(cup)\n    wait(cup)\n")
    tree = {"f.py": CODE}
    apply_files(patch, tree)
    compile(tree["f.py"], "f.py", "exec")
    stray = block(
        "f.py", "    fill(cup) \n    stir(cup)\n", "    fill(cup) \nn = 1\n    stir(cup)\n"
    )
    assert code_of(stray, {"f.py": CODE}) == "breaks-syntax"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_line_endings_do_not_make_an_exact_edit_a_repaired_one(ending):
    old, new = "    fill(cup)\n    stir(cup)\n", "    fill(cup)\nn = 1\n    stir(cup)\n"
    tree = {"f.py": CODE.replace("\n", ending)}
    report = apply_files(block("f.py", old, new), tree)
    assert tree == {"f.py": CODE.replace(old, new).replace("\n", ending)}
    assert "valid Python" in report.warnings[0]


def test_a_key_that_is_taken_for_a_line_number_may_not_break_the_file():
    tree = {"f.py": "A = {\n    1: 'a',\n}\n"}
    apply_files("--- f.py\n+++ f.py\n@@\n 1: A = {\n 2:     1: 'a',\n+    404: 'b',\n 3: }\n", tree)
    compile(tree["f.py"], "f.py", "exec")


def test_a_hunk_that_is_refused_for_its_result_is_not_written_with_the_others():
    tree = {"f": CODE}
    bad = block("f", "    warm(cup)\n", "```\n    heat(cup)\n```\n")
    report = apply_files(
        bad + block("f", "    stir(cup)\n", "    mix(cup)\n"), tree, partial="hunks"
    )
    assert [hunk.error and hunk.error.code for hunk in report.files[0].hunks] == ["envelope", None]
    assert tree == {"f": CODE.replace("stir", "mix")}


def test_apply_edits_shortcut_gives_what_the_editor_gives():
    lines = [*CODE.splitlines(True), "\n", "```\n", "+ x\n", "# ... rest ...\n", "x = 1\r\n", "é\n"]
    rng = random.Random(0)

    def outcome(*arguments, **options):
        try:
            return apply_edit(*arguments, **options)
        except PatchError as error:
            return error.code

    for _ in range(6000):
        text = rng.choices(lines[: rng.randint(3, len(lines))], k=rng.randint(1, 30))
        at, count = rng.randrange(len(text)), rng.randint(1, 3)
        new = rng.choice([rng.choices(lines, k=rng.randint(0, 3)), text[at + 1 : at + 7]])
        cut = rng.choice([str, str.rstrip, str.strip, lambda side: side[1:]])
        edit = "".join(text), cut("".join(text[at : at + count])), cut("".join(new))
        assert outcome(*edit) == outcome(*edit, refuse=["merged"]), edit


def test_a_long_echo_is_refused_too():
    body = "".join(f"    step_{number}()\n" for number in range(400))
    with pytest.raises(PatchError, match="repeats"):
        apply_edit(f"{'# Notes.' * 2000}\nstart()\n{body}", "start()\n", f"begin()\n{body}")


def test_a_diff_that_only_inserts_at_the_top_is_taken_at_its_word_too():
    assert apply("@@ -0,0 +1 @@\n+\x1b\n", "a") == "\x1b\na"


@pytest.mark.parametrize("old", [None, "one\ntwo\n"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", json.dumps(CODE)),
        ("a.py", repr(CODE)),
        ("a.py", '"""Tea.\\n\\nIt is brewed.\\n"""\n'),
        ("a.md", json.dumps("# Tea\n\nIt is brewed.\n")),
        ("a.md", "```markdown\n# Tea\n\nIt is brewed.\n```\n"),
        ("a.txt", "```\nTea\nis brewed.\n```\n"),
        ("a.py", f"a.py\n```python\n{CODE}```\n"),
    ],
)
def test_a_whole_file_never_keeps_its_envelope(name, content, old):
    assert code_of(write(name, content), {name: old} if old else {}, overwrite=True) == "envelope"


@pytest.mark.parametrize(("name", "label"), [("a.md", "markdown"), ("a.py", "python")])
def test_fences_inside_a_file_do_not_explain_one_around_it(name, label):
    old = '"""\n```sh\nbrew\n```\n"""\n'
    new = old.replace("brew", "pour")
    wrapped = write(name, f"```{label}\n{new}```\n")
    assert code_of(wrapped, {name: old}, overwrite=True) == "envelope"
    assert apply_files(write(name, new), {name: old}, overwrite=True).ok
