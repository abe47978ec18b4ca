"""A model's reasoning, and other markup whose edits may only have been considered.

An edit in a known draft is left out. One in markup that is not understood refuses the reply.
"""

from __future__ import annotations

import re

from ..._errors import ParseError
from ..._text import clipped, compiled, line_start
from ..arguments import words_of
from ..marks import DRAFT_TAG, find_edit
from ..reply import Reply

# A chat template's special token, with the role or the channel that follows it.
_TOKEN = r"(?:<[|\uff5c][^<>\n]{1,80}>|<\w+\|>|\u25c1/?\w+\u25b7)\w*"
_OTHER_MARK = r"<!--|\[([A-Z_]+)\]"
_FARTHEST = 100_000  # that the end of such a mark is sought
# Besides a tool's own tag, these are known to hold an edit that is meant.
_WRAPPERS = (
    "answer args arguments call calls change changes code command content diff diffs edit edits "
    "file files final fix function input invoke mcp output parameter parameters patch patches pre "
    "response result s solution tool use"
)
_ANSWERING = r"assistant|final|solution|answer|response|tool|call|function|action|python|commentary"
_CLOSING = r"end|eo[stm]|return|^<\w|/"
_THINKING = r"think|thought|reason|analysis|channel"


class _Ended(Exception):
    def __init__(self, end: int | None) -> None:
        self.end = end


def read(reply: Reply, start: int) -> int:
    text, fence = reply.page.text, reply.page.fence
    if found := compiled(DRAFT_TAG).match(text, start):
        return _draft_tag(reply, found)
    if (fence and fence.is_code) or text[start - 1 : start] == "`":
        return 0
    if found := compiled(_TOKEN).match(text, start):
        _token(reply, found)
        return found.end()
    if (mark := compiled(_OTHER_MARK).match(text, start)) and text[start - 1 : start] in "\n":
        end = text.find(f"[/{mark[1]}]" if mark[1] else "-->", start, start + _FARTHEST)
        if end >= 0 and find_edit(text, start, end) and not is_a_wrapper(mark[1] or ""):
            refuse_markup(reply, mark[0], start)
    return 0


def is_a_wrapper(tag: str) -> bool:
    words = words_of(tag.rpartition(":")[2])
    return bool(words) and words.issubset(_WRAPPERS.split())


def _not_understood(reply: Reply, mark: str, at: int) -> ParseError:
    why = (
        f"an edit stands inside {clipped(mark, 60)}, which may mark a draft or an example; "
        "send only the edits to make, outside it"
    )
    return reply.error(why, at, "unknown-markup")


def refuse_markup(reply: Reply, mark: str, at: int) -> None:
    reply.stray = reply.stray or _not_understood(reply, mark, at)


def _token(reply: Reply, found: re.Match[str]) -> None:
    """After a token, an edit counts only if the token opens an answer or ends something."""
    token = found[0].lower()
    is_open = reply.obstacle is not None and reply.obstacle.code == "unknown-markup"
    if token.startswith(
        ("<|message|>", '<|"|>', "<|end_header_id|>", "<|constrain|>")
    ):  # these only separate
        return
    if re.search(f"{_ANSWERING}|{_CLOSING}", token):
        if is_open:
            reply.obstacle = None
        elif reply.count and re.search(_THINKING, token) and re.search(_CLOSING, token):
            refuse_markup(reply, found[0], found.start())
    elif not reply.obstacle:
        reply.obstacle = _not_understood(reply, found[0], found.start())


def _draft_tag(reply: Reply, found: re.Match[str]) -> int:
    if _is_mentioned(found):
        return found.end()
    tag, closes = _name(found), found[0][1] == "/"
    if reply.draft:
        if tag == reply.draft and not reply.page.depth:
            raise _Ended(found.end() if closes else None)
        return found.end()
    if reply.page.fence and found.string.startswith("\n```\n", found.end()) and not closes:
        return found.end()  # it is quoted
    return _lone_end(reply, found) if closes else _skip(reply, found, tag)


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
    text, start = found.string, found.start()
    before = text[max(line_start(text, start), start - 20) : start].rstrip()
    return before[-1:].isalnum() or before[-1:] in (",", ":")


def _skip(reply: Reply, opening: re.Match[str], tag: str) -> int:
    """A closing tag inside one of the draft's edits is content, so the draft is read too."""
    text = reply.page.text
    if reply.page.notes.get(tag) == "never closed":
        return opening.end()
    inner = Reply(text, None, reply.walk, reply.look_at)
    inner.draft, inner.page.accounted = tag, opening.end()
    end, is_broken = None, False
    try:
        reply.walk(inner, opening.end())
    except _Ended as ended:
        end = ended.end
    except ParseError:
        is_broken = True
    if end is None:  # an edit of the draft is unfinished, and has run over the tag
        tags = compiled(DRAFT_TAG).finditer(text, opening.end())
        closings = (each for each in tags if each[0][1] == "/" and _name(each) == tag)
        end = next((each.end() for each in closings if not _is_mentioned(each)), None)
    has_edit = is_broken or inner.count > 0
    if has_edit and end is not None and _ends_a_sentence(opening):
        raise _not_understood(reply, opening[0], opening.start())
    if end is None:
        is_cut_off = has_edit or (reply.count and not _ends_a_sentence(opening))
        if is_cut_off and not reply.page.fence:
            why = f"this <{tag}> is never closed, so all after it is a draft that was cut off"
            raise reply.error(why, opening.start(), "cut-off")
        reply.page.notes[tag] = "never closed"
        return opening.end()
    if has_edit and not reply.draft_line:
        reply.draft_line = reply.error("", opening.start()).line
    reply.take(opening.start(), end)
    reply.count_at_draft = reply.count
    return end


def _lone_end(reply: Reply, found: re.Match[str]) -> int:
    """Some chat templates put the opening tag in the prompt, so the reply starts in a draft."""
    page = reply.page
    if page.fence and page.fence.count == reply.count:  # it is quoted
        return found.end()
    if reply.count_at_draft is None and not page.depth and not _ends_a_sentence(found):
        reply.take(found.start(), found.end())
        has_edit = reply.count > 0
        reply.start_again()
        reply.draft_line, reply.count_at_draft = int(has_edit), 0
    elif reply.count > (reply.count_at_draft or 0):
        why = f"this {found[0]} closes nothing, so the edit before it may be a draft; remove one"
        raise reply.error(why, found.start(), "unknown-markup")
    return found.end()
