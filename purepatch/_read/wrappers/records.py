"""A call or an API's record, once it has been read from JSON or from tags into plain values."""

from __future__ import annotations

import posixpath
import re

from ..._errors import PatchError
from ..._text import clipped, compiled
from ..arguments import Call, changes, only_reads, plain, refuse_other_tool, role_of, writes
from ..calls import entries_of
from ..marks import find_edit, format_at, loaded
from ..reply import Reply

MOST_FAILURES = 100  # of attempts to read a call, since each may cost a pass over the text
# Where a record has a call's arguments, and where it has what a model wrote.
_HOLDERS = ("arguments", "input", "parameters", "args", "params", "actioninput", "toolinput")
_PREDICTIONS = ("modelpatch", "fulloutput")
_MESSAGES = ("content", "text", "output", "response", "answer", *_PREDICTIONS)
# A model's reasoning, and what a tool answered.
_NO_EDITS = ("thinking", "thought", "reasoning", "toolresult")
_WRAPPED = r"\A\s*(?:\[\s*)?\{\s*\"|<write_to_file>|<<-? ?['\"]?[A-Z]|(?m:^>{5,} REPLACE)"
_SEVERAL = (
    "this JSON holds several answers, which are not one change; send one, "
    "or use `purepatch --batch` for a file of predictions"
)


def read(reply: Reply, value: object, tool: str, is_arguments: bool, start: int, end: int) -> None:
    """Takes the text from `start` to `end`, which spells `value`, and adds the edits in it."""
    reply.take(start, end)
    try:
        _read_value(reply, value, Call({}, tool, reply.path), "input" * is_arguments, start)
    except RecursionError:
        raise reply.error("this JSON is nested too deeply", start, "too-large") from None
    except PatchError as error:
        raise reply.blamed(error, start) from None


def refuse_call(reply: Reply, name: str, at: int) -> None:
    why = (
        f"this call ({clipped(name, 60)}) looks like an edit, but holds no edit in a known format; "
        "send a str_replace, a diff or the whole file, and make any other change apart"
    )
    reply.refuse(why, at, "unknown-call")


def holds_edit(text: str) -> bool:
    return bool(compiled(_WRAPPED).search(text) or find_edit(text))


def wraps_edit(call: Call) -> bool:
    """Whether its `content` is an edit, and not a file."""
    content = call.get("content")
    if not isinstance(content, str) or call.command or call.key("content") == "file_text":
        return False
    is_patch = (call.path or "").endswith((".diff", ".patch"))
    return not (is_patch or writes(call.tool)) and format_at(content.lstrip("\n"), 0) is not None


def _read_value(reply: Reply, value: object, around: Call, key: str, at: int) -> bool:
    """Whether it is a text, or a list of texts, that holds an edit."""
    if isinstance(value, dict):
        tool = around.tool or around.command * (key in _HOLDERS)
        _read_object(reply, Call(value, tool, around.path), key in _HOLDERS or "tool" in value, at)
    elif isinstance(value, list):
        if key == "choices" and len(value) > 1:
            raise PatchError(_SEVERAL, code="unsupported")
        holding = [_read_value(reply, each, around, key, at) for each in value]
        return any(holding)
    elif isinstance(value, str) and holds_edit(value):
        count, is_json = reply.count, value.lstrip()[0] in "[{"
        # The record of a message closes even when a token limit has cut its text short.
        is_message = "role" in around.arguments or "text" in around.command or key in _PREDICTIONS
        facts = {"keeps_lines": False, "is_closed": not is_message, "tool": around.tool * is_json}
        reply.read_call(value, at, around.path, reply.folder, **facts)
        return reply.count > count and not is_json
    return False


def _read_object(reply: Reply, call: Call, is_arguments: bool, at: int) -> None:
    if not _is_the_answer(reply, call) or (not wraps_edit(call) and _add_edits(reply, call, at)):
        return
    count, before = len(reply.entries) + reply.count, reply.folder
    if folder := call.get("folder"):
        folder = posixpath.normpath(posixpath.join(before, str(folder)))
        reply.folder = "" if folder == "." else folder
    fields = {key: plain(key) for key in call.arguments if not plain(key).startswith(_NO_EDITS)}
    holders = [
        key for key in fields if _read_value(reply, call.arguments[key], call, fields[key], at)
    ]
    reply.folder, has_edit = before, len(reply.entries) + reply.count > count
    if holders:
        _check_holders(call, holders, is_arguments)
    elif has_edit:  # deeper in, as a record's are. Its own fields matter only if it is a call
        is_call = is_arguments and call.key("path")
        own = [key for key in fields if not isinstance(call.arguments[key], (dict, list))]
        own = [key for key in own if is_call or role_of(key) == "dry_run"]
        Call({key: call.arguments[key] for key in own}).refuse_others("path", "folder", "command")
    is_unread = not has_edit and _names_a_file(call, is_arguments)
    is_unread = is_unread or any(_is_an_order(key, call.arguments[key]) for key in fields)
    if is_unread and not only_reads(f"{call.command} {call.tool}"):
        refuse_call(reply, call.tool or ", ".join(fields), at)
    elif is_arguments and not has_edit and isinstance(command := call.get("patch"), str):
        loaded("strays").note_moves(reply, command, at, True)


def _is_the_answer(reply: Reply, call: Call) -> bool:
    """Whether the model wrote it, and not as a draft. Raises if it is not one whole answer."""
    get = call.arguments.get
    if plain(str(get("type"))).startswith(_NO_EDITS) or get("thought") is True:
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
        entries = entries_of(call)
    except PatchError as error:
        reply.first_format = reply.first_format or "str-replace"
        raise reply.blamed(PatchError(error.reason, code=error.code), at) from None
    before, reply.path = reply.path, None  # the entries have theirs
    for entry in entries:
        reply.prose = [] if call.path else reply.prose
        reply.add(entry, at)
    reply.path, reply.is_new_step = before, reply.is_new_step or not call.key("old")
    return bool(entries)


def _check_holders(call: Call, keys: list[str], is_arguments: bool) -> None:
    """The texts under these keys held edits. A message may have other fields; a call may not."""
    if len(keys) > 1:
        raise PatchError(_SEVERAL, code="unsupported")
    key = plain(keys[0])
    if key in _MESSAGES and not (is_arguments or call.key("path") or call.key("dry_run")):
        return
    refuse_other_tool(f"{call.tool} {call.command}".strip())
    if key not in _HOLDERS or call.key("path") or not call.key("tool"):
        others = dict(call.arguments)
        is_known = key in (*_MESSAGES, *_HOLDERS) or re.search(
            "diff|patch|edit|change|code|command|cmd", key
        )
        if is_known or not is_arguments:
            del others[keys[0]]
        Call(others).refuse_others("path", "folder", "command")


def _names_a_file(call: Call, is_arguments: bool) -> bool:
    """A tool's arguments may do so in any text. Other data does only under a key for a path."""
    if call.key("path") and call.key("command") not in ("", "type", "mode"):
        return True
    for key, value in call.arguments.items():
        is_path = role_of(key) == "path" or plain(key).endswith("path")
        if is_path and is_arguments and value:
            return True
        if is_path or (is_arguments and role_of(key) != "remark"):
            for text in _texts(value):
                if loaded("names").files_in(text[:2000]) or (
                    is_path and re.search(r"\w\.\w+\Z", text)
                ):
                    return True
    return False


def _is_an_order(key: str, value: object) -> bool:
    """Whether a field is itself a call, as in `"delete": ["old.txt"]`."""
    names = [text for text in _texts(value) if text and not re.search(r"\s", text)]
    if not (names and changes(key)):
        return False
    return isinstance(value, list) or bool(loaded("names").files_in(names[0][:2000]))


def _texts(value: object) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
