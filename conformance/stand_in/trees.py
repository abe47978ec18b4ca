"""Patches that create, delete, move and re-mode files, on trees that may not be ready for them."""

from __future__ import annotations

from random import Random

from ..case import File

_NAMES = ("f", "g.c", "d/f", "d/e/deep", "long-name", "two words", "it's", "caf\u00e9")
_THEN, _LATER = "\t2024-05-06 07:08:09.000000000 +0200", "\t2025-01-02 03:04:05"
_EPOCH = "\t1970-01-01 00:00:00.000000000 +0000"
_OLD, _NEW = b"a\nb\nc\n", b"a\nB\nc\n"
_EDIT = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
_FILL, _DRAIN = "@@ -0,0 +1,3 @@\n+a\n+B\n+c\n", "@@ -1,3 +0,0 @@\n-a\n-b\n-c\n"
_OPEN = "\\ No newline at end of file\n"
_STRANGERS = (None, File(b""), File(b"z\n"), File(b"z\n" + _OLD), File(b"nowhere", "symlink"))

# An entry's text, and for each name what stands there before and after.
_Entry = tuple[str, dict[str, tuple[File | None, File | None]]]


def draw(rng: Random, is_series: bool = False) -> tuple[dict[str, File], str]:
    """In a series, the entries are for the same few files."""
    tree: dict[str, File] = {}
    names, patch = rng.sample(_NAMES, len(_NAMES)), ""
    is_git, is_applied = rng.random() < 0.5, rng.random() < 0.25
    for _ in range(rng.randint(1, 3) + is_series):
        names += rng.sample(_NAMES[:3], 2) if is_series else []
        text, states = (_git_entry if is_git else _plain_entry)(rng, names.pop(), names.pop())
        patch += text
        for name, sides in states.items():
            if file := rng.choice(_STRANGERS) if rng.random() < 0.15 else sides[is_applied]:
                tree.setdefault(name, file)
            if rng.random() < 0.05:
                tree[name + rng.choice((".orig", ".rej", ".~3~"))] = File(b"left over\n")
    return tree, patch


def _path(side: str, name: str) -> str:
    return f'"{side}{name}"' if " " in name else side + name


def _plain_entry(rng: Random, name: str, other: str) -> _Entry:
    a, b = _path("a/", name), _path("b/", name)
    old, new, empty = File(_OLD, rng.choice(("file", "executable"))), File(_NEW), File(b"")
    edit = f"--- {a}{_THEN}\n+++ {b}{_LATER}\n{_EDIT}"
    entries: list[_Entry] = [
        (edit, {name: (old, new)}),
        (f"Index: {a}\n====\n{_EDIT}", {name: (old, new)}),
        (f"Prereq: {rng.choice(('a', 'z', 'a z'))}\n{edit}", {name: (old, new)}),
        (f"{edit}--- {a}\n+++ {b}\n@@ -3 +3,2 @@\n c\n+d\n", {name: (old, new)}),
        (f"--- {a}\n+++ {_path('b/', other)}\n{_EDIT}", {name: (old, new), other: (old, None)}),
        (f"--- /dev/null\n+++ {b}{_LATER}\n{_FILL}", {name: (None, new)}),
        (f"--- {a}{_EPOCH}\n+++ {b}{_LATER}\n{_FILL}", {name: (None, new)}),
        (f"--- {a}\n+++ {_path('b/', other)}\n{_FILL}", {name: (None, new)}),
        (f"--- {a}\n+++ {b}\n{_FILL}", {name: (empty, new)}),
        (f"--- {a}{_THEN}\n+++ /dev/null\n{_DRAIN}", {name: (old, None)}),
        (f"--- {a}\n+++ {b}{_EPOCH}\n{_DRAIN}", {name: (old, None)}),
        (f"--- {a}\n+++ {b}\n{_DRAIN}", {name: (old, empty)}),
        (f"--- {a}\n+++ /dev/null\n{_DRAIN}--- /dev/null\n+++ {b}\n{_FILL}", {name: (old, new)}),
        (f"--- /dev/null\n+++ b/../outside\n{_FILL}", {}),
    ]
    return rng.choice(entries)


def _git_entry(rng: Random, name: str, other: str) -> _Entry:
    a, b, c = _path("a/", name), _path("b/", name), _path("b/", other)
    old, new, empty = File(_OLD), File(_NEW), File(b"")
    link, relinked = File(b"x", "symlink"), File(b"y", "symlink")
    head, both = f"diff --git {a} {b}\n", f"--- {a}\n+++ {b}\n"
    edit = f"{head}index 1234567..89abcde 100644\n{both}{_EDIT}"
    verb, mode = rng.choice(("rename", "copy")), rng.choice(("100644", "100755"))
    move = f"diff --git {a} {c}\n{verb} from {_path('', name)}\n{verb} to {_path('', other)}\n"
    left = old if verb == "copy" else None
    created, deleted = f"--- /dev/null\n+++ {b}\n", f"--- {a}\n+++ /dev/null\n"
    modes = f"{head}old mode 100644\nnew mode 100755\n"
    entries: list[_Entry] = [
        (edit, {name: (old, new)}),
        (f"{edit}{head}{both}@@ -3 +3,2 @@\n c\n+d\n", {name: (old, new)}),
        (modes, {name: (old, File(_OLD, "executable"))}),
        (modes + both + _EDIT, {name: (old, File(_NEW, "executable"))}),
        (move, {name: (old, left), other: (None, old)}),
        (f"{move}--- {a}\n+++ {c}\n{_EDIT}", {name: (old, left), other: (None, new)}),
        (
            move + f"diff --git {c} {c}\n--- {c}\n+++ {c}\n{_EDIT}",
            {name: (old, left), other: (None, new)},
        ),
        (edit + move, {name: (old, new), other: (None, old)}),
        (f"{head}new file mode {mode}\n{created}{_FILL}", {name: (None, new)}),
        (f"{head}deleted file mode {mode}\n{deleted}{_DRAIN}", {name: (old, None)}),
        (f"{head}new file mode {mode}\nindex 0000000..e69de29\n", {name: (None, empty)}),
        (f"{head}deleted file mode {mode}\nindex e69de29..0000000\n", {name: (empty, None)}),
        (f"{head}new file mode 120000\n{created}@@ -0,0 +1 @@\n+x\n{_OPEN}", {name: (None, link)}),
        (
            f"{head}index 1234567..89abcde 120000\n{both}@@ -1 +1 @@\n-x\n{_OPEN}+y\n{_OPEN}",
            {name: (link, relinked)},
        ),
    ]
    return rng.choice(entries)
