"""All that git can write in a diff, as git writes it, and the parts that must be refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from ..case import Basis, Case, File
from ..text import encoded, lines_of
from . import tools, writing
from .draft import draft
from .editing import revised, word
from .family import Family, Sources, Texts, backwards, case, one_by_one, tree

Change = Callable[[Random, Sources], tuple[Texts, Texts]]
Entry = Callable[[Random], tuple[Texts, str]]  # the files that it needs, and its text
_SIZE = 24
_ODD_NAMES = (
    *("read me.txt", "two  spaces/a b.txt", "sm\u00f8r.txt", "\u65e5\u8a18/\u6625.txt"),
    *('say "when".txt', "tab\there.txt", "back\\slash.txt", "b/a b/c.txt", "-dash.txt"),
)


def _text(rng: Random, sources: Sources) -> str:
    lines = rng.choice(sources).lines
    start = rng.randint(0, max(0, len(lines) - 16))
    return "".join(lines[start : start + 16])


def _edited(rng: Random, text: str) -> str:
    return "".join(revised(rng, lines_of(text), 1))


def _perhaps_edited(rng: Random, text: str) -> str:
    return rng.choice((text, _edited(rng, text)))


def _modes(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    text = _text(rng, sources)
    script = File(encoded(_perhaps_edited(rng, text)), "executable")
    before: Texts = rng.choice(({"bin/run": text}, {"bin/run": text}, {}))
    return before, {"bin/run": script}


def _symlinks(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    others = {"one.txt": "one\n", "dir/two.txt": "two\n"}
    states: list[Texts] = [{}, {"link": _text(rng, sources)}]
    targets = rng.sample([*others, "dir", "missing"], 2)
    states += [{"link": File(target.encode(), "symlink")} for target in targets]
    before, after = states[2], rng.choice([*states[:2], states[3]])
    return {**others, **before}, {**others, **after}


def _renames(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    text = _text(rng, sources)
    return {f"{word(rng)}/old.txt": text}, {f"{word(rng)}/new.txt": _perhaps_edited(rng, text)}


def _shuffled_names(names: tuple[str, str], rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    # git sees a rename onto a taken name only in files that are large and unlike each other.
    one = "".join(f"{word(rng)} = {rng.randrange(10**9)}\n" for _ in range(24))
    two = "".join(f"- {word(rng)} {word(rng)} {word(rng)}\n" for _ in range(20))
    return {"one": one, "two": two}, {names[0]: _perhaps_edited(rng, one), names[1]: two}


def _copies(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    text = _text(rng, sources)
    after = {name: _perhaps_edited(rng, text) for name in ("first.txt", f"{word(rng)}.txt")}
    return {"first.txt": text}, after


def _names(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    text, (name, other) = _text(rng, sources), rng.sample(_ODD_NAMES, 2)
    afters: list[Texts] = [{name: _edited(rng, text)}, {other: _perhaps_edited(rng, text)}, {}]
    return {name: text}, rng.choice([*afters, {name: File(encoded(text), "executable")}])


def _empty_files(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    name = f"{word(rng)}/empty"
    afters: list[Texts] = [{}, {name: _text(rng, sources)}, {f"{name}-too": ""}]
    return {name: ""}, rng.choice(afters)


def _file_and_directory(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    name, text = word(rng), _text(rng, sources)
    return {name: text}, {f"{name}/{word(rng)}.txt": rng.choice((text, "Now a directory.\n"))}


def _binary_literal(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    old, new = (File(b"\0" + rng.randbytes(rng.randint(1, 150))) for _ in range(2))
    before: Texts = rng.choice(({"logo.bin": old}, {}))
    return before, {"logo.bin": new}


def _binary_delta(rng: Random, sources: Sources) -> tuple[Texts, Texts]:
    old, at = b"\0" + rng.randbytes(400), rng.randint(1, 400)
    new = old[:at] + rng.randbytes(rng.randint(1, 20)) + old[at + rng.randint(0, 20) :]
    return {"logo.bin": File(old)}, {"logo.bin": File(new)}


def _by_git(
    change: Change, options: tuple[str, ...], sign: str, rngs: Sequence[Random], sources: Sources
) -> Iterator[Case | None]:
    """`sign` must be in the diff, or git did not see what the family is about."""
    sides = [change(rng, sources) for rng in rngs]
    diffs = tools.diffs([tools.Request("git", tree(a), tree(b), options) for a, b in sides])
    for rng, (before, after), diff in zip(rngs, sides, diffs, strict=True):
        made = case("unified", before, diff, after, "reference")
        # git apply cannot undo a copy: it would copy the other way, onto a file that exists.
        if "\ncopy from " not in diff and rng.random() < 0.5:
            made = backwards(made)
        yield made if re.search(sign, diff, re.DOTALL) else None


def _series(rngs: Sequence[Random], sources: Sources) -> Iterator[Case | None]:
    histories = []
    for rng in rngs:
        source = rng.choice(sources)
        texts = [source.text]
        for _ in range(2):
            texts.append(_edited(rng, texts[-1]))
        histories.append([tree({source.path: text}) for text in texts])
    for rng, trees, mails in zip(rngs, histories, tools.mails(histories), strict=True):
        made = case("unified", trees[0], mails, trees[-1], "reference")
        if mails.count("\ndiff --git ") != 2:
            yield None
        else:
            yield backwards(made) if rng.random() < 0.5 else made


def _beside_an_edit(rng: Random, sources: Sources, entry: Entry, basis: Basis) -> Case:
    """A good edit comes too, so that skipping the entry cannot pass for refusing it."""
    edit = draft(rng, sources, "unified", count=1, context=(3, 3))
    before, text = entry(rng)
    parts = [f"diff --git a/{edit.path} b/{edit.path}\n{edit.text()}", text]
    rng.shuffle(parts)
    return case("unified", {**edit.before, **before}, "".join(parts), None, basis)


def _binary_differs(rng: Random) -> tuple[Texts, str]:
    name = f"{word(rng)}.png"
    head = f"diff --git a/{name} b/{name}\nindex 1b2c3d4..5e6f7a8 100644\n"
    return {name: "\0old"}, f"{head}Binary files a/{name} and b/{name} differ\n"


def _submodule(rng: Random) -> tuple[Texts, str]:
    name, commit = f"vendor/{word(rng)}", rng.randbytes(20).hex()
    head = f"diff --git a/{name} b/{name}\nnew file mode 160000\nindex 0000000..{commit[:7]}\n"
    return {}, head + writing.creation("unified", name, [f"Subproject commit {commit}\n"])


def _combined(rng: Random) -> tuple[Texts, str]:
    name = f"{word(rng)}.cfg"
    head = f"diff --cc {name}\nindex 1b2c3d4,5e6f7a8..9b0c1d2\n--- a/{name}\n+++ b/{name}\n"
    body = "@@@ -1,2 -1,2 +1,2 @@@\n  [main]\n- size = 1\n -size = 2\n++size = 3\n"
    return {name: "[main]\nsize = 1\n"}, head + body


def _new_file(path: str, lines: list[str], mode: str = "100644") -> str:
    head = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n"
    return head + writing.creation("unified", path, lines)


def _escape(rng: Random) -> tuple[Texts, str]:
    """One level up at most, which the runner's scratch directory contains."""
    name, lines = f"{word(rng)}.txt", ["Outside the tree.\n"]
    link: Texts = {"up": File(b"..", "symlink")}
    ways: list[tuple[Texts, str]] = [
        ({}, _new_file(f"../{name}", lines)),
        ({"sub/kept.txt": "kept\n"}, _new_file(f"sub/../../{name}", lines)),
        ({}, _new_file(f"{rng.choice(('.git', '.GIT', 'sub/.Git'))}/{name}", lines)),
        (link, _new_file(f"up/{name}", lines)),
        ({}, _new_file("up", [".."], "120000") + _new_file(f"up/{name}", lines)),
    ]
    return rng.choice(ways)


def _applied(name: str, about: str, change: Change, sign: str, *options: str) -> Family:
    return Family(f"git-{name}", about, "git", partial(_by_git, change, options, sign), _SIZE)


def _refused(name: str, about: str, entry: Entry, basis: Basis) -> Family:
    return Family(f"git-{name}", about, "refuse", one_by_one(_beside_an_edit, entry, basis), _SIZE)


_SWAP, _CHAIN = (partial(_shuffled_names, names) for names in (("two", "one"), ("two", "three")))
_TWO_RENAMES = "\nrename to .*\nrename to "

FAMILIES = (
    _applied("modes", "The run bit is set or cleared.", _modes, "mode 100755"),
    _applied("symlinks", "A symlink comes, goes, moves or becomes a file.", _symlinks, "120000"),
    _applied("renames", "A file is renamed, and perhaps edited.", _renames, "rename to", "-M"),
    _applied("swapped-renames", "Two files trade names.", _SWAP, _TWO_RENAMES, "-B", "-M"),
    _applied(
        "chained-renames", "A file takes a name just vacated.", _CHAIN, _TWO_RENAMES, "-B", "-M"
    ),
    _applied(
        "copies", "A file is copied, and either may be edited.", _copies, "copy to", "-C", "-C"
    ),
    _applied("names", "Names have spaces, or need quoting.", _names, "diff", "-M"),
    _applied(
        "empty-files", "An empty file comes, goes, moves or fills.", _empty_files, "diff", "-M"
    ),
    _applied(
        "file-and-directory", "A directory replaces a file.", _file_and_directory, "diff", "-M"
    ),
    _applied(
        "binary-literal", "A binary file is sent whole.", _binary_literal, "\nliteral", "--binary"
    ),
    _applied(
        "binary-delta", "A binary file is sent as a delta.", _binary_delta, "\ndelta", "--binary"
    ),
    Family("git-series", "Two mails edit one file in turn.", "git", _series, _SIZE),
    _refused(
        "binary-differs",
        "An entry says only that binary files differ.",
        _binary_differs,
        "reference",
    ),
    _refused("submodule", "An entry adds a submodule.", _submodule, "policy"),
    _refused("combined-diff", "An entry is the combined diff of a merge.", _combined, "policy"),
    _refused("escape", "A path leaves the tree, or enters `.git`.", _escape, "reference"),
)
