"""Spots a remark such as "... rest unchanged ..." that would be written in place of real code."""

from __future__ import annotations

import re

from .._errors import HunkApplyError
from .._text import clipped, compiled, keys_of

_DOTS = r"(?:\.\.\.|\u2026)"
_STRING = r"""(["`]).*?\1|(?<!\w)'.*?'"""
# Words between two ellipses are a remark in any language, whatever stands around them.
_BETWEEN_DOTS = rf"{_DOTS}(?: [^\W\d][\w ,/()'-]*?|[^\W\d]+(?: \w+)* ?) ?{_DOTS}(?!\w)"
# Every language opens a comment with a few signs. Brackets and dots alone open code.
_COMMENT = (
    r"(?:pass +)?(?:[{(<]?(?:[#;%!]+|/[/*]+|--+|\*+(?= )|::|['\"](?= [^'\"]*$))|<!--|\{-|(?i:rem) )"
    r" *(.*?)[\s*/)}>#-]*$"
)
_BRACKETED = r"[\[(]([\w .\u2026]*[a-z] [\w .\u2026]+)[\])]$"

# With no ellipsis, only the words tell.
_CODE = (
    r"(?:code|file|function|method|class|implementation|content|logic|body|line|import|test|case"
    r"|page|component|module|script|config\w*|setting|field|propert\w+|option|handler|route|section)s?"
)
_SAYS_UNCHANGED = (
    rf"(?i)^\W*(?:the )?(?:rest|remainder) of (?:the |this |your )?(?:\w+ )?{_CODE}"
    r"(?: here| goes here)?\W*$"
    r"|^\W*(?:keep |the )?(?:existing|previous|original|remaining|unchanged|other) (?:\w+ )?"
    rf"{_CODE}(?: (?:goes|stays|remains))?(?: here)?\W*$"
    r"|^\W*(?:unchanged|same as before|as before|no changes?(?: here| below)?)\W*$"
    rf"|\b(?:rest|remainder|remaining|existing|everything else|other|{_CODE})\b.{{0,60}}"
    r"\b(?:unchanged|the same|as before|as (?:it )?is|omitted)"
    r"(?: here| below| above| for brevity)?\W*$"
    rf"|^{_DOTS}.{{0,60}}\b(?:rest|existing|unchanged|remaining|same|previous|omitted|other)\b"
    rf"|^(?:rest of|existing|unchanged|remaining)\b.{{0,60}}{_DOTS}$"
    r"|^\W*(?:其[余他它]|现有|原有)\w{0,12}(?:不变|省略)\W*$"
)
# Each placeholder has one of these, which spares most lines the long patterns.
_HINT = (
    r"\.\.\.|\u2026|re(?:st|main)|existing|previous|o(?:riginal|ther|mit)|change|same|as (?:be|i)"
    r"|不变|省略"
)
_PLAINLY = rf"(?i){_DOTS}|\b(?:rest|remainder|unchanged|omitted|same|here|code)\b"
_LEAVES_OUT = (
    r"(?i)\b(?:rest|remain\w*|unchanged|existing|omitted|same|before|previous|original)\b|不变|省略"
)
_LONGEST = 200


def objection(old: str, new: str, is_whole_file: bool) -> HunkApplyError | None:
    """`old` is the text that `new` replaces."""
    candidates = _candidates(old, new)
    line = _in_place_of_code(old, new, candidates) if old and candidates else ""
    if not line and is_whole_file:  # of a file that the model imagines, if there is none
        line = next(filter(_says_left_out, candidates), "")
    if not line:
        return None
    return HunkApplyError(
        f"the new text has a placeholder where real code would be removed: {clipped(line)}\n"
        "Write those lines out, or leave them out of both the old and the new text.",
        code="placeholder",
    )


def _candidates(old: str, new: str) -> list[str]:
    """The lines that only `new` has, and that may be remarks."""
    olds = set(keys_of(old))
    return [
        line
        for line in keys_of(new)
        if line not in olds and len(line) < _LONGEST and compiled(_HINT).search(line.lower())
    ]


def _remark(line: str) -> str | None:
    """The words of a line that is only a comment."""
    if found := re.match(_COMMENT, line) or re.match(_BRACKETED, line):
        return found[1]
    return line if re.match(rf"{_DOTS} \(?[^\W\d]+ [\w ().\u2026]+$", line) else None


def _is_surely_a_placeholder(line: str) -> bool:
    remark = _remark(line)
    if remark is not None:
        patterns = (rf"^{_DOTS}$", _BETWEEN_DOTS, _SAYS_UNCHANGED)
        return any(re.search(pattern, remark) for pattern in patterns)
    bare = re.sub(_STRING, "", line)
    return bool(re.search(rf"(?:^|[#*/%;-] ?){_BETWEEN_DOTS}|/\* ?{_DOTS} ?\*/", bare))


def _says_left_out(line: str) -> bool:
    return _is_surely_a_placeholder(line) and bool(re.search(_LEAVES_OUT, line))


def _in_place_of_code(old: str, new: str, lines: list[str]) -> str:
    olds, news = ({key for key in keys_of(side) if _remark(key) is None} for side in (old, new))
    gone, come = olds - news, news - olds
    for line in lines if gone else ():
        if _is_surely_a_placeholder(line):
            # "Other options" above a line that is reworded is an ordinary comment.
            if len(gone) > 1 or not come or re.search(_PLAINLY, line):
                return line
        elif len(gone) > 1 and re.search(rf"^{_DOTS}|{_DOTS}$", _remark(line) or ""):
            # "Loading..." is an ordinary comment too, if new code follows for it to describe.
            keys = keys_of(new)
            following = keys[keys.index(line) + 1 :] if line in keys else []
            if next((key for key in following if key in news), None) not in come:
                return line
    return ""
