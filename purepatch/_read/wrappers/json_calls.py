"""Tool calls as JSON, and JSON strings that hold an edit."""

from __future__ import annotations

import posixpath
import re

from ..._errors import PatchError
from .. import table
from ..call import Call, plain
from . import tags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..reply import Reply

OPENING = r"(?:\[\s*)?\{\s*\"[^\"\n]{1,80}\"\s*:|^[ \t]*(?:\[\s*)?\"(?=.*\\[n\"])"

_KEY = r"(?i:(?:old|new)_?(?:str|string|text)|file_text|edits|arguments|operation)\\*\"\s*:"
_OF_A_CALL = r"\"(?i:(?:file_?)?path|command|input|arguments|patch|diff)\"\s*:"
_ESCAPED_EDIT = r"\*\*\* Begin Patch\\+[rn]|SEARCH\\+[rn]|(?:\\n|\")@@[ \\]"
# A model's reasoning, and what a tool answered.
_NO_EDITS = ("thinking", "thought", "thoughts", "reasoning", "reasoningcontent", "toolresult")
_EDITING = r"(?i)edit|write|replace|patch|diff|delete|create|insert|rename|move"
_HOLDERS = {"arguments", "input", "parameters", "args", "params"}
_OF_OTHER_EDITS = (
    *("diff", "patch", "codeedit", "newcontent", "newcode", "replacement", "replacementchunks"),
    *("find replace", "original updated", "original modified"),
)
_MOVED_TO = {"destination", "dest", "dst", "newpath", "newname"}
_MOST_FAILURES = 100  # each costs a pass over the text


def holds_call(text: str, start: int, end: int) -> bool:
    """Whether this part of the text is JSON that may be an edit."""
    if not re.compile(r"\s*[\[{\"]").match(text, start, end):
        return False
    return re.compile(f"{_KEY}|{_ESCAPED_EDIT}").search(text, start, end) is not None


def read(reply: Reply, found: re.Match[str]) -> int:
    import json

    text, notes, fence = found.string, reply.page.notes, reply.fence
    start = found.end() - len(found[0].lstrip())
    is_in_code = fence and fence.language not in fence.OF_DATA and start != fence.end
    if is_in_code or notes.get("json failures", 0) > _MOST_FAILURES:
        return found.end()
    try:
        decoder = json.JSONDecoder(strict=False, object_pairs_hook=_object)
        value, end = decoder.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        notes["json failures"] = notes.get("json failures", 0) + 1
        if _is_cut_off(text, start, error) and not (fence and text.find(fence.marks, start) >= 0):
            raise reply.error("this call is cut off: its JSON never ends", start) from None
        # What it ran over stays prose, where the keys of a call are refused.
        line_break = text.find("\n", start, stop := getattr(error, "pos", start))
        is_cut = re.compile(_KEY).search(text, start, stop)
        return max(found.end(), stop if is_cut or line_break < 0 else line_break)
    except PatchError as error:
        raise reply.error(error.reason, start) from None
    reply.take(start, end)
    call = Call({}, reply.page.elements[-1].tool, tags.path_around(reply) or reply.path)
    if isinstance(value, dict) and end > len(text) - 9 and text.strip() == text[start:end]:
        # A reply that is nothing but a path and its content is no quotation.
        if "content" in value and not (call.tool or _wraps_edit(Call(value))) and Call(value).path:
            call.tool = "write"
    try:
        _read_value(reply, value, call, start)
    except RecursionError:
        raise reply.error("this JSON is nested too deeply", start) from None
    return end


def _is_cut_off(text: str, start: int, error: Exception) -> bool:
    runs_out = "Unterminated" in str(error) or getattr(error, "pos", 0) >= len(text.rstrip())
    return runs_out and re.compile(_OF_A_CALL).search(text, start) is not None


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    value = dict(pairs)
    if len(value) < len(pairs) and any(re.match(_KEY, f'{key}":') for key in value):
        raise PatchError("this call has the same key twice; send several edits as an array")
    return value


def _read_value(reply: Reply, value: object, around: Call, at: int) -> None:
    if isinstance(value, list):
        for each in value:
            _read_value(reply, each, around, at)
    elif isinstance(value, dict):
        _read_object(reply, value, around, at)
    elif isinstance(value, str) and _holds_edit(value):
        with reply.within(around.path):
            reply.read_inside(value, at, keeps_lines=False, tool=around.tool)


def _holds_edit(text: str) -> bool:
    is_call = re.match(r"\s*(?:\[\s*)?\{\s*\"", text) or re.search(
        r"<write_to_file>|<<-? ?['\"]?[A-Z]", text
    )
    return bool(is_call or table.openings().search(text) or re.search(r"(?m)^>{5,} REPLACE", text))


def _read_object(reply: Reply, value: dict[str, object], around: Call, at: int) -> None:
    if plain(str(value.get("type"))) in _NO_EDITS:
        return
    name = next((value[key] for key in ("name", "tool", "tool_name") if key in value), None)
    is_named = isinstance(name, str) and bool(value.keys() & _HOLDERS or "name" not in value)
    call = Call(value, str(name) if is_named else around.tool, around.path)
    folder = next((value[key] for key in ("workdir", "cwd") if value.get(key)), "")
    folder = posixpath.normpath(posixpath.join(reply.folder, str(folder)))
    count, files = reply.count, len(reply.edits.files)
    with reply.within(folder="" if folder == "." else folder):
        if not _wraps_edit(call) and reply.add_call(call, at):
            return
        for key, each in value.items():
            if plain(key) not in _NO_EDITS:
                _read_value(reply, each, call, at)
    if reply.count > count and call.arguments.get("dryrun") in (True, "true"):
        raise reply.error("the call asks for a dry run; pass dry_run=True instead", at)
    if len(reply.edits.files) == files and reply.count == count and _is_an_edit(call, value):
        why = "this call looks like an edit, but its arguments are not those of a known format"
        raise reply.error(why, at)


def _wraps_edit(call: Call) -> bool:
    """Whether its `content` is an edit, and not a file."""
    content = call.arguments.get("content")
    if not isinstance(content, str) or call.command or re.search(r"(?i)write_|create", call.tool):
        return False
    is_patch = (call.path or "").endswith((".diff", ".patch"))
    return not is_patch and table.openings().match(content.lstrip("\n")) is not None


def _is_an_edit(call: Call, value: dict[str, object]) -> bool:
    if re.search("(?i)rename|move", call.tool) and call.arguments.keys() & _MOVED_TO:
        return True
    if Call(value).path is None or call.command == "view":
        return False
    has_text = any(call.arguments.keys() >= set(keys.split()) for keys in _OF_OTHER_EDITS)
    return has_text or re.search(_EDITING, call.tool) is not None
