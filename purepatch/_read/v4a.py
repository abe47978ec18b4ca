"""Reads V4A: the `*** Begin Patch` envelope, sections without it, and a bare diff."""

from __future__ import annotations

import re

from .._errors import unreadable
from .._hunk import ONWARD, Hunk, Onward
from .._model import FilePatch
from .._text import compiled, line_end
from .diff.unified import hunk_of, hunk_pattern, take_later_changes
from .marks import SENTENCE, V4A, end_of_edit

_BEGIN = "*** Begin Patch\n"
# A chunk in which every line has its prefix, with the header of an update if it has one.
_PLAIN_CHUNK = hunk_pattern(
    r"(?:\*\*\* Update File: ([^\s`]+)\n|)@@(?: ( *[^-.@\s].*)(?<![@\r])|)\n"
)
_OPENING = r"[ \t]*\*\*\* Begin Patch.*\n?(?:\s*\*\*\* Environment ID:.*\n)?"
_END = r"\n(?:\*\*\* (?:(Begin)|End) Patch|[ \t]+\*\*\* End Patch\s*\Z)"
_SECTION = r"(?m)^([ \t]*)\*\*\* (?!End of File|Move to:)(?:(Add|Update|Delete) File:)?(.*)\n?"
# What follows a header, as against a context line that looks like one.
_AFTER_HEADER = {
    "Update": r"@@|[ \t]*\*\*\* Move to:",
    "Add": r"(?:\+.*\n?)+\s*(?:\Z|\*\*\* )",
    "Delete": r"\s*(?:\Z|\*\*\* )",
}
_QUOTES_A_PATCH = r"\n[-+ ][ \t]*(?:@@|.*\*\*\* (?:Begin|End) Patch)|\n[-+].*\*\*\* \w+ File:"
_NAMES = r"--- .*\n\+\+\+ .*\n(?=@@)"  # a model may repeat the name as a diff has it
_CHUNK_MARKER = r"\n(?:@@(.*)|\*\*\* End of File.*)"
# A line with no prefix, or a context line that looks like a header.
_NOT_CONTEXT = r"\n([^-+ \\\n].*)|\n ([ \t]*\*\*\* (?:\w+ File|Move to):.*)"


def read_run(text: str, start: int) -> tuple[list[FilePatch], int]:
    """An envelope of plain chunks, in one match for each. Nothing if it has anything else."""
    files: list[FilePatch] = []
    position, match = start + len(_BEGIN), compiled(_PLAIN_CHUNK).match
    while text[position : position + 1] in ("@", "*") and (found := match(text, position)):
        # Three lines of context come as a group each. See `unified`.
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
        if more in ("-", "+") and removed != added:
            found = take_later_changes(hunk, found, more)[0]
        if hunk.removed == hunk.added or not files:
            return [], start
        files[-1].hunks.append(hunk)
        position = found.end()
    is_whole = text[position : position + 14] in ("*** End Patch\n", "*** End Patch")
    # Any other marker is an indented header, an end marker with a prefix, or a second one.
    if is_whole and text.count("*** ", start, position + 40) == len(files) + 2:
        return files, min(position + 14, len(text))
    return [], start


def read(text: str, start: int) -> tuple[list[FilePatch], int]:
    """The patch whose first line begins at `start`, and where it ends."""
    if text.startswith(_BEGIN, start) and (plain := read_run(text, start))[0]:
        return plain
    if not (opening := compiled(_OPENING).match(text, start)):
        sure, possible, end = _ends_without_envelope(text, start)
        files = _sections(text, start, sure)
        if possible > sure and files and files[-1].hunks and not files[-1].creates:
            files[-1].hunks[-1].readings = (_sections(text, start, possible)[-1].hunks[-1],)
        return [file.but(repairs=("markers",)) for file in files], end
    closing = compiled(_END).search(text, opening.end() - 1)
    if closing is None or closing[1]:
        why = "the patch is cut off: no '*** End Patch' line closes it; send it whole"
        raise unreadable(why, text, start, "cut-off")
    files = _sections(text, opening.end(), closing.start() + 1)
    repeated = compiled(r"(?:.*\s+\*\*\* End Patch){1,9}").match(text, closing.start() + 2)
    if files and (repeated or _end_marker_with_plus(text[opening.end() : closing.start()])):
        files[-1].repairs += ("markers",)
    return files, line_end(text, repeated.end() if repeated else closing.start() + 2)


def read_bare(text: str) -> tuple[FilePatch, int, int] | None:
    """Chunks under no header, as the Responses API sends them; their start and their end."""
    first = re.search(r"(?m)^(?:\*\*\* |@@|[-+])", text)
    if first is None or compiled(V4A).match(text, first.start()):
        return None
    fence = compiled(r"(?m)^```.*\n").search(text, 0, first.start())
    start = fence.end() if fence else 0
    sure, possible, end = _ends_without_envelope(text, start)
    hunks = _chunks(text, start, sure)
    if possible > sure and hunks:
        hunks[-1].readings = (_chunks(text, start, possible)[-1],)
    return FilePatch.step(None, None, hunks, "v4a"), start, end


def _ends_without_envelope(text: str, start: int) -> tuple[int, int, int]:
    """Where the lines surely end, where they end if a sentence is context, and where to go on."""
    marker = compiled(r"(?m)^(?:```|\*\*\* (?:Begin|End) Patch)").search(text, start)
    names = compiled(_NAMES).match(text, line_end(text, start))
    limit = marker.start() if marker else len(text)
    end = end_of_edit(text, names.end() if names else start, "v4a", limit)
    part = text[start:end].rstrip("\n")
    last = start + len(part)
    if text.startswith("*** End Patch", end):
        return last, last, line_end(text, end)
    # The items of a list in the prose are not changes, unless nothing before them is.
    changes = [*re.finditer(r"\n(?:\+|-(?! \S))", part)] or [*re.finditer(r"\n-", part)]
    last_change = changes[-1].end() if changes else 0
    prose = compiled(rf"\n\n(?={SENTENCE})").search(part + "\n", last_change)
    is_closed = text[end : end + 4] in ("```", "```\n")
    if is_closed or not prose or compiled(r"\n(?:\*\*\*|@@)").search(part, prose.start()):
        return last, last, end
    return start + prose.start(), last, start + prose.start() + 1


def _sections(text: str, start: int, end: int) -> list[FilePatch]:
    headers = _headers(text, start, end)
    stops = [header.start() for header in headers] + [end]
    if text[start : stops[0]].strip():
        why = "expected '*** Add File: ', '*** Update File: ' or '*** Delete File: ' here"
        raise unreadable(why, text, start)
    files = []
    for header, stop in zip(headers, stops[1:], strict=True):
        name = _undecorated(header[3])
        if not name or (not header[2] and re.match(r"[A-Z]\w*(?: \w+)?:|\w+ Patch$", name)):
            raise unreadable("this is not a header that the format has", text, header.start())
        files.append(file := section(header[2], name, text, header.end(), stop))
        if not (file.hunks or file.changes_the_file()):
            raise unreadable("this section has no chunk", text, header.start())
    return files


def _headers(text: str, start: int, end: int) -> list[re.Match[str]]:
    """Codex lets a header be indented, which in an update makes it look like a context line."""
    headers: list[re.Match[str]] = []
    is_quoting = compiled(_QUOTES_A_PATCH).search(text, start, end)
    for found in compiled(_SECTION).finditer(text, start, end):
        indent, verb = found[1], found[2]
        if indent and verb and headers and headers[-1][2] in ("Update", None):
            is_like_context = indent == " " != headers[0][1] and verb != "Update"
            is_followed = compiled(_AFTER_HEADER[verb]).match(text, found.end(), end)
            if not (is_quoting or is_like_context) and (is_followed or indent == headers[0][1]):
                headers.append(found)
        elif verb or not indent:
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
        file = FilePatch.step(None, path, [_new_file(text, start, end)], "v4a")
        file.creates = True
    elif move := compiled(r"[ \t]*\*\*\* Move to:(.*)\n?").match(text, start, end):
        file = FilePatch.step(path, _undecorated(move[1]), _chunks(text, move.end(), end), "v4a")
        file.move = "rename"
    else:
        file = FilePatch.step(path, path, _chunks(text, start, end), "v4a")
    return file


def with_lf(diff: str) -> str:
    """A bare diff with LF line endings, if its first marker shows that it was saved with CRLF."""
    found = "\r" in diff and re.search(r"(?m)^[ \t]*(?:\*\*\* |@@).*", diff)
    return diff.replace("\r\n", "\n") if found and found[0][-1] == "\r" else diff


def _new_file(text: str, start: int, end: int) -> Hunk:
    """The content of a file to create, from its `+` lines."""
    if text.startswith("@@", start):
        start = line_end(text, start)
    body = re.sub(r"\n\*\*\* End of File\s*\Z", "", "\n" + text[start:end])
    body = body.removesuffix(_end_marker_with_plus(body)).rstrip("\n")
    if stray := re.search(r"\n[^+\n]", body):
        raise unreadable("each line of a new file must start with '+'", text, start + stray.start())
    return Hunk.block("", body.replace("\n+", "\n")[1:] + "\n" if body else "")


def _end_marker_with_plus(lines: str) -> str:
    """A model that runs on gives the end marker a plus, and then writes it again."""
    found = re.search(r"\n\+\*\*\* End (?:Patch|of File)\s*\Z", lines)
    is_content = found and re.search(r"\n[-+ ].*\*\*\* (?:Begin Patch|\w+ File:)", lines)
    return found[0] if found and not is_content else ""


def _chunks(text: str, start: int, end: int) -> list[Hunk]:
    if names := compiled(_NAMES).match(text, start, end):
        start = names.end()
    part = "\n" + text[start:end].removesuffix("\n")
    if _end_marker_with_plus(part):
        why = "the end marker has a '+' before it; send '*** End Patch' once, without one"
        raise unreadable(why, text, end - 1)
    hunks: list[Hunk] = []
    anchors: tuple[str, ...] = ()
    pieces = ["", *re.split(_CHUNK_MARKER, part), ""]  # a body lies between two markers
    for header, body, following in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        anchor = re.sub(r"^ ?-\d[\d,]* \+\d[\d,]* @@| @@$", "", header or "")
        anchors += (anchor.removeprefix(" "),) if anchor.strip(" .@") else ()
        if body.strip("\n"):
            hunks.append(_chunk(body, header or "", anchors, at_end=following is None))
            anchors = ()
    if anchors or (len(pieces) > 3 and not hunks):
        raise unreadable("this chunk has no lines", text, end - 1)
    return hunks


def _chunk(body: str, header: str, anchors: tuple[str, ...], at_end: bool) -> Hunk:
    """Each line of `body` follows its newline. An empty one is context, even at the end."""
    if not re.search(r"\n[^+\n\\]", body):  # blank lines alone would place an insertion anywhere
        body = body.rstrip("\n")
    lines = re.sub(r"\n(?![-+ ])", "\n ", re.sub(r"\n\\ No newline.*", "", body))
    hunk = hunk_of(lines[1:] + "\n", ONWARD)
    hunk.address = ONWARD.but(anchors=anchors if hunk.old or not at_end else (), at_end=at_end)
    numbers = re.match(r" ?-(\d{1,18})(,\d+)? \+\d", header)  # as a unified diff has them
    if numbers and not anchors and (hunk.old or numbers[2] == ",0"):
        hunk.address.line = max(int(numbers[1]) - 1, 0) if hunk.old else int(numbers[1])
    # These may not have been meant as context, so the chunk is refused unless the file has them.
    if doubtful := re.findall(_NOT_CONTEXT, body):
        hunk.unprefixed = tuple(bare or header for bare, header in doubtful)
        hunk.repairs = ("prefix",) if any(bare for bare, _ in doubtful) else ()
    return hunk
