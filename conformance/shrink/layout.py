"""Where the hunks and the files' sections lie in an input. What is not recognised is never cut."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ..case import Case
from ..text import decoded, lines_of

NUMBERS = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
LINE_HINT = re.compile(r":(?:start|end)_line: ?(\d+)")
_SEARCH = re.compile(r"\s*[<-]{3,9} ?SEARCH>?\s*$")
_DIVIDER = re.compile(r"\s*={3,9}\s*$")
_REPLACE = re.compile(r"\s*[>+]{3,9} ?REPLACE>?\s*$")
_V4A_FILE = re.compile(r"\*\*\* (Add|Update|Delete) File: ")
_GIT_HEADER = re.compile(
    r"(index|old mode|new|deleted|similarity|rename|copy|Binary|===|diff -r) ?"
)
_AFTER_HUNK = re.compile(r"\s*$|@@|diff |--[- ]|Index: |\*\*\* |```|~~~|</")
_JSON_TEXT = re.compile(r'"(old|new)(?:_str|_string|String|_text|Text)?"\s*:\s*("(?:[^"\\]|\\.)*")')


@dataclass(frozen=True)
class Line:
    sign: str  # " ", "-" or "+", in the direction in which the case is applied
    text: str
    at: tuple[int, ...]  # in the input. A block has its context twice


@dataclass
class Hunk:
    lines: list[Line]
    span: list[int] = field(default_factory=list)  # what goes with it; empty if it cannot go
    numbered: list[int] = field(default_factory=list)  # the lines that state its place
    header: str = ""  # of its section

    def side(self, sign: str) -> list[str]:
        return [line.text for line in self.lines if line.sign in (" ", sign)]


@dataclass
class Section:
    header: list[int]
    hunks: list[Hunk] = field(default_factory=list)
    end: int = 0


@dataclass
class Layout:
    lines: list[str]
    hunks: list[Hunk] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def layout_of(case: Case) -> Layout:
    if case.edit:  # its old lines, then its new ones
        old, new = lines_of(case.edit.old), lines_of(case.edit.new)
        lines = old + new
        body = _paired(lines, range(len(old)), range(len(old), len(lines)), case)
        return Layout(lines, [Hunk(body)])
    found = Layout(lines_of(decoded(case.patch)))
    changed = (file for path, file in (case.after or {}).items() if case.before.get(path) != file)
    written = [lines_of(decoded(file.data)) for file in changed]
    at = 0
    while at < len(found.lines):
        # What looks like an edit inside a file that the input spells out is only content.
        if whole := [w for w in written if w and found.lines[at : at + len(w)] == w]:
            at += len(whole[0])
            continue
        at = _block(found, at, case) or _header(found, at) or _hunk(found, at, case) or at + 1
    found.hunks += _in_json("".join(found.lines)) if not found.hunks else []
    return found


def _header(found: Layout, start: int) -> int | None:
    lines, at = found.lines, start
    if _V4A_FILE.match(lines[at]):
        at += 1 + "".join(lines[at + 1 : at + 2]).startswith("*** Move to:")
    else:
        if lines[at].startswith(("diff ", "Index: ")):
            at += 1
            while at < len(lines) and _GIT_HEADER.match(lines[at]):
                at += 1
        at += 2 * _names_files(lines, at)
    if at == start:
        return None
    end = at
    if "".join(lines[at : at + 1]).startswith("GIT binary patch"):
        while end < len(lines) and not lines[end].startswith(("diff ", "-- \n")):
            end += 1
    found.sections.append(Section(list(range(start, at)), end=end))
    return end


def _names_files(lines: list[str], at: int) -> bool:
    return [line[:4] for line in lines[at : at + 2]] == ["--- ", "+++ "]


def _hunk(found: Layout, start: int, case: Case) -> int | None:
    lines = found.lines
    section = found.sections[-1] if found.sections else Section([])
    header = "".join(lines[at] for at in section.header)
    at = start
    while at < len(lines) and lines[at].startswith("@@"):
        at += 1
    if at == start and not (_V4A_FILE.match(header) and section.end == start):
        return None
    first = at
    while at < len(lines) and lines[at][0] in " +-\\\r\n" and not _names_files(lines, at):
        at += 1
    numbers = NUMBERS.match(lines[start])
    if numbers and lines[first:at].count("-- \n"):  # the signature of a mail
        at = lines.index("-- \n", first)
    while at > first and lines[at - 1] in ("\n", "\r\n"):
        at -= 1
    if at == first:
        return None
    signs = {"-": "+", "+": "-"} if case.reverse else {"-": "-", "+": "+"}
    body = [
        Line(signs.get(line[0], " "), line[1:] or line, (index,))
        for index, line in enumerate(lines[first:at], first)
        if line[0] != "\\"
    ]
    at += "".join(lines[at : at + 1]).startswith("*** End of File")
    span = list(range(start, at))
    if at < len(lines) and not _AFTER_HUNK.match(lines[at]):  # it may go on, as a wrapped line does
        body, span = [Line(line.sign, line.text, ()) for line in body], []
    found.hunks.append(Hunk(body, span, [start] * bool(numbers), header))
    section.hunks.append(found.hunks[-1])
    section.end = at
    return at


def _block(found: Layout, start: int, case: Case) -> int | None:
    lines = found.lines
    if not _SEARCH.match(lines[start]):
        return None
    marks = (
        at
        for at in range(start + 1, len(lines))
        if any(mark.match(lines[at]) for mark in (_SEARCH, _DIVIDER, _REPLACE))
    )
    divider, end = next(marks, start), next(marks, start)
    if not (_DIVIDER.match(lines[divider]) and _REPLACE.match(lines[end])):
        quoted = lines[start + 1 : divider if divider > start else None]
        found.hunks.append(Hunk([Line("-", line, ()) for line in quoted]))  # broken: left whole
        return None
    first = start + 1
    while LINE_HINT.match(lines[first]) or lines[first].strip() == "-------":
        first += 1
    hints = [at for at in range(start, first) if LINE_HINT.match(lines[at])]
    body = _paired(lines, range(first, divider), range(divider + 1, end), case)
    found.hunks.append(Hunk(body, _block_span(lines, start, end + 1, case), hints))
    return end + 1


def _block_span(lines: list[str], start: int, end: int, case: Case) -> list[int]:
    """With its fence and its file's name, unless a neighbour needs them."""

    def text(at: int) -> str:
        return lines[at].strip() if 0 <= at < len(lines) else ""

    def is_name(at: int) -> bool:
        return text(at).strip("`*#: ") in {*case.before, *(case.after or ())}

    def beyond(at: int, step: int) -> int:
        while 0 <= at < len(lines) and (not text(at) or text(at).startswith("```")):
            at += step
        return at

    previous, following = beyond(start - 1, -1), beyond(end, 1)
    shares_name = _REPLACE.match(text(previous)) or _SEARCH.match(text(following))
    is_last = not any(map(_SEARCH.match, lines[end:]))
    takes_name = not shares_name and is_name(previous) and (is_last or is_name(following))
    if not shares_name and not takes_name:
        return []
    span = {*range(start, end), *[previous] * takes_name}
    opening = start - 1 - (start - 1 in span)
    if text(opening).startswith("```") and text(end).startswith("```"):
        span |= {opening, end}
    return sorted(span)


def _paired(lines: list[str], old: range, new: range, case: Case) -> list[Line]:
    old, new = (new, old) if case.reverse else (old, new)
    matcher = SequenceMatcher(None, [lines[at] for at in old], [lines[at] for at in new], False)
    body = []
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag == "equal":
            body += [Line(" ", lines[i], (i, j)) for i, j in zip(old[a:b], new[c:d], strict=True)]
        else:
            body += [Line("-", lines[at], (at,)) for at in old[a:b]]
            body += [Line("+", lines[at], (at,)) for at in new[c:d]]
    return body


def _in_json(text: str) -> Iterator[Hunk]:
    """Calls inside JSON say which lines of the files matter, but are themselves left whole."""
    for side, quoted in _JSON_TEXT.findall(text):
        try:
            lines = lines_of(json.loads(quoted, strict=False))
        except ValueError:
            continue
        yield Hunk([Line("-" if side == "old" else "+", line, ()) for line in lines])
