"""str_replace calls as JSON, passed on as the model sent them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from random import Random

from ..case import Case, Format
from . import ladder
from .common_faults import renaming
from .draft import Catalogue, Draft, draft
from .editing import word
from .family import Sources, case
from .hunks import Hunk

FAMILIES, REFUSALS = Catalogue("solvable"), Catalogue("refuse")
# Each vendor's keys for the path, the two strings, and replacing every occurrence.
_SPELLINGS = (
    ("path", "old_str", "new_str", "replace_all"),
    ("file_path", "old_string", "new_string", "replace_all"),
    ("filePath", "oldString", "newString", "replaceAll"),
    ("path", "old_text", "new_text", "replace_all"),
    ("path", "oldText", "newText", "replaceAll"),
)
_UNUSED = {"command": "str_replace", "file_text": "", "insert_line": 1}


def _calls(rng: Random, path: str, sent: list[Hunk]) -> str:
    where, old, new, _ = rng.choice(_SPELLINGS)
    edits = [{old: "".join(hunk.old), new: "".join(hunk.new)} for hunk in sent]
    shapes: list[object] = [
        [{where: path, **edit} for edit in edits],
        {where: path, "edits": edits},
        {where: path, "edits": json.dumps(edits)},
    ]
    if len(edits) == 1:
        shapes = [{where: path, **edits[0]}, {where: path, **edits[0], **_UNUSED}, shapes[1]]
    return _dumped(rng, rng.choice(shapes))


def _dumped(rng: Random, value: object) -> str:
    return json.dumps(value, indent=rng.choice((None, 2)), ensure_ascii=rng.random() < 0.5)


def _solved(format: Format, edit: Draft, after: Mapping[str, str] | None = None) -> Case:
    return case(format, edit.before, _calls(edit.rng, edit.path, edit.sent), after or edit.after)


@FAMILIES.family("one-call", "json-edit")
def _one_call(rng: Random, sources: Sources, format: Format) -> Case:
    """One call, in some vendor's spelling, perhaps with dummies for the unused arguments."""
    return _solved(format, draft(rng, sources, "str-replace", context=(0, 3)))


@FAMILIES.family("several-edits", "json-edit")
def _several_edits(rng: Random, sources: Sources, format: Format) -> Case:
    """A list of calls, or an `edits` array that may itself be a string of JSON."""
    edit = draft(rng, sources, "search-replace", count=rng.randint(2, 3))
    rng.shuffle(edit.sent)
    return _solved(format, edit)


@FAMILIES.family("in-sequence", "json-edit")
def _in_sequence(rng: Random, sources: Sources, format: Format) -> Case:
    """The second edit changes a line that the first one wrote."""
    edit = draft(rng, sources, "str-replace", change="replace")
    later = edit.sequel("str-replace")
    edit.sent += later.sent
    return _solved(format, edit, later.after)


@FAMILIES.family("indent-shifted", "json-edit")
def _shifted(rng: Random, sources: Sources, format: Format) -> Case:
    """The strings are indented more, or less, than the file."""
    edit = draft(rng, sources, "str-replace")
    ladder.shifted(edit)
    return _solved(format, edit)


def _renaming(everywhere: bool, rng: Random, sources: Sources, format: Format) -> Case:
    source, keys = rng.choice(sources), rng.choice(_SPELLINGS)
    old, new = renaming(rng, source)
    call = _dumped(rng, dict(zip(keys, (source.path, old, new, everywhere), strict=True)))
    after = {source.path: source.text.replace(old, new)} if everywhere else None
    return case(format, {source.path: source.text}, call, after)


FAMILIES.add(
    "replace-all", ["json-edit"], partial(_renaming, True), "A name is replaced everywhere."
)
REFUSALS.add(
    "two-targets",
    ["json-edit"],
    partial(_renaming, False),
    "The search occurs more than once, and the call does not ask for all.",
)


@REFUSALS.family("one-edit-fails", "json-edit")
def _one_edit_fails(rng: Random, sources: Sources, format: Format) -> Case:
    """One edit of several has no place, so none may be written."""
    edit = draft(rng, sources, "search-replace", count=2)
    stray = Hunk(0, (("-", f"no such {word(rng)} here\n"), ("+", "nor this\n")))
    edit.sent.insert(rng.randint(0, 2), stray)
    return case(format, edit.before, _calls(rng, edit.path, edit.sent), None)


@REFUSALS.family("cut-off", "json-edit")
def _cut_off(rng: Random, sources: Sources, format: Format) -> Case:
    """The JSON stops inside its last edit."""
    edit = draft(rng, sources, "search-replace", count=2)
    text = _calls(rng, edit.path, edit.sent)
    return case(format, edit.before, text[: -rng.randint(20, 30)], None)
