"""Works out what an entry of a patch makes of a file's content, and records each hunk's fate."""

from __future__ import annotations

from contextlib import suppress

from .._edit import Editor
from .._errors import HunkApplyError, NoMatchError, PatchError, is_already_applied
from .._limits import FILE_TOO_LARGE, MAX_EXPANSION, MAX_FILE_SIZE, TOO_MUCH_EXPANSION
from .._report import FileResult, HunkResult
from .._text import encode
from . import part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from .._hunk import Hunk, Outcome, Spliced
    from .._model import FilePatch
    from .._options import Options
    from .._tree.node import Entry, Node

_HINTED_HUNKS = 20


class Contents:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.encoding = options.encoding
        self._editor = Editor(options)
        self.misses: list[tuple[Hunk, NoMatchError]] = []
        self._expansion = 0

    def edited(
        self,
        file: FilePatch,
        entry: Entry,
        result: FileResult,
        left_out: Collection[int],
        is_new: bool = False,
        replaced: Entry | None = None,
    ) -> Entry | None:
        """None if hunks that failed stop the entry, which `result` then shows."""
        if file.repairs and not file.hunks:  # the editor judges those that have
            self._editor.refuse_repairs(file.repairs)
        if file.new_mode != file.old_mode and not entry.is_link:
            entry = entry.but(mode=with_run_bit(entry.mode, file.new_mode))
        if file.move == "copy":
            self._expand(len(entry.content))
        if file.binary:
            from .._binary import as_bytes, is_result, patched

            data = as_bytes(entry.content)
            if self.options.skip_applied and not file.deletes and is_result(data, file):
                return entry
            entry = entry.but(content=patched(data, file, self._expand), rounds=None)
        elif file.hunks:
            text = readable(entry, self.encoding, file.hunks[0])
            replaces = ""
            if replaced:
                with suppress(UnicodeError):
                    replaces = replaced.text(self.encoding)
            spliced = self._editor.edit(text, file, entry.origin or result.path, left_out, replaces)
            if errors := self._record(file, spliced.outcomes, result, left_out):
                # Some hunk has to fit for a file to be moved, and all for it to be made or deleted.
                needs_all = is_new or file.deletes or file.move == "uncopy"
                none_fit = len(errors) + len(left_out) >= len(file.hunks)
                if self.options.partial != "hunks" or needs_all or (file.move and none_fit):
                    result.fail(errors[0])
                    return None
            entry = _rewritten(entry, spliced, self.encoding)
        if entry.is_link and not file.deletes and (not entry.content or "\0" in entry.text()):
            reason = "a symlink's target cannot be empty, or have a NUL character in it"
            raise PatchError(reason, code="malformed")
        return entry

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
                        self.misses.append((file.hunks[index], outcome))
        result.has_misses |= bool(errors)
        return errors

    def _expand(self, size: int) -> None:
        self._expansion += size
        if self._expansion > MAX_EXPANSION:
            raise PatchError(TOO_MUCH_EXPANSION, code="too-large")

    def point_to_other_files(self, nodes: list[Node | None]) -> None:
        for hunk, error in self.misses[:_HINTED_HUNKS]:
            wanted = hunk.old.rstrip("\n")
            for node in nodes if wanted.strip() else ():
                with suppress(UnicodeError):
                    if node and node.old and node.path != error.path:
                        if wanted in node.old.text(self.encoding):
                            hint = f"This text is in {node.path}: is the edit meant for it?"
                            error.reason += f"\n{hint}"
                            break


def readable(entry: Entry, encoding: str, hunk: Hunk | None = None) -> str:
    """The entry's text, if writing that back would give the same bytes."""
    content = entry.content
    if isinstance(content, str):
        return content
    if encoding == "utf-8":
        # A hunk with NULs of its own was made from such bytes.
        if 0 in content[:200] and _is_utf_16(content):
            if not (hunk and "\0" in hunk.old + hunk.new):
                reason = "it looks like UTF-16; if it is, have purepatch set to the encoding utf-16"
                raise PatchError(reason, code="encoding")
        return entry.text()
    try:
        text = entry.text(encoding)
        if not content or entry.is_link or encode(text, encoding) == content:
            return text
    except UnicodeError as error:
        raise PatchError(f"it is not {encoding}: {error}", code="encoding") from None
    raise PatchError(
        f"writing it as {encoding} would change its bytes; have purepatch set to the exact "
        "encoding, such as utf-16-be or utf-16-le for utf-16",
        code="encoding",
    )


def _is_utf_16(content: bytes) -> bool:
    is_striped = len(content) > 7 and b"\0" * 4 in (content[:8:2], content[1:8:2])
    return content[:2] in (b"\xff\xfe", b"\xfe\xff") or (is_striped and content[:8].count(0) == 4)


def _rewritten(entry: Entry, spliced: Spliced, encoding: str) -> Entry:
    content: str | bytes = spliced.text
    if isinstance(entry.content, bytes):
        try:
            content = encode(spliced.text, "utf-8" if entry.is_link else encoding)
        except UnicodeError as error:
            reason = f"the new text cannot be written as {encoding}: {error}"
            raise PatchError(reason, code="encoding") from None
    if len(content) > MAX_FILE_SIZE:
        raise PatchError(FILE_TOO_LARGE, code="too-large")
    rounds = None if entry.rounds is None else (*entry.rounds, *spliced.rounds)
    return entry.but(content=content, rounds=rounds)


def with_run_bit(mode: int, stated: int | None) -> int:
    """Git records only whether a file can be run. Whoever can read it can then run it."""
    if stated is None:
        return mode
    return mode | (mode & 0o444) >> 2 if stated & 0o100 else mode & ~0o111
