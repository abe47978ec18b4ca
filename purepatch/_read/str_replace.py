"""Reads str_replace calls: one, or an `edits` array, in the vendors' spellings."""

from __future__ import annotations

from .._errors import PatchError
from .._hunk import ONWARD, Hunk
from .._model import FilePatch
from .call import Call

_OLD, _NEW = ([f"{side}_{noun}" for noun in ("str", "string", "text")] for side in ("old", "new"))
# Data that is no edit has these keys too, so they count only in pairs and beside a path.
_PAIRS = (("old", "new"), ("search", "replace"))
ARGUMENTS = (*_OLD, *_NEW, *_PAIRS[0], *_PAIRS[1], "insert_text")

_KEY = r"(?i:{}_?(?:str|string|text))"
_NOT_JSON = "this call is in a notation that is not supported; send its arguments as JSON"
STRAYS = {
    r"(?:[{,]|^)\s*\\*[\"']" + _KEY.format("(?:old|new)") + r"\\*[\"']\s*:": (
        "this call is not valid JSON, or is cut off; send it whole, with its strings escaped"
    ),
    r"(?<![`\w])\w+\(\s*(?:command=\S+\s*)?(?:file_)?path=[\"'].{1,300}?,\s*"
    + _KEY.format("old")
    + "=": _NOT_JSON,
    r"^[ \t-]*(?:file_)?path: *\S+\.\w+\S?\n[ \t]*" + _KEY.format("old") + ":": _NOT_JSON,
    "<arg_key>" + _KEY.format("old"): _NOT_JSON,
    r"</search>\s*<replace>": "these tags name no file; put them in one element with its <path>",
}


def read_call(call: Call) -> list[FilePatch]:
    if call.command == "undo_edit":
        raise PatchError("undo_edit is not supported; send the edit that undoes it")
    if call.command in ("view", "create"):
        return []
    if call.command == "insert":
        return [_insertion(call)]
    edits, own = _edits(call), _entry(call)
    if edits is None:
        return [own] if own else []
    files = [own] if own and own.hunks[0].old else []
    for number, edit in enumerate(edits, 1):
        try:
            file = _entry(edit)
        except PatchError as error:
            raise PatchError(f"edit {number}: {error.reason}") from None
        if file is None:
            raise PatchError(f"edit {number} is not a str_replace: it needs old_str and new_str")
        files.append(file)
    return files


def _edits(call: Call) -> list[Call] | None:
    edits = call.arguments.get("edits")
    if isinstance(edits, str) and edits.strip():
        import json

        try:
            edits = json.loads(edits, strict=False)
        except (ValueError, RecursionError):
            raise PatchError("edits is a string that is not valid JSON; send an array") from None
    if not isinstance(edits, (list, dict)):
        return None
    shared = {"replace_all": call.arguments.get("replaceall")}
    calls = [
        Call(shared | edit if isinstance(edit, dict) else {}, call.tool, call.path)
        for edit in (edits if isinstance(edits, list) else [edits])
    ]
    is_ours = call.path or any(each.text(_OLD) is not None for each in calls)
    return calls if is_ours else None


def _entry(call: Call) -> FilePatch | None:
    old, new = call.text(_OLD), call.text(_NEW)
    if old is None and new is None:
        for pair in _PAIRS:
            if call.path and all(isinstance(call.arguments.get(key), str) for key in pair):
                old, new = (call.text([key]) for key in pair)
    if not (old or new):
        return None
    if old is None:
        raise PatchError("the call has the new text but not the old; give old_str too")
    if new is None:
        if call.command != "str_replace":  # the one tool whose new text is optional
            raise PatchError('the call has no new text; give new_str, which is "" to delete')
        new = ""
    if not old:
        file = FilePatch(None, call.path, [Hunk.block("", new)])
        file.creates = True
        return file
    replace_all = call.flag("replace_all") or call.flag("all")
    return FilePatch(call.path, call.path, [Hunk.literal(old, new, replace_all)])


def _insertion(call: Call) -> FilePatch:
    line = str(call.arguments.get("insertline")).strip()
    text = call.text(["insert_text"]) or call.text(_NEW)
    if not (text and line.isascii() and line.isdigit() and len(line) < 19):
        raise PatchError("insert needs insert_text, and an insert_line of 0 or more")
    added = text if text[-1] == "\n" else text + "\n"
    return FilePatch(call.path, call.path, [Hunk("", "", added, "", ONWARD.but(line=int(line)))])
