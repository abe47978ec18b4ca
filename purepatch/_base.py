"""Makes an edit on the text that its author saw, the base, and merges it into the present text."""

from __future__ import annotations

from collections.abc import Callable

from ._compare import changes
from ._errors import HunkApplyError, NoMatchError, PatchError
from ._hunk import Place, Spliced
from ._look import overrule
from ._merge import Conflict, Merge, without_layout
from ._model import FilePatch
from ._text import BOM, clipped, indent_of, split_lines, with_ending

_SHOWN_LINES = 12


def carried_over(
    base: str, present: str, path: str, file: FilePatch, make: Callable[[str], Spliced]
) -> tuple[Spliced, str]:
    """The present text with the edit, and the base with it. `make` makes the edit on a text."""
    base = _saved_as(base, present)
    on_base = make(base)
    if base == present:
        return on_base, on_base.text
    merge, result = Merge(base, on_base.text, present), Spliced(present)
    result.outcomes, result.failed = on_base.outcomes, on_base.failed
    result.make(merge.places)
    # An insertion that quotes nothing fits at its line number in any text.
    goes_by_number = any(not hunk.old and hunk.address.line is not None for hunk in file.hunks)
    if merge.conflicts and not goes_by_number:
        # New indentation leaves few equal lines to go by, so the texts are compared without it too.
        for each in (merge, Merge(*map(_squeezed, (base, on_base.text, present)))):
            if direct := _placed_directly(each, on_base, present, make):
                _refuse_broken_merge(direct, on_base, path)
                return direct, on_base.text
    places = {}
    for index, outcome in enumerate(on_base.outcomes):
        if isinstance(outcome, Place):
            places[index] = outcome
        elif outcome is not None:
            outcome.reason += "\nThe edit was tried on the base, and these are the base's lines."
    for conflict in merge.conflicts:  # each is blamed on the nearest hunk at or above it
        last_line = conflict.line + conflict.was.count("\n")
        above = [index for index, place in places.items() if place.line <= last_line]
        index = max(above, key=lambda index: places[index].line, default=min(places))
        overrule(result, index, _refusal(conflict, merge))
    if on_base.text != base and not (merge.places or merge.conflicts):
        for index, place in places.items():
            reason = f"the edit is already applied, at line {merge.line_now(place.line) + 1}"
            overrule(result, index, NoMatchError(reason, code="already-applied"))
    elif not result.failed:
        _refuse_broken_merge(result, on_base, path)
    for place in places.values():
        line = merge.line_now(place.line)
        place.line, place.rivals, place.repairs = line, None, (*place.repairs, "merged")
    return result, on_base.text


def refuse_if_changed(base: str, present: str) -> None:
    """For an edit that deletes the file or writes over it, and so quotes none of it."""
    if _saved_as(base, present) != present:
        reason = "the file has changed since the base, and removing or replacing it would lose that"
        raise PatchError(
            f"{reason}; read it again, and send the change as an edit", code="conflict"
        )


def _squeezed(text: str) -> str:
    return "".join([without_layout(line) + "\n" for line in split_lines(text)])


def _saved_as(base: str, present: str) -> str:
    """Git keeps a file with LF that is checked out with CRLF, and an editor may add a BOM."""
    if "\n" in present and present.count("\r\n") in (0, present.count("\n")):
        if base.count("\r\n") in (0, base.count("\n")):
            base = with_ending(base, "\r\n" if "\r\n" in present else "\n")
    return (BOM if present.startswith(BOM) else "") + base.removeprefix(BOM)


def _placed_directly(
    merge: Merge, on_base: Spliced, present: str, make: Callable[[str], Spliced]
) -> Spliced | None:
    """A change beside the edit, or a new layout, need not stop an edit that still fits there."""
    if not all(each.only_touches or each.is_of_layout for each in merge.conflicts):
        return None
    result = make(present)
    lines_then, lines_now = split_lines(on_base.original), split_lines(present)
    for then, now in zip(on_base.outcomes, result.outcomes, strict=True):
        if not (isinstance(then, Place) and isinstance(now, Place)):
            continue
        repairs = {now.strategy, *now.repairs}
        if {"context", "fuzz"} & repairs:
            return None
        # A match inside a line does not show that the line has moved in or out since.
        has_moved = _indent_at(lines_then, then.line) != _indent_at(lines_now, now.line)
        is_reindented = "indentation" in repairs or now.text != then.text
        if has_moved and "\n" in now.text and not is_reindented:
            return None
    made = changes(lines_now, split_lines(result.text))
    is_there = all(
        any(top <= start and end <= bottom for top, bottom in merge.reach)
        for start, end, _, _ in made
    )
    return result if is_there and not result.failed else None


def _indent_at(lines: list[str], index: int) -> str:
    return indent_of(lines[index]) if index < len(lines) else ""


def _refuse_broken_merge(result: Spliced, on_base: Spliced, path: str) -> None:
    from ._look.syntax import breakage

    fault = breakage(path, result.original, result.text)
    if fault and not breakage(path, on_base.original, on_base.text):
        reason = f"the file has changed since the edit was written, and with both changes {fault}"
        first = next(at for at, each in enumerate(result.outcomes) if isinstance(each, Place))
        overrule(result, first, HunkApplyError(reason, code="conflict"))


def _refusal(conflict: Conflict, merge: Merge) -> HunkApplyError:
    lines = [f"the file has changed at line {merge.line_now(conflict.line) + 1}, as the edit would"]
    for title, text in (
        ("the edit was written for", conflict.was),
        ("the file now has", conflict.now),
        ("the edit would make it", conflict.wanted),
    ):
        shown = [f"    {clipped(line)}" for line in split_lines(text)] or ["    (no lines)"]
        if len(shown) > _SHOWN_LINES:
            shown[_SHOWN_LINES:] = ["    ..."]
        lines += [f"{title}:", *shown]
    lines.append("Send the edit again, quoting what the file now has.")
    return HunkApplyError("\n".join(lines), code="conflict")
