"""Spots a remark such as "... rest unchanged ..." that would be written in place of real code."""

from __future__ import annotations

import re
from collections import Counter

from .._errors import HunkApplyError
from .._text import clipped, fold, indent_of, keys_of
from .quick import may_leave_out

_ELLIPSIS = r"\.{3,}|\. \. \.|[\u2026\u22ee\u22ef]+|[\u3002\u30fb]{3,}"
_DOTS = "\u2026"  # what every ellipsis is turned into
_STRING = r"""(["`]).*?\1|(?<!\w)'.*?'"""
# Words between two ellipses are a remark in any language, whatever stands around them.
_BETWEEN_DOTS = rf"{_DOTS}(?: [^\W\d][\w ,/()'-]*?|[^\W\d]+(?: \w+)* ?) ?{_DOTS}(?!\w)"
# Every language opens a comment with a few signs. Brackets and dots alone open code.
_COMMENT = (
    r"(?:pass +)?(?:[{(<@]{0,2}(?:[#;%!]|/[/*]|--|\*+(?=>? )|::|['\"](?= [^'\"]*$))|\{-|(?i:rem) "
    rf'|"""(?= ?{_DOTS}))[^\w`${_DOTS}]*(.*[\w`"\'${_DOTS}]|)'
)
_BRACKETED = rf"[\[(]([\w .{_DOTS}]*[a-z] [\w .{_DOTS}]+)[\])]$"
_BARE = rf"[\[(<]?{_DOTS}[\])>]?$"
_AFTER_CODE = (
    rf"(?:^(?:\w{{1,3}} )?|[#*/%;-] ?){_BETWEEN_DOTS}|/\* ?{_DOTS} ?\*/| (?://|#) ?{_DOTS} "
)

# With no ellipsis, only the words tell.
_CODE = (
    r"(?:code|file|function|method|class|implementation|content|logic|body|line|import|test|case"
    r"|page|component|module|script|config\w*|setting|field|propert\w+|option|handler|route|section|style)s?"
)
_SAYS_UNCHANGED = (
    rf"(?i)^\W*(?:the )?(?:rest|remainder) of (?:the |this |your )?(?:\w+ )?{_CODE}"
    r"(?: here| goes here)?\W*$"
    r"|^\W*(?:keep |the )?(?:existing|previous|original|remaining|unchanged|other) (?:\w+ )?"
    rf"{_CODE}(?: (?:goes|stays|remains))?(?: here)?\W*$"
    r"|^\W*(?:unchanged|same as before|as before|no changes?(?: here| below)?)\W*$"
    rf"|\b(?:rest|remainder|remaining|existing|everything else|other|{_CODE})\b.{{0,60}}"
    r"\b(?:unchanged|the same|as before|as is|as it (?:is|was)|as they (?:are|were)|omitted)"
    r"(?: here| below| above| for brevity)?\W*$"
    r"|^\W*(?:其[余他它]|现有|原有|以下|此处)\w{0,12}(?:不变|省略)\W*$"
)
# No comment about the code below it is worded so.
_PLAINLY = r"(?i)\b(?:code|omitted|remains?|here)\b|^(?:the )?rest of (?!the line)|不变|省略"
_LEAVES_OUT = (
    r"(?i)\b(?:rest|remain\w*|unchanged|existing|omitted|same|before|previous|original)\b|不变|省略"
)
_HINTS_AT_IT = (
    rf"(?i)\b(?:(?:existing|previous|original|remaining|rest of(?: the)?) (?:\w+ )?{_CODE}"
    r"|omitted|brevity|un(?:changed|modified|touched)|same as above|(?:code|body) here)\b"
)
_NO_HEADING = rf"(?i)\W*(?:{_ELLIPSIS}|(?:the )?rest of)|#.*(?:{_ELLIPSIS})"
_SHORT, _LONGEST = 12, 200  # characters
_FEW_WORDS = 8
_SIGHT = 40  # lines on each side of a remark that tell what it is


def objection(
    old: str, new: str, is_whole_file: bool, is_prose: bool = False
) -> HunkApplyError | None:
    """`old` is the text that `new` replaces."""
    old, lines = fold(old), fold(new).split("\n")  # as keys are
    olds = set(keys_of(old))
    suspects = []
    is_example = False
    for at, line in enumerate(map(str.strip, lines)):
        is_example ^= line.startswith("```")
        if line in olds or len(line) > _LONGEST or not may_leave_out(line):
            continue
        if len(line) > _SHORT and line in old:
            continue  # it was quoted behind a viewer's line number
        # In prose, these signs start a heading or an item.
        if not (is_prose and line[0] in "#*") or re.match(_NO_HEADING, line):
            suspects.append((at, is_example))
    if not suspects:
        return None
    was, now = Counter(keys_of(old)), Counter(keys_of(new))
    gone, come = (sum(map(_is_code, each.elements())) for each in (was - now, now - was))
    for at, is_example in suspects if gone or is_whole_file else ():
        if is_example and gone <= come + 1:
            continue  # an example may leave code out
        top = max(at - _SIGHT, 0)
        if _stands_for_code(lines[top : at + _SIGHT], at - top, olds, gone, come):
            return HunkApplyError(
                "the new text has a placeholder where real code would be removed: "
                f"{clipped(lines[at].strip())}\n"
                "Write those lines out, or leave them out of both the old and the new text.",
                code="placeholder",
            )
    return None


def _with_one_ellipsis(text: str) -> str:
    return re.sub(_ELLIPSIS, _DOTS, text)


def _remark(line: str) -> str | None:
    """The words of a line that is only a comment."""
    if found := re.match(_COMMENT, line) or re.match(_BRACKETED, line):
        return found[1]
    return line if re.match(rf"{_DOTS} (?:\(|[^\W\d]+ )[\w ().{_DOTS}]+$", line) else None


def _is_code(line: str) -> bool:
    line = _with_one_ellipsis(line)
    return _remark(line) is None and not re.match(_BARE, line)


def _stands_for_code(lines: list[str], at: int, olds: set[str], gone: int, come: int) -> bool:
    """`gone` and `come` count the lines of code that the edit removes and adds."""
    key = _with_one_ellipsis(lines[at].strip())
    shrinks = gone > come + 1
    if key.startswith(_DOTS) and any(">>> " in line for line in lines[:at]):
        return False  # Python's second prompt
    if re.match(_BARE, key):
        return shrinks and not _is_stub(lines, at)
    remark = _remark(key)
    if not gone and not re.search(_LEAVES_OUT, key):
        return False  # nothing is lost, unless it speaks of a file that the model imagines
    if remark is None:
        return bool(re.search(_AFTER_CODE, re.sub(_STRING, "", key)))
    if re.search(rf"^{_DOTS}$|{_BETWEEN_DOTS}$", remark):
        return True
    # The rest may be ordinary comments, as "Loading..." and "If the file is unchanged" are.
    if remark.startswith(_DOTS) or re.search(rf"(?<![,{{] )(?<![(\[{{]){_DOTS}$", remark):
        if re.search(_LEAVES_OUT, remark) and (remark[0] == _DOTS or re.match(_LEAVES_OUT, remark)):
            return True
        if remark[0] == _DOTS and gone > 1 and not _continues_a_comment(lines, at):
            return True
    elif not re.search(_SAYS_UNCHANGED, remark):
        # A hint is enough in a brief remark that is all there is in the code's place.
        is_brief = len(remark.split()) <= _FEW_WORDS and re.search(_HINTS_AT_IT, remark)
        is_alone = all(map(_is_code, map(str.strip, lines[at - 1 : at] + lines[at + 1 : at + 2])))
        return bool(shrinks and is_brief and is_alone) and not _describes(lines, at, olds)
    elif re.search(_PLAINLY, remark):
        return True
    return shrinks or ((gone > 1 or not come or not gone) and not _describes(lines, at, olds))


def _is_stub(lines: list[str], at: int) -> bool:
    """Whether the dots may be all of a body, as Python allows."""
    above = "\n".join(lines[:at]).rstrip()
    below = next((line for line in lines[at + 1 :] if line.strip()), None)
    is_last = below is None or len(indent_of(below)) < len(indent_of(lines[at]))
    return is_last and (not above or above.endswith((":", '"""')))


def _continues_a_comment(lines: list[str], at: int) -> bool:
    remarks = (_remark(_with_one_ellipsis(line.strip())) for line in lines[:at])
    return any(remark and remark[0] != _DOTS == remark[-1] for remark in remarks)


def _describes(lines: list[str], at: int, olds: set[str]) -> bool:
    """Whether new code follows directly, for the comment to describe."""
    below = next((line.strip() for line in lines[at + 1 :] if _is_code(line.strip())), "")
    return below[:1] not in ")]}" and below not in olds
