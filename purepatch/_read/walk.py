"""Accounts for every line of a reply, as an edit, a wrapper, a file's name, or prose.

It walks from one opening to the next, and hands edits to their format's reader and wrappers to
theirs. What lies between is prose, in which no part of an edit may lie.
"""

from __future__ import annotations

import re

from .._errors import ParseError
from .._text import compiled, indent_of, line_end
from . import diff
from .doubts import NAMED, Doubt, Entry, guess_of
from .marks import COMMIT, format_at, loaded, starts_something_else
from .reply import Reply
from .wrappers import fences

# How an edit or a wrapper may start. Each group is named for the module that then has a look.
# Every branch begins with a plain character, which lets the search skip ahead.
_START = re.compile(
    r"\n[ \t]*(?:(?P<fences>```|~~~)"
    r"|(?P<edit>@@|---|\+\+\+|diff --|\*\*\*|<<<|====|\d[\d,]*[acd][\d,]+\s"
    r"|Binary f|Cannot d|Property c|Submodule )"
    r"|(?P<commits>commit |[0-9a-f]{7,64} |# HG|Interdiff|Range-diff|Only in "
    r"|From |[Ss]ubject:|[Cc]ontent-[Tt])|(?P<colour>\x1b)|(?P<json_calls>\[?\s?\"))"
    r"|<(?:(?P<shell><)|(?P<drafts>[|\uff5c!]|\w+\|)|(?P<tags>))"
    r"|\[(?:(?P<drafts_>/?[A-Z_]{4,20}\])|(?P<json_calls_>\s*\{))"
    r"|\u25c1(?P<drafts__>)|\{(?P<json_calls__>\s*\")"
)
_NEXT_EDIT_WITH_LF = r"\n(?=(?:diff |--- |<<<<<<< SEARCH|\*\*\* Begin Patch).*(?<!\r)\n\S)"
_ENDS_A_FILE = rf"\s*(?:```|~~~|</)|diff |Index: |Only in |-- \n|\S+\n+(?:@@|--- )|{COMMIT}"
_NO_EDIT = (
    "no edit found: send a unified diff, SEARCH/REPLACE blocks, "
    "or a patch between '*** Begin Patch' and '*** End Patch'"
)
_ONLY_A_DRAFT = (
    "no edit found but a draft inside <think>, <thinking> or <reasoning> tags, "
    "which is never applied; send the edit after the closing tag"
)
_ONLY_A_FENCE = (
    "no edit found: a fence under a file's name is read as the whole file only beside other "
    'edits, or with format="whole-file"'
)
_UTF_16 = "no edit found: the patch looks like UTF-16; save it as UTF-8"


def read_reply(text: str, format: str | None, is_closed: bool) -> tuple[list[Entry], str]:
    """The entries, and the format of the first. `format` is the only one to accept."""
    reply = _reply(text, format)
    reply.page.is_closed = is_closed
    walk(reply, _bare_chunks(reply) if format == "v4a" else 0)
    if reply.fault:
        raise reply.fault
    entries = reply.entries
    if reply.last is None and not (entries and format == "whole-file"):
        if reply.draft_line:
            raise ParseError(_ONLY_A_DRAFT, reply.draft_line, code="no-edit")
        why = _UTF_16 if "\0" in text[:100] else _NO_EDIT
        if any(isinstance(each, Doubt) and each.sureness == NAMED for each in entries):
            why = _ONLY_A_FENCE
        raise ParseError("; ".join((why, *reply.warnings[:3])), code="no-edit")
    if reply.warnings:
        (reply.last or guess_of(entries[0])).warnings += reply.warnings
    return entries, format or reply.first_format or ""


def first_format(text: str) -> str:
    try:
        walk(reply := _reply(text, None), 0)
    except ParseError:  # an edit may have shown its format before that
        return reply.first_format or "unknown"
    return reply.first_format or "unknown"


def walk(reply: Reply, position: int) -> None:
    page, text = reply.page, reply.page.text
    lines = "\n" + text  # so that the first line, too, follows a line break
    while position < len(text):
        # An offset into `lines` is one more than into `text`, unless it is of the break before.
        if not (found := _START.search(lines, position + (lines[position] != "\n"))):
            break
        kind, start = (found.lastgroup or "").rstrip("_"), found.start() - (found[0][0] != "\n")
        if kind == "edit":
            end = _edit(reply, start, format_at(text, start))
        elif kind == "fences":
            end = fences.read(reply, start)
        else:
            end = loaded(f"wrappers.{kind}").read(reply, start)
            if end == page.accounted and text[end - 1 : end] == ">":  # an edit may be glued on
                end = _edit(reply, end, format_at(text[end : end + 1000], 0)) or end
        position = max(end or found.end() - 1, position + 1)
    if page.fence:
        fences.finish(reply, page.fence)
    if "open tags" in page.notes:
        loaded("wrappers.tags").finish(reply)
    reply.add_prose(len(text))


def _reply(text: str, format: str | None) -> Reply:
    is_crlf = "\r" in text and text.count("\n") == text.count("\r\n")
    return Reply(text.replace("\r\n", "\n") if is_crlf else text, format, walk)


def _edit(reply: Reply, start: int, format: str | None) -> int:
    """Reads the edit whose line begins at `start`, and returns its end."""
    if format is None:
        return 0
    page, text, prose_start = reply.page, reply.page.text, reply.page.accounted
    reply.account_for(start, start)
    first_line = text[start : line_end(text, start)]
    indent = indent_of(first_line) if format != "search-replace" else ""  # a block sees to its own
    if format == "v4a" and not text.startswith(indent + "***", start + len(first_line)):
        indent = ""
    if indent or first_line[-2:] == "\r\n":
        return _unwrapped(reply, start, indent, first_line[-2:] == "\r\n")
    try:
        if format == "unified":
            entries, end = diff.read(text, start, page.is_closed)
        else:
            entries, end = loaded(format.replace("-", "_")).read(text, start)
    except ParseError as error:
        reply.first_format = reply.first_format or format
        error.line = page.line_in_reply(error.line)
        raise
    if not (page.fence or page.is_closed):
        fences.refuse_if_left_open(reply, prose_start, start, end)
    elif format == "unified" and entries and entries[-1].creates and entries[-1].hunks:
        if (page.fence and not page.fence.is_stray) or (page.depth and page.is_closed):
            _refuse_more_of_a_new_file(reply, end)
    page.accounted = end
    for entry in entries:
        reply.add(entry, start)
    return end


def _refuse_more_of_a_new_file(reply: Reply, end: int) -> None:
    """Inside a fence, lines after a new file's last one may be more of it, whatever its counts."""
    text = reply.page.text
    line = compiled(r"(?m)^.*\S").search(text, end)
    if not line or text.endswith("\n-- \n", 0, end) or format_at(text, at := line.start()):
        return
    if not (compiled(_ENDS_A_FILE).match(text, at) or starts_something_else(text, at, "unified")):
        why = "this line follows a new file's last; start it with '+', or put it outside"
        raise reply.error(why, at)


def _bare_chunks(reply: Reply) -> int:
    """Reads V4A chunks under no header, which only the format's name shows to be an edit."""
    if bare := loaded("v4a").read_bare(reply.page.text):
        file, start, reply.page.accounted = bare
        reply.read_inside(reply.page.text[:start], 0, is_closed=True)
        reply.add(file, start)
    return reply.page.accounted


def _unwrapped(reply: Reply, start: int, indent: str, is_crlf: bool) -> int:
    """Reads a part that was indented, or saved with CRLF, as if it were not."""
    page, text = reply.page, reply.page.text
    ending = rf"\n(?!{indent}|[ \t]*\r?\n)" if indent else _NEXT_EDIT_WITH_LF
    end = found.end() if (found := re.compile(ending).search(text, start)) else len(text)
    part = text[start:end].replace("\r\n", "\n") if is_crlf else text[start:end]
    if indent:
        part = re.sub(rf"(?m)^(?:{indent}|[ \t]+$)", "", part)
        if not format_at(part, 0):
            raise reply.error("this diff's lines are not all indented alike", start)
    if page.fence and f"\n{page.fence.marks}" in part:  # the part has the line that closes it
        page.fence = None
    reply.read_inside(part, start, is_closed=page.is_closed or end < len(text))
    page.accounted = end
    return end
