"""`recover`: looks through a whole tree for what writers that died have left."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .._errors import PatchError
from .._options import Options
from .._tree.names import OURS, folded
from .._tree.node import unreadable
from .reading import as_on_disk, leftovers
from .recovery import Recovery
from .tree import DiskTree


class Recovered(list[str]):
    """The paths that were restored, and those of old versions that were kept beside a file."""

    def __init__(self, paths: list[str], warnings: list[str], is_whole: bool) -> None:
        super().__init__(paths)
        self.warnings = warnings  # what was done and what was not, in sentences
        self.is_whole = is_whole  # false if the tree may be part old and part new


def recover(root: str | os.PathLike[str]) -> Recovered:
    if isinstance(root, Mapping):
        raise PatchError("only a directory can be recovered: a mapping has no journal")
    tree = DiskTree(root, Options())
    if not os.path.isdir(tree.top.full):
        raise PatchError(f"{os.fsdecode(root)} is not a directory")
    tree.recovery = recovery = Recovery(tree, is_asked=True)
    tree.begin()
    try:
        found = _search(tree, recovery)
    finally:
        tree.locks.end()
    if recovery.has_failed:
        raise PatchError("\n".join(tree.warnings), code="bad-journal")
    # Only now: a journal deep in the tree may account for files in a directory beside its own.
    prefix = os.path.join(tree.top.full, "")
    recovery.note_orphans([path for path in found if os.path.lexists(prefix + as_on_disk(path))])
    return Recovered(recovery.paths, tree.warnings, recovery.is_whole)


def _search(tree: DiskTree, recovery: Recovery) -> list[str]:
    """Clears up each directory, and returns the paths of all our files that it met."""
    folders, found = [""], []
    for folder in folders:
        full, shown = os.path.join(tree.top.full, as_on_disk(folder)), folder and folder + "/"
        try:
            if leftovers(full) and (node := tree.hold(folder)):
                recovery.clear_up(node, names := leftovers(full), True)
                found += [shown + name for name in names]
            inner = sorted(name[:-1] for name in tree.children(folder) if name[-1] == "/")
        except (OSError, PatchError) as error:
            failure = error if isinstance(error, OSError) else error.__cause__
            if not isinstance(failure, (FileNotFoundError, NotADirectoryError, PermissionError)):
                tree.warnings.append(unreadable(failure or error, folder or "the root").reason)
            inner = []
        if tree.lock_error:
            raise tree.lock_error
        for name in inner:
            if folded(name) != ".git" and not name.startswith(OURS):
                folders.append(shown + name)
    return found
