"""Special cases in placing and rewriting that no corpus case needs, each with one that does."""

import pytest

from purepatch import NoMatchError, PatchError, apply, apply_edit, apply_files


def block(search, replace):
    return f"<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"


def chunk(anchor, body):
    return f"*** Begin Patch\n*** Update File: f\n@@ {anchor}\n{body}*** End Patch\n"


TWO = "def f():\n    return 1\n\n\ndef g():\n    return 2\n"
TWINS = "def f():\n    return 1\n\n\ndef g(x):\n    return 1\n"
SECOND_CHANGED = "def f():\n    return 1\n\n\ndef g(x):\n    return 3\n"
MADE = {
    "an anchor may be only the start of its line": (
        TWINS,
        chunk("def g", "-    return 1\n+    return 3\n"),
        SECOND_CHANGED,
    ),
    "an anchor is repeated for each chunk, and a later method has the same name": (
        "class A:\n  def f():\n    a()\n    x()\n    b()\nclass B:\n  def f():\n    c()\n",
        chunk("  def f():", "-    a()\n+    d()\n@@   def f():\n-    b()\n+    e()\n"),
        "class A:\n  def f():\n    d()\n    x()\n    e()\nclass B:\n  def f():\n    c()\n",
    ),
    "the anchor is the function above the one that the chunk quotes": (
        TWINS + "\n\ndef h():\n    return 1\n",
        chunk("def f():", " def h():\n-    return 1\n+    return 3\n"),
        TWINS + "\n\ndef h():\n    return 3\n",
    ),
    "the heading is gone, but the hunk quotes its own function": (
        TWINS,
        "@@ ... @@ def gone():\n def g(x):\n-    return 1\n+    return 3\n",
        SECOND_CHANGED,
    ),
    "the end of the file tells twins apart": (
        TWINS,
        chunk("", "-    return 1\n+    return 3\n*** End of File\n"),
        SECOND_CHANGED,
    ),
    "so does the number in a gutter": (
        TWINS,
        block("6 |     return 1\n", "6 |     return 3\n"),
        SECOND_CHANGED,
    ),
    "an anchor may stand above the last chunk": (
        TWO,
        chunk("def g():", "-    return 2\n+    return 4\n@@ def f():\n-    return 1\n+    pass\n"),
        TWO.replace("return 1", "pass").replace("2", "4"),
    ),
    "two chunks may insert at one point": (
        "a()\nb()\n",
        chunk("", " a()\n+x()\n@@\n+y()\n b()\n"),
        "a()\nx()\ny()\nb()\n",
    ),
    "a block that starts inside a line may add lines further down": (
        "x = call(a,\n    b)\n",
        block("call(a,\n    b)\n", "call(a,\n    b,\n    c)\n"),
        "x = call(a,\n    b,\n    c)\n",
    ),
    "a letter was sent as its escape": (
        "name = 'caf\u00e9'\n",
        block("name = 'caf\\u00e9'\n", "title = 'caf\\u00e9'\n"),
        "title = 'caf\u00e9'\n",
    ),
    "a loose diff may take the final newline away": (
        "a \nb\n",
        "@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n",
        "a \nc",
    ),
    "one line at a wrong depth is no other width": (
        "def f():\n    if a:\n        b()\n    c()\n",
        "@@\n     if a:\n+        audit()\n       b()\n     c()\n",
        "def f():\n    if a:\n        audit()\n        b()\n    c()\n",
    ),
    "nor is it if the hunk's indents could all be the file's": (
        "class A:\n  def f():\n    go()\n\nclass B:\n  def g():\n    go()\n",
        "@@\n-      go()\n+    if ok:\n+      go()\n \n class B:\n",
        "class A:\n  def f():\n    if ok:\n      go()\n\nclass B:\n  def g():\n    go()\n",
    ),
    "a blank line inside a run that is replaced line for line stays": (
        "first(a)\n\nsecond(a)\n",
        block("first(a)\nsecond(a)\n", "first(b)\nsecond(b)\n"),
        "first(b)\n\nsecond(b)\n",
    ),
    "an insertion among fewer blank lines than the file's goes after them": (
        TWO,
        "@@\n     return 1\n \n+def h():\n+    pass\n+\n def g():\n",
        TWO.replace("def g", "def h():\n    pass\n\ndef g"),
    ),
    "a blank line that only the replacement has is the file's own": (
        "first(a)\n\nlast(a)\n",
        block("first(a)\nlast(a)\n", "first(b)\nmore(b)\n\nlast(a)\n"),
        "first(b)\nmore(b)\n\nlast(a)\n",
    ),
    "a loose match keeps the file's final newline": (
        "if a:\n    one()\n    two()\n",
        '{"path": "f", "old_str": "one()\\ntwo()\\n", "new_str": "one()\\nthree()"}',
        "if a:\n    one()\n    three()\n",
    ),
    "only the first line of a new block has lost its indentation": (
        "def f():\n    go()  # now\n    stop()\n",
        "@@\n-go()  # now\n+if ok:\n+        go()\n",
        "def f():\n    if ok:\n        go()\n    stop()\n",
    ),
    "a line that is added above a dedented definition goes at its depth": (
        "class A:\n    def f(self):\n        pass\n",
        block("def f(self):\n", "size = 1\ndef f(self):\n"),
        "class A:\n    size = 1\n    def f(self):\n        pass\n",
    ),
    "a hunk that indents by two takes a file's tabs": (
        "func f() {\n\tone()\n\ttwo()\n}\n",
        block("  one()\n  two()\n", "  one()\n  if ok {\n    two()\n  }\n"),
        "func f() {\n\tone()\n\tif ok {\n\t\ttwo()\n\t}\n}\n",
    ),
    "a hunk that indents by tabs takes the file's width": (
        "a:\n  b:\n    c: 1\n    d: 2\n  e:\n    f: 3\n",
        block("c: 1\nd: 2\n", "c: 1\nd:\n\tg: 2\n"),
        "a:\n  b:\n    c: 1\n    d:\n      g: 2\n  e:\n    f: 3\n",
    ),
    "words after @@ that could open no block are a remark": (
        TWO,
        "@@ -9,1 +9,1 @@ fix the value\n-    return 2\n+    return 3\n",
        TWO.replace("2", "3"),
    ),
    "a BOM that the hunk quotes is not written twice": (
        "\ufeffone  \ntwo\n",
        block("\ufeffone\ntwo\n", "\ufeffzero\ntwo\n"),
        "\ufeffzero\ntwo\n",
    ),
}
REFUSED = {
    "a twin at the sent depth lacks a line, and a place at another depth has them all": (
        "t = get()\nswitch (t)\n{\n  case A:\n  case B:\n    return null;\n}\n"
        "while (x) {\n  t = get()\n  switch (t)\n  {\n    case A:\n      throw Error();\n  }\n}\n",
        block(
            "  t = get()\n  switch (t)\n  {\n    case A:\n      return null;\n",
            "  t = get()\n  switch (t)\n  { // all\n    case A:\n      return null;\n",
        ),
        "rival-fits-better",
    ),
    "a hunk's only change is the wrapped end of a line, which has no prefix": (
        "OBJ=a.o\nSSL=s.o\n\nall: a\n",
        "@@ -1,2 +1,2 @@\n-OBJ=a.o\n+OBJ=a.o\nb.o\n SSL=s.o\n@@ -4 +4 @@\n-all: a\n+all: a b\n",
        "b.o",
    ),
    "the target's line has changed, and a twin has it with a comment in between": (
        "a = get()\nif a:\n    # So.\n    put(a)\nend()\na = get()\nif b:\n    put(a)\nend()\n",
        block("a = get()\nif a:\n    put(a)\nend()\n", "a = get()\nif not a:\n    put(a)\nend()\n"),
        "have changed",
    ),
    "the one quoted line has lost its indentation, and the new one is further out": (
        "jobs:\n  matrix:\n    include:\n      php: 8\n",
        "@@\n php: 8\n+    exclude: none\n",
        "no consistent way",
    ),
    "an insertion is sent again, and ends in the bracket that stands above it": (
        "A = [\n    1,\n]\n\nB = [2]\n\n\nrun(A)\n",
        block("]\nrun(A)\n", "]\nB = [2]\n\nrun(A)\n"),
        "already applied",
    ),
    "the result of a wrap holds its old line at another depth": (
        "if v:\n    if ok:\n        log(a)\n",
        '{"path": "f", "old_str": "    log(a)", "new_str": "    if ok:\\n        log(a)"}',
        "already applied",
    ),
    "a heading that opens a block is gone": (
        'it("shows", () => {\n    write(text)\n})\n',
        '@@ -9,1 +9,1 @@ it("hides", () => {\n-    write(text)\n+    todo()\n',
        "heading-is-gone",
    ),
    "a class whose brace is on the next line is gone": (
        "public class Writer : Base\n{\n    int depth = 1;\n}\n",
        "@@ ... @@ public class Reader : Base\n-    int depth = 1;\n+    int depth = 2;\n",
        "heading-is-gone",
    ),
    "a method that may return null is gone": (
        "public int? Count()\n{\n    return null;\n}\n",
        "@@ ... @@ public Date? Read()\n-    return null;\n+    return Now;\n",
        "heading-is-gone",
    ),
    "a heading that is a target of make is gone": (
        "test: build\n\t./app --test\n",
        "@@ -9,1 +9,1 @@ check: build\n-\t./app --test\n+\t./app\n",
        "heading-is-gone",
    ),
    "diff would not have named an indented heading": (
        "def f():\n    if a:\n        b()\n    else:\n        c()\n    d()\n",
        "@@ -8,1 +8,1 @@     if a:\n-    d()\n+    e()\n",
        "outside-heading",
    ),
    "an exact match beats a ragged one at the stated line": (
        "a:\n  stop\ngo\n\nb:\nstop\n  go\n",
        "@@ -2,2 +2,2 @@\n-stop\n-  go\n+halt\n+walk\n",
        "rival-is-exact",
    ),
    "a twin has a line like the missing one, and the stated place has not": (
        "open()\nflush()\nwait()\nsize = 1\nshut()\n\nopen()\nload(b)\nwait()\nsize = 1\nshut()\n",
        "@@ -1,5 +1,5 @@\n open()\n load(a)\n wait()\n-size = 1\n+size = 2\n shut()\n",
        "rival-fits-better",
    ),
    "the pieces of an elided block are out of order": (
        "one()\nmiddle()\ntwo()\n",
        block("two()\n...\none()\n", "two(2)\n...\none(1)\n"),
        "not in the file's order",
    ),
    "an escaped line break may be a string's own": (
        "a = 1\nb = 2\n",
        '{"path": "f", "old_str": "a = 1\\\\nb = 2", "new_str": "a = 1\\\\nb = \\"x\\\\ny\\""}',
        "not in the file",
    ),
}


@pytest.mark.parametrize("name", MADE)
def test_it_is_made(name):
    text, patch, result = MADE[name]
    assert apply(patch, text) == result


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused(name):
    text, patch, words = REFUSED[name]
    with pytest.raises(PatchError, match=words):
        apply(patch, text)


def test_one_place_that_can_be_read_in_two_ways_is_not_called_two_places():
    text = "b\nc\n}\na\nc\n-- x\n  a\n-- x\n}\n"
    with pytest.raises(NoMatchError, match="first difference"):
        apply("@@ -2,5 +2,6 @@\n c\n }\n-a\n+-- x\n+c\n   a\n -- x\n", text)


def test_a_chunk_that_stands_only_above_its_anchor_is_told_so():
    with pytest.raises(NoMatchError, match="after its @@ anchor"):
        apply(chunk("def g():", "-def f():\n-    return 1\n+f = None\n"), TWO)


def test_the_stated_line_is_heeded_among_very_many_exact_matches():
    text = "x = 0\nfill\nfill\nfill\nfill\nfill\n" * 100
    edited = apply("@@ -482,1 +482,1 @@\n-x = 0\n+x = 1\n", text, max_fuzz=0)
    assert edited.split("\n").index("x = 1") == 480


def test_replace_all_refuses_a_leftover_that_differs_only_at_a_lines_end():
    with pytest.raises(PatchError, match="line 3 has the old text with other white space"):
        apply_edit("a = f(x,\ny)\nb = f(x, \ny)\n", "f(x,\ny)", "g(y)", replace_all=True)


def test_of_very_many_misses_each_has_its_closest_line_and_the_first_their_difference():
    text = "".join(f"# record {n}\nvalue = get({n})\n" for n in range(40))
    patch = "".join(
        "f\n" + block(f"# record {n}\nvalue = got({n})\n", "gone()\n") for n in range(40)
    )
    errors = [hunk.error for hunk in apply_files(patch, {"f": text}).files[0].hunks]
    assert [error.closest_line for error in errors] == list(range(1, 80, 2))
    assert ["first difference" in error.reason for error in errors] == [True] * 30 + [False] * 10


@pytest.mark.parametrize("others", [0, 25])
def test_a_block_that_quotes_the_file_as_it_was_passes_over_a_loose_twin(others):
    def table(value):
        return [f"limit_{n} = {value}\n" for n in range(others)]

    rest = "\n" * 99 + "  start()\n  stop()\n" + "\n" * 99 + "mode = 1 \n"
    patch = block("start()\nstop()\n", "begin()\nstop()\n") + block("mode = 1\n", "mode = 2\n")
    patch += block("start()\nstop()\n", "start()\nhalt()\n") + "".join(
        map(block, table(1), table(2))
    )
    edited = apply(patch, "".join(["start()\nstop()\n", rest, *table(1)]))
    assert edited == "".join(["begin()\nhalt()\n", rest.replace("1 ", "2"), *table(2)])
