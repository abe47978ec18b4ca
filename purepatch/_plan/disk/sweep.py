"""`recover`: looks through a whole tree for what writers that died have left."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ..._errors import PatchError
from ..names import OURS, folded
from .directory import as_in_a_patch, cause, is_directory
from .shared import DiskTree, leftovers


class Recovered(list[str]):
    """The paths that were restored, and those of old versions that were kept beside a file."""

    def __init__(self, paths: list[str], warnings: list[str], is_whole: bool) -> None:
        super().__init__(paths)
        self.warnings = warnings  # what was done and what was not, in sentences
        self.is_whole = is_whole  # false if a file was left as someone had changed it since


def recover(root: str | os.PathLike[str]) -> Recovered:
    if isinstance(root, Mapping):
        raise PatchError("only a directory can be recovered: a mapping has no journal")
    tree = DiskTree(root)
    if not os.path.isdir(tree.root):
        raise PatchError(f"{os.fsdecode(root)} is not a directory")
    tree.insists = True
    tree.begin(writes=True)
    try:
        tree.hold("")
        _sweep(tree)
    finally:
        tree.end()
    if tree.recovery.has_refused:
        raise PatchError("\n".join(tree.warnings))
    return Recovered(tree.recovery.paths, tree.warnings, tree.recovery.is_whole)


def _sweep(tree: DiskTree) -> None:
    folders = [""]
    for folder in folders:
        full, shown = tree.full(folder), folder and folder + "/"
        try:
            if leftovers(full):
                tree.hold(folder)  # which mends it
                tree.recovery.note_orphans(shown, leftovers(full))
            with os.scandir(full) as found:
                names = [
                    as_in_a_patch(each.name)
                    for each in found
                    if each.is_dir(follow_symlinks=False)
                    and is_directory(each.stat(follow_symlinks=False))  # not a junction
                ]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        except OSError as error:
            tree.warnings.append(f"{folder or 'the root'} could not be searched: {cause(error)}")
            continue
        for name in sorted(names):
            if folded(name) != ".git" and not name.startswith(OURS):
                folders.append(shown + name)
