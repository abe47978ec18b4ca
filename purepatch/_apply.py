"""`apply` and `apply_files`: a patch on one text, and on a tree. `recover`, for after a kill."""

from __future__ import annotations

from ._charset import refuse_mixing
from ._errors import NOT_EMPTIED, HunkApplyError, PatchError
from ._hunk import Hunk
from ._model import FilePatch, PatchSet, batches, check_options, entries_of
from ._read import read
from ._splice import splice
from ._text import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from typing import AnyStr, Literal

    from ._options import Check, Select
    from ._plan import Root
    from ._plan.disk.sweep import Recovered
    from ._report import ApplyReport

Patch = str | bytes | PatchSet | FilePatch | Hunk


def apply(
    patch: Patch,
    source: AnyStr,
    reverse: bool = False,
    max_fuzz: int = 2,
    *,
    mode: str = "careful",
    format: str | None = None,
) -> AnyStr:
    """`source` with the patch applied. Raises a `PatchError` that says why not."""
    files = files_of(patch, format, mode, max_fuzz)[0]
    text = source if isinstance(source, str) else decode(source)
    if files and (len(files) > 1 or files[0].is_unsettled):
        from ._read.one_text import settled

        files = settled(files, text)
    if len(files) > 1 or reverse:
        _refuse_several(files)
        files = [file for step in batches(files, reverse, mode) for file in step]
    for file in files:
        text = _patched(text, file, mode, max_fuzz)
    if isinstance(source, str):
        return text
    try:
        return encode(text)
    except UnicodeEncodeError as error:
        raise PatchError(f"the new text cannot be written as bytes: {error}") from None


def files_of(
    patch: Patch, format: str | None, mode: str, max_fuzz: int, for_tree: bool = False
) -> tuple[list[FilePatch], str]:
    """The entries of anything that is accepted as a patch, and its format."""
    check_options(mode, max_fuzz)
    if isinstance(patch, (str, bytes)):
        return read(patch, format, mode, for_tree)
    if isinstance(patch, PatchSet):
        return entries_of(patch), patch.format
    if isinstance(patch, Hunk):
        patch = FilePatch(None, None, [patch])
    if not isinstance(patch, FilePatch):
        raise TypeError(f"a patch is text, or what parse() returned, not {type(patch).__name__}")
    return [patch], patch.format


def _refuse_several(files: list[FilePatch]) -> None:
    names = list(
        dict.fromkeys(
            file.path.removeprefix("b/").removeprefix("a/") for file in files if file.path
        )
    )
    if len(names) > 1:
        raise PatchError(
            f"the patch is for {len(names)} files ({names[0]}, {names[1]}...); use apply_files"
        )


def _patched(text: str, file: FilePatch, mode: str, max_fuzz: int) -> str:
    if file.unsupported:
        raise PatchError(file.unsupported)
    if file.creates and text:
        raise PatchError("the patch creates a file, and the text is not empty")
    if file.binary:
        from ._binary import as_bytes, patched

        return decode(patched(as_bytes(text), file))
    result = splice(text, file.hunks, mode, max_fuzz)
    if result.failed:
        for number, outcome in enumerate(result.outcomes, 1):
            if isinstance(outcome, HunkApplyError):
                outcome.path, outcome.hunk = file.path, number
                raise outcome
    if not (text.isascii() or file.is_from_git or mode == "gnu"):
        refuse_mixing(text, result.text)
    if file.deletes and result.text and not file.deletes_unseen:
        raise PatchError(NOT_EMPTIED)
    return "" if file.deletes else result.text


def apply_files(
    patch: Patch,
    root: Root = ".",
    strip: int | None = None,
    reverse: bool = False,
    dry_run: bool = False,
    max_fuzz: int = 2,
    *,
    mode: str = "careful",
    format: str | None = None,
    partial: bool | Literal["hunks"] = False,
    select: Select | None = None,
    skip_applied: bool = False,
    overwrite: bool = False,
    encoding: str = "utf-8",
    check: Check | None = None,
    durable: bool = False,
) -> ApplyReport:
    """Applies a patch to a directory, or to a mapping of path to content: all of it, or none.

    Raises `ParseError` for input that cannot be read. Everything else is in the report.
    """
    from ._plan import Options, Turn

    files, format = files_of(patch, format, mode, max_fuzz, for_tree=True)
    options = Options(
        strip=strip,
        reverse=reverse,
        dry_run=dry_run,
        max_fuzz=max_fuzz,
        mode=mode,
        partial=partial,
        select=select,
        skip_applied=skip_applied,
        overwrite=overwrite,
        encoding=encoding,
        check=check,
        durable=durable,
    )
    with Turn(root, options) as turn:
        turn.add(files)
        return turn.commit(format)


def recover(root: str | os.PathLike[str] = ".") -> Recovered:
    """Makes a tree whole after a writer was killed, and returns the paths that it mended.

    The list's `warnings` say what was done, and which files were left because someone has changed
    them since. Raises `PatchError` if a journal cannot be used.
    """
    from ._plan.disk import sweep

    return sweep.recover(root)
