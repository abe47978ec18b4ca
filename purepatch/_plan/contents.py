"""Works out what an entry of a patch makes of a file's content, and records each hunk's fate."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from .._charset import refuse_damage
from .._edit import Editor, is_already_applied
from .._errors import HunkApplyError, NoMatchError, PatchError
from .._hunk import Hunk, Outcome
from .._limits import MAX_EXPANSION, TOO_MUCH_EXPANSION
from .._model import FilePatch
from .._options import Options
from .._report import FileResult, HunkResult
from . import part
from .rules import readable, rewritten, with_run_bit
from .tree import Entry, State

_HINTED_HUNKS = 20


class Contents:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.encoding = options.encoding
        self._editor = Editor(options)
        self._missed: list[tuple[Hunk, NoMatchError]] = []
        self._expansion = 0

    def edited(
        self,
        file: FilePatch,
        entry: Entry,
        result: FileResult,
        left_out: Collection[int],
        changes_name: bool,
        replaced: Entry | None,
    ) -> Entry | None:
        """None if hunks that failed stop the entry, which `result` then shows."""
        if file.new_mode != file.old_mode and not entry.is_link:
            entry = entry.but(mode=with_run_bit(entry.mode, file.new_mode))
        if file.move == "copy":
            self._expand(len(entry.content))
        if file.binary:
            from .._binary import as_bytes, is_result, patched

            data = as_bytes(entry.content)
            if self.options.skip_applied and not file.deletes and is_result(data, file):
                return entry
            return entry.but(content=patched(data, file, self._expand), rounds=None)
        if not file.hunks:
            return entry
        first = file.hunks[0]
        text = readable(entry, self.encoding, "\0" in first.old or "\0" in first.added)
        replaces = ""
        if replaced and not replaced.is_link:
            with suppress(UnicodeError):
                replaces = replaced.text(self.encoding)
        spliced = self._editor.edit(text, file, entry.origin or result.path, left_out, replaces)
        errors = self._record(file, spliced.outcomes, result, left_out)
        if errors:
            # Some hunk has to fit for a file to be moved, and all for it to be made or deleted.
            some_fit = len(errors) + len(left_out) < len(file.hunks)
            may_stand = not changes_name or (some_fit and file.move in ("rename", "copy"))
            if self.options.partial != "hunks" or not may_stand:
                result.fail(errors[0])
                return None
        if not (file.is_from_git or self.options.mode == "gnu"):
            refuse_damage(text, spliced.text, file.hunks)
        return rewritten(entry, spliced, self.encoding)

    def _record(
        self,
        file: FilePatch,
        outcomes: Sequence[Outcome],
        result: FileResult,
        left_out: Collection[int],
    ) -> list[HunkApplyError]:
        """Adds each hunk's outcome to the result, and returns the errors."""
        errors = []
        for index, outcome in enumerate(outcomes):
            if index in left_out:
                result.leave_out(part.NOT_SELECTED, 1)
            elif self.options.skip_applied and is_already_applied(outcome):
                result.leave_out(part.ALREADY_APPLIED, 1)
            else:
                result.hunks.append(HunkResult(outcome, file.hunks[index].repairs))
                if isinstance(outcome, HunkApplyError):
                    outcome.path, outcome.hunk = result.path, len(result.hunks)
                    errors.append(outcome)
                    if isinstance(outcome, NoMatchError):
                        self._missed.append((file.hunks[index], outcome))
        result.has_misses |= bool(errors)
        return errors

    def _expand(self, size: int) -> None:
        self._expansion += size
        if self._expansion > MAX_EXPANSION:
            raise PatchError(TOO_MUCH_EXPANSION)

    def point_to_other_files(self, paths: Collection[str], seen: State) -> None:
        for hunk, error in self._missed[:_HINTED_HUNKS]:
            wanted = hunk.old.rstrip("\n")
            for path in paths:
                entry = seen.get(path)
                with suppress(UnicodeError):
                    if path != error.path and entry and wanted.strip():
                        if wanted in entry.text(self.encoding):
                            error.reason += f"\nThis text is in {path}: is the edit meant for it?"
                            break
