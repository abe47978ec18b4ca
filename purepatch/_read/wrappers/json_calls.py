"""Tool calls as JSON, and JSON strings that hold an edit."""

from __future__ import annotations

import json

from ..._errors import PatchError
from ..._text import compiled
from ..arguments import Call, role_of
from ..reply import MOST_FAILURES, Reply
from . import records

_OPENING = r"\s*((?:\[\s*)?\{\s*\"[^\"\n]{1,80}\"\s*:|(?:\[\s*)?\"(?=.*\\[n\"]))"
_OF_A_CALL = r"\"(?i:(?:file_?)?path|command|input|arguments|patch|diff|name)\"\s*:"
# Some models put the tool's name before the JSON, with special tokens between.
_TOOL_BEFORE = r"([A-Za-z]+_\w+)(?::\d+)? ?(?:<\|[^<>]*>|\[ARGS\]|json)*\Z"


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
    start = found.start(1)
    if (fence and fence.is_code and start != fence.end) or page.failures > MOST_FAILURES:
        return found.end()
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        return max(found.end(), _past_invalid(reply, start, error))
    except PatchError as error:
        raise reply.as_parse_error(error, start) from None
    named = start and compiled(_TOOL_BEFORE).search(text, max(start - 200, 0), start)
    tool = named[1] if named else page.tool
    if isinstance(value, dict) and "content" in value and not (tool or start or text[end:].strip()):
        call = Call(value)  # a reply that is nothing but a path and its content is no quotation
        tool = "write" if call.path and not records.content_is_an_edit(call) else ""
    records.read(reply, value, tool, bool(tool), start, end)
    return end


def _past_invalid(reply: Reply, start: int, error: Exception) -> int:
    """What the decoder ran over stays prose, where the keys of a call are refused."""
    text, fence, stop = reply.page.text, reply.page.fence, getattr(error, "pos", start)
    reply.page.failures += 1
    runs_out = "Unterminated" in str(error) or stop >= len(text.rstrip())
    if runs_out and not (fence and text.find(fence.marks, start) >= 0):
        if compiled(_OF_A_CALL).search(text, start) or (reply.edit_count and text[start] != '"'):
            why = "this call is cut off: its JSON never ends; send it whole"
            raise reply.error(why, start, "cut-off") from None
    line_break = text.find("\n", start, stop)
    return stop if line_break < 0 or compiled(_OF_A_CALL).search(text, start, stop) else line_break
