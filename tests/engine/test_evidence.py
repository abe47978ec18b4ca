"""Where a hunk goes when its text, number, heading and order do not all say the same."""

import pytest

from purepatch import AmbiguousMatchError, HunkApplyError, apply, apply_edit, apply_files


def block(search, replace, line=None):
    hint = f":start_line:{line}\n-------\n" if line else ""
    return f"f\n<<<<<<< SEARCH\n{hint}{search}=======\n{replace}>>>>>>> REPLACE\n"


def cline(search, replace):
    return f"f\n------- SEARCH\n{search}=======\n{replace}+++++++ REPLACE\n"


def v4a(chunks):
    return f"*** Begin Patch\n*** Update File: f\n{chunks}*** End Patch\n"


def diff(hunks):
    return f"--- a/f\n+++ b/f\n{hunks}"


def filler(count, name="p"):
    return "".join(f"{name}{number} = 0\n" for number in range(count))


def sections(east="80", west="80"):
    return f"[east]\nhost=h\nport={east}\ntls=no\n[west]\nhost=h\nport={west}\ntls=no\n"


def functions(first="save(x)", second="save(x)"):
    body = "def {}():\n    load()\n    {}\n    end()\n".format
    return body("a", first) + "\n" + body("b", second)


PORT = " host=h\n-port=80\n+port=81\n tls=no\n"
SAVE = "     load()\n-    save(x)\n+    save(z)\n     end()\n"
FAR = sections().replace("[west]", filler(20) + "[west]")
SAIL = 'def trim(angle):\n    """Set the sheet."""\n    slack = angle / 4\n    return slack\n'
TESTS = "def a():\n    one()\n\n\ndef c():\n    three()\n"

# The text, the patch, and the result.
MADE = {
    "plainly nearest": (FAR, diff(f"@@ -4,3 +4,3 @@\n{PORT}"), FAR.replace("80", "81", 1)),
    "heading before distance": (
        functions(),
        diff(f"@@ -3,3 +3,3 @@ def b():\n{SAVE}"),
        functions(second="save(z)"),
    ),
    "heading without numbers": (
        functions(),
        diff(f"@@ ... @@ def b():\n{SAVE}"),
        functions(second="save(z)"),
    ),
    "heading whose parameters changed": (
        functions(),
        diff(f"@@ -3,3 +3,3 @@ def b(flag):\n{SAVE}"),
        functions(second="save(z)"),
    ),
    "loose under the anchor before an exact twin": (
        functions("save(x) "),
        v4a(f"@@ def a():\n{SAVE}"),
        functions("save(z)"),
    ),
    "the offset of the next hunk": (
        filler(10) + "}\n" + filler(8, "q") + "}\n" + filler(5, "r"),
        diff("@@ -15 +15,2 @@\n }\n+new\n@@ -18 +19 @@\n-r2 = 0\n+r2 = 1\n"),
        filler(10) + "}\n" + filler(8, "q") + "}\nnew\n" + filler(5, "r").replace("2 = 0", "2 = 1"),
    ),
    "short context ends the file": (
        "a\nb\nc\nd\ne\na\nb\n",
        diff("@@ -3,2 +3,3 @@\n a\n b\n+z\n"),
        "a\nb\nc\nd\ne\na\nb\nz\n",
    ),
    "skipped docstring": (
        SAIL,
        block("def trim(angle):\n    slack = angle / 4\n", "def trim(angle):\n    slack = 0\n"),
        SAIL.replace("angle / 4", "0"),
    ),
    "misremembered context": (
        sections(),
        v4a("@@\n [west]\n host=there\n-port=80\n+port=81\n tls=no\n"),
        sections(west="81"),
    ),
    "context that is gone": (
        sections(),
        diff("@@ ... @@\n [west]\n host=h\n user=u\n-port=80\n+port=81\n tls=no\n"),
        sections(west="81"),
    ),
    "insertion held from below": (
        TESTS,
        diff("@@ -9,5 +9,9 @@\n     zero()\n \n \n+def b():\n+    two()\n+\n+\n def c():\n"),
        TESTS.replace("def c", "def b():\n    two()\n\n\ndef c"),
    ),
    "an opener in other quotes": (
        filler(9) + "if 'a':\n    x = 1\n    y = 2\n",
        diff('@@ -1,3 +1,3 @@\n if "a":\n     x = 1\n-    y = 2\n+    y = 3\n'),
        filler(9) + "if 'a':\n    x = 1\n    y = 3\n",
    ),
    "a changed condition under the heading": (
        filler(9) + "def f():\n    if a:\n        x = 1\n        y = 2\n",
        diff(
            "@@ -2,3 +2,3 @@ def f():\n     if b:\n-        x = 1\n+        x = 3\n         y = 2\n"
        ),
        filler(9) + "def f():\n    if a:\n        x = 3\n        y = 2\n",
    ),
    "a lost name at the stated line": (
        "[north]\nhost=h\nport=80\ntls=no\n",
        diff(f"@@ -1,4 +1,4 @@\n [east]\n{PORT}"),
        "[north]\nhost=h\nport=81\ntls=no\n",
    ),
    "a repeated chunk takes the next match": (
        sections(),
        v4a(f"@@\n{PORT}" * 2),
        sections("81", "81"),
    ),
    "a repeated Cline block too": (
        sections(),
        cline("port=80\n", "port=81\n") * 2,
        sections("81", "81"),
    ),
    "a block that quotes the original": (
        "def f():\n    a()\n    b()\n",
        block("def f():\n", "def g():\n") + block("def f():\n    a()\n", "def f():\n    c()\n"),
        "def g():\n    c()\n    b()\n",
    ),
    "two blocks write the same line": (
        "if a:\n    x = old(1)\n    x = old(2)\n",
        block("x = old(1)\n", "x = new()\n") + block("x = old(2)\n", "x = new()\n"),
        "if a:\n    x = new()\n    x = new()\n",
    ),
    "an insertion between blank lines": (
        TESTS,
        diff(
            "@@ -9,6 +9,8 @@\n     zero()\n \n \n+B = 2\n+\n def c():\n     three()\n     four()\n"
        ),
        TESTS.replace("def c", "B = 2\n\ndef c"),
    ),
    "the end of the file is a neighbour": (
        "a = 1\nb = 2\nc = 3\nd = 4\n",
        v4a("@@\n a = 1\n b = 0\n c = 3\n d = 4\n+e = 5\n"),
        "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n",
    ),
    "a blank line, with stale context": (
        "a = 1\nb = 2\n\nc = 3\n",
        diff("@@ -1,4 +1,5 @@\n a = 0\n b = 2\n \n+\n c = 3\n"),
        "a = 1\nb = 2\n\n\nc = 3\n",
    ),
    "a change of layout, with stale context": (
        "a = 1\nif x:\nb = 2\nc = 3\nd = 4\n",
        v4a("@@\n a = 1\n if x:\n-b = 2\n+    b = 2\n c = 3\n d = 0\n"),
        "a = 1\nif x:\n    b = 2\nc = 3\nd = 4\n",
    ),
    "a new line that only starts like the next": (
        "import os\nimport re, sys\n",
        '{"path": "f", "old_str": "import os", "new_str": "import os\\nimport re"}',
        "import os\nimport re\nimport re, sys\n",
    ),
    "the anchor's line stands again above the match": (
        functions("save(y)").replace("def b", "def a"),
        v4a(f"@@ def a():\n{SAVE}"),
        functions("save(y)", "save(z)").replace("def b", "def a"),
    ),
    "leftover context is no sign of a deletion": (
        "if (a) {\n  if (b) {\n    fail();\n  }\n}\n",
        v4a("@@\n-  fail();\n }\n"),
        "if (a) {\n  if (b) {\n  }\n}\n",
    ),
}

# The text, the patch, and part of the message.
REFUSED = {
    "lines skipped beside the removed one": (
        "a = 1\nb = 2\nb = 3\nb = 4\nc = 5\n",
        v4a("@@\n a = 1\n-b = 4\n+b = 0\n c = 5\n"),
        "skips the file's line `b = 2` beside a change",
    ),
    "an anchor that is gone": (
        SAIL,
        v4a("@@ def gone():\n-    return slack\n+    return 0\n"),
        "`def gone..:`, is not a line of the file",
    ),
    "exact out of order, shifted in order": (
        "def a():\n  one()\n  two()\nx = 1\nclass B:\n  def b():\n    one()\n    two()\n",
        v4a("@@\n-x = 1\n+x = 2\n@@\n   one()\n+  log()\n   two()\n"),
        "line 2",
    ),
    "a removal sent again, with a deeper twin": (
        "if a:\n  if b:\n    bell()\n    return\n  go()\nelse:\n  bell()\n",
        block("  bell()\n  return\n", "  bell()\n"),
        "already applied",
    ),
    "an else whose if is gone": (
        "a = g()\nb = h(a)\nuse(b)\n",
        block(*(f"a = g()\nif a:\n  b = h(a)\n{x}use(b)\n" for x in ("", "else:\n  b = 0\n"))),
        "names its place",
    ),
    "a sibling of a target that has changed twice": (
        "x, err := a()\nif err {\n\treturn err\n}\ny, err := b(c, x)\nif err {\n\tpanic()\n}\n",
        block(*(f"y, err := b(x)\nif err {{\n\treturn {x}\n}}\n" for x in ("err", "nil"))),
        "may name another place",
    ),
    "the brace of another function": (
        "int get()\n{\n  int i;\n  check();\n",
        block(*(f"int put()\n{{{x}\n  int i;\n  check();\n" for x in ("", " /* put */"))),
        "names its place",
    ),
    "two stale lines, and no place given": (
        "a()\nb()\nloop()\nput(1)\nc()\nput(2)\n",
        block(*(f"a()\nb()\n{x}\nget(1)\nc()\nget(2)\n" for x in ("loop()", "spin()"))),
        "not in the file",
    ),
    "the start of a hyphenated name": ("pytest-cov\n", block("pytest\n", "nose\n"), "not in"),
    "a placeholder in Chinese": (
        "a()\nb()\nc()\n",
        block("a()\nb()\nc()\n", "log()\n# 其余代码不变\n"),
        "placeholder",
    ),
    "about as near": (sections(), diff(f"@@ -4,3 +4,3 @@\n{PORT}"), "2 places"),
    "changed a few lines off": (
        FAR.replace("80", "99", 1),
        diff(f"@@ -4,3 +4,3 @@\n{PORT}"),
        "have changed; line 26 has its old lines",
    ),
    "made a few lines off": (
        FAR.replace("80", "81", 1),
        diff(f"@@ -4,3 +4,3 @@\n{PORT}"),
        "already applied",
    ),
    "stale at the stated line, exact elsewhere": (
        sections().replace("host=h", "host=i", 1),
        diff(f"@@ -2,3 +2,3 @@\n{PORT}"),
        "lines 3, 6",
    ),
    "loose at the stated line, exact under the heading": (
        functions("save(x) "),
        diff(f"@@ -2,3 +2,3 @@ def b():\n{SAVE}"),
        "lines 2, 7",
    ),
    "changed under the anchor": (functions("save(y)"), v4a(f"@@ def a():\n{SAVE}"), "have changed"),
    "made under the anchor": (functions("save(z)"), v4a(f"@@ def a():\n{SAVE}"), "already applied"),
    "reworded under the anchor": (
        functions("save(x, 1)"),
        v4a("@@ def a():\n-    save(x)\n+    save(z)\n"),
        "have changed",
    ),
    "reworded at the hinted line": (
        functions("save(x, 1)"),
        block("    save(x)\n", "    save(z)\n", 3),
        "have changed",
    ),
    "above its heading": (
        functions(second="other()").replace("load()\n    other()\n    end()", "x()\n    y()"),
        diff(f"@@ -7,3 +7,3 @@ def b():\n{SAVE}"),
        "not under its @@ heading",
    ),
    "changed, beside a deeper twin": (
        "a()\nb(2)\nc()\nif x:\n    a()\n    b(1)\n    c()\n",
        block("a()\nb(1)\nc()\n", "a()\nb(3)\nc()\n"),
        "have changed",
    ),
    "stale twins": (sections(), v4a("@@\n host=h\n-port=80\n+port=81\n tls=on\n"), "2 places"),
    "skips between an insertion's neighbours": (
        SAIL.replace('"""Set the sheet."""', "set_sheet()"),
        v4a("@@\n def trim(angle):\n+    check()\n     slack = angle / 4\n"),
        "skips line 2",
    ),
    "skips to a twin of a changed line": (
        "for a in b:\n    with r(X):\n        sub(a)\n    with r(E):\n        split(a)\n",
        block("for a in b:\n    with r(E):\n", "for a in b:\n    with r(F):\n"),
        "skips lines 2 to 3",
    ),
    "skips out of its block": (
        "def a():\n    one()\n\ndef b():\n    return 1\n",
        block("def a():\n    return 1\n", "def a():\n    return 2\n"),
        "not in the file",
    ),
    "would repeat a skipped line": (
        "a = 1\nlog()\nb = 2\nc = 3\n",
        block("a = 1\nb = 2\nc = 3\n", "a = 1\nlog()\nb = 5\nc = 3\n"),
        "not in the file",
    ),
    "would take a decorator": (
        "def z():\n    return 1\n\n@cache\ndef b():\n    pass\n",
        v4a("@@\n     return 0\n \n+def a():\n+    pass\n+\n def b():\n     pass\n"),
        "not in the file",
    ),
    "would enter a block": (
        "    if (x)\n        go();\n    done();\n",
        block("    init();\n    go();\n", "    init();\n    log();\n    go();\n"),
        "not in the file",
    ),
    "would split a block": (
        "def a():\n    one()\n    more()\n",
        v4a("@@\n def a():\n     one()\n+def b():\n+    two()\n def c():\n"),
        "not in the file",
    ),
    "a removed blank line is now code": (
        "one = 1\nother()\ntwo = 2\nthree = 3\n",
        diff("@@ -1,4 +1,3 @@\n one = 1\n-\n-two = 2\n+two = 5\n three = 3\n"),
        "skips the file's line `other",
    ),
    "made, with a trailing space since": ("a\nb\nnew \nc\n", block("b\n", "b\nnew\n"), "already"),
    "a hinted block sent twice": (
        sections(),
        block("port=80\n", "port=81\n", 3) * 2,
        "earlier block",
    ),
    "a block sent twice beside a deeper twin": (
        "go()\nif x:\n    go()\n",
        block("go()\n", "") * 2,
        "repeats an earlier block",
    ),
    "overlapping hunks beside a twin": (
        sections(),
        diff(f"@@ -2,3 +2,3 @@\n{PORT}@@ -3,2 +3,2 @@\n-port=80\n+port=82\n tls=no\n"),
        "overlaps an earlier hunk",
    ),
    "the anchor that is lost": (
        functions(),
        v4a(f"@@ def a():\n@@     def gone():\n{SAVE}"),
        "anchor 2 of 2, `def gone",
    ),
    "made, with stale context": (
        sections("81", "70"),
        v4a("@@\n [east]\n host=there\n-port=80\n+port=81\n tls=no\n"),
        "already applied",
    ),
    "a wrong number, and a changed neighbour": (
        filler(9) + "a = 1\nb = 9\nc = 3\nd = 4\n",
        diff("@@ -1,4 +1,4 @@\n a = 1\n b = 2\n-c = 3\n+c = 0\n d = 4\n"),
        "not in the file",
    ),
    "stale, and out of order": (
        "a = 1\nb = 2\nc = 3\nd = 4\nz = 9\n",
        v4a("@@\n-z = 9\n+z = 0\n@@\n a = 0\n b = 2\n-c = 3\n+c = 0\n d = 4\n"),
        "order of the hunks",
    ),
    "stale, and past its anchor's block": (
        "def a():\n    pass\n\ndef b():\n    load(1)\n    save(x)\n    end()\n",
        v4a(f"@@ def a():\n{SAVE}"),
        "not under its @@ heading",
    ),
    "before the anchor that was found": (
        functions(second="pass").replace("    load()\n    pass\n    end()", "    pass"),
        v4a(f"@@ def b():\n@@     def gone():\n{SAVE}"),
        "under the anchor before it",
    ),
    "blank lines forgiven, beside an exact match": (
        "a\nx\nb\n\nx\n",
        diff("@@ -1,2 +1,2 @@\n \n-x\n+y\n"),
        "lines 2, 4",
    ),
    "a carried offset, and a match one off": (
        "a\nb\nc\nx\ny\nd\nx\ny\n",
        diff("@@ -3 +3 @@\n-a\n+A\n@@ -6,2 +6,2 @@\n x\n-y\n+Y\n"),
        "lines 4, 7",
    ),
    "an insertion that starts like its lost side": (
        "a = 1\nb = 2\n@other\ndef g():\n",
        v4a("@@\n a = 1\n b = 2\n+@mark\n+def f():\n @mark\n def g():\n"),
        "not in the file",
    ),
    "only blank lines change, and they differ": (
        "a = 1\nb = 2\n",
        v4a("@@\n \n a = 1\n+\n b = 2\n"),
        "only blank lines",
    ),
    "part of a hyphenated name": ("read-timeout: 5\n", block("timeout: 5\n", "x: 9\n"), "not in"),
    "a line that has grown": ("limit = 5 * 60\n", block("limit = 5\n", "limit = 9\n"), "not in"),
}


@pytest.mark.parametrize("name", MADE)
def test_made(name):
    text, patch, result = MADE[name]
    assert apply(patch, text) == result


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    text, patch, message = REFUSED[name]
    with pytest.raises(HunkApplyError, match=message):
        apply(patch, text)


@pytest.mark.parametrize(
    ("ours", "theirs", "body"),
    [
        ("def public():\n", "def admin():\n", "    a = 1\n    b = 2\n"),
        ("def get(self):\n", "def get(self, value):\n", "    a = 1\n    b = 2\n"),
        ("deny:\n", "allow:\n", "- a\n- b\n"),
        ("[dev]  # local\n", "[prod]  # live\n", "a = 1\nb = 2\n"),
        ("#ifdef WIN\n", "#ifdef LINUX\n", "#define A 1\n#define B 2\n"),
        ("# Upgrade\n\n", "# Install\n\n", "Run a.\nThen b.\n"),
        ("Upgrade\n-------\n", "Install\n-------\n", "Run a.\nThen b.\n"),
        ('name = "left"\n', 'name = "right"\n', "a = 1\nb = 2\n"),
        ("<artifactId>x</artifactId>\n", "<artifactId>y</artifactId>\n", "<a/>\n<b/>\n"),
        ('"--force",\n', '"--quiet",\n', "a=1,\nb=2,\n"),
    ],
)
def test_the_line_that_names_the_place_is_not_forgiven(ours, theirs, body):
    with pytest.raises(HunkApplyError, match="names its place"):
        apply(block(ours + body, ours + body.replace("b", "c").replace("B", "C")), theirs + body)


def test_nor_is_the_definition_that_a_changed_decorator_is_for():
    with pytest.raises(HunkApplyError, match="names its place"):
        apply(v4a("@@\n-@login\n @cache\n def public():\n"), "@login\n@cache\ndef admin():\n")


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n", "a = 1\nc = 3\ne = 5\n", "a = 1\ne = 5\n"),
        ("if a:\n    wait = 15\nif b:\n    wait = 30\n", "    wait = 10\n", "    wait = 30\n"),
        ("if x:\n    go(2)\nend()\n", "if x:\n    go(1)\nend()\n", "if x:\n    go(2)\n    end()\n"),
        ("a = 1\nb = 2\nc = 9\n", "a = 1\nb = 2\nc = 3\n", "a = 1\nb = 2\n"),
    ],
)
def test_an_edit_that_is_still_to_be_made_is_not_skipped_as_applied(text, old, new):
    tree = {"f": text}
    assert not apply_files(block(old, new), tree, skip_applied=True).ok or tree["f"] != text


@pytest.mark.parametrize(
    ("text", "patch", "warning"),
    [
        (*MADE["misremembered context"][:2], "context differs"),
        (sections(), v4a(f"@@\n{PORT}"), "first of several matches, at line 2; line 6"),
        (sections("81"), v4a(f"@@\n{PORT}"), "new text is at line 2 too"),
        (*MADE["a repeated Cline block too"][:2], "more than once"),
        (*MADE["a block that quotes the original"][:2], "before an earlier block"),
    ],
)
def test_weaker_evidence_is_warned_of(text, patch, warning):
    report = apply_files(patch, {"f": text})
    assert report.ok and warning in " ".join(report.warnings)


def test_a_patch_sent_again_does_not_go_on_to_a_twin():
    tree = {"f": "top = 1\nend = 0\n" + sections("81")}
    patch = v4a(f"@@\n-top = 0\n+top = 1\n end = 0\n@@\n{PORT}")
    assert "may be already applied at line 4" in str(apply_files(patch, tree, skip_applied=True))


def test_with_no_fuzz_an_exact_match_is_taken_at_its_word():
    assert apply(block("a\n", "a\nb\n"), "a\nb\n", max_fuzz=0) == "a\nb\nb\n"


def test_one_of_two_matches_being_made_does_not_pick_the_other():
    with pytest.raises(AmbiguousMatchError):
        apply_edit("a()\nb()\nc()\na()\n", "a()\n", "a()\nb()\n")


def test_a_result_that_stands_everywhere_is_reported_at_its_stated_line():
    text = "open()\nread(size)\nclose()\n" * 200
    hunk = "@@ -451,3 +451,3 @@\n open()\n-read()\n+read(size)\n close()\n"
    with pytest.raises(HunkApplyError, match="already applied: the new text is at line 451"):
        apply(hunk, text)
