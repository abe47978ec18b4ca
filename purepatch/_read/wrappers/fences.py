"""Code fences. One holds edits, a quotation, or, under a file's name, maybe that whole file."""

from __future__ import annotations

from ..._text import line_end
from ..marks import loaded
from ..reply import Fence, Reply

_EDITS = ("--- ", "diff --git ", "@@ ", "*** Begin Patch", "<<<<<<< SEARCH")
_DRAFTS = ("think", "thinking", "thought", "reasoning", "analysis", "scratchpad")
_NEVER_CLOSED = "the reply is cut off: this code fence is never closed; send all edits whole"


def read(reply: Reply, start: int) -> int:
    page, text = reply.page, reply.page.text
    opening, end = page.fence, line_end(text, start)
    follows_edit = page.accounted == start and reply.last is not None and not reply.prose
    if follows_edit and opening and text[start : end - 1] == opening.marks:  # as nearly always
        return _close(reply, opening, end)
    fence = Fence(text[start:end], start, end)
    if fence.marks[0] in fence.info or (opening and not fence.marks.startswith(opening.marks)):
        return 0
    if opening and not fence.info:
        if not (opening.info or follows_edit):
            if loaded("wrappers.whole_file").opens_after_a_stray(reply, fence):
                return _open(reply, fence)
        return _close(reply, opening, end)
    return fence.end if follows_edit and not fence.info else _open(reply, fence)


def _close(reply: Reply, opening: Fence, end: int) -> int:
    if opening.count == reply.count:
        reply.page.quotes.append((opening.start, end, opening.is_code))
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
    page.fence, fence.count = fence, reply.count
    fence.is_stray = not (fence.info or text[fence.end : line_end(text, fence.end)].strip())
    return fence.end


def finish(reply: Reply) -> None:
    """A fence that never closes means a reply that was cut off."""
    page, fence = reply.page, reply.page.fence
    if not (fence and reply.count) or fence.is_stray or page.is_closed:
        return
    if fence.count == reply.count and not fence.info:  # prose may follow a stray one
        return
    last_line = page.text.rfind("\n", 0, max(page.accounted - 1, 0))
    if page.text.find(fence.marks, max(fence.end, last_line)) < 0:  # or it is glued to a line
        raise reply.error(_NEVER_CLOSED, fence.start, "cut-off")


def refuse_if_left_open(reply: Reply, start: int) -> None:
    """For an edit that starts there, under a sentence that may end with its opening fence."""
    text = reply.page.text
    above = text[max(start - 20, 0) : start].rstrip()
    _, marks, label = above.rpartition("```")
    if marks and label.isalpha() and text.find(marks, start) < 0:
        raise reply.error(_NEVER_CLOSED, start - 1, "cut-off")
