"""Tells the formats apart, and reads each into the one model."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from .._errors import ParseError, PatchError
from .._limits import MAX_FILES, MAX_PATCH_SIZE, PATCH_TOO_LARGE, TOO_MANY_FILES
from .._model import FilePatch, PatchSet
from .._text import BOM, decode, ends_lines_in_cr
from . import diff, markers

FORMATS = ("unified", "search-replace", "v4a")

_NO_EDIT = (
    "no edit found: send a unified diff, SEARCH/REPLACE blocks, "
    "or a patch between '*** Begin Patch' and '*** End Patch'"
)


def detect_format(text: str | bytes) -> str:
    """ "unified", "search-replace", "v4a" or "unknown". The first edit in the text decides."""
    return _detect((text if isinstance(text, str) else decode(text)).removeprefix(BOM))


def parse(text: str | bytes, *, format: str | None = None) -> PatchSet:
    """Reads a patch, bare or inside a chat reply or a mail. Raises `ParseError`."""
    files, format = read(text, format, "careful")
    for file in files:
        file.format = format
    return PatchSet(files, format)


def read(
    patch: str | bytes, format: str | None, mode: str, for_tree: bool = False
) -> tuple[list[FilePatch], str]:
    """The entries, and the format. GNU patch reads differently when it has to find the files."""
    if len(patch) > MAX_PATCH_SIZE:
        raise ParseError(PATCH_TOO_LARGE)
    text = (patch if isinstance(patch, str) else decode(patch)).removeprefix(BOM)
    if "\r" in text and ends_lines_in_cr(text):
        raise ParseError("the patch's lines end in CR alone; save it with LF or CRLF")
    if format is None:
        format = "unified" if mode == "gnu" else _detect(text)
    elif format not in FORMATS:
        raise PatchError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    files = _files(text, format, mode, for_tree)
    if not files:
        if "\0" in text[:100]:
            raise ParseError("no edit found: the patch looks like UTF-16; save it as UTF-8")
        raise ParseError(
            "no diff found, and mode 'gnu' reads only diffs" if mode == "gnu" else _NO_EDIT
        )
    if len(files) > MAX_FILES:
        raise ParseError(TOO_MANY_FILES)
    if mode != "gnu" and not any(map(_changes_something, files)):
        raise ParseError("the edit changes nothing: its old and new lines are the same")
    return files, format


def _files(text: str, format: str, mode: str, for_tree: bool) -> list[FilePatch]:
    if mode == "gnu":
        from . import sections

        return sections.read(text, for_tree) if format == "unified" else []
    if format == "unified":
        return diff.read(text)
    return [] if format == "unknown" else _reader(format)(text)


@cache
def _reader(format: str) -> Callable[[str], list[FilePatch]]:
    """Loaded on first use, to keep `import purepatch` quick."""
    if format == "v4a":
        from .v4a import read
    else:
        from .search_replace import read
    return read


def _detect(text: str) -> str:
    if text.startswith(("--- a/", "diff --git ", "@@ -")):
        return "unified"
    if text.startswith("*** Begin Patch"):
        return "v4a"
    found = re.search(markers.ANY, text)
    return (found.lastgroup or "").replace("_", "-") if found else "unknown"


def _changes_something(file: FilePatch) -> bool:
    for hunk in file.hunks:
        if hunk.removed != hunk.added or hunk.longer:
            return True
    return (
        bool(file.creates or file.deletes or file.move or file.binary or file.unsupported)
        or file.old_mode != file.new_mode
    )
