"""Reads one file's entry of a diff: its header, in any tool's style, and its hunks."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._hunk import Hunk
from ..._model import FilePatch
from ..._text import line_end
from ..marks import CONTEXT_DIFF, NORMAL_DIFF, ONE_NAME
from . import git, irregular
from .names import header_name

_NAMES = r"--- (.*)\n\+\+\+ (.*)\n"


def read(text: str, start: int) -> tuple[list[FilePatch], int]:
    file, position = None, start
    if text.startswith("diff --git ", start):
        file, position = git.read_header(text, start)
        if text.startswith("Binary files ", position):
            file.unsupported, position = git.NO_CONTENT, line_end(text, position)
    elif text.startswith("==== ", start):
        return _perforce(text, start)
    elif text[start] in "*0123456789":
        return _older(text, start)
    elif not text.startswith(("--- ", "+++ ", "@@"), start):
        return _unsupported(text, start)
    names, position = _names(text, position)
    hunks, end = irregular.read_hunks(text, position)
    if names and not hunks and text.startswith(("-", "+", " "), end):
        if not re.compile(_NAMES).match(text, end):
            hunk, end = irregular.read_hunk(text, "@@", end)
            hunks = [hunk]
    if file is None:
        file = _named(*names, hunks) if names else FilePatch(None, None, hunks)
    elif names and not file.move:
        _rename(file, _named(*names, hunks))
    if file.creates and len(hunks) == 1 and set(hunks[0].old) == {"\n"}:
        hunks = [Hunk.block("", hunks[0].new)]  # its blank lines lost their plus
    if file.creates and any(hunk.lead.strip() or hunk.trail.strip() for hunk in hunks):
        raise unreadable("each line of a new file must start with '+'", text, position)
    file.hunks = [hunk for hunk in hunks if hunk.old or hunk.new]
    file.repairs = ("empty-hunk",) * (len(file.hunks) < len(hunks))
    hunks = file.hunks
    if file.repairs and not (hunks or file.path) and text[end:].strip():
        return [], end  # a lone `@@` in the prose
    if not hunks and re.compile(r"\s*Property changes on: ").match(text, end):
        return [], end  # those are refused under their own line
    if not hunks and not _means_something(file, text, end):
        code = None if text[end:].strip() else "cut-off"
        raise unreadable("this file header has no hunk after it", text, start, code)
    return [file], max(end, line_end(text, start))


def _names(text: str, position: int) -> tuple[tuple[str, str] | None, int]:
    """The old and the new name with what follows them, and where their lines end."""
    if both := re.compile(_NAMES).match(text, position):
        return (both[1], both[2]), both.end()
    if not re.compile(ONE_NAME).match(text, position):
        return None, position
    end = line_end(text, position)
    name = text[position + 4 : end - 1]
    if name.startswith(("a/", "b/")):
        return ("a" + name[1:], "b" + name[1:]), end
    return (name, name), end


def _named(old_field: str, new_field: str, hunks: list[Hunk]) -> FilePatch:
    old, new = header_name(old_field), header_name(new_field)
    if old is None or new is None:
        old, new = _unless_dated(old_field, new_field, hunks)
    if old != "a/dev/null" or new != "b/dev/null":  # models give it a prefix too
        old, new = (None if old == "a/dev/null" else old), (None if new == "b/dev/null" else new)
    file = FilePatch(old, new, hunks)
    file.has_exact_names = new_field[:1] == '"' and re.search(r"\\[\\\"0-3]", new_field) is not None
    if old is None or new is None:
        file.creates, file.deletes = new is not None, old is not None
        file.absent_path = header_name(new_field if old else old_field, heeds_date=False)
    return file


def _unless_dated(old_field: str, new_field: str, hunks: list[Hunk]) -> list[str | None]:
    """A date at the epoch says that there is no file only if the hunks agree."""
    starts = [hunk.ranges()[::2] if hunk.address.header else (0, 0) for hunk in hunks]
    has_new = any(hunk.new for hunk in hunks) or any(new > 1 for _, new in starts)
    has_old = any(hunk.old for hunk in hunks) or any(old for old, _ in starts)
    if has_new and header_name(new_field) is None:  # as in a tree whose files all have that date
        has_old = has_old or header_name(new_field, heeds_date=False) is not None
    return [header_name(old_field, not has_old), header_name(new_field, not has_new)]


def _rename(file: FilePatch, named: FilePatch) -> None:
    """The `---` and `+++` lines outrank git's own, on which only one side may have prefixes."""
    gits = {file.old_path, file.new_path}
    if not gits & ({named.old_path, named.new_path} - {None}):
        file.is_from_git = False
        is_bare = {f"a/{named.old_path}", f"b/{named.new_path}"} & gits
        file.prefix_depth = 0 if is_bare else file.prefix_depth or None
    if named.path:
        file.old_path = None if file.creates else named.old_path
        file.new_path = None if file.deletes else named.new_path
        file.creates, file.deletes = file.old_path is None, file.new_path is None


def _means_something(file: FilePatch, text: str, end: int) -> bool:
    if re.compile(r"\s*@@").match(text, end):
        return True
    is_whole_file = file.creates or file.deletes or file.move or file.binary
    return bool(is_whole_file or file.unsupported) or file.old_mode != file.new_mode


def _older(text: str, start: int) -> tuple[list[FilePatch], int]:
    from . import older

    names, hunks, end = older.read_entry(text, start, "context" if text[start] == "*" else "normal")
    return [_named(names[1], names[2], hunks) if names else FilePatch(None, None, hunks)], end


def _perforce(text: str, start: int) -> tuple[list[FilePatch], int]:
    """`==== //depot/a.c#7 (text) ====`, or `==== //depot/a.c#7 - local/a.c ====`."""
    end = line_end(text, start)
    depot, _, rest = text[start + len("==== ") : end].partition("#")
    local = re.fullmatch(r"\w+ - ([^/\\:]*?|[^/\\][^:\\]*?)(?: \(\S+\))? ====.*\n?", rest)
    file = FilePatch(local[1] if local else depot, local[1] if local else depot, [])
    file.prefix_depth, file.is_in_depot = 0, not local
    body = re.compile(rf"\n*(?=@@|{NORMAL_DIFF}|{CONTEXT_DIFF})").match(text, end)
    if body is None:
        file.unsupported = "this Perforce header has no diff after it; make one with `p4 diff -du`"
        return [file], end
    (entry,), end = read(text, body.end())
    file.hunks = entry.hunks
    return [file], end


def _unsupported(text: str, start: int) -> tuple[list[FilePatch], int]:
    end = line_end(text, start)
    line, why = text[start:end].rstrip("\n"), git.NO_CONTENT
    if line.startswith("diff "):
        name, why = line.split(" ", 2)[2], "combined diffs (of a merge) are not supported"
        end = text.find("\ndiff ", start) + 1 or len(text)
    elif line.startswith("Submodule "):
        name = re.sub(r"^Submodule | [0-9a-f]+\.{2,3}[0-9a-f]+.*", "", line)
        why = git.NO_SUBMODULES
    elif line.startswith("Property"):
        name, why = line.partition(": ")[2], "svn property changes are not supported"
        why += "; make the diff with `svn diff --ignore-properties`"
        end = text.find("\nIndex: ", start) + 1 or len(text)
    elif line.startswith("Cannot"):
        index = text.rfind("Index: ", max(start - 5000, 0), start)
        name = text[index + 7 : line_end(text, index)].strip() if index >= 0 else ""
    else:
        name = re.sub(r"^Binary files? | (?:differ|has changed)$", "", line)
        name = name.removesuffix(" and /dev/null").rpartition(" and ")[2]
    file = FilePatch(name, name, [])
    file.unsupported = why
    return [file], end
