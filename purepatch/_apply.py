"""`apply`: a patch on one text."""

from __future__ import annotations

from ._edit import PLAIN, Editor
from ._errors import NOT_EMPTIED, HunkApplyError, PatchError
from ._hunk import Hunk
from ._model import FilePatch, PatchSet, batches, check_options, entries_of
from ._options import Options
from ._read import for_text, read
from ._text import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any, AnyStr


Patch = str | bytes | PatchSet | FilePatch | Hunk


def apply(
    patch: Patch,
    source: AnyStr,
    reverse: bool = False,
    max_fuzz: int = 2,
    *,
    mode: str = "careful",
    format: str | None = None,
    refuse: Collection[str] = (),
    base: str | bytes | None = None,
) -> AnyStr:
    """`source` with the patch applied. Raises a `PatchError` that says why not."""
    text = source if isinstance(source, str) else decode(source)
    files = for_text(files_of(patch, format, mode, max_fuzz)[0], text)
    if len(files) > 1 or reverse:
        files = _of_one_file(files, reverse)
    is_plain = max_fuzz == 2 and not refuse and base is None
    editor = PLAIN if is_plain else _editor(max_fuzz, refuse, base)
    for file in files:
        text = _patched(text, file, editor, files[0].path or "")
    if isinstance(source, str):
        return text
    try:
        return encode(text)
    except UnicodeEncodeError as error:
        raise PatchError(
            f"the new text cannot be written as bytes: {error}", code="encoding"
        ) from None


def files_of(
    patch: Patch, format: str | None, mode: str, max_fuzz: int, for_tree: bool = False
) -> tuple[list[Any], str]:
    """The entries of anything that is accepted as a patch, and its format."""
    check_options(mode, max_fuzz)
    if isinstance(patch, Hunk):
        patch = FilePatch(None, None, [patch])
    if not isinstance(patch, (str, bytes, FilePatch, PatchSet)):
        raise TypeError(f"a patch is text, or what parse() returned, not {type(patch).__name__}")
    if mode == "gnu":  # chosen here alone: each entry then carries GNU patch's ways
        from .gnu import _mode

        return _mode.entries(patch, format, for_tree)
    if isinstance(patch, (str, bytes)):
        return read(patch, format)
    return [patch] if isinstance(patch, FilePatch) else entries_of(patch), patch.format


def _of_one_file(files: list[FilePatch], reverse: bool) -> list[FilePatch]:
    """The entries in the order to take them. Raises if they are for several files."""
    paths = (file.path.removeprefix("b/").removeprefix("a/") for file in files if file.path)
    if len(names := list(dict.fromkeys(paths))) > 1:
        raise PatchError(
            f"the patch is for {len(names)} files ({names[0]}, {names[1]}...); use apply_files",
            code="unsupported",
        )
    return [file for step in batches(files, reverse) for file in step]


def _editor(max_fuzz: int, refuse: Collection[str], base: str | bytes | None) -> Editor:
    seen = decode(base) if isinstance(base, bytes) else base
    given = None if base is None else lambda *_: seen
    return Editor(Options(max_fuzz=max_fuzz, refuse=refuse, base=given))


def _patched(text: str, file: FilePatch, editor: Editor, path: str) -> str:
    if file.refusal:
        raise file.refusal
    if file.creates and text:
        raise PatchError("the patch creates a file, and the text is not empty", code="file-exists")
    if file.git.binary:
        from ._binary import as_bytes, patched

        return decode(patched(as_bytes(text), file))
    result = editor.edit(text, file, path)
    if result.failed:
        for number, outcome in enumerate(result.outcomes, 1):
            if isinstance(outcome, HunkApplyError):
                outcome.path, outcome.hunk = file.path, number
                raise outcome
    if file.deletes and result.text and not file.deletes_unseen:
        raise PatchError(NOT_EMPTIED, code="no-match")
    return "" if file.deletes else result.text
