"""Takes the edits out of a call or an API's record, once JSON or tags have become plain values."""

from __future__ import annotations

import posixpath
import re

from ..._errors import PatchError
from ..._text import compiled
from ..arguments import HOLDERS, Call, plain, refuse_other_tool, role_of, writes
from ..calls import entries_of
from ..marks import find_edit, format_at
from ..reply import Reply
from . import unread

# The keys under which a record has what a model wrote.
_PREDICTIONS = ("modelpatch", "fulloutput")
_MESSAGES = ("content", "text", "output", "response", "answer", *_PREDICTIONS)
# A model's reasoning, and what a tool answered.
_NO_EDITS = ("thinking", "thought", "reasoning", "toolresult")
# More JSON, a tag call, a heredoc, or a block whose first marker is not at the start of a line.
_WRAPPED = r"\A\s*(?:\[\s*)?\{\s*\"|<write_to_file>|<<-? ?['\"]?[A-Z]|(?m:^>{5,} REPLACE)"
_FOR_EDITS = "diff|patch|edit|change|code|command|cmd"
_SEVERAL = (
    "this JSON holds several answers, which are not one change; send one, "
    "or use `purepatch --batch` for a file of predictions"
)


def read(reply: Reply, value: object, tool: str, is_call: bool, start: int, end: int) -> None:
    """Accounts for the text from `start` to `end`, which spells `value`, and adds its edits."""
    reply.account_for(start, end)
    count, around = reply.edit_count, Call({}, tool, reply.path)
    try:
        rest = _read_value(reply, value, "input" if is_call else "", around, start)
        if rest:
            is_apart = not reply.page.fence and reply.page.sets_apart(start, end)
            is_quoted = reply.edit_count == count and not is_apart
            unread.look_at(reply, rest, start, tool, is_call, is_quoted)
    except RecursionError:
        raise reply.error("this JSON is nested too deeply", start, "too-large") from None
    except PatchError as error:
        raise reply.as_parse_error(error, start) from None


def holds_edit(text: str) -> bool:
    return bool(compiled(_WRAPPED).search(text) or find_edit(text))


def content_is_an_edit(call: Call) -> bool:
    """Whether its `content` is an edit to make, and not the text of a file."""
    content = call.get("content")
    if not isinstance(content, str) or call.command or call.key("content") == "file_text":
        return False
    is_patch = (call.path or "").endswith((".diff", ".patch"))
    return not (is_patch or writes(call.tool)) and format_at(content.lstrip("\n"), 0) is not None


def _read_value(reply: Reply, value: object, key: str, around: Call, at: int) -> object:
    """Adds the edits in the value that is under `key` in `around`, and returns what is left."""
    tool = around.tool or (around.command if key in HOLDERS else "")
    if isinstance(value, dict):
        is_call = key in HOLDERS or "tool" in value
        return _read_object(reply, Call(value, tool, around.path), is_call, at)
    if isinstance(value, list):
        if key == "choices" and len(value) > 1:
            raise PatchError(_SEVERAL, code="unsupported")
        return [_read_value(reply, each, key, around, at) for each in value]
    # A model's message is prose, and its string closes even if a token limit has cut it.
    is_message = "role" in around.arguments or "text" in around.command or key in _PREDICTIONS
    if not (isinstance(value, str) and holds_edit(value)):
        return None if is_message and key in _MESSAGES else value
    progress, is_json = reply.progress(), _is_json(value)
    facts = {"keeps_lines": False, "is_closed": not is_message, "tool": tool if is_json else ""}
    reply.read_call(value, at, around.path, reply.folder, **facts)
    return None if is_json or reply.progress() > progress else value


def _read_object(reply: Reply, call: Call, is_call: bool, at: int) -> object:
    if not _is_the_answer(reply, call) or _add_edits(reply, call, at):
        return None
    progress, outer_folder = reply.progress(), reply.folder
    if folder := call.get("folder"):
        folder = posixpath.normpath(posixpath.join(outer_folder, str(folder)))
        reply.folder = "" if folder == "." else folder
    rest: dict[str, object] = {}
    edit_keys = []  # under which an edit lay, however deep
    for key, value in call.arguments.items():
        count = reply.edit_count
        if not plain(key).startswith(_NO_EDITS):
            rest[key] = _read_value(reply, value, plain(key), call, at)
        if reply.edit_count > count:
            edit_keys.append(key)
    reply.folder = outer_folder
    if reply.progress() == progress:
        if is_call and isinstance(command := call.get("patch"), str):
            reply.note_changes_of_directory(command, at, True)
        return rest
    _check_other_arguments(call, edit_keys, is_call)
    return {key: value for key, value in rest.items() if role_of(key) not in ("path", "folder")}


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("[", "{"))


def _is_the_answer(reply: Reply, call: Call) -> bool:
    """Whether the model wrote it, and not as a draft. Raises if it is not one whole answer."""
    get = call.arguments.get
    if (get("type") and plain(str(get("type"))).startswith(_NO_EDITS)) or get("thought") is True:
        return False
    if get("role") in ("system", "developer", "user", "tool"):
        return False
    if get("finish_reason") == "length" or get("stop_reason") == "max_tokens":
        raise PatchError("the record says that a token limit cut the reply off", code="cut-off")
    if "model_patch" in call.arguments or "instance_id" in call.arguments:
        if reply.page.notes.setdefault("prediction", call) is not call:
            raise PatchError(_SEVERAL, code="unsupported")
    return True


def _add_edits(reply: Reply, call: Call, at: int) -> bool:
    """Whether the call's arguments spell out an edit, which is then added."""
    try:
        entries = [] if content_is_an_edit(call) else entries_of(call)
    except PatchError as error:
        reply.first_format = reply.first_format or "str-replace"
        raise PatchError(error.reason, code=error.code) from None  # its line is not the reply's
    outer_path, reply.path = reply.path, None  # the entries have theirs
    for entry in entries:
        reply.prose = [] if call.path else reply.prose
        reply.add(entry, at)
    reply.path, reply.is_new_step = outer_path, reply.is_new_step or not call.key("old")
    return bool(entries)


def _check_other_arguments(call: Call, edit_keys: list[str], is_call: bool) -> None:
    """Beside the keys that gave edits, a message or an API's record may have any; a call not."""
    texts = [k for k in edit_keys if not all(map(_is_json, unread.texts_in(call.arguments[k])))]
    if len(texts) > 1:
        raise PatchError(_SEVERAL, code="unsupported")
    key = plain(texts[0]) if texts else ""
    is_record = (key in HOLDERS and call.key("tool")) or (key in _MESSAGES and not is_call)
    if call.key("path") or call.key("dry_run") or (key and not is_record):
        if is_call and key and not (key in _MESSAGES + HOLDERS or re.search(_FOR_EDITS, key)):
            edit_keys = []  # that argument, too, is unknown
        others = {k: value for k, value in call.arguments.items() if k not in edit_keys}
        Call(others, call.tool).refuse_unless_it_only_edits()
    elif key in HOLDERS:
        refuse_other_tool(call.tool)
