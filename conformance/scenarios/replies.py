"""Whole replies: which file an edit is for, several formats at once, and what is no edit."""

from __future__ import annotations

import json
from dataclasses import replace
from random import Random

from ..case import Case, Format
from ..text import decoded
from . import writing
from .draft import ALL, PATCHES, Catalogue, Draft, draft
from .editing import word
from .family import Sources, case, require

FAMILIES, REFUSALS = Catalogue("solvable"), Catalogue("refuse")
_ODD_NAMES = (
    *("notes/release notes.txt", "conf/site.vhost", "bin/deploy", "Justfile", ".envrc"),
    *("app/[slug]/page.astro", "app/(shop)/cart+1.vue", "docs/r\xe9sum\xe9.typ", "data/2024"),
)
_TREE = {"src/kept.txt": "Here already.\n"}
_NAMINGS = ("{}", "{}", "`{}`", "**{}**", "### {}", "{}:", "<file>{}</file>")
_ASIDES = (
    "Run this afterwards:\n\n```sh\ncd build && make check\ngit diff --stat\n```",
    "It failed like this:\n\n```\n$ make check\n--- FAIL: TestTotals (0.00s)\n+ exit 1\n```",
    "> You asked:\n> - why is it stale?\n> + and can it go?",
    "The steps\n=======\n\n1. Rename it.\n2. Check it.\n\n---",
    'The settings stay as they are:\n\n```json\n{"path": "build", "retries": 3}\n```',
    "| Before | After |\n|---|---|\n| slow | quick |\n\n***",
    "```bash\ncat <<'EOF'\nall done\nEOF\n```",
)


@FAMILIES.drafted("odd-name", "search-replace", count=2)
def _odd_name(rng: Random, edit: Draft) -> Case:
    """The second file has a space or no known suffix in its name, and its block fits the first."""
    paths, naming = (edit.path, rng.choice(_ODD_NAMES)), rng.choice(_NAMINGS)
    wrap = rng.choice((str, writing.fenced))
    pairs = zip(paths, edit.sent, strict=True)
    reply = "\n".join(f"{naming.format(path)}\n{wrap(writing.block(hunk))}" for path, hunk in pairs)
    return edit.on_copies(edit.format, paths, reply)


@FAMILIES.drafted("distant-name", "search-replace", count=2)
def _distant_name(rng: Random, edit: Draft) -> Case:
    """Prose or a tag stands between the second name and its block, which fits the first file."""
    other = f"{word(rng)}/{edit.path}"
    between = rng.choice(
        ("This one needs the same care.", "<edit>", "It is stale.\nSo is its twin.")
    )
    gap, (first, second) = rng.choice(("\n", "\n\n")), map(writing.block, edit.sent)
    reply = f"{edit.path}\n{first}\n{rng.choice(_NAMINGS).format(other)}{gap}{between}{gap}{second}"
    return edit.on_copies(edit.format, (edit.path, other), reply)


def _creation(rng: Random, sources: Sources, format: Format, typed: str) -> tuple[str, str]:
    """The patch that makes a file of that name, and its content."""
    lines = draft(rng, sources, format, count=1).sent[0].new
    text = writing.creation(format, typed, lines).replace(f"+++ b/{typed}", f"+++ {typed}")
    return writing.envelope(text) if format == "v4a" else text, "".join(lines)


# These two are policy: each is a name that a file can have, so a tool may take it as typed.
@FAMILIES.family("new-name", *PATCHES)
def _new_name(rng: Random, sources: Sources, format: Format) -> Case:
    """A new file's name has backslashes, quotes or a leading `@`, and is not to be made so."""
    name = f"{word(rng)}.txt"
    typed = rng.choice((f"@src/{name}", f"src\\{name}", f"'src/{name}'", f".\\src\\{name}"))
    patch, text = _creation(rng, sources, format, typed)
    return case(format, _TREE, patch, _TREE | {f"src/{name}": text}, "policy", may_refuse=True)


@REFUSALS.family("outside-name", *PATCHES)
def _outside_name(rng: Random, sources: Sources, format: Format) -> Case:
    """A new file's name starts with `~` or a drive, so it lies outside the tree."""
    typed = rng.choice(("~/", "D:\\work\\", "C:/work/")) + f"{word(rng)}.txt"
    return case(format, _TREE, _creation(rng, sources, format, typed)[0], None, "policy")


def _part(edit: Draft) -> str:
    """The edit as one part of a reply."""
    if edit.format != "str-replace":
        return edit.rng.choice((str, writing.fenced))(edit.text())
    (hunk,) = edit.sent
    call = {"path": edit.path, "old_str": "".join(hunk.old), "new_str": "".join(hunk.new)}
    return writing.fenced(f"{json.dumps(call)}\n", "json")


def _joined(edits: list[Draft]) -> str:
    return "First:\n\n" + "\nAnd then:\n\n".join(map(_part, edits))


def _in_several_formats(rng: Random, sources: Sources) -> list[Draft]:
    edits = [draft(rng, sources, format) for format in rng.sample(ALL, rng.choice((2, 2, 3)))]
    require(len({edit.path for edit in edits}) == len(edits))
    return edits


@FAMILIES.family("mixed", "reply")
def _mixed(rng: Random, sources: Sources, format: Format) -> Case:
    """Each of two or three files is edited in another format."""
    edits = _in_several_formats(rng, sources)
    before = {path: text for edit in edits for path, text in edit.before.items()}
    after = {path: text for edit in edits for path, text in edit.after.items()}
    return case(format, before, _joined(edits), after)


@FAMILIES.family("mixed-in-sequence", "reply")
def _mixed_in_sequence(rng: Random, sources: Sources, format: Format) -> Case:
    """An edit in a second format changes a line that the first one wrote."""
    formats = rng.sample(ALL, 2)
    edit = draft(rng, sources, formats[0], count=1, change="replace")
    later = edit.sequel(formats[1])
    return case(format, edit.before, _joined([edit, later]), later.after)


@REFUSALS.family("mixed-one-fails", "reply")
def _mixed_one_fails(rng: Random, sources: Sources, format: Format) -> Case:
    """Of edits in several formats one has no place, so the reply cannot succeed."""
    edits = _in_several_formats(rng, sources)
    before = {path: text for edit in edits for path, text in edit.before.items()}
    before[rng.choice(edits).path] = "Moved elsewhere.\n"
    return case(format, before, _joined(edits), None)


@FAMILIES.family("whole-file-beside", "reply")
def _whole_file_beside(rng: Random, sources: Sources, format: Format) -> Case:
    """A new file is given whole, in tags or a fence, beside an edit of another."""
    edit = draft(rng, sources, rng.choice(PATCHES))
    source = rng.choice(sources)
    require(source.path != edit.path)
    path, text = f"{word(rng)}/{source.path}", "".join(source.lines[: rng.randint(3, 12)])
    require(text.strip() == text.strip("\n") == text[:-1])
    parts = [_part(edit), rng.choice((writing.whole_in_tags, writing.whole_in_fence))(path, text)]
    rng.shuffle(parts)
    return case(format, edit.before, "\nAlso:\n\n".join(parts), edit.after | {path: text})


@FAMILIES.drafted("asides", *PATCHES)
def _asides(rng: Random, edit: Draft) -> Case:
    """The reply also has shell commands, logs, tables or a stray fence, none of them an edit."""
    parts = [*rng.sample(_ASIDES, 2), writing.fenced(edit.text()).rstrip()]
    rng.shuffle(parts)
    return edit.solved("\n\n".join(parts) + rng.choice(("\n", "\n", "\n```\n", "\n\nDone.\n```\n")))


@FAMILIES.drafted("quotation", *PATCHES, count=1, context=(2, 3))
def _quotation(rng: Random, edit: Draft) -> Case:
    """A fence under the file's name quotes it as it is, or as the edit will leave it."""
    (hunk,), part = edit.sent, writing.fenced(edit.text())
    if rng.random() < 0.5:
        quoted = writing.whole_in_fence(edit.path, "".join(hunk.old))
        return edit.solved(f"It now reads:\n\n{quoted}\nThis mends it:\n\n{part}")
    result = rng.choice(("".join(hunk.new), edit.after[edit.path]))
    return edit.solved(f"{part}\nIt will then read:\n\n{writing.whole_in_fence(edit.path, result)}")


@FAMILIES.drafted("other-encoding", "search-replace", "v4a", count=1, change="replace")
def _other_encoding(rng: Random, edit: Draft) -> Case:
    """The edit adds an accented word to a cp1252 file, which must not end up with UTF-8 in it."""
    require(all(line.isascii() for line in edit.lines))
    edit.insert(rng.randint(0, len(edit.lines)), ["# d\xe9j\xe0 v\xe9rifi\xe9\n"])
    (hunk,) = edit.meant
    rows = [(s, f"{x[:-1]} caf\xe9\n" if s == "+" and x.strip() else x) for s, x in hunk.rows]
    edit.sent = edit.meant = [replace(hunk, rows=tuple(rows))]
    before, after = edit.saved_as(lambda text: decoded(text.encode("cp1252")))
    return case(edit.format, before, edit.text(), after, may_refuse=True, says=("encod",))
