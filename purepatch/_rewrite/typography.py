"""Characters that a match forgave are not written."""

from __future__ import annotations

import re
from itertools import groupby

from .._hunk import Hunk, Line
from .._text import NO_BREAK_SPACE, key_of, split_lines

_PASTED_INDENT = rf"(?m)^[ \t]*{NO_BREAK_SPACE}"


def unpasted(hunk: Hunk, text: str) -> Hunk | None:
    """The hunk with plain spaces in its new lines, if a paste made no-break ones of them."""
    if NO_BREAK_SPACE not in hunk.added:
        return None
    # They come from a paste if they indent lines or are quoted, and the file has none such.
    is_indented = re.search(_PASTED_INDENT, hunk.added) and not re.search(_PASTED_INDENT, text)
    if not is_indented and (NO_BREAK_SPACE not in hunk.old or NO_BREAK_SPACE in text):
        return None
    if NO_BREAK_SPACE in hunk.removed and hunk.old in text:
        return None
    return hunk.respelled(lambda part: part.replace(NO_BREAK_SPACE, " "))


def with_file_typography(lines: list[Line], matched: list[str]) -> list[Line]:
    """The unchanged part of a changed line keeps the file's quotes, dashes and spaces.

    `matched` has the file's line for each old line that is not blank.
    """
    rows = iter(matched)
    result: list[Line] = []
    for _, group in groupby(lines, key=lambda line: line[0] == " "):
        run = list(group)
        pairs = [
            (line.strip(), next(rows).strip()) for tag, line in run if tag != "+" and key_of(line)
        ]
        if run[0][0] != " " and any(sent != real for sent, real in pairs):
            sent, real = ("\n".join(side) for side in zip(*pairs, strict=True))
            added = "".join(line for tag, line in run if tag == "+")
            if len(sent) == len(real):
                kept = iter(split_lines(_carried_over(sent, real, added)))
                run = [(tag, next(kept, "") if tag == "+" else line) for tag, line in run]
        result += run
    return result


def _carried_over(sent: str, real: str, added: str) -> str:
    """`added`, with the characters of `real` wherever it repeats `sent`. They pair one for one."""
    from difflib import SequenceMatcher

    olds, news = (list(re.finditer(r"\w+|\W", side)) for side in (sent, added))
    kept = [token[0] for token in news]
    matcher = SequenceMatcher(None, [token[0] for token in olds], list(kept), len(olds) > 2000)
    for old, new, size in matcher.get_matching_blocks():
        if "".join(kept[new : new + size]).strip():
            kept[new : new + size] = [
                real[slice(*token.span())] for token in olds[old : old + size]
            ]
    return "".join(kept)
