"""Reads a reply, whatever its formats, into the one model.

`read` sees only text. What that leaves in doubt is settled by `for_text` or `for_tree`, which give
the `FilePatch` objects that the rest of the engine works on.
"""

from __future__ import annotations

from .._errors import ParseError, PatchError
from .._limits import MAX_FILES, MAX_PATCH_SIZE, PATCH_TOO_LARGE, TOO_MANY_FILES
from .._model import FilePatch, PatchSet
from .._text import BOM, decode, ends_lines_in_cr
from . import diff
from .marks import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._plan import Transaction
    from .doubts import Entry

FORMATS = ("search-replace", "v4a", "unified", "str-replace", "whole-file")


def detect_format(text: str | bytes) -> str:
    """The format of the first edit in the text, or "unknown"."""
    from .walk import first_format

    return first_format((text if isinstance(text, str) else decode(text)).removeprefix(BOM))


def parse(text: str | bytes, *, format: str | None = None) -> PatchSet:
    """Reads a patch, bare or inside a chat reply, a tool call or a mail. Raises `ParseError`."""
    entries, format = read(text, format)
    patch = PatchSet(for_text(entries, None))
    patch.format, patch._entries = format, entries
    return patch


def as_text(patch: str | bytes, format: str | None = None) -> str:
    """The patch as any reader takes it."""
    if len(patch) > MAX_PATCH_SIZE:
        raise ParseError(PATCH_TOO_LARGE, code="too-large")
    text = (patch if isinstance(patch, str) else decode(patch)).removeprefix(BOM)
    if "\r" in text and ends_lines_in_cr(text):
        raise ParseError("the patch's lines end in CR alone; save it with LF or CRLF")
    if format is not None and format not in FORMATS:
        raise PatchError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    return text


def read(
    patch: str | bytes, format: str | None = None, is_closed: bool = False
) -> tuple[list[Entry], str]:
    """The entries, and the format of the first. `format` is the only one to accept.

    With `is_closed`, the patch is an argument of a call that has arrived whole.
    """
    text = as_text(patch, format)
    entries: Any
    # A reply that is one edit and nothing else needs only its format's reader.
    if text.startswith(("diff --git ", "--- ")):
        files, end = diff.read_run(text, 0, is_closed)
    elif text.startswith("*** Begin Patch\n"):
        files, end = loaded("v4a").read_run(text, 0)
    elif text.endswith((">>>>>>> REPLACE\n", ">>>>>>> REPLACE\n```\n")):
        files, end = loaded("search_replace").read_run(text, 0)
    else:
        files, end = [], 0
    if files and end == len(text) and (format is None or format == files[0].format):
        entries, format = files, files[0].format
    else:
        entries, format = loaded("walk").read_reply(text, format, is_closed)
    if len(entries) > MAX_FILES:
        raise ParseError(TOO_MANY_FILES, code="too-large")
    for entry in entries:
        file = entry if isinstance(entry, FilePatch) else entry.guess
        for hunk in file.hunks:
            if hunk.removed != hunk.added or hunk.readings:
                return entries, format
        if file.changes_the_file():
            return entries, format
    raise ParseError("the edit changes nothing: its old and new lines are the same", code="no-edit")


def for_text(entries: list[Entry], text: str | None) -> list[FilePatch]:
    """The entries, settled for the one text that they are to edit, if that is known."""
    for entry in entries:
        if type(entry) is not FilePatch:
            return loaded("settle").without_tree(entries, text)  # type: ignore[no-any-return]
    return entries  # type: ignore[return-value]


def for_tree(entries: list[Entry], tree: Transaction) -> list[FilePatch]:
    """The entries, settled for the files of a tree. It is read only as far as there is doubt."""
    for entry in entries:
        if type(entry) is not FilePatch:
            return loaded("settle").with_tree(entries, tree)  # type: ignore[no-any-return]
    return entries  # type: ignore[return-value]
