"""A model's reasoning, and other markup whose edits may only have been considered.

An edit in a known draft is left out. One in markup that is not understood refuses the reply.
"""

from __future__ import annotations

import re

from ..._text import clipped, compiled
from ..arguments import is_a_wrapper
from ..marks import BLOCK, DRAFT_TAG, END_OF_BLOCK, find_edit
from ..reply import Reply

# A chat template's special token, with the role or the channel that follows it.
_TOKEN = r"(?:<[|\uff5c][^<>\n]{1,80}>|<\w+\|>|\u25c1/?\w+\u25b7)\w*"
_SEPARATORS = ("<|message|>", '<|"|>', "<|end_header_id|>", "<|constrain|>")
_ANSWERING = r"assistant|final|solution|answer|response|tool|call|function|action|python|commentary"
_CLOSING = r"end|eo[stm]|return|^<\w|/"
_THINKING = r"think|thought|reason|analysis|channel"
_OTHER_MARK = r"(?m)^(?:<!--|\[([A-Z_]+)\])"
_FARTHEST = 100_000  # that the end of such a mark is sought
# A tag in a whole block, or on a line that a diff changes, is content.
_TAG_OR_CONTENT = (
    rf"(?m)({DRAFT_TAG})|^{BLOCK}(?:.*\n(?!.*SEARCH))*?{END_OF_BLOCK}|^(?:\+(?!\d)|-(?!-| \S)).*"
)
_NOT_UNDERSTOOD = (
    "an edit stands inside {}, which may mark a draft or an example; "
    "send only the edits to make, outside it"
)


def read(reply: Reply, start: int) -> int:
    page, text, fence = reply.page, reply.page.text, reply.page.fence
    if tag := compiled(DRAFT_TAG).match(text, start):
        if _is_mentioned(tag):
            return tag.end()
        if tag[0][1] != "/":
            is_quoted = fence and text.startswith("\n```\n", tag.end())
            return tag.end() if is_quoted or _name(tag) in page.notes else _skip_draft(reply, tag)
        if not (fence and fence.edits_before == reply.edit_count):  # or the fence quotes it
            _end_unopened_draft(reply, tag)
        return tag.end()
    if (fence and fence.is_code) or text[start - 1 : start] == "`":
        return 0
    if token := compiled(_TOKEN).match(text, start):
        _note_token(reply, token[0], start)
        return token.end()
    if (mark := compiled(_OTHER_MARK).match(text, start)) and not is_a_wrapper(mark[1] or ""):
        end = text.find(f"[/{mark[1]}]" if mark[1] else "-->", start, start + _FARTHEST)
        if end >= 0 and find_edit(text, start, end):
            refuse_markup(reply, mark[0], start)
    return 0


def refuse_markup(reply: Reply, mark: str, at: int) -> None:
    reply.refuse(_NOT_UNDERSTOOD.format(clipped(mark, 60)), at, "unknown-markup")


def _note_token(reply: Reply, token: str, at: int) -> None:
    """After a token, an edit counts only if the token opens an answer or ends something."""
    word, earlier = token.lower(), reply.fault_ahead
    if word.startswith(_SEPARATORS):
        return
    if not re.search(f"{_ANSWERING}|{_CLOSING}", word):
        why = _NOT_UNDERSTOOD.format(clipped(token, 60))
        reply.fault_ahead = earlier or reply.error(why, at, "unknown-markup")
    elif earlier and earlier.code == "unknown-markup":
        reply.fault_ahead = None
    elif reply.edit_count and re.search(_THINKING, word) and re.search(_CLOSING, word):
        refuse_markup(reply, token, at)


def _name(tag: re.Match[str]) -> str:
    return tag[0].strip("</>[]").partition(" ")[0].lower()


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Whether the tag is quoted, or has a sentence's words on both sides."""
    before = tag.string[max(tag.start() - 2, 0) : tag.start()]
    after = tag.string[tag.end() : tag.end() + 1]
    is_quoted = before[-1:] in ("`", "'", '"') and after in ("`", "'", '"', ".", "<")
    return is_quoted or (after not in ("", "\r", "\n") and bool(re.fullmatch(r"[\w,] ", before)))


def _ends_a_sentence(tag: re.Match[str]) -> bool:
    """Whether the tag may be the last word of its line's sentence, and so no markup."""
    before = tag.string[max(tag.start() - 20, 0) : tag.start()]
    return re.search(r"(?:[^\W_]|[,:])[ \t]*\Z", before) is not None


def _skip_draft(reply: Reply, opening: re.Match[str]) -> int:
    text, name, (start, body) = reply.page.text, _name(opening), opening.span()
    tags = (each for each in compiled(_TAG_OR_CONTENT).finditer(text, body) if each[1])
    closings = (tag for tag in tags if tag[0][1] == "/" and _name(tag) == name)
    end = next((tag.end() for tag in closings if not _is_mentioned(tag)), None)
    if end is None:
        reply.page.notes[name] = "never closed"
        why = f"this <{name}> is never closed, so all after it is a draft that was cut off"
        if not reply.page.fence:
            reply.fault_ahead = reply.error(why, start, "cut-off")
            if reply.edit_count and not _ends_a_sentence(opening):
                raise reply.fault_ahead
        return body
    has_edit = find_edit(text, body, end) or re.search(r'"\w+"\s*:|<path>', text[body:end])
    if has_edit and _ends_a_sentence(opening):
        raise reply.error(_NOT_UNDERSTOOD.format(opening[0]), start, "unknown-markup")
    if has_edit and not reply.draft_line:
        reply.draft_line = reply.error("", start).line
    reply.account_for(start, end)
    reply.edits_before_draft = reply.edit_count
    return end


def _end_unopened_draft(reply: Reply, tag: re.Match[str]) -> None:
    """Some chat templates put the opening tag in the prompt, so the reply starts in a draft."""
    page, count = reply.page, reply.edit_count
    if reply.edits_before_draft is None and not page.depth and not _ends_a_sentence(tag):
        reply.__dict__ = Reply(page.text, reply.format, reply.walk).__dict__  # all so far goes
        reply.page, page.fence, page.accounted, page.notes = page, None, tag.end(), {}
        reply.draft_line, reply.edits_before_draft = min(count, 1), 0
    elif count > (reply.edits_before_draft or 0):
        why = f"this {tag[0]} closes nothing, so the edit before it may be a draft; remove one"
        raise reply.error(why, tag.start(), "unknown-markup")
