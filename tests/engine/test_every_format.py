"""Slips that models make, each sent in every format, to a file with LF and to one with CRLF."""

import json

import pytest

from purepatch import PatchError, apply


def sides(body):
    lines = body.splitlines(keepends=True)
    return ["".join(line[1:] for line in lines if line[0] != other) for other in "+-"]


def call(body):
    old, new = sides(body)
    return json.dumps({"path": "f", "old_str": old[:-1], "new_str": new[:-1]})


FORMATS = {
    "unified": "--- f\n+++ f\n@@ ... @@\n{}".format,
    "v4a": "*** Begin Patch\n*** Update File: f\n@@\n{}*** End Patch\n".format,
    "block": lambda body: "<<<<<<< SEARCH\n{}=======\n{}>>>>>>> REPLACE\n".format(*sides(body)),
    "call": call,
}

READY = (
    "def ready(self):\n    limit = 1\n    is_ready = (\n        self.is_open and self.stream\n"
    "    )\n    return is_ready\n"
)
STEPS = "start()\n# Load.\nload()\n# Check.\ncheck()\n# Save.\nsave()\n# Stop.\nstop()\n"
LOAD = 'def load(path):\n    """Reads a file."""\n    data = read(path)\n    return data\n'
SIZE = "class A {\n  int size;\n  /** How large. */\n  int size() {\n    return size;\n  }\n}\n"
NESTED = "class A\n  def run\n    start now\n    stop now\n  end\nend\n"

# The text, the hunk, and what in the text becomes what.
MADE = {
    "a changed statement has been put in parentheses": (
        READY,
        "-    is_ready = self.is_open and self.stream\n+    is_ready = self.is_open\n",
        ("(\n        self.is_open and self.stream\n    )", "self.is_open"),
    ),
    "context that has been put in parentheses keeps them": (
        READY,
        "-limit = 1\n+limit = 2\n is_ready = self.is_open and self.stream\n",
        ("1", "2"),
    ),
    "a condition has been put in parentheses": (
        "if (\n    first\n    and second\n):\n    go()\n",
        " if first and second:\n     go()\n+    stop()\n",
        ("go()\n", "go()\n    stop()\n"),
    ),
    "an import has been put in parentheses": (
        "from typing import (\n    Any,\n    Dict,\n)\n",
        "-from typing import Any, Dict\n+from typing import Any\n",
        ("(\n    Any,\n    Dict,\n)", "Any"),
    ),
    "an element has been put in parentheses": (
        'const Empty = () => (\n  <p id="empty">None</p>\n);\n',
        '-const Empty = () => <p id="empty">None</p>;\n+const Empty = () => null;\n',
        ('(\n  <p id="empty">None</p>\n)', "null"),
    ),
    "four comments are left out": (
        STEPS,
        " start()\n load()\n-check()\n+check(all)\n save()\n stop()\n",
        ("check()", "check(all)"),
    ),
    "a comment with no space is left out": (
        "start()\n#load it\nload()\nstop()\n",
        " start()\n-load()\n+load(all)\n stop()\n",
        ("load()", "load(all)"),
    ),
    "a comment in JSX is left out": (
        "<li>\n  {/* the title */}\n  <Title />\n</li>\n",
        " <li>\n-  <Title />\n+  <Title bold />\n </li>\n",
        ("<Title />", "<Title bold />"),
    ),
    "an insertion goes above a comment that is left out": (
        STEPS,
        " load()\n+wait()\n check()\n",
        ("# Check", "wait()\n# Check"),
    ),
    "a decorator goes below a comment that is left out": (
        SIZE,
        "   int size;\n+  @Override\n   int size() {\n",
        ("  int size()", "  @Override\n  int size()"),
    ),
    "an insertion goes below a docstring that is left out": (
        LOAD,
        " def load(path):\n+    import json\n+\n     data = read(path)\n",
        ("    data =", "    import json\n\n    data ="),
    ),
    "a fence in a new block comment is no string": (
        "class A {\n  int size;\n  int limit;\n}\n",
        " int size;\n+/**\n+ * ```\n+ * a.limit\n+ * ```\n+ */\n int limit;\n",
        ("  int limit", "  /**\n   * ```\n   * a.limit\n   * ```\n   */\n  int limit"),
    ),
}
# The text, the hunk, and words of the refusal.
REFUSED = {
    "the parentheses make a tuple": (
        'NAMES = (\n    "first",\n)\n',
        '-NAMES = "first"\n+NAMES = "second"\n',
        "not in the file",
    ),
    "the parentheses enclose only a part of the value": (
        "total = (\n    first + second\n) * 2\n",
        "-total = first + second * 2\n+total = 0\n",
        "not in the file",
    ),
    "a directive is no comment": (
        "#include <a.h>\n#define SIZE 1\nint size;\nint limit;\n",
        " #include <a.h>\n-int size;\n+long size;\n int limit;\n",
        "skips-beside-change",
    ),
    "a selector is no comment": (
        "h1,\n#main,\np {\n  color: red;\n}\n",
        " h1,\n-p {\n+p.note {\n   color: red;\n",
        "skips-beside-change",
    ),
    "a new comment may be meant in place of one of another kind": (
        SIZE,
        "   int size;\n+  // The size.\n   int size() {\n",
        "skips-beside-change",
    ),
    "a new docstring may be meant in place of the old one": (
        LOAD,
        ' def load(path):\n+    r"""Loads."""\n     data = read(path)\n',
        "skips-beside-change",
    ),
    "a line's replacement has lost its plus": (
        "open(door)\nwait(2)\nget(path, self.headers)\ncheck(reply)\nshut(door)\n",
        " open(door)\n wait(2)\n-get(path, self.headers)\n get(path, headers)\n check(reply)\n",
        "equals-removed",
    ),
    "a removal is sent again, and a twin has another layout": (
        "find(\n  a,\n);\nclick(icon);\nfind(b);\ncheck( icon );\nclick(icon);\n",
        " );\n-check(icon);\n click(icon);\n",
        "already applied",
    ),
    "an insertion is sent again, and a twin is in parentheses too": (
        "size = (\n    a + b\n)\nlog(size)\nsave()\nsize = (\n    a + b\n)\nsave()\n",
        " size = a + b\n+log(size)\n save()\n",
        "already applied",
    ),
    "a new item of a list has the file's depth": (
        "on:\n  ruby:\n    - 3.3\n    - head\n",
        " - 3.3\n+    - 3.4\n - head\n",
        "no consistent way",
    ),
    "a new first line of a body has the file's depth": (
        NESTED,
        " def run\n+    check now\n   start now\n",
        "no consistent way",
    ),
    "a new line between two statements has the file's depth": (
        NESTED,
        " start now\n+    check now\n stop now\n",
        "no consistent way",
    ),
    "a new last line of a body has the file's depth": (
        NESTED,
        "   stop now\n+    check now\n end\n",
        "no consistent way",
    ),
    "new lines that close a block have the file's depth": (
        NESTED,
        "   stop now\n+  end\n+\n+  def rest\n+    wait now\n end\n",
        "no consistent way",
    ),
    "the replacement of a closing line has the file's depth": (
        "f(\n  {\n    a: 1,\n  }\n)\n",
        "   a: 1,\n-}\n+  },\n",
        "no consistent way",
    ),
}

everywhere = pytest.mark.parametrize(
    ("format", "ending"), [(format, ending) for format in FORMATS for ending in ("\n", "\r\n")]
)


@everywhere
@pytest.mark.parametrize("name", MADE)
def test_it_is_made(name, format, ending):
    text, body, change = MADE[name]
    edited = apply(FORMATS[format](body), text.replace("\n", ending))
    assert edited == text.replace(*change).replace("\n", ending)


@everywhere
@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused(name, format, ending):
    text, body, words = REFUSED[name]
    with pytest.raises(PatchError, match=words):
        apply(FORMATS[format](body), text.replace("\n", ending))
