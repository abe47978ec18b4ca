"""Patches whose headers give no usable name, or several, and git patches that end badly."""

from __future__ import annotations

from random import Random

from ..case import File
from .trial import Trial

_NAMES = (
    *("f", "f", "a/f", "b/f", "b/g", "d/f", "a/d/f", "a//d///f", "./f", "d", "/dev/null"),
    *("", "missing", "b/new/f", "f/below", "two words", '"two words"', '"b/\\146"', '"f', "../f"),
)
_STAMPS = (
    *("", "", "", "\t2024-05-06 07:08:09 +0200", " 2024-05-06 07:08:09", "\t(revision 3)", " "),
    *("\t1970-01-01 00:00:00 +0000", "\tThu Jan  1 01:00:00 1970", "\t1969-12-31 19:00:00 -0500"),
)
_GARBAGE = ("\n", "Hello.\n", "====\n", "diff -u a/f b/f\n", "Only in a: g\n", "---\n", "# --- g\n")
_GIT_FIELDS = (
    *("index 1234567..89abcde", "index 1234567..89abcde 100644", "index 0000000..89abcde"),
    *("index 1234567..0000000", "index e69de29..89abcde", "index x", "similarity index 90%"),
    *("old mode 100644\nnew mode 100755", "old mode 100644\nnew mode 120000", "new mode 100600"),
    *("new mode 755", "new file mode 100644", "deleted file mode 100644"),
    *("move from f\nmove to g", "move from f"),
    *("Binary files a/f and b/f differ", "GIT binary patch\nliteral 0\nHcmV?d00001\n"),
)
# For each kind of diff: an edit, a creation, a deletion, and a hunk that is malformed.
_HUNKS = {
    "unified": (
        "@@ -1 +1 @@\n-a\n+b\n",
        "@@ -0,0 +1 @@\n+b\n",
        "@@ -1 +0,0 @@\n-a\n",
        "@@ -1 +1 @@\n-a\n?\n",
    ),
    "context": (
        "***************\n*** 1 ****\n! a\n--- 1 ----\n! b\n",
        "***************\n*** 0 ****\n--- 1 ----\n+ b\n",
        "***************\n*** 1 ****\n- a\n--- 0 ----\n",
        "***************\n*** 1 ****\n? a\n",
    ),
    "normal": ("1c1\n< a\n---\n> b\n", "0a1\n> b\n", "1d0\n< a\n", "1c1\n< a\n> b\n"),
}
_FLAGS = (
    *("-f", "-t", "-N", "-R", "-s", "--verbose", "-b", "-E", "--posix", "--dry-run", "--binary"),
    *("-n", "-u", "-c", "f", "missing", "--merge", "--reject-format=context", "-oresult"),
)


def draw(rng: Random) -> Trial:
    names = rng.sample(("f", "g", "d/f", "two words"), rng.randint(1, 4))
    tree = {name: File(rng.choice((b"a\n", b"a\n", b"a\n", b"b\n", b""))) for name in names}
    tree |= {"before": File(b"a\n"), "after": File(b"a\n")}
    patch = _sound_entry(rng, "before") + _entry(rng) + _sound_entry(rng, "after")
    if rng.random() < 0.08:
        patch = patch.replace("\n", "\r\n")
    strip = rng.choice(([], ["-p0"], ["-p1"], ["-p1"], ["-p2"]))
    flags = rng.sample(_FLAGS, rng.randrange(3))
    patch = _entry(rng) if {"f", "missing"} & {*flags} else patch
    return Trial("", tree, patch.encode(), (*strip, *flags))


def _sound_entry(rng: Random, name: str) -> str:
    """For a file of its own, or else nothing."""
    plain = f"--- a/{name}\n+++ b/{name}\n{_HUNKS['unified'][0]}"
    return rng.choice(("", "", plain, f"diff --git a/{name} b/{name}\n{plain}"))


def _entry(rng: Random) -> str:
    kind = rng.choice(("unified", "unified", "context", "normal", "git", "git"))
    old, new = rng.choices(_NAMES, k=2)
    lines = []
    if kind == "git":
        if rng.random() < 0.7:
            old, new = rng.choice((("a/f", "b/f"), ("a/f", "b/g"), ("a/d/f", "b/d/f")))
        # On this line /dev/null is a name like any other, and GNU patch may write to it.
        lines.append(f"diff --git {old.lstrip('/')} {new.lstrip('/')}\n")
        fields = rng.sample(_GIT_FIELDS, rng.randrange(3))
        verb = rng.choice(("rename", "copy"))
        lines += [field.replace("move", verb) + "\n" for field in fields]
        if rng.random() < 0.3:
            return "".join(lines)
    elif rng.random() < (0.7 if kind == "normal" else 0.3):
        lines.append(f"Index: {rng.choice(_NAMES)}\n")
    marks = {"context": ("***", "---"), "normal": ()}.get(kind, ("---", "+++"))
    for mark, name in zip(marks, (old, new), strict=False):
        lines += [f"{mark} {name}{rng.choice(_STAMPS) * bool(name)}\n"] * (rng.random() < 0.85)
    while rng.random() < 0.25:
        lines.insert(rng.randint(0, len(lines)), rng.choice(_GARBAGE))
    return "".join(lines + rng.choices(_HUNKS.get(kind, _HUNKS["unified"]), (6, 3, 3, 1)))
