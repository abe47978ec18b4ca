"""Decides what becomes of an edit to a stale file: one that something else has changed.

The model may have written the edit against the text that it last saw, the base. It may also have
read the present text since: in a view, in a refusal, or with a shell, of which nothing is known.
"""

from __future__ import annotations

from difflib import unified_diff

from .._apply_files import apply_files
from .._display import fenced, line_count, numbered
from .._errors import PatchError
from .._hunk import spliced
from .._merge import Merge, without_layout
from .._model import NO_PREFIX, FilePatch
from .._report import ApplyReport
from .._text import changed_span, line_end, line_start, split_lines

CHANGED_SINCE = "something else has changed the file since you last viewed or edited it"
_LINES_AROUND_AN_INSERT = 10
_ROOM_FOR_LINES = 4000


class Stale:
    """What the model knows of a stale file. A further change by others starts this afresh."""

    is_warned = False
    has_conflicted = False  # a refusal has shown the model both sides
    _may_be_removed = False

    def __init__(self, base: str | None, text: str) -> None:
        self.base = base  # with the model's own edits since; None if there was no room for it
        self.shown = bytearray(line_count(text))  # 1 for each line that the model has seen since
        # The text and line of each insertion that a refusal has invited. No other is let through,
        # since a call that was sent together with the refused one knows nothing of the refusal.
        self._retries: set[tuple[str, int]] = set()

    def show(self, first: int, last: int) -> None:
        self.shown[first - 1 : last] = b"\1" * (last - first + 1)

    def _is_shown(self, line: int) -> bool:
        return 0 < line <= len(self.shown) and self.shown[line - 1] == 1

    def base_for(self, path: str, file: FilePatch, text: str) -> str | None:
        """The text to make an edit on before it is merged, or None to make it on `text` itself."""
        for hunk in () if file.creates else file.hunks:
            if not hunk.old and hunk.address.line is not None:
                self.refuse_blind_insert(text, hunk.address.line, hunk.added)
        if self.base is None or not any(hunk.old or hunk.address.anchors for hunk in file.hunks):
            return None
        quotes = [hunk.old.rstrip("\r\n") for hunk in file.hunks]
        if all(quote not in self.base and text.count(quote) == 1 for quote in quotes):
            return None  # it quotes the new text, to the letter
        on_present = _tried(path, file, text)
        if any(map(self._is_shown, _matched_lines(on_present))):
            return None  # it fits a place that the model has viewed since
        on_base = _tried(path, file, self.base)
        if not on_base.ok:
            if on_present.ok and getattr(on_base.files[0].error, "code", "") == "ambiguous":
                raise _in_doubt("one of the places that the edit fitted has changed")
            return None
        if _is_verbatim(on_present) and (self.has_conflicted or not _is_verbatim(on_base)):
            return None
        if not _has_new_copy(file, self.base, text):
            return self.base
        # The model may have written that copy itself, with a shell, so the base cannot choose.
        if on_present.ok and not any(hunk.replace_all for hunk in file.hunks):
            if on_present.diff != _tried(path, file, text, self.base).diff:
                raise _in_doubt("the edit now fits another place too")
        return None

    def refuse_blind_insert(self, text: str, line: int, added: str) -> None:
        """An insertion quotes nothing, so nothing shows which text its line number counts in."""
        if (added, line) in self._retries:
            self.show(*_around(line, text))
            return
        if self._is_shown(max(line, 1)):
            return
        moved = self._line_now(line, text)
        first, last = _around(moved or line, text)
        near = [moved] if moved else range(first, last + 1)
        self._retries.update((added, each) for each in (line, *near))
        self.is_warned = True
        why = f"{CHANGED_SINCE}, so its lines may have moved; check the number and send it again."
        why += f" What was line {line} is now line {moved}." if moved else ""
        rows = numbered(text, first, last, _ROOM_FOR_LINES)[0]
        raise PatchError(f"{why}\n{rows or 'The file is empty.'}", code="stale")

    def _line_now(self, line: int, text: str) -> int | None:
        if self.base is None or not 0 < line <= line_count(self.base):
            return None
        index = Merge(self.base, self.base, text).line_now(line - 1)
        was, now = split_lines(self.base)[line - 1], "".join(split_lines(text)[index : index + 1])
        return index + 1 if now and without_layout(was) == without_layout(now) else None

    def blind_removal(self, text: str) -> PatchError | None:
        """Deleting a file, or writing over it, would lose work that the model has not seen."""
        if self._may_be_removed:
            return None
        self._may_be_removed = True
        why = f"{CHANGED_SINCE}, and that work would be lost; if you mean that, send the call again"
        if self.base is not None and "\0" not in text:
            diff = list(unified_diff(split_lines(self.base), split_lines(text), n=1))[2:]
            lines = "".join(line.removesuffix("\n") + "\n" for line in diff)
            why += f". This has changed:\n{fenced(lines, _ROOM_FOR_LINES)}"
        return PatchError(why, code="stale")

    def follow_edit(self, before: str, after: str) -> None:
        """Carries the model's own edit over to the base, and renumbers the lines that it knows."""
        start, end = changed_span(after, before)
        if self.base is not None and self.base != after:  # as when an edit is redone after a reset
            self.base = _with_edit(self.base, before, after, start, end)
        top, tail = line_start(before, start), len(before) - line_end(before, end)
        was, now = (line_count(text[top : len(text) - tail]) for text in (before, after))
        first = before.count("\n", 0, top)
        last = first + line_count(before[top:end])
        # The model knows the numbers of its new lines if it knew those of the old, and one above.
        is_known = 0 not in self.shown[max(first - 1, 0) : last]
        self.shown[first:last] = bytes([is_known]) * (last - first + now - was)


def _with_edit(base: str, before: str, after: str, start: int, end: int) -> str:
    """`base` with the edit that changed `before`, from `start` to `end`, into `after`."""
    other_start, other_end = changed_span(base, before)
    # Only the part in which the three texts differ is compared.
    top = line_start(before, min(start, other_start))
    tail = len(before) - line_end(before, max(end, other_end))
    merge = Merge(*(text[top : len(text) - tail] for text in (before, after, base)))
    return base[:top] + spliced(base[top:], merge.places)


def _tried(path: str, file: FilePatch, text: str, base: str | None = None) -> ApplyReport:
    edit = FilePatch(path, path, file.hunks).but(naming=NO_PREFIX)
    return apply_files(edit, {path: text}, base=None if base is None else {path: base})


def _matched_lines(report: ApplyReport) -> list[int]:
    """Where each hunk went or, if it is ambiguous, might have."""
    hunks = report.files[0].hunks
    return [line for hunk in hunks for line in getattr(hunk.error, "locations", [hunk.line or 0])]


def _is_verbatim(report: ApplyReport) -> bool:
    return report.ok and set(report.repairs) <= {"line-endings"}


def _has_new_copy(file: FilePatch, base: str, text: str) -> bool:
    """Whether what a hunk quotes now stands in more places. A formatter adds none."""
    quotes = filter(None, [without_layout(hunk.old) for hunk in file.hunks])
    base, text = without_layout(base), without_layout(text)
    return any(text.count(quote) > base.count(quote) for quote in quotes)


def _in_doubt(why: str) -> PatchError:
    advice = "quote more of the lines around the place that you mean, as they are now"
    return PatchError(f"{why}; {advice}", code="ambiguous")


def _around(line: int, text: str) -> tuple[int, int]:
    total, reach = line_count(text), _LINES_AROUND_AN_INSERT
    return max(min(line, total) - reach, 1), min(line + reach, total)
