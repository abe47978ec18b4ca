"""A model's reasoning. The edits in it were only considered, and are never applied."""

from __future__ import annotations

import re

from ..._errors import ParseError
from ..prose import DRAFT_TAG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..reply import Reply

OPENING = DRAFT_TAG
ONLY_A_DRAFT = (
    "no edit found but a draft inside <think>, <thinking> or <reasoning> tags, "
    "which is never applied; send the edit after the closing tag"
)


class _Ended(Exception):
    def __init__(self, end: int | None) -> None:
        self.end = end


def read(reply: Reply, found: re.Match[str]) -> int:
    if _is_mentioned(found):
        return found.end()
    tag, closes = _name(found), found[0][1] == "/"
    if reply.draft:
        if tag == reply.draft and not reply.page.depth:
            raise _Ended(found.end() if closes else None)
        return found.end()
    if reply.fence and re.compile(r"\n```\n").match(found.string, found.end()) and not closes:
        return found.end()  # it is quoted
    return _lone_end(reply, found) if closes else _skip(reply, found, tag)


def _name(found: re.Match[str]) -> str:
    return found[0].strip("</>[]").partition(" ")[0].lower()


def _is_mentioned(found: re.Match[str]) -> bool:
    """Whether the tag is quoted, or is a word of a sentence."""
    before = found.string[max(found.start() - 2, 0) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    is_quoted = before[-1:] in ("`", "'", '"') and after in ("`", "'", '"', ".", "<")
    return is_quoted or (re.fullmatch(r"[\w,] ", before) is not None and after not in "\r\n")


def _skip(reply: Reply, opening: re.Match[str], tag: str) -> int:
    """A closing tag inside one of the draft's edits is content, so the draft is read too."""
    text = reply.page.text
    if reply.page.notes.get(tag) == "never closed":
        return opening.end()
    inner = type(reply)(None)
    inner.draft, inner.page.text, inner.page.accounted = tag, text, opening.end()
    end, is_broken = None, False
    try:
        inner.walk(opening.end())
    except _Ended as ended:
        end = ended.end
    except ParseError:
        is_broken = True
    if end is None:  # an edit of the draft is unfinished, and has run over the tag
        tags = re.compile(OPENING).finditer(text, opening.end())
        closings = (each for each in tags if each[0][1] == "/" and _name(each) == tag)
        end = next((each.end() for each in closings if not _is_mentioned(each)), None)
    has_edit = is_broken or inner.count > 0
    if end is None:
        if has_edit and not reply.fence:
            why = f"this <{tag}> is never closed, so the edit after it is a draft, and not applied"
            raise reply.error(why, opening.start())
        reply.page.notes[tag] = "never closed"
        return opening.end()
    if has_edit and not reply.draft_line:
        reply.draft_line = reply.error("", opening.start()).line
    reply.take(opening.start(), end)
    reply.count_at_draft = reply.count
    return end


def _lone_end(reply: Reply, found: re.Match[str]) -> int:
    """Some chat templates put the opening tag in the prompt, so the reply starts in a draft."""
    if reply.fence and reply.fence.count == reply.count:  # it is quoted
        return found.end()
    if reply.count_at_draft is None and not reply.page.depth:
        reply.take(found.start(), found.end())
        reply.draft_line = 1 if reply.count else 0
        reply.edits.drop()
        reply.first_format = reply.stray = reply.fence = None
        reply.count_at_draft = reply.count
    elif reply.count > (reply.count_at_draft or 0):
        why = f"this {found[0]} closes nothing, so the edit before it may be a draft; remove one"
        raise reply.error(why, found.start())
    return found.end()
