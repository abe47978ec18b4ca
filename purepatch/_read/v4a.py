"""Reads V4A: the `*** Begin Patch` envelope, sections without it, and a bare diff."""

from __future__ import annotations

import re

from .._errors import ParseError, unreadable
from .._hunk import ONWARD, Hunk, Onward
from .._model import FilePatch
from .._text import compiled, line_end
from .diff import CHANGE, CONTEXT, take_later_changes
from .diff.body import hunk_of
from .marks import SENTENCE, V4A, end_of_edit

_BEGIN = "*** Begin Patch\n"
# A chunk in which every line has its prefix, with the header of an update if it has one.
_PLAIN_CHUNK = (
    r"(?:\*\*\* Update File: ([^\s`]+)\n|)@@(?: ( *[^-.@\s].*)(?<![@\r])|)\n" + CONTEXT + CHANGE
)
_END = r"\n\*\*\* End Patch|\n[ \t]+\*\*\* End Patch\s*\Z"
_ENVIRONMENT = r"\s*\*\*\* Environment ID:.*\n"
_SECTION = r"\n([ \t]*)\*\*\* (?!End of File|Move to:)(?:(Add|Update|Delete) File:)?(.*)"
# What follows a header, as against a context line that looks like one.
_AFTER_HEADER = {
    "Update": r"\n(?:@@|[ \t]*\*\*\* Move to:)",
    "Add": r"(?:\n\+.*)+\s*(?:\Z|\n[ \t]*\*\*\* )",
    "Delete": r"\s*(?:\Z|\n[ \t]*\*\*\* )",
}
_QUOTES_A_PATCH = r"\n[-+ ][ \t]*(?:@@|.*\*\*\* (?:Begin|End) Patch)|\n[-+].*\*\*\* \w+ File:"
_MOVE = r"[ \t]*\*\*\* Move to:(.*)\n?"
_CHUNK = r"\n(?:@@(.*)|\*\*\* End of File.*)"
_NOT_CONTEXT = r"\n([^-+ \\\n].*)|\n ([ \t]*\*\*\* (?:\w+ File|Move to):.*)"
_PREFIXED_END = r"\n\+\*\*\* End (?:Patch|of File)\s*\Z"


def read_run(text: str, start: int) -> tuple[list[FilePatch], int]:
    """An envelope of plain chunks, in one match for each. Nothing if it has anything else."""
    files: list[FilePatch] = []
    position, match = start + len(_BEGIN), compiled(_PLAIN_CHUNK).match
    while (found := match(text, position)) and (files or found[1]):
        path, anchor, a, b, c, lead, removed, added, x, y, z, trail, more = found.groups("")
        if path:
            files.append(FilePatch.step(path, path, [], "v4a"))
        hunk = Hunk(
            f"{a}{b}{c}" or lead.replace("\n ", "\n"),
            removed.replace("\n-", "\n"),
            added.replace("\n+", "\n"),
            f"{x}{y}{z}" or trail.replace("\n ", "\n"),
            Onward((anchor,)) if anchor else ONWARD,
        )
        if more and removed != added:
            found = take_later_changes(hunk, found, more)[0]
        position = found.end()
        if hunk.removed == hunk.added:
            return [], start
        files[-1].hunks.append(hunk)
    is_whole = text[position : position + 14] in ("*** End Patch\n", "*** End Patch")
    # Any other marker is an indented header, an end marker with a prefix, or a second one.
    if is_whole and text.count("*** ", start, position + 40) == len(files) + 2:
        return files, min(position + 14, len(text))
    return [], start


def read(text: str, start: int) -> tuple[list[FilePatch], int]:
    if text.startswith(_BEGIN, start) and (plain := read_run(text, start))[0]:
        return plain
    body = line_end(text, start)
    indent, is_envelope, _ = text[start:body].partition("*** Begin Patch")
    if not is_envelope or indent.strip():
        return _without_envelope(text, start)
    if not (indent and text.startswith(indent + "***", body)):
        indent = ""
    ending = rf"\n{indent}\*\*\* End Patch|{_END}" if indent else _END
    end = re.compile(ending).search(text, body - 1)
    if end is None or text.find(f"\n{indent}*** Begin Patch", body - 1, end.start()) >= 0:
        why = "the patch is cut off: no '*** End Patch' line closes it; send it whole"
        raise unreadable(why, text, start, "cut-off")
    if environment := re.compile(_ENVIRONMENT).match(text, body):
        body = environment.end()
    part = text[body : end.start() + 1]
    try:
        files = _sections(re.sub(rf"(?m)^{indent}", "", part) if indent else part)
    except ParseError as error:
        error.line += text.count("\n", 0, body)
        raise
    repeated = re.compile(r"(?:.*\s+\*\*\* End Patch){0,9}").match(text, end.start() + 2)
    assert repeated
    if files and (repeated[0] or _without_prefixed_end(part) != part):
        files[-1].repairs += ("markers",)
    return files, line_end(text, repeated.end())


def read_bare(text: str) -> tuple[FilePatch, int, int] | None:
    """Chunks under no header, as the Responses API sends them; their start and their end."""
    first = re.search(r"(?m)^(?:\*\*\* |@@|[-+])", text)
    if first is None or re.match(V4A, text[first.start() :]):
        return None
    fence = re.compile(r"(?m)^```.*\n").search(text, 0, first.start())
    start = fence.end() if fence else 0
    files, end = _without_envelope(text, start, has_header=False)
    return files[0], start, end


def _without_envelope(
    text: str, start: int, has_header: bool = True
) -> tuple[list[FilePatch], int]:
    marker = re.compile(r"(?m)^(?:```|\*\*\* (?:Begin|End) Patch)").search(text, start)
    # A model may repeat the name as a diff has it.
    names = re.compile(r".*\n(?:--- .*\n\+\+\+ .*(?=\n@@))").match(text, start)
    end = end_of_edit(
        text, names.end() if names else start, "v4a", marker.start() if marker else len(text)
    )
    part = text[start:end].rstrip("\n") + "\n"

    def entries(part: str) -> list[FilePatch]:
        try:
            if has_header:
                return [file.but(repairs=("markers",)) for file in _sections(part)]
            return [FilePatch.step(None, None, _chunks(part, 0, len(part)), "v4a")]
        except ParseError as error:
            error.line += text.count("\n", 0, start)
            raise

    if text.startswith("*** End Patch", end):
        return entries(part), line_end(text, end)
    # The items of a list in the prose are not changes, unless nothing before them is.
    changes = list(re.finditer(r"\n(?:\+|-(?! \S))", part)) or list(re.finditer(r"\n-", part))
    last_change = changes[-1].start() if changes else 0
    prose = re.compile(rf"\n\n(?={SENTENCE})").search(part, last_change)
    is_closed = text[end : end + 4] in ("```", "```\n")
    if is_closed or not prose or re.compile(r"\n(?:\*\*\*|@@)").search(part, prose.start()):
        return entries(part), end
    files = entries(part[: prose.start() + 1])
    if files and files[-1].hunks and not files[-1].creates:  # the file says whether it is context
        files[-1].hunks[-1].readings = (entries(part)[-1].hunks[-1],)
    return files, start + prose.start() + 1


def _sections(text: str) -> list[FilePatch]:
    headers = _headers("\n" + text)
    stops = [header.start() for header in headers] + [len(text)]
    if text[: stops[0]].strip():
        why = "expected '*** Add File: ', '*** Update File: ' or '*** Delete File: ' here"
        raise unreadable(why, text, 0)
    files = []
    for header, stop in zip(headers, stops[1:], strict=True):
        name = _undecorated(header[3])
        if not name or (not header[2] and re.match(r"[A-Z]\w*(?: \w+)?:|\w+ Patch$", name)):
            raise unreadable("this is not a header that the format has", text, header.start())
        file = section(header[2], name, text, header.end(), stop)
        if not (file.hunks or file.creates or file.deletes or file.move):
            raise unreadable("this section has no chunk", text, header.start())
        files.append(file)
    return files


def _headers(lines: str) -> list[re.Match[str]]:
    """Codex lets a header be indented, which in an update makes it look like a context line."""
    headers: list[re.Match[str]] = []
    is_quoting = None
    for found in re.finditer(_SECTION, lines):
        if found[1] and not found[2]:
            continue
        if found[1] and headers and headers[-1][2] in ("Update", None):
            if is_quoting is None:
                is_quoting = re.search(_QUOTES_A_PATCH, lines) is not None
            is_like_context = found[1] == " " != headers[0][1] and found[2] != "Update"
            is_followed = re.compile(_AFTER_HEADER[found[2]]).match(lines, found.end())
            if is_quoting or is_like_context or not (is_followed or found[1] == headers[0][1]):
                continue
        headers.append(found)
    return headers


def _undecorated(name: str) -> str:
    return name.strip().removesuffix(" ***").strip("`")


def section(verb: str | None, path: str, text: str, start: int, end: int) -> FilePatch:
    if verb == "Delete":
        if text[start:end].strip():
            raise unreadable("'*** Delete File' takes no lines after it", text, start)
        file = FilePatch.step(path, None, [], "v4a")
        file.deletes = file.deletes_unseen = True
    elif verb == "Add":
        file = FilePatch.step(None, path, [new_file(text, start, end)], "v4a")
        file.creates = True
    elif move := re.compile(_MOVE).match(text, start, end):
        file = FilePatch.step(path, _undecorated(move[1]), _chunks(text, move.end(), end), "v4a")
        file.move = "rename"
    else:
        file = FilePatch.step(path, path, _chunks(text, start, end), "v4a")
    return file


def with_lf(diff: str) -> str:
    """A bare diff with LF line endings, if its first marker shows that it was saved with CRLF."""
    found = "\r" in diff and re.search(r"(?m)^[ \t]*(?:\*\*\* |@@).*", diff)
    return diff.replace("\r\n", "\n") if found and found[0][-1] == "\r" else diff


def bare_diff(text: str, start: int, end: int, creates: bool) -> list[Hunk]:
    """The hunks of a diff whose path and operation are given apart from it."""
    return [new_file(text, start, end)] if creates else _chunks(text, start, end)


def new_file(text: str, start: int, end: int) -> Hunk:
    """The content of a file to create, from its `+` lines."""
    if text.startswith("@@", start):
        start = line_end(text, start)
    body = re.sub(r"\n\*\*\* End of File\s*\Z", "", "\n" + text[start:end])
    body = _without_prefixed_end(body).rstrip("\n")
    if stray := re.search(r"\n[^+\n]", body):
        raise unreadable("each line of a new file must start with '+'", text, start + stray.start())
    return Hunk.block("", body.replace("\n+", "\n")[1:] + "\n" if body else "")


def _without_prefixed_end(lines: str) -> str:
    """A model that runs on gives the end marker a plus, and then writes it again."""
    if "+*** End " not in lines or re.search(r"\n[-+ ].*\*\*\* (?:Begin Patch|\w+ File:)", lines):
        return lines
    return re.sub(_PREFIXED_END, "", lines)


def _chunks(text: str, start: int, end: int) -> list[Hunk]:
    hunks: list[Hunk] = []
    anchors: tuple[str, ...] = ()
    numbers: re.Match[str] | None = None  # a model may give a unified diff's headers too
    if names := re.compile(r"--- .*\n\+\+\+ .*\n(?=@@)").match(text, start, end):
        start = names.end()
    part = "\n" + text[start:end].removesuffix("\n")
    if _without_prefixed_end(part) != part:
        why = "the end marker has a '+' before it; send '*** End Patch' once, without one"
        raise unreadable(why, text, end - 1)
    position = 0
    for found in [*re.finditer(_CHUNK, part), None]:
        body = part[position : found.start() if found else None]
        closes_file = found is not None and found[1] is None
        if body.strip("\n"):
            hunk = _chunk(body)
            hunk.address = ONWARD.but(
                anchors=() if closes_file and not hunk.old else anchors, at_end=closes_file
            )
            if numbers and not anchors and (hunk.old or numbers[2] == ",0"):
                hunk.address.line = max(int(numbers[1]) - bool(hunk.old), 0)
            hunks.append(hunk)
            anchors = ()
        elif found is None and (anchors or (position and not hunks)):
            raise unreadable("this chunk has no lines", text, start + position)
        if found is not None:
            position = found.end()
            numbers = re.match(r" ?-(\d{1,18})(,\d+)? \+\d", found[1] or "")
            anchor = re.sub(r"^ ?-\d[\d,]* \+\d[\d,]* @@| @@$", "", found[1] or "")
            if anchor.strip(" .@"):
                anchors += (anchor.removeprefix(" "),)
    return hunks


def _chunk(body: str) -> Hunk:
    """Each line of `body` follows its newline. An empty one is context, even at the end."""
    if not re.search(r"\n[^+\n\\]", body):  # blank lines alone would place an insertion anywhere
        body = body.rstrip("\n")
    lines = re.sub(r"\n(?![-+ ])", "\n ", re.sub(r"\n\\ No newline.*", "", body))
    hunk = hunk_of(lines[1:] + "\n", ONWARD)
    # These may not have been meant as context, so the chunk is refused unless the file has them.
    if doubtful := re.findall(_NOT_CONTEXT, body):
        hunk.unprefixed = tuple(bare or header for bare, header in doubtful)
        hunk.repairs = ("prefix",) * any(bare for bare, _ in doubtful)
    return hunk
