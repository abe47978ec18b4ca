"""A model's reasoning, and other markup whose edits may only have been considered.

An edit in a known draft is left out. One in markup that is not understood refuses the reply.
"""

from __future__ import annotations

import re

from ..._errors import ParseError
from ..._text import clipped, compiled
from ..arguments import is_a_wrapper
from ..marks import DRAFT_TAG, find_edit
from ..reply import Reply

# A chat template's special token, with the role or the channel that follows it.
_TOKEN = r"(?:<[|\uff5c][^<>\n]{1,80}>|<\w+\|>|\u25c1/?\w+\u25b7)\w*"
_SEPARATORS = ("<|message|>", '<|"|>', "<|end_header_id|>", "<|constrain|>")
_ANSWERING = r"assistant|final|solution|answer|response|tool|call|function|action|python|commentary"
_CLOSING = r"end|eo[stm]|return|^<\w|/"
_THINKING = r"think|thought|reason|analysis|channel"
_OTHER_MARK = r"(?m)^(?:<!--|\[([A-Z_]+)\])"
_FARTHEST = 100_000  # that the end of such a mark is sought
_NOT_UNDERSTOOD = (
    "an edit stands inside {}, which may mark a draft or an example; "
    "send only the edits to make, outside it"
)


class _Ended(Exception):
    """The draft's tag has come again. Its argument is the match."""


def read(reply: Reply, start: int) -> int:
    text, fence = reply.page.text, reply.page.fence
    if found := compiled(DRAFT_TAG).match(text, start):
        return found.end() if _is_mentioned(found) else _draft_tag(reply, found)
    if (fence and fence.is_code) or text[start - 1 : start] == "`":
        return 0
    if found := compiled(_TOKEN).match(text, start):
        _token(reply, found[0], start)
        return found.end()
    if (mark := compiled(_OTHER_MARK).match(text, start)) and not is_a_wrapper(mark[1] or ""):
        end = text.find(f"[/{mark[1]}]" if mark[1] else "-->", start, start + _FARTHEST)
        if end >= 0 and find_edit(text, start, end):
            refuse_markup(reply, mark[0], start)
    return 0


def refuse_markup(reply: Reply, mark: str, at: int) -> None:
    reply.refuse(_NOT_UNDERSTOOD.format(clipped(mark, 60)), at, "unknown-markup")


def _token(reply: Reply, token: str, at: int) -> None:
    """After a token, an edit counts only if the token opens an answer or ends something."""
    word, obstacle = token.lower(), reply.fault_ahead
    if word.startswith(_SEPARATORS):
        return
    if not re.search(f"{_ANSWERING}|{_CLOSING}", word):
        why = _NOT_UNDERSTOOD.format(clipped(token, 60))
        reply.fault_ahead = obstacle or reply.error(why, at, "unknown-markup")
    elif obstacle and obstacle.code == "unknown-markup":
        reply.fault_ahead = None
    elif reply.edit_count and re.search(_THINKING, word) and re.search(_CLOSING, word):
        refuse_markup(reply, token, at)


def _draft_tag(reply: Reply, found: re.Match[str]) -> int:
    page, closes = reply.page, found[0][1] == "/"
    if reply.draft:
        if _name(found) == reply.draft and not page.depth:
            raise _Ended(found)
    elif not closes:
        is_quoted = page.fence and page.text.startswith("\n```\n", found.end())
        return found.end() if is_quoted or _name(found) in page.notes else _skip(reply, found)
    elif not (page.fence and page.fence.edits_before == reply.edit_count):  # or it is quoted
        _lone_end(reply, found)
    return found.end()


def _name(found: re.Match[str]) -> str:
    return found[0].strip("</>[]").partition(" ")[0].lower()


def _is_mentioned(found: re.Match[str]) -> bool:
    """Whether the tag is quoted, or has a sentence's words on both sides."""
    before = found.string[max(found.start() - 2, 0) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    is_quoted = before[-1:] in ("`", "'", '"') and after in ("`", "'", '"', ".", "<")
    return is_quoted or (re.fullmatch(r"[\w,] ", before) is not None and after not in "\r\n")


def _ends_a_sentence(found: re.Match[str]) -> bool:
    """Whether the tag may be the last word of its line's sentence, and so no markup."""
    before = found.string[max(found.start() - 20, 0) : found.start()]
    return re.search(r"(?:[^\W_]|[,:])[ \t]*\Z", before) is not None


def _skip(reply: Reply, opening: re.Match[str]) -> int:
    """A closing tag inside one of the draft's edits is content, so the draft is read too."""
    text, tag, (start, body) = reply.page.text, _name(opening), opening.span()
    inner = Reply(text, None, reply.walk)
    inner.draft, inner.page.accounted = tag, body
    search_from = body  # an unfinished edit of the draft may run over the closing tag
    try:
        reply.walk(inner, body)
    except _Ended as ended:
        search_from = ended.args[0].start()
    except ParseError:
        inner.edit_count += 1
    tags = compiled(DRAFT_TAG).finditer(text, search_from)
    closings = (each for each in tags if each[0][1] == "/" and _name(each) == tag)
    end = next((each.end() for each in closings if not _is_mentioned(each)), None)
    if end is None:
        if (
            inner.edit_count or (reply.edit_count and not _ends_a_sentence(opening))
        ) and not reply.page.fence:
            why = f"this <{tag}> is never closed, so all after it is a draft that was cut off"
            raise reply.error(why, start, "cut-off")
        reply.page.notes[tag] = "never closed"
        return body
    if inner.edit_count and _ends_a_sentence(opening):
        raise reply.error(_NOT_UNDERSTOOD.format(opening[0]), start, "unknown-markup")
    if inner.edit_count and not reply.draft_line:
        reply.draft_line = reply.error("", start).line
    reply.account_for(start, end)
    reply.count_at_draft = reply.edit_count
    return end


def _lone_end(reply: Reply, found: re.Match[str]) -> None:
    """Some chat templates put the opening tag in the prompt, so the reply starts in a draft."""
    page, count = reply.page, reply.edit_count
    if reply.count_at_draft is None and not page.depth and not _ends_a_sentence(found):
        reply.__dict__ = Reply(page.text, reply.format, reply.walk).__dict__  # all so far goes
        reply.page, page.fence, page.accounted, page.notes = page, None, found.end(), {}
        reply.draft_line, reply.count_at_draft = min(count, 1), 0
    elif count > (reply.count_at_draft or 0):
        why = f"this {found[0]} closes nothing, so the edit before it may be a draft; remove one"
        raise reply.error(why, found.start(), "unknown-markup")
