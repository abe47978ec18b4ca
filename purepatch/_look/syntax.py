"""Tells whether an edit broke a file's syntax: by parsing where Python can, else by brackets."""

from __future__ import annotations

import re
import sys
import warnings
from _thread import allocate_lock

from .._text import (
    BOM,
    changed_span,
    clipped,
    compiled,
    imbalance,
    indent_of,
    line_end,
    line_start,
    suffix_of,
)
from .quick import PROSE

_PYTHON, _JSON, _TOML = "Python", "JSON", "TOML"
_LANGUAGES = {"py": _PYTHON, "pyi": _PYTHON, "json": _JSON, "ipynb": _JSON}
if sys.version_info >= (3, 11):
    _LANGUAGES["toml"] = _TOML
_NOT_CODE = (*PROSE, "diff", "patch", "csv", "tsv")

# Strings and comments as most languages write them, in which a bracket does not count.
_BRACKET = (
    r'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|' + r"'(?:\\.|[^'\\\n])'|(?<![\w&<])'(?:\\.|[^'\\\n])*'"
    r"|`[^`]*`|/\*(?s:.*?)\*/|(?<!:)//.*|(?<!\S)#\s.*|\\.|([(){}\[\]])"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_DEFINITION = r"(?:async def|def|class)\b|@"
_AT_MARGIN = r"(?:import|from|if|try)\b|\w+ = "

_warnings_guard = allocate_lock()  # the filters belong to the whole process


def check_syntax(path: str, old: str | None, new: str | None) -> str | None:
    """Objects if a Python, JSON or TOML file parsed before the edit, and would not after it."""
    language = _LANGUAGES.get(suffix_of(path))
    if old is None or new is None or language is None:
        return None
    fault = _fault(new, language)
    if fault is None or _fault(old, language):
        return None
    return f"it would no longer be valid {language}: {fault}"


def breakage(path: str, old: str, new: str) -> str | None:
    """As `check_syntax`, and with brackets for other files. It looks at the change first."""
    suffix = suffix_of(path)
    if not old or not new or old == new or suffix in _NOT_CODE:
        return None
    start, end = changed_span(old, new)
    start, tail = line_start(new, start), len(new) - line_end(new, end)  # in whole lines
    was, now = old[start : len(old) - tail], new[start : len(new) - tail]
    keeps_balance = imbalance(was) == imbalance(now)
    language = _LANGUAGES.get(suffix) if path else _PYTHON  # a text with no name may be Python
    # A bracket or a string that is left open can reach any distance, so the whole file is parsed.
    if language == _PYTHON and keeps_balance and (was + now).count('"""') % 2 == 0:
        if _part_parses(new, start, tail, f"{was}\n{now}"):
            return None
    if language and not _fault(old, language) and (fault := _fault(new, language)):
        return f"the file is no longer valid {language}: {fault}"
    if keeps_balance or (language and path):
        return None
    fault = _unmatched_bracket(new)
    if fault is None or _unmatched_bracket(old):
        return None
    return f"the file's brackets no longer balance: {fault}"


def _part_parses(new: str, start: int, tail: int, changed: str) -> bool:
    """Whether the statements around a change parse alone, which takes far less time.

    They reach from the nearest definition above it, or statement at the margin, to the next. The
    `changed` lines, old and new, stand between `start` and the last `tail` characters.
    """
    depth = min(map(len, set(compiled(r"(?m)^[ \t]*(?=\S)").findall(changed))), default=0)
    is_cut = _cut(depth).match
    while start:
        start = line_start(new, start - 1)
        if is_cut(new, start - 1):
            break
    indent = indent_of(new[start : line_end(new, start)]) if start else ""
    after = _cut(len(indent)).search(new, len(new) - tail - 1)
    part = new[start : after.start() + 1 if after else len(new)]
    return _fault("if 1:\n" + part if indent else part, _PYTHON) is None


def _cut(depth: int) -> re.Pattern[str]:
    """Matches the line break above a definition no deeper than that, or a line at the margin."""
    return compiled(rf"\n(?:[ \t]{{0,{depth}}}(?:{_DEFINITION})|{_AT_MARGIN})")


def _fault(text: str, language: str) -> str | None:
    source = text.removeprefix(BOM).encode(errors="replace").decode()
    try:
        if language == _PYTHON:
            # Compiling also finds what wrong indentation leaves: a `return` outside its function.
            with _warnings_guard, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile(source, "<edit>", "exec", dont_inherit=True)
        elif language == _JSON:
            import json

            # int() has a limit on digits, which JSON has not.
            json.loads(source, parse_int=str, parse_constant=_refuse_constant)
        elif sys.version_info >= (3, 11):
            import tomllib

            tomllib.loads(source)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        message: str = getattr(error, "msg", str(error))
        return _at_line(message, text, line) if line else message
    except (RecursionError, MemoryError):
        return "it is nested too deeply"
    return None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


def _unmatched_bracket(text: str) -> str | None:
    open_ones: list[re.Match[str]] = []
    for found in re.finditer(_BRACKET, text):
        if found[1] in _CLOSERS:
            open_ones.append(found)
        elif found[1] and not (open_ones and _CLOSERS[open_ones.pop()[1]] == found[1]):
            fault = f"'{found[1]}' closes nothing"
            break
    else:
        if not open_ones:
            return None
        found = open_ones[-1]
        fault = f"'{found[1]}' is never closed"
    return _at_line(fault, text, text.count("\n", 0, found.start()) + 1)


def _at_line(message: str, text: str, number: int) -> str:
    lines = text.split("\n", number)[number - 1 : number]
    shown = "".join(f"\n{number:>6} | {clipped(line.rstrip())}" for line in lines if line.strip())
    return f"{message}, at line {number} of the edited file{shown}"
