"""Spots new text that still has the wrapping in which it travelled, such as a code fence."""

from __future__ import annotations

import re

from .._errors import HunkApplyError
from .._hunk import DIFF, LITERAL, Hunk
from .._text import clipped, keys_of

# Files whose own content looks like an envelope.
_PROSE = ("md", "mdx", "markdown", "rst", "txt", "adoc", "org", "qmd", "rmd", "mdc")
_PATCHES = ("diff", "patch", "rej")
_TABLES = ("tsv", "psv", "csv", "tab", "dat")
_TEX = ("tex", "sty", "cls", "bib")

_FENCED = r"(?s)\s*?^`{3,}([\w+#-]*)[ \t]*\r?\n(.*\n)`{3,}\s*"
_FIRST_MARKER = (
    r"(?:<{3,}|-{3,}) ?SEARCH\b|(?:={7}|-{7})\s*$|:start_line:|@@(?: |$)|diff --git |--- a/"
    r"|\*\*\* (?:Begin Patch|(?:Add|Update) File:)"
)
_LAST_MARKER = r"(?:>{3,}|\+{3,}) ?REPLACE\s*$|^\*\*\* End (?:Patch|of File)\s*$|^={7}\s*$"
_CALL_TAG = (
    r"</(?:\w+:)?(?:content|invoke|parameter|function(?:_calls?)?|tool_(?:call|use)|arg_value"
    r"|file_text|new_?(?:str|string|text)|write_to_file|replace_in_file|diff|patch)>"
)
_MODEL_TOKEN = "<[|\uff5c][^\\s<>]{1,40}[|\uff5c]>"
_GUTTER = r"(?m)^( *)(\d{1,7})(?::\w{2,4}(?=\|))?( ?\||\t|\u2192|: |:$)"
_NOTICE = (
    r"(?im)^(?:\.\.\. ?)?[\[(<](?=.{0,160}$)(?:[\w ,.:]*\b(?:lines \d+ ?- ?\d+ of|more lines"
    r"|end of file - |(?:lines|output|response|file|content|characters) (?:truncated|clipped))"
    r"|truncated\b).*[\])>](?: ?\.\.\.)?\r?$"
)
_CONTROL = "[\x00-\x08\x0b\x0e-\x1f\x7f]"
_QUOTED = r"""(["'`])(?:\\.|(?!\1)[^\\\n])*\1|(?<=[(=,] )/\S+/|(?<=\()/\S+/"""
_SIGN = r"[-+](?![-+=])"

_BY_A_DIFF = "send a diff with true line numbers"
_BY_CONTEXT = f"quote an unchanged line on each side of it, or {_BY_A_DIFF}"


def unwrapped(content: str, text: str, suffix: str) -> str | None:
    """A whole file without its envelope, if it has one and only one reading is plain."""
    if suffix in ("", *_PROSE, *_PATCHES):
        return None
    fenced = re.fullmatch(_FENCED, content, re.M)
    if fenced and "```" not in fenced[2] + text and _is_label_of(fenced[1], suffix):
        return fenced[2]
    if (gutter := _gutter(content)) and gutter[1] and not _gutter(text):
        # Only a viewer pads its numbers, and only "| " leaves doubt about a space after it.
        if (
            suffix not in _TABLES
            and gutter[2] == "1"
            and not re.match(r" *1(?::| \||\| )", content)
        ):
            return re.sub(r"(?m)^ *\d+(?:[|\t\u2192]|$)", "", content)
    return None


def _is_label_of(label: str, suffix: str) -> bool:
    """A suffix nearly always abbreviates its language: "rs" is in "rust", and "sh" in "bash"."""
    letters = iter(label.lower())
    return all(letter in letters for letter in suffix)


def objection(hunk: Hunk, text: str, suffix: str) -> HunkApplyError | None:
    """`text` is the file's. What it or the old text has too is no envelope."""
    if suffix in _PATCHES or not (new := hunk.new.strip("\r\n")).strip():
        return None
    known = hunk.old, text
    first, last = new.partition("\n")[0], new.rstrip().rpartition("\n")[2]

    def is_new(pattern: str) -> bool:
        return not any(re.search(pattern, each, re.M) for each in known)

    if (found := re.search(_CONTROL, hunk.added)) and is_new(_CONTROL):
        return _refusal(
            f"has the control character {found[0]!r}, perhaps from an escape that was decoded",
            _line_with(found[0], hunk.added),
            f"write its escape with two backslashes, or {_BY_A_DIFF}",
        )
    if _has_escaped_breaks(hunk, text) and suffix not in _TEX:
        return _refusal("has \\n where line breaks belong", first, _BY_CONTEXT)
    if (found := re.search(_NOTICE, hunk.added)) and is_new(_NOTICE):
        return _refusal("has a viewer's notice in place of lines", found[0], _BY_A_DIFF)
    for pattern in (_CALL_TAG, _MODEL_TOKEN):
        if found := re.search(rf"({pattern})\s*$", last):
            opening = found[1] if pattern is _MODEL_TOKEN else "<" + found[1][2:-1]
            if not any(opening in each for each in (new.rpartition(found[1])[0], *known)):
                return _refusal("ends with the markup of a tool call", last, _BY_CONTEXT)
    if (found := _gutter(new)) and suffix not in _TABLES:
        if is_new(r"^ *\d+(?::\w+)?" + re.escape(found[3])):
            return _refusal("has a viewer's line numbers", first, _BY_A_DIFF)
    if suffix in _PROSE:
        return None
    for line, pattern in ((first, f"^(?:{_FIRST_MARKER})"), (last, _LAST_MARKER)):
        if re.search(pattern, line) and is_new(pattern) and not _is_underline(line, new):
            return _refusal("has a marker of the edit's own format", line, _BY_CONTEXT)
    opens, closes = first.startswith("```"), last.startswith("```")
    is_odd = ("\n" + new).count("\n```") % 2
    if (opens and closes) or (is_odd and (opens or closes)):
        if is_new("```"):
            return _refusal("is inside a code fence", first if opens else last, _BY_CONTEXT)
    if (line := _signed_line(hunk)) and is_new(r"^\+"):
        return _refusal("has the + and - signs of a diff", line, _BY_A_DIFF)
    return None


def _refusal(fault: str, line: str, on_purpose: str) -> HunkApplyError:
    return HunkApplyError(
        f"the new text {fault}: {clipped(line)}\n"
        f"Send only what the file should hold. If it should hold this, {on_purpose}.",
        code="envelope",
    )


def _line_with(part: str, text: str) -> str:
    return next(line for line in text.split("\n") if part in line)


def _is_underline(line: str, new: str) -> bool:
    """Whether it is the rule under a title of its own length."""
    lines = new.rstrip().split("\n")
    return len(lines) > 1 and line == lines[-1] and len(lines[-2].strip()) == len(line.strip())


def _gutter(text: str) -> re.Match[str] | None:
    """The first line's number, if every line has one and they count up."""
    first = re.match(_GUTTER, text)
    if first is None:
        return None
    lines = text.rstrip().split("\n")
    for number, line in enumerate(lines, int(first[2])):
        found = re.match(_GUTTER, line + "\t")
        if not found or int(found[2]) != number:
            return None
    return first if len(lines) > (2 if ":" in first[0] else 1) else None


def _escaped_breaks(line: str) -> bool:
    bare = re.sub(_QUOTED, "", line)
    return bare.count("\\n") > 1 or "\\n  " in bare or "\\n\\t" in bare


def _has_escaped_breaks(hunk: Hunk, text: str) -> bool:
    new, old = hunk.new.strip(), hunk.old.strip()
    if "\\n" not in new or "\n" in new or "\\n" in old:
        return False
    if hunk.kind == LITERAL and old and "\n" not in old and old not in keys_of(text):
        return False  # part of a line, which may be inside a string
    if not (_escaped_breaks(new) or ("\n" in old and "\\n" in re.sub(_QUOTED, "", new))):
        return False
    return not any("\\n" in line and _escaped_breaks(line) for line in text.split("\n"))


def _signed_line(hunk: Hunk) -> str:
    """The first line that is new, if every new line starts with a sign, as in a diff."""
    if "\n+" not in "\n" + hunk.added and "\n-" not in "\n" + hunk.added:
        return ""
    olds = set(keys_of(hunk.old))
    lines = [line for line in hunk.added.split("\n") if line.strip() and line.strip() not in olds]
    signed = [line for line in lines if re.match(_SIGN, line)]
    # One line may be a number or an operand, and "- " alone starts the items of a list.
    is_slight = hunk.kind != DIFF and "\n" not in hunk.added.strip() and hunk.added[-1] != "\n"
    if is_slight or len(signed) < len(lines) or all(line[1:2].isdigit() for line in signed):
        return ""
    return signed[0] if any(line[0] == "+" for line in signed) else ""
