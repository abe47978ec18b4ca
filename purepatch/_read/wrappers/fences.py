"""Code fences. One holds edits, a quotation, or, under a file's name, maybe that whole file."""

from __future__ import annotations

import re

from ..._text import line_end, line_start
from ..marks import loaded
from ..reply import Fence, Reply

_EDITS = ("--- ", "diff --git ", "@@ ", "*** Begin Patch", "<<<<<<< SEARCH")
_DRAFTS = ("think", "thinking", "thought", "reasoning", "analysis", "scratchpad")
# A fence or a quote that opens at the end of a line, with any file's name under it.
_OPEN_MARK = r"(?:(```)[A-Za-z]+|(\"\"\"|'''|(?<=[ @=$])['\"])\\?)\s*\n(?:\S+\n)?\Z"
_NEVER_CLOSED = "the reply is cut off: this {} is never closed; send all edits whole"


def read(reply: Reply, start: int) -> int:
    page, text = reply.page, reply.page.text
    opening, end = page.fence, line_end(text, start)
    follows_edit = page.accounted == start and reply.last is not None and not reply.prose
    if follows_edit and opening and text[start : end - 1] == opening.marks:  # as nearly always
        return _close(reply, opening, end)
    fence = Fence(text, start, end)
    if fence.marks[0] in fence.info or (opening and not fence.marks.startswith(opening.marks)):
        return 0
    if fence.info or not (opening or follows_edit):
        return _open(reply, fence)
    if opening and not (opening.info or follows_edit):
        if loaded("wrappers.whole_file").opens_after_a_stray(reply, fence):
            return _open(reply, fence)
    return _close(reply, opening, end) if opening else end


def _close(reply: Reply, opening: Fence, end: int) -> int:
    if opening.edits_before == reply.edit_count:
        reply.add_prose(opening.start)
        reply.add_prose(end, True, opening.is_code)
    elif opening.info in _DRAFTS:
        why = f"this edit is in a fence of {opening.info}; send it outside"
        raise reply.error(why, opening.start, "unknown-markup")
    reply.page.fence = None
    return end


def _open(reply: Reply, fence: Fence) -> int:
    page, text = reply.page, reply.page.text
    if reply.format == "whole-file" or not text.startswith(_EDITS, fence.end):
        if end := loaded("wrappers.whole_file").read(reply, fence):
            page.fence = None
            return int(end)
    page.fence, fence.edits_before = fence, reply.edit_count
    fence.is_stray = not (fence.info or text[fence.end : line_end(text, fence.end)].strip())
    return fence.end


def finish(reply: Reply, fence: Fence) -> None:
    """A fence that never closes means a reply that was cut off."""
    page = reply.page
    may_be_stray = fence.is_stray or (fence.edits_before == reply.edit_count and not fence.info)
    if reply.edit_count and not (may_be_stray or page.is_closed):
        last_line = line_start(page.text, max(page.accounted - 1, 0))
        if page.text.find(fence.marks, max(fence.end, last_line)) < 0:  # or it is glued to a line
            raise reply.error(_NEVER_CLOSED.format("code fence"), fence.start, "cut-off")


def refuse_if_left_open(reply: Reply, prose: int, start: int, end: int) -> None:
    """For the edit from `start` to `end`. The `prose` over it may end by opening some wrapper."""
    text = reply.page.text
    above = text[max(prose, start - 200) : start]
    if found := ("`" in above or "'" in above or '"' in above) and re.search(_OPEN_MARK, above):
        mark = found[1] or found[2]
        if (found[1] or above.count(mark) % 2) and text.find(mark, line_start(text, end - 1)) < 0:
            raise reply.error(_NEVER_CLOSED.format(mark), start - 1, "cut-off")
