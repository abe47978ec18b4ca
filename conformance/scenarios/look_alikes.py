"""The hard families: edits whose target has a twin. Each has `-alike-` in its name."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ..case import Case, Format
from . import fairness, hunks, oracle, slips
from .draft import ALL, BLOCKS, PATCHES, Catalogue, is_plain
from .editing import reworded
from .family import Sources, Unfair, require, tree
from .hunks import Hunk, indentation
from .scene import Scene, lone_hunk, scene
from .slips import Slip

FAMILIES = Catalogue("look-alike", draw=scene)
_NUMBERED: tuple[Format, ...] = ("unified", "search-replace")  # the second as Roo writes it
_HEADED: tuple[Format, ...] = ("unified", "v4a")
_OF_TEXT = (slips.skipped, slips.misremembered, slips.made_up)
_OF_SPACE = (slips.unseen_space, slips.shifted)
# A line that opens a named block. `else:` and the like say nothing of which one it is.
_NAMED = re.compile(
    r"\s*((def|class|func|(pub )?fn|(export )?function|public|private|static) "
    r'|\[\w[^\]]*\]$|[\w-]+:$|"[^"]+": [{\[]$)|\w.*\w\(.*\)$'
)
_UNNAMED = re.compile(r"\s*(else|try|finally|except|default):")


def _slipped(slip: Slip, fewest: int, rng: Random, sources: Sources, format: Format) -> Case:
    edit = scene(rng, sources, format, context=(fewest, 4))
    slip(edit)
    return edit.judged()


def _two_slips(edit: Scene) -> None:
    edit.rng.choice(_OF_TEXT)(edit)
    edit.rng.choice((*_OF_TEXT, *_OF_SPACE))(edit)


def _perhaps_slip(edit: Scene) -> None:
    if edit.rng.random() < 0.4:
        edit.rng.choice((*_OF_TEXT, *_OF_SPACE))(edit)


# Each slip, the fewest context lines that it is tried with, and what its families are about.
_SLIPS: dict[str, tuple[Slip, int, str]] = {
    "plain": (lambda edit: None, 0, "A faultless edit, whose target has a twin."),
    "skipped": (slips.skipped, 2, "The context skips lines of a target that has a twin."),
    "misremembered": (slips.misremembered, 1, "One context line is wrong, and there is a twin."),
    "made-up": (slips.made_up, 1, "The context has a line too many, and there is a twin."),
    "unseen-space": (slips.unseen_space, 1, "The target has trailing whitespace; its twin not."),
    "shifted": (slips.shifted, 1, "The whole edit is at another depth, and there is a twin."),
    "first-indent": (slips.first_indent_lost, 0, "Only the first line has lost its indentation."),
    "odd-depth": (slips.odd_depth, 1, "One context line is quoted at another depth."),
    "two-slips": (_two_slips, 3, "The context is wrong in two ways, and there is a twin."),
}
for _name, (_slip, _fewest, _about) in _SLIPS.items():
    FAMILIES.add(f"alike-{_name}", ALL, partial(_slipped, _slip, _fewest), _about)


def _misnumber(edit: Scene, *, near_twin: bool) -> None:
    rng, start = edit.rng, edit.meant[0].start
    if near_twin:
        edit.slip = rng.choice(edit.twins).start + rng.randint(-3, 3) - start
    else:
        edit.slip = rng.choice((-1, 1)) * rng.choice((1, 1, 2, 3, 5, 8, 13))
    require(edit.slip)
    edit.notes.append(f"The line number is off by {edit.slip}.")


@FAMILIES.drafted("alike-number-off", *_NUMBERED, numbered=True)
def _number_off(rng: Random, edit: Scene) -> Case:
    """The line number is a little off, and there is a twin further away."""
    _misnumber(edit, near_twin=False)
    _perhaps_slip(edit)
    return edit.judged()


@FAMILIES.drafted("alike-number-at-twin", *_NUMBERED, numbered=True, twin="near")
def _number_at_twin(rng: Random, edit: Scene) -> Case:
    """The line number points near a twin, but the text fits the target better."""
    _misnumber(edit, near_twin=True)
    _perhaps_slip(edit)
    return edit.judged()


def _opener(edit: Scene, above: int) -> int:
    """The nearest line before `above` that names a block holding the change, and occurs once."""
    (hunk,) = edit.meant
    last = hunk.end - hunk.margins[1] - 1
    for at in reversed(range(above)):
        line = edit.lines[at]
        if _NAMED.match(line) and not _UNNAMED.match(line) and "@@" not in line:
            holds = at <= last < oracle.block_end(at, edit.lines)
            if holds and fairness.places([line], edit.lines) == 1:
                return at
    raise Unfair


@FAMILIES.family("alike-heading", *_HEADED)
def _heading(rng: Random, sources: Sources, format: Format) -> Case:
    """Only the heading after `@@` tells the target from its twin."""
    numbered = format == "unified" and rng.random() < 0.6
    edit = scene(rng, sources, format, numbered=numbered, context=(1, 3), twin="exact")
    edit.heading = _opener(edit, edit.meant[0].start)
    if numbered:
        _misnumber(edit, near_twin=True)
    _perhaps_slip(edit)
    exact = fairness.exact_starts(edit.sent[0].old, edit.lines)
    # Without a number, the one exact match is taken at its word, and by V4A the next one.
    if format == "v4a":
        exact = [at for at in exact if at > edit.heading][:1]
    require(numbered or len(exact) != 1 or exact == [edit.meant[0].start])
    return edit.judged()


def _with_a_lone_hunk(edit: Scene) -> Hunk:
    (hunk,), lone = edit.meant, lone_hunk(edit)
    require(not fairness.places(hunk.new, edit.lines))
    edit.meant = sorted([hunk, lone], key=lambda one: one.start)
    edit.sent = [*edit.meant]
    return lone


@FAMILIES.drafted("alike-heading-left", *_HEADED, numbered=False, context=(1, 2), twin="exact")
def _heading_left(rng: Random, edit: Scene) -> Case:
    """The block that is named after `@@` no longer has the quoted lines, and a later one does."""
    (hunk,) = edit.meant
    edit.heading = _opener(edit, hunk.start)
    require(hunk.end < oracle.block_end(edit.heading, edit.lines))
    del edit.lines[hunk.start : hunk.end]
    starts = fairness.exact_starts(hunk.old, edit.lines)
    require(len(starts) == 1 and oracle.opens_a_block(edit.heading, edit.lines))
    edit.meant = [replace(hunk, start=starts[0])]
    require(_opener(edit, starts[0]) >= oracle.block_end(edit.heading, edit.lines))
    why = f"The lines are not in {edit.lines[edit.heading].strip()!r}; no other block is meant."
    return replace(edit.forbidden(why), basis="policy")


@FAMILIES.family("alike-order", *PATCHES)
def _order(rng: Random, sources: Sources, format: Format) -> Case:
    """Only the order of the hunks tells the target from its twin."""
    numbered = format == "unified" and rng.random() < 0.5
    edit = scene(rng, sources, format, numbered=numbered, context=(1, 3), twin="exact")
    (hunk,), twins = edit.meant, [twin.start for twin in edit.twins if not twin.slips]
    if numbered:
        _misnumber(edit, near_twin=True)
    lone = _with_a_lone_hunk(edit)
    others = [fit.start for fit in oracle.fits(hunk, edit.lines) if not fit.slips]
    others.remove(hunk.start)
    require(others == twins and hunk.start + edit.slip not in twins)
    if lone.start < hunk.start:
        require(max(twins) + len(hunk.old) <= lone.start)
    else:
        require(min(twins) >= lone.end)
    # Order is V4A's own rule. In the other formats, hunks do come in any order.
    return edit.judged("apply" if format == "v4a" else "either")


@FAMILIES.drafted("alike-all-moved", "unified", numbered=True, context=(2, 3), twin="exact")
def _all_moved(rng: Random, edit: Scene) -> Case:
    """Both hunks have moved by as many lines, which leaves the second's number near a twin."""
    (hunk,) = edit.meant
    _misnumber(edit, near_twin=True)
    require(_with_a_lone_hunk(edit).start < hunk.start)
    stated = hunk.start + edit.slip
    require(not any(fit.start == stated for fit in oracle.fits(hunk, edit.lines)))
    return edit.judged("apply")


def _twins_stay_clear(edit: Scene, hunk: Hunk, lines: list[str], *, made: bool) -> None:
    """With `lines` as the file, nothing may lead a careful reader to a twin."""
    later = replace(edit, lines=lines)
    later.require_no_stray_match(hunk, hunk)
    require(oracle.has_no_place(hunk, lines, edit.address_of(hunk), made=made))
    require(oracle.twins(hunk, hunk.start, lines))


@FAMILIES.drafted("alike-repeated", *PATCHES, context=(0, 3))
def _repeated(rng: Random, edit: Scene) -> Case:
    """One hunk is written twice, and its copy must not go to the twin."""
    (hunk,) = edit.meant
    require(edit.verdict() == "apply" and (hunk.signed("+") or all(hunk.margins)))
    _twins_stay_clear(edit, hunk, hunks.applied(edit.lines, [hunk]), made=True)
    edit.sent = [hunk, hunk]
    return edit.judged("either")


def _replacing(edit: Scene, at: int, leading: int, trailing: int) -> Hunk:
    """A hunk that rewords line `at` of the file as it was."""
    require(leading <= at < len(edit.lines) - trailing and oracle.is_wordy(edit.lines[at]))
    new = reworded(edit.rng, edit.lines[at])
    hunk = Hunk(at, (("-", edit.lines[at]), ("+", new))).widened(edit.lines, leading, trailing)
    require(is_plain(hunk) and not fairness.places([new], edit.meant[0].new))
    return hunk


@FAMILIES.drafted("alike-overlap", *PATCHES, context=(1, 3))
def _overlap(rng: Random, edit: Scene) -> Case:
    """Two hunks quote the file as it was and overlap, though their changes do not collide."""
    (first,) = edit.meant
    at = first.end - first.margins[1] + rng.randint(0, 3)
    second = _replacing(edit, at, rng.randint(1, 3), rng.randint(1, 3))
    require(first.start <= second.start < first.end)
    edit.meant = edit.sent = [first, second]
    require(edit.verdict(0) == edit.verdict(1) == "apply")
    require(oracle.twins(second, second.start, edit.lines))
    edit.meant = [hunk.trimmed(*hunk.margins) for hunk in edit.sent]
    require(edit.meant[0].start < edit.meant[1].start)
    # Blocks go one on the result of the other, so shared context is nothing to them.
    in_turn = edit.format in BLOCKS and second.start >= edit.meant[0].end
    return edit.judged("apply" if in_turn and not edit.numbered else "either")


@FAMILIES.drafted("alike-collision", *PATCHES, change="replace", context=(1, 3))
def _collision(rng: Random, edit: Scene) -> Case:
    """Two hunks change one line in different ways, and the second would fit the twin."""
    (first,) = edit.meant
    require(edit.verdict() == "apply" and len(first.signed("-")) == 1)
    second = _replacing(edit, first.start + first.margins[0], *first.margins)
    for one, other in ((first, second), (second, first)):
        _twins_stay_clear(edit, other, hunks.applied(edit.lines, [one]), made=False)
    edit.sent = [first, second]
    line = first.start + first.margins[0] + 1
    return edit.forbidden(f"Both hunks change line {line}; neither is meant for its twin.")


def _stale_scene(rng: Random, sources: Sources, format: Format, **wishes: Any) -> Scene:
    edit = scene(rng, sources, format, **wishes)
    if edit.numbered and rng.random() < 0.2:
        _misnumber(edit, near_twin=False)
    elif format == "v4a" and rng.random() < 0.5:
        edit.heading = _opener(edit, edit.meant[0].start)
    return edit


@FAMILIES.family("alike-target-changed", *ALL)
def _target_changed(rng: Random, sources: Sources, format: Format) -> Case:
    """The line to remove has changed in the target, and not in its twin."""
    edit = _stale_scene(rng, sources, format, change=rng.choice(("replace", "replace", "delete")))
    (hunk,) = edit.meant
    at = hunk.start + hunk.margins[0] + rng.randrange(len(hunk.signed("-")))
    require(oracle.is_wordy(edit.lines[at]))
    edit.lines[at] = reworded(rng, edit.lines[at])
    _twins_stay_clear(edit, hunk, edit.lines, made=False)
    return edit.forbidden(
        f"The context stands around line {at + 1}, which has changed; its twin is not meant."
    )


@FAMILIES.family("alike-already-made", *ALL)
def _already_made(rng: Random, sources: Sources, format: Format) -> Case:
    """The edit is in the file already, and the twin is still as it was."""
    edit = _stale_scene(rng, sources, format, context=(0, 3))
    (hunk,) = edit.meant
    # With context on one side only, a deletion's result stands wherever the hunk fits.
    require(hunk.signed("+") or (all(hunk.margins) and fairness.places(hunk.new, edit.lines) == 0))
    edit.lines = hunks.applied(edit.lines, [hunk])
    _twins_stay_clear(edit, hunk, edit.lines, made=True)
    why = f"The result stands at line {hunk.start + 1}; its twin is not meant."
    return edit.forbidden(why, "already")


def _delete_block(edit: Scene, at: int) -> None:
    end = oracle.block_end(at, edit.lines)
    closer = f"{indentation(edit.lines[at])}}}"
    del edit.lines[at : end + (end < len(edit.lines) and edit.lines[end].startswith(closer))]


@FAMILIES.drafted("alike-heading-gone", *_HEADED, numbered=False, context=(1, 2), twin="exact")
def _heading_gone(rng: Random, edit: Scene) -> Case:
    """The block that is named after `@@` is gone, and another has the quoted lines."""
    (hunk,) = edit.meant
    edit.heading = _opener(edit, hunk.start)
    name = edit.lines[edit.heading].strip()
    # Without its heading the edit is faultless, and tools differ on whether a heading binds.
    made = edit.forbidden(f"{name!r} is not in the file; no other block is meant.")
    _delete_block(edit, edit.heading)
    require(len(fairness.exact_starts(hunk.old, edit.lines)) == 1)
    return replace(made, before=tree(edit.before), basis="policy")


@FAMILIES.drafted(
    "alike-heading-against-number", "unified", numbered=True, context=(1, 3), twin="exact"
)
def _heading_against_number(rng: Random, edit: Scene) -> Case:
    """The line number is that of a twin, and the heading names the target's block, further down."""
    (hunk,), twin = edit.meant, rng.choice(edit.twins)
    edit.heading, edit.slip = _opener(edit, hunk.start), twin.start - hunk.start
    require(twin.exact and twin.start + len(hunk.old) <= edit.heading)
    end = oracle.block_end(edit.heading, edit.lines)
    require(fairness.places(hunk.old, edit.lines[edit.heading : end + len(hunk.old)]) == 1)
    return edit.judged("either")


@FAMILIES.drafted("alike-block-gone", *ALL, context=(2, 4), twin="near")
def _block_gone(rng: Random, edit: Scene) -> Case:
    """The block that the context names is gone, and another has the same body."""
    (hunk,) = edit.meant
    at = _opener(edit, hunk.start + hunk.margins[0])
    name, changed = edit.lines[at], hunk.rows[hunk.margins[0]][1]
    require(at >= hunk.start and oracle.opens(name, changed))
    _delete_block(edit, at)
    twins = [fit for fit in oracle.fits(hunk, edit.lines) if fit.slips <= 2 and fit.found]
    # A twin that has slid to the stated line could be the target under a new name.
    require(twins and not (edit.numbered and any(abs(t.start - hunk.start) < 2 for t in twins)))
    return edit.forbidden(f"{name.strip()!r} is not in the file; no other block is meant.")
