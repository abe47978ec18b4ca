"""`apply_files`: a patch on a tree. `recover`, for after a kill."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from ._apply import Patch, files_of
from ._disk.tree import DiskTree
from ._errors import PatchError
from ._options import Base, Check, Options, Select
from ._plan import Root, Transaction
from ._report import ApplyReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from ._disk.recovery import Recovered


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
    refuse: Collection[str] = (),
    base: Root | None = None,
) -> ApplyReport:
    """Applies a patch to a directory, or to a mapping of path to content: all of it, or none.

    Raises `ParseError` for input that cannot be read. Everything else is in the report.
    """
    options = Options(  # by position: as keywords, these would add 3% to an edit's instructions
        strip,
        reverse,
        dry_run,
        max_fuzz,
        mode,
        partial,
        select,
        skip_applied,
        overwrite,
        encoding,
        check,
        durable,
        refuse,
        None if base is None else base_in(base, encoding),
    )
    return applied(patch, format, root, options)


def applied(patch: Patch, format: str | None, root: Root, options: Options) -> ApplyReport:
    files, format = files_of(patch, format, options.mode, options.max_fuzz, for_tree=True)
    with Transaction(root, options) as transaction:
        transaction.add(files)
        return transaction.commit(format)


def base_in(root: Root, encoding: str) -> Base:
    """Reads the base's files from a directory or a mapping. One that it lacks has no base."""
    if isinstance(root, (str, os.PathLike)) and not os.path.isdir(root):
        raise PatchError(f"the base {os.fspath(root)} is not a directory")

    def text_at(path: str, *_: object) -> str | None:
        with Transaction(root, Options(dry_run=True, encoding=encoding)) as tree:
            try:
                return tree.file(tree.resolve(path)).text(encoding)
            except PatchError as error:
                if error.code == "no-such-file":
                    return None
                raise PatchError(f"in the base, {error.reason}", code=error.code) from None

    return text_at


def recover(root: str | os.PathLike[str] = ".") -> Recovered:
    """Makes a tree whole after a writer was killed, and returns the paths that it mended.

    The list's `warnings` say what was done, and which files were left because someone has changed
    them since. Raises `PatchError` if a journal cannot be used.
    """
    from ._disk.recovery import Recovery

    if isinstance(root, Mapping):
        raise PatchError("only a directory can be recovered: a mapping has no journal")
    tree = DiskTree(root, Options())
    if not os.path.isdir(tree.top.full):
        raise PatchError(f"{os.fsdecode(root)} is not a directory")
    return Recovery(tree, is_asked=True).of_whole_tree()
