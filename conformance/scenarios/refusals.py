"""Edits that have no rightful place, so that the only right outcome is a refusal."""

from __future__ import annotations

from random import Random

from ..case import Case, Format
from . import fairness, hunks, oracle, writing
from .draft import ALL, PATCHES, Catalogue, Draft, draft
from .editing import comment, reworded
from .family import Sources, case, require
from .hunks import Hunk, indentation
from .ladder import shifted

FAMILIES = Catalogue("refuse")


def _placeless(edit: Draft, hunk: Hunk) -> None:
    """The hunk's old side is nowhere. Where GNU fuzz finds it a place, the gate counts that."""
    require(fairness.places(hunk.old, edit.lines) == 0)


def _with_removed_line_changed(rng: Random, hunk: Hunk) -> list[str]:
    lines, leading = hunk.old, hunk.margins[0]
    at = leading + rng.randrange(len(hunk.signed("-")))
    require(lines[at].strip())
    lines[at] = reworded(rng, lines[at])
    require(lines != hunk.new)
    return lines


def _stale(edit: Draft) -> None:
    hunk = edit.meant[-1]
    edit.lines[hunk.start : hunk.end] = _with_removed_line_changed(edit.rng, hunk)
    _placeless(edit, hunk)


@FAMILIES.family("removed-line-changed", *ALL)
def _removed_line_changed(rng: Random, sources: Sources, format: Format) -> Case:
    """A line to be removed has since changed in the file."""
    edit = draft(rng, sources, format, count=1, change=rng.choice(("replace", "replace", "delete")))
    _stale(edit)
    return edit.refused()


@FAMILIES.drafted("target-gone", *ALL, count=1, context=(2, 3), change="replace")
def _target_gone(rng: Random, edit: Draft) -> Case:
    """The target is gone, but a similar block remains elsewhere."""
    (hunk,) = edit.meant
    del edit.lines[hunk.start : hunk.end]
    if not fairness.places(hunk.signed("-"), edit.lines):  # else the file has a likeness already
        similar = hunk.old
        if rng.random() < 0.5:
            similar = _with_removed_line_changed(rng, hunk)
        else:  # most of the context, since one stale line of it is forgiven
            leading, trailing = hunk.margins
            require(oracle.is_wordy(similar[leading - 1]) and oracle.is_wordy(similar[-trailing]))
            for at in (*range(1, leading), *range(len(similar) - trailing, len(similar))):
                if oracle.is_wordy(similar[at]):
                    similar[at] = reworded(rng, similar[at])
        at = rng.randint(0, len(edit.lines))
        require(abs(at - hunk.start) > len(similar))
        edit.lines[at:at] = similar
    _placeless(edit, hunk)
    require(all(len(fit.missing) > len(fit.found) for fit in oracle.fits(hunk, edit.lines)))
    return edit.refused()


@FAMILIES.drafted("two-targets", *ALL, count=1, context=(0, 3))
def _two_targets(rng: Random, edit: Draft) -> Case:
    """Two places match equally well, and nothing picks one."""
    edit.twin()
    if edit.format == "v4a" or rng.random() < 0.3:  # V4A takes the first exact match by design
        shifted(edit)
        require(not fairness.exact_starts(edit.sent[0].old, edit.lines))
    require(len(fairness.exact_starts(edit.meant[0].old, edit.lines)) == 2)
    if edit.format == "str-replace":
        return edit.refused()
    # Aider, Cline and Codex are known to take the first, or every one.
    return edit.refused(edit.unnumbered(), "policy")


@FAMILIES.family("cut-off", *PATCHES)
def _cut_off(rng: Random, sources: Sources, format: Format) -> Case:
    """The input stops among the last hunk's new lines."""
    edit = draft(rng, sources, format, change=rng.choice(("replace", "insert")))
    text, line = edit.text(), edit.sent[-1].signed("+")[0]
    sign = "\n" if format == "search-replace" else "\n+"
    start = text.rindex(sign + line) + len(sign)
    require(len(line.strip()) > 2)
    kept = rng.randint(len(indentation(line)) + 1, len(line.rstrip()) - 1)
    # A diff that stops at the end of a line looks just like one whose counts are too high.
    if format != "unified" and rng.random() < 0.4:
        kept = len(line)
    return edit.refused(text[: start + kept])


@FAMILIES.drafted("already-applied", *ALL, count=1)
def _already_applied(rng: Random, edit: Draft) -> Case:
    """The edit is in the file already."""
    edit.lines = hunks.applied(edit.lines, edit.meant)
    _placeless(edit, edit.meant[0])
    return edit.refused()


@FAMILIES.drafted("context-nowhere", *ALL, count=1, context=(1, 2), change="insert")
def _context_nowhere(rng: Random, edit: Draft) -> Case:
    """An insertion's short context is nowhere in the file."""
    edit.misquote(lambda line: reworded(rng, line))
    require(
        not any(fairness.places([line], edit.lines) for line in edit.sent[0].old if line.strip())
    )
    return edit.refused()


@FAMILIES.family("one-hunk-fails", *PATCHES)
def _one_hunk_fails(rng: Random, sources: Sources, format: Format) -> Case:
    """One file's edit fits and another's does not, so neither may be written."""
    good = draft(rng, sources, format)
    bad = draft(rng, sources, format, count=1, change="replace")
    require(good.path != bad.path)
    _stale(bad)
    text = writing.patch(format, [(good.path, good.sent), (bad.path, bad.sent)])
    return case(format, good.before | bad.before, text, None, "policy")


@FAMILIES.drafted("overwrite", *PATCHES, count=1)
def _overwrite(rng: Random, edit: Draft) -> Case:
    """A file is added, or moved, onto one that has content."""
    text = writing.creation(edit.format, "notes.txt", edit.sent[0].new)
    if edit.format == "v4a":
        move = f"*** Update File: {edit.path}\n*** Move to: notes.txt\n{writing.chunks(edit.sent)}"
        text = writing.envelope(rng.choice((text, move)))
    return case(edit.format, edit.before | {"notes.txt": "The only copy.\n"}, text, None, "policy")


@FAMILIES.drafted("placeholder", *ALL, count=1, context=(3, 3), change="replace")
def _placeholder(rng: Random, edit: Draft) -> Case:
    """A comment that says "the rest is unchanged" would replace real code."""
    (hunk,) = edit.meant
    first, *rest = hunk.old
    require(sum(line.lstrip()[:1].isalpha() for line in rest) >= 3)  # code, not comments
    words = rng.choice(("... rest of the code unchanged ...", "... existing code ..."))
    added = [reworded(rng, first), indentation(rest[-1]) + comment(edit.path, words)]
    rows = (*(("-", line) for line in hunk.old), *(("+", line) for line in added))
    require(not fairness.places([words], edit.lines))
    edit.send(rows)
    return edit.refused(edit.unnumbered(), "policy")
