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

# "Fixed the loop", "it is in a.py.", Markdown, and a line in another script; but not "rm b.py".
_PROSE = r"(?m)^[ *\d.-]*(?:[A-Z][a-z']*[*,]* \S|## |[^\0-\u024f]{2})|^[^#\n]*\w(?:[.!?]$|: |`)"
_WITH_A_SUFFIX = r"\w\.[A-Za-z]\w*(?![\w(])"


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
        is_order, is_holder = orders(f"{key} {call.command}"), plain(key) in HOLDERS
        # Settings name files too, as in {"main": "index.js"}. Their keys give no order.
        is_data = is_quoted and not (is_call or is_path or is_order)
        inner_tool = call.tool or (call.command if is_holder else "")
        look_at(reply, field, at, inner_tool, is_holder, is_data and key != "files")
        if role_of(key) == "remark" or only_reads(f"{call.command} {call.tool}"):
            continue
        text = "\n".join(texts_in(field))[:2000]
        gives_lines = isinstance(field, str) and "\n" in text and re.search(_WITH_A_SUFFIX, key)
        if is_data or gives_lines:  # of a file, under its name
            names_a_file = bool(gives_lines)
        elif (is_path and (is_call or is_order or has_verb)) or removes(key):
            names_a_file = bool(text.strip())
        elif is_path or is_order:
            names_a_file = bool(re.search(_WITH_A_SUFFIX, text) or files_in(text))
        else:
            is_prose = not is_call and compiled(_PROSE).search(text)
            names_a_file = is_file_like(key) or (not is_prose and bool(files_in(text)))
        if names_a_file:
            refuse_call(reply, call.tool or ", ".join(value), at)


def texts_in(field: object) -> list[str]:
    """The field if it is a text, or the texts of a list."""
    if isinstance(field, list):
        return [text for each in field for text in texts_in(each)]
    return [field] if isinstance(field, str) else []
