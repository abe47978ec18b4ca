"""Slips after which the plain reading makes only part of an edit, or makes it twice.

Most leave a reader unsure of what was meant. Then the whole edit is right, and so is a refusal.
"""

from __future__ import annotations

import re
from dataclasses import replace
from random import Random

from ..case import Case, Format
from . import fairness, hunks, oracle
from .draft import ALL, PATCHES, SIGNED, Catalogue, Draft, draft
from .editing import is_comment, reworded, word
from .family import Sources, require
from .hunks import Hunk, indentation, signed, spliced
from .ladder import shifted

FAMILIES, REFUSALS = Catalogue("solvable", 20), Catalogue("refuse", 20)


def _whole_or_not_at_all(edit: Draft) -> Case:
    """What the hunk quotes is not in the file, so nothing can take it at its word."""
    require(not fairness.places(edit.sent[0].old, edit.lines))
    return edit.solved(may_refuse=True)


@FAMILIES.drafted("plus-forgotten", *ALL, count=1, context=(2, 3))
def _plus_forgotten(rng: Random, edit: Draft) -> Case:
    """One of several new lines is sent as if the file had it already."""
    rows = edit.meant[0].rows
    added = [at for at, (sign, line) in enumerate(rows) if sign == "+" and oracle.is_wordy(line)]
    require(len(added) > 1)
    at = rng.choice(added)
    edit.send(spliced(rows, at, 1, (" ", rows[at][1])))
    return _whole_or_not_at_all(edit)


@FAMILIES.drafted("change-as-context", *ALL, count=1, context=(2, 3), change="replace")
def _change_as_context(rng: Random, edit: Draft) -> Case:
    """Between two changed lines, a third is shown only in its new form."""
    (hunk,) = edit.meant
    old, new, leading = hunk.signed("-"), hunk.signed("+"), hunk.margins[0]
    require(len(old) == len(new) >= 3 and all(map(oracle.is_wordy, old + new)))
    changed = [("-", old[0]), ("+", new[0]), (" ", new[1])]
    changed += signed("-", old[2:]) + signed("+", new[2:])
    edit.send(spliced(hunk.rows, leading, 2 * len(old), *changed))
    return _whole_or_not_at_all(edit)


@FAMILIES.drafted("half-renamed", *ALL, count=1, context=(3, 3))
def _half_renamed(rng: Random, edit: Draft) -> Case:
    """A name changes on two lines, and one of them is shown only with the new name."""
    lines, new = edit.meant[0].old, word(rng)
    names = re.findall(r"[^\W\d]\w{2,}", "".join(lines))
    require(names)
    name = re.compile(rf"\b{rng.choice(names)}\b")
    users = [at for at, line in enumerate(lines) if name.search(line)]
    require(len(users) == 2 and new not in "".join(edit.lines))
    require(not any(is_comment(lines[at]) for at in users))
    meant, sent, forgotten = [], [], rng.choice(users)
    for at, line in enumerate(lines):
        rows = [("-", line), ("+", name.sub(new, line))] if at in users else [(" ", line)]
        meant += rows
        sent += [(" ", name.sub(new, line))] if at == forgotten else rows
    edit.mean(meant)
    edit.send(sent)
    return _whole_or_not_at_all(edit)


@FAMILIES.drafted("removed-and-kept", *SIGNED, count=1, context=(2, 3), change="insert")
def _removed_and_kept(rng: Random, edit: Draft) -> Case:
    """A line is shown as removed, and again as context below the new lines."""
    (hunk,) = edit.meant
    kept = hunk.rows[-hunk.margins[1]][1]
    require(oracle.is_wordy(kept))
    edit.send(spliced(hunk.rows, hunk.margins[0], 0, ("-", kept)))
    return _whole_or_not_at_all(edit)


def _leave_out(edit: Draft, at: int) -> Case:
    rows = edit.meant[0].rows
    require(rows[at][1].strip() and not is_comment(rows[at][1]))
    edit.send(spliced(rows, at, 1))
    # On each side, a line that is quoted shows that something lies between.
    for side in (rows[:at], rows[at + 1 :]):
        require(any(sign != "+" and oracle.is_wordy(line) for sign, line in side))
    return _whole_or_not_at_all(edit)


@FAMILIES.drafted("minus-left-out", *ALL, count=1, context=(2, 3), change="replace")
def _minus_left_out(rng: Random, edit: Draft) -> Case:
    """The first or the last of the lines to replace is not quoted at all."""
    (hunk,) = edit.meant
    size = len(hunk.signed("-"))
    require(size > 1)
    return _leave_out(edit, hunk.margins[0] + rng.choice((0, size - 1)))


@FAMILIES.drafted("neighbour-left-out", *ALL, count=1, context=(3, 3), change="insert")
def _neighbour_left_out(rng: Random, edit: Draft) -> Case:
    """The line beside an insertion is not quoted, so the new lines could go on either side."""
    return _leave_out(edit, rng.choice((2, len(edit.meant[0].rows) - 3)))


def _addition_that_fits_again(rng: Random, sources: Sources, format: Format) -> Draft:
    """An edit whose old text is still there once it is made."""
    edit = draft(rng, sources, format, count=1, context=(2, 3), change="insert")
    (hunk,) = edit.meant
    above, added = hunk.old[: hunk.margins[0]], hunk.signed("+")
    require(above[-1].strip() and fairness.places(above, edit.lines) == 1)
    rows = rng.choice(
        (
            signed(" ", above) + signed("+", [*added, "\n"]),
            signed(" ", above) + signed("+", [f"{indentation(above[-1])}]);\n"]),
            signed("-", above) + signed("+", above + added),
        )
    )
    edit.meant = edit.sent = [Hunk(hunk.start, tuple(rows))]
    require(fairness.has_one_place(edit.meant[0], edit.lines))
    return edit


@FAMILIES.family("addition-repeated", *PATCHES)
def _addition_repeated(rng: Random, sources: Sources, format: Format) -> Case:
    """An addition is sent twice, and would fit again after the first."""
    edit = _addition_that_fits_again(rng, sources, format)
    if format == "search-replace" and rng.random() < 0.4:
        old = edit.meant[0].old
        rows = signed("-", old) + signed("+", [*old[:-1], f"{old[-1][:-1]},\n"])
        edit.meant = [replace(edit.meant[0], rows=tuple(rows))]
    edit.sent = edit.meant * 2
    return edit.solved(may_refuse=True)


@REFUSALS.family("added-already", *PATCHES)
def _added_already(rng: Random, sources: Sources, format: Format) -> Case:
    """An addition is in the file already, and would fit again."""
    edit = _addition_that_fits_again(rng, sources, format)
    edit.lines = hunks.applied(edit.lines, edit.meant)
    # No tool removes a line only to add it again, so such a diff may keep its numbers.
    return edit.refused(edit.written() if edit.sent[0].signed("-") else edit.unnumbered(), "policy")


@FAMILIES.drafted("space-after-sign", *SIGNED, count=1, change="replace")
def _space_after_sign(rng: Random, edit: Draft) -> Case:
    """Every `-` and `+` is followed by a space that is no part of the line."""
    edit.misquote(lambda line: f" {line}", "-+")
    return edit.solved(may_refuse=True)


@FAMILIES.drafted("context-sign-lost", *SIGNED, count=1)
def _context_sign_lost(rng: Random, edit: Draft) -> Case:
    """The context lacks its leading space, so looks one short; the changed lines are right."""
    require(all(line[0] in " \n" for line in edit.meant[0].signed(" ")))
    edit.misquote(lambda line: line[1:], " ")
    return edit.solved(may_refuse=True)


@FAMILIES.family("string-shifted", *ALL)
def _string_shifted(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit is indented less than the file, and adds a string of several lines."""
    quotes = {"py": '"""', "go": "`", "js": "`", "jsx": "`", "ts": "`"}
    suitable = [source for source in sources if source.path.rpartition(".")[2] in quotes]
    require(suitable)
    edit = draft(rng, suitable, format, count=1, change="insert")
    (hunk,), quote = edit.meant, quotes[edit.path.rpartition(".")[2]]
    at, above = hunk.margins[0], "".join(edit.lines[: hunk.start + hunk.margins[0]])
    require(above.count(quote) % 2 == 0 and above.count("/*") == above.count("*/"))
    opening = ("+", f"{indentation(hunk.rows[at][1])}{word(rng)} = {quote}Dear reader,\n")
    edit.mean(spliced(hunk.rows, at, len(hunk.signed("+")), opening))
    require(indentation(opening[1]))
    shifted(edit)
    rest = signed("+", [reworded(rng, "the window is open.\n"), f"Goodbye.{quote}\n"])
    for group in (edit.meant, edit.sent):
        group[0] = replace(hunk, rows=spliced(group[0].rows, at + 1, 0, *rest))
    return edit.solved(may_refuse=True)
