"""Tool calls as JSON, and JSON strings that hold an edit."""

from __future__ import annotations

import json
import posixpath
import re

from ..._errors import PatchError
from ..._text import clipped, compiled
from ..arguments import Call, only_reads, plain, refuse_other_tool, role_of, writes
from ..calls import entries_of
from ..marks import find_edit, format_at, loaded
from ..reply import Reply

_OPENING = r"\s*((?:\[\s*)?\{\s*\"[^\"\n]{1,80}\"\s*:|(?:\[\s*)?\"(?=.*\\[n\"]))"
_OF_A_CALL = r"\"(?i:(?:file_?)?path|command|input|arguments|patch|diff|name)\"\s*:"
# Some models put the tool's name before the JSON, with special tokens between.
_TOOL_BEFORE = r"([A-Za-z]+_\w+)(?::\d+)? ?(?:<\|[^<>]*>|\[ARGS\]|json)*\Z"
# Where an API's record has a call's arguments, and where it has what a model wrote.
_HOLDERS = ("arguments", "input", "parameters", "args", "params", "actioninput", "toolinput")
_PREDICTIONS = ("modelpatch", "fulloutput")
_MESSAGES = ("content", "text", "output", "response", "answer", *_PREDICTIONS)
# A model's reasoning, and what a tool answered.
_NO_EDITS = ("thinking", "thought", "reasoning", "toolresult")
_MOST_FAILURES = 100  # each costs a pass over the text
_SEVERAL = (
    "this JSON holds several answers, which are not one change; send one, "
    "or use `purepatch --batch` for a file of predictions"
)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    value = dict(pairs)
    if len(value) < len(pairs) and any(role_of(key) in ("old", "new", "path") for key in value):
        raise PatchError("this call has the same key twice; send several edits as an array")
    return value


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_object)


def read(reply: Reply, start: int) -> int:
    page, text, fence = reply.page, reply.page.text, reply.page.fence
    if not (found := compiled(_OPENING).match(text, start)):
        return 0
    start, failures = found.start(1), page.notes.get("json failures", 0)
    if (fence and fence.is_code and start != fence.end) or failures > _MOST_FAILURES:
        return found.end()
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        page.notes["json failures"] = failures + 1
        stop = getattr(error, "pos", start)
        runs_out = "Unterminated" in str(error) or stop >= len(text.rstrip())
        if runs_out and not (fence and text.find(fence.marks, start) >= 0):
            if compiled(_OF_A_CALL).search(text, start) or (reply.count and text[start] != '"'):
                why = "this call is cut off: its JSON never ends; send it whole"
                raise reply.error(why, start, "cut-off") from None
        # What it ran over stays prose, where the keys of a call are refused.
        line_break = text.find("\n", start, stop)
        is_call = compiled(_OF_A_CALL).search(text, start, stop)
        return max(found.end(), stop if is_call or line_break < 0 else line_break)
    except PatchError as error:
        raise reply.blamed(error, start) from None
    named = start and compiled(_TOOL_BEFORE).search(text, max(start - 200, 0), start)
    elements = page.notes.get("elements")
    tool = named[1] if named else elements[-1].tool if elements else page.tool
    if isinstance(value, dict) and "content" in value and not (tool or start or text[end:].strip()):
        call = Call(value)  # a reply that is nothing but a path and its content is no quotation
        tool = "write" if call.path and not _wraps_edit(call) else ""
    reply.take(start, end)
    try:
        _read_value(reply, value, Call({}, tool, reply.path), "input" if tool else "", start)
    except RecursionError:
        raise reply.error("this JSON is nested too deeply", start, "too-large") from None
    except PatchError as error:
        raise (error if hasattr(error, "line") else reply.blamed(error, start)) from None
    return end


def add_call(reply: Reply, call: Call, at: int) -> bool:
    """Whether the call's arguments spell out an edit, which is then added."""
    try:
        entries = entries_of(call)
    except PatchError as error:
        reply.first_format = reply.first_format or "str-replace"
        raise reply.blamed(error, at) from None
    before = reply.path
    reply.path = None  # the entries have theirs
    for entry in entries:
        reply.prose = reply.prose if not call.path else []
        reply.add(entry, at)
    reply.path, reply.is_new_step = before, reply.is_new_step or call.key("old") == ""
    return bool(entries)


def refuse_call(reply: Reply, name: str, at: int) -> None:
    why = (
        f"this call ({clipped(name, 60)}) looks like an edit, but holds no edit in a known format; "
        "send a str_replace, a diff or the whole file, and make any other change apart"
    )
    reply.stray = reply.stray or reply.error(why, at, "unknown-call")


def _read_value(reply: Reply, value: object, around: Call, key: str, at: int) -> bool:
    """Whether it is a text, or a list of texts, that holds an edit."""
    if isinstance(value, dict):
        if key in _HOLDERS and not around.tool:
            around = Call({}, around.command, around.path)
        _read_object(reply, value, around, key in _HOLDERS or "tool" in value, at)
    elif isinstance(value, list):
        if key == "choices" and len(value) > 1:
            raise PatchError(_SEVERAL, code="unsupported")
        holding = [_read_value(reply, each, around, key, at) for each in value]
        return any(holding)
    elif isinstance(value, str) and _holds_edit(value):
        count = reply.count
        # The record of a message closes even when a token limit has cut its text short.
        is_message = "role" in around.arguments or "text" in around.command or key in _PREDICTIONS
        facts = {"keeps_lines": False, "is_closed": not is_message}
        is_json = value.lstrip()[0] in "[{"
        reply.read_call(value, at, around.path, reply.folder, tool=around.tool * is_json, **facts)
        return reply.count > count and not is_json
    return False


def _holds_edit(text: str) -> bool:
    wrapper = r"\A\s*(?:\[\s*)?\{\s*\"|<write_to_file>|<<-? ?['\"]?[A-Z]|(?m:^>{5,} REPLACE)"
    return bool(compiled(wrapper).search(text) or find_edit(text))


def _read_object(
    reply: Reply, value: dict[str, object], around: Call, is_arguments: bool, at: int
) -> None:
    call = Call(value, around.tool, around.path)
    if plain(str(value.get("type"))).startswith(_NO_EDITS) or value.get("thought") is True:
        return
    if value.get("role") in ("system", "developer", "user", "tool"):  # the model did not write it
        return
    if value.get("finish_reason") == "length" or value.get("stop_reason") == "max_tokens":
        raise PatchError("the record says that a token limit cut the reply off", code="cut-off")
    if "model_patch" in value or "instance_id" in value:
        if "prediction" in reply.page.notes:
            raise PatchError(_SEVERAL, code="unsupported")
        reply.page.notes["prediction"] = True
    if not _wraps_edit(call) and add_call(reply, call, at):
        return
    count, before = len(reply.entries) + reply.count, reply.folder
    if folder := call.get("folder"):
        folder = posixpath.normpath(posixpath.join(before, str(folder)))
        reply.folder = "" if folder == "." else folder
    holders = [
        key
        for key, each in value.items()
        if not plain(key).startswith(_NO_EDITS) and _read_value(reply, each, call, plain(key), at)
    ]
    reply.folder = before
    if holders:
        _check_holders(call, holders, is_arguments)
    elif len(reply.entries) + reply.count > count:
        if dry_run := call.key("dry_run"):
            Call({dry_run: call.get("dry_run")}).refuse_others()
    elif _names_a_file(call, is_arguments) and not only_reads(f"{call.command} {call.tool}"):
        refuse_call(reply, call.tool or ", ".join(value), at)
    elif is_arguments and isinstance(command := call.get("patch"), str):
        loaded("strays").note_moves(reply, command, at, True)


def _check_holders(call: Call, keys: list[str], is_arguments: bool) -> None:
    """The texts under these keys held edits. A message may have other fields; a call may not."""
    if len(keys) > 1:
        raise PatchError(_SEVERAL, code="unsupported")
    key = plain(keys[0])
    if key in _MESSAGES and not (is_arguments or call.key("path") or call.key("dry_run")):
        return
    refuse_other_tool(call.tool)
    if key not in _HOLDERS or call.key("path") or not call.key("tool"):
        is_known = key in (*_MESSAGES, *_HOLDERS, "command", "edits") or role_of(key) == "patch"
        others = dict(call.arguments)
        if is_known or not is_arguments or "diff" in key or "patch" in key:
            del others[keys[0]]
        Call(others).refuse_others("path", "folder", "command")


def _wraps_edit(call: Call) -> bool:
    """Whether its `content` is an edit, and not a file."""
    content = call.get("content")
    if not isinstance(content, str) or call.command or call.key("content") == "file_text":
        return False
    is_patch = (call.path or "").endswith((".diff", ".patch"))
    return not (is_patch or writes(call.tool)) and format_at(content.lstrip("\n"), 0) is not None


def _names_a_file(call: Call, is_arguments: bool) -> bool:
    """A tool's arguments may do so in any text. Other data does only under a key for a path."""
    if call.key("path") and call.key("command") not in ("", "type", "mode"):
        return True
    files_in = loaded("names").files_in
    for key, value in call.arguments.items():
        is_path = role_of(key) == "path" or plain(key).endswith("path")
        if is_path and is_arguments and value:
            return True
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and (is_path or (is_arguments and role_of(key) != "remark")):
                if files_in(text[:2000]) or (is_path and re.search(r"\w\.\w+\Z", text)):
                    return True
    return False
