"""Reads a file that is given whole: Cline's `write_to_file`, and calls like it.

Aider's fence under a name is found with the other fences, which come here for their `entry`.
"""

from __future__ import annotations

import re

from .._errors import PatchError
from .._hunk import Hunk
from .._model import FilePatch
from .._text import BOM, clipped, indent_of, keys_of
from .call import Call

ARGUMENTS = ("file_text", "content", "contents")

STRAYS = {
    r"[{,]\s*[\"']file_text[\"']\s*:|\{\s*'(?:file_)?path': *'[^'\n]+',\s*'content':": (
        "this call is not valid JSON; send it whole"
    )
}
IN_BACKTICKS = "if this is a new file's name, put it in backticks"

_WRITES = r"(?i)write|create|save|new_?file"
# Of the placeholders, those that no new file has as an ordinary comment.
_LEAVES_OUT = r"(?i)\b(?:rest|remain\w*|unchanged|existing|omitted|same|before|previous|original)\b"
_LEAVES_OUT += "|不变|省略"
_IN_A_FENCE = r"(?s)```[\w+#-]*\r?\n(.*\n)```\s*"


def read_call(call: Call) -> list[FilePatch]:
    if call.command and not is_writing(call.command):
        return []
    if not any(isinstance(call.arguments.get(key.replace("_", "")), str) for key in ARGUMENTS):
        return []
    is_sure = is_writing(call.command or call.tool) or bool(call.text(["file_text"]))
    if not call.path:
        if is_sure:
            raise PatchError("the call gives a file's content but not its path")
        return []
    content = call.text(ARGUMENTS) or ""
    if call.tool == "write_to_file" and not is_markdown(call.path):  # as Cline does
        if fenced := re.fullmatch(_IN_A_FENCE, content):
            content = fenced[1]
    if str(call.arguments.get("mode")).lower() == "append" or call.flag("append"):
        raise PatchError("appending is not supported; send an edit of the file's last lines")
    return [entry(call.path, content, is_sure)]


def is_writing(tool: str) -> bool:
    return re.search(_WRITES, tool) is not None and "todo" not in tool.lower()


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".mdx", ".markdown"))


def entry(path: str | None, content: str, is_sure: bool) -> FilePatch:
    """Unless it `is_sure`, the tree will show whether the content is only quoted."""
    file = FilePatch(None, path, [Hunk.block("", content)])
    file.format, file.prefix_depth = "whole-file", 0
    file.creates = file.is_unsettled = True
    file.may_quote = not is_sure
    return file


def is_quotation(content: str, text: str | None) -> bool:
    """Whether `content` is all or a part of `text`, or several parts with gaps marked between."""
    from .._look.placeholders import stand_in

    if not text:
        return text == content
    if re.fullmatch(r"(?:[ \t]*\d+ ?(?:[|:\t\u2192].*)?\n)+", content):  # a viewer's line numbers
        content = re.sub(r"(?m)^[ \t]*\d+ ?[|:\t\u2192]?", "", content)
    keys, quoted = keys_of(text), keys_of(content)
    if quoted == keys:  # all of it, unless it is there to change the indentation
        return _shape(content) == _shape(text)
    lines, position, known = "\n" + "\n".join(keys) + "\n", 0, set(keys)
    runs: list[list[str]] = [[]]
    for key in quoted:
        if key in known:
            runs[-1].append(key)
        elif key in ("...", "\u2026") or stand_in("", key + "\n"):
            runs.append([])
        else:
            return False
    for run in ("\n" + "\n".join(each) for each in runs if each):
        if (position := lines.find(run + "\n", position)) < 0:
            return False
        position += len(run)
    return any(runs)


def is_shortened(content: str, text: str) -> bool:
    """Whether `content` is most of `text`, less some lines at its start or its end."""
    part, keys = keys_of(content), keys_of(text)
    is_most = len(keys) <= 2 * len(part) < 2 * len(keys)
    return is_most and part in (keys[: len(part)], keys[-len(part) :])


def _shape(text: str) -> list[int]:
    widths = [len(indent_of(line)) for line in text.removeprefix(BOM).split("\n") if line.strip()]
    return [width - widths[0] for width in widths]


def finished(file: FilePatch, old: str | None) -> FilePatch:
    """The entry with the line endings and the byte-order mark of the `old` text it replaces."""
    from .._look.placeholders import stand_in

    content, old = file.hunks[0].new, old or ""
    if "\r\n" in old and old.count("\n") == old.count("\r\n") and "\r" not in content:
        content = content.replace("\n", "\r\n")
    if old[:1] == BOM and content[:1] not in ("", BOM):
        content = BOM + content
    file = file.but(hunks=[Hunk.block("", content)])
    if (line := stand_in(old, content)) and re.search(_LEAVES_OUT, line):
        file.unsupported = f"the file has a placeholder; write those lines out: {clipped(line)}"
    return file
