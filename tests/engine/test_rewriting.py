"""What is written once the place is known: no indentation is invented, and no paste leaks in."""

import pytest

from purepatch import NoMatchError, PatchError, apply, apply_edit

METHOD = "class A:\n    def f(self):\n        return 1\n"
LOOP = "def f():\n    for x in xs:\n        t += x\n"
ADDED = "\n\n    def g(self):\n        return 2"


def block(search, replace):
    return f"<<<<<<< SEARCH\n{search}=======\n{replace}>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (METHOD, "    return 1", "    return 1" + ADDED),
        (METHOD, "return 1\n", "return 1" + ADDED + "\n"),
        (METHOD, "return 1", "x = 1\n        return x"),
        (METHOD, "def f(self):\n        return 1", "def g(self):\n        return 2"),
        ("if a:\n    b()\nc()\n", "c()", "    c()"),
        ("self.name = 1\ny = 2\n", "name = 1\n", "name = 2\n"),
        ("a, size = f()\nend = off + size\n", "size\n", "length\n"),
        (
            "  char a[4];\n  char b[4];\n  char c;\n",
            "a[4];\n  char b[4];\n",
            "a[8];\n  char b[4];\n",
        ),
        ("a()\n\nb()\n", "a()\n", "a()\n\n"),
        ("import os\nimport requests\n", "import os", "import os\nimport re"),
        ("x = f(a)\n", "f(a)", "f(\n    a,\n)"),
    ],
)
def test_a_literal_edit_gives_what_str_replace_gives(text, old, new):
    assert apply_edit(text, old, new) == text.replace(old, new)


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        (
            LOOP + "        go()\n",
            "t += x",
            "t += x\nlog()",
            LOOP + "        log()\n        go()\n",
        ),
        (
            LOOP,
            "    t += x",
            "    if x:\n        t += x",
            LOOP.replace("t +=", "if x:\n            t +="),
        ),
        (
            METHOD,
            "def f(self):\n        return 1",
            "    def g(self):\n        return 1",
            METHOD.replace("f(", "g("),
        ),
    ],
)
def test_a_literal_match_inside_the_indentation_is_a_shifted_one(text, old, new, result):
    assert apply_edit(text, old, new) == result


@pytest.mark.parametrize(
    ("old", "new"), [("    t += x", "    t += x\n    return t"), ("t += x", "        t -= x")]
)
def test_or_is_refused_where_both_depths_make_sense(old, new):
    with pytest.raises(NoMatchError, match="indentation"):
        apply_edit(LOOP, old, new)


@pytest.mark.parametrize(
    ("text", "patch", "result"),
    [
        (
            "if a:\n    go()\n",
            block("go()\n", "with b:  # why\n    go()\n"),
            "if a:\n    with b:  # why\n        go()\n",
        ),
        ("a:\n  b: 1\n", block("b: 1\n", "b: |\n  text\n"), "a:\n  b: |\n    text\n"),
        (
            "<p>\n  x\n</p>\n",
            block("x\n", '<a href="/x">\n  x\n</a>\n'),
            '<p>\n  <a href="/x">\n    x\n  </a>\n</p>\n',
        ),
        (
            LOOP,
            "@@\n     for x in xs:\n-         t += x\n+         t -= x\n",
            LOOP.replace("+", "-"),
        ),
        (LOOP, "@@\n   for x in xs:\n-        t += x\n+        t -= x\n", LOOP.replace("+", "-")),
        (
            LOOP,
            "@@\n     for x in xs:\n             t += x\n+    return t\n",
            LOOP + "    return t\n",
        ),
    ],
)
def test_added_lines_keep_the_nesting_that_the_edit_gave_them(text, patch, result):
    assert apply(patch, text) == result


@pytest.mark.parametrize(
    ("text", "patch"),
    [
        (METHOD, block("return 1\n", "return 1" + ADDED + "\n")),
        (LOOP, "@@\n def f():\n         for x in xs:\n+            log()\n"),
        (LOOP, "@@\n         for x in xs:\n                 t += x\n+            log()\n+  x\n"),
    ],
)
def test_indentation_that_only_a_guess_explains_is_refused(text, patch):
    with pytest.raises(NoMatchError, match="indentation"):
        apply(patch, text)


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("-for x in xs:\n+for y in xs:\n         t += x\n", LOOP.replace("for x", "for y")),
        ("     for x in xs:\n-t += x\n+t -= x\n", LOOP.replace("+", "-")),
        (
            " def f():\n-        for x in xs:\n+        for y in xs:\n         t += x\n",
            LOOP.replace("for x", "for y"),
        ),
        ("   def f():\n for x in xs:\n-        t += x\n+        t -= x\n", LOOP.replace("+", "-")),
        (
            " def f():\n+    t = 0\n       for x in xs:\n         t += x\n",
            LOOP.replace("    for", "    t = 0\n    for"),
        ),
        ("-for x in xs:\n+for y in xs:\n+z = 1\n         t += x\n", None),
        ("   def f():\n       for x in xs:\n+            log()\n         t += x\n", None),
        (
            "     for x in xs:\n-            t += x\n+            t -= x\n+            log()\n",
            LOOP.replace("+", "-") + "        log()\n",
        ),
    ],
)
def test_a_slip_moves_only_the_line_that_stands_for_it(body, result):
    if result:
        assert apply("@@\n" + body, LOOP) == result
    else:
        with pytest.raises(NoMatchError, match="indentation"):
            apply("@@\n" + body, LOOP)


def test_a_block_adds_no_line_break_inside_a_line():
    with pytest.raises(NoMatchError, match="inside a line"):
        apply(block("go()\n", "go()\nstop()\n"), 'code = "go()"\n')


def test_the_unchanged_part_of_a_changed_line_keeps_the_files_typography():
    text = "It\u2019s 9\u20135, for 12.\n"
    assert apply(block("It's 9-5, for 12.\n", "It's 9-5, for 20.\n"), text) == text.replace(
        "12", "20"
    )


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("if a:\n", "if a:\n", "if a:\n\xa0\xa0b\xa0=\xa01\n", "if a:\n  b = 1\n"),
        ("a = 1\n", "a\xa0= 1\n", "a\xa0= 1\nb\xa0= 2\n", "a = 1\nb = 2\n"),
        ("Oui.\n", "Oui.\n", "Oui\xa0!\n", "Oui\xa0!\n"),
    ],
)
def test_no_break_spaces_from_a_paste_do_not_become_code(text, old, new, result):
    assert apply(block(old, new), text) == result


@pytest.mark.parametrize("new", ["a()\n        x()\nb()\n", "a()\nb()\n        x()\n"])
def test_a_new_line_that_has_the_files_depth_is_not_moved_with_its_dedented_block(new):
    with pytest.raises(PatchError, match="indentation"):
        apply_edit("class A:\n    def f(self):\n        a()\n        b()\n", "a()\nb()\n", new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a()\nb()\n", "a()\n        x()\n"),
        ("a()\nb()\n", "        x()\nb()\n"),
        ("def f(self):\n    a()\n", "def f(self):\n        x()\n"),
    ],
)
def test_nor_is_one_that_has_the_depth_of_the_line_that_it_replaces(old, new):
    with pytest.raises(PatchError, match="indentation"):
        apply_edit("class A:\n    def f(self):\n        a()\n        b()\n", old, new)


@pytest.mark.parametrize(
    "body",
    [
        # The old lines have lost a level, and the new method has not.
        " def f(self):\n     return 1\n+\n+    def g(self):\n+        return 2\n",
        # The old lines have gained a level, and the new line has not.
        "         def f(self):\n+        self.check()\n             return 1\n",
    ],
)
def test_new_lines_that_nest_better_as_sent_are_not_moved_with_the_old_ones(body):
    with pytest.raises(NoMatchError, match="indentation"):
        apply("@@\n" + body, METHOD)


@pytest.mark.parametrize(
    "new",
    [
        "        one(),\n        two(),\n    ]\n",
        "        one(),\n    ]\n    two()\n",
        "        two(),\n    ]\n",
    ],
)
def test_a_replacement_at_the_files_depth_is_not_indented_like_its_dedented_search(new):
    with pytest.raises(NoMatchError, match="indentation"):
        apply(block("    one(),\n]\n", new), "def f():\n    x = [\n        one(),\n    ]\n")


def test_a_first_line_that_only_the_old_text_has_stripped_is_not_indented_twice():
    old = "def f(self):\n        return 1"
    assert apply_edit(METHOD, old, f"    {old}\n\nB = A()") == METHOD + "\nB = A()\n"


def test_a_directive_stays_at_the_margin():
    text = "void f() {\n    a();\n    b();\n}\n"
    edited = apply(block("a();\n    b();\n", "a();\n#ifdef B\n    b();\n#endif\n"), text)
    assert edited == text.replace("    b();\n", "#ifdef B\n    b();\n#endif\n")


@pytest.mark.parametrize("margin", ["\t", "    "])
@pytest.mark.parametrize("first", ["#if DEBUG", "#element {"])
def test_a_line_like_a_directive_moves_with_a_dedented_block(first, margin):
    text = f"outer {{\n{margin}{first}\n{margin}a()\n}}\n"
    changed = first.replace(" ", " NEW_")
    assert apply_edit(text, f"{first}\na()\n", f"{changed}\na()\n") == text.replace(first, changed)


def test_a_stray_space_after_each_plus_is_taken_off_blank_lines_too():
    edited = apply("@@\n if a:\n-     b()\n+     c()\n+ \n+     d()\n", "if a:\n    b()\n")
    assert edited == "if a:\n    c()\n\n    d()\n"


def test_a_string_at_the_margin_does_not_hide_that_a_hunk_is_too_deep():
    text = "def f():\n    go({\n        1: 2\n    })\n\ndef g():\n"
    hunk = '@@\n         })\n+        note = """Dear\n+reader"""\n \n     def g():\n'
    assert apply(hunk, text) == text.replace("})\n", '})\n    note = """Dear\nreader"""\n')


def test_no_space_is_put_before_a_tab():
    with pytest.raises(NoMatchError, match="indentation"):
        apply("@@\n    if (a) {\n+\t    b();\n        c();\n", "    if (a) {\n        c();\n")


def test_a_dedented_block_of_another_width_takes_the_files():
    edited = apply(block("t += x\n", "if x:\n  t += x\n"), LOOP)
    assert edited == LOOP.replace("t +=", "if x:\n            t +=")


GO = "func a() {\n\tone()\n}\n\nfunc b() {\n\ttwo()\n}\n"


@pytest.mark.parametrize(
    ("added", "written"),
    [
        (
            "func c() {\n    if x {\n        y()\n    }\n}\n",
            "func c() {\n\tif x {\n\t\ty()\n\t}\n}\n",
        ),
        ("func c() {\n  y()\n}\n", "func c() {\n\ty()\n}\n"),
        ("const usage = `\n    text\n`\n", "const usage = `\n    text\n`\n"),
    ],
)
def test_a_repaired_hunk_takes_the_files_tabs_though_its_context_is_flush(added, written):
    patch = block("} \n\nfunc b() {\n", f"}} \n\n{added}\nfunc b() {{\n")
    assert apply(patch, GO) == GO.replace("func b", written + "\nfunc b")


@pytest.mark.parametrize(
    ("line", "added"), [("ifdef X", "  $(info x)\n"), ("- item", "  - part\n"), ("a:", "  b: 1\n")]
)
def test_spaces_that_indent_no_body_stay_in_a_file_with_tabs(line, added):
    text = f"all:\n\tcc a.c\n{line} \nend\n"
    edited = apply_edit(text, f"{line}\nend\n", f"{line}\n{added}end\n")
    assert edited == text.replace("end", added + "end")


def test_keys_that_count_up_are_no_gutter_when_escapes_explain_the_miss():
    text = 'codes = {\n    401: "a",\n    402: "b",\n}\n'
    old, new = '    401: \\"a\\",\n    402: \\"b\\",\n', '    401: \\"a\\",\n    402: \\"c\\",\n'
    assert apply_edit(text, old, new) == text.replace('"b"', '"c"')


@pytest.mark.parametrize(
    ("text", "hunk"),
    [
        (
            "def f(a):\n    if a:\n        one()\n    else:\n        two()\n",
            "     one()\n+    elif b:\n+        three()\n else:\n",
        ),
        (
            "  void f() {\n    go();\n" + "    a(b,\n        c);\n" * 3 + "  }\n",
            " void f() {\n+    if (d) {\n+      e();\n+    }\n   go();\n",
        ),
    ],
)
def test_added_lines_at_the_files_depth_are_not_shifted_with_dedented_context(text, hunk):
    with pytest.raises(NoMatchError, match="indentation"):
        apply("@@\n" + hunk, text)
