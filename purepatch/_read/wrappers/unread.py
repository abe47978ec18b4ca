"""The rule for JSON and tags that gave no edit: they may name no file.

Otherwise `{"delete": ["b.py"]}` or `<run>rm b.py</run>` would go unmade beside an edit that is
made. The exceptions are a tool that only reads, a remark or a sentence, and quoted data.
"""

from __future__ import annotations

import re

from ..._text import clipped, compiled
from ..arguments import HOLDERS, Call, only_reads, orders, plain, removes, role_of
from ..names import files_in, is_file_like
from ..reply import Reply

# "Fixed the loop", "it is in a.py." and any line in another script; but not "rm b.py".
_PROSE = r"(?m)^[ \t*\d.-]*(?:[A-Z][a-z']*,? \S|[^\0-\u024f]{2})|^[^#\n]*[\w`)][.!?]$"
_MOST_SEARCHED = 2000  # characters of a text


def refuse_call(reply: Reply, name: str, at: int) -> None:
    why = (
        f"this call ({clipped(name, 60)}) looks like an edit, but holds no edit in a known format; "
        "send a str_replace, a diff or the whole file, and make any other change apart"
    )
    reply.refuse(why, at, "unknown-call")


def look_at(
    reply: Reply, value: object, at: int, tool: str, is_call: bool, is_quoted: bool
) -> None:
    """With `is_call`, the value is a tool's arguments. With `is_quoted`, it may be any data."""
    if isinstance(value, list):
        for each in value:
            look_at(reply, each, at, tool, is_call, is_quoted)
    if not isinstance(value, dict) or reply.fault:
        return
    call, is_call = Call(value, tool), is_call or "tool" in value
    has_verb = call.key("command") not in ("", "type", "mode")  # data has those two keys too
    for key, field in value.items():
        is_path = role_of(key) == "path" or plain(key).endswith("path")
        holds_arguments = plain(key) in HOLDERS
        # Settings name files too, as in {"main": "index.js"}. Their keys give no order.
        is_data = is_quoted and not (is_call or is_path or orders(f"{key} {call.command}"))
        inner_tool = call.tool or (call.command if holds_arguments else "")
        look_at(reply, field, at, inner_tool, holds_arguments, is_data)
        if role_of(key) == "remark" or only_reads(f"{call.command} {call.tool}"):
            continue
        texts = [text[:_MOST_SEARCHED].strip() for text in texts_in(field)]
        if is_data:  # unless it gives a file's lines under its name
            names_a_file = is_file_like(key) and isinstance(field, str) and "\n" in field
        elif is_path and (is_call or has_verb):
            names_a_file = bool(field)
        else:
            names_a_file = is_file_like(key) or any(_names(key, x, is_call) for x in texts)
        if names_a_file:
            refuse_call(reply, call.tool or ", ".join(value), at)


def texts_in(field: object) -> list[str]:
    """The field if it is a text, or the texts of a list."""
    values = field if isinstance(field, list) else [field]
    return [value for value in values if isinstance(value, str)]


def _names(key: str, text: str, is_call: bool) -> bool:
    """Whether a text names a file. Under some keys, a word needs no known suffix to do so."""
    if removes(key) and re.fullmatch(r"\S+", text):
        return True
    if plain(key).endswith(("path", "file", "filename")) and re.search(r"\w\.\w+\Z", text):
        return True
    is_prose = not (is_call or removes(key)) and compiled(_PROSE).search(text)
    return not is_prose and bool(files_in(text))
