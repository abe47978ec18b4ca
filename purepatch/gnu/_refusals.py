"""How `mode="gnu"` reports a file that is refused as a whole."""

from __future__ import annotations

from .._errors import HunkApplyError, PatchError
from .._model import FilePatch
from .._report import FileResult, HunkResult


def fail_hunks(file: FilePatch, result: FileResult, error: PatchError) -> None:
    """GNU patch fails the hunk of a file to create that exists, or to empty that does not."""
    from .._plan.prefixes import starts_from_nothing

    def failed(number: int) -> HunkResult:
        refusal = HunkApplyError(error.reason, code=error.code)
        refusal.path, refusal.hunk = result.path, number
        return HunkResult(refusal)

    if error.code == "file-exists" and file.creates and file.hunks:
        result.hunks[-1] = failed(len(result.hunks))
    elif error.code == "no-such-file" and (file.deletes or starts_from_nothing(file.reversed())):
        for _ in file.hunks:
            result.hunks.append(failed(len(result.hunks) + 1))
