"""What tells prose from an edit: where an unclosed edit ends, and what prose may not hold."""

from __future__ import annotations

import re
from functools import cache

from .._errors import ParseError, unreadable
from . import table
from .mentions import is_file_like, undecorated

# A line that reads as English, or as a wrapper's last.
SENTENCE = (
    r"[A-Z]\S* \S.*[.:!?)]\**\r?\n"
    r"|\*\*\w|##+ [A-Z]|</?[\w-]+>\r?\n|(?:EOF|PATCH)\r?\n|[A-Z][a-z]+[.!]\r?\n"
)
DRAFT_TAG = (
    r"</?(?:\w{1,20}:)?(?i:think|thinking|thought|reasoning|scratchpad)(?: [^<>\n]{0,200})?>"
    r"|\[/?THINK\]"
)
# Lines that start a wrapper. In a diff, content has a prefix, so these are never content.
_WRAPPER = (
    rf"```|~~~|\x1b\[|{DRAFT_TAG}|<file path=|<[\w -]+>\n?(?:<path>|<!\[CDATA)"
    r"|From [0-9a-f]{7,64} |<\w+>(?:--- |diff |@@|\*\*\* |<<<)"
    r"|<(?:write_to_file|replace_in_file|apply_diff|tool_call|function_calls|invoke|path)\b"
    r"|\[?\s{0,9}\{\s*\"(?:path|file_?[pP]ath|command|name|type|edits|old_?\w+|input|patch"
    r"|function|operation)\"\s*:|\"\*\*\* Begin Patch"
    r"|(?:cd|cat|git|patch|apply_?patch) .*<<"
)
_MOVES = r"\bcd |\bgit -C |\bpatch .{0,80}(?:-d |--directory)"
_OPEN_ARGUMENT = (
    r"""(?:apply_?patch|echo|printf|<<<) (?:[^'"\n]|'[^'\n]*'){0,80}['"][^'"\n]*\n?\Z"""
    r"|\bcd .*\bapply_?patch\b.*\n?\Z"
)
_LOST_DIRECTORY = "cannot tell which directory this command works in; put the patch in a heredoc"
_NAME_ABOVE = r"(?!\*\*\* )[^-+ \\@\n].*\n\n?(?:(```.+\n)|(```\n))?"


def starts_something_else(text: str, position: int, format: str) -> bool:
    """Whether the line at `position` is a wrapper, an edit in another format, or such a one's name.

    It ends an edit that has no end marker.
    """
    if re.compile(_WRAPPER).match(text, position) or table.opens_another(text, position, format):
        return True
    below = re.compile(_NAME_ABOVE).match(text, position)
    if below is None:
        return False
    if below[2] and text[below.end() : below.end() + 1] not in "\n":  # that fence may close
        line = below[0].partition("\n")[0]
        if re.fullmatch("[A-Z][a-z]+:", line) or is_file_like(undecorated(line)):
            return True
    return bool(below[1]) or table.opens_another(text, below.end(), format)


def end_of_edit(text: str, start: int, format: str, limit: int) -> int:
    """The first line after `start` that starts something else, or else `limit`."""
    for found in re.compile(r"\n(?![ \n]|[-+](?!--|\+\+ )|\*\*\* End of File)").finditer(
        text, start, limit
    ):
        if starts_something_else(text, found.end(), format):
            return found.end()
    return limit


def stray_in(prose: str, is_code: bool, follows: str) -> ParseError | None:
    """Prose may not hold a part of an edit, which would go unmade.

    Within a line, code may: it has patches in its strings. `follows` is the last edit's format.
    """
    if len(prose) < 3 or prose.isspace():
        return None
    errors = [
        unreadable(cause, prose, found.start())
        for pattern, cause in _strays(is_code, follows)
        if (found := pattern.search(prose))
    ]
    if (move := _unfollowed_move(prose)) is not None:
        errors.append(unreadable(_LOST_DIRECTORY, prose, move))
    return min(errors, key=lambda error: error.line) if errors else None


def _unfollowed_move(prose: str) -> int | None:
    """Where the shell changes directory for an edit that is its command's quoted argument."""
    if (piped := re.match(r"""\s*['"] *\|.{0,300}""", prose)) and re.search(_MOVES, piped[0]):
        return piped.end()
    script = "".join(prose[-600:].splitlines(keepends=True)[-5:])
    moved = re.search(_MOVES, script)
    if moved and re.search(_OPEN_ARGUMENT, script):
        return len(prose) - len(script) + moved.start()
    return None


@cache
def _strays(is_code: bool, follows: str) -> list[tuple[re.Pattern[str], str]]:
    tables = [*table.parts("STRAYS").values(), table.parts("STRAYS_AFTER").get(follows, {})]
    return [
        (re.compile(pattern, re.M), cause)
        for strays in tables
        for pattern, cause in strays.items()
        if pattern[0] == "^" or not is_code
    ]
