"""What happens to edits in several formats alike, short of misquoting the file."""

from __future__ import annotations

import re
from dataclasses import replace
from random import Random

from ..case import Basis, Case, Edit, Format
from . import fairness, writing
from .draft import ALL, BLOCKS, PATCHES, Catalogue, Draft, draft
from .editing import reworded, word
from .family import Sources, case, require
from .hunks import Hunk
from .sources import Source

FAMILIES = Catalogue("solvable")
_OPENINGS = (
    "Here is the change:",
    "I found the cause. Two things matter:\n\n- the name is stale\n- nothing else uses it",
    "## The fix\n\nCheck it afterwards with:\n\n```sh\nmake check\n```\n\nThis is the edit.",
)
_CLOSINGS = (
    "Tell me if the tests still fail.",
    "- Renamed the value\n- Left the callers alone",
    "+1 for adding a test later.\n\n---\n\nThat is all.",
)
_LANGUAGES = {"unified": ("diff", "patch", ""), "search-replace": ("text", ""), "v4a": ("diff", "")}


@FAMILIES.family("plain", *ALL)
def _plain(rng: Random, sources: Sources, format: Format) -> Case:
    """An undamaged edit, with as little context as a model gives."""
    return draft(rng, sources, format, context=(0, 3)).solved()


@FAMILIES.drafted("chat", *PATCHES)
def _chat(rng: Random, edit: Draft) -> Case:
    """The edit is fenced inside a chat reply."""
    fence = rng.choice(("```", "```", "````"))
    fenced = f"{fence}{rng.choice(_LANGUAGES[edit.format])}\n{edit.text()}{fence}"
    return edit.solved(f"{rng.choice(_OPENINGS)}\n\n{fenced}\n\n{rng.choice(_CLOSINGS)}\n")


@FAMILIES.family("several-files", *PATCHES)
def _several_files(rng: Random, sources: Sources, format: Format) -> Case:
    """One reply edits two files, together or with prose between them."""
    one, two = draft(rng, sources, format), draft(rng, sources, format)
    require(one.path != two.path)
    text = writing.patch(format, [(one.path, one.sent), (two.path, two.sent)])
    if format != "v4a" and rng.random() < 0.5:
        text = f"First:\n\n```\n{one.text()}```\n\nAnd to match:\n\n```\n{two.text()}```\n"
    return case(format, one.before | two.before, text, one.after | two.after)


@FAMILIES.drafted("new-file", *PATCHES, count=1)
def _new_file(rng: Random, edit: Draft) -> Case:
    """A new file in a new directory."""
    path, lines = f"{word(rng)}/{word(rng)}.txt", edit.sent[0].new
    require(not (lines[0].startswith("```") and lines[-1].startswith("```")))  # a wrapper, perhaps
    text = writing.creation(edit.format, path, lines)
    after = edit.before | {path: "".join(lines)}
    if edit.format == "v4a":  # its owners disagree on whether a new file has a final newline
        return case(edit.format, edit.before, writing.envelope(text), after, "policy")
    return case(edit.format, edit.before, text, after)


@FAMILIES.family("out-of-order", *PATCHES)
def _out_of_order(rng: Random, sources: Sources, format: Format) -> Case:
    """A later hunk comes before an earlier one."""
    edit = draft(rng, sources, format, count=rng.randint(2, 3))
    rng.shuffle(edit.sent)
    require(edit.sent != edit.meant)
    return edit.solved()


@FAMILIES.drafted("idle-hunk", *PATCHES, count=2)
def _idle_hunk(rng: Random, edit: Draft) -> Case:
    """One hunk of several changes nothing."""
    at = rng.randrange(2)
    idle = edit.meant[at]
    edit.meant[at] = edit.sent[at] = replace(idle, rows=tuple((" ", line) for line in idle.old))
    return edit.solved()


@FAMILIES.drafted("in-sequence", *PATCHES, count=1, change="replace")
def _in_sequence(rng: Random, edit: Draft) -> Case:
    """A second section for the same file edits a line that the first one wrote."""
    later = edit.sequel(edit.format)
    text = writing.patch(edit.format, [(edit.path, edit.sent), (edit.path, later.sent)])
    return case(edit.format, edit.before, text, later.after)


@FAMILIES.drafted("bare-blanks", "unified", "v4a", blank_edges=True)
def _bare_blanks(rng: Random, edit: Draft) -> Case:
    """Blank context lines have lost their space."""
    require("\n \n" in edit.text())
    return edit.solved(re.sub(r"(?m)^ $", "", edit.text()))


@FAMILIES.drafted("unterminated-patch", *PATCHES, context=(0, 3))
def _unterminated_patch(rng: Random, edit: Draft) -> Case:
    """The patch is complete but has no final newline."""
    return edit.solved(edit.text()[:-1])


@FAMILIES.drafted("unterminated-file", *ALL, context=(0, 3), change="replace", edge="end")
def _unterminated_file(rng: Random, edit: Draft) -> Case:
    """The edit reaches the last line, and does not say that it has no newline."""
    given = edit.written()
    if isinstance(given, Edit):
        given = replace(given, old=given.old.removesuffix("\n"), new=given.new.removesuffix("\n"))
    # Codex always adds a final newline, and a rewritten last line could be asking for one.
    basis: Basis = "intent" if edit.format != "v4a" and edit.sent[0].margins[1] else "policy"
    before, after = edit.saved_as(lambda text: text[:-1])
    return case(edit.format, before, given, after, basis)


@FAMILIES.drafted("fragment", *BLOCKS, count=1)
def _fragment(rng: Random, edit: Draft) -> Case:
    """The search is a few whole words from within one line."""
    words = rng.choice(edit.sent[0].old).split()
    require(len(words) > 2)
    first = rng.randint(1, len(words) - 2)
    old, text = " ".join(words[first : first + 3]), edit.before[edit.path]
    new = reworded(rng, old)
    require(re.match(r"\w", old) and old in text)
    require(fairness.has_one_place(hunk := Hunk(0, (("-", old), ("+", new))), edit.lines))
    edit.sent = [replace(hunk, rows=(("-", old + "\n"), ("+", new + "\n")))]
    given = Edit(edit.path, old, new) if edit.format == "str-replace" else edit.text()
    return case(edit.format, edit.before, given, {edit.path: text.replace(old, new)})


def renaming(rng: Random, source: Source) -> tuple[str, str]:
    """A name that the text has more than once, and only as a whole word, and another for it."""
    old, new = rng.choice(re.findall(r"\w{4,}", source.text) or [""]), word(rng)
    whole_words = len(re.findall(rf"\b{old}\b", source.text))
    require(old and old != new and 1 < whole_words == source.text.count(old))
    return old, new


@FAMILIES.family("replace-all", "str-replace")
def _replace_all(rng: Random, sources: Sources, format: Format) -> Case:
    """A name is replaced everywhere."""
    old, new = renaming(rng, source := rng.choice(sources))
    before, after = {source.path: source.text}, {source.path: source.text.replace(old, new)}
    return case(format, before, Edit(source.path, old, new, all=True), after)


@FAMILIES.drafted("latin-1", *ALL)
def _latin_1(rng: Random, edit: Draft) -> Case:
    """The file has bytes that are not UTF-8, away from the edit."""
    comment = "# d\xe9j\xe0 v\xe9rifi\xe9\n".encode("latin-1").decode(errors="surrogateescape")
    edit.insert(rng.randint(0, len(edit.lines)), [comment])
    return edit.solved()


@FAMILIES.drafted("saved-on-windows", *PATCHES)
def _saved_on_windows(rng: Random, edit: Draft) -> Case:
    """The patch file has a BOM, and often CRLF endings."""
    return edit.solved("\ufeff" + edit.text().replace("\n", rng.choice(("\n", "\r\n", "\r\n"))))
