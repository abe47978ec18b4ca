"""Accounts for every line of a reply, as an edit, a wrapper, a file's name, or prose.

It walks from one opening to the next, and hands edits to their format's reader and wrappers to
theirs. What lies between is prose, in which no part of an edit may lie.
"""

from __future__ import annotations

import re

from .._errors import ParseError
from .._text import compiled, line_end
from . import diff
from .doubts import NAMED, Doubt, Entry, guess_of
from .marks import format_at, loaded
from .reply import Reply
from .wrappers import fences

# How an edit or a wrapper may start. Each group is named for the module that then has a look.
# Every branch begins with a plain character, which lets the search skip ahead.
_START = re.compile(
    r"\n[ \t]*(?:(?P<fences>```|~~~)"
    r"|(?P<edit>@@|---|\+\+\+|diff --|\*\*\*|<<<|====|\d[\d,]*[acd][\d,]+\s"
    r"|Binary f|Cannot d|Property c|Submodule )"
    r"|(?P<logs>commit |[0-9a-f]{7,64} |# HG|Interdiff|Range-diff|Only in )"
    r"|(?P<mail>From |[Ss]ubject:|[Cc]ontent-[Tt])|(?P<colour>\x1b)|(?P<json_calls>\[?\s?\"))"
    r"|<(?:(?P<shell><)|(?P<drafts>[|\uff5c!]|\w+\|)|(?P<tags>))"
    r"|\[(?:(?P<drafts_>/?[A-Z_]{4,20}\])|(?P<json_calls_>\s*\{))"
    r"|\u25c1(?P<drafts__>)|\{(?P<json_calls__>\s*\")"
)
# Prose with none of these holds no part of an edit, which spares it the patterns of `strays`.
_SUSPECT = re.compile(
    r"\n[ \t]*(?:[<>{+]|\*\*\*|-(?:\S|    |\t)|\.\.\.|\[|[\w.]+\()|>\w|</s|<\w+=|=['\"]"
    r"|\{\s*['\"\w]|\[\w+\(|\\n|&lt|'\s*[:|]|\"\s*[:|]|: \S+\n|cd |pushd |git -C|`diff"
    r"|Set-L|assistantf"
)
_READERS = {"unified": "diff", "search-replace": "search_replace", "v4a": "v4a"}
_NEXT_WITH_LF = r"\n(?=(?:diff |--- |<<<<<<< SEARCH|\*\*\* Begin Patch).*(?<!\r)\n\S)"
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


def read_reply(text: str, format: str | None) -> tuple[list[Entry], str]:
    """The entries, and the format of the first. `format` is the only one to accept."""
    reply = _reply(text, format)
    walk(reply, _bare_chunks(reply) if format == "v4a" else 0)
    return _result(reply)


def read_argument(text: str, path: str | None, folder: str | None) -> tuple[list[Entry], str]:
    """As `read_reply`, for the patch in a call that has arrived whole."""
    reply = _reply(text, None)
    reply.path, reply.folder, reply.page.is_closed = path, folder or "", True
    walk(reply, 0)
    return _result(reply)


def first_format(text: str) -> str:
    reply = _reply(text, None)
    try:
        walk(reply, 0)
    except ParseError:  # an edit may have shown its format before that
        return reply.first_format or "unknown"
    return reply.first_format or "unknown"


def walk(reply: Reply, position: int) -> None:
    page, text = reply.page, reply.page.text
    first = None if position else _START.match("\n" + text[:100])  # no line break is before it
    while found := first or _START.search(text, position - (text[position - 1 : position] == "\n")):
        kind = (found.lastgroup or "").rstrip("_")
        start, after = found.span() if found is not first else (-1, found.end() - 1)
        start, first = start + (found[0][0] == "\n"), None
        if kind == "edit":
            end = _edit(reply, start, format_at(text, start))
        elif kind == "fences":
            end = fences.read(reply, start)
        else:
            end = loaded(f"wrappers.{kind}").read(reply, start)
            if end == page.accounted and text[end - 1 : end] == ">":  # an edit may be glued on
                end = _edit(reply, end, format_at(text[end : end + 1000], 0)) or end
        position = max(end or after, position + 1)
    if page.fence:
        fences.finish(reply)
    if "elements" in page.notes:
        loaded("wrappers.tags").finish(reply)
    reply.take(len(text), len(text))


def _reply(text: str, format: str | None) -> Reply:
    is_crlf = "\r\n" in text and text.count("\n") == text.count("\r\n")
    return Reply(text.replace("\r\n", "\n") if is_crlf else text, format, walk, _look_at)


def _look_at(reply: Reply, prose: str, at: int, is_quoted: bool, is_code: bool) -> None:
    if _SUSPECT.search("\n" + prose.removesuffix("```diff\n")):  # that fence is the next edit's
        loaded("strays").look_at(reply, prose, at, is_quoted, is_code)


def _result(reply: Reply) -> tuple[list[Entry], str]:
    if reply.stray:
        raise reply.stray
    entries = reply.entries
    if reply.last is None and not (entries and reply.format == "whole-file"):
        if reply.draft_line:
            raise ParseError(_ONLY_A_DRAFT, reply.draft_line, code="no-edit")
        if any(isinstance(each, Doubt) and each.whole == NAMED for each in entries):
            raise ParseError(_ONLY_A_FENCE, code="no-edit")
        if "\0" in reply.page.text[:100]:
            why = "no edit found: the patch looks like UTF-16; save it as UTF-8"
            raise ParseError(why, code="no-edit")
        raise ParseError("; ".join((_NO_EDIT, *reply.warnings[:3])), code="no-edit")
    if reply.warnings:
        (reply.last or guess_of(entries[0])).warnings += reply.warnings
    return entries, reply.format or reply.first_format or ""


def _edit(reply: Reply, start: int, format: str | None) -> int:
    """Reads the edit whose line begins at `start`, and returns its end."""
    if format is None:
        return 0
    page, text = reply.page, reply.page.text
    reply.take(start, start)
    if not (page.fence or page.is_closed):
        fences.refuse_if_left_open(reply, start)
    is_indented = format == "unified" and text[start] in " \t"
    if is_indented or text[text.find("\n", start) - 1] == "\r":
        return _unwrapped(reply, start, is_indented)
    try:
        if format == "unified":
            entries, end = diff.read(text, start, page.is_closed)
        else:
            entries, end = loaded(_READERS[format]).read(text, start)
    except ParseError as error:
        reply.first_format = reply.first_format or format
        raise reply.placed(error) from None
    if format == "unified" and entries and entries[-1].creates and entries[-1].hunks:
        if (page.fence and not page.fence.is_stray) or (page.depth and page.is_closed):
            loaded("strays").look_after_new_file(reply, end)
    page.accounted = end
    for entry in entries:
        reply.add(entry, start)
    return int(end)


def _bare_chunks(reply: Reply) -> int:
    """Reads V4A chunks under no header, which only the format's name shows to be an edit."""
    page, text = reply.page, reply.page.text
    if not (bare := loaded("v4a").read_bare(text)):
        return 0
    file, start, end = bare
    page.text, page.is_closed = text[:start], True
    walk(reply, 0)
    page.text, page.accounted, page.is_closed = text, end, False
    reply.add(file, start)
    return int(end)


def _unwrapped(reply: Reply, start: int, is_indented: bool) -> int:
    """Reads a part that was indented, or saved with CRLF, as if it were not."""
    page, text = reply.page, reply.page.text
    line = text[start : line_end(text, start)]
    indent = line[: len(line) - len(line.lstrip(" \t"))] if is_indented else ""
    over = rf"\n(?!{indent}|[ \t]*\r?\n)" if indent else _NEXT_WITH_LF
    found = compiled(over).search(text, start)
    end = found.end() if found else len(text)
    part = text[start:end].replace("\r\n", "\n") if line.endswith("\r\n") else text[start:end]
    if indent:
        part = re.sub(rf"(?m)^(?:{indent}|[ \t]+$)", "", part)
        if not format_at(part, 0):
            raise reply.error("this diff's lines are not all indented alike", start)
    if page.fence and f"\n{page.fence.marks}" in part:  # the part has the line that closes it
        page.fence = None
    reply.read_inside(part, start, is_closed=page.is_closed or end < len(text))
    page.accounted = end
    return end
