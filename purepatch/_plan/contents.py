"""Works out what an entry of a patch makes of a file's content, and records each hunk's fate."""

from __future__ import annotations

import re
from collections.abc import Collection

from .._edit import Editor
from .._errors import NoMatchError, PatchError, is_already_applied
from .._hunk import Hunk
from .._limits import FILE_TOO_LARGE, MAX_EXPANSION, MAX_FILE_SIZE, TOO_MUCH_EXPANSION
from .._model import FilePatch
from .._report import ALREADY_APPLIED, NOT_SELECTED, FileResult
from .._text import decode, encode
from .._tree.node import Entry, Node

_HINTED_HUNKS = 20


class Contents(Editor):
    """An editor of whole files: their bytes and modes, as well as their texts."""

    _expansion = 0

    def edited(
        self,
        file: FilePatch,
        entry: Entry,
        result: FileResult,
        left_out: Collection[int],
        replaces: str | None = None,
    ) -> Entry | None:
        """What `file` makes of `entry`. None if failed hunks stop it, which `result` then shows.

        A file that is being created `replaces` a text, which is empty if there was none.
        """
        options = self._options
        if file.repairs and not file.hunks:  # with hunks, `edit` does this
            self.refuse_repairs(file.repairs)
        if file.git.new_mode and file.git.new_mode != file.git.old_mode and not entry.is_link:
            # Git records only whether a file can be run. Whoever can read it can then run it.
            runnable = entry.mode | (entry.mode & 0o444) >> 2
            entry = entry.but(mode=runnable if file.git.new_mode & 0o100 else entry.mode & ~0o111)
        if file.move == "copy":
            self._expand(len(entry.content))
        if file.deletes_unseen and options.base:
            self.refuse_to_lose_changes(entry.text(options.encoding), file, entry.origin or "")
        if file.git.binary:
            from .._binary import as_bytes, is_result, patched

            data = as_bytes(entry.content)
            if not (options.skip_applied and not file.deletes and is_result(data, file)):
                entry = entry.but(content=patched(data, file, self._expand), rounds=None)
        elif file.hunks:
            text = readable(entry, options.encoding, file.hunks[0])
            made = self.edit(text, file, entry.origin or result.path, left_out, replaces or "")
            errors = []
            for index, outcome in enumerate(made.outcomes):
                if index in left_out:
                    result.add(file.hunks[index], NOT_SELECTED)
                elif options.skip_applied and is_already_applied(outcome):
                    result.add(file.hunks[index], ALREADY_APPLIED)
                elif error := result.add(file.hunks[index], outcome):
                    errors.append(error)
            if errors:
                # Some hunk has to fit for a file to be moved, and all for it to be made or deleted.
                needs_all = replaces is not None or file.deletes or file.move == "uncopy"
                none_fit = len(errors) + len(left_out) >= len(file.hunks)
                if options.partial != "hunks" or needs_all or (file.move and none_fit):
                    result.fail(errors[0])
                    return None
            rounds = None if entry.rounds is None else (*entry.rounds, *made.rounds)
            text = made.text
            del made  # it has the old text, which may be four times the file's size
            entry = entry.but(content=_stored(text, entry, options.encoding), rounds=rounds)
        if entry.is_link and not file.deletes and (not entry.content or "\0" in entry.text()):
            reason = "a symlink's target cannot be empty, or have a NUL character in it"
            raise PatchError(reason, code="malformed")
        return entry

    def _expand(self, size: int) -> None:
        self._expansion += size
        if self._expansion > MAX_EXPANSION:
            raise PatchError(TOO_MUCH_EXPANSION, code="too-large")


def readable(entry: Entry, encoding: str, hunk: Hunk | None = None) -> str:
    """The entry's text, if writing that back would give the same bytes."""
    content = entry.content
    if isinstance(content, str):
        return content
    if encoding == "utf-8" or entry.is_link:
        # A hunk with NULs of its own was made from such bytes.
        if 0 in content[:200] and _is_utf_16(content):
            if not (hunk and "\0" in hunk.old + hunk.new):
                reason = "it looks like UTF-16; if it is, have purepatch set to the encoding utf-16"
                raise PatchError(reason, code="encoding")
        return decode(content)
    try:
        if encode(text := decode(content, encoding), encoding) == content or not content:
            return text
    except UnicodeError as error:
        raise PatchError(f"it is not {encoding}: {error}", code="encoding") from None
    raise PatchError(
        f"writing it as {encoding} would change its bytes; have purepatch set to the exact "
        "encoding, such as utf-16-be or utf-16-le for utf-16",
        code="encoding",
    )


def _is_utf_16(content: bytes) -> bool:
    r"""It has a byte-order mark, or starts as `t\0e\0x\0t\0` or `\0t\0e\0x\0t` does."""
    return bool(re.match(rb"\xff\xfe|\xfe\xff|(\0[^\0]){4}|([^\0]\0){4}", content))


def _stored(text: str, like: Entry, encoding: str) -> str | bytes:
    content: str | bytes = text
    if isinstance(like.content, bytes):
        try:
            content = encode(text, "utf-8" if like.is_link else encoding)
        except UnicodeError as error:
            reason = f"the new text cannot be written as {encoding}: {error}"
            raise PatchError(reason, code="encoding") from None
    if len(content) > MAX_FILE_SIZE:
        raise PatchError(FILE_TOO_LARGE, code="too-large")
    return content


def point_to_other_files(results: list[FileResult], nodes: dict[str, Node], encoding: str) -> None:
    """Adds a hint to each miss whose text is in another file of the patch."""
    outcomes = (each for result in results if result.first_miss for each in result.outcomes)
    misses = [(hunk, error) for hunk, error in outcomes if isinstance(error, NoMatchError)]
    for hunk, error in misses[:_HINTED_HUNKS]:
        if not (wanted := hunk.old.rstrip("\n")).strip():
            continue
        for node in filter(None, (nodes.get(result.path) for result in results)):
            if node.path != error.path and node.old and wanted in node.old.text(encoding):
                error.reason += f"\nThis text is in {node.path}: is the edit meant for it?"
                break
