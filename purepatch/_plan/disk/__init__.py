"""The tree that is a directory. The library touches the disk in this package and nowhere else.

`directory` reads and `writing` writes. `shared` adds turns, and commits one file; `commit` commits
several, under a `journal`. `ending` undoes and tidies those, for `commit` and for `recovery`.
"""

from .directory import Directory, as_in_a_patch
from .shared import DiskTree, put
from .writing import make_directories

__all__ = ["Directory", "DiskTree", "as_in_a_patch", "make_directories", "put"]
