"""Reads diffs: unified, git, context and normal, as tools and as models write them.

This file reads the usual entry, which changes lines and has true counts. `entries` reads any other.
"""

from __future__ import annotations

from ..._limits import MAX_FILES
from ..._model import FilePatch, GitHeader, Naming
from ..._text import compiled
from ..marks import loaded
from .unified import is_made_up, regular_hunks

# By their first character, so that only the one in use is compiled.
# The last branch of each has no group. It is any other header that a tool writes.
_HEADERS = {
    "d": r"diff --git a/(?:([^\0- \\\"]+) b/\1\nindex ([0-9a-f]+)\.\.([0-9a-f]+) (100644|100755)\n"
    r"--- (a/\1)\n\+\+\+ (b/\1)\n|.*[^\r\n]\n)",
    "-": r"--- (?:([^\0- \"]+)(?<!/dev/null)(?<!SEARCH)\n\+\+\+ ([^\0- \"]+)(?<!/dev/null)\n"
    r"|(?!SEARCH).*[^\r\n]\n\+\+\+ )",
}
_GITS = Naming().but(depth=1, is_exact=True)
_MODES = {
    f"{mode:o}": GitHeader().but(old_mode=mode, new_mode=mode) for mode in (0o100644, 0o100755)
}


def read_run(text: str, position: int, is_closed: bool) -> tuple[list[FilePatch], int]:
    """The entries from `position`, for as long as a header follows the last hunk; and their end.

    With `is_closed`, a wrapper shows that the text has not been cut off.
    """
    files: list[FilePatch] = []
    size = len(text)
    while position < size and (first := text[position]) in _HEADERS and len(files) <= MAX_FILES:
        if not (header := compiled(_HEADERS[first]).match(text, position)):
            break
        hunks, end = regular_hunks(text, header.end()) if header[1] else ([], 0)
        if not hunks or (end < size and text[end] == "@"):
            more, end = loaded("diff.entries").read(text, position, is_closed)
            files += more
        elif first == "d":
            _, old_hash, new_hash, mode, old, new = header.groups()
            files.append(file := FilePatch(old, new, hunks))
            file.naming, file.git = _GITS, _MODES[mode]
            file.is_from_git = not is_made_up(old_hash + new_hash)
        else:
            files.append(FilePatch(header[1], header[2], hunks))
        position = end
    return files, position


def read(text: str, start: int, is_closed: bool) -> tuple[list[FilePatch], int]:
    """As `read_run`, where a line is known to open an entry of some kind."""
    files, end = read_run(text, start, is_closed)
    return (files, end) if end > start else loaded("diff.entries").read(text, start, is_closed)
