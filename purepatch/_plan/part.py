"""Takes part of a patch: which changes the caller leaves out, and which are already made."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from .._model import FilePatch
from .._options import Options
from .._tree.node import Entry

NOT_SELECTED = "not selected"
ALREADY_APPLIED = "already applied"


def chosen(options: Options, file: FilePatch, name: str, path: str) -> tuple[str, Collection[int]]:
    """Why the whole entry is left out, if it is, and the indexes of the hunks that are.

    `name` is the file's in the patch, less its prefix, and `path` is where that leads.
    """
    if options.exclusions and (why := options.exclusions(name)):
        return why, ()
    if options.select is None:
        return "", ()
    if not file.hunks:
        return "" if options.select(path, None) else NOT_SELECTED, ()
    unwanted = {index for index, hunk in enumerate(file.hunks) if not options.select(path, hunk)}
    # A file cannot be deleted in part.
    is_whole = len(unwanted) == len(file.hunks) or (unwanted and file.deletes)
    return NOT_SELECTED if is_whole else "", unwanted


def is_same_file(present: Entry | None, made: Entry, has_modes: bool) -> bool:
    """Whether what a patch would create is there."""
    if present is None or present.is_directory:
        return False
    if has_modes and (present.is_link != made.is_link or (present.mode ^ made.mode) & 0o100):
        return False
    with suppress(UnicodeError):
        return present.data() == made.data()
    return False


def beyond_hunks(file: FilePatch) -> str:
    """What an entry does other than by its hunks, if anything."""
    if file.move:
        return "rename" if file.move == "rename" else "copy"
    if file.creates or file.deletes:
        return "creation" if file.creates else "deletion"
    if file.binary:
        return "binary change"
    return "change of mode" if file.new_mode != file.old_mode else "" if file.hunks else "change"
