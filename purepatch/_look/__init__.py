"""Looks at what an edit writes, whatever its format and however it was placed.

Nearly every edit is sound, so each look starts with a quick test, and loads the rest on demand.
"""

from __future__ import annotations

from .._errors import HunkApplyError
from .._hunk import EXACT, Hunk, Place, Spliced
from .._model import FilePatch
from .._text import BOM, indent_of, suffix_of
from .neighbours import repeats_the_file
from .own_lines import Lines, has_stray_line
from .quick import ENVELOPE, PLACEHOLDER, PROSE, doubts

# With only these repairs, the edit's own lines are written between the very lines that it quoted.
_HARMLESS = frozenset(
    (
        *(*EXACT, "trailing-whitespace", "blank-lines", "typography"),
        *("entities", "escapes", "unicode-form", "elision", "inside-line"),
        *("heading", "order", "other-hunk", "repeated"),
    )
)


def look(result: Spliced, file: FilePatch, path: str, replaces: str) -> Spliced:
    """`result`, with a refusal for each hunk that must not stand.

    `replaces` is the text that a new file is written over.
    """
    text, hunks, risky = result.original, file.hunks, []
    is_whole_file = file.format == "whole-file"
    for index, place in enumerate(result.outcomes):
        if not isinstance(place, Place):
            continue
        hunk = hunks[index]
        if (place.repairs or place.strategy not in EXACT) and _is_risky(hunk, place, path):
            risky.append(index)
        # A diff whose numbers are true means each of its lines, as does one from git.
        is_numbered = hunk.address.header and not hunk.repairs
        if not hunk.added or (is_numbered and file.is_from_git):
            continue
        verdict: HunkApplyError | str | None = None
        if not is_numbered or place.offset or place.repairs:
            verdict = _look_at_new_text(hunk, text, path, replaces, is_whole_file)
        elif not (place.end or hunk.old):  # a model may number a whole file as an insertion
            verdict = repeats_the_file(text, hunk)
        if isinstance(verdict, str):
            result, place = Spliced(text), Place(0, 0, verdict, 0, 0)
            result.outcomes, place.repairs = [place], ("envelope",)
            result.make([place])
        elif verdict:
            overrule(result, index, verdict)
    if risky and not result.failed:
        _look_at_syntax(result, hunks, risky, path)
    return result


def is_unremarkable(text: str, old: str, new: str, is_indented: bool) -> bool:
    """Whether `look` has nothing to say of one block, made exactly or else `is_indented` anew."""
    if is_indented and (indent_of(old) != indent_of(new) or has_stray_line(old, new)):
        return False
    return 2 * len(new) <= len(text) and not doubts(old, new, True)


def overrule(result: Spliced, index: int, error: HunkApplyError) -> None:
    """Refuses a hunk that has been made."""
    if not isinstance(result.outcomes, list):
        result.outcomes = list(result.outcomes)
    result.outcomes[index] = error
    result.failed = error.is_in_the_text = True


def _look_at_new_text(
    hunk: Hunk, text: str, path: str, replaces: str, is_whole_file: bool
) -> HunkApplyError | str | None:
    """Why the new text must not be written or, for a new file, the text to write instead."""
    if hunk.added[:1] == BOM:  # which would hide how the first line starts
        bare = hunk.respelled(lambda part: part.removeprefix(BOM))
        verdict = _look_at_new_text(bare, text, path, replaces, is_whole_file)
        return BOM + verdict if isinstance(verdict, str) else verdict
    if 2 * len(hunk.added) > len(text) > 2 * len(hunk.removed):
        if error := repeats_the_file(text, hunk):
            return error
    gone = hunk.removed or replaces
    if not (doubt := doubts(gone, hunk.added, is_whole_file or gone not in hunk.added)):
        return None
    content = None
    if doubt & ENVELOPE:
        from . import envelopes

        suffix, known = suffix_of(path), text or replaces
        if is_whole_file and not text:
            content = envelopes.unwrapped(hunk.added, known, suffix)
            hunk = hunk if content is None else Hunk.block("", content)
        if error := envelopes.objection(hunk, known, suffix, not text):
            return error
    if doubt & PLACEHOLDER:
        from . import placeholders

        old, is_prose = hunk.old or replaces, suffix_of(path) in PROSE
        return placeholders.objection(old, hunk.new, is_whole_file, is_prose) or content
    return content


def _look_at_syntax(result: Spliced, hunks: list[Hunk], risky: list[int], path: str) -> None:
    """An edit may break a file on the way to the next one, but a repair of ours may not."""
    from .syntax import breakage

    if fault := breakage(path, result.original, result.text):
        lines = Lines(result.text)
        for index in risky:
            if not lines.are_as_sent(hunks[index]):
                reason = (
                    f"it fits only loosely, and with it {fault}\n"
                    "Send the edit again, quoting the file's lines exactly."
                )
                overrule(result, index, HunkApplyError(reason, code="breaks-syntax"))
                return


def _is_risky(hunk: Hunk, place: Place, path: str) -> bool:
    """Whether a repair may have changed what the hunk means, or have left a slip in it."""
    repairs = {place.strategy, *place.repairs}
    if repairs.issubset(EXACT):
        return False
    if not path and indent_of(hunk.old) == indent_of(hunk.new):
        repairs.discard("indentation")  # both sides moved as one, and no name says depth matters
    return not repairs <= _HARMLESS or has_stray_line(hunk.old, hunk.new)
