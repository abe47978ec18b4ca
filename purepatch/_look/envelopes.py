"""Spots new text that still has the wrapping in which it travelled, such as a code fence."""

from __future__ import annotations

import re

from .._errors import HunkApplyError
from .._hunk import DIFF, LITERAL, Hunk
from .._text import GUTTER, clipped, key_of, keys_of
from .quick import PROSE

# Files whose own content looks like an envelope.
_PATCHES = ("diff", "patch", "rej")
_TABLES = ("tsv", "psv", "csv", "tab", "dat")
_MARKUP = ("html", "htm", "xml", "xhtml", "svg", "vue", "svelte", "jsx", "tsx", "jinja", "j2")
_ESCAPED = ("tex", "sty", "cls", "bib", "properties", "sed")

_FENCED = r"(?s)\s*?^`{3,}([\w+#-]*)[ \t]*\r?\n(.*\n)`{3,}\s*"
_FIRST_MARKER = (
    r"(?:<{3,}|-{3,}) ?SEARCH\b|(?:={7}|-{7})\s*$|:start_line:|@@(?: |$)|diff --git |--- a/"
    r"|\*\*\* (?:Begin Patch|(?:Add|Update) File:)|<parameter[ =]"
)
_LAST_MARKER = (
    r"(?:>{3,}|\+{3,}) ?REPLACE\s*$|^>{7} \w+\s*$|^\*\*\* End (?:Patch|of File)\s*$|^={7}\s*$"
    r"|^\\ No newline"
)
# No element of HTML has "_" or a bar in its name, and most tags of calls do.
_CALL_TAG = (
    r"</(?:\w+:)?(?:content|invoke|parameter|function|new(?:Str|String|Text)|diff|patch|replace"
    r"|think|system-reminder|s|[^\s<>]*[_\uff5c][^\s<>]*)>"
)
_ENCLOSED = r"(?s)\A<(code|pre|file|source|snippet)\b[^>\n]*>.*</\1>\Z|\A<!\[CDATA\[|\n\]\]>\Z"
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"'}
_MODEL_TOKEN = "<[^\\s<>]{2,40}[|\uff5c]>|<end_of_\\w+>"
_PLAIN_GUTTER = r"(?=[ \d]{6}(\t)) +\d+\t| *\d+(\u2192)"  # enough on a single line
_NOTICE = (
    r"(?im)^(?:\.\.\. ?)?[\[(<](?=.{0,160}$)(?:[\w ,.:]*\b(?:lines \d+ ?- ?\d+ of|more lines"
    r"|end of file - |(?:lines|output|response|file|content|characters) (?:truncated|clipped))"
    r"|truncated\b).*[\])>](?: ?\.\.\.)?\r?$"
    r"|\u2026\d+ \w+ truncated\u2026|\.\.\. ?\[truncated\]\r?$|^<system-reminder>"
)
_CONTROL = "[\x00-\x08\x0b\x0e-\x1f\x7f]|\x0c(?=[a-z])"
_QUOTED = r"""(["'`])(?:\\.|(?!\1)[^\\\n])*\1|(?<=[(=,~] )/\S+/|(?<=\()/\S+/"""
_SIGN = r"[-+](?![-+=]| \()"  # "+ (" starts a method in Objective-C

_DRIFT = 30  # lines by which earlier edits may have moved a place

_BY_A_DIFF = "send a diff with true line numbers"
_BY_CONTEXT = f"quote an unchanged line on each side of it, or {_BY_A_DIFF}"


def unwrapped(content: str, text: str, suffix: str) -> str | None:
    """A whole file without its envelope, if it has one and only one reading is plain."""
    if suffix in ("", *PROSE, *_PATCHES):
        return None
    fenced = re.fullmatch(_FENCED, content, re.M)
    if fenced and "```" not in fenced[2] + text and _is_label_of(fenced[1], suffix):
        return fenced[2]
    # Only a viewer pads its numbers, and only "| " leaves doubt about a space after it.
    if re.match(r" +1(?:\|(?! )|\t|\u2192)", content) and suffix not in _TABLES:
        if _gutter(content) and not _gutter(text):
            return re.sub(r"(?m)^ *\d+(?:[|\t\u2192]|$)", "", content)
    return None


def _is_label_of(label: str, suffix: str) -> bool:
    """A suffix nearly always abbreviates its language: "rs" is in "rust", and "sh" in "bash"."""
    letters = iter(label.lower())
    return all(letter in letters for letter in suffix)


def objection(hunk: Hunk, text: str, suffix: str, is_whole: bool) -> HunkApplyError | None:
    """`text` is the file's. What it or the old text has too is no envelope.

    If the new text `is_whole`, it is all that the file will hold.
    """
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
    if _has_escaped_breaks(hunk, text, is_whole) and suffix not in _ESCAPED:
        return _refusal("has \\n where line breaks belong", first, _BY_CONTEXT)
    if (found := re.search(_NOTICE, hunk.added)) and is_new(_NOTICE):
        return _refusal("has a viewer's notice in place of lines", found[0], _BY_A_DIFF)
    for found in re.finditer(rf"({_CALL_TAG}|({_MODEL_TOKEN}))(?=\s*(?:\Z|<parameter))", new):
        opening = found[2][-2:] if found[2] else "<" + found[1][2:-1]
        if not any(opening in each for each in (new[: found.start()], *known)):
            return _refusal("ends with the markup of a tool call", found[0], _BY_CONTEXT)
    is_prose = suffix in PROSE
    if not (is_prose or suffix in _MARKUP):
        if (found := re.search(_ENCLOSED, new.strip())) and is_new(r"</|/>|\]\]>"):
            return _refusal("is inside the markup of a reply", found[0].split("\n")[0], _BY_CONTEXT)
        if (line := _line_with_entity(hunk.added, text)) and is_new(
            r"&(?:lt|gt|amp|quot|#\w+);|</|/>"
        ):
            return _refusal("has HTML's entities in place of <, > or &", line, _BY_A_DIFF)
    if suffix not in _TABLES and (sign := _viewers_sign(hunk, new, text, suffix)):
        if is_new(r"^ *L?\d+(?:[:#]\w+)?" + re.escape(sign)):
            return _refusal("has a viewer's line numbers", first, _BY_A_DIFF)
    for line, pattern in ((first, f"^(?:{_FIRST_MARKER})"), (last, _LAST_MARKER)):
        if re.search(pattern, line) and is_new(pattern) and not _is_underline(line, new):
            # Prose has rules, and may show a whole edit.
            is_loose_end = line.strip("=-\r") and not re.search(f"(?m)^(?:{_FIRST_MARKER})", new)
            if is_loose_end or not is_prose:
                return _refusal("has a marker of the edit's own format", line, _BY_CONTEXT)
    if line := _fence(new, suffix, is_whole):
        # Fences inside a file, as in a docstring, do not explain one that opens it.
        opens_the_file = is_whole and line.strip() == new.lstrip().partition("\n")[0].strip()
        if is_new((r"\A\s*" if opens_the_file else "") + line.strip()[:3]):
            return _refusal("is inside a code fence", line, _BY_CONTEXT)
    if (line := _signed_line(hunk, is_prose)) and is_new(r"^\+"):
        return _refusal("has the + and - signs of a diff", line, _BY_A_DIFF)
    return None


def _fence(new: str, suffix: str, is_whole: bool) -> str:
    """The line of a fence that wraps the new text, or that is left of one."""
    lines = new.strip().split("\n")
    fences = [line for line in lines if re.match(r"\s*(?:```|~~~\w*\s*$)", line)]
    opens, closes = lines[0] in fences, lines[-1] in fences
    if not (opens or closes):
        return ""
    # A file that shows a file of its own kind is that file, with or without a sentence.
    shows_itself = is_whole and suffix and _is_label_of(fences[0].strip("` \r"), suffix)
    if suffix in PROSE:
        is_wrapped = opens and closes and (shows_itself or (suffix == "txt" and is_whole))
    else:
        is_wrapped = shows_itself or (opens and closes) or len(fences) % 2 == 1
    return (lines[0] if opens else lines[-1]) if is_wrapped else ""


def _viewers_sign(hunk: Hunk, new: str, text: str, suffix: str) -> str:
    """What follows the line numbers, if the new text has a viewer's."""
    if found := re.match(_PLAIN_GUTTER, new):
        return found[1] or found[2]
    if not (found := _gutter(new)):
        return ""
    if ":" in found[2]:  # keys are numbered so too, but not by the line where they stand
        line = text.count("\n", 0, at) + 1 if (at := text.find(hunk.old)) >= 0 else int(found[1])
        if abs(int(found[1]) - line) > _DRIFT or (suffix in ("yml", "yaml") and not text):
            return ""
    return found[2]


def _refusal(fault: str, line: str, on_purpose: str) -> HunkApplyError:
    return HunkApplyError(
        f"the new text {fault}: {clipped(line)}\n"
        f"Send only what the file should hold. If it should hold this, {on_purpose}.",
        code="envelope",
    )


def _line_with(part: str, text: str) -> str:
    return next(line for line in text.split("\n") if part in line)


def _line_with_entity(new: str, text: str) -> str:
    """The first line whose code escapes a sign that the file writes as it is."""
    escaped = [entity for entity, sign in _ENTITIES.items() if entity in new and sign in text]
    if not escaped or "<" in new or ">" in new:
        return ""
    code = f"[^#*/]*(?:{'|'.join(escaped)})"  # a comment may be read as HTML, as Javadoc is
    return next((line for line in new.split("\n") if re.match(code, re.sub(_QUOTED, "", line))), "")


def _is_underline(line: str, new: str) -> bool:
    """Whether it is the rule under a title of its own length."""
    lines = new.rstrip().split("\n")
    return len(lines) > 1 and line == lines[-1] and len(lines[-2].strip()) == len(line.strip())


def _gutter(text: str) -> re.Match[str] | None:
    """The first line's number, if every line has one and they count up."""
    first = re.match(GUTTER, text)
    if not (first and first[2]):
        return None
    number = int(first[1])
    for line in text.rstrip().split("\n"):
        found = re.match(GUTTER, line + "\n")
        if not found or int(found[1]) - number not in (0, 1):  # a new line may copy a number
            return None
        number = int(found[1])
    return first if number - int(first[1]) > (first[2] == ": ") else None


def _escaped_breaks(line: str) -> bool:
    bare = re.sub(_QUOTED, "", line)
    return bare.count("\\n") > 1 or "\\n  " in bare or "\\n\\t" in bare


def _has_escaped_breaks(hunk: Hunk, text: str, is_whole: bool) -> bool:
    new, old = hunk.new.strip(), hunk.old.strip()
    if "\\n" not in new or "\n" in new or "\\n" in old:
        return False
    if hunk.kind == LITERAL and old and "\n" not in old and key_of(old) not in keys_of(text):
        return False  # part of a line, which may be inside a string
    if is_whole and new[0] in "\"'" and new[0] == new[-1]:  # as if it was encoded as JSON twice
        return new.count("\\n") > 1 or new[:-1].endswith("\\n")
    adds_a_line = old and (new.startswith(old + "\\n") or new.endswith("\\n" + old))
    has_lines = ("\n" in old or adds_a_line) and "\\n" in re.sub(_QUOTED, "", new)
    if not (has_lines or _escaped_breaks(new)):
        return False
    return not any("\\n" in line and _escaped_breaks(line) for line in text.split("\n"))


def _signed_line(hunk: Hunk, is_prose: bool) -> str:
    """The first line that is new, if every new line starts with a sign, as in a diff."""
    if "\n+" not in "\n" + hunk.added and "\n-" not in "\n" + hunk.added:
        return ""
    olds = set(keys_of(hunk.old))
    lines = [line for line in hunk.added.split("\n") if line.strip() and key_of(line) not in olds]
    signed = [line for line in lines if re.match(_SIGN, line)]
    if is_prose and (hunk.old or all(line[1:2] in " \r" for line in signed)):
        return ""
    indented = [line for line in signed if line.startswith(("+  ", "+\t"))]
    if indented and not is_prose and not re.search("@@|`|\"\"\"|'''|<<", hunk.new):
        return indented[0]  # one is enough, unless the text may hold a diff in a string
    # One line may be a number or an operand, and "- " alone starts the items of a list.
    is_slight = hunk.kind != DIFF and "\n" not in hunk.added.strip() and hunk.added[-1] != "\n"
    is_mixed = any(line[0] not in "+-" for line in lines) or 2 * len(signed) <= len(lines)
    if is_slight or is_mixed or all(line[1:2].isdigit() for line in signed):
        return ""
    return signed[0] if any(line[0] == "+" for line in signed) else ""
