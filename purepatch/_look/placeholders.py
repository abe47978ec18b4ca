"""Spots a comment such as "rest unchanged" that would be written in place of real code."""

from __future__ import annotations

import re

from .._errors import HunkApplyError
from .._text import clipped, compiled, keys_of

# The lookahead and \1 take the indentation without backtracking into it.
_COMMENT = (
    r"\n(?=( *))\1(?=[-\t#/<{;.\u2026[(]|pass )[ \t]*(?:pass +)?"
    r"((?:[#;\u2026[(]|//|/\*|<!--|--|\{/\*|\.\.\.).*)"
)
# Each placeholder has one of these, which spares most comments the pattern below.
_HINT = (
    r"\.\.\.|\u2026|re(?:st|main)|existing|previous|o(?:riginal|ther|mit)|change|same|as (?:be|i)"
    r"|不变|省略"
)
_BRACKETED_WORDS = r"[\[(][\w .\u2026]*[a-z] [\w .\u2026]+[\])]"
_DOTS = r"(?:\.\.\.|\u2026)"
_PLAINLY = rf"{_DOTS}|\b(?:rest|remainder|unchanged|omitted|same|here|code)\b"
_CODE = (
    r"(?:code|file|function|method|class|implementation|content|logic|body|line|import|test|case"
    r"|page|component|module|script|config\w*|setting|field|propert\w+|option|handler|route|section)s?"
)
_STANDS_IN = (
    rf"^\W*{_DOTS}\W*$"
    rf"|^\W*(?:the )?(?:rest|remainder) of (?:the |this |your )?(?:\w+ )?{_CODE}"
    r"(?: here| goes here)?\W*$"
    rf"|^\W*(?:keep |the )?(?:existing|previous|original|remaining|unchanged|other) (?:\w+ )?"
    rf"{_CODE}(?: (?:goes|stays|remains))?(?: here)?\W*$"
    rf"|^\W*(?:unchanged|same as before|as before|no changes?(?: here| below)?)\W*$"
    rf"|\b(?:rest|remainder|remaining|existing|everything else|other|{_CODE})\b.{{0,60}}"
    r"\b(?:unchanged|the same|as before|as (?:it )?is|omitted)"
    r"(?: here| below| above| for brevity)?\W*$"
    rf"|^\W*{_DOTS}.{{0,60}}\b(?:rest|existing|unchanged|remaining|same|previous|omitted|other)\b"
    rf"|^\W*(?:rest of|existing|unchanged|remaining)\b.{{0,60}}{_DOTS}\W*$"
    r"|^\W*(?:其[余他它]|现有|原有)\w{0,12}(?:不变|省略)\W*$"
)


def stand_in(old: str, new: str) -> str:
    """The first line that only `new` has and that reads as a placeholder, if there is one."""
    for _, comment in compiled(_COMMENT).findall("\n" + new):
        if comment in old or len(comment) > 200 or not compiled(_HINT).search(comment.lower()):
            continue
        key: str = comment.rstrip()
        if key not in old and key != "..." and re.search(_STANDS_IN, key, re.I):
            if key[0] not in "[(" or re.fullmatch(_BRACKETED_WORDS, key):
                return key
    return ""


def refuse_placeholder(old: str, new: str) -> None:
    if old and (key := stand_in(old, new)):
        is_comment = compiled(_COMMENT).match
        olds, news = ({k for k in keys_of(x) if not is_comment("\n" + k)} for x in (old, new))
        # "Other options" above a line that is reworded is an ordinary comment.
        is_reworded = len(olds - news) == 1 and news - olds and not re.search(_PLAINLY, key, re.I)
        if olds - news and not is_reworded:
            raise HunkApplyError(
                f"the new text has a placeholder where real code would be removed: {clipped(key)}\n"
                "Write those lines out, or leave them out of both the old and the new text."
            )
