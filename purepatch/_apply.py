"""`apply` and `apply_files`: a patch on one text, and on a tree."""

from __future__ import annotations

from ._errors import NOT_EMPTIED, HunkApplyError, PatchError
from ._formats import read
from ._model import FilePatch, Hunk, PatchSet, batches, check_options
from ._splice import splice
from ._text import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import AnyStr

    from ._files.draft import Root
    from ._files.run import Check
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
    if len(files) > 1 or reverse:
        _refuse_several(files)
        files = [file for step in batches(files, reverse, mode) for file in step]
    text = source if isinstance(source, str) else decode(source)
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
        return list(patch), patch.format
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
        from ._binary import patched

        return decode(patched(encode(text), file))
    result = splice(text, file.hunks, mode, max_fuzz)
    if result.failed:
        for number, outcome in enumerate(result.outcomes, 1):
            if isinstance(outcome, HunkApplyError):
                outcome.path, outcome.hunk = file.path, number
                raise outcome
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
    partial: bool = False,
    overwrite: bool = False,
    encoding: str = "utf-8",
    check: Check | None = None,
) -> ApplyReport:
    """Applies a patch to a directory, or to a mapping of path to content: all of it, or none.

    Raises `ParseError` for input that cannot be read. Everything else is in the report.
    """
    from ._files.run import carried_out, planned

    files, format = files_of(patch, format, mode, max_fuzz, for_tree=True)
    plan = planned(batches(files, reverse, mode), root, strip, mode, max_fuzz, overwrite, encoding)
    return carried_out(plan, format, dry_run, partial, check)
