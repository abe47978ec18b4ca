"""Reads a reply, whatever its formats, into the one model. Sees text, and never a file."""

from __future__ import annotations

from .._errors import ParseError, PatchError
from .._limits import MAX_FILES, MAX_PATCH_SIZE, PATCH_TOO_LARGE, TOO_MANY_FILES
from .._model import FilePatch, PatchSet
from .._text import BOM, decode, ends_lines_in_cr
from . import clean
from .table import READERS

FORMATS = tuple(READERS)

_NO_EDIT = (
    "no edit found: send a unified diff, SEARCH/REPLACE blocks, "
    "or a patch between '*** Begin Patch' and '*** End Patch'"
)


def detect_format(text: str | bytes) -> str:
    """The format of the first edit in the text, or "unknown"."""
    from .reply import first_format

    return first_format((text if isinstance(text, str) else decode(text)).removeprefix(BOM))


def parse(text: str | bytes, *, format: str | None = None) -> PatchSet:
    """Reads a patch, bare or inside a chat reply, a tool call or a mail. Raises `ParseError`."""
    return PatchSet(*read(text, format, "careful"))


def read(
    patch: str | bytes, format: str | None, mode: str, for_tree: bool = False
) -> tuple[list[FilePatch], str]:
    """The entries, and the format of the first.

    GNU patch reads differently when it has to find the files.
    """
    if len(patch) > MAX_PATCH_SIZE:
        raise ParseError(PATCH_TOO_LARGE)
    text = (patch if isinstance(patch, str) else decode(patch)).removeprefix(BOM)
    if "\r" in text and ends_lines_in_cr(text):
        raise ParseError("the patch's lines end in CR alone; save it with LF or CRLF")
    if format is not None and format not in FORMATS:
        raise PatchError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if mode == "gnu":
        from ..gnu import _read as gnu

        files = gnu.read(text, for_tree) if format in (None, "unified") else []
        if not files:
            raise _no_edit(text, "no diff found, and mode 'gnu' reads only diffs")
        return files, "unified"
    files = clean.read(text)
    if files and format in (None, files[0].format):
        format = files[0].format
    else:
        from .reply import read_reply

        files, format = read_reply(text, format)
        if not files:
            raise _no_edit(text, _NO_EDIT)
    hunks = files[0].hunks  # the first nearly always shows it
    if not (hunks and hunks[0].removed != hunks[0].added) and not any(map(_is_a_change, files)):
        raise ParseError("the edit changes nothing: its old and new lines are the same")
    if len(files) > MAX_FILES:
        raise ParseError(TOO_MANY_FILES)
    return files, format


def _no_edit(text: str, reason: str) -> ParseError:
    if "\0" in text[:100]:
        return ParseError("no edit found: the patch looks like UTF-16; save it as UTF-8")
    return ParseError(reason)


def _is_a_change(file: FilePatch) -> bool:
    for hunk in file.hunks:
        if hunk.removed != hunk.added or hunk.readings:
            return True
    return (
        bool(file.creates or file.deletes or file.move or file.binary or file.unsupported)
        or file.old_mode != file.new_mode
    )
