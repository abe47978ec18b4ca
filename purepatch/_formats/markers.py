"""The lines that open an edit in each format, and what may not lie about between edits."""

from __future__ import annotations

import re

from .._errors import unreadable

SEARCH = r"(?:<{3,}|-{3,}) ?SEARCH\b(?![-./])(?!.*\n\+\+\+ .*\n@@)"
REPLACE = r"(?:>{3,}|\+{3,}) ?REPLACE\b(?![-./])"
V4A = r"\*\*\* (?:Begin Patch|(?:Add|Update|Delete) File:|\S.*(?<!\*)\r?\n@@)"
CONTEXT = r"(?:\*\*\* .*\n[ \t]*--- .*\n[ \t]*\*{8}|\*{8}.*\n[ \t]*\*\*\* \d)"
NORMAL = r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?[ \t]*\r?\n[ \t]*[<>]"
# What opens a commit: a mail's first line, or `git log`'s.
COMMIT = r"(?:From [0-9a-f]{40} |commit [0-9a-f]{40}\b)"
SUBMODULE = r"Submodule \S.* [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}"
DIFF = (
    r"diff --(?:git|cc|combined) |--- .*\n[ \t]*\+\+\+ |@@(?![A-Za-z_])"
    r"|Binary files? .* (?:differ|has changed)"
    rf"|{CONTEXT}|{NORMAL}"
)

ANY = (
    rf"(?m)^[ \t]*(?:(?P<search_replace>{SEARCH})|(?P<v4a>{V4A})"
    rf"|(?P<unified>{DIFF}|From [0-9a-f]{{40}} |{SUBMODULE}))"
)
# Prose starts with a dash or a plus too, but as a bullet, a flag or a number.
LOOSE_DIFF_LINE = r"(?m)^(?:\+(?![-=]{2})(?:[^\s\d+]|\s\s+\S|\t\S)|-(?:\t|    +)\S)"
_MISSPELLED = (
    r"(?i:(?:> *)?<{5,} *(?:search\b|original\b|old\b|before\b|\r?$|\w*\Z)"
    r"|>{5,} *(?:replace|updated)\r?$)"
)
_LEFTOVER = (
    rf"(?m)^(?:[ \t]*(?:{SEARCH}|{REPLACE}|{_MISSPELLED}|{V4A}|\*\*\* End Patch|{DIFF}"
    r"|```diff\r?\n(?:(?!```).*\n){0,50}?[-+ ]|\*\*\* [\d,]+ \*\*\*\*|--- [\d,]+ ----)"
    r"|-(?!-| \S).*\n\+(?![-+]))"
)
PROSE = (
    r"[A-Z]\S* \S.*[.:!?)]\**\r?\n"
    r"|\*\*\w|</?[\w-]+>\r?\n|(?:EOF|PATCH)\r?\n|[A-Z][a-z]+[.!]\r?\n"
)
NO_SUBMODULES = "submodule entries are not supported; update the submodule with git"
NO_CONTENT = "the patch says only that binary files differ; make it with `git diff --binary`"


def refuse_leftovers(text: str, start: int, end: int) -> None:
    """Text between edits is prose, unless it is part of an edit that would then go unmade."""
    if end - start > 2 and (found := re.compile(_LEFTOVER).search(text, start, end)):
        raise unreadable(
            "this belongs to an edit in another format, or to one whose start is missing; "
            "send all edits whole, in one format",
            text,
            found.start(),
        )


def unwrapped(text: str, marker: str) -> str:
    """`text` with LF line endings, if its first marker shows that it was saved with CRLF."""
    found = "\r" in text and re.search(rf"(?m)^[ \t]*(?:{marker}).*", text)
    return text.replace("\r\n", "\n") if found and found[0][-1] == "\r" else text
