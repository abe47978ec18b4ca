"""Spots a hunk that a tool has damaged, which would otherwise be misread."""

from __future__ import annotations

import re

from ..._errors import unreadable
from ..._text import line_end, line_start
from ..marks import SENTENCE
from .body import Counts, counts_of

_WRAPPED = (
    "this line has no prefix, and looks like the tail of a wrapped line; "
    "join it to the line above, or set it apart with an empty line"
)
_GLUED = (
    "two lines of this hunk are glued together, as difflib prints a last line that has no "
    "newline; end it with one, and with '\\ No newline at end of file'"
)
_WORD_DIFF = r"(?m)^(?![-+]).*?(?:\[-.{0,200}?-\]|\{\+.{0,2000}?\+\})"
_REMARK = (
    r"(?:Common subdirectories|base-commit|prerequisite-patch-id|Signed-off-by): |Files .* differ"
    r"|=== |Last updated|[#>*_]"
)
_OUR_REPORT = r"(?m)^applied \d+/\d+$"  # which `purepatch --diff` prints after the diff
_WRAPPING_WIDTH = 68  # mailers wrap at 72 or a little more


def refuse_damage(text: str, start: int, end: int, stop: int, counts: Counts) -> None:
    """The hunk's lines are from `start` to `end`, and nothing else begins before `stop`."""
    body = text[start:end]
    is_counted = counts_of(body) == counts
    has_change = re.search(r"(?m)^[-+]", body) is not None
    if not has_change and (words := re.compile(_WORD_DIFF).search(text, start, stop)):
        raise unreadable("this is a word diff; make it without --word-diff", text, words.start())
    if counts and not is_counted and text.count("\n~\n", start, stop + 1) >= max(counts[0], 1):
        raise unreadable("this is a word diff; make it without --word-diff", text, start)
    if not is_counted and text.startswith("@@", end):
        if glued := re.search(r"(?m)^[-+ ].*[^-\s]--- \S.*\n\+\+\+ \S.*\n\Z", body):
            raise unreadable(_GLUED, text, start + glued.start())
    if counts and not is_counted:
        _refuse_inner_tail(text, start, end, counts)
    if end < stop and text[end] != "\n" and end > start:
        _refuse_last_tail(text, end, stop)


def _refuse_inner_tail(text: str, start: int, end: int, counts: tuple[int, int]) -> None:
    """A line without a prefix is context, unless the counts are right without it."""
    tails = list(re.compile(r"(?m)^[^-+ \\\r\n].*").finditer(text, start, end))
    old, new = counts_of(text[start:end])
    if tails and (old - len(tails), new - len(tails)) == counts:
        if _is_full(text, tails[0].start()):
            raise unreadable(_WRAPPED, text, tails[0].start())


def _refuse_last_tail(text: str, end: int, stop: int) -> None:
    """A line directly after the last added one is prose only if it reads as that."""
    above, line = text[line_start(text, end - 1) : end - 1], text[end : line_end(text, end)]
    if (
        above[:1] != "+"
        or re.match(_REMARK, line)
        or re.fullmatch(r"</?[\w-]+>\s*|[A-Z]+\s*", line)
    ):
        return
    if re.match(SENTENCE, line.rstrip("\n") + "\n"):
        is_tail = _is_full(text, end) and not above.rstrip().endswith(tuple(".;:)]}>'\""))
        is_tail = is_tail or (above[-1:] == " " != above[-2:-1] and len(above) > 40)
    else:
        is_before_hunk = text.startswith("@@", stop) and "\n\n" not in text[end:stop]
        reads_on = (
            re.match(r".*[;,'\")\]}]$" if len(above) < 40 else r".*[^:\n]$", line) is not None
        )
        is_tail = is_before_hunk or reads_on or _is_full(text, end)
    if is_tail and not re.compile(_OUR_REPORT).search(text, end, stop):
        raise unreadable(_WRAPPED, text, end)


def _is_full(text: str, tail: int) -> bool:
    """Whether the line before `tail` had no room for the tail's first word."""
    word = re.compile(r"\S{0,30}").match(text, tail)
    return word is not None and word.end() - line_start(text, tail - 1) > _WRAPPING_WIDTH


def unglued(text: str, start: int, body: str, counts: Counts) -> str:
    """Where the old text has no final newline, difflib prints `-old+new` as one line."""
    old, new = counts_of(body)
    if counts != (old, new + 1):
        return body
    last = re.search(r"(?m)^-(.*)\n(?=(?:\+.*\n)*\Z)", body[body.rfind("\n-") + 1 :])
    cuts = [found.start() for found in re.finditer(r"(?<=\S)\+", last[1])] if last else []
    if not (last and cuts):
        return body
    at = body.rfind("\n-") + 1
    if len(cuts) > 1:
        raise unreadable(_GLUED, text, start + at)
    cut, marker = at + 1 + cuts[0], "\n\\ No newline at end of file\n"
    is_open = start + len(body) > len(text)  # the new text has none either
    return body[:cut] + marker + body[cut:] + marker[1:] * is_open
