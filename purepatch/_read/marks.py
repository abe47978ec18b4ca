"""The lines that open an edit, and those that end one which has no end marker."""

from __future__ import annotations

import re
import sys
from functools import cache

from .._text import compiled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Aider's or Cline's first marker, and not a diff's header for a file named SEARCH.
BLOCK = r"(?:<{3,}|-{3,}) ?SEARCH\b(?![-./])(?!.*\n\+\+\+ .*\n@@)"
END_OF_BLOCK = r"(?:>{3,}|\+{3,}) ?REPLACE\b(?![-./])"
V4A = r"\*\*\* (?:Begin Patch(?!\\n)|(?:Add|Update|Delete) File:|\S.*(?<!\*)\r?\n@@)"
# A diff's header that has lost its `---` line or its `+++` line.
ONE_NAME = r"(?:---|\+\+\+) (?:[^-+\s]\S*|\S.*\.\w+)(?:\t.*)?\r?\n(?=[ \t]*@@)"
CONTEXT_DIFF = r"\*\*\* .*\n[ \t]*--- .*\n[ \t]*\*{8}|\*{8}.*\n[ \t]*\*\*\* \d"
NORMAL_DIFF = r"\d+(?:,\d+)?[acd]\d+(?:,\d+)?[ \t]*\r?\n[ \t]*[<>]"
PERFORCE = r"==== //[^#\n]+#\w+.* ===="
SUBMODULE = r"Submodule \S.* [0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}"
_GIT = (  # a sentence may start with these words too
    r"diff --(?:git|cc|combined) (?=a/|\"|\S+(?: \S+)?\r?$"
    r"|.*\n[ \t]*(?:index |\w+(?: file)? mode |\w*similarity |rename |copy |--- |@@))"
)
_DIFF = (
    rf"{_GIT}|--- .*\n[ \t]*\+\+\+ |{ONE_NAME}|@@(?![A-Za-z_])|{CONTEXT_DIFF}|{NORMAL_DIFF}"
    rf"|{PERFORCE}|{SUBMODULE}|Binary files? .* (?:differ|has changed)\r?$|Cannot display: "
    r"|Property changes on: "
)
# Group 1 is the indentation, and the last group says which format it is.
OPENING = rf"(?m)^([ \t]*)(?![ \t])(?:({BLOCK})|({V4A})|({_DIFF}))"
_FORMATS = {2: "search-replace", 3: "v4a", 4: "unified"}

MAIL = r"From [0-9a-f]{7,64} |From \S+ +[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:"
# What opens a commit in `git log`, `git log --oneline` and `hg export`.
COMMIT = (
    r"commit (?:[0-9a-f]{40}|[0-9a-f]{7,39}\b.*\n(?=Author|Merge))"
    r"|[0-9a-f]{7,64} .*\n(?=diff --git )|# HG changeset patch"
)
FOR_REVIEWERS = r"(?:Interdiff|Range-diff)(?: against .*)?:\r?\n"
DRAFT_TAG = (
    r"</?(?:\w{1,20}:)?(?i:think|thinking|thought|reasoning|scratchpad)(?: [^<>\n]{0,200})?>"
    r"|\[/?THINK\]"
)
OLD_AND_NEW = r"</(?:search|find|old|original)>\s*<(?:replace|new|patched|updated)>"
# A patch's own files, and what a build or a test run leaves behind.
_NO_SOURCE = (
    r"(?:\./)?(?:build|dist|node_modules)"
    r"|\S*(?:__pycache__|\.(?:diff|patch|orig|rej|log|pyc|\w*cache))"
)
# A shell command that changes any other file or folder of the tree.
CHANGES_A_FILE = (
    r"(?m)(?:^|&& |; )[ \t]*(?:(?:git )?(?:rm|rmdir|mv|cp|sed -i|touch(?=.*\.\w))\b[^;&|\n]*? "
    rf"|echo .*(?<![-=])> ?)[\"']?(?![-/~$]|(?:{_NO_SOURCE})(?![/*]*[\w.-]))"
    r"[\w./*-]+[\"']?(?=\s|;|$)"
)
# A line that has the shape of a sentence or a heading, or is a wrapper's last.
SENTENCE = (
    r"[A-Z]\S* \S.*[.:!?)]\**\r?\n"
    r"|\*\*\w|##+ [A-Z]|</?[\w-]+>\r?\n|(?:EOF|PATCH)\r?\n|[A-Z][a-z]+[.!]\r?\n"
)
# Lines that start a wrapper. In a diff, content has a prefix, so these are never content.
_WRAPPER = (
    rf"```|~~~|\x1b\[|{DRAFT_TAG}|<file path=|<[\w -]+>\n?(?:<path>|<!\[CDATA)|<[|\uff5c]"
    r"|From [0-9a-f]{7,64} |<\w+>(?:--- |diff |@@|\*\*\* |<<<)|</(?:patch|diff)>"
    r"|<(?:write_to_file|replace_in_file|apply_diff|tool_call|function_calls|invoke|path)\b"
    r"|\[?\s{0,9}\{\s*\"(?:path|file_?[pP]ath|command|name|type|edits|old_?\w+|input|patch"
    r"|function|operation)\"\s*:|\"\*\*\* Begin Patch"
    r"|(?:cd|cat|git|patch|apply_?patch) .*<<"
)
_LINE_AND_FENCE = r"(?!\*\*\* )([^-+ \\@\n].*)\n\n?(?:(```.+\n)|(```\n(?=.)))?"
_UNPREFIXED = r"\n(?![ \n]|[-+](?!--|\+\+ )|\*\*\* End of File)"


@cache
def loaded(name: str) -> Any:
    """A module of this package. Most replies need few of them, and each takes time to load."""
    __import__(path := f"{__package__}.{name}")
    return sys.modules[path]


def format_at(text: str, position: int) -> str | None:
    """The format of the edit that the line at `position` opens, if it opens one."""
    if text.startswith(("diff --git a/", "@@ "), position):  # these spare the pattern's compiling
        return "unified"
    if text.startswith("--- ", position) and text.startswith("\n+++ b/", text.find("\n", position)):
        return "unified"
    found = compiled(OPENING).match(text, position)
    return found and _FORMATS[found.lastindex or 0]


def is_a_sentence(line: str) -> bool:
    return compiled(SENTENCE).match(line.rstrip("\n") + "\n") is not None


def find_edit(text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    """The first line from `start` that opens an edit, if it begins before `end`."""
    end = len(text) if end is None else end
    found = compiled(OPENING).search(text, start, end + 500)  # an opening may have several lines
    return found if found and found.start() < end else None


def _opens_another(text: str, position: int, format: str) -> bool:
    """Whether the line at `position` opens, unindented, an edit that is not in `format`."""
    is_own = text.startswith((" ", "\t", "@@"), position)  # two formats have the last
    return not is_own and format_at(text, position) not in (None, format)


def starts_something_else(text: str, position: int, format: str) -> bool:
    """Whether the line at `position` is a wrapper, an edit in another format, or its name."""
    if compiled(_WRAPPER).match(text, position) or _opens_another(text, position, format):
        return True
    if not (found := compiled(_LINE_AND_FENCE).match(text, position)):
        return False
    line, opening_fence, bare_fence = found.groups()
    if bare_fence:  # it may close the edit's own fence, unless the line is a label or a name
        from .names import is_file_like, undecorated

        if re.fullmatch("[A-Z][a-z]+:", line) or is_file_like(undecorated(line)):
            return True
    return bool(opening_fence) or _opens_another(text, found.end(), format)


def end_of_edit(text: str, start: int, format: str, limit: int) -> int:
    """The first line after `start` that starts something else, or else `limit`."""
    for found in compiled(_UNPREFIXED).finditer(text, start, limit):
        if starts_something_else(text, found.end(), format):
            return found.end()
    return limit
