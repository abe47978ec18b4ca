"""`mode="gnu"`: reads and places hunks as `patch --force` does, and reports as the engine does."""

from __future__ import annotations

import re
from collections.abc import Collection

from .._errors import HunkApplyError, ParseError, PatchError, unreadable
from .._hunk import Hunk, Outcome, Place, Spliced
from .._limits import MAX_FILES, TOO_MANY_FILES
from .._model import FilePatch, PatchSet, starts_from_nothing
from .._options import Options
from .._read import as_text
from .._read.diff import git
from .._source import Source
from .._splice import conclude, splice
from .._text import count_lines, split_lines
from ._locate import Locator, Quote
from ._read import BINARY, Section
from ._read.header import ABSENT, ReadingFlags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._report import FileResult


def entries(
    patch: str | bytes | PatchSet | FilePatch, format: str | None, for_tree: bool
) -> tuple[list[FilePatch], str]:
    """The patch's entries, and its format."""
    if isinstance(patch, (str, bytes)):
        return _read(patch, format, for_tree), "unified"
    files = [patch] if isinstance(patch, FilePatch) else patch
    return [file.but(gnu=Mode()) for file in files], patch.format


def _read(patch: str | bytes, format: str | None, for_tree: bool) -> list[FilePatch]:
    """For a tree, hunks with no header above them are passed over."""
    text = as_text(patch, format)
    files: list[FilePatch] = []
    section = Section(text, ReadingFlags())
    while format in (None, "unified") and section.find(needs_header=for_tree):
        files.append(_entry(section, text))
        if len(files) > MAX_FILES:
            raise unreadable(TOO_MANY_FILES, text, section.start, "too-large")
        section = Section(text, ReadingFlags(), section)
    if not files:
        raise ParseError("no diff found, and mode 'gnu' reads only diffs", code="no-edit")
    return files


def _entry(section: Section, text: str) -> FilePatch:
    header, cursor = section.header, section.cursor
    preamble = text[section.start : cursor.position]
    file = FilePatch(None, None, [])
    if section.git_lines:
        file = git.read_header("".join(section.git_lines).replace("\r\n", "\n"), 0)[0]
    if section.kind == BINARY:
        cursor.take()
        cursor.position = git.read_payloads(file, text, cursor.position)
    elif header.is_git and "\nBinary files " in preamble:
        file.refuse(git.NO_CONTENT)
    file.hunks = [listing.hunk() for listing in section.listings()]
    if section.announces_hunks and not file.hunks:
        raise section.without_hunks()
    file.opens_batch = re.search(r"(?m)^From [0-9a-f]{40} ", preamble) is not None
    file.creates, file.deletes = (state == ABSENT for state in header.states)
    file.repairs = ("line-endings",) if cursor.strips_cr else ()
    spare = header.git_names or ([header.index] if header.index else [])
    file.naming, file.gnu = file.naming.but(is_exact=True, spare=spare), Mode()
    if not file.move:
        old, new = header.old.name, header.new.name
        file.old_path = None if file.creates else old or new or header.index
        file.new_path = None if file.deletes else new or old or header.index
    return file


class Mode:
    """What the engine asks of an entry's `gnu`."""

    def fail_hunks(self, file: FilePatch, result: FileResult, error: PatchError) -> None:
        """GNU patch fails the hunk of a file to create that exists, or to empty that does not."""
        if error.code == "file-exists" and file.creates and file.hunks:
            result.outcomes.pop()
            result.add(file.hunks[-1], HunkApplyError(error.reason, code=error.code))
        elif error.code == "no-such-file":
            if file.deletes or starts_from_nothing(file.reversed()):
                for hunk in file.hunks:
                    result.add(hunk, HunkApplyError(error.reason, code=error.code))

    def made(
        self, text: str, file: FilePatch, options: Options, left_out: Collection[int]
    ) -> Spliced:
        """The text with the file's hunks made, but for those whose indexes are `left_out`."""
        placer, outcomes = _Placer(text), list[Outcome]()
        for hunk in file.hunks:
            try:
                outcomes.append(placer.place(hunk, options.max_fuzz))
            except HunkApplyError as error:
                outcomes.append(error.with_traceback(None))
        applied: dict[int, Outcome] = {}
        if options.skip_applied:  # only the default search can tell that a hunk is already applied
            careful = splice(text, file.hunks, options.max_fuzz, left_out)
            for index, outcome in enumerate(careful.outcomes):
                if isinstance(outcome, HunkApplyError) and outcome.code == "already-applied":
                    applied[index] = outcome
        conclude(result := Spliced(text), outcomes, {*left_out, *applied})
        result.outcomes = [applied.get(index, each) for index, each in enumerate(result.outcomes)]
        return result


class _Placer:
    """Turns each hunk that is found into a change of the text."""

    _last: Place | None = None
    _passed = 0

    def __init__(self, text: str) -> None:
        self.source = Source(text)
        self._locator = Locator(self.source)

    def place(self, hunk: Hunk, max_fuzz: int) -> Place:
        if hunk.address.line is None or not hunk.address.header:
            reason = "it has no line numbers, which mode 'gnu' needs"
            raise HunkApplyError(reason, code="unsupported")
        # Only a context diff has a hunk with no change. Its `trail` repeats some of its `lead`.
        old = hunk.old if hunk.removed or hunk.added else hunk.lead
        stated = hunk.ranges()[0] - bool(old)
        quote = Quote(split_lines(old), count_lines(hunk.lead), count_lines(hunk.trail), stated)
        for fuzz in quote.fuzz_levels(max_fuzz):
            if (line := self._locator.find(quote, fuzz, self._passed)) is not None:
                return self._place_at(hunk, line, line - stated, fuzz)
        from .._explain.closest import no_match

        raise no_match(self.source, old, hunk.address.line + self._locator.offset)

    def _place_at(self, hunk: Hunk, line: int, offset: int, fuzz: int) -> Place:
        if not (hunk.removed or hunk.added):  # an empty change at the very top can overlap no other
            return Place(0, 0, "", line, offset)
        first_changed = line + count_lines(hunk.lead)
        if first_changed < self._passed:
            reason = f"it is misordered: an earlier hunk has passed line {line + 1}"
            raise HunkApplyError(reason, code="malformed")
        self._passed = first_changed + count_lines(hunk.removed)
        start = self.source.offset_of(first_changed)
        place = Place(start, start + len(hunk.removed), hunk.added, line, offset)
        self._keep_lines_apart(place, hunk)
        if fuzz:
            place.fuzz, place.strategy = fuzz, "fuzz"
        if place.offset:
            place.rivals = self.source.lines_matching
        self._last = place
        return place

    def _keep_lines_apart(self, place: Place, hunk: Hunk) -> None:
        """A line with no newline gains one when more text comes after it."""
        text, last = self.source.text, self._last
        if hunk.trail and place.start == len(text):
            return  # where context overhangs the file's end, GNU patch joins the lines
        if last and last.end == place.start == len(text):  # this follows the last hunk's text
            if last.text and not last.text.endswith("\n"):
                last.text += "\n"
        elif place.text:
            if place.text[-1] != "\n" and place.end < len(text):
                place.text += "\n"
            if place.start and text[place.start - 1] != "\n":
                place.text = "\n" + place.text
