"""Reads the calls whose arguments spell out an edit: str_replace, insert, write, and V4A's."""

from __future__ import annotations

import re

from .._errors import PatchError, unreadable
from .._hunk import ONWARD, Hunk
from .._model import FilePatch
from .arguments import Call, refuse_other_tool, words_of, writes
from .doubts import NAMED, SURE, Doubt, Entry, creation, guess_of, whole_file

_ANY = ("path", "folder", "command")
_REPLACING = ("old", "new", "replace_all", "count")
# With a `command`, the text editor passes over its other commands' arguments. GPT fills them in.
_TEXT_EDITOR = ("old", "new", "replace_all", "content", "insert_line", "insert_text", "view_range")
_KEYS_OF_DATA = {"", "old", "new", "search", "replace"}  # they make an edit only beside a path
_OPERATIONS = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}
_WHOLE_PATCH = r"\s*(?:\*\*\* Begin|diff |--- .*\n\+\+\+ )"
# Of V4A, as "*** Update File: b.py", or of a unified diff.
_HEADER = r"(?m)^\*\*\* (?!End of File)|\A[ \t]*\*\*\* Move to:|^--- .*\n\+\+\+ .*\n@@"
ONE_FILE = "a diff holds only the changed lines of its own file; send one operation for each file"


def entries_of(call: Call, honoured: tuple[str, ...] = ()) -> list[Entry]:
    """Nothing if the call is none of these. `honoured` are the roles that the caller sees to."""
    entries, roles = _read(call)
    if entries:
        if call.command in ("str_replace", "create", "insert") and call.key("command") == "command":
            roles += _TEXT_EDITOR
        call.refuse_others(*_ANY, *roles, *honoured)
    if folder := entries and call.text("folder"):
        for entry in entries:
            guess_of(entry).folder = folder
    return entries


def _read(call: Call) -> tuple[list[Entry], tuple[str, ...]]:
    """The entries, and the roles of the arguments that went into them."""
    command = call.command
    kind = command or call.tool
    if kind == "delete_file" and call.path:
        return [operation(kind, call.path, call.text("move_to"))], ()
    if kind in _OPERATIONS and call.path and call.key("patch"):
        diff, move_to = call.text("patch") or "", call.text("move_to")
        if re.match(_WHOLE_PATCH, diff) and not move_to:  # that is read as a reply
            return [], ()
        return [operation(kind, call.path, move_to, diff)], ("patch", "move_to")
    if command == "insert":
        return [_insertion(call)], ("insert_line", "insert_text", "new")
    if command in ("", "str_replace") and (entries := _replacements(call)):
        refuse_other_tool(call.tool)
        return entries, (*_REPLACING, "edits")
    if writes(command or call.tool) or not (command or call.tool):
        return _whole_file(call), ("content", "overwrite")
    is_an_edit = call.path and (call.key("content") or call.key("old"))
    if is_an_edit and command not in ("", "str_replace", "view"):
        why = f"{call.key('command')} {command!r} is not supported; send a str_replace"
        raise PatchError(why, code="unknown-argument")
    return [], ()


def _replacements(call: Call) -> list[Entry]:
    """Edits of one file that follow one another are the hunks of one entry."""
    entries: list[Entry] = []
    own, edits = _replacement(call, call), _edits(call)
    if own and (own.removed or edits is None):
        _add(entries, own, call.path)
    for number, arguments in enumerate(edits or (), 1):
        edit = Call(arguments if isinstance(arguments, dict) else {}, call.tool, call.path)
        try:
            if not (hunk := _replacement(edit, call)) or edit.command not in ("", "str_replace"):
                raise PatchError("it is not a str_replace, which needs old_str and new_str")
            edit.refuse_others("path", "command", *_REPLACING)
        except PatchError as error:
            raise PatchError(f"edit {number}: {error.reason}", code=error.code) from None
        _add(entries, hunk, edit.path)
    return entries


def _add(entries: list[Entry], hunk: Hunk, path: str | None) -> None:
    if not hunk.removed:
        entries.append(Doubt(creation(path, hunk.added, "str-replace"), never_replaces=True))
    elif entries and isinstance(last := entries[-1], FilePatch) and last.new_path == path:
        last.hunks.append(hunk)
    else:
        entries.append(FilePatch.step(path, path, [hunk], "str-replace"))


def _edits(call: Call) -> list[object] | None:
    if (edits := call.get("edits")) is None:
        return None
    if isinstance(edits, str) and edits.strip():
        import json

        try:
            edits = json.loads(edits, strict=False)
        except (ValueError, RecursionError):
            raise PatchError("edits is a string that is not valid JSON; send an array") from None
    if not isinstance(edits := [edits] if isinstance(edits, dict) else edits, list):
        return None
    is_data = not (call.path or any(isinstance(x, dict) and Call(x).key("old") for x in edits))
    return None if is_data else edits


def _replacement(call: Call, around: Call) -> Hunk | None:
    if {call.key("old"), call.key("new")} <= _KEYS_OF_DATA:
        has_texts = isinstance(call.get("old"), str) and isinstance(call.get("new"), str)
        if not (call.path and has_texts):
            return None
    old, new = call.text("old"), call.text("new")
    if not (old or new):
        return None
    if old is None:
        call.refuse_others(*_ANY, *_REPLACING)  # one of those may be why
        raise PatchError("the call has the new text but not the old; give old_str too")
    if new is None:  # only the text editor's new text is optional
        if call.get("command") != "str_replace" or call.get("content") or call.get("insert_text"):
            raise PatchError('the call has no new text; give new_str, which is "" to delete')
    hunk = Hunk.literal(old, new or "")
    if call.tool == "replace":  # Gemini's. A refusal advises the argument that the tool has
        hunk.all_argument = "allow_multiple"
    for each in (around, call):
        if each.get("replace_all") is not None:
            hunk.replace_all, hunk.all_argument = each.flag("replace_all"), each.key("replace_all")
        if each.get("count") and (count := each.number("count")):
            hunk.replace_all, hunk.all_argument = count > 1, each.key("count")
            hunk.expected = count if count > 1 else None
    return hunk


def _insertion(call: Call) -> FilePatch:
    line, text, by_old_name = call.number("insert_line"), call.text("insert_text"), call.text("new")
    if text and by_old_name and text != by_old_name:
        raise PatchError(f"insert_text and {call.key('new')} differ; give only one of them")
    if line is None or not (text := text or by_old_name):
        raise PatchError("insert needs insert_text, and an insert_line of 0 or more")
    hunk = Hunk("", "", text if text[-1] == "\n" else text + "\n", "", ONWARD.but(line=line))
    return FilePatch.step(call.path, call.path, [hunk], "str-replace")


def _whole_file(call: Call) -> list[Entry]:
    if not isinstance(content := call.get("content"), str):
        return []
    is_sure = bool(call.command or call.tool) or call.key("content") == "file_text"
    if not call.path:
        if call.key("content") == "file_text" or "file" in words_of(call.tool):
            raise PatchError("the call gives a file's content but not its path")
        return []
    entry = whole_file(call.path, content, SURE if is_sure else NAMED)
    entry.never_replaces = bool(call.key("overwrite")) and not call.flag("overwrite")
    return [entry]


def operation(kind: str, path: str, move_to: str | None = None, diff: str = "") -> FilePatch:
    """Of OpenAI's apply_patch tool: `kind` is as "update_file", and `diff` is V4A's bare lines."""
    from . import v4a

    if move_to and kind != "update_file":
        raise PatchError("move_to goes with update_file only")
    if header := re.search(_HEADER, diff):
        raise unreadable(ONE_FILE, diff, header.start())
    file = v4a.section(_OPERATIONS[kind], path, diff, 0, len(diff))
    if move_to and move_to != path:
        file.new_path, file.move = move_to, "rename"
    return file
