"""Reads one file's entry of a diff: its header, in any tool's style, and its hunks."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._hunk import Hunk
from ..._model import NO_PREFIX, FilePatch
from ..._text import compiled, line_end
from ..marks import CONTEXT_DIFF, NORMAL_DIFF, ONE_NAME
from . import damage, git, irregular
from .git import QUOTED, unquoted

_NAMES = r"--- (.*)\n\+\+\+ (.*)\n?"
_CONTEXT_NAMES = r"\*\*\* (.*)\n--- (.*)\n"
# A date or a revision after a name, where no tab sets it apart.
_STAMP = (
    r"(?<!\s)\s+"
    r"(?:\d{4}-\d\d-\d\d \d\d:\d\d|[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ \d\d:\d\d|\(revision ).*"
)
# How `diff -N` marks a side that has no file, in any time zone; and how svn does.
_NO_FILE = (
    r"(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0+)?(?: [-+]\d\d:?\d\d)?"
    r"|(?:Thu Jan +0?1|Wed Dec 31) \d\d:\d\d:00 19(?:69|70)|\((?:nonexistent|revision 0)\)"
)
# A normal diff has no header of its own. CVS writes an index, and `diff -r` echoes its command.
_PREAMBLE = (
    r"(?m)^(?:Index: (.*)\n(?:=+\n(?:(?:RCS file:|retrieving) .*\n)*)?(?:diff .*\n)?"
    rf"|diff (?:(?:-\S+ |'-.*?' )*({QUOTED}|[^-\s]\S*) ({QUOTED}|[^-\s]\S*)|.*)\n)\Z"
)
# What a tool prints in place of a diff, with the file's name as its group, and why it is refused.
_NO_DIFF = {
    r"diff --(?:cc|combined) (.*)(?s:.*?)(?=\ndiff |\Z)": (
        "combined diffs (of a merge) are not supported"
    ),
    r"Submodule (.*) [0-9a-f]+\.{2,3}[0-9a-f]+.*": git.NO_SUBMODULES,
    r"Property changes on: (.*)(?s:.*?)(?=\nIndex: |\Z)": (
        "svn property changes are not supported; make the diff with `svn diff --ignore-properties`"
    ),
    r"Binary files? (?:.*? and (?!/dev/null))?(.*?)(?: and /dev/null)? (?:differ|has changed)": (
        git.NO_CONTENT
    ),
    r"Cannot display: ().*": git.NO_CONTENT,
}


def read(text: str, start: int, is_closed: bool) -> tuple[list[FilePatch], int]:
    """The entry whose first line begins at `start`, if it turns out to be one, and its end."""
    if text.startswith(("diff --git ", "--- ", "+++ ", "@@"), start):
        files, end = _unified(text, start)
        if files and files[0].hunks and not is_closed and compiled(r"\s*\Z").match(text, end):
            damage.refuse_if_cut_off(files[0], text)
        elif files and not (files[0].hunks or files[0].git.binary or files[0].refusal or is_closed):
            damage.refuse_if_header_is_cut_off(text, start, end)
        return files, end
    if text.startswith("==== ", start):
        return _perforce(text, start, is_closed)
    for pattern, why in _NO_DIFF.items():
        if found := compiled(pattern).match(text, start):
            return [FilePatch(found[1], found[1], []).refuse(why)], line_end(text, found.end())
    return _older(text, start)


def _unified(text: str, start: int) -> tuple[list[FilePatch], int]:
    file, position = None, start
    if text.startswith("diff --git ", start):
        file, position = git.read_header(text, start)
        if text.startswith("Binary files ", position):
            return [file.refuse(git.NO_CONTENT)], line_end(text, position)
    names, position = _names(text, position)
    hunks, end = irregular.read_hunks(text, position)
    if names and not hunks and text.startswith(("-", "+", " "), end):  # the `@@` line is missing
        if not compiled(_NAMES).match(text, end):
            hunk, end = irregular.read_hunk(text, "@@", end)
            hunks = [hunk]
    named = _named(*names, hunks) if names else FilePatch(None, None, hunks)
    if file and named.path and not file.move:
        _take_names(file, named)
    file = file or named
    if file.creates and len(hunks) == 1 and set(hunks[0].old) == {"\n"}:
        hunks = [Hunk.block("", hunks[0].new)]  # its blank lines lost their plus
    if file.creates and any((hunk.lead + hunk.trail).strip() for hunk in hunks):
        raise unreadable("each line of a new file must start with '+'", text, position)
    file.hunks = [hunk for hunk in hunks if hunk.old or hunk.new]
    if len(file.hunks) < len(hunks):
        file.repairs = ("empty-hunk",)
    if not (file.hunks or file.changes_the_file() or compiled(r"\s*@@").match(text, end)):
        rest = text[end:].lstrip()
        # A lone `@@` is prose, and properties are refused under their own line.
        if (hunks and rest and not file.path) or rest.startswith("Property changes on: "):
            return [], end
        code = None if rest else "cut-off"
        raise unreadable("this file header has no hunk after it", text, start, code)
    return [file], max(end, line_end(text, start))


def _names(text: str, position: int) -> tuple[tuple[str, str] | None, int]:
    """The old and the new name with what follows them, and where their lines end."""
    if both := compiled(_NAMES).match(text, position):
        return (both[1], both[2]), both.end()
    if not (one := compiled(ONE_NAME).match(text, position)):
        return None, position
    name = one[0][4:-1]
    has_prefix = name.startswith(("a/", "b/"))
    return ("a" + name[1:], "b" + name[1:]) if has_prefix else (name, name), one.end()


def _name_in(field: str) -> tuple[str | None, bool]:
    """The name after `---` or `+++`, and whether the header says that there is no such file."""
    name, _, stamp = field.partition("\t")
    if name[:1] == '"' and (quoted := re.match(QUOTED, field)):
        name, stamp = unquoted(quoted[0]), field[quoted.end() :]
    elif " " in name and not stamp and (found := re.search(_STAMP, name)):
        name, stamp = name[: found.start()].strip(" "), found[0]
    else:
        name = name.strip(" ")
    if name in ("/dev/null", "a/dev/null", "b/dev/null"):  # models give it a prefix too
        return None, True
    return name, bool(stamp and compiled(_NO_FILE).fullmatch(stamp.strip()))


def _named(old_field: str, new_field: str, hunks: list[Hunk]) -> FilePatch:
    (old, lacks_old), (new, lacks_new) = _name_in(old_field), _name_in(new_field)
    if lacks_old or lacks_new:  # a date at the epoch says so only if the hunks agree
        starts = [hunk.ranges()[::2] for hunk in hunks if hunk.address.header]
        has_old = any(hunk.old for hunk in hunks) or any(line for line, _ in starts)
        has_new = any(hunk.new for hunk in hunks) or any(line > 1 for _, line in starts)
        # If the new file has that date too, so may every file of the tree.
        lacks_old = old is None or (lacks_old and not has_old and not (has_new and lacks_new))
        lacks_new = new is None or (lacks_new and not has_new)
    file = FilePatch(None if lacks_old else old, None if lacks_new else new, hunks)
    if re.match(r'".*\\[\\"0-3]', new_field):  # only a tool quotes so
        file.naming = file.naming.but(is_exact=True)
    if lacks_old != lacks_new:
        file.creates, file.deletes = lacks_old, lacks_new
        file.naming = file.naming.but(absent=old if lacks_old else new)
    return file


def _take_names(file: FilePatch, named: FilePatch) -> None:
    """The `---` and `+++` lines outrank git's own, on which only one side may have prefixes."""
    gits = {file.old_path, file.new_path} - {None}
    if not gits & {named.old_path, named.new_path}:
        is_bare = gits & {f"a/{named.old_path}", f"b/{named.new_path}"}
        depth = 0 if is_bare else file.naming.depth or None
        file.is_from_git, file.naming = False, file.naming.but(depth=depth)
    file.old_path = None if file.creates else named.old_path
    file.new_path = None if file.deletes else named.new_path
    file.creates, file.deletes = file.old_path is None, file.new_path is None


def _older(text: str, start: int) -> tuple[list[FilePatch], int]:
    """A context or a normal diff. The second is named only by the lines above it."""
    from . import older

    names: list[str] = []
    above = "\n".join(text[max(start - 20_000, 0) : start].rsplit("\n", 8)[-8:])
    if found := compiled(_CONTEXT_NAMES).match(text, start):
        names, start = [found[1], found[2]], found.end()
    elif found := compiled(_PREAMBLE).search(above):
        if not (names := [name for name in found.groups() if name]):
            raise unreadable("cannot tell which file this names; use `diff -u`", text, start - 1)
    hunks, end = older.read_hunks(text, start)
    return [_named(names[0], names[-1], hunks) if names else FilePatch(None, None, hunks)], end


def _perforce(text: str, start: int, is_closed: bool) -> tuple[list[FilePatch], int]:
    """`==== //depot/a.c#7 (text) ====`, or `==== //depot/a.c#7 - local/a.c ====`."""
    end = line_end(text, start)
    depot, _, rest = text[start + len("==== ") : end].partition("#")
    local = re.fullmatch(r"\w+ - ([^/\\:]*?|[^/\\][^:\\]*?)(?: \(\S+\))? ====.*\n?", rest)
    file = FilePatch(local[1] if local else depot, local[1] if local else depot, [])
    file.naming = NO_PREFIX.but(is_in_depot=not local)
    if body := compiled(rf"\n*(?=@@|{NORMAL_DIFF}|{CONTEXT_DIFF})").match(text, end):
        entries, end = read(text, body.end(), is_closed)
        file.hunks = [hunk for entry in entries for hunk in entry.hunks]
    if not file.hunks:
        file.refuse("this Perforce header has no diff after it; make one with `p4 diff -du`")
    return [file], end
