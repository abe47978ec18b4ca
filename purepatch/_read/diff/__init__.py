"""Reads diffs: unified, git, context and normal, as tools and as models write them."""

from __future__ import annotations

from ..._errors import unreadable
from ..._limits import MAX_FILES
from ..._model import FilePatch
from ..._text import compiled
from ..marks import format_at, loaded
from .unified import is_made_up, regular_hunks

# The header of an entry that only changes lines, as git or `diff -u` writes it.
_PLAIN_HEADER = (
    r"diff --git a/([^\s\\\"]+) b/\1\nindex ([0-9a-f]+)\.\.([0-9a-f]+) (100644|100755)\n"
    r"--- (a/\1)\n\+\+\+ (b/\1)\n"
    r"|--- ([^\s\"]+)(?<!/dev/null)(?<!SEARCH)\n\+\+\+ ([^\s\"]+)(?<!/dev/null)\n"
)


def read(text: str, start: int) -> tuple[list[FilePatch], int]:
    """The entry whose first line begins at `start`, and where it ends."""
    files, end = _plain_entries(text, start)
    return (files, end) if files else loaded("diff.entries").read(text, start)


def read_run(text: str, start: int) -> tuple[list[FilePatch], int]:
    """As `read`, for as long as one file's header follows another's hunks."""
    files, end = _plain_entries(text, start)
    while end < len(text) and text.startswith(("--- ", "diff --git "), end):
        is_crlf = text[text.find("\n", end) - 1] == "\r"
        if is_crlf or len(files) > MAX_FILES or format_at(text, end) != "unified":
            break
        more, end = read(text, end)
        files += more
        if more and end == len(text):
            refuse_if_cut_off(more[-1], text)
    return files, end


def _plain_entries(text: str, position: int) -> tuple[list[FilePatch], int]:
    files: list[FilePatch] = []
    match = compiled(_PLAIN_HEADER).match
    while (header := match(text, position)) and len(files) <= MAX_FILES:
        hunks, end = regular_hunks(text, header.end())
        if not hunks or text.startswith("@@", end):
            break
        name, old_hash, new_hash, mode, old, new, bare_old, bare_new = header.groups()
        files.append(file := FilePatch(old or bare_old, new or bare_new, hunks))
        if name:
            file.prefix_depth, file.hashes = 1, (old_hash, new_hash)
            file.is_from_git, file.has_exact_names = not is_made_up(old_hash + new_hash), True
            file.old_mode = file.new_mode = 0o100644 if mode == "100644" else 0o100755
        if (position := end) == len(text):
            break
    return files, position


def refuse_if_cut_off(file: FilePatch, text: str) -> None:
    """For the entry that ends a text which nothing closes, so that only its counts can tell."""
    if not file.hunks:
        return
    hunk, why = file.hunks[-1], ""
    if "empty-hunk" in file.repairs and text.rstrip().rpartition("\n")[2].startswith("@@"):
        # After hunks with numbers, a cut would have left numbers or half a line.
        if not (hunk.address.header and text.rstrip("\n").endswith("\n@@") and text[-1] == "\n"):
            why = "its last hunk has no lines"
    elif (hunk.readings or "counts" in hunk.repairs) and _stops_inside_brackets(text):
        why = "its last hunk does not agree with its counts, and ends mid-line"
    elif "counts" in hunk.repairs and hunk.address.header:
        _, old, _, new = hunk.ranges()
        is_short = hunk.old.count("\n") < old or hunk.new.count("\n") < new
        if text.rstrip().endswith("newline at end of file"):
            return
        if not (hunk.removed or hunk.added) and (is_short or text[-1] != "\n"):
            why = "its last hunk stops before any change"
        elif is_short and text[-1] != "\n":
            why = "its last hunk is short of its counts and ends mid-line"
        elif is_short and not hunk.trail.strip():
            why = "its last hunk is short of its counts and stops on a changed line"
    if why:
        advice = "send it whole, with right counts or inside a code fence"
        raise unreadable(f"the patch is cut off: {why}; {advice}", text, len(text) - 1, "cut-off")


def _stops_inside_brackets(text: str) -> bool:
    line = text[text.rfind("\n") + 1 :]
    return line[-1:].isalnum() and sum(map(line.count, "([{")) > sum(map(line.count, ")]}"))
