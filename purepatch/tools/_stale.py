"""Decides what becomes of an edit to a stale file.

The model may have written it against the text that it last saw here, the base. It may also have
read the new text since: in a view, in a refusal, or with a shell, which no handler can see.
"""

from __future__ import annotations

from difflib import unified_diff

from .. import ApplyReport, FilePatch, PatchError, apply_files
from .._merge import Merge, without_layout
from .._text import changed_span, split_lines
from ._display import fenced, numbered
from ._lines import line_count

CHANGED_SINCE = "something else has changed the file since you last viewed or edited it"
_LINES_AROUND_AN_INSERT = 10
_ROOM_FOR_LINES = 4000
_REMOVAL = ("", -1)


class Stale:
    """What the model knows of a stale file. A further change by others starts this afresh."""

    def __init__(self, base: str | None) -> None:
        self.base = base  # with the model's own edits since; None if there was no room for it
        self.lines: set[int] = set()  # those of the present text that the model has been shown
        self.is_warned = False
        self.has_conflicted = False
        # The calls that a refusal has asked for. One that was sent beside the refused call knows
        # nothing of that refusal, so no other is let through.
        self._retries: set[tuple[str, int]] = set()

    def base_for(self, path: str, file: FilePatch, text: str) -> str | None:
        """The text to make an edit on before it is merged, or None to make it on `text` itself."""
        for hunk in file.hunks:
            if not hunk.old and hunk.address.line is not None:
                self.refuse_blind_insert(text, hunk.address.line, hunk.added)
        if self.base is None or not any(hunk.old or hunk.address.anchors for hunk in file.hunks):
            return None
        then, now = _tried(path, file, self.base), _tried(path, file, text)
        if not self.lines.isdisjoint(_matches(now)):
            return None
        if not then.ok:
            if now.ok and getattr(then.files[0].error, "code", "") == "ambiguous":
                raise _in_doubt("one of the places that the edit fitted has changed")
            return None
        if _is_verbatim(now) and (self.has_conflicted or not _is_verbatim(then)):
            return None
        if not _has_new_twin(file, self.base, text):
            return self.base
        # The model may have written that twin itself, with a shell, so the base cannot choose.
        if now.ok and not any(hunk.replace_all for hunk in file.hunks):
            if now.diff != _tried(path, file, text, self.base).diff:
                raise _in_doubt("the edit now fits another place too")
        return None

    def refuse_blind_insert(self, text: str, line: int, added: str) -> None:
        """An insertion quotes nothing, so nothing shows which text its line number counts in."""
        if (added, line) in self._retries:
            self.lines.update(_around(line, text))
        if max(line, 1) in self.lines or (added, line) in self._retries:
            return
        moved = self._line_now(line, text)
        near = _around(moved or line, text)
        self._retries.update((added, each) for each in (line, *([moved] if moved else near)))
        self.is_warned = True
        why = f"{CHANGED_SINCE}, so its lines may have moved; check the number and send it again."
        why += f" What was line {line} is now line {moved}." if moved else ""
        rows = numbered(text, near[0], near[-1], _ROOM_FOR_LINES)[0] if near else ""
        raise PatchError(f"{why}\n{rows or 'The file is empty.'}", code="stale")

    def _line_now(self, line: int, text: str) -> int | None:
        if self.base is None or not 0 < line <= line_count(self.base):
            return None
        index = Merge(self.base, self.base, text).line_now(line - 1)
        was, now = split_lines(self.base)[line - 1], "".join(split_lines(text)[index : index + 1])
        return index + 1 if now and without_layout(was) == without_layout(now) else None

    def refuse_blind_removal(self, text: str) -> None:
        """Deleting a file, or writing over it, would lose work that the model has not seen."""
        if _REMOVAL in self._retries:
            return
        self._retries.add(_REMOVAL)
        why = f"{CHANGED_SINCE}, and that work would be lost; if you mean that, send the call again"
        if self.base is not None and "\0" not in text:
            diff = list(unified_diff(split_lines(self.base), split_lines(text), n=1))[2:]
            lines = "".join(line.removesuffix("\n") + "\n" for line in diff)
            why += f". This has changed:\n{fenced(lines, _ROOM_FOR_LINES)}"
        raise PatchError(why, code="stale")

    def follow_edit(self, before: str, after: str) -> None:
        """Carries the model's own edit over to the base, and renumbers the lines that it knows."""
        if self.base is not None:
            for place in reversed(Merge(before, after, self.base).places):
                self.base = self.base[: place.start] + place.text + self.base[place.end :]
        start, end = changed_span(after, before)
        above, last = before.count("\n", 0, start), line_count(before[:end])
        gain = line_count(after) - line_count(before)
        edited = range(max(above, 1), last + 1)
        own = range(edited.start, last + gain + 1) if self.lines.issuperset(edited) else ()
        others = (line + gain * (line > last) for line in self.lines if not above < line <= last)
        self.lines = {*others, *own}


def _tried(path: str, file: FilePatch, text: str, base: str | None = None) -> ApplyReport:
    edit = FilePatch(path, path, file.hunks).but(prefix_depth=0)
    return apply_files(edit, {path: text}, base=None if base is None else {path: base})


def _matches(report: ApplyReport) -> list[int]:
    hunks = report.files[0].hunks
    return [line for hunk in hunks for line in getattr(hunk.error, "locations", [hunk.line or 0])]


def _is_verbatim(report: ApplyReport) -> bool:
    return report.ok and set(report.repairs) <= {"line-endings"}


def _has_new_twin(file: FilePatch, base: str, text: str) -> bool:
    """Whether what a hunk quotes now stands in more places. A formatter adds none."""
    quotes = filter(None, [without_layout(hunk.old) for hunk in file.hunks])
    base, text = without_layout(base), without_layout(text)
    return any(text.count(quote) > base.count(quote) for quote in quotes)


def _in_doubt(why: str) -> PatchError:
    advice = "quote more of the lines around the place that you mean, as they are now"
    return PatchError(f"{why}; {advice}", code="ambiguous")


def _around(line: int, text: str) -> range:
    total, reach = line_count(text), _LINES_AROUND_AN_INSERT
    return range(max(min(line, total) - reach, 1), min(line + reach, total) + 1)
