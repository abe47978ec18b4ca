"""The shortcuts for clean patches give what the general reader does."""

from contextlib import suppress
from unittest.mock import patch as replaced

from hypothesis import given, settings
from hypothesis import strategies as st

from purepatch import ParseError
from purepatch._read import clean
from purepatch._read.reply import read_reply

# Lines that a shortcut could mistake for structure.
AWKWARD = [
    *("a", "b", "c", "", "  d", "- e", "-- a/f", "++ b/f", "-------", "=======", "@@", "```"),
    *("*** End Patch", " *** Delete File: f", ":start_line:1", "\\=======", "x+y", "z\r"),
    *("<think>", "------ SEARCH", "[-a-]", "f.py"),
]
lines = st.lists(st.sampled_from(["a", "b", "c"] * 12 + AWKWARD), max_size=3)
endings = st.sampled_from([" end\n", " end\n", "+end\n", "-end\n"])
names = st.sampled_from(["f.py", "d/g.py", "f.py", "/dev/null", "@f", "SEARCH"])


def prefixed(prefix, some):
    return "".join(f"{prefix}{line}\n" for line in some)


@st.composite
def bodies(draw):
    prefixes = draw(st.sampled_from([" -+ ", " -+ ", " -+ -+ ", "+", "-", "-+"]))
    if " " not in prefixes:  # as with -U0, where one side may be empty
        return "".join(prefixed(prefix, [*draw(lines), "end"]) for prefix in prefixes)
    return "".join(prefixed(prefix, draw(lines)) for prefix in prefixes) + draw(endings)


@st.composite
def diffs(draw):
    text = ""
    for name in draw(st.lists(names, min_size=1, max_size=2)):
        text += draw(st.sampled_from(["", f"diff --git a/{name} b/{name}\nindex 1a..2b 100644\n"]))
        text += f"--- a/{name}\n+++ b/{name}\n"
        for body in draw(st.lists(bodies(), min_size=1, max_size=2)):
            signs = [line[0] for line in body.split("\n")[:-1]]
            old, new = (len(signs) - signs.count(sign) for sign in "+-")
            old += draw(st.sampled_from([0, 0, 0, 1, -1]))
            first = draw(st.sampled_from([3, 3, 1, 0]))
            text += f"@@ -{first},{old} +3,{new} @@ f\n{body}"
    return text


@st.composite
def envelopes(draw):
    text = "*** Begin Patch\n"
    for name in draw(st.lists(names, min_size=1, max_size=2)):
        text += f"*** Update File: {name}\n"
        for body in draw(st.lists(bodies(), min_size=1, max_size=2)):
            text += draw(st.sampled_from(["@@\n", "@@ def f():\n", "@@   g @@\n"])) + body
    return text + "*** End Patch\n"


@st.composite
def blocks(draw):
    text = ""
    for name in draw(st.lists(names, min_size=1, max_size=3)):
        head = draw(st.sampled_from([f"{name}\n", f"\n{name}\n", f"{name}\n```py\n", "", "\n"]))
        text += f"{head}<<<<<<< SEARCH\n{prefixed('', draw(lines))}a\n=======\n"
        text += f"{prefixed('', draw(lines))}>>>>>>> REPLACE\n" + "```\n" * ("```" in head)
    return text


def facts(file):
    def of(thing, names):
        return [getattr(thing, name) for name in names.split()]

    hunks = [
        of(hunk, "kind old new unprefixed readings")
        + of(hunk.address, "line header anchors at_end onward")
        + hunk.lines()
        for hunk in file.hunks
    ]
    return hunks + of(
        file,
        "format old_path new_path creates deletes prefix_depth opens_batch old_mode new_mode "
        "hashes is_from_git has_exact_names is_unsettled",
    )


def test_a_shortcut_agrees_with_the_general_reader():
    taken = []

    @settings(max_examples=1500)
    @given(diffs() | envelopes() | blocks())
    def agrees(text):
        files = []
        with suppress(ParseError):  # which only the general reader of an entry raises
            files = clean.read(text)
        if files:
            taken.append(files[0].format)
            with (
                replaced("purepatch._read.diff.unified.regular_hunks", lambda _, at: ([], at)),
                replaced("purepatch._read.diff.extent.end_by_counts", lambda *_: 0),
            ):
                general, _ = read_reply(text, None)
            assert list(map(facts, files)) == list(map(facts, general)), text

    agrees()
    assert all(taken.count(format) > 50 for format in ("unified", "v4a", "search-replace"))
