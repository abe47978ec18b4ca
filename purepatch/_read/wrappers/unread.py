"""The rule for JSON and tags that gave no edit: they may ask for no change to a file.

Otherwise `{"delete": ["b.py"]}` or `<run>rm b.py</run>` would go unmade beside an edit that is
made. Markup may still speak of a file, as `<root_cause>` and `{"tests": ["t.py"]}` do.
"""

from __future__ import annotations

import re

from ..._text import clipped, compiled
from ..arguments import HOLDERS, Call, only_reads, orders, plain, role_of, runs, takes_away
from ..marks import CHANGES_A_FILE
from ..names import files_in, is_file_like
from ..reply import Reply

_WITH_A_SUFFIX = r"\w\.[A-Za-z]\w*(?![\w(])"
_FIRST_WORD = r"(?m)^[ \t*`-]*([^\s,`]+)"  # of a line, or of an item in a list
_LONE_WORD = rf"{_FIRST_WORD}[ \t]*$"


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
    for key, field in value.items():
        is_holder = plain(key) in HOLDERS
        inner_tool = call.tool or (call.command if is_holder else "")
        is_data = is_quoted and not (is_call or orders(key) or key == "files")
        look_at(reply, field, at, inner_tool, is_holder, is_data)
        is_remark = role_of(key) == "remark" and not (key == "title" and _is_a_name(field))
        if not is_remark and not only_reads(f"{call.command} {call.tool}"):
            if _asks_for_a_change(call, key, is_call, is_quoted):
                refuse_call(reply, call.tool or ", ".join(value), at)


def _asks_for_a_change(call: Call, key: str, is_call: bool, is_quoted: bool) -> bool:
    field, verb = call.arguments[key], f"{key} {call.command}"
    text = (" " if key == "command" else "\n").join(texts_in(field))[:2000]  # as ["rm", "b"]
    if role_of(key) == "path" or plain(key).endswith("path"):
        has_verb = call.key("command") not in ("", "type", "mode")  # data has those two keys too
        if is_call or has_verb or orders(verb):
            return bool(text.strip())
        return bool(re.search(_WITH_A_SUFFIX, text) or files_in(text))
    if "\n" in text and isinstance(field, str) and re.search(_WITH_A_SUFFIX, key):
        return True  # a file's lines, under its name
    is_a_script = runs(key) or runs(call.command)
    if (is_a_script or not is_quoted) and compiled(CHANGES_A_FILE).search(text):
        return True
    if takes_away(call.tool) and not (is_quoted or role_of(key)) and re.search(_LONE_WORD, text):
        return True  # it may be a folder, whose name looks like any word
    if is_call or (is_a_script and not is_quoted):
        return is_file_like(key) or bool(files_in(text))
    may_be_data = is_quoted and field == text  # as {"deleted_at": "2024-01-01"} is
    if takes_away(verb) and (files_in(text) or (re.search(_LONE_WORD, text) and not may_be_data)):
        return True
    if orders(verb) and any(map(is_file_like, re.findall(_FIRST_WORD, text))):
        return True
    # Another text beside a name may say what to do, as in {"op": "unlink", "target": "b.py"}.
    others = (x for k, x in call.arguments.items() if k != key and role_of(k) != "remark")
    words = [each for each in others if each and isinstance(each, str)] if _is_a_name(field) else []
    if is_quoted:  # settings name files too, as in {"main": "index.js"}
        return any(word.isalpha() and takes_away(word) for word in words)
    return bool(words) or is_file_like(key)


def _is_a_name(field: object) -> bool:
    return isinstance(field, str) and files_in(field[:2000]) == [field.strip()]


def texts_in(field: object) -> list[str]:
    """The field if it is a text, or the texts of a list."""
    if isinstance(field, list):
        return [text for each in field for text in texts_in(each)]
    return [field] if isinstance(field, str) else []
